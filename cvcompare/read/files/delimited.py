"""Delimited text. Every block goes through Arrow's parser, and only a block that needs it gets more care."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from io import BytesIO
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from cvcompare.errors import InputError
from cvcompare.read.cells.labels import TEXT, edge, matching, texts
from cvcompare.read.cells.numbers import looks_numeric
from cvcompare.read.files.blocks import BLOCK, blocks
from cvcompare.read.files.header import Shape, shape_of
from cvcompare.read.files.rows import GAPS, WRAPPING, Row
from cvcompare.read.files.table import Batch, Hints, Table, check_width, from_columns, head_lines
from cvcompare.text import shortened

_BOM = "\ufeff"
_SPARE = 16  # Room for empty cells after the last column.
_PROSE = r"(?:#|(?i:notes?|source)\b|[^{0}\r\n]*: )[^{0}\r\n]*"


def read_delimited(file: IO[bytes], label: str, hints: Hints, separator: str | None = None) -> Table:
    text = ""
    for block in blocks(file, label, 1 << 16, quoted=True):
        text += block.decode()
        if len(text) > 4 * BLOCK or text.count("\n") > 50:
            break
    shape = shape_of(text, label, hints, separator)
    first = shape.rows[0]
    if shape.header is None and len(shape.rows) == 1 and len(first.cells) > 1 and len(text) <= 4 * BLOCK:
        cells = first.cells[:-1] if not first.cells[-1] else first.cells
        if hints.id_list or looks_numeric(cells[0]):
            return replace(from_columns(label, [""], [texts(cells)]), separator=shape.separator)
    names = shape.header or [""] * shape.width
    while len(names) > shape.width and not names[-1]:
        names = names[:-1]
    check_width(label, len(names))
    reader = _Reader(file, label, shape, names)
    rows = [row for row in shape.rows if not reader.junk.fullmatch(b"\n" + row.text.encode())] or shape.rows
    rows = rows[: head_lines(len(names))]
    head = [[row.cells[at] if at < len(row.cells) else "" for row in rows] for at in range(len(names))]
    doubtful = shape.header is None and _could_be_numbered_header(shape.rows)
    return Table(label, names, head, reader.batches, shape.header is not None, doubtful, shape.separator)


def _could_be_numbered_header(rows: list[Row]) -> bool:
    first, *rest = rows
    numbered = first.cells == [str(place) for place in range(len(first.cells))]
    return numbered and bool(rest) and not any(cell.isdigit() for row in rest for cell in row.cells)


@dataclass(frozen=True)
class _Reader:
    file: IO[bytes]
    label: str
    shape: Shape
    names: list[str]

    @property
    def separator(self) -> str:
        return "\t" if self.shape.separator == GAPS else self.shape.separator

    @cached_property
    def width(self) -> int:
        return max(self.shape.width, len(self.names))

    @cached_property
    def junk(self) -> re.Pattern[bytes]:
        """Lines that are no data: empty ones, rules, comments, notes, and a title or header met again."""
        mark = re.escape(self.separator)
        kinds = [rf"[ \t{mark}]*", rf"[ {mark}]*[-=+:]{{3}}[-=+: {mark}]*", r"# [^\r\n]*", r"[|][-: |]+"]
        kinds += [WRAPPING, *(re.escape(row.text.strip()) for row in self.shape.above)]
        if self.shape.rows[0].text.lstrip().startswith("|"):  # Round a Markdown table, anything is prose.
            kinds.append(r"[^| \n].*")
        prose = _PROSE.format(mark)
        ids_are_prose = any(re.fullmatch(prose, row.cells[0]) for row in self.shape.rows if row.filled > 1)
        if len(self.names) > 1 and not ids_are_prose and self.separator != " ":
            kinds.append(rf"{prose}[ {mark}]*")
        return re.compile(rf"\n(?!\d+{mark}-?\d)(?:{_BOM})? *(?:{'|'.join(kinds)}) *(?=\n|\Z)".encode())

    def batches(self, places: Sequence[int]) -> Iterator[Batch]:
        skip = self.shape.above[-1].end if self.shape.above else 0
        size = BLOCK * min(8, 1 + len(places) // 8)
        for block in blocks(self.file, self.label, size, quoted=True):
            if skip:
                text = block.decode()
                block, skip = text[skip:].encode(), max(0, skip - len(text))
            yield partial(self._cells, block, list(places))

    def _cells(self, block: bytes, places: list[int]) -> list[Any]:
        width = self.width
        wanted = [*places, *range(len(self.names), width)]
        columns = None if self.shape.separator == GAPS else self._regular(block, width, wanted)
        if columns is None or not self._free_of_junk(block, dict(zip(places, columns, strict=False))):
            tidy = self._tidied(block)
            if tidy != block:
                columns = self._regular(tidy, width, wanted)
            if columns is None:
                columns = self._ragged(tidy, places)
        for spare in columns[len(places) :]:
            if (overflowing := matching(spare, r"\S")).any():
                line = [row.text for row in self.shape.rows if any(row.cells[len(self.names) :])]
                shown = line[0] if line else f"...{self.separator}{spare[int(overflowing.argmax())]}"
                raise self._too_many_cells(shown)
        if b'"' in block and block.count(b'"') % 2 and re.search(rb'(^|[\r\n,;\t])"[^"]*\Z', block):
            raise self._open_quote(block)
        return columns[: len(places)]

    def _free_of_junk(self, block: bytes, columns: dict[int, Any]) -> bool:
        """Tells by how the cells of one column end, which is far quicker than a search."""
        place = max(columns)
        if (
            (place == 0 and len(self.names) > 1)
            or (b"#" in block and b"# " in block)
            or (b":" in block and b"dtype: " in block)
        ):
            return False
        last = edge(columns[place], last=True)
        if np.any((last <= ord("-")) | (last == ord(":")) | (last == ord("=")) | (last == ord("`"))):
            return False
        above = [row for row in self.shape.above if any(row.cells[place : place + 1])]
        return not any(
            np.any(last == row.cells[place].encode()[-1]) and row.text.encode() in block for row in above
        )

    def _tidied(self, block: bytes) -> bytes:
        lines = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        block = self.junk.sub(b"", b"\n" + lines.removesuffix(b"\n")).removeprefix(b"\n") + b"\n"
        if self.shape.separator in (" ", GAPS):
            gap = b"  " if self.shape.separator == " " else b"   "
            while gap in block:
                block = block.replace(gap, gap[1:])
            block = b"\n" + block
            for _ in gap[1:]:
                block = block.replace(b"\n ", b"\n").replace(b" \n", b"\n")
            block = block.replace(b"  ", b"\t")
        return block

    def _regular(self, block: bytes, width: int, places: list[int]) -> list[Any] | None:
        """The cells, if every line has the same number of them."""
        if not block or block.isspace():
            return [texts([]) for _ in places]
        wanted, quoted = [str(place) for place in places], b'"' in block
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(
                    use_threads=False, column_names=list(map(str, range(width))), block_size=len(block) + 1
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char='"' if quoted else False,
                    escape_char="\\" if self.separator == "|" else False,
                    newlines_in_values=quoted,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, TEXT), include_columns=wanted, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        return [
            column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns
        ]

    def _ragged(self, block: bytes, places: list[int]) -> list[Any]:
        """pandas' parser is slower, and fills short lines with empty cells."""
        width = self.width + _SPARE
        header = self.separator.join(map(str, range(width))).encode()
        # A first line of full width keeps pandas from taking the extra cells of a longer one for an index.
        source = BytesIO(b"\n".join([header, block]))
        try:
            frame = pd.read_csv(
                source, sep=self.separator, header=None, dtype=object, na_filter=False, skipinitialspace=True
            )
        except pd.errors.ParserError as error:
            if "inside string" in str(error):
                raise self._open_quote(block) from error
            longest = max(block.decode().splitlines(), key=lambda line: line.count(self.separator))
            raise self._too_many_cells(longest) from error
        return [pa.array(frame[at].to_numpy()[1:], TEXT) for at in (*places, *range(len(self.names), width))]

    def _too_many_cells(self, line: str) -> InputError:
        return InputError(
            f"{self.label} has a line with more cells than its {len(self.names)} columns: "
            f"{shortened(line)!r}.",
            "Put quotes round any cell that holds the separator, such as a number with a decimal comma.",
        )

    def _open_quote(self, block: bytes) -> InputError:
        rest = block[block.rfind(b'"') :][:60].decode(errors="replace").splitlines()[0]
        return InputError(f"{self.label} has a quote that is never closed: {rest!r}.", "Close or remove it.")
