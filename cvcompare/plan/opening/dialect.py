"""The dialect of delimited text: its separator, its header, and where the data starts."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice

from cvcompare.errors import InputError
from cvcompare.files.delimited import Dialect, read_delimited
from cvcompare.files.text import Record, TextFile, from_utf8, split_records
from cvcompare.files.unpack import LONGEST_LINE, line_too_long
from cvcompare.plan import vocabulary
from cvcompare.plan.names import is_known
from cvcompare.plan.opening.header import Header, Hints, find_header, is_comment
from cvcompare.table.labels import texts
from cvcompare.table.numbers import is_missing, looks_numeric
from cvcompare.table.source import HEAD_LINES, TableSource, from_columns, head_lines, no_data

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
_SPACES = {
    ": ": Separator("colons", ":"),
    " ": Separator("spaces", " ", _squeezed(" +", " ")),
    "  ": Separator("aligned columns", "\t", _squeezed("  +", "\t")),
}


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
        names, width = self.header.names, self.header.shape.width
        if width == 1 and self.separator is not ONE_COLUMN:
            return False, -1, False, False, 0
        known = sum(map(is_known, names[:_TRIAL_RECORDS])) if names and len(names) > 1 else 0
        fitting = sum(len(record.cells) == width for record in self.records) if width > 1 else 0
        is_regular = known > 0 and self.header.data_start == 1 and fitting == len(self.records)
        return is_regular, known, bool(self.header.shape.numeric), names is not None, fitting


def read_text(text: TextFile, hints: Hints, stack: ExitStack) -> tuple[TableSource, list[str]]:
    """The table, and any lines above its header that could be data."""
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
        return from_columns(text.label, [""], [texts(cells)], "one line of values"), []
    dialect = Dialect(
        description,
        separator.mark,
        len(start[:offset].encode()),
        names,
        header.names is not None,
        header.shape.width,
        vocabulary.NOTE,
    )
    return read_delimited(text, dialect, head, stack), header.like_data


def _head(text: str, separator: Separator, names: list[str]) -> list[list[str]]:
    """The cells of the first lines of data."""
    lines = islice(_records(text, separator), head_lines(len(names)))
    below = [record for record in lines if record.cells != names]
    as_wide = [record.cells for record in below if len(record.cells) == len(names) > 1]
    return [record.cells for record in below if not is_comment(record)] or as_wide


def _records(text: str, separator: Separator) -> "islice[Record]":
    """Those with something in them."""
    records = split_records(text, separator.mark)
    filled = (each for each in records if any(each.cells) and not all(map(_is_decoration, each.cells)))
    return islice(filled, HEAD_LINES + _TRIAL_RECORDS)


def _is_decoration(cell: str) -> bool:
    return not cell or (len(cell) < 1000 and bool(vocabulary.DECORATION.fullmatch(cell)))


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
    lines = [line[:4000] for line in bare.splitlines()[:_TRIAL_RECORDS] if line.strip()]
    found = [separator for separator in _MARKS if separator.mark in bare]
    if sum(line.lstrip().startswith("|") for line in lines) > 1:
        return [_MARKDOWN, *(separator for separator in found if separator.mark != "|")]
    if not hints.id_list and 2 * sum(map(_could_be_spaced, lines)) > len(lines):
        found += [
            separator for sign, separator in _SPACES.items() if any(sign in line.strip() for line in lines)
        ]
    return [*found, ONE_COLUMN]


def _could_be_spaced(line: str) -> bool:
    bare = re.sub(r'"[^"]*"', "", line)
    with_commas = (word for word in bare.split() if "," in word)
    return not re.search(r"[\t;|]", bare) and all(
        looks_numeric(word) and word[-1] != "," for word in with_commas
    )


def _has_decimal_commas(trial: _Trial, label: str, hints: Hints) -> bool:
    """Whether `4,25` is one number and not two cells, where no header names two."""
    data, named = trial.data, sum(map(bool, trial.header.names or ()))
    if named > 1 or len(data) < 2 or not all(looks_numeric(r.text) or is_missing(r.text) for r in data):
        return False
    if named:
        return "," not in trial.records[trial.header.data_start - 1].text
    firsts = [record.cells[0] for record in data]
    if hints.decimal or set(firsts) <= {"0", "-0"}:
        return hints.decimal != "."
    if not all(re.fullmatch(r"-?\d{1,18},\d+", record.text) for record in data):
        return False
    ids, values = list(map(int, firsts)), {record.cells[1] for record in data}
    low = min(ids)
    counts_up = sorted(ids) == list(range(low, low + len(ids))) and (low in (0, 1) or len(ids) > 4)
    if counts_up or (len(set(ids)) == len(ids) and (values <= {"0", "1"} or len(ids) > _MOST_DOUBTFUL)):
        return False
    raise InputError(
        f"In {label}, {data[0].text!r} may be one number with a decimal comma, or an id and a value.",
        "Pass --decimal , for the first, or --decimal . for the second.",
    )
