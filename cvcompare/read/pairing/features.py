"""For --by auto: the columns that describe the rows, and have no other use."""

from collections.abc import Sequence
from functools import partial

from cvcompare._util.text import has_words
from cvcompare.data import MISSING, Unit, UnitColumn
from cvcompare.options import Role
from cvcompare.read.names import is_prediction, is_score
from cvcompare.read.pairing.paired import Paired, differing
from cvcompare.read.sheet import Sheet, alike, holders, named_in, without
from cvcompare.read.vocabulary import ABOUT_MODELS, NO_FEATURES, Kind

_FROM_A_MODEL = (*ABOUT_MODELS, Kind.SUMMARY, Kind.STATUS, Kind.METRIC)


def feature_columns(paired: Paired, runs: Sequence[Sheet], models: Sequence[str]) -> list[UnitColumn]:
    """`runs` hold the models' paired lines. The `models` include any that were left out."""
    sides, found = without(paired.every, runs), []
    for name in named_in(paired.every, _unused):
        if holders(sides, name) or _describes_the_row(runs, name, models):
            paired.assign(name, Role.SEGMENT, "--by auto searches it")
            found.append(_as_feature(*holders(sides + list(runs), name)[0]))
    return found


def _unused(sheet: Sheet) -> list[str]:
    """A column that an earlier metric searched has the role of a segment."""
    plan = sheet.plan
    taken = [*sheet.flags, *plan.key, *plan.twins, *plan.of_kind(*NO_FEATURES)]
    columns = without(sheet.with_role(Role.UNUSED, Role.SEGMENT), taken)
    return alike(columns, is_prediction, [False])


def _describes_the_row(runs: Sequence[Sheet], name: str, models: Sequence[str]) -> bool:
    """It must not come from a model, or the search would just find the rows where that model errs."""
    found = holders(runs, name)
    if len(found) < len(runs) or any(map(partial(has_words, name), models)):
        return False
    sheet, column = found[0]
    is_a_score = is_score(column) and not sheet.is_text(column) and sheet.kinds[column] is not Kind.DETAIL
    if is_a_score or sheet.plan.kinds.get(column) in _FROM_A_MODEL:
        return False
    return not any(len(differing(sheet, column, *other)) for other in found[1:])


def _as_feature(sheet: Sheet, column: str) -> UnitColumn:
    """Codes with their labels, or numbers."""
    if sheet.is_text(column):
        labels = [label or MISSING for label in sheet.distinct(column)]
        return UnitColumn(Unit.FEATURE, column, sheet.codes(column), labels)
    return UnitColumn(Unit.FEATURE, column, sheet.numbers(column))
