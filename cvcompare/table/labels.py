"""Ids and other labels, a column at a time.

Labels are text. A column whose every label is a plainly written whole number is held as integers,
which changes nothing but speed and memory.
"""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.parallel import gathered

Text: TypeAlias = Any  # An Arrow array of TEXT with no nulls.
Labels: TypeAlias = Ints | Text
Key: TypeAlias = Sequence[Labels]  # The columns that together name a line.

TEXT = pa.large_string()
SPACES = " \t\r\n\xa0\u2007\u2009\u202f\u200b\u3000\ufeff"
MISSING_LABELS: tuple[str, ...] = ("", "NA", "N/A", "#N/A", "NaN", "nan", "<NA>", "null", "NULL", "?", "NaT")
MISSING_LABELS += ("n/a", "inf", "Inf", "-inf", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!")
_LARGEST_EXACT = 2**53
_DATE_AND_TIME = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d"
# File types spell one moment differently: T or a space, trailing zeros, Z or +00:00, and midnight.
_ONE_SPELLING_OF_TIME = [
    (
        r"^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:(\.\d*[1-9])0*|\.0+)?(?:Z|\+00:?00|([-+]\d\d):?(\d\d))?$",
        r"\1 \2\3\4\5",
    ),
    (r"^(\d{4}-\d\d-\d\d) 00:00(:00)?$", r"\1"),
]


def texts(cells: Sequence[str]) -> Text:
    return pa.array(cells, TEXT)


def layout(text: Text) -> tuple[NDArray[np.uint8], Ints]:
    """The bytes of all the cells, and the offset in them at which each cell starts and the last ends."""
    _, offsets, data = text.buffers()
    if not len(text):
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    starts = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    content = np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]
    return content, starts - starts[0] if starts[0] else starts


def edge(text: Text, *, last: bool = False) -> NDArray[np.uint8]:
    """Each cell's first or last byte, or zero: a cheap way to see that a column needs no mending."""
    content, starts = layout(text)
    filled = starts[1:] > starts[:-1]
    if not len(content):
        return np.zeros(len(text), np.uint8)
    return content.take(starts[1:] - 1 if last else starts[:-1], mode="clip") * filled


def is_digit(characters: NDArray[np.uint8]) -> Mask:
    return characters - np.uint8(ord("0")) < 10


def holds(text: Text, characters: str) -> bool:
    """Whether any cell has one of the characters."""
    content = layout(text)[0].tobytes()
    # One byte is found far faster than several.
    return any(mark[0] in content and mark in content for mark in map(str.encode, characters))


def replaced(text: Text, old: str, new: str) -> Text:
    """With one ASCII character for another. Arrow's way goes cell by cell, and takes four times as long."""
    content, starts = layout(text)
    buffers = [
        None,
        pa.py_buffer(starts),
        pa.py_buffer(content.tobytes().replace(old.encode(), new.encode())),
    ]
    return pa.Array.from_buffers(TEXT, len(text), buffers)


def matching(text: Text, pattern: str) -> Mask:
    """Whether the pattern is found in each cell."""
    return np.asarray(pc.match_substring_regex(text, pattern))


def starting(text: Text, start: str) -> Mask:
    """Whether each cell starts so."""
    return np.asarray(pc.starts_with(text, start))


def trimmed(text: Text) -> Text:
    """Without the spaces and quotes round each cell."""
    text = pc.utf8_trim(text, SPACES)
    # Quotes are left where a space stood before them, and ="007" is how Excel is made to keep zeros.
    return pc.replace_substring_regex(text, r'^=?"(.*)"$', r"\1") if holds(text, '"') else text


def cast(text: Text, kind: Any) -> NDArray[Any] | None:
    """The column as numbers, if every cell is plainly one."""
    try:
        text[:8].cast(kind)  # A cast is slow to fail on a whole column of words.
        return np.asarray(text.cast(kind))
    except pa.ArrowInvalid:
        return None


def as_text(column: Any) -> Text:
    """Any column, numpy's or Arrow's, as it would be written."""
    if isinstance(column, np.ndarray):
        column = pa.array(column)
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_nested(column.type) or "binary" in str(column.type) or "extension" in str(column.type):
        return texts(list(map(_spelled, column.to_pylist())))
    text = column if column.type == TEXT else column.cast(TEXT)
    return text.fill_null("") if text.null_count else text


def _spelled(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def to_labels(column: Any) -> Labels:
    """Read cells as labels: `007` is not `7`, but `1.0` is `1`, and a time has one spelling."""
    if not column.null_count and (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        numbers = np.asarray(column)
        if numbers.dtype.kind == "i" or np.all(
            (np.abs(numbers) <= _LARGEST_EXACT) & (numbers == np.rint(numbers))
        ):
            return numbers.astype(np.int64, copy=False)
    text = as_text(column)
    if (whole := _as_integers(text)) is not None:
        return whole
    # Spaces and quotes lie outside the printable ASCII range that starts at "#".
    if any(np.any(ends - np.uint8(ord("#")) > 91) for ends in (edge(text), edge(text, last=True))):
        text = trimmed(text)
    if holds(text, ".+") and is_digit(edge(text, last=True)).any():
        text = _without_zero_fraction(text)
    if holds(text, ":") and matching(text[:100], _DATE_AND_TIME).any():
        for pattern, replacement in _ONE_SPELLING_OF_TIME:
            text = pc.replace_substring_regex(text, pattern, replacement)
    return text if text is column else whole_if_plain(text)


def whole_if_plain(text: Text) -> Labels:
    """As integers, if every cell is plainly one."""
    whole = _as_integers(text)
    return text if whole is None else whole


def _as_integers(text: Text) -> Ints | None:
    if (whole := cast(text, pa.int64())) is None or not len(whole):
        return whole
    low, high = int(whole.min()), int(whole.max())
    small = low > -(2**30) and high < 2**30
    # Arrow also reads 007, 0x7 and -0. Such a cell takes more bytes than it need, and starts below "1".
    if not (small and low >= 0 and len(layout(text)[0]) == len(text) * len(str(low))):
        doubtful = np.flatnonzero(edge(text) < ord("1"))
        if len(doubtful) and not as_text(whole[doubtful]).equals(text.take(doubtful)):
            return None
    return whole.astype(np.int32) if small else whole


def _without_zero_fraction(text: Text) -> Text:
    text = pc.replace_substring_regex(text, r"^(-?\d+)\.0+$", r"\1")
    if holds(text, "+"):  # R writes 100000 as 1e+05, and numpy writes 1 as 1.000e+00.
        scientific = matching(text, r"^-?\d(\.\d+)?[eE]\+(0?\d|1[0-4])$")
        numbers = np.asarray(pc.if_else(scientific, text, "0.5").cast(pa.float64()))
        text = pc.if_else(numbers == np.rint(numbers), as_text(numbers.astype(np.int64)), text)
    return text


def with_words(whole: Ints, places: Ints, words: Text) -> Labels:
    """Whole numbers as text, with these words at these places."""
    is_word = np.zeros(len(whole), bool)
    is_word[places] = True
    return whole_if_plain(pc.replace_with_mask(as_text(whole), pa.array(is_word), words))


def take(labels: Labels, places: Any) -> Labels:
    """The cells at these places, or in this slice."""
    if isinstance(places, slice):
        return labels[places]
    return gathered(labels, places) if isinstance(labels, np.ndarray) else labels.take(places)


def to_list(labels: Labels) -> list[str]:
    return [str(label) for label in labels.tolist()]


def named(key: Key, places: Any = slice(None)) -> list[str]:
    """The ids at `places`, as they are shown."""
    return ["/".join(parts) for parts in zip(*(to_list(take(column, places)) for column in key), strict=True)]


def equal(ours: Labels, theirs: Labels) -> Mask:
    """Cell by cell."""
    if isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray):
        return np.asarray(ours == theirs)
    return np.asarray(pc.equal(as_text(ours), as_text(theirs)))


def same(ours: Key, theirs: Key) -> bool:
    """Whether two keys hold the same ids in the same order."""
    return len(ours[0]) == len(theirs[0]) and all(
        _same_column(a[part], b[part])
        for part in (slice(64), slice(None))
        for a, b in zip(ours, theirs, strict=True)
    )


def _same_column(ours: Labels, theirs: Labels) -> bool:
    if isinstance(ours, np.ndarray) or isinstance(theirs, np.ndarray):
        return bool(equal(ours, theirs).all())
    return bool(ours.equals(theirs))


def among(labels: Labels, wanted: Sequence[str]) -> Mask:
    """Whether each label is one of these, in any spelling."""
    if isinstance(labels, np.ndarray):
        alone = (to_labels(texts([label])) for label in wanted)
        return np.isin(labels, [label[0] for label in alone if isinstance(label, np.ndarray)])
    return np.asarray(pc.is_in(labels, as_text(to_labels(texts(wanted)))))


def blank(labels: Labels) -> Ints:
    """The places of the empty labels."""
    if isinstance(labels, np.ndarray):
        return np.empty(0, np.intp)
    starts = layout(labels)[1]
    return np.flatnonzero(starts[1:] == starts[:-1])


def factorised(labels: Labels) -> tuple[Ints, Labels]:
    """Codes in the order that the labels first appear, and the label of each code."""
    encoded = (pa.array(labels) if isinstance(labels, np.ndarray) else labels).dictionary_encode()
    distinct = np.asarray(encoded.dictionary) if isinstance(labels, np.ndarray) else encoded.dictionary
    return np.asarray(encoded.indices), distinct


def numbered(key: Key) -> tuple[Ints, Ints]:
    """Number the distinct ids in the order that they first appear. Returns those codes and first places."""
    codes, _ = factorised(key[0])
    for column in key[1:]:
        more, kinds = factorised(column)
        codes, _ = factorised(codes.astype(np.int64) * len(kinds) + more)
    return codes, first_places(codes)


def first_places(codes: Ints) -> Ints:
    """Where each code first appears, given that they appear in order."""
    highest = np.maximum.accumulate(codes)
    return np.searchsorted(highest, np.arange(highest[-1] + 1 if len(codes) else 0, dtype=codes.dtype))


def coded(labels: Labels) -> tuple[Ints, list[str]]:
    """As `numbered`, for one column with few labels, which are returned by name."""
    codes, distinct = factorised(labels)
    return codes, to_list(distinct)


def occurrences(key: Key) -> Ints:
    """For each line, how many lines before it have the same key."""
    codes, _ = numbered(key)
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    counts = np.empty(len(codes), np.int64)
    counts[order] = np.arange(len(codes)) - (sizes.cumsum() - sizes).repeat(sizes)
    return counts


def canonical(label: str) -> str:
    """The one spelling of a class."""
    return {"true": "1", "false": "0"}.get(label.lower(), label)


def as_times(text: Text, spelling: str) -> Ints | None:
    """In seconds, if every cell fits the format."""
    times = pc.strptime(text, spelling, "s", error_is_null=True)
    return None if times.null_count else np.asarray(times.cast(pa.int64()))


def ranks(labels: Labels) -> Ints:
    """Each label's place among the distinct ones, sorted."""
    column = pa.array(labels) if isinstance(labels, np.ndarray) else labels
    return np.asarray(pc.rank(column, tiebreaker="dense")).astype(np.int64) - 1


def natural(label: str) -> list[tuple[int, float, str]]:
    """A sort key that puts -1 before 0.5, and Fold2 before Fold10."""
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        return [(0, float(label), label)]
    return [
        (0, float(part), part) if part.isdecimal() else (1, 0, part) for part in re.findall(r"\d+|\D+", label)
    ]
