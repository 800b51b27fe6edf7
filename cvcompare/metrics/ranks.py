"""Metrics of ranks, and correlations."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from cvcompare._util.arrays import Array, Floats, quotient, ratio, sort_with_order
from cvcompare.metrics.base import Predictions, Score, Takes, Undefined, share, with_influence
from cvcompare.metrics.queries import Queries, Ranking

FEWEST_POSITIVES = 20  # For a test of average precision.


class _Ranking:
    """The rows from the lowest score up. Rows that tie share a level."""

    def __init__(self, scores: Floats) -> None:
        ranked, self.order = sort_with_order(scores)
        self.levels = np.zeros(len(scores), np.intp)
        np.not_equal(ranked[1:], ranked[:-1], out=self.levels[1:], casting="unsafe")
        self.levels.cumsum(out=self.levels)

    def restored(self, ranked_values: Floats) -> Floats:
        values = np.empty(len(ranked_values))
        values[self.order] = ranked_values
        return values

    def weight_below(self, weights: Floats | None) -> Floats:
        """For each row, the weight of the rows below it. A tie counts half."""
        totals = np.bincount(self.levels, None if weights is None else weights.take(self.order))
        return self.restored(_weight_below(totals).take(self.levels))


def _weight_below(totals: Array) -> Floats:
    return np.asarray(totals.cumsum() - totals / 2)


class _RankedClasses:
    """The weight of the positive and of the negative rows on each level."""

    def __init__(self, rows: Predictions) -> None:
        self._ranking = _Ranking(rows.y_pred)
        order, levels = self._ranking.order, self._ranking.levels
        count = int(levels[-1]) + 1
        self._cells = rows.y_true.take(order) * count
        self._cells += levels
        totals = np.bincount(
            self._cells, None if rows.weights is None else rows.weights.take(order), 2 * count
        )
        self.negatives, self.positives = totals[:count], totals[count:]
        if not self.positives.any() or not self.negatives.any():
            raise Undefined("the target has only one class")

    def for_each_row(self, if_positive: Floats, if_negative: Floats) -> Floats:
        """Its value, from those that a row of either class has on each level."""
        return self._ranking.restored(np.concatenate([if_negative, if_positive]).take(self._cells))


def _binary_auc(rows: Predictions) -> Score:
    ranked, n = _RankedClasses(rows), len(rows.y_true)
    sizes = float(ranked.positives.sum()), float(ranked.negatives.sum())
    # A row's placement is the share of the other class that it is ranked rightly against.
    as_positive = _weight_below(ranked.negatives) / sizes[1]
    auc = float(np.einsum("i,i", as_positive, ranked.positives) / sizes[0])
    if rows.value_only:
        return Score(auc)
    as_negative = 1 - _weight_below(ranked.positives) / sizes[0]
    if rows.weights is None:  # These make SD / sqrt(n) DeLong's SE, which divides by n-1 within each class.
        scales = [math.sqrt(n * (n - 1) / (size * max(1, size - 1))) for size in sizes]
    else:
        scales = [sum(sizes) / size for size in sizes]
    pseudo_values = ranked.for_each_row(
        auc + (as_positive - auc) * scales[0], auc + (as_negative - auc) * scales[1]
    )
    testable = bool(1 < np.count_nonzero(rows.y_true) < n - 1)
    return Score(auc, pseudo_values, y_pred=rows.y_pred, is_delong=rows.weights is None, testable=testable)


def _auc(rows: Predictions) -> Score:
    """With more than two classes: the mean of each against the rest."""
    if rows.y_pred.ndim == 1:
        return _binary_auc(rows)
    present, rows = np.flatnonzero(np.bincount(rows.y_true)), replace(rows, value_only=False)
    value, pseudo_values, testable = 0.0, np.zeros(len(rows.y_true)), True
    for number in present:
        score = _binary_auc(replace(rows, y_true=rows.y_true == number, y_pred=rows.y_pred[:, number]))
        assert score.pseudo_values is not None
        value += score.value
        pseudo_values += score.pseudo_values
        testable &= score.testable
    return Score(value / len(present), pseudo_values / len(present), testable=testable)


def _auc_by_query(rows: Predictions, queries: Queries) -> Floats:
    if rows.y_pred.ndim > 1:
        of_classes = np.array(
            [
                _auc_by_query(Predictions(rows.y_true == number, scores), queries)
                for number, scores in enumerate(rows.y_pred.T)
            ]
        )
        return quotient(np.nansum(of_classes, axis=0), np.isfinite(of_classes).sum(axis=0))
    positives = queries.sum(rows.y_true)
    rank_sum = queries.sum(rows.y_true * Ranking(rows.y_pred, queries).midranks)
    wrong_pairs = rank_sum - positives * (positives + 1) / 2  # Mann and Whitney's U.
    return 1 - quotient(wrong_pairs, positives * (queries.sizes - positives))


def _gini_by_query(rows: Predictions, queries: Queries) -> Floats:
    return 2 * _auc_by_query(rows, queries) - 1


def _gini(rows: Predictions) -> Score:
    auc = _binary_auc(rows)
    pseudo_values = None if auc.pseudo_values is None else 2 * auc.pseudo_values - 1
    return replace(auc, value=2 * auc.value - 1, pseudo_values=pseudo_values)


def _average_precision(rows: Predictions) -> Score:
    ranked = _RankedClasses(rows)
    positives, negatives = ranked.positives, ranked.negatives
    hits = positives[::-1].cumsum()[::-1]  # On this level or above.
    called = (positives + negatives)[::-1].cumsum()[::-1]
    terms = positives * ratio(hits, called)
    total, count = float(terms.sum()), float(hits[0])
    testable = bool(np.count_nonzero(rows.y_true) >= FEWEST_POSITIVES)
    if rows.weights is not None or rows.value_only:
        return Score(total / count, y_pred=rows.y_pred, testable=testable)

    # The exact jackknife. Leaving out a row changes the precision on its level and those below.
    above = total - terms.cumsum()
    with_one_less = ratio(hits - 1, called - 1)
    without_negative = (above + (positives * ratio(hits, called - 1)).cumsum()) / count
    without_positive = (above + (positives * with_one_less).cumsum() - with_one_less) / max(1, count - 1)
    left_out = ranked.for_each_row(without_positive, without_negative)
    influence = (len(left_out) - 1) * (left_out.mean() - left_out)
    return with_influence(total / count, influence, y_pred=rows.y_pred, testable=testable)


def _average_precision_by_query(rows: Predictions, queries: Queries) -> Floats:
    ranking = Ranking(rows.y_pred, queries)
    precisions = rows.y_true * ranking.marked_through(rows.y_true) / ranking.through
    return np.where(
        queries.varies(rows.y_true), quotient(queries.sum(precisions), queries.sum(rows.y_true)), np.nan
    )


def _standardised(rows: Predictions, values: Floats, what: str) -> tuple[Floats, float]:
    """The values in SDs from their mean, and that SD."""
    centred = values - rows.mean(values)
    sd = math.sqrt(rows.mean(np.square(centred)))
    if values.min() == values.max() or not sd:
        raise Undefined(f"the {what} never varies")
    return centred / sd, sd


def _pearson(rows: Predictions) -> Score:
    u, _ = _standardised(rows, rows.y_true, "target")
    v, _ = _standardised(rows, rows.y_pred, "prediction")
    r, n = rows.mean(u * v), len(u)
    if rows.weights is not None:
        return Score(r, y_pred=v)
    left_out = ratio((n - 1) * r - u * v, np.sqrt(np.maximum((n - 1 - u * u) * (n - 1 - v * v), 0)))
    return with_influence(r, (n - 1) * (left_out.mean() - left_out), testable=n > 3)


def _spearman(rows: Predictions) -> Score:
    by_truth, by_prediction = _Ranking(rows.y_true), _Ranking(rows.y_pred)
    u, true_sd = _standardised(rows, by_truth.weight_below(rows.weights), "target")
    v, predicted_sd = _standardised(rows, by_prediction.weight_below(rows.weights), "prediction")
    r = rows.mean(u * v)
    if rows.weights is not None:
        return Score(r, y_pred=v)
    # Pearson's influence on the ranks, less what the row does to the ranks of the others.
    moved = by_truth.weight_below(v - r * u) / true_sd + by_prediction.weight_below(u - r * v) / predicted_sd
    influence = u * v - r * (u * u + v * v) / 2 - (moved - moved.mean())
    return with_influence(r, influence, y_pred=v, testable=len(u) > 3)


def _pearson_by_query(rows: Predictions, queries: Queries) -> Floats:
    u, v = queries.centred(rows.y_true), queries.centred(rows.y_pred)
    r = quotient(queries.sum(u * v), np.sqrt(queries.sum(u * u)) * np.sqrt(queries.sum(v * v)))
    return np.where(queries.varies(rows.y_true) & queries.varies(rows.y_pred), r, np.nan)


def _spearman_by_query(rows: Predictions, queries: Queries) -> Floats:
    ranks = Predictions(Ranking(rows.y_true, queries).midranks, Ranking(rows.y_pred, queries).midranks)
    return _pearson_by_query(ranks, queries)


_of_ranks = partial(share, per_row=False, takes=Takes.BINARY_SCORES)
_correlation = partial(share, low=-1, takes=Takes.NUMBERS, chance=0)
_of_auc = partial(_of_ranks, takes=Takes.CLASS_SCORES, score=_auc, by_query=_auc_by_query, chance=0.5)

METRICS = (
    _of_auc("AUC", "rocauc aucroc auroc roc areaundercurve"),
    _of_auc("AUC ovr", "rocaucovr"),
    _of_ranks("Gini", "normalizedgini", low=-1, score=_gini, by_query=_gini_by_query, chance=0),
    _of_ranks(
        "average precision",
        "prauc aucpr auprc aupr avgprecision",
        score=_average_precision,
        by_query=_average_precision_by_query,
    ),
    _correlation(
        "Pearson correlation", "pearsonr", name="pearson", score=_pearson, by_query=_pearson_by_query
    ),
    _correlation(
        "Spearman correlation", "spearmanr", name="spearman", score=_spearman, by_query=_spearman_by_query
    ),
)
