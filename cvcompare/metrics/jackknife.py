"""The exact jackknife of any metric of a confusion matrix: every row in one cell has the same influence."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints
from cvcompare.metrics.base import Padding, Predictions, Score

_MOST_WRONG_CALLS = 30  # Imagined for each class, so that the cost does not grow with the classes squared.


@dataclass(frozen=True)
class Classes:
    """For some classes: their numbers, and how many rows are called rightly, are of them, and call them."""

    number: Ints
    hit: Array
    true: Array
    predicted: Array


class Confusion:
    """A matrix, given by its cells. A figure has one value a cell, with `less` taken from that cell."""

    def __init__(self, true: Ints, predicted: Ints, counts: Floats, less: Floats) -> None:
        self._true, self._predicted, self._counts, self._less = true, predicted, counts, less
        size = int(max(true.max(), predicted.max())) + 1
        self._hits = np.bincount(true, counts * (true == predicted), size)
        self._trues = np.bincount(true, counts, size)
        self._predictions = np.bincount(predicted, counts, size)
        self.n: Floats = counts.sum() - less

    def sum(self, term: Callable[[Classes], Array]) -> Floats:
        """The sum of `term` over the classes. A row moves only the terms of its two classes."""
        true, predicted, less = self._true, self._predicted, self._less
        terms = term(self._classes(np.arange(len(self._hits)))).astype(np.float64)
        less_hit = less * (true == predicted)
        of_true = term(self._classes(true, less_hit, less, less_hit)) - terms[true]
        of_predicted = term(self._classes(predicted, predicted=less)) - terms[predicted]
        return np.asarray(terms.sum() + of_true + of_predicted * (true != predicted))

    def squared_distance(self) -> Floats:
        """The sum over the rows of the squared distance between the class and the call."""
        squares = np.square(self._true - self._predicted)
        return np.asarray((self._counts * squares).sum() - self._less * squares)

    def _classes(
        self, number: Ints, hit: Floats | int = 0, true: Floats | int = 0, predicted: Floats | int = 0
    ) -> Classes:
        return Classes(
            number,
            self._hits[number] - hit,
            self._trues[number] - true,
            self._predictions[number] - predicted,
        )


def jackknife(metric: Callable[[Confusion], Floats], rows: Predictions) -> Score:
    """The metric's value, and each row's influence on it."""
    true, predicted, counts, cell_of_row = _cells(rows)
    value = float(metric(Confusion(true, predicted, counts, np.zeros(len(counts))))[0])

    # A rare class may lack the rows on which two models differ, so the SE imagines some in every class.
    more_true, more_predicted, more_counts = _imagined_cells(true, predicted)
    cells = len(counts)
    less = np.concatenate([np.minimum(counts, 1), np.ones(len(more_counts))])
    true, predicted = np.concatenate([true, more_true]), np.concatenate([predicted, more_predicted])
    counts = np.concatenate([counts, more_counts])
    total = float(counts.sum())
    whole = metric(Confusion(true, predicted, counts, np.zeros(len(counts))))
    influence = (total - less) / less * (whole - metric(Confusion(true, predicted, counts, less)))
    influence -= np.average(influence, weights=counts)

    n, scale = len(cell_of_row), 1 / math.sqrt(total * (total - 1))
    real = influence[:cells] - np.average(influence[:cells], weights=counts[:cells])
    real = value + real * scale * math.sqrt(n * (n - 1))
    right, wrong = np.split(influence[cells:] * np.sqrt(more_counts) * scale, 2)
    return Score(value, real.take(cell_of_row), y_pred=rows.y_pred, padding=Padding(right, wrong))


def _cells(rows: Predictions) -> tuple[Ints, Ints, Floats, Ints]:
    """The class, the call and the count of each cell in use, and each row's cell."""
    size = int(max(rows.y_true.max(), rows.y_pred.max())) + 1
    code_of_row = rows.y_true.astype(np.intp) * size + rows.y_pred
    weights = None if rows.weights is None else rows.weights / rows.weights.mean()
    if size * size > max(len(code_of_row), 1000):
        codes, code_of_row = np.unique(code_of_row, return_inverse=True)
    else:
        codes = np.arange(size * size)
    counts = np.bincount(code_of_row, weights, len(codes)).astype(np.float64)
    used = counts > 0
    cell_of_row = np.maximum(used.cumsum() - 1, 0).take(code_of_row)
    true, predicted = np.divmod(codes[used], size)
    if rows.y_true.dtype != bool:  # As in scikit-learn, a class that these rows never mention has no number.
        true, predicted = np.split(np.unique(np.concatenate([true, predicted]), return_inverse=True)[1], 2)
    return true, predicted, counts[used], cell_of_row


def _imagined_cells(true: Ints, predicted: Ints) -> tuple[Ints, Ints, Floats]:
    """For each class one row called rightly, then one called wrongly, spread over the other classes."""
    present = np.unique(true)
    if len(present) == 1:
        other = next(iter(np.setdiff1d(predicted, present)), int(present[0] == 0))
        return present.repeat(2), np.array([present[0], other]), np.ones(2)
    steps = np.arange(1, min(len(present), _MOST_WRONG_CALLS + 1))
    wrong = present[(np.arange(len(present))[:, None] + steps) % len(present)].ravel()
    right = present.repeat(len(steps))
    return np.tile(right, 2), np.concatenate([right, wrong]), np.full(2 * len(right), 1 / len(steps))
