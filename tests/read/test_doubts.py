"""Inputs that can be read in two ways: each is read rightly, or refused with a hint that leads there."""

import json

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits
from tests.support import A, B, assert_reads_as_a_and_b, losses, refused

IDS = np.arange(60)
Y = IDS % 2
P, Q = 0.3 * Y + np.random.default_rng(8).uniform(0.02, 0.68, (2, 60))
C = [3.0, 3.5, 3.25, 3.0, 3.75]


def scores(result):
    return {model.name: model.score for model in result.models}


def graded(target):
    return {
        name: pd.DataFrame({"target": target, "score": (p > 0.5) * 1}) for name, p in (("a", P), ("b", Q))
    }


@pytest.mark.parametrize("target", [IDS % 4, IDS * 7], ids=["choices", "sums"])
def test_scores_of_zero_and_one_are_no_labels_of_many_classes(target):
    result = compare_rows(graded(target), metric="accuracy")
    assert scores(result) == pytest.approx({"a": np.mean(P > 0.5), "b": np.mean(Q > 0.5)})


def test_scores_of_zero_and_one_beside_two_classes_are_asked_about():
    with refused("--role score=prediction", "--role score=value"):
        compare_rows(graded(Y), metric="accuracy")
    for role, right in (("value", P > 0.5), ("prediction", (P > 0.5) == Y)):
        result = compare_rows(graded(Y), metric="accuracy", role={"score": role})
        assert scores(result)["a"] == pytest.approx(right.mean())


@pytest.mark.parametrize("text", ["4,2\n3,8\n5,4\n", "104,25\n103,5\n105,75\n"])
def test_bare_decimal_commas_are_not_taken_for_ids(write, text):
    file = write("a.csv", text)
    with refused("--decimal ,"):
        compare_splits(file, file, metric="mse")
    mean = np.mean([float(cell) for cell in text.replace(",", ".").split()])
    assert compare_splits(file, file, metric="mse", decimal=",").models[0].score == pytest.approx(mean)


def test_a_truth_whose_id_has_another_name_is_named():
    table = pd.DataFrame({"id": IDS, "a": P, "b": Q})
    result = compare_rows(table, truth=pd.DataFrame({"customer_id": IDS, "y": Y}), metric="auc")
    assert result.notes == ("The rows of the truth were matched by its customer_id.",)


@pytest.mark.parametrize(
    ("names", "options"),
    [(("a", "b", "b_mae"), {"metric": "mse"}), (("a_loss", "b_loss", "logreg_l2_loss"), {})],
    ids=["bare", "named"],
)
def test_a_model_or_another_measure(names, options):
    table, odd = pd.DataFrame(dict(zip(names, (A, B, C), strict=True))), names[2]
    with refused(f"--role {odd}=value", f"--role {odd}=unused"):
        compare_splits(table, **options)
    assert_reads_as_a_and_b(compare_splits(table, role={odd: "unused"}, **options))
    found = scores(compare_splits(table, role={odd: "value"}, **options))
    assert found == pytest.approx({"a": 4.3, "b": 4.2, odd: 3.3})


LONG = pd.DataFrame({"model": [*"aaaaabbbbb"], "fold": [*range(5)] * 2})
TASKS = pd.concat(
    [
        LONG.assign(task="iris", metric="auc", result=np.divide(A + B, 10), acc=0.5),
        LONG.assign(task="wine", metric="rmse", result=A + B),
    ]
)


def test_a_further_column_does_not_hide_a_stacked_metric():
    assert_reads_as_a_and_b(compare_splits(TASKS, metric="rmse"))


def test_better_is_refused_where_each_data_set_has_its_own_metric():
    with refused("--better is for one metric"):
        compare_splits(TASKS, better="lower")
    negated = TASKS.assign(result=np.where(TASKS.task == "wine", -TASKS.result, TASKS.result))
    with refused("call it neg_rmse"):
        compare_splits(negated)
    segments = compare_splits(negated.replace("rmse", "neg_rmse")).comparisons[0].segments
    assert {each.value: each.gain for each in segments} == pytest.approx({"iris": -0.01, "wine": 0.1})


def test_blocks_follow_months_or_refuse_them():
    months = pd.date_range("2020-01-01", periods=30, freq="MS").repeat(2)[IDS * 7 % 60]
    by_date = losses(P, Q, {"date": months}, blocks=5).comparisons[0].test.se
    assert losses(P, Q, {"date": months.strftime("%b %Y")}, blocks=5).comparisons[0].test.se == by_date
    with refused("--role date=unused"):
        losses(P, Q, {"date": months.strftime("%Y, month %m")}, blocks=5)


def test_dropping_hides_no_quarrel_over_the_public_rows():
    usage = np.where(Y, "Public", "Private")
    first = pd.DataFrame({"id": IDS, "Usage": usage, "loss": P})
    with refused("disagree on which rows are public"):
        compare_rows(first, first.assign(Usage=usage[::-1]), drop_incomplete=True)
    assert compare_rows(first, first[2:], drop_incomplete=True).comparisons[0].public.n == 29


def test_an_index_that_starts_again_pairs_by_position():
    joined = pd.DataFrame({"loss": P}, index=IDS % 30)
    with refused("--by-position"):
        compare_rows(joined, joined)
    assert compare_rows(joined, joined, by_position=True).comparisons[0].n == 60


def test_the_hint_for_the_positive_class_is_the_one_in_the_name():
    models = {name: pd.DataFrame({"y": 2 - Y, "prob_1": p}) for name, p in (("a", P), ("b", Q))}
    with refused("--positive 1"):
        compare_rows(models, metric="brier")
    assert scores(compare_rows(models, metric="brier", positive=1))["a"] == pytest.approx(
        np.mean((P - Y) ** 2)
    )


def test_the_outer_keys_of_json_may_be_metrics_or_stages(write):
    other = {"a": C, "b": C}
    by_metric = write("m.json", json.dumps({"mse": {"a": A, "b": B}, "mae": other}))
    assert_reads_as_a_and_b(compare_splits(by_metric, metric="mse"))
    by_stage = write("s.json", json.dumps({"train": other, "test": {"a": A, "b": B}}))
    with refused("--where stage=test"):
        compare_splits(by_stage, metric="mse")
    assert_reads_as_a_and_b(compare_splits(by_stage, metric="mse", where="stage=test"))


@pytest.mark.parametrize("key", ["id", "fold"])
def test_a_line_that_is_commented_out_among_numbers_is_skipped_and_named(write, key):
    lines = [f"{place},{a},{b}" for place, (a, b) in enumerate(zip(A, B, strict=True))]
    file = write("t.csv", "\n".join([f"{key},a_mse,b_mse", *lines[:2], "# 2,9.5,0.5", *lines[2:]]))
    result = compare_splits(file)
    assert_reads_as_a_and_b(result)
    assert "# 2 9.5 0.5" in result.notes[0]


@pytest.mark.parametrize(
    ("text", "role", "models"),
    [
        ("model,fold1,fold2\na,.8,.81\n# leaky,.99,.98\nb,.81,.83\n", "model=model", 3),
        ("site,a,b\nnorth,.8,.81\n# south,.1,.9\neast,.81,.83\n", "site=id", 2),
    ],
    ids=["a model", "a split"],
)
def test_a_line_that_may_be_commented_out_among_names_is_asked_about(write, text, role, models):
    with refused("commented out", f"--role {role}"):
        compare_splits(write("t.csv", text), better="higher")
    assert len(compare_splits("t.csv", better="higher", role=role).models) == models


@pytest.mark.parametrize("name", ["drop_mse", "lift_mse", "change_mse"])
def test_a_gate_does_not_pass_for_want_of_a_model_called_drop(name):
    table, gate = pd.DataFrame({"a_mse": A, "b_mse": B, name: np.add(A, 0.5)}), {"require": "consistent"}
    with refused(f"--role {name}=value"):
        compare_splits(table, baseline="a", **gate)
    assert len(compare_splits(table, baseline="a", role={name: "value"}, **gate).models) == 3


def test_a_gate_does_not_pass_for_want_of_a_model_that_was_mostly_skipped():
    table = pd.DataFrame({"a": A, "b": B, "c": ["skipped"] * 4 + ["0.3"]})
    with refused("--role c=unused"):
        compare_splits(table, metric="mse", require="consistent")


@pytest.mark.parametrize("name", ["all", "OOF"])
def test_a_pooled_line_among_named_splits_is_asked_about(name):
    with refused(f"{name!r} is named like a summary"):
        compare_splits(pd.DataFrame({"site": [*"nsew", name], "a": A, "b": B}), metric="mse")


@pytest.mark.parametrize("name", ["url", "image_hash", "sample_hash", "state"])
def test_a_first_column_of_distinct_text_is_the_key_whatever_its_name(name):
    table = pd.DataFrame({name: [f"k{n}" for n in IDS], "loss": P})
    assert compare_rows(table, table[::-1]).comparisons[0].verdict == "identical"


def test_a_likely_target_is_not_ranked_under_better():
    with refused("--target SalePrice"):
        compare_rows(pd.DataFrame({"SalePrice": P + Q, "a": P, "b": Q}), better="lower")


@pytest.mark.parametrize("text", ["array([0.81, 0.82, 0.83])", "[1] 0.81 0.82 0.83"])
def test_a_printout_is_refused_as_one(write, text):
    with refused("printout"):
        compare_splits(write("a.txt", text), write("b.txt", text), metric="mse", by_position=True)


def test_a_hint_or_a_flag_loses_no_bare_model():
    table = pd.DataFrame({"y": Y, "xgb": P, "lgb": Q})
    with refused("--role xgb=prediction --role lgb=prediction"):
        compare_rows(table.assign(mix_pred=P * Q), metric="auc")
    result = compare_rows(table.assign(threshold=P * Q), metric="auc", role="threshold=prediction")
    assert set(scores(result)) == {"xgb", "lgb", "threshold"}


def test_base_is_a_model_beside_named_predictions():
    table = pd.DataFrame({"y": Y, "base_price": IDS / 7, "base": P, "xgb_pred": Q})
    assert set(scores(compare_rows(table, metric="auc"))) == {"base", "xgb"}


def test_models_that_are_named_after_their_loss_get_the_hint_for_the_metric():
    table = pd.DataFrame({"bce_auc": np.divide(A, 9), "mse_auc": np.divide(B, 9)})
    with refused("--metric auc"):
        compare_splits(table)
    assert set(scores(compare_splits(table, metric="auc"))) == {"bce", "mse"}


def test_a_submission_may_predict_a_year():
    truth = pd.DataFrame({"id": IDS, "size": IDS % 7, "year": 1950 + IDS})
    models = {name: pd.DataFrame({"id": IDS, "year": 1950 + IDS + p}) for name, p in (("a", P), ("b", Q))}
    assert scores(compare_rows(models, truth=truth, metric="mae")) == pytest.approx(
        {"a": P.mean(), "b": Q.mean()}
    )


def test_a_first_line_past_the_limit_is_not_called_empty(write):
    with refused("16 MiB"):
        compare_splits(write("a.csv", "note,mse\n" + "x" * (17 << 20) + ",1.5\n"), A)


def test_a_score_beside_predicted_labels_is_a_grade_only_if_it_is_zero_or_one():
    pets = np.array(["cat", "dog", "fox"])

    def answers(p, score):
        return pd.DataFrame({"target": pets[IDS % 3], "pred": pets[(IDS + (p < 0.5)) % 3], "score": score})

    right = {"a": np.mean(P >= 0.5), "b": np.mean(Q >= 0.5)}
    sure = {"a": answers(P, 0.9 - P / 9), "b": answers(Q, 0.8 - Q / 9)}
    assert scores(compare_rows(sure, metric="accuracy")) == pytest.approx(right)
    marked = {"a": answers(P, Y), "b": answers(Q, IDS < 15)}
    assert scores(compare_rows(marked, metric="accuracy")) == {"a": 0.5, "b": 0.25}
    assert scores(compare_rows(marked, metric="f1_micro")) == pytest.approx(right)


def test_predictions_may_all_be_named_after_one_criterion():
    table = pd.DataFrame({"y": Y, "tree_gini": P, "forest_gini": Q})
    assert scores(compare_rows(table, metric="brier"))["tree_gini"] == pytest.approx(np.mean((P - Y) ** 2))


def test_a_gate_passes_over_a_difference_of_named_scores():
    table = pd.DataFrame({"a_loss": 2 * Y + 0.5, "b_loss": 0.5, "loss_diff": 2 * Y + 0.25})
    assert compare_rows(table, require="better").gate.holds


def test_blocks_need_only_one_column_of_times_in_order():
    dates = pd.date_range("2020-01-01", periods=60)[IDS * 7 % 60]
    with_days = losses(P, Q, {"date": dates, "day": dates.day_name()}, blocks=5)
    assert with_days.comparisons[0].test.se == losses(P, Q, {"date": dates}, blocks=5).comparisons[0].test.se


@pytest.mark.parametrize("tries", ["epoch", "sample_id"])
@pytest.mark.parametrize("step", [1, -1], ids=["tries last", "tries first"])
def test_tries_at_one_row_go_together_in_whatever_order_the_key_is_given(tries, step):
    table = pd.DataFrame({"item": IDS // 3, tries: IDS % 3, "a_loss": P, "b_loss": Q})
    test = compare_rows(table, id=["item", tries][::step]).comparisons[0].test
    by_item = (P - Q).reshape(20, 3).mean(axis=1)
    assert (test.se, test.df) == pytest.approx((by_item.std(ddof=1) / np.sqrt(20), 19))
