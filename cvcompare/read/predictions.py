"""The truth and each model's predictions, in the form that the metric takes."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcompare.arrays import Floats, Ints
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.read.cells import labels
from cvcompare.read.cells.labels import Labels
from cvcompare.read.cells.numbers import looks_numeric
from cvcompare.read.classes import Classes, canonical, class_columns, classes_of, named_class, renumbered
from cvcompare.read.layout.columns import Column
from cvcompare.read.layout.prediction_columns import SUMS_TO_ONE
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.layout.tracks import Track
from cvcompare.read.options import Options
from cvcompare.read.pair import mismatch
from cvcompare.text import flag, listing

Array = NDArray[Any]


def agreed_target(
    targets: list[tuple[Sheet, Column]], baseline: Sheet, key: list[Column], options: Options
) -> Labels:
    (first, column), *others = targets
    ours = first.labels(column)
    for sheet, own in others:
        theirs = sheet.labels(own)
        if labels.same([ours], [theirs]):
            continue
        if isinstance(ours, np.ndarray) and ours.dtype.kind == "f":
            differs = ~np.isclose(ours, theirs, rtol=1e-6, atol=0)  # One file may have been float32.
        else:
            a, b = classes_of(ours), classes_of(theirs)
            differs = a.codes != renumbered(b, a.names)
        if len(places := np.flatnonzero(differs)):
            cells = [labels.named([each], places[:1])[0] for each in (ours, theirs)]
            raise InputError(
                f"The target differs between {first.label} and {sheet.label} for "
                f"{mismatch.units_at(baseline, key, places, options)}: {cells[0]} and {cells[1]}.",
                "The models must be scored on the same rows. If the order differs, "
                "save an id column in each.",
            )
    return ours


def prepared(
    tracks: list[Track], target: Labels, metric: Metric, options: Options
) -> tuple[Array, list[Array]]:
    if metric.takes is Takes.NUMBERS:
        for values in (target, *(track.sheet.numbers(track.value.columns[0]) for track in tracks)):
            if metric.predicted_domain and metric.predicted_domain.rejects(np.asarray(values, float)).any():
                raise InputError(f"{metric.label} needs {metric.predicted_domain.needs}.")
        return target, [track.sheet.numbers(track.value.columns[0]) for track in tracks]
    truth = classes_of(target)
    if any(looks_numeric(name) and not re.fullmatch(r"-?\d+", name) for name in truth.names[:100]):
        raise InputError(
            f"{metric.label} needs classes, and the target has values such as {listing(truth.names, 3)}.",
            "Choose a metric for numbers, such as --metric rmse, or name the column with --target COL.",
        )
    # The rows may lack a class that the models have a column for.
    many = len(truth.names) > 2 or any(len(track.value.columns) > 2 for track in tracks)
    if many and metric.takes in (Takes.CLASS_SCORES, Takes.BINARY_LABELS):
        raise InputError(
            f"{metric.label} is for two classes, and there are more: the target has {listing(truth.names)}.",
            "Use --metric logloss, brier or accuracy.",
        )
    if metric.takes is Takes.PROBABILITIES and many:
        return _multiclass(tracks, truth, metric)
    if metric.takes is Takes.LABELS:
        return truth.codes, [_labels(track, truth, tracks, metric, options) for track in tracks]
    positive = _positive(truth, tracks, metric, options)
    is_positive = truth.codes == (truth.names.index(positive) if positive in truth.names else -1)
    if metric.takes is Takes.BINARY_LABELS:
        number = truth.names.index(positive) if positive in truth.names else -2
        return is_positive, [_labels(track, truth, tracks, metric, options) == number for track in tracks]
    return is_positive, [_chances(track, truth, positive, tracks, metric, options) for track in tracks]


def _positive(truth: Classes, tracks: list[Track], metric: Metric, options: Options) -> str:
    zero_one = set(truth.names) <= {"0", "1"} or set(truth.names) <= {"-1", "1"}
    if options.positive is not None:
        positive = canonical(labels.to_list(labels.to_labels(labels.texts([options.positive])))[0])
        if positive not in truth.names and len(truth.names) > 1:
            raise InputError(
                f"{flag('--positive', options.positive)} is not a class of the target.",
                f"The classes are {listing(truth.names)}.",
            )
        return positive
    if zero_one:
        return "1"
    # Where each model says which class it speaks of, the choice matters to F1 alone.
    plain = [track for track in tracks if len(track.value.columns) == 1 and not track.value.confidence]
    named = {
        named_class(track, truth, tracks, options) for track in plain if not _is_hard(track, truth, metric)
    }
    if None not in named and (metric.takes is not Takes.BINARY_LABELS or len(named) == 1):
        return max(filter(None, named), default=max(truth.names))
    raise InputError(
        f"The target's classes are {listing(truth.names)}, and nothing says which is the positive one.",
        f"Name the class that the predictions speak of, as in {flag('--positive', max(truth.names))}.",
    )


def _is_hard(track: Track, truth: Classes, metric: Metric) -> bool:
    """Whether the model gave labels."""
    if len(track.value.columns) > 1 or metric.takes not in (Takes.LABELS, Takes.BINARY_LABELS):
        return False
    if track.value.is_label:
        return True
    values = track.sheet.numbers(track.value.columns[0])
    return all(map(looks_numeric, truth.names[:100])) and bool(np.all(values == np.rint(values)))


def _labels(track: Track, truth: Classes, tracks: list[Track], metric: Metric, options: Options) -> Ints:
    """The number of the class that the model calls on each row, or -1."""
    if len(track.value.columns) > 2 or (len(track.value.columns) == 2 and len(truth.names) > 2):
        numbers = np.full(len(track.value.columns), -1)
        numbers[class_columns(track, truth)] = np.arange(len(truth.names))
        return np.asarray(numbers[_probabilities(track, metric).argmax(axis=1)])
    if _is_hard(track, truth, metric):
        return _called(track, truth)
    if len(truth.names) > 2:
        raise _needs_a_column_a_class(track, truth)
    positive = _positive(truth, tracks, metric, options)
    numbers = np.array(
        [next((n for n, c in enumerate(truth.names) if (c == positive) == up), -1) for up in (False, True)]
    )
    return numbers[(_chances(track, truth, positive, tracks, metric, options) > 0.5).astype(np.intp)]


def _called(track: Track, truth: Classes) -> Ints:
    cells = track.sheet.labels(track.value.columns[0])
    called = classes_of(cells if track.value.is_label else cells.clip(-(2.0**62), 2.0**62).astype(np.int64))
    ours, theirs = set(truth.names), set(called.names)
    strange = theirs - ours
    numeric = all(re.fullmatch(r"-?\d{1,18}", name) for name in ours)
    shifted = (
        numeric
        and len(ours) > 1
        and any({str(int(name) + step) for name in ours} == theirs for step in (-1, 1))
    )
    if strange and (
        (theirs.isdisjoint(ours) and len(ours) > 1)
        or shifted
        or (len(ours) == len(theirs) == 2 and numeric)
        or (numeric and not all(map(looks_numeric, strange)))
        or not {name.casefold() for name in strange}.isdisjoint(name.casefold() for name in ours)
    ):
        raise InputError(
            f"{track.place} predicts {listing(map(repr, sorted(strange)), 4)}, and the target's classes are "
            f"{listing(map(repr, sorted(ours)), 6)}.",
            "Write the predicted labels as the target writes them.",
        )
    return renumbered(called, truth.names)


def _probabilities(track: Track, metric: Metric) -> Floats:
    """One column for each of the track's. A score for AUC may be any number."""
    columns = [track.value.confidence] if track.value.confidence else track.value.columns
    each = [track.sheet.numbers(column) for column in columns]
    for column, values in zip(columns, each, strict=True):
        low, high = values.min(), values.max()
        if (low < 0 or high > 1) and (metric.takes is not Takes.CLASS_SCORES or track.value.confidence):
            raise InputError(
                f"{track.sheet.label} has {low if low < 0 else high:.10g} in {column.name}, "
                f"and {metric.label} "
                "needs probabilities from 0 to 1.",
                "Save probabilities, and not logits or percentages.",
            )
    if len(each) == 1:
        return each[0][:, None]
    matrix = np.array(each).T
    if (worst := float(np.abs(matrix.sum(axis=1) - 1).max())) > 2 * SUMS_TO_ONE:
        raise InputError(
            f"The class probabilities in {track.sheet.label} ({track.value.name}) miss a sum of 1 by "
            f"{worst:.3g}.",
            "Save a probability for every class on every line.",
        )
    return matrix


def _chances(
    track: Track, truth: Classes, positive: str, tracks: list[Track], metric: Metric, options: Options
) -> Floats:
    """The probability of the positive class."""
    if track.value.is_label and not track.value.confidence:
        raise InputError(
            f"{track.place} holds labels, and {metric.label} needs probabilities.",
            "Save the predicted probabilities, or use --metric accuracy or f1.",
        )
    matrix = _probabilities(track, metric)
    if track.value.confidence:
        if matrix.min() < 0.5:
            raise InputError(
                f"{track.value.confidence.name} in {track.sheet.label} should be the confidence of "
                "the predicted "
                f"label, and yet it falls to {matrix.min():g}.",
                "If it is the probability of the positive class, "
                f"pass {flag('--column', track.value.confidence.name)}.",
            )
        number = truth.names.index(positive) if positive in truth.names else -1
        return np.where(_called(track, truth) == number, matrix[:, 0], 1 - matrix[:, 0])
    if len(track.value.columns) == 2:
        place = int(class_columns(track, truth)[0])
        return matrix[:, place if truth.names[0] == positive else 1 - place]
    if named_class(track, truth, tracks, options) in (None, positive):
        return matrix[:, 0]
    return -matrix[:, 0] if metric.takes is Takes.CLASS_SCORES else 1 - matrix[:, 0]


def _multiclass(tracks: list[Track], truth: Classes, metric: Metric) -> tuple[Array, list[Array]]:
    """Every model's columns in one order: the target's classes, then any that no row has."""
    matrices = []
    for track in tracks:
        if len(track.value.columns) == 1:
            raise _needs_a_column_a_class(track, truth)
        order = class_columns(track, truth).tolist()
        order += [place for place in range(len(track.value.columns)) if place not in order]
        matrices.append(_probabilities(track, metric)[:, order])
    return truth.codes, matrices


def _needs_a_column_a_class(track: Track, truth: Classes) -> InputError:
    return InputError(
        f"The target has the classes {listing(truth.names, 6)}, "
        f"and {track.sheet.label} has no probability for each: "
        f"it has {track.value.name}.",
        "Save one column for each class, summing to 1 on each line, or use --metric accuracy with labels.",
    )
