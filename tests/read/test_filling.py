"""--fill and --classes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from cvcompare import compare_rows
from tests.support import codes, offered, refused


def scores(result):
    return [model.score for model in result.models]


def graded(values, ids=None):
    return pd.DataFrame({"id": range(len(values)) if ids is None else ids, "correct": values})


def filled(result):
    return next(caution.message for caution in result.cautions if caution.code == "filled")


def test_empty_cells_and_rows_that_either_model_lacks_are_filled_and_counted():
    models = {"old": graded([1, 1, 1], [0, 1, 2]), "new": graded([1, None, 1, 1], [4, 3, 1, 0])}
    result = compare_rows(models, fill=0)
    assert (result.comparisons[0].n, scores(result)) == (5, [0.6, 0.6])
    assert (result.comparisons[0].wins.baseline, result.comparisons[0].wins.candidate) == (1, 1)
    assert "2 lines of old and 2 lines of new" in filled(result)


def test_nothing_to_fill_gives_no_caution():
    assert "filled" not in codes(compare_rows({"old": graded([1, 0]), "new": graded([1, 1])}, fill=0))


def test_a_filled_row_takes_its_target_and_segment_from_the_other_model():
    old = pd.DataFrame({"id": list("abcd"), "shop": list("xxyy"), "target": [1, 2, 3, 8], "pred": 2.5})
    result = compare_rows(
        {"old": old[1:], "new": old[:3].assign(pred=1.5)}, metric="mae", fill=0.5, by="shop"
    )
    assert scores(result) == pytest.approx([7 / 4, 10 / 4])
    assert {each.value: each.n for each in result.comparisons[0].segments} == {"x": 2, "y": 2}


def test_a_long_table_with_runs_and_two_metrics():
    lines = pd.MultiIndex.from_product([["a", "b"], [1, 2], range(4)], names=["model", "seed", "id"])
    table = pd.DataFrame({"f1": 0.5, "exact_match": 1.0}, lines).reset_index()
    table.loc[9, "f1"] = np.nan
    result = compare_rows(table.drop(index=15), fill=0)
    assert [scores(each) for each in result.metrics] == [[0.5, 3 / 8], [1, 7 / 8]]


def test_grades_in_words_take_a_number():
    models = {"old": graded(list("CICI")), "new": graded([None, "C", "C", "P"])}
    assert scores(compare_rows(models, fill=0)) == [0.5, 0.625]


@pytest.mark.parametrize("labels", [["cat", "dog"], [0, 1]])
def test_a_label_of_no_class_is_a_wrong_answer(labels):
    table = pd.DataFrame({"target": labels * 2, "a_pred": labels * 2, "b_pred": [*labels, None, None]})
    assert scores(compare_rows(table, metric="accuracy", fill="none")) == [1, 0.5]


def test_a_missing_try_is_a_failed_one():
    old = pd.DataFrame({"task_id": list("aabb"), "passed": [1, 1, 1, 1]})
    result = compare_rows({"old": old, "new": old[1:]}, metric="pass@1", per="task_id", fill=0)
    assert scores(result) == [1, 0.75]


def test_a_filled_line_is_neither_a_failed_row_with_a_value_nor_a_placeholder():
    old = pd.DataFrame({"id": range(4), "status": "ok", "loss": [1.5, 2.5, 1.2, 3.3]})
    new = old.assign(status=["ok", "error", "ok", "ok"], loss=[1.5, None, 2.5, 2.5])
    assert scores(compare_rows({"old": old, "new": new}, fill=999))[1] == 1005.5 / 4
    with refused("--allow failed-rows"):
        compare_rows({"old": old, "new": new.fillna(0)}, fill=999)


def test_what_is_never_filled():
    table = pd.DataFrame({"id": range(3), "target": [1.5, None, 2], "a_pred": 1.5, "b_pred": [1, 2, None]})
    with refused("no usable value in target"):
        compare_rows(table, metric="mae", fill=0)
    with refused("'oops'", "not a number"):
        compare_rows({"a": graded([1, 0, 1, 1]), "b": graded(["1", "oops", "", "0"])}, fill=0)
    with refused("--fill none is not a number"):
        compare_rows({"a": graded([1, 0]), "b": graded([1, None])}, fill="none")


@pytest.mark.parametrize(("ids", "words"), [([1, 2, 3], "counts from 0"), ([7, 8, 9], "no id in common")])
def test_ids_that_do_not_match_are_no_gaps(ids, words):
    with refused(words):
        compare_rows({"a": graded([1, 0, 1]), "b": graded([1, 0, 1], ids)}, fill=0)


def test_a_gate_fills_no_row_that_the_baseline_lacks():
    old, new = graded(np.arange(100) % 2), graded(np.ones(100))
    assert compare_rows({"old": old, "new": new[2:]}, fill=0, require="better").gate.holds
    with refused("The baseline, old, has no line for ids 0 and 1"):
        compare_rows({"old": old[2:], "new": new}, fill=0, require="better")


def test_a_gate_fills_with_nothing_better_than_the_worst_score():
    table = pd.DataFrame({"id": range(40), "old_mse": 5 + np.arange(40) / 8, "new_mse": [4.5, None] * 20})
    assert scores(compare_rows(table, fill=0))[1] == 2.25
    with refused("--fill 9.875"):
        compare_rows(table, fill=9.8, require="better")
    assert not compare_rows(table, fill=9.875, require="better").gate.holds


CHANCES = np.array([[[0.2, 0.5, 0.3], [0.1, 0.3, 0.6], [0.7, 0.2, 0.1]], np.eye(3)[[1, 2, 0]] * 0.7 + 0.1])


@pytest.mark.parametrize("classes", [["owl", "cat", "dog"], [2, 0, 1]])
@pytest.mark.parametrize("columns", [None, [0, 1, 2], ["p0", "p1", "p2"]])
def test_classes_gives_the_order_of_the_columns(classes, columns):
    models = {
        name: pd.DataFrame(own, columns=columns) if columns else own
        for name, own in zip("ab", CHANCES, strict=True)
    }
    truth = sorted(classes)
    expected = [log_loss(truth, own[:, np.argsort(classes)]) for own in CHANCES]
    for given in (np.array(classes), ",".join(map(str, classes))):
        assert scores(compare_rows(models, truth=truth, metric="logloss", classes=given)) == pytest.approx(
            expected
        )


def test_columns_that_are_named_after_the_classes_keep_their_names():
    named = pd.DataFrame(CHANCES[0], columns=["owl", "cat", "dog"])[["dog", "owl", "cat"]]
    result = compare_rows(
        {"a": CHANCES[0], "b": named}, truth=["cat", "dog", "owl"], metric="logloss", classes="owl,cat,dog"
    )
    assert result.comparisons[0].verdict == "identical"


def test_classes_is_offered_checked_and_never_ignored():
    models, flags = (
        dict(zip("ab", CHANCES, strict=True)),
        {"truth": ["cat", "dog", "owl"], "metric": "logloss"},
    )
    assert offered(compare_rows, models, **flags) == ["--classes cat,dog,owl"]
    for wrong in ("cat,dog", "cat,dog,fox", "cat,dog,owl,fox", "cat,cat,dog"):
        with refused("--classes"):
            compare_rows(models, classes=wrong, **flags)
    idle = compare_rows({"a": [0.2, 0.7], "b": [0.4, 0.6]}, truth=[0, 1], metric="brier", classes="1,0")
    assert "--classes changed nothing here." in idle.notes
