"""Which columns of a table hold the values, and of which models."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.metrics import COMPUTED, Metric, Takes
from cvcompare.options import Options
from cvcompare.read import vocabulary
from cvcompare.read.columns import KEY_ROLES, Column, find, names_of, no_such_column, repeated_name, with_role
from cvcompare.read.measure import asked_metric, matching_metric, one_of_several, wrong_metric
from cvcompare.read.numbers import looks_numeric, sample_numbers
from cvcompare.read.sheet import summaries_only
from cvcompare.read.vocabulary import Role
from cvcompare.text import flag, listing

SUMS_TO_ONE = 0.021  # Probabilities may have been rounded to two places.


@dataclass(frozen=True, eq=False)
class Value:
    """One model's values in a table: a column, or a column for each class."""

    model: str
    columns: tuple[Column, ...]
    metric: Metric | None = None
    is_label: bool = False
    confidence: Column | None = None  # How sure the model is of its label.
    stacked: str | None = None  # The metric whose lines were kept.

    @property
    def name(self) -> str:
        columns = listing((column.name for column in (*self.columns, self.confidence) if column), 3)
        return columns if self.stacked is None else f"{columns} for {self.stacked}"


@dataclass(frozen=True)
class Choice:
    values: list[Value]
    target: Column | None = None
    predicts: bool = False
    summaries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Company:
    """What the other inputs mean for this one."""

    alone: bool  # It must hold two models by itself.
    has_target: bool


def choose_values(label: str, columns: list[Column], options: Options, company: Company) -> Choice:
    alone = company.alone
    columns, targets = _settled_targets(columns, options)
    named = _named_by_flags(label, columns, options, alone)
    free = named or with_role(columns, Role.OTHER)
    numeric = [c for c in free if named or not c.is_text or (c.parsed.metric and c.parsed.model)]
    numeric, summaries = (numeric, []) if named else _without_summaries(label, numeric, columns, options)
    has_target = not options.per_split and bool(targets or company.has_target)
    measured = [c for c in numeric if c.parsed.metric and (c.parsed.metric.per_row or not has_target)]
    if has_target and _holds_predictions(numeric, measured, bool(named), options):
        if len(targets) > 1:
            raise InputError(
                f"{label} has several columns that could be the target: {names_of(targets)}.",
                f"Name it, as in {flag('--target', targets[0].name)}.",
            )
        texts = [column for column in free if column not in numeric and column not in summaries]
        numeric = [column for column in numeric if named or column not in measured]
        values = _predictions(label, numeric, texts, columns, options, alone=alone, named=bool(named))
        choice = Choice(values, targets[0] if targets else None, True)
    else:
        if (
            options.per_split
            and targets
            and not (measured or named or any(c.parsed.generic for c in numeric))
        ):
            raise _rows_not_splits(label)
        chosen = named or _scores(label, numeric, measured, options)
        choice = Choice(
            _one_a_model(label, [Value(c.parsed.model, (c,), c.parsed.metric) for c in chosen], named)
        )
    if not choice.values:
        raise _no_values(label, columns, targets, options)
    return replace(choice, summaries=() if options.picks else tuple(column.name for column in summaries))


def _rows_not_splits(label: str) -> InputError:
    return InputError(
        f"{label} holds a target and predictions for each row, and not a score for each split.",
        "Use `cvcompare rows`, with --metric.",
    )


def _settled_targets(columns: list[Column], options: Options) -> tuple[list[Column], list[Column]]:
    """A column named like a target may be a model called y, or a submission's prediction."""
    targets, others = with_role(columns, Role.TARGET), with_role(columns, Role.OTHER)
    if options.per_split:
        by_rows = any(c.parsed.prediction for c in others) or (
            len(others) > 1 and with_role(columns, Role.ID)
        )
        values = [] if by_rows or any(c.parsed.metric or c.parsed.generic for c in others) else targets
    else:
        values = [t for t in targets if any(vocabulary.is_confidence(t.header, c.header) for c in others)]
        values = values if len(targets) > len(values) else []
        if options.truth is not None and not others:
            values = targets
    columns = [replace(column, role=Role.OTHER) if column in values else column for column in columns]
    return columns, with_role(columns, Role.TARGET)


def _named_by_flags(label: str, columns: list[Column], options: Options, alone: bool) -> list[Column]:
    if options.column:
        if found := [column for name in options.column if (column := find(columns, name, label))]:
            return found
        raise no_such_column("--column", options.column[0], label, columns)
    free = with_role(columns, Role.OTHER)
    if alone and options.baseline is not None and options.candidate and not with_role(columns, Role.MODEL):
        picked = [[c for c in free if c.header == name] for name in options.picks]
        if all(len(found) == 1 for found in picked):
            return list(dict.fromkeys(found[0] for found in picked))
    if options.metric and not vocabulary.parse(options.metric).metric:
        return [column] if (column := find(columns, options.metric, label)) else []
    return []


def _without_summaries(
    label: str, numeric: list[Column], columns: list[Column], options: Options
) -> tuple[list[Column], list[Column]]:
    spreads = [column for column in numeric if column.parsed.spread and not column.flagged]
    rest = [column for column in numeric if column not in spreads] if spreads else numeric
    centres = [column for column in rest if column.parsed.centre and not column.flagged]
    keyed = any(column.role is not Role.INDEX for column in with_role(columns, *KEY_ROLES))
    only_centres = len(centres) == len(rest) and (centres or spreads)
    if options.per_split and not keyed and (only_centres or (spreads and len(columns[0].cells) == 1)):
        raise summaries_only(label)
    if only_centres:
        return rest, spreads
    plain = [column for column in rest if column not in centres] if centres else rest
    summaries = [column for column in centres if _summarises(column, plain, spreads)]
    return [column for column in rest if column not in summaries], spreads + summaries


def _summarises(column: Column, plain: list[Column], spreads: list[Column]) -> bool:
    """Whether a column named like a mean is one, and not a model such as `Mean` or `impute_median`."""
    *stem, word = vocabulary.words(column.parsed.model)
    if stem:
        stems = [vocabulary.words(c.parsed.model) for c in plain] + [
            vocabulary.words(c.parsed.model)[:-1] for c in spreads
        ]
        return stem in stems
    alike = [c for c in plain if c.parsed.metric == column.parsed.metric] or plain
    if len(alike) < 2:
        return not alike[0].parsed.model
    if word not in ("mean", "median"):
        return True
    values, others = sample_numbers(column.cells), np.array([sample_numbers(c.cells) for c in alike[:200]])
    slack = 0.01 * np.abs(values)
    return not np.any((values + slack < others.min(axis=0)) | (values - slack > others.max(axis=0)))


def _holds_predictions(numeric: list[Column], losses: list[Column], named: bool, options: Options) -> bool:
    asked = asked_metric(options)
    if not losses:  # A named column with a direction, and nothing to compute, is a score of the user's own.
        return not (named and options.better and not (asked and asked.score))
    if named or not asked or not asked.score or any(c.parsed.family == asked.name for c in losses):
        return False
    if all(
        c.parsed.metric and c.parsed.metric.vague and c.parsed.metric.better == asked.better for c in losses
    ):
        return any(column.parsed.prediction for column in numeric) or not asked.per_row
    return len(losses) < len(numeric) or any(c.parsed.prediction for c in numeric)


def _scores(label: str, numeric: list[Column], measured: list[Column], options: Options) -> list[Column]:
    if measured:
        chosen = set(matching_metric([column.header for column in measured], options))
        if not chosen:
            raise wrong_metric(label, [column.name for column in measured], options)
        measured = [column for column in measured if column.header in chosen]
        if len({column.parsed.metric for column in measured}) > 1:
            raise one_of_several(label, [column.name for column in measured], "--column")
        return measured
    if options.metric:  # A metric that cvcompare does not know may still be part of the names.
        part = f"_{vocabulary.plain(options.metric)}_"
        numeric = [c for c in numeric if part in f"_{vocabulary.plain(c.header)}_"] or numeric
    generic = [column for column in numeric if column.parsed.generic]
    return _without_difference(generic or numeric)


def _without_difference(columns: list[Column]) -> list[Column]:
    """Leave out a third column that is the first less the second, whatever it is called."""
    if len(columns) != 3 or len(columns[0].cells) < 3:
        return columns
    a, b, last = (sample_numbers(column.cells) for column in columns)
    with np.errstate(all="ignore"):
        slack = 0.02 * np.abs(a - b).max()
        is_difference = slack and any(
            np.all(np.abs(last - d) <= slack) for d in (a - b, b - a, np.abs(a - b))
        )
    return columns[:2] if is_difference and not columns[2].is_whole else columns


def _one_a_model(label: str, values: list[Value], named: Sequence[Column]) -> list[Value]:
    """Name each model, where the table holds several."""
    if len(values) < 2:
        return values
    if twice := [name for name, count in Counter(value.name for value in values).items() if count > 1]:
        raise repeated_name(label, twice[0])
    models = [value.model for value in values]
    if len(set(models)) < len(models) and any(value.columns[0].header for value in values):
        if not named and values[0].metric:
            raise one_of_several(label, [value.name for value in values], "--column")
        models = [""] * len(values)
    if (
        all(model.endswith(")") for model in models)
        and len({model.rpartition(" (")[2] for model in models}) == 1
    ):
        models = [model.rpartition(" (")[0] for model in models]  # The units.
    return [
        replace(v, model=m if m and not m.isdigit() else v.name) for v, m in zip(values, models, strict=True)
    ]


def _no_values(label: str, columns: list[Column], targets: list[Column], options: Options) -> InputError:
    if options.per_split and any(c.parsed.centre or c.parsed.spread for c in columns):
        return summaries_only(label)
    if targets and options.truth is None and not options.per_split:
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


def _predictions(
    label: str,
    numeric: list[Column],
    texts: list[Column],
    columns: list[Column],
    options: Options,
    *,
    alone: bool,
    named: bool,
) -> list[Value]:
    metric = asked_metric(options)
    if metric is None or metric.takes is None:
        problem = f"cvcompare cannot compute {options.metric} from them" if metric else "they need a metric"
        raise InputError(
            f"{label} holds predictions of a target, and {problem}.",
            f"Pass --metric with {listing(COMPUTED, 20, last='or')}. "
            "If the values are scores already, pass --column COL and --better lower or higher.",
        )
    wants_labels = metric.takes in (Takes.LABELS, Takes.BINARY_LABELS)
    if metric.takes is Takes.NUMBERS:
        values = [Value(column.parsed.model, (column,)) for column in numeric]
    else:
        classes = {cell for target in with_role(columns, Role.TARGET) for cell in target.filled}
        labels = [c for c in texts if c.parsed.prediction or not classes.isdisjoint(c.filled) or not numeric]
        values = _by_classes(numeric) + [Value(c.parsed.model, (c,), is_label=True) for c in labels]
        values = _with_confidence(values, columns, wants_labels)
    values = [replace(v, is_label=True) if wants_labels and _holds_words(v) else v for v in values]
    plainly = [v for v in values if len(v.columns) > 1 or v.confidence or v.columns[0].parsed.prediction]
    if (
        not named
        and plainly
        and (len(plainly) > 1 or not alone or with_role(columns, Role.MODEL) or len(values) > 2)
    ):
        values = [value for value in values if value in plainly or value.columns[0].flagged]
    if not named and metric.takes is not Takes.NUMBERS:
        values = _one_form_a_model(values, wants_labels)
    return _one_a_model(label, sorted(values, key=lambda value: value.columns[0].place), [])


def _holds_words(value: Value) -> bool:
    return (
        len(value.columns) == 1
        and not all(map(looks_numeric, value.columns[0].filled))
        and not any("." in cell and looks_numeric(cell) for cell in value.columns[0].filled)
    )


def _by_classes(columns: list[Column]) -> list[Value]:
    """Neighbouring columns that sum to 1 on each line are one model's class probabilities."""
    shares = [sample_numbers(column.cells) for column in columns] if len(columns) > 1 else []
    values, start = [], 0
    while start < len(columns):
        end, total = start + 1, np.zeros(1)
        for at in range(start, len(shares)):
            total = total + shares[at]
            if np.any(total > 1 + SUMS_TO_ONE) or np.any(shares[at] < 0) or np.all(np.isnan(total)):
                break
            if not np.any(total < 1 - SUMS_TO_ONE) and not all(c.is_whole for c in columns[start : at + 1]):
                end = at + 1
        run = columns[start:end]
        values.append(Value(_shared_words(run) if len(run) > 1 else run[0].parsed.model, tuple(run)))
        start = end
    return values


def _shared_words(columns: list[Column]) -> str:
    each = [vocabulary.words(column.parsed.model) for column in columns]
    return " ".join(word for word in each[0] if all(word in words for words in each))


def _with_confidence(values: list[Value], columns: list[Column], wants_labels: bool) -> list[Value]:
    singles = {value.columns[0]: value for value in values if len(value.columns) == 1}
    known = [
        column for column in singles if vocabulary.is_known(column.header) or "conf" in column.header.lower()
    ]
    for label in known:
        for score in with_role(columns, Role.OTHER) if len(known) < 10 else known:
            if vocabulary.is_confidence(label.header, score.header):
                both = Value("", (label,), is_label=True, confidence=None if wants_labels else score)
                return [both, *(v for v in values if v not in (singles[label], singles.get(score)))]
    return values


def _one_form_a_model(values: list[Value], wants_labels: bool) -> list[Value]:
    """Of a model's labels and its probabilities, keep those that the metric needs."""

    def is_hard(value: Value) -> bool:
        column = value.columns[0]
        return len(value.columns) == 1 and not value.confidence and (value.is_label or column.is_whole)

    forms: dict[str, list[Value]] = {}
    for value in values:
        is_class = not is_hard(value) and len(values) == 2 and value.columns[0].parsed.probability
        forms.setdefault("" if is_class else value.model.lower(), []).append(value)
    return [
        value
        for same_model in forms.values()
        for value in [v for v in same_model if is_hard(v) == wants_labels] or same_model
    ]
