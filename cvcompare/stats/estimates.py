"""A figure from each part of a sample, and how far it would move on another sample.

A model's score and the gain of one model over another are both estimates.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cvcompare._util.arrays import Array, Floats, quotient, ratio
from cvcompare.stats.parts import Grouping, Parts, Piece
from cvcompare.stats.standard_errors import StandardError

_MOST_UNDEFINED = 0.1  # The share of a bootstrap's draws on which the metric may have no value.


@dataclass(frozen=True, eq=False)
class Shape:
    """Of the values c that make up a variance, taken from their mean."""

    count: Floats
    skewness: Floats  # 0 where they do not vary.
    effective_n: Floats  # In effect, how many of them make up the variance: (sum c^2)^2 / sum c^4.


@dataclass(frozen=True, eq=False)
class MeanEstimate:
    """The mean of one value a row, weighted if the parts have weights."""

    value: Floats
    values: Floats
    parts: Parts
    extra_variance: Floats | float = 0.0
    _by_groups: dict[Grouping, MeanEstimate] = field(default_factory=dict)

    @cached_property
    def sd(self) -> Floats:
        (squares,) = self.parts.reduce(lambda piece: [np.square(self._centred(piece))], np.add)
        return np.asarray(np.sqrt(squares / np.maximum(self.parts.sizes - 1, 1)))

    def _centred(self, piece: Piece) -> Floats:
        return np.asarray(self.values[piece.rows] - piece.spread(self.value))

    @cached_property
    def _jackknife_deltas(self) -> Floats:
        """How far leaving out each row moves the weighted mean."""
        parts, weights = self.parts, np.asarray(self.parts.weights)
        return ratio(
            weights * (self.values - parts.spread(self.value)), parts.spread(parts.total_weight) - weights
        )

    def unweighted(self) -> MeanEstimate:
        """The jackknife's pseudo-values, which have the same mean and spread with no weights."""
        if self.parts.weights is None:
            return self
        parts, deltas = Parts(self.parts.sizes), self._jackknife_deltas
        centred = (deltas - parts.spread(parts.mean(deltas))) * parts.spread(parts.sizes - 1)
        return MeanEstimate(self.value, parts.spread(self.value) + centred, parts)

    def by_groups(self, grouping: Grouping) -> MeanEstimate:
        """The same mean, of the groups' means. Its standard error is the jackknife's by groups."""
        if grouping not in self._by_groups:
            sums = grouping.sums(
                self.values if self.parts.weights is None else self.values * self.parts.weights
            )
            means = ratio(sums, np.asarray(grouping.groups.weights))
            self._by_groups[grouping] = MeanEstimate(self.value, means, grouping.groups, self.extra_variance)
        return self._by_groups[grouping]

    def standard_error(self, grouping: Grouping | None = None) -> StandardError:
        """The SE if the rows, or else these groups of them, are independent."""
        return (self if grouping is None else self.by_groups(grouping))._standard_error

    @cached_property
    def _standard_error(self) -> StandardError:
        n, df = self.parts.sizes, self.parts.df
        if self.parts.weights is None:
            variance = self.sd**2 / n
        else:
            variance = (n - 1) / n * self.parts.sum(np.square(self._jackknife_deltas))
        return StandardError(np.sqrt(variance + self.extra_variance), df).only(~np.isnan(df))

    @cached_property
    def shape(self) -> Shape:
        plain, n = self.unweighted(), self.parts.sizes.astype(np.float64)
        scale = ratio(np.ones(len(n)), plain.sd)

        def powers(piece: Piece) -> list[Array]:
            standardised = plain._centred(piece) * piece.spread(scale)
            squares = np.square(standardised)
            return [squares * standardised, np.square(squares)]

        cubes, fourths = plain.parts.reduce(powers, np.add, np.add)
        return Shape(
            n,
            ratio(cubes * np.sqrt(n), (n - 1) ** 1.5),
            quotient((n - 1) ** 2, np.where(fourths, fourths, np.nan)),
        )


@dataclass(frozen=True, eq=False)
class BootstrapEstimate:
    """Any figure, with its values on draws of the rows or of whole groups. All models get the same draws.

    Attributes:
        draws: Gives a line of draws for each part, with NaN where the figure has no value.
    """

    value: Floats
    parts: Parts
    draws: Callable[[Grouping | None], Floats]

    def standard_error(self, grouping: Grouping | None = None) -> StandardError:
        """The SE if the rows, or else these groups of them, are independent."""
        units = self.parts if grouping is None else grouping.groups
        draws = np.ma.masked_invalid(self.draws(grouping))
        defined, variance = draws.count(axis=1), draws.var(axis=1, ddof=1).filled(np.nan)
        if grouping is not None:  # Drawing from a few groups understates their variance by this factor.
            variance = variance * quotient(units.sizes, units.sizes - 1)
        error = StandardError(np.sqrt(variance), np.minimum(units.df, defined - 1))
        return error.only(~np.isnan(units.df) & (defined >= (1 - _MOST_UNDEFINED) * draws.shape[1]))

    def minus(self, other: BootstrapEstimate) -> BootstrapEstimate:
        return BootstrapEstimate(
            self.value - other.value,
            self.parts,
            lambda grouping: self.draws(grouping) - other.draws(grouping),
        )


Estimate = MeanEstimate | BootstrapEstimate
