"""Which cells are a model's scores or predictions: classes, targets, JSON shapes and decimal marks."""

import json
import shlex
from fnmatch import fnmatch

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, log_loss, r2_score, roc_auc_score

from cvcompare import compare_rows, compare_splits
from tests.support import A, B, assert_reads_as_a_and_b, refused

RNG = np.random.default_rng(5)
IDS = np.arange(100, 160)
Y, K = IDS % 2, IDS % 3
P, Q = 0.3 * Y + RNG.uniform(0.02, 0.68, (2, 60))
CHANCES = RNG.dirichlet([1, 1, 1], (2, 60))
PETS, MAIL = np.array(["cat", "dog", "fox"]), np.array(["ham", "spam"])
C = [3.0, 3.5, 3.25, 3.0, 3.75]
LONG = pd.DataFrame({"model": ["a"] * 5 + ["b"] * 5, "fold": [1, 2, 3, 4, 5] * 2})
AUC = [roc_auc_score(Y, p) for p in (P, Q)]
BRIER = [brier_score_loss(Y, p) for p in (P, Q)]
CALLED = [np.mean(p > 0.5) for p in (P, Q)]
RIGHT = [np.mean((p > 0.5) == Y) for p in (P, Q)]


def rows(**columns):
    return pd.DataFrame({"id": IDS, **columns})


def folds(**columns):
    return pd.DataFrame({"fold": [1, 2, 3, 4, 5], **columns})


def pair(stem, make, parts=(P, Q)):
    return {f"{stem}_{name}": make(part) for name, part in zip("ab", parts, strict=True)}


def calls(p, names=(0, 1)):
    return np.where(p > 0.5, names[1], names[0])


def pets(chances, names=PETS):
    return rows(y=PETS[K], **dict(zip(names, chances.T, strict=True)))


def tasks(second="rmse"):
    first = LONG.assign(task="iris", metric="auc", result=np.divide(A + B, 10))
    return pd.concat([first, LONG.assign(task="houses", metric=second, result=A + B)])


def run(command, write, files, line):
    """Writes those of `files` that the command line names, and runs it."""
    arguments = shlex.split(line)
    for name, table in files.items():
        if any(fnmatch(f"{name}.csv", each.rpartition("=")[2]) for each in arguments):
            write(f"{name}.csv", table if isinstance(table, str) else table.to_csv(index=False))
    return command(*arguments, "--format", "json")


def assert_scores(outcome, expected):
    assert outcome.status == 0, outcome.err
    assert [model["score"] for model in outcome.report["models"]] == pytest.approx(list(expected))


def assert_refused(outcome, words):
    assert outcome.status == 2
    assert words in " ".join(outcome.err.split())


FILES = {
    "wide": rows(y=Y, pred_a=P, pred_b=Q),
    "features": rows(y=Y, age=IDS % 7, a=P, b=Q),
    "census": rows(y=Y, a=P, b=Q, **{"capital-loss": IDS % 7}),
    "numbered": rows(y=Y, xgb_0=P, lgb_0=Q),
    "losses": rows(y=Y, a_loss=P, b_loss=Q),
    "bleus": rows(y=Y, a_bleu=P, b_bleu=Q),
    "no_target": rows(a_loss=P, b_loss=Q),
    "mail": rows(y=MAIL[Y], a_pred=calls(P, MAIL), b_pred=calls(Q, MAIL)),
    "unsure": rows(y=MAIL[Y], a_pred=calls(P, MAIL), b_pred=np.where(K, MAIL[Y], "unsure")),
    "yes_no": rows(y=MAIL[Y], a_pred=calls(P, MAIL), b_pred=calls(Q, ["no", "yes"])),
    "lost": rows(y=Y, loss=Q),
    "text": rows(y=Y, text=MAIL[Y]),
    "rolled": pets(CHANCES[1]).assign(y=np.roll(PETS[K], 1)),
    "short": pets(CHANCES[1] * 0.8),
    "coded": pets(CHANCES[1], ["c0", "c1", "c2"]),
    "truth": rows(u=Y, v=K),
    "answers": rows(y=Y),
    "one_of_two": rows(u=Q, w=P),
    **pair("pets", pets, CHANCES),
    **pair("plain", lambda p: rows(pred=p)),
    **pair("mlr3", lambda p: rows(truth=Y, age=IDS % 7, response=p)),
    **pair("two", lambda p: rows(u=p, v=p)),
    **pair("both", lambda p: rows(y=Y, pred=p, loss=-np.log(np.where(Y, p, 1 - p)))),
    **pair("cars", lambda p: rows(model=PETS[K], y=Y, pred=p)),
    **pair("from_one", lambda p: rows(y=Y + 1, prob_2=p)),
    **pair("raw", lambda p: rows(y=Y, prediction_label=calls(p), prediction_score=p)),
    **pair("sure", lambda p: rows(y=Y, prediction_label=calls(p), prediction_score=np.maximum(p, 1 - p))),
    **pair("quiz", lambda p: rows(target=np.array(list("ABCD"))[IDS % 4], score=calls(p, "IC"))),
    **pair("marked", lambda p: rows(target=PETS[K], score=calls(p))),
    **pair("exam", lambda p: rows(target=calls(Y, ["fail", "pass"]), score=calls(p, ["fail", "pass"]))),
    **pair("percent", lambda cells: f"fold,mape\n{cells}", ["1,14.5%\n2,12.5%\n", "1,10.2\n2,11.5\n"]),
    "bare": folds(a=A, b=B, lgb_mae=C),
    "late": folds(a_lateness=A, b_lateness=B, cost=C),
    "opposed": folds(a_auc_mse=A, b_auc_mse=B),
    "uneven": folds(a_mse=A, b_mse=B, c_mse=C, a_mae=A, b_mae=B),
    "failed": folds(a=A, b=np.nan, c=np.nan),
    "single": folds(mse=A),
    "other": folds(mae=B),
    "measures": LONG.assign(u=B + A, v=A + B),
    "merged": LONG.assign(model=["a", "", "", "", "", "b", "", "", "", ""], mse=A + B),
    "melted": LONG.assign(mse=A + B, mae=C + A).melt(["model", "fold"]),
    "stages": LONG.assign(test_mse=C + A, val_mse=A + B).melt(["model", "fold"], var_name="metric"),
    "tasks": tasks(),
    "unknown": tasks("lateness"),
    "changed_a": tasks().query("model == 'a'"),
    "changed_b": tasks("mae").query("model == 'b'"),
    "averages": "model,fold,mse\na,1,1.5\na,2,2.5\na Average,,2.0\nb,1,2.5\nb,2,3.5\nb Average,,3.0\n",
    "across": "model,1,2\na,1.5,2.5\nb,2.5,3.5\n",
    "twice_across": "model,fold1,fold2,fold2\na,1.5,2,3\nb,2.5,3,4\n",
    "twice": "fold,a,a,b\n1,1,2,3\n2,3,4,5\n",
    "spreads": "dataset,a,b\niris,4.3 ± 0.6,4.2 ± 0.1\nwine,3.3 ± 0.2,3.1 ± 0.1\n",
    "crashed": "fold,a_mse,b_mse\n1,1.5,2\n2,2.5,3\nFold 3 crashed\n4,3,3.1\n",
    "unstarted": "| fold | a_mse | b_mse |\n|---|---|---|\n",
    "thousands": "fold;a;b\n1;987;1.234\n2;950;990\n",
    **pair("shares", str, ["0,81\n0,75\n0,9\n", "0,8\n0,7\n0,6\n"]),
    **pair("counted", str, ["1,30\n2,50\n3,40\n", "3,10\n2,20\n1,60\n"]),
    **pair("hundreds", str, ["104,25\n103,5\n104,75\n", "104,5\n103,25\n105,5\n"]),
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rows features.csv --metric auc -a a -b b", AUC),
        ("rows census.csv --metric brier", BRIER),
        ("rows mlr3_a.csv mlr3_b.csv --metric brier", BRIER),
        ("rows numbered.csv --metric auc", AUC),
        ("rows both_a.csv both_b.csv --metric auc", AUC),
        ("rows cars_a.csv cars_b.csv --metric auc", AUC),
        ("rows sure_a.csv sure_b.csv --metric auc --column prediction_score", AUC),
        ("rows plain_a.csv plain_b.csv --truth truth.csv --target u --metric auc", AUC),
        ("rows unsure.csv --metric accuracy", [RIGHT[0], 2 / 3]),
        ("rows exam_a.csv exam_b.csv --metric accuracy", RIGHT),
        ("rows quiz_a.csv quiz_b.csv --metric accuracy", CALLED),
        ("rows marked_a.csv marked_b.csv --metric accuracy", CALLED),
        ("rows losses.csv --metric mae", [P.mean(), Q.mean()]),
        ("rows bleus.csv", [P.mean(), Q.mean()]),
        ("rows pets_a.csv pets_b.csv --metric logloss --where y=cat", -np.log(CHANCES[:, K == 0, 0]).mean(1)),
        ("splits bare.csv --metric mse", [3.3, 4.2, 4.3]),
        ("splits late.csv --metric lateness --better lower --role cost=unused", [4.3, 4.2]),
        ("splits melted.csv --metric mae", [3.3, 4.3]),
        ("splits tasks.csv --where task=iris", [0.43, 0.42]),
        ("splits averages.csv", [2, 3]),
        ("splits across.csv --metric mse", [2, 3]),
        ("splits shares_a.csv shares_b.csv --metric mse", [0.82, 0.7]),
        ("splits counted_a.csv counted_b.csv --metric mse", [40, 30]),
    ],
)
def test_the_right_cells_are_scored(command, write, line, expected):
    assert_scores(run(command, write, FILES, line), expected)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rows pets_a.csv rolled.csv --metric accuracy", "target differs between pets_a.csv and rolled.csv"),
        ("rows pets_a.csv short.csv --metric logloss", "short.csv (cat, dog and fox) do not sum to 1"),
        ("rows pets_a.csv coded.csv --metric logloss", "do not match the target's classes"),
        ("rows pets_a.csv pets_b.csv --metric accuracy --threshold 0.3", "--threshold is for two classes"),
        ("rows yes_no.csv --metric accuracy", "predicts 'no' and 'yes'"),
        ("rows both_a.csv lost.csv --metric auc", "holds predictions, and lost.csv holds losses"),
        ("rows cars_a.csv text.csv --metric rmse", "text.csv has no column of predictions"),
        ("rows wide.csv --metric auc --threshold 0.4", "AUC uses no labels"),
        ("rows wide.csv --metric auc --positive 2", "--positive 2 is not a class"),
        ("rows wide.csv --metric aucc", "that it can compute are auc"),
        ("rows wide.csv --metric pinball@90", "needs a quantile between 0 and 1"),
        ("rows wide.csv --metric auc --metric brier --better higher", "which metric it is for"),
        ("rows wide.csv --metric auc -a a -b a", "both the baseline and a candidate"),
        ("rows wide.csv --metric auc --where z=1", "'z', which is not in wide.csv"),
        ("rows wide.csv --metric auc --where y=7", "Give --where one of 0 or 1"),
        ("rows two_a.csv two_b.csv --truth truth.csv --target u --target v --metric auc", "and v is not"),
        ("rows two_a.csv one_of_two.csv --truth truth.csv --target u --target v --metric mae", "each of u"),
        ("splits uneven.csv --metric auc --column a_mae --column b_mse", "has no auc"),
        ("splits single.csv other.csv --column mse", "'mse', which is not in other.csv"),
        ("splits single.csv single.csv --folds 5 --require better", "single.csv is read twice"),
        ("splits percent_a.csv percent_b.csv", "percent_b.csv seems to be in percent without them"),
        ("splits failed.csv --metric mse --drop-incomplete", "No split is left"),
        ("splits merged.csv", "lines with nothing in model"),
        ("splits changed_a.csv changed_b.csv", "rmse and mae"),
        ("splits tasks.csv --by task --by fold", "their scores cannot be averaged"),
        ("splits twice_across.csv --metric mse", "more than one column named fold2"),
        ("splits twice.csv --metric mse --column a --column b", "more than one column named a"),
        ("splits spreads.csv --metric mse", "holds only summaries"),
        ("splits crashed.csv --folds 4 --require better", "'Fold 3 crashed', which could be data"),
        ("splits unstarted.csv", "no lines of data"),
    ],
)
def test_values_that_cannot_be_compared_are_refused(command, write, line, words):
    assert_refused(run(command, write, FILES, line), words)


@pytest.mark.parametrize(
    ("line", "hint", "expected"),
    [
        ("rows from_one_a.csv from_one_b.csv --metric auc", "--positive 2", AUC),
        ("rows raw_a.csv raw_b.csv --metric auc", "--column prediction_score", AUC),
        ("splits opposed.csv", "--metric mse", [4.3, 4.2]),
        ("splits stages.csv", "--metric val_mse", [4.3, 4.2]),
        ("splits measures.csv --better lower", "--column v", [4.3, 4.2]),
        ("splits unknown.csv --better lower", "--metric lateness", [4.3, 4.2]),
        ("splits thousands.csv --metric mse", "--decimal ,", [968.5, 1112]),
        ("splits hundreds_a.csv hundreds_b.csv --metric mse", "--decimal ,", [312.5 / 3, 313.25 / 3]),
    ],
)
def test_the_suggested_flag_gives_the_right_scores(command, write, line, hint, expected):
    assert_refused(run(command, write, FILES, line), hint)
    assert_scores(run(command, write, FILES, f"{line} {hint}"), expected)


@pytest.mark.parametrize(
    ("line", "asked", "hint", "expected"),
    [
        ("rows mail.csv", "--metric auc", "--metric accuracy", RIGHT),
        ("rows wide.csv", "--metric rsq", "--metric r2", [r2_score(Y, p) for p in (P, Q)]),
        ("splits uneven.csv", "--metric mse --metric mae", "--metric mse", [3.3, 4.2, 4.3]),
    ],
)
def test_the_suggested_metric_gives_the_right_scores(command, write, line, asked, hint, expected):
    assert_refused(run(command, write, FILES, f"{line} {asked}"), hint)
    assert_scores(run(command, write, FILES, f"{line} {hint}"), expected)


def test_a_truth_beside_losses_is_refused_until_they_are_called_predictions(command, write):
    line = "rows no_target.csv --truth answers.csv"
    assert_refused(run(command, write, FILES, line), "--role a_loss=prediction --role b_loss=prediction")
    assert_scores(run(command, write, FILES, f"{line} --role '*_loss=prediction' --metric auc"), AUC)


def test_a_function_gets_labels_under_a_threshold_and_a_matrix_for_several_classes():
    cut = compare_rows(FILES["wide"], metric=lambda y, p: np.mean(y == p), better="higher", threshold=0.4)
    assert [model.score for model in cut.models] == pytest.approx([np.mean((p > 0.4) == Y) for p in (P, Q)])
    whole = compare_rows(*map(pets, CHANCES), metric=lambda y, p: -np.log(p[:, 2]).mean(), better="lower")
    assert [model.score for model in whole.models] == pytest.approx(-np.log(CHANCES[:, :, 2]).mean(1))


def test_eleven_classes_stored_as_text_are_refused_since_their_order_is_in_doubt():
    y, chances = IDS % 11, np.random.default_rng(0).dirichlet(np.ones(11), (2, 60))
    with refused("digits stored as text", "--classes 0,1,10,2", "--classes 0,1,2,3"):
        compare_rows(*chances, truth=y.astype(str), metric="logloss")
    result = compare_rows(*chances, truth=y, metric="logloss")
    assert [model.score for model in result.models] == pytest.approx([log_loss(y, p) for p in chances])


@pytest.mark.parametrize("second", ["rmse", "lateness_loss"])
def test_each_data_set_is_judged_in_the_direction_of_its_own_metric(second):
    segments = compare_splits(tasks(second).assign(acc=0.5)).comparisons[0].segments
    assert {each.value: each.gain for each in segments} == pytest.approx({"iris": -0.01, "houses": 0.1})


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ({"a MAE (kW)": A, "b MAE (kW)": B}, ["a", "b"]),
        ({"run1": A, "run2": B}, ["run1", "run2"]),
        ({"depth": [3, 5], "lr": 0.1, "fold1": A[:2], "fold2": B[:2]}, ["depth=3 lr=0.1", "depth=5 lr=0.1"]),
    ],
)
def test_models_are_named_by_what_tells_them_apart(table, names):
    assert [model.name for model in compare_splits(pd.DataFrame(table), metric="mae").models] == names


def test_a_gate_does_not_take_a_timing_for_a_model():
    assert_reads_as_a_and_b(
        compare_splits(folds(a=A, b=B, fit_time=C), metric="mse", folds=5, require="better")
    )


@pytest.mark.parametrize(
    "document",
    [
        list(zip(A, B, strict=True)),
        {"results": {"a": A, "b": B}},
        {"a": {"train_mse": C, "test_mse": A}, "b": {"train_mse": C, "test_mse": B}},
        {"a": folds(mse=A).to_dict("records"), "b": folds(mse=B)[::-1].to_dict("records")},
        {"a_mse": dict(zip("efghj", A, strict=True)), "b_mse": dict(zip("jhgfe", B[::-1], strict=True))},
    ],
    ids=["lines", "wrapped", "arrays by model", "records by model", "columns by split"],
)
def test_the_table_is_found_in_a_json_document(write, document):
    result = compare_splits(write("t.json", json.dumps(document)), metric="mse")
    assert_reads_as_a_and_b(result)


def test_a_json_list_for_each_model_needs_names(write):
    with refused("a list of lists with no names"):
        compare_splits(write("t.json", json.dumps([A, B])), metric="mse")
