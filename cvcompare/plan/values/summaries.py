"""Columns of means and spreads, which are no models. Each needs a summary's name, and must really be one."""

import numpy as np

from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.lines.summaries import adds_up, summaries_only
from cvcompare.plan.names import parse, plain, summary_word
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column


def without_summaries(draft: Draft, columns: list[Column], options: Options) -> list[Column]:
    """The summaries get a caution, unless -a or -b chose the models anyway."""
    summaries = summary_columns(draft, [column for column in columns if not draft.is_text(column)], options)
    draft.note_summaries(column.name for column in summaries if not options.picks)
    return [column for column in columns if column not in summaries]


def summary_columns(draft: Draft, numeric: list[Column], options: Options) -> list[Column]:
    """Those of the columns of numbers that only sum up the others."""
    named = [column for column in numeric if column not in draft.flags and summary_word(column.header)[1]]
    if not named:
        return []
    others = [column for column in numeric if column not in named]
    centres = [column for column in named if summary_word(column.header)[1] in vocabulary.CENTRES]
    stems = {plain(parse(column.header).model): column for column in others}
    stems |= {summary_word(column.header)[0]: column for column in centres}
    spreads = [column for column in named if column not in centres and _is_a_spread(draft, column, stems)]
    measured = sum(bool(parse(column.header).metric) for column in others + centres)
    lacks_values = len(centres + spreads) == len(numeric)
    if options.per_split and (lacks_values or len(spreads) >= measured > 0) and not _names_splits(draft):
        raise summaries_only(draft.label)
    found = spreads + [column for column in centres if _is_a_centre(draft, column, others)]
    draft.assign(found, Role.UNUSED, "a summary of other columns")
    return found


def _is_a_spread(draft: Draft, column: Column, stems: dict[str, Column]) -> bool:
    stem, word = summary_word(column.header)
    if stem not in stems:
        return not stem and word in vocabulary.SPREADS
    return not (word == "se" and stem and is_as_large(draft, column, stems[stem]))  # As SE-ResNet is.


def is_as_large(draft: Draft, column: Column, other: Column) -> bool:
    """Whether two columns are of about one size, as two models' scores are."""
    own, theirs = (np.nansum(np.abs(draft.table.numbers(each))) for each in (column, other))
    return bool(0.75 * theirs < own < 1.33 * theirs)


def _is_a_centre(draft: Draft, column: Column, others: list[Column]) -> bool:
    """Whether a column named like a mean is one, and not a model such as `Mean` or `impute_median`."""
    alike = [each for each in others if parse(each.header).metric == parse(column.header).metric] or others
    values, (stem, word) = draft.table.numbers(column), summary_word(column.header)
    for each in alike:
        if plain(parse(each.header).model) != stem:
            continue
        own = draft.table.numbers(each)
        is_bound = word.startswith(("min", "max")) and not (np.any(values < own) and np.any(values > own))
        is_running_mean = not stem and parse(column.header).metric  # As in `auc,mean_auc`.
        if is_bound or is_running_mean or not draft.table.varies(column):
            return True
    return adds_up(values, np.array([draft.table.numbers(each) for each in alike[:1000]]))


def _names_splits(draft: Draft) -> bool:
    """Boosting rounds and tuning values also number the lines of a table of means, but they are no splits."""
    numbering = draft.of_kind(Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.ID, Kind.DATA_SET, Kind.TIME)
    naming = draft.of_kind(Kind.ENTITY, Kind.CONTEXT, Kind.INDEX, Kind.FREE)
    return any(not vocabulary.ROUND.fullmatch(plain(column.header)) for column in numbering) or any(
        draft.is_text(column) and draft.table.identifies([column]) for column in naming
    )
