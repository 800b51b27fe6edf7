"""Whether --folds fits the splits of each data set, and what their labels say."""

from collections import Counter

from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.read import vocabulary
from cvcompare.read.sheet import Sheet, among, without
from cvcompare.read.vocabulary import Kind


def check_folds(sheet: Sheet, segments: list[str], options: Options) -> None:
    """`sheet` holds the baseline's lines."""
    folds = options.folds
    if folds is None:
        return
    data_sets = sheet.parts(*segments)
    _check_labels(sheet.take(max(data_sets.values(), key=len)), without(sheet.plan.key, segments), folds)
    for name, lines in data_sets.items():
        if len(lines) > folds and len(lines) % folds and not options.drop_incomplete:
            raise InputError(
                f"There are {len(lines):,} splits{name and f' for {name}'}, and no number of repeats of "
                f"--folds {folds} makes that many.",
                "Give the number of folds in one repeat, or --test-fraction F for random hold-outs.",
            )


def _check_labels(sheet: Sheet, key: list[str], folds: int) -> None:
    names = sheet.ids(key).names() if key else [""]
    if all(map(vocabulary.HOLD_OUT_LABEL.fullmatch, names)):
        share = "0.368" if names[0].lower().startswith("boot") else "0.25"
        raise InputError(
            f"{sheet.label} has splits such as {names[0]}, which are random hold-outs and no folds.",
            f"In place of --folds, give the share of rows that each holds out: --test-fraction {share}.",
        )
    again = among(key, sheet.of_kind(Kind.REPEAT, Kind.SEED))
    in_one = _folds_in_one_repeat(sheet, key, again, names)
    # One seed may stand for a repeated cross-validation of its own, and one repeat may be unfinished.
    is_seeded = Kind.SEED in map(sheet.kinds.get, again)
    if in_one > 1 and (in_one < min(folds, len(sheet)) or (folds < in_one and not is_seeded)):
        raise InputError(
            f"{sheet.label} has {in_one} folds in each repeat, and not {folds}.", f"Pass --folds {in_one}."
        )


def _folds_in_one_repeat(sheet: Sheet, key: list[str], again: list[str], names: list[str]) -> int:
    """Zero where neither a column nor the labels show the repeats."""
    if again:
        return max(map(len, sheet.parts(*again).values())) if len(key) > len(again) else 0
    repeats = list(filter(None, map(vocabulary.REPEAT_IN_LABEL.search, names)))
    return max(Counter(found[1] for found in repeats).values()) if len(repeats) == len(names) else 0
