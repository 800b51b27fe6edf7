"""The kind of each column: from the flags, else from its name, unless its cells rule that out."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

import numpy as np

from cvcompare._util.text import has_words, plain, words
from cvcompare.metrics import spelling
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import ColumnFlag, Options, Role
from cvcompare.read import vocabulary
from cvcompare.read.cells import Holds
from cvcompare.read.files.numbers import are_mostly_numbers, has_fraction
from cvcompare.read.names import form_of, is_score, kind_of, model_in, parse
from cvcompare.read.sheet import Flags, Plan, Sheet, alike, find, is_nameless, without
from cvcompare.read.vocabulary import KEY_KINDS, Form, Kind

_KIND_OF_ROLE: dict[Role | None, Kind] = {
    Role.ID: Kind.ID,
    Role.SPLIT: Kind.FOLD,
    Role.RUN: Kind.SEED,
    Role.TIME: Kind.TIME,
    Role.MODEL: Kind.MODEL,
    Role.METRIC: Kind.METRIC,
    Role.TARGET: Kind.TARGET,
    Role.WEIGHT: Kind.WEIGHT,
    Role.SIZE: Kind.SIZE,
    Role.USAGE: Kind.USAGE,
    Role.UNUSED: Kind.REMARK,
    Role.VALUE: Kind.FREE,
    Role.PREDICTION: Kind.FREE,
    None: Kind.FREE,
}
# A column of these kinds may be a group or a segment as well.
_OF_TWO_USES = (*KEY_KINDS, Kind.TARGET, Kind.MODEL, Kind.USAGE, Kind.WEIGHT)


def columns_named(columns: Iterable[str], flag: ColumnFlag) -> list[str]:
    """The column that a flag names, or those that fit the pattern of a --role."""
    if column := find(columns, flag.name):
        return [column]
    return [column for column in columns if flag.flag == "--role" and fnmatchcase(column, flag.name)]


def flags_of(columns: Iterable[str], flags: Sequence[ColumnFlag]) -> dict[str, Flags]:
    """A column's own name overrules a pattern, and any other flag overrules --role."""
    found: dict[str, Flags] = {}
    for flag in sorted(flags, key=lambda each: (each.flag != "--role", not re.search(r"[*?\[]", each.name))):
        for column in columns_named(columns, flag):
            earlier = found.get(column, {})
            if flag.flag == "--role" or Role.UNUSED in earlier:
                earlier = {}
            found[column] = earlier | {flag.role: flag.flag}
    return found


def kind_by_flags(asked: Flags, by_name: Kind) -> Kind:
    if kinds := [_KIND_OF_ROLE[role] for role in asked if role in _KIND_OF_ROLE]:
        return kinds[-1]
    if Role.GROUP in asked and (by_name is Kind.DATA_SET or by_name not in _OF_TWO_USES):
        return Kind.ENTITY
    return by_name if by_name in _OF_TWO_USES else Kind.CONTEXT


def kinds_by_name(plan: Plan, nested: set[str]) -> dict[str, Kind]:
    kinds, is_leading = {}, True
    for place, (column, head) in enumerate(plan.head.items()):
        if column in nested:
            is_measured = metric_in(column.rpartition(".")[2]) and not column.startswith("doc.")
            kinds[column] = Kind.FREE if is_measured else Kind.NESTED
        elif is_nameless(column):
            kinds[column] = _kind_of_nameless(plan, head, place, is_leading)
        else:
            kinds[column] = kind_of(column)
        is_leading = is_leading and not any(head)
    return kinds | _derived(alike(kinds, kinds.get, [Kind.FREE]))


def _kind_of_nameless(plan: Plan, head: list[str], place: int, is_leading: bool) -> Kind:
    if not any(head) and len(plan.head) > 1:
        return Kind.EMPTY
    if not plan.has_header:
        return Kind.FREE
    if is_leading:
        return Kind.INDEX
    return Kind.CONTEXT if place == 1 and not has_fraction(head) else Kind.DERIVED


def _derived(columns: list[str]) -> dict[str, Kind]:
    """Beside a and b, `a - b`, `a_rank` and `time_a` are no models. Alone, `low_rank` and `Time-LLM` are."""
    models = {model_in(column) for column in columns} - {""}
    found = {}
    for column in columns:
        sides = _sides_of_difference(column)
        if len(sides) == 2 and models.issuperset(sides):
            found[column] = Kind.DIFFERENCE
        own = words(parse(column).model)
        marks = list(filter(vocabulary.DERIVING.get, own))
        if marks and "_".join(without(own, [*marks, *spelling.STAGES])) in models:
            found[column] = vocabulary.DERIVING[marks[-1]]
    return found


def _sides_of_difference(column: str) -> list[str]:
    """The a and b of `a - b` or `a_vs_b`."""
    return list(map(plain, re.split(r"\s*[-−]\s*|[\W_]vs[\W_]+", parse(column).model)))


def named_as_values(plan: Plan, options: Options) -> list[str]:
    """The columns that -a, -b or --metric name. They hold values, whatever their names suggest."""
    unknown = [metric for metric in options.metric if isinstance(metric, str) and not metric_in(metric)]

    def is_named(column: str) -> bool:
        if column in options.picks and not options.per_split:
            return True
        is_asked = column in options.picks or any(map(partial(has_words, column), unknown))
        return is_asked and are_mostly_numbers(plan.head[column])

    return list(filter(is_named, without(plan.head, plan.of_kind(Kind.FREE))))


@dataclass(frozen=True)
class Correction:
    """A column of one of these `kinds` is of another `kind` where its cells show so."""

    kinds: tuple[Kind, ...]
    applies: Callable[[Sheet, str], bool]
    kind: Kind
    reason: str


def _holds(pattern: re.Pattern[str]) -> Callable[[Sheet, str], bool]:
    return lambda sheet, column: sheet.holds_only(column, pattern)


def _holds_usages(sheet: Sheet, column: str) -> bool:
    could_be_it = is_nameless(column) or plain(column) in vocabulary.USAGE_COLUMNS
    return could_be_it and sheet.holds_only(column, vocabulary.USAGE)


def _holds_fractions(sheet: Sheet, column: str) -> bool:
    return not vocabulary.NUMERIC_SETTING.fullmatch(plain(column)) and sheet.has_fractions(column)


def _holds_stages(sheet: Sheet, column: str) -> bool:
    if sheet.holds_only(column, vocabulary.STAGE):
        return True
    if sheet.kinds[column] not in (Kind.FOLD, Kind.CONTEXT) or not sheet.is_text(column):
        return False
    labels = sheet.distinct(column)[:20]  # There may be further ones, such as calibration.
    has_training = any(map(vocabulary.STAGE_LABELS["train"].fullmatch, labels))
    return has_training and sum(map(bool, map(vocabulary.STAGE.fullmatch, labels))) > 1


def _is_no_difference(sheet: Sheet, column: str) -> bool:
    """Beside CNN and LSTM, CNN-LSTM may be more like them than like their gap."""
    sides = alike(alike(sheet.free, metric_in, [metric_in(column)]), model_in, _sides_of_difference(column))
    if " " in parse(column).model or len(sides) != 2:
        return False
    own, a, b = map(sheet.numbers, (column, *sides))
    return bool(np.nansum(np.abs(own - (a + b) / 2)) < np.nansum(np.abs(np.abs(own) - np.abs(a - b))))


def _holds_dates(sheet: Sheet, column: str) -> bool:
    return plain(column) == "time" and sheet.holds_only(column, vocabulary.DATE)


def holds_metric_names(sheet: Sheet, column: str) -> bool:
    """Whether most of its labels name metrics, as in a melted table."""
    if not sheet.is_text(column) or not any(map(is_score, sheet.first_cells(column))):
        return False
    labels = alike(sheet.distinct(column)[:100], kind_of, [Kind.FREE])
    return 2 * sum(not parse(label).model for label in filter(is_score, labels)) > len(labels)


def _holds_melted_metrics(sheet: Sheet, column: str) -> bool:
    """pandas' melt calls its column `variable`. Any other column of models may hold mae and huber."""
    is_unsaid = is_nameless(column) or kind_of(column) is Kind.INDEX or plain(column) == "variable"
    return is_unsaid and holds_metric_names(sheet, column)


def _marks_failed_calls(sheet: Sheet, column: str) -> bool:
    if words(column)[-1:] != ["error"] or Form.GENERIC not in map(form_of, sheet.free):
        return False
    written = filter(None, sheet.plan.head[column])
    return sheet.holds(column) is Holds.NOTHING or all(map(vocabulary.TRUE_OR_FALSE.fullmatch, written))


def _leads_bare_lines(sheet: Sheet, column: str) -> bool:
    is_bare_text = sheet.plan.separator and not sheet.plan.has_header
    if not is_bare_text or column not in sheet.columns[:2] or sheet.free[:-1][:1] != [column]:
        return False
    return (
        sheet.is_text(column) or sheet.counts_lines(column) or (sheet.is_whole(column) and not sheet.free[2:])
    )


def _has_a_line_for_each_id(sheet: Sheet, column: str) -> bool:
    """As in `id,y,baseline,model`: a column that named models would repeat the ids."""
    ids = sheet.of_kind(Kind.ID)[:1]
    return not sheet.is_text(column) and sheet.varies(column) and sheet.identified_by(*ids)


def _is_a_numbered_feature(sheet: Sheet, column: str) -> bool:
    """Beside a target, the f1 of f0, f1, f2 and f3 is no F score."""
    if not re.fullmatch(r"[a-z]\d", column) or not metric_in(column):
        return False
    return bool(sheet.of_kind(Kind.TARGET) and {column[0] + "0", column[0] + "3"} & sheet.plan.head.keys())


def _names_problems(sheet: Sheet, column: str) -> bool:
    if not plain(column).startswith("task") or sheet.of_kind(Kind.ID, Kind.ENTITY):
        return False
    return plain(column) == "task_id" or sheet.count(column) >= 10


_LOOSE = (Kind.FOLD, Kind.CONTEXT, Kind.FREE)
_NAMING = (Kind.MODEL, Kind.SETTING, Kind.METRIC, Kind.ENTITY, Kind.CONTEXT)
_LABELS = (*_NAMING, Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.USAGE, Kind.SIZE)
_ANY_ID = (Kind.ID, Kind.INDEX, Kind.FREE)

# The first that applies to a column decides.
CORRECTIONS = (
    Correction((*_LOOSE, Kind.INDEX), _holds_usages, Kind.USAGE, "it holds Public and Private"),
    Correction(_LABELS, _holds_fractions, Kind.FREE, "it holds fractions, so it is not a label"),
    Correction((*_LOOSE, Kind.DATA_SET), _holds_stages, Kind.STAGE, "it marks lines as train or test"),
    Correction((Kind.DIFFERENCE,), _is_no_difference, Kind.FREE, "it is too large to be a difference"),
    Correction((Kind.ID,), _holds(vocabulary.REPEAT_IN_LABEL), Kind.REPEAT, "it holds Repeat1, Repeat2, ..."),
    Correction(_ANY_ID, _holds(vocabulary.SPLIT_LABEL), Kind.FOLD, "it holds Fold1, Fold2, ..."),
    Correction((Kind.TIMING,), _holds_dates, Kind.TIME, "it holds dates, so it is not a timing"),
    Correction((Kind.INDEX, Kind.MODEL), _holds_melted_metrics, Kind.METRIC, "it holds the names of metrics"),
    Correction((Kind.FREE,), _marks_failed_calls, Kind.STATUS, "beside a score, it marks failed calls"),
    Correction((Kind.FREE,), _leads_bare_lines, Kind.ID, "with no header, it leads each line with a label"),
)
ON_ROWS = (
    Correction((Kind.FREE,), _is_a_numbered_feature, Kind.DETAIL, "it is one of a numbered series"),
    Correction(
        (Kind.MODEL,), _has_a_line_for_each_id, Kind.FREE, "each id has one line, so it is not a label"
    ),
    Correction((Kind.DATA_SET,), _names_problems, Kind.ENTITY, "it names single problems, not data sets"),
)


def correct_kinds(sheet: Sheet, options: Options) -> None:
    """Apply the corrections to each column that no flag names."""
    settled = {*sheet.flags, *sheet.plan.reasons}
    for correction in CORRECTIONS if options.per_split else CORRECTIONS + ON_ROWS:
        for column in without(sheet.of_kind(*correction.kinds), settled):
            if correction.applies(sheet, column):
                sheet.set_kind([column], correction.kind, correction.reason)
                settled.add(column)
