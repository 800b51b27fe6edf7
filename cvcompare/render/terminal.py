"""A document, laid out for a terminal. Text wraps and tables split, so that no figure is ever cut."""

import io
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from cvcompare.render.blocks import Cell, Grid, Paragraph, Ruler, Span, Tone, Words, ruler
from cvcompare.render.document import document
from cvcompare.render.screen import Screen
from cvcompare.report import Report
from cvcompare.text import printable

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
_NARROWEST_NAME = 12
_NARROWEST_SPAN, _WIDEST_SPAN = 12, 36
_WIDEST = 100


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
    page = _Page(console, width, screen.ascii_only)
    lines: list[Text] = []
    for block in document(report, brief=True):
        if lines and not (isinstance(block, Paragraph) and block.tight):
            lines.append(Text())
        lines += page.paragraph(block) if isinstance(block, Paragraph) else page.grid(block)
    for each in lines:
        each.rstrip()
    console.print(Text("\n").join(lines), soft_wrap=True)
    return text.getvalue()


@dataclass(frozen=True)
class _Page:
    console: Console
    width: int
    ascii_only: bool

    def safe(self, text: str) -> str:
        text = printable(text)
        return text.encode("ascii", "backslashreplace").decode() if self.ascii_only else text

    def wrapped(self, words: Words, width: int) -> list[Text]:
        text = Text(self.safe(words.text), _STYLES[words.tone])
        if text.cell_len <= width:
            return [text]
        lines = list(text.wrap(self.console, width, overflow="fold"))
        for each in lines:
            each.rstrip()
        return lines

    def paragraph(self, block: Paragraph) -> list[Text]:
        indent = len(block.marker) + 1 if block.marker else 0
        lines = self.wrapped(block.words, self.width - indent)
        return [
            Text.assemble((block.marker if not n else "").ljust(indent), each) for n, each in enumerate(lines)
        ]

    def grid(self, grid: Grid) -> list[Text]:
        needs = [self.needs(grid, place) for place in range(len(grid.kinds))]
        lines: list[Text] = []
        for places in self.groups(grid, needs):
            lines += [Text()] if lines else []
            lines += self.table(grid, self.widths(grid, {place: needs[place] for place in places}))
        return lines

    def needs(self, grid: Grid, place: int) -> tuple[int, int, int]:
        """A column's least width, the width that wraps only its heading, and that which wraps nothing."""
        if grid.kinds[place] == "s":
            return _NARROWEST_SPAN, _NARROWEST_SPAN, _WIDEST_SPAN
        cells = [row[place] for row in (*grid.rows, *([grid.footer] if grid.footer else []))]
        texts = [self.safe(cell.text) for cell in cells if isinstance(cell, Words)]
        heading = self.safe(grid.header[place]) if grid.header else ""
        word = max((cell_len(word) for text in texts for word in text.split()), default=1)
        in_heading = min(_NARROWEST_NAME, max(map(cell_len, heading.split()), default=0))
        least = max(in_heading, min(word, _NARROWEST_NAME) if grid.kinds[place] == "n" else word)
        usual = max(least, *map(cell_len, texts))
        return least, usual, max(usual, cell_len(heading))

    def groups(self, grid: Grid, needs: list[tuple[int, int, int]]) -> list[list[int]]:
        """The columns of each table. Where they do not fit side by side, spans go first, then it is split."""

        def fits(places: list[int]) -> bool:
            widths = [needs[at][grid.kinds[at] == "f" and grid.header is not None] for at in places]
            return 1 + sum(widths) + _GAP * (len(places) - 1) <= self.width

        every = list(range(len(needs)))
        if fits(every):
            return [every]
        groups = [[0]]
        for place in (place for place in every[1:] if grid.kinds[place] != "s"):
            if len(groups[-1]) > 1 and not fits([*groups[-1], place]):
                groups.append([0])
            groups[-1].append(place)
        return groups

    def widths(self, grid: Grid, needs: dict[int, tuple[int, int, int]]) -> dict[int, int]:
        widths = {place: need[0] for place, need in needs.items()}
        spare = self.width - 1 - sum(widths.values()) - _GAP * (len(widths) - 1)
        for kinds, level in (("fv", 1), ("nt", 1), ("fnt", 2), ("s", 2)):
            for place in sorted(needs, key=lambda at: needs[at][level] - widths[at]):
                if grid.kinds[place] in kinds:
                    more = max(0, min(spare, needs[place][level] - widths[place]))
                    widths[place], spare = widths[place] + more, spare - more
        return widths

    def table(self, grid: Grid, widths: dict[int, int]) -> list[Text]:
        span_width = next(
            (width for place, width in widths.items() if grid.kinds[place] == "s"), _WIDEST_SPAN
        )
        scale = ruler(grid, span_width, ascii_only=self.ascii_only)
        length = sum(widths.values()) + _GAP * (len(widths) - 1)
        rule = Text(" " + ("-" if self.ascii_only else "─") * length, "dim")
        lines = []
        if grid.header:
            names = (
                scale.heading if kind == "s" else name
                for kind, name in zip(grid.kinds, grid.header, strict=True)
            )
            lines += [
                *self.row([Words(name, "strong") for name in names], grid, widths, scale, heading=True),
                rule,
            ]
        for row in grid.rows:
            lines += self.row(row, grid, widths, scale)
        return lines + ([rule.copy(), *self.row(grid.footer, grid, widths, scale)] if grid.footer else [])

    def row(
        self, cells: list[Cell], grid: Grid, widths: dict[int, int], scale: Ruler, *, heading: bool = False
    ) -> list[Text]:
        columns = {
            place: [Text(scale.drawn(cell), _STYLES[cell.tone])]
            if isinstance(cell := cells[place], Span)
            else self.wrapped(cell, width)
            for place, width in widths.items()
        }
        height = max(map(len, columns.values()))
        lines = [Text(" ") for _ in range(height)]
        for place, parts in columns.items():
            blanks = [Text()] * (height - len(parts))
            for whole, part in zip(lines, blanks + parts if heading else parts + blanks, strict=True):
                padding = " " * (widths[place] - part.cell_len)
                before, after = (padding, "") if grid.kinds[place] == "f" else ("", padding)
                whole.append(before).append_text(part).append(after + " " * _GAP)
        return lines
