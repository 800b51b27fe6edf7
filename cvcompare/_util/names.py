"""Short names for people to read. No two models ever get the same one."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import PurePath

TIME_STAMP = re.compile(r"\d{4}-?\d\d-?\d\d[T _-]\d\d[:-]?\d\d([:-]?\d\d(\.\d+)?)?Z?")
_SETTING = re.compile(r"""['"]([^'"]+)['"]: (.*?)(?=, ['"][^'"]+['"]: |\}(?: #\d+)?$)""")
_WORD = re.compile(r"[^\W_]+(?:\.\d+)?|[\W_]")
_LONG = 40


def short_names(names: Sequence[str], files: Sequence[str | None]) -> dict[str, str]:
    """The names that have a shorter form, with that form."""
    steps: list[Callable[[list[str]], list[str]]] = [
        _settings_that_differ,
        lambda shown: _without_time_stamps(shown, files),
        _without_long_shared_ends,
    ]
    shown = list(names)
    for step in steps:
        shorter = step(shown)
        if all(shorter) and len(set(shorter)) == len(shown):
            shown = shorter
    return {name: short for name, short in zip(names, shown, strict=True) if short != name}


def parts_that_differ(texts: Sequence[str]) -> list[str]:
    """Each text, less the whole words that all of them start and end with."""
    words = [_WORD.findall(text) for text in texts]
    start = _shared_length(words)
    words = [each[start:] for each in words]
    end = _shared_length([each[::-1] for each in words])
    return ["".join(each[: len(each) - end]) for each in words]


def _shared_length(lists: list[list[str]]) -> int:
    same = (len(set(items)) == 1 for items in zip(*lists, strict=False))
    return sum(takewhile(bool, same))


def _settings_that_differ(names: list[str]) -> list[str]:
    """{'depth': 3, 'eta': 0.1} beside {'depth': 5, 'eta': 0.1} is depth=3."""
    if not all(name.startswith("{") for name in names):
        return names
    settings = [dict(_SETTING.findall(name)) for name in names]
    shared = set.intersection(*(set(each.items()) for each in settings))
    keys = _without_steps({key for each in settings for key, _ in each.items() - shared})
    shown = []
    for name, each in zip(names, settings, strict=True):
        own = [
            f"{keys[key]}={value.strip(chr(39))}" for key, value in each.items() if (key, value) not in shared
        ]
        shown.append(" ".join(own + re.findall(r"(?<=\} )#\d+$", name)))
    return shown


def _without_steps(keys: set[str]) -> dict[str, str]:
    """A pipeline's clf__depth is depth, unless another step has a depth too."""
    bare = {key: key.rpartition("__")[2] for key in keys}
    return bare if len(set(bare.values())) == len(keys) else {key: key for key in keys}


def _without_time_stamps(names: list[str], files: Sequence[str | None]) -> list[str]:
    bare = [TIME_STAMP.sub("", name).strip(" _-./") if TIME_STAMP.search(name) else name for name in names]
    if bare == names or (all(bare) and len(set(bare)) == len(names)):
        return bare
    folders = [str(PurePath(os.path.abspath(file or ".")).parent) for file in files]
    return [TIME_STAMP.sub("", folder).strip(" _-./") for folder in parts_that_differ(folders)]


def _without_long_shared_ends(names: list[str]) -> list[str]:
    if max(map(len, names)) <= _LONG:
        return names
    if all("=" in name for name in names):
        # A value means nothing without its key, so settings go whole or stay whole.
        settings = [name.split() for name in names]
        shared = set.intersection(*({each for each in own if "=" in each} for own in settings))
        return [" ".join(each for each in own if each not in shared).rstrip(",") for own in settings]
    # A bare number would read as a figure.
    parts = parts_that_differ(names)
    return parts if all(re.search(r"[^\W\d_]", part) for part in parts) else names
