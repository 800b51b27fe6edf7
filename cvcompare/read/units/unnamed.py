"""Pairing where the inputs share no named key: by shared labels, by each one's own ids, or by position."""

import numpy as np

from cvcompare._util.text import plain
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.read import cells
from cvcompare.read.names import is_prediction
from cvcompare.read.questions import BY_POSITION, question
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.units.keys import named_key
from cvcompare.read.units.repeats import repeated_ids
from cvcompare.read.units.shared import Key, Shared
from cvcompare.read.vocabulary import Kind

_LEADING = (Kind.STATUS, Kind.REMARK, Kind.HASH)  # A url or a hash is an id only as the first column.
_UNNAMED = (Kind.FREE, Kind.CONTEXT, Kind.SETTING, *_LEADING)


def unnamed_key(shared: Shared, options: Options) -> Key | None:
    """None where the lines can only pair by position."""
    return _shared_labels(shared) or _own_keys(shared, options)


def _shared_labels(shared: Shared) -> Key | None:
    """A column of distinct text that the inputs share, or a first column that numbers the lines."""
    sheet = shared.baseline
    first = without(sheet.columns, sheet.of_kind(Kind.INDEX, Kind.EMPTY, Kind.MODEL))[:1]
    for column in without(sheet.of_kind(*_UNNAMED), sheet.plan.roles) if len(sheet) > 1 else ():
        is_in_all = all(other.find(column) for other in shared.sheets)
        if is_in_all and _names_the_lines(shared, column, is_first=column in first):
            return Key([column])
    return None


def _names_the_lines(shared: Shared, column: str, *, is_first: bool) -> bool:
    sheet, kind = shared.baseline, shared.baseline.kinds[column]
    if is_prediction(column) or (kind is Kind.SETTING and plain(column) != "name"):
        return False
    if not sheet.is_text(column):
        return is_first and kind not in _LEADING and sheet.counts_lines(column)
    if not sheet.identified_by(column) or cells.are_blank(sheet[column]).any():
        return False
    return is_first or (kind not in _LEADING and _overlaps(shared, column))


def _overlaps(shared: Shared, column: str) -> bool:
    """Whether most of its values are in every input. A model's own output is not."""
    ours = shared.baseline.ids([column])
    theirs = (sheet.ids(shared.spelled([column], place)) for place, sheet in enumerate(shared.sheets))
    return all(ids.are_in(ours).mean() > 0.5 for ids in theirs)


def own_ids(sheet: Sheet, options: Options) -> list[str]:
    """The best key that one input has by itself."""
    alone = Shared([sheet], [])
    key = named_key(alone, options)
    key = key if key and not key.numbered else _shared_labels(alone)
    return [*key.row, *key.within] if key else sheet.of_kind(Kind.INDEX)[:1]


def _own_keys(shared: Shared, options: Options) -> Key | None:
    """Keys of different kinds, such as `id` here and an unnamed index there."""
    own = {sheet: own_ids(sheet, options) for sheet in shared.sheets}
    telling = {sheet: ids for sheet, ids in own.items() if ids and not only_counts_lines(sheet, ids[0])}
    kinds = {sheet.kinds[ids[0]] for sheet, ids in own.items() if ids}
    are_enough = len(telling) == len(own) or (telling and kinds == {Kind.INDEX})
    if are_enough and len(set(map(len, own.values()))) == 1:
        columns = shared.join(list(own.values()))
        if kinds.isdisjoint(_UNNAMED) or _overlaps(shared, columns[0]):
            if not shared.baseline.identified_by(*columns):
                raise repeated_ids(shared.baseline, columns, options)
            return Key(columns)
    for sheet, ids in telling.items() if len(own) > 1 else ():
        _check_in_order(sheet, ids, without(own, [sheet])[0])
    return None


def _check_in_order(sheet: Sheet, columns: list[str], other: Sheet) -> None:
    """Pairing by position is safe to assume only where no input shows that its lines are out of order."""
    if sheet.kinds[columns[0]] in (Kind.FREE, Kind.CONTEXT) and columns[0] != sheet.columns[0]:
        return
    ids = sheet.ids(columns).names(slice(10_000))
    if ids not in (sorted(ids), sorted(ids, key=cells.natural)):
        raise _out_of_order(sheet, columns[0], other)


def _out_of_order(sheet: Sheet, column: str, other: Sheet) -> InputError:
    problem = f"{sheet.label} has ids out of order in {column}, and {other.label} has no such column."
    return question(sheet, problem, [BY_POSITION], [column], "If the order may differ, save the ids in both.")


def only_counts_lines(sheet: Sheet, column: str) -> bool:
    """Whether it is an index that says no more than the order of the lines does."""
    if sheet.kinds[column] is not Kind.INDEX or sheet[column].dtype.kind != "i":
        return False
    labels = sheet[column].to_numpy()
    if labels[0] in (0, 1) and cells.rises_by_one(labels):
        return True
    offsets = labels - sheet.frame.index.to_numpy()  # These may be only some lines of the input.
    return offsets[0] in (0, 1) and not np.ptp(offsets)
