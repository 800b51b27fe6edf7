"""The part of the rows, by one label or one cut of a column, in which a candidate does worst."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask, sort_with_order


@dataclass(frozen=True)
class Rule:
    """Picks the rows whose value stands to `value` as `sign` says. NaN equals NaN.

    Attributes:
        score: The sum of their gains over the root of their number, so that a small part needs a large loss.
    """

    score: float
    sign: Literal["=", "<=", ">"]
    value: float

    def picks(self, column: Array) -> Mask:
        if self.sign == "=":
            return np.asarray(np.isnan(column) if np.isnan(self.value) else column == self.value)
        return np.asarray(column > self.value if self.sign == ">" else column <= self.value)


def worst_label(gains: Floats, codes: Ints, fewest: int) -> Rule | None:
    """Of those that have the `fewest` rows or more, and not all of them."""
    found = _lowest(np.bincount(codes, gains), np.bincount(codes), fewest, len(gains))
    return found and Rule(found[0], "=", found[1])


def worst_cut(gains: Floats, numbers: Floats, fewest: int) -> Rule | None:
    """The same for a column of numbers. A single number may be a label too, and so may a missing one."""
    n, is_missing, rules = len(gains), np.isnan(numbers), []
    if missing := np.count_nonzero(is_missing):
        if fewest <= missing < n:
            rules.append(Rule(float(gains[is_missing].sum() / np.sqrt(missing)), "=", np.nan))
        gains, numbers = gains[~is_missing], numbers[~is_missing]
    if not len(numbers):
        return None
    numbers, order = sort_with_order(numbers)
    ends = np.flatnonzero(np.append(numbers[1:] > numbers[:-1], True))  # Of each run of one number.
    sums, sizes = gains.take(order).cumsum().take(ends), ends + 1
    if found := _lowest(np.diff(sums, prepend=0), np.diff(sizes, prepend=0), fewest, n):
        rules.append(Rule(found[0], "=", float(numbers[ends[found[1]]])))
    sides: dict[Literal["<=", ">"], tuple[Floats, Ints]] = {
        "<=": (sums[:-1], sizes[:-1]),
        ">": (sums[-1] - sums[:-1], sizes[-1] - sizes[:-1]),
    }
    for sign, (own_sums, own_sizes) in sides.items():
        if found := _lowest(own_sums, own_sizes, fewest, n):
            end = ends[found[1]]
            rules.append(Rule(found[0], sign, _roundest(float(numbers[end]), float(numbers[end + 1]))))
    return min(rules, key=lambda rule: rule.score, default=None)


def _lowest(sums: Array, sizes: Ints, fewest: int, n: int) -> tuple[float, int] | None:
    """The lowest score of any part that is large enough, and its place."""
    places = np.flatnonzero((sizes >= fewest) & (sizes < n))
    if not len(places):
        return None
    scores = sums.take(places) / np.sqrt(sizes.take(places))
    return float(scores.min()), int(places[scores.argmin()])


def _roundest(low: float, high: float) -> float:
    """A number from `low` to just below `high`, with few digits."""
    candidates = (float(f"{each:.{digits}g}") for digits in range(1, 18) for each in (low, (low + high) / 2))
    return next(each for each in candidates if low <= each < high)
