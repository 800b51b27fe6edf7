"""Which records are no data: empty ones, notes, repeated headers, summaries, and those --where leaves out."""

import re
from collections.abc import Sequence

import numpy as np

from cvcompare.arrays import Ints
from cvcompare.errors import InputError
from cvcompare.options import ReadOptions
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find
from cvcompare.plan.lines.summaries import summaries_only
from cvcompare.plan.names import is_summary
from cvcompare.plan.vocabulary import KEY_KINDS, Kind
from cvcompare.table import Column, Table, labels
from cvcompare.table.numbers import looks_numeric
from cvcompare.table.source import no_data
from cvcompare.text import flag, listing, shortened

_NUMBERED = rf"(?i)^(-?\d+\w?|{vocabulary.SPLIT_LABEL.pattern})$"
_MOST_NOTES = 100_000


def skip_notes(draft: Draft) -> None:
    """Leave out the records of delimited text that are empty, a rule, the header again, or a note."""
    table = draft.table
    if not table.source.separator:
        return
    read = [column for column in table.columns if table.store.has(column)]
    places = _lines_without_numbers(table, read)
    if not len(places):
        return
    if not all(map(any, zip(*(table.cells(column, places) for column in read), strict=True))):
        table.prefetch(read := table.columns)  # Only a record that is empty throughout is skipped as empty.
    records = list(zip(*(table.cells(column, places) for column in read), strict=True))
    rest = table.without(places)
    if not len(rest):
        rest = table.take(np.flatnonzero([sum(map(bool, cells)) > 1 for cells in records]))
    first_data, last_data = rest.places[[0, -1]].tolist() if len(rest) else (-1, -1)
    header, skipped = tuple(column.header for column in read), []
    first = _FirstColumn(rest, read[0])
    for place, cells in zip(places.tolist(), records, strict=True):
        is_repeat = any(header) and tuple(cell.strip("*`'") for cell in cells) == header
        if not any(cells):
            # In a single column, an empty line between two values may be a missing one.
            if len(read) > 1 or not first_data < place < last_data:
                skipped.append(place)
        elif is_repeat or all(not cell or vocabulary.DECORATION.fullmatch(cell) for cell in cells):
            skipped.append(place)
        elif first.is_note(cells):
            skipped.append(place)
            draft.skipped.append(" ".join(filter(None, cells)))
            is_like_data = vocabulary.FAILURE.match(cells[0]) or vocabulary.SPLIT_LABEL.match(cells[0])
            if not cells[0].startswith("#") and (place < last_data or is_like_data):
                draft.doubtful.append(cells[0])
    draft.table = table.without(np.array(skipped, np.intp))
    if not len(draft.table):
        raise no_data(draft.label)


def _lines_without_numbers(table: Table, read: list[Column]) -> Ints:
    """Only these can be notes."""
    places = table.lines_without_numbers(read)
    if len(places) > _MOST_NOTES:  # A long table of text, in which most lines are data.
        last = table.take(places).labels(read[-1])
        places = places[labels.among(last, ["", read[-1].header])]
    return places


class _FirstColumn:
    """Says whether a record could be a line of data that has only its first cell filled."""

    def __init__(self, data: Table, column: Column) -> None:
        self._is_alone = len(data.columns) == 1
        cells = data.cells(column, np.arange(min(len(data), 200)))
        numbered = [cell for cell in cells if looks_numeric(cell) or vocabulary.SPLIT_LABEL.fullmatch(cell)]
        self._is_numbered = 2 * len(numbered) > len(cells)
        self._is_prose = any(vocabulary.NOTE.match(cell) for cell in cells)
        self._holds_values = data.store.has_numbers(column) or self._is_alone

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
    gaps = [_empty_lines(draft.table) for draft in drafts]
    if all(np.array_equal(own, gaps[0]) for own in gaps):
        for draft in drafts:
            draft.table = draft.table.without(gaps[0])


def _empty_lines(table: Table) -> Ints:
    column = table.columns[0]
    if not table.store.has_numbers(column):
        return labels.blank(table.labels(column))
    return np.setdiff1d(np.flatnonzero(np.isnan(table.numbers(column))), table.words(column)[0])


def skip_numbered_summaries(draft: Draft, options: ReadOptions) -> None:
    """Among numbered splits or ids, a line called Mean or Std is a summary. Any other word is in doubt."""
    for column in _numbering_columns(draft, options):
        table = draft.table
        if table.store.has_numbers(column) or not table.store.has(column):
            continue
        if not any(re.match(_NUMBERED, cell) for cell in column.head):
            names_splits = options.per_split and draft.kinds[column] in (Kind.FOLD, Kind.INDEX)
            if names_splits and len(table) < 20 and all(map(is_summary, table.distinct(column))):
                raise summaries_only(draft.label)
            continue
        odd = table.lines_without_numbers([column])
        odd = odd[~labels.matching(labels.as_text(table.take(odd).labels(column)), _NUMBERED)]
        kinds = table.take(odd).distinct(column)
        others = [label for label in kinds[:1000] if label and not is_summary(label)]
        if len(kinds) > 1000 or (others and len(others) >= table.without(odd).count_distinct(column)):
            continue
        if others and options.per_split and draft.kinds[column] is Kind.FOLD and column not in draft.flags:
            raise InputError(
                f"{draft.label} has {shortened(others[0])!r} among the numbered splits of {column.name}. It "
                "may be a split or a summary.",
                "If it is a summary, remove the line or call it Mean. If it is a split, pass "
                f"{flag('--role', column.name, 'split')}.",
            )
        _skip_summary_lines(draft, column, odd)


def _numbering_columns(draft: Draft, options: ReadOptions) -> list[Column]:
    keys = draft.of_kind(*KEY_KINDS)
    if not draft.table.source.has_header:
        keys += [column for column in draft.free if column.place == 0]
    if options.per_split:
        return keys
    # A row that has an id is no summary, even if its product is called Max or its fold "all".
    named = [column for column in keys if draft.kinds[column] is not Kind.INDEX]
    finest = draft.of_kind(Kind.ID) or sorted(named, key=lambda column: -len(set(column.head)))[:1]
    return [column for column in keys if column in finest or column not in named]


def _skip_summary_lines(draft: Draft, column: Column, odd: Ints) -> None:
    """A line with no number of its own may say Mean in another column."""
    table = draft.table
    names = table.cells(column, odd)
    if not all(names):
        for other in (each for each in table.columns if table.store.has(each) and each is not column):
            names = [
                name or (cell if is_summary(cell) else "")
                for name, cell in zip(names, table.cells(other, odd), strict=True)
            ]
    are_summaries = np.array([is_summary(name) for name in names], bool)
    draft.summaries += dict.fromkeys(name for name, found in zip(names, are_summaries, strict=True) if found)
    draft.table = table.without(odd[are_summaries])


def apply_where(draft: Draft, options: ReadOptions) -> None:
    """Keep the matching lines. Values for one column are alternatives."""
    for name in dict(options.where):
        column = find(draft.columns, name, draft.label)
        if column is None or column in draft.submitted:
            continue
        cells, values = draft.table.labels(column), [value for other, value in options.where if other == name]
        for value in values:
            if not labels.among(cells, [value]).any():
                raise InputError(
                    f"No line of {draft.label} has {column.name}={value}.",
                    f"Give --where one of {listing(labels.coded(cells)[1], 12, last='or')}.",
                )
        draft.unfiltered = draft.unfiltered or draft.table
        draft.table = draft.table.take(np.flatnonzero(labels.among(cells, values)))
        if draft.kinds[column] in (Kind.FREE, Kind.SIZE) and column not in draft.flags:
            draft.kinds[column] = Kind.CONTEXT


def refuse_mixed_stages(draft: Draft) -> None:
    for column in draft.of_kind(Kind.STAGE):
        stages = draft.table.distinct(column)
        held_out = [stage for stage in stages if not vocabulary.TRAIN_STAGE.fullmatch(stage)]
        held_out.sort(key=lambda stage: not vocabulary.TEST_STAGE.fullmatch(stage))
        if 0 < len(held_out) < len(stages):
            raise InputError(
                f"{draft.label} mixes training lines with held-out ones: {column.name} is {listing(stages)}.",
                f"Keep one kind, as in {flag('--where', column.name, held_out[0])}.",
            )
