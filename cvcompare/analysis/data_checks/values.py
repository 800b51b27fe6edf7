"""Checks that the values are what they stand for: no codes, no zeros for a failure, and all on one scale."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from cvcompare._util.arrays import Array, Floats, Mask
from cvcompare._util.text import counted, first_few, format_number, listing
from cvcompare.analysis.data_checks.ranges import ROUNDING, by_metric, leaving_out, saved_scores
from cvcompare.analysis.scored import ScoredData
from cvcompare.data import Measured, PairedData
from cvcompare.errors import Choice
from cvcompare.findings import Finding
from cvcompare.metrics import METRICS, Metric, Takes
from cvcompare.options import Floor, Options

_CODES = (-1, -99, -100, -999, -9999, -99999, 999, 9999, 99999)
_ERROR_RATES = {"error", "error_rate", "fpr", "fnr", "wer", "cer", "hamming_loss"}  # These may well be zero.
_LOSSES = {metric.family for metric in METRICS if metric.better == "lower"} - _ERROR_RATES
_OFTEN_IN_PERCENT = {"bleu", "chrf", "wer", "cer", "mape", "smape", "wape", "wmape", "rmspe"}
_SAMPLE = 100_000  # Rows enough to say where most of a target lies.


def is_never_zero(metric: Metric) -> bool:
    """Whether it is a loss that is known by name, and no count of misses."""
    return metric.family in _LOSSES


def _rows(measured: Measured, marks: Mask) -> str:
    rows = np.flatnonzero(marks)
    return f"{counted(len(rows), 'row')} ({listing(measured.notes.name_rows(rows[:4]), 3, len(rows))})"


def placeholder_score(measured: Measured, options: Options) -> Finding | None:
    scores = saved_scores(measured.data)
    code = _code_among(list(scores.values()))
    if code is None or str(code) == options.fill:
        return None
    counts = {model.name: int(np.count_nonzero(own == code)) for model, own in scores.items()}
    name = max(counts, key=counts.__getitem__)
    return Finding(
        "placeholder",
        f"{name} has the score {code} on {counted(counts[name], 'line')}, far from all the other scores. It "
        "may stand for a failure.",
        "Score those again, or empty them and pass --drop-incomplete.",
        models=[name],
    )


def _code_among(arrays: Sequence[Floats]) -> int | None:
    """A code such as -999 that stands apart from the other values."""
    ends = [end for array in arrays for end in (array.min(), array.max())]
    for code in {min(ends, default=0), max(ends, default=0)}.intersection(_CODES):
        values = np.concatenate(arrays)
        rest = values[values != code]
        if len(rest) and _stands_apart(code, len(values) - len(rest), rest):
            return int(code)
    return None


def _stands_apart(code: float, count: int, rest: Floats) -> bool:
    if code != -1:
        return bool(np.abs(rest - code).min() > np.ptp(rest))
    is_a_sign = np.isin(rest, [0, 0.5, 1]).all()  # As in -1, 0 and 1 for a defeat, a draw and a win.
    return bool(count >= 3 and count > 5 * np.count_nonzero(rest == 0) and rest.min() >= 0 and not is_a_sign)


def placeholder_target(measured: Measured, _: Options) -> Finding | None:
    data, target = measured.data, measured.data.target
    if target is None or data.metric.takes is Takes.TOP_LABELS:
        return None
    for place, name in enumerate(target.names):
        y_true, *y_preds = (
            array if target.y_true.ndim == 1 else array[:, place]
            for array in (target.y_true, *(run for model in data.models for run in model.runs))
        )
        if any(target.classes) and data.metric.takes is not Takes.AS_SAVED:
            found = _code_among_classes(target.classes[place], y_true, y_preds)
        else:
            found = _code_among_numbers(y_true, y_preds)
        if found:
            code, marks = found
            return Finding(
                "placeholder",
                f"The target is {code} on {_rows(measured, marks)}, and no model predicts that. It may stand "
                "for a missing value.",
                "If so, leave those rows out.",
                choices=[Choice("leave out those rows", ["--where", f"{name}!={code}"])] if name else [],
            )
    return None


def _code_among_numbers(y_true: Array, y_preds: Sequence[Array]) -> tuple[int, Mask] | None:
    code = _code_among([y_true]) if y_true.dtype != object else None
    if code is None:
        return None
    marks = y_true == code
    gap = np.abs(y_true[~marks] - code).min()
    is_predicted = any(np.any(np.abs(y_pred - code) < gap / 2) for y_pred in y_preds)
    return None if is_predicted else (code, marks)


def _code_among_classes(
    classes: Sequence[str], y_true: Array, y_preds: Sequence[Array]
) -> tuple[int, Mask] | None:
    negative = {name for name in classes if name.startswith("-")}
    for code in _CODES:
        if len(classes) < 3 or str(code) not in classes or negative - {str(code)}:
            continue
        number = classes.index(str(code))
        # A model's probabilities have a column for each class, which is zero for one that it does not know.
        predicted = (each == number if each.ndim == 1 else each[:, number] for each in y_preds)
        is_counted_up_to = str(code - 1) in classes  # As the last of 1,000 classes is 999.
        if np.any(y_true == number) and not is_counted_up_to and not any(map(np.any, predicted)):
            return code, y_true == number
    return None


def zero_throughout(measured: Measured, _: Options) -> Finding | None:
    data = measured.data
    failed = [model for model in data.models if any(not run[0].any() and not run.any() for run in model.runs)]
    if data.target or not failed:
        return None
    names = [model.name for model in failed]
    is_nonzero_for_another = any(own.all() for own in saved_scores(data).values())
    in_a_run = " in a run" if any(len(model.runs) > 1 for model in failed) else ""
    return Finding(
        "unscored",
        f"Every {data.metric.label} of {listing(names, 3)} is zero{in_a_run}, which is how some tools record "
        "a score that failed.",
        "Check that it was really computed.",
        stops=is_never_zero(data.metric) and is_nonzero_for_another,
        models=first_few(names, 3),
    )


def never_predicted(measured: Measured, _: Options) -> Finding | None:
    """Out-of-fold predictions start as zeros, and the first block of a time series split stays so."""
    data, takes = measured.data, measured.data.metric.takes
    if data.target is None or takes is None or takes.may_cut or takes is Takes.TOP_LABELS:
        return None
    unset, unset_by_any = _zero_rows(data)
    if not 0 < np.count_nonzero(unset) < len(data):
        return None
    is_nonzero = (data.target.y_true != 0).reshape(len(data), -1).any(axis=1)
    rows = np.flatnonzero(unset)
    is_one_block = 5 <= len(rows) == rows[-1] - rows[0] + 1 and np.array_equal(unset, unset_by_any)
    stops = is_one_block and is_nonzero[unset].mean() >= is_nonzero[~unset].mean() / 2
    if not stops and not (takes is Takes.NUMBERS and is_nonzero.all()):
        return None
    return Finding(
        "unscored",
        f"Every model predicts exactly 0 on the same {_rows(measured, unset)}, whatever the target.",
        "If these rows were never predicted, as with the first block of a time series split, leave them out.",
        stops=bool(stops),
    )


def _zero_rows(data: PairedData) -> tuple[Mask, Mask]:
    """Those on which every model predicts 0, and those on which any does."""
    by_all, by_any = np.ones(len(data), bool), np.zeros(len(data), bool)
    for model in data.models:
        run = model.runs[0]
        is_zero = run == 0 if run.ndim == 1 else ~run.any(axis=1)
        by_all &= is_zero
        by_any |= is_zero
        if not by_all.any():
            break
    return by_all, by_any


def unlike_units(measured: Measured, options: Options) -> Finding | None:
    for metric, scores in by_metric(measured.data):
        if metric.high == 1:
            pair = _percent_and_fraction({each.name: own.max() for each, own in scores.items()}, 10, math.inf)
        elif _may_be_in_percent(metric, options):
            pair = _percent_and_fraction({each.name: own.mean() for each, own in scores.items()}, 30, 300)
        else:
            continue
        if pair:
            large, small = (f"{name} ({format_number(size)})" for name, size in pair)
            problem = f"{metric.label} seems to be in percent for {large}, and a fraction for {small}."
            odd = [model for model, own in scores.items() if own.max() > 1 + ROUNDING]
            return Finding(
                "unlike-units", problem, "Save both on one scale.", choices=leaving_out(measured.data, odd)
            )
    return None


def floor_in_other_units(measured: Measured, scored: ScoredData) -> Finding | None:
    """accuracy>=0.9 would pass any model that is saved in percent, as error_rate<=5 would any that is not."""
    metric, options = scored.data.metric, scored.options
    gates = (gate for name, gate in options.require if name is None or measured.answers_to(name))
    for floor, model in product([gate for gate in gates if isinstance(gate, Floor)], scored.models[1:]):
        if metric.high == 1:
            greatest = 1.0 if scored.data.target else max(float(run.max()) for run in model.model.runs)
            is_odd = floor.bound > 1 if greatest <= 1 + ROUNDING else 0 < floor.bound <= min(1, greatest / 10)
        else:
            sizes = {"floor": floor.bound, "score": model.value}
            is_odd = _may_be_in_percent(metric, options) and bool(_percent_and_fraction(sizes, 30, 300))
        if is_odd:
            return Finding(
                "unlike-units",
                f"The {metric.label} of {model.name} is {format_number(model.value)}, and --require asks "
                f"for {metric.name}{floor}. One of the two seems to be in percent.",
                "Write the floor on the scale of the scores.",
            )
    return None


def _may_be_in_percent(metric: Metric, options: Options) -> bool:
    is_rate = metric.family in _OFTEN_IN_PERCENT or (metric.family == "error" and options.per_split)
    return is_rate or (not metric.family and metric.better == "higher")


def _percent_and_fraction(sizes: dict[str, float], least: float, most: float) -> list[tuple[str, float]]:
    """A model from 1 to 100 and one of at most 1, whose sizes differ by such a factor. Empty if none do."""
    fractions = [each for each in sizes.items() if 0 < each[1] <= 1 + ROUNDING]
    percents = [each for each in sizes.items() if 1 + ROUNDING < each[1] <= 100]
    pairs = ([large, small] for large in percents for small in fractions)
    return next((pair for pair in pairs if least <= pair[0][1] / pair[1][1] <= most), [])


def wrong_scale(measured: Measured, _: Options) -> Finding | None:
    """As where predictions of a log were not turned back."""
    data, metric = measured.data, measured.data.metric
    is_an_error = metric.takes is Takes.NUMBERS and (metric.better == "lower" or metric.name == "r2")
    if data.target is None or not is_an_error or metric.family == "pinball" or len(data) < 10:
        return None
    y_true = data.target.y_true[:: 1 + len(data) // _SAMPLE]
    low, high = np.quantile(y_true, [0.05, 0.95]).tolist()
    for model in data.models if low < high else ():
        for run in model.runs:
            if _is_off_scale(run, low, high, np.abs(y_true).mean()):
                return Finding(
                    "wrong-scale",
                    f"{model.name} predicts from {format_number(run.min())} to {format_number(run.max())}, "
                    f"and most of the target lies from {format_number(low)} to {format_number(high)}.",
                    "Put the predictions on the target's scale, for example by undoing a log transform.",
                    choices=leaving_out(data, [model]),
                    models=[model.name],
                )
    return None


def _is_off_scale(y_pred: Floats, low: float, high: float, size: float) -> bool:
    if low <= y_pred.flat[0] <= high:
        return False
    least, most = y_pred.min(), y_pred.max()
    is_to_one_side = least < most and (most < low or least > high)
    return bool(is_to_one_side and not size / 3 <= np.abs(y_pred).mean() <= 3 * size)


def hard_labels(measured: Measured, _: Options) -> Finding | None:
    """A fully grown tree gives only 0 and 1 too, so this never stops."""
    data = measured.data
    if data.metric.takes not in (Takes.BINARY_SCORES, Takes.CLASS_SCORES, Takes.PROBABILITIES):
        return None
    soft = [model.name for model in data.models if _has_scores(model.runs[0])]
    hard = [model.name for model in data.models if model.name not in soft and np.ptp(model.runs[0])]
    if not (soft and hard):
        return None
    return Finding(
        "hard-labels",
        f"The predictions of {listing(hard, 3)} are only 0 and 1, and those of {soft[0]} are scores. "
        f"{data.metric.label} favours scores.",
        "If there are probabilities, save those: predict_proba in place of predict.",
        stops=False,
        models=first_few(hard, 3),
    )


def _has_scores(y_pred: Array) -> bool:
    return any(np.any((part != 0) & (part != 1)) for part in (y_pred[:100], y_pred))
