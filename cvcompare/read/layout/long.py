"""Long tables: keeping the lines of one metric, and sorting them by model."""

from dataclasses import replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells import labels
from cvcompare.read.layout.columns import KEY_ROLES, names_of, with_role
from cvcompare.read.layout.measure import matching_metric, one_of_several, wrong_metric
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.layout.value import Value
from cvcompare.read.layout.value_columns import Choice
from cvcompare.read.options import Options
from cvcompare.read.vocabulary import Role
from cvcompare.text import flag, listing

MOST_MODELS = 10_000


def check_model_count(label: str, count: int) -> None:
    if count > MOST_MODELS:
        raise InputError(
            f"{label} has {count:,} models, and the limit is {MOST_MODELS:,}.",
            "Keep some of them with --where COL=VALUE, or name the right column with --model-column COL.",
        )


def held_out(sheet: Sheet) -> Sheet:
    for column in with_role(sheet.columns, Role.STAGE):
        stages = labels.coded(sheet.labels(column))[1]
        others = [stage for stage in stages if not vocabulary.TRAIN_STAGE.fullmatch(stage)]
        if others and len(others) < len(stages):
            raise InputError(
                f"{sheet.label} mixes training lines with held-out ones: {column.name} is {listing(stages)}.",
                f"Keep one kind, as in {flag('--where', f'{column.name}={others[0]}')}.",
            )
    return sheet


def one_metric(sheet: Sheet, choice: Choice, options: Options) -> tuple[Sheet, list[Value]]:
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


def by_model(sheet: Sheet, options: Options, *, may_be_feature: bool) -> dict[str, Sheet]:
    """Each model's lines, by its name. The name is empty where no column names models."""
    models = sorted(
        with_role(sheet.columns, Role.MODEL),
        key=lambda column: (not column.flagged, not sheet.varies(column)),
    )
    naming = models[:1]
    keys = with_role(sheet.columns, Role.ID, Role.FOLD, Role.REPEAT) or with_role(sheet.columns, *KEY_ROLES)
    if naming and may_be_feature and not naming[0].flagged and sheet.varies(naming[0]):
        naming = naming if keys and not sheet.identifies(keys) else []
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
