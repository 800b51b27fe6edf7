"""The kind of each column: from the flags, else from its name, which its cells may rule out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from cvcompare.options import ColumnFlag, ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find
from cvcompare.plan.names import kind_of, parse, plain, words
from cvcompare.plan.vocabulary import Form, Kind
from cvcompare.table import Column, Holds, Table
from cvcompare.table.numbers import has_fraction, is_missing

KEY_KINDS = (Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.ID, Kind.ENTITY, Kind.TIME, Kind.DATA_SET, Kind.INDEX)
NEVER_READ = (Kind.TIMING, Kind.TRAINING, Kind.DIFFERENCE, Kind.DERIVED, Kind.NOTE, Kind.EMPTY, Kind.NESTED)
_LABELLING = (Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.MODEL, Kind.METRIC, Kind.USAGE, Kind.SIZE, Kind.ENTITY)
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
    Role.UNUSED: Kind.NOTE,
    **dict.fromkeys((Role.VALUE, Role.PREDICTION, None), Kind.FREE),
}


def columns_named(draft: Draft, flag: ColumnFlag) -> list[Column]:
    if column := find(draft.columns, flag.name, draft.label):
        return [column]
    return [each for each in draft.columns if flag.flag == "--role" and fnmatchcase(each.name, flag.name)]


def name_kinds(draft: Draft, flags: Sequence[ColumnFlag]) -> None:
    """Give each column the kind that a flag or else its name says. No cells are read yet."""
    for column in draft.columns:
        draft.kinds[column] = _kind_by_name(draft, column)
    _mark_by_neighbours(draft)
    # A column's own name overrules a pattern, and any other flag overrules --role.
    for flag in sorted(flags, key=lambda each: (each.flag != "--role", not re.search(r"[*?\[]", each.name))):
        for column in columns_named(draft, flag):
            asked = draft.flags.setdefault(column, {})
            if flag.flag == "--role":
                asked.clear()
            asked[flag.role] = flag.flag
    for column, asked in draft.flags.items():
        kinds = [_KIND_OF_ROLE[role] for role in asked if role in _KIND_OF_ROLE]
        keeps_its_kind = draft.kinds[column] in (*KEY_KINDS, Kind.TARGET, Kind.MODEL, Kind.USAGE, Kind.WEIGHT)
        if kinds:
            draft.kinds[column] = kinds[-1]
        elif not keeps_its_kind:
            draft.kinds[column] = Kind.ENTITY if Role.GROUP in asked else Kind.CONTEXT
    draft.assign(draft.flagged(Role.UNUSED), Role.UNUSED, "")


def _kind_by_name(draft: Draft, column: Column) -> Kind:
    source = draft.table.source
    if column is draft.part_column:
        return Kind.SEED
    if column.place in source.nested:
        parent, _, own = column.header.rpartition(".")
        return Kind.FREE if parse(own).metric and parent != "doc" else Kind.NESTED
    if not column.header and not any(column.head) and len(draft.columns) > 1:
        return Kind.EMPTY
    if not source.has_header:
        return Kind.FREE
    if not column.header and any(any(other.head) for other in draft.columns[: column.place]):
        return Kind.CONTEXT if column.place == 1 and not has_fraction(column.head) else Kind.DERIVED
    return kind_of(column.header)


def _mark_by_neighbours(draft: Draft) -> None:
    """Beside a and b, `a - b` and `a_rank` are no models. Alone, `low_rank` and `self_training` are."""
    free = draft.of_kind(Kind.FREE)
    models = {plain(parse(column.header).model) for column in free} - {""}
    has_features = draft.of_kind(Kind.TARGET) and any(column.header in ("f0", "f3") for column in free)
    for column in free:
        own, sides = words(parse(column.header).model), _sides(column)
        if has_features and column.header in ("f1", "f2"):  # They are no F scores.
            draft.kinds[column] = Kind.NOTE
        elif len(sides) == 2 and models.issuperset(sides):
            draft.kinds[column] = Kind.DIFFERENCE
        elif own and "_".join(own[:-1]) in models and own[-1] in ("rank", "training", "train"):
            draft.kinds[column] = Kind.DIFFERENCE if own[-1] == "rank" else Kind.TRAINING


def _sides(column: Column) -> list[str]:
    """The a and b of `a - b` or `a_vs_b`."""
    return [plain(side) for side in re.split(r"\s*[-−]\s*|[\W_]vs[\W_]+", parse(column.header).model)]


def columns_to_read(draft: Draft, options: ReadOptions) -> list[Column]:
    """Those that may matter. Any other is read later if it turns out to, so this changes only the speed."""
    free = draft.of_kind(Kind.FREE)
    named = [c for c in free if c in draft.flags or parse(c.header).metric or c.header in options.picks]
    has_target = draft.of_kind(Kind.TARGET) or options.truth is not None
    is_settled = named and draft.of_kind(Kind.ID, Kind.FOLD) and not has_target
    unread = {*draft.of_kind(*NEVER_READ), *(set(free) - set(named) if is_settled else ())}
    filters = [column for name, _ in options.where if (column := find(draft.columns, name, draft.label))]
    return [draft.columns[0], *filters, *(column for column in draft.columns if column not in unread)]


def _all_match(draft: Draft, column: Column, *patterns: re.Pattern[str]) -> bool:
    def fits(cells: list[str]) -> bool:
        filled = [cell for cell in cells if not is_missing(cell)]
        return bool(filled) and all(any(pattern.fullmatch(cell) for pattern in patterns) for cell in filled)

    could_fit = any(pattern.fullmatch(cell) for pattern in patterns for cell in column.head[:20])
    return could_fit and fits(draft.table.distinct(column))


def _holds_fractions(draft: Draft, column: Column) -> bool:
    return draft.table.holds(column) is Holds.FRACTIONS


def _is_an_arm(draft: Draft, column: Column) -> bool:
    return plain(column.header) in vocabulary.ARMS and _holds_fractions(draft, column)


def _holds_usages(draft: Draft, column: Column) -> bool:
    return plain(column.header) in vocabulary.USAGE_COLUMNS and _all_match(draft, column, _USAGE)


def _holds_stages(draft: Draft, column: Column) -> bool:
    stages = vocabulary.TRAIN_STAGE, vocabulary.TEST_STAGE
    if _all_match(draft, column, *stages):
        return True
    if draft.kinds[column] not in (Kind.FOLD, Kind.CONTEXT) or not draft.is_text(column):
        return False
    cells = draft.table.distinct(column)[:20]  # There may be further ones, such as calibration.
    return all(any(map(stage.fullmatch, cells)) for stage in stages)


def _is_a_hybrid(draft: Draft, column: Column) -> bool:
    """Beside CNN and LSTM, CNN-LSTM is a model if its values are more like theirs than like their gap."""
    name = parse(column.header)
    if not re.fullmatch(r"\S+-\S+", name.model) or draft.is_text(column):
        return False
    alike = (each for each in draft.of_kind(Kind.FREE) if parse(each.header).metric == name.metric)
    by_model = {plain(parse(each.header).model): each for each in alike}
    sides = [by_model[side] for side in _sides(column) if side in by_model]
    if len(sides) != 2:
        return False
    own, a, b = map(draft.table.numbers, (column, *sides))
    return bool(np.nansum(np.abs(own - (a + b) / 2)) < np.nansum(np.abs(np.abs(own) - np.abs(a - b))))


def _holds_repeat_labels(draft: Draft, column: Column) -> bool:
    return _all_match(draft, column, vocabulary.REPEAT_IN_LABEL)


def _holds_split_labels(draft: Draft, column: Column) -> bool:
    return _all_match(draft, column, vocabulary.SPLIT_LABEL)


def _holds_dates(draft: Draft, column: Column) -> bool:
    return plain(column.header) == "time" and _all_match(draft, column, vocabulary.DATE)


def holds_metric_names(draft: Draft, column: Column) -> bool:
    """Whether most of its labels name metrics, as in a melted table."""
    if not draft.is_text(column) or not any(parse(c).metric or parse(c).form for c in column.head[:20]):
        return False
    names = [parse(cell) for cell in draft.table.distinct(column)[:100] if kind_of(cell) is Kind.FREE]
    metrics = [name for name in names if (name.metric or name.form is Form.GENERIC) and not name.model]
    return 2 * len(metrics) > len(names)


def _is_melted(draft: Draft, column: Column) -> bool:
    return plain(column.header) == "variable" and draft.is_text(column)


_USAGE = re.compile("|".join(vocabulary.USAGES), re.IGNORECASE)


@dataclass(frozen=True)
class Correction:
    kinds: tuple[Kind, ...]
    applies: Callable[[Draft, Column], bool]
    kind: Kind


# The first that applies decides.
CORRECTIONS = (
    Correction((Kind.FOLD, Kind.CONTEXT, Kind.FREE, Kind.INDEX), _holds_usages, Kind.USAGE),
    Correction((*_LABELLING, Kind.CONTEXT), _holds_fractions, Kind.FREE),  # As in `fold,baseline,model`.
    Correction((Kind.SETTING,), _is_an_arm, Kind.FREE),
    Correction((Kind.FOLD, Kind.CONTEXT, Kind.DATA_SET, Kind.FREE), _holds_stages, Kind.STAGE),
    Correction((Kind.DIFFERENCE,), _is_a_hybrid, Kind.FREE),
    Correction((Kind.ID,), _holds_repeat_labels, Kind.REPEAT),
    Correction((Kind.ID, Kind.INDEX, Kind.FREE), _holds_split_labels, Kind.FOLD),
    Correction((Kind.TIMING,), _holds_dates, Kind.TIME),
    Correction((Kind.INDEX,), holds_metric_names, Kind.METRIC),
    Correction((Kind.FREE,), lambda d, c: _is_melted(d, c) and holds_metric_names(d, c), Kind.METRIC),
    Correction((Kind.FREE,), _is_melted, Kind.MODEL),
)


def correct_kinds(draft: Draft, options: ReadOptions) -> None:
    """Let the whole columns rule out what a name suggested."""
    for column in draft.columns:
        if column in draft.flags or column is draft.part_column:
            continue
        kind = draft.kinds[column]
        fitting = (each for each in CORRECTIONS if kind in each.kinds and each.applies(draft, column))
        draft.kinds[column] = next((correction.kind for correction in fitting), kind)
        if column.header in options.picks and not (options.per_split and draft.is_text(column)):
            draft.kinds[column] = Kind.FREE
    if not options.per_split:
        _correct_on_rows(draft)
    _find_bare_id(draft)


def _correct_on_rows(draft: Draft) -> None:
    ids = draft.of_kind(Kind.ID)[:1]
    for column in draft.of_kind(Kind.MODEL):
        if not ids or column in draft.flags or draft.is_text(column):
            continue
        # As in `id,y,baseline,model`: a column that named models would repeat the ids.
        if draft.table.varies(column) and draft.table.identifies(ids):
            draft.kinds[column] = Kind.FREE
    draft.kinds |= {c: Kind.ENTITY for c in draft.of_kind(Kind.DATA_SET) if _names_problems(draft, c)}


def _find_bare_id(draft: Draft) -> None:
    """With no header, a first column of text is the id, and so are whole numbers beside the values."""
    source = draft.table.source
    free = draft.of_kind(Kind.FREE)
    if source.has_header or not source.separator or len(free) < 2 or free[0] in draft.flags:
        return
    holds = draft.table.holds(free[0])
    numbers_lines = holds is Holds.WHOLE_NUMBERS and (len(free) == 2 or counts_lines(draft.table, free[0]))
    if holds is Holds.TEXT or numbers_lines:
        draft.kinds[free[0]] = Kind.ID


def _names_problems(draft: Draft, column: Column) -> bool:
    """Among rows, a task may be one problem and no data set."""
    if not plain(column.header).startswith("task") or draft.of_kind(Kind.ID, Kind.ENTITY):
        return False
    return plain(column.header) == "task_id" or draft.table.count_distinct(column) >= 10


def counts_lines(table: Table, column: Column, fewest: int = 3) -> bool:
    """Whether it holds each number from 0 or 1 once, in any order."""
    if table.holds(column) is not Holds.WHOLE_NUMBERS or len(table) < fewest:
        return False
    numbers = table.numbers(column)
    return numbers.min() in (0, 1) and np.ptp(numbers) == len(numbers) - 1 and table.identifies([column])
