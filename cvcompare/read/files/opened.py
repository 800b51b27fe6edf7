"""An input that is open but not yet read: its header, its first cells, and its blocks of lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cvcompare.errors import InputError
from cvcompare.read.files.labels import SPACES, as_text

MOST_COLUMNS = 50_000
HEAD_LINES = 200

# Calling a block gives some lines of the chosen columns, as Arrow arrays. That work is done in a thread.
Block = Callable[[], list[Any]]
Blocks = Callable[[Sequence[int]], Iterable[Block]]


@dataclass(frozen=True, eq=False)
class Opened:
    label: str
    header: list[str]  # Empty strings where there is none.
    head: list[list[str]]  # The first cells of each column, as they were written.
    blocks: Blocks
    dialect: str
    has_header: bool = True
    separator: str = ""  # Only delimited text has one.
    nested: frozenset[int] = frozenset()  # The fields of objects within JSON records.
    typed_text: frozenset[int] = frozenset()  # Stored as text, in a format that has numbers.
    skipped: list[str] = field(default_factory=list)  # Lines above the header that look like data.


def check_width(label: str, width: int) -> None:
    """Refuse more columns than the limit."""
    if width > MOST_COLUMNS:
        raise InputError(
            f"{label} has {width:,} columns, and the limit is {MOST_COLUMNS:,}.",
            "Save only the columns that are needed, with one line for each split or row.",
        )


def no_data(label: str) -> InputError:
    return InputError(f"{label} is empty: it has no lines of data.", "Check the step that wrote it.")


def head_lines(width: int) -> int:
    """How many lines to look at before reading, which is fewer in a very wide table."""
    return max(10, min(HEAD_LINES, 100_000 // max(1, width)))


def from_arrow(label: str, header: list[str], head: list[Any], blocks: Blocks, dialect: str) -> Opened:
    """An input whose first lines are at hand as Arrow arrays."""
    cells = [as_text(column[: head_lines(len(header))]).to_pylist() for column in head]
    typed_text = frozenset(place for place, column in enumerate(head) if "string" in str(column.type))
    header = [name.strip(SPACES) for name in header]
    return Opened(label, header, cells, blocks, dialect, any(header), typed_text=typed_text)


def from_columns(
    label: str, header: list[str], columns: Sequence[Any], dialect: str, to_arrow: Callable[[Any], Any]
) -> Opened:
    """Columns in memory. `to_arrow` is spent only on those that get read."""
    check_width(label, len(header))
    if len(set(map(len, columns))) > 1:
        lengths = (f"{name} has {len(column):,}" for name, column in zip(header[:8], columns, strict=False))
        raise InputError(
            f"The lists in {label} differ in length: {', '.join(lengths)}.",
            "Each needs a value for every split or row.",
        )
    if not any(map(len, columns)):
        raise no_data(label)

    def blocks(places: Sequence[int]) -> Iterator[Block]:
        yield partial(list, (to_arrow(columns[place]) for place in places))

    return from_arrow(label, header, [to_arrow(column[:HEAD_LINES]) for column in columns], blocks, dialect)
