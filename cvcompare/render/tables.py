"""The tables of a comparison."""

from dataclasses import dataclass
from functools import cached_property

from cvcompare.render import answers
from cvcompare.render.blocks import Block, Cell, Grid, Span, Words, bar, line, say
from cvcompare.render.charts import favouring
from cvcompare.report import Comparison, Gap, Report
from cvcompare.text import decimals_for, figure, shortened

_MOST_SPLITS, _MOST_MODELS, _LONGEST_HEADING = 30, 12, 20
_SE_NAMES = {"grouped": "Grouped SE", "blocks": "Block SE", "repeated": "Grouped SE"}


@dataclass(frozen=True)
class Tables:
    report: Report
    brief: bool  # Long tables show only their top.

    @cached_property
    def decimals(self) -> int:
        """Places enough for the differences, shared by the scores so that they line up."""
        found = self.report.comparisons
        if len(found) == 1 and found[0].splits:
            sizes = [
                abs(gain) for gain in (found[0].gain, *(split.gain for split in found[0].splits)) if gain
            ]
        else:
            sizes = [
                abs(gain) for comparison in found for gain in (comparison.gain, comparison.paired_se) if gain
            ]
        return min(decimals_for(min(sizes)), decimals_for(max(sizes)) + 2) if sizes else 0

    @cached_property
    def short_names(self) -> tuple[str, str]:
        """The two models, or A and B where their names would crowd a table."""
        a, b = (model.name for model in self.report.models[:2])
        return (a, b) if max(len(a), len(b)) <= _LONGEST_HEADING else ("A", "B")

    def score(self, value: float | None) -> str:
        return "-" if value is None else figure(value, self.decimals)

    def gain(self, value: float | None) -> Words:
        return Words("-" if value is None else figure(value, self.decimals, signed=True), favouring(value))

    def marks(self, *codes: str) -> str:
        """The numbers of the notes that concern a figure."""
        return "".join(
            f" [{n}]" for n, caution in enumerate(self.report.cautions, 1) if caution.code in codes
        )

    def favours(self, gain: float) -> str:
        return f"favours {self.short_names[gain > 0]}" if gain else "favours neither"

    def rest(self, count: int, most: int, noun: str) -> list[Block]:
        if not self.brief or count <= most:
            return []
        return [
            say(
                f"{count - most:,} more {noun} are not shown. --format markdown or json has them all.",
                "quiet",
                tight=True,
            )
        ]

    def splits(self, comparison: Comparison) -> list[Block]:
        if not comparison.splits:
            return []
        a, b = self.short_names

        def row(name: str, baseline: float | None, candidate: float | None, gain: float | None) -> list[Cell]:
            return line(
                name,
                self.score(baseline),
                self.score(candidate),
                self.gain(gain),
                bar(gain or 0, favouring(gain)),
            )

        per_split = self.report.command == "splits"
        shown = comparison.splits[:_MOST_SPLITS] if self.brief else comparison.splits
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
        return [grid, *self.rest(len(comparison.splits), _MOST_SPLITS, "splits" if per_split else "folds")]

    def summary(self, comparison: Comparison) -> Grid:
        a, b = self.short_names
        per_split, wins, rows = self.report.command == "splits", comparison.wins, []
        if not per_split:
            rows += [
                line(a, self.score(comparison.baseline_score), ""),
                line(b, self.score(comparison.candidate_score), ""),
            ]
        if wins:
            counts = f"{a} {wins.baseline:,}, {b} {wins.candidate:,}, ties {wins.ties:,}"
            rows.append(line("Wins", counts, self.favours(wins.candidate - wins.baseline)))
        name = "Difference" if comparison.median is None else "Mean difference"
        remark = self.favours(comparison.gain) + self.marks("one-split-decides", "unequal-sizes")
        rows.append(line(name, self.gain(comparison.gain), remark))
        if comparison.median is not None:
            rows.append(
                line("Median difference", self.gain(comparison.median), self.favours(comparison.median))
            )
            rows.append(line("Range", self.between(comparison.min, comparison.max), ""))
        if comparison.sd is not None:
            rows.append(line("Spread (SD)", self.score(comparison.sd), ""))
        return Grid("nvt", rows + self._uncertainty(comparison))

    def between(self, low: float | None, high: float | None) -> str:
        return f"{self.gain(low).text} to {self.gain(high).text}"

    def _uncertainty(self, comparison: Comparison) -> list[list[Cell]]:
        test, method, rows = comparison.test, self.report.design.method, []
        per_split, overlap = self.report.command == "splits", self.marks("overlapping-splits")
        if comparison.paired_se is not None:
            remark = "the noise in the difference"
            if method not in ("independent", "paired-t", "delong"):
                remark = f"if the {answers.unit(self.report)}s were independent{'' if test else overlap}"
            rows.append(line("Paired SE", self.score(comparison.paired_se), remark))
        if test and method and method not in ("independent", "paired-t", "delong"):
            remark = f"allows for overlap{overlap}" if per_split else "allows for rows that go together"
            rows.append(line(_SE_NAMES.get(method, "Corrected SE"), self.score(test.se), remark))
        if comparison.unpaired_se is not None and not per_split:
            rows.append(
                line("Unpaired SE", self.score(comparison.unpaired_se), "if the pairing were ignored")
            )
        if test:
            remark = "plausible true differences" + self.marks(
                "not-confirmed", "few-rows-decide", "small-sample"
            )
            rows.append(
                line(
                    f"{answers.level(self.report)} interval",
                    self.between(test.low, test.high),
                    remark,
                )
            )
            rows.append(line("p-value", _p_value(test.p), "exact sign test" if test.method == "sign" else ""))
        return rows

    def models(self) -> list[Block]:
        report, first = self.report, self.report.models[0]
        found = sorted(report.comparisons, key=lambda comparison: -comparison.gain)
        found = found[: _MOST_MODELS - 1] if self.brief else found
        tested = any(comparison.test for comparison in report.comparisons)
        role = Words("leader" if report.design.ranked else "baseline", "strong")
        rows = [line(first.name, self.score(first.score), "", *(["", role] if tested else [role]))]
        spans = []
        for each in found:
            cells = line(each.candidate, self.score(each.candidate_score), self.gain(each.gain))
            test, wins = each.test, each.wins
            if tested:
                contender = report.design.ranked and each.verdict == "undecided"
                verdict = Words(
                    "contender" if contender else each.verdict,
                    "strong" if contender or each.verdict == "better" else "plain",
                )
                cells += line(_p_value(test.p_adjusted) if test else "-", verdict)
            else:
                cells += line(f"{wins.candidate:,}-{wins.baseline:,}-{wins.ties:,}" if wins else "-")
            rows.append(cells)
            if test:
                span = Span(test.low, test.high, favouring(each.gain), each.gain)
                spans.append(
                    line(
                        shortened(each.candidate, 24) if self.brief else each.candidate,
                        self.gain(test.low),
                        self.gain(test.high),
                        span,
                    )
                )
        header = [
            "Model",
            report.metric.label,
            "Difference",
            *(["Adjusted p", "Verdict"] if tested else ["Won-lost-tied"]),
        ]
        blocks: list[Block] = [Grid("nffft" if tested else "nfff", rows, header)]
        blocks += self.rest(len(report.models), _MOST_MODELS, "models")
        if spans:
            blocks.append(
                Grid(
                    "nffs",
                    spans,
                    [f"{answers.level(report)} interval", "From", "To", ""],
                    sides=("worse", "better"),
                )
            )
            blocks.append(
                say(
                    f"Each interval stands alone. The verdicts allow for {self._family()}.",
                    "quiet",
                    tight=True,
                )
            )
        return blocks

    def _family(self) -> str:
        count = len(self.report.comparisons)
        if self.report.design.ranked:
            return f"the {count * (count + 1) // 2:,} pairs that could have come up"
        return f"making {count:,} comparisons (Holm's method)"

    def sides(self, comparison: Comparison) -> list[Block]:
        """Public and local rows, side by side."""
        named = {"Public": comparison.public, self.report.design.local_name.title(): comparison.local}
        parts = {name: part for name, part in named.items() if part}
        if not parts:
            return []
        (a, b), found = self.short_names, list(parts.values())
        rows = [
            line("Rows", *(f"{part.n:,}" for part in found)),
            line("Difference", *(self.gain(part.gain) for part in found)),
            line(
                f"{answers.level(self.report)} interval",
                *(self.between(p.test.low, p.test.high) if p.test else "-" for p in found),
            ),
            line(f"Verdict on {b}", *(part.verdict for part in found)),
        ]
        if comparison.wins:
            counts = (f"{p.wins.baseline:,} to {p.wins.candidate:,}" if p.wins else "-" for p in found)
            rows.insert(1, line(f"Wins, {a} to {b}", *counts))
        return [Grid("n" + "f" * len(parts), rows, ["", *parts])]

    def gaps(self) -> list[Block]:
        report = self.report
        many = len(report.models) > 2
        names = [model.name for model in report.models] if many else list(self.short_names)
        gaps = [(name, model.gap) for name, model in zip(names, report.models, strict=True) if model.gap]
        gaps = gaps[:_MOST_MODELS] if self.brief else gaps
        if not gaps:
            return []
        gain_gap = None if many else report.comparisons[0].gap
        rows = [self._gap(name, gap, False) for name, gap in gaps] + (
            [self._gap("Difference", gain_gap, True)] if gain_gap else []
        )
        header = ["", "Public", report.design.local_name.title(), "Gap", "Noise up to", ""]
        if gaps[0][1].public is None:
            return [
                Grid(
                    "nff",
                    [[row[0], row[2], row[4]] for row in rows],
                    ["", header[2], "Public score may be off by"],
                )
            ]
        return [Grid("nfffft", rows, header)]

    def _gap(self, name: str, gap: Gap, of_gain: bool) -> list[Cell]:
        public, local = (
            self.gain(value) if of_gain else self.score(value) for value in (gap.public, gap.local)
        )
        reading = Words("" if gap.beyond_noise is None else "within noise")
        if gap.beyond_noise:
            reading = Words(
                "beyond noise" + self.marks("gain-shift" if of_gain else "gap-beyond-noise"), "bad"
            )
        return line(name, public, local, self.gain(gap.gap).text, self.score(gap.reach), reading)


def _p_value(p: float) -> str:
    return figure(p) if p >= 1e-4 else f"{p:.2e}" if p > 1e-300 else "<1e-300"
