"""A report as one document, which the terminal, Markdown and notebooks all show."""

from cvcompare.render import answers, charts
from cvcompare.render.blocks import Block, Grid, Paragraph, bar, line, say
from cvcompare.render.tables import Tables
from cvcompare.report import Comparison, Power, Report
from cvcompare.text import counted, figure, listing, percent


def document(report: Report, *, brief: bool) -> list[Block]:
    page = Tables(report, brief)
    if report.power:
        answer, body = [answers.of_power(report, report.power)], _power(report, report.power)
    elif len(report.comparisons) > 1:
        answer, body = [answers.of_many(report)], [*page.models(), *page.gaps()]
    else:
        comparison = report.comparisons[0]
        answer, body = [answers.of_pair(report, comparison)], _pair(page, comparison)
        answer += [Paragraph(more.words, tight=True) for more in answers.of_leaderboard(report, comparison)]
    notes = [say(c.message, marker=f"[{n}]", tight=n > 1) for n, c in enumerate(report.cautions, 1)]
    return [
        *answer,
        *answers.of_gate(report),
        say(_key(page), "quiet", tight=True),
        *body,
        *_method(report),
        *notes,
    ]


def _key(page: Tables) -> str:
    report, metric = page.report, page.report.metric
    measure = f"{metric.label}{f' in {metric.units}' if metric.units else ''}, {metric.better} is better."
    measure = measure[0].upper() + measure[1:] if measure.split()[0].islower() else measure
    if len(report.models) > 2:
        return f"{measure} A positive difference beats {report.models[0].name}."
    a, b = page.short_names
    if a != report.models[0].name:
        measure += f" A is {report.models[0].name}, and B is {report.models[1].name}."
    difference = f"{a} - {b}" if metric.better == "lower" else f"{b} - {a}"
    return f"{measure} {'Gain' if report.power else 'Difference'} = {difference}, so positive favours {b}."


def _pair(page: Tables, comparison: Comparison) -> list[Block]:
    report = page.report
    if report.command == "splits":
        return [*page.splits(comparison), page.summary(comparison)]
    blocks: list[Block] = [page.summary(comparison)]
    if comparison.rows_needed:
        blocks.append(
            say(
                "If the true difference is the one seen, "
                f"about {_rounded(comparison.rows_needed)} rows in all would settle it, 4 times in 5."
            )
        )
    elif comparison.verdict == "undecided" and not comparison.gain and not report.design.margin:
        blocks.append(
            say(
                "No number of rows would settle a difference of zero. "
                "To show that it is too small to matter, pass --margin."
            )
        )
    if comparison.histogram and comparison.n > 1:
        blocks.append(charts.histogram(comparison.histogram, ("Difference", "Rows")))
    blocks += [*page.splits(comparison), *page.sides(comparison), *page.gaps()]
    if comparison.looks_worse is not None:
        leader = page.short_names[comparison.gain > 0]
        blocks.append(
            say(
                f"If {leader}'s lead is as large as it seems, it would still look worse in "
                f"{percent(comparison.looks_worse)} of "
                f"public samples of {counted(report.design.public_size or 0, 'row')}."
            )
        )
    return blocks


def _rounded(count: int) -> str:
    return f"{round(count, 2 - len(str(count))):,}" if count < 10**15 else f"{count:.1e}"


def _power(report: Report, power: Power) -> list[Block]:
    size, needed, blocks = answers.focus(power), power.rows_needed, list[Block]()
    if power.local_spread is not None:
        blocks += _lesson(report, power)
    blocks.append(charts.sizes(power))
    blocks.append(
        say(
            "Score wanders: the SD of the baseline's public score. Finds: "
            "the better model leads by more than its "
            f"{answers.level(report)} noise. Least gain: the smallest that pairing finds 80% of the time.",
            "quiet",
        )
    )
    if size.histogram:
        blocks.append(
            charts.histogram(size.histogram, (f"Gain on {size.size:,} rows", "Samples"), power.gain)
        )
    if size.looks_worse is not None:
        bars = [line(name, percent(share), bar(share, tone)) for name, share, tone in charts.chances(size)]
        blocks.append(Grid("tfs", bars, [f"On {size.size:,} public rows", "Chance", ""], axis=(0, 1)))
    if needed.paired and needed.unpaired:
        text = f"Rows needed for an 80% chance: {needed.paired:,} paired, or {needed.unpaired:,} unpaired."
        if report.comparisons and not power.stated:
            text += " The gain seen here is itself an estimate"
            if test := report.comparisons[0].test:
                text += (
                    f" ({answers.level(report)} interval {figure(test.low, signed=True)} to "
                    f"{figure(test.high, signed=True)})"
                )
            text += ". To plan for a gain that you state, pass --gain X."
        blocks.append(say(text))
    return blocks


def _lesson(report: Report, power: Power) -> list[Block]:
    size, (baseline, candidate) = answers.focus(power), report.models
    found = [
        f"On the hidden rows the log loss is {baseline.score:.4f} for the baseline and "
        f"{candidate.score:.4f} for "
        f"the candidate: a true gain of {figure(power.gain)}.",
        f"By luck alone, a score on {size.size:,} public rows wanders by {figure(size.gap_spread)} "
        "and the local "
        f"score by {figure(power.local_spread or 0)}. "
        "Reading the two models' scores as separate gives an SE of "
        f"{figure(size.unpaired_se)}.",
        "But a hard row is hard for both models, so most of that luck is shared. "
        "Subtracting row by row cancels "
        f"it, and leaves an SE of {figure(size.paired_se)}. That is why pairing works.",
    ]
    steps = [say(step, marker=f"{number}.", tight=number > 1) for number, step in enumerate(report.notes, 1)]
    return [*steps, *map(say, found)]


def _method(report: Report) -> list[Block]:
    """What was read and what was assumed."""
    sentences = [*_sources(report), *_assumptions(report), *report.notes] if report.comparisons else []
    if report.power:
        by_formula = [f"{size.size:,}" for size in report.power.sizes if size.method == "normal"]
        if len(by_formula) < len(report.power.sizes):
            each = "" if report.comparisons else " in each competition"
            sentences.append(f"The chances come from {report.power.draws:,} draws of each size{each}.")
        if any(comparison.test and comparison.test.method == "sign" for comparison in report.comparisons):
            sentences.append(
                "Where few rows differ, the exact test of `cvcompare rows` needs more rows than this."
            )
        if by_formula:
            sentences.append(f"The figures for {listing(by_formula)} rows come from the normal formula.")
    return [say(" ".join(sentences), "quiet")]


def _sources(report: Report) -> list[str]:
    columns = listing(dict.fromkeys(model.column or "the values" for model in report.models), 3)
    files = listing(dict.fromkeys(model.file for model in report.models if model.file), 3)
    count = counted(report.comparisons[0].n, answers.unit(report))
    against = f", scored against {report.target}" if report.target else ""
    paired = f"on {listing(report.paired_by)}" if report.paired_by else "by position"
    return [f"Read {columns}{f' from {files}' if files else ''}{against}: {count}, paired {paired}."]


def _assumptions(report: Report) -> list[str]:
    design = report.design
    groups = f"{design.groups or 0:,}"
    stated = {
        None: "No design was declared.",
        "corrected-folds": f"Design: {design.folds}-fold cross-validation.",
        "corrected-holdouts": f"Design: random hold-outs of {100 * (design.test_fraction or 0):g}%.",
        "independent": "Design: separate data sets.",
        "grouped": f"The rows form {groups} groups, by {design.group}.",
        "blocks": f"The rows form {groups} consecutive blocks.",
        "repeated": f"The ids repeat, so the lines form {groups} groups, by {design.group}.",
    }
    sentences = [stated[design.method]] if design.method in stated else []
    if design.method and any(comparison.verdict == "untested" for comparison in report.comparisons):
        sentences.append("There is no test where the differences do not vary, or are too few.")
    if report.command == "splits":
        return [
            *sentences,
            f"{'Both' if len(report.models) == 2 else 'All'} models are taken to have used the same splits.",
        ]
    return [
        *sentences,
        "This speaks of these fitted models: it covers the choice of rows, not retraining, nor rare "
        "errors that these rows lack.",
    ]
