"""The plan that is shown, the flags that change it, runs, and the limits."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits
from tests.support import A, B, assert_reads_as_a_and_b, offered, per_split, refused

RNG = np.random.default_rng(3)
ROWS = 60
IDS = np.arange(ROWS)
Y = IDS % 2
P, Q, R = 0.3 * Y + RNG.uniform(0.02, 0.68, (3, ROWS))
C = [3.0, 3.5, 3.25, 3.0, 3.75]


def scores(result):
    return {model.name: model.score for model in result.models}


def roles(result, place=0):
    return {column.name: column.role for column in result.reading[place].columns}


def brier(p):
    return np.mean((p - Y) ** 2)


def test_the_report_holds_a_plan_for_each_input(write, command):
    for name, p in (("a", P), ("b", Q)):
        write(f"{name}.csv", pd.DataFrame({"id": IDS, "fold": IDS % 3, "oof": p}).to_csv(index=False))
    write("truth.csv", pd.DataFrame({"id": IDS, "age": 40, "y": Y}).to_csv(index=False))
    arguments = ["rows", "a.csv", "b.csv", "--truth", "truth.csv", "--metric", "auc", "--format", "json"]
    reading = command(*arguments).report["reading"]
    assert [(each["file"], each["key"]) for each in reading] == [
        (name, ["id"]) for name in ("a.csv", "b.csv", "truth.csv")
    ]
    assert [[column["role"] for column in each["columns"]] for each in reading[1:]] == [
        ["id", "split", "prediction"],
        ["id", "unused", "target"],
    ]
    assert all(column["reason"] for each in reading for column in each["columns"])
    assert command(*arguments, "--explain").report["reading"] == reading


@pytest.mark.parametrize("form", ["table", "markdown", "latex", "csv", "json"])
def test_explain_shows_the_columns_of_a_refused_file_in_every_format(write, command, form):
    outcome = command(
        "splits", write("t.csv", "fold,ridge,forest\n1,2,3\n2,3,1\n"), "--explain", "--format", form
    )
    assert outcome.status == 0
    assert all(word in outcome.out for word in ("fold", "ridge", "forest", "value"))


def test_a_role_takes_a_pattern_and_a_columns_own_name_overrules_it():
    table = pd.DataFrame({"id": IDS, "y": Y, "m_a": P, "m_b": Q, "m_age": R, "other": R})
    for role in ({"m_*": "prediction", "m_age": "unused"}, ["m_age=unused", "m_*=prediction"]):
        result = compare_rows(table, metric="brier", role=role)
        assert scores(result) == pytest.approx({"m_a": brier(P), "m_b": brier(Q)})
        assert roles(result)["m_age"] == roles(result)["other"] == "unused"


@pytest.mark.parametrize(
    ("role", "word"),
    [("z*=unused", "z*"), ("a=colour", "colour"), ("a", "COL=ROLE")],
    ids=["no column", "no such role", "no role"],
)
def test_a_role_that_cannot_be_given_is_refused(role, word):
    with refused(word):
        compare_splits(pd.DataFrame({"a": A, "b": B}), metric="mse", role=role)


@pytest.mark.parametrize(
    "name",
    [
        "experiment",
        "variant",
        "subset",
        "resnet_at",
        "info_gain",
        "knn_median",
        "test_time_aug",
        "low_rank",
        "Time-LLM",
    ],
)
def test_a_bare_model_is_not_lost_to_its_name(name):
    result = compare_splits(pd.DataFrame({"fold": range(5), "knn": A, "svm": B, name: C}), metric="mse")
    assert scores(result) == pytest.approx({"knn": 4.3, "svm": 4.2, name: 3.3})


@pytest.mark.parametrize("frame", ["{}_rmse", "rmse_{}", "{}_loss"])
@pytest.mark.parametrize(
    "name", ["low_rank", "info_gain", "lasso_aic", "self_training", "co_train", "batch_norm"]
)
def test_a_model_is_not_lost_beside_its_metric(name, frame):
    table = pd.DataFrame({frame.format(model): own for model, own in (("knn", A), ("svm", B), (name, C))})
    assert scores(compare_splits(table)) == pytest.approx({"knn": 4.3, "svm": 4.2, name: 3.3})


@pytest.mark.parametrize("name", ["Time-LLM", "TimesNet", "lasso_aic"])
def test_a_model_is_not_lost_among_predictions(name):
    table = pd.DataFrame({"y": Y, "pred_a": P, "pred_b": Q, f"pred_{name}": R})
    assert scores(compare_rows(table, metric="brier"))[name] == pytest.approx(brier(R))


def test_models_that_differ_only_in_their_criterion():
    assert_reads_as_a_and_b(compare_splits(pd.DataFrame({"lasso_aic": A, "lasso_bic": B}), metric="mse"))


@pytest.mark.parametrize("options", [{}, {"metric": "gini"}])
def test_a_criterion_that_every_model_ends_in_is_the_metric(options):
    result = compare_splits(pd.DataFrame({"a_gini": np.divide(A, 9), "b_gini": np.divide(B, 9)}), **options)
    assert (result.metric.name, list(scores(result))) == ("gini", ["a", "b"])


@pytest.mark.parametrize("name", ["oof_unet_dice", "ACC-UNet_pred"])
def test_predictions_that_are_named_after_a_metric_are_asked_about(name):
    with refused(f"--role {name}=prediction"):
        compare_rows(pd.DataFrame({"y": Y, "oof_a": P, "oof_b": Q, name: R}), metric="auc")


def test_a_gate_asks_about_a_gain_only_if_it_is_as_large_as_the_scores():
    options = {"metric": "mse", "folds": 5, "require": "better"}
    assert_reads_as_a_and_b(
        compare_splits(pd.DataFrame({"a": A, "b": B, "gain": np.subtract(A, B)}), **options)
    )
    with refused("--role GAIN=value"):
        compare_splits(pd.DataFrame({"a": A, "b": B, "GAIN": C}), **options)


@pytest.mark.parametrize(
    "extra",
    [
        {"n_features": 12},
        {"best_iteration": [9, 80, 7, 6, 5]},
        {"learning_rate": 0.1},
        {"a_mean": 4.3},
        {"a_max": np.add(A, C)},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_a_column_beside_the_scores_is_no_model(extra):
    assert set(scores(compare_splits(pd.DataFrame({"a": A, "b": B, **extra}), metric="mse"))) == {"a", "b"}


@pytest.mark.parametrize("name", ["metrics.training_mse", "trn_mse", "insample_mse"])
def test_training_scores_are_passed_over(name):
    frames = [pd.DataFrame({"fold": range(5), "mse": own, name: C}) for own in (A, B)]
    assert_reads_as_a_and_b(compare_splits(*frames))


@pytest.mark.parametrize("name", ["response_time", "response_length", "p_value", "a_pred_time", "residual"])
def test_a_column_beside_the_predictions_is_no_model(name):
    result = compare_rows(pd.DataFrame({"y": Y, "a": P, "b": Q, name: R}), metric="brier")
    assert scores(result) == pytest.approx({"a": brier(P), "b": brier(Q)})


@pytest.mark.parametrize("name", ["pred_time_a", "a_pred_rank", "source_index", "llm_raw_response"])
def test_a_column_beside_named_predictions_is_no_model(name):
    table = pd.DataFrame({"y": Y, "pred_a": P, "pred_b": Q, name: IDS * 3})
    assert scores(compare_rows(table, metric="brier")) == pytest.approx({"a": brier(P), "b": brier(Q)})


def test_a_column_that_its_cells_correct_gives_that_as_its_reason():
    table = pd.DataFrame({"id": [f"Fold{n}" for n in range(5)], "baseline": A, "model": B})
    reasons = [column.reason for column in compare_splits(table, metric="mse").reading[0].columns]
    assert "Fold1" in reasons[1]
    assert "fractions" in reasons[3]


@pytest.mark.parametrize(
    "columns",
    [
        lambda p: {"pred": (p > 0.5) * 1, "max_prob": np.maximum(p, 1 - p)},
        lambda p: {"prediction": (p > 0.5) * 1, "confidence.0": 1 - p, "confidence.1": p},
    ],
    ids=["the highest probability", "OpenML"],
)
def test_confidences(columns):
    result = compare_rows(
        {"a": pd.DataFrame(columns(P)), "b": pd.DataFrame(columns(Q))}, truth=Y, metric="brier"
    )
    assert scores(result) == pytest.approx({"a": brier(P), "b": brier(Q)})


def test_a_feature_called_f1_is_not_averaged():
    table = pd.DataFrame({"f0": R, "f1": R, "y": [1, 1, 0] * 20, "a_pred": 1, "b_pred": [1, 0, 0] * 20})
    assert scores(compare_rows(table, metric="f1")) == pytest.approx({"a": 0.8, "b": 2 / 3})


def test_a_hyphen_joins_two_models_or_subtracts_them():
    table = pd.DataFrame({"CNN": A, "LSTM": B, "CNN-LSTM": C, "LSTM-CNN": np.subtract(B, A).round(1)})
    assert set(scores(compare_splits(table, metric="mse"))) == {"CNN", "LSTM", "CNN-LSTM"}


def test_se_is_a_standard_error_only_if_it_is_small():
    table = pd.DataFrame({"ResNet": A, "SE-ResNet": B, "ViT": C, "ViT_se": np.divide(C, 20)})
    assert set(scores(compare_splits(table, metric="mse"))) == {"ResNet", "SE-ResNet", "ViT"}


@pytest.mark.parametrize("key", ["id", "PassengerId"])
def test_a_row_with_an_id_is_no_summary(key):
    table = pd.DataFrame({key: IDS, "product": ["11", "12", "13", "Max"] * 15, "a_loss": P, "b_loss": Q})
    assert scores(compare_rows(table)) == pytest.approx({"a": P.mean(), "b": Q.mean()})


@pytest.mark.parametrize(
    ("column", "stages"),
    [("type", ["train", "train", "test"]), ("split", ["calibration", "train", "test"])],
    ids=["any name", "a third stage"],
)
def test_training_rows_are_not_pooled_with_the_others(column, stages):
    table = pd.DataFrame({"id": IDS, column: stages * 20, "a_loss": P, "b_loss": Q})
    with refused(f"--where {column}=test"):
        compare_rows(table)
    assert scores(compare_rows(table, where={column: "test"}))["a"] == pytest.approx(P[2::3].mean())


def test_a_target_is_suspected_though_the_first_lines_have_one_class():
    sick = np.repeat([0, 1], 600)
    with refused("--target sick"):
        compare_rows(pd.DataFrame({"sick": sick, "a": 0.4 + sick / 5, "b": 0.5}), metric="logloss")


@pytest.mark.parametrize("target", [50 + 40 * R, IDS % 9], ids=["far from zero", "counts"])
def test_a_target_with_an_unusual_name_is_not_averaged(target):
    table = pd.DataFrame({"strength": target, "xgb": target + P, "forest": target + Q})
    with refused("--target strength", "--role strength=value"):
        compare_rows(table, metric="mae")
    assert scores(compare_rows(table, metric="mae", target="strength"))["xgb"] == pytest.approx(P.mean())
    assert len(compare_rows(table, metric="mae", role="strength=value").models) == 3


def test_three_bare_columns_are_asked_about_however_much_they_look_like_errors():
    errors = np.random.default_rng(0).normal(size=ROWS)
    table = pd.DataFrame({name: np.abs(errors + p / 5) for name, p in zip("abc", (P, Q, R), strict=True)})
    for picks in ({}, {"baseline": "a", "candidate": "b"}):
        with refused("--role a=value", "--target c"):
            compare_rows(table, metric="mae", **picks)
    assert scores(compare_rows(table, metric="mae", role="a=value")) == pytest.approx(table.mean().to_dict())


@pytest.mark.parametrize("name", ["logreg_l2_loss", "huber_loss"])
def test_a_model_whose_name_runs_into_its_metric_is_asked_about(name):
    table = pd.DataFrame({"a_loss": A, "b_loss": B, "a_l1_loss": C, name: C})
    with refused(f"--role {name}=unused"):
        compare_splits(table)
    assert_reads_as_a_and_b(compare_splits(table, role={name: "unused"}))


def test_words_are_no_target_for_a_metric_of_numbers():
    table = pd.DataFrame({"target": "revenue", "y": Y, "a_pred": P, "b_pred": Q})
    assert scores(compare_rows(table, metric="mse")) == pytest.approx({"a": brier(P), "b": brier(Q)})


def test_two_logits_are_not_two_models():
    with refused("softmax"):
        compare_rows(pd.DataFrame({"y": Y, "logit_0": P, "logit_1": Q}), metric="auc")


def test_a_target_called_status_is_not_passed_over_for_a_feature():
    truth = pd.DataFrame({"id": IDS, "smoker": IDS // 2 % 2, "Status": Y, "comment": "x"})
    models = {
        name: pd.DataFrame({"id": IDS, "Status": p, "comment": "x"}) for name, p in (("a", P), ("b", Q))
    }
    result = compare_rows(models, truth=truth, metric="brier")
    assert scores(result) == pytest.approx({"a": brier(P), "b": brier(Q)})


def test_the_hint_for_a_submission_with_a_further_column():
    truth = pd.DataFrame({"id": IDS, "target": Y})
    models = {name: pd.DataFrame({"id": IDS, "target": p, "k": 3}) for name, p in (("a", P), ("b", Q))}
    with refused("--role target=prediction"):
        compare_rows(models, truth=truth, metric="brier")
    result = compare_rows(models, truth=truth, metric="brier", role="target=prediction")
    assert scores(result) == pytest.approx({"a": brier(P), "b": brier(Q)})


def test_graded_scores_beside_an_empty_column_for_errors():
    def samples(grades):
        return pd.DataFrame({"id": range(4), "score_choice": list(grades), "error": "", "retries": 0})

    assert scores(compare_rows({"a": samples("CIII"), "b": samples("CCCI")})) == {"a": 0.25, "b": 0.75}


@pytest.mark.parametrize(
    "text",
    ["| a | b |", "x\n| model | acc | f1 |\n|---|---|---|\n| a | 0.5 | 0.4 |", "a;loss;acc;f1;b", "# Answer"],
    ids=["bars", "a Markdown table", "semicolons", "a heading"],
)
def test_the_header_decides_the_separator(write, text):
    table = pd.DataFrame({"text": text, "y": [*"uvuv"], "a_pred": [*"uuuu"], "b_pred": [*"uvuu"]})
    result = compare_rows(write("t.csv", table.to_csv(index=False)), metric="accuracy")
    assert scores(result) == {"a": 0.5, "b": 0.75}


@pytest.mark.parametrize("name", ["weight", "year"])
def test_a_truth_with_two_possible_targets_is_asked_about(name):
    truth = pd.DataFrame({"id": IDS, "height": R, name: 1950 + IDS})
    with refused("Which column", "height", name):
        compare_rows(pd.DataFrame({"id": IDS, "a": P, "b": Q}), truth=truth, metric="mae")


def test_a_further_column_does_not_take_the_place_of_a_submission():
    models = {name: pd.DataFrame({"id": IDS, "Sick": p, "spread": R}) for name, p in (("a", P), ("b", Q))}
    options = {"truth": pd.DataFrame({"id": IDS, "Sick": Y}), "metric": "brier"}
    with refused("--role Sick=prediction"):
        compare_rows(models, **options)
    result = compare_rows(models, role="Sick=prediction", **options)
    assert scores(result) == pytest.approx({"a": brier(P), "b": brier(Q)})


@pytest.mark.parametrize(
    "classes", [("incorrect", "correct"), ("bus", "train"), ("day", "night"), ("loss", "win")], ids="-".join
)
def test_a_class_may_have_any_name(classes):
    models = {
        name: pd.DataFrame({"y": np.take(classes, Y), classes[0]: 1 - p, classes[1]: p})
        for name, p in (("a", P), ("b", Q))
    }
    right = {"a": np.mean((P > 0.5) == Y), "b": np.mean((Q > 0.5) == Y)}
    assert scores(compare_rows(models, metric="accuracy")) == pytest.approx(right)


THREE = pd.DataFrame(RNG.dirichlet([1, 1, 1], ROWS), columns=["cat", "dog", "fox"]).assign(y=IDS % 3)


def test_class_columns_in_two_orders_are_not_matched_by_order():
    with refused("fox stands for class 2", "class 0"):
        compare_rows(THREE, THREE[["fox", "cat", "dog", "y"]], metric="logloss")


def test_logits_give_labels_but_no_auc():
    logits = (
        np.log(THREE.drop(columns="y")).set_axis(["logit_0", "logit_1", "logit_2"], axis=1).assign(y=IDS % 3)
    )
    assert compare_rows(THREE, logits, metric="accuracy").comparisons[0].verdict == "identical"
    with refused("softmax"):
        compare_rows(THREE, logits, metric="auc")


def test_no_direction_joins_a_loss_and_a_negated_one():
    with refused("same sign"):
        compare_splits(pd.DataFrame({"a_rmse": np.negative(A), "b_rmse": B}), better="higher")


def test_mape_in_percent_does_not_meet_mape_as_a_fraction():
    table = pd.DataFrame({"a_mape": np.divide(A, 100), "b_mape": B})
    with refused("in percent", "--allow unlike-units"):
        compare_splits(table, better="lower")
    assert scores(compare_splits(table, allow="unlike-units")) == pytest.approx({"a": 0.043, "b": 4.2})


def test_a_mark_of_errors_is_not_compared_in_place_of_the_score():
    models = {name: pd.DataFrame({"score": p, "parse_error": IDS == 3}) for name, p in (("a", P), ("b", Q))}
    assert scores(compare_rows(models, better="higher")) == pytest.approx({"a": P.mean(), "b": Q.mean()})


def test_the_hint_for_one_model_names_a_column_that_completes_the_key():
    table = pd.DataFrame({"fold": [1, 2, 3] * 2, "origin": [*"uvw"] * 2, "arch": [*"aaabbb"], "months": 9})
    assert offered(compare_splits, table.assign(mse=[*A, 4.4])) == ["--model-column arch"]


def test_one_score_a_trial_gets_no_hint_that_would_compare_it_with_a_count():
    trials = pd.DataFrame(
        {"number": range(5), "value": A, "params_mode": [*"uvuvu"], "trees": [9, 8, 5, 7, 3]}
    )
    assert offered(compare_splits, trials, better="higher") == []


def test_a_key_takes_as_many_columns_as_the_lines_need():
    store, item, day = np.unravel_index(IDS, (2, 3, 10))
    table = pd.DataFrame({"store": store, "item": item, "site": store * 7, "day": day, "loss": P})
    result = compare_rows(table, table[::-1])
    assert (result.paired_by, result.comparisons[0].verdict) == (("store", "item", "day"), "identical")


RUNS = {"old": RNG.uniform(0, 1, (3, ROWS)), "new": RNG.uniform(0, 1, (2, ROWS))}


def run_table(name, seed):
    return pd.DataFrame({"id": IDS, "loss": RUNS[name][seed]}).sample(frac=1, random_state=seed)


def assert_reads_the_runs(result):
    assert [(model.name, model.runs) for model in result.models] == [("old", 3), ("new", 2)]
    differences = RUNS["old"].mean(axis=0) - RUNS["new"].mean(axis=0)
    found = result.comparisons[0]
    assert (found.n, found.gain, found.sd) == pytest.approx(
        (ROWS, differences.mean(), differences.std(ddof=1))
    )


def test_runs_from_a_column():
    parts = [run_table(name, n).assign(model=name, seed=n) for name in RUNS for n in range(len(RUNS[name]))]
    result = compare_rows(pd.concat(parts, ignore_index=True))
    assert_reads_the_runs(result)
    assert roles(result)["seed"] == "run"


@pytest.mark.parametrize("parts", [1, 2], ids=["whole", "in parts"])
def test_runs_from_files(write, parts):
    for name, runs in RUNS.items():
        for seed in range(len(runs)):
            table = run_table(name, seed)
            for part in range(parts):
                write(f"{name}_{seed}_{part}.csv", table[table.id % parts == part].to_csv(index=False))
    assert_reads_the_runs(compare_rows("old=old_*.csv", "new=new_*.csv"))


def test_by_file_pairs_files_by_name_and_ids_within_each(write):
    for name in RUNS:
        for seed, task in enumerate(["add", "mul"]):
            write(f"{name}/samples_{task}.csv", run_table(name, seed).to_csv(index=False))
    result = compare_rows("old=old/*.csv", "new=new/samples_mul.csv", "new=new/samples_add.csv", by="file")
    gains = (RUNS["old"][:2] - RUNS["new"]).mean(axis=1)
    assert result.comparisons[0].n == 2 * ROWS
    assert {each.value: each.gain for each in result.comparisons[0].segments} == pytest.approx(
        {"add": gains[0], "mul": gains[1]}
    )


def test_by_file_needs_several_files(write):
    with refused("several files"):
        compare_splits(write("a.csv", per_split(A)), write("b.csv", per_split(B)), by="file")


def two_losses(count, **columns):
    return pd.DataFrame({"a_loss": np.arange(count) % 7, "b_loss": 1.0, **columns})


PAST_A_LIMIT = {
    "metrics": ("100", lambda: compare_rows(two_losses(3), metric=[f"map@{k}" for k in range(1, 102)])),
    "files": ("10,000", lambda: compare_rows(*(f"{n}.csv" for n in range(10_001)))),
    "runs on splits": ("10,000", lambda: compare_splits(two_losses(10_001), runs=True)),
    "runs on rows": (
        "10,000",
        lambda: compare_rows(two_losses(20_002, id=[0, 1] * 10_001, seed=np.arange(20_002) // 2)),
    ),
    "segments": (
        "200,000",
        lambda: compare_rows(two_losses(100_001, c_loss=2.0, shop=np.arange(100_001)), by="shop"),
    ),
    "classes": (
        "100,000",
        lambda: compare_rows(pd.DataFrame({"y": np.arange(100_001), "a": 1, "b": 2}), metric="f1_macro"),
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_one_past_a_limit_is_refused(name):
    limit, compare = PAST_A_LIMIT[name]
    with refused(limit):
        compare()
