"""The answer in plain words: the sentences that open a report."""

from collections.abc import Iterable

from cvcompare._util.text import counted, decimals_for, grouped, listing, percent, roughly, sentences
from cvcompare.render.blocks import Paragraph, Tone, say
from cvcompare.render.formatter import Formatter, segment_names
from cvcompare.report import Comparison, MetricReport, Power, Segment, Size, Verdict

_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "equivalent": "strong"}
_NO_TEST = "No test has ruled out chance."
_NOT_RULED_OUT: dict[Verdict, str] = {
    "undecided": "may be as good",
    "equivalent": "came within the margin",
    "untested": "could not be tested",
}


def headline(form: Formatter) -> Paragraph:
    """The answer on one metric or several."""
    report = form.report
    if report.power:
        return _of_power(form, report.power)
    if form.several_metrics:
        first = _of_rankings(form) if report.design.ranked else _of_metrics(form)
    elif report.is_pair:
        first = _of_pair(form, report.comparisons[0])
    else:
        first = _of_ranking(form) if report.design.ranked else _of_candidates(form)
    weak_spots = _upsets(form) if report.design.ranked else _weak_spots(form)
    if not weak_spots and report.design.searched:
        return say(f"{first.words.text} {_of_search(form)}", first.words.tone)
    if not weak_spots:
        return first
    return say(f"{first.words.text} {weak_spots}", "bad" if first.words.tone == "bad" else "unsure")


def _of_pair(form: Formatter, comparison: Comparison) -> Paragraph:
    a, b, verdict = form.name(comparison.baseline), form.name(comparison.candidate), comparison.verdict
    margin, label = form.amount(comparison.margin), form.report.metric.label
    if verdict == "identical" and form.report.blend:
        text = f"Blending gains nothing here: it scores the same as {a}, the best model, on every row."
    elif verdict == "identical":
        text = f"No difference here: {a} and {b} score the same on all {counted(comparison.n, form.unit)}."
    elif form.report.across_data_sets:
        text = _across_data_sets(form, comparison)
    elif verdict == "untested":
        text = _described(form, comparison)
    elif comparison.is_decided:
        beyond = (
            f"clearly more than the margin of {margin}" if comparison.margin else "more than chance explains"
        )
        text = f"{b} is {verdict} than {a}: its {_change(form, comparison)}, {beyond}."
    elif verdict == "equivalent":
        text = f"{b} is as good as {a}: any difference in {label} is within the margin of {margin}."
    elif _passes_as_not_worse(form.report, comparison):
        within = f", to within the margin of {margin}" if comparison.margin else ""
        return say(f"{b} is no worse than {a}{within}. Here its {_change(form, comparison)}.", "good")
    else:
        text = _undecided(form, comparison)
    return say(text, _TONES.get(verdict, "unsure"))


def _passes_as_not_worse(report: MetricReport, comparison: Comparison) -> bool:
    return "not-worse" in report.gates and comparison.not_worse and comparison.verdict == "undecided"


def _change(form: Formatter, comparison: Comparison) -> str:
    metric, amount = form.report.metric, form.amount(comparison.gain)
    if not comparison.gain:
        return f"{metric.label} is the same"
    if share := _share_of_loss(form.report, comparison):
        return f"{metric.label} is {share} (by {amount})"
    return f"{metric.label} is {'higher' if comparison.gain * metric.sign > 0 else 'lower'} by {amount}"


def _share_of_loss(report: MetricReport, comparison: Comparison) -> str:
    """Such as "13% lower". Only a loss that is above zero has shares that mean anything."""
    before, after, gain = comparison.baseline_score, comparison.candidate_score, comparison.gain
    if (
        report.metric.better == "higher"
        or report.across_data_sets
        or not (before > 0 and after >= 0 and gain)
    ):
        return ""
    points = 100 * abs(gain) / before
    if not 0.001 <= points < 1e6:
        return ""
    if gain > 0 and points > 99 and after:
        return "over 99% lower"
    return f"{points:,.{max(0, decimals_for(points) - 1)}f}% {'lower' if gain > 0 else 'higher'}"


def _undecided(form: Formatter, comparison: Comparison) -> str:
    a, b, test = form.name(comparison.baseline), form.name(comparison.candidate), comparison.test
    assert test is not None and comparison.interval is not None
    if comparison.doubts:
        seems = "as good as" if comparison.by_test == "equivalent" else f"{comparison.by_test} than"
        return (
            f"Not confirmed: {b} looks {seems} {a} on these {form.unit}s, but {comparison.doubts[0].doubt}. "
            f"Here its {_change(form, comparison)}."
        )
    if comparison.margin and not comparison.interval.low <= 0 <= comparison.interval.high:
        return (
            f"{b}'s {_change(form, comparison)}, more than chance explains, but it is too close to call "
            f"whether that passes the margin of {form.amount(comparison.margin)}."
        )
    luck = "the luck of training or of the test rows" if test.method == "runs" else "chance"
    if not comparison.gain:
        return (
            f"Too close to call: {a} and {b} have the same {form.report.metric.label} here, which may be "
            "chance."
        )
    wins = ""
    if comparison.pattern == "consistent":
        wins = f" and it {'never loses' if comparison.gain > 0 else 'never wins'}"
    return (
        f"Too close to call: {b}'s {_change(form, comparison)}{wins}, but {luck} could explain that. "
        "They may still differ."
    )


def _across_data_sets(form: Formatter, comparison: Comparison) -> str:
    a, b, wins = form.name(comparison.baseline), form.name(comparison.candidate), comparison.wins
    assert wins is not None
    record = f"wins {wins.candidate:,} and loses {wins.baseline:,} of {counted(comparison.n, form.unit)}"
    if comparison.is_decided:
        return (
            f"{b} is {comparison.verdict} than {a} across the data sets, by more than chance explains: it "
            f"{record}."
        )
    if comparison.doubts:
        return f"Not confirmed: against {a}, {b} {record}, but {comparison.doubts[0].doubt}."
    if "not-worse" in form.report.gates and not form.report.gate_failures:
        return f"{b} is no worse than {a} on any data set, to within the margin. It {record}."
    if comparison.verdict == "untested":
        return f"Against {a}, {b} {record}. {_NO_TEST}"
    return f"Too close to call: against {a}, {b} {record}, but chance could explain that."


def _described(form: Formatter, comparison: Comparison) -> str:
    names, metric = (form.name(comparison.baseline), form.name(comparison.candidate)), form.report.metric
    leader, other = reversed(names) if comparison.gain > 0 else names
    wins, units = comparison.wins, counted(comparison.n, form.unit)
    mean = f"the {metric.better} {'mean ' if comparison.median is not None else ''}{metric.label}"
    if comparison.n == 1:
        return f"{leader} has the {metric.better} {metric.label}, but one {form.unit} cannot rule out chance."
    if wins is None:
        lead = f"{leader} has {mean}, but" if comparison.gain else "Neither model leads, and"
        return f"{lead} there is too little here for a test."
    won = dict(zip(names, (wins.baseline, wins.candidate), strict=True))
    if comparison.pattern == "consistent":
        leader = max(won, key=won.__getitem__)
        whose = "Its" if leader == names[1] else f"{names[1]}'s"
        return (
            f"{leader} is ahead: it wins {won[leader]:,} of {units} and loses none. "
            f"{whose} {_change(form, comparison)}. {_NO_TEST}"
        )
    if comparison.pattern == "conflicting":
        return f"No consistent winner: {leader} has {mean}, but {other} wins {won[other]:,} of {units}."
    if comparison.pattern == "majority":
        return (
            f"{leader} leads, but not everywhere: it has {mean} and wins {won[leader]:,} of {units}. "
            f"{_NO_TEST}"
        )
    means = "" if comparison.gain else "the means are equal, "
    return (
        f"No consistent winner: {means}{names[0]} wins {wins.baseline:,} of {units}, "
        f"and {names[1]} wins {wins.candidate:,}."
    )


def standing(report: MetricReport, comparison: Comparison) -> str:
    """A candidate's verdict, as it would end the sentence "It is ..."."""
    if _passes_as_not_worse(report, comparison):
        return "no worse"
    if comparison.verdict == "untested":
        wins = comparison.wins if report.across_data_sets else None
        lead = wins.candidate - wins.baseline if wins else comparison.gain
        return "ahead" if lead > 0 else "behind" if lead < 0 else "level"
    if comparison.doubts:
        return f"not confirmed as {comparison.by_test}"
    words = {"equivalent": "as good", "undecided": "too close to call", "identical": "the same"}
    return words.get(comparison.verdict, comparison.verdict)


def _by_standing(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """From (standing, name) pairs, the names of each standing, with the firmest first."""
    order = {"better": 0, "worse": 1, "no worse": 2, "as good": 3}
    return grouped(sorted(pairs, key=lambda pair: order.get(pair[0], len(order))))


def _untested(form: Formatter) -> str:
    return _NO_TEST if all(each.verdicts <= {"untested", "identical"} for each in form.metrics) else ""


def _of_candidates(form: Formatter) -> Paragraph:
    report = form.report
    found = _by_standing((standing(report, each), form.name(each.candidate)) for each in report.comparisons)
    parts = [
        f"{listing(names, 3)} {'is' if len(names) == 1 else 'are'} {key}" for key, names in found.items()
    ]
    return say(
        sentences(f"Against {form.name(report.models[0].name)}: {'; '.join(parts)}.", _untested(form)),
        "strong",
    )


def _of_rankings(form: Formatter) -> Paragraph:
    leads = grouped((form.name(each.models[0].name), each.metric.label) for each in form.metrics)
    parts = [f"{name} leads{form.on(*labels)}" for name, labels in leads.items()]
    firm = [each.metric.label for each in form.metrics if each.verdicts == {"worse"}]
    beyond = f"On {listing(firm, 5)}, the lead is more than chance explains."
    unsure = "On each, another model may be as good."
    return say(f"{'; '.join(parts)}. {_untested(form) or (beyond if firm else unsure)}", "strong")


def _of_metrics(form: Formatter) -> Paragraph:
    report = form.report
    parts = [f"Against {form.name(report.models[0].name)},"]
    for place, first in enumerate(report.comparisons[:3]):
        found = _by_standing(
            (standing(each, each.comparisons[place]), _with_share(each, each.comparisons[place]))
            for each in form.metrics
        )
        standings = "; ".join(f"{key}{form.on(*labels)}" for key, labels in found.items())
        parts.append(f"{form.name(first.candidate)} is {standings}.")
    if len(report.comparisons) > 3:
        parts.append("The table has the rest.")
    return say(sentences(*parts, _untested(form)), "strong")


def _with_share(report: MetricReport, comparison: Comparison) -> str:
    share = _share_of_loss(report, comparison) if comparison.is_decided else ""
    return f"{report.metric.label} ({share})" if share else report.metric.label


def _weak_spots(form: Formatter) -> str:
    """The segments that are worse. Metrics that tell the same story share a sentence."""
    worse = [segment for own in form.metrics for each in own.comparisons for segment in each.worse_segments]
    failed = {id(failure.comparison) for failure in form.gate_failures}
    opening = "In particular," if all(each.verdicts == {"worse"} for each in form.metrics) else "But"
    if worse and failed.issuperset(map(id, worse)):  # The gate's own line names them.
        noun = "data set" if form.report.across_data_sets else "segment"
        return f"{opening} it fails the gate in at least one {noun}."
    stories = grouped(
        (_where_worse(own, each), own.label)
        for own in form.each_metric
        for each in own.report.comparisons
        if each.worse_segments
    )
    parts = [f"{claim}{form.on(*labels)} for {where}" for (claim, where), labels in stories.items()]
    if parts:
        return f"{opening} {'; '.join(parts[:3])}{'; and more' if len(parts) > 3 else ''}."
    if any(isinstance(failure.comparison, Segment) for failure in form.gate_failures):
        return f"Not every {'data set' if form.report.across_data_sets else 'segment'} is shown to be safe."
    return ""


def _of_search(form: Formatter) -> str:
    """For a search that found nothing."""
    columns = counted(len(form.report.design.searched), "column")
    segments = [segment for each in form.metrics for segment in each.comparisons[0].all_segments]
    if not any(segment.test or segment.verdict == "identical" for segment in segments):
        return f"There are too few rows, or too few that differ, to search {columns} for weak spots."
    return f"A search of {columns} found no segment where it is shown to be worse."


def _where_worse(form: Formatter, comparison: Comparison) -> tuple[str, str]:
    """Such as "it is worse", and the segments."""
    who = "it" if form.report.is_pair else form.name(comparison.candidate)
    if firm := [segment for segment in comparison.worse_segments if segment.verdict == "worse"]:
        return f"{who} is worse", segment_names(firm)
    return f"{who} looks worse", segment_names(comparison.worse_segments)


def _upsets(form: Formatter) -> str:
    """In a ranking, the segments in which another model beats the leader."""
    for each in form.metrics:
        beaten = [s for c in each.comparisons for s in c.all_segments if s.verdict == "better"]
        if beaten:
            rivals = listing(dict.fromkeys(each.shown(segment.candidate) for segment in beaten), 2)
            return f"For {segment_names(beaten)}, the leader loses{form.on(each.metric.label)} to {rivals}."
    return ""


def _of_ranking(form: Formatter) -> Paragraph:
    report = form.report
    leaders, text = _leaders(form)
    if not report.is_tested:
        return say(f"{text}. {_NO_TEST}", "unsure")
    others = grouped(
        (each.verdict, form.name(each.candidate))
        for each in report.comparisons
        if each.candidate not in leaders
    )
    doubts = [
        f"{_few(others[verdict])} {phrase}" for verdict, phrase in _NOT_RULED_OUT.items() if verdict in others
    ]
    if doubts:
        return say(f"{text}, but {', and '.join(doubts)}.", "unsure")
    if list(others) != ["worse"]:
        return say(f"{text}.", "unsure")
    return say(f"{text}. The others are worse, by more than chance explains.", "good")


def _leaders(form: Formatter) -> tuple[list[str], str]:
    """The models that share the lead, and the words that say so."""
    report = form.report
    leader, count = report.models[0], f"{len(report.models):,} models"
    if report.across_data_sets:
        leaders = [model.name for model in report.models if model.mean_rank == leader.mean_rank]
        best = f"the best mean rank of {count} on {counted(report.comparisons[0].n, form.unit)}"
    else:
        leaders = [leader.name, *(each.candidate for each in report.comparisons if not each.gain)]
        best = f"the best {form.label} of {count}"
    return leaders, f"{listing(map(form.name, leaders), 2)} {'has' if len(leaders) == 1 else 'share'} {best}"


def _few(names: list[str]) -> str:
    return listing(names) if len(names) <= 3 and len("".join(names)) < 60 else counted(len(names), "other")


def of_leaderboard(form: Formatter, comparison: Comparison) -> list[Paragraph]:
    """For the entrant, whose question is whether the leaderboard's move means anything."""
    gap, rows = comparison.gap, counted(form.report.design.public_size or 0, "public row")
    if gap is None or gap.reach is None or comparison.public:
        return []
    if gap.public is None:
        text = f"On {rows}, luck alone can move this difference by up to {form.amount(gap.reach)} either way."
        return [say(text, "strong", tight=True)]
    leader = form.name(comparison.candidate if gap.public > 0 else comparison.baseline)
    seen = f"{leader} leads by {form.amount(gap.public)}" if gap.public else "the two are level"
    shifted = [form.name(model.name) for model in form.report.models if model.gap and model.gap.beyond_noise]
    if gap.beyond_noise:
        reading = "further from the local result than luck explains. Find out why before you act."
    elif shifted:
        whose = listing(shifted, last="and of")
        reading = f"close enough to the local result to be luck. But luck cannot explain the gap of {whose}."
    else:
        reading = "close enough to the local result to be luck, so go by the local result."
    text = f"On the leaderboard {seen}. On {rows}, that is {reading}"
    return [say(text, "bad" if gap.beyond_noise else "strong", tight=True)]


def rows_needed(form: Formatter, comparison: Comparison) -> list[Paragraph]:
    """What it would take to turn a close call into an answer."""
    if count := comparison.rows_needed:
        aim = "passing the gate" if {"better", "not-worse"} & set(form.report.gates) else "a clear answer"
        text = (
            f"If the gain seen is the true one, about {roughly(count)} {form.unit}s in all would give an 80% "
            f"chance of {aim}."
        )
    elif comparison.verdict == "undecided" and not comparison.gain and not comparison.margin:
        text = "No data can show that a difference is exactly 0. To show that it is small, pass --margin X."
    else:
        return []
    return [say(text, tight=True)]


def focus(power: Power) -> Size:
    """The size that the words and the pictures are about."""
    return min(power.sizes, key=lambda size: abs(size.size - 1000))


def _of_power(form: Formatter, power: Power) -> Paragraph:
    report, size, needed = form.report, focus(power), power.rows_needed.paired
    if needed is None or size.looks_worse is None:
        return say(
            f"The models have the same {report.metric.label} here, so there is no gain to find. "
            "To plan for one, pass --gain X.",
            "unsure",
        )
    lead = f"{form.amount(power.gain)} in {report.metric.label}"
    if power.stated or not report.comparisons:
        opening = f"For a true gain of {lead},"
    else:
        opening = f"If {form.name(report.models[power.gain > 0].name)}'s lead of {lead} is the true one,"
    unproven = not power.stated and "undecided" in report.verdicts
    return say(
        f"{opening} it takes about {roughly(needed)} public rows for an 80% chance of finding it. On "
        f"{size.size:,} rows the better model looks worse {percent(size.looks_worse)} of the time."
        f"{' That lead may itself be chance.' if unproven else ''}",
        "strong",
    )
