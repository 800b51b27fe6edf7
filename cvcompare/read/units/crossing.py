"""Nothing crossed is pooled. A column of labels is crossed if each of its values covers the same units."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, filterfalse, zip_longest

import numpy as np

from cvcompare._util.text import listing
from cvcompare.errors import Choice, InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells
from cvcompare.read.names import is_prediction, is_score, share_like_models
from cvcompare.read.questions import as_role, only_where, question, repeated
from cvcompare.read.sheet import Sheet, among, unique, without
from cvcompare.read.vocabulary import Kind

_LABELS = (
    Kind.FREE,
    Kind.MODEL,
    Kind.SETTING,
    Kind.CONTEXT,
    Kind.ENTITY,
    Kind.DETAIL,
    Kind.STATUS,
    Kind.INDEX,
    Kind.STAGE,
    Kind.NESTED,
)
_ABOUT = 0.8  # On average, each value covers this share of the keys.
_WIDEST = 200


def label_columns(sheet: Sheet, options: Options) -> list[str]:
    """Those with no role whose values repeat. On splits, a bare model's whole numbers may be labels too."""
    columns = sheet.spare(*_LABELS)
    if options.per_split:
        values = sheet.with_role(Role.VALUE)  # A lone one is the scores, however it repeats.
        bare = without(values, sheet.flags) if sheet.plan.bare_role and len(values) > 1 else []
        columns += [*sheet.spare(Kind.TIME), *filter(sheet.is_whole, bare)]
    return sheet.having(_repeats_as_labels_do, columns[:_WIDEST])


def _repeats_as_labels_do(sheet: Sheet, column: str) -> bool:
    if is_prediction(column) or (is_score(column) and not sheet.is_text(column)):
        return False
    has_many_fractions = sheet.has_fractions(column) and len(set(sheet.first_cells(column, 100))) > 50
    return not has_many_fractions and 1 < sheet.count(column) <= len(sheet) / 2


def crossed_columns(sheet: Sheet, key: Sequence[str], options: Options) -> list[str]:
    """The likeliest to name models first. Of columns that divide the lines alike, only one."""
    labels = label_columns(sheet, options)
    crossed = sheet.having(_is_crossed, labels, key, labels, options)

    def doubt(column: str) -> tuple[float, bool, bool, int]:
        likeness, completes = share_like_models(sheet.distinct(column)), sheet.identified_by(*key, column)
        return -likeness, not completes, not sheet.is_text(column), sheet.count(column)

    by_division = {sheet.codes(column).tobytes(): column for column in reversed(crossed)}
    return sorted(among(crossed, by_division.values()), key=doubt)


def _is_crossed(sheet: Sheet, column: str, key: list[str], labels: list[str], options: Options) -> bool:
    key = without(key, [column])
    if options.per_split:
        return _covers(sheet, key, column) if key else _is_balanced(sheet, column)
    targets = sheet.of_kind(Kind.TARGET)[:1]
    # Balance alone proves nothing on rows, so the ids must tell most of a value's lines apart.
    finer = [[other] for other in labels if sheet.count(other) > sheet.count(column)]
    for ids in filter(None, [key, *finer]):
        are_ids = Kind.ID in map(sheet.kinds.get, ids) or 2 * sheet.count(*ids, column) > len(sheet)
        if are_ids and _covers(sheet, ids, column):  # With other targets, they are other rows.
            return sheet.count(*ids, *targets) == sheet.count(*ids)
    return bool(targets) and _has_the_same_targets(sheet, column, *targets)


def _covers(sheet: Sheet, key: list[str], column: str) -> bool:
    return sheet.count(*key, column) >= _ABOUT * sheet.count(*key) * sheet.count(column)


def _is_balanced(sheet: Sheet, column: str) -> bool:
    """Equal fractions may be chance, unless a name says that they are settings."""
    is_even = not np.ptp(np.bincount(sheet.codes(column)))
    return is_even and (not sheet.has_fractions(column) or sheet.kinds[column] is not Kind.FREE)


def _has_the_same_targets(sheet: Sheet, column: str, target: str) -> bool:
    """Classes must come in the same order, since a balanced sample has as many of each anyway."""
    if not _is_balanced(sheet, column):
        return False
    targets = sheet.codes(target)[np.argsort(sheet.codes(column), kind="stable")].reshape(
        sheet.count(column), -1
    )
    if 2 * sheet.count(target) > targets.shape[1] > 4:
        targets.sort(axis=1)
    return bool(np.ptp(targets[0]) and np.all(targets == targets[0]))


def named_units(sheet: Sheet, options: Options) -> list[str]:
    """The columns whose names say which split or row a line is of, and whose values repeat."""
    first = sheet.of_kind(Kind.ID, Kind.FOLD if options.per_split else Kind.ID) or sheet.of_kind(
        Kind.ENTITY, Kind.TIME
    )
    rest = sheet.of_kind(Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.DATA_SET) + sheet.flagged(Role.SEGMENT)
    return [column for column in unique(first + rest) if 1 < sheet.count(column) < len(sheet)]


def could_name_models(sheet: Sheet, options: Options) -> list[str]:
    """For an input that seems to hold one model. Seeds, or a column like a target, may differ by model."""
    key = named_units(sheet, options)
    crossed = crossed_columns(sheet, key, options) or crossed_columns(sheet, key[:1], options)
    return crossed or telling_columns(sheet, key, options)


def telling_columns(sheet: Sheet, key: Sequence[str], options: Options) -> list[str]:
    """The columns of words that tell apart the lines with one key."""
    worded = filter(sheet.is_text, without(label_columns(sheet, options), key))
    return list(filter(partial(sheet.identified_by, *key), worded))


def as_models(sheet: Sheet, column: str) -> Choice:
    """Where other columns name the models already, this one joins them."""
    naming = [*chain(*map(sheet.as_saved, sheet.with_role(Role.MODEL))), column]
    if len(naming) > 1:
        return as_role(naming, Role.MODEL, f"each {listing(naming)} is a model of its own")
    return Choice(
        f"{column} names the models: {listing(sheet.distinct(column), 3)}", ["--model-column", column]
    )


def needs_a_role(
    sheet: Sheet, problem: str, key: Sequence[str], crossed: list[str], options: Options
) -> InputError:
    """The question about columns that are crossed within one model's lines."""
    ways = [_ways_to_use(sheet, column, key, options) for column in crossed]
    choices = filter(None, chain(*zip_longest(*ways)))
    seen = f"{crossed[0]} tells them apart: {listing(sheet.distinct(crossed[0]), 5)}."
    return question(sheet, f"{problem} The column {seen}", choices, [*key, *crossed])


def _ways_to_use(sheet: Sheet, column: str, key: Sequence[str], options: Options) -> list[Choice]:
    first, *others = (only_where(column, value) for value in sheet.distinct(column)[:50])
    ways = [as_models(sheet, column), first, Choice(f"compare within each {column}", ["--by", column])]
    if not key:
        ways.append(as_role([column], Role.UNUSED, f"pool the lines, whatever their {column}"))
    elif options.per_split:
        ways.append(as_role([column], Role.SPLIT, f"each {column} is a further set of splits"))
    else:
        as_tries = [*repeated("--id", [*key, column]), "--group", key[0]]
        ways.append(Choice(f"compare all the lines, with those of one {key[0]} together", as_tries))
    return ways + others


def refuse_crossed(sheets: Sequence[Sheet], options: Options) -> None:
    """For lines that have no key, and would pair by position. `sheets` hold one model each."""
    for sheet in sheets:
        key = [] if options.per_split else named_units(sheet, options)
        if crossed := crossed_columns(sheet, key, options) or _named_otherwise(sheet, sheets, options):
            problem = f"{sheet.label} seems to hold several sets of results, which must not be pooled."
            raise needs_a_role(sheet, problem, [], crossed, options)


def _named_otherwise(sheet: Sheet, sheets: Sequence[Sheet], options: Options) -> list[str]:
    """Balanced columns of words, whose labels differ between the files."""

    def differs(column: str) -> bool:
        theirs = [other.distinct(column) for other in sheets[:2] if column in other.kinds]
        return any(set(labels) != set(sheet.distinct(column)) for labels in theirs)

    worded = filter(sheet.is_text, label_columns(sheet, options))
    return [column for column in worded if _is_balanced(sheet, column) and differs(column)]


def without_blank_keys(sheet: Sheet, column: str) -> list[Choice]:
    """The values of --where that leave out just the lines with nothing in this column."""
    is_blank, choices = cells.are_blank(sheet[column]), []
    for label in filterfalse(sheet.has_fractions, sheet.spare(*_LABELS)[:_WIDEST]):
        codes = sheet.codes(label)
        kept = np.unique(codes[~is_blank])
        if 0 < len(kept) <= 5 and not np.isin(codes[is_blank], kept).any():
            choices += [only_where(label, sheet.distinct(label)[code]) for code in kept]
    return choices
