"""Opening any input. What a file is, its first bytes say, and never its name."""

import os
import re
from contextlib import ExitStack

from cvcompare.errors import InputError
from cvcompare.files.binary import read_arrow, read_npy, read_parquet
from cvcompare.files.json_files import JsonDocument, is_json, read_json
from cvcompare.files.text import TextFile, open_text
from cvcompare.files.unpack import ZIP, first_bytes, open_bytes
from cvcompare.files.workbook import read_workbook
from cvcompare.sources import Source
from cvcompare.table import TableSource

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def open_source(source: Source, stack: ExitStack) -> TableSource | TextFile | JsonDocument:
    """A table or, where the format leaves its shape to be planned, the text or the document."""
    label = source.label
    if source.path is None:
        from cvcompare.files.memory import read_object  # Only the Python API needs pandas.

        return read_object(source.data, label)
    if re.match(r"\w+://", source.path) and not os.path.exists(source.path):
        raise InputError(f"{label} is a URL, and cvcompare reads only local files.", "Download it first.")
    try:
        file = open_bytes(source.path, label, source.part, stack)
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror or error}.", "Check the path.") from error
    start = first_bytes(file)
    if start.startswith((ZIP, _OLD_WORKBOOK)):
        return read_workbook(file, label, source.part)
    if start.startswith(b"PAR1"):
        return read_parquet(file, label)
    if start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return read_arrow(file, label)
    if start.startswith(b"\x93NUMPY"):
        return read_npy(file, label)
    if re.match(rb"\x80[\x02-\x05]", start):
        raise InputError(
            f"{label} is a pickle, which cvcompare never loads: it can run code.",
            "Save it as CSV or Parquet.",
        )
    if re.match(rb"(array|tensor)\(\[[^\]]*,| *\[1\] +\S", first_bytes(file, 64)):
        raise InputError(
            f"{label} is a printout of an array.", "Save it with np.savetxt, to_csv or write.csv."
        )
    text = open_text(file, label)
    return read_json(text) if is_json(text) else text
