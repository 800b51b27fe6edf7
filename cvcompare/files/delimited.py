"""Delimited text, once its dialect is planned. Arrow splits the records, and every one is passed on."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cvcompare import progress
from cvcompare.errors import InputError
from cvcompare.files.text import BLOCK, TextFile, split_records
from cvcompare.files.unpack import LONGEST_LINE, line_too_long, size_of
from cvcompare.table.labels import TEXT, as_text, matching, texts
from cvcompare.table.source import Batch, TableSource, check_width
from cvcompare.text import shortened

Irregular = tuple[int, list[str]]  # Its place among the records, and its cells.

# Arrow reserves a whole block for each column of plain text, so wider tables are parsed as dictionaries.
_MOST_PLAIN_COLUMNS = 128


@dataclass(frozen=True)
class Dialect:
    description: str
    separator: str
    start: int  # The offset of the first record of data, in bytes.
    names: list[str]
    has_header: bool
    width: int  # The usual number of cells in a record.
    note: re.Pattern[str]  # A line with too many cells that matches is passed on whole, as one cell.


def read_delimited(text: TextFile, dialect: Dialect, head: list[list[str]], stack: ExitStack) -> TableSource:
    """`head` holds the cells of the first records."""
    check_width(text.label, len(dialect.names))
    longest = text.longest_line
    if text.quotes_end > dialect.start:
        longest = max(longest, _check_quotes(text, dialect))
    if longest > LONGEST_LINE:
        raise line_too_long(text.label)
    columns = [[cells[at] if at < len(cells) else "" for cells in head] for at in range(len(dialect.names))]
    batches = _Reader(text, dialect, stack, longest).batches
    return TableSource(
        text.label,
        dialect.names,
        columns,
        batches,
        dialect.description,
        dialect.has_header,
        dialect.separator,
    )


def _check_quotes(text: TextFile, dialect: Dialect) -> int:
    """Arrow would swallow the lines after a stray quote. Returns a bound on a quoted cell's length."""
    ends = re.escape(dialect.separator.encode()) + rb"\r\n"
    quoted_cell = rb'"(?:[^"]++|"")*+"'
    well_formed = re.compile(
        rb'(?:[^"]++|(?<![^%b])%b *?(?![^%b])|(?<=[^%b])")*+' % (ends, quoted_cell, ends, ends)
    )
    text.file.seek(dialect.start)
    data = text.file.read(text.quotes_end - dialect.start + 16)
    fault = longest = 0
    size = BLOCK
    while fault < len(data) and size <= 2 * LONGEST_LINE:
        # A stretch that ends inside a cell stops before that cell. The next starts there, longer if need be.
        end = data.find(b"\n", fault + size) + 1 or len(data)
        reached = well_formed.match(data, fault, end).end()  # type: ignore[union-attr]
        if reached == fault and end == len(data):
            break
        longest = max(longest, size if size > BLOCK else 0)
        fault, size = reached, BLOCK if reached > fault else 2 * size
    if fault == len(data):
        return longest
    shown = data[fault : fault + 60].decode(errors="replace").splitlines()[0]
    problem = (
        "text after a closing quote"
        if re.compile(quoted_cell).match(data, fault)
        else "a quote that is never closed"
    )
    raise InputError(
        f"{text.label} has {problem}, in the cell that starts {shown!r}.",
        "Put quotes round the whole cell, and double each quote within it.",
    )


class _Reader:
    def __init__(self, text: TextFile, dialect: Dialect, stack: ExitStack, longest: int) -> None:
        self._text, self._dialect, self._size = text, dialect, size_of(text.file)
        path = getattr(text.file, "name", None)
        # Arrow reads a file by its path without waiting for the interpreter.
        self._file = (
            stack.enter_context(pa.OSFile(path)) if isinstance(path, str) else pa.PythonFile(text.file, "r")
        )
        # Arrow needs a block to hold any record.
        self._block = max(BLOCK * min(8, 1 + dialect.width // 8), longest + 2)

    def batches(self, places: Sequence[int]) -> Iterator[Batch]:
        """Irregular records are put back in their places, padded with empty cells."""
        spare = range(len(self._dialect.names), self._dialect.width)
        parsed = [place for place in dict.fromkeys([*places, *spare]) if place < self._dialect.width] or [0]
        irregular: deque[tuple[int, str]] = deque()
        done = 0

        def set_aside(row: Any) -> str:
            irregular.append((row.number - 1, row.text))
            return "skip"

        with progress.task(f"Reading {self._text.label}", self._size) as task, self._unless_damaged():
            for batch in chain(self._parse(parsed, set_aside), [None]):
                count, own = 0 if batch is None else len(batch), list[Irregular]()
                while irregular and irregular[0][0] <= done + count + len(own):
                    place, line = irregular.popleft()
                    own.append((place - done, self._cells(line)))
                columns = dict(zip(parsed, map(as_text, batch.columns), strict=True)) if batch else {}
                for place in spare if count else ():
                    self._check_blank(columns[place])
                if count or own:
                    yield partial(_merged, columns, count, own, places)
                done += count + len(own)
                task.done += self._block

    @contextmanager
    def _unless_damaged(self) -> Iterator[None]:
        try:
            yield
        except pa.ArrowInvalid as error:
            raise InputError(f"{self._text.label} cannot be read: {error}", "Save it again.") from error

    def _parse(self, places: list[int], set_aside: Any) -> Any:
        dialect, wanted = self._dialect, [str(place) for place in places]
        quoted = self._text.quotes_end > dialect.start
        kind = TEXT if len(places) <= _MOST_PLAIN_COLUMNS else pa.dictionary(pa.int32(), TEXT)
        return pyarrow.csv.open_csv(
            self._file.get_stream(dialect.start, self._size - dialect.start),
            pyarrow.csv.ReadOptions(
                use_threads=False, column_names=list(map(str, range(dialect.width))), block_size=self._block
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=len(dialect.names) > 1,  # In a single column they may be missing values.
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, kind), include_columns=wanted, check_utf8=False
            ),
        )

    def _cells(self, line: str) -> list[str]:
        cells = next(split_records(line or " ", self._dialect.separator)).cells
        if not any(cells[len(self._dialect.names) :]):
            return cells
        if self._dialect.note.match(line):
            return [line]
        raise self._too_many_cells(line)

    def _check_blank(self, cells: Any) -> None:
        if (overflowing := matching(cells, r"\S")).any():
            lines = split_records(self._text.head(), self._dialect.separator)
            known = (line.text for line in lines if len(line.cells) == self._dialect.width and line.cells[-1])
            raise self._too_many_cells(
                next(known, f"...{self._dialect.separator}{cells[int(overflowing.argmax())]}")
            )

    def _too_many_cells(self, line: str) -> InputError:
        return InputError(
            f"{self._text.label} has a line with more cells than its {len(self._dialect.names)} columns: "
            f"{shortened(line)!r}.",
            "Put quotes round any cell that holds the separator, such as a number with a decimal comma.",
        )


def _merged(
    columns: dict[int, Any], count: int, irregular: list[Irregular], places: Sequence[int]
) -> list[Any]:
    regular = [
        columns[place] if place in columns else pa.nulls(count, TEXT).fill_null("") for place in places
    ]
    if not irregular:
        return regular
    lines = np.array([place for place, _ in irregular])
    order = np.insert(np.arange(count), lines - np.arange(len(lines)), count + np.arange(len(lines)))
    more = (texts([cells[place] if place < len(cells) else "" for _, cells in irregular]) for place in places)
    return [pa.concat_arrays(parts).take(order) for parts in zip(regular, more, strict=True)]
