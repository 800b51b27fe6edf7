"""Numbers as people and spreadsheets spell them, a column at a time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvcompare.arrays import Floats
from cvcompare.read.cells.labels import SPACES, Text, as_text, cast, holds, matching, texts, trimmed

Meaning = Literal["decimal", "thousands"] | None

_MISSING = re.compile(
    r"|[-+]?(nan|inf|infinity|∞)|na|n/a|n\.a\.|<na>|null|none|missing|[-–—.?]|--|#[a-z/0]+[!?]?",
    re.IGNORECASE,
)
_DECORATION = SPACES + "*`'\"[]$€£"
_NUMBER = re.compile(
    rf"[{re.escape(_DECORATION)}]*(\w+\.?\w*\()?[-+−–]?[$€£]?"
    r"((\d{1,3}([.,'’ \xa0\u202f]\d{3})+|\d+)([.,．]\d*)?|[.,]\d+)([eE][-+−]?\d+)?"
    rf"\s?%?\)?[{re.escape(_DECORATION)}]*|true|false",
    re.IGNORECASE,
)
_PLAIN = r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_START = r"^[-+]?[1-9]\d{0,2}"
_POWER = r"(e-2)?$"  # What a percent sign has become.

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
    return len(cell) < 400 and bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Empty, or one of the words that programs write for a missing or infinite value."""
    return bool(_MISSING.fullmatch(cell.strip(SPACES)))


def is_ambiguous(cell: str) -> bool:
    return bool(re.match(rf"{_START}[.,]\d{{3}}$", cell.strip(_DECORATION + "%")))


def marks_given(decimal: str) -> Marks:
    return Marks("decimal", "thousands") if decimal == "," else Marks("thousands", "decimal")


def marks_shown(cells: Iterable[str], separator: str) -> Marks | None:
    """What the unambiguous numbers among `cells` say about the others, if anything."""
    seen = set()
    for cell in cells:
        if not looks_numeric(cell) or is_ambiguous(cell):
            continue
        marks = [character for character in cell.partition("(")[2] or cell if character in ".,"]
        if len(marks) > 1:
            seen.add(f"{marks[0]} groups")
        if marks and marks.count(marks[-1]) == 1:
            seen.add(marks[-1])
        if re.fullmatch(r"-?[1-9]\d\d", cell):
            seen.add("hundreds")
    if not seen:
        return None
    if seen == {"hundreds"}:  # Beside 987, 1.234 is as likely a thousand as one.
        return Marks(None, None if separator == ";" else "decimal")

    def meaning(mark: str, other: str) -> Meaning:
        if f"{mark} groups" in seen:
            return None if mark in seen else "thousands"
        return None if other in seen or f"{other} groups" in seen else "decimal"

    return Marks(meaning(",", "."), meaning(".", ","))


def to_numbers(column: Any, marks: Marks) -> tuple[Floats, Text | None]:
    """The values, with NaN for each cell that is no number. If there is one, also the cells as text."""
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return np.asarray(column.cast(pa.float64(), safe=False)), None
    cells = as_text(column)
    if marks.point == "decimal" and (values := cast(cells, pa.float64())) is not None:
        return values, None
    text = pc.utf8_normalize(cells, "NFKC") if holds(cells, "．０１２３４５６７８９") else cells
    text = pc.utf8_trim(trimmed(text), _DECORATION)
    for characters, pattern, replacement in _REWRITINGS:
        if holds(text, characters):
            text = pc.replace_substring_regex(text, pattern, replacement)
    text = _with_decimal_point(text, marks)
    if (values := cast(text, pa.float64())) is not None:
        return values, None
    return np.asarray(pc.if_else(matching(text, _PLAIN), text, "nan").cast(pa.float64())), cells


def _with_decimal_point(text: Text, marks: Marks) -> Text:
    has_comma, has_point = holds(text, ","), holds(text, ".")
    if not has_comma and marks.point == "decimal":
        return text
    if has_point or marks.comma != "decimal":
        written = text
        for mark, other, meaning in ((",", ".", marks.comma), (".", ",", marks.point)):
            doubtful = matching(written, rf"{_START}[{mark}]\d{{3}}{_POWER}")
            grouped = matching(
                written, rf"{_START}([{mark}]\d{{2,3}})*[{mark}]\d{{3}}([{other}]\d+)?{_POWER}"
            )
            if meaning is None:
                text = pc.if_else(doubtful, "?", text)
            ungrouped = pc.replace_substring(text, mark, "")
            text = pc.if_else(grouped if meaning == "thousands" else grouped & ~doubtful, ungrouped, text)
    return pc.replace_substring(text, ",", ".")


def sample_numbers(cells: list[str]) -> Floats:
    """The first cells of a column, for telling what kind of column it is."""
    return to_numbers(texts(cells), Marks("decimal", "decimal"))[0]
