"""Sums within parts of the rows, on which every other statistic here is built.

The rows are laid out part by part, and each figure is an array with a value for each part. So 10,000 segments
cost about what one pass over the rows does. All the rows together are simply one part.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvcompare._util.arrays import PIECE, Array, Floats, Ints, pieces, quotient
from cvcompare._util.parallel import by_pieces, in_threads


@dataclass(frozen=True)
class Piece:
    """A stretch of rows that fits in the cache, and the parts that have rows in it."""

    rows: slice
    parts: slice
    starts: Ints  # Where each of those parts starts, counted from the piece's first row.

    def spread(self, by_part: Array) -> Array:
        """For each row here, its part's value."""
        if len(self.starts) == 1:
            return by_part[self.parts]
        return by_part[self.parts].repeat(np.diff(self.starts, append=self.rows.stop - self.rows.start))


@dataclass(frozen=True, eq=False)
class Parts:
    """Consecutive runs of rows.

    Attributes:
        sizes: The number of rows in each part, which is at least 1.
        weights: Each row's weight, if the rows have any.
    """

    sizes: Ints
    weights: Floats | None = None

    @classmethod
    def whole(cls, n: int, weights: Floats | None = None) -> Parts:
        return cls(np.array([n]), weights)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def ends(self) -> Ints:
        return self.sizes.cumsum()

    @cached_property
    def starts(self) -> Ints:
        return self.ends - self.sizes

    @property
    def slices(self) -> list[slice]:
        return list(map(slice, self.starts.tolist(), self.ends.tolist(), strict=True))

    @cached_property
    def total_weight(self) -> Floats:
        return self.sizes.astype(np.float64) if self.weights is None else self.sum(self.weights)

    @cached_property
    def df(self) -> Floats:
        """One less than the number of equal rows that each part is worth (Kish). NaN below two rows."""
        if self.weights is None:
            return np.where(self.sizes > 1, self.sizes - 1.0, np.nan)
        worth = quotient(self.total_weight**2, self.sum(self.weights**2))
        return np.where(self.sum(self.weights > 0) > 1, np.maximum(worth - 1, 1), np.nan)

    def sum(self, values: Array) -> Array:
        return _reduce(np.add, values, self.starts)

    def mean(self, values: Floats) -> Floats:
        """Weighted, if there are weights."""
        return quotient(
            self.sum(values if self.weights is None else values * self.weights), self.total_weight
        )

    def spread(self, by_part: Array) -> Array:
        """For each row, its part's value."""
        return by_part if len(self) == 1 else by_part.repeat(self.sizes)

    def reduce(
        self, terms: Callable[[Piece], Sequence[Array]], *ufuncs: np.ufunc, width: int = 1
    ) -> list[Array]:
        """Sum some terms within each part, a piece at a time.

        Args:
            terms: From a piece, to some arrays with a value for each of its rows.
            ufuncs: What reduces each of those arrays: `np.add`, `np.minimum` or `np.maximum`.
            width: How many values `terms` works on for each row, so that pieces of wide rows are shorter.
        """

        def reduced(piece: Piece) -> tuple[Piece, list[Array]]:
            return piece, [
                _reduce(ufunc, term, piece.starts) for ufunc, term in zip(ufuncs, terms(piece), strict=True)
            ]

        n = int(self.ends[-1])
        if n * width <= PIECE:
            return reduced(Piece(slice(0, n), slice(None), self.starts))[1]
        totals = [np.full(len(self), _NEUTRAL[ufunc]) for ufunc in ufuncs]
        for piece, found in in_threads(reduced, self._pieces(max(1, PIECE // width))):
            for ufunc, total, more in zip(ufuncs, totals, found, strict=True):
                ufunc(total[piece.parts], more, out=total[piece.parts])
        return totals

    def _pieces(self, size: int) -> Iterator[Piece]:
        for rows in pieces(int(self.ends[-1]), size=size):
            first, last = self.ends.searchsorted([rows.start, rows.stop - 1], "right").tolist()
            yield Piece(
                rows, slice(first, last + 1), np.maximum(self.starts[first : last + 1] - rows.start, 0)
            )

    def middle_values(self, values: Floats) -> tuple[Floats, Floats]:
        """The two values whose mean is each part's median. In a part of odd size they are the same."""
        values, middles = by_pieces(lambda rows: values[rows].copy(), len(values)), self.sizes // 2
        for rows, middle in zip(self.slices, middles.tolist(), strict=True):
            values[rows].partition(middle)
        upper = values[self.starts + middles]
        halves = np.column_stack([self.starts, self.starts + middles]).ravel()
        below = np.maximum.reduceat(values, halves)[::2]
        return np.where(self.sizes % 2, upper, below), upper


_NEUTRAL: dict[np.ufunc, float] = {np.add: 0.0, np.minimum: np.inf, np.maximum: -np.inf}


def _reduce(ufunc: np.ufunc, values: Array, starts: Ints) -> Array:
    is_mask = values.dtype == bool
    if len(starts) > 1:
        return ufunc.reduceat(values, starts, dtype=np.intp if is_mask else None)
    # The same for one part. It counts ten times as fast, and lets other threads run meanwhile.
    return np.array([np.count_nonzero(values)]) if is_mask else ufunc.reduce(values, keepdims=True)


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups within each part, such as its patients. A group that spans two parts counts in each.

    Attributes:
        of_row: Each row's group, as a number. The numbers rise from part to part, and may have gaps.
        in_use: The numbers that have any weight.
        codes: The code that each of those stands for.
        groups: The same parts, with a row for each of those groups, whose weight is the group's size.
    """

    of_row: Ints
    in_use: Ints
    codes: Ints
    groups: Parts

    @classmethod
    def by(cls, codes: Ints, parts: Parts) -> Grouping:
        """The rows of a part that share a code form a group. Groups are in the order of their codes."""
        kinds = int(codes.max()) + 1
        of_row, keys = codes, None
        if len(parts) > 1:
            of_row = parts.spread(np.arange(len(parts)) * kinds) + codes
        if kinds * len(parts) > 4 * len(codes):  # Each small part holds few of many groups.
            keys, of_row = np.unique(of_row, return_inverse=True)
        sizes = np.bincount(of_row, parts.weights).astype(np.float64)
        is_used = sizes > 0
        is_used[of_row[parts.starts[parts.total_weight == 0]]] = True  # No part is left without a group.
        in_use = np.flatnonzero(is_used)
        ends = in_use.searchsorted(_reduce(np.maximum, of_row, parts.starts), "right")
        groups = Parts(np.diff(ends, prepend=0), sizes[in_use])
        return cls(of_row, in_use, (in_use if keys is None else keys[in_use]) % kinds, groups)

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.of_row, values).astype(np.float64)[self.in_use]

    def in_blocks(self, most: int, parts: Parts) -> Grouping:
        """Each part's groups, which are its distinct times, in up to `most` consecutive blocks."""
        times = self.groups
        places = np.arange(len(self.in_use)) - times.spread(times.starts)
        block = np.zeros(int(self.of_row.max()) + 1, np.intp)
        block[self.in_use] = places * times.spread(np.minimum(times.sizes, most)) // times.spread(times.sizes)
        return Grouping.by(block.take(self.of_row), parts)
