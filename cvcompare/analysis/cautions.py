"""One function a caution: its trigger, what was seen, and what to do. They print in this order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare._util.text import counted, decimals_for, first_few, flag, format_number, listing
from cvcompare.analysis.balance import equal_weights
from cvcompare.analysis.checks import RARE_CLASS
from cvcompare.analysis.constant import constant_score
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.scoring import score_run
from cvcompare.data import ReadNotes, Unit
from cvcompare.metrics import Takes, Undefined
from cvcompare.report import Caution, Comparison, Doubt, MetricReport, Segment
from cvcompare.stats.differences import TIE


@dataclass(frozen=True)
class CautionInput:
    """What one caution may look at. The models that it names through these methods stay in every table."""

    report: MetricReport
    scored: ScoredData
    notes: ReadNotes
    named: list[str] = field(default_factory=list)

    def names(self, names: Iterable[str]) -> str:
        """Up to three models, as people read their names, and a count of the rest."""
        distinct = list(dict.fromkeys(names))
        self.named.extend(first_few(distinct, 3))
        return listing(map(self.report.shown, distinct), 3)

    def about(self, comparisons: Iterable[Comparison]) -> str:
        """Says which candidates are meant, where there are several."""
        names = self.names(comparison.candidate for comparison in comparisons)
        return "" if self.report.is_pair else f"For {names}: "

    def favoured(self, comparison: Comparison, gain: float) -> str:
        return self.name(comparison.candidate if gain > 0 else comparison.baseline)

    def name(self, name: str) -> str:
        self.named.append(name)
        return self.report.shown(name)


Trigger = Callable[[CautionInput], str | None]
CAUTIONS: dict[str, Trigger] = {}

_CAUSES = (
    "Check that you submitted the model that you scored: a refit or a mean of fold models differs. "
    "Then look for a leak, a shift in the data, or tuning to the leaderboard."
)


def _caution(code: str) -> Callable[[Trigger], Trigger]:
    return lambda trigger: CAUTIONS.setdefault(code, trigger)


def find_cautions(report: MetricReport, scored: ScoredData, notes: ReadNotes) -> tuple[Caution, ...]:
    found = []
    for code, trigger in CAUTIONS.items():
        given = CautionInput(report, scored, notes)
        if message := trigger(given):
            found.append(Caution(code, message, tuple(given.named)))
    return tuple(found)


def _reverses(comparison: Comparison, gain: float) -> bool:
    return gain * comparison.gain < 0 and abs(gain) > TIE * abs(comparison.baseline_score)


@_caution("identical")
def _identical(given: CautionInput) -> str | None:
    same = [comparison for comparison in given.report.comparisons if comparison.verdict == "identical"]
    if not same or given.report.blend:
        return None
    return (
        f"There is no difference at all between {given.names([same[0].baseline])} and "
        f"{given.names(each.candidate for each in same)}. Check that the same results were not saved twice."
    )


@_caution("failed-run")
def _failed_run(given: CautionInput) -> str | None:
    """A run that is far behind the others of its model may have failed, and drags the mean down."""
    found = []
    for model in given.report.models:
        runs = given.report.runs_worst_first(model)
        if len(runs) >= 5 and abs(runs[1].score - runs[0].score) > 2 * abs(runs[-1].score - runs[1].score):
            which = f"run {runs[0].name}" if runs[0].name.isdigit() else runs[0].name
            found.append(f"{given.name(model.name)} ({which})")
    if not found:
        return None
    return (
        f"One run of {listing(found, 3, last='and one of')} is far behind the rest. Check for a failed run."
    )


@_caution("worse-than-constant")
def _worse_than_constant(given: CautionInput) -> str | None:
    metric, constant = given.scored.data.metric, constant_score(given.scored.data, given.scored.options.clip)
    if constant is None:
        return None
    slack = 1e-9 * max(1, abs(constant))
    names = [model.name for model in given.scored.models if metric.sign * (constant - model.value) > slack]
    if not names:
        return None
    cause = "predictions on a log scale" if metric.takes is Takes.NUMBERS else "classes in the wrong order"
    return (
        f"Predicting the same for every row would score {format_number(constant)}, and beat "
        f"{given.names(names)}. Look for {cause}, a reversed score, or a feature taken for a model "
        "(--role COL=unused leaves one out)."
    )


@_caution("one-split-decides")
def _one_split_decides(given: CautionInput) -> str | None:
    found, report = [], given.report
    for comparison in report.comparisons if report.command == "splits" and not report.design.by else ():
        if comparison.n > 1 and comparison.splits and not report.design.weight:
            gains = [split.gain or 0 for split in comparison.splits]
            largest = max(gains) if comparison.gain > 0 else min(gains)
            without = (comparison.gain * comparison.n - largest) / (comparison.n - 1)
            if _reverses(comparison, without):
                found.append((comparison, comparison.splits[gains.index(largest)].id, without))
    if not found:
        return None
    comparison, split, without = found[0]
    if len(found) > 1:
        return f"{given.about(each[0] for each in found)}one split decides the mean, so the order may change."
    name = split if split.lower().startswith(("fold", "split")) else f"Split {split}"
    return (
        f"{given.about([comparison])}{name} decides the mean. Without it the gain is "
        f"{format_number(without, signed=True)}, favouring {given.favoured(comparison, without)}. "
        "Look at what sets it apart."
    )


@_caution("unequal-sizes")
def _unequal_sizes(given: CautionInput) -> str | None:
    data, unit = given.scored.data, "split" if given.report.command == "splits" else "row"
    if data.columns(Unit.WEIGHT) or data.metric.takes is Takes.AS_SAVED:
        return None
    weightings = [(replace(column, kind=Unit.WEIGHT), "--weight") for column in data.columns(Unit.SIZE)]
    if given.scored.models[0].score.is_mean:
        tasks = [column for column in data.columns(Unit.TASK) if len(column.labels) > 1]
        weightings += [(equal_weights(column), "--balance") for column in tasks]
    for column, option in weightings:
        weighted = replace(data, units=(column,))
        try:
            baseline, *candidates = (
                float(
                    np.mean([score_run(weighted, run, given.scored.options.clip).value for run in model.runs])
                )
                for model in data.models
            )
        except Undefined:
            continue
        for comparison, score in zip(given.report.comparisons, candidates, strict=True):
            if _reverses(comparison, gain := data.metric.sign * (score - baseline)):
                how = {
                    "--weight": f"Weighted by {column.name}",
                    "--balance": f"If each {column.name} counts equally",
                }
                return (
                    f"{given.about([comparison])}Every {unit} has the same weight here. {how[option]}, the "
                    f"gain is {format_number(gain, signed=True)}, favouring "
                    f"{given.favoured(comparison, gain)}. If that is how you are scored, pass "
                    f"{flag(option, column.name)}."
                )
    return None


@_caution("by-target")
def _by_target(given: CautionInput) -> str | None:
    data = given.scored.data
    if not data.segments_by_target or not data.target or any(data.target.classes):
        return None
    return (
        f"The segments are cut by the target, {data.segments_by_target[0]}. A model that stays near the mean "
        "wins in the middle and loses at the ends, even if it is no better or worse. To see where a model "
        "fails, cut by something that is known beforehand."
    )


@_caution("unlike-scales")
def _unlike_scales(given: CautionInput) -> str | None:
    if given.report.design.method != "independent":
        return None
    sizes = np.abs([model.runs[0] for model in given.scored.data.models]).max(axis=0)
    if not sizes.max() > 10 * sizes.min() or given.scored.data.metric.high == 1:
        return None
    by = (
        flag("--by", given.notes.paired_by[0])
        if len(given.notes.paired_by) == 1
        else "--by with their column"
    )
    return (
        f"The scores run from {format_number(sizes.min())} to {format_number(sizes.max())}, so the data "
        f"sets with the largest decide the mean. For a test in which each counts once, pass {by}."
    )


@_caution("overlapping-splits")
def _overlapping_splits(given: CautionInput) -> str | None:
    design = given.report.design
    if given.report.command != "splits":
        return None
    if design.folds or design.test_fraction:
        return (
            f"{'Within a data set, splits' if design.by else 'Splits'} overlap: they reuse the same data. "
            "The test allows for that, but only roughly, so confirm a close call on fresh data."
        )
    if design.method or design.within:
        return None
    advice = (
        "say how they were made: --folds K for cross-validation, --test-fraction F for hold-outs, or "
        "--rolling for a backtest."
    )
    if given.notes.split_by_seed:
        advice = "pass --runs if each seed had the same test set, or --test-fraction F if each drew its own."
    if design.by:
        advice += " For a test across separate data sets, add --independent."
    return (
        "Splits usually overlap: they reuse the same data, so luck may be far larger than their spread "
        f"suggests. For a test, {advice}"
    )


@_caution("one-test-set")
def _one_test_set(given: CautionInput) -> str | None:
    if "welch" not in (given.report.design.method, given.report.design.within):
        return None
    return (
        "This allows for the luck of training, but holds only for this test set. To allow for the choice of "
        "rows too, save each run's result for every row and use `cvcompare rows`."
    )


@_caution("not-confirmed")
def _not_confirmed(given: CautionInput) -> str | None:
    # One doubt for each model is enough to act on, and the JSON has every check.
    found: dict[tuple[Doubt, str], list[str]] = {}
    for comparison in given.report.comparisons:
        for doubt in comparison.doubts[:1]:
            found.setdefault((doubt, comparison.claim), []).append(comparison.candidate)
    for failure in given.report.gate_failures:
        comparison = failure.comparison
        if failure.require == "not-worse" and not comparison.doubts and not isinstance(comparison, Segment):
            for doubt in comparison.gate_doubts[:1]:
                found.setdefault((doubt, "no worse"), []).append(comparison.candidate)
    units = "results" if given.report.command == "splits" else "rows"
    seen = [
        f"{given.names(names)} {'looks' if len(names) == 1 else 'look'} {claim} on these {units}, but "
        f"{doubt.doubt}."
        for (doubt, claim), names in found.items()
    ]
    return " ".join([*seen, *dict.fromkeys(doubt.advice for doubt, _ in found)])


@_caution("few-rows-decide")
def _few_rows_decide(given: CautionInput) -> str | None:
    """Not where the verdict is clear in spite of them. Among many, only where they stood in its way."""
    report = given.report
    found = [
        each
        for each in report.comparisons
        if each.deciding_rows and not each.set_aside and each.verdict == "undecided"
        if report.is_pair or any(doubt.name == "few-rows" for doubt in each.doubts)
    ]
    if not found:
        return None
    count = round(found[0].deciding_rows or 1)
    names = listing(given.notes.name_rows(_furthest_rows(given.scored, found[0], min(count, 3))))
    return (
        f"{given.about(found)}Most of the uncertainty comes from about {count:,} of the "
        f"{counted(found[0].n, given.report.unit)}, above all {names}. Check that the data is right there."
    )


def _furthest_rows(scored: ScoredData, comparison: Comparison, count: int) -> Ints:
    """Those whose difference is furthest from the mean."""
    values = {model.name: np.asarray(model.score.pseudo_values) for model in scored.models}
    differences = values[comparison.candidate] - values[comparison.baseline]
    nearness = -np.abs(differences - differences.mean())
    if scored.parts.weights is not None:
        nearness *= scored.parts.weights
    rows = np.argpartition(nearness, count - 1)[:count]
    return np.asarray(rows[np.argsort(nearness[rows], kind="stable")])


@_caution("small-sample")
def _small_sample(given: CautionInput) -> str | None:
    data, design = given.scored.data, given.report.design
    if given.report.command == "splits":
        return None
    few = [counted(len(data), "row")] if len(data) < 30 else []
    if design.groups is not None and design.groups < 10:
        few.append(counted(design.groups, "group" if design.group else "block"))
    of_classes = data.metric.takes not in (Takes.NUMBERS, Takes.AS_SAVED)
    if data.target and of_classes and not given.scored.models[0].score.is_mean:
        counts = [np.bincount(column) for column in data.target.y_true.reshape(len(data), -1).T]
        rarest = round(min(each[each > 0].min() for each in counts) / data.lines_per_row)
        few += [f"{counted(rarest, 'row')} of the rarest class"] if rarest < RARE_CLASS else []
    return (
        f"With only {listing(few)}, the interval is itself only rough. Get more if you can." if few else None
    )


@_caution("picked-best")
def _picked_best(given: CautionInput) -> str | None:
    models = given.report.models
    if not given.report.design.ranked:
        return None
    picked = f"{given.names([models[0].name])} was picked as the best of {len(models):,} on this same data"
    score, expected = models[0].score, models[0].expected
    if expected is None:
        return f"{picked}, so expect a smaller lead on fresh data."
    places = max(0, decimals_for(given.report.comparisons[0].paired_se or score) - 1)
    seen, likely = format_number(score, places), format_number(expected, places)
    if seen == likely:
        return f"{picked}, but luck added little: expect about {seen} on fresh data too."
    return f"{picked}, so expect about {likely} on fresh data, and not {seen}."


@_caution("gap-beyond-noise")
def _gap_beyond_noise(given: CautionInput) -> str | None:
    names = [model.name for model in given.report.models if model.gap and model.gap.beyond_noise]
    if not names:
        return None
    return (
        f"For {given.names(names)}, the public and the {given.notes.local_name} score differ by more than "
        f"luck explains. {_CAUSES}"
    )


@_caution("gain-shift")
def _gain_shift(given: CautionInput) -> str | None:
    report, track = given.report, given.report.track
    if track and track.reference and track.suspects:
        usual = "most others" if track.reference in track.suspects else given.name(track.reference)
        return (
            f"For {given.names(track.suspects)}, the gap differs from that of {usual} by more than luck "
            f"explains. {_CAUSES}"
        )
    found = [each for each in report.comparisons if each.gap and each.gap.beyond_noise]
    if not found or track:
        return None
    causes = "The likely causes are the same." if _gap_beyond_noise(given) else _CAUSES
    return (
        f"{given.about(found)}The difference between the models changes from the {given.notes.local_name} "
        f"rows to the public ones by more than luck explains. {causes}"
    )


@_caution("different-folds")
def _different_folds(given: CautionInput) -> str | None:
    if not given.notes.different_folds:
        return None
    return (
        "The inputs put the rows in different folds, so the result could not be checked fold by fold. "
        "Use one set of folds throughout."
    )


@_caution("clipped")
def _clipped(given: CautionInput) -> str | None:
    clipped = [model for model in given.scored.models if model.score.clipped]
    if not clipped:
        return None
    found = [
        f"{counted(each.score.clipped, 'row')} of {given.name(each.name)}" for each in first_few(clipped, 3)
    ]
    return (
        f"On {listing(found, 3, len(clipped))}, the true class has a probability below "
        f"{given.scored.options.clip:g}, and was raised to that. The log loss depends on this limit: try "
        "another --clip."
    )


@_caution("by-position")
def _by_position(given: CautionInput) -> str | None:
    if not given.notes.by_position:
        return None
    return (
        f"Paired by line order: {'; '.join(given.notes.by_position)}. If that order differs, the result is "
        "wrong. To be sure, save an id with each value."
    )


@_caution("dropped")
def _dropped(given: CautionInput) -> str | None:
    if not (dropped := given.notes.dropped):
        return None
    more = "; and more" if len(dropped) > 4 else ""
    return (
        f"Dropped as incomplete: {'; '.join(dropped[:4])}{more}. A model that fails on the hard cases looks "
        "better without them, so find out why they are missing."
    )


@_caution("filled")
def _filled(given: CautionInput) -> str | None:
    models = [model for model in given.scored.data.models if model.filled]
    if not models:
        return None
    found = [f"{counted(each.filled, 'line')} of {given.name(each.name)}" for each in first_few(models, 10)]
    return (
        f"Filled with {given.scored.options.fill}: {listing(found, 10, len(models))}. The scores depend on "
        "that value, so find out why they are missing."
    )


@_caution("skipped-summary")
def _skipped_summary(given: CautionInput) -> str | None:
    if not (summaries := given.notes.summaries):
        return None
    return f"Skipped as summaries: {'; '.join(summaries[:3])}. If any of these is real data, rename it."
