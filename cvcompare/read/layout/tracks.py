"""From a table in any layout to one track for each of its models."""

from dataclasses import dataclass

import numpy as np

from cvcompare.errors import InputError
from cvcompare.metrics import Takes
from cvcompare.read import vocabulary
from cvcompare.read.cells import labels
from cvcompare.read.files.table import Table
from cvcompare.read.layout.across import unfolded
from cvcompare.read.layout.columns import (
    KEY_ROLES,
    SPARE_ROLES,
    Column,
    columns_of,
    find,
    names_of,
    with_role,
)
from cvcompare.read.layout.long import by_model, check_model_count, held_out, one_metric
from cvcompare.read.layout.measure import asked_metric, one_of_several
from cvcompare.read.layout.sheet import Sheet, load
from cvcompare.read.layout.summaries import adds_up, summaries_only
from cvcompare.read.layout.value import Company, Value
from cvcompare.read.layout.value_columns import Choice, choose_values
from cvcompare.read.options import Options
from cvcompare.read.panel import Findings
from cvcompare.read.vocabulary import Role
from cvcompare.sources import Source
from cvcompare.text import listing

# One model a file, wide and long are read alike. Any other layout is first rewritten as one of them.
REWRITERS = (unfolded,)


@dataclass(frozen=True, eq=False)
class Track:
    """One model's lines, and the columns on them that hold its values."""

    source: Source
    sheet: Sheet
    value: Value
    model: str  # Its name within the table, if it has one there.
    from_model_column: bool
    predicts: bool
    target: Column | None
    by_sklearn: bool
    name: str = ""

    @property
    def place(self) -> str:
        """Where its values are, for messages."""
        return f"{self.sheet.label} ({self.value.name})" if self.value.model else self.sheet.label


def tracks_of(
    source: Source, table: Table, options: Options, findings: Findings, company: Company
) -> list[Track]:
    by_sklearn = not vocabulary.SKLEARN_COLUMNS.isdisjoint([*table.names, *table.head[0]])
    skipped = []
    if rewritten := next(filter(None, (rewrite(table, options) for rewrite in REWRITERS)), None):
        table, skipped = rewritten.table, [] if by_sklearn else rewritten.summaries
    choice = choose_values(table.label, columns_of(table, options), options, company)
    check_model_count(table.label, len(choice.values))
    whole = _loaded(table, choice, options)
    sheet, values = one_metric(held_out(whole), choice, options)
    models = by_model(sheet, options, may_be_feature=choice.predicts and not company.alone)
    if closing := _closing_summary(models, values[0]):
        models, skipped = closing[0], [*skipped, closing[1]]
    if len(models) > 1 and len(values) > 1:
        raise one_of_several(table.label, [value.name for value in values], "--column")
    if options.per_split and _only_summaries(models, choice):
        raise summaries_only(table.label)
    _check_orientation(sheet, values, options)
    skipped += whole.summaries + ([] if options.picks else [column.name for column in choice.summaries])
    if skipped:
        findings.skipped.append(f"{listing(skipped, 4)} in {table.label}")
    no_models = [name for name in models if vocabulary.is_no_model(name) and name not in options.picks]
    if 0 < len(no_models) < len(models):
        models = {name: lines for name, lines in models.items() if name not in no_models}
    unused = no_models + ([] if options.picks or options.column else [c.name for c in choice.passed_over])
    if unused:
        findings.notes.append(f"Not taken for models: {listing(unused)} in {table.label}.")
    if weights := with_role(choice.columns, Role.WEIGHT):
        findings.notes.append(
            f"Each {options.unit} counts equally: {names_of(weights)} in {table.label} is not used."
        )
    return [
        Track(source, lines, value, name, bool(model), choice.predicts, choice.target, by_sklearn)
        for model, lines in models.items()
        for value in values
        for name in [value.model if len(values) > 1 else model or value.model]
    ]


def target_is_number(options: Options) -> bool:
    metric = asked_metric(options)
    return metric is not None and metric.takes is Takes.NUMBERS


def _loaded(table: Table, choice: Choice, options: Options) -> Sheet:
    columns = choice.columns
    as_labels = with_role(columns, *KEY_ROLES, Role.MODEL, Role.SETTING, Role.METRIC, Role.USAGE, Role.STAGE)
    as_numbers = with_role(columns, Role.SIZE)[:1] if options.per_split else []
    if options.group and (group := find(columns, options.group, table.label)):
        as_labels.append(group)
    if choice.target:
        (as_numbers if target_is_number(options) else as_labels).append(choice.target)
    for value in choice.values:
        (as_labels if value.is_label else as_numbers).extend(value.columns)
        as_numbers.extend([value.confidence] if value.confidence else [])
    if not with_role(columns, Role.ID, Role.FOLD):  # These may show that the lines are out of order.
        spare = with_role(columns, *SPARE_ROLES)
        as_labels += [c for c in spare if c not in as_numbers and c.is_distinct and c.is_whole]
    if options.per_split:
        as_labels += [c for c in columns if vocabulary.DATA_SET.fullmatch(vocabulary.plain(c.header))]
    return load(table, columns, as_labels, as_numbers, options)


def _closing_summary(models: dict[str, Sheet], value: Value) -> tuple[dict[str, Sheet], str] | None:
    """Where the last model or the last row only sums up the others: the rest, and its name."""
    *others, (name, last) = models.items()
    column = value.columns[0]
    if value.is_label:
        return None
    if others:
        if not vocabulary.is_summary(name) or any(len(lines) != len(last) for _, lines in others):
            return None
        rest = np.array([lines.numbers(column) for _, lines in others])
        return (dict(others), name) if adds_up(name, last.numbers(column), rest) else None
    for ids in with_role(last.columns, Role.ID, Role.LOOSE_ID, Role.INDEX)[:1]:
        label = labels.named(last.take(np.array([len(last) - 1])).key([ids]))[0]
        if vocabulary.is_summary(label) and adds_up(
            label, last.numbers(column)[-1:], last.numbers(column)[:-1]
        ):
            return {name: last.take(np.arange(len(last) - 1))}, label
    return None


def _only_summaries(models: dict[str, Sheet], choice: Choice) -> bool:
    """One line for each model or metric, and nothing that names a split: a leaderboard of means."""
    by_name = len(models) > 1 or bool(with_role(choice.columns, Role.METRIC))
    splits = with_role(choice.columns, Role.FOLD, Role.REPEAT, Role.ID)
    return by_name and not splits and all(len(lines) == 1 for lines in models.values())


def _check_orientation(sheet: Sheet, values: list[Value], options: Options) -> None:
    """Without names to say so, more models than lines more likely means a table on its side."""
    first = sheet.columns[0]
    labels_lines = first.role is Role.INDEX and first.is_text and not first.all_match(vocabulary.SPLIT_LABEL)
    if len(values) > len(sheet) > 1 and (labels_lines or not sheet.table.has_header) and not options.picks:
        raise InputError(
            f"{sheet.label} has {len(sheet)} lines of {len(values):,} values, "
            "and nothing says whether its models "
            "are the lines or the columns.",
            f"Add a header: {'split' if options.per_split else 'id'},a,b if each column is a model"
            + (", or model,fold1,fold2 if each line is." if options.per_split else "."),
        )


def sheets_of(tracks: list[Track]) -> list[Sheet]:
    return list(dict.fromkeys(track.sheet for track in tracks))
