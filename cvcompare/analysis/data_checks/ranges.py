"""Whether saved scores can be the metric that they are called. If not, the answer may be reversed.

These are refused with no code to allow. --better says that the user knows the range.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare._util.text import listing
from cvcompare.data import LogLine, Measured, ModelValues, PairedData, Unit
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric
from cvcompare.options import Options

ROUNDING = 1e-6
_NEGATED = "scikit-learn negates losses, so that higher is better."

Scores = dict[ModelValues, Floats]


def saved_scores(data: PairedData) -> Scores:
    """Those of all of each model's runs. Empty where the values are predictions."""
    return {} if data.target else {model: _of_every_run(model) for model in data.models}


def _of_every_run(model: ModelValues) -> Floats:
    """Under --runs, a data set with fewer runs than the others has NaN for the rest."""
    if len(model.runs) == 1:
        return model.runs[0]
    values = np.concatenate(model.runs)
    return values.compress(~np.isnan(values))


def by_metric(data: PairedData) -> Iterator[tuple[Metric, Scores]]:
    """Each data set may have a metric of its own."""
    scores, segments = saved_scores(data), data.values(Unit.SEGMENT)
    if not data.segment_metrics:
        yield data.metric, scores
    for metric in dict.fromkeys(data.segment_metrics):
        lines = np.array([each == metric for each in data.segment_metrics])[segments]
        yield metric, {model: own[lines] for model, own in scores.items()}


def check_ranges(measured: Measured, options: Options) -> None:
    is_told = any(name is None or measured.answers_to(name) for name, _ in options.better)
    for metric, scores in by_metric(measured.data):
        ranges = {model.place: (float(own.min()), float(own.max())) for model, own in scores.items()}
        _check_signs(metric, ranges)
        _check_perplexity(metric, ranges)
        odd = {model: end for model, own in scores.items() for end in _outside(metric, *ranges[model.place])}
        if odd and not is_told:
            raise _out_of_range(measured.data, metric, odd, ranges)
        _check_percent_signs(scores)


def _check_signs(metric: Metric, ranges: dict[str, tuple[float, float]]) -> None:
    negative = [place for place, (_, high) in ranges.items() if high < 0]
    positive = [place for place, (low, _) in ranges.items() if low > 0]
    if negative and positive and not metric.vague and 0 in (metric.low, metric.high):
        raise InputError(
            f"{metric.label} is negative in {negative[0]} and positive in {positive[0]}.",
            f"Save both with the same sign. {_NEGATED}",
        )


def _check_perplexity(metric: Metric, ranges: dict[str, tuple[float, float]]) -> None:
    negative = [place for place, (low, _) in ranges.items() if low < 0]
    if negative and (metric.name, metric.better) == ("perplexity", "lower"):
        raise InputError(
            f"{negative[0]} has a negative perplexity, which is impossible. lm-evaluation-harness saves the "
            "log likelihood under that name.",
            choices=[Choice("they are log likelihoods", ["--better", "perplexity=higher"])],
        )


def _outside(metric: Metric, low: float, high: float) -> list[float]:
    scale = 100 if metric.high == 1 and metric.low >= -1 else 1  # A share may be in percent.
    return [
        end
        for end in (high, low)
        if not scale * metric.low - ROUNDING <= end <= scale * metric.high + ROUNDING
    ]


def _out_of_range(
    data: PairedData, metric: Metric, odd: dict[ModelValues, float], ranges: dict[str, tuple[float, float]]
) -> InputError:
    model, value = next(iter(odd.items()))
    problem = f"{model.place} has the value {value:g}, which {metric.label} cannot take."
    if choices := leaving_out(data, list(odd)):  # The other columns have the usual sign.
        return InputError(problem, "To pick the models, name each with --column COL.", choices)
    low, high = ranges[model.place]
    if low < 0 < high and metric.better == "lower":  # No direction suits these: their mean is a bias.
        return InputError(
            problem, "If they are residuals, save their absolute values, or choose another --metric."
        )
    if data.segment_metrics:
        return InputError(problem, f"If it is negated, call it neg_{metric.name}.")
    return InputError(f"{problem} Is the sign flipped?", _NEGATED, _directions(f"{metric.name}="))


def leaving_out(data: PairedData, odd: Sequence[ModelValues]) -> list[Choice]:
    """In a wide table, a column that is unlike the others may be no model at all."""
    columns = [str(model.column) for model in odd]
    is_wide = all(model.column == model.name for model in data.models)
    if not is_wide or len(data.models) - len(odd) < 2:
        return []
    flags = [part for column in columns for part in ("--role", f"{column}=unused")]
    return [Choice(f"leave out {listing(columns, 4)}", flags)]


def _directions(prefix: str = "") -> list[Choice]:
    return [Choice(f"{way} is better", ["--better", prefix + way]) for way in ("higher", "lower")]


def _check_percent_signs(scores: Scores) -> None:
    """14.5% is read as 0.145, which must not meet a 10.2 that is also in percent."""
    signed = [model for model in scores if model.has_percent_signs]
    for model in scores if signed else ():
        if model not in signed and np.abs(scores[model]).mean() > 10 * np.abs(scores[signed[0]]).mean():
            raise InputError(
                f"{signed[0].place} has percent signs, and {model.place} seems to be in percent without "
                "them.",
                "Save both on one scale, with the sign in both or in neither.",
            )


def check_range_of_log(log: Sequence[LogLine], metric: Metric, options: Options) -> None:
    """A negated or a percent score would turn every gap into a shift, or the order upside down."""
    scores = [float(score) for line in log for score in (line.local, line.public) if score is not None]
    scale = 100 if metric.high == 1 and not metric.score and min(scores, default=0) > 1 else 1
    odd = [score for score in scores if not metric.low <= score / scale <= metric.high]
    if odd and not options.better:
        problem = f"The log has the score {odd[0]:g}, which {metric.label} cannot take."
        raise InputError(problem, "If the log mixes scales, put all its scores on one scale.", _directions())
