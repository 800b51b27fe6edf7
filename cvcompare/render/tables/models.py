"""The main table of each kind of report: by model, by segment, by metric, or by data set."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cvcompare._util.text import decimals_for, listing, p_value
from cvcompare.render.blocks import Block, Cell, Span, Table, Tone, Words, line, note, say
from cvcompare.render.formatter import Formatter, favouring, line_decimals
from cvcompare.report import Comparison, Model, Report, Segment

_SPARE_LINES = 3  # A table may run this far over, for lines that matter or to save a "not shown".
_TESTS = {"signed-rank": "Wilcoxon's signed-rank test", "sign-datasets": "the sign test"}
_VERDICT_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "contender": "strong"}


def main_table(form: Formatter) -> list[Block]:
    """The table, and the lines that explain it."""
    report = form.report
    if report.other_metrics:
        return _ranking_by_metric(form) if report.design.ranked else _by_metric(form)
    if len(report.comparisons) == 1 and report.comparisons[0].segments:
        return by_segment(form, report.comparisons[0])
    return _by_model(form)


def _must_be_no_worse(report: Report, comparison: Comparison) -> bool:
    is_bound = comparison.binds if isinstance(comparison, Segment) else not report.across_data_sets
    return is_bound and "not-worse" in report.gates


def verdict_cell(report: Report, comparison: Comparison) -> Words:
    word: str = comparison.verdict
    if word == "undecided" and _must_be_no_worse(report, comparison):
        word = "no worse" if comparison.not_worse else "may be worse"
    elif word == "undecided" and report.design.ranked and not isinstance(comparison, Segment):
        word = "contender"
    elif word == "undecided" and comparison.doubts:
        word = "not confirmed"
    elif word == "untested" and isinstance(comparison, Segment) and report.command != "splits":
        word = "no value" if math.isnan(comparison.gain) else "too few rows"
    return Words(
        word, "plain" if report.design.ranked and word == "worse" else _VERDICT_TONES.get(word, "plain")
    )


def _interval(form: Formatter, comparison: Comparison) -> str:
    """The interval that tells the same story as the verdict beside it."""
    test = comparison.test
    if test and test.low is not None and test.high is not None and _must_be_no_worse(form.report, comparison):
        checks = comparison.checks
        return form.between(
            min([test.low, *(c.low for c in checks)]), max([test.high, *(c.high for c in checks)])
        )
    return form.between(*comparison.span) if comparison.span else "-"


def _allowing(report: Report, comparison: Comparison, family: str) -> str:
    if _must_be_no_worse(report, comparison):
        return f'The gate takes each interval alone, but "better" and "worse" allow for {family}.'
    return f"The intervals allow for {family}."


def _why_not_confirmed(form: Formatter, segments: Sequence[Segment]) -> str:
    for each in segments:
        if verdict_cell(form.report, each).text == "not confirmed":
            looks = "as good" if each.by_test == "equivalent" else each.by_test
            return f"For {form.segment(each)} it looks {looks}, but {each.doubts[0].doubt}."
    return ""


def _record(comparison: Comparison) -> str:
    wins = comparison.wins
    return f"{wins.candidate:,}-{wins.baseline:,}-{wins.ties:,}" if wins else "-"


def must_show(form: Formatter, name: str) -> bool:
    """A model that a caution or the gate names is never left out of a table."""
    if form.report.gate and name in form.report.gate.failed[:5]:
        return True
    shown = form.name(name)
    messages = [caution.message for each in form.report.metrics for caution in each.cautions]
    pattern = rf"(?<![\w.=]){re.escape(shown)}(?![\w=]|\.\w)"
    return any(shown in message and re.search(pattern, message) for message in messages)


def _by_model(form: Formatter) -> list[Block]:
    report = form.report
    lines = list(zip(report.models[1:], report.comparisons, strict=True))
    if not report.design.ranked:
        lines.sort(key=lambda each: each[0].mean_rank or -each[1].gain)
    lines, hidden = _models_to_show(form, lines)
    if len(lines) == 1:
        form = replace(form, places=line_decimals(lines[0][1]))
    cells = [_model_cells(form, report.models[0], None), *(_model_cells(form, *each) for each in lines)]
    columns = {heading: kind for each in cells[::-1] for heading, (kind, _) in each.items()}
    rows = [[each[heading][1] if heading in each else Words("") for heading in columns] for each in cells]
    has_interval = f"{form.level} interval" in columns
    spare = (list(columns).index("Difference"),) if has_interval else ()
    table = Table("".join(columns.values()), rows, list(columns), sides=("worse", "better"), spare=spare)
    return [table, *_left_out(form, hidden, "models"), *_notes(*_on_models(form), _margins(report))]


_Lines = list[tuple[Model, Comparison]]


def _models_to_show(form: Formatter, lines: _Lines) -> tuple[_Lines, list[Comparison]]:
    """The top lines, and those further down that the headline speaks of. Then the rest."""
    if form.limits.lines is None:
        return lines, []
    top = _lines_for(form, [form.name(model.name) for model, _ in lines[: form.limits.lines]]) - 1
    ranked = form.report.design.ranked
    telling = [model.name for model, each in lines[top:] if (each.verdict == "worse") != ranked]
    chosen = {model.name for model, _ in lines[:top]} | set(telling[:_SPARE_LINES])
    chosen |= {model.name for model, _ in lines[top:] if must_show(form, model.name)}
    shown = [(model, each) for model, each in lines if model.name in chosen]
    return shown, [each for model, each in lines if model.name not in chosen]


def _lines_for(form: Formatter, names: Sequence[str]) -> int:
    """Fewer on a screen, where long names take two lines each."""
    lines = form.limits.lines or len(names)
    return lines // 2 if form.limits.heading and any(len(name) > 26 for name in names) else lines


def _left_out(form: Formatter, hidden: Sequence[Comparison], noun: str) -> list[Block]:
    verdicts = Counter(verdict_cell(form.report, each).text for each in hidden)
    tally = ", ".join(f"{count:,} {word}" for word, count in verdicts.most_common())
    if len(verdicts) == 1:
        tally = f"each {'a ' * ('contender' in verdicts)}{next(iter(verdicts))}"
    return form.left_out(len(hidden), noun, f" ({tally})" if any(each.test for each in hidden) else "")


def _notes(*sentences: str) -> list[Block]:
    text = " ".join(filter(None, sentences))
    return [note(text)] if text else []


def _margins(report: Report) -> str:
    """A verdict cannot be read from its interval without the margin."""
    found = [
        Formatter(each).amount(each.design.margin)
        + (f" in {each.metric.label}" if report.other_metrics else "")
        for each in report.metrics
        if each.design.margin
    ]
    whole = report.comparisons[0]
    varies = any(
        segment.margin != each.design.margin
        for each in report.metrics
        for segment in each.comparisons[0].segments or ()
        if segment.test
    )
    if varies and report.across_data_sets:
        return f"The margin is a share of {report.shown(whole.baseline)}'s score on each data set."
    share = ", and the same share in each segment" if varies else ""
    return f"The margin is {listing(found)}{share}." if found else ""


def _on_models(form: Formatter) -> list[str]:
    report, sentences = form.report, []
    tests = [each.test for each in report.comparisons if each.test]
    if len(report.comparisons) == 1 or not tests:
        return []
    if report.design.ranked and any(each.verdict == "undecided" for each in report.comparisons):
        sentences.append("A contender may be as good as the leader.")
    family = f"comparing {len(report.models):,} models"
    if report.across_data_sets:
        sentences.append(f"The p-values are from {_TESTS[tests[0].method]}, and allow for {family}.")
    else:
        sentences.append(_allowing(report, report.comparisons[0], family))
    if report.design.by and not report.across_data_sets:
        sentences.append("To see every segment, pick two models with -a and -b.")
    return sentences


def _model_cells(form: Formatter, model: Model, comparison: Comparison | None) -> dict[str, tuple[str, Cell]]:
    """One line, as the kind and the cell under each heading. The baseline has no comparison."""
    report = form.report
    tested = any(each.test for each in report.comparisons)
    cells: dict[str, tuple[str, Cell]] = {"Model": ("n", Words(form.name(model.name)))}
    if model.mean_rank is None:
        cells[report.metric.label] = ("f", Words(form.score(model.score)))
    else:
        cells["Mean rank"] = ("f", Words(f"{model.mean_rank:.2f}"))
    if model.gap and model.gap.gap is not None:
        mark = form.marks("gap-beyond-noise") if model.gap.beyond_noise else ""
        cells["Public gap"] = ("f", Words(form.gain(model.gap.gap).text + mark))
    if comparison is None:
        role = Words("leader" if report.design.ranked else "baseline", "strong")
        return cells | {"Verdict" if tested else "Won-lost-tied": ("t" if tested else "f", role)}
    if model.mean_rank is None:
        cells["Difference"] = ("f", form.aligned(comparison.gain))
    if not tested or model.mean_rank is not None:
        cells["Won-lost-tied"] = ("f", Words(_record(comparison)))
    if tested and model.mean_rank is None:
        cells[f"{form.level} interval"] = ("f", Words(_interval(form, comparison)))
    elif tested:
        cells["Adjusted p"] = ("f", Words(p_value(comparison.test.p_adjusted) if comparison.test else "-"))
    if tested:
        cells["Verdict"] = ("t", verdict_cell(report, comparison))
    if not report.design.ranked and any(segment.test for segment in comparison.segments or ()):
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


def by_segment(form: Formatter, comparison: Comparison) -> list[Block]:
    report, segments = form.report, comparison.segments or ()
    shown = _segments_to_show(form, segments)
    tested = any(each.test for each in (comparison, *segments) if each.span)
    noun = "data sets" if report.across_data_sets else "segments"
    has_several_columns = len(report.design.by) > 1
    places: int | None = line_decimals(comparison)
    if report.across_data_sets:
        # Data sets may be on unlike scales, and then each line has its own places.
        wanted = [line_decimals(each) for each in shown]
        places = max(wanted) if max(wanted) - min(wanted) <= 1 else None

    def row(name: str, each: Comparison) -> list[Cell]:
        own = replace(form, places=line_decimals(each) if places is None else places)
        scores = own.score(each.baseline_score), own.score(each.candidate_score)
        judged = [_interval(own, each), verdict_cell(report, each)] if tested else [_record(each)]
        return line(name, f"{each.n:,}", *scores, own.aligned(each.gain), *judged)

    names = (
        form.headings
        if len(report.models) == 2
        else map(form.name, (comparison.baseline, comparison.candidate))
    )
    table = Table(
        "nfffff" + "t" * tested,
        [row(form.segment(each) if has_several_columns else each.value, each) for each in shown],
        [
            "Segment" if has_several_columns else report.design.by[0],
            "Splits" if report.command == "splits" else "Rows",
            *names,
            "Difference",
            *([f"{form.level} interval", "Verdict"] if tested else ["Won-lost-tied"]),
        ],
        None if report.across_data_sets else row("All", comparison),
        optional=(3, 2) if not report.across_data_sets else (1, 3),
    )
    seen = set(map(id, shown))
    notes = ["Worst first."]
    if tested:
        notes.append(_allowing(report, segments[0], f"looking at {len(segments):,} {noun}"))
    if comparison.test and report.across_data_sets:
        test = comparison.test
        notes.append(f"Across them, {_TESTS[test.method]} gives a p-value of {p_value(test.p_adjusted)}.")
    notes.append(_why_not_confirmed(form, shown))
    hidden = [each for each in segments if id(each) not in seen]
    return [table, *_left_out(form, hidden, noun), *_notes(*notes, _margins(report))]


def _failing(report: Report) -> set[int]:
    return {id(failure.comparison) for failure in report.gate_failures}


def _segments_to_show(form: Formatter, segments: Sequence[Segment]) -> Sequence[Segment]:
    """The worst ones, where those that are worse or that fail the gate count as the worst."""
    if form.limits.lines is None or len(segments) <= form.limits.lines + _SPARE_LINES:
        return segments
    failed = _failing(form.report)
    urgent = sorted(
        segments,
        key=lambda each: (each.by_test != "worse", id(each) not in failed, not (failed or each.test)),
    )
    chosen = set(map(id, urgent[: _lines_for(form, [each.value for each in urgent[: form.limits.lines]])]))
    return [each for each in segments if id(each) in chosen]


def weakest_segment(report: Report, comparison: Comparison) -> list[Segment]:
    """The segment to look at, if any is worse or fails the gate."""
    segments, failed = comparison.segments or (), _failing(report)
    worse = [each for each in segments if each.by_test == "worse"]
    return (worse or [each for each in segments if id(each) in failed])[:1]


def _by_metric(form: Formatter) -> list[Block]:
    report = form.report
    is_pair = len(report.comparisons) == 1
    tested = any(each.test for metric in report.metrics for each in metric.comparisons)
    has_intervals = tested and not report.across_data_sets

    def row(own: Formatter, name: str, each: Comparison) -> list[Cell]:
        first = own.score(each.baseline_score) if is_pair else form.name(each.candidate)
        evidence = _interval(own, each) if has_intervals else _record(each)
        cells = line(name, first, own.score(each.candidate_score), own.aligned(each.gain), evidence)
        return cells + ([verdict_cell(own.report, each)] if tested else [])

    rows, doubt = [], ""
    for metric in report.metrics:
        for each in metric.comparisons:
            own = Formatter(metric, form.limits, line_decimals(each))
            units = f" ({metric.metric.units})" if metric.metric.units else ""
            rows.append(row(own, metric.metric.label + units, each))
            for segment in weakest_segment(metric, each):
                rows.append(row(own, f"{metric.metric.label}, {segment.value}", segment))
                doubt = doubt or (_why_not_confirmed(own, [segment]) if is_pair else "")
    header = ["Metric", *(form.headings if is_pair else ("Model", "Score")), "Difference"]
    header.append(f"{form.level} interval" if has_intervals else "Won-lost-tied")
    shown = rows[: 2 * form.limits.lines] if form.limits.lines else rows
    kinds = f"n{'f' if is_pair else 'n'}fff" + "t" * tested
    table = Table(kinds, shown, header + ["Verdict"] * tested, optional=(2, 1) if is_pair else (2,))
    notes = _notes(doubt, _UNADJUSTED, _margins(report))
    return [table, *form.left_out(len(rows) - len(shown), "lines"), *notes]


_UNADJUSTED = "The metrics are not adjusted for one another: among many, one may win by luck."


def _ranking_by_metric(form: Formatter) -> list[Block]:
    report = form.report
    leaders = {each.models[0].name for each in report.metrics}
    names = [model.name for model in report.models]
    if most := form.limits.lines:
        names = [n for at, n in enumerate(names) if at < most or n in leaders or must_show(form, n)]
    rows = [line(form.name(name)) for name in names]
    for metric in report.metrics:
        own, models = Formatter(metric), {model.name: model for model in metric.models}
        for row, name in zip(rows, names, strict=True):
            row.append(_marked_score(own, models[name]) if name in models else Words("-"))
    header = ["Model", *(each.metric.label for each in report.metrics)]
    ranks = " Each figure is a mean rank." if report.across_data_sets else ""
    return [
        Table("n" + "f" * len(report.metrics), rows, header),
        *form.left_out(len(report.models) - len(names), "models"),
        note(f"* marks the leader, and ~ a model that may be as good.{ranks}"),
        note(_UNADJUSTED),
    ]


def _marked_score(form: Formatter, model: Model) -> Words:
    text = form.score(model.score) if model.mean_rank is None else f"{model.mean_rank:.2f}"
    leader = form.report.models[0]
    if model.mean_rank == leader.mean_rank and (model.mean_rank is not None or model.score == leader.score):
        return Words(f"* {text}", "strong")
    return Words(f"~ {text}" if model.contender else text)


def by_data_set(form: Formatter) -> list[Block]:
    """The table of a paper: every model's score on every data set."""
    report = form.report
    by_name = [
        {each.value: each for each in c.segments or () if each.by == report.design.by[0]}
        for c in report.comparisons
    ]
    rows = []
    for split in report.comparisons[0].splits or ():
        found = [each[split.id] for each in by_name]
        own = replace(form, places=decimals_for(found[0].baseline_score) + 1)
        # Gains point one way, whichever metric this data set has.
        best = max(0.0, *(each.gain for each in found))
        cells = [Words(own.score(found[0].baseline_score), "strong" if best == 0 else "plain")]
        for each in found:
            text = _MARKS.get(each.verdict, "") + own.score(each.candidate_score)
            cells.append(Words(text, "strong" if each.gain == best else "plain"))
        rows.append(line(split.id, *cells))
    header = [report.design.by[0], *(form.name(model.name) for model in report.models)]
    footer = line("Mean rank", *(f"{model.mean_rank or 0:.2f}" for model in report.models))
    table = Table("n" + "f" * len(report.models), rows, header, footer)
    marks = f"(+) is better than {header[1]} there, by more than chance explains, and (-) is worse."
    return [table, *_notes("The best score on each data set is bold.", marks if report.design.within else "")]


_MARKS = {"better": "(+) ", "worse": "(-) "}


def worst_rows(form: Formatter) -> list[Block]:
    blocks: list[Block] = []
    for report in form.report.metrics:
        own = Formatter(report, form.limits, 0)
        for each in report.comparisons[: 3 if form.brief else None]:
            if not each.worst:
                continue
            rows = [
                line(r.id, own.score(r.baseline), own.score(r.candidate), own.gain(r.gain))
                for r in each.worst
            ]
            names = (
                own.headings if len(report.models) == 2 else map(own.name, (each.baseline, each.candidate))
            )
            on = f" on {report.metric.label}" if form.report.other_metrics else ""
            blocks.append(Table("nfff", rows, [f"Worst rows{on}", *names, "Difference"]))
    return blocks


def run_scores(form: Formatter) -> list[Block]:
    """Each run's score, so that one that failed is seen."""
    blocks: list[Block] = []
    sign = 1 if form.report.metric.better == "higher" else -1
    models = [model for model in form.report.models if model.run_scores]
    for model in models[: form.limits.lines]:
        runs = sorted(model.run_scores or (), key=lambda run: sign * run.score)
        shown = runs[:10] if form.brief else runs
        scores = listing((f"{form.score(run.score)} ({run.name})" for run in shown), len(shown), len(runs))
        on = f" on {form.report.metric.label}" if form.report.other_metrics else ""
        text = f"Runs of {form.name(model.name)}{on}, worst first: {scores}."
        blocks.append(say(text, tight=bool(blocks)))
    return blocks
