"""Where the cells of a whole column rule out what its name suggested."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cvcompare.options import Options
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.kinds import sides_of_difference
from cvcompare.plan.names import kind_of, parse, plain
from cvcompare.plan.vocabulary import Form, Kind
from cvcompare.table import Column, Holds


@dataclass(frozen=True)
class Correction:
    kinds: tuple[Kind, ...]
    applies: Callable[[Draft, Column], bool]
    kind: Kind
    reason: str


def _holds(*patterns: re.Pattern[str]) -> Callable[[Draft, Column], bool]:
    return lambda draft, column: draft.holds_only(column, *patterns)


def _holds_usages(draft: Draft, column: Column) -> bool:
    return plain(column.header) in vocabulary.USAGE_COLUMNS and draft.holds_only(column, vocabulary.USAGE)


def _holds_fractions(draft: Draft, column: Column) -> bool:
    may_hold_them = vocabulary.NUMERIC_SETTING.fullmatch(plain(column.header))
    return not may_hold_them and draft.holds(column) is Holds.FRACTIONS


def _holds_stages(draft: Draft, column: Column) -> bool:
    stages = vocabulary.TRAIN_STAGE, vocabulary.TEST_STAGE
    if draft.holds_only(column, *stages):
        return True
    if draft.kinds[column] not in (Kind.FOLD, Kind.CONTEXT) or not draft.is_text(column):
        return False
    cells = draft.table.distinct(column)[:20]  # There may be further ones, such as calibration.
    return all(any(map(stage.fullmatch, cells)) for stage in stages)


def _is_no_difference(draft: Draft, column: Column) -> bool:
    """Beside CNN and LSTM, CNN-LSTM may be more like them than like their gap."""
    name = parse(column.header)
    alike = [each for each in draft.free if parse(each.header).metric == name.metric]
    sides = [each for each in alike if plain(parse(each.header).model) in sides_of_difference(column)]
    if " " in name.model or len(sides) != 2:
        return False
    own, a, b = map(draft.table.numbers, (column, *sides))
    return bool(np.nansum(np.abs(own - (a + b) / 2)) < np.nansum(np.abs(np.abs(own) - np.abs(a - b))))


def _holds_dates(draft: Draft, column: Column) -> bool:
    return plain(column.header) == "time" and draft.holds_only(column, vocabulary.DATE)


def holds_metric_names(draft: Draft, column: Column) -> bool:
    """Whether most of its labels name metrics, as in a melted table."""
    if not draft.is_text(column) or not any(parse(c).metric or parse(c).form for c in column.head[:20]):
        return False
    names = [parse(cell) for cell in draft.table.distinct(column)[:100] if kind_of(cell) is Kind.FREE]
    return 2 * sum(name.is_score and not name.model for name in names) > len(names)


def _is_melted(draft: Draft, column: Column) -> bool:
    return plain(column.header) == "variable" and draft.is_text(column)


def _is_melted_metrics(draft: Draft, column: Column) -> bool:
    return _is_melted(draft, column) and holds_metric_names(draft, column)


def _marks_failed_calls(draft: Draft, column: Column) -> bool:
    if plain(column.header).rpartition("_")[2] != "error":
        return False
    is_mark = draft.holds(column) is Holds.NOTHING or draft.holds_only(column, vocabulary.TRUE_OR_FALSE)
    return is_mark and any(parse(each.header).form is Form.GENERIC for each in draft.free)


def _leads_bare_lines(draft: Draft, column: Column) -> bool:
    source = draft.table.source
    if source.has_header or not source.separator or column.place > 1:  # An empty column may come first.
        return False
    if len(free := draft.free) < 2 or column is not free[0]:
        return False
    if draft.holds(column) is Holds.WHOLE_NUMBERS:
        return len(free) == 2 or draft.table.counts_lines(column)
    return draft.is_text(column)


def _has_a_line_for_each_id(draft: Draft, column: Column) -> bool:
    """As in `id,y,baseline,model`: a column that named models would repeat the ids."""
    ids, table = draft.of_kind(Kind.ID)[:1], draft.table
    return bool(ids) and not draft.is_text(column) and table.varies(column) and table.identifies(ids)


def _is_a_numbered_feature(draft: Draft, column: Column) -> bool:
    """Beside a target, the f1 of f0, f1, f2 and f3 is no F score."""
    if not re.fullmatch(r"[a-z]\d", column.header) or not parse(column.header).metric:
        return False
    siblings = (column.header[0] + digit for digit in "03")
    return bool(draft.of_kind(Kind.TARGET)) and any(name in draft.table.source.names for name in siblings)


def _names_problems(draft: Draft, column: Column) -> bool:
    if not plain(column.header).startswith("task") or draft.of_kind(Kind.ID, Kind.ENTITY):
        return False
    return plain(column.header) == "task_id" or draft.table.count_distinct(column) >= 10


_LOOSE = (Kind.FOLD, Kind.CONTEXT, Kind.FREE)
_NAMING = (Kind.MODEL, Kind.SETTING, Kind.METRIC, Kind.ENTITY, Kind.CONTEXT)
_LABELS = (*_NAMING, Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.USAGE, Kind.SIZE)
_NAMELESS = (Kind.ID, Kind.INDEX, Kind.FREE)

# The first that applies to a column decides.
CORRECTIONS = (
    Correction((*_LOOSE, Kind.INDEX), _holds_usages, Kind.USAGE, "it holds Public and Private"),
    Correction(_LABELS, _holds_fractions, Kind.FREE, "it holds fractions, so it is no label"),
    Correction((*_LOOSE, Kind.DATA_SET), _holds_stages, Kind.STAGE, "it marks lines as train or test"),
    Correction((Kind.DIFFERENCE,), _is_no_difference, Kind.FREE, "it is too large to be a difference"),
    Correction((Kind.ID,), _holds(vocabulary.REPEAT_IN_LABEL), Kind.REPEAT, "it holds Repeat1, Repeat2, ..."),
    Correction(_NAMELESS, _holds(vocabulary.SPLIT_LABEL), Kind.FOLD, "it holds Fold1, Fold2, ..."),
    Correction((Kind.TIMING,), _holds_dates, Kind.TIME, "it holds dates, so it is no timing"),
    Correction((Kind.INDEX,), holds_metric_names, Kind.METRIC, "it holds the names of metrics"),
    Correction((Kind.FREE,), _is_melted_metrics, Kind.METRIC, "it holds the names of melted metrics"),
    Correction((Kind.FREE,), _is_melted, Kind.MODEL, "it holds the names of melted columns"),
    Correction(
        (Kind.FREE,), _marks_failed_calls, Kind.NOTE, "beside a score, it marks the calls that failed"
    ),
    Correction((Kind.FREE,), _leads_bare_lines, Kind.ID, "with no header, it leads each line with a label"),
)
ON_ROWS = (
    Correction((Kind.FREE,), _is_a_numbered_feature, Kind.NOTE, "it is one of a numbered series"),
    Correction(
        (Kind.MODEL,), _has_a_line_for_each_id, Kind.FREE, "each id has one line, so it names no models"
    ),
    Correction((Kind.DATA_SET,), _names_problems, Kind.ENTITY, "it names single problems, and no data sets"),
)


def correct_kinds(draft: Draft, options: Options) -> None:
    """Apply the corrections to each column that no flag names."""
    for correction in CORRECTIONS if options.per_split else CORRECTIONS + ON_ROWS:
        for column in draft.of_kind(*correction.kinds):
            is_settled = column in draft.flags or column in draft.reasons or column is draft.part_column
            if not is_settled and correction.applies(draft, column):
                draft.kinds[column], draft.reasons[column] = correction.kind, correction.reason


def free_picked_columns(draft: Draft, options: Options) -> None:
    """A column that -a or -b names is a model, whatever it is called."""
    for column in draft.columns:
        is_picked = column.header in options.picks and column not in draft.flags
        if is_picked and not (options.per_split and draft.is_text(column)):
            draft.kinds[column] = Kind.FREE
