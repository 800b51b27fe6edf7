"""The inputs as the user gave them, and the name that each lends to its model."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import PurePath

from cvcompare._util.names import TIME_STAMP, parts_that_differ
from cvcompare.errors import InputError

_PIPES = re.compile(r"-|/dev/stdin|/dev/fd/\d+|/proc/self/fd/\d+")
_ENDINGS = re.compile(r"(\.[a-z]+)?(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Source:
    label: str  # For messages.
    path: str | None = None
    part: str | None = None  # The sheet of a workbook, the file of an archive, or a path within JSON.
    data: object = None
    name: str | None = None
    named_by_user: bool = False


def source_of(item: object, label: str, name: str | None = None) -> Source:
    """`label` is used for an object in memory; a file goes by its path."""
    if not isinstance(item, str | os.PathLike):
        return Source(label, data=item, name=name, named_by_user=name is not None)
    path, part = os.fspath(item), None
    whole, _, last = path.rpartition("#")
    label = "standard input" if path == "-" else path
    if not os.path.exists(path) and os.path.isfile(whole):
        path, part = whole, last
    stem = None if _PIPES.fullmatch(path) else stem_of(part or path)
    return Source(label, path, part, name=name or stem, named_by_user=name is not None)


def expand(item: object, label: str, name: str | None = None) -> list[Source]:
    """As `source_of`, where a path may be a pattern such as old_*.csv."""
    path = os.fspath(item) if isinstance(item, str | os.PathLike) else ""
    if not re.search(r"[*?\[]", path) or os.path.exists(path) or os.path.exists(path.rpartition("#")[0]):
        return [source_of(item, label, name)]
    found = sorted(glob.glob(path), key=lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(30), each))
    if not found:
        raise InputError(f"No file matches {path}.", "Check the pattern.")
    return [source_of(each, label, name) for each in found]


def from_argument(item: object, label: str) -> list[Source]:
    """As `expand`, where text that is no path may be NAME=PATH."""
    if isinstance(item, str) and not os.path.exists(item) and not re.match(r"\w+://", item):
        cuts = [found.start() for found in re.finditer("=", item[1:])]
        cuts.sort(key=lambda cut: not os.path.exists(item[cut + 2 :]))
        if cuts and not os.path.isfile(item.rpartition("#")[0]) and not glob.glob(item):
            return expand(item[cuts[0] + 2 :], label, item[: cuts[0] + 1])
    return expand(item, label)


def stem_of(path: str) -> str:
    name = PurePath(path).name
    return _ENDINGS.sub("", name, count=1) or name


def make_names_unique(sources: Sequence[Source]) -> list[Source]:
    """Where stems clash, name each file by the part of its path that differs."""
    by_stem: dict[str, list[Source]] = {}
    for source in sources:
        if source.name and not source.named_by_user:
            by_stem.setdefault(source.name, []).append(source)
    renamed = {}
    for stem, clash in by_stem.items():
        paths = [PurePath(os.path.abspath(source.label)).parts for source in clash]
        shared = set(paths[0]).intersection(*paths)
        for source, parts in zip(clash, paths, strict=True):
            renamed[source] = replace(source, name="/".join(filterfalse(shared.__contains__, parts)) or stem)
    return list(map(renamed.get, sources, sources, strict=True))


def by_name(sources: Sequence[Source]) -> list[list[Source]]:
    """The sources that the user put under one name, together."""
    groups: dict[object, list[Source]] = {}
    for source in sources:
        groups.setdefault(source.name if source.named_by_user else source, []).append(source)
    return list(groups.values())


def part_names(sources: Sequence[Source]) -> list[str]:
    """For the files of one model: the part of each one's path that differs."""
    labels = [source.label for source in sources]
    for spellings in ([TIME_STAMP.sub("", label) for label in labels], labels):
        names = parts_that_differ(spellings)
        if all(names) and len(set(names)) == len(names):
            return names
    twice = max(labels, key=labels.count)
    raise InputError(f"{twice} is given twice for {sources[0].name}.", "Give each run a file of its own.")


def size_on_disk(source: Source) -> int:
    """In bytes. A pipe counts as large, since there is no telling."""
    if source.path is None:
        return 0
    return os.path.getsize(source.path) if os.path.isfile(source.path) else 1 << 30


def identity(source: Source) -> object:
    """The same for two sources that are one file or one object."""
    if source.path is None:
        return id(source.data)
    return os.path.realpath(source.path), source.part
