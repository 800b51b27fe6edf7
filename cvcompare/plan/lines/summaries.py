"""Means, spreads and totals, which are no data. Each needs a summary's name, and must really be one."""

import warnings

import numpy as np

from cvcompare.arrays import Floats
from cvcompare.errors import InputError
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import is_summary, parse, plain, words
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Table, labels
from cvcompare.text import flag

_CLOSING_LINES = 12
_ANY_SPREAD = vocabulary.SPREADS | vocabulary.SPREADS_OR_MODELS


def summaries_only(label: str) -> InputError:
    return InputError(
        f"{label} holds only summaries, such as a mean and an SD, and those cannot be paired.",
        "Save the score of each split: pd.DataFrame(cross_validate(...)).to_csv(path) in scikit-learn, "
        "fit$resample in caret, or collect_metrics(res, summarize = FALSE) in tidymodels.",
    )


def adds_up(values: Floats, others: Floats) -> bool:
    """Whether `values` are the mean, total, SD or the like of the lines of `others`, but for rounding."""
    if len(others) < 2 or np.isnan(values).all():
        return False
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        sd, count = np.nanstd(others, axis=0, ddof=1), len(others)
        usual = [
            function(others, axis=0)
            for function in (np.nanmean, np.nansum, np.nanmedian, np.nanmin, np.nanmax)
        ]
        spreads = [
            each * scale for each in (sd, sd * np.sqrt(1 - 1 / count)) for scale in (1, count**-0.5, each)
        ]
        places = next((n for n in range(1, 7) if not np.any(np.abs(values.round(n) - values) > 1e-12)), 7)
        slack = np.maximum(2e-3 * np.abs(values), 0.51 * 10.0 ** -max(places, 2))
        return any(
            not np.any(np.abs(values - whole) > slack)
            for whole in (*usual, *spreads, np.full_like(sd, count))
        )


def summary_word(column: Column) -> tuple[str, str]:
    """Such as ("xgb", "std") for xgb_auc_std. The word is empty where the name has none."""
    own = words(parse(column.header).model)
    if len(own) > 2 and own[-2] in ("lo", "hi") and own[-1].isdigit():
        own = own[:-1]
    if "_".join(own[-2:]) in ("std_err", "std_error", "std_dev", "standard_error", "standard_deviation"):
        own = [*own[:-2], "std"]
    for word, stem in ((own[-1:], own[:-1]), (own[:1], own[1:])):
        if word and word[0] in vocabulary.CENTRES | _ANY_SPREAD:
            return "_".join(stem), word[0]
    return "", ""


def summary_columns(draft: Draft, numeric: list[Column], options: ReadOptions) -> list[Column]:
    """Those of the columns of numbers that only sum up the others."""
    named = {column: summary_word(column) for column in numeric if column not in draft.flags}
    named = {column: (stem, word) for column, (stem, word) in named.items() if word}
    if not named:
        return []
    others = [column for column in numeric if column not in named]
    centres = [column for column, (_, word) in named.items() if word in vocabulary.CENTRES]
    stems = {plain(parse(column.header).model): column for column in others}
    stems |= {named[column][0]: column for column in centres}
    spreads = []
    for column, (stem, word) in named.items():
        if stem in stems and word == "se" and stem and is_as_large(draft, column, stems[stem]):
            continue  # As in ResNet and SE-ResNet.
        if (stem in stems and word in _ANY_SPREAD) or (not stem and word in vocabulary.SPREADS):
            spreads.append(column)
    measured = sum(bool(parse(column.header).metric) for column in others + centres)
    lacks_values = not others and len(centres + spreads) == len(named)
    if options.per_split and (lacks_values or len(spreads) >= measured > 0) and not _names_splits(draft):
        raise summaries_only(draft.label)
    found = spreads + [column for column in centres if _is_centre_of(draft, column, named[column][0], others)]
    draft.assign(found, Role.UNUSED, "a summary of other columns")
    return found


def is_as_large(draft: Draft, column: Column, other: Column) -> bool:
    """Whether two columns are of about one size, as two models' scores are."""
    own, theirs = (np.nansum(np.abs(draft.table.numbers(each))) for each in (column, other))
    return bool(0.75 * theirs < own < 1.33 * theirs)


def _is_centre_of(draft: Draft, column: Column, stem: str, others: list[Column]) -> bool:
    """Whether a column named like a mean is one, and not a model such as `Mean` or `impute_median`."""
    alike = [each for each in others if parse(each.header).metric == parse(column.header).metric] or others
    values, word = draft.table.numbers(column), summary_word(column)[1]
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


def without_summary_lines(draft: Draft, table: Table, value: Column, options: ReadOptions) -> Table:
    """Among text labels, a line called Total or SE is a summary only if it really sums up the others."""
    naming = draft.of_kind(Kind.FOLD, Kind.ID, Kind.ENTITY, Kind.DATA_SET, Kind.INDEX, Kind.SEED, Kind.TIME)
    naming += [column for column in draft.free[:1] if column.place == 0 and column is not value]
    first = 0 if options.per_split and len(table) < 100_000 else max(0, len(table) - _CLOSING_LINES)
    places = np.arange(first, len(table))
    for column in naming:
        if table.store.has_numbers(column) or isinstance(table.labels(column), np.ndarray):
            continue
        codes, cells = labels.coded(table.take(places).labels(column))
        suspects = places[np.array([is_summary(cell) for cell in cells], bool)[codes]]
        if not len(suspects) or len(suspects) > _CLOSING_LINES:
            continue
        values, names = table.numbers(value), table.cells(column, suspects)
        rest = np.delete(values, suspects)[:, None]
        found = np.array([adds_up(values[place : place + 1], rest) for place in suspects], bool)
        in_doubt = [
            name
            for name, adds in zip(names, found, strict=True)
            if not adds and not vocabulary.CENTRES.isdisjoint(words(name))
        ]
        if in_doubt and options.per_split and column not in draft.flags:
            raise InputError(
                f"{table.label} has a line called {in_doubt[0]}, which is not the mean or the total of the "
                "others.",
                "If it is a summary, remove it. If it is a split, pass "
                f"{flag('--role', column.name, 'split')}.",
            )
        draft.summaries += [
            name for name, adds in zip(names, found, strict=True) if adds and name not in draft.summaries
        ]
        return table.without(suspects[found])
    return table
