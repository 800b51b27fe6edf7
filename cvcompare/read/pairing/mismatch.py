"""The refusals for lines that do not pair. Each names the file and the ids, and the flags that settle it."""

import numpy as np

from cvcompare._util.text import counted
from cvcompare.errors import Choice, InputError
from cvcompare.options import Options
from cvcompare.read import cells
from cvcompare.read.questions import BY_POSITION
from cvcompare.read.sheet import Sheet
from cvcompare.read.vocabulary import EMPTY_LINE, Kind

_NOT_UNDER_A_GATE = "A gate does not take --drop-incomplete, which would judge a model only where it worked. "
_FILL = "--fill VALUE stands in for what a model lacks, as with --fill 0 for a call that failed."


def how_else(options: Options) -> str:
    """Advice on a missing value, beside the choices."""
    may_fill = options.command == "rows" and options.fill is None
    return _NOT_UNDER_A_GATE * options.gated + _FILL * may_fill


def dropping(left: int, options: Options) -> list[Choice]:
    """--drop-incomplete, where it is allowed and would leave something."""
    label = f"compare only the {options.unit}s that every model has"
    return [Choice(label, ["--drop-incomplete"])] if left and not options.gated else []


def _as_runs(sheet: Sheet, options: Options) -> list[Choice]:
    """--runs, where nothing says that the values are of folds."""
    key_kinds = set(map(sheet.kinds.get, sheet.plan.key))
    could_be_runs = options.per_split and key_kinds <= {Kind.SEED, Kind.DATA_SET}
    has_design = options.folds or options.test_fraction or options.rolling or sheet.plan.made_from
    return (
        [Choice("each value is a training run on one test set", ["--runs"])]
        if could_be_runs and not has_design
        else []
    )


def check_lengths(baseline: Sheet, other: Sheet, options: Options) -> None:
    """For inputs that pair by position."""
    if len(other) == len(baseline):
        return
    fix = "Save an id column in each, or name it with --id COL."
    for sheet in (baseline, other):
        if cells.among(sheet[sheet.columns[0]], [EMPTY_LINE]).any():
            fix = f"{sheet.label} has empty lines, which count as missing values. Remove them."
    raise InputError(
        f"{baseline.label} has {counted(len(baseline), options.unit)} and {other.label} has {len(other):,}, "
        "so they cannot be paired by position.",
        fix,
        _as_runs(baseline, options),
    )


def refuse_missing_ids(
    lacks: dict[str, str], baseline: Sheet, ours: list[str], other: Sheet, common: int, options: Options
) -> None:
    """`lacks` gives the ids that either input has no value for. --drop-incomplete lets them pass."""
    is_as_long = len(baseline) == len(other)
    if is_as_long and any(
        _is_shifted(baseline, a, other, b) for a, b in zip(ours, other.plan.key, strict=True)
    ):
        raise InputError(
            f"Of {baseline.label} and {other.label}, one counts from 0 and the other from 1.",
            "You can also number them in the same way in both files.",
            [BY_POSITION],
        )
    if options.drop_incomplete and common:
        return
    fix = (
        f"If the values are known, add them. {how_else(options)}".strip()
        if common
        else "They have no id in common. Name the right column with --id COL."
    )
    sizes = f"{baseline.label} has {counted(len(baseline), options.unit)}, {other.label} has {len(other):,}"
    raise InputError(
        ", and ".join(f"{label} has no value for {ids}" for label, ids in lacks.items()) + f" ({sizes}).",
        fix,
        dropping(common, options) + _as_runs(baseline, options) + ([BY_POSITION] if is_as_long else []),
    )


def _is_shifted(baseline: Sheet, ours: str, other: Sheet, theirs: str) -> bool:
    """Dropping the two ends would then pair each line with its neighbour."""
    a, b = baseline.numbers(ours), other.numbers(theirs)
    return {a.min(), b.min()} == {0, 1} and np.ptp(a) == np.ptp(b)
