"""A name for each model, and which of them to compare."""

from collections import Counter
from dataclasses import replace

import numpy as np

from cvcompare._util.names import short_names
from cvcompare._util.text import flag, listing
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import parse
from cvcompare.plan.plans import ModelColumns
from cvcompare.plan.units.repeats import telling_column
from cvcompare.plan.values.measures import one_of_several
from cvcompare.plan.values.models import Model, check_count
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column
from cvcompare.table.numbers import is_missing


def name_all(by_input: list[list[Model]]) -> list[Model]:
    """Give every model a name of its own."""
    check_count("The input", sum(map(len, by_input)))
    wide = [
        own
        for own in by_input
        if len(own) > 1 and not own[0].from_model_column and not own[0].draft.flagged(None)
    ]
    if len(wide) > 1 and {model.inner_name for model in wide[0]} & {model.inner_name for model in wide[1]}:
        # The same columns in each file are more likely measures than models.
        raise one_of_several(wide[0][0].draft.label, [model.values.name for model in wide[0]], "--column")
    inside = Counter(model.inner_name for own in by_input for model in own)
    models = [
        replace(model, name=_name(model, number, len(own) == 1, inside[model.inner_name] == 1))
        for number, own in enumerate(by_input, 1)
        for model in own
    ]
    twice, seen = Counter(model.name for model in models), Counter[str]()
    for place, model in enumerate(models):
        if twice[model.name] > 1:
            seen[model.name] += 1
            models[place] = replace(model, name=f"{model.name} ({seen[model.name]})")
    return models


def _name(model: Model, number: int, only_one: bool, is_unique: bool) -> str:
    source = model.draft.sources[0]
    outside = source.name or f"model {number}"
    if not only_one:
        return model.inner_name if is_unique else f"{outside} {model.inner_name}"
    speaks_for_itself = (model.from_model_column or source.name is None) and not source.named_by_user
    return model.inner_name if model.inner_name and is_unique and speaks_for_itself else outside


def choose_models(models: list[Model], options: Options) -> list[Model]:
    """The baseline, then the candidates."""
    if len(models) < 2:
        raise _only_one(models[0])
    if options.gated and options.baseline is None and len(models) > 2:
        raise InputError(
            f"--require needs a baseline among these {len(models):,} models: "
            f"{listing(m.name for m in models)}.",
            f"Name it, as in {flag('-a', models[0].name)}.",
        )
    candidates = list(dict.fromkeys(_picked(models, name, "-b") for name in options.candidate))
    if options.baseline is None:
        baseline = next((model for model in models if model not in candidates), models[0])
    else:
        baseline = _picked(models, options.baseline, "-a")
    if baseline in candidates:
        raise InputError(
            f"{baseline.name} cannot be both the baseline and a candidate.",
            f"Give -a and -b different models, from {listing(model.name for model in models)}.",
        )
    return [baseline, *(candidates or (model for model in models if model is not baseline))]


def _picked(models: list[Model], name: str, by: str) -> Model:
    short = short_names([model.name for model in models], [model.draft.sources[0].path for model in models])
    found = (
        [model for model in models if name == model.name]
        or [m for m in models if name in (m.inner_name, m.values.name, m.draft.label, short.get(m.name))]
        or [model for model in models if name.casefold() == model.name.casefold()]
        or [model for model in models if name.casefold() in model.name.casefold()]
    )
    if len(found) == 1:
        return found[0]
    problem = "fits several models" if found else "fits no model. There are"
    raise InputError(
        f"{flag(by, name)} {problem}: {listing((model.name for model in found or models), 12)}.",
        "Give a whole name, or a part that only one name has.",
    )


def _only_one(model: Model) -> InputError:
    draft, fix = model.draft, "Give a second file"
    spare = [
        c for c in draft.of_kind(Kind.FREE, Kind.DERIVED) if c not in draft.roles and c not in draft.flags
    ]
    others = [column for column in spare if _is_like(draft, column, model.values)]
    key = draft.of_kind(Kind.ID, Kind.FOLD, Kind.REPEAT) or draft.of_kind(Kind.ENTITY, Kind.SEED)[:1]
    if telling := telling_column(draft, model.table, key):
        fix += (
            f", or name the column that tells the models apart, as in {flag('--model-column', telling.name)}"
        )
    if others and not (telling and key):
        role = "prediction" if model.values.predicts else "value"
        roles = " ".join(flag("--role", column.name, role) for column in others[:6])
        fix += f", or name each other column that is a model, as in {roles}"
    problem = f"{model.table.label} holds only one model ({model.values.name}), and it takes two to compare."
    return InputError(problem, fix + ".")


def _is_like(draft: Draft, column: Column, values: ModelColumns) -> bool:
    """Whether it could be another model's values."""
    name = parse(column.header)
    is_another_measure = name.metric and (not name.model or name.metric != values.metric)
    return not is_another_measure and draft.holds(column) is draft.holds(values.columns[0])


def without_failed_fits(models: list[Model], options: Options) -> tuple[list[Model], list[Model]]:
    """In a ranking, --drop-incomplete drops a model with no value at all, and not every split."""
    if not options.drop_incomplete or options.picks or len(models) < 3:
        return models, []

    def has_nothing(model: Model) -> bool:
        table, column = model.table, model.values.columns[0]
        is_numeric = not (model.values.is_label or model.values.grades)
        return (
            is_numeric
            and bool(np.isnan(table.numbers(column)).all())
            and all(map(is_missing, table.words(column)[1]))
        )

    failed = [model for model in models if has_nothing(model)]
    if len(models) - len(failed) < 2:
        return models, []
    return [model for model in models if model not in failed], failed
