"""--by auto: search half of the rows for where the candidate is worse, and test that on the other half.

The worst of thousands of cuts always looks bad on the rows that chose it. On other rows it is one fair test.
"""

from collections.abc import Collection

import numpy as np

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.parallel import in_threads
from cvcompare._util.text import counted
from cvcompare.analysis.paired import pair_models
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.segments import FEWEST_ROWS
from cvcompare.analysis.splitting import as_groups, deal, keeps_whole
from cvcompare.data import MISSING, PairedData, Unit, UnitColumn
from cvcompare.errors import Choice, InputError
from cvcompare.options import SEARCH, Options
from cvcompare.stats.cuts import Rule, worst_cut, worst_label
from cvcompare.stats.estimates import MeanEstimate

_TESTED = 3


def features_to_search(data: PairedData, options: Options) -> list[UnitColumn]:
    """Empty without --by auto, or where a column is called auto. Refuses a search that cannot be made."""
    segments = [column.name.casefold() for column in data.columns(Unit.SEGMENT) if column.binds]
    if not options.may_search or SEARCH in segments:
        return []
    if segments:
        raise InputError(
            "--by auto chooses its own segments, so it takes no other --by.", "Keep one of them."
        )
    if not data.columns(Unit.FEATURE):
        raise InputError(
            "--by auto searches the columns that describe the rows, and here there are none.",
            "Give a file that has them, such as the training file, with --truth FILE.",
        )
    first, *others = (model.name for model in data.models)
    if len(others) > 1:
        baseline = ["-a", first] if options.baseline is None else []
        choices = [Choice(f"compare {name} with {first}", [*baseline, "-b", name]) for name in others]
        raise InputError(
            f"--by auto is for one candidate, and there are {counted(len(data.models), 'model')}.",
            "Choose two with -a and -b.",
            [] if options.candidate else choices,
        )
    return data.columns(Unit.FEATURE)


def weak_spots(
    scored: ScoredData, features: list[UnitColumn], counted_columns: Collection[str]
) -> list[UnitColumn]:
    """The segments to test. Each has one label, and holds only rows that the search did not see.

    Args:
        scored: Two models, on all the rows.
        features: The columns to search.
        counted_columns: The undeclared groups and times that count.
    """
    data, pair = scored.data, pair_models(scored)
    if not isinstance(pair.gain, MeanEstimate):
        raise InputError(
            "--by auto needs to know how much each row adds to the gain. That is not known for "
            f"{data.metric.label}, which is tested by a bootstrap.",
            "Use another --metric, or name a column with --by COL.",
        )
    searched, tested = _halves(data, counted_columns, scored.options.seed)
    gains = pair.by_row.values if pair.by_row else pair.gain.values
    if (weights := scored.parts.weights) is not None:
        gains = gains * weights
    gains, fewest = gains.take(searched), round(FEWEST_ROWS * data.lines_per_row)

    def search(column: UnitColumn) -> Rule | None:
        worst = worst_label if column.labels else worst_cut
        return worst(gains, column.values.take(searched), fewest)

    found = zip(in_threads(search, features, len(data)), features, strict=True)
    worst_first = sorted(((rule, column) for rule, column in found if rule), key=lambda each: each[0].score)
    spots = (_segment(rule, column, tested) for rule, column in worst_first[:_TESTED])
    return [spot for spot in spots if not spot.values.all()]


def _halves(data: PairedData, counted_columns: Collection[str], seed: int) -> tuple[Ints, Mask]:
    """The rows to search, and those to test. No group has rows in both, or its luck would pass the test."""
    undeclared = data.columns(Unit.UNDECLARED_GROUP, Unit.UNDECLARED_TIME)
    columns = data.columns(Unit.GROUP, Unit.BLOCK, Unit.REPEAT)
    columns += [column for column in undeclared if column.name in counted_columns]
    first, *others = sorted(map(as_groups, columns), key=np.max) or [np.arange(len(data))]
    generator = np.random.default_rng(seed)
    halves, is_kept = deal(first, 2, generator), np.ones(len(data), bool)
    for groups in others:
        # Where groups cross, as stores and dates do, a row is kept only if all its groups fall on one side.
        if not keeps_whole(halves[is_kept], groups[is_kept]):
            is_kept &= deal(groups, 2, generator) == halves
    return np.flatnonzero(is_kept & (halves == 0)), is_kept & (halves == 1)


def _segment(rule: Rule, column: UnitColumn, tested: Mask) -> UnitColumn:
    """The rows outside it have a code past its one label."""
    if column.labels:
        label = column.labels[int(rule.value)]
    elif np.isnan(rule.value):
        label = MISSING
    else:
        label = f"{rule.sign} {rule.value + 0.0!r}".removeprefix("= ").removesuffix(".0")
    return UnitColumn(Unit.SEGMENT, column.name, ~(rule.picks(column.values) & tested), [label])
