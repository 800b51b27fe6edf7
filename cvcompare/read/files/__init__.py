"""From any input to a `Table`. What a file is, its first bytes say, and never its name."""

import os
import re
from contextlib import ExitStack

from cvcompare.errors import InputError
from cvcompare.read.files.binary import read_npy, read_parquet, read_workbook
from cvcompare.read.files.blocks import as_text_file
from cvcompare.read.files.delimited import read_delimited
from cvcompare.read.files.json_files import is_json, read_json
from cvcompare.read.files.memory import read_object
from cvcompare.read.files.table import Hints, Table
from cvcompare.read.files.unpack import ZIP, first_bytes, open_bytes
from cvcompare.sources import Source

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def open_table(source: Source, hints: Hints, stack: ExitStack) -> Table:
    label = source.label
    if source.path is None:
        return read_object(source.data, label)
    if re.match(r"\w+://", source.path) and not os.path.exists(source.path):
        raise InputError(f"{label} is a URL, and cvcompare reads only local files.", "Download it first.")
    try:
        file = open_bytes(source.path, label, source.part, stack)
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror or error}.", "Check the path.") from error
    start = first_bytes(file)
    if start.startswith((ZIP, _OLD_WORKBOOK)):
        return read_workbook(file, label, source.part, hints)
    if start.startswith(b"PAR1"):
        return read_parquet(file, label)
    if start.startswith(b"\x93NUMPY"):
        return read_npy(file, label)
    if re.match(rb"\x80[\x02-\x05]", start):
        raise InputError(
            f"{label} is a pickle, which cvcompare never loads: it can run code.",
            "Save it as CSV or Parquet.",
        )
    file = as_text_file(file, label)
    return read_json(file, label) if is_json(file) else read_delimited(file, label, hints)
