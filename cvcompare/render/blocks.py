"""The parts of a document. They hold plain text; each format does its own escaping."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from cvcompare._util.text import sentences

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
class Column[Item]:
    """One column of a table, all in one place.

    Attributes:
        heading: Empty where it needs none. A table with no heading at all has no header.
        cell: What it shows for one item.
        kind: What it holds, which decides how it is aligned and wrapped. `mixed` is figures among words.
        shown: False leaves it out of this table.
        optional: Whether a narrow page leaves it out, as it does bars, before it splits the table.
        joined: Whether it stays beside the column before it, where the table is split.
    """

    heading: str
    cell: Callable[[Item], Cell | str] = field(compare=False)
    kind: Literal["figures", "names", "text", "mixed", "spans"] = "figures"
    shown: bool = True
    optional: bool = False
    joined: bool = False


@dataclass(frozen=True)
class Table:
    """Made by `table_of`."""

    columns: tuple[Column[Any], ...]
    rows: list[list[Cell]]
    footer: list[list[Cell]]  # The lines under a rule, such as a total.
    axis: tuple[float, float] | None = None  # By default, just wide enough for the spans.
    sides: tuple[str, str] | None = None  # What lies left and right of zero.
    title: str = ""  # For a page, which has room for one.

    @property
    def has_header(self) -> bool:
        return any(column.heading for column in self.columns)

    @property
    def extent(self) -> tuple[float, float]:
        spans = [cell for row in self.rows + self.footer for cell in row if isinstance(cell, Span)]
        return self.axis or (min([0.0, *(s.low for s in spans)]), max([0.0, *(s.high for s in spans)]))


Block = Paragraph | Table


def table_of[Item](
    columns: Sequence[Column[Item]], items: Iterable[Item], footer: Iterable[Item] = (), **more: Any
) -> Table:
    """A table with a line for each item."""
    shown = tuple(column for column in columns if column.shown)

    def line(item: Item) -> list[Cell]:
        cells = (column.cell(item) for column in shown)
        return [Words(cell) if isinstance(cell, str) else cell for cell in cells]

    return Table(shown, list(map(line, items)), list(map(line, footer)), **more)


def column_groups(table: Table, places: list[int], fits: Callable[[list[int]], bool]) -> list[list[int]]:
    """The columns at these places, as the tables that they take. Each table repeats the columns of names."""
    if not fits(places):
        places = [at for at in places if not table.columns[at].optional]
    names = list(takewhile(lambda at: table.columns[at].kind == "names", places)) or places[:1]
    bundles: list[list[int]] = []
    for place in places[len(names) :]:
        if table.columns[place].joined and bundles:
            bundles[-1].append(place)
        else:
            bundles.append([place])
    groups = [list(names)]
    for bundle in bundles:
        if groups[-1] != names and not fits(groups[-1] + bundle):
            groups.append(list(names))
        groups[-1] += bundle
    return groups


def strong_if(is_strong: bool, text: str) -> Words:
    return Words(text, "strong" if is_strong else "plain")


def say(text: str, tone: Tone = "plain", *, marker: str = "", tight: bool = False) -> Paragraph:
    return Paragraph(Words(text, tone), marker, tight)


def note(*parts: str) -> list[Block]:
    """Small print, right under what it explains. Nothing, if all its sentences are empty."""
    text = sentences(*parts)
    return [say(text, "quiet", tight=True)] if text else []


def bar(value: float, tone: Tone) -> Span:
    return Span(min(0.0, value), max(0.0, value), tone)
