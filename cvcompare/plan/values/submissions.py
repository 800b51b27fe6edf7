"""Columns whose names suit a target and a prediction alike."""

from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import is_known, is_remark, parse, plain
from cvcompare.plan.vocabulary import KEY_KINDS, Kind
from cvcompare.table import Column, Holds

_NO_PREDICTION = (*KEY_KINDS, Kind.USAGE, Kind.MODEL, Kind.SETTING, Kind.EMPTY, Kind.STAGE)


def settle_targets(draft: Draft, truth: Draft | None, options: Options) -> None:
    """Decide for each such column which of the two it is."""
    if options.per_split:
        _settle_on_splits(draft)
        return
    if truth:
        _settle_copies_of_truth(draft, truth)
    _settle_class_columns(draft, truth or draft)
    targets, flagged = draft.of_kind(Kind.TARGET), draft.flagged(Role.TARGET)
    has_score = any(plain(column.header) == "score" for column in draft.columns)
    for column in [column for column in targets if column not in flagged and len(targets) > 1]:
        if plain(column.header) == "label" and (flagged or has_score):  # PyCaret 2 writes its prediction so.
            _take_as_predictions(draft, [column])
        elif flagged:
            draft.kinds[column] = Kind.CONTEXT


def _take_as_predictions(draft: Draft, columns: list[Column]) -> None:
    """As if --role had named them."""
    for column in columns:
        draft.kinds[column], draft.flags[column] = Kind.FREE, {Role.PREDICTION: ""}


def _settle_copies_of_truth(draft: Draft, truth: Draft) -> None:
    """A column that the truth has too is a submission where nothing else could be. Else it is a feature."""
    in_truth = {plain(column.header) for column in truth.columns} - {""}
    rest = [c for c in draft.columns if draft.kinds[c] not in _NO_PREDICTION and c not in draft.roles]
    rest = [c for c in rest if c in draft.flags or not is_remark(c.header)]
    if not rest and draft.columns[-1] in draft.of_kind(Kind.TIME) and draft.of_kind(Kind.ID, Kind.ENTITY):
        rest = draft.columns[-1:]  # As in `id,year`.
    copies = [c for c in rest if draft.kinds[c] is Kind.TARGET or plain(c.header) in in_truth]
    others = [c for c in rest if c not in copies and draft.kinds[c] is Kind.FREE]
    picked = [c for c in copies if c in draft.flagged(None, Role.PREDICTION)]
    if picked or not (others or draft.flagged(Role.VALUE)):
        # A submission names its column after the target, even if that is "loss".
        spare = [c for c in copies if c not in draft.flagged(Role.VALUE, Role.SEGMENT, Role.WEIGHT)]
        draft.submitted = picked or draft.of_kind(Kind.TARGET) or spare or copies
        _take_as_predictions(draft, draft.submitted)
    for column in copies if others else []:
        is_free = draft.kinds[column] is Kind.FREE and column not in draft.flags
        if is_free and not parse(column.header).is_prediction:
            draft.kinds[column] = Kind.CONTEXT


def _settle_class_columns(draft: Draft, holder: Draft) -> None:
    """A class may be called `correct`, `train` or `day`, and its column still holds its probability."""
    headers = {column.header for column in draft.columns} - {""}
    for target in holder.of_kind(Kind.TARGET):
        if draft.flagged(None, Role.VALUE, Role.PREDICTION) or target.head[0] not in headers:
            continue
        classes = set(holder.table.distinct(target))
        columns = [column for column in draft.columns if column.header in classes]
        is_misleading = len(classes) > 1 and classes <= headers and any(map(is_known, classes))
        if is_misleading and Holds.FRACTIONS in map(draft.holds, columns):
            draft.submitted = columns
            _take_as_predictions(draft, columns)


def _settle_on_splits(draft: Draft) -> None:
    """Among scores on splits, `y` may be just the model after `x`."""
    names = [parse(column.header) for column in draft.free]
    targets = [column for column in draft.of_kind(Kind.TARGET) if column not in draft.flags]
    if not targets or any(name.is_score for name in names) or draft.flagged(None, Role.VALUE):
        return
    if any(name.is_prediction for name in names) or (len(names) > 1 and draft.of_kind(Kind.ID)):
        raise InputError(
            f"{draft.label} holds a target and predictions for each row, and not a score for each split.",
            "Use `cvcompare rows`, with --metric.",
        )
    draft.kinds |= dict.fromkeys(targets, Kind.FREE)
