"""The paired differences of two models' values, and the figures that describe them in each part."""

from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask
from cvcompare.stats.parts import Parts, Piece

TIE = 1e-12  # Values that differ by no more than this share of their size are tied.


@dataclass(frozen=True, eq=False)
class Differences:
    """Positive favours the candidate, and a tie is exactly zero.

    Attributes:
        values: The difference on each row.
        rounding: Anything smaller is float noise. It goes by the untied rows alone, since a tie adds none.
    """

    values: Floats
    parts: Parts
    wins: Ints
    losses: Ints
    total: Floats
    min: Floats
    max: Floats
    rounding: Floats

    @property
    def untied(self) -> Ints:
        return self.wins + self.losses

    @property
    def mean(self) -> Floats:
        parts = self.parts
        mean = self.total / parts.sizes if parts.weights is None else parts.mean(self.values)
        return unless_rounding(mean, self.rounding * self.untied / parts.sizes)

    @property
    def median(self) -> Floats:
        lower, upper = self.parts.middle_values(self.values)
        # It is float noise only where the two middle values cancel, however large some other row is.
        return unless_rounding((lower + upper) / 2, np.minimum(self.rounding, 1e-6 * (upper - lower)))

    @property
    def common_size(self) -> Floats:
        """The size of the untied differences where they all have the same, and else NaN."""
        size = np.maximum(self.max, -self.min)
        slack = 2 * np.maximum(self.rounding, TIE * size)

        def too_small(piece: Piece) -> list[Array]:
            sizes = np.abs(self.values[piece.rows])
            return [(sizes > 0) & (sizes < piece.spread(size - slack))]

        # The total rules out most data, and spares a pass over the rows.
        is_common = np.abs(self.total - size * (self.wins - self.losses)) <= 2 * slack * self.untied
        if is_common.any():
            is_common &= self.parts.reduce(too_small, np.add)[0] == 0
        return np.where(is_common & (size > 0), size, np.nan)


def differences(baseline: Floats, candidate: Floats, sign: Array | int, parts: Parts) -> Differences:
    """`sign` is 1 where higher is better and -1 where lower is, for all the parts or for each."""
    values, signs = np.empty(len(baseline)), np.full(len(parts), sign, np.float64)

    def terms(piece: Piece) -> list[Array]:
        a, b, d = baseline[piece.rows], candidate[piece.rows], values[piece.rows]
        np.subtract(b, a, out=d)
        d *= piece.spread(signs)
        noise = np.abs(a)
        np.maximum(noise, np.abs(b), out=noise)
        noise *= TIE
        untied = np.abs(d) > noise
        d *= untied
        d += 0.0  # No tie is minus zero.
        noise *= untied
        return [d > 0, untied, d, d, d, noise]

    wins, untied, total, low, high, noise = parts.reduce(
        terms, np.add, np.add, np.add, np.minimum, np.maximum, np.add
    )
    wins, untied = wins.astype(np.intp), untied.astype(np.intp)
    return Differences(values, parts, wins, untied - wins, total, low, high, noise / np.maximum(untied, 1))


def unless_rounding(value: Floats, rounding: Floats) -> Floats:
    return np.where(np.abs(value) <= rounding, 0.0, value)


def zero_or_one(values: Floats, parts: Parts) -> Mask:
    """Whether each part holds nothing else."""
    return np.asarray(parts.sum((values == 0) | (values == 1)) == parts.sizes)


def largest_misses(trails_by: Floats) -> Ints:
    """The rows on which a model trails by most: one in a hundred, at least one and at most ten."""
    count = min(10, max(1, len(trails_by) // 100))
    rows = np.argpartition(-trails_by, count - 1)[:count]
    rows = rows[np.lexsort((rows, -trails_by[rows]))]
    return np.asarray(rows[trails_by[rows] > 0])
