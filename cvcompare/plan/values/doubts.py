"""Whether an input holds scores or predictions. Where its columns could be either, it asks."""

from collections.abc import Sequence

import numpy as np

from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find, names_of
from cvcompare.plan.names import is_known, is_remark, parse, plain, words
from cvcompare.plan.values.measures import Asked, could_be
from cvcompare.plan.values.scores import grades_of, measured_columns, picked_columns
from cvcompare.plan.vocabulary import KEY_KINDS, Form, Kind
from cvcompare.table import Column, Holds
from cvcompare.text import flag

_NO_PREDICTION = (*KEY_KINDS, Kind.USAGE, Kind.MODEL, Kind.SETTING, Kind.EMPTY, Kind.STAGE)


def settle_targets(draft: Draft, truth: Draft | None, options: ReadOptions) -> None:
    """Settle the columns whose names suit a target and a prediction alike."""
    if options.per_split:
        _settle_on_splits(draft)
        return
    if truth:
        _settle_copies_of_truth(draft, truth)
    _settle_class_columns(draft, truth or draft)
    targets, flagged = draft.of_kind(Kind.TARGET), draft.flagged(Role.TARGET)
    has_score = any(plain(column.header) == "score" for column in draft.columns)
    for column in targets:
        if column in flagged or len(targets) == 1:
            continue
        if plain(column.header) == "label" and (flagged or has_score):  # PyCaret 2 writes its prediction so.
            draft.kinds[column], draft.flags[column] = Kind.FREE, {Role.PREDICTION: ""}
        elif flagged:
            draft.kinds[column] = Kind.CONTEXT


def _settle_copies_of_truth(draft: Draft, truth: Draft) -> None:
    """A column that the truth has too is a submission where nothing else could be. Else it is a feature."""
    in_truth = {plain(column.header) for column in truth.columns} - {""}
    rest = [c for c in draft.columns if draft.kinds[c] not in _NO_PREDICTION and c not in draft.roles]
    rest = [c for c in rest if c in draft.flags or not is_remark(c.header)]
    copies = [c for c in rest if draft.kinds[c] is Kind.TARGET or plain(c.header) in in_truth]
    others = [c for c in rest if c not in copies and draft.kinds[c] is Kind.FREE]
    picked = [c for c in copies if c in draft.flagged(None, Role.PREDICTION)]
    if picked or not (others or draft.flagged(Role.VALUE)):
        # A submission names its column after the target, even if that is "loss".
        spare = [c for c in copies if c not in draft.flagged(Role.VALUE, Role.SEGMENT, Role.WEIGHT)]
        draft.submitted = picked or draft.of_kind(Kind.TARGET) or spare or copies
        for column in draft.submitted:
            draft.kinds[column], draft.flags[column] = Kind.FREE, {Role.PREDICTION: ""}
    for column in copies:
        is_free = draft.kinds[column] is Kind.FREE and column not in draft.flags
        if others and is_free and not parse(column.header).is_prediction:
            draft.kinds[column] = Kind.CONTEXT


def _settle_class_columns(draft: Draft, holder: Draft) -> None:
    """A class may be called `correct`, `train` or `day`, and its column still holds its probability."""
    headers = {column.header for column in draft.columns} - {""}
    for target in holder.of_kind(Kind.TARGET):
        if draft.flagged(None, Role.VALUE, Role.PREDICTION) or target.head[0] not in headers:
            continue
        classes = set(holder.table.distinct(target))
        if len(classes) < 2 or not classes <= headers or not any(map(is_known, classes)):
            continue
        columns = [column for column in draft.columns if column.header in classes]
        if Holds.FRACTIONS in map(draft.holds, columns):
            draft.submitted = columns
            for column in columns:
                draft.kinds[column], draft.flags[column] = Kind.FREE, {Role.PREDICTION: ""}


def _settle_on_splits(draft: Draft) -> None:
    """Among scores on splits, `y` may be just the model after `x`."""
    names = [parse(column.header) for column in draft.free]
    targets = [column for column in draft.of_kind(Kind.TARGET) if column not in draft.flags]
    has_named_scores = any(name.metric or name.form is Form.GENERIC for name in names)
    if not targets or has_named_scores or draft.flagged(None, Role.VALUE):
        return
    if any(name.is_prediction for name in names) or (len(names) > 1 and draft.of_kind(Kind.ID)):
        raise InputError(
            f"{draft.label} holds a target and predictions for each row, and not a score for each split.",
            "Use `cvcompare rows`, with --metric.",
        )
    draft.kinds |= dict.fromkeys(targets, Kind.FREE)


def holds_predictions(
    draft: Draft, asked: Asked | None, target: Draft | None, options: ReadOptions, alone: bool
) -> bool:
    """`target` is an input that has one. The first rule that applies decides."""
    if target is None or draft.flagged(Role.VALUE):
        return False
    computed = asked.computed if asked else None
    picked = picked_columns(draft, options, alone)
    pool = picked or draft.free
    if draft.submitted or any(draft.flags.get(column, {}).get(Role.PREDICTION) for column in pool):
        return True
    if asked and find(pool, asked.name, draft.label) and (computed is None or computed.per_row):
        return False

    measured = {c: name for c, name in measured_columns(draft, asked).items() if c in pool}
    scores = {c: name for c, name in measured.items() if name.metric and (name.metric.per_row or name.model)}
    named_predictions = [column for column in pool if parse(column.header).is_prediction]
    either = [column for column in scores if _could_be_either(draft, column, computed)]
    if either and (not named_predictions or any(map(_says_prediction, either))):
        raise _either(draft, either)
    if not scores:
        are_graded = any(_is_grade_of(draft, column, target) for column in pool)
        are_declared_scores = picked and options.better and not computed and options.truth is None
        return not (are_graded or are_declared_scores)

    # There are scores. The other columns are predictions only if the scores are of another metric.
    if picked or asked is None or computed is None:
        return False
    if any(name.family == asked.metric.name for name in scores.values()):
        return False
    if asked.metric.per_row and all(could_be(name.metric, asked.metric) for name in scores.values()):
        # --metric may name a column called "loss", but hardly a feature such as "capital-loss".
        is_feature = len(scores) == 1 < len(pool) and any(name.model for name in scores.values())
        return bool(named_predictions) or is_feature
    return any(c in named_predictions or not draft.is_text(c) for c in pool if c not in scores)


def _says_prediction(column: Column) -> bool:
    return not vocabulary.PREDICTION.isdisjoint(words(column.header))


def _could_be_either(draft: Draft, column: Column, computed: Metric | None) -> bool:
    """A model may be named after what it was trained for, as `resnet_bce` is."""
    name = parse(column.header)
    if not name.model or name.metric is None or words(column.header)[-1] in vocabulary.PLAIN_LOSS:
        return False
    if not name.metric.per_row:  # One row has no AUC, so xgb_auc beside a target can only be predictions.
        return True
    if len(words(name.model)) > 1 and words(column.header)[-1] in vocabulary.PREDICTION:  # ACC-UNet_pred
        return True
    if name.metric.takes is None:  # As in oof_unet_dice.
        return _says_prediction(column)
    if name.metric.better != "lower" or draft.is_text(column):
        return False
    if (computed or name.metric).takes is not Takes.PROBABILITIES:
        return True
    family = [each for each in draft.free if parse(each.header).metric == name.metric]
    return all(np.nanmax(draft.table.numbers(each), initial=0) <= 1 for each in family)


def _either(draft: Draft, columns: Sequence[Column]) -> InputError:
    ending = "_" + columns[0].header.rpartition("_")[2]
    names = [column.name for column in columns]
    if len(columns) > 1 and all(name.endswith(ending) for name in names):
        names = [f"*{ending}"]

    def flags(role: str) -> str:
        return " ".join(flag("--role", name, role) for name in names)

    return InputError(
        f"In {draft.label}, {names_of(columns)} may be predictions of the target, or each row's loss.",
        f"Pass {flags('prediction')} for the first, or {flags('value')} for the second.",
    )


def _is_grade_of(draft: Draft, column: Column, target: Draft) -> bool:
    """Whether a column called score holds C and I, or 0 and 1, where the target's classes are other ones."""
    targets = target.of_kind(Kind.TARGET)
    if parse(column.header).form is not Form.GENERIC or not targets or not target.is_text(targets[0]):
        return False
    classes = set(target.table.distinct(targets[0]))
    if grades_of(draft, column):
        return not classes.issuperset(draft.table.distinct(column))
    return len(classes) > 2 and not draft.is_text(column)


def refuse_named_predictions(draft: Draft, column: Column, options: ReadOptions) -> None:
    """With no target, nothing that is named as predictions is averaged."""
    name, stem = parse(column.header), parse(draft.sources[0].name or "")
    is_suspect = name.is_prediction or (stem.is_prediction and not name.metric and not options.better)
    if is_suspect and column not in draft.flagged(Role.VALUE):
        raise InputError(
            f"{draft.label} seems to hold predictions ({column.name}), and there is no target to score them "
            "on.",
            "Give the true values with --truth FILE, or name their column with --target COL. "
            f"If these are losses, pass {flag('--role', column.name, 'value')}.",
        )


def refuse_unnamed_target(draft: Draft, columns: Sequence[Column], asked: Asked | None) -> None:
    """In `Id,SalePrice,xgb,forest`, one of the bare columns may be the target, and the rest predictions."""
    if asked is None or asked.computed is None or len(columns) < 3:
        return
    if any(parse(column.header).metric for column in columns):
        return
    suspects = [column for column in columns if vocabulary.LIKE_A_TARGET.fullmatch(plain(column.header))]
    whole = [column for column in columns if draft.holds(column) is Holds.WHOLE_NUMBERS]
    if len(whole) == 1 and set(draft.table.distinct(whole[0])) == {"0", "1"}:  # Classes and probabilities.
        suspects += whole
    for column in suspects:
        if column not in draft.flags:
            raise InputError(
                f"{column.name} in {draft.label} may be the target, or a model's score on each row.",
                f"Pass {flag('--target', column.name)} for the first, or "
                f"{flag('--role', column.name, 'value')} for the second.",
            )


def refuse_predictions_as_scores(
    drafts: Sequence[Draft], columns: Sequence[Column], metric: Metric | None, asked: Asked | None
) -> None:
    """With no target, nothing that may be predictions is averaged. There is a column for each draft."""
    draft, column = drafts[0], columns[0]
    if column in draft.flagged(Role.VALUE):
        return
    name, as_value = parse(column.header), flag("--role", column.name, "value")
    is_unnamed = not name.metric and not name.form
    if metric and not (name.metric and column in draft.flags):
        is_of_labels = metric.takes in (Takes.BINARY_LABELS, Takes.AS_SAVED)
        if not metric.per_row or (is_unnamed and is_of_labels):
            raise InputError(
                f"One row has no {metric.label} of its own, so {draft.label} cannot hold it for each row.",
                "If the values are predictions, give the true ones with --truth FILE. If they are scores on "
                f"splits, use `cvcompare splits`. If each row really has one, pass {as_value}.",
            )
    if asked is None or asked.computed is None or not is_unnamed or column in draft.flags:
        return
    is_in_each_file = len(set(drafts)) > 1 and len({each.header for each in columns}) == 1
    if is_in_each_file and words(column.header) and not column.header.isdigit():
        raise InputError(
            f"{column.name}, in each file, may be predictions of a target of that name, or each row's "
            f"{asked.metric.label}.",
            f"For the first, give the true values with --truth FILE. For the second, pass {as_value}.",
        )
