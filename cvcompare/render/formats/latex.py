"""The main table of a report, for a paper. It needs the package booktabs."""

import re

from cvcompare._util.text import printable
from cvcompare.render.blocks import Cell, Paragraph, Table, Words
from cvcompare.render.document import document
from cvcompare.render.formatter import PAPER, Formatter
from cvcompare.render.screen import Screen
from cvcompare.render.tables import models as tables
from cvcompare.report import Report

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[*"},  # After a line's end, these would be its options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def latex(report: Report, _: Screen) -> str:
    whole = document(report, PAPER)
    blocks = whole.main
    if report.across_data_sets and len(report.comparisons) > 1 and not report.other_metrics:
        blocks = tables.by_data_set(Formatter(report, PAPER))
    said = [
        *whole.answer,
        *whole.key,
        *(block for block in blocks if isinstance(block, Paragraph)),
        *whole.cautions,
    ]
    lines = [f"% {printable(paragraph.words.text)}".replace("\\", "/") for paragraph in said]
    for table in (block for block in blocks if isinstance(block, Table)):
        lines += _tabular(table)
    return "\n".join(lines) + "\n"


def _tabular(table: Table) -> list[str]:
    places = [place for place, kind in enumerate(table.kinds) if kind != "s"]

    def row(cells: list[Cell], *, is_heading: bool = False) -> str:
        texts = (_cell(cells[place], table.kinds[place] == "f" and not is_heading) for place in places)
        return " & ".join(texts) + r" \\"

    alignment = "".join("r" if table.kinds[place] == "f" else "l" for place in places)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    if table.header:
        lines += [row([Words(name) for name in table.header], is_heading=True), r"\midrule"]
    lines += map(row, table.rows)
    if table.footer:
        lines += [r"\midrule", row(table.footer)]
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def _cell(cell: Cell, is_figure: bool) -> str:
    assert isinstance(cell, Words)
    text = "".join(_ESCAPES.get(character, character) for character in printable(cell.text))
    text = re.sub(r"(?<![\de])-(?=[\d)])", "$-$", text) if is_figure else re.sub(r"-(?=-)", "-{}", text)
    return rf"\textbf{{{text}}}" if cell.tone == "strong" else text
