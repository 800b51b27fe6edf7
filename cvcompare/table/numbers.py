"""Numbers as people and spreadsheets spell them, a column at a time."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvcompare._util.arrays import Array, Ints
from cvcompare.table.labels import (
    SPACES,
    Text,
    as_text,
    cast,
    edge,
    holds,
    matching,
    replaced,
    texts,
    to_labels,
    trimmed,
)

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
_FRACTION = re.compile(r"[.,]\d*[1-9]|%|\de-")
_NO_WORDS = texts([])
_SAMPLE = 5000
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


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column of numbers, and the few cells of it that are something else."""

    values: Array
    word_lines: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    words: Text = field(default_factory=lambda: _NO_WORDS)
    has_percent: bool = False

    def words_on(self, lines: Ints | slice) -> tuple[Ints, Text]:
        """The places among these lines that hold words, and the words."""
        if not len(self.word_lines):
            return self.word_lines, self.words
        if isinstance(lines, slice):
            count = np.searchsorted(self.word_lines, len(self.values[lines]))
            return self.word_lines[:count], self.words[:count]
        is_word = np.zeros(len(self.values), bool)
        is_word[self.word_lines] = True
        places = np.flatnonzero(is_word[lines])
        return places, self.words.take(np.searchsorted(self.word_lines, lines[places]))


def looks_numeric(cell: str) -> bool:
    """Whether it is a number in any spelling, or true or false."""
    return len(cell) < 400 and bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Empty, or one of the words that programs write for a missing or infinite value."""
    return bool(_MISSING.fullmatch(cell.strip(SPACES)))


def is_ambiguous(cell: str) -> bool:
    """Whether its mark could be for decimals or for thousands."""
    return bool(re.match(rf"{_START}[.,]\d{{3}}$", cell.strip(_DECORATION + "%")))


def has_fraction(cells: list[str]) -> bool:
    """Whether these first cells of a column are mostly numbers, and one of them plainly no label."""
    shown = cells[:40]
    if not any(map(looks_numeric, filter(_FRACTION.search, shown))):
        return False
    return 2 * sum(looks_numeric(cell) or is_missing(cell) for cell in shown) > len(shown)


def count_numbers(text: Text) -> tuple[int, int]:
    """How many of the cells are numbers, and how many are words. Of a long column, a sample is counted."""
    sample = (
        text if len(text) <= _SAMPLE else text.take(np.linspace(0, len(text) - 1, _SAMPLE).astype(np.int64))
    )
    filled = [cell for cell in sample.to_pylist() if not is_missing(cell)]
    numbers = sum(map(looks_numeric, filled))
    return numbers, len(filled) - numbers


def to_whole_numbers(column: Any) -> Numbers:
    """Labels that are mostly plain whole numbers. Any other label, an empty one too, is kept as a word."""
    cells = to_labels(column)
    if isinstance(cells, np.ndarray):
        return Numbers(cells)
    is_whole = matching(cells, r"^(0|-?[1-9]\d{0,17})$")
    words = np.flatnonzero(~is_whole)
    return Numbers(to_labels(pc.if_else(is_whole, cells, "0")), words, cells.take(words))


def to_numbers(column: Any, marks: Marks) -> Numbers:
    """A cell that is no number is NaN and, unless it is empty, is kept as a word."""
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return Numbers(np.asarray(column.cast(pa.float64(), safe=False)))
    cells = as_text(column)
    if marks.point == "decimal" and (values := cast(cells, pa.float64())) is not None:
        return Numbers(values)
    has_decimal_commas = marks.comma == "decimal" and not holds(cells, ".")
    if has_decimal_commas and (values := cast(replaced(cells, ",", "."), pa.float64())) is not None:
        return Numbers(values)
    text = pc.utf8_normalize(cells, "NFKC") if holds(cells, "．０１２３４５６７８９") else cells
    text = pc.utf8_trim(trimmed(text), _DECORATION)
    for characters, pattern, replacement in _REWRITINGS:
        if holds(text, characters):
            text = pc.replace_substring_regex(text, pattern, replacement)
    text = _with_decimal_point(text, marks)
    if (values := cast(text, pa.float64())) is not None:
        return Numbers(values, has_percent=holds(cells, "%"))
    values = np.asarray(pc.if_else(matching(text, _PLAIN), text, "nan").cast(pa.float64()))
    words = np.flatnonzero(np.isnan(values) & (edge(cells) > 0))
    return Numbers(values, words, cells.take(words), holds(cells, "%"))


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
    return replaced(text, ",", ".")
