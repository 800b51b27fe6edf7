"""A document, laid out for a terminal. Text wraps and tables split, so that no figure or name is ever cut."""

import io
import re
from dataclasses import dataclass
from functools import partial
from typing import cast

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from cvcompare._util.text import printable
from cvcompare.render.blocks import Cell, Paragraph, Span, Table, Tone, Words, column_groups
from cvcompare.render.document import document, with_keywords
from cvcompare.render.formats.ruler import ruler
from cvcompare.render.formatter import SCREEN
from cvcompare.render.screen import Screen
from cvcompare.render.wrapping import broken, pieces
from cvcompare.report import Report

# Blue and yellow stay apart for colour-blind readers, and the words say the same in any case.
_STYLES: dict[Tone, str] = {
    "plain": "",
    "strong": "bold",
    "quiet": "dim",
    "good": "green",
    "bad": "bold red",
    "unsure": "bold",
    "baseline": "yellow",
    "candidate": "cyan",
}
_GAP = 2
_NARROWEST_SPAN, _WIDEST_SPAN = 14, 36
_WIDEST = 100
_NARROW = 50  # On a narrower screen an interval may take two lines.
_SHORT_PHRASE, _LONG_NAME = 14, 24
# The kinds of column that get spare room first, and whether up to their full width or only their usual one.
_ORDER_OF_WIDENING = [
    (("figures", "mixed"), False),
    (("names",), False),
    (("text",), False),
    (("figures", "names", "text"), True),
    (("spans",), True),
]
_RULES = "    \n    \n ── \n    \n    \n ── \n    \n    \n"


def terminal(report: Report, screen: Screen) -> str:
    width, text = max(20, min(screen.width, _WIDEST)), io.StringIO()
    console = Console(
        file=text,
        width=width,
        force_terminal=screen.colour,
        color_system="standard" if screen.colour else None,
        no_color=False,
        legacy_windows=False,
        force_jupyter=False,
    )
    layout = _Layout(width, screen.ascii_only)
    blocks = document(report, SCREEN).blocks
    for place, block in enumerate(with_keywords(blocks, report) if screen.in_python else blocks):
        parts = [layout.paragraph(block)] if isinstance(block, Paragraph) else layout.tables(block)
        for number, part in enumerate(parts):
            if number or (place and not (isinstance(block, Paragraph) and block.tight)):
                console.print()
            console.print(part)
    return re.sub(r" +((?:\x1b\[0m)?)$", r"\1", text.getvalue(), flags=re.MULTILINE)


@dataclass(frozen=True)
class _Need:
    """The widths of a column: the least, that which wraps only its heading, and that which wraps nothing."""

    least: int
    usual: int
    full: int


@dataclass(frozen=True)
class _Layout:
    width: int
    ascii_only: bool

    def safe(self, text: str) -> str:
        text = printable(text)
        return text.encode("ascii", "backslashreplace").decode() if self.ascii_only else text

    def paragraph(self, block: Paragraph) -> RenderableType:
        text = Text(self.safe(block.words.text), _STYLES[block.words.tone], overflow="fold")
        if not block.marker:
            return text
        hanging = RichTable.grid(padding=(0, 1))
        hanging.add_column(no_wrap=True)
        hanging.add_column(overflow="fold")
        hanging.add_row(Text(block.marker), text)
        return hanging

    def tables(self, table: Table) -> list[RenderableType]:
        needs = [self.need(table, place) for place in range(len(table.columns))]
        return [
            Padding(
                self.table(table, self.widths(table, {at: needs[at] for at in places})),
                (0, 0, 0, 1),
                expand=False,
            )
            for places in self.column_groups(table, needs)
        ]

    def need(self, table: Table, place: int) -> _Need:
        kind, heading = table.columns[place].kind, self.safe(table.columns[place].heading)
        if kind == "spans":
            return _Need(_NARROWEST_SPAN, _NARROWEST_SPAN, _WIDEST_SPAN)
        texts = [self.safe(cast(Words, row[place]).text) for row in table.rows + table.footer]
        word = max(map(cell_len, [*" ".join(texts).split(), *map(str.rstrip, pieces(heading))]))
        usual = max(word, *map(cell_len, texts))
        is_unbroken = (kind == "figures" and self.width >= _NARROW) or (
            kind == "text" and usual <= _SHORT_PHRASE
        )
        least = usual if is_unbroken else word
        if kind == "names" and word > _LONG_NAME:
            # Better a long name on two lines than a table in two parts.
            least = max(_LONG_NAME, *(cell_len(piece) for text in texts for piece in pieces(text)))
        least = min(least, usual, self.width // 2 - 1)
        return _Need(least, usual, max(usual, cell_len(heading)))

    def column_groups(self, table: Table, needs: list[_Need]) -> list[list[int]]:
        """The columns of each table. Where they do not fit, bars and optional ones go; then it is split."""

        def fits(places: list[int], *, wrapping: bool) -> bool:
            widths = [needs[at].least if wrapping else needs[at].usual for at in places]
            return 1 + sum(widths) + _GAP * (len(places) - 1) <= self.width

        places = list(range(len(needs)))
        if not fits(places, wrapping=False):
            places = [at for at in places if table.columns[at].kind != "spans"]
        return column_groups(table, places, partial(fits, wrapping=True))

    def widths(self, table: Table, needs: dict[int, _Need]) -> dict[int, int]:
        """Each column has its least width, and then the spare room is shared out."""
        widths = {place: need.least for place, need in needs.items()}
        spare = self.width - 1 - sum(widths.values()) - _GAP * (len(widths) - 1)
        for kinds, is_full in _ORDER_OF_WIDENING:
            wanted = {
                at: need.full if is_full else need.usual
                for at, need in needs.items()
                if table.columns[at].kind in kinds
            }
            for place in sorted(wanted, key=lambda at: wanted[at] - widths[at]):
                more = max(0, min(spare, wanted[place] - widths[place]))
                widths[place] += more
                spare -= more
        return widths

    def table(self, table: Table, widths: dict[int, int]) -> RichTable:
        span_width = next(
            (width for at, width in widths.items() if table.columns[at].kind == "spans"), _WIDEST_SPAN
        )
        scale = ruler(table, span_width, ascii_only=self.ascii_only)

        def drawn(cell: Cell, width: int) -> Text:
            text = scale.drawn(cell) if isinstance(cell, Span) else broken(self.safe(cell.text), width)
            return Text(text, _STYLES[cell.tone])

        rules = box.Box(_RULES.replace("─", "-") if self.ascii_only else _RULES, ascii=True)
        drawing = RichTable(
            box=rules,
            show_header=table.has_header,
            show_footer=bool(table.footer),
            show_edge=False,
            pad_edge=False,
            padding=(0, 0, 0, _GAP - 1),
            border_style="dim",
            footer_style="",
        )
        for place, width in widths.items():
            heading = Words(table.columns[place].heading)
            drawing.add_column(
                Text(scale.heading) if table.columns[place].kind == "spans" else drawn(heading, width),
                drawn(table.footer[0][place], width) if table.footer else "",
                justify="right" if table.columns[place].kind == "figures" else "left",
                overflow="fold",
                width=width,
            )
        for row in table.rows:
            drawing.add_row(*(drawn(row[place], width) for place, width in widths.items()))
        return drawing
