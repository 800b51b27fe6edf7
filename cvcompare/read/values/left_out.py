"""A name alone removes no model. In a wide table, a column that could be one is used or asked about."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import filterfalse

import numpy as np

from cvcompare._util.arrays import Array, Floats
from cvcompare._util.text import has_words, listing, plain
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import cells
from cvcompare.read.names import is_like_a_model, is_prediction, model_in, names_a_timing
from cvcompare.read.questions import model_or_not
from cvcompare.read.sheet import Sheet, alike, unique, without
from cvcompare.read.tidy import Values
from cvcompare.read.values.scores import may_have_failed, picked_columns
from cvcompare.read.vocabulary import Kind

_MAY_MISLEAD = (
    Kind.FREE,
    Kind.TIMING,
    Kind.DERIVED,
    Kind.DIFFERENCE,
    Kind.SETTING,
    Kind.STATUS,
    Kind.CONTEXT,
)
SAMPLE = slice(20_000)  # Lines enough to tell a model from a feature.
_MOST_COMPARED = 20


def _spare_columns(sheet: Sheet, options: Options, *kinds: Kind) -> list[str]:
    """Those of a wide table with no role, unless flags have picked the models."""
    if not sheet.is_wide or picked_columns(sheet, options):
        return []
    return without(sheet.spare(*kinds), filter(None, map(sheet.find, options.filters)))


def _says_what_it_measures(column: str, models: Sequence[str]) -> bool:
    """As `fit_time` does, or `xgb_rank` beside the model xgb."""
    return names_a_timing(column) or any(map(partial(has_words, column), ["vs", *models]))


def ask_about_scores(sheet: Sheet, models: Sequence[Values], options: Options) -> None:
    """Refuse where a further column is named as the models are, or is on their scale."""
    if len(models) < 2:
        return
    spare = _spare_columns(sheet, options, *_MAY_MISLEAD)
    doubtful = sheet.having(_is_named_like, spare, models) + sheet.having(_is_on_their_scale, spare, models)
    if sheet.plan.bare_role:  # Beside a and b, b_mae may be a third model, or b's other metric.
        columns = sheet.with_role(Role.VALUE)
        doubtful += alike(filter(metric_in, without(columns, sheet.flags)), model_in, map(plain, columns))
    if doubtful := unique(doubtful):
        problem = f"In {sheet.label}, {listing(doubtful)} may or may not be a model like {models[0].name}."
        raise model_or_not(sheet, doubtful, Role.VALUE, problem)


def _is_named_like(sheet: Sheet, column: str, models: Sequence[Values]) -> bool:
    """Beside ridge_loss and svm_loss, logreg_l2_loss is another metric only if logreg has this one too."""
    first = models[0]
    if not first.metric or first.model == first.column:
        return False
    frame = f"_{plain(first.column)}_".replace(f"_{plain(first.model)}_", "_.+_", 1).strip("_")
    if not re.fullmatch(frame, plain(column)) or model_in(column) in (plain(each.model) for each in models):
        return False
    return sheet.kinds[column] is Kind.FREE or _is_as_large(sheet, column, models, 1.5)


def _is_on_their_scale(sheet: Sheet, column: str, models: Sequence[Values]) -> bool:
    """Beside models that are named for their metric, only a bare name is in doubt, and a nearer scale."""
    are_bare = sheet.plan.bare_role is not None
    if metric_in(column) or _says_what_it_measures(column, [each.model for each in models]):
        return False
    if not _holds_figures(sheet, column) or not (are_bare or sheet.kinds[column] is Kind.FREE):
        return False
    is_as_large = _is_as_large(sheet, column, models, 3 if are_bare else 1.5)
    return is_as_large and not _is_a_difference(sheet, column, models)


def _holds_figures(sheet: Sheet, column: str) -> bool:
    return sheet.has_fractions(column) and sheet.varies(column)


def _sample(sheet: Sheet, models: Sequence[Values]) -> list[Floats]:
    return [sheet.numbers(each.column)[SAMPLE] for each in models[:_MOST_COMPARED]]


def _is_as_large(sheet: Sheet, column: str, models: Sequence[Values], factor: float) -> bool:
    return cells.is_on_scale(sheet.numbers(column)[SAMPLE], _sample(sheet, models), factor)


def _is_a_difference(sheet: Sheet, column: str, models: Sequence[Values]) -> bool:
    own, scores = np.abs(sheet.numbers(column)[SAMPLE]), np.array(_sample(sheet, models))
    misses = np.abs(np.abs(scores[:, None] - scores) - own)
    return bool(np.any(np.nansum(misses, axis=2) < 0.05 * np.nansum(own)))


def ask_under_a_gate(sheet: Sheet, options: Options) -> None:
    """A gate leaves out no column that could be one of several bare models, whatever its scale."""
    role = sheet.plan.bare_role
    if role is None or not options.gated:
        return
    named = _spare_columns(sheet, options, Kind.DERIVED, Kind.SETTING, Kind.STATUS, Kind.DETAIL)
    bare = _spare_columns(sheet, options, Kind.FREE)
    if doubtful := sheet.having(_holds_figures, named) + sheet.having(
        may_have_failed, without(bare, sheet.plan.key)
    ):
        problem = (
            f"{listing(doubtful)} in {sheet.label} could be a model, and a gate leaves a model out only if "
            "you tell it to."
        )
        raise model_or_not(sheet, doubtful, role, problem)


def ask_about_predictions(sheet: Sheet, models: Sequence[Values], truth: Array, options: Options) -> None:
    """Refuse where a further column predicts the `truth` as the models do, or a bare one is far from it.

    `truth` is in the order of the sheet's lines. It is numbers, or else the labels as text.
    """
    misses = {each.column: _miss(sheet, each.column, truth) for each in models if len(each.columns) == 1}
    if not without(misses, sheet.flags):
        return
    constant = _miss_of_constant(truth[SAMPLE])
    spare = sheet.having(_could_predict, _spare_columns(sheet, options, *_MAY_MISLEAD), models)
    limit = min(constant, 1.5 * max(misses.values()))
    if rivals := [column for column in spare if _miss(sheet, column, truth) < limit]:
        problem = (
            f"In {sheet.label}, {listing(rivals)} may be a model: it predicts the target as the others do."
        )
        raise model_or_not(sheet, rivals, Role.PREDICTION, problem)
    if sheet.plan.bare_role and len(misses) > 2 and not options.candidate:
        _ask_about_features(sheet, misses, constant)


def _ask_about_features(sheet: Sheet, misses: dict[str, float], constant: float) -> None:
    limit = 2 * max(constant, min(misses.values()))
    unlike_models = filterfalse(is_like_a_model, without(misses, sheet.flags))
    if strays := [column for column in unlike_models if misses[column] > limit]:
        problem = (
            f"In {sheet.label}, {listing(strays)} may be a feature and not a model: it is far from the "
            "target."
        )
        raise model_or_not(sheet, strays, Role.PREDICTION, problem, likely=False)


def _could_predict(sheet: Sheet, column: str, models: Sequence[Values]) -> bool:
    """Unlike `small_rank`, `small_lgbm` may be a sibling of the model `small`."""
    if sheet.kinds[column] is Kind.FREE:
        return not (is_prediction(column) or metric_in(column))
    return not _says_what_it_measures(column, [each.model for each in models])


def _miss(sheet: Sheet, column: str, truth: Array) -> float:
    """The root mean squared error or, for labels, the share that is wrong."""
    truth = truth[SAMPLE]
    if truth.dtype == object:
        labels = cells.as_classes(sheet[column].iloc[SAMPLE])
        return float(np.mean(labels != truth))
    with np.errstate(over="ignore"):
        errors = np.square(sheet.numbers(column)[SAMPLE] - truth)
    errors = errors[~np.isnan(errors)]
    return float(np.sqrt(errors.mean())) if 2 * len(errors) > len(truth) else np.inf


def _miss_of_constant(truth: Array) -> float:
    if truth.dtype == object:
        return float(1 - np.unique(truth, return_counts=True)[1].max() / len(truth))
    with np.errstate(over="ignore"):
        return float(truth.std())
