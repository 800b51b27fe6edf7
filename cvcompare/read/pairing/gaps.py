"""Every value that will be used must be there, unless --drop-incomplete leaves its unit out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import filterfalse
from operator import attrgetter

import numpy as np

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.text import shortened
from cvcompare.errors import Choice, InputError
from cvcompare.options import Options
from cvcompare.read import cells
from cvcompare.read.files.numbers import is_ambiguous, is_missing
from cvcompare.read.pairing.mismatch import dropping, how_else
from cvcompare.read.pairing.paired import Paired
from cvcompare.read.sheet import Sheet
from cvcompare.read.values.choosing import Contest
from cvcompare.read.values.picks import without_failed_fits
from cvcompare.read.vocabulary import MISSING_LABELS

_DECIMAL_MARKS = [Choice(f"{mark} is the decimal mark", ["--decimal", mark]) for mark in ".,"]


def find_gaps(paired: Paired, contest: Contest) -> dict[tuple[Sheet, str], Mask]:
    """The cells with no value, for each column in use that has any."""
    used = _used_columns(paired, contest)
    missing_labels = MISSING_LABELS.difference(*map(attrgetter("classes"), contest.targets))
    gaps = {}
    for (sheet, column), holds_labels in used.items():
        marks = _gaps(sheet, column, missing_labels if holds_labels else None)
        if marks is not None and (marks := marks & ~paired.incomplete).any():
            gaps[sheet, column] = marks
    return gaps


def without_gaps(paired: Paired, contest: Contest, options: Options) -> Paired:
    """The units for which every model has a value."""
    used, gaps = _used_columns(paired, contest), find_gaps(paired, contest)
    # In a ranking, --drop-incomplete would drop a model with no value at all, and not every unit.
    has_failed_fits = gaps and without_failed_fits(contest.models, options)[1]
    counted = filterfalse(np.all, gaps.values()) if has_failed_fits else gaps.values()
    incomplete = reduce(np.logical_or, counted, paired.incomplete)
    left = len(incomplete) - int(np.count_nonzero(incomplete))
    for (sheet, column), marks in gaps.items():
        units = np.flatnonzero(marks)
        where, holds_labels = paired.name_units(units), used[sheet, column]
        refuse_gaps(sheet, column, units, where, left, options, holds_labels=holds_labels)
    dropped = [*contest.dropped, *paired.dropped]
    if left < len(incomplete):
        dropped.insert(0, paired.name_units(np.flatnonzero(incomplete)))
    check_dropped(dropped, left, options)
    return replace(paired.take(np.flatnonzero(~incomplete)), dropped=dropped) if dropped else paired


def _used_columns(paired: Paired, contest: Contest) -> dict[tuple[Sheet, str], bool]:
    """With whether each holds labels."""
    used = {}
    for model in contest.models:
        values = model.values
        for run in model.runs.values():
            for column in values.read:
                used[paired.sheets[run], column] = (
                    bool(values.is_label or values.grades) and column != values.confidence
                )
    for target in contest.targets:
        for sheet in paired.every:
            if sheet.plan in target.columns:
                used[sheet, target.columns[sheet.plan]] = not target.is_numeric
    return used


def _gaps(sheet: Sheet, column: str, missing_labels: set[str] | None) -> Mask | None:
    """None where a quick look shows that there are none."""
    if sheet[column].dtype.kind == "i":
        return None
    if missing_labels is not None:
        return cells.among(sheet[column], missing_labels)
    values = sheet.numbers(column)
    with np.errstate(all="ignore"):
        return None if np.isfinite(values.sum()) else ~np.isfinite(values)


def refuse_gaps(
    sheet: Sheet,
    column: str,
    lines: Ints,
    where: str,
    left: int,
    options: Options,
    *,
    holds_labels: bool = False,
) -> None:
    """Refuse these cells, which have no value, unless they are gaps that may be dropped."""
    written = list(map(str.strip, cells.as_strings(sheet[column].iloc[lines])))
    word = None if holds_labels else next(filterfalse(is_missing, written), None)
    if word and is_ambiguous(word):
        raise InputError(
            f"{sheet.label} has {word!r} in {column} for {where}. Its comma or point may mark decimals or "
            "thousands.",
            choices=_DECIMAL_MARKS,
        )
    if word:
        raise InputError(
            f"{sheet.label} has {shortened(word)!r} in {column} for {where}, and that is not a number.",
            "Correct it." if options.gated else "Correct it, or empty the cell and pass --drop-incomplete.",
        )
    if not options.drop_incomplete:
        cell = repr(written[0]) if written[0] else "empty or NaN"
        raise InputError(
            f"{sheet.label} has no usable value in {column} for {where}: the cell is {cell}.",
            f"If the value is known, fill it in. {how_else(options)}".strip(),
            dropping(left, options),
        )


def check_dropped(dropped: Sequence[str], left: int, options: Options) -> None:
    if not left:
        raise InputError(
            f"No {options.unit} is left for which every model has a value.",
            "Leave out the model that has none, by choosing the others with -a and -b.",
        )
    if dropped and options.gated:
        raise InputError(
            f"--drop-incomplete would leave out {'; '.join(dropped[:3])}, and a gate must not judge a model "
            "only where it worked.",
            "Fill in what is missing, or choose the lines on purpose with --where.",
        )
