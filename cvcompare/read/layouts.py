"""From a table in any layout to one track for each of its models."""

from dataclasses import dataclass, replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.metrics import Takes
from cvcompare.options import Options
from cvcompare.panel import Findings
from cvcompare.read import labels, vocabulary
from cvcompare.read.across import unfolded
from cvcompare.read.columns import KEY_ROLES, Column, columns_of, find, names_of, with_role
from cvcompare.read.files.table import Table
from cvcompare.read.measure import asked_metric, matching_metric, one_of_several, wrong_metric
from cvcompare.read.sheet import Sheet, load, summaries_only
from cvcompare.read.values import Choice, Company, Value, choose_values
from cvcompare.read.vocabulary import Role
from cvcompare.sources import Source
from cvcompare.text import flag, listing

MOST_MODELS = 10_000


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
    if across := unfolded(table, options):
        table, skipped = across.table, [] if by_sklearn else across.summaries
    columns = columns_of(table, options)
    choice = choose_values(table.label, columns, options, company)
    check_model_count(table.label, len(choice.values))
    # A column named like the target may have turned out to hold values.
    taken = {column.place: column for value in choice.values for column in value.columns}
    columns = [taken.get(column.place, column) for column in columns]
    whole = _loaded(table, columns, choice, options)
    sheet, values = _one_metric(_held_out(whole), choice, options)
    models = _by_model(sheet, options)
    if len(models) > 1 and len(values) > 1:
        raise one_of_several(table.label, [value.name for value in values], "--column")
    if options.per_split and _only_summaries(models, columns):
        raise summaries_only(table.label)
    if skipped := [*whole.summaries, *skipped, *choice.summaries]:
        findings.skipped.append(f"{listing(skipped, 4)} in {table.label}")
    if weights := with_role(columns, Role.WEIGHT):
        findings.notes.append(
            f"Each {options.unit} counts equally: {names_of(weights)} in {table.label} is not used."
        )
    return [
        Track(source, lines, value, name, bool(model), choice.predicts, choice.target, by_sklearn)
        for model, lines in models.items()
        for value in values
        for name in [value.model if len(values) > 1 else model or value.model]
    ]


def check_model_count(label: str, count: int) -> None:
    if count > MOST_MODELS:
        raise InputError(
            f"{label} has {count:,} models, and the limit is {MOST_MODELS:,}.",
            "Keep some of them with --where COL=VALUE, or name the right column with --model-column COL.",
        )


def target_is_number(options: Options) -> bool:
    metric = asked_metric(options)
    return metric is not None and metric.takes is Takes.NUMBERS


def _loaded(table: Table, columns: list[Column], choice: Choice, options: Options) -> Sheet:
    as_labels = with_role(columns, *KEY_ROLES, Role.MODEL, Role.SETTING, Role.METRIC, Role.USAGE, Role.STAGE)
    as_numbers = with_role(columns, Role.SIZE)[:1] if options.per_split else []
    if options.group and (group := find(columns, options.group, table.label)):
        as_labels.append(group)
    if choice.target:
        (as_numbers if target_is_number(options) else as_labels).append(choice.target)
    for value in choice.values:
        (as_labels if value.is_label else as_numbers).extend(value.columns)
        as_numbers.extend([value.confidence] if value.confidence else [])
    return load(table, columns, as_labels, as_numbers, options)


def _held_out(sheet: Sheet) -> Sheet:
    for column in with_role(sheet.columns, Role.STAGE):
        stages = labels.coded(sheet.labels(column))[1]
        others = [stage for stage in stages if not vocabulary.TRAIN_STAGE.fullmatch(stage)]
        if others and len(others) < len(stages):
            raise InputError(
                f"{sheet.label} mixes training lines with held-out ones: {column.name} is {listing(stages)}.",
                f"Keep one kind, as in {flag('--where', f'{column.name}={others[0]}')}.",
            )
    return sheet


def _one_metric(sheet: Sheet, choice: Choice, options: Options) -> tuple[Sheet, list[Value]]:
    """Where metrics are stacked, keep the lines of one."""
    stacks = with_role(sheet.columns, Role.METRIC)
    if (
        not stacks
        or choice.predicts
        or any(value.metric and not value.metric.vague for value in choice.values)
    ):
        return sheet, choice.values
    codes, names = labels.coded(sheet.labels(stacks[0]))
    offered = [name for name in names if vocabulary.role_of(name) is not Role.IGNORED] or names
    chosen = matching_metric(offered, options) or matching_metric(names, options)
    if not chosen and (len(offered) > 1 or vocabulary.parse(offered[0]).metric):
        raise wrong_metric(sheet.label, offered, options)
    name, *others = chosen or offered
    if others:
        raise one_of_several(sheet.label, chosen, "--metric")
    metric = vocabulary.parse(name).metric
    values = [replace(value, metric=metric, stacked=name) for value in choice.values]
    return sheet.take(np.flatnonzero(codes == names.index(name))), values


def _by_model(sheet: Sheet, options: Options) -> dict[str, Sheet]:
    """Each model's lines, by its name. The name is empty where no column names models."""
    models = sorted(
        with_role(sheet.columns, Role.MODEL),
        key=lambda column: (not column.flagged, not sheet.varies(column)),
    )
    naming = models[:1]
    keys = with_role(sheet.columns, Role.ID, Role.FOLD, Role.REPEAT) or with_role(sheet.columns, *KEY_ROLES)
    # Settings, such as tidymodels' .config, name the model only as far as the lines need it.
    settings = sorted(with_role(sheet.columns, Role.SETTING), key=lambda column: column.header != "params")
    for column in [] if not keys or options.model_column else [*models[1:], *settings]:
        if sheet.varies(column) and not sheet.identifies([*keys, *naming]):
            before, after = (
                len(labels.numbered(sheet.key(c))[1]) if c else 1 for c in (naming, [*naming, column])
            )
            naming += [column] if before < after < len(sheet) else []
    if not naming:
        return {"": sheet}
    naming = [column for column in naming if len(naming) == 1 or sheet.varies(column)]
    key = sheet.key(naming)
    codes, firsts = labels.numbered(key)
    check_model_count(sheet.label, len(firsts))
    names = labels.named(key, firsts)
    if len(names) == 1:
        return {names[0]: sheet}
    if not all(names):
        raise InputError(
            f"{sheet.label} has lines with nothing in {names_of(naming)}.", "Name the model on every line."
        )
    lines = np.split(np.argsort(codes.astype(np.int16), kind="stable"), np.bincount(codes).cumsum()[:-1])
    return {name: sheet.take(own, f"{name} in {sheet.label}") for name, own in zip(names, lines, strict=True)}


def _only_summaries(models: dict[str, Sheet], columns: list[Column]) -> bool:
    """One line for each of several models, and nothing that names a split: a leaderboard of means."""
    splits = with_role(columns, Role.FOLD, Role.REPEAT, Role.ID)
    return not splits and len(models) > 1 and all(len(lines) == 1 for lines in models.values())
