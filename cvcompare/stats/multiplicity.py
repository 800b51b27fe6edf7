"""Allowing for the number of comparisons."""

import math
from collections.abc import Callable

import numpy as np

from cvcompare._util.arrays import Floats, Ints


def holm(p: Floats, tests: int | None = None) -> tuple[Floats, Ints]:
    """Holm's adjusted p-values, and the multiplier of each one's step.

    Args:
        p: The p-values.
        tests: The size of the family, if it has more than these. The others are taken to have a p of 1.
    """
    order = np.argsort(p, kind="stable")
    adjusted, multipliers = np.empty(len(p)), np.empty(len(p), np.intp)
    multipliers[order] = (tests or len(p)) - np.arange(len(p))
    adjusted[order] = np.maximum.accumulate(np.minimum(p[order] * multipliers[order], 1))
    return adjusted, multipliers


def step_down(is_worse: Callable[[int, int], bool], others: int) -> list[int]:
    """For each model below the leader of a ranking, what its p is multiplied by.

    The data chose the leader, so any pair of the models could have come up. But a model that is ruled out
    could not have led, and the pairs are counted again without it. And a leader that beats each of the others
    alone has passed every test, so it had no luck to choose from.

    Args:
        is_worse: Whether a model, by its place among the others, is worse at a given multiplier.
        others: How many models there are besides the leader.
    """
    multipliers = [1] * others
    if all(is_worse(model, 1) for model in range(others)):
        return multipliers
    left = list(range(others))
    while True:
        pairs = math.comb(len(left) + 1, 2)
        for model in left:
            multipliers[model] = pairs
        contenders = [model for model in left if not is_worse(model, pairs)]
        if contenders == left:
            return multipliers
        left = contenders
