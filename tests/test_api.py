"""The Python API's inputs and result."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error

from cvcompare import compare_rows, compare_splits, power, track
from tests.support import A, B, assert_reads_as_a_and_b, refused, story

INPUTS = {
    "two lists": (A, B),
    "an array and a tuple": (np.array(A), tuple(B)),
    "two Series": (pd.Series(A), pd.Series(B, dtype="Float64")),
    "a list of Series": ([pd.Series(A), pd.Series(B)],),
    "a matrix": (np.column_stack([A, B]),),
    "a dict of models": ({"a": A, "b": pd.Series(B)},),
    "a dict of columns": ({"fold": range(5), "a": A, "b": B},),
    "a path and a frame": (
        {"a": story("reversal")[0], "b": pd.DataFrame({"split": range(5, 0, -1), "mse": B[::-1]})},
    ),
    "a frame with an index": (pd.DataFrame({"a": A, "b": B}, pd.Index(list("vwxyz"), name="fold")),),
    "a list of records": ([{"a": a, "b": b} for a, b in zip(A, B, strict=True)],),
}


@pytest.mark.parametrize("case", INPUTS)
def test_inputs(case):
    assert_reads_as_a_and_b(compare_splits(*INPUTS[case], metric="mse"))


def test_the_callers_arrays_are_left_alone():
    a, b = np.array(A), np.array(B)
    compare_rows(a, b, metric="mse", public_ids=[1, 0, 0, 1, 0])
    assert (a.tolist(), b.tolist()) == (A, B)


def test_a_mask_marks_the_public_rows():
    found = compare_rows(A, B, metric="mse", public_ids=np.arange(5) == 4).comparisons[0]
    assert found.public.gain == pytest.approx(1.2)


def test_the_result_is_what_the_command_prints(command):
    result = compare_splits(*story("reversal"), folds=5)
    arguments = ["splits", *story("reversal"), "--folds", 5]
    assert result.to_dict() == command(*arguments, "--format", "json").report
    assert repr(result) + "\n" == command(*arguments).out
    assert result.to_markdown() == command(*arguments, "--format", "markdown").out
    assert result.to_latex() == command(*arguments, "--format", "latex").out
    assert result.to_frame().loc[0, "test.p"] == result.comparisons[0].test.p
    assert "<td" in result._repr_html_()


def test_bad_calls():
    with pytest.raises(TypeError, match="folds"):
        compare_rows(A, B, folds=5)
    with refused("--better"):
        compare_splits(A, B, better="up")
    with refused("--independent"):
        compare_splits(A, B, independent="false")
    with refused("lines or the columns"):
        compare_splits([A, B], metric="mse")
    with refused("is a set"):
        compare_splits(set(A), set(B), metric="mse")
    with refused("is a float"):
        compare_splits(0.5, 0.6)
    with refused("nothing to compare"):
        compare_splits()


def _sales():
    rng = np.random.default_rng(0)
    y, zone, till = rng.normal(10, 2, 300), rng.integers(12, size=300), rng.integers(15, size=300)
    old, new = y + rng.normal(size=(2, 300)) + rng.normal(size=12)[zone] * [[1], [0]]
    return pd.DataFrame({"y": y, "old_pred": old, "new_pred": new, "zone": zone, "till": till, "w": 1 + till})


SALES = _sales()


def sales(**keywords):
    return compare_rows(SALES, **{"metric": "mae"} | keywords)


BOTH = ["zone", "till"]
ARRAYS = {
    "group, an array": ("group", SALES.zone.to_numpy(), "zone"),
    "group, a list of labels": ("group", [f"z{zone}" for zone in SALES.zone], "zone"),
    "group, a frame": ("group", SALES[BOTH], BOTH),
    "group, a list of arrays": ("group", [SALES.zone.to_numpy(), SALES.till.to_numpy()], BOTH),
    "group, a name and an array": ("group", ["zone", SALES.till.to_numpy()], BOTH),
    "by, a frame": ("by", SALES[BOTH], BOTH),
    "by, a dict": ("by", {"a": SALES.zone, "b": SALES.till}, BOTH),
    "weight, a Series": ("weight", SALES.w, "w"),
    "fold, an array": ("fold", SALES.zone.to_numpy(), "zone"),
}


@pytest.mark.parametrize("case", ARRAYS)
def test_arrays_act_as_the_columns_that_hold_them(case):
    def figures(**keywords):
        found = sales(**keywords).comparisons[0]
        return [found.test.se, *(c.low for c in found.checks), *(s.gain for s in found.segments or ())]

    keyword, arrays, names = ARRAYS[case]
    assert figures(**{keyword: arrays}) == pytest.approx(figures(**{keyword: names}))
    assert figures(**{keyword: arrays}) != figures()


def test_bins_are_named_as_pandas_prints_them():
    segments = sales(by=pd.cut(SALES.y, [0, 10, 20])).comparisons[0].segments
    assert {segment.value for segment in segments} == {"(0, 10]", "(10, 20]"}


def test_a_function_is_a_metric():
    result = sales(metric=mean_absolute_error, better="lower", draws=10)
    assert result.comparisons[0].gain == pytest.approx(sales().comparisons[0].gain)
    assert result.comparisons[0].test.method == "bootstrap"


def test_roles_show_in_the_reading():
    columns = sales(role={"zone": "group", "t*": "unused"}, explain=True).reading[0].columns
    assert {c.name: c.role for c in columns if c.name in BOTH} == {"zone": "group", "till": "unused"}


def test_each_further_metric_is_a_result_of_its_own():
    further, alone = sales(metric=["mae", "rmse"]).other_metrics[0], sales(metric="rmse")
    assert (further.to_dict(), repr(further)) == (alone.to_dict(), repr(alone))


def test_a_plot_shows_in_a_notebook_that_has_not_loaded_pyplot():
    assert sales().plot()._repr_png_().startswith(b"\x89PNG")


AMBIGUOUS = {
    "two lambdas": ({"metric": [lambda y, p: 1, lambda y, p: 2], "better": "lower"}, "called lambda"),
    "one name in two files": ({"metric": ["a.py:score", "b.py:score"]}, "called score"),
    "a dict of metrics": ({"metric": {"mae": mean_absolute_error}}, "not a dict"),
    "a matrix of groups": ({"group": SALES[BOTH].to_numpy()}, "several columns"),
    "nested lists of segments": ({"by": SALES[BOTH].to_numpy().tolist()}, "several columns"),
    "two columns of weights": ({"weight": SALES[["w", "till"]]}, "2 columns"),
    "two roles for a column": ({"role": ["zone=group", "zone=unused"]}, "both group and unused"),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_no_part_of_a_keyword_is_dropped(case):
    keywords, words = AMBIGUOUS[case]
    with refused(words):
        sales(**keywords)


def test_power_needs_a_size():
    with refused("sizes is empty"):
        power(SALES, metric="mae", sizes=[])


IDLE = {"clip": 0.01, "positive": 1, "draws": 50, "seed": 0}


@pytest.mark.parametrize("keyword", IDLE)
def test_a_flag_that_the_metric_has_no_use_for_is_noted(keyword):
    assert f"--{keyword} changed nothing here." in sales(**{keyword: IDLE[keyword]}).notes


def test_flags_that_are_used_are_not_noted():
    labels = {"a": [0.2, 0.6, 0.9, 0.4], "b": [0.1, 0.7, 0.8, 0.3]}
    results = [
        compare_rows(
            labels, truth=[0, 1, 1, 0], metric=["logloss", "f1"], clip=0.1, positive=1, threshold=0.3
        ),
        sales(metric="medae", draws=10, seed=1, role={"zone": "group"}),
    ]
    assert not [note for result in results for note in result.notes if "changed nothing" in note]


def test_a_role_that_splits_have_no_use_for_is_noted():
    table = {"fold": range(5), "a_mse": A, "b_mse": B, "site": list("xxyyz")}
    assert "--role site=group changed nothing here." in compare_splits(table, role={"site": "group"}).notes


OF_ROWS = {"truth": [0, 1], "weight": "cv", "blocks": 3, "threshold": 0.3, "drop_incomplete": True}


@pytest.mark.parametrize("keyword", OF_ROWS)
def test_a_log_alone_takes_no_flag_for_rows(keyword):
    log, given = {"name": ["a", "b"], "cv": [0.8, 0.9], "lb": [0.7, 0.8]}, {keyword: OF_ROWS[keyword]}
    with refused("only a log", keyword.replace("_", "-")):
        track(log, metric="auc", **given)
    assert track(log, metric="auc", explain=True, **given).cautions[0].code == "refused"
