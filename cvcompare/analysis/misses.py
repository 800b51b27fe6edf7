"""One huge miss does not save a worse model.

A huge loss raises the SE as much as the gain, so a model that is worse all over can escape by one wild row.
Such a comparison is made again with the trailing model excused its worst rows. That can only help it, so if
it is still worse, it is worse.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cvcompare._util.arrays import Ints, Mask
from cvcompare.analysis.checks import Check, Level
from cvcompare.analysis.evidence import Evidence, gather_evidence
from cvcompare.analysis.paired import pair_models
from cvcompare.analysis.scored import ScoredData
from cvcompare.stats.differences import largest_misses
from cvcompare.stats.standard_errors import Interval


def with_misses_set_aside(evidence: Evidence, undecided: Mask, level: Level) -> Evidence | None:
    """The evidence with its near ends tightened, or None if that gains nothing in any part."""
    chosen = undecided & (evidence.deciding_rows > 0) & (evidence.gain != 0)
    if not chosen.any():
        return None
    scored, leads = evidence.scored.with_models([0, evidence.place]), evidence.gain > 0
    misses = _misses(scored, chosen, leads)
    if not misses:
        return None
    (again,) = gather_evidence(_excused(scored, misses, leads), [evidence.on_all_rows])
    before, after = (
        np.where(leads, low, -high) for low, high in (evidence.interval(level), again.interval(level))
    )
    chosen &= after > np.maximum(before, 0)
    if not chosen.any():
        return None
    set_aside = {part: rows for part, rows in misses.items() if chosen[part]}
    return replace(_with_near_ends(evidence, again, chosen & leads, chosen & ~leads), set_aside=set_aside)


def _misses(scored: ScoredData, chosen: Mask, leads: Mask) -> dict[int, Ints]:
    """By part, the trailing model's worst rows. Each model must have one run, with a loss for each row."""
    pair, weights, stretches = pair_models(scored), scored.parts.weights, scored.parts.slices
    if pair.by_row is None or pair.run_spreads:
        return {}
    gains = pair.by_row.values if weights is None else pair.by_row.values * weights
    found = {}
    for part in np.flatnonzero(chosen).tolist():
        rows = stretches[part]
        found[part] = rows.start + largest_misses(gains[rows] if leads[part] else -gains[rows])
    return found


def _excused(scored: ScoredData, misses: dict[int, Ints], leads: Mask) -> ScoredData:
    """On its misses, the trailing model takes the leader's predictions."""
    models = scored.data.models
    a, b = np.array([model.runs[0] for model in models])
    for part, rows in misses.items():
        a[rows] = b[rows] = (b if leads[part] else a)[rows]
    data = replace(scored.data, models=(replace(models[0], runs=(a,)), replace(models[1], runs=(b,))))
    return scored.on(data, scored.parts.sizes)


def _with_near_ends(old: Evidence, new: Evidence, low: Mask, high: Mask) -> Evidence:
    """In the parts where the `low` or the `high` end is the near one, it comes from `new`, as does p."""

    def spliced[Width](
        far: Callable[[Width], Interval], near: Callable[[Width], Interval]
    ) -> Callable[[Width], Interval]:
        def interval(width: Width) -> Interval:
            before, after = far(width), near(width)
            return Interval(np.where(low, after.low, before.low), np.where(high, after.high, before.high))

        return interval

    chosen, checks = low | high, dict[str, Check]()
    for name, check in {**new.checks, **old.checks}.items():
        (far, was), (near, is_now) = _check_or_test(old, name), _check_or_test(new, name)
        checks[name] = replace(check, applies=was | (chosen & is_now), interval=spliced(far, near))
    p, interval = np.where(chosen, new.test.p, old.test.p), spliced(old.test.interval, new.test.interval)
    return replace(old, test=replace(old.test, p=p, interval=interval), checks=checks)


def _check_or_test(evidence: Evidence, name: str) -> tuple[Callable[[Level], Interval], Mask]:
    """A check's interval, and where it applies. Elsewhere the test's own stands in for it."""
    check, test = evidence.checks.get(name), evidence.test
    if check is None:
        return lambda level: test.interval(level.adjusted), np.zeros(len(test.p), bool)
    return lambda level: check.interval(level).where(
        check.applies, test.interval(level.adjusted)
    ), check.applies
