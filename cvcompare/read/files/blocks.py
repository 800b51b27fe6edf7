"""Text, as UTF-8 in blocks of whole lines."""

import json
from collections.abc import Iterator
from io import BytesIO
from typing import IO

from cvcompare import progress
from cvcompare.errors import InputError
from cvcompare.read.files.unpack import LONGEST_LINE, first_bytes, line_too_long, size_of

BLOCK = 1 << 20


def as_utf8(data: bytes) -> bytes:
    if data.isascii() and b"\0" not in data[:4]:
        return data
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(
        data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"]
    ).unicode_markup
    return (text or "").encode(errors="replace")


def as_text_file(file: IO[bytes], label: str) -> IO[bytes]:
    """A file that can be cut at any line end. UTF-16 cannot, so it is converted whole."""
    if b"\0" in first_bytes(file, 256):
        file = BytesIO(as_utf8(file.read())) if any(first_bytes(file, 4)) else file
    if b"\0" in first_bytes(file, 4096):
        if size_of(file) > LONGEST_LINE and b"\n" not in first_bytes(file, LONGEST_LINE):
            raise line_too_long(label)
        raise InputError(
            f"{label} is not text, nor another kind of file that cvcompare reads.",
            "Save it as CSV, Parquet, JSON, JSON Lines, .npy or .xlsx.",
        )
    return file


def blocks(file: IO[bytes], label: str, size: int = BLOCK, *, quoted: bool = False) -> Iterator[bytes]:
    """With `quoted`, a block does not end inside quotes, where a cell may hold line ends."""
    with progress.task(f"Reading {label}", size_of(file)) as task:
        while task.done < (task.total or 0):
            block = _block_at(file, task.done, label, size, quoted)
            if not block:
                return
            task.done += len(block)
            yield as_utf8(block)


def _block_at(file: IO[bytes], start: int, label: str, size: int, quoted: bool) -> bytes:
    # Finding the line's end first spares a copy of the block.
    file.seek(start + size)
    size += file.read(256).find(b"\n") + 1
    while True:
        file.seek(start)
        block = file.read(size)
        if len(block) < size:
            return block
        end = max(block.rfind(b"\n"), block.rfind(b"\r", max(0, block.rfind(b"\n")), -1)) + 1
        if end and quoted and b'"' in block and block.count(b'"', 0, end) % 2:
            end = _before_open_quote(block, end) or (end if size > LONGEST_LINE else 0)
        if end:
            return block[:end]
        if size > LONGEST_LINE:
            raise line_too_long(label)
        size = min(4 * size, LONGEST_LINE + 2)


def _before_open_quote(block: bytes, end: int) -> int:
    """The last line end before `end` with an even number of quotes before it, or zero."""
    odd = True
    while odd and end:
        start = block.rfind(b"\n", 0, block.rfind(b'"', 0, end)) + 1
        odd, end = odd ^ bool(block.count(b'"', start, end) % 2), start
    return end
