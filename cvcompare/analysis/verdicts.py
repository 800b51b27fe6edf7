"""From tests and their checks to verdicts. The gates are read from the same intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import repeat
from typing import Any

import numpy as np

from cvcompare._util.arrays import Array, Floats, Mask
from cvcompare.analysis.checks import Level
from cvcompare.analysis.evidence import ENOUGH_UNTIED, Evidence
from cvcompare.analysis.figures import Figures, optional
from cvcompare.analysis.misses import with_misses_set_aside
from cvcompare.options import Floor, Margin, Requirement
from cvcompare.report import Bounds, CheckInterval, Comparison, Doubt, Test
from cvcompare.stats.multiplicity import holm, step_down
from cvcompare.stats.standard_errors import Interval, outer

_WITHOUT_A_VALUE = {"n", "verdict", "not_worse", "by", "value", "undefined", "binds"}
_NO_SCORES = dict.fromkeys(["baseline_score", "candidate_score", "gain"], np.nan)
_FEW_UNTIED = Doubt(
    "untied",
    f"they differ on fewer than {ENOUGH_UNTIED} rows, which is too few to be sure",
    "Score more rows.",
)


@dataclass(frozen=True)
class Decision:
    """What counts as a difference on one metric, and which gates bind it."""

    level: float
    margin: Margin
    gates: tuple[Requirement, ...]
    floors: tuple[Floor, ...] = ()


@dataclass(frozen=True, eq=False)
class _Verdicts:
    """In each part: the verdict by the test alone, and the doubts that may then lower it."""

    p_adjusted: Floats
    by_test: Array
    doubts: Mapping[Doubt, Mask]

    @cached_property
    def final(self) -> Array:
        return np.where(np.any(list(self.doubts.values()), axis=0), "undecided", self.by_test)


@dataclass(frozen=True, eq=False)
class _Member:
    """One candidate's evidence, as a member of a family of `size` comparisons."""

    evidence: Evidence
    decision: Decision
    level: Level  # Not adjusted.
    size: int

    @cached_property
    def margin(self) -> Floats:
        margin, scores = self.decision.margin, self.evidence.scored.models[0].estimate.value
        return np.nan_to_num(margin.amount * (np.abs(scores) if margin.is_share else np.ones(len(scores))))

    @cached_property
    def by_test(self) -> Interval:
        return self.evidence.test.interval(self.level.alpha)

    @cached_property
    def by_checks(self) -> dict[str, Interval]:
        return {name: check.interval(self.level) for name, check in self.evidence.checks.items()}

    @cached_property
    def bounds(self) -> dict[Doubt, Interval]:
        """The ends of the checks that bind."""
        checks = self.evidence.checks.items()
        return {
            Doubt(name, check.doubt, check.advice): check.bounds(self.by_checks[name])
            for name, check in checks
        }

    @cached_property
    def equivalent_by_test(self) -> Mask:
        """Equivalence is a claim too, so the interval is widened for the whole family."""
        if not self.margin.any():
            return np.zeros(len(self.margin), bool)
        low, high = self.evidence.test.interval(self.level.alpha / self.size)
        return (self.margin > 0) & (-self.margin <= low) & (high <= self.margin)

    def verdicts(self, p_adjusted: Floats, multiplier: Array | int) -> _Verdicts:
        """A check is held to what the test is: past the margin as it stands, and past zero once adjusted."""
        evidence, margin, significant = self.evidence, self.margin, p_adjusted < self.level.alpha
        better, worse = significant & (self.by_test.low > margin), significant & (self.by_test.high < -margin)
        equivalent = self.equivalent_by_test
        by_test = np.select(
            [evidence.identical, ~evidence.test.exists, better, worse, equivalent],
            ["identical", "untested", "better", "worse", "equivalent"],
            "undecided",
        )
        doubts: dict[Doubt, Mask] = {}
        if (better | worse | equivalent).any():
            multipliers = np.where(better | worse, multiplier, np.where(equivalent, self.size, np.nan))
            level = replace(self.level, multiplier=multipliers)
            for (doubt, alone), check in zip(self.bounds.items(), evidence.checks.values(), strict=True):
                low, high = check.bounds(check.interval(level)) if np.any(multipliers > 1) else alone
                doubts[doubt] = (
                    (better & ((alone.low <= margin) | (low <= 0)))
                    | (worse & ((alone.high >= -margin) | (high >= 0)))
                    | (equivalent & ((low < -margin) | (high > margin)))
                )
        return _Verdicts(p_adjusted, by_test, doubts | {_FEW_UNTIED: equivalent & ~evidence.enough_untied})

    def figures(self, verdicts: _Verdicts) -> Figures:
        """All the fields of its comparisons."""
        evidence, margin, tested = self.evidence, self.margin, self.evidence.test.exists
        low, high = outer(self.by_test, *self.bounds.values())
        clears = self.by_test.low >= -margin
        gate_doubts = {doubt: clears & (bounds.low < -margin) for doubt, bounds in self.bounds.items()}
        gate_doubts[_FEW_UNTIED] = ~evidence.enough_untied & (-margin <= low) & (low < 0)
        not_worse = clears & ~np.any(list(gate_doubts.values()), axis=0)
        checks = [
            (
                check.applies,
                list(map(CheckInterval, repeat(name), *(end.tolist() for end in self.by_checks[name]))),
            )
            for name, check in evidence.checks.items()
        ]
        set_aside = [tuple(evidence.set_aside.get(part, ())) for part in range(len(margin))]
        return evidence.figures | {
            "test": _only(tested, self._tests(verdicts)),
            "checks": _by_part(checks, len(margin)),
            "verdict": verdicts.final.tolist(),
            "interval": _only(tested, list(map(Bounds, low.tolist(), high.tolist(), strict=True))),
            "set_aside": list(map(len, set_aside)),
            "rows_set_aside": set_aside,
            "margin": margin.tolist(),
            "by_test": _only(tested, verdicts.by_test.tolist()),
            "doubts": _doubts_by_part(verdicts.doubts),
            "not_worse": (not_worse | evidence.identical).tolist(),
            "gate_doubts": _doubts_by_part(gate_doubts),
        }

    def _tests(self, verdicts: _Verdicts) -> list[Test]:
        test, (low, high) = self.evidence.test, self.by_test
        errors = optional(test.error.se), optional(test.error.df)
        numbers = (each.tolist() for each in (low, high, test.p, verdicts.p_adjusted))
        return list(map(Test, test.method.tolist(), repeat(self.decision.level), *errors, *numbers))


def _only(chosen: Mask, items: list[Any]) -> list[Any]:
    return [item if is_chosen else None for item, is_chosen in zip(items, chosen.tolist(), strict=True)]


def _by_part(columns: Sequence[tuple[Mask, Sequence[Any]]], count: int) -> list[tuple[Any, ...]]:
    """For each part, its item from each of the columns that applies there."""
    found: list[tuple[Any, ...]] = [()] * count
    for applies, items in columns:
        for part in np.flatnonzero(applies).tolist():
            found[part] += (items[part],)
    return found


def _doubts_by_part(doubts: Mapping[Doubt, Mask]) -> list[tuple[Doubt, ...]]:
    count = len(doubts[_FEW_UNTIED])
    return _by_part([(applies, [doubt] * count) for doubt, applies in doubts.items()], count)


def decide(family: Sequence[Evidence], decision: Decision, *, ranked: bool = False) -> list[Figures]:
    """The fields of each comparison in a family, whose verdicts allow for how many there are."""
    ratios = np.concatenate([evidence.fold_ratio for evidence in family])
    level = Level(1 - decision.level, folds=(len(ratios), float(ratios.sum() / max(1, len(ratios)))))
    size = sum(len(evidence.gain) for evidence in family)
    members = [_Member(evidence, decision, level, size) for evidence in family]
    adjust = _by_stepping_down if ranked else _by_holms_method
    verdicts, is_changed = adjust(members), False
    for place, (member, found) in enumerate(zip(members, verdicts, strict=True)):
        if tighter := with_misses_set_aside(member.evidence, found.final == "undecided", level):
            members[place], is_changed = replace(member, evidence=tighter), True
    return list(map(_Member.figures, members, adjust(members) if is_changed else verdicts, strict=True))


def _by_holms_method(members: Sequence[_Member]) -> list[_Verdicts]:
    p_values = [np.nan_to_num(member.evidence.test.p, nan=1) for member in members]
    adjusted, multipliers = holm(np.concatenate(p_values))
    ends = np.cumsum(list(map(len, p_values)))[:-1]
    return list(
        map(_Member.verdicts, members, np.split(adjusted, ends), np.split(multipliers, ends), strict=True)
    )


def _by_stepping_down(members: Sequence[_Member]) -> list[_Verdicts]:
    """For a ranking, whose members have one part each."""

    @cache
    def verdicts(place: int, multiplier: int) -> _Verdicts:
        return members[place].verdicts(np.minimum(members[place].evidence.test.p * multiplier, 1), multiplier)

    def is_worse(place: int, multiplier: int) -> bool:
        member = members[place]
        is_significant = member.evidence.test.p[0] * multiplier < member.level.alpha
        return is_significant and verdicts(place, multiplier).final[0] == "worse"  # type: ignore[no-any-return]

    return list(map(verdicts, range(len(members)), step_down(is_worse, len(members)), strict=True))


def comparisons[Found: Comparison](kind: type[Found], evidence: Evidence, figures: Figures) -> list[Found]:
    """One for each part. Where the metric has no value, it has no figures either."""
    models = evidence.scored.models
    baseline, candidate = models[0].name, models[evidence.place].name
    found = []
    for has_value, *values in zip(evidence.scored.has_value.tolist(), *figures.values(), strict=True):
        own = dict(zip(figures, values, strict=True))
        if not has_value:
            own = {key: own[key] for key in own.keys() & _WITHOUT_A_VALUE} | _NO_SCORES
        found.append(kind(baseline=baseline, candidate=candidate, **own))
    return found
