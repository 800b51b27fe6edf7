"""The inputs as the user gave them, and the name that each lends to its model."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from cvcompare.errors import InputError

_PIPES = re.compile(r"-|/dev/stdin|/dev/fd/\d+|/proc/self/fd/\d+")
_ENDINGS = re.compile(r"(\.[a-z]+)?(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Source:
    label: str  # For messages.
    path: str | None = None
    part: str | None = None  # The sheet of a workbook, or the file of an archive.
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
    stem = None if _PIPES.fullmatch(path) else _stem(part or path)
    return Source(label, path, part, name=name or stem, named_by_user=name is not None)


def from_argument(item: object, label: str) -> Source:
    """As `source_of`, where text that is no path may be NAME=PATH."""
    if isinstance(item, str) and not os.path.exists(item) and not re.match(r"\w+://", item):
        cuts = [found.start() for found in re.finditer("=", item[1:])]
        cuts.sort(key=lambda cut: not os.path.exists(item[cut + 2 :]))
        if cuts and not os.path.isfile(item.rpartition("#")[0]):
            return source_of(item[cuts[0] + 2 :], label, item[: cuts[0] + 1])
    return source_of(item, label)


def _stem(path: str) -> str:
    name = PurePath(path).name
    return _ENDINGS.sub("", name, count=1) or name


def told_apart(sources: Sequence[Source]) -> list[Source]:
    """Where stems clash, name each file by the part of its path that differs."""
    if twice := [
        name for name, count in Counter(s.name for s in sources if s.named_by_user).items() if count > 1
    ]:
        raise InputError(f"Two inputs are named {twice[0]}.", "Give each a name of its own, as NAME=PATH.")
    renamed = {}
    for name, count in Counter(source.name for source in sources).items():
        clash = [source for source in sources if source.name == name and not source.named_by_user]
        if name is None or count < 2 or not clash:
            continue
        paths = [PurePath(os.path.abspath(source.label)).parts for source in clash]
        shared = set(paths[0]).intersection(*paths)
        for source, parts in zip(clash, paths, strict=True):
            renamed[source] = "/".join(part for part in parts if part not in shared) or source.name
    return [replace(source, name=renamed[source]) if source in renamed else source for source in sources]
