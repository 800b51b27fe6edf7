"""What a metric is, what it is given, and what it gives back."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask
from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.metrics.queries import Queries
from cvcompare.options import Direction


class Takes(Enum):
    """The form in which a metric wants `y_true` and `y_pred`. Classes are numbered in sorted order."""

    NUMBERS = auto()
    LABELS = auto()  # Both are class numbers.
    ORDERED_LABELS = auto()  # The same, where the order of the classes matters.
    BINARY_LABELS = auto()  # Both are true for the positive class.
    BINARY_SCORES = auto()  # A binary truth, and any score that rises with the positive class.
    CLASS_SCORES = auto()  # The same or, with more classes, class numbers and a column for each class.
    PROBABILITIES = auto()  # As CLASS_SCORES, where the scores must be probabilities.
    TOP_LABELS = auto()  # How many labels are right for each row, and how far each of the top K guesses is.
    AS_SAVED = auto()  # For the user's own function.

    @property
    def may_cut(self) -> bool:
        """Whether probabilities may be cut into labels for it."""
        return self.wants_labels or self is Takes.AS_SAVED

    @property
    def wants_labels(self) -> bool:
        return self in (Takes.LABELS, Takes.ORDERED_LABELS, Takes.BINARY_LABELS)


@dataclass(frozen=True)
class Predictions:
    """One fit of one model, on some rows."""

    y_true: Array
    y_pred: Array
    weights: Floats | None = None
    clip: float = 1e-15
    parameter: float = 0.0  # The Q of pinball@Q, or the K of map@K and the like.
    value_only: bool = False  # A metric may then spare itself the pseudo-values.
    columns: Mapping[str, Array] = field(default_factory=dict)  # Those that the user's function asks for.

    def mean(self, values: Array) -> float:
        """The mean over the rows, weighted if there are weights."""
        return float(np.average(values, weights=self.weights))


@dataclass(frozen=True)
class Padding:
    """The influence of imagined rows that a model gets right, and of the same rows got wrong."""

    right: Floats
    wrong: Floats


@dataclass(frozen=True)
class Score:
    """A metric's value on some rows, and what it takes to say how far that would move on others.

    Attributes:
        value: The score.
        pseudo_values: A figure for each row. Their weighted mean must be the value, and their spread gives
            its standard error. None asks for a bootstrap. See `mean_of` and `with_influence`.
        is_mean: Whether those figures are the rows' own scores, so that each depends on its row alone.
        row_loss: Where they are not: a loss that tells a win from a defeat on one row.
        y_pred: Failing that too: the predictions, which tell whether two models differ on a row.
        padding: For a metric of the confusion matrix, the rows that its standard error imagines.
        is_delong: Whether the pseudo-values are DeLong's, whose test takes the normal distribution.
        testable: False where the rows are too few for the standard error to be trusted.
        clipped: For log loss, how many probabilities were raised to `clip`.
        loss_by_label: For log loss, what some rows would have lost. Its axes are labels, targets and rows.
    """

    value: float
    pseudo_values: Floats | None = None
    is_mean: bool = False
    row_loss: Floats | None = None
    y_pred: Array | None = None
    padding: Padding | None = None
    is_delong: bool = False
    testable: bool = True
    clipped: int = 0
    loss_by_label: Callable[[slice | Ints], Floats] | None = None


def mean_of(rows: Predictions, values: Floats) -> Score:
    """The score of a metric that is the mean of one figure a row."""
    return Score(rows.mean(values), values, is_mean=True)


def with_influence(value: float, influence: Floats, **more: Any) -> Score:
    """A score from each row's influence function, as a textbook gives it: with a mean of zero."""
    return Score(value, value + influence, **more)


class Undefined(Exception):
    """The metric has no value on these rows, for the reason given."""


@dataclass(frozen=True)
class Domain:
    """The values that a metric cannot take, so that the reader can name their file and row."""

    needs: str
    rejects: Callable[[Floats], Mask]


@dataclass(frozen=True)
class Parameter:
    letter: str
    needs: str
    accepts: Callable[[float], bool]
    is_optional: bool = False


@dataclass(frozen=True)
class Metric:
    """A metric's names, direction and range and, if it can be computed, what it `takes` and its `score`."""

    name: str
    label: str
    better: Direction | None
    aliases: str = ""  # Further spellings, in lower case and without separators.
    low: float = -math.inf
    high: float = math.inf
    per_row: bool = True  # Whether a file may hold a value of it for each row.
    of_one_row: str = ""  # What its `row_loss` is called.
    vague: bool = False  # It names a direction only, so --metric may say what it is.
    takes: Takes | None = None
    score: Callable[[Predictions], Score] | None = None
    # The score of each query of --per, or NaN. A mean of rows needs none. Any other is else scored in a loop.
    by_query: Callable[[Predictions, Queries], Floats] | None = None
    true_domain: Domain | None = None
    predicted_domain: Domain | None = None
    chance: float | None = None  # What any constant prediction scores, if that is always the same.
    needs_parameter: Parameter | None = None
    parameter: float = 0.0
    family: str = field(default="", compare=False)  # Its name with no "neg" or "@10". Empty if it is unknown.

    @property
    def sign(self) -> int:
        """Multiplies candidate minus baseline, so that positive favours the candidate."""
        return 1 if self.better == "higher" else -1

    @property
    def needs_per(self) -> bool:
        """Whether it is computed for each query, and has no value on all the rows together."""
        return self.by_query is not None and self.score is None

    def by_name_only(self) -> Metric:
        """As a column of scores holds it, with nothing to compute."""
        return replace(self, takes=None, score=None, by_query=None)

    def at(self, number: str | None) -> Metric | None:
        """With the number that followed its @, if one did. None where it is not computed in that form."""
        needed = self.needs_parameter
        if number is None:
            return self if needed is None or needed.is_optional else None
        if needed is None:
            return None
        name, is_a_number = f"{self.name}@{number}", re.fullmatch(r"\d*\.?\d+", number)
        if is_a_number and needed.accepts(float(number)):
            return replace(self, name=name, label=f"{self.label}@{number}", parameter=float(number))
        if self.needs_per and not is_a_number:  # A column may well be called ndcg@k.
            return None
        raise InputError(f"{flag('--metric', name)} needs {needed.needs}.")

    def flipped(self, word: str, origin: float) -> Metric:
        """`origin` minus this metric, such as neg MSE or 1 - AUC."""
        return Metric(
            name=f"{word.replace(' ', '_')}_{self.name}",
            label=f"{word} {self.label}",
            better="higher" if self.better == "lower" else "lower",
            low=origin - self.high,
            high=origin - self.low,
            per_row=self.per_row,
            vague=self.vague,
            family=self.family,
        )


def loss(label: str, aliases: str = "", **more: Any) -> Metric:
    """A metric from zero up, which is better when lower."""
    name = more.get("name", label.lower().replace(" ", "_"))
    return replace(Metric(name, label, "lower", aliases, low=0, family=name), **more)


def share(label: str, aliases: str = "", **more: Any) -> Metric:
    """A metric from zero to one, which is better when higher."""
    return replace(loss(label, aliases, better="higher", high=1), **more)
