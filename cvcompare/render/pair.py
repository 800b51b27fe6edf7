"""The body of a report on two models."""

from cvcompare._util.text import counted, p_value, percent
from cvcompare.render import charts
from cvcompare.render.blocks import Block, Cell, Grid, Words, bar, line, say
from cvcompare.render.page import Page, favouring
from cvcompare.report import Comparison, Gap

_MOST_SPLITS = 30
_PLAIN_METHODS = ("independent", "paired-t", "delong")
_SE_LINES = {
    "corrected-folds": ("Corrected SE", "allows for overlap"),
    "corrected-holdouts": ("Corrected SE", "allows for overlap"),
    "runs": ("SE with runs", "allows for the luck of training"),
    "welch": ("SE", "the luck of training"),
}


def pair_body(page: Page, comparison: Comparison) -> list[Block]:
    summary = [_summary(page, comparison), *_against_the_mean(page, comparison)]
    if page.report.command == "splits":
        return [*_splits(page, comparison), *summary]
    blocks = [*summary, *rows_needed(page, comparison)]
    if comparison.histogram and comparison.n > 1:
        blocks.append(charts.histogram(comparison.histogram, ("Difference", "Rows")))
    blocks += [*_splits(page, comparison), *_sides(page, comparison), *_gaps(page, comparison)]
    if comparison.looks_worse is not None:
        leader, size = page.headings[comparison.gain > 0], page.report.design.public_size or 0
        blocks.append(
            say(
                f"If {leader}'s lead is as large as it seems, it would still look worse in "
                f"{percent(comparison.looks_worse)} of public samples of {counted(size, 'row')}."
            )
        )
    return blocks


def _favours(page: Page, gain: float) -> str:
    return f"favours {page.headings[gain > 0]}" if gain else "favours neither"


def _summary(page: Page, comparison: Comparison) -> Grid:
    (a, b), wins = page.headings, comparison.wins
    won = (
        [f"wins {counted(count, page.unit)}" for count in (wins.baseline, wins.candidate)]
        if wins
        else ["", ""]
    )
    rows = [line(a, page.score(comparison.baseline_score), won[0])]
    rows.append(line(b, page.score(comparison.candidate_score), won[1]))
    if wins:
        rows.append(line("Ties", f"{wins.ties:,}", ""))
    remark = _favours(page, comparison.gain) + page.marks("one-split-decides", "unequal-sizes")
    rows.append(
        line(
            "Difference" if comparison.median is None else "Mean difference",
            page.gain(comparison.gain),
            remark,
        )
    )
    if comparison.median is not None:
        rows.append(
            line("Median difference", page.gain(comparison.median), _favours(page, comparison.median))
        )
        rows.append(line("Range", page.between(comparison.min, comparison.max), ""))
    if comparison.sd is not None:
        rows.append(line("Spread (SD)", page.score(comparison.sd), ""))
    return Grid("nvt", rows + _noise(page, comparison) + _intervals(page, comparison))


def _noise(page: Page, comparison: Comparison) -> list[list[Cell]]:
    test, design, rows = comparison.test, page.report.design, []
    is_plain = design.method in _PLAIN_METHODS or (design.method == "bootstrap" and not design.grouping)
    overlap = page.marks("overlapping-splits")
    if comparison.paired_se is not None:
        assumed = (
            "if only the rows varied" if design.method == "runs" else f"if the {page.unit}s were independent"
        )
        remark = "the noise in the difference" if is_plain else assumed + ("" if test else overlap)
        rows.append(line("Paired SE", page.score(comparison.paired_se), remark))
    if test and not is_plain:
        name, remark = _SE_LINES.get(test.method, ("Grouped SE", "allows for rows that go together"))
        rows.append(line(name, page.score(test.se), remark + overlap))
    if comparison.unpaired_se is not None and page.report.command != "splits":
        rows.append(line("Unpaired SE", page.score(comparison.unpaired_se), "if the pairing were ignored"))
    return rows


def _intervals(page: Page, comparison: Comparison) -> list[list[Cell]]:
    test = comparison.test
    if test is None:
        return []
    remark = "plausible true differences" + page.marks("few-rows-decide", "small-sample")
    rows = [line(f"{page.level} interval", page.between(test.low, test.high), remark)]
    doubts = comparison.doubts + (comparison.gate_doubts if "not-worse" in page.report.gates else ())
    for check in comparison.checks:
        if any(doubt.name == check.name for doubt in doubts):
            remark = "the check that decided" + page.marks("not-confirmed")
            rows.append(line(f"Check: {check.name}", page.between(check.low, check.high), remark))
    remark = "exact sign test" if test.method == "sign" else "before any check" if len(rows) > 1 else ""
    return [*rows, line("p-value", p_value(test.p), remark)]


def _against_the_mean(page: Page, comparison: Comparison) -> list[Block]:
    """Why the wins or the median may point one way, and the answer the other."""
    wins, gain = comparison.wins, comparison.gain
    if not wins or ((wins.candidate - wins.baseline) * gain >= 0 and (comparison.median or 0) * gain >= 0):
        return []
    leader, other = page.headings[gain > 0], page.headings[gain < 0]
    heavier = "are larger or weigh more" if page.report.design.weight else "are larger"
    return [say(f"The wins favour {other}, but {leader}'s wins {heavier}, and the score counts their size.")]


def rows_needed(page: Page, comparison: Comparison) -> list[Block]:
    if count := comparison.rows_needed:
        rounded = f"{round(count, 2 - len(str(count))):,}" if count < 10**15 else f"{count:.1e}"
        aim = "pass the gate" if {"better", "not-worse"} & set(page.report.gates) else "settle it"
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


def _splits(page: Page, comparison: Comparison) -> list[Block]:
    if not comparison.splits:
        return []
    (a, b), per_split = page.headings, page.report.command == "splits"

    def row(name: str, baseline: float | None, candidate: float | None, gain: float | None) -> list[Cell]:
        return line(
            name,
            page.score(baseline),
            page.score(candidate),
            page.gain(gain),
            bar(gain or 0, favouring(gain)),
        )

    shown = comparison.splits[:_MOST_SPLITS] if page.brief else comparison.splits
    grid = Grid(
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
    return [grid, *page.left_out(len(comparison.splits) - len(shown), "splits" if per_split else "folds")]


def _sides(page: Page, comparison: Comparison) -> list[Block]:
    """Public and local rows, side by side."""
    named = {"Public": comparison.public, page.report.design.local_name.title(): comparison.local}
    parts = {name: part for name, part in named.items() if part}
    if not parts:
        return []
    (a, b), found = page.headings, list(parts.values())
    rows = [
        line("Rows", *(f"{part.n:,}" for part in found)),
        line("Difference", *(page.gain(part.gain) for part in found)),
        line(
            f"{page.level} interval",
            *(page.between(p.test.low, p.test.high) if p.test else "-" for p in found),
        ),
        line(f"Verdict on {b}", *(part.verdict for part in found)),
    ]
    if comparison.wins:
        counts = (f"{p.wins.baseline:,} to {p.wins.candidate:,}" if p.wins else "-" for p in found)
        rows.insert(1, line(f"Wins, {a} to {b}", *counts))
    return [Grid("t" + "f" * len(parts), rows, ["", *parts])]


def _gaps(page: Page, comparison: Comparison) -> list[Block]:
    gaps = [
        (name, model.gap) for name, model in zip(page.headings, page.report.models, strict=True) if model.gap
    ]
    if not gaps:
        return []
    rows = [_gap(page, name, gap, of_gain=False) for name, gap in gaps]
    if comparison.gap:
        rows.append(_gap(page, "Difference", comparison.gap, of_gain=True))
    local = page.report.design.local_name.title()
    if gaps[0][1].public is None:
        return [Grid("nff", [row[:5:2] for row in rows], ["", local, "Public score may be off by"])]
    return [Grid("nfffft", rows, ["", "Public", local, "Gap", "Noise up to", ""])]


def _gap(page: Page, name: str, gap: Gap, *, of_gain: bool) -> list[Cell]:
    public, local = (page.gain(value) if of_gain else page.score(value) for value in (gap.public, gap.local))
    reading = Words("" if gap.beyond_noise is None else "within noise")
    if gap.beyond_noise:
        reading = Words("beyond noise" + page.marks("gain-shift" if of_gain else "gap-beyond-noise"), "bad")
    return line(name, public, local, page.gain(gap.gap).text, page.score(gap.reach), reading)
