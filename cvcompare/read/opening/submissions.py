"""Columns whose names suit a target and a prediction alike."""

from cvcompare._util.text import plain
from cvcompare.errors import InputError
from cvcompare.options import Role
from cvcompare.read.names import is_known, is_prediction, is_score
from cvcompare.read.sheet import Sheet, alike, among, is_nameless, without
from cvcompare.read.vocabulary import KEY_KINDS, Kind

_NO_PREDICTION = (*KEY_KINDS, Kind.USAGE, Kind.MODEL, Kind.SETTING, Kind.EMPTY, Kind.STAGE, Kind.REMARK)


def settle_targets(sheet: Sheet, truth: Sheet | None) -> None:
    """On rows, decide for each such column which of the two it is."""
    if truth:
        _settle_copies_of_truth(sheet, truth)
    _settle_class_columns(sheet, truth or sheet)
    targets, flagged = sheet.of_kind(Kind.TARGET), sheet.flagged(Role.TARGET)
    for column in without(targets, flagged) if len(targets) > 1 else ():
        if plain(column) == "label" and (flagged or sheet.find("score")):  # PyCaret 2's prediction.
            _take_as_predictions(sheet, [column])
        elif flagged:
            sheet.set_kind([column], Kind.CONTEXT)


def _take_as_predictions(sheet: Sheet, columns: list[str]) -> None:
    """As if --role had named them."""
    for column in columns:
        sheet.kinds[column] = Kind.FREE
        sheet.flags.setdefault(column, {Role.PREDICTION: ""})


def _settle_copies_of_truth(sheet: Sheet, truth: Sheet) -> None:
    """A column that the truth has too is a submission where nothing else could be. Else it is a feature."""
    in_truth = set(map(plain, without(truth.plan.head, filter(is_nameless, truth.plan.head))))
    rest = without(sheet.columns, sheet.of_kind(*_NO_PREDICTION))
    if not rest and sheet.kinds[sheet.columns[-1]] is Kind.TIME and sheet.of_kind(Kind.ID, Kind.ENTITY):
        rest = sheet.columns[-1:]  # As in `id,year`.
    copies = among(rest, sheet.of_kind(Kind.TARGET) + alike(rest, plain, in_truth))
    others = without(sheet.free, copies)
    picked = among(copies, sheet.flagged(None, Role.PREDICTION))
    if picked or not (others or sheet.flagged(Role.VALUE)):
        # A submission names its column after the target, even if that is "loss".
        sheet.plan.submitted = picked or without(sheet.of_kind(Kind.TARGET) or copies, sheet.flags)
        sheet.plan.submitted = sheet.plan.submitted or sheet.flagged(Role.TARGET)
        _take_as_predictions(sheet, sheet.plan.submitted)
    if others:
        features = without(sheet.free, [*others, *sheet.flags, *filter(is_prediction, copies)])
        sheet.set_kind(features, Kind.CONTEXT, "the truth has it too")


def _settle_class_columns(sheet: Sheet, holder: Sheet) -> None:
    """A class may be called `correct`, `train` or `day`, and its column still holds its probability."""
    for target in holder.of_kind(Kind.TARGET):
        if (
            sheet.flagged(None, Role.VALUE, Role.PREDICTION)
            or holder.first_cells(target)[0] not in sheet.kinds
        ):
            continue
        classes = holder.distinct(target)
        is_misleading = (
            len(classes) > 1 and sheet.kinds.keys() >= set(classes) and any(map(is_known, classes))
        )
        if is_misleading and any(map(sheet.has_fractions, classes)):
            sheet.plan.submitted = among(sheet.columns, classes)
            _take_as_predictions(sheet, sheet.plan.submitted)


def settle_targets_on_splits(sheet: Sheet) -> None:
    """Among scores on splits, `y` may be just the model after `x`."""
    free, targets = sheet.free, without(sheet.of_kind(Kind.TARGET), sheet.flags)
    if not targets or any(map(is_score, free)) or sheet.flagged(None, Role.VALUE):
        return
    if any(map(is_prediction, free)) or (len(free) > 1 and sheet.of_kind(Kind.ID)):
        raise InputError(
            f"{sheet.label} holds a target and predictions for each row, but `splits` needs a score for "
            "each split.",
            "Use `cvcompare rows`, with --metric.",
        )
    sheet.kinds |= dict.fromkeys(targets, Kind.FREE)
