"""Every flag binds or is refused, and a gate guesses nothing."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits
from tests.support import A, B, offered, refused

FOLDS = [1, 2, 3, 4, 5]
GATE = {"folds": 5, "require": "better"}
LOW, HIGH = [0.80, 0.81, 0.79, 0.80, 0.82], [0.85, 0.87, 0.85, 0.84, 0.87]
DAYS = pd.DataFrame(
    {
        "id": range(6),
        "country": ["DE", "IS", "", "DE", "US", "IS"],
        "age": [9, 30, 31, None, 100, 45],
        "date": ["2024-02-19", "2024-02-20T13:00", "2024-02-21", "", "2024-03-01", "2023-12-31"],
        "income": ["<=50K", ">50K"] * 3,
        "old_loss": 2.0 ** np.arange(6),
        "new_loss": 0.5,
    }
)


def kept(write, *where):
    """The lines that are left, which the sum of powers of two gives away."""
    comparison = compare_rows(write("t.csv", DAYS.to_csv(index=False)), where=where).comparisons[0]
    total = round(comparison.baseline_score * comparison.n)
    return [line for line in range(6) if total >> line & 1]


@pytest.mark.parametrize(
    ("where", "lines"),
    [
        (["country!=IS"], [0, 2, 3, 4]),
        (["country != IS", "country!=DE"], [2, 4]),
        (["country!=FR"], [0, 1, 2, 3, 4, 5]),
        (["country=DE", "country=US"], [0, 3, 4]),
        (["age>30"], [2, 4, 5]),
        (["age>=30", "age<100"], [1, 2, 5]),
        (["age<=30"], [0, 1]),
        (["age!=30"], [0, 2, 3, 4, 5]),
        (["date<=2024-02-20"], [0, 1, 5]),
        (["date>2024-02-20"], [2, 4]),
        (["date>=2024-02-20T12:00", "date<2024-03"], [1, 2]),
        (["income=<=50K"], [0, 2, 4]),
        (["old_loss<5"], [0, 1, 2]),
    ],
)
def test_where(write, where, lines):
    assert kept(write, *where) == lines


@pytest.mark.parametrize("where", ["country>DE", "age>thirty", "age<2024-01-01", "date>5", "age>500"])
def test_a_range_that_cannot_be_applied_is_refused(write, where):
    with refused("--where"):
        kept(write, where)


def test_two_metrics_never_read_one_column():
    files = [pd.DataFrame({"fold": FOLDS, "loss": each}) for each in (A, B)]
    with refused("--metric mse and --metric mae would both read loss"):
        compare_splits(*files, metric=["mse", "mae"])
    assert len(compare_splits(*files, metric=["mse", "mean_squared_error"]).metrics) == 1


def test_better_may_name_its_metric():
    files = [pd.DataFrame({"fold": FOLDS, "cost": each, "reward": each}) for each in (A, B)]
    both = ["cost", "reward"]
    result = compare_splits(*files, metric=both, better={"cost": "lower", "reward": "higher"})
    assert [each.comparisons[0].gain for each in result.metrics] == pytest.approx([0.1, -0.1])
    assert offered(compare_splits, *files, metric=both, better="cost=lower")[1] == "--better reward=higher"
    with refused("--better names the metric rewards"):
        compare_splits(*files, metric="cost", better=["cost=lower", "rewards=higher"])
    with refused("both lower and higher"):
        compare_splits(*files, metric="cost", better=["lower", "higher"])


def test_the_direction_of_one_metric_excuses_no_other():
    files = [pd.DataFrame({"fold": FOLDS, "cost": each, "rmse": np.negative(each)}) for each in (A, B)]
    with refused("which RMSE cannot take"):
        compare_splits(*files, metric=["cost", "rmse"], better="cost=lower")


def test_b_alone_names_the_models_that_it_leaves_out():
    table = pd.DataFrame({"erm": A, "mixup": B, "ours": np.add(A, B) / 3})
    assert "-b leaves out mixup" in compare_splits(table, metric="mse", candidate="ours").notes[0]
    assert "-b" not in " ".join(compare_splits(table, metric="mse", baseline="erm", candidate="ours").notes)


def test_by_a_setting_of_a_search_is_refused():
    search = {
        "param_C": [1, 10],
        "params": ["C=1", "C=10"],
        "split0_test_score": 0.8,
        "split1_test_score": 0.7,
    }
    with refused("--by cannot take param_C"):
        compare_splits(pd.DataFrame(search), by="param_C")


def two_metrics(layout, new_losses):
    old = pd.DataFrame({"fold": FOLDS, "accuracy": LOW, "logloss": np.divide(A, 10)})
    new = pd.DataFrame({"fold": FOLDS, "accuracy": HIGH, **new_losses})
    if layout == "files":
        return {"old": old, "new": new}
    if layout == "wide":
        return old.set_index("fold").add_prefix("old_").join(new.set_index("fold").add_prefix("new_"))
    if layout == "stacked files":
        return {"old": old.melt("fold", var_name="metric"), "new": new.melt("fold", var_name="metric")}
    return pd.concat([old.assign(model="old"), new.assign(model="new")])


@pytest.mark.parametrize("layout", ["files", "wide", "stacked files", "long"])
@pytest.mark.parametrize("new_losses", [{}, {"logloss": np.nan}], ids=["no column", "no values"])
def test_no_metric_of_the_baseline_drops_out_of_a_gate(layout, new_losses):
    with refused("has no", "value"):
        compare_splits(two_metrics(layout, new_losses), **GATE)
    assert compare_splits(two_metrics(layout, new_losses), metric="accuracy", **GATE).gate


def test_a_metric_that_only_the_candidate_has_is_no_fault():
    old, new = two_metrics("files", {}).values()
    assert not compare_splits({"old": new, "new": old}, **GATE).gate
    assert offered(compare_splits, {"x": new, "y": old}, baseline="y", **GATE) == ["--metric accuracy"]


def long_table(first, second):
    return pd.DataFrame({"model": [first] * 5 + [second] * 5, "fold": FOLDS * 2, "accuracy": LOW + HIGH})


def test_the_order_of_lines_picks_no_baseline_for_a_gate():
    assert offered(compare_splits, long_table("forest", "ridge"), **GATE) == ["-a forest", "-a ridge"]
    assert compare_splits(long_table("forest", "ridge"), candidate="ridge", **GATE).gate
    assert compare_splits(long_table("champion", "ridge"), **GATE).gate
    assert compare_splits(long_table("new", "old"), folds=5).comparisons[0].baseline == "new"


@pytest.mark.parametrize("names", [("new", "old"), ("ridge", "myBaseline"), ("challenger_v2", "ridge")])
def test_names_that_contradict_the_order_need_a_flag_under_a_gate(names):
    files = dict(zip(names, (LOW, HIGH), strict=True))
    assert offered(compare_splits, files, metric="auc", **GATE)[0] == f"-a {names[1]}"
    assert compare_splits(files, metric="auc", baseline=names[0], **GATE).gate


def test_explain_would_pass_any_gate_and_is_refused():
    with refused("--explain and --require"):
        compare_splits({"old": HIGH, "new": LOW}, metric="auc", explain=True, **GATE)


def test_a_gate_is_true_only_if_it_holds_and_a_result_is_neither():
    result = compare_splits({"old": HIGH, "new": LOW}, metric="auc", **GATE)
    assert bool(result.gate) is False
    with pytest.raises(TypeError, match=r"result\.gate"):
        bool(result)
