"""The words and the table of `cvcompare track`."""

from dataclasses import replace

from cvcompare.render.blocks import Block, Grid, Paragraph, Words, line, say
from cvcompare.render.page import Page
from cvcompare.render.tables import must_show, verdict_cell
from cvcompare.report import Submission, Track
from cvcompare.text import counted, decimals_for, listing

_MOST_LINES = 30


def track_headline(page: Page, track: Track) -> Paragraph:
    """Which submission to trust, and why."""
    report = page.report
    if track.best_local is None:
        return say(
            "No submission has a local score, so there is nothing to set beside the leaderboard.", "unsure"
        )
    best = page.name(track.best_local)
    both = " and the best public one" if track.best_public == track.best_local else ""
    sentences = [f"Trust {best}: it has the best local {report.metric.label}{both}."]
    if not both and track.best_public:
        rival = next(each for each in track.submissions if each.name == track.best_public)
        sentences.append(_of_rival(page, track, rival))
    close = [page.name(model.name) for model in report.models[1:] if model.contender]
    if len(report.comparisons) == 1 and report.comparisons[0].verdict != "worse":
        close = [page.name(report.models[1].name)]
    if close:
        sentences.append(f"The local rows cannot rule out {listing(close, 3)}.")
    if track.rank_correlation is not None and track.rank_correlation <= 0:
        sentences.append("The two scores do not even rank the submissions alike, so hold any choice lightly.")
    return say(" ".join(sentences), "strong")


def _of_rival(page: Page, track: Track, rival: Submission) -> str:
    name, report = page.name(rival.name), page.report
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


def track_table(page: Page, track: Track) -> list[Block]:
    report = page.report
    gaps = [abs(each.gap) for each in track.submissions if each.gap]
    page = replace(page, places=max(page.decimals, decimals_for(max(gaps))) if gaps else page.decimals)
    ranking = replace(report, design=replace(report.design, ranked=True))
    verdicts = {each.candidate: verdict_cell(ranking, each) for each in report.comparisons}
    verdicts |= {model.name: Words("leader", "strong") for model in report.models[:1]}
    older = len(track.submissions) - _MOST_LINES if page.brief else 0
    named = (track.best_local, track.best_public)
    shown = [
        s
        for at, s in enumerate(track.submissions)
        if at >= older or s.name in named or must_show(page, s.name)
    ]
    rows = []
    for each in shown:
        public = Words(page.score(each.public), "strong" if each.name == track.best_public else "plain")
        local = Words(page.score(each.local), "strong" if each.name == track.best_local else "plain")
        cells = line(page.name(each.name), local, public, page.gain(each.gap).text)
        rows.append(
            cells + (line(_move(page, track, each), verdicts.get(each.name, "no file")) if verdicts else [])
        )
    header = ["Submission", "Local", "Public", "Gap", *(["Its gap is", "Locally"] if verdicts else [])]
    grid = Grid("nfff" + "tt" * bool(verdicts), rows, header)
    return [
        grid,
        *page.left_out(len(track.submissions) - len(shown), "older submissions"),
        *_summary(page, track),
    ]


def _move(page: Page, track: Track, submission: Submission) -> Words:
    if submission.name == track.reference:
        return Words("the yardstick")
    if submission.beyond_noise:
        return Words("beyond noise" + page.marks("gain-shift"), "bad")
    return Words("" if submission.beyond_noise is None else "within noise")


def _summary(page: Page, track: Track) -> list[Block]:
    sentences = []
    if track.usual_gap is not None:
        sentences.append(f"The public score is usually {page.gain(track.usual_gap).text} from the local one.")
    if (agreement := track.rank_correlation) is not None:
        alike = "much alike" if agreement >= 0.7 else "somewhat alike" if agreement >= 0.3 else "differently"
        sentences.append(f"The two rank the submissions {alike} (rank correlation {agreement:.2f}).")
    if not page.report.comparisons:
        sentences.append(
            "To tell which moves are only noise, save each submission's out-of-fold predictions as "
            "NAME.csv, and pass those files with --truth FILE and --public-size M."
        )
    return [say(" ".join(sentences))] if sentences else []
