"""What --metric and --better mean, and whether they agree with the metric that a file names."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from cvcompare._util.text import has_words, listing, plain
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import COMPUTED, Metric
from cvcompare.metrics.custom import function_metric
from cvcompare.metrics.retrieval import PASS_AT_K
from cvcompare.metrics.spelling import metric_in, split_off_metric
from cvcompare.options import Options

TRUTH_HINT = "If the values are predictions, give the true values with --truth FILE, and name a --metric."


@dataclass(frozen=True)
class Asked:
    """One --metric, or one of the metrics that the files hold."""

    name: str
    metric: Metric  # As a column of scores would hold it.
    computed: Metric | None = None  # As it is computed from predictions, if it can be.
    is_default: bool = False
    per_query: Metric | None = None  # As it is computed under --per, if it can be only then.


def ask(choice: str | Callable[..., Any], *, has_per: bool = False) -> Asked:
    """What a value of --metric means."""
    if callable(choice):
        metric = function_metric(choice)
        return Asked(metric.name, metric, metric)
    # "cohen_loss" says which way is better, but it is no metric that cvcompare can compute or bound.
    named, computed = metric_in(choice), _computed(choice)
    metric = _whole_metric(choice) or Metric(choice, choice, named.better if named else None)
    if computed and computed.needs_per:
        return Asked(choice, metric, computed if has_per and computed.takes else None, per_query=computed)
    return Asked(choice, metric, computed)


def _whole_metric(name: str) -> Metric | None:
    """The metric, if the name holds nothing else."""
    rest, metric, _ = split_off_metric(name)
    return None if rest else metric


def _computed(choice: str) -> Metric | None:
    """scikit-learn's neg_log_loss is the log loss."""
    name, at, number = re.sub(r"(?i)^neg_", "", choice).partition("@")
    named = _whole_metric(name)
    metric = COMPUTED.get(named.name) if named else {"pass": PASS_AT_K}.get(plain(name))
    return metric.at(number if at else None) if metric and plain(name) != "rsq" else None


def could_be(found: Metric | None, asked: Metric) -> bool:
    """Whether `found` names a direction only, and the asked metric has it."""
    return found is not None and found.vague and asked.better in (found.better, None)


def agreed_metric(found: dict[str, Metric | None], asked: Asked | None, options: Options) -> Metric | None:
    """The metric that each model's column names, given by the place that it is from."""
    places: dict[Metric, str] = {}
    for place, metric in found.items():
        if metric and not (asked and could_be(metric, asked.metric)):
            places.setdefault(metric, place)
    if len(places) > 1:
        each = listing(f"{place} has {metric.label}" for metric, place in places.items())
        raise InputError(f"The models were scored differently: {each}.", "Score every model with one metric.")
    if asked is None:
        return next(iter(places), None)
    for metric, place in places.items():
        if not options.better and _contradicts(asked, metric):
            raise InputError(
                f"{place} has {metric.label}, and --metric says {asked.metric.label}.",
                "Leave out --metric, or choose another column.",
            )
        return metric
    directions = [metric.better for metric in filter(None, [asked.metric, *found.values()])]
    return replace(asked.metric, better=next(filter(None, directions), None))


def _contradicts(asked: Asked, found: Metric) -> bool:
    is_specific = asked.metric.better and not asked.metric.vague
    return (
        bool(is_specific) and not has_words(found.name, asked.metric.name) and metric_in(asked.name) != found
    )


def directed(
    metric: Metric, asked: Asked | None, label: str, options: Options, *, among_several: bool = False
) -> Metric:
    """Among several metrics, a bare --better is for those whose names give no direction."""
    for_all = dict(options.better).get(None)
    usual = (metric.better or for_all) if among_several else (for_all or metric.better)
    is_meant = answers_to(metric, asked)
    if way := next((way for name, way in options.better if name and is_meant(name)), usual):
        return replace(metric, better=way)
    hints = [] if options.metric else ["You can also name the metric, as in --metric mse."]
    if options.command in ("rows", "power") and not metric.score:
        hints.append(TRUTH_HINT)
    prefix = f"{metric.name}=" * among_several
    problem = f"It is not clear whether a lower or a higher {metric.label} is better for {label}."
    raise InputError(
        problem,
        " ".join(hints),
        [Choice(f"{way} is better", ["--better", prefix + way]) for way in ("lower", "higher")],
    )


def answers_to(metric: Metric, asked: Asked | None) -> Callable[[str], bool]:
    """Whether a name in --margin or --require means this metric."""
    spellings = {plain(metric.name), plain((asked or metric).name)}

    def matches(name: str) -> bool:
        named = _whole_metric(name)
        return plain(name) in spellings or (named is not None and named.name == metric.name)

    return matches
