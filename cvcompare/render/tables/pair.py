"""The body of a report on two models."""

from collections.abc import Callable
from typing import NamedTuple

from cvcompare._util.text import counted, listing, p_value, percent
from cvcompare.render.blocks import Block, Column, Table, Words, bar, say, table_of
from cvcompare.render.formatter import Formatter, favouring
from cvcompare.render.tables.details import score_columns
from cvcompare.render.tables.histogram import histogram
from cvcompare.report import Comparison, Gap, Split

_MOST_SPLITS = 30
_PLAIN_METHODS = ("independent", "paired-t", "delong")
_SE_LINES = {
    "corrected-folds": ("Corrected SE", "allows for overlap"),
    "corrected-holdouts": ("Corrected SE", "allows for overlap"),
    "runs": ("SE with runs", "allows for the luck of training"),
    "welch": ("SE", "the luck of training"),
}


class _Figure(NamedTuple):
    name: str
    value: Words | str
    remark: str = ""


class _GapLine(NamedTuple):
    name: str
    gap: Gap
    written: Callable[[float | None], Words | str]
    caution: str


def pair_body(form: Formatter, comparison: Comparison) -> list[Block]:
    summary = [_summary(form, comparison), *_against_the_mean(form, comparison)]
    if form.report.command == "splits":
        return [*_splits(form, comparison), *summary]
    blocks = [*summary, *rows_needed(form, comparison)]
    if comparison.histogram and comparison.n > 1:
        blocks.append(histogram(comparison.histogram, "Difference", "Rows"))
    blocks += [*_splits(form, comparison), *_sides(form, comparison), *_gaps(form, comparison)]
    if comparison.looks_worse is not None:
        leader, size = form.headings[comparison.gain > 0], form.report.design.public_size or 0
        blocks.append(
            say(
                f"If {leader}'s lead is as large as it seems, it would still look worse in "
                f"{percent(comparison.looks_worse)} of public samples of {counted(size, 'row')}."
            )
        )
    return blocks


def _favours(form: Formatter, gain: float) -> str:
    return f"favours {form.headings[gain > 0]}" if gain else "favours neither"


def _summary(form: Formatter, comparison: Comparison) -> Table:
    (a, b), wins = form.headings, comparison.wins
    rows = [
        _Figure(
            a,
            form.score(comparison.baseline_score),
            f"wins {counted(wins.baseline, form.unit)}" if wins else "",
        ),
        _Figure(
            b,
            form.score(comparison.candidate_score),
            f"wins {counted(wins.candidate, form.unit)}" if wins else "",
        ),
    ]
    if wins:
        rows.append(_Figure("Ties", f"{wins.ties:,}"))
    remark = _favours(form, comparison.gain) + form.marks("one-split-decides", "unequal-sizes")
    if comparison.median is None:
        rows.append(_Figure("Difference", form.gain(comparison.gain), remark))
    else:
        rows.append(_Figure("Mean difference", form.gain(comparison.gain), remark))
        rows.append(
            _Figure("Median difference", form.gain(comparison.median), _favours(form, comparison.median))
        )
        rows.append(_Figure("Range", form.between(comparison.min, comparison.max)))
    if comparison.sd is not None:
        rows.append(_Figure("Spread (SD)", form.score(comparison.sd)))
    columns: list[Column[_Figure]] = [
        Column("", lambda figure: figure.name, "names"),
        Column("", lambda figure: figure.value, "mixed"),
        Column("", lambda figure: figure.remark, "text"),
    ]
    return table_of(columns, rows + _standard_errors(form, comparison) + _intervals(form, comparison))


def _standard_errors(form: Formatter, comparison: Comparison) -> list[_Figure]:
    test, design, rows = comparison.test, form.report.design, []
    is_plain = design.method in _PLAIN_METHODS or (design.method == "bootstrap" and not design.grouping)
    overlap = form.marks("overlapping-splits")
    if comparison.paired_se is not None:
        assumed = (
            "if only the rows varied" if design.method == "runs" else f"if the {form.unit}s were independent"
        )
        remark = "the noise in the difference" if is_plain else assumed + ("" if test else overlap)
        rows.append(_Figure("Paired SE", form.score(comparison.paired_se), remark))
    if test and test.se is not None and not is_plain:
        name, remark = _SE_LINES.get(test.method, ("Grouped SE", "allows for rows that go together"))
        rows.append(_Figure(name, form.score(test.se), remark + overlap))
    if comparison.unpaired_se is not None and form.report.command != "splits":
        rows.append(_Figure("Unpaired SE", form.score(comparison.unpaired_se), "if the pairing were ignored"))
    return rows


def _intervals(form: Formatter, comparison: Comparison) -> list[_Figure]:
    test = comparison.test
    if test is None:
        return []
    remark = "plausible true differences" + form.marks("few-rows-decide", "small-sample")
    doubts = comparison.doubts + (comparison.gate_doubts if "not-worse" in form.report.gates else ())
    deciding = [check.name for check in comparison.checks if check.name in {doubt.name for doubt in doubts}]
    about_p = "exact sign test" if test.method == "sign" else ""
    if deciding:
        remark = f"widened by the check {listing(deciding)}" + form.marks("not-confirmed")
        about_p = about_p or "before any check"
    return [
        _Figure(f"{form.level} interval", form.interval(comparison), remark),
        _Figure("p-value", p_value(test.p), about_p),
    ]


def _against_the_mean(form: Formatter, comparison: Comparison) -> list[Block]:
    """Why the wins or the median may point one way, and the answer the other."""
    wins, gain = comparison.wins, comparison.gain
    if not wins or ((wins.candidate - wins.baseline) * gain >= 0 and (comparison.median or 0) * gain >= 0):
        return []
    leader, other = form.headings[gain > 0], form.headings[gain < 0]
    heavier = "are larger or weigh more" if form.report.design.weight else "are larger"
    return [say(f"The wins favour {other}, but {leader}'s wins {heavier}, and the score counts their size.")]


def rows_needed(form: Formatter, comparison: Comparison) -> list[Block]:
    if count := comparison.rows_needed:
        rounded = f"{round(count, 2 - len(str(count))):,}" if count < 10**15 else f"{count:.1e}"
        aim = "pass the gate" if {"better", "not-worse"} & set(form.report.gates) else "settle it"
        return [
            say(
                f"If the true difference is the one seen, about {rounded} rows in all would {aim}, 4 times "
                "in 5."
            )
        ]
    if comparison.verdict == "undecided" and not comparison.gain and not comparison.margin:
        return [
            say(
                "No number of rows would settle a difference of zero. To show that it is small, pass "
                "--margin."
            )
        ]
    return []


def _splits(form: Formatter, comparison: Comparison) -> list[Block]:
    if not comparison.splits:
        return []
    noun, whole = ("Split", "Mean") if form.report.command == "splits" else ("Fold", "All")
    shown = comparison.splits[:_MOST_SPLITS] if form.brief else comparison.splits
    bars = Column[Split]("", lambda split: bar(split.gain or 0, favouring(split.gain)), "spans")
    total = Split(whole, comparison.baseline_score, comparison.candidate_score, comparison.gain)
    a, b = form.headings
    return [
        table_of(
            [*score_columns(form, comparison, noun), bars],
            shown,
            [total],
            sides=(f"{a} better", f"{b} better"),
        ),
        *form.left_out(len(comparison.splits) - len(shown), f"{noun.lower()}s"),
    ]


def _sides(form: Formatter, comparison: Comparison) -> list[Block]:
    """Public and local rows, side by side."""
    a, b = form.headings

    def column(name: str, side: Comparison) -> tuple[Column[str], list[str]]:
        cells: dict[str, Words | str] = {"Rows": f"{side.n:,}"}
        if side.wins:
            cells[f"Wins, {a} to {b}"] = f"{side.wins.baseline:,} to {side.wins.candidate:,}"
        cells["Difference"] = form.gain(side.gain)
        cells[f"{form.level} interval"] = form.interval(side)
        cells[f"Verdict on {b}"] = side.verdict
        return Column(name, cells.__getitem__), list(cells)

    found = [column(name, side) for name, side in form.sides(comparison)]
    if not found:
        return []
    columns, names = zip(*found, strict=True)
    return [table_of([Column("", str, "text"), *columns], names[0])]


def _gaps(form: Formatter, comparison: Comparison) -> list[Block]:
    lines = [
        _GapLine(name, model.gap, form.score, "gap-beyond-noise")
        for name, model in zip(form.headings, form.report.models, strict=True)
        if model.gap
    ]
    if not lines:
        return []
    if comparison.gap:
        lines.append(_GapLine("Difference", comparison.gap, form.gain, "gain-shift"))
    is_known = lines[0].gap.public is not None
    columns: list[Column[_GapLine]] = [
        Column("", lambda line: line.name, "names"),
        Column("Public", lambda line: line.written(line.gap.public), shown=is_known),
        Column(form.report.design.local_name.title(), lambda line: line.written(line.gap.local)),
        Column("Gap", lambda line: form.gain(line.gap.gap).text, shown=is_known),
        Column(
            "Noise up to" if is_known else "Public score may be off by",
            lambda line: form.score(line.gap.reach),
        ),
        Column("", lambda line: form.noise(line.gap.beyond_noise, line.caution), "text", shown=is_known),
    ]
    return [table_of(columns, lines)]
