"""A little of `make calibration`, so that it cannot break unseen."""

import numpy as np
import pytest

from tests.calibration import groups, splits
from tests.calibration.__main__ import TOPICS, faults
from tests.calibration.choosing import COSTS
from tests.calibration.lines import Line, rates

LINES = {line.name: line for lines in TOPICS.values() for line in lines}


@pytest.mark.parametrize("name", [name for name, line in LINES.items() if line.bound is not None])
def test_each_design_finds_its_clear_gain(name):
    line, rng = LINES[name], np.random.default_rng(0)
    calls = (np.reshape(line.design(rng, line.gain), (-1, 3)) for _ in range(8))
    assert any(each[:, 1].all() for each in calls)


@pytest.mark.parametrize("line", COSTS, ids=lambda line: line.name)
def test_each_cost_can_be_measured(line):
    assert np.isfinite(line.design(np.random.default_rng(0))).sum() == 2


@pytest.mark.parametrize("design", [groups.patients, splits.repeated_folds], ids=["patients", "folds"])
def test_few_false_calls_where_the_plain_test_makes_many(design):
    found = rates(Line("", design, 1), 0, 200)
    assert found.made < 0.09 and found.plain > 0.2


@pytest.mark.parametrize(
    ("bound", "false_calls", "power", "count"),
    [
        pytest.param(0.065, 0.05, 0.9, 0, id="within"),
        pytest.param(0.065, 0.07, 0.9, 1, id="too many false calls"),
        pytest.param(0.065, 0.0, 0.1, 1, id="never decides"),
        pytest.param(None, 0.5, 0.1, 0, id="known limit"),
    ],
)
def test_what_breaks_a_bound(bound, false_calls, power, count):
    assert len(faults(Line("", groups.patients, 1, bound), false_calls, power)) == count
