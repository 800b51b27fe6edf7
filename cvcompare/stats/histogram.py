"""Counts of differences, in bins with round edges."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cvcompare._util.arrays import Floats, Ints, pieces

BINS = 10


@dataclass(frozen=True)
class Histogram:
    """Counts in bins of one width. Zero is an edge; zeros, and values past the ends, are counted apart."""

    FINE: ClassVar[int] = 5  # This many bins together have round edges.

    start: float
    width: float
    counts: tuple[int, ...]
    below: int
    above: int
    zeros: int


def histogram(values: Floats) -> Histogram | None:
    """The untied values in round bins that span zero and the middle 98%, so that outliers flatten nothing."""
    sample = values[:: max(1, len(values) // 10_007)]
    if not len(sample := np.sort(sample[sample != 0] if sample.any() else values[values != 0])):
        return None
    trim = len(sample) // 100
    low, high = min(0.0, float(sample[trim])), max(0.0, float(sample[-1 - trim]))
    if not (least := (high - low) / BINS) > 1e-300:
        return None
    power = 10.0 ** math.floor(math.log10(least))
    width = next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= least)
    first = math.floor(low / width) * Histogram.FINE
    bins = (math.floor(high / width) + 1 if high else 0) * Histogram.FINE - first
    width /= Histogram.FINE
    counts: Ints = np.zeros(bins + 2, np.int64)
    zeros = 0
    for piece in pieces(len(values)):
        places = np.clip(np.floor(values[piece] / width) - (first - 1), 0, bins + 1).astype(np.intp)
        counts += np.bincount(places, minlength=bins + 2)
        zeros += int(np.count_nonzero(values[piece] == 0))
    counts[1 - first] -= zeros
    return Histogram(
        first * width, width, tuple(counts[1:-1].tolist()), int(counts[0]), int(counts[-1]), zeros
    )
