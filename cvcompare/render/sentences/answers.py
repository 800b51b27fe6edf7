"""The answer in plain words: the sentences that open a report."""

from collections.abc import Sequence

from cvcompare._util.text import counted, listing, percent
from cvcompare.render.blocks import Paragraph, Tone, say
from cvcompare.render.formatter import Formatter, segment_names
from cvcompare.report import Comparison, Power, Report, Segment, Size

_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "equivalent": "strong"}
_NO_TEST = "No test has ruled out chance."


def headline(report: Report) -> Paragraph:
    """The answer on one metric or several."""
    form = Formatter(report)
    if report.power:
        return _of_power(form, report.power)
    if report.other_metrics:
        first = _of_metrics(form)
    elif len(report.comparisons) == 1:
        first = _of_pair(form, report.comparisons[0])
    else:
        first = _of_ranking(form) if report.design.ranked else _of_candidates(form)
    weak_spots = _upsets(report) if report.design.ranked else _weak_spots(report)
    if not weak_spots:
        return first
    tone: Tone = "bad" if first.words.tone == "bad" else "unsure"
    return say(" ".join([first.words.text, *weak_spots]), tone)


def _of_pair(form: Formatter, comparison: Comparison) -> Paragraph:
    a, b, verdict = form.name(comparison.baseline), form.name(comparison.candidate), comparison.verdict
    margin, label = form.amount(comparison.margin), form.report.metric.label
    if verdict == "identical":
        text = f"No difference here: {a} and {b} score the same on all {counted(comparison.n, form.unit)}."
    elif form.report.across_data_sets:
        text = _across_data_sets(form, comparison)
    elif verdict == "untested":
        text = _described(form, comparison)
    elif verdict in ("better", "worse"):
        beyond = (
            f"clearly more than the margin of {margin}" if comparison.margin else "more than chance explains"
        )
        text = f"{b} is {verdict} than {a}: its {_change(form, comparison)}, {beyond}."
    elif verdict == "equivalent":
        text = f"{b} is as good as {a}, to within the margin of {margin} in {label}."
    elif _passes_as_not_worse(form.report, comparison):
        within = f", to within the margin of {margin}" if comparison.margin else ""
        return say(f"{b} is no worse than {a}{within}. Here its {_change(form, comparison)}.", "good")
    else:
        text = _undecided(form, comparison)
    return say(text, _TONES.get(verdict, "unsure"))


def _passes_as_not_worse(report: Report, comparison: Comparison) -> bool:
    return "not-worse" in report.gates and comparison.not_worse and comparison.verdict == "undecided"


def _change(form: Formatter, comparison: Comparison) -> str:
    metric = form.report.metric
    if not comparison.gain:
        return f"{metric.label} is the same"
    rises = (comparison.gain > 0) == (metric.better == "higher")
    return f"{metric.label} is {'higher' if rises else 'lower'} by {form.amount(comparison.gain)}"


def _undecided(form: Formatter, comparison: Comparison) -> str:
    a, b, test = form.name(comparison.baseline), form.name(comparison.candidate), comparison.test
    assert test is not None and test.low is not None and test.high is not None
    if comparison.doubts:
        seems = "as good as" if comparison.by_test == "equivalent" else f"{comparison.by_test} than"
        return f"Not confirmed: {b} is {seems} {a} on these {form.unit}s, but {comparison.doubts[0].doubt}."
    if comparison.margin and not test.low <= 0 <= test.high:
        return (
            f"{b}'s {_change(form, comparison)}, more than chance explains, but it is too close to call "
            f"whether that passes the margin of {form.amount(comparison.margin)}."
        )
    luck = "the luck of training or of the rows" if test.method == "runs" else "chance"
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
        "This is no proof that they are equal."
    )


def _across_data_sets(form: Formatter, comparison: Comparison) -> str:
    a, b, wins = form.name(comparison.baseline), form.name(comparison.candidate), comparison.wins
    assert wins is not None
    record = f"wins {wins.candidate:,} and loses {wins.baseline:,} of {counted(comparison.n, form.unit)}"
    if comparison.verdict in ("better", "worse"):
        return (
            f"{b} is {comparison.verdict} than {a} across the data sets, by more than chance explains: it "
            f"{record}."
        )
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
        return (
            f"{leader} is ahead, by {form.amount(comparison.gain)} in {metric.label}: it wins "
            f"{won[leader]:,} of {units} and loses none. {_NO_TEST}"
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


def standing(report: Report, comparison: Comparison) -> str:
    """A candidate's verdict, as it would end the sentence "It is ..."."""
    if _passes_as_not_worse(report, comparison):
        return "no worse"
    if comparison.verdict == "untested":
        wins = comparison.wins if report.across_data_sets else None
        lead = wins.candidate - wins.baseline if wins else comparison.gain
        return "ahead" if lead > 0 else "behind" if lead < 0 else "level"
    if comparison.doubts:
        return "not confirmed"
    words = {"equivalent": "as good", "undecided": "too close to call", "identical": "the same"}
    return words.get(comparison.verdict, comparison.verdict)


def _by_standing(pairs: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    """From (standing, name) pairs, the names of each standing, with the firmest first."""
    order = ["better", "worse", "no worse", "as good"]
    found: dict[str, list[str]] = {}
    for key, name in sorted(pairs, key=lambda pair: order.index(pair[0]) if pair[0] in order else len(order)):
        found.setdefault(key, []).append(name)
    return found


def _untested(reports: Sequence[Report]) -> str:
    verdicts = {comparison.verdict for report in reports for comparison in report.comparisons}
    return f" {_NO_TEST}" if verdicts <= {"untested", "identical"} else ""


def _of_candidates(form: Formatter) -> Paragraph:
    report = form.report
    found = _by_standing([(standing(report, each), form.name(each.candidate)) for each in report.comparisons])
    parts = [
        f"{listing(names, 3)} {'is' if len(names) == 1 else 'are'} {key}" for key, names in found.items()
    ]
    return say(
        f"Against {form.name(report.models[0].name)}: {'; '.join(parts)}.{_untested([report])}", "strong"
    )


def _of_metrics(form: Formatter) -> Paragraph:
    report = form.report
    if report.design.ranked:
        leads = _by_standing([(form.name(each.models[0].name), each.metric.label) for each in report.metrics])
        parts = [f"{name} leads on {listing(labels, 5)}" for name, labels in leads.items()]
        firm = [
            each.metric.label
            for each in report.metrics
            if all(c.verdict == "worse" for c in each.comparisons)
        ]
        beyond = f" On {listing(firm, 5)}, the lead is more than chance explains."
        beyond = beyond if firm else " No lead is clear of every rival."
        return say(f"{'; '.join(parts)}.{_untested(report.metrics) or beyond}", "strong")
    sentences = []
    for place, first in enumerate(report.comparisons[:3]):
        found = _by_standing([(standing(r, r.comparisons[place]), r.metric.label) for r in report.metrics])
        parts = [f"{key} on {listing(labels, 5)}" for key, labels in found.items()]
        sentences.append(f"{form.name(first.candidate)} is {'; '.join(parts)}.")
    doubted = [each.doubts[0] for metric in report.metrics for each in metric.comparisons if each.doubts]
    if doubted and len(report.comparisons) == 1:
        sentences.append(
            f"Not confirmed means that it looks so on these {form.unit}s, but {doubted[0].doubt}."
        )
    more = " The table has the rest." if len(report.comparisons) > 3 else ""
    return say(
        f"Against {form.name(report.models[0].name)}, {' '.join(sentences)}{more}{_untested(report.metrics)}",
        "strong",
    )


def _weak_spots(report: Report) -> list[str]:
    """The segments that are worse. Metrics that tell the same story share a sentence."""
    metrics: dict[tuple[str, str], list[str]] = {}
    for each in report.metrics:
        for comparison in each.comparisons:
            worse = [segment for segment in comparison.segments or () if segment.by_test == "worse"]
            firm = [segment for segment in worse if segment.verdict == "worse"]
            if worse:
                who = each.shown(comparison.candidate) if len(each.comparisons) > 1 else "it"
                claim = f"{who} {'is' if firm else 'looks'} worse"
                metrics.setdefault((claim, segment_names(firm or worse)), []).append(each.metric.label)
    parts = [
        f"{claim}{f' on {listing(labels, 5)}' if report.other_metrics else ''} for {where}"
        for (claim, where), labels in metrics.items()
    ]
    if not parts:
        failed = (failure.comparison for each in report.metrics for failure in each.gate_failures)
        unsure = any(isinstance(each, Segment) for each in failed)
        part = "data set" if report.across_data_sets else "segment"
        return [f"Not every {part} is shown to be safe."] if unsure else []
    all_worse = all(c.verdict == "worse" for each in report.metrics for c in each.comparisons)
    more = "; and more" if len(parts) > 3 else ""
    return [f"{'In particular,' if all_worse else 'But'} {'; '.join(parts[:3])}{more}."]


def _upsets(report: Report) -> list[str]:
    """In a ranking, the segments in which another model beats the leader."""
    for each in report.metrics:
        beaten = [s for c in each.comparisons for s in c.segments or () if s.verdict == "better"]
        if beaten:
            rivals = listing(dict.fromkeys(each.shown(segment.candidate) for segment in beaten), 2)
            on = f" on {each.metric.label}" if report.other_metrics else ""
            return [f"For {segment_names(beaten)}, the leader loses{on} to {rivals}."]
    return []


def of_stray_runs(form: Formatter) -> list[Paragraph]:
    """A run that is far behind the others of its model may have failed, and drags the mean down."""
    sign, found = 1 if form.report.metric.better == "higher" else -1, []
    for model in form.report.models:
        runs = sorted(model.run_scores or (), key=lambda run: sign * run.score)
        if len(runs) < 5:
            continue
        behind, spread = abs(runs[1].score - runs[0].score), abs(runs[-1].score - runs[1].score)
        if behind > 2 * spread:
            which = f"run {runs[0].name}" if runs[0].name.isdigit() else runs[0].name
            found.append(f"{form.name(model.name)} ({which})")
    if not found:
        return []
    return [
        say(f"One run of {listing(found, 3)} is far behind its others. Check whether it failed.", tight=True)
    ]


def _of_ranking(form: Formatter) -> Paragraph:
    report = form.report

    def who(names: list[str]) -> str:
        shown = [form.name(name) for name in names]
        return (
            listing(shown) if len(shown) <= 3 and len("".join(shown)) < 60 else counted(len(shown), "other")
        )

    leader, count = report.models[0], f"{len(report.models):,} models"
    if report.across_data_sets:
        leaders = [model.name for model in report.models if model.mean_rank == leader.mean_rank]
        best = f"the best mean rank of {count} on {counted(report.comparisons[0].n, form.unit)}"
    else:
        leaders = [leader.name, *(each.candidate for each in report.comparisons if not each.gain)]
        best = f"the best {report.metric.label} of {count}"
    text = f"{listing(map(form.name, leaders), 2)} {'has' if len(leaders) == 1 else 'share'} {best}"
    if leader.contender is None:
        return say(f"{text}. {_NO_TEST}", "unsure")
    phrases = {
        "undecided": "cannot be ruled out",
        "equivalent": "came within the margin",
        "untested": "could not be tested",
    }
    others = [each for each in report.comparisons if each.candidate not in leaders]
    doubts = [
        f"{who(names)} {phrase}"
        for verdict, phrase in phrases.items()
        if (names := [each.candidate for each in others if each.verdict == verdict])
    ]
    if doubts:
        return say(f"{text}, but {', and '.join(doubts)}.", "unsure")
    if any(each.verdict != "worse" for each in others) or not others:
        return say(f"{text}.", "unsure")
    return say(f"{text}. The others are worse, by more than chance explains.", "good")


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
        reading = "further from the local result than sampling noise explains. Find out why before you act."
    elif shifted:
        reading = f"within sampling noise of the local result. But the score of {listing(shifted)} is not."
    else:
        reading = "within sampling noise of the local result. Go by the local result."
    text = f"On the leaderboard {seen}. On {rows}, that is {reading}"
    return [say(text, "bad" if gap.beyond_noise else "strong", tight=True)]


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
    unproven = not power.stated and any(each.verdict == "undecided" for each in report.comparisons)
    return say(
        f"{opening} it takes about {counted(needed, 'public row')} to find it 80% of the time. On "
        f"{size.size:,} rows the better model looks worse {percent(size.looks_worse)} of the time."
        f"{' That lead is itself unproven.' if unproven else ''}",
        "strong",
    )
