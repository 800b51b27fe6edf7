"""A confusion matrix for each query, with the sums that the formulas of `confusion.py` ask of one."""

from collections.abc import Callable

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints
from cvcompare.metrics.base import Predictions
from cvcompare.metrics.jackknife import Classes
from cvcompare.metrics.queries import Queries


class QueryConfusions:
    """Each figure has a value for each query."""

    def __init__(self, rows: Predictions, queries: Queries) -> None:
        size = int(max(rows.y_true.max(), rows.y_pred.max())) + 1
        first = queries.codes * size
        used, places = _distinct(np.concatenate([first + rows.y_true, first + rows.y_pred]))
        query, number = np.divmod(used, size)
        self._queries, self._of_class = queries, Queries(query)
        if (
            rows.y_true.dtype != bool
        ):  # As in scikit-learn, a class that a query never mentions has no number.
            number = np.arange(len(used)) - self._of_class.spread(self._of_class.starts)
        self._true, self._predicted = np.split(places, 2)
        counted = (self._true[self._true == self._predicted], self._true, self._predicted)
        counts = (np.bincount(each, minlength=len(used)).astype(np.float64) for each in counted)
        self._classes = Classes(number, *counts)
        self.n: Floats = queries.sizes.astype(np.float64)

    def sum(self, term: Callable[[Classes], Array]) -> Floats:
        """The sum of `term` over each query's classes."""
        return self._of_class.sum(term(self._classes))

    def squared_distance(self) -> Floats:
        """The sum over each query's rows of the squared distance between the class and the call."""
        return self._queries.sum(np.square(self._true - self._predicted))


def _distinct(codes: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse. Where the codes are dense, counting them spares the sort."""
    if codes.max() > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    is_used = np.bincount(codes) > 0
    return np.flatnonzero(is_used), (is_used.cumsum() - 1).take(codes)
