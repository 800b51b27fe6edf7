"""The models of one input, each with its lines and its columns."""

import numpy as np

from cvcompare._util.arrays import adds_up
from cvcompare._util.text import listing, plain
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells, vocabulary
from cvcompare.read.names import is_summary, kind_of, names_a_timing, share_like_models
from cvcompare.read.opening.summary_lines import without_totals
from cvcompare.read.questions import MOST_MODELS, as_role, check_model_count, one_of_columns, summaries_only
from cvcompare.read.sheet import Sheet, alike, only, unique, without
from cvcompare.read.tidy import Model, Values
from cvcompare.read.vocabulary import KEY_KINDS, Kind

_NO_MODELS = (Kind.DIFFERENCE, Kind.TIMING, Kind.TRAINING, Kind.SIZE)


def lines_by_model(sheet: Sheet, values: Values, options: Options) -> dict[str, Sheet]:
    """Each model's lines, by its name. The name is empty where no column names models."""
    naming = _naming_columns(sheet, may_be_a_feature=values.predicts and not sheet.is_alone)
    if len(sheet) > MOST_MODELS:
        check_model_count(sheet.label, sheet.count(*naming))
    if not naming or sheet.count(*naming) == 1:
        lines = {"/".join(sheet.first_cells(column)[0] for column in naming): sheet}
    elif "" in sheet.parts(*naming):
        raise InputError(
            f"{sheet.label} has lines with nothing in {listing(naming)}.", "Name the model on every line."
        )
    else:
        lines = {
            name: sheet.take(own, f"{name} in {sheet.label}") for name, own in sheet.parts(*naming).items()
        }
    lines = _without_summary_models(lines, values.column, options)
    lines = {name: without_totals(own, options) for name, own in lines.items()}

    has_splits = sheet.of_kind(Kind.FOLD, Kind.REPEAT, Kind.ID) or sheet.flagged(Role.SEGMENT)
    is_a_summary = max(map(len, lines.values())) == 1 and (len(lines) > 1 or sheet.of_kind(Kind.METRIC))
    if options.per_split and is_a_summary and not has_splits:
        raise summaries_only(sheet)
    return lines


def _naming_columns(sheet: Sheet, *, may_be_a_feature: bool) -> list[str]:
    if flagged := sheet.flagged(Role.MODEL):
        sheet.assign(flagged, Role.MODEL)
        return flagged
    named = sorted(sheet.of_kind(Kind.MODEL), key=lambda column: not sheet.varies(column))
    naming = named[:1]
    keys = sheet.of_kind(Kind.ID, Kind.FOLD, Kind.REPEAT) or sheet.of_kind(*KEY_KINDS)
    if keys:
        keys = unique([*keys, *sheet.of_kind(Kind.DATA_SET), *sheet.flagged(Role.SEGMENT, Role.RUN)])
    if naming and may_be_a_feature and sheet.varies(*naming) and (not keys or sheet.identified_by(*keys)):
        return []  # The model of a car.
    sheet.assign(naming, Role.MODEL, "its name is that of a column of models")
    settings = sorted(sheet.of_kind(Kind.SETTING), key=lambda column: column != "params")
    return _with_settings(sheet, naming, named[1:] + settings, keys) if keys else naming


def _with_settings(sheet: Sheet, naming: list[str], settings: list[str], keys: list[str]) -> list[str]:
    """Settings, such as tidymodels' .config, name the model only as far as the lines need it."""
    for column in filter(sheet.varies, settings):
        is_a_run = naming and vocabulary.RUN.fullmatch(plain(column))
        if is_a_run or all(map(vocabulary.NO_NAME.fullmatch, sheet.first_cells(column))):
            continue
        if not sheet.identified_by(*keys, *naming) and sheet.count(*naming) < sheet.count(
            *naming, column
        ) < len(sheet):
            naming.append(column)
            sheet.assign([column], Role.MODEL, "a setting that tells the lines apart")
    return list(filter(sheet.varies, naming)) or naming


def _without_summary_models(lines: dict[str, Sheet], column: str, options: Options) -> dict[str, Sheet]:
    """Also leaves out a line called Difference, where the splits are across."""
    left_out = []
    for name in without(lines, options.picks):
        plan = lines[name].plan
        if _sums_up_others(name, lines, column):
            plan.summaries.append(name)
            left_out.append(name)
        elif plan.made_from and _is_about_the_others(name, lines, column):
            plan.skipped.append(name)
            left_out.append(name)
    return only(lines, without(lines, left_out)) or lines


def _sums_up_others(name: str, lines: dict[str, Sheet], column: str) -> bool:
    """Whether it is "svm Average" beside svm, or a "Mean" that is the mean of the models."""
    stem, _, last = name.rpartition(" ")
    stem, own = stem.strip(" -:"), lines[name]
    if stem in lines and len(own) == 1 and is_summary(last.strip("()")):
        return adds_up(own.numbers(column), lines[stem].numbers(column)[:, None])
    if not is_summary(name):
        return False
    others = [lines[other].numbers(column) for other in without(lines, filter(is_summary, lines))]
    return set(map(len, others)) == {len(own)} and adds_up(own.numbers(column), np.array(others))


def _is_about_the_others(name: str, lines: dict[str, Sheet], column: str) -> bool:
    """A line called Difference or Memory is a model all the same, if it is on the models' scale."""
    if kind_of(name) not in _NO_MODELS:
        return False
    others = [lines[other].numbers(column) for other in without(lines, alike(lines, kind_of, _NO_MODELS))]
    return names_a_timing(name) or not cells.is_on_scale(lines[name].numbers(column), others, 1.5)


def models_of(sheet: Sheet, lines: dict[str, Sheet], values: list[Values], options: Options) -> list[Model]:
    """A model for each set of lines, or for each column. Settles the input's layout."""
    if len(values) == 1:
        sheet.plan.layout = sheet.plan.layout or ("long" if len(lines) > 1 else "one model")
        return [Model(own, values[0], name or values[0].model, bool(name)) for name, own in lines.items()]
    check_model_count(sheet.label, len(values))
    if len(lines) > 1:
        columns, naming = [each.column for each in values], without(sheet.with_role(Role.MODEL), sheet.flags)
        is_turned = naming and share_like_models(columns) > share_like_models(list(lines))
        raise one_of_columns(sheet, columns, [as_role(naming, Role.SEGMENT)] if is_turned else [])
    (own,) = lines.values()
    if len(values) > len(own) > 1 and not sheet.plan.has_header and not options.picks:
        raise InputError(
            f"{sheet.label} has {len(own)} lines of {len(values):,} values, and it is not clear whether its "
            "models are the lines or the columns.",
            f"Add a header, such as {options.unit.replace('row', 'id')},a,b if each column is a model.",
        )
    sheet.plan.layout = sheet.plan.layout or "wide"
    return [Model(own, each, each.model, False) for each in values]
