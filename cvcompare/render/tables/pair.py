"""The body of a report on two models."""

from cvcompare._util.text import counted, p_value, percent
from cvcompare.render.blocks import Block, Cell, Table, Words, bar, line, say
from cvcompare.render.formatter import Formatter, favouring
from cvcompare.render.tables import charts
from cvcompare.report import Comparison, Gap

_MOST_SPLITS = 30
_PLAIN_METHODS = ("independent", "paired-t", "delong")
_SE_LINES = {
    "corrected-folds": ("Corrected SE", "allows for overlap"),
    "corrected-holdouts": ("Corrected SE", "allows for overlap"),
    "runs": ("SE with runs", "allows for the luck of training"),
    "welch": ("SE", "the luck of training"),
}


def pair_body(form: Formatter, comparison: Comparison) -> list[Block]:
    summary = [_summary(form, comparison), *_against_the_mean(form, comparison)]
    if form.report.command == "splits":
        return [*_splits(form, comparison), *summary]
    blocks = [*summary, *rows_needed(form, comparison)]
    if comparison.histogram and comparison.n > 1:
        blocks.append(charts.histogram(comparison.histogram, ("Difference", "Rows")))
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
    won = (
        [f"wins {counted(count, form.unit)}" for count in (wins.baseline, wins.candidate)]
        if wins
        else ["", ""]
    )
    rows = [line(a, form.score(comparison.baseline_score), won[0])]
    rows.append(line(b, form.score(comparison.candidate_score), won[1]))
    if wins:
        rows.append(line("Ties", f"{wins.ties:,}", ""))
    remark = _favours(form, comparison.gain) + form.marks("one-split-decides", "unequal-sizes")
    rows.append(
        line(
            "Difference" if comparison.median is None else "Mean difference",
            form.gain(comparison.gain),
            remark,
        )
    )
    if comparison.median is not None:
        rows.append(
            line("Median difference", form.gain(comparison.median), _favours(form, comparison.median))
        )
        rows.append(line("Range", form.between(comparison.min, comparison.max), ""))
    if comparison.sd is not None:
        rows.append(line("Spread (SD)", form.score(comparison.sd), ""))
    return Table("nvt", rows + _noise(form, comparison) + _intervals(form, comparison))


def _noise(form: Formatter, comparison: Comparison) -> list[list[Cell]]:
    test, design, rows = comparison.test, form.report.design, []
    is_plain = design.method in _PLAIN_METHODS or (design.method == "bootstrap" and not design.grouping)
    overlap = form.marks("overlapping-splits")
    if comparison.paired_se is not None:
        assumed = (
            "if only the rows varied" if design.method == "runs" else f"if the {form.unit}s were independent"
        )
        remark = "the noise in the difference" if is_plain else assumed + ("" if test else overlap)
        rows.append(line("Paired SE", form.score(comparison.paired_se), remark))
    if test and not is_plain:
        name, remark = _SE_LINES.get(test.method, ("Grouped SE", "allows for rows that go together"))
        rows.append(line(name, form.score(test.se), remark + overlap))
    if comparison.unpaired_se is not None and form.report.command != "splits":
        rows.append(line("Unpaired SE", form.score(comparison.unpaired_se), "if the pairing were ignored"))
    return rows


def _intervals(form: Formatter, comparison: Comparison) -> list[list[Cell]]:
    test = comparison.test
    if test is None:
        return []
    remark = "plausible true differences" + form.marks("few-rows-decide", "small-sample")
    rows = [line(f"{form.level} interval", form.between(test.low, test.high), remark)]
    doubts = comparison.doubts + (comparison.gate_doubts if "not-worse" in form.report.gates else ())
    for check in comparison.checks:
        if any(doubt.name == check.name for doubt in doubts):
            remark = "the check that decided" + form.marks("not-confirmed")
            rows.append(line(f"Check: {check.name}", form.between(check.low, check.high), remark))
    remark = "exact sign test" if test.method == "sign" else "before any check" if len(rows) > 1 else ""
    return [*rows, line("p-value", p_value(test.p), remark)]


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
    (a, b), per_split = form.headings, form.report.command == "splits"

    def row(name: str, baseline: float | None, candidate: float | None, gain: float | None) -> list[Cell]:
        return line(
            name,
            form.score(baseline),
            form.score(candidate),
            form.gain(gain),
            bar(gain or 0, favouring(gain)),
        )

    shown = comparison.splits[:_MOST_SPLITS] if form.brief else comparison.splits
    table = Table(
        "nfffs",
        [row(split.id, split.baseline, split.candidate, split.gain) for split in shown],
        ["Split" if per_split else "Fold", a, b, "Difference", ""],
        row(
            "Mean" if per_split else "All",
            comparison.baseline_score,
            comparison.candidate_score,
            comparison.gain,
        ),
        sides=(f"{a} better", f"{b} better"),
    )
    return [table, *form.left_out(len(comparison.splits) - len(shown), "splits" if per_split else "folds")]


def _sides(form: Formatter, comparison: Comparison) -> list[Block]:
    """Public and local rows, side by side."""
    named = {"Public": comparison.public, form.report.design.local_name.title(): comparison.local}
    parts = {name: part for name, part in named.items() if part}
    if not parts:
        return []
    (a, b), found = form.headings, list(parts.values())
    rows = [
        line("Rows", *(f"{part.n:,}" for part in found)),
        line("Difference", *(form.gain(part.gain) for part in found)),
        line(
            f"{form.level} interval",
            *(form.between(p.test.low, p.test.high) if p.test else "-" for p in found),
        ),
        line(f"Verdict on {b}", *(part.verdict for part in found)),
    ]
    if comparison.wins:
        counts = (f"{p.wins.baseline:,} to {p.wins.candidate:,}" if p.wins else "-" for p in found)
        rows.insert(1, line(f"Wins, {a} to {b}", *counts))
    return [Table("t" + "f" * len(parts), rows, ["", *parts])]


def _gaps(form: Formatter, comparison: Comparison) -> list[Block]:
    gaps = [
        (name, model.gap) for name, model in zip(form.headings, form.report.models, strict=True) if model.gap
    ]
    if not gaps:
        return []
    rows = [_gap(form, name, gap, of_gain=False) for name, gap in gaps]
    if comparison.gap:
        rows.append(_gap(form, "Difference", comparison.gap, of_gain=True))
    local = form.report.design.local_name.title()
    if gaps[0][1].public is None:
        return [Table("nff", [row[:5:2] for row in rows], ["", local, "Public score may be off by"])]
    return [Table("nfffft", rows, ["", "Public", local, "Gap", "Noise up to", ""])]


def _gap(form: Formatter, name: str, gap: Gap, *, of_gain: bool) -> list[Cell]:
    public, local = (form.gain(value) if of_gain else form.score(value) for value in (gap.public, gap.local))
    reading = Words("" if gap.beyond_noise is None else "within noise")
    if gap.beyond_noise:
        reading = Words("beyond noise" + form.marks("gain-shift" if of_gain else "gap-beyond-noise"), "bad")
    return line(name, public, local, form.gain(gap.gap).text, form.score(gap.reach), reading)
