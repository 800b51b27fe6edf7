"""Bars and intervals, drawn in characters."""

from dataclasses import dataclass

from cvcompare._util.text import printable
from cvcompare.render.blocks import Span, Table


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
    low, high = table.extent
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
