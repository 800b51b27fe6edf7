"""What a line of the table is, and how its rates are counted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

VERDICT_BOUND = 0.065  # The aim is 5%.
GATE_BOUND = 0.035  # A gate errs on one side only, so the aim is 2.5%.
LEAST_POWER = 0.5


class Call(NamedTuple):
    made: bool  # cvcompare claimed something.
    right: bool  # It claimed what a gain should make it claim.
    plain: float = np.nan  # A plain t-test claimed something.


@dataclass(frozen=True)
class Line:
    name: str
    design: Callable[[np.random.Generator, float], Call | list[Call]]
    gain: float
    bound: float | None = VERDICT_BOUND  # None for a known limit.
    studies: int = 1000


def rates(line, gain, studies):
    """The share of studies with each kind of call. Of several metrics, the one that does worst."""
    rng = np.random.default_rng(list(f"{line.name} {gain}".encode()))
    calls = np.array([line.design(rng, gain) for _ in range(studies)], float)
    made, right, plain = calls.reshape(studies, -1, 3).mean(axis=0).T
    return Call(made.max(), right.min(), plain.max())


def measure(line):
    """A power needs less precision than a rate beside its bound, so it gets a tenth of the studies."""
    return rates(line, 0, line.studies), rates(line, line.gain, max(100, line.studies // 10)).right


def verdict(report, plain=np.nan):
    """The gain belongs to the last candidate or, in a ranking, to the leader."""
    verdicts = [comparison.verdict for comparison in report.comparisons]
    right = set(verdicts) == {"worse"} if report.design.ranked else verdicts[-1] == "better"
    return Call("better" in verdicts or "worse" in verdicts, right, plain)


def t_test(a, b):
    differences = np.ravel(a - b)
    reach = special.stdtrit(len(differences) - 1, 0.975) * differences.std(ddof=1) / np.sqrt(len(differences))
    return abs(differences.mean()) > reach


def two_noisy(rng, shared, scale=1.0):
    return shared + rng.normal(scale=scale, size=(2, *np.shape(shared)))


def persistent(rng, length, memory=0.8):
    """Two series of variance 1, in which each value keeps this share of the one before."""
    weights = memory ** np.arange(200) * np.sqrt(1 - memory**2)
    return np.array([np.convolve(each, weights, "valid") for each in rng.normal(size=(2, length + 199))])
