"""A name for each model, and which of them to compare."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain

from cvcompare._util.names import short_names
from cvcompare._util.text import flag, listing
from cvcompare.errors import Choice, InputError
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import cells
from cvcompare.read.names import model_in
from cvcompare.read.questions import as_role, check_model_count, one_of_columns, question
from cvcompare.read.sheet import without
from cvcompare.read.tidy import Model
from cvcompare.read.units.crossing import as_models, could_name_models
from cvcompare.read.vocabulary import Kind


def name_all(by_input: list[list[Model]]) -> list[Model]:
    """Give every model a name of its own."""
    check_model_count("The input", sum(map(len, by_input)))
    inside = Counter(model.inner_name for model in chain(*by_input))
    models = []
    for number, own in enumerate(by_input, 1):
        _check_columns_are_models(own, inside)
        models += [
            replace(each, name=_name(each, number, len(own) == 1, inside[each.inner_name] == 1))
            for each in own
        ]
    counts, seen = Counter(model.name for model in models), Counter[str]()
    for place, model in enumerate(models):
        if counts[model.name] > 1:
            seen[model.name] += 1
            models[place] = replace(model, name=f"{model.name} ({seen[model.name]})")
    return models


def _check_columns_are_models(own: list[Model], inside: Counter[str]) -> None:
    """The same columns in several files are more likely measures than models."""
    is_wide = len(own) > 1 and not own[0].from_model_column and not own[0].sheet.flagged(None)
    if is_wide and any(inside[model.inner_name] > 1 for model in own):
        raise one_of_columns(own[0].sheet, [model.values.column for model in own])


def _name(model: Model, number: int, only_one: bool, is_unique: bool) -> str:
    source = model.sheet.plan.sources[0]
    outside = source.name or f"model {number}"
    if not only_one:
        return model.inner_name if is_unique else f"{outside} {model.inner_name}"
    speaks_for_itself = (model.from_model_column or source.name is None) and not source.named_by_user
    return model.inner_name if model.inner_name and is_unique and speaks_for_itself else outside


def choose_models(models: list[Model], options: Options) -> list[Model]:
    """The baseline, then the candidates."""
    if len(models) < 2:
        raise _only_one(models[0], options)
    candidates = list(dict.fromkeys(_picked(models, name, "-b") for name in options.candidate))
    others = without(models, candidates) or models
    if options.gated and options.baseline is None and len(models) > 2:
        raise InputError(
            f"--require needs a baseline among these {len(models):,} models: {listing(_names(models))}.",
            choices=[Choice(f"{name} is the model to beat", ["-a", name]) for name in _names(others)],
        )
    baseline = others[0] if options.baseline is None else _picked(models, options.baseline, "-a")
    if baseline in candidates:
        raise InputError(
            f"{baseline.name} cannot be both the baseline and a candidate.",
            f"Give -a and -b different models, from {listing(_names(models))}.",
        )
    return [baseline, *(candidates or without(models, [baseline]))]


def _names(models: list[Model]) -> list[str]:
    return [model.name for model in models]


def _picked(models: list[Model], name: str, by: str) -> Model:
    short = short_names(_names(models), [model.sheet.plan.sources[0].path for model in models])

    def nearness(model: Model) -> int:
        others = (model.inner_name, model.values.name, model.sheet.label, short.get(model.name))
        own, wanted = model.name.casefold(), name.casefold()
        return [name == model.name, name in others, wanted == own, wanted in own, True].index(True)

    nearest = min(min(map(nearness, models)), 3)
    found = [model for model in models if nearness(model) == nearest]
    if len(found) == 1:
        return found[0]
    problem = "matches several models" if found else "matches no model. The models are"
    raise InputError(
        f"{flag(by, name)} {problem}: {listing(_names(found or models), 12)}.",
        "Give a whole name, or a part that only one name has.",
    )


def _only_one(model: Model, options: Options) -> InputError:
    sheet = model.sheet
    labels = could_name_models(sheet, options)
    spare = without(sheet.spare(Kind.FREE, Kind.DERIVED, Kind.SETTING), labels)
    others = [] if model.values.column in options.metric else list(filter(partial(_is_like, model), spare))
    role = Role.PREDICTION if model.values.predicts else Role.VALUE
    choices = list(map(partial(as_models, sheet), labels))
    if len(others) > 1:
        choices.append(as_role(others, role))
    choices += [as_role([column], role) for column in others]
    problem = (
        f"{sheet.label} holds only one model, whose values are in {model.values.name!r}. A comparison needs "
        "two."
    )
    return question(
        sheet,
        problem,
        choices,
        labels + others,
        "If the second model is in another file, give that file too.",
    )


def _is_like(model: Model, column: str) -> bool:
    """Whether it could be another model's values."""
    sheet, own = model.sheet, model.values.column
    if metric_in(column) and model_in(column) in ("", model_in(own)):  # This model's other metric.
        return False
    if sheet.holds(column) is not sheet.holds(own):
        return False
    if sheet.is_text(own):
        return not set(sheet.distinct(own)).isdisjoint(sheet.first_cells(column))
    return cells.is_on_scale(sheet.numbers(column), [sheet.numbers(own)], 3)


def without_failed_fits(models: list[Model], options: Options) -> tuple[list[Model], list[str]]:
    """In a ranking, --drop-incomplete drops a model with no value at all. Also says which."""
    failed = list(filter(has_nothing, models))
    if options.picks or not failed or len(models) - len(failed) < 2:
        return models, []
    return without(models, failed), [f"all of {listing(_names(failed), 3)}"]


def has_nothing(model: Model) -> bool:
    return model.sheet.holds(model.values.column) is cells.Holds.NOTHING
