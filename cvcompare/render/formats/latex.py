"""The main table of a report, for a paper. It needs only the package booktabs, and fits the page."""

import re
from dataclasses import dataclass
from functools import cached_property

from cvcompare.render.blocks import Cell, Paragraph, Table, Words, column_groups
from cvcompare.render.document import document
from cvcompare.render.formats import tex
from cvcompare.render.formatter import PAPER, Formatter
from cvcompare.render.screen import Screen
from cvcompare.render.sentences.paper import methods, references
from cvcompare.render.tables.segments import by_data_set
from cvcompare.render.wrapping import pieces
from cvcompare.report import Report

_PAGE_WIDTH = 32.5  # In ems: the line of a plain article, at 10, 11 or 12 points.
_PAGE_LINES = 32
# Each size of type, its width against the normal one, and the space on each side of a column in ems.
_SIZES = [("normalsize", 1.0, 0.6), ("small", 0.935, 0.4), ("footnotesize", 0.84, 0.3)]
_WIDEST_NAME, _WIDEST_HEADING = 11.0, 4.5  # Longer ones wrap, if the table is too wide.
_SMALLEST = ("scriptsize", 0.775, 0.35)  # Of an SD, and of a table that it saves from being split.


def latex(report: Report, _: Screen) -> str:
    whole, form = document(report, PAPER), Formatter(report.metrics, PAPER)
    is_benchmark = len(report.metrics) == 1 and form.report.across_data_sets and not form.report.is_pair
    blocks = by_data_set(form) if is_benchmark else whole.main
    tables = [block for block in blocks if isinstance(block, Table)]
    notes = [block for block in (*whole.key, *blocks) if isinstance(block, Paragraph)]
    paragraph = "" if report.explains else methods(form)
    comments = {
        "Result": [each.words.text for each in whole.answer],
        "Caption": [each.words.text for each in notes] + _about_spread(form, tables),
        "Cautions": [each.words.text for each in whole.cautions],
        "Methods": [paragraph],
        "References": references(paragraph),
    }
    lines = [r"% Needs \usepackage{booktabs}."]
    lines += [f"% {name}: {tex.escaped(' '.join(texts))}" for name, texts in comments.items() if any(texts)]
    return (
        "\n".join(lines)
        + "\n"
        + "\n\n\\medskip\n".join(part for table in tables for part in _set(table))
        + "\n"
    )


def _about_spread(form: Formatter, tables: list[Table]) -> list[str]:
    cells = (cell for table in tables for row in table.rows + table.footer for cell in row)
    if not any(isinstance(cell, Words) and " ± " in cell.text for cell in cells):
        return []
    if any(model.run_scores for model in form.report.models):
        return ["Scores are the mean ± SD over the training runs."]
    if form.report.command == "splits":
        return ["Scores are the mean ± SD over the splits."]
    return ["Scores are those of all the rows together, ± the SD between folds."]


def _set(table: Table) -> list[str]:
    """In the largest type that fits, with wrapped names if need be. Failing that, in several parts."""
    places = [at for at, column in enumerate(table.columns) if column.kind != "spans"]
    needed = [at for at in places if not table.columns[at].optional]
    layouts = [_Layout(table, *size, wraps) for wraps in (False, True) for size in _SIZES]
    tried = [(each, places) for each in layouts] + [(each, needed) for each in layouts]
    tried.append((_Layout(table, *_SMALLEST, True), needed))
    layout, places = next(((each, kept) for each, kept in tried if each.fits(kept)), (layouts[-1], needed))
    return [part for group in column_groups(table, places, layout.fits) for part in layout.tabulars(group)]


def _wrapped(text: str, most: float) -> list[str]:
    """Broken after separators, or anywhere in a word that is too long by itself."""
    lines = [""]
    for piece in pieces(text):
        for part in piece if tex.width(piece) > 1.2 * _WIDEST_NAME else [piece]:
            if lines[-1] and tex.width((lines[-1] + part).rstrip()) > most:
                lines.append("")
            lines[-1] += part
    return [line.strip() for line in lines if line] or [""]


@dataclass(frozen=True)
class _Layout:
    table: Table
    size: str
    scale: float
    padding: float
    wraps: bool

    def lines(self, cell: Cell, place: int) -> list[Words]:
        if not isinstance(cell, Words):
            return []
        if not self.wraps or self.is_figure(place):
            return [cell]
        return [Words(line, cell.tone) for line in _wrapped(cell.text, _WIDEST_NAME)]

    def width(self, cell: Words, is_figure: bool = False) -> float:
        score, sign, sd = cell.text.partition(" ± ") if is_figure else (cell.text, "", "")
        weight = 1.16 if cell.tone == "strong" else 1
        return tex.width(score) * weight + tex.width(sign.strip() + sd) * _SMALLEST[1] / self.scale

    def is_figure(self, place: int) -> bool:
        return self.table.columns[place].kind == "figures"

    @cached_property
    def body(self) -> list[list[list[Words]]]:
        """The lines of each cell of each row, with the footer's last."""
        rows = self.table.rows + self.table.footer
        return [[self.lines(cell, place) for place, cell in enumerate(row)] for row in rows]

    @cached_property
    def cell_widths(self) -> list[float]:
        return [
            max(
                (self.width(line, self.is_figure(place)) for row in self.body for line in row[place]),
                default=0,
            )
            for place in range(len(self.table.columns))
        ]

    def heading(self, place: int) -> list[Words]:
        text, most = self.table.columns[place].heading, max(self.cell_widths[place], _WIDEST_HEADING)
        return [Words(line) for line in (_wrapped(text, most) if self.wraps else [text])]

    def fits(self, places: list[int]) -> bool:
        widths = (max(self.cell_widths[at], *map(self.width, self.heading(at))) for at in places)
        return self.scale * (sum(widths) + 2 * self.padding * (len(places) - 1)) <= _PAGE_WIDTH

    def tabulars(self, places: list[int]) -> list[str]:
        """One for each page that the rows take."""
        header = self.row({at: self.heading(at) for at in places}, is_header=True)
        pages: list[list[str]] = [[]]
        height = 0
        for number, row in enumerate(self.body):
            if height >= _PAGE_LINES:
                pages, height = [*pages, []], 0
            elif number == len(self.table.rows):
                pages[-1].append(r"\midrule")
            pages[-1].append(self.row({at: row[at] for at in places}))
            height += max(len(row[at]) for at in places)
        sides = "".join("r" if self.is_figure(at) else "l" for at in places)
        opening = rf"\noindent{{\{self.size}\setlength{{\tabcolsep}}{{{self.padding}em}}%"
        top = [opening, rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}", r"\toprule", header, r"\midrule"]
        return ["\n".join([*top, *page, r"\bottomrule", r"\end{tabular}}"]) for page in pages]

    def row(self, cells: dict[int, list[Words]], *, is_header: bool = False) -> str:
        written = []
        for place, lines in cells.items():
            is_figure = self.is_figure(place)
            text = r"\\".join(_cell(line, is_figure and not is_header) for line in lines)
            shape = f"[{'b' if is_header else 't'}]{{@{{}}{'r' if is_figure else 'l'}@{{}}}}"
            written.append(rf"\begin{{tabular}}{shape}{text}\end{{tabular}}" if len(lines) > 1 else text)
        return " & ".join(written) + r" \\"


def _cell(cell: Words, is_figure: bool) -> str:
    score, _, sd = cell.text.partition(" ± ") if is_figure else (cell.text, "", "")
    text = tex.escaped(score)
    text = re.sub(r"(?<![\de])-(?=[\d)])", "$-$", text) if is_figure else re.sub(r"-(?=-)", "-{}", text)
    text = rf"\textbf{{{text}}}" if cell.tone == "strong" else text
    return rf"{text}{{\scriptsize$\pm${sd}}}" if sd else text
