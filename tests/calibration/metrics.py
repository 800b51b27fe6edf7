"""Each family of metrics, from predictions. A line of several metrics shows the one that does worst."""

from functools import partial

import numpy as np
from scipy import special

from cvcompare import compare_rows
from tests.calibration.lines import Line, t_test, two_noisy, verdict


def _verdicts(a, b, truth, metrics, **options):
    result = compare_rows({"a": a, "b": b}, truth=truth, metric=metrics, **options)
    return [verdict(report) for report in result.metrics]


def _classes(rng, rows, shares):
    """Every class is present, since a metric of it has no value otherwise."""
    while True:
        truth = rng.choice(len(shares), rows, p=shares)
        if np.bincount(truth, minlength=len(shares)).all():
            return truth


def _two_classes(rng, rows, share, gain):
    """The baseline sees less of the class, by the share `gain`."""
    truth = _classes(rng, rows, [1 - share, share])
    signal = 2.5 * (truth - 0.5) * np.array([[1 - gain], [1]])
    return truth, *special.expit(signal + two_noisy(rng, rng.normal(-0.5, size=rows), 0.7))


def _three_classes(rng, rows, gain):
    truth = _classes(rng, rows, [0.6, 0.35, 0.05])
    signal = 2 * np.eye(3)[truth] * np.array([1 - gain, 1])[:, None, None]
    return truth, *special.softmax(signal + two_noisy(rng, rng.normal(size=(rows, 3)), 0.7), axis=-1)


def _numbers(rng, rows, gain):
    """The baseline's own error is larger, by the share `gain`."""
    truth = rng.lognormal(3, 0.5, rows)
    own = rng.normal(scale=[[1 + gain], [1]], size=(2, rows))
    return truth, *(truth * np.exp(0.1 * (rng.standard_t(8, rows) + own)))


def classifier(metric, rng, gain):
    truth, a, b = _two_classes(rng, 500, 0.15, gain)
    result = compare_rows({"a": a, "b": b}, truth=truth, metric=metric)
    return verdict(result, t_test((a - truth) ** 2, (b - truth) ** 2))


def rmse(rng, gain):
    truth = rng.normal(size=300)
    a, b = truth + rng.standard_t(5, 300) + rng.normal(scale=[[0.5 + gain], [0.5]], size=(2, 300))
    result = compare_rows({"a": a, "b": b}, truth=truth, metric="rmse")
    return verdict(result, t_test((a - truth) ** 2, (b - truth) ** 2))


def of_numbers(metrics, rows, rng, gain):
    truth, a, b = _numbers(rng, rows, gain)
    return _verdicts(a, b, truth, metrics)


def of_two_classes(metrics, rows, rng, gain):
    truth, a, b = _two_classes(rng, rows, max(0.02, 25 / rows), gain)
    return _verdicts(a, b, truth, metrics)


def of_labels(metrics, rows, rng, gain):
    truth, a, b = _three_classes(rng, rows, gain)
    return _verdicts(a.argmax(axis=1), b.argmax(axis=1), truth, metrics)


def of_probabilities(metrics, rows, rng, gain):
    truth, a, b = _three_classes(rng, rows, gain)
    return _verdicts(a, b, truth, metrics)


def recall_of_the_rare_class(y_true, y_pred):
    positives = np.count_nonzero(y_true)
    return np.count_nonzero(y_true & (y_pred > 0.5)) / positives if positives else np.nan


def own_function(rows, rng, gain):
    truth, a, b = _two_classes(rng, rows, max(0.02, 10 / rows), gain)
    return _verdicts(a, b, truth, recall_of_the_rare_class, better="higher")


def _at_both_sizes(name, design, small_gain, large_gain, studies=1000):
    return (
        Line(f"{name}, 200 rows", partial(design, 200), small_gain, studies=studies),
        Line(f"{name}, 5,000 rows", partial(design, 5000), large_gain, studies=studies),
    )


LINES = (
    Line("AUC, 500 rows, 15% positive", partial(classifier, "auc"), 0.25),
    Line("F1, the same rows", partial(classifier, "f1"), 0.4),
    Line("RMSE, 300 rows", rmse, 0.4),
    *_at_both_sizes("MAPE, sMAPE, pinball", partial(of_numbers, ["mape", "smape", "pinball@0.9"]), 0.8, 0.14),
    Line("WAPE, 200 rows", partial(of_numbers, ["wape"], 200), 0.8),
    *_at_both_sizes("Pearson, Spearman", partial(of_numbers, ["pearson", "spearman"]), 0.7, 0.13),
    *_at_both_sizes(
        "Macro F1, balanced accuracy, MCC, QWK",
        partial(of_labels, ["f1_macro", "balanced_accuracy", "mcc", "qwk"]),
        0.65,
        0.12,
    ),
    *_at_both_sizes(
        "Precision, recall, average precision",
        partial(of_two_classes, ["precision", "recall", "average_precision"]),
        0.85,
        0.45,
    ),
    *_at_both_sizes("Multiclass AUC, MAP@2", partial(of_probabilities, ["auc", "map@2"]), 0.45, 0.09),
    *_at_both_sizes("Bootstrap of a rare class's recall", own_function, 1.5, 0.45, studies=400),
    Line("Bootstrap of the median error, 200 rows", partial(of_numbers, "medae", 200), 1, studies=400),
)
