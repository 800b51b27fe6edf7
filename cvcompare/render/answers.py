"""The answer in plain words: the sentences that open a report."""

from cvcompare.render.blocks import Paragraph, Tone, say
from cvcompare.report import Comparison, Power, Report, Size
from cvcompare.text import counted, figure, listing, percent

_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "equivalent": "strong"}


def unit(report: Report) -> str:
    return "split" if report.command == "splits" else "row"


def level(report: Report) -> str:
    return f"{100 * report.design.level:g}%"


def amount(report: Report, value: float) -> str:
    return " ".join(filter(None, (figure(abs(value)), report.metric.units)))


def focus(power: Power) -> Size:
    """The size that the words and the pictures are about."""
    return min(power.sizes, key=lambda size: abs(size.size - 1000))


def of_pair(report: Report, comparison: Comparison) -> Paragraph:
    a, b, verdict = comparison.baseline, comparison.candidate, comparison.verdict
    margin = amount(report, report.design.margin)
    rises = (comparison.gain > 0) == (report.metric.better == "higher")
    change = f"{report.metric.label} is {'higher' if rises else 'lower'} by {amount(report, comparison.gain)}"
    if verdict == "identical":
        text = (
            f"No difference here: {a} and {b} score the same on every {unit(report)} ({comparison.n:,} of "
            f"{comparison.n:,})."
        )
    elif verdict == "untested":
        text = _described(report, comparison)
    elif verdict in ("better", "worse"):
        beyond = (
            f"clearly more than the margin of {margin}"
            if report.design.margin
            else "more than chance explains"
        )
        text = f"{b} is {verdict} than {a}: its {change}, {beyond}."
    elif verdict == "equivalent":
        text = f"{b} is as good as {a}, to within the margin of {margin} in {report.metric.label}."
    else:
        text = _undecided(report, comparison, change, margin)
    return say(text, _TONES.get(verdict, "unsure"))


def _undecided(report: Report, comparison: Comparison, change: str, margin: str) -> str:
    a, b, test = comparison.baseline, comparison.candidate, comparison.test
    if test and report.design.margin and not test.low <= 0 <= test.high and not comparison.doubts:
        return (
            f"Undecided against the margin: {b}'s {change}, and the true difference may be above or below "
            f"{margin}. This is no proof that they are equal."
        )
    if comparison.doubts:
        seems = f"{comparison.by_test} than" if comparison.by_test != "equivalent" else "as good as"
        text = f"Not confirmed: {b} looks {seems} {a}, but that fails a further check (see the notes)."
    elif comparison.gain:
        text = f"Too close to call: {b}'s {change}, but chance could explain that."
    else:
        text = (
            f"Too close to call: {a} and {b} have the same {report.metric.label} here, which may be chance."
        )
    return f"{text} This is no proof that they are equal."


def _described(report: Report, comparison: Comparison) -> str:
    names = (comparison.baseline, comparison.candidate)
    leader, other = reversed(names) if comparison.gain > 0 else names
    wins, units = comparison.wins, counted(comparison.n, unit(report))
    mean = (
        f"the {report.metric.better} {'mean ' if comparison.median is not None else ''}{report.metric.label}"
    )
    if comparison.n == 1:
        return (
            f"{leader} has the {report.metric.better} {report.metric.label}, "
            f"but one {unit(report)} cannot rule out chance."
        )
    if wins is None:
        return (
            f"{leader} has {mean}, but these rows allow no test."
            if comparison.gain
            else "Neither model leads, and these rows allow no test."
        )
    won = dict(zip(names, (wins.baseline, wins.candidate), strict=True))
    if comparison.pattern == "consistent":
        leader = max(won, key=won.__getitem__)
        return (
            f"{leader} is ahead, by {amount(report, comparison.gain)} in {report.metric.label}: it wins "
            f"{won[leader]:,} of {units} and loses none. No test has ruled out chance."
        )
    if comparison.pattern == "conflicting":
        return f"No consistent winner: {leader} has {mean}, but {other} wins {won[other]:,} of {units}."
    if comparison.pattern == "majority":
        return (
            f"{leader} leads, but not everywhere: it has {mean} and wins {won[leader]:,} of {units}. "
            "No test has ruled out chance."
        )
    means = "" if comparison.gain else "the means are equal, "
    return (
        f"No consistent winner: {means}{names[0]} wins {wins.baseline:,} of {units}, "
        f"and {names[1]} wins {wins.candidate:,}."
    )


def of_many(report: Report) -> Paragraph:
    first = report.models[0]
    if report.design.ranked:
        return _of_ranking(report)
    phrases = {
        "better": "better",
        "worse": "worse",
        "equivalent": "as good, within the margin",
        "undecided": "too close to call, which is no proof of equality",
        "identical": "identical here",
    }
    parts = [
        f"{listing(names, 3)} {'is' if len(names) == 1 else 'are'} {phrase}"
        for verdict, phrase in phrases.items()
        if (names := [c.candidate for c in report.comparisons if c.verdict == verdict])
    ]
    if untested := [comparison for comparison in report.comparisons if comparison.verdict == "untested"]:
        ahead = [comparison.candidate for comparison in untested if comparison.gain > 0]
        lead = f"{listing(ahead, 3) or 'none'} {'are' if len(ahead) > 1 else 'is'} ahead on average"
        parts.append(
            f"{lead}, and no test has ruled out chance"
            if not parts
            else f"{len(untested):,} could not be tested"
        )
    return say(f"Against {first.name}: {'; '.join(parts)}.", "strong")


def _of_ranking(report: Report) -> Paragraph:
    def who(names: list[str]) -> str:
        return (
            listing(names) if len(names) <= 3 and len("".join(names)) < 60 else counted(len(names), "other")
        )

    leaders = [report.models[0].name, *(c.candidate for c in report.comparisons if not c.gain)]
    verb = "has" if len(leaders) == 1 else "share"
    text = f"{listing(leaders, 2)} {verb} the best {report.metric.label} of {len(report.models):,} models"
    if report.models[0].contender is None:
        return say(f"{text}. No test has ruled out chance.", "unsure")
    phrases = {
        "undecided": "cannot be ruled out",
        "equivalent": "came within the margin",
        "untested": "could not be tested",
    }
    doubts = [
        f"{who(names)} {phrase}"
        for verdict, phrase in phrases.items()
        if (names := [c.candidate for c in report.comparisons if c.verdict == verdict and c.gain])
    ]
    if doubts:
        return say(f"{text}, but {', and '.join(doubts)}.", "unsure")
    if len(leaders) == len(report.models):
        return say(f"{text}.", "unsure")
    return say(f"{text}. The others are worse, by more than chance explains.", "good")


def of_leaderboard(report: Report, comparison: Comparison) -> list[Paragraph]:
    """For the entrant, whose question is whether the leaderboard's move means anything."""
    gap, rows = comparison.gap, counted(report.design.public_size or 0, "public row")
    if gap is None or gap.reach is None or comparison.public:
        return []
    if gap.public is None:
        return [
            say(
                f"On {rows}, luck alone can move this difference by up to {amount(report, gap.reach)} "
                "either way.",
                "strong",
            )
        ]
    leader = comparison.candidate if gap.public > 0 else comparison.baseline
    seen = f"{leader} leads by {amount(report, gap.public)}" if gap.public else "the two are level"
    reading = "further from the local result than" if gap.beyond_noise else "within"
    reading += " sampling noise explains" if gap.beyond_noise else " sampling noise of the local result"
    advice = "Find out why before you act." if gap.beyond_noise else "Go by the local result."
    shifted = [model.name for model in report.models if model.gap and model.gap.beyond_noise]
    if shifted and not gap.beyond_noise:
        advice = f"But the score of {listing(shifted)} is itself further off than noise explains."
    text = f"On the leaderboard {seen}. On {rows}, that is {reading}. {advice}"
    return [say(text, "bad" if gap.beyond_noise else "strong")]


def of_power(report: Report, power: Power) -> Paragraph:
    size, needed = focus(power), power.rows_needed.paired
    if needed is None or size.looks_worse is None:
        return say(
            f"The models have the same {report.metric.label} here, so there is no gain to find. "
            "To plan for one, pass --gain X.",
            "unsure",
        )
    lead = f"{amount(report, power.gain)} in {report.metric.label}"
    if power.stated or not report.comparisons:
        opening = f"For a true gain of {lead},"
    else:
        opening = f"If {report.models[power.gain > 0].name}'s lead of {lead} is the true one,"
    doubt = (
        " That lead is itself unproven."
        if not power.stated and any(c.verdict == "undecided" for c in report.comparisons)
        else ""
    )
    return say(
        f"{opening} it takes about {counted(needed, 'public row')} to find it 80% of the time, and on "
        f"{size.size:,} rows the better model looks worse {percent(size.looks_worse)} of the time.{doubt}",
        "strong",
    )


def of_gate(report: Report) -> list[Paragraph]:
    if (gate := report.gate) is None:
        return []
    if gate.holds:
        return [say(f"Gate passed: --require {gate.require} holds.", "good", tight=True)]
    return [
        say(
            f"Gate failed: --require {gate.require} is not shown for {listing(gate.failed, 5)}.",
            "bad",
            tight=True,
        )
    ]
