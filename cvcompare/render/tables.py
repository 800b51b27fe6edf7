"""The main table of each kind of report: by model, by segment, by metric, or by data set."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cvcompare.render.blocks import Block, Cell, Grid, Span, Tone, Words, line, say
from cvcompare.render.page import Page, decimals_of, favouring
from cvcompare.report import Comparison, Model, Report, Segment
from cvcompare.text import listing, p_value

_MOST_LINES = 12
_MOST_METRIC_LINES = 20
_VERDICT_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "contender": "strong"}


def main_table(page: Page) -> list[Block]:
    """The table, and the lines that explain it."""
    report = page.report
    if report.other_metrics:
        return _ranking_by_metric(page) if report.design.ranked else _by_metric(page)
    if len(report.comparisons) == 1 and report.comparisons[0].segments:
        return by_segment(page, report.comparisons[0])
    return _by_model(page)


def verdict_cell(report: Report, comparison: Comparison) -> Words:
    word: str = comparison.verdict
    if word == "undecided" and report.design.ranked and not isinstance(comparison, Segment):
        word = "contender"
    elif word == "undecided" and comparison.doubts:
        word = "not confirmed"
    elif word == "untested" and isinstance(comparison, Segment) and report.command != "splits":
        word = "no value" if math.isnan(comparison.gain) else "too few rows"
    return Words(
        word, "plain" if report.design.ranked and word == "worse" else _VERDICT_TONES.get(word, "plain")
    )


def _interval(page: Page, comparison: Comparison) -> str:
    return page.between(*comparison.span) if comparison.span else "-"


def _record(comparison: Comparison) -> str:
    wins = comparison.wins
    return f"{wins.candidate:,}-{wins.baseline:,}-{wins.ties:,}" if wins else "-"


def must_show(page: Page, name: str) -> bool:
    """A model that a caution or the gate names is never left out of a table."""
    if page.report.gate and name in page.report.gate.failed[:5]:
        return True
    shown = page.name(name)
    messages = [caution.message for each in page.report.metrics for caution in each.cautions]
    pattern = rf"(?<![\w.=]){re.escape(shown)}(?![\w=]|\.\w)"
    return any(shown in message and re.search(pattern, message) for message in messages)


def _by_model(page: Page) -> list[Block]:
    report = page.report
    lines = list(zip(report.models[1:], report.comparisons, strict=True))
    if not report.design.ranked:
        lines.sort(key=lambda each: each[0].mean_rank or -each[1].gain)
    if page.brief:
        lines = [
            each for at, each in enumerate(lines, 2) if at <= _MOST_LINES or must_show(page, each[0].name)
        ]
    cells = [_model_cells(page, report.models[0], None), *(_model_cells(page, *each) for each in lines)]
    columns = {heading: kind for each in cells[::-1] for heading, (kind, _) in each.items()}
    rows = [[each[heading][1] if heading in each else Words("") for heading in columns] for each in cells]
    blocks: list[Block] = [Grid("".join(columns.values()), rows, list(columns), sides=("worse", "better"))]
    blocks += page.left_out(len(report.comparisons) - len(lines), "models")
    count = len(report.comparisons)
    if count > 1 and any(each.test for each in report.comparisons):
        family = (
            f"all {math.comb(count + 1, 2):,} pairs of models"
            if report.design.ranked
            else f"the {count} candidates"
        )
        allows = "p-values allow" if report.across_data_sets else "intervals allow for every check, and"
        blocks.append(say(f"The {allows} for {family}.", "quiet", tight=True))
    return blocks


def _model_cells(page: Page, model: Model, comparison: Comparison | None) -> dict[str, tuple[str, Cell]]:
    """One line, as the kind and the cell under each heading. The baseline has no comparison."""
    report = page.report
    tested = any(each.test for each in report.comparisons)
    cells: dict[str, tuple[str, Cell]] = {"Model": ("n", Words(page.name(model.name)))}
    if model.mean_rank is None:
        cells[report.metric.label] = ("f", Words(page.score(model.score)))
    else:
        cells["Mean rank"] = ("f", Words(f"{model.mean_rank:.2f}"))
    if model.gap and model.gap.gap is not None:
        mark = page.marks("gap-beyond-noise") if model.gap.beyond_noise else ""
        cells["Public gap"] = ("f", Words(page.gain(model.gap.gap).text + mark))
    if comparison is None:
        role = Words("leader" if report.design.ranked else "baseline", "strong")
        return cells | {"Verdict" if tested else "Won-lost-tied": ("t" if tested else "f", role)}
    if model.mean_rank is None:
        cells["Difference"] = ("f", page.gain(comparison.gain))
    if not tested or model.mean_rank is not None:
        cells["Won-lost-tied"] = ("f", Words(_record(comparison)))
    if tested and model.mean_rank is None:
        cells[f"{page.level} interval"] = ("f", Words(_interval(page, comparison)))
    elif tested:
        cells["Adjusted p"] = ("f", Words(p_value(comparison.test.p_adjusted) if comparison.test else "-"))
    if tested:
        cells["Verdict"] = ("t", verdict_cell(report, comparison))
    if any(segment.test for segment in comparison.segments or ()):
        cells["Worse for"] = ("t", Words(_worse_for(comparison)))
    elif tested and model.mean_rank is None and len(report.comparisons) > 1:
        span = comparison.span
        drawn = span and math.isfinite(span[1] - span[0])
        cells[""] = (
            "s",
            Span(*span, favouring(comparison.gain), comparison.gain) if span and drawn else Words(""),
        )
    return cells


def _worse_for(comparison: Comparison) -> str:
    worse = [segment.value for segment in comparison.segments or () if segment.by_test == "worse"]
    return listing(worse) if len(worse) < 3 else f"{len(worse):,} of {len(comparison.segments or ()):,}"


def by_segment(page: Page, comparison: Comparison) -> list[Block]:
    report, segments = page.report, comparison.segments or ()
    shown = _segments_to_show(page, segments) if page.brief else segments
    tested = any(each.test for each in (comparison, *segments) if each.span)
    has_several_columns = len(report.design.by) > 1

    def row(name: str, each: Comparison) -> list[Cell]:
        own = (
            replace(page, places=decimals_of((replace(each, splits=None),)))
            if report.across_data_sets
            else page
        )
        scores = own.score(each.baseline_score), own.score(each.candidate_score)
        judged = [_interval(own, each), verdict_cell(report, each)] if tested else [_record(each)]
        return line(name, f"{each.n:,}", *scores, own.gain(each.gain), *judged)

    names = (
        page.headings
        if len(report.models) == 2
        else map(page.name, (comparison.baseline, comparison.candidate))
    )
    grid = Grid(
        "nfffff" + "t" * tested,
        [row(page.segment(each) if has_several_columns else each.value, each) for each in shown],
        [
            "Segment" if has_several_columns else report.design.by[0],
            "Splits" if report.command == "splits" else "Rows",
            *names,
            "Difference",
            *([f"{page.level} interval", "Verdict"] if tested else ["Won-lost-tied"]),
        ],
        None if report.across_data_sets else row("All", comparison),
        optional=(3, 2) if not report.across_data_sets else (1, 3),
    )
    seen = set(map(id, shown))
    rest = Counter(verdict_cell(report, each).text for each in segments if id(each) not in seen)
    verdicts = f" ({', '.join(f'{count:,} {word}' for word, count in rest.most_common())})" if tested else ""
    blocks: list[Block] = [grid, *page.left_out(rest.total(), "segments", verdicts)]
    notes = ["Worst first."]
    if tested:
        notes.append(f"Each segment's interval allows for looking at {len(segments):,}.")
    if comparison.test and report.across_data_sets:
        name = "signed-rank" if comparison.test.method == "signed-rank" else "sign"
        notes.append(
            f"Across them, the {name} test gives a p-value of {p_value(comparison.test.p_adjusted)}."
        )
    return [*blocks, say(" ".join(notes), "quiet", tight=True)]


def _segments_to_show(page: Page, segments: Sequence[Segment]) -> Sequence[Segment]:
    """The worst ones, where those that are worse or that fail the gate count as the worst."""
    if len(segments) <= _MOST_LINES + 3:
        return segments
    failed = {id(failure.comparison) for failure in page.report.gate_failures}
    urgent = sorted(
        segments, key=lambda each: (each.by_test != "worse", id(each) not in failed, each.test is None)
    )
    chosen = set(map(id, urgent[:_MOST_LINES]))
    return [each for each in segments if id(each) in chosen]


def _by_metric(page: Page) -> list[Block]:
    report = page.report
    is_pair = len(report.comparisons) == 1
    tested = any(each.test for metric in report.metrics for each in metric.comparisons)
    rows = []
    for metric in report.metrics:
        for each in metric.comparisons:
            own = Page(metric, page.brief, decimals_of((replace(each, splits=None),)))
            first = own.score(each.baseline_score) if is_pair else page.name(each.candidate)
            evidence = _interval(own, each) if tested and not report.across_data_sets else _record(each)
            cells = line(
                metric.metric.label, first, own.score(each.candidate_score), own.gain(each.gain), evidence
            )
            rows.append(cells + ([verdict_cell(metric, each)] if tested else []))
    header = ["Metric", *(page.headings if is_pair else ("Model", "Score")), "Difference"]
    header.append(f"{page.level} interval" if tested and not report.across_data_sets else "Won-lost-tied")
    shown = rows[:_MOST_METRIC_LINES] if page.brief else rows
    kinds = f"n{'f' if is_pair else 'n'}fff" + "t" * tested
    grid = Grid(kinds, shown, header + ["Verdict"] * tested, optional=(2,))
    return [grid, *page.left_out(len(rows) - len(shown), "lines"), _UNADJUSTED]


_UNADJUSTED = say(
    "The metrics are not adjusted for one another: among many, one may win by luck.", "quiet", tight=True
)


def _ranking_by_metric(page: Page) -> list[Block]:
    report = page.report
    leaders = {each.models[0].name for each in report.metrics}
    names = [model.name for model in report.models]
    if page.brief:
        names = [n for at, n in enumerate(names) if at < _MOST_LINES or n in leaders or must_show(page, n)]
    rows = [line(page.name(name)) for name in names]
    for metric in report.metrics:
        own, models = Page(metric), {model.name: model for model in metric.models}
        for row, name in zip(rows, names, strict=True):
            row.append(_marked_score(own, models[name]) if name in models else Words("-"))
    header = ["Model", *(each.metric.label for each in report.metrics)]
    ranks = " Each figure is a mean rank." if report.across_data_sets else ""
    return [
        Grid("n" + "f" * len(report.metrics), rows, header),
        *page.left_out(len(report.models) - len(names), "models"),
        say(f"* leads. ~ cannot be ruled out.{ranks}", "quiet", tight=True),
        _UNADJUSTED,
    ]


def _marked_score(page: Page, model: Model) -> Words:
    text = page.score(model.score) if model.mean_rank is None else f"{model.mean_rank:.2f}"
    if model is page.report.models[0]:
        return Words(f"* {text}", "strong")
    return Words(f"~ {text}" if model.contender else text)


def by_data_set(page: Page) -> list[Block]:
    """The table of a paper: every model's score on every data set."""
    report = page.report
    by_name = [
        {each.value: each for each in c.segments or () if each.by == report.design.by[0]}
        for c in report.comparisons
    ]
    rows = []
    for split in report.comparisons[0].splits or ():
        found = [each[split.id] for each in by_name]
        own = replace(page, places=min(decimals_of((replace(each, splits=None),)) for each in found))
        cells = [own.score(each.candidate_score) + _MARKS.get(each.verdict, "") for each in found]
        rows.append(line(split.id, own.score(found[0].baseline_score), *cells))
    header = [report.design.by[0], *(page.name(model.name) for model in report.models)]
    footer = line("Mean rank", *(f"{model.mean_rank or 0:.2f}" for model in report.models))
    grid = Grid("n" + "f" * len(report.models), rows, header, footer)
    if report.design.within is None:
        return [grid]
    return [
        grid,
        say(f"(+) is better than {header[1]} on that data set, and (-) is worse.", "quiet", tight=True),
    ]


_MARKS = {"better": " (+)", "worse": " (-)"}


def worst_rows(page: Page) -> list[Block]:
    blocks: list[Block] = []
    for report in page.report.metrics:
        own = Page(report, places=0)
        for each in report.comparisons[: 3 if page.brief else None]:
            if not each.worst:
                continue
            rows = [
                line(r.id, own.score(r.baseline), own.score(r.candidate), own.gain(r.gain))
                for r in each.worst
            ]
            names = (
                own.headings if len(report.models) == 2 else map(own.name, (each.baseline, each.candidate))
            )
            on = f" on {report.metric.label}" if page.report.other_metrics else ""
            blocks.append(Grid("nfff", rows, [f"Worst rows{on}", *names, "Difference"]))
    return blocks


def run_scores(page: Page) -> list[Block]:
    """Each run's score, so that one that failed is seen."""
    blocks: list[Block] = []
    sign = 1 if page.report.metric.better == "higher" else -1
    models = [model for model in page.report.models if model.run_scores]
    for model in models[: _MOST_LINES if page.brief else None]:
        runs = sorted(model.run_scores or (), key=lambda run: sign * run.score)
        shown = runs[:10] if page.brief else runs
        scores = listing((f"{page.score(run.score)} ({run.name})" for run in shown), len(shown), len(runs))
        blocks.append(say(f"Runs of {page.name(model.name)}, worst first: {scores}.", tight=bool(blocks)))
    return blocks
