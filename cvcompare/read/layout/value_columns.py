"""Which columns of a table hold the values, and whether those are scores or predictions."""

from dataclasses import dataclass, replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells.numbers import sample_numbers
from cvcompare.read.layout.columns import Column, find, names_of, no_such_column, with_role
from cvcompare.read.layout.measure import asked_metric, matching_metric, one_of_several, wrong_metric
from cvcompare.read.layout.prediction_columns import prediction_values
from cvcompare.read.layout.summaries import summaries_only, summary_columns
from cvcompare.read.layout.value import Company, Value, with_names
from cvcompare.read.options import Options
from cvcompare.read.vocabulary import Role
from cvcompare.text import flag

_COULD_BE_TARGET = (Role.TARGET, Role.OTHER, Role.IGNORED, Role.WEIGHT, Role.SIZE)


@dataclass(frozen=True)
class Choice:
    columns: list[Column]  # With their roles settled.
    values: list[Value]
    target: Column | None
    predicts: bool
    summaries: list[Column]

    @property
    def passed_over(self) -> list[Column]:
        """In a wide table, the columns of numbers that someone might have meant as further models."""
        if len(self.values) < 2:
            return []
        used = {column for value in self.values for column in value.read}.union(self.summaries)
        rest = [
            c for c in with_role(self.columns, Role.OTHER, Role.IGNORED) if c not in used and c.is_fractional
        ]
        return [column for column in rest if column.parsed.metric in (None, self.values[0].metric)]


def choose_values(label: str, columns: list[Column], options: Options, company: Company) -> Choice:
    columns = _as_splits(columns) if options.per_split else _as_rows(columns, options, company)
    targets, named = with_role(columns, Role.TARGET), _named_by_flags(label, columns, options, company)
    free = named or with_role(columns, Role.OTHER)
    numeric = [c for c in free if named or not c.is_text or (c.parsed.metric and c.parsed.model)]
    summaries = [] if named else summary_columns(label, numeric, columns, options)
    numeric = [column for column in numeric if column not in summaries]
    has_target = not options.per_split and bool(targets or company.has_target)
    measured = [c for c in numeric if c.parsed.metric and (c.parsed.metric.per_row or not has_target)]
    predicts = has_target and _holds_predictions(numeric, measured, bool(named), options)
    if predicts:
        if len(targets) > 1:
            raise InputError(
                f"{label} has several columns that could be the target: {names_of(targets)}.",
                "Name it, as in "
                f"{flag('--target', min(targets, key=lambda c: c.name.lower() == 'label').name)}.",
            )
        offered = named or [c for c in free if c not in summaries and c not in measured]
        values = prediction_values(label, offered, columns, options, company)
    elif options.per_split and targets and not (measured or named or any(c.parsed.generic for c in numeric)):
        raise InputError(
            f"{label} holds a target and predictions for each row, and not a score for each split.",
            "Use `cvcompare rows`, with --metric.",
        )
    else:
        chosen = named or _scores(label, numeric, measured, options)
        values = [Value(column.parsed.model, (column,), column.parsed.metric) for column in chosen]
    if not values:
        raise _no_values(label, columns, options)
    target = targets[0] if predicts and targets else None
    return Choice(columns, with_names(label, values), target, predicts, summaries)


def _as_splits(columns: list[Column]) -> list[Column]:
    """Among scores on splits, `y` may be just the model after `x`."""
    others = with_role(columns, Role.OTHER)
    evident = any(c.parsed.prediction or c.parsed.metric or c.parsed.generic for c in others)
    if evident or (len(others) > 1 and with_role(columns, Role.ID)):
        return columns
    return [replace(column, role=Role.OTHER) if column.role is Role.TARGET else column for column in columns]


def _as_rows(columns: list[Column], options: Options, company: Company) -> list[Column]:
    """Settle the columns whose names suit a target and a prediction alike."""
    targets, others = with_role(columns, Role.TARGET), with_role(columns, Role.OTHER)
    predictions, features = [], []
    if options.truth is not None:
        asked = asked_metric(options)
        free = [c for c in with_role(columns, *_COULD_BE_TARGET) if any(c.cells)]
        copied = [c for c in free if c.role is Role.TARGET or vocabulary.plain(c.header) in company.in_truth]
        picked = [c for c in copied if c.name in options.column]
        if not (asked and asked.score):
            predictions = [] if others else targets
        elif picked or all(column in copied for column in others):
            # A submission names its column after the target, even if that is "loss".
            predictions = picked or targets or copied
        else:
            features = [c for c in copied if c.role is Role.OTHER and not (c.flagged or c.parsed.prediction)]
    if any(target.flagged for target in targets) or len(targets) > 1:
        # PyCaret 2 writes its prediction as Label.
        scored = any(vocabulary.plain(other.header) == "score" for other in others)
        spare = [target for target in targets if not target.flagged and target not in predictions]
        is_prediction = scored or len(spare) < len(targets)
        predictions += [t for t in spare if is_prediction and vocabulary.plain(t.header) == "label"]
        features += spare if len(spare) < len(targets) else []
    return [
        replace(column, role=Role.OTHER, reads_as="prediction")
        if column in predictions
        else replace(column, role=Role.CONTEXT)
        if column in features
        else column
        for column in columns
    ]


def _named_by_flags(label: str, columns: list[Column], options: Options, company: Company) -> list[Column]:
    if options.column:
        if found := [column for name in options.column if (column := find(columns, name, label))]:
            return list(dict.fromkeys(found))
        raise no_such_column("--column", options.column[0], label, columns)
    if (
        company.alone
        and options.baseline is not None
        and options.candidate
        and not with_role(columns, Role.MODEL)
    ):
        picked = [[c for c in with_role(columns, Role.OTHER) if c.header == name] for name in options.picks]
        if all(len(found) == 1 for found in picked):
            return list(dict.fromkeys(found[0] for found in picked))
    if options.metric and not vocabulary.parse(options.metric).metric:
        return [column] if (column := find(columns, options.metric, label)) else []
    return []


def _holds_predictions(numeric: list[Column], losses: list[Column], named: bool, options: Options) -> bool:
    asked = asked_metric(options)
    if not losses:  # A named column with a direction, and nothing to compute, is a score of the user's own.
        return not (named and options.better and not (asked and asked.score))
    if named or not asked or not asked.score or any(c.parsed.family == asked.name for c in losses):
        return False
    metrics = filter(None, (column.parsed.metric for column in losses))
    if all(metric.vague and metric.better == asked.better for metric in metrics) and asked.per_row:
        # --metric may name a column called "loss", but hardly a feature such as "capital-loss".
        lone_feature = len(losses) == 1 and bool(losses[0].parsed.model) and len(numeric) > 1
        return lone_feature or any(column.parsed.prediction for column in numeric)
    return len(losses) < len(numeric)


def _scores(label: str, numeric: list[Column], measured: list[Column], options: Options) -> list[Column]:
    if measured:
        chosen = set(matching_metric([column.header for column in measured], options))
        if not chosen:
            raise wrong_metric(label, [column.name for column in measured], options)
        found = [column for column in measured if column.header in chosen]
        stages = len({column.parsed.model for column in found}) < len({column.header for column in found})
        if stages or len({column.parsed.metric for column in found}) > 1:
            raise one_of_several(label, [column.name for column in found], "--column")
        return _without_difference(found)
    if options.metric:  # A metric that cvcompare does not know may still be part of the names.
        numeric = [
            column for column in numeric if vocabulary.has_words(column.header, options.metric)
        ] or numeric
    predictions = [] if options.per_split else [column for column in numeric if column.parsed.prediction]
    return _without_difference(
        predictions or [column for column in numeric if column.parsed.generic] or numeric
    )


def _without_difference(columns: list[Column]) -> list[Column]:
    """Leave out a third column that is the first less the second, whatever it is called."""
    if len(columns) != 3 or len(columns[0].cells) < 3 or columns[2].is_whole:
        return columns
    a, b, last = (sample_numbers(column.cells) for column in columns)
    with np.errstate(all="ignore"):
        slack = 0.005 * np.abs(a - b).max()
        is_difference = slack and any(
            np.all(np.abs(last - d) <= slack) for d in (a - b, b - a, np.abs(a - b))
        )
    return columns[:2] if is_difference else columns


def _no_values(label: str, columns: list[Column], options: Options) -> InputError:
    if options.per_split and any(c.parsed.centre or c.parsed.spread for c in columns):
        return summaries_only(label)
    if (targets := with_role(columns, Role.TARGET)) and options.truth is None and not options.per_split:
        return InputError(
            f"{label} has the column {targets[0].name}, and no predictions or losses beside it.",
            "If that column holds predictions, give the true values with --truth FILE.",
        )
    words = [column for column in with_role(columns, Role.OTHER) if column.is_text]
    seen = f" ({words[-1].name} holds {words[-1].filled[0][:40]!r})" if words else ""
    return InputError(
        f"{label} has no column of numbers to compare{seen}.",
        f"Its columns are {names_of(columns)}. Name the one with the values: --column COL.",
    )
