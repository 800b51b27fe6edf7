"""The headline of `cvcompare track`: which submission to trust, and why."""

from cvcompare._util.text import counted, listing, sentences
from cvcompare.render.blocks import Paragraph, say
from cvcompare.render.formatter import Formatter
from cvcompare.report import Submission, Track


def track_headline(form: Formatter, track: Track) -> Paragraph:
    if track.best_local is None:
        return say(
            "No submission has a local score, so there is nothing to compare with the leaderboard.", "unsure"
        )
    best, lead = form.name(track.best_local), f"has the best local {form.label}"
    if track.best_local_suspect:
        rest = _of_picks(form, track) or f"Of the rest, {form.name(str(track.runner_up))} is best locally."
        return say(
            f"Do not trust {best} yet: it {lead}, but falls much further on the leaderboard than the others "
            f"do. Look for a leak in it. {rest}",
            "bad",
        )
    if track.best_public == track.best_local:
        lead += " and the best public one"
    parts = [f"Trust {best}: it {lead}." if track.trusted else f"{best} {lead}."]
    if track.outscored:
        parts.append("But most others beat it on the leaderboard, and the log cannot say if that is luck.")
    elif track.rival:
        parts.append(_of_rival(form, track, track.rival))
    parts.append(_of_contenders(form, track))
    if track.ranks_disagree:
        parts.append("The two scores rank the submissions differently, so any choice is uncertain.")
    if odd := [form.name(name) for name in track.suspects if name != track.best_public or not track.rival]:
        gaps = "gap is" if len(odd) == 1 else "gaps are"
        parts.append(f"Look into {listing(odd, 2)}, whose {gaps} more than luck explains.")
    return say(sentences(*parts, _of_picks(form, track)), "strong")


def _of_picks(form: Formatter, track: Track) -> str:
    if not track.picks:
        return ""
    names = listing(map(form.name, track.picks))
    if track.best_local != track.reference:
        return f"Of those with a file and a public score, keep {names}."
    if len(track.picks) == 2:
        return f"If you may keep two, keep {names}: they back each other up best."
    return f"Keep {names}."


def _of_contenders(form: Formatter, track: Track) -> str:
    report = form.report
    close = [form.name(each.candidate) for each in report.comparisons if each.verdict != "worse"]
    if not close or report.models[0].name != track.best_local or not (report.is_pair or report.is_tested):
        return ""
    who = listing(close) if len(close) < 3 else counted(len(close), "other")
    return f"On the local rows, {who} may be as good."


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
        return f"But {name} leads on the leaderboard by more than luck explains. Find out why."
    public_size = report.design.public_size or 0
    return (
        f"{name} leads on the leaderboard, but luck on {counted(public_size, 'public row')} can explain that."
    )
