"""Lines of means, spreads and totals. Each has a summary's name, and stands among numbers or adds up."""

from itertools import filterfalse

import numpy as np

from cvcompare._util.arrays import Ints, adds_up
from cvcompare._util.text import shortened
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells, vocabulary
from cvcompare.read.files.numbers import has_fraction
from cvcompare.read.names import is_summary
from cvcompare.read.questions import as_role, question, summaries_only
from cvcompare.read.sheet import Sheet, among, unique, without
from cvcompare.read.vocabulary import KEY_KINDS, Kind

_CLOSING_LINES = 12
_MOST_SUMMARIES = 100_000  # A few for each model.


def without_numbered_summaries(sheet: Sheet, options: Options) -> Sheet:
    """Among numbered splits or ids, a line called Mean or Std is a summary. Any other word is in doubt."""
    for column in _numbering_columns(sheet, options):
        names_splits = options.per_split and sheet.kinds[column] in (Kind.FOLD, Kind.INDEX)
        head = sheet.first_cells(column, cells.GLANCE)
        if names_splits and len(sheet) < 20 and all(map(is_summary, head)):
            raise summaries_only(sheet)
        if any(map(vocabulary.NUMBERED.fullmatch, head)):
            sheet = _without_summaries_in(sheet, column, options)
    return sheet


def _numbering_columns(sheet: Sheet, options: Options) -> list[str]:
    """Those that may number the lines, and have a word or a gap in them."""
    keys = sheet.of_kind(*KEY_KINDS)
    if not sheet.plan.has_header:
        keys += without(sheet.columns[:1], keys)
    if not options.per_split:
        # A row that has an id is no summary, even if its product is called Max or its fold "all".
        named = without(keys, sheet.of_kind(Kind.INDEX))
        named.sort(key=lambda column: -len(set(sheet.plan.head[column])))
        keys = without(keys, without(named, sheet.of_kind(Kind.ID) or named[:1]))
    return without(filter(sheet.is_string, keys), sheet.having(_starts_with_fractions, keys))


def _starts_with_fractions(sheet: Sheet, column: str) -> bool:
    return has_fraction(sheet.plan.head[column])


def _without_summaries_in(sheet: Sheet, column: str, options: Options) -> Sheet:
    odd = np.flatnonzero(~sheet[column].str.isdecimal().to_numpy(bool))
    odd = odd[~cells.matching(sheet[column].iloc[odd], f"(?:{vocabulary.NUMBERED.pattern})$")]
    if not 0 < len(odd) <= _MOST_SUMMARIES:
        return sheet
    labels = cells.as_strings(sheet[column].iloc[odd])
    others = unique(filterfalse(is_summary, filter(None, labels)))
    if others and len(others) >= sheet.count(column) - len(set(labels)):
        return sheet  # Most of its labels are words.
    if others and options.per_split and sheet.kinds[column] is Kind.FOLD and column not in sheet.flags:
        raise _split_or_summary(sheet, column, others[0])
    names = _summary_names(sheet, odd, labels)
    sheet.plan.summaries += filter(None, names)
    return sheet.drop(odd[np.flatnonzero(list(map(bool, names)))])


def _summary_names(sheet: Sheet, lines: Ints, labels: list[str]) -> list[str]:
    """Empty for a line that is no summary. One with no label may say Mean in another column."""
    columns = [] if all(labels) else without(sheet.columns, sheet.of_kind(Kind.STATUS, Kind.REMARK))
    records = zip(labels, *(cells.as_strings(sheet[column].iloc[lines]) for column in columns), strict=True)
    return [next(filter(is_summary, [label] if label else rest), "") for label, *rest in records]


def without_totals(sheet: Sheet, options: Options) -> Sheet:
    """Among names, a line called Total or SE is a summary only if it really sums up the others."""
    start = 0 if options.per_split and len(sheet) < _MOST_SUMMARIES else max(0, len(sheet) - _CLOSING_LINES)
    for column in filter(sheet.is_string, among(sheet.columns[:1], sheet.free) + sheet.of_kind(*KEY_KINDS)):
        labels = cells.as_strings(sheet[column].iloc[start:])
        names = set(filter(is_summary, set(labels)))
        suspects = {start + line: label for line, label in enumerate(labels) if label in names}
        if 0 < len(suspects) <= _CLOSING_LINES:
            return sheet.drop(_totals(sheet, column, suspects))
    return sheet


def _totals(sheet: Sheet, column: str, suspects: dict[int, str]) -> list[int]:
    """The lines that add up in most columns of numbers."""
    numeric = list(map(sheet.numbers, filterfalse(sheet.is_text, without(sheet.free[:50], [column]))))
    totals = []
    for line, label in suspects.items():
        filled = [values for values in numeric if not np.isnan(values[line])]
        sums = [adds_up(values[[line]], np.delete(values, list(suspects))[:, None]) for values in filled]
        if 2 * sum(sums) > len(sums):
            totals.append(line)
            sheet.plan.summaries.append(label)
    return totals


def _split_or_summary(sheet: Sheet, column: str, label: str) -> InputError:
    return question(
        sheet,
        f"{sheet.label} has {shortened(label)!r} in {column}, which may be a split or a summary.",
        [as_role([column], Role.SPLIT, f"{shortened(label)} is a split like the others")],
        [column],
        "If it is a summary, remove the line.",
    )
