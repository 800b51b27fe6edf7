"""Which metric the values are, which way is better, and whether they can be that metric."""

from collections.abc import Sequence
from dataclasses import replace

from cvcompare.arrays import Floats
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.read import vocabulary
from cvcompare.read.options import Options
from cvcompare.text import flag, listing

_SLACK = 1e-6
TRUTH_HINT = "If they are predictions, give the true values with --truth FILE, and a --metric."


def asked_metric(options: Options) -> Metric | None:
    if options.metric is None:
        return None
    parsed = vocabulary.parse(options.metric)
    if parsed.metric and not parsed.model:
        return parsed.metric
    # "cohen_loss" says which way is better, but it is no metric that cvcompare can compute or bound.
    return Metric(options.metric, options.metric, parsed.metric.better if parsed.metric else None)


def matching_metric(names: Sequence[str], options: Options) -> list[str]:
    """Of the names of columns or of stacked metrics, those that --metric picks: the closest kind of match."""
    asked = asked_metric(options)
    if asked is None or options.metric is None:
        return list(names)
    parsed = {name: vocabulary.parse(name) for name in names}
    exactly = [name for name in names if vocabulary.plain(name) == vocabulary.plain(options.metric)]
    same = [name for name in names if parsed[name].metric == asked]
    return (
        (same if any(parsed[name].model for name in same) else exactly or same)
        or [name for name in names if parsed[name].family == asked.name]
        or [name for name in names if vocabulary.has_words(name, options.metric)]
        or [name for name in names if _could_be(parsed[name].metric, asked)]
    )


def _could_be(found: Metric | None, asked: Metric) -> bool:
    return found is not None and found.vague and asked.better in (found.better, None)


def wrong_metric(label: str, names: Sequence[str], options: Options) -> InputError:
    return InputError(
        f"{label} has no {options.metric}. It has {listing(names)}.",
        "Pass --metric with one of these, or name the column with --column COL. "
        f"{'' if options.per_split else TRUTH_HINT}".strip(),
    )


def one_of_several(label: str, names: Sequence[str], by: str) -> InputError:
    metrics = list(dict.fromkeys(m.name for name in names if (m := vocabulary.parse(name).metric)))
    examples = [flag("--metric", metrics[0])] if len(metrics) > 1 else []
    return InputError(
        f"{label} has several measures: {listing(names, 12)}.",
        f"Choose one, as in {listing(dict.fromkeys([*examples, flag(by, names[-1])]), last='or')}.",
    )


def agreed_metric(found: dict[str, Metric | None], options: Options) -> Metric | None:
    """The metric that each model's column names, given by the place that it is from."""
    asked = asked_metric(options)
    named = {
        place: metric
        for place, metric in found.items()
        if metric and not (asked and _could_be(metric, asked))
    }
    kinds = {metric: place for place, metric in reversed(named.items())}
    if len(kinds) > 1:
        each = listing(f"{place} has {metric.label}" for metric, place in reversed(kinds.items()))
        raise InputError(
            f"The models were scored differently: {each}.",
            "Score every model with one metric.",
        )
    for metric, place in kinds.items():
        if (
            asked
            and asked.better
            and not asked.vague
            and not options.better
            and not vocabulary.has_words(metric.name, asked.name)
        ):
            raise InputError(
                f"{place} has {metric.label}, and --metric says {asked.label}.",
                "Leave out --metric, or choose another column.",
            )
        return metric
    vague = next(filter(None, found.values()), None)
    return replace(asked, better=asked.better or (vague.better if vague else None)) if asked else None


def metric_in_file_names(stems: Sequence[str]) -> Metric | None:
    """A name such as `r2.csv` beside `r1.csv` says nothing, so every file must name the same metric."""
    metrics = {vocabulary.parse(stem).metric for stem in stems}
    return metrics.pop() if len(metrics) == 1 else None


def directed(metric: Metric, place: str, options: Options) -> Metric:
    if options.better:
        return replace(metric, better=options.better)
    if metric.better is None:
        raise InputError(
            f"Nothing in {place} says whether a lower or a higher {metric.label} is better.",
            "Name the metric, as in --metric mse, or pass --better lower or --better higher. "
            f"{'' if options.per_split else TRUTH_HINT}".strip(),
        )
    return metric


def check_range(metric: Metric, values: dict[str, Floats], options: Options) -> None:
    """Values that the metric cannot take usually mean a flipped sign, and so a reversed answer."""
    if options.better or (metric.low, metric.high) == (-float("inf"), float("inf")):
        return
    scale = 100 if metric.high == 1 and metric.low >= -1 else 1  # A share may be in percent.
    highest = {}
    for place, column in values.items():
        low, high = float(column.min()), float(column.max())
        if low < scale * metric.low - _SLACK or high > scale * metric.high + _SLACK:
            odd = low if low < scale * metric.low - _SLACK else high
            raise InputError(
                f"{place} has the value {odd:g}, which {metric.label} cannot take. Is the sign flipped?",
                "Say which way is better: --better higher or --better lower. (scikit-learn negates losses, "
                "so that higher is better.)",
            )
        highest[place] = high
    percents = [place for place, high in highest.items() if high > 1 + _SLACK]
    shares = [place for place, high in highest.items() if 0 < high <= 1 + _SLACK]
    if scale == 100 and percents and shares:
        raise InputError(
            f"{percents[0]} has {metric.label} in percent, and {shares[0]} seems to have it as a fraction.",
            f"Save both on one scale. If they are on one already, pass --better {metric.better}.",
        )
