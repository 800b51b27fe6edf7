"""Lines of means, spreads and totals. Each has a summary's name, and stands among numbers or adds up."""

import re
import warnings

import numpy as np

from cvcompare._util.arrays import Floats, Ints
from cvcompare._util.text import flag, shortened
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import is_summary, words
from cvcompare.plan.vocabulary import KEY_KINDS, NEVER_READ, Kind
from cvcompare.table import Column, Table, labels
from cvcompare.table.numbers import has_fraction

_NUMBERED = rf"(?i)^(-?\d+\w?|{vocabulary.SPLIT_LABEL.pattern})$"
_CLOSING_LINES = 12
_MOST_SUMMARIES = 100_000  # A few for each model.


def summaries_only(label: str) -> InputError:
    """For an input with no score of a single split."""
    return InputError(
        f"{label} holds only summaries, such as a mean and an SD, and those cannot be paired.",
        "Save the score of each split: pd.DataFrame(cross_validate(...)).to_csv(path) in scikit-learn, "
        "fit$resample in caret, or collect_metrics(res, summarize = FALSE) in tidymodels.",
    )


def _split_or_summary(label: str, line: str, column: Column) -> InputError:
    return InputError(
        f"{label} has {shortened(line)!r} in {column.name}, which may be a split or a summary of the others.",
        "If it is a summary, remove the line. If it is a split, pass "
        f"{flag('--role', column.name, 'split')}.",
    )


def adds_up(values: Floats, others: Floats) -> bool:
    """Whether `values` are the mean, total, SD or the like of the lines of `others`, but for rounding."""
    if len(others) < 2 or np.isnan(values).all():
        return False
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        count = len(others)
        summaries = [
            each(others, axis=0) for each in (np.nanmean, np.nansum, np.nanmedian, np.nanmin, np.nanmax)
        ]
        for sd in (np.nanstd(others, axis=0, ddof=ddof) for ddof in (0, 1)):
            summaries += [sd, sd / np.sqrt(count), sd * sd]
        places = next((n for n in range(2, 7) if not np.any(np.abs(values.round(n) - values) > 1e-12)), 7)
        slack = np.maximum(2e-3 * np.abs(values), 0.51 * 10.0**-places)
        return any(not np.any(np.abs(values - summary) > slack) for summary in (*summaries, count))


def skip_numbered_summaries(draft: Draft, options: Options) -> None:
    """Among numbered splits or ids, a line called Mean or Std is a summary. Any other word is in doubt."""
    for column in _numbering_columns(draft, options):
        table, names_splits = (
            draft.table,
            options.per_split and draft.kinds[column] in (Kind.FOLD, Kind.INDEX),
        )
        if not any(re.match(_NUMBERED, cell) for cell in column.head):
            if names_splits and len(table) < 20 and all(map(is_summary, table.distinct(column))):
                raise summaries_only(draft.label)
            continue
        odd = table.lines_without_numbers([column])
        odd = odd[~labels.matching(labels.as_text(table.take(odd).labels(column)), _NUMBERED)]
        if not 0 < len(odd) <= _MOST_SUMMARIES:
            continue
        others = [label for label in table.take(odd).distinct(column) if label and not is_summary(label)]
        if others and len(others) >= table.without(odd).count_distinct(column):
            continue  # Most of its labels are words.
        if others and names_splits and draft.kinds[column] is Kind.FOLD and column not in draft.flags:
            raise _split_or_summary(draft.label, others[0], column)
        names = _summary_names(draft, column, odd)
        draft.note_summaries(filter(None, names))
        draft.table = table.without(odd[np.flatnonzero(list(map(bool, names)))])


def _numbering_columns(draft: Draft, options: Options) -> list[Column]:
    keys = draft.of_kind(*KEY_KINDS)
    if not draft.table.source.has_header:
        keys += [column for column in draft.free if column.place == 0]
    keys = [column for column in keys if not has_fraction(column.head)]
    if options.per_split:
        return keys
    # A row that has an id is no summary, even if its product is called Max or its fold "all".
    named = [column for column in keys if draft.kinds[column] is not Kind.INDEX]
    finest = draft.of_kind(Kind.ID) or sorted(named, key=lambda column: -len(set(column.head)))[:1]
    return [column for column in keys if column in finest or column not in named]


def _summary_names(draft: Draft, column: Column, places: Ints) -> list[str]:
    """Empty for a line that is no summary. A line with no number may say Mean in another column."""
    table, own = draft.table, draft.table.cells(column, places)
    others = [each for each in draft.columns if draft.kinds[each] not in NEVER_READ and not all(own)]
    table.prefetch(others)
    lines = zip(own, *(table.cells(each, places) for each in others), strict=True)
    return [next(filter(is_summary, [name] if name else cells), "") for name, *cells in lines]


def without_totals(draft: Draft, table: Table, value: Column, options: Options) -> Table:
    """Among text labels, a line called Total or SE is a summary only if it really sums up the others."""
    naming = [
        c for c in draft.of_kind(*KEY_KINDS, Kind.FREE) if draft.kinds[c] is not Kind.FREE or c.place == 0
    ]
    first = 0 if options.per_split and len(table) < 100_000 else max(0, len(table) - _CLOSING_LINES)
    places = np.arange(first, len(table))
    for column in naming:
        if column is value or has_fraction(column.head) or isinstance(table.labels(column), np.ndarray):
            continue
        codes, cells = labels.coded(table.take(places).labels(column))
        suspects = places[np.array([is_summary(cell) for cell in cells], bool)[codes]]
        if not 0 < len(suspects) <= _CLOSING_LINES:
            continue
        values, totals = table.numbers(value), []
        for place, name in zip(suspects, table.cells(column, suspects), strict=True):
            if adds_up(values[place : place + 1], np.delete(values, suspects)[:, None]):
                totals.append(place)
                draft.note_summaries([name])
            elif options.per_split and column not in draft.flags and vocabulary.POOLED & set(words(name)):
                raise _split_or_summary(table.label, name, column)
        return table.without(np.array(totals, np.intp))
    return table


def sums_up_other_models(name: str, lines: dict[str, Table], value: Column) -> bool:
    """Whether it is "svm Average" beside svm, or a "Mean" that is the mean of the models."""
    own, (stem, _, last) = lines[name], name.rpartition(" ")
    stem = stem.strip(" -:")
    if stem in lines and len(own) == 1 and is_summary(last.strip("()")):
        return adds_up(own.numbers(value), lines[stem].numbers(value)[:, None])
    others = [each for other, each in lines.items() if not is_summary(other)] if is_summary(name) else []
    is_alike = all(len(each) == len(own) for each in others)
    return is_alike and adds_up(own.numbers(value), np.array([each.numbers(value) for each in others]))
