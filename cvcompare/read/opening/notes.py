"""The records of delimited text that are no data: empty ones, rules, notes, and the header met again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cvcompare._util.arrays import Ints, Mask
from cvcompare.read import cells, vocabulary
from cvcompare.read.files.labels import has_any
from cvcompare.read.files.numbers import has_fraction, looks_numeric
from cvcompare.read.files.opened import no_data
from cvcompare.read.names import is_summary
from cvcompare.read.sheet import Sheet, is_nameless
from cvcompare.read.vocabulary import EMPTY_LINE

_MOST_NOTES = 100_000  # Where there would be more, that is how the data is written.
_STARTS_AS_FILLER = r"$|[-=+:|`*]|Name: |dtype: "


def without_notes(sheet: Sheet) -> Sheet:
    """Only a comment, or a record with nothing after its first cell, can be a note."""
    suspects = _suspects(sheet) if sheet.plan.separator else np.empty(0, int)
    if not len(suspects):
        return sheet
    records = zip(*(cells.as_strings(sheet[column].iloc[suspects]) for column in sheet.columns), strict=True)
    data = np.delete(np.arange(len(sheet)), suspects)
    first_column, skipped = _FirstColumn.of(sheet, data), []
    start, end = data[[0, -1]] if len(data) else (-1, -1)
    for line, record in zip(suspects, records, strict=True):
        if record[0] == EMPTY_LINE and start < line < end:
            continue  # In a single column, an empty line between two values may be a missing one.
        if _is_filler(record, sheet.columns):
            skipped.append(line)
        elif first_column.is_note(record):
            skipped.append(line)
            _record_note(sheet, record, is_among_data=line < end)
        elif record[0].startswith("# "):
            sheet.plan.commented.append(record[0])
    if len(skipped) == len(sheet):
        raise no_data(sheet.label)
    return sheet.drop(skipped)


def _suspects(sheet: Sheet) -> Ints:
    first, *others = sheet.columns
    # Text is the slowest to search, so it comes last, when few lines are left.
    quickest, *rest = sorted(others or [first], key=sheet.is_string)
    lines = np.flatnonzero(_say_nothing(sheet[quickest]))
    for column in rest if len(lines) else ():
        lines = lines[_say_nothing(sheet[column].iloc[lines])]
    if len(lines) > _MOST_NOTES:
        lines = lines[_say_nothing(sheet[first].iloc[lines])]
    if not sheet.is_string(first) or not has_any(cells.as_array(sheet[first]), "#"):
        return lines
    comments = np.flatnonzero(cells.matching(sheet[first], "# "))
    return lines if len(comments) > min(_MOST_NOTES, len(sheet) / 2) else np.union1d(lines, comments)


def _say_nothing(own: pd.Series) -> Mask:
    """Whether each cell is empty, part of a rule, or the column's name again."""
    if not cells.is_string(own):
        return cells.are_blank(own)
    is_filler = cells.matching(own, rf"(?:{_STARTS_AS_FILLER})\D*(\d\d)?$|#")
    return is_filler | cells.among(own, [str(own.name), EMPTY_LINE])


def _is_filler(record: Sequence[str], columns: list[str]) -> bool:
    """Whether it is empty, a rule such as ---, or the header again."""
    header = ["" if is_nameless(column) else column for column in columns]
    is_header = [cell.strip("*`'") for cell in record] == header
    is_a_rule = any(record) and all(map(vocabulary.DECORATION.fullmatch, filter(None, record)))
    return is_header or is_a_rule or record[0] == EMPTY_LINE


def _record_note(sheet: Sheet, record: Sequence[str], *, is_among_data: bool) -> None:
    first = record[0]
    sheet.plan.skipped.append(" ".join(filter(None, record)))
    is_like_data = is_among_data or vocabulary.FAILURE.match(first) or vocabulary.SPLIT_LABEL.match(first)
    if is_like_data and not first.startswith("#"):
        sheet.plan.doubtful.append(first)


@dataclass(frozen=True)
class _FirstColumn:
    """Says whether a record could be a line of data that has only its first cell filled."""

    is_alone: bool
    is_numbered: bool
    is_prose: bool
    holds_values: bool

    @staticmethod
    def of(sheet: Sheet, data: Ints) -> _FirstColumn:
        head = cells.as_strings(sheet[sheet.columns[0]].iloc[data[: cells.GLANCE]])
        numbered = sum(map(looks_numeric, head)) + sum(map(bool, map(vocabulary.SPLIT_LABEL.fullmatch, head)))
        is_prose = any(map(vocabulary.NOTE.match, head))
        return _FirstColumn(len(sheet.plan.head) == 1, 2 * numbered > len(head), is_prose, has_fraction(head))

    def is_note(self, record: Sequence[str]) -> bool:
        first = record[0]
        if first.startswith("#") and self.is_numbered and not first[1:2].isupper():
            return True  # A comment, which may hold the separator. #N/A is a missing value.
        if (
            not first
            or any(record[1:])
            or self.is_alone
            or looks_numeric(first)
            or vocabulary.SPLIT_LABEL.fullmatch(first)
        ):
            return False
        if self.is_numbered and not self.holds_values:
            return not is_summary(first)
        return bool(vocabulary.NOTE.match(first)) and not self.is_prose


def without_shared_gaps(sheets: Sequence[Sheet]) -> list[Sheet]:
    """In single columns, an empty line is a missing value unless every file has it there."""
    if not all(len(sheet.plan.head) == 1 and sheet.plan.separator for sheet in sheets):
        return list(sheets)
    gaps = [np.flatnonzero(cells.among(sheet[sheet.columns[0]], [EMPTY_LINE])) for sheet in sheets]
    if not all(np.array_equal(own, gaps[0]) for own in gaps):
        return list(sheets)
    return [sheet.drop(gaps[0]) for sheet in sheets]
