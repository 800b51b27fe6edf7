"""A figure from a sample of units, and how far it would move on another sample.

A model's score and the gain of one model over another are both estimates.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvcompare._util.arrays import Floats, Ints, pieces
from cvcompare.stats.inference import StandardError, group_totals, jackknife_se, kish_df

_MOST_UNDEFINED = 0.1  # The share of a bootstrap's draws on which the metric may have no value.


@dataclass(frozen=True)
class Shape:
    skew: float  # sum c^3 / (sum c^2)^1.5
    effective_n: float  # In effect, how many units make up the variance: (sum c^2)^2 / sum c^4.


@dataclass(frozen=True, eq=False)
class MeanEstimate:
    """The mean of one value a unit."""

    value: float
    values: Floats
    weights: Floats | None = None
    extra_variance: float = 0.0

    @property
    def n(self) -> int:
        return len(self.values)

    @cached_property
    def sd(self) -> float:
        squares = sum(_dot(centred := self.values[piece] - self.value, centred) for piece in pieces(self.n))
        return math.sqrt(squares / max(1, self.n - 1))

    @property
    def unweighted(self) -> MeanEstimate:
        """The same mean and SE, with no weights. It is not cached, as a cycle would keep the values alive."""
        return self if self.weights is None else self._pseudo_values

    @cached_property
    def _pseudo_values(self) -> MeanEstimate:
        assert self.weights is not None
        deltas = self._jackknife_deltas(self.weights)
        return MeanEstimate(self.value, self.value + (self.n - 1) * (deltas - deltas.mean()))

    def _jackknife_deltas(self, weights: Floats) -> Floats:
        return np.asarray(weights * (self.values - self.value) / (weights.sum() - weights))

    def standard_error(self, groups: Ints | None = None) -> StandardError | None:
        """The SE if the units, or else these groups of them, are independent."""
        if groups is not None:
            found = self._error_by_groups(groups)
        elif self.n < 2:
            found = None
        elif self.weights is None:
            found = StandardError(self.sd / math.sqrt(self.n), self.n - 1)
        elif np.count_nonzero(self.weights) < 2:
            found = None
        else:
            deltas = self._jackknife_deltas(self.weights)
            found = StandardError(
                math.sqrt((self.n - 1) / self.n * _dot(deltas, deltas)), kish_df(self.weights)
            )
        if found is None or not self.extra_variance:
            return found
        return StandardError(math.sqrt(found.se**2 + self.extra_variance), found.df)

    def _error_by_groups(self, groups: Ints) -> StandardError | None:
        sums, sizes = group_totals(self.values, groups, self.weights)
        return StandardError(float(jackknife_se(sums, sizes)), kish_df(sizes)) if len(sizes) > 1 else None

    @cached_property
    def shape(self) -> Shape | None:
        plain = self.unweighted
        if not plain.sd:
            return None
        cubes = fourths = 0.0
        for piece in pieces(self.n):
            centred = plain.values[piece] - self.value
            centred *= 1 / plain.sd
            squares = centred * centred
            cubes += _dot(squares, centred)
            fourths += _dot(squares, squares)
        return Shape(cubes / (self.n - 1) ** 1.5, (self.n - 1) ** 2 / fourths)

    def minus(self, other: Estimate) -> MeanEstimate:
        assert isinstance(other, MeanEstimate)
        return MeanEstimate(self.value - other.value, self.values - other.values, self.weights)


@dataclass(frozen=True, eq=False)
class BootstrapEstimate:
    """Any figure, with its values on draws of the units or of whole groups. All models get the same draws."""

    value: float
    n: int
    draw: Callable[[Ints | None], Floats]
    weights: Floats | None = None

    def draws(self, groups: Ints | None = None) -> Floats | None:
        found = self.draw(groups)
        defined = found[np.isfinite(found)]
        return defined if len(defined) >= (1 - _MOST_UNDEFINED) * len(found) else None

    def standard_error(self, groups: Ints | None = None) -> StandardError | None:
        """The SE if the units, or else these groups of them, are independent."""
        sizes = np.ones(self.n) if self.weights is None else self.weights
        sizes = sizes if groups is None else group_totals(sizes, groups, self.weights)[1]
        if len(sizes) < 2 or (draws := self.draws(groups)) is None:
            return None
        # Drawing from a few groups understates their variance by this factor.
        correction = 1 if groups is None else len(sizes) / (len(sizes) - 1)
        return StandardError(math.sqrt(correction * draws.var(ddof=1)), min(kish_df(sizes), len(draws) - 1))

    def minus(self, other: Estimate) -> BootstrapEstimate:
        assert isinstance(other, BootstrapEstimate)
        return BootstrapEstimate(
            self.value - other.value,
            self.n,
            lambda groups: self.draw(groups) - other.draw(groups),
            self.weights,
        )


Estimate = MeanEstimate | BootstrapEstimate


def _dot(a: Floats, b: Floats) -> float:
    # Not `@`: BLAS would start threads of its own, and its last digits vary by machine.
    return float(np.einsum("i,i", a, b))
