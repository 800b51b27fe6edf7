"""Where the methods are known to fail. These lines have no bound."""

from cvcompare import compare_splits
from tests.calibration.lines import Line, persistent, t_test, verdict
from tests.calibration.runs import compare_runs
from tests.support import losses


def rare_huge_errors(rng, gain):
    """Equal means, but one model's comes from rare huge losses, which most samples lack."""
    a, b = rng.lognormal(-2, 2, 200), rng.exponential(size=200)
    return verdict(losses(a + gain, b), t_test(a, b))


def diverging_runs(rng, gain):
    """The candidate is a little better in nine runs of ten, and gives it all back in the tenth."""
    luck = rng.normal(scale=0.03, size=(2, 5))
    luck[1] += 2 * (rng.random(5) < 0.1) - 0.2
    return compare_runs(rng, luck, gain)


def slow_drift(rng, gain):
    """Each model's luck lasts over many of the time splits."""
    a, b = 5 + 0.1 * persistent(rng, 10, 0.9)
    return verdict(compare_splits({"a": a + gain, "b": b}, metric="mse", rolling=True), t_test(a, b))


LINES = (
    Line("Rare huge errors, 200 rows", rare_huge_errors, 1, None, 400),
    Line("One run in ten diverges, 5 runs", diverging_runs, 1, None, 400),
    Line("Slow drift over 10 time splits, `--rolling`", slow_drift, 0.4, None, 400),
)
