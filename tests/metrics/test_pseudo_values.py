"""The arithmetic under the metrics, against plain and slow versions of it."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from cvcompare import compare_rows
from cvcompare.metrics import COMPUTED, Predictions, Score
from cvcompare.metrics.base import with_influence


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=4, max_size=30))
def test_average_precision_has_the_exact_jackknife(rows):
    y, scores = (np.array(column) for column in zip(*rows, (True, 1), (True, 4), (False, 2), strict=True))
    found = COMPUTED["average_precision"].score(Predictions(y, scores.astype(float)))
    left_out = np.array(
        [metrics.average_precision_score(np.delete(y, row), np.delete(scores, row)) for row in range(len(y))]
    )
    assert found.pseudo_values - found.value == pytest.approx(
        (len(y) - 1) * (left_out.mean() - left_out), abs=1e-9
    )


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("f1_macro", lambda y, p: metrics.f1_score(y, p, average="macro")),
        ("mcc", metrics.matthews_corrcoef),
        ("qwk", lambda y, p: metrics.cohen_kappa_score(y, p, weights="quadratic")),
    ],
    ids=["f1_macro", "mcc", "qwk"],
)
def test_a_cell_has_the_influence_of_leaving_out_one_of_its_rows(name, reference):
    rng = np.random.default_rng(1)
    y = rng.integers(2, size=40)
    called = np.where(rng.random(40) < 0.7, y, 1 - y)
    found = COMPUTED[name].score(Predictions(y, called))
    # With two classes, the imagined rows are one in each cell.
    padded_y, padded_called = np.r_[y, 0, 0, 1, 1], np.r_[called, 0, 1, 0, 1]
    left_out = np.array(
        [reference(np.delete(padded_y, row), np.delete(padded_called, row)) for row in range(40)]
    )
    expected = 43 * (left_out.mean() - left_out) * np.sqrt(40 * 39 / (44 * 43))
    assert found.pseudo_values - found.value == pytest.approx(expected)


def _geometric_mean_error(wrap, rows):
    logs = np.log(np.abs(rows.y_pred - rows.y_true))
    value = np.exp(rows.mean(logs))
    return wrap(value, value * (logs - rows.mean(logs)))


def _compare_by(monkeypatch, wrap):
    """With the arithmetic of MAE replaced."""
    monkeypatch.setitem(vars(COMPUTED["mae"]), "score", partial(_geometric_mean_error, wrap))
    return compare_rows({"a": [2, 4, 11], "b": [2, 3, 4]}, truth=[1, 2, 7], metric="mae").comparisons[0]


def test_a_textbook_influence_function_gives_the_gain(monkeypatch):
    assert _compare_by(monkeypatch, with_influence).gain == pytest.approx(2 - 3 ** (1 / 3))


def test_pseudo_values_that_do_not_average_to_the_score_are_a_bug(monkeypatch):
    with pytest.raises(ValueError, match="with_influence"):
        _compare_by(monkeypatch, Score)
