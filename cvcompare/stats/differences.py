"""The paired differences of two models' values, and the figures that describe them."""

import math
from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Floats, pieces

TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Differences:
    values: Floats
    wins: int
    losses: int
    total: float
    min: float
    max: float
    rounding: float  # Anything smaller, beside the models' typical values, is float noise.

    @property
    def untied(self) -> int:
        return self.wins + self.losses


def differences(baseline: Floats, candidate: Floats, sign: int) -> Differences:
    """Positive favours the candidate, and a tie is exactly zero."""
    n = len(baseline)
    values = np.empty(n)
    wins = losses = 0
    low, high, total, total_size = math.inf, -math.inf, 0.0, 0.0
    for piece in pieces(n):
        a, b, d = baseline[piece], candidate[piece], values[piece]
        np.subtract(*((b, a) if sign > 0 else (a, b)), out=d)
        size = np.abs(a)
        np.maximum(size, np.abs(b), out=size)
        total_size += float(size.sum())
        size *= TIE
        np.copyto(d, 0.0, where=np.abs(d) <= size)
        wins += int(np.count_nonzero(d > 0))
        losses += int(np.count_nonzero(d < 0))
        low, high, total = min(low, float(d.min())), max(high, float(d.max())), total + float(d.sum())
    return Differences(values, wins, losses, total, low, high, TIE * total_size / n)


def unless_rounding(value: float, rounding: float) -> float:
    return 0.0 if abs(value) <= rounding else value


def common_size(found: Differences) -> float | None:
    """The size of the untied differences, where they all have the same."""
    size = max(found.max, -found.min)
    slack = 2 * max(found.rounding, TIE * size)
    for piece in pieces(len(found.values)):
        sizes = np.abs(found.values[piece])
        if np.any((sizes > 0) & (sizes < size - slack)):
            return None
    return size or None


def median(found: Differences) -> float:
    middle = len(found.values) // 2
    values = np.partition(found.values, middle)
    lower = values[middle] if len(values) % 2 else values[:middle].max()
    return unless_rounding(float(lower + values[middle]) / 2, found.rounding)


def zero_or_one(values: Floats | None) -> bool:
    if values is None:
        return False
    return all(np.all((values[piece] == 0) | (values[piece] == 1)) for piece in pieces(len(values)))
