"""Segments, and the gates over segments and metrics."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from cvcompare import compare_rows
from tests.analysis.studies import even, of_differences
from tests.support import losses, refused

REGION = np.repeat(["east", "north", "south", "west"], 200)
NOISE = stats.zscore(np.random.default_rng(0).normal(size=(4, 200)), axis=1, ddof=1).ravel()
REACH = stats.t.ppf(0.975, 199) / np.sqrt(200)  # Of each segment's interval.


def by_region(gains, scores=(10, 10, 10, 10), **options):
    baseline = np.repeat(scores, 200).astype(float)
    return losses(
        baseline, baseline - np.repeat(gains, 200) - NOISE, {"region": REGION}, by="region", **options
    )


def test_segments_come_worst_first_with_their_own_tests():
    segments = by_region([0.5, -0.4, 0.15, 0]).comparisons[0].segments
    assert [(each.value, each.verdict) for each in segments] == [
        ("north", "worse"),
        ("west", "undecided"),
        ("south", "undecided"),  # It would be better, were it the only one looked at.
        ("east", "better"),
    ]
    assert segments[2].test.p == pytest.approx(stats.ttest_1samp(0.15 + NOISE[400:600], 0).pvalue)
    assert segments[2].test.p < 0.05


def test_holm_covers_every_segment_of_every_column_and_candidate():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal([9, 8.8, 8.9], size=(800, 3)), columns=["old", "new", "other"])
    table = table.assign(region=REGION, plan=np.tile(["free", "paid"], 400))
    result = compare_rows(table, better="lower", baseline="old", by=["region", "plan"])
    segments = [segment for comparison in result.comparisons for segment in comparison.segments]
    parts = [(table[table[each.by] == each.value], each.candidate) for each in segments]
    raw = [stats.ttest_rel(part.old, part[candidate]).pvalue for part, candidate in parts]
    assert len(segments) == 12
    assert [each.test.p_adjusted for each in segments] == pytest.approx(multipletests(raw, method="holm")[1])


@pytest.mark.parametrize(("rows", "verdict"), [(29, "untested"), (30, "better")])
def test_a_small_segment_is_untested_and_fails_not_worse(rows, verdict):
    kind = np.where(np.arange(800) < rows, "rare", "usual")
    result = losses(15 + NOISE, np.full(800, 10.0), {"kind": kind}, by="kind", require="not-worse")
    assert {each.value: each.verdict for each in result.comparisons[0].segments}["rare"] == verdict
    assert result.gate.holds is (verdict == "better")


@pytest.mark.parametrize(
    ("gain", "options", "holds"),
    [
        pytest.param(-0.4, {"require": "better"}, False, id="better: one segment is worse"),
        pytest.param(-0.1, {"require": "better"}, True, id="better: one segment is unclear"),
        pytest.param(-0.1, {"require": "not-worse"}, False, id="not-worse: one segment is unclear"),
        pytest.param(1.01 * REACH, {"require": "not-worse"}, True, id="not-worse: unadjusted"),
        pytest.param(-0.1, {"require": "not-worse", "margin": 0.3}, True, id="not-worse: within the margin"),
    ],
)
def test_gates_over_segments(gain, options, holds):
    result = by_region([1, 1, 1, gain], **options)
    assert (result.comparisons[0].verdict, result.gate.holds) == ("better", holds)


@pytest.mark.parametrize(("score", "holds"), [(10, False), (30, True)])
def test_a_share_is_of_the_segments_own_score(score, holds):
    result = by_region([1, 1, 1, -0.1], (100, 100, 100, score), require="not-worse", margin="1%")
    assert result.gate.holds is holds


@pytest.fixture
def two_metrics():
    """The candidate ranks better, and its probabilities are too timid."""
    rng = np.random.default_rng(2)
    y = rng.random(3000) < 0.5
    signal = 2 * y - 1 + rng.normal(size=3000)
    a, b = 1 / (1 + np.exp([-1.3 * (signal + rng.normal(scale=0.6, size=3000)), -0.5 * signal]))
    return lambda metric=("auc", "logloss"), **more: compare_rows(
        {"a": a, "b": b}, truth=y, metric=metric, **more
    )


def test_each_metric_is_as_if_asked_for_alone(two_metrics):
    result = two_metrics()
    assert [each.comparisons[0].verdict for each in result.metrics] == ["better", "worse"]
    assert result.other_metrics[0].comparisons == two_metrics("logloss").comparisons


BOTH = ["auc=better", "logloss=not-worse"]


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        pytest.param({"require": "better"}, False, id="a gate binds every metric"),
        pytest.param({"require": "auc=better"}, True, id="or one"),
        pytest.param({"require": BOTH, "margin": "logloss=0.15"}, True, id="wide margin"),
        pytest.param({"require": BOTH, "margin": "logloss=0.01"}, False, id="narrow margin"),
        pytest.param({"require": BOTH, "margin": "logloss=35%"}, True, id="wide share"),
        pytest.param({"require": BOTH, "margin": "logloss=15%"}, False, id="narrow share"),
        pytest.param({"require": BOTH, "margin": "35%"}, False, id="a share binds every metric"),
    ],
)
def test_gates_over_metrics(two_metrics, options, holds):
    assert two_metrics(**options).gate.holds is holds


def test_one_bare_margin_for_two_metrics_is_refused(two_metrics):
    with refused("--margin"):
        two_metrics(margin=0.01)


def _everything(rows):
    rng = np.random.default_rng(7)
    truth = rng.random(rows) < 0.4
    a, b = 1 / (1 + np.exp(-(2 * truth - 1) - rng.standard_t(4, (2, rows)) * [[1], [0.8]]))
    table = {
        "id": range(rows),
        "y": truth * 1,
        "a_pred": a,
        "b_pred": b,
        "region": rng.choice(list("uvw"), rows, p=[0.1, 0.3, 0.6]),
    }
    return pd.DataFrame(
        table
        | {"w": rng.integers(0, 4, rows), "ward": rng.integers(40, size=rows), "fold": np.arange(rows) % 5}
    )


@pytest.mark.parametrize("metric", ["logloss", "rmse", "accuracy", "auc", "f1", "medae"])
@pytest.mark.parametrize(
    "more",
    [{}, {"weight": "w"}, {"group": "ward"}, {"public_ids": True}],
    ids=["plain", "weights", "groups", "public rows"],
)
def test_a_segment_has_the_figures_and_the_checks_of_its_rows_alone(metric, more):
    def compare(table, **options):
        public = {"public_ids": table.id[table.id % 3 == 0]} if "public_ids" in more else {}
        result = compare_rows(
            table,
            metric=metric,
            draws=20,
            role={"region": "segment"} if options else {"region": "unused"},
            **more | public,
        )
        return result.to_dict()["comparisons"][0]

    def figures(found):
        # Segments pool their skew, on their local rows too.
        ends = [
            each[end]
            for each in found["checks"]
            if each["name"] not in ("skew", "local")
            for end in ("low", "high")
        ]
        keys = ["n", "baseline_score", "gain", "median", "min", "sd", "paired_se", "unpaired_se"]
        tested = map(found["test"].get, ["se", "df", "low", "high", "p"])
        return np.array([*map(found.get, keys), *tested, *ends], float)

    table = _everything(900).sort_values("ward")  # So that a bootstrap numbers the groups alike in both.
    for segment in compare(table, by=True)["segments"]:
        alone = compare(table[table.region == segment["value"]])
        assert figures(segment) == pytest.approx(figures(alone), rel=1e-5, nan_ok=True)
        assert [each["name"] for each in segment["checks"]] == [each["name"] for each in alone["checks"]]
        assert (segment["wins"], segment["test"]["method"]) == (alone["wins"], alone["test"]["method"])


def test_a_segment_takes_the_skew_of_its_column_where_that_is_worse():
    skewed = -stats.zscore(stats.expon.ppf((np.arange(150) + 0.5) / 150), ddof=1)
    d, columns = (
        np.r_[even(50), skewed, 9 * skewed[-20:]],
        {"kind": np.repeat(["even", "skewed", "tiny"], [50, 150, 20])},
    )
    segments = of_differences(d, columns, by="kind").comparisons[0].segments
    ends = {each.value: each.interval for each in segments}
    t, se, step = stats.t.ppf(0.975, 49), 1 / np.sqrt(50), -0.75 * stats.skew(skewed) / 50
    assert ends["even"].high == pytest.approx(t * se)
    assert ends["even"].low ** 2 == pytest.approx(t * t * (se * se - step * ends["even"].low))


def test_a_segment_with_no_weight_has_no_value():
    result = by_region([1, 1, 1, 1], weight=(REGION != "north") * 1.0, blocks=80, require="not-worse")
    last = result.to_dict()["comparisons"][0]["segments"][-1]
    assert (last["value"], last["n"], last["gain"], last["verdict"]) == ("north", 200, None, "untested")
    assert not result.gate.holds
