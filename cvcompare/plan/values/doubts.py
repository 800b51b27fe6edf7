"""Whether an input holds scores or predictions. Where its columns could be either, it asks."""

from collections.abc import Sequence

import numpy as np

from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find, names_of
from cvcompare.plan.names import parse, plain, words
from cvcompare.plan.values.measures import Asked, could_be
from cvcompare.plan.values.scores import grades_of, measured_columns, picked_columns
from cvcompare.plan.vocabulary import Form, Kind
from cvcompare.table import Column, Holds
from cvcompare.text import flag

_TELLING_ROWS = 30  # Among so many errors, some are sure to be small.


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
    if any(parse(column.header).metric or column in draft.flags for column in columns):
        return
    suspects = [column for column in columns if vocabulary.LIKE_A_TARGET.fullmatch(plain(column.header))]
    whole = [column for column in columns if draft.holds(column) is Holds.WHOLE_NUMBERS]
    if len(whole) == 1:  # Classes beside probabilities, or counts beside their forecasts.
        suspects += whole
    if asked.computed.takes is Takes.NUMBERS and _are_unlike_errors(draft, columns):
        suspects.append(columns[0])
    if suspects:
        raise InputError(
            f"{draft.label} may hold each model's score on each row, or predictions beside a target such as "
            f"{suspects[0].name}.",
            f"For the first, pass {flag('--role', suspects[0].name, 'value')}. For the second, name the "
            f"target, as in {flag('--target', suspects[0].name)}.",
        )


def _are_unlike_errors(draft: Draft, columns: Sequence[Column]) -> bool:
    """Errors come near zero on some rows. A target and its predictions may not, and they keep together."""
    first, *others = (draft.table.numbers(column) for column in (*columns[:3], columns[-1]))
    level = first.mean()
    if len(first) < _TELLING_ROWS or not first.min() > level / 8:
        return False
    return all(np.mean(np.square(each - first)) < first.var() for each in others)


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
