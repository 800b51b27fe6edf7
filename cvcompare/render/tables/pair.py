"""The body of a report on two models."""

from collections.abc import Callable
from typing import NamedTuple

from cvcompare._util.text import counted, listing, p_value, percent
from cvcompare.render.blocks import Block, Column, Table, Words, bar, note, table_of
from cvcompare.render.formatter import Formatter, favouring, line_decimals
from cvcompare.render.tables.details import score_columns
from cvcompare.render.tables.histogram import histogram
from cvcompare.render.tables.verdicts import record_cell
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
    if form.report.command == "splits":
        return [*_splits(form, comparison), _summary(form, comparison), *_against_the_mean(form, comparison)]
    form = form.with_places(line_decimals(comparison))
    blocks = [_summary(form, comparison), *_against_the_mean(form, comparison)]
    if not form.brief:
        if comparison.histogram and comparison.n > 1:
            blocks.append(histogram(comparison.histogram, "Gain", "Rows"))
        blocks += _splits(form, comparison)
    return [*blocks, *_sides(form, comparison), *_gaps(form, comparison), *_looks_worse(form, comparison)]


def _looks_worse(form: Formatter, comparison: Comparison) -> list[Block]:
    """A forecast, which a short report leaves out once the public scores are known."""
    is_known = comparison.gap is not None and comparison.gap.public is not None
    if comparison.looks_worse is None or (is_known and form.brief):
        return []
    leader, size = form.headings[comparison.gain > 0], form.report.design.public_size or 0
    return note(
        f"If {leader}'s lead is as large as it seems, it would still look worse in "
        f"{percent(comparison.looks_worse)} of public samples of {counted(size, 'row')}."
    )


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
        rows.append(_Figure("Gain", form.gain(comparison.gain), remark))
    else:
        rows.append(_Figure("Mean difference (gain)", form.gain(comparison.gain), remark))
        rows.append(_Figure("Median gain", form.gain(comparison.median), _favours(form, comparison.median)))
    if not (form.brief and comparison.gap):  # The leaderboard's tables need the room more.
        rows += _spread(form, comparison)
    columns: list[Column[_Figure]] = [
        Column("", lambda figure: figure.name, "names"),
        Column("", lambda figure: figure.value, "mixed"),
        Column("", lambda figure: figure.remark, "text"),
    ]
    return table_of(columns, rows + _standard_errors(form, comparison) + _intervals(form, comparison))


def _spread(form: Formatter, comparison: Comparison) -> list[_Figure]:
    rows = []
    if comparison.median is not None:
        rows.append(_Figure("Range", form.between(comparison.min, comparison.max)))
    if comparison.sd is not None:
        rows.append(_Figure("Spread (SD)", form.score(comparison.sd)))
    if comparison.splits and form.brief and form.report.command != "splits":
        won = sum((fold.gain or 0) > 0 for fold in comparison.splits)
        rows.append(_Figure("Folds won", f"{won:,} of {len(comparison.splits):,}", f"by {form.headings[1]}"))
    return rows


def _standard_errors(form: Formatter, comparison: Comparison) -> list[_Figure]:
    test, design, rows = comparison.test, form.report.design, []
    is_plain = design.method in _PLAIN_METHODS or (design.method == "bootstrap" and not design.grouping)
    overlap = form.marks("overlapping-splits")
    if comparison.paired_se is not None:
        assumed = (
            "if only the rows varied" if design.method == "runs" else f"if the {form.unit}s were independent"
        )
        remark = "how far luck moves the gain" if is_plain else assumed + ("" if test else overlap)
        rows.append(_Figure("Paired SE", form.score(comparison.paired_se), remark))
    if test and test.se is not None and not is_plain:
        name, remark = _SE_LINES.get(test.method, ("Grouped SE", "allows for the groups"))
        rows.append(_Figure(name, form.score(test.se), remark + overlap))
    if comparison.unpaired_se is not None and form.report.command != "splits":
        rows.append(_Figure("Unpaired SE", form.score(comparison.unpaired_se), "if rows were not paired"))
    return rows


def _intervals(form: Formatter, comparison: Comparison) -> list[_Figure]:
    test, ends = comparison.test, comparison.interval
    if test is None:
        return []
    remark = "where the true gain may lie" + form.marks("few-rows-decide", "small-sample")
    doubts = comparison.doubts + (comparison.gate_doubts if "not-worse" in form.report.gates else ())
    deciding = [check.name for check in comparison.checks if check.name in {doubt.name for doubt in doubts}]
    about_p = "exact sign test" if test.method == "sign" else ""
    if deciding:
        remark = f"widened by the {listing(deciding)} check{'s' * (len(deciding) > 1)}" + form.marks(
            "not-confirmed"
        )
    # A check may stretch the interval over zero though the verdict was open anyway.
    if deciding or (test.p < 1 - test.level and ends and ends.low <= 0 <= ends.high):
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
    return note(f"{other} wins more often, but {leader}'s wins {heavier}.")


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
            title=f"Each {noun.lower()}",
        ),
        *form.left_out(len(comparison.splits) - len(shown), noun.lower()),
    ]


def _sides(form: Formatter, comparison: Comparison) -> list[Block]:
    """The public and the local rows, each by itself."""
    sides = dict(form.sides(comparison))
    columns: list[Column[str]] = [
        Column("", str, "text"),
        Column("Rows", lambda name: f"{sides[name].n:,}"),
        Column(
            "Won-lost-tied", lambda name: record_cell(sides[name]), shown=bool(comparison.wins), optional=True
        ),
        Column("Gain", lambda name: form.aligned(sides[name].gain)),
        Column(f"{form.level} interval", lambda name: form.interval(sides[name]), joined=True),
        Column("Verdict", lambda name: sides[name].verdict, "text"),
    ]
    return [table_of(columns, sides, title="Each set of rows by itself")] if sides else []


def _gaps(form: Formatter, comparison: Comparison) -> list[Block]:
    lines = [
        _GapLine(name, model.gap, form.score, "gap-beyond-noise")
        for name, model in zip(form.headings, form.report.models, strict=True)
        if model.gap
    ]
    if not lines:
        return []
    if comparison.gap:
        lines.append(_GapLine("Gain", comparison.gap, form.aligned, "gain-shift"))
    is_known = lines[0].gap.public is not None
    columns: list[Column[_GapLine]] = [
        Column("", lambda line: line.name, "names"),
        Column("Public", lambda line: line.written(line.gap.public), shown=is_known),
        Column(form.report.design.local_name.title(), lambda line: line.written(line.gap.local)),
        Column("Gap", lambda line: form.aligned(line.gap.gap).text, shown=is_known),
        Column(
            "Luck explains" if is_known else "Public score may be off by",
            lambda line: f"up to {form.score(line.gap.reach)}",
        ),
        Column("", lambda line: form.noise(line.gap.beyond_noise, line.caution), "text", shown=is_known),
    ]
    return [table_of(columns, lines, title="Public against local scores")]
