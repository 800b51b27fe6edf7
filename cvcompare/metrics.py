"""One entry a metric: its names, direction and range and, if it can be computed, its per-row values."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcompare.arrays import Floats
from cvcompare.options import Direction


class Takes(Enum):
    """What a metric needs of the truth and of the predictions."""

    NUMBERS = auto()  # Both are numbers.
    LABELS = auto()  # Both are class numbers.
    BINARY_LABELS = auto()  # Both are true for the positive class.
    RANKS = auto()  # A binary truth, and any score that rises with the positive class.
    PROBABILITIES = auto()  # A binary truth and one probability, or class numbers and one column a class.


@dataclass(frozen=True)
class Predictions:
    truth: NDArray[Any]
    predicted: NDArray[Any]
    clip: float


@dataclass(frozen=True)
class Scored:
    """One model on some rows. The mean of `values` is its score, and their spread gives its SE."""

    values: Floats
    # For a metric that is no mean of rows: what each row really holds, which tells ties and wins.
    basis: Floats | None = None
    basis_is_loss: bool = False
    normal: bool = False  # Its published test uses the normal distribution, not Student's.
    has_se: bool = True
    clipped: int = 0


class Undefined(Exception):
    """The metric has no value on these rows, for the reason given."""


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    better: Direction | None
    aliases: str = ""  # Further spellings, in lower case and without separators.
    low: float = -math.inf
    high: float = math.inf
    per_row: bool = True  # Whether one row can have a value of its own.
    vague: bool = False  # It names a direction only, so --metric may say what it is.
    takes: Takes | None = None
    score: Callable[[Predictions], Scored] | None = None

    def flipped(self, word: str, origin: float) -> "Metric":
        """`origin` minus this metric, such as neg MSE or 1 - AUC."""
        return replace(
            self,
            name=f"{word.replace(' ', '_')}_{self.name}",
            label=f"{word} {self.label}",
            better="higher" if self.better == "lower" else "lower",
            low=origin - self.high,
            high=origin - self.low,
            takes=None,
            score=None,
        )


def _mse(rows: Predictions) -> Scored:
    return Scored(np.square(rows.predicted - rows.truth))


def _mae(rows: Predictions) -> Scored:
    return Scored(np.abs(rows.predicted - rows.truth))


def _rmse(rows: Predictions) -> Scored:
    squares = _mse(rows).values
    root = math.sqrt(squares.mean())
    return Scored(squares / (2 * root) + root / 2 if root else squares, squares, basis_is_loss=True)


def _rmsle(rows: Predictions) -> Scored:
    if (least := min(rows.truth.min(), rows.predicted.min())) <= -1:
        raise Undefined(f"it needs values above -1, and one is {least:g}")
    return _rmse(replace(rows, truth=np.log1p(rows.truth), predicted=np.log1p(rows.predicted)))


def _r2(rows: Predictions) -> Scored:
    if rows.truth.min() == rows.truth.max():
        raise Undefined("the target never varies")
    squares, spread = _mse(rows).values, np.square(rows.truth - rows.truth.mean())
    unexplained = squares.mean() / spread.mean()
    influence = (unexplained * spread - squares) / spread.mean()
    return Scored(1 - unexplained + influence, squares, basis_is_loss=True)


def _chance_of_truth(rows: Predictions) -> Floats:
    if rows.predicted.ndim == 1:
        return np.where(rows.truth, rows.predicted, 1 - rows.predicted)
    return np.take_along_axis(rows.predicted, rows.truth[:, None], axis=1)[:, 0]


def _logloss(rows: Predictions) -> Scored:
    chance = _chance_of_truth(rows)
    clipped = int(np.count_nonzero(chance < rows.clip))
    return Scored(-np.log(np.clip(chance, rows.clip, 1 - rows.clip)), clipped=clipped)


def _brier(rows: Predictions) -> Scored:
    if rows.predicted.ndim == 1:
        return _mse(rows)
    return Scored(np.einsum("ij,ij->i", rows.predicted, rows.predicted) - 2 * _chance_of_truth(rows) + 1)


def _accuracy(rows: Predictions) -> Scored:
    return Scored((rows.truth == rows.predicted).astype(np.float64))


def _f1(rows: Predictions) -> Scored:
    called = rows.predicted.astype(np.float64)
    hits, mentions = 2 * called * rows.truth, called + rows.truth
    if not rows.truth.any():
        raise Undefined("no row is of the positive class")
    score = hits.sum() / mentions.sum()
    return Scored(score + (hits - score * mentions) / mentions.mean(), called)


def _auc(rows: Predictions) -> Scored:
    n, positives = len(rows.truth), int(np.count_nonzero(rows.truth))
    negatives = n - positives
    if not positives or not negatives:
        raise Undefined("the target has only one class")
    placements = _placements(rows.truth, rows.predicted)
    score = placements[rows.truth].mean()
    # These weights make sd / sqrt(n) equal DeLong's SE, which divides by n-1 within each class.
    weights = [math.sqrt(n * (n - 1) / (size * max(1, size - 1))) for size in (positives, negatives)]
    values = score + (placements - score) * np.where(rows.truth, *weights)
    return Scored(values, placements, normal=True, has_se=min(positives, negatives) > 1)


def _placements(positive: NDArray[np.bool_], scores: Floats) -> Floats:
    """For each row, the share of the other class that it is ranked rightly against. A tie counts half."""
    order = np.argsort(scores)
    ranked, is_positive = scores[order], positive[order]
    starts = np.flatnonzero(np.concatenate(([True], ranked[1:] != ranked[:-1])))
    lengths = np.diff(starts, append=len(scores))
    positives = np.add.reduceat(is_positive, starts, dtype=np.int64)
    negatives = lengths - positives
    as_positive = (np.cumsum(negatives) - negatives / 2) / negatives.sum()
    as_negative = 1 - (np.cumsum(positives) - positives / 2) / positives.sum()
    placements = np.empty(len(scores))
    placements[order] = np.where(is_positive, as_positive.repeat(lengths), as_negative.repeat(lengths))
    return placements


def _error(label: str, aliases: str = "", **more: Any) -> Metric:
    return replace(Metric(label.lower().replace(" ", "_"), label, "lower", aliases, low=0), **more)


def _share(label: str, aliases: str = "", **more: Any) -> Metric:
    return replace(_error(label, aliases, better="higher", high=1), **more)


# fmt: off
METRICS = (
    _error("MSE", "meansquarederror meansquareerror squarederror squareerror sqerror sqerr l2loss msep",
           takes=Takes.NUMBERS, score=_mse),
    _error("RMSE", "rootmeansquarederror rootmeansquareerror rmsep rmsd",
           per_row=False, takes=Takes.NUMBERS, score=_rmse),
    _error("MAE", "meanabsoluteerror absoluteerror abserror abserr meanabserror l1loss",
           takes=Takes.NUMBERS, score=_mae),
    _error("RMSLE", "rootmeansquaredlogerror rootmeansquaredlogarithmicerror",
           per_row=False, takes=Takes.NUMBERS, score=_rmsle),
    _share("R2", "rsq rsquared rsquare", low=-math.inf, per_row=False, takes=Takes.NUMBERS, score=_r2),
    _error("log loss", "mlogloss mnlogloss binarylogloss multilogloss crossentropy crossentropyloss bce "
           "bceloss binarycrossentropy categoricalcrossentropy",
           name="logloss", takes=Takes.PROBABILITIES, score=_logloss),
    _error("Brier score", "brierscore brierloss brierscoreloss brierclass bbrier mbrier",
           name="brier", takes=Takes.PROBABILITIES, score=_brier),
    _share("accuracy", "acc accuracies correct iscorrect", takes=Takes.LABELS, score=_accuracy),
    _share("F1", "fscore fmeasure fmeas", per_row=False, takes=Takes.BINARY_LABELS, score=_f1),
    _share("AUC", "rocauc aucroc auroc roc areaundercurve", per_row=False, takes=Takes.RANKS, score=_auc),

    _error("loss", "losses", low=-math.inf, vague=True),
    _error("error", "err", vague=True),
    _error("error rate", "classifce mmce misclassification misclassificationrate zerooneloss", high=1),
    _error("MSLE", "meansquaredlogerror meansquaredlogarithmicerror"),
    _error("MAPE", "meanabsolutepercentageerror meanabsolutepercenterror"),
    _error("median absolute error", "medae"),
    _error("max error"),
    _error("NLL", "nllloss nlpd", low=-math.inf),
    _error("pinball loss", "pinball quantileloss meanpinballloss"),
    _error("perplexity", "ppl"),
    _error("deviance"),
    *(_error(f"{family} deviance") for family in ("Poisson", "gamma", "Tweedie")),
    _error("AIC", low=-math.inf),
    _error("BIC", low=-math.inf),
    _error("ECE", "calibrationerror expectedcalibrationerror"),
    _error("FPR", "falsepositiverate", high=1),
    _error("FNR", "falsenegativerate", high=1),
    *map(_error, ("sMAPE", "WAPE", "wMAPE", "MASE", "RMSSE", "RMSPE", "NRMSE", "CRPS", "WER", "CER", "FID")),
    *map(_error, ("hinge loss", "Hamming loss", "Huber loss", "focal loss", "Dice loss", "CTC loss")),

    _share("balanced accuracy", "bacc balacc balaccuracy balancedacc"),
    _share("precision", "prec ppv positivepredictivevalue pospredvalue"),
    _share("recall", "sensitivity sens tpr truepositiverate"),
    _share("specificity", "spec tnr truenegativerate"),
    _share("NPV", "negativepredictivevalue negpredvalue"),
    _share("average precision", "prauc aucpr auprc aupr avgprecision", per_row=False),
    _share("mAP", "meanaverageprecision"),
    _share("F-beta", "f2", name="fbeta"),
    _share("exact match", "em"),
    _share("pass rate", "passat passed successrate"),
    _share("IoU", "miou meaniou jaccard"),
    _share("kappa", "kap cohenkappa cohenskappa qwk", low=-1, per_row=False),
    _share("MCC", "matthewscorrcoef matthewscorrelation", low=-1, per_row=False),
    _share("correlation", "corr", low=-1),
    _share("Pearson correlation", "pearson pearsonr", low=-1),
    _share("Spearman correlation", "spearman spearmanr", low=-1),
    _share("concordance", "cindex concordanceindex", per_row=False),
    _share("Gini", low=-1, per_row=False),
    _share("explained variance", low=-math.inf, per_row=False),
    _share("D2 score", "d2absoluteerror d2pinball d2logloss d2brier d2tweedie", low=-math.inf),
    _share("Brier skill", low=-math.inf),
    _share("log likelihood", "loglik logprob elpd lpd", low=-math.inf, high=math.inf),
    *(_share(label, high=math.inf) for label in ("PSNR", "BLEU", "chrF")),
    _share("ROUGE", "rougel rougelsum"),
    *map(_share, ("Dice", "NDCG", "MRR", "SSIM", "hit rate")),
)
# fmt: on

COMPUTED = tuple(metric.name for metric in METRICS if metric.score)
