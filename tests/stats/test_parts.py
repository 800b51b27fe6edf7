"""Sums within parts, against pandas, wherever the pieces happen to end."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cvcompare.stats import parts as module
from cvcompare.stats.differences import differences
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.parts import Grouping, Parts

SIZES = st.lists(st.integers(1, 12), min_size=1, max_size=6).map(np.array)


@given(sizes=SIZES, piece=st.integers(1, 30), seed=st.integers(0, 9))
def test_each_part_has_the_figures_of_its_own_rows(monkeypatch, sizes, piece, seed):
    monkeypatch.setattr(module, "PIECE", piece)
    a, b = np.random.default_rng(seed).integers(0, 6, (2, sizes.sum())).astype(float)
    found, by_part = (
        differences(a, b, -1, Parts(sizes)),
        pd.Series(a - b).groupby(np.arange(len(sizes)).repeat(sizes)),
    )
    estimate = MeanEstimate(found.mean, found.values, found.parts)
    figures = [
        found.mean,
        found.median,
        found.min,
        found.max,
        estimate.standard_error().se,
        found.wins,
        found.losses,
    ]
    expected = by_part.agg(
        ["mean", "median", "min", "max", "sem", lambda d: sum(d > 0), lambda d: sum(d < 0)]
    )
    assert np.transpose(figures) == pytest.approx(expected.to_numpy(), nan_ok=True)
    assert estimate.shape.skewness == pytest.approx(
        [stats.skew(d) if np.ptp(d) else 0 for _, d in by_part], abs=1e-9
    )


@given(sizes=SIZES, kinds=st.sampled_from([3, 1000]), seed=st.integers(0, 9))
def test_a_group_counts_in_each_part_where_it_has_weight(sizes, kinds, seed):
    rng, n = np.random.default_rng(seed), sizes.sum()
    table = pd.DataFrame({"part": np.arange(len(sizes)).repeat(sizes), "code": rng.integers(kinds, size=n)})
    table = table.assign(value=rng.normal(size=n), weight=1 + rng.random(n))
    grouping = Grouping.by(table.code.to_numpy(), Parts(sizes, table.weight.to_numpy()))
    expected = table.groupby(["part", "code"], as_index=False).sum()
    assert grouping.groups.sizes.tolist() == expected.groupby("part").size().tolist()
    assert grouping.codes.tolist() == expected.code.tolist()
    assert grouping.groups.weights == pytest.approx(expected.weight.to_numpy())
    assert grouping.sums(table.value.to_numpy()) == pytest.approx(expected.value.to_numpy())
