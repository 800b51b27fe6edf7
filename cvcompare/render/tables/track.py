"""The words and the table of `cvcompare track`."""

from dataclasses import replace

from cvcompare._util.text import counted, decimals_for, listing
from cvcompare.render.blocks import Block, Paragraph, Table, Words, line, note, say
from cvcompare.render.formatter import Formatter
from cvcompare.render.tables.models import must_show, verdict_cell
from cvcompare.report import Submission, Track


def track_headline(form: Formatter, track: Track) -> Paragraph:
    """Which submission to trust, and why."""
    report = form.report
    if track.best_local is None:
        return say(
            "No submission has a local score, so there is nothing to set beside the leaderboard.", "unsure"
        )
    best = form.name(track.best_local)
    if track.best_local_suspect:
        return say(_of_suspect(form, track), "bad")
    both = " and the best public one" if track.best_public == track.best_local else ""
    rival = next((each for each in track.submissions if each.name == track.best_public and not both), None)
    disagree = track.rank_correlation is not None and track.rank_correlation <= 0
    lead = f"has the best local {report.metric.label}{both}."
    in_doubt = disagree or track.outscored or (rival is not None and rival.beyond_noise)
    sentences = [f"{best} {lead}" if in_doubt else f"Trust {best}: it {lead}"]
    if track.outscored:
        sentences.append(
            "But most others beat it on the leaderboard, and the log cannot say if that is luck."
        )
    elif rival:
        sentences.append(_of_rival(form, track, rival))
    close = [form.name(model.name) for model in report.models[1:] if model.contender]
    if len(report.comparisons) == 1 and report.comparisons[0].verdict != "worse":
        close = [form.name(report.models[1].name)]
    if close and report.models[0].name == track.best_local:
        who = listing(close) if len(close) < 3 else counted(len(close), "other")
        sentences.append(f"The local rows cannot rule out {who}.")
    if disagree:
        sentences.append("The two scores do not even rank the submissions alike, so hold any choice lightly.")
    if odd := [form.name(each.name) for each in track.submissions if each.beyond_noise and each is not rival]:
        sentences.append(f"Look into {listing(odd, 2)}, whose gap is more than luck explains.")
    return say(" ".join(sentences), "strong")


def _of_suspect(form: Formatter, track: Track) -> str:
    report = form.report
    sign = 1 if report.metric.better == "higher" else -1
    others = [each for each in track.submissions if each.local is not None and each.name != track.best_local]
    runner_up = max(others, key=lambda each: sign * (each.local or 0))
    return (
        f"Do not trust {form.name(track.best_local or '')} yet: it has the best local {report.metric.label}, "
        "but falls much further on the leaderboard than the others do. Look for a leak in it. Of the rest, "
        f"{form.name(runner_up.name)} is best locally."
    )


def _of_rival(form: Formatter, track: Track, rival: Submission) -> str:
    name, report = form.name(rival.name), form.report
    if rival.name == track.reference:
        return f"It has no public score yet, so submit it. Of the others, {name} is best on both."
    if rival.beyond_noise is None:
        return (
            f"{name} leads on the leaderboard, but the best of many public scores is usually flattered by "
            "luck."
        )
    if rival.beyond_noise:
        return (
            f"But {name} leads on the leaderboard by more than luck explains. Find out why, or submit both."
        )
    public_size = report.design.public_size or 0
    second = (
        " The leaderboard has more rows than you do, so submit it too."
        if public_size > report.comparisons[0].n
        else ""
    )
    return (
        f"{name} leads on the leaderboard, but luck on {counted(public_size, 'public row')} can explain "
        f"that.{second}"
    )


def _places(form: Formatter, track: Track) -> int:
    """Every digit that the leaderboard gave, up to six."""
    scores = [each.public for each in track.submissions if each.public is not None]
    if not form.report.comparisons:
        scores += [each.local for each in track.submissions if each.local is not None]
    typed = next((n for n in range(7) if all(round(score, n) == score for score in scores)), None)
    if typed is None:
        typed = decimals_for(max(map(abs, scores))) + 2
    return max(typed, form.decimals)


def track_table(form: Formatter, track: Track) -> list[Block]:
    report = form.report
    form = replace(form, places=_places(form, track))
    ranking = replace(report, design=replace(report.design, ranked=True))
    verdicts = {each.candidate: verdict_cell(ranking, each) for each in report.comparisons}
    verdicts |= {model.name: Words("leader", "strong") for model in report.models[:1]}
    older = len(track.submissions) - 2 * form.limits.lines if form.limits.lines else 0
    named = (track.best_local, track.best_public)
    shown = [
        s
        for at, s in enumerate(track.submissions)
        if at >= older or s.name in named or must_show(form, s.name)
    ]
    rows = []
    for each in shown:
        public = Words(form.score(each.public), "strong" if each.name == track.best_public else "plain")
        local = Words(form.score(each.local), "strong" if each.name == track.best_local else "plain")
        cells = line(form.name(each.name), local, public, form.aligned(each.gap).text)
        rows.append(
            cells + (line(_move(form, track, each), verdicts.get(each.name, "no file")) if verdicts else [])
        )
    header = ["Submission", "Local", "Public", "Gap", *(["Its gap is", "Locally"] if verdicts else [])]
    table = Table("nfff" + "tt" * bool(verdicts), rows, header)
    return [
        table,
        *form.left_out(len(track.submissions) - len(shown), "older submissions"),
        *_summary(form, track),
    ]


def _move(form: Formatter, track: Track, submission: Submission) -> Words:
    if submission.name == track.reference:
        return Words("the yardstick")
    if submission.beyond_noise:
        return Words("beyond noise" + form.marks("gain-shift"), "bad")
    return Words("" if submission.beyond_noise is None else "within noise")


def oddest(track: Track) -> Submission | None:
    """The submission whose gap is furthest from the usual one."""
    usual, gaps = track.usual_gap or 0.0, [each for each in track.submissions if each.gap is not None]
    if len(gaps) < 3 or len({round(each.gap or 0, 12) for each in gaps}) == 1:
        return None
    return max(gaps, key=lambda each: abs((each.gap or 0) - usual))


def _summary(form: Formatter, track: Track) -> list[Block]:
    sentences = []
    if track.usual_gap is not None:
        odd = None if form.report.comparisons else oddest(track)
        furthest = f", and {form.name(odd.name)} is furthest from it" if odd else ""
        sentences.append(f"The usual gap is {form.aligned(track.usual_gap).text}{furthest}.")
    if (agreement := track.rank_correlation) is not None:
        alike = "much alike" if agreement >= 0.7 else "somewhat alike" if agreement >= 0.3 else "differently"
        sentences.append(f"The two scores rank the submissions {alike} (rank correlation {agreement:.2f}).")
    if track.reference:
        sentences.append("Each gap is set against the yardstick's.")
    if not form.report.comparisons:
        sentences.append(
            "To tell which moves are only noise, save each submission's out-of-fold predictions as "
            "NAME.csv, and pass those files with --truth FILE and --public-size M."
        )
    return [note(" ".join(sentences))] if sentences else []
