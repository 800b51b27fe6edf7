"""What --worst shows of each row."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows
from tests.support import losses


def worst_of(target, old, new, **options):
    table = pd.DataFrame({"id": list("wxyz"), "target": target, "old_pred": old, "new_pred": new})
    return compare_rows(table, worst=1, **options)


def cells(result):
    row = result.to_dict()["comparisons"][0]["worst"][0]
    return row["target"], row["baseline_prediction"], row["candidate_prediction"]


def test_numbers_come_with_the_name_of_their_figure():
    result = worst_of([1, 2, 3, 4], [1.5, 2, 3.25, 4], [1, 2, 5.5, 4], metric="rmse")
    assert cells(result) == (3, 3.25, 5.5)
    assert "each model's squared error on that row" in " ".join(repr(result).split())


@pytest.mark.parametrize(("metric", "shown"), [("logloss", (0.2, 0.9)), ("accuracy", ("ham", "spam"))])
@pytest.mark.parametrize("positive", ["spam", "ham"])
def test_a_class_is_shown_by_its_label(metric, shown, positive):
    chances = np.array([[0.8, 0.2, 0.7, 0.1], [0.8, 0.9, 0.7, 0.1]])
    if positive == "ham":
        chances, shown = 1 - chances, (0.8, 0.1) if metric == "logloss" else shown
    result = worst_of(["spam", "ham", "spam", "ham"], *chances, metric=metric, positive=positive)
    assert cells(result) == pytest.approx(("ham", *shown))


def test_a_whole_label_is_a_number():
    assert cells(worst_of([1, 5, 10, 5], [1, 5, 10, 5], [1, 5, 5, 5], metric="accuracy")) == (10, 10, 5)


def test_there_is_null_where_a_row_has_none_or_several():
    assert cells(losses([1, 2, 3], [2, 2, 1], worst=1)) == (None, None, None)
    models = {"old": [np.array([1, 2, 3.1]), np.array([1, 2, 3.2])], "new": np.array([1, 2, 4.5])}
    assert cells(compare_rows(models, truth=[1.1, 2, 3], metric="mae", worst=1)) == (3, None, 4.5)
