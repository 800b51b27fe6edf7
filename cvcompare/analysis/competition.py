"""The demo's constructed competitions: two logistic fits, one of which lacks a weak feature."""

from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Floats, Mask
from cvcompare.data import ModelValues, PairedData
from cvcompare.metrics import COMPUTED, Predictions

WEIGHTS = np.array([1.0, -0.75, 0.45, 0.3, 0.16])
COMPETITIONS = 20
DEVELOPMENT_ROWS = 3000
HIDDEN_ROWS = 60_000
FOLDS = 5
DRAWS = 300
LOG_LOSS = COMPUTED["logloss"]
STEPS = (
    f"Make {COMPETITIONS} competitions, each with {len(WEIGHTS)} random features, "
    f"{DEVELOPMENT_ROWS:,} development rows and {HIDDEN_ROWS:,} hidden rows.",
    "Fit two logistic models. The candidate has every feature and the baseline lacks the weakest, so the "
    "candidate really is a little better.",
    f"Score the baseline locally, by {FOLDS}-fold cross-validation, and score both on the hidden rows, which "
    "stand for the truth.",
    "Draw public leaderboards from the hidden rows, again and again, and see what each one shows.",
)


@dataclass(frozen=True)
class Competition:
    hidden: PairedData  # Both models' losses on the hidden rows.
    local_loss: float  # The baseline's, out of fold.


def competition(generator: np.random.Generator) -> Competition:
    x, y = _sample(generator, DEVELOPMENT_ROWS)
    hidden_x, hidden_y = _sample(generator, HIDDEN_ROWS)
    models = tuple(
        ModelValues(name, (_losses(hidden_x[:, :width], hidden_y, _fit(x[:, :width], y)),))
        for name, width in (("baseline", -1), ("candidate", None))
    )
    folds = np.arange(DEVELOPMENT_ROWS) % FOLDS
    out_of_fold = [
        _losses(x[folds == fold, :-1], y[folds == fold], _fit(x[folds != fold, :-1], y[folds != fold]))
        for fold in range(FOLDS)
    ]
    return Competition(PairedData(LOG_LOSS, models), float(np.concatenate(out_of_fold).mean()))


def _sample(generator: np.random.Generator, rows: int) -> tuple[Floats, Mask]:
    """The features, after a column of ones for the intercept, and the labels."""
    features = generator.standard_normal((rows, len(WEIGHTS)))
    return np.column_stack([np.ones(rows), features]), generator.random(rows) < _chances(features, WEIGHTS)


def _chances(x: Floats, weights: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-(x @ weights))))


def _fit(x: Floats, y: Mask) -> Floats:
    """Logistic regression by Newton's method, which settles in about six steps on data like these."""
    weights = np.zeros(x.shape[1])
    for _ in range(10):
        chances = _chances(x, weights)
        weights += np.linalg.solve((x.T * chances * (1 - chances)) @ x, x.T @ (y - chances))
    return weights


def _losses(x: Floats, y: Mask, weights: Floats) -> Floats:
    assert LOG_LOSS.score is not None
    return np.asarray(LOG_LOSS.score(Predictions(y, _chances(x, weights))).pseudo_values)
