"""Never wrong in silence: what is asked about, and that the choices are the right ones."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits, track
from tests.support import A, B, assert_reads_as_a_and_b, offered, refused

RNG = np.random.default_rng(19)
IDS = np.arange(60)
Y = RNG.normal(20, 5, 60).round(2)
OLD, NEW, THIRD = (Y + RNG.normal(0, sd, 60).round(2) for sd in (2, 1, 1.5))
FOLDS = [1, 2, 3, 4, 5]


def scores(result):
    return {model.name: model.score for model in result.models}


def mae(predictions):
    return pytest.approx(np.abs(predictions - Y).mean())


# Nothing crossed is pooled


def test_a_crossed_column_is_offered_as_the_models():
    table = pd.DataFrame({"fold": FOLDS * 2, "arch": [*"aaaaabbbbb"], "mse": A + B})
    assert offered(compare_splits, table) == ["--model-column arch"]
    assert_reads_as_a_and_b(compare_splits(table, model_column="arch"))


def test_a_column_that_is_crossed_within_a_model_needs_a_role():
    table = pd.DataFrame({"model": [*"aabb"] * 3, "inputs": ["few", "many"] * 6, "mse": np.arange(12) / 7})
    choices = offered(compare_splits, table)
    assert {"--where inputs=few", "--where inputs=many", "--by inputs"} <= set(choices)
    assert compare_splits(table, where="inputs=few").comparisons[0].n == 3
    assert compare_splits(table, role="inputs=unused").comparisons[0].n == 6


def test_on_rows_balance_alone_proves_nothing_but_the_same_targets_do():
    halves = pd.DataFrame({"site": ["north", "south"] * 30, "y": Y})
    assert compare_rows(halves.assign(pred=OLD), halves.assign(pred=NEW), metric="mae").comparisons[0].n == 60
    twice = pd.DataFrame({"site": np.repeat(["north", "south"], 60), "y": np.tile(Y, 2)})
    files = [twice.assign(pred=np.tile(each, 2)) for each in (OLD, NEW)]
    assert "--where site=north" in offered(compare_rows, *files, metric="mae")


def test_balanced_words_that_differ_between_the_files_are_asked_about():
    a = pd.DataFrame({"kind": np.repeat(["conv1", "conv2"], 30), "loss": np.abs(OLD - Y)})
    b = pd.DataFrame({"kind": np.repeat(["lstm1", "lstm2"], 30), "loss": np.abs(NEW - Y)})
    assert offered(compare_rows, a, b)[0] == "--model-column kind"


def test_ids_that_repeat_equally_often_are_tries_that_go_together():
    a, b = (pd.DataFrame({"id": IDS // 3, "loss": np.abs(each - Y)}) for each in (OLD, NEW))
    by_id = [frame.groupby("id").mean().reset_index() for frame in (a, b)]
    assert compare_rows(a, b).comparisons[0].test.se == pytest.approx(
        compare_rows(*by_id).comparisons[0].test.se
    )
    assert offered(compare_rows, a[1:], b[1:]) == ["--group id"]


def test_a_seed_on_several_lines_is_no_run():
    table = pd.DataFrame({"model": [*"aaabbb"], "seed": [1, 2, 3, 1, 2, 2], "mse": np.arange(6) / 7})
    with refused("more than one line", "seed"):
        compare_splits(table, runs=True)


def test_a_long_table_does_not_pair_by_position_against_a_column_of_its_own():
    table = pd.DataFrame({"ref": [7, 9, 12, 15, 20, 20, 15, 12, 9, 7], "model": [*"aaaaabbbbb"]})
    table["mse"] = A + B[::-1]
    assert offered(compare_splits, table)[0] == "--id ref"
    assert_reads_as_a_and_b(compare_splits(table, id="ref"))


def test_a_column_that_does_not_name_the_lines_makes_no_model_of_their_numbers():
    table = pd.DataFrame({"ref": [7, 9, 12, 15, 20], "dataset": "adult", "a": A, "b": B})
    assert offered(compare_splits, table, metric="mse") == ["--id ref", "--role ref=value"]


# Either way round

ACROSS = pd.DataFrame([A, B], columns=["iris", "wine", "time", "adult", "digits"])


def test_beside_a_column_of_models_the_splits_may_have_any_names():
    table = ACROSS.assign(model=["a", "b"], mean=ACROSS.mean(axis=1), trees=[100, 500], fit_time=[4.1, 3.9])
    assert_reads_as_a_and_b(compare_splits(table, metric="mse"))


def test_columns_of_different_metrics_are_never_splits():
    with refused("summaries"):
        compare_splits(pd.DataFrame({"model": ["a", "b"], "mse": [4.1, 4.2], "mae": [1.1, 1.3]}))


def test_a_flat_json_object_holds_one_models_splits(write):
    files = [write(f"{name}.json", ACROSS.iloc[line].to_json()) for line, name in enumerate("ab")]
    assert_reads_as_a_and_b(compare_splits(*files, metric="mse"))


def test_lines_that_are_named_like_models_are_asked_about():
    table = ACROSS.drop(columns="time").set_axis(["xgb", "org/net"]).rename_axis("what").reset_index()
    assert offered(compare_splits, table, metric="mse") == ["--model-column what", "--id what"]
    assert compare_splits(table, metric="mse", model_column="what").comparisons[0].n == 4
    assert compare_splits(table.assign(what=["north", "south"]), metric="mse").comparisons[0].n == 2


@pytest.mark.parametrize("written", [str, lambda values: str(np.array(values))], ids=["list", "array"])
def test_a_cell_may_list_the_splits(written):
    assert_reads_as_a_and_b(compare_splits(pd.DataFrame({"model": [*"ab"], "mse": map(written, (A, B))})))


def test_a_list_is_never_scored_as_a_label():
    table = pd.DataFrame({"y": ["[1, 0]", "[0, 1]"], "a_pred": "[1, 0]", "b_pred": "[0, 1]"})
    with refused("a list of numbers"):
        compare_rows(table, metric="accuracy")


# A name alone removes no model


def test_a_column_on_the_models_scale_is_asked_about_unless_it_says_what_it_measures():
    table = pd.DataFrame({"fold": FOLDS, "a": A, "b": B})
    like_them = np.add(A, [0.3, -0.2, 0.1, 0.4, 0.2])
    assert offered(compare_splits, table.assign(Memory=like_them), metric="mse")[0] == "--role Memory=value"
    assert_reads_as_a_and_b(compare_splits(table.assign(Memory=like_them * 100), metric="mse"))
    assert_reads_as_a_and_b(compare_splits(table.assign(fit_time=like_them), metric="mse"))


def test_a_column_that_predicts_as_the_models_do_is_asked_about():
    table = pd.DataFrame({"y": Y, "old_pred": OLD, "new_pred": NEW})
    assert offered(compare_rows, table.assign(almanac=THIRD), metric="mae")[0] == "--role almanac=prediction"
    assert len(compare_rows(table.assign(almanac=THIRD[::-1]), metric="mae").models) == 2


def test_a_mean_of_the_predictions_is_a_model():
    table = pd.DataFrame({"y": Y, "old_pred": OLD, "new_pred": NEW, "avg_pred": (OLD + NEW) / 2})
    assert scores(compare_rows(table, metric="mae"))["avg"] == mae((OLD + NEW) / 2)


def test_a_far_column_is_asked_about_unless_it_is_named_like_a_model():
    table = pd.DataFrame({"y": Y, "old": OLD, "new": NEW})
    assert offered(compare_rows, table.assign(age=Y + 15), metric="mae")[0] == "--role age=unused"
    assert scores(compare_rows(table.assign(svm=Y + 15), metric="mae"))["svm"] == pytest.approx(15)


# Direction and flags


@pytest.mark.parametrize("name", ["ERR@20", "crpss", "attack_success_rate"])
def test_a_name_that_only_looks_like_a_metric_gives_no_direction(name):
    files = [pd.DataFrame({"fold": FOLDS, name: np.divide(each, 9)}) for each in (A, B)]
    assert offered(compare_splits, *files) == ["--better lower", "--better higher"]


def test_a_last_word_loss_decides_and_the_report_shows_the_columns_name():
    files = [pd.DataFrame({"fold": FOLDS, "DiceCELoss": np.divide(each, 9)}) for each in (A, B)]
    metric = compare_splits(*files).metric
    assert (metric.better, metric.label) == ("lower", "DiceCELoss")


def test_a_files_name_gives_no_direction_to_another_measure(write):
    files = [write(f"{name}_dice.csv", "fold,assd\n1,0.5\n2,0.75\n") for name in "ab"]
    assert offered(compare_splits, *files) == ["--better lower", "--better higher"]


def test_metric_names_the_column_of_that_name_whatever_its_kind():
    files = [pd.DataFrame({"fold": FOLDS, "loss": 0.5, "latency_ms": each}) for each in (A, B)]
    assert_reads_as_a_and_b(compare_splits(*files, metric="latency_ms", better="lower"))


def test_failing_any_other_column_metric_names_its_mean():
    files = [pd.DataFrame({"seed": FOLDS, "mse_mean": each, "mse_std": 0.1}) for each in (A, B)]
    assert_reads_as_a_and_b(compare_splits(*files, metric="mse"))


# A choice is right, and not only accepted


def test_runs_are_not_offered_for_folds():
    short = {"a": pd.DataFrame({"fold": FOLDS, "mse": A}), "b": pd.DataFrame({"fold": [1, 2], "mse": B[:2]})}
    assert offered(compare_splits, short) == ["--drop-incomplete"]
    seeded = {name: table.rename(columns={"fold": "seed"}) for name, table in short.items()}
    assert "--runs" in offered(compare_splits, seeded)


def test_dropping_is_not_offered_where_it_would_leave_nothing():
    table = pd.DataFrame({"fold": [1, 2], "a_mse": [1.5, None], "b_mse": [None, 2.5]})
    assert offered(compare_splits, table) == []


# Cells


def test_times_pair_as_instants_if_both_have_a_zone():
    def at(*times):
        return pd.DataFrame({"date": [f"2025-06-01T{time}" for time in times], "loss": [1.5, 2.5]})

    utc = at("10:00:00Z", "11:00:00Z")
    assert compare_rows(utc, at("12:00:00+02:00", "13:00:00+02:00")).comparisons[0].verdict == "identical"
    with refused("no value"):
        compare_rows(utc, at("10:00:00", "11:00:00"))


@pytest.mark.parametrize("word", ["NA", "None", "null"])
def test_a_word_for_nothing_is_a_class_if_a_model_predicts_it(write, word):
    file = write("t.csv", f"id,y,a,b\n1,{word},{word},EU\n2,EU,EU,EU\n3,AS,EU,EU\n4,EU,EU,AS\n")
    assert scores(compare_rows(file, metric="accuracy")) == {"a": 0.75, "b": 0.25}


def test_a_gap_in_the_target_that_no_model_predicts_is_no_class(write):
    with refused("no usable value"):
        compare_rows(write("t.csv", "id,y,a,b\n1,NA,AS,EU\n2,EU,EU,EU\n3,AS,EU,EU\n"), metric="accuracy")


def test_a_series_follows_the_index_of_the_models_frame():
    frame = pd.DataFrame({"old": OLD, "new": NEW}, index=IDS * 3)
    truth = pd.Series(Y, IDS * 3).sample(frac=1, random_state=0)
    assert scores(compare_rows(frame, truth=truth, metric="mae")) == {"old": mae(OLD), "new": mae(NEW)}


def test_a_line_of_only_gaps_is_not_passed_over(write):
    with refused("no usable value"):
        compare_splits(write("t.csv", "a_mse,b_mse\n1.5,2.5\nNaN,NaN\n3.5,4.5\n"))


def test_a_log_is_read_as_any_file_is(write):
    log = "name,cv,lb\nxgb,0.5,0.6\n# leaky,0.1,0.9\nlgb,0.4,0.5\n"
    assert offered(track, write("log.csv", log), metric="rmse") == ["--role name=model"]


def test_a_models_labels_and_probabilities_go_together_under_a_name_of_two_words():
    y, table = IDS % 2, {}
    for name, sure in (("rule_based", 0.6), ("deep_net", 0.9)):
        chance = np.where(y, sure, 1 - sure)
        table |= {f"{name}_pred": y, f"{name}_prob_neg": 1 - chance, f"{name}_prob_pos": chance}
    result = compare_rows(pd.DataFrame({"label": y, **table}), metric=["logloss", "accuracy"])
    assert scores(result) == pytest.approx({"rule_based": -np.log(0.6), "deep_net": -np.log(0.9)})


def test_a_list_with_a_number_for_each_class_holds_no_splits():
    lists = {"fold_scores": [str(A), str(B)], "per_class_f1": "[0.9, 0.7, 0.6, 0.4, 0.5]"}
    table = pd.DataFrame({"model": [*"ab"], **lists})
    assert_reads_as_a_and_b(compare_splits(table, better="lower"))


def test_metric_may_name_a_column_called_mean():
    table = pd.DataFrame({"size": FOLDS * 2, "method": [*"aaaaabbbbb"], "mean": A + B, "std": 0.1})
    assert_reads_as_a_and_b(compare_splits(table, metric="mean", better="lower"))


def test_a_column_that_is_made_a_split_adds_no_folds():
    table = pd.DataFrame({"repeat": IDS // 30, "trait": IDS // 3 % 10, "fold": IDS % 3, "a": OLD, "b": NEW})
    with refused("Pass --folds 3"):
        compare_splits(table, metric="mse", role="trait=split", folds=30)


def test_a_column_that_does_tell_the_lines_apart_is_offered_as_the_key():
    table = pd.DataFrame({"dataset": [*"uvwxz"], "splits": 25, "a_mse": A, "b_mse": B})
    assert offered(compare_splits, table)[0] == "--id dataset"
    assert_reads_as_a_and_b(compare_splits(table, id="dataset"))
