"""--by auto."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cvcompare import compare_rows, compare_splits
from cvcompare.analysis import searching
from cvcompare.stats.cuts import worst_cut
from tests.support import losses, offered, refused

N = 4000
RNG = np.random.default_rng(7)
FEATURES = {
    "age": RNG.uniform(18, 90, N).round(1),
    "income": RNG.lognormal(10, 1, N).round(),
    "region": RNG.choice(list("nesw"), N),
    "tier": RNG.integers(1, 9, N),
    "rate": np.where(RNG.random(N) < 0.1, np.nan, RNG.random(N)),
}
OLD, NEW = 9 + RNG.normal(size=(2, N)) - [[0], [0.5]]


def searched(fault, columns=FEATURES, **options):
    return losses(OLD, NEW + 2 * fault, columns, by="auto", **options)


def words_of(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize(
    ("fault", "by", "value"),
    [
        (FEATURES["region"] == "w", "region", "w"),
        (FEATURES["tier"] == 4, "tier", "4"),
        (FEATURES["tier"] <= 2, "tier", "<= 2"),
        (FEATURES["tier"] > 6, "tier", "> 6"),
        (np.isnan(FEATURES["rate"]), "rate", "(missing)"),
    ],
)
def test_a_fault_is_found_and_fails_the_gate(fault, by, value):
    result = searched(fault, require="not-worse", margin=0.1)
    worst, *others = result.comparisons[0].segments
    assert (worst.by, worst.value, worst.verdict, len(others)) == (by, value, "worse", 2)
    assert worst.n == pytest.approx(fault.sum() / 2, rel=0.15)
    assert worst.test.p_adjusted == pytest.approx(3 * worst.test.p, abs=0)
    assert (result.comparisons[0].n, result.gate.holds) == (N, False)
    assert f"worse for {by} {value}" in words_of(result)


@pytest.fixture
def halves(monkeypatch):
    """The rows that each search saw, and those that it left for the test."""
    found, original = [], searching._halves

    def spy(*arguments):
        seen, tested = original(*arguments)
        found.append((seen, np.flatnonzero(tested)))
        return seen, tested

    monkeypatch.setattr(searching, "_halves", spy)
    return found


def test_the_rule_is_tested_on_just_the_rows_that_the_search_did_not_see(halves):
    fault = FEATURES["age"] > 85
    worst = searched(fault).comparisons[0].segments[0]
    ((seen, tested),) = halves
    assert len(seen) == N // 2 and sorted([*seen, *tested]) == list(range(N))
    cut = float(worst.value.removeprefix("> "))
    rows = tested[FEATURES["age"][tested] > cut]
    assert cut == pytest.approx(85, abs=0.3)
    assert worst.test.p == pytest.approx(stats.ttest_rel(OLD[rows], (NEW + 2 * fault)[rows]).pvalue, abs=0)


@pytest.mark.parametrize("options", [{}, {"group": ["store_id", "user_id"]}], ids=["undeclared", "declared"])
def test_no_group_has_rows_in_both_halves(halves, options):
    groups = {"store_id": np.arange(N) % 40, "user_id": np.arange(N) // 20}
    luck = sum(np.random.default_rng(0).normal(scale=0.5, size=200)[each] for each in groups.values())
    searched(luck / 2, FEATURES | groups, **options)
    ((seen, tested),) = halves
    assert min(len(seen), len(tested)) == pytest.approx(N / 4, rel=0.05)
    assert all(set(each[seen]).isdisjoint(each[tested]) for each in groups.values())


def test_the_seed_draws_the_halves():
    one, same, other = (searched(0, seed=seed) for seed in (1, 1, 2))
    assert one.to_dict() == same.to_dict() != other.to_dict()
    assert "changed nothing" not in words_of(one)


def test_a_segment_that_is_only_unclear_passes_the_gate():
    result = searched(0.18, require="not-worse")
    assert not all(segment.not_worse for segment in result.comparisons[0].segments)
    assert result.gate.holds
    assert "A search of 5 columns found no segment" in words_of(result)


def test_too_few_rows_are_not_called_a_clean_search():
    result = losses(OLD[:50], NEW[:50], {"age": FEATURES["age"][:50]}, by="auto")
    assert result.comparisons[0].segments is None
    assert "too few rows" in words_of(result)


def test_what_comes_from_a_model_or_has_a_role_is_not_searched():
    others = {
        "diff": OLD - NEW,
        "latency_ms": OLD,
        "b_tokens": NEW,
        "c_loss": OLD + 1,
        "fold": np.arange(N) % 5,
        "height": FEATURES["age"],
    }
    result = searched(0, FEATURES | others, baseline="a", candidate="b", role="height=unused")
    assert result.design.searched == tuple(FEATURES)


@pytest.mark.parametrize("runs", [1, 2])
def test_beside_each_models_scores_only_what_they_agree_on_is_searched(write, runs):
    for name, loss in (("old", OLD), ("new", NEW)):
        for run in range(runs):
            table = pd.DataFrame({"id": range(N), "loss": loss + run / 99, "spread": loss})
            write(f"{name}{run}.csv", table.assign(age=FEATURES["age"]).to_csv(index=False))
    assert compare_rows("old=old*.csv", "new=new*.csv", by="auto").design.searched == ("age",)


def test_each_metric_searches_the_truth_whatever_its_order_and_names():
    target = np.random.default_rng(0).normal(scale=5, size=N)
    truth = pd.DataFrame({"id": range(N), **FEATURES, "duration": OLD, "target": target})
    errors = {"old": OLD - 9, "new": NEW - 8.5 + 3 * (FEATURES["region"] == "e")}
    models = {name: pd.DataFrame({"id": range(N), "pred": target + each}) for name, each in errors.items()}
    result = compare_rows(
        models, truth=truth.sample(frac=1, random_state=0), metric=["rmse", "mae"], by="auto"
    )
    for each in result, *result.other_metrics:
        assert each.design.searched == (*FEATURES, "duration")
        assert (each.comparisons[0].segments[0].value, each.comparisons[0].segments[0].verdict) == (
            "e",
            "worse",
        )


def test_a_column_called_auto_is_that_column():
    result = losses(OLD, NEW, {"Auto": FEATURES["region"], "age": FEATURES["age"]}, by="auto")
    assert (len(result.comparisons[0].segments), result.design.searched) == (4, ())


def test_what_cannot_be_searched_is_refused():
    with refused("--truth"):
        searched(0, {})
    with refused("no other --by"):
        losses(OLD, NEW, FEATURES, by=["auto", "region"])
    with refused("bootstrap"):
        truth = pd.DataFrame({"target": NEW, **FEATURES})
        compare_rows({"a": OLD, "b": OLD[::-1]}, truth=truth, metric="medae", by="auto", draws=10)
    with refused("auto"):
        compare_splits({"a": OLD[:5], "b": NEW[:5]}, metric="mse", by="auto")
    choices = offered(losses, OLD, NEW, FEATURES | {"c_loss": OLD + 1}, by="auto")
    assert choices == ["-a a -b b", "-a a -b c"]


@given(
    st.lists(
        st.tuples(st.integers(-5, 5), st.sampled_from([-1.5, 0, 0.1, 0.11, 7, np.inf, np.nan])), min_size=1
    )
)
def test_the_worst_cut_is_the_worst_of_all_rules(rows):
    gains, numbers = np.array(rows, float).T.copy()
    parts = [np.isnan(numbers)]
    for value in numbers[~np.isnan(numbers)]:
        parts += [numbers == value, numbers > value]
        parts += [numbers <= value] if (numbers > value).any() else []
    scores = [gains[part].sum() / np.sqrt(part.sum()) for part in parts if 2 <= part.sum() < len(rows)]
    rule = worst_cut(gains, numbers, 2)
    if rule is None:
        assert not scores
    else:
        picked = rule.picks(numbers)
        assert gains[picked].sum() / np.sqrt(picked.sum()) == pytest.approx(min(scores))
