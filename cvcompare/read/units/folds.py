"""Whether --folds or --rolling fits the splits of each data set, and what their labels say."""

from collections import Counter

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare._util.text import counted
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.read import cells, vocabulary
from cvcompare.read.names import kind_of
from cvcompare.read.sheet import Sheet, alike, among, without
from cvcompare.read.times import time_order
from cvcompare.read.vocabulary import Kind


def check_folds(sheet: Sheet, segments: list[str], options: Options) -> None:
    """`sheet` holds the baseline's lines."""
    folds, key = options.folds, without(sheet.plan.key, segments)
    if options.rolling:
        _check_order(sheet, key, segments)
    if folds is None:
        return
    if _dates(sheet, key) is not None:
        raise InputError(
            f"The splits in {sheet.label} are dates ({key[0]}). One period's luck can last into the next, "
            "which --folds does not allow for.",
            "In place of --folds, pass --rolling, with the lines in order of time.",
        )
    data_sets = sheet.parts(*segments)
    _check_labels(sheet.take(max(data_sets.values(), key=len)), key, folds)
    for name, lines in data_sets.items():
        if len(lines) > folds and len(lines) % folds and not options.drop_incomplete:
            raise InputError(
                f"The number of splits{name and f' for {name}'} is {len(lines):,}, which is not a multiple "
                f"of --folds {folds}.",
                "Give the number of folds in one repeat, or --test-fraction F for random hold-outs.",
            )


def _dates(sheet: Sheet, key: list[str]) -> Ints | None:
    """Each line's place in time, where one column names the splits, and its name or its cells say dates."""
    if len(key) != 1:
        return None
    has_years = sheet.is_text(key[0]) and cells.matching(sheet.labels(key[0]), r".*\b(19|20)\d\d").all()
    return time_order(sheet, key[0]) if has_years or kind_of(key[0]) is Kind.TIME else None


def _check_order(sheet: Sheet, key: list[str], segments: list[str]) -> None:
    """Newest first will do, since the test is the same backwards."""
    order = _dates(sheet, key)
    if order is None:
        return
    for lines in sheet.parts(*segments).values():
        steps = np.diff(order[lines])
        if (steps > 0).any() and (steps < 0).any():
            raise InputError(
                f"--rolling needs the lines of {sheet.label} in order of time, but {key[0]} is out of order.",
                f"Sort the lines by {key[0]}.",
            )


def _check_labels(sheet: Sheet, key: list[str], folds: int) -> None:
    names = sheet.ids(key).names() if key else [""]
    if all(map(vocabulary.HOLD_OUT_LABEL.fullmatch, names)):
        share = "0.368" if names[0].lower().startswith("boot") else "0.25"
        raise InputError(
            f"{sheet.label} has splits such as {names[0]}, which are random hold-outs and not folds.",
            f"In place of --folds, give the share of rows that each holds out: --test-fraction {share}.",
        )
    # A column such as `trait` that --role made a split repeats the folds, and adds none.
    named = alike(key, kind_of, [Kind.FOLD])
    again = without(key, named) if named else among(key, sheet.of_kind(Kind.REPEAT, Kind.SEED))
    in_one = _folds_in_one_repeat(sheet, key, again, names)
    # One seed may stand for a repeated cross-validation of its own, and one repeat may be unfinished.
    is_seeded = Kind.SEED in map(sheet.kinds.get, again)
    if in_one > 1 and (in_one < min(folds, len(sheet)) or (folds < in_one and not is_seeded)):
        raise InputError(
            f"{sheet.label} has {counted(in_one, 'fold')} in each repeat, and not {folds}.",
            f"Pass --folds {in_one}.",
        )


def _folds_in_one_repeat(sheet: Sheet, key: list[str], again: list[str], names: list[str]) -> int:
    """Zero where neither a column nor the labels show the repeats."""
    if again:
        return max(map(len, sheet.parts(*again).values())) if len(key) > len(again) else 0
    repeats = list(filter(None, map(vocabulary.REPEAT_IN_LABEL.search, names)))
    return max(Counter(found[1] for found in repeats).values()) if len(repeats) == len(names) else 0
