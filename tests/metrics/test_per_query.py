"""Under --per, every metric's score for each query, against scikit-learn and plain definitions."""

import itertools
import math
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from cvcompare import compare_rows
from cvcompare.metrics import COMPUTED, Predictions, Takes, Undefined
from cvcompare.metrics.queries import Queries
from cvcompare.metrics.retrieval import PASS_AT_K
from tests.metrics.test_references import BY_KIND, CASES, compare, draw, scores


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_the_score_is_the_mean_of_the_queries_scores(kind, name):
    y, a, b = draw(kind)
    query = np.random.default_rng(5).integers(0, 4, len(y))
    expected = [
        np.mean([BY_KIND[kind][name](y[query == each], p[query == each]) for each in range(4)])
        for p in (a, b)
    ]
    assert scores(compare(y, a, b, metric=name, per=query)) == pytest.approx(expected)


def tiny_queries(takes, classes):
    """So small that many lack a class, or have a target or a prediction that never varies."""
    rng = np.random.default_rng(6)
    codes = rng.permutation(np.arange(150).repeat(rng.integers(1, 7, 150)))
    y, p = rng.integers(0, classes, (2, len(codes)))
    if takes is Takes.NUMBERS:
        return codes, y / 10, p / 10
    if takes is Takes.BINARY_LABELS:
        return codes, y == 1, p == 1
    if takes is Takes.CLASS_SCORES and classes > 2:
        return codes, y, rng.integers(0, 3, (len(y), classes)) / 1
    return (codes, y, p) if takes.wants_labels else (codes, y == 1, p - 1.0)


@pytest.mark.parametrize("classes", [2, 4, 60])
@pytest.mark.parametrize(
    "name", [name for name, metric in COMPUTED.items() if metric.by_query and metric.score]
)
def test_all_queries_at_once_give_what_each_gives_alone(name, classes):
    metric = COMPUTED[name]
    codes, y, p = tiny_queries(metric.takes, classes)

    def alone(query):
        try:
            return metric.score(Predictions(y[codes == query], p[codes == query], value_only=True)).value
        except Undefined:
            return np.nan

    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        found, expected = metric.by_query(Predictions(y, p), Queries(codes)), list(map(alone, range(150)))
    assert np.where(np.isinf(found), np.nan, found) == pytest.approx(expected, nan_ok=True)


def by_query(name, queries):
    key, _, cutoff = name.partition("@")
    codes = np.arange(len(queries)).repeat(list(map(len, queries)))
    relevance, score = np.concatenate(queries, dtype=float).T
    rows = Predictions(relevance, score, parameter=float(cutoff or 0))
    return COMPUTED[key].by_query(rows, Queries(codes))


DOCUMENTS = st.lists(st.tuples(st.integers(0, 3), st.integers(-2, 2)), min_size=2, max_size=9)


@given(st.lists(DOCUMENTS, min_size=1, max_size=4), st.sampled_from([None, 1, 3, 20]))
def test_ndcg_is_scikit_learns_with_ties(queries, k):
    expected = [
        metrics.ndcg_score([relevance], [score], k=k) if any(relevance) else np.nan
        for relevance, score in (zip(*documents, strict=True) for documents in queries)
    ]
    assert by_query(f"ndcg@{k or 0}", queries) == pytest.approx(expected, nan_ok=True)


@given(st.lists(DOCUMENTS, min_size=1, max_size=4), st.sampled_from([2, 99]))
def test_in_mrr_a_tie_counts_against_the_model(queries, k):
    def reciprocal_rank(documents):
        ranked = sorted(documents, key=lambda document: (-document[1], document[0]))
        rank = next((rank for rank, (relevance, _) in enumerate(ranked, 1) if relevance), np.nan)
        return (rank <= k) / rank

    assert by_query(f"mrr@{k}", queries) == pytest.approx(list(map(reciprocal_rank, queries)), nan_ok=True)


@given(st.lists(st.lists(st.booleans(), min_size=3, max_size=8), min_size=1, max_size=4), st.integers(1, 3))
def test_pass_at_k_is_the_share_of_k_tries_with_a_pass(tasks, k):
    passed = np.concatenate(tasks, dtype=float)
    queries = Queries(np.arange(len(tasks)).repeat(list(map(len, tasks))))
    expected = [sum(map(any, itertools.combinations(tries, k))) / math.comb(len(tries), k) for tries in tasks]
    assert PASS_AT_K.by_query(Predictions(passed, passed, parameter=k), queries) == pytest.approx(expected)


def test_many_rows_in_any_order():
    """Enough rows for the fast sort, with scores that tie and scores below zero."""
    rng = np.random.default_rng(7)
    relevance, score = rng.integers(0, 3, (1000, 10)), rng.normal(size=(2, 1000, 10)).round(1)
    relevance[:, 0] = 1
    query, doc = np.indices(relevance.shape).reshape(2, -1)
    columns = {"target": relevance.ravel(), "a_pred": score[0].ravel(), "b_pred": score[1].ravel()}
    table = pd.DataFrame({"query_id": query, "doc_id": doc, **columns}).sample(frac=1, random_state=0)
    found = scores(compare_rows(table, metric="ndcg@3", per="query_id"))
    assert found == pytest.approx([metrics.ndcg_score(relevance, each, k=3) for each in score])
