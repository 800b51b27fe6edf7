"""Every metric that cvcompare knows. Each family keeps its entries beside its arithmetic."""

from cvcompare.metrics import classes, confusion, named, ranks, regression, retrieval
from cvcompare.metrics.base import Metric, Padding, Predictions, Score, Takes, Undefined

__all__ = [
    "COMPUTED",
    "METRICS",
    "Metric",
    "Padding",
    "Predictions",
    "Score",
    "Takes",
    "Undefined",
]

METRICS = (
    *regression.METRICS,
    *classes.METRICS,
    *confusion.METRICS,
    *ranks.METRICS,
    *retrieval.METRICS,
    *named.METRICS,
)
COMPUTED = {metric.name: metric for metric in METRICS if metric.takes}
