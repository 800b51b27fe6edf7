"""Which lines are one unit, and which units go together: keys, truth, public ids, runs, times and logs."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits, track
from tests.read.test_values import (
    AUC,
    BRIER,
    IDS,
    PETS,
    C,
    K,
    P,
    Q,
    Y,
    assert_refused,
    assert_scores,
    folds,
    pair,
    rows,
    run,
)
from tests.support import A, B, losses, refused

ORDER = np.random.default_rng(1).permutation(60)
DAYS = pd.date_range("2024-01-25", periods=60)
TEXTS = np.array([f"text {number}" for number in range(60)])
USAGE = np.array(["Public", "Private", "Ignored"])[K]
MEANS = [P.mean(), Q.mean()]
WIDE, TRUTH = rows(a_loss=P, b_loss=Q), rows(y=Y)
SIX = pd.DataFrame({"a_mse": [*A, 4.3], "b_mse": [*B, 4.2]})
LOG = pd.DataFrame({"name": ["a", "b", "c"], "cv": [0.81, 0.82, 0.83], "lb": [0.8, 0.79, 0.84]})
SCORED = "rows guess_a.csv guess_b.csv --metric brier"


def brier(kept):
    return [np.mean((p - Y)[kept] ** 2) for p in (P, Q)]


def doubled(table):
    return pd.concat([table, table[:1]])


def seeds(scores, **columns):
    return pd.DataFrame({"seed": 10 + np.arange(len(scores)), "mse": scores, **columns})


def jackknife_se(groups):
    left_out = [np.mean((P - Q)[groups != group]) for group in np.unique(groups)]
    return np.std(left_out) * np.sqrt(len(left_out) - 1)


FILES = {
    "wide": WIDE,
    "no_ids": WIDE.drop(columns="id"),
    "blank_ids": WIDE.assign(id=np.where(IDS % 20, IDS, np.nan)),
    "repeated": doubled(WIDE),
    "passengers": doubled(WIDE).rename(columns={"id": "PassengerId"}),
    "wards": WIDE.assign(ward=np.where(K, IDS // 4, np.nan), city="Oslo", w=np.where(K, 1, -1)),
    "months": WIDE.assign(month=IDS % 12, when=PETS[K]),
    "undated": WIDE.assign(date=DAYS.where(K > 0)),
    **pair("loss", lambda p: rows(loss=p)),
    **pair("guess", lambda p: rows(pred=p)),
    **pair("shuffled", lambda p: rows(pred=p).assign(id=ORDER)),
    **pair("sales", lambda p: pd.DataFrame({"store": K, "date": DAYS[:20].repeat(3), "pred": p})),
    **pair("ward", lambda ward: rows(loss=P, ward=ward), [IDS // 4, IDS % 15]),
    **pair("usage", lambda on: rows(loss=P, Usage=np.where(on, "Public", "Private")), [K, Y]),
    **pair("old/part", lambda p: pd.DataFrame({"id": IDS[:30], "pred": p}), [P[:30], P[30:]]),
    **pair("new/part", lambda p: pd.DataFrame({"id": IDS[:30], "pred": p}), [Q[:30], Q[30:]]),
    **pair("again/run", lambda p: doubled(rows(loss=p))),
    "twice": doubled(rows(loss=Q)),
    "stacked": pd.concat([folds(metric="mse", value=A), doubled(folds(metric="mae", value=B))]),
    "ref": rows(loss=Q).rename(columns={"id": "ref"}).iloc[ORDER],
    "names": pd.DataFrame({"id": TEXTS[ORDER], "loss": P}),
    "bare": pd.DataFrame({"loss": Q}),
    "some": rows(pred=P)[K < 2],
    "truth": TRUTH,
    "truth_twice": doubled(TRUTH),
    "truth_short": TRUTH[2:],
    "truth_bare": TRUTH[["y"]],
    "truth_dates": pd.DataFrame({"date": DAYS[:20].repeat(3), "y": Y}),
    "truth_files": TRUTH.assign(id=np.tile(IDS[:30], 2), file=np.repeat(["a", "b"], 30)),
    "truth_named": TRUTH.rename(columns={"id": "PassengerId"}).iloc[ORDER],
    "truth_usage": TRUTH.assign(Usage=USAGE),
    "truth_hidden": TRUTH.assign(Usage=np.where(K, "Public", "Hidden")),
    "truth_pets": TRUTH.assign(usage=PETS[K], size=PETS[K], pet=PETS[K]),
    "listed": rows()[:20],
    "listed_twice": doubled(rows(Usage=USAGE)),
    "listed_otherwise": pd.DataFrame({"u": IDS, "v": IDS}),
    "bootstraps": SIX.assign(id=[f"Bootstrap{number}" for number in range(1, 7)]),
    "caret": SIX.assign(Resample=[f"Fold{fold}.Rep{rep}" for rep in (1, 2) for fold in (1, 2, 3)]),
    "refolded": SIX.assign(fold=[1, 2, 3] * 2),
    "reseeded": SIX.assign(seed=[1, 2, 3] * 2),
    "data_sets": SIX.assign(dataset=["iris"] * 3 + ["wine"] * 3),
    "folds": folds(a_mse=A, b_mse=B),
    "seeds": seeds(A, n=100),
    "gap": seeds([np.nan, *B[1:]]),
    "nothing": seeds([np.nan] * 5),
    "iris": seeds(B, dataset="iris"),
    "iris_wine": pd.concat([seeds(A, dataset="iris"), seeds(C, dataset="wine")]),
    "log": LOG,
    "log_local": LOG.drop(columns="lb"),
    "log_twice": LOG.assign(name=["a", "a", "b"]),
    "log_typo": LOG.assign(lb=[0.8, 0.79, "0.8?"]),
    "log_negated": LOG.assign(cv=-LOG.cv, lb=-LOG.lb),
    "log_files": LOG[:2].assign(name=["sub_guess_a.csv", "sub_guess_b.csv"]).drop(columns="cv"),
}
BY_FILE = "rows old='old/*.csv' new='new/*.csv' --metric brier --by file"
TRACKED = "guess_a.csv guess_b.csv --truth truth.csv --metric auc --public-size 30"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"{SCORED} --truth truth_named.csv", BRIER),
        (f"{SCORED} --truth truth_pets.csv", BRIER),
        (f"{SCORED} --truth truth_pets.csv --where pet=cat", brier(K == 0)),
        (f"{BY_FILE} --truth truth_files.csv", BRIER),
        ("rows sales_a.csv sales_b.csv --metric brier --truth truth_bare.csv", BRIER),
        ("rows some.csv guess_b.csv --metric brier --truth truth_usage.csv", brier(K < 2)),
        ("rows loss_a.csv ref.csv --id id --id ref", MEANS),
        ("splits data_sets.csv", [4.3, 4.2]),
        (f"track log_files.csv {TRACKED}", AUC),
    ],
)
def test_the_right_lines_are_scored(command, write, line, expected):
    assert_scores(run(command, write, FILES, line), expected)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rows loss_a.csv twice.csv", "twice.csv has more than one line for id 100"),
        ("splits a=stacked.csv b=stacked.csv", "more than one line for split 1"),
        ("rows blank_ids.csv", "nothing in id on data lines 1, 21 and 41"),
        ("rows loss_a.csv ref.csv --id id", "'id', which is not in ref.csv"),
        ("rows a=loss_a.csv a=loss_a.csv b=loss_b.csv", "loss_a.csv is given twice for a"),
        ("rows a='again/*.csv' b=loss_b.csv", "more than one line for id 100"),
        (f"{SCORED} --truth truth_twice.csv", "truth_twice.csv has more than one line for id 100"),
        (f"{BY_FILE} --truth truth.csv", "Add a column named file"),
        ("rows sales_a.csv sales_b.csv --metric brier --truth truth_dates.csv", "'store', which is not in"),
        ("rows usage_a.csv usage_b.csv", "disagree on which rows are public"),
        ("rows wide.csv --public-ids listed_twice.csv", "listed_twice.csv has more than one line for id"),
        ("rows wide.csv --public-ids listed_otherwise.csv", "'id', which is not in listed_otherwise.csv"),
        ("rows no_ids.csv --public-ids listed.csv", "the ids in listed.csv cannot be found"),
        ("rows wards.csv --group ward", "nothing in ward on data lines 3, 6"),
        ("rows wards.csv --group city", "needs two groups or more"),
        ("rows ward_a.csv ward_b.csv --group ward", "different groups of ward"),
        ("rows wards.csv --weight w", "has -1 in w for ids 102, 105"),
        ("rows undated.csv --blocks 5", "nothing in date on data lines 3, 6"),
        ("rows months.csv --blocks 20", "more than the 12 values of month"),
        ("rows months.csv --role when=time", "no times that can be put in order"),
        ("splits refolded.csv --id fold", "more than one line for splits 1, 2 and 3"),
        ("splits seeds.csv iris.csv --runs --weight n", "no --weight"),
        ("splits seeds.csv gap.csv --runs --drop-incomplete --require better", "only where it worked"),
        ("splits seeds.csv nothing.csv --runs --drop-incomplete --metric mse", "has no run with a value"),
        ("splits iris_wine.csv iris.csv --runs", "Only one of iris_wine and iris has runs for wine"),
        ("splits iris_wine.csv seeds.csv --runs", "seeds.csv has no column dataset"),
        ("splits log.csv --metric auc", "Use `cvcompare track`"),
        ("track log_local.csv --metric auc", "no column of public scores"),
        ("track log_twice.csv --metric auc", "more than one line for a."),
        ("track log_typo.csv --metric auc", "'0.8?' in lb for c"),
        ("track log_negated.csv --metric rmse", "-0.81, which RMSE cannot take"),
        (f"track log.csv {TRACKED}", "No file is named after a line of the log"),
    ],
)
def test_lines_that_make_no_units_are_refused(command, write, line, words):
    assert_refused(run(command, write, FILES, line), words)


@pytest.mark.parametrize(
    ("line", "hint", "expected"),
    [
        (f"{SCORED} --truth truth_short.csv", "--drop-incomplete", brier(slice(2, None))),
        (f"{SCORED} --truth truth_hidden.csv", "--role Usage=unused", BRIER),
        ("rows shuffled_a.csv shuffled_b.csv --metric brier --truth truth_bare.csv", "--by-position", BRIER),
        ("rows names.csv bare.csv", "--by-position", MEANS),
        ("rows repeated.csv --id id", "--group id", doubled(WIDE)[["a_loss", "b_loss"]].mean()),
        ("rows passengers.csv", "--group PassengerId", doubled(WIDE)[["a_loss", "b_loss"]].mean()),
        ("splits reseeded.csv", "--by-position", [4.3, 4.2]),
        ("splits folds.csv --runs", "--role fold=run", [4.3, 4.2]),
        ("splits seeds.csv gap.csv --runs", "--drop-incomplete", [4.3, np.mean(B[1:])]),
    ],
)
def test_the_suggested_flag_gives_the_right_scores(command, write, line, hint, expected):
    assert_refused(run(command, write, FILES, line), hint)
    assert_scores(run(command, write, FILES, f"{line} {hint}"), expected)


@pytest.mark.parametrize(
    ("name", "hint", "held_out"),
    [("bootstraps", "--test-fraction 0.368", 0.368), ("caret", "--folds 3", 1 / 3)],
)
def test_the_labels_of_the_splits_correct_the_folds(command, write, name, hint, held_out):
    assert_refused(run(command, write, FILES, f"splits {name}.csv --folds 6"), hint)
    test = run(command, write, FILES, f"splits {name}.csv {hint}").report["comparisons"][0]["test"]
    variance = (SIX.a_mse - SIX.b_mse).var() * (1 / 6 + held_out / (1 - held_out))
    assert test["se"] == pytest.approx(np.sqrt(variance))


@pytest.mark.parametrize(
    ("a", "b", "key"),
    [
        ({"loss": P, "sentence": TEXTS}, {"loss": Q[ORDER], "sentence": TEXTS[ORDER]}, ("sentence",)),
        ({"loss": P, "reply": TEXTS}, {"loss": Q, "reply": np.char.add(TEXTS, "!")}, ()),
        ({"id": IDS, "loss": P}, {"uid": IDS[ORDER], "loss": Q[ORDER]}, ("id",)),
        ({"id": TEXTS, "loss": P}, {"loss": Q}, ()),
        ({"task_id": TEXTS, "loss": P}, {"task_id": TEXTS[ORDER], "loss": Q[ORDER]}, ("task_id",)),
    ],
    ids=["shared text", "each model's own text", "two names for the id", "ids in order in one", "problems"],
)
def test_rows_pair_on_what_the_inputs_share(a, b, key):
    result = compare_rows(pd.DataFrame(a), pd.DataFrame(b))
    assert result.paired_by == key
    assert result.comparisons[0].paired_se == pytest.approx(pd.Series(P - Q).sem())


@pytest.mark.parametrize(
    ("first", "options", "kept"),
    [(0, {"where": "half=1"}, Y == 1), (2, {"drop_incomplete": True}, IDS > 101)],
)
def test_a_public_id_may_be_of_a_row_that_was_left_out(first, options, kept):
    result = compare_rows(rows(loss=P, half=Y)[first:], rows(loss=Q, half=Y), public_ids=IDS[:20], **options)
    assert result.comparisons[0].public.gain == pytest.approx((P - Q)[kept & (IDS < 120)].mean())


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%m/%d/%y"])
@pytest.mark.parametrize("days", [DAYS, pd.date_range("2024-03-01", periods=12).repeat(5)], ids=["60", "12"])
def test_blocks_follow_the_dates_however_they_are_spelled(days, spelling):
    result = compare_rows(WIDE.assign(date=days.strftime(spelling)).iloc[ORDER], blocks=4)
    assert result.comparisons[0].test.se == pytest.approx(jackknife_se(np.arange(60) // 15))


def test_a_row_with_no_patient_stands_alone():
    shared = P + np.repeat(Q[:15] * 9, 4)
    blank, own = (losses(shared, Q, {"patient": np.where(K, IDS // 4, alone)}) for alone in (np.nan, IDS))
    checks = [{each.name: each.low for each in result.comparisons[0].checks} for result in (blank, own)]
    assert checks[0]["structure"] == pytest.approx(checks[1]["structure"])


def test_many_tasks_are_groups_and_no_segments():
    result = compare_rows(WIDE.drop(columns="id").assign(task=TEXTS[IDS // 3]))
    assert {column.name: column.role for column in result.reading[0].columns}["task"] == "group"


def test_data_sets_may_be_the_groups():
    result = losses(P, Q, {"dataset": TEXTS[IDS // 5]}, group="dataset")
    assert result.comparisons[0].test.se == pytest.approx(jackknife_se(IDS // 5))


@pytest.mark.parametrize("age", [np.where(IDS % 20, P * 100, np.nan), 1 + P / 1e4], ids=["gaps", "close"])
def test_a_number_is_cut_into_fifths_with_names_of_their_own(age):
    segments = losses(P, Q, {"age": age}, by="age").comparisons[0].segments
    expected = pd.Series(P - Q).groupby(pd.qcut(age, 5).codes).mean()
    assert sorted({each.value: each.gain for each in segments}.values()) == pytest.approx(sorted(expected))


def test_a_segment_from_the_truth_takes_the_place_of_the_data_sets():
    models = [rows(pred=p, dataset=PETS[K]) for p in (P, Q)]
    result = compare_rows(*models, truth=TRUTH.assign(half=IDS // 130), metric="brier", by="half")
    found = {each.value: each.gain for each in result.comparisons[0].segments}
    assert found == pytest.approx({str(half): np.subtract(*brier(half == IDS // 130)) for half in (0, 1)})


def test_runs_may_be_a_list_of_arrays_or_the_run_ids_of_a_long_table():
    runs = {"a": [P, P + 0.2], "b": [Q, Q + 0.4]}
    parts = [
        rows(model=name, run_id=f"{name}{at}", loss=own[at]) for name, own in runs.items() for at in (0, 1)
    ]
    for given in (runs, pd.concat(parts)):
        models = compare_rows(given, better="lower").models
        assert [(each.runs, each.score - mean) for each, mean in zip(models, MEANS, strict=True)] == [
            (2, pytest.approx(0.1)),
            (2, pytest.approx(0.2)),
        ]


def test_seeds_that_cover_different_rows_are_repeats_of_those_rows():
    result = compare_rows(pd.concat([WIDE.assign(seed=0), WIDE[:40].assign(seed=1)]))
    assert (result.design.groups, result.models[0].runs) == (60, 1)
    assert result.comparisons[0].gain == pytest.approx(np.mean([*(P - Q), *(P - Q)[:40]]))


def test_runs_are_compared_within_each_data_set():
    other = pd.concat([seeds(A[:3], dataset="wine"), FILES["iris"]])
    segments = compare_splits(FILES["iris_wine"], other, runs=True).comparisons[0].segments
    assert {each.value: each.gain for each in segments} == pytest.approx({"iris": 0.1, "wine": -0.7})


def test_a_log_needs_no_names_and_may_await_a_score(write):
    result = track(write("log.csv", "cv,lb\n0.81,0.8\n0.82,0.79\n0.83,pending\n"), metric="auc")
    found = [(each.name, each.public) for each in result.track.submissions]
    assert found == [("line 1", 0.8), ("line 2", 0.79), ("line 3", None)]


@pytest.mark.parametrize("choice", [{"metric": "auc"}, {"role": "cv_logloss=unused"}])
def test_a_log_with_two_local_scores_needs_a_choice(choice):
    log = LOG.rename(columns={"cv": "cv_auc"}).assign(cv_logloss=[0.3, 0.2, 0.1])
    with refused("cv_auc and cv_logloss", "--metric", "--role cv_auc=unused"):
        track(log)
    assert [each.local for each in track(log, **choice).track.submissions] == list(LOG.cv)
