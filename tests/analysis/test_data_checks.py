"""Each check on the data stops with cause, goes on with --allow, and is silent on an honest look-alike."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits, track
from cvcompare.findings import CODES
from tests.support import codes, offered, refused

RNG = np.random.default_rng(21)
ROWS = np.arange(60)
U, V, W = RNG.uniform(0.2, 0.9, (3, 60))
Y = RNG.uniform(10, 30, 60)
CLASSES = ROWS % 3
FIFTH = ROWS % 5 == 0
TASKS = ["music", "film", "optics", "botany", "law"]


def rows(metric=None, options=None, **columns):
    return partial(compare_rows, pd.DataFrame({"id": ROWS, **columns}), metric=metric, **options or {})


def losses(options=None, **columns):
    return rows(options=options, **{"old_loss": U, "new_loss": V, **columns})


def splits(old, new, metric, names=None, **options):
    table = pd.DataFrame({"site" if names else "fold": names or range(len(old)), "old": old, "new": new})
    return partial(compare_splits, table, metric=metric, **options)


def judged(old, new, scores=U, **options):
    models = {"old": pd.DataFrame({"score": scores, **old}), "new": pd.DataFrame({"score": V, **new})}
    return partial(compare_rows, models, better="higher", **options)


def scored(old, new=V * 9):
    return rows(old_score=old, new_score=new, options={"better": "higher"})


def against(truth, **options):
    table = pd.DataFrame({"id": ROWS, "old_pred": Y + U, "new_pred": Y - V})
    return partial(compare_rows, table, truth=pd.DataFrame(truth), metric="mae", **options)


def logged(local, public=(0.53, 0.51, 0.55), names="abc", metric="rmse"):
    return partial(track, pd.DataFrame({"name": [*names], "cv": local, "lb": public}), metric=metric)


def with_files(local):
    log = pd.DataFrame({"name": ["old", "new"], "cv": local, "lb": [0.6, 0.5]})
    return partial(track, log, pd.DataFrame({"old_mae": U, "new_mae": V}), public_size=500)


def keras(**options):
    files = [pd.DataFrame({"fold": range(5), "accuracy": a[:5], "val_accuracy": a[5:10]}) for a in (U, V)]
    return partial(compare_splits, *files, metric="accuracy", **options)


def stages(first, second, **options):
    return losses(options, part=np.where(FIFTH, first, second))


def runs(old, new, **options):
    return partial(compare_rows, {"old": old, "new": new}, metric="loss", **options)


def words(marked, other):
    return np.where(FIFTH, marked, other)


def with_mean(values, off=0.0):
    return [np.mean(values[:4]) + off, *values[:4]]


BLOCK = ROWS >= 12
TRUTH = pd.DataFrame({"id": ROWS, "target": Y})
GUESS = pd.DataFrame({"id": ROWS, "pred": Y + U})
STOPS = {  # The code and the case: what stops, and an honest look-alike.
    "mixed-stages: valid and test": (stages("valid", "test"), stages("dev", "val")),
    "mixed-stages: --by with train": (stages("train", "test", by="part"), stages("val", "test", by="part")),
    "mixed-stages: --where": (stages("train", "test"), stages("train", "test", where="part!=train")),
    "mixed-stages: is_train": (losses(is_train=FIFTH), losses(is_train=False)),
    "mixed-stages: the truth": (
        against({"id": ROWS, "kind": words("train", "test"), "y": Y, "p": U, "q": U, "r": U}),
        against({"id": range(70), "kind": ["test"] * 60 + ["train"] * 10, "y": np.resize(Y, 70)}),
    ),
    "mixed-stages: Keras": (keras(), keras(column="accuracy")),
    "failed-rows: a judge": (
        judged({"judge_failed": FIFTH}, {"judge_failed": False}),
        judged({"judge_failed": FIFTH}, {"judge_failed": FIFTH}),
    ),
    "failed-rows: a status": (
        judged({"status": words("TIMED_OUT", "ok")}, {}),
        judged({"status": words("fail", "pass")}, {}, scores=1.0 - FIFTH),
    ),
    "failed-rows: messages": (judged({"error": words("rate limit", "")}, {}), judged({"error": "None"}, {})),
    "failed-rows: another metric": (
        judged({"parse_error": FIFTH}, {}),
        judged({"abs_error": ["oops", *map(str, W[1:])]}, {}, metric="score"),
    ),
    "failed-rows: a wide table": (
        losses(new_status=words("error", "ok")),
        losses(state=words("error", "ok")),
    ),
    "placeholder: -999": (scored(words(-999, U)), scored(words(-999, U * 4000 - 900))),
    "placeholder: -1": (scored(words(-1, U * 9)), scored(words(-1, ROWS % 2), ROWS % 2)),
    "placeholder: -1 beside 0": (scored(words(-1, 1 + ROWS % 4)), scored(words(-1, ROWS % 4))),
    "placeholder: a target": (
        rows("mae", y=words(9999, Y), old=Y + U, new=Y - V),
        rows("mae", y=words(9999, Y), old=words(9000, Y + U), new=words(9990, Y - V)),
    ),
    "placeholder: a class": (
        rows("accuracy", y=words(-100, CLASSES), old=CLASSES, new=CLASSES[::-1]),
        rows("accuracy", y=words(-1, CLASSES), old=words(-1, CLASSES), new=CLASSES[::-1]),
    ),
    "placeholder: one of two classes": (
        rows("accuracy", y=words(-1, 1 + ROWS % 2), old=1, new=1 + ROWS % 2),
        rows("accuracy", y=words(-1, 1), old=1, new=1),
    ),
    "unscored: a loss": (
        splits(U[:5], [0] * 5, "neg_rmse", better="higher"),
        splits(U[:5], [0, 0, 0, 0, 1], "rmse"),
    ),
    "unscored: a block": (
        rows("mae", y=Y, old=BLOCK * (Y + U), new=BLOCK * (Y - V)),
        rows("mae", y=BLOCK * Y, old=BLOCK * (Y + U), new=BLOCK * (Y - V)),
    ),
    "unscored: a log": (logged([0.5, 0.4, 0]), logged([0.5, 0.4, 0], metric="wer")),
    "unlike-units: a share": (splits(U[:5], V[:5] * 100, "auc"), splits(U[:5] + 0.9, V[:5], "auc")),
    "unlike-units: WER": (
        splits(U[:5] * 50, V[:5], "wer", better="lower"),
        splits(U[:5] * 50, V[:5], "rmse"),
    ),
    "unlike-units: unknown": (
        splits(U[:5] * 50, V[:5], "grade", better="higher"),
        splits(U[:5] * 50, V[:5], "cost", better="lower"),
    ),
    "unlike-units: typed": (
        losses({"public_size": 400, "public_scores": ["55", "52"]}),
        losses({"public_size": 400, "public_scores": ["5.5", "5.2"]}),
    ),
    "unlike-units: a log": (logged([53, 52, 56]), logged([0.9, 0.8, 0.7])),
    "wrong-scale: a log": (rows("rmse", y=Y, old=Y + U, new=np.log(Y)), rows("rmse", y=Y, old=Y + U, new=1)),
    "wrong-scale: a quantile": (
        rows("r2", y=Y, old=Y + U, new=Y * 9),
        rows("pinball@0.99", y=Y, old=Y + U, new=Y * 9),
    ),
    "copies: folds": (
        splits(np.tile(U[:5], 3), np.tile(V[:5], 3), "auc", folds=5),
        splits(np.tile(U[:5], 3), np.tile(V[:5], 3), "auc"),
    ),
    "copies: out of order": (
        splits(U[:10].repeat(2), V[:10].repeat(2), "auc", folds=5),
        splits(U[:5].repeat(2), V[:5].repeat(2), "auc", folds=5),
    ),
    "copies: rows": (
        losses(old_loss=np.tile(U[:30], 2), new_loss=np.tile(V[:30], 2)),
        losses(old_loss=np.tile(U[:20], 3), new_loss=np.tile(V[:20], 3)),
    ),
    "copies: a target with no ids": (
        partial(compare_rows, {"a": U, "b": V}, truth=np.tile(W[:20], 3), metric="mae"),
        rows("mae", y=np.tile(W[:20], 3), a=U, b=V),
    ),
    "summary-line: a word": (
        splits(U[:6], V[:6], "auc", [*TASKS, "Avg. (5)"]),
        splits(U[:6], V[:6], "auc", [*TASKS, "total_text"]),
    ),
    "summary-line: said to be a split": (
        splits(U[:6], V[:6], "auc", [*TASKS, "all"]),
        splits(U[:6], V[:6], "auc", [*TASKS, "all"], role="site=split"),
    ),
    "summary-line: a suite": (
        splits(with_mean(U), with_mean(V), "auc", TASKS),
        splits(with_mean(U), with_mean(V, 0.02), "auc", TASKS),
    ),
    "summary-line: the last row": (
        losses(id=[*map("k{}".format, range(59)), "Total"]),
        losses(id=["Total", *map("k{}".format, range(59))]),
    ),
    "summary-line: a log": (
        logged([0.5, 0.4, 0.45], [0.5, 0.6, 0.55], ["a", "b", "Mean"]),
        logged([0.5, 0.4, 0.35], [0.5, 0.6, 0.45], ["a", "b", "Mean"]),
    ),
    "same-input: the truth": (
        partial(compare_rows, GUESS, TRUTH, truth=TRUTH, metric="mae"),
        partial(compare_rows, GUESS, TRUTH.assign(target=Y + V), truth=TRUTH, metric="mae"),
    ),
    "same-input: a gate": (runs(U, U, require="not-worse"), runs(U, U)),
    "same-input: runs": (runs([U, V], [V, W]), runs([U, V], [V + 0.1, W])),
    "log-disagrees: another metric": (with_files([0.3, 0.3]), with_files([U.mean() * 1.2, V.mean()])),
    "worse-than-constant: another order": (
        against({"y": Y[::-1]}, require="better"),
        against({"y": Y}, require="better"),
    ),
}


@pytest.mark.parametrize("case", STOPS)
def test_it_stops_until_allowed_and_passes_an_honest_look_alike(case):
    code, (faulty, honest) = case.partition(":")[0], STOPS[case]
    assert offered(faulty)[-1] == f"--allow {code}"
    assert offered(faulty, allow=[other for other in CODES if other != code])[-1] == f"--allow {code}"
    assert code in codes(faulty(allow=code))
    assert code not in codes(honest())


def test_every_code_has_a_case():
    assert {case.partition(":")[0] for case in STOPS} == set(CODES)


CAUTIONS = {
    "unscored: a score": (splits([0.8, 0.7], [0, 0], "auc"), splits([0.8, 0.7], [0, 0.1], "auc")),
    "unscored: an error rate": (splits([0.8, 0.7], [0, 0], "wer"), splits([0.8, 0.7], [0, 0.1], "wer")),
    "unscored: scattered rows": (
        rows("mae", y=Y, old=~FIFTH * (Y + U), new=~FIFTH * (Y - V)),
        rows("mae", y=Y, old=~FIFTH * (Y + U), new=Y - V),
    ),
    "hard-labels: beside scores": (
        rows("auc", y=FIFTH, old=ROWS % 2, new=U),
        rows("auc", y=FIFTH, old=0, new=U),
    ),
    "copies: runs": (runs([U, U.copy()], [V, W]), runs([U, U + 0.1], [V, W])),
    "worse-than-constant: with ids": (
        against({"id": ROWS, "y": Y[::-1]}, require="better"),
        against({"y": Y}),
    ),
}


@pytest.mark.parametrize("case", CAUTIONS)
def test_what_honest_files_give_too_is_only_a_caution(case):
    code, (doubtful, plain) = case.partition(":")[0], CAUTIONS[case]
    assert code in codes(doubtful())
    assert code not in codes(plain())


def test_the_choice_that_leaves_out_a_placeholder_gives_the_score_without_it():
    faulty = STOPS["placeholder: a class"][0]
    assert offered(faulty)[0] == "--where y!=-100"
    assert faulty(where="y!=-100").models[0].score == 1


def test_failed_lines_with_no_value_may_be_dropped():
    dropping = judged({"status": words("error", "ok")}, {}, scores=words(np.nan, U))
    assert dropping(drop_incomplete=True).comparisons[0].n == 48


def test_explain_says_that_the_data_would_stop():
    assert STOPS["placeholder: -1"][0](explain=True).choices[0].flags == ["--allow", "placeholder"]


def test_allow_takes_only_known_codes():
    with refused("'copies'", "not 'copy'"):
        losses()(allow="copy")


def test_no_direction_is_offered_for_signed_errors():
    assert offered(rows(old_error=U - 0.5, new_error=V - 0.5)) == []


def test_each_class_is_a_segment_and_a_macro_average_within_one_is_refused():
    by_class = partial(rows, y=ROWS % 30, old=ROWS % 30, new=ROWS // 2, options={"by": "y"})
    assert len(by_class("accuracy")().comparisons[0].segments) == 30
    for metric in ("f1_macro", "kappa", "r2"):
        with refused("within one value of y"):
            by_class(metric)()


def test_a_segment_with_no_value_says_why():
    gate = {"by": "site", "require": "not-worse", "margin": 0.1}
    result = rows(
        "auc", y=BLOCK * ROWS % 2, old=U, new=V, site=np.where(BLOCK, "north", "isle"), options=gate
    )()
    reasons = {each.value: each.undefined for each in result.comparisons[0].segments}
    assert reasons == {"north": None, "isle": "the target has only one class"}
    assert "the target has only one class" in " ".join(repr(result).split())


def test_a_bare_column_that_is_unlike_the_others_may_be_left_out_and_gets_no_direction():
    table = pd.DataFrame(
        {"site": TASKS, "old": U[:5], "new": V[:5], "did": U[5:10] * 9e3, "log_n": W[:5] + 9}
    )
    assert offered(compare_splits, table, metric="auc") == ["--role did=unused"]
    assert offered(compare_splits, table, metric="auc", role="did=unused")[0] == "--role log_n=unused"
