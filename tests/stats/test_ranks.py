import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cvcompare.stats.ranks import midranks, signed_rank_test

WHOLE_NUMBERS = st.lists(st.integers(-4, 4), min_size=2, max_size=9).map(
    lambda values: np.array(values, float)
)


@given(WHOLE_NUMBERS)
def test_midranks_equal_scipys(values):
    assert midranks(values) == pytest.approx(stats.rankdata(values))


@given(WHOLE_NUMBERS)
def test_the_signed_rank_test_turns_round_with_the_gains(gains):
    (p, lean), (p_back, lean_back) = signed_rank_test(gains, 0), signed_rank_test(-gains, 0)
    assert 0 < p == p_back <= 1 and lean == -lean_back
