"""One function a caution: its trigger, what was seen, and what to do. They print in this order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from cvcompare.metrics import Takes
from cvcompare.read.panel import Panel
from cvcompare.report import Caution, Comparison, Guard, Report
from cvcompare.stats.compare import Contest
from cvcompare.stats.paired import TIE
from cvcompare.stats.verdict import ENOUGH_UNTIED
from cvcompare.text import counted, figure, listing


@dataclass(frozen=True)
class Facts:
    report: Report
    contest: Contest

    @property
    def panel(self) -> Panel:
        return self.contest.panel

    def about(self, comparisons: Iterable[Comparison]) -> str:
        """Says which candidates are meant, where there are several."""
        names = listing((comparison.candidate for comparison in comparisons), 3)
        return f"For {names}: " if len(self.report.comparisons) > 1 else ""


Check = Callable[[Facts], str | None]
CAUTIONS: dict[str, Check] = {}

_CAUSES = (
    "The innocent cause is that the submission differs from the out-of-fold models: it averages the fold "
    "models, or was refitted on all rows. If not, look for a shift in the data, a leak, or tuning to the "
    "leaderboard. These are things to investigate, and no diagnosis."
)


def _caution(code: str) -> Callable[[Check], Check]:
    return lambda check: CAUTIONS.setdefault(code, check)


def cautions(report: Report, contest: Contest) -> tuple[Caution, ...]:
    messages = {code: check(Facts(report, contest)) for code, check in CAUTIONS.items()}
    return tuple(Caution(code, message) for code, message in messages.items() if message)


def _favoured(comparison: Comparison, gain: float) -> str:
    return comparison.candidate if gain > 0 else comparison.baseline


def _reverses(comparison: Comparison, gain: float) -> bool:
    return gain * comparison.gain < 0 and abs(gain) > TIE * abs(comparison.baseline_score)


@_caution("identical")
def _identical(facts: Facts) -> str | None:
    same = [comparison for comparison in facts.report.comparisons if comparison.verdict == "identical"]
    if not same:
        return None
    return (
        f"{same[0].baseline} and {listing((c.candidate for c in same), 3)} score the same on all of "
        "this data, "
        "though they "
        "may differ on other data. Check that the same results were not saved twice."
    )


@_caution("unscored")
def _unscored(facts: Facts) -> str | None:
    metric = facts.panel.metric
    if metric.better != "higher" or metric.high != 1 or facts.panel.truth is not None:
        return None
    names = [m.entry.name for m in facts.contest.models if not m.moments.mean and not m.scored.values.any()]
    if not names:
        return None
    return (
        f"Every {metric.label} of {listing(names, 3)} is zero, which is how some tools record a score that "
        "failed. Check that it was really computed."
    )


@_caution("one-split-decides")
def _one_split_decides(facts: Facts) -> str | None:
    found = []
    for comparison in facts.report.comparisons if facts.contest.options.per_split else ():
        if comparison.n > 1 and comparison.splits:
            split = max(comparison.splits, key=lambda each: (each.gain or 0) * np.sign(comparison.gain))
            without = (comparison.gain * comparison.n - (split.gain or 0)) / (comparison.n - 1)
            found += [(comparison, split, without)] if _reverses(comparison, without) else []
    if not found:
        return None
    comparison, split, without = found[0]
    if len(found) > 1:
        return (
            f"{facts.about(each[0] for each in found)}one split decides the mean. "
            "Look at the splits before relying on the order."
        )
    name = split.id if split.id.lower().startswith(("fold", "split")) else f"Split {split.id}"
    return (
        f"{facts.about([comparison])}{name} decides the mean. Without it the difference is "
        f"{figure(without, signed=True)}, favouring {_favoured(comparison, without)}. "
        "Look at what sets it apart."
    )


@_caution("unequal-sizes")
def _unequal_sizes(facts: Facts) -> str | None:
    sizes = facts.panel.sizes
    if sizes is None:
        return None
    weighted = [
        (c, float(np.average([split.gain or 0 for split in c.splits or ()], weights=sizes / sizes.max())))
        for c in facts.report.comparisons
    ]
    found = [(comparison, gain) for comparison, gain in weighted if _reverses(comparison, gain)]
    if not found:
        return None
    comparison, gain = found[0]
    return (
        f"{facts.about([comparison])}The splits differ in size. Weighted by size, the difference is "
        f"{figure(gain, signed=True)}, favouring {_favoured(comparison, gain)}. "
        "If every row matters equally, "
        "compare per-row values with `cvcompare rows`."
    )


@_caution("overlapping-splits")
def _overlapping_splits(facts: Facts) -> str | None:
    options = facts.contest.options
    if not options.per_split or options.independent:
        return None
    if options.has_design:
        return (
            "Splits overlap: they reuse the same data. "
            "Nadeau and Bengio's correction allows for that, but it "
            "is approximate, so confirm a close call on fresh data."
        )
    return (
        "Splits usually overlap: they reuse the same data, so they are not separate experiments, and their "
        "SE can be far too small. For a test that allows for that, say how they were made, as in --folds 5 "
        "or --test-fraction 0.2."
    )


@_caution("not-confirmed")
def _not_confirmed(facts: Facts) -> str | None:
    local = facts.panel.local_name
    reasons: dict[Guard, str] = {
        "few-rows": "it rests on a few rows, and does not hold once that is allowed for. Score more rows.",
        "folds": "it does not hold from fold to fold. Each fold is its own fit, so the luck of training may "
        "explain it. Train again with other seeds.",
        "local": f"the {local} rows alone do not bear it out. "
        "A model picked on the public rows looks better "
        "there than it is, so go by the others.",
        "untied": f"the models differ on fewer than {ENOUGH_UNTIED} rows, too few to bound how far they can "
        "differ. Score more rows.",
    }
    parts = []
    for guard, reason in reasons.items():
        if lowered := [comparison for comparison in facts.report.comparisons if guard in comparison.guards]:
            verdicts = listing(
                dict.fromkeys(f'"{comparison.unguarded}"' for comparison in lowered), last="or"
            )
            parts.append(f"{facts.about(lowered)}The test alone says {verdicts}, but {reason}")
    return " ".join(parts)


@_caution("few-rows-decide")
def _few_rows_decide(facts: Facts) -> str | None:
    found = [comparison for comparison in facts.report.comparisons if comparison.deciding_rows]
    if not found:
        return None
    rows = counted(round(found[0].deciding_rows or 0), "row")
    return (
        f"{facts.about(found)}Most of the spread comes from about {rows} of {found[0].n:,}, "
        "so the interval may "
        "be too narrow. Look at the rows with the largest differences."
    )


@_caution("small-sample")
def _small_sample(facts: Facts) -> str | None:
    panel, groups = facts.panel, facts.report.design.groups
    if facts.contest.options.per_split:
        return None
    few = [counted(len(panel), "row")] if len(panel) < 30 else []
    if groups is not None and groups < 10:
        few.append(counted(groups, "block" if facts.contest.method == "blocks" else "group"))
    if panel.truth is not None and panel.metric.takes in (Takes.CLASS_SCORES, Takes.BINARY_LABELS):
        positives = int(np.count_nonzero(panel.truth))
        rarer = round(min(positives, len(panel) - positives) / panel.lines_per_row)
        few += [f"{counted(rarer, 'row')} of the rarer class"] if rarer < 50 else []
    return (
        f"With only {listing(few)}, the uncertainty is itself rough. Get more before acting on it."
        if few
        else None
    )


@_caution("picked-best")
def _picked_best(facts: Facts) -> str | None:
    if not facts.panel.ranked:
        return None
    return (
        f"{facts.report.models[0].name} was picked as the best of {len(facts.report.models):,} on this "
        "same data, "
        "so its score and its lead flatter it. Confirm it on fresh data."
    )


@_caution("gap-beyond-noise")
def _gap_beyond_noise(facts: Facts) -> str | None:
    names = [model.name for model in facts.report.models if model.gap and model.gap.beyond_noise]
    if not names:
        return None
    return (
        f"For {listing(names, 3)}, the public and the {facts.panel.local_name} score differ by more than "
        f"sampling explains. {_CAUSES}"
    )


@_caution("gain-shift")
def _gain_shift(facts: Facts) -> str | None:
    found = [
        comparison
        for comparison in facts.report.comparisons
        if comparison.gap and comparison.gap.beyond_noise
    ]
    if not found:
        return None
    return (
        f"{facts.about(found)}The difference between the models changes from the "
        f"{facts.panel.local_name} rows to "
        f"the public ones by more than sampling explains. {_CAUSES}"
    )


@_caution("different-folds")
def _different_folds(facts: Facts) -> str | None:
    if not facts.panel.findings.different_folds:
        return None
    return (
        "The models put the rows in different folds, so they were trained on different data, and the result "
        "could not be checked fold by fold. Use one set of folds for both."
    )


@_caution("clipped")
def _clipped(facts: Facts) -> str | None:
    found = [
        f"{counted(m.scored.clipped, 'row')} of {m.entry.name}"
        for m in facts.contest.models
        if m.scored.clipped
    ]
    if not found:
        return None
    return (
        f"On {listing(found, 3)}, the true class has a probability below "
        f"{facts.contest.options.clip:g} and was "
        "clipped to that. The log loss depends on this limit: try another --clip."
    )


@_caution("by-position")
def _by_position(facts: Facts) -> str | None:
    if not facts.panel.findings.by_position:
        return None
    return (
        f"Paired by line order: {'; '.join(facts.panel.findings.by_position)}. If that order differs, the "
        "result is wrong. To be sure, save an id with each value."
    )


@_caution("dropped")
def _dropped(facts: Facts) -> str | None:
    if not (dropped := facts.panel.findings.dropped):
        return None
    more = "; and more" if len(dropped) > 4 else ""
    return (
        f"Dropped as incomplete: {'; '.join(dropped[:4])}{more}. A model that fails on the hard "
        "cases looks better without them, so find out why they are missing."
    )


@_caution("skipped-summary")
def _skipped_summary(facts: Facts) -> str | None:
    if not facts.panel.findings.skipped:
        return None
    return (
        f"Skipped as summaries: {'; '.join(facts.panel.findings.skipped[:3])}. "
        "If any of these is real data, rename it."
    )
