"""The parts of a document. They hold plain text; each format does its own escaping."""

from dataclasses import dataclass
from typing import Literal

from cvcompare._util.text import printable

Tone = Literal["plain", "strong", "quiet", "good", "bad", "unsure", "baseline", "candidate"]


@dataclass(frozen=True)
class Words:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Span:
    """A bar from zero, or an interval round a point, on the axis that all the spans of its column share."""

    low: float
    high: float
    tone: Tone = "plain"
    point: float | None = None


Cell = Words | Span


@dataclass(frozen=True)
class Paragraph:
    words: Words
    marker: str = ""  # Hangs before the text, as a footnote's number does.
    tight: bool = False  # No gap above it.


@dataclass(frozen=True)
class Table:
    kinds: str  # A letter a column: n names, t text, f figures, v figures among words, s spans.
    rows: list[list[Cell]]
    header: list[str] | None = None
    footer: list[Cell] | None = None
    axis: tuple[float, float] | None = None  # By default, just wide enough for the spans.
    sides: tuple[str, str] | None = None  # What lies left and right of zero.
    optional: tuple[int, ...] = ()  # The columns that a narrow screen may leave out, first to last.
    spare: tuple[int, ...] = ()  # Those that it leaves out only rather than split the table.

    @property
    def reach(self) -> tuple[float, float]:
        spans = [cell for row in (*self.rows, self.footer or []) for cell in row if isinstance(cell, Span)]
        return self.axis or (min([0.0, *(s.low for s in spans)]), max([0.0, *(s.high for s in spans)]))


Block = Paragraph | Table


def say(text: str, tone: Tone = "plain", *, marker: str = "", tight: bool = False) -> Paragraph:
    return Paragraph(Words(text, tone), marker, tight)


def note(text: str) -> Paragraph:
    """Small print, right under what it explains."""
    return say(text, "quiet", tight=True)


def line(*cells: Cell | str) -> list[Cell]:
    return [Words(cell) if isinstance(cell, str) else cell for cell in cells]


def bar(value: float, tone: Tone) -> Span:
    return Span(min(0.0, value), max(0.0, value), tone)


@dataclass(frozen=True)
class Ruler:
    """Draws the spans of one column in characters."""

    left: int  # Characters on each side of the mark for zero.
    right: int
    step: float
    marks_zero: bool
    glyphs: str  # Bar, zero, line, point.
    heading: str

    def drawn(self, span: Span) -> str:
        solid, zero, thin, point = tuple(self.glyphs)
        cells = [" "] * self.left + [zero] + [" "] * self.right
        for place in range(self._place(span.low), self._place(span.high) + 1):
            cells[place] = cells[place] if place == self.left else solid if span.point is None else thin
        if span.point is not None:
            cells[self._place(span.point)] = point
        return "".join(cells if self.marks_zero else cells[1:])

    def _place(self, value: float) -> int:
        steps = max(1, round(abs(value) / self.step)) if value else 0
        return self.left + (min(steps, self.right) if value > 0 else -min(steps, self.left))


def ruler(table: Table, width: int, *, ascii_only: bool = False) -> Ruler:
    low, high = table.reach
    glyphs = "#|-o" if ascii_only else "█│─●"
    if table.sides is None:
        return Ruler(0, width, high / width or 1.0, False, glyphs, "")
    sides = [printable(side) for side in table.sides]
    if len(sides[0]) + len(sides[1]) + 3 > width or not "".join(sides).isascii():
        sides = ["-", "+"]
    room = width - 1
    left = round(room * -low / (high - low)) if high > low else room // 2
    left = min(max(left, len(sides[0]) + 1), room - len(sides[1]) - 1)
    step = max(-low / left, high / (room - left)) or 1.0
    return Ruler(left, room - left, step, True, glyphs, f"{sides[0]:>{left - 1}} {glyphs[1]} {sides[1]}")
