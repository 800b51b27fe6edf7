import numpy as np
import pytest

from cvcompare._util.arrays import sort_with_order

SPREADS = {
    "positive": lambda rng: rng.random(20_000),
    "both signs and zeros": lambda rng: rng.normal(size=20_000).round(1),
    "differing in the last bits": lambda rng: 1 + rng.integers(0, 5000, 20_000) * 2.0**-52,
    "negative, in the last bits": lambda rng: -1 - rng.integers(0, 5000, 20_000) * 2.0**-52,
}


@pytest.mark.parametrize("spread", SPREADS)
def test_the_fast_sort_equals_numpys(spread):
    values = SPREADS[spread](np.random.default_rng(0))
    ranked, order = sort_with_order(values)
    assert np.array_equal(ranked, np.sort(values)) and np.array_equal(values[order], ranked)
    assert np.array_equal(np.sort(order), np.arange(len(values)))
