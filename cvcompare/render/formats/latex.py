"""The main table of a report, for a paper. It needs the package booktabs."""

import re

from cvcompare._util.text import printable
from cvcompare.render.blocks import Cell, Paragraph, Table, Words
from cvcompare.render.document import document
from cvcompare.render.formatter import PAPER, Formatter
from cvcompare.render.screen import Screen
from cvcompare.render.tables.segments import by_data_set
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
    whole, form = document(report, PAPER), Formatter(report.metrics, PAPER)
    is_benchmark = len(report.metrics) == 1 and form.report.across_data_sets and not form.report.is_pair
    blocks = by_data_set(form) if is_benchmark else whole.main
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
    columns = {at: column for at, column in enumerate(table.columns) if column.kind != "spans"}

    def row(cells: list[Cell]) -> str:
        return (
            " & ".join(_cell(cells[at], column.kind == "figures") for at, column in columns.items()) + r" \\"
        )

    alignment = "".join("r" if column.kind == "figures" else "l" for column in columns.values())
    header = " & ".join(_cell(Words(column.heading), False) for column in columns.values()) + r" \\"
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *map(row, table.rows)]
    if table.footer:
        lines += [r"\midrule", *map(row, table.footer)]
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def _cell(cell: Cell, is_figure: bool) -> str:
    assert isinstance(cell, Words)
    text = "".join(_ESCAPES.get(character, character) for character in printable(cell.text))
    text = re.sub(r"(?<![\de])-(?=[\d)])", "$-$", text) if is_figure else re.sub(r"-(?=-)", "-{}", text)
    return rf"\textbf{{{text}}}" if cell.tone == "strong" else text
