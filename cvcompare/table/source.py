"""An opened input: its column names, its first lines, and a way to read chosen columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.table.labels import SPACES, as_text, texts

MOST_COLUMNS = 50_000
HEAD_LINES = 200

# Calling a batch gives some lines of the chosen columns, as Arrow arrays. That work is done in a thread.
Batch = Callable[[], list[Any]]


@dataclass(frozen=True, eq=False)
class TableSource:
    label: str
    names: list[str]  # Empty strings where there is no header.
    head: list[list[str]]  # The first cells of each column.
    batches: Callable[[Sequence[int]], Iterable[Batch]]
    description: str
    has_header: bool = True
    separator: str = ""  # Of delimited text, in which every cell is text.
    nested: frozenset[int] = frozenset()  # The fields of objects within JSON records.
    typed_text: frozenset[int] = frozenset()  # Stored as text, in a format that has numbers.
    usual_lines: int = 0  # About how many lines it has, if that is known. It only saves copies.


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


def from_arrow_head(
    label: str,
    names: list[str],
    head: list[Any],
    batches: Callable[[Sequence[int]], Iterable[Batch]],
    description: str,
) -> TableSource:
    """A source whose first lines are at hand as Arrow arrays."""
    cells = [
        [cell.strip(SPACES) for cell in as_text(column[: head_lines(len(names))]).to_pylist()]
        for column in head
    ]
    typed_text = frozenset(place for place, column in enumerate(head) if "string" in str(column.type))
    names = [name.strip(SPACES) for name in names]
    return TableSource(label, names, cells, batches, description, any(names), typed_text=typed_text)


def from_columns(
    label: str,
    names: list[str],
    columns: Sequence[Any],
    description: str,
    to_arrow: Callable[[Any], Any] = lambda same: same,
) -> TableSource:
    """A source of columns in memory. `to_arrow` is spent only on those that get read."""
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

    return from_arrow_head(
        label, names, [to_arrow(column[:HEAD_LINES]) for column in columns], batches, description
    )


def stacked(label: str, sources: Sequence[TableSource], part_names: Sequence[str]) -> TableSource:
    """The lines of several sources in turn, with a last column that names each line's part."""
    first = sources[0]
    # A column with no name goes by its place.
    keys = [[name or place for place, name in enumerate(source.names)] for source in sources]
    columns = list(dict.fromkeys(chain(*keys)))

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        for source, own, part in zip(sources, keys, part_names, strict=True):
            place_of = {key: place for place, key in enumerate(own)}
            wanted = [part if place == len(columns) else place_of.get(columns[place], "") for place in places]
            # The first column gives the length, where the part has none of those asked for.
            for batch in source.batches([0, *(each for each in wanted if isinstance(each, int))]):
                yield partial(_filled_in, batch, wanted)

    lines, heads = len(first.head[0]), dict(zip(keys[0], first.head, strict=True))
    nested = {own[place] for source, own in zip(sources, keys, strict=True) for place in source.nested}
    return TableSource(
        label,
        [*(key if isinstance(key, str) else "" for key in columns), "file"],
        [*(heads.get(key, [""] * lines) for key in columns), [part_names[0]] * lines],
        batches,
        f"{len(sources):,} files of {first.description}",
        first.has_header,
        first.separator,
        frozenset(map(columns.index, nested)),
        usual_lines=sum(source.usual_lines for source in sources),
    )


def _filled_in(batch: Batch, wanted: list[int | str]) -> list[Any]:
    """A place stands for the batch's next column, and a text for a column that holds only that."""
    first, *own = batch()
    zeros, remaining = pa.array(np.zeros(len(first), np.int8)), iter(own)
    return [next(remaining) if isinstance(each, int) else texts([each]).take(zeros) for each in wanted]
