"""Columns of means and spreads, which are no models. Each needs a summary's name, and must really be one."""

import numpy as np

from cvcompare._util.arrays import adds_up
from cvcompare._util.text import plain
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options
from cvcompare.read import cells, vocabulary
from cvcompare.read.names import is_named_as_centre, is_named_as_summary, model_in, summary_word
from cvcompare.read.questions import summaries_only
from cvcompare.read.sheet import Sheet, alike, without
from cvcompare.read.vocabulary import Kind


def mark_summary_columns(sheet: Sheet, options: Options, *, has_target: bool) -> None:
    """Beside a target, a mean of the predictions is a model of its own."""
    named = without(
        filter(is_named_as_summary, sheet.free), [*sheet.flags, *options.picks, *map(str, options.metric)]
    )
    named = without(named, filter(sheet.is_text, named))
    if not named:
        return
    others = without(sheet.free, [*named, *filter(sheet.is_text, sheet.free)])
    centres = list(filter(is_named_as_centre, named))
    stems = {model_in(column): column for column in others}
    stems |= {summary_word(column)[0]: column for column in centres}
    spreads = sheet.having(_is_a_spread, without(named, centres), stems)

    measured = sum(map(bool, map(metric_in, others + centres)))
    lacks_values = len(centres + spreads) == len(named + others) or len(spreads) >= measured > 0
    if options.per_split and lacks_values and not _names_splits(sheet):
        raise summaries_only(sheet)
    centres = sheet.having(_is_a_centre, centres, others, has_target)
    sheet.set_kind(spreads + centres, Kind.SUMMARY)


def _is_a_spread(sheet: Sheet, column: str, stems: dict[str, str]) -> bool:
    stem, word = summary_word(column)
    if stem not in stems:
        return not stem and word in vocabulary.SPREADS
    could_be_a_model = word == "se" and stem  # As SE-ResNet is.
    return not (
        could_be_a_model and cells.is_on_scale(sheet.numbers(column), [sheet.numbers(stems[stem])], 1.33)
    )


def _is_a_centre(sheet: Sheet, column: str, others: list[str], has_target: bool) -> bool:
    """Whether a column named like a mean is one, and not a model such as `Mean` or `impute_median`."""
    metric, (stem, word) = metric_in(column), summary_word(column)
    same = alike(others, metric_in, [metric])
    values = sheet.numbers(column)
    for own in map(sheet.numbers, alike(same, model_in, [stem])):
        is_bound = word.startswith(("min", "max")) and not (np.any(values < own) and np.any(values > own))
        if is_bound or not sheet.varies(column):
            return True
    if has_target and not metric:
        return False
    return adds_up(values, np.array(list(map(sheet.numbers, (same or others)[:1000]))))


def _names_splits(sheet: Sheet) -> bool:
    """Boosting rounds and tuning values also number the lines of a table of means, but they are no splits."""
    numbering = sheet.of_kind(Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.ID, Kind.DATA_SET, Kind.TIME)
    if not all(map(vocabulary.ROUND.fullmatch, map(plain, numbering))):
        return True
    naming = sheet.of_kind(Kind.ENTITY, Kind.CONTEXT, Kind.INDEX, Kind.FREE)
    return any(map(sheet.identified_by, filter(sheet.is_text, naming)))
