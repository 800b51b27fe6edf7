"""The table of `cvcompare track`."""

from dataclasses import replace

from cvcompare._util.text import decimals_for
from cvcompare.render.blocks import Block, Column, Words, note, strong_if, table_of
from cvcompare.render.formatter import Formatter
from cvcompare.render.tables.verdicts import verdict_cell
from cvcompare.report import Submission, Track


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
    form = form.with_places(_places(form, track))
    ranking = replace(report, design=replace(report.design, ranked=True))
    verdicts = {
        each.candidate: verdict_cell(Formatter((ranking,), form.limits), each) for each in report.comparisons
    }
    verdicts |= {model.name: Words("leader", "strong") for model in report.models[:1]}
    older = len(track.submissions) - 2 * form.limits.lines if form.limits.lines else 0
    named = {track.best_local, track.best_public, *(track.picks or ()), *form.must_show}
    shown = [each for at, each in enumerate(track.submissions) if at >= older or each.name in named]

    def reading(each: Submission) -> Words | str:
        if track.reference in track.suspects:
            return "not suspect" if each.suspect is False else form.noise(each.suspect, "gain-shift")
        return "the reference" if each.name == track.reference else form.noise(each.suspect, "gain-shift")

    columns: list[Column[Submission]] = [
        Column("Submission", lambda each: form.name(each.name), "names"),
        Column("Local", lambda each: strong_if(each.name == track.best_local, form.score(each.local))),
        Column("Public", lambda each: strong_if(each.name == track.best_public, form.score(each.public))),
        Column("Gap", lambda each: form.aligned(each.gap).text),
        Column("Its gap is", reading, "text", shown=bool(verdicts)),
        Column("Locally", lambda each: verdicts.get(each.name, "no file"), "text", shown=bool(verdicts)),
    ]
    return [
        table_of(columns, shown),
        *form.left_out(len(track.submissions) - len(shown), "submission"),
        *_summary(form, track),
    ]


def _summary(form: Formatter, track: Track) -> list[Block]:
    sentences = []
    if track.usual_gap is not None:
        odd = None if form.report.comparisons else track.oddest
        furthest = f", and {form.name(odd)} is furthest from it" if odd else ""
        sentences.append(f"The usual gap is {form.aligned(track.usual_gap).text}{furthest}.")
    if (agreement := track.rank_correlation) is not None:
        alike = "much alike" if agreement >= 0.7 else "somewhat alike" if agreement >= 0.3 else "differently"
        sentences.append(f"The two scores rank the submissions {alike} (rank correlation {agreement:.2f}).")
    if track.reference and track.reference not in track.suspects:
        sentences.append(
            f"A gap within noise is as near to that of {form.name(track.reference)} as luck allows."
        )
    if not form.report.comparisons:
        sentences.append(
            "To tell which moves are only luck, save each submission's out-of-fold predictions as "
            "NAME.csv, and pass those files with --truth FILE and --public-size M."
        )
    return note(*sentences)
