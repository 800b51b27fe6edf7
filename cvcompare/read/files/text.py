"""Text as UTF-8, and its first records."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import IO

lazy from bs4.dammit import UnicodeDammit

from cvcompare.errors import InputError
from cvcompare.read.files.labels import SPACES
from cvcompare.read.files.unpack import LONGEST_LINE, first_bytes, line_too_long

BLOCK = 1 << 20
_ENOUGH_LINES = 300
_LINE = re.compile(r"[^\r\n]*")


@dataclass(frozen=True, eq=False)
class TextFile:
    label: str
    file: IO[bytes]
    quotes_end: int  # No quote stands at this offset or past it.
    longest_line: int  # At most, where it is over a block.
    workbook: bool = False  # A sheet written out with commas.

    def head(self) -> str:
        """Its first lines, whole."""
        size = 1 << 16
        while True:
            data = first_bytes(self.file, size)
            if len(data) < size:
                return data.decode()
            end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
            lines = data.count(b"\n") or data.count(b"\r")
            if lines >= _ENOUGH_LINES or (size >= 4 * BLOCK and lines > 1) or (size > LONGEST_LINE and end):
                return data[:end].decode()
            if size > LONGEST_LINE:
                raise line_too_long(self.label)
            size = min(4 * size, LONGEST_LINE + 2)

    def whole(self) -> bytes:
        self.file.seek(0)
        return self.file.read()


def from_utf8(data: bytes, label: str, *, workbook: bool = False) -> TextFile:
    """Text that is in memory."""
    file = BytesIO(data)
    return TextFile(label, file, *_scan(file), workbook)


def open_text(file: IO[bytes], label: str) -> TextFile:
    """The encoding is settled here, once for the whole file. UTF-8 is read where it lies."""
    start = first_bytes(file, 256)
    try:
        is_marked = (b"\0" in start and any(start[:4])) or start.startswith(codecs.BOM_UTF8)
        text = from_utf8(_as_utf8(file), label) if is_marked else TextFile(label, file, *_scan(file))
    except UnicodeDecodeError:
        text = from_utf8(_as_utf8(file), label)
    if b"\0" in first_bytes(text.file, 256):
        if text.longest_line > LONGEST_LINE:
            raise line_too_long(label)
        raise InputError(
            f"{label} is not text, nor another kind of file that cvcompare reads.",
            "Save it as CSV, Parquet, Feather, JSON, JSON Lines, .npy or .xlsx.",
        )
    return text


def _scan(file: IO[bytes]) -> tuple[int, int]:
    """Where the last quote ends, and a bound on the lines that are over a block long. Checks for UTF-8."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    done = quotes_end = line_start = longest = 0
    while block := file.read(BLOCK):
        if not block.isascii() or decoder.getstate()[0]:
            decoder.decode(block)
        if b'"' in block:
            quotes_end = done + block.rfind(b'"') + 1
        end = b"\n" if b"\n" in block else b"\r"
        longest = max(longest, done + (block.find(end) + 1 or len(block)) - line_start)
        line_start = done + block.rfind(end) + 1 if end in block else line_start
        done += len(block)
    decoder.decode(b"", final=True)
    return quotes_end, longest


def _as_utf8(file: IO[bytes]) -> bytes:
    file.seek(0)
    data = file.read()
    decoded = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"])
    return (decoded.unicode_markup or "").encode(errors="replace")


@dataclass(frozen=True)
class Record:
    cells: list[str]
    text: str
    start: int
    end: int  # The offset, in characters, of the next record.


def split_records(text: str, separator: str) -> Iterator[Record]:
    """For the head and for irregular lines. The csv module would need its limit on cells changed for all."""
    mark = re.escape(separator)
    field = re.compile(rf' *"((?:[^"]++|"")*+)" *?(?![^{mark}\r\n])|([^{mark}\r\n]*)')
    start = 0
    while start < len(text):
        end = _LINE.match(text, start).end()  # type: ignore[union-attr]
        if '"' not in text[start:end]:
            cells = text[start:end].split(separator)
        else:
            cells, end = [], start - 1
            while end < start or text[end : end + 1] == separator:
                found = field.match(text, end + 1)
                assert found is not None
                cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
                end = found.end()
        following = end + (2 if text[end : end + 2] == "\r\n" else 1)
        yield Record(
            [cell.strip(SPACES) for cell in cells], text[start:end], start, min(following, len(text))
        )
        start = following
