"""--per: each value of a column is scored by itself, and those scores become the rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cvcompare._util import progress
from cvcompare._util.arrays import Array, Floats, Ints, Mask, lines_by_code
from cvcompare._util.parallel import in_threads
from cvcompare._util.text import counted, listing, words
from cvcompare.analysis.scoring import is_mean_of_rows, score_run, size_for_threads, values_on
from cvcompare.data import Measured, ModelValues, PairedData, Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.metrics import Predictions, Takes
from cvcompare.metrics.queries import Queries
from cvcompare.options import Options, Role

_DEPENDENCE = (Unit.GROUP, Unit.REPEAT, Unit.UNDECLARED_GROUP, Unit.FOLD)
_ALWAYS_ASKED_FOR = (Unit.GROUP, Unit.BLOCK, Unit.WEIGHT, Unit.BALANCE)


def scored_per_value(measured: Measured, options: Options) -> Measured:
    """The data with a row for each value of --per, which holds each run's score. Without it, as it is."""
    data, notes = measured.data, measured.notes
    if not options.per:
        return measured
    (per,) = data.columns(Unit.PER)
    queries = Queries(per.values.astype(np.intp))
    _check_rows(data, per, queries)
    units, lost = _carried_over(data, per, queries, options)

    def score(model: ModelValues) -> ModelValues:
        return replace(model, runs=tuple(_scores(data, run, queries, options.clip) for run in model.runs))

    models = tuple(in_threads(score, data.models, size_for_threads(data)))
    has_score = _has_score(data, models, per, queries, options.clip)
    kept = np.flatnonzero(has_score)
    chance = _chance(data, queries, has_score)
    metric = replace(data.metric.by_name_only(), per_row=True, chance=chance)
    scores = replace(data, metric=metric, models=models, target=None, units=units, lines_per_row=1.0)
    scores = scores.take(kept)

    remarks = list(notes.remarks)
    if len(kept) < len(queries):
        remarks.append(
            f"Left out {counted(len(queries) - len(kept), 'value')} of {per.name}, whose targets give no "
            f"{metric.label}: {_named(per, ~has_score)}."
        )
    if lost:
        remarks.append(
            f"The test does not allow for what varies within a value of {per.name}: {listing(lost)}."
        )

    def name_rows(rows: Ints) -> list[str]:
        return [per.labels[code] for code in kept[rows]]

    return replace(
        measured,
        data=replace(scores, units=_renumbered(scores.units)),
        notes=replace(notes, remarks=tuple(remarks), name_rows=name_rows),
    )


def _named(per: UnitColumn, marks: Mask) -> str:
    codes = np.flatnonzero(marks)
    return listing((per.labels[code] for code in codes[:3].tolist()), 3, len(codes))


def _check_rows(data: PairedData, per: UnitColumn, queries: Queries) -> None:
    metric = data.metric
    if metric.needs_per and data.target and data.lines_per_row > 1:
        raise InputError(
            f"Some rows have several lines, and {metric.label} would rank each of them.",
            "If they are repeats, make them runs with --role COL=run, or keep one with --where. If they are "
            "different rows, name every column of the key with --id.",
        )
    if not metric.needs_per or data.target:
        return
    for model in data.models:
        if len(odd := np.setdiff1d(model.runs, [0, 1])):
            raise InputError(
                f"{metric.label} needs a 1 for each try that passed and a 0 for each that failed, and "
                f"{model.name} has {odd[0]:g}.",
                "Name the right column with --column COL.",
            )
    if (is_short := queries.sizes < metric.parameter).any():
        raise InputError(
            f"{metric.label} needs {metric.parameter:,.0f} tries or more for each {per.name}, and there are "
            f"as few as {queries.sizes.min():,}. Those with too few are {_named(per, is_short)}.",
            "Choose a smaller K. If a column such as seed numbers the tries, pass --role COL=unused.",
        )


def _scores(data: PairedData, run: Array, queries: Queries, clip: float) -> Floats:
    """One run's score for each query, or NaN. A weight is the same throughout a query, so it has no part."""
    data, metric = data.without(Unit.WEIGHT), data.metric
    if metric.by_query:
        with np.errstate(all="ignore"):
            return np.mean([metric.by_query(rows, queries) for rows in _by_target(data, run, clip)], axis=0)
    if is_mean_of_rows(data, clip):
        return queries.mean(np.asarray(score_run(data, run, clip).pseudo_values))
    found = np.empty(len(queries))
    with progress.task(f"Scoring {metric.label}", len(queries)) as task:
        for code, rows in enumerate(lines_by_code(queries.codes, len(queries))):
            (found[code],) = values_on(data, ModelValues("", (run,)), clip, rows)
            task.done += 1
    return found


def _by_target(data: PairedData, run: Array, clip: float) -> list[Predictions]:
    y_true = data.target.y_true if data.target else run
    pairs = zip(y_true.T, run.T, strict=True) if y_true.ndim > 1 else [(y_true, run)]
    return [Predictions(true, predicted, None, clip, data.metric.parameter) for true, predicted in pairs]


def _has_score(
    data: PairedData, models: Sequence[ModelValues], per: UnitColumn, queries: Queries, clip: float
) -> Mask:
    """Only the truth may leave a query with no score. A model would look better without those it spoils."""
    scored = [np.isfinite(np.array(model.runs)) for model in models]
    has_score = np.asarray(np.concatenate(scored).any(axis=0))
    if data.target and data.metric.takes is Takes.NUMBERS and not has_score.all():
        # Every model may have spoiled the same query, so see whether perfect predictions would have a score.
        rows = np.flatnonzero(queries.spread(~has_score))
        unscored = Queries(np.unique(queries.codes[rows], return_inverse=True)[1])
        has_score[~has_score] = np.isfinite(
            _scores(data.take(rows), data.target.y_true[rows], unscored, clip)
        )
    label = data.metric.label
    for model, own in zip(models, scored, strict=True):
        if (spoiled := has_score & ~own.all(axis=0)).any():
            raise InputError(
                f"The predictions of {model.name} have no {label} for {per.name} {_named(per, spoiled)}, "
                "as happens where they never vary.",
                "Correct them, choose another --metric, or leave those rows out with --where.",
            )
    if not has_score.any():
        raise InputError(
            f"{label} cannot be computed within any one value of {per.name}.",
            "Name a column whose values each have several rows, with different targets.",
        )
    return has_score


def _chance(data: PairedData, queries: Queries, has_score: Mask) -> float | None:
    """What any constant prediction would score, where that is known. It shows up a reversed ranking."""
    if data.target is None:
        return None
    if data.metric.needs_per:
        return float(_scores(data, np.zeros_like(data.target.y_true), queries, 0.0)[has_score].mean())
    return None if data.metric.name == "r2" else data.metric.chance  # R2's differs from query to query.


def _carried_over(
    data: PairedData, per: UnitColumn, queries: Queries, options: Options
) -> tuple[tuple[UnitColumn, ...], list[str]]:
    """The columns that are constant within each query, and the names of the others that had a use."""
    carried, lost = [], []
    for column in data.without(Unit.ARGUMENT).units:
        if not queries.varies(column.values).any():
            carried.append(replace(column, values=column.values.take(queries.a_row)))
        elif _is_asked_for(column, options):
            raise InputError(
                f"{column.name} varies within a value of {per.name}, and with --per each value is one row.",
                f"Leave out the flag for {column.name}, or name a column that is the same throughout each "
                f"{per.name}.",
            )
        elif column.kind not in (Unit.SIZE, Unit.TASK, Unit.REPEAT):
            lost.append(column.name)
    return tuple(carried), lost


def _is_asked_for(column: UnitColumn, options: Options) -> bool:
    if column.kind is Unit.PUBLIC:
        return options.public_ids is not None
    if column.kind is Unit.SEGMENT:
        return column.binds
    named = [each.name for each in options.fold]
    named += [each.name for each in options.columns if each.role in (Role.SPLIT, Role.TIME)]
    return column.kind in _ALWAYS_ASKED_FOR or words(column.name) in map(words, named)


def _renumbered(units: Sequence[UnitColumn]) -> tuple[UnitColumn, ...]:
    """Less the groups that now have one row each. The others' codes lose the gaps of those left out."""
    found = []
    for column in units:
        if column.kind in (*_DEPENDENCE, Unit.BLOCK):
            used, codes = np.unique(column.values, return_inverse=True)
            if len(used) == len(codes) and column.kind in _DEPENDENCE:
                continue
            labels = [column.labels[code] for code in used] if column.labels else ()
            column = replace(column, values=codes, labels=labels)
        found.append(column)
    return tuple(found)
