"""Metrics that only a query has, or a task with several tries. They need --per."""

import math

import numpy as np

from cvcompare._util.arrays import Floats, quotient
from cvcompare.metrics.base import Domain, Parameter, Predictions, Takes, share
from cvcompare.metrics.queries import Queries, Ranking


def _ndcg(rows: Predictions, queries: Queries) -> Floats:
    """Rows that tie share their discounts (McSherry and Najork, 2008), as in scikit-learn."""
    ranks = np.arange(1, queries.sizes.max() + 1)
    discounts = (ranks <= (rows.parameter or math.inf)) / np.log2(ranks + 1)
    # Only the relevant rows add to either sum.
    relevant, ranking = np.flatnonzero(rows.y_true), Ranking(rows.y_pred, queries)
    gains, codes = rows.y_true.take(relevant), queries.codes.take(relevant)
    above, through = ranking.above.take(relevant), ranking.through.take(relevant)
    up_to = np.append(0, discounts.cumsum())
    dcg = np.bincount(codes, gains * (up_to[through] - up_to[above]) / (through - above), len(queries))
    return quotient(dcg, _ideal_dcg(gains, Queries(codes), discounts, len(queries)))


def _ideal_dcg(gains: Floats, queries: Queries, discounts: Floats, count: int) -> Floats:
    order = queries.order(-gains)
    codes = queries.codes.take(order)
    places = np.arange(len(order)) - queries.starts.take(codes)
    return np.asarray(np.bincount(codes, gains.take(order) * discounts.take(places), count), np.float64)


def _reciprocal_rank(rows: Predictions, queries: Queries) -> Floats:
    """A tie counts against the model: the first relevant row comes after every other that ties with it."""
    is_relevant, ranking = rows.y_true > 0, Ranking(rows.y_pred, queries)
    ranks = (ranking.through - ranking.marked_through(is_relevant) + 1.0)[is_relevant]
    first = np.full(len(queries), np.inf)
    np.minimum.at(first, queries.codes[is_relevant], ranks)
    return np.where(np.isinf(first), np.nan, (first <= (rows.parameter or math.inf)) / first)


def _pass_at_k(rows: Predictions, queries: Queries) -> Floats:
    """The chance that K of a task's tries include a pass (Chen and others, 2021). `y_pred` is 1 or 0."""
    k, failures = int(rows.parameter), queries.sum(rows.y_pred == 0).astype(np.int64)
    base = int(queries.sizes.max()) + 1
    kinds, kind_of_task = np.unique(queries.sizes * base + failures, return_inverse=True)
    counts = (divmod(kind, base) for kind in kinds.tolist())
    chances = [1 - math.comb(failed, k) / math.comb(tries, k) for tries, failed in counts]
    return np.array(chances).take(kind_of_task)


def _is_a_count(k: float) -> bool:
    return k >= 1 and k.is_integer()


_CUTOFF = Parameter("K", "a whole number of ranks, 1 or more", _is_a_count, is_optional=True)
_RELEVANCE = Domain("a relevance of 0 or more", lambda values: values < 0)

METRICS = (
    share("NDCG", takes=Takes.NUMBERS, by_query=_ndcg, needs_parameter=_CUTOFF, true_domain=_RELEVANCE),
    share("MRR", takes=Takes.NUMBERS, by_query=_reciprocal_rank, needs_parameter=_CUTOFF),
)

# It is computed from scores, with no target. So it is not among the metrics that a column's name may hold.
PASS_AT_K = share(
    "pass",
    by_query=_pass_at_k,
    needs_parameter=Parameter("K", "a whole number of tries, 1 or more", _is_a_count),
)
