"""Whether an input holds scores or predictions. Where its columns could be either, it asks."""

from collections.abc import Sequence

import numpy as np

from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find, names_of
from cvcompare.plan.names import Name, parse, plain, words
from cvcompare.plan.values.measures import Asked, could_be
from cvcompare.plan.values.scores import grades_of, measured_columns, picked_columns
from cvcompare.plan.vocabulary import Form, Kind
from cvcompare.table import Column, Holds

_TELLING_ROWS = 30  # Among so many errors, some are sure to be small.


def holds_predictions(draft: Draft, asked: Asked | None, target: Draft, options: Options) -> bool:
    """Beside a `target`, in any input, values are predictions unless they are named as scores."""
    picked = picked_columns(draft, options)
    pool, computed = picked or draft.free, asked.computed if asked else None
    if draft.flagged(Role.VALUE):
        return False
    if any(column in pool for column in draft.flagged(Role.PREDICTION)):
        return True
    if asked and find(pool, asked.name, draft.label) and (computed is None or computed.per_row):
        return False
    measured = {c: name for c, name in measured_columns(draft, asked).items() if c in pool}
    scores = {c: name for c, name in measured.items() if name.model or (name.metric and name.metric.per_row)}
    _refuse_either(draft, [column for column in scores if _could_be_either(draft, column, computed)], pool)
    if scores:
        return not picked and asked is not None and _are_beside_other_scores(draft, scores, asked)
    are_declared_scores = picked and options.better and not computed and options.truth is None
    answers = [column for column in pool if parse(column.header).is_prediction]
    are_graded = (_is_grade_of(draft, column, answers, target, computed) for column in pool)
    return not are_declared_scores and not any(are_graded)


def _are_beside_other_scores(draft: Draft, scores: dict[Column, Name], asked: Asked) -> bool:
    """Whether there are predictions to compute the metric from, and no scores of it."""
    if asked.computed is None or any(name.family == asked.metric.name for name in scores.values()):
        return False
    rest = [column for column in draft.free if column not in scores]
    if any(parse(column.header).is_prediction for column in rest):
        return True
    # --metric may name a column called "loss", but hardly a feature such as "capital-loss".
    is_feature = len(scores) == 1 and any(name.model for name in scores.values())
    could_be_it = asked.metric.per_row and all(could_be(n.metric, asked.metric) for n in scores.values())
    return (is_feature or not could_be_it) and not all(map(draft.is_text, rest))


def _says_prediction(column: Column) -> bool:
    return not vocabulary.PREDICTION.isdisjoint(words(column.header))


def _could_be_either(draft: Draft, column: Column, computed: Metric | None) -> bool:
    """A model may be named after what it was trained for, as `resnet_bce` is."""
    name = parse(column.header)
    if not name.model or name.metric is None or words(column.header)[-1] in vocabulary.PLAIN_LOSS:
        return False
    if _says_prediction(column) or not name.metric.per_row:  # One row has no AUC.
        return True
    if name.metric.takes is None or name.metric.better != "lower":
        return False
    family = [each for each in draft.free if parse(each.header).metric == name.metric]
    needs_probabilities = (computed or name.metric).takes is Takes.PROBABILITIES
    return not needs_probabilities or not any(np.any(draft.table.numbers(each) > 1) for each in family)


def _refuse_either(draft: Draft, columns: list[Column], pool: list[Column]) -> None:
    """Where other columns are named as predictions, these are scores, unless they are named so too."""
    has_predictions = any(parse(column.header).is_prediction for column in pool)
    if not columns or (has_predictions and not any(map(_says_prediction, columns))):
        return
    ending = "_" + columns[0].header.rpartition("_")[2]
    names = [column.name for column in columns]
    if len(columns) > 1 and all(name.endswith(ending) for name in names):
        names = [f"*{ending}"]
    first, second = (
        " ".join(flag("--role", name, role) for name in names) for role in ("prediction", "value")
    )
    raise InputError(
        f"In {draft.label}, {names_of(columns)} may be predictions of the target, or each row's score.",
        f"Pass {first} for the first, or {second} for the second.",
    )


def _is_grade_of(
    draft: Draft, column: Column, answers: list[Column], target: Draft, computed: Metric | None
) -> bool:
    """Whether a column called score grades each answer, and is no prediction of the target."""
    targets = target.of_kind(Kind.TARGET)
    if parse(column.header).form is not Form.GENERIC or not targets:
        return False
    is_zero_or_one, grades = draft.holds_only(column, vocabulary.ZERO_OR_ONE), grades_of(draft, column)
    if answers and computed:  # Only a grader can say whether an answer in words is right.
        return (
            bool(is_zero_or_one or grades)
            and computed.name == "accuracy"
            and all(map(draft.is_text, answers))
        )
    if grades:
        return not set(target.table.distinct(targets[0])).issuperset(draft.table.distinct(column))
    if not is_zero_or_one and (draft.is_text(column) or not target.is_text(targets[0])):
        return False
    has_many_classes = target.table.count_distinct(targets[0]) > 2
    if is_zero_or_one and not has_many_classes and computed and computed.takes is Takes.LABELS:
        _refuse_either(draft, [column], draft.free)
    return has_many_classes


def refuse_named_predictions(draft: Draft, column: Column, options: Options) -> None:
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
    if len(columns) < 3 or any(parse(column.header).metric or column in draft.flags for column in columns):
        return
    suspects = [column for column in columns if vocabulary.LIKE_A_TARGET.fullmatch(plain(column.header))]
    whole = [column for column in columns if draft.holds(column) is Holds.WHOLE_NUMBERS]
    takes = asked.computed.takes if asked and asked.computed else None
    if takes and len(whole) == 1:  # Classes beside probabilities, or counts beside their forecasts.
        suspects += whole
    if takes is Takes.NUMBERS and _are_unlike_errors(draft, columns):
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


def refuse_metric_of_many_rows(draft: Draft, column: Column, metric: Metric) -> None:
    """With no target, a column that is to hold each row's AUC more likely holds predictions."""
    name = parse(column.header)
    is_declared = column in draft.flagged(Role.VALUE) or (name.metric and column in draft.flags)
    is_of_labels = metric.takes in (Takes.BINARY_LABELS, Takes.AS_SAVED) and not name.is_score
    if not is_declared and (is_of_labels or not metric.per_row):
        raise InputError(
            f"One row has no {metric.label} of its own, so {draft.label} cannot hold it for each row.",
            "If the values are predictions, give the true ones with --truth FILE. If they are scores on "
            "splits, use `cvcompare splits`. If each row really has one, pass "
            f"{flag('--role', column.name, 'value')}.",
        )


def refuse_submissions_as_scores(columns: dict[Draft, Column], asked: Asked) -> None:
    """With no target, a column such as SalePrice that every file has may be predictions of one."""
    (draft, column), *others = columns.items()
    is_unnamed = not parse(column.header).is_score and any(map(str.isalpha, column.header))
    is_shared = bool(others) and all(other.header == column.header for _, other in others)
    if asked.computed and is_unnamed and is_shared and column not in draft.flags:
        raise InputError(
            f"{column.name}, in each file, may be predictions of a target of that name, or each row's "
            f"{asked.metric.label}.",
            "For the first, give the true values with --truth FILE. For the second, pass "
            f"{flag('--role', column.name, 'value')}.",
        )
