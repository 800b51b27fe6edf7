"""The models of all the inputs: their lines, their names, and which of them to compare."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.names import short_names
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, names_of
from cvcompare.plan.lines.summaries import summaries_only, sums_up_other_models, without_totals
from cvcompare.plan.names import kind_of, parse, plain
from cvcompare.plan.plans import ModelColumns
from cvcompare.plan.units.repeats import telling_column
from cvcompare.plan.values.measures import one_of_several
from cvcompare.plan.vocabulary import KEY_KINDS, Kind
from cvcompare.table import Column, Table, labels
from cvcompare.table.numbers import is_missing
from cvcompare.text import flag, listing

MOST_MODELS = 10_000
_NO_MODELS = (Kind.DIFFERENCE, Kind.TIMING, Kind.TRAINING, Kind.SIZE)


@dataclass(frozen=True, eq=False)
class Model:
    draft: Draft
    table: Table  # Its lines.
    values: ModelColumns
    inner_name: str  # Within the table, if it has one there.
    from_model_column: bool
    name: str = ""

    @property
    def place(self) -> str:
        return self.values.place_in(self.table)


def _check_count(label: str, count: int) -> None:
    if count > MOST_MODELS:
        raise InputError(
            f"{label} has {count:,} models, and the limit is {MOST_MODELS:,}.",
            "Keep some of them with --where COL=VALUE, or name the right column with --model-column COL.",
        )


def lines_by_model(
    draft: Draft, table: Table, values: ModelColumns, options: ReadOptions, alone: bool
) -> dict[str, Table]:
    """Each model's lines, by its name. The name is empty where no column names models."""
    naming = _naming_columns(draft, table, may_be_feature=values.predicts and not alone)
    lines = {"": table}
    if naming:
        if len(table) > MOST_MODELS:
            _check_count(draft.label, _count_keys(table, naming))
        parts = table.parts(naming)
        if len(parts) > 1 and not all(name for name, _ in parts):
            raise InputError(
                f"{draft.label} has lines with nothing in {names_of(naming)}.",
                "Name the model on every line.",
            )
        lines = {
            name: table.take(own, f"{name} in {draft.label}") if len(parts) > 1 else table
            for name, own in parts
        }
    if values.is_label or values.grades:
        return lines
    lines = _without_summary_models(draft, lines, values.columns[0], options)
    lines = {name: without_totals(draft, own, values.columns[0], options) for name, own in lines.items()}
    by_name = len(lines) > 1 or draft.of_kind(Kind.METRIC)
    has_splits = draft.of_kind(Kind.FOLD, Kind.REPEAT, Kind.ID) or draft.flagged(Role.SEGMENT)
    if options.per_split and by_name and not has_splits and all(len(own) == 1 for own in lines.values()):
        raise summaries_only(draft.label)
    return lines


def _naming_columns(draft: Draft, table: Table, *, may_be_feature: bool) -> list[Column]:
    if flagged := draft.flagged(Role.MODEL):
        draft.assign(flagged, Role.MODEL)
        return flagged
    models = sorted(draft.of_kind(Kind.MODEL), key=lambda column: not table.varies(column))
    naming = models[:1]
    keys = draft.of_kind(Kind.ID, Kind.FOLD, Kind.REPEAT) or draft.of_kind(*KEY_KINDS)
    if keys:
        keys = list(
            dict.fromkeys(keys + draft.of_kind(Kind.DATA_SET) + draft.flagged(Role.SEGMENT, Role.RUN))
        )
    if naming and may_be_feature and table.varies(naming[0]) and (not keys or table.identifies(keys)):
        naming = []
    draft.assign(naming, Role.MODEL, "its name is that of a column of models")
    if not keys:
        return naming
    # Settings, such as tidymodels' .config, name the model only as far as the lines need it.
    settings = sorted(draft.of_kind(Kind.SETTING), key=lambda column: column.header != "params")
    for column in [*models[1:], *settings]:
        if (
            not table.varies(column)
            or table.identifies([*keys, *naming])
            or _marks_runs(column, bool(naming))
        ):
            continue
        if _count_keys(table, naming) < _count_keys(table, [*naming, column]) < len(table):
            naming.append(column)
            draft.assign([column], Role.MODEL, "a setting that the lines need to be told apart")
    return [column for column in naming if len(naming) == 1 or table.varies(column)]


def _count_keys(table: Table, columns: list[Column]) -> int:
    return len(labels.numbered(table.key(columns))[1]) if columns else 1


def _marks_runs(column: Column, has_models: bool) -> bool:
    if has_models and vocabulary.RUN.fullmatch(plain(column.header)):
        return True
    return all(map(vocabulary.NO_NAME.fullmatch, column.head))


def _without_summary_models(
    draft: Draft, lines: dict[str, Table], value: Column, options: ReadOptions
) -> dict[str, Table]:
    """Also leaves out a line called Difference, where the splits are across."""
    kept = dict(lines)
    for name in lines:
        if name in options.picks or len(kept) < 2:
            continue
        if sums_up_other_models(name, lines, value):
            draft.note_summaries([name])
            del kept[name]
        elif draft.saved and kind_of(name) in _NO_MODELS:
            draft.skipped += [] if name in draft.skipped else [name]
            del kept[name]
    return kept


def models_of(
    draft: Draft, lines: dict[str, Table], values: list[ModelColumns], options: ReadOptions
) -> list[Model]:
    _check_count(draft.label, len(values))
    if len(lines) > 1 and len(values) > 1:
        raise one_of_several(draft.label, [each.name for each in values], "--column")
    first = draft.columns[0]
    labels_lines = draft.kinds[first] is Kind.INDEX and draft.is_text(first)
    count = len(next(iter(lines.values())))
    if len(values) > count > 1 and (labels_lines or not draft.table.source.has_header) and not options.picks:
        across = ", or model,fold1,fold2 if each line is" if options.per_split else ""
        raise InputError(
            f"{draft.label} has {count} lines of {len(values):,} values, and nothing says whether its "
            "models are the lines or the columns.",
            f"Add a header: {'split' if options.per_split else 'id'},a,b if each column is a model{across}.",
        )
    if draft.layout is None and len(lines) > 1:
        draft.layout = "long"
    elif draft.layout is None:
        draft.layout = "wide" if len(values) > 1 else "one model"
    return [
        Model(draft, table, each, each.model if len(values) > 1 else name or each.model, bool(name))
        for name, table in lines.items()
        for each in values
    ]


def name_all(by_input: list[list[Model]]) -> list[Model]:
    """Give every model a name of its own."""
    _check_count("The input", sum(map(len, by_input)))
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


def choose(models: list[Model], options: ReadOptions) -> list[Model]:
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
        fix += f", or say that another column is a model, as in {flag('--role', others[0].name, role)}"
    problem = f"{model.table.label} holds only one model ({model.values.name}), and it takes two to compare."
    return InputError(problem, fix + ".")


def _is_like(draft: Draft, column: Column, values: ModelColumns) -> bool:
    """Whether it could be another model's values."""
    name = parse(column.header)
    is_another_measure = name.metric and (not name.model or name.metric != values.metric)
    return not is_another_measure and draft.holds(column) is draft.holds(values.columns[0])


def without_failed_fits(models: list[Model], options: ReadOptions) -> tuple[list[Model], list[Model]]:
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
