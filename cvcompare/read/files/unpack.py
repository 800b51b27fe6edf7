"""From a path or a pipe, packed or not, to plain bytes within the size limit that can be read twice."""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from tempfile import SpooledTemporaryFile
from typing import IO, Any
lazy import zipfile

import pyarrow as pa

from cvcompare._util import progress
from cvcompare._util.text import listing
from cvcompare.errors import InputError

MOST_BYTES = 8 << 30
LONGEST_LINE = 16 << 20
ZIP = b"PK\x03\x04"
_IN_MEMORY = 64 << 20
_ENOUGH_TO_PROJECT = 256 << 20  # Unpacking all the way to the limit would take many seconds.
_MOST_LAYERS = 3
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda file: import_module("gzip").open(file),
    rb"BZh\d1AY": lambda file: import_module("bz2").open(file),
    b"\xfd7zXZ": lambda file: import_module("lzma").open(file),
    b"\\(\xb5/\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}


def check_size(label: str, size: int) -> None:
    """Refuse an input of more bytes than the limit."""
    setting = os.environ.get("CVCOMPARE_MAX_BYTES") or str(MOST_BYTES)
    if not setting.isdecimal():
        raise InputError(f"CVCOMPARE_MAX_BYTES is {setting!r}.", "Set it to a whole number of bytes.")
    if size > int(setting):
        raise InputError(
            f"{label} is over the limit of {int(setting):,} bytes, once unpacked.",
            "Set CVCOMPARE_MAX_BYTES to a larger number of bytes, if there is memory for it.",
        )


def line_too_long(label: str) -> InputError:
    return InputError(
        f"{label} has a line longer than the limit of 16 MiB.", "Save it with one line for each split or row."
    )


@contextmanager
def unless_damaged(label: str, action: str) -> Iterator[None]:
    """Each library has errors of its own for a damaged file, and few of them are documented."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{label} cannot be {action}: {error}", "Save or copy it again.") from error


def first_bytes(file: IO[bytes], count: int = 16) -> bytes:
    """Leaves the file at its start."""
    file.seek(0)
    start = file.read(count)
    file.seek(0)
    return start


def size_of(file: IO[bytes]) -> int:
    """In bytes. Leaves the file at its start."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


def one_part(label: str, kind: str, parts: Sequence[str], wanted: str | None) -> str:
    """The sheet of a workbook or the file of an archive to read."""
    if wanted in parts or (wanted is None and len(parts) == 1):
        return wanted or parts[0]
    if not parts:
        raise InputError(f"{label} holds no {kind} with data.", "Check the step that wrote it.")
    problem = f"holds several {kind}s" if wanted is None else f"names no {kind} that exists. There are"
    whole = label.removesuffix(f"#{wanted}")
    raise InputError(f"{label} {problem}: {listing(parts)}.", f"Name one, as in '{whole}#{parts[0]}'.")


def open_bytes(path: str, label: str, part: str | None, stack: ExitStack) -> tuple[IO[bytes], str | None]:
    """The unpacked bytes, and `part` unless it named one file of an archive."""
    if path == "-" and sys.stdin is None:
        raise InputError("Standard input is closed.", "Name the files to compare.")
    file: IO[bytes] = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))  # noqa: SIM115
    if path == "-" or not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file = _spooled(file, label, stack)
    for _ in range(_MOST_LAYERS):
        check_size(label, size := size_of(file))
        is_zip = first_bytes(file).startswith(ZIP)
        with unless_damaged(label, "unpacked"):
            if (packed := _unpacking(file, label, part)) is None:
                return file, part
            part, whole = (None, None) if is_zip else (part, (file, size))
            with packed:
                file = _spooled(packed, label, stack, whole)
    raise InputError(f"{label} is packed several times over.", "Unpack it first.")


def _unpacking(file: IO[bytes], label: str, part: str | None) -> Any:
    start = first_bytes(file)
    if not start.startswith(ZIP):
        return next((unpack(file) for magic, unpack in _UNPACKERS.items() if re.match(magic, start)), None)
    archive = zipfile.ZipFile(file)
    sizes = {entry.filename: entry.file_size for entry in archive.infolist() if not entry.is_dir()}
    if sizes.keys() & {"[Content_Types].xml", "mimetype"}:  # A workbook, which has a reader of its own.
        check_size(label, sum(sizes.values()))
        return None
    names = [name for name in sizes if not re.search(r"(^|/)(\.|__MACOSX)", name)]
    name = one_part(label, "file", sorted(names, key=lambda name: name.count("/")), part)
    check_size(label, sizes[name])
    return archive.open(name)


def _spooled(
    stream: IO[bytes], label: str, stack: ExitStack, packed: tuple[IO[bytes], int] | None = None
) -> IO[bytes]:
    """A copy that can be read twice. `packed` is the file that the stream unpacks, and its size."""
    copy = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
    stack.callback(_discard, copy)
    line, by_lines = 0, None
    with progress.task(f"Receiving {label}") as task:
        while block := stream.read(1 << 20):
            if by_lines is None:
                by_lines = not re.match(rb"(\xef\xbb\xbf)?\s*[\[{]|\x93NUMPY|PAR1|ARROW1|PK", block)
            line = 0 if b"\n" in block or b"\r" in block else line + len(block)
            if by_lines and line > LONGEST_LINE:
                raise line_too_long(label)
            try:
                task.done += copy.write(block)
            except OSError as error:
                raise InputError(
                    f"{label} does not fit in the temporary folder: {error.strerror}.",
                    "Set TMPDIR to a folder with room, or give the input as a plain file.",
                ) from error
            check_size(label, task.done)
            if packed and task.done > _ENOUGH_TO_PROJECT:
                projected = task.done * packed[1] // max(1, packed[0].tell())
                check_size(f"{label}, to judge by its start,", projected)
    copy.seek(0)
    return copy


def _discard(copy: IO[bytes]) -> None:
    with suppress(OSError):  # Closing writes what is left, which a full disk refuses again.
        copy.close()
