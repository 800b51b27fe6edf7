"""The classes of a target, and which of them a column speaks of."""

import re
from dataclasses import dataclass

import numpy as np

from cvcompare.arrays import Ints
from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells import labels
from cvcompare.read.cells.labels import Labels
from cvcompare.read.cells.numbers import looks_numeric
from cvcompare.read.layout.columns import Column
from cvcompare.read.layout.tracks import Track
from cvcompare.read.options import Options
from cvcompare.text import flag, listing


@dataclass(frozen=True)
class Classes:
    codes: Ints
    names: list[str]


def canonical(label: str) -> str:
    return {"true": "1", "false": "0"}.get(label.lower(), label)


def classes_of(cells: Labels) -> Classes:
    codes, written = labels.coded(cells)
    names = list(dict.fromkeys(map(canonical, written)))
    if len(names) < len(written):
        codes = np.array([names.index(canonical(label)) for label in written])[codes]
    return Classes(codes, names)


def renumbered(found: Classes, names: list[str]) -> Ints:
    """Class numbers by another list of names, with -1 for a class that it lacks."""
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(name, -1) for name in found.names])[found.codes]


def named_class(track: Track, truth: Classes, tracks: list[Track], options: Options) -> str | None:
    """The class that a lone column of probabilities is named after."""
    column = track.value.columns[0]
    found = _class_in_name(column, truth)
    differing = [other for other in tracks if _class_in_name(other.value.columns[0], truth) != found]
    if found is None or any(other.sheet is track.sheet for other in differing):
        return None  # As in `pred_0,pred_1`, where the numbers are the models'.
    # A number may also be a model's or, where the classes are 1 and 2, a column's place.
    if not column.header[-1:].isdigit() or (
        "2" not in truth.names and (found == "1" or (column.parsed.probability and not differing))
    ):
        return found
    if options.positive is None:
        raise InputError(
            f"{column.name} in {track.sheet.label} may or may not be the probability of class {found}.",
            "Name the class that every model's column speaks of, "
            f"as in {flag('--positive', max(truth.names))}.",
        )
    return None


def _class_in_name(column: Column, truth: Classes) -> str | None:
    own = [word for word in vocabulary.words(column.parsed.model) if word not in ("class", "is", "of")]
    if own and set(truth.names) <= {"0", "1"}:
        own[-1] = next(
            ("10"[pair.index(own[-1])] for pair in vocabulary.ONE_AND_ZERO if own[-1] in pair), own[-1]
        )
    fits = [name for name in truth.names if (end := vocabulary.words(name)) and own[-len(end) :] == end]
    best = max(fits, key=len, default=None)
    if best is None or sum(len(name) == len(best) for name in fits) > 1:
        return None
    if looks_numeric(best) and not (column.parsed.prediction and len(own) == 1):
        return None
    denied = own[: -len(vocabulary.words(best))][-1:] in (["not"], ["non"], ["no"])
    return next((name for name in truth.names if name != best), None) if denied else best


def class_columns(track: Track, truth: Classes) -> Ints:
    """For each class of the target, the place of its column: by name, else by order."""
    headers = [re.sub(r"[\s_.]+", "_", column.header.casefold()) for column in track.value.columns]
    classes = [re.sub(r"[\s_.]+", "_", name.casefold()) for name in truth.names]
    for one, zero in vocabulary.ONE_AND_ZERO:
        spelled = [{"1": one, "0": zero}.get(name, name) for name in classes]
        for header in headers:
            for found in re.finditer(f"(?={re.escape(spelled[0])})", header):
                before, after = header[: found.start()], header[found.start() + len(spelled[0]) :]
                wanted = [before + name + after for name in spelled]
                frames_all = all(each.startswith(before) and each.endswith(after) for each in headers)
                if frames_all and len(set(wanted) & set(headers)) == len(wanted):
                    return np.array([headers.index(name) for name in wanted])
    if set(truth.names) <= {str(number) for number in range(len(headers))}:
        numbers = [[int(n) for n in re.findall(r"\d+", header)] for header in headers]
        if not all(numbers) or numbers == sorted(numbers):
            return np.array([int(name) for name in truth.names])
    raise InputError(
        f"The columns {track.value.name} in {track.sheet.label} do not match the target's classes, "
        f"{listing(truth.names)}.",
        "Name each column after its class, or number the classes from 0 in the order of the columns.",
    )
