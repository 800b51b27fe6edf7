"""A file, opened: its column names, its first lines, and a way to read the columns that matter."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from cvcompare.errors import InputError
from cvcompare.read.cells.labels import SPACES, as_text

MOST_COLUMNS = 50_000
HEAD_LINES = 200

# Calling a batch gives some lines of the chosen columns, as Arrow arrays. That work is done in a thread.
Batch = Callable[[], list[Any]]


@dataclass(frozen=True, eq=False)
class Table:
    label: str
    names: list[str]  # Empty strings where there is no header.
    head: list[list[str]]  # The first cells of each column.
    batches: Callable[[Sequence[int]], Iterable[Batch]]
    has_header: bool = True
    doubtful_header: bool = False  # The first line was read as values, but pandas writes such a header.
    separator: str = ""


@dataclass(frozen=True)
class Hints:
    """What the user has said that bears on finding the header."""

    names: frozenset[str] = frozenset()
    decimal: str | None = None
    id_list: bool = False


def check_width(label: str, width: int) -> None:
    if width > MOST_COLUMNS:
        raise InputError(
            f"{label} has {width:,} columns, and the limit is {MOST_COLUMNS:,}.",
            "Save only the columns that are needed, with one line for each split or row.",
        )


def no_data(label: str) -> InputError:
    return InputError(f"{label} is empty: it has no lines of data.", "Check the step that wrote it.")


def head_lines(width: int) -> int:
    return max(10, min(HEAD_LINES, 100_000 // max(1, width)))


def head_of(column: Any, width: int) -> list[str]:
    return [cell.strip(SPACES) for cell in as_text(column[: head_lines(width)]).to_pylist()]


def from_columns(
    label: str, names: list[str], columns: Sequence[Any], to_arrow: Callable[[Any], Any] = lambda same: same
) -> Table:
    """A table of columns in memory. `to_arrow` is spent only on those that get read."""
    check_width(label, len(names))
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(
            f"{name} has {len(column):,}" for name, column in zip(names[:8], columns, strict=False)
        )
        raise InputError(
            f"The lists in {label} differ in length: {lengths}.", "Each needs a value for every unit."
        )
    if not columns or not len(columns[0]):
        raise no_data(label)

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        yield partial(list, (to_arrow(columns[place]) for place in places))

    head = [head_of(to_arrow(column[:HEAD_LINES]), len(names)) for column in columns]
    return Table(label, [name.strip(SPACES) for name in names], head, batches, has_header=any(names))
