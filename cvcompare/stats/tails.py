"""What a log loss could have lost on labels that these rows happened not to have."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, quotient
from cvcompare.stats.intervals import score_half_width
from cvcompare.stats.parts import Parts, Piece

_FITTED_ROWS = 20_000  # Enough in each part to fit a temperature on.
_HIGHEST_POWER = 10.0


@dataclass(frozen=True, eq=False)
class LogLosses:
    """One model's losses.

    Attributes:
        seen: The loss on each row.
        by_label: What some rows would have lost. Its axes are the labels, the targets and the rows.
        parts: Those that the rows are in.
    """

    seen: Floats
    by_label: Callable[[slice | Ints], Floats]
    parts: Parts

    @cached_property
    def power(self) -> Floats:
        return _fitted_power(self, self.parts)


@dataclass(frozen=True, eq=False)
class Tail:
    """What could move the gain toward one end of its interval, in each part.

    Attributes:
        step: How far the worst label on any one row would move it.
        variance: Its variance, were the labels drawn from the chances of the model that this end favours.
    """

    step: Floats
    variance: Floats

    def half_width(self, se: Floats, t: Floats, other_variance: Floats) -> Floats:
        """The lesser of the two: a wild label matters only as far as even the rival thinks it likely."""
        return np.minimum(score_half_width(se, self.step, t), t * np.sqrt(self.variance + other_variance))


def tails(baseline: LogLosses, candidate: LogLosses, gain: Floats) -> tuple[Tail, Tail]:
    """For the low end and the high end of the gain."""
    labels, targets, _ = baseline.by_label(slice(0, 1)).shape
    parts, powers = baseline.parts, (baseline.power, candidate.power)

    def terms(piece: Piece) -> list[Array]:
        losses = baseline.by_label(piece.rows), candidate.by_label(piece.rows)
        possible, centre = losses[0] - losses[1], piece.spread(gain)
        steps = [centre - possible.min(axis=0).mean(axis=0), possible.max(axis=0).mean(axis=0) - centre]
        variances = [
            _moments(possible, own, piece.spread(power))[1] for own, power in zip(losses, powers, strict=True)
        ]
        if parts.weights is None:
            return steps + variances
        weights = parts.weights[piece.rows]
        return [step * weights for step in steps] + [variance * weights**2 for variance in variances]

    found = parts.reduce(terms, np.maximum, np.maximum, np.add, np.add, width=labels * targets)
    steps, variances = quotient(np.array(found[:2]), parts.total_weight), np.array(found[2:])
    variances = quotient(variances, (parts.total_weight * targets) ** 2)
    return Tail(steps[0], variances[0]), Tail(steps[1], variances[1])


def _moments(values: Floats, losses: Floats, power: Floats) -> tuple[Floats, Floats]:
    """Each row's mean and variance of `values` over the labels, summed over the targets.

    A label's chance is the model's, raised to `power` and scaled so that the chances sum to 1.
    """
    terms = losses * -power
    np.exp(terms, out=terms)
    total = np.maximum(terms.sum(axis=0), 1e-300)
    terms *= values
    mean = terms.sum(axis=0) / total
    terms *= values
    return mean.sum(axis=0), np.maximum(terms.sum(axis=0) / total - mean * mean, 0).sum(axis=0)


def _even_sample(parts: Parts) -> tuple[Parts, slice | Ints]:
    """Rows spaced evenly through each part, and the parts that they form."""
    if parts.ends[-1] < _FITTED_ROWS:
        return parts, slice(None)
    steps = 1 + parts.sizes // _FITTED_ROWS
    sample = Parts(-(-parts.sizes // steps))
    places = np.arange(sample.ends[-1]) - sample.spread(sample.starts)
    return sample, sample.spread(parts.starts) + places * sample.spread(steps)


def _fitted_power(model: LogLosses, parts: Parts) -> Floats:
    """The inverse temperature that fits the labels best: a model may be too sure of itself, or too timid.

    It makes the expected loss equal the one seen. Newton's method finds it, kept in a bracket.
    """
    sample, rows = _even_sample(parts)
    losses = model.by_label(rows)
    labels, targets, _ = losses.shape
    seen = sample.sum(model.seen[rows]) * targets
    power, low, high = np.ones(len(parts)), np.zeros(len(parts)), np.full(len(parts), _HIGHEST_POWER)

    def terms(piece: Piece) -> tuple[Floats, Floats]:
        return _moments(losses[..., piece.rows], losses[..., piece.rows], piece.spread(power))

    for _ in range(20):
        expected, variance = sample.reduce(terms, np.add, np.add, width=labels * targets)
        low, high = np.where(expected >= seen, power, low), np.where(expected <= seen, power, high)
        newton = (power + (expected - seen) / np.maximum(variance, 1e-100)).clip(0, _HIGHEST_POWER)
        before, power = power, np.where((low <= newton) & (newton <= high), newton, (low + high) / 2)
        if np.abs(power - before).max() < 1e-4:
            break
    return power
