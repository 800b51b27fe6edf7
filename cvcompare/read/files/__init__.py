"""From any input to a DataFrame. What a file is, its first bytes say, and never its name."""

import os
import re
from contextlib import ExitStack

from cvcompare.errors import InputError
from cvcompare.read.files.binary import read_arrow, read_npy, read_parquet
from cvcompare.read.files.dialect import read_text
from cvcompare.read.files.header import Hints
from cvcompare.read.files.json_files import is_json, read_json
from cvcompare.read.files.loading import load
from cvcompare.read.files.memory import read_object
from cvcompare.read.files.opened import Opened
from cvcompare.read.files.text import open_text
from cvcompare.read.files.unpack import ZIP, first_bytes, open_bytes
from cvcompare.read.files.workbook import read_workbook
from cvcompare.sources import Source

__all__ = ["Hints", "Opened", "load", "open_source"]

_WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")
_BINARY = {b"PAR1": read_parquet, b"ARROW1|\xff{4}": read_arrow, b"\x93NUMPY": read_npy}
_REFUSED = {
    rb"\x80[\x02-\x05]": ("a pickle, which cvcompare never loads: it can run code", "CSV or Parquet"),
    rb"(array|tensor)\(\[[^\]]*,| *\[1\] +\S": ("a printout of an array", "CSV, as to_csv or write.csv do"),
}


def open_source(source: Source, hints: Hints, stack: ExitStack) -> Opened:
    """Look at the start of an input. `stack` closes the file."""
    label = source.label
    if source.path is None:
        return read_object(source.data, label)
    if re.match(r"\w+://", source.path) and not os.path.exists(source.path):
        raise InputError(f"{label} is a URL, and cvcompare reads only local files.", "Download it first.")
    try:
        file, part = open_bytes(source.path, label, source.part, stack)
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror or error}.", "Check the path.") from error

    start = first_bytes(file, 64)
    if start.startswith(_WORKBOOKS):
        return read_text(read_workbook(file, label, part), hints, stack)
    for magic, read in _BINARY.items():
        if re.match(magic, start):
            return read(file, label)
    for magic, (what, better) in _REFUSED.items():
        if re.match(magic, start):
            raise InputError(f"{label} is {what}.", f"Save it as {better}.")
    text = open_text(file, label)
    return read_json(text, part) if is_json(text) else read_text(text, hints, stack)
