"""What picking among many models costs, with and without cvcompare's advice. These lines are no rates.

Each figure is a mean over the studies, in standard errors of one model's local score.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

import cvcompare

ROWS, PUBLIC_ROWS = 400, 200
SE = ROWS**-0.5
NAMES = [f"exp{number:02}" for number in range(20)]


@dataclass(frozen=True)
class Cost:
    name: str
    design: Callable[[np.random.Generator], tuple[float, float]]  # Without the advice, and with it.
    studies: int = 500


def mean_costs(line):
    rng = np.random.default_rng(list(line.name.encode()))
    return np.mean([line.design(rng) for _ in range(line.studies)], axis=0) / SE


def leaders_bias(spread, rng):
    """How much better than its true score the leader's looks, as seen and as expected."""
    true = 9 + rng.normal(scale=spread * SE, size=20)
    table = pd.DataFrame(true + rng.normal(size=(ROWS, 20)), columns=NAMES)
    leader = cvcompare.compare_rows(table, better="lower").models[0]
    own = true[NAMES.index(leader.name)]
    return own - leader.score, own - leader.expected


def regret(spread, rng):
    """How far the better of two picks is behind the best private score. The models are four families of five.

    Without advice, the picks are the best local one, and the best public one of the rest.
    """
    family = np.arange(20) // 5

    def of_each(size):
        return 0.96 * rng.normal(size=(size, 4))[:, family] + 0.28 * rng.normal(size=(size, 20))

    true = 9 + spread * SE * of_each(1)[0]
    local = true + of_each(ROWS)
    public, private = (true + of_each(size).mean(axis=0) for size in (PUBLIC_ROWS, ROWS))
    log = pd.DataFrame({"name": NAMES, "public": public.round(5)})
    table = pd.DataFrame(local, columns=NAMES)
    picks = cvcompare.track(log, table, better="lower", public_size=PUBLIC_ROWS).track.picks
    first = local.mean(axis=0).argmin()
    usual = [first, next(place for place in public.argsort() if place != first)]
    return private[usual].min() - private.min(), private[list(map(NAMES.index, picks))].min() - private.min()


COSTS = (
    Cost("The leader's bias, 20 equal models", partial(leaders_bias, 0), 200),
    Cost("The bias, where the true scores have an SD of 1 SE", partial(leaders_bias, 1), 200),
    Cost("The regret of two picks of 20, all equal", partial(regret, 0)),
    Cost("The regret, where the true scores have an SD of 1 SE", partial(regret, 1)),
)
