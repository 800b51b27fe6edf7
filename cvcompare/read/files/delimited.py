"""Delimited text, once its dialect is planned. Arrow splits the records, and every one is passed on."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cvcompare._util import progress
from cvcompare._util.text import counted, shortened
from cvcompare.errors import InputError
from cvcompare.read.files.labels import TEXT, are_blank, as_text, in_one_piece, matching, to_text
from cvcompare.read.files.opened import Block, Opened, check_width
from cvcompare.read.files.text import BLOCK, TextFile, split_records
from cvcompare.read.files.unpack import LONGEST_LINE, line_too_long, size_of
from cvcompare.read.vocabulary import EMPTY_LINE, NOTE

Irregular = tuple[int, list[str]]  # Its place among the records, and its cells.

# Arrow reserves a whole block for each column of plain text, so wider tables are parsed as dictionaries.
_MOST_PLAIN_COLUMNS = 128
_LINE_END = re.compile(rb"\n|\r(?=[^\n])")
_QUOTED_CELL = re.compile(rb'"(?:[^"]++|"")*+"')
_GLANCE = 1 << 12


@dataclass(frozen=True)
class Dialect:
    description: str
    separator: str
    start: int  # The offset of the first record of data, in bytes.
    names: list[str]
    has_header: bool
    width: int  # The usual number of cells in a record.


def read_delimited(text: TextFile, dialect: Dialect, head: list[list[str]], stack: ExitStack) -> Opened:
    """`head` holds the cells of the first records."""
    check_width(text.label, len(dialect.names))
    if text.longest_line > LONGEST_LINE:
        raise line_too_long(text.label)
    columns = [[cells[at] if at < len(cells) else "" for cells in head] for at in range(len(dialect.names))]
    blocks = _Reader(text, dialect, stack).blocks
    return Opened(
        text.label, dialect.names, columns, blocks, dialect.description, dialect.has_header, dialect.separator
    )


def _record_ends(text: TextFile, dialect: Dialect) -> list[int]:
    """Offsets about a block apart, from the start of the data to its end, that lie between two records."""
    size = size_of(text.file)
    ends = [dialect.start]
    if text.quotes_end > dialect.start:
        end = _next_line(text, text.quotes_end, size)
        text.file.seek(dialect.start)
        quoted = text.file.read(end - dialect.start)
        ends += [dialect.start + end for end in _ends_among_quotes(quoted, dialect.separator, text.label)]
    while ends[-1] < size:
        ends.append(_next_line(text, ends[-1] + BLOCK, size))
    return ends


def _next_line(text: TextFile, offset: int, size: int) -> int:
    while offset < size:
        text.file.seek(offset)
        if found := _LINE_END.search(text.file.read(_GLANCE + 1)):
            return offset + found.end()
        offset += _GLANCE
    return size


def _ends_among_quotes(data: bytes, separator: str, label: str) -> Iterator[int]:
    """Also refuses a stray quote, after which Arrow would swallow lines."""
    marks = re.escape(separator.encode()) + rb"\r\n"
    # A quote either opens a cell that its partner closes, or stands within a plain cell.
    quote = rb'(?<![^%b])%b *?(?![^%b])|(?<=[^%b])"' % (marks, _QUOTED_CELL.pattern, marks, marks)
    records = re.compile(rb'(?:[^"]++|%b)*+' % quote)
    rest_of_record = re.compile(rb'(?:[^"\r\n]++|%b)*+(\r\n?|\n|\Z)?' % quote)
    start = 0
    while start < len(data):
        line_end = _LINE_END.search(data, start + BLOCK)
        whole = records.match(data, start, line_end.start() if line_end else len(data))
        last = whole and rest_of_record.match(data, whole.end())
        assert last is not None
        if last[1] is None:
            raise _stray_quote(data, last.end(), label)
        if len(last[0]) > LONGEST_LINE:
            raise line_too_long(label)
        start = last.end()
        yield start


def _stray_quote(data: bytes, offset: int, label: str) -> InputError:
    is_closed = _QUOTED_CELL.match(data, offset)
    problem = "text after a closing quote" if is_closed else "a quote that is never closed"
    shown = data[offset : offset + 60].decode(errors="replace").splitlines()[0]
    return InputError(
        f"{label} has {problem}, in the cell that starts {shown!r}.",
        "Put quotes around the whole cell, and double each quote within it.",
    )


class _Reader:
    """Arrow parses blocks of whole records, so that threads can share one file."""

    def __init__(self, text: TextFile, dialect: Dialect, stack: ExitStack) -> None:
        self._text, self._dialect, self._ends = text, dialect, _record_ends(text, dialect)
        self._start = text.head()
        # Arrow reads a path or a buffer without waiting for the interpreter.
        if isinstance(path := getattr(text.file, "name", None), str):
            self._file = stack.enter_context(pa.OSFile(path))
        elif isinstance(text.file, BytesIO):
            self._file = pa.BufferReader(text.file.getvalue())
        else:
            self._file = pa.PythonFile(text.file, "r")

    def blocks(self, places: Sequence[int]) -> Iterator[Block]:
        step = min(8, 1 + len(places) // 8)  # Each column costs some time in each block.
        with progress.task(f"Reading {self._text.label}", self._ends[-1]) as task:
            for start, end in pairwise([*self._ends[:-1:step], self._ends[-1]]):
                yield partial(self._block, start, end, places)
                task.done = end

    def _block(self, start: int, end: int, places: Sequence[int]) -> list[Any]:
        """Irregular records are put back in their places, padded with empty cells."""
        spare = range(len(self._dialect.names), self._dialect.width)
        parsed = [place for place in dict.fromkeys([*places, *spare]) if place < self._dialect.width] or [0]
        set_aside: list[tuple[int, str]] = []

        def skip(row: Any) -> str:
            set_aside.append((row.number - 1, row.text))
            return "skip"

        try:
            table = self._parse(start, end, parsed, skip)
        except pa.ArrowInvalid as error:
            raise InputError(f"{self._text.label} cannot be read: {error}", "Save it again.") from error
        columns = {
            place: as_text(in_one_piece(column)) for place, column in zip(parsed, table.columns, strict=True)
        }
        for place in spare:
            self._check_blank(columns[place])
        irregular = [(place, self._cells(line)) for place, line in set_aside]
        cells = _merged(columns, len(table), irregular, places)
        return _without_empty_records(cells) if len(self._dialect.names) > 1 else [_with_gaps_marked(*cells)]

    def _parse(self, start: int, end: int, places: list[int], skip: Any) -> Any:
        dialect, wanted = self._dialect, [str(place) for place in places]
        quoted = self._text.quotes_end > start
        kind = TEXT if len(places) <= _MOST_PLAIN_COLUMNS else pa.dictionary(pa.int32(), TEXT)
        return pyarrow.csv.read_csv(
            pa.py_buffer(self._file.read_at(end - start, start)),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                column_names=list(map(str, range(dialect.width))),
                block_size=end - start + 2,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=len(dialect.names) > 1,  # In a single column they may be missing values.
                invalid_row_handler=skip,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, kind), include_columns=wanted, check_utf8=False
            ),
        )

    def _cells(self, line: str) -> list[str]:
        cells = next(split_records(line or " ", self._dialect.separator)).cells
        if not any(cells[len(self._dialect.names) :]):
            return cells
        if NOTE.match(line):  # It may hold the separator, and is passed on as one cell.
            return [line]
        raise self._too_many_cells(line)

    def _check_blank(self, cells: Any) -> None:
        if (overflowing := matching(cells, r"\S")).any():
            lines = split_records(self._start, self._dialect.separator)
            known = (line.text for line in lines if len(line.cells) == self._dialect.width and line.cells[-1])
            raise self._too_many_cells(
                next(known, f"...{self._dialect.separator}{cells[int(overflowing.argmax())]}")
            )

    def _too_many_cells(self, line: str) -> InputError:
        return InputError(
            f"{self._text.label} has a line with more cells than its "
            f"{counted(len(self._dialect.names), 'column')}: {shortened(line)!r}.",
            "Put quotes around any cell that holds the separator, such as a number with a decimal comma.",
        )


def _without_empty_records(columns: list[Any]) -> list[Any]:
    """Once the cells are numbers, a record of gaps such as NaN could not be told from an empty one."""
    is_empty = np.ones(len(columns[0]), bool)
    for cells in columns:
        is_empty &= are_blank(cells)
        if not is_empty.any():
            return columns
    return [cells.filter(~is_empty) for cells in columns]


def _with_gaps_marked(cells: Any) -> Any:
    is_blank = are_blank(cells)
    return pc.if_else(is_blank, EMPTY_LINE, cells) if is_blank.any() else cells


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
    more = (
        to_text([cells[place] if place < len(cells) else "" for _, cells in irregular]) for place in places
    )
    return [pa.concat_arrays(parts).take(order) for parts in zip(regular, more, strict=True)]
