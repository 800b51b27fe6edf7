"""A block of cells as labels, such as ids, in one spelling for every file type.

Labels are text. A block whose every label is a plainly written whole number is held as integers, which
changes nothing but speed and memory.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cvcompare._util.arrays import Ints, Mask

type Text = Any  # An Arrow array of TEXT with no nulls.

TEXT = pa.large_string()
SPACES = " \t\r\n\xa0\u2007\u2009\u202f\u200b\u3000\ufeff"
_LARGEST_EXACT = 2**53
_TIME = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?"
_ZONE = r"(Z|[-+]\d\d(:?\d\d)?)"


def to_text(cells: Any) -> Text:
    """From a list of strings."""
    return pa.array(cells, TEXT)


def in_one_piece(array: Any) -> Any:
    """Arrow would copy even a single chunk."""
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def as_text(column: Any) -> Text:
    """Any column, numpy's or Arrow's, as it would be written."""
    if isinstance(column, np.ndarray):
        column = pa.array(column, from_pandas=True)
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_nested(column.type) or "binary" in str(column.type) or "extension" in str(column.type):
        return to_text(list(map(_spelled, column.to_pylist())))
    text = column if column.type == TEXT else column.cast(TEXT)
    return text.fill_null("") if text.null_count else text


def _spelled(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def cast(text: Text, kind: Any) -> NDArray[Any] | None:
    """The cells as numbers, if every one is plainly a number."""
    try:
        text[:8].cast(kind)  # A cast is slow to fail on a whole column of words.
        return np.asarray(text.cast(kind))
    except pa.ArrowInvalid:
        return None


def matching(text: Text, pattern: str) -> Mask:
    """Whether the pattern is found in each cell."""
    return np.asarray(pc.match_substring_regex(text, pattern))


def bytes_and_offsets(text: Text) -> tuple[NDArray[np.uint8], Ints]:
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def has_any(text: Text, characters: str) -> bool:
    """Whether any cell has one of the characters. It spares most blocks a pattern, at a fiftieth the cost."""
    content = bytes_and_offsets(text)[0].tobytes() if len(text) else b""
    return any(mark[0] in content and mark in content for mark in map(str.encode, characters))


def are_blank(text: Text) -> Mask:
    lengths = np.asarray(pc.binary_length(pc.utf8_trim(text, SPACES) if has_any(text, " ") else text))
    return np.asarray(lengths == 0)


def trimmed(text: Text) -> Text:
    """Without the spaces and quotes round each cell."""
    if has_any(text, SPACES):
        text = pc.utf8_trim(text, SPACES)
    # Quotes are left where a space stood before them, and ="007" is how Excel is made to keep zeros.
    return pc.replace_substring_regex(text, r'^=?"(.*)"$', r"\1") if has_any(text, '"') else text


def to_labels(column: Any) -> Ints | Text:
    """Read cells as labels: `007` is not `7`, but `1.0` is `1`, and a time has one spelling."""
    if not column.null_count and (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        numbers = np.asarray(column)
        if numbers.dtype.kind == "i":
            return numbers
        if np.all((np.abs(numbers) <= _LARGEST_EXACT) & (numbers == np.rint(numbers))):
            return numbers.astype(np.int64)
    text = as_text(column)
    if (whole := as_integers(text)) is not None:
        return whole
    text = _without_zero_fractions(trimmed(text))
    if has_any(text, ":"):
        text = _with_one_spelling_of_times(text)
    whole = as_integers(text)
    return text if whole is None else whole


def as_integers(text: Text) -> Ints | None:
    """The cells as integers, if writing those gives the same text again."""
    whole = cast(text, pa.int64())
    if whole is None or not len(whole):
        return whole
    # Arrow also reads 007, 0x7 and -0, all of which start with a character below "1".
    content, starts = bytes_and_offsets(text)
    doubtful = np.flatnonzero(content.take(starts[:-1]) < ord("1"))
    if len(doubtful) and not as_text(whole[doubtful]).equals(text.take(doubtful)):
        return None
    return whole.astype(np.int32) if -(2**30) < whole.min() <= whole.max() < 2**30 else whole


def _without_zero_fractions(text: Text) -> Text:
    if has_any(text, ".") and pc.any(pc.ends_with(text, "0")).as_py():
        text = pc.replace_substring_regex(text, r"^(-?\d+)\.0+$", r"\1")
    if has_any(text, "+"):  # R writes 100000 as 1e+05, and numpy writes 1 as 1.000e+00.
        is_scientific = matching(text, r"^-?\d(\.\d+)?[eE]\+(0?\d|1[0-4])$")
        numbers = np.asarray(pc.if_else(is_scientific, text, "0.5").cast(pa.float64()))
        text = pc.if_else(numbers == np.rint(numbers), as_text(numbers.astype(np.int64)), text)
    return text


def _with_one_spelling_of_times(text: Text) -> Text:
    """A time with a zone becomes the same instant in UTC, and midnight with no zone becomes its date."""
    encoded = text.dictionary_encode()
    spelled = encoded.dictionary
    for pattern, zone in ((f"{_TIME}$", None), (f"{_TIME}{_ZONE}$", "UTC")):
        is_time = matching(spelled, pattern)
        try:
            times = pc.if_else(is_time, spelled, None).cast(pa.timestamp("ns", zone))
        except pa.ArrowInvalid:  # Such as 30 February, which stays as it was written.
            continue
        written = pc.replace_substring_regex(times.cast(TEXT), r"(?:(\.\d*[1-9])0*|\.0+)(Z?)$", r"\1\2")
        spelled = pc.if_else(is_time, pc.replace_substring_regex(written, " 00:00:00$", ""), spelled)
    return spelled.take(encoded.indices)
