"""A block of cells as numbers, however people and spreadsheets spell them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvcompare._util.arrays import Array, Floats
from cvcompare.read.files.labels import (
    SPACES,
    Text,
    as_integers,
    as_text,
    cast,
    has_any,
    matching,
    to_labels,
    trimmed,
)
from cvcompare.read.vocabulary import EMPTY_LINE

Meaning = Literal["decimal", "thousands"] | None

_MISSING = (
    r"(?i)^(|[-+]?(nan|inf|infinity|∞)|na|n/a|n\.a\.|<na>|null|none|missing|[-–—.?]|--|#[a-z/0]+[!?]?)$"
)
_DECORATION = SPACES + "*`'\"[]$€£"
_NUMBER = re.compile(
    rf"[{re.escape(_DECORATION)}]*(\w+\.?\w*\()?[-+−–]?[$€£]?"
    r"((\d{1,3}([.,'’ \xa0\u202f]\d{3})+|\d+)([.,．]\d*)?|[.,]\d+)([eE][-+−]?\d+)?"
    rf"\s?%?\)?[{re.escape(_DECORATION)}]*|true|false",
    re.IGNORECASE,
)
_PLAIN = r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_FRACTION = re.compile(r"[.,]\d*[1-9]|%|\de-")
_FIRST_GROUP = r"^[-+]?[1-9]\d{0,2}"
_PERCENT = r"(e-2)?$"  # What a percent sign has become.

# The characters that make a rewriting worth trying, its pattern, and its replacement.
_REWRITINGS = [
    ("(", r"^(?:np\.(?:float|int)\d*|tensor|array)\((.*)\)$", r"\1"),
    ("−–", r"[−–]", "-"),
    ("+$€£", r"^(?:\+|(-)[$€£])", r"\1"),
    ("%", r"[ \x{a0}\x{202f}]?%$", "e-2"),
    (
        " '’\xa0\u202f\u2009",
        r"(\d)[ '’\x{a0}\x{202f}\x{2009}](\d{3})(?:[ '’\x{a0}\x{202f}](\d{3}))?\b",
        r"\1\2\3",
    ),
    ("uU", r"(?i)^true$", "1"),
    ("sS", r"(?i)^false$", "0"),
]


@dataclass(frozen=True)
class Marks:
    """What the mark means in `1,234` and in `1.234`, which alone can be read both ways. None: unknown."""

    comma: Meaning = None
    point: Meaning = "decimal"


def looks_numeric(cell: str) -> bool:
    """Whether it is a number in any spelling, or true or false."""
    return len(cell) < 400 and bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Empty, or one of the words that programs write for a missing or infinite value."""
    return cell == EMPTY_LINE or bool(re.match(_MISSING, cell.strip(SPACES)))


def is_ambiguous(cell: str) -> bool:
    """Whether its mark could be for decimals or for thousands."""
    return bool(re.match(rf"{_FIRST_GROUP}[.,]\d{{3}}$", cell.strip(_DECORATION + "%")))


def are_mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether these cells hold no more words than numbers. Missing values count as neither."""
    numbers = sum(map(looks_numeric, cells))
    return numbers == len(cells) or 2 * numbers + sum(map(is_missing, cells)) >= len(cells)


def has_fraction(cells: Sequence[str]) -> bool:
    """Whether these first cells of a column are mostly numbers, and one of them plainly no label."""
    return any(map(looks_numeric, filter(_FRACTION.search, cells[:40]))) and are_mostly_numbers(cells[:40])


def marks_shown(cells: Iterable[str], with_semicolons: bool) -> Marks | None:
    """What the unambiguous numbers among `cells` say about the others, if anything."""
    seen = set()
    for cell in filter(looks_numeric, cells):
        if is_ambiguous(cell):
            continue
        marks = re.findall("[.,]", cell.rpartition("(")[2])
        if len(marks) > 1:
            seen.add(f"{marks[0]} groups")
        if marks and marks.count(marks[-1]) == 1:
            seen.add(marks[-1])
        if re.fullmatch(r"-?[1-9]\d\d?", cell):
            seen.add("whole")
    if seen == {"whole"}:  # Beside 987, 1.234 is as likely a thousand as one.
        return Marks(None, None if with_semicolons else "decimal")
    return Marks(_meaning(",", ".", seen), _meaning(".", ",", seen)) if seen else None


def _meaning(mark: str, other: str, seen: set[str]) -> Meaning:
    if f"{mark} groups" in seen:
        return None if mark in seen else "thousands"
    return None if seen & {other, f"{other} groups"} else "decimal"


def to_numbers(column: Any, marks: Marks) -> Array | Text:
    """Numbers, with NaN for gaps. A block that has a word stays text, with its numbers plainly written."""
    kind = column.type
    if pa.types.is_signed_integer(kind) and not column.null_count:
        return np.asarray(column)
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return np.asarray(column.cast(pa.float64(), safe=False))
    cells = as_text(column)
    if (whole := as_integers(cells)) is not None:
        return whole
    if marks.point == "decimal" and (values := cast(cells, pa.float64())) is not None:
        return values
    text = _plainly_written(cells, marks)
    if (values := cast(text, pa.float64())) is not None:
        return values
    is_number, cells = matching(text, _PLAIN), trimmed(cells)
    if np.all(is_number | matching(cells, _MISSING)):
        return from_plain_text(text)
    # A doubtful 1.234 ends in a space, so that it stays a word.
    words = pc.replace_substring_regex(cells, r"^([-+]?\d+\.\d{3})$", r"\1 ")
    return pc.if_else(is_number, as_text(to_labels(text)), words)


def from_plain_text(text: Text) -> Floats:
    """With NaN for each cell that is not plainly a number."""
    values = cast(text, pa.float64())
    if values is None:
        values = np.asarray(pc.if_else(matching(text, _PLAIN), text, "nan").cast(pa.float64()))
    return values


def _plainly_written(text: Text, marks: Marks) -> Text:
    if has_any(text, "．０１２３４５６７８９"):
        text = pc.utf8_normalize(text, "NFKC")
    if has_any(text, _DECORATION):
        text = pc.utf8_trim(trimmed(text), _DECORATION)
    for characters, pattern, replacement in _REWRITINGS:
        if has_any(text, characters):
            text = pc.replace_substring_regex(text, pattern, replacement)
    if marks.point == "decimal" and not has_any(text, ","):
        return text
    if marks.comma != "decimal" or has_any(text, "."):
        text = _without_thousands_marks(text, marks)
    return pc.replace_substring(text, ",", ".")


def _without_thousands_marks(written: Text, marks: Marks) -> Text:
    """A cell that can be read both ways becomes a word."""
    text = written
    for mark, other, meaning in ((",", ".", marks.comma), (".", ",", marks.point)):
        doubtful = matching(written, rf"{_FIRST_GROUP}[{mark}]\d{{3}}{_PERCENT}")
        grouped = matching(
            written, rf"{_FIRST_GROUP}([{mark}]\d{{2,3}})*[{mark}]\d{{3}}([{other}]\d+)?{_PERCENT}"
        )
        if meaning is None:
            text = pc.if_else(doubtful, "?", text)
        if meaning != "thousands":
            grouped = grouped & ~doubtful
        text = pc.if_else(grouped, pc.replace_substring(text, mark, ""), text)
    return text
