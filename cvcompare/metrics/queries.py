"""Sums and ranks within each query, so that 50,000 queries are scored in a few passes over the rows.

A query is the rows of one value of --per. It may as well be a user, a task or a time series.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask, sort_with_order


@dataclass(frozen=True, eq=False)
class Queries:
    """`codes` numbers each row's query, from 0. `a_row` and `Ranking` need every number to be in use."""

    codes: Ints

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def starts(self) -> Ints:
        """Where each would start, with the rows laid out query by query."""
        return np.asarray(self.sizes.cumsum() - self.sizes)

    @cached_property
    def a_row(self) -> Ints:
        """The place of one row of each."""
        places = np.empty(len(self), np.intp)
        places[self.codes] = np.arange(len(self.codes))
        return places

    def sum(self, values: Array) -> Floats:
        return np.bincount(self.codes, values).astype(np.float64, copy=False)

    def mean(self, values: Array) -> Floats:
        return self.sum(values) / self.sizes

    def spread(self, by_query: Array) -> Array:
        """For each row, its query's value."""
        return by_query.take(self.codes)

    def centred(self, values: Floats) -> Floats:
        return np.asarray(values - self.spread(self.mean(values)))

    def varies(self, values: Array) -> Mask:
        return self.sum(values != self.spread(values.take(self.a_row))) > 0

    def order(self, values: Floats) -> Ints:
        """The rows query by query, and within each from the least value up."""
        by_value = sort_with_order(np.ascontiguousarray(values, np.float64))[1]
        # A plain sort of each row's query and rank, in one number, takes a fifth of the time of lexsort.
        packed = self.codes.take(by_value).astype(np.int64) << 32 | np.arange(len(values))
        packed.sort()
        return by_value.take(packed & 0xFFFFFFFF)


class Ranking:
    """Each query's rows from the highest score down. Rows that tie share a level."""

    def __init__(self, scores: Floats, queries: Queries) -> None:
        self._order = queries.order(-scores)
        ranked = scores.take(self._order)
        is_new = np.append(True, ranked[1:] != ranked[:-1])
        is_new[queries.starts] = True
        self._edges = np.append(np.flatnonzero(is_new), len(scores))
        self._level_of_row = np.empty(len(scores), np.intp)
        self._level_of_row[self._order] = is_new.cumsum() - 1
        self._query_start = queries.spread(queries.starts)

    @cached_property
    def above(self) -> Ints:
        """For each row, how many rows of its query score higher."""
        return np.asarray(self._edges.take(self._level_of_row) - self._query_start)

    @cached_property
    def through(self) -> Ints:
        """For each row, how many rows of its query score at least as high. That counts itself."""
        return np.asarray(self._edges.take(self._level_of_row + 1) - self._query_start)

    @property
    def midranks(self) -> Floats:
        return (self.above + self.through + 1) / 2

    def marked_through(self, marks: Mask) -> Ints:
        """As `through`, counting only the marked rows."""
        reached = np.append(0, marks.take(self._order).cumsum())
        return np.asarray(reached.take(self._query_start + self.through) - reached.take(self._query_start))
