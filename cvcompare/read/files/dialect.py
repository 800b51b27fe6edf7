"""The dialect of delimited text: its separator, its header, and where the data starts."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice

from cvcompare.errors import Choice, InputError
from cvcompare.read import vocabulary
from cvcompare.read.files.delimited import Dialect, read_delimited
from cvcompare.read.files.header import Header, Hints, find_header, is_comment
from cvcompare.read.files.labels import to_text
from cvcompare.read.files.numbers import is_missing, looks_numeric
from cvcompare.read.files.opened import Opened, from_columns, head_lines, no_data
from cvcompare.read.files.text import Record, TextFile, from_utf8, split_records
from cvcompare.read.files.unpack import LONGEST_LINE, line_too_long
from cvcompare.read.names import is_known

_TRIAL_RECORDS = 60
_MOST_DOUBTFUL = 20  # Among more values, two would share their whole part.
_QUOTED_CELL = re.compile(r'(?<![^,;|\t\r\n])"(?:[^"]++|"")*+"')


@dataclass(frozen=True)
class Separator:
    name: str
    mark: str
    rewrite: Callable[[str], str] = str  # Makes plain delimited text of it, line by line.


def _from_markdown(text: str) -> str:
    text = re.sub(r"(?m)^ *\|[-:| ]*-[-:| ]*\r?$|^ *\||\| *(?=\r?$)", "", text)
    return re.sub(r"(?<!\\)\|", "\t", text).replace("\\|", "|")


def _squeezed(run: str, mark: str) -> Callable[[str], str]:
    return lambda text: re.sub(run, mark, re.sub(r"(?m)^ +| +(?=\r?$)", "", text))


COMMAS, ONE_COLUMN = Separator("commas", ","), Separator("one column", "\x1f")
_MARKDOWN = Separator("a Markdown table", "\t", _from_markdown)
_MARKS = [Separator("tabs", "\t"), Separator("semicolons", ";"), Separator("bars", "|"), COMMAS]
_SPACES = [  # Each with the sign that makes it worth a try.
    (": ", Separator("colons", ":")),
    (" ", Separator("spaces", " ", _squeezed(" +", " "))),
    ("  ", Separator("aligned columns", "\t", _squeezed("  +", "\t"))),
]


@dataclass(frozen=True)
class _Trial:
    separator: Separator
    records: list[Record]
    header: Header

    @property
    def data(self) -> list[Record]:
        return [record for record in self.records[self.header.data_start :] if not is_comment(record)]

    @property
    def merit(self) -> tuple[bool, int, bool, bool, int]:
        """A header that every line fits decides. Then its names do, the numbers, and the lines that fit."""
        names, shape = self.header.names, self.header.shape
        if shape.width == 1:
            return False, 0 if self.separator is ONE_COLUMN else -1, bool(shape.numeric), names is not None, 0
        known = sum(map(is_known, names[:_TRIAL_RECORDS])) if names and len(names) > 1 else 0
        fitting = sum(len(record.cells) == shape.width for record in self.records)
        is_regular = known > 0 and self.header.data_start == 1 and fitting == len(self.records)
        return is_regular, known, bool(shape.numeric), names is not None, fitting


def read_text(text: TextFile, hints: Hints, stack: ExitStack) -> Opened:
    """Try each likely separator on the first lines, and open the text with the best."""
    start = text.head()
    trial = _best_trial(start, text, hints)
    separator, header = trial.separator, trial.header
    if separator.rewrite is not str:
        text = from_utf8(separator.rewrite(text.whole().decode()).encode(), text.label)
        start = separator.rewrite(start)
    offset = trial.records[header.data_start - 1].end if header.data_start else 0
    names = header.names or [""] * header.shape.width
    head = _head(start[offset:], separator, names)
    if not head:
        raise line_too_long(text.label) if text.longest_line > LONGEST_LINE else no_data(text.label)
    description = "a workbook" if text.workbook else separator.name
    is_one_line = header.names is None and len(head) == 1 < len(names)
    if is_one_line and (hints.id_list or looks_numeric(head[0][0])):
        cells = head[0] if head[0][-1] else head[0][:-1]
        return from_columns(text.label, [""], [cells], "one line of values", to_text)
    first_byte = len(start[:offset].encode())
    dialect = Dialect(description, separator.mark, first_byte, names, bool(header.names), header.shape.width)
    return replace(read_delimited(text, dialect, head, stack), skipped=header.like_data)


def _head(text: str, separator: Separator, names: list[str]) -> list[list[str]]:
    """The cells of the first lines of data."""
    lines = islice(_records(text, separator), head_lines(len(names)))
    below = [record for record in lines if record.cells != names]
    as_wide = [record.cells for record in below if len(record.cells) == len(names) > 1]
    return [record.cells for record in below if not is_comment(record)] or as_wide


def _records(text: str, separator: Separator) -> Iterator[Record]:
    """Those with something in them."""
    return filter(_is_filled, split_records(text, separator.mark))


def _is_filled(record: Record) -> bool:
    return not all(vocabulary.DECORATION.fullmatch(cell[:1000]) for cell in filter(None, record.cells))


def _best_trial(start: str, text: TextFile, hints: Hints) -> _Trial:
    trials = []
    start = re.sub(r"(?m)^(Name: .*)?dtype: \w+\s*\Z", "", start)  # pandas closes a printed Series so.
    for separator in [COMMAS] if text.workbook else _candidates(start, hints):
        records = list(islice(_records(separator.rewrite(start), separator), _TRIAL_RECORDS))
        if not all(map(is_comment, records)):
            trials.append(_Trial(separator, records, find_header(records, separator.mark, hints)))
    if not trials:
        raise no_data(text.label)
    best = max(trials, key=lambda trial: trial.merit)
    whole_lines = trials[-1]
    if best.separator is COMMAS and not text.workbook and whole_lines.separator is ONE_COLUMN:
        return whole_lines if _has_decimal_commas(best, text.label, hints) else best
    return best


def _candidates(start: str, hints: Hints) -> list[Separator]:
    """Where two do as well, the first is taken."""
    bare = _QUOTED_CELL.sub('""', start)  # A cell may hold a table of its own.
    lines = list(filter(None, (line[:4000].strip() for line in bare.splitlines()[:_TRIAL_RECORDS])))
    head = "\n".join(lines)
    if len(re.findall(r"(?m)^\|", head)) > 1:
        return [_MARKDOWN, *(each for each in _MARKS if each.mark in bare and each.mark != "|")]
    spaced = [] if hints.id_list or 2 * sum(map(_could_be_spaced, lines)) <= len(lines) else _SPACES
    found = [each for each in _MARKS if each.mark in bare]
    return [*found, *(separator for sign, separator in spaced if sign in head), ONE_COLUMN]


def _could_be_spaced(line: str) -> bool:
    bare = re.sub(r'"[^"]*"', "", line)
    with_commas = (word for word in bare.split() if "," in word)
    return not re.search(r"[\t;|]", bare) and all(
        looks_numeric(word) and word[-1] != "," for word in with_commas
    )


def _has_decimal_commas(trial: _Trial, label: str, hints: Hints) -> bool:
    """Whether `4,25` is one number and not two cells, where no header names two."""
    data, named = trial.data, sum(map(bool, trial.header.names or ()))
    are_numbers = all(looks_numeric(record.text) or is_missing(record.text) for record in data)
    if named > 1 or len(data) < 2 or not are_numbers:
        return False
    if named:
        return "," not in trial.records[trial.header.data_start - 1].text
    firsts = [record.cells[0] for record in data]
    if hints.decimal or set(firsts) <= {"0", "-0"}:
        return hints.decimal != "."
    if not all(re.fullmatch(r"-?\d{1,18},\d+", record.text) for record in data):
        return False
    if _are_ids(list(map(int, firsts)), {record.cells[1] for record in data}):
        return False
    raise InputError(
        f"In {label}, {data[0].text!r} may be one number with a decimal comma, or an id and a value.",
        choices=[
            Choice("each line is one number", ["--decimal", ","]),
            Choice("each line is an id and a value", ["--decimal", "."]),
        ],
    )


def _are_ids(firsts: list[int], seconds: set[str]) -> bool:
    """Whether the whole numbers before the commas count up, or are too many to differ by chance."""
    if len(set(firsts)) < len(firsts):
        return False
    counts_up = max(firsts) - min(firsts) == len(firsts) - 1 and (min(firsts) in (0, 1) or len(firsts) > 4)
    return counts_up or seconds <= {"0", "1"} or len(firsts) > _MOST_DOUBTFUL
