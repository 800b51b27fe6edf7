"""The records of delimited text that are no data: empty ones, rules, notes, and the header met again."""

from collections.abc import Sequence

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import is_summary
from cvcompare.table import Column, Table, labels
from cvcompare.table.numbers import has_fraction, looks_numeric
from cvcompare.table.source import no_data

_MOST_NOTES = 100_000


def skip_notes(draft: Draft, read: list[Column]) -> None:
    """Only a comment, or a record with no number, can be one. `read` are the columns at hand."""
    table = draft.table
    places = _suspects(table, read) if table.source.separator else np.empty(0, np.intp)
    if not len(places):
        return
    if not all(map(any, _records(table, read, places))):  # A record is empty only if every cell is.
        table.prefetch(read := table.columns)
    records = _records(table, read, places)
    data = table.without(places)
    if not len(data):
        data = table.take(np.flatnonzero([sum(map(bool, cells)) > 1 for cells in records]))
    first_line, last_line = data.places[[0, -1]].tolist() if len(data) else (-1, -1)
    first_column, skipped = _FirstColumn(data), []
    for place, cells in zip(places.tolist(), records, strict=True):
        if len(cells) == 1 and not cells[0] and first_line < place < last_line:
            continue  # In a single column, an empty line between two values may be a missing one.
        if _is_filler(cells, read):
            skipped.append(place)
        elif first_column.is_note(cells):
            skipped.append(place)
            draft.skipped.append(" ".join(filter(None, cells)))
            is_like_data = vocabulary.FAILURE.match(cells[0]) or vocabulary.SPLIT_LABEL.match(cells[0])
            if not cells[0].startswith("#") and (place < last_line or is_like_data):
                draft.doubtful.append(cells[0])
        elif cells[0].startswith("# "):
            draft.commented.append(cells[0])
    draft.table = table.without(np.array(skipped, np.intp))
    if not len(draft.table):
        raise no_data(draft.label)


def _suspects(table: Table, read: list[Column]) -> Ints:
    is_all_text = not any(looks_numeric(column.head[0]) for column in read)
    places = table.places if is_all_text and len(table) > _MOST_NOTES else table.lines_without_numbers(read)
    if len(places) > _MOST_NOTES:  # Most of these lines are data.
        places = places[labels.among(table.labels(read[-1]), ["", read[-1].header])[places]]
    comments = table.lines_starting(read[0], "# ")
    is_a_habit = len(comments) > min(_MOST_NOTES, len(table) / 2)  # Then that is how its names are written.
    return places if is_a_habit else np.union1d(places, comments)


def _records(table: Table, columns: list[Column], places: Ints) -> list[tuple[str, ...]]:
    return list(zip(*(table.cells(column, places) for column in columns), strict=True))


def _is_filler(cells: Sequence[str], columns: list[Column]) -> bool:
    """Whether it is empty, a rule such as ---, or the header again."""
    is_header = [cell.strip("*`'") for cell in cells] == [column.header for column in columns]
    return is_header or all(not cell or vocabulary.DECORATION.fullmatch(cell) for cell in cells)


class _FirstColumn:
    """Says whether a record could be a line of data that has only its first cell filled."""

    def __init__(self, data: Table) -> None:
        cells = data.cells(data.columns[0], np.arange(min(len(data), 200)))
        numbered = [cell for cell in cells if looks_numeric(cell) or vocabulary.SPLIT_LABEL.fullmatch(cell)]
        self._is_alone = len(data.columns) == 1
        self._is_numbered = 2 * len(numbered) > len(cells)
        self._is_prose = any(vocabulary.NOTE.match(cell) for cell in cells)
        self._holds_values = has_fraction(data.columns[0].head)

    def is_note(self, cells: Sequence[str]) -> bool:
        first = cells[0]
        if first.startswith("#") and self._is_numbered and not first[1:2].isupper():
            return True  # A comment, which may hold the separator. #N/A is a missing value.
        if any(cells[1:]) or self._is_alone or vocabulary.SPLIT_LABEL.fullmatch(first):
            return False
        if self._is_numbered and not self._holds_values:
            return not is_summary(first)
        return bool(vocabulary.NOTE.match(first)) and not self._is_prose


def skip_shared_gaps(drafts: Sequence[Draft]) -> None:
    """In single columns, an empty line is a missing value unless every file has it there."""
    if not all(len(draft.columns) == 1 and draft.table.source.separator for draft in drafts):
        return
    gaps = [draft.table.empty_lines(draft.columns[0]) for draft in drafts]
    if all(np.array_equal(own, gaps[0]) for own in gaps):
        for draft in drafts:
            draft.table = draft.table.without(gaps[0])
