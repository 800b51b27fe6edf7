"""Segments and data sets."""

import numpy as np
import pandas as pd
from scipy import stats

from cvcompare import compare_splits
from tests.calibration.lines import Call, Line, persistent, t_test, verdict
from tests.support import losses


def compare_segments(a, b, gain):
    """The gain is in the first of 20 segments alone."""
    region = np.arange(len(a)) % 20
    result = losses(a + gain * (region == 0), b, {"region": region}, by="region")
    verdicts = {segment.value: segment.verdict for segment in result.comparisons[0].segments}
    plain = np.any(stats.ttest_1samp((a - b).reshape(-1, 20), 0).pvalue < 0.05)
    return Call(bool({"better", "worse"} & set(verdicts.values())), verdicts["0"] == "better", plain)


def twenty_segments(rng, gain):
    """Losses with equal means and unlike skews."""
    return compare_segments(rng.gamma(2, 0.5, 4000), rng.exponential(size=4000), gain)


def _across_data_sets(a, b, metric):
    """The scores have a line for each data set, and a column for each fold."""
    data_set, fold = np.divmod(np.arange(a.size), a.shape[1])
    table = pd.DataFrame({"dataset": data_set, "fold": fold, "a": a.ravel(), "b": b.ravel()})
    return verdict(compare_splits(table, metric=metric, by="dataset", independent=True), t_test(a, b))


def _luck(rng):
    """For each of two models: that of 20 data sets, and of 5 folds in each."""
    return rng.normal(size=(2, 20, 1)) + rng.normal(scale=0.5, size=(2, 20, 5))


def unlike_scales(rng, gain):
    a, b = 10 ** rng.uniform(-2, 4, (20, 1)) * np.exp(0.05 * _luck(rng))
    return _across_data_sets(a * (1 + gain), b, "rmse")


def accuracies(rng, gain):
    a, b = rng.uniform(0.6, 0.9, (20, 1)) + 0.01 * _luck(rng)
    return _across_data_sets(a, b + gain, "accuracy")


def small_skewed_segments(rng, gain):
    """Each segment is a small sample, and any of them may lack its share of the large losses."""
    return compare_segments(rng.lognormal(-0.125, 0.5, 1000), rng.lognormal(-0.5, 1, 1000), gain)


def stretches_of_time(rng, gain):
    """Errors that persist over 360 days, by quarter. The gain is in the first."""
    a, b = 9 + persistent(rng, 360)
    quarter = np.arange(360) // 90
    columns = {"date": pd.date_range("2020-01-01", periods=360), "stretch": quarter}
    result = losses(a + gain * (quarter == 0), b, columns, by="stretch")
    verdicts = {segment.value: segment.verdict for segment in result.comparisons[0].segments}
    plain = np.any(stats.ttest_1samp((a - b).reshape(4, -1), 0, axis=1).pvalue < 0.05)
    return Call(bool({"better", "worse"} & set(verdicts.values())), verdicts["0"] == "better", plain)


def five_ranked(rng, gain):
    scores = rng.uniform(0.6, 0.9, (12, 1)) + rng.normal(0, 0.01, (12, 5))
    scores[:, 0] += gain
    table = pd.DataFrame(scores).add_prefix("m").assign(dataset=range(12))
    return verdict(compare_splits(table, metric="accuracy", by="dataset", independent=True))


LINES = (
    Line("Any of 20 segments of 200 skewed losses", twenty_segments, 0.45),
    Line("20 data sets of unlike scales", unlike_scales, 0.08, studies=600),
    Line("20 data sets, accuracy", accuracies, 0.012),
    Line("Any of 20 segments of 50 lognormal losses", small_skewed_segments, 1.5),
    Line("Any of 4 segments that are stretches of time", stretches_of_time, 6, studies=600),
    Line("5 models ranked on 12 data sets", five_ranked, 0.018),
)
