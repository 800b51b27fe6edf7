"""Which metric a name asks for, which columns hold it, and which way it is better."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from cvcompare._util.text import flag, listing
from cvcompare.errors import InputError
from cvcompare.metrics import COMPUTED, Metric
from cvcompare.metrics.custom import function_metric, load_function, names_a_function
from cvcompare.options import Options
from cvcompare.plan.names import has_words, parse, plain

TRUTH_HINT = "If they are predictions, give the true values with --truth FILE, and a --metric."


@dataclass(frozen=True)
class Asked:
    """One --metric, or one of the metrics that the files hold."""

    name: str
    metric: Metric  # As a column of scores would hold it.
    computed: Metric | None = None  # As it is computed from predictions, if it can be.
    is_default: bool = False


def ask(choice: str | Callable[..., Any]) -> Asked:
    """What a value of --metric means."""
    if callable(choice) or names_a_function(choice):
        metric = function_metric(choice if callable(choice) else load_function(choice))
        return Asked(metric.name, metric, metric)
    parsed = parse(choice)
    if parsed.metric is None or parsed.model:
        # "cohen_loss" says which way is better, but it is no metric that cvcompare can compute or bound.
        metric = Metric(choice, choice, parsed.metric.better if parsed.metric else None)
    else:
        metric = parsed.metric
    return Asked(choice, metric, _computed(choice))


def _computed(choice: str) -> Metric | None:
    """scikit-learn's neg_log_loss is the log loss."""
    name, at, number = re.sub(r"(?i)^neg_", "", choice).partition("@")
    parsed = parse(name)
    metric = COMPUTED.get(parsed.metric.name) if parsed.metric and not parsed.model else None
    if metric is None or plain(name) == "rsq" or bool(at) != bool(metric.needs_parameter):
        return None
    if metric.needs_parameter is None:
        return metric
    if not re.fullmatch(r"\d*\.?\d+", number) or not metric.needs_parameter.accepts(float(number)):
        raise InputError(f"{flag('--metric', choice)} needs {metric.needs_parameter.needs}.")
    return replace(
        metric, name=f"{metric.name}@{number}", label=f"{metric.label}@{number}", parameter=float(number)
    )


def cannot_compute(label: str, asked: Asked | None) -> InputError:
    """For predictions that have no metric to be scored by."""
    known = [
        f"{name}@{m.needs_parameter.letter}" if m.needs_parameter else name for name, m in COMPUTED.items()
    ]
    if asked is None:
        return InputError(
            f"{label} holds predictions, and they need a metric.",
            "Pass --metric, as in --metric rmse, logloss, auc or accuracy. If the values are scores already, "
            "name them and the direction, as in --column COL --better lower.",
        )
    if plain(asked.name) == "rsq":
        return InputError(
            "rsq is the squared correlation in yardstick, and R2 elsewhere.",
            "Pass --metric r2 for yardstick's rsq_trad, or --metric pearson for the correlation.",
        )
    nearest = get_close_matches(asked.metric.name.lower(), known, 4, 0.3) or known[:4]
    return InputError(
        f"{label} holds predictions, and cvcompare cannot compute {asked.name} from them. The nearest that "
        f"it can are {listing(nearest)}.",
        "To use your own, put def score(y_true, y_pred) in a file, and pass --metric FILE.py:score with "
        "--better lower or --better higher.",
    )


def could_be(found: Metric | None, asked: Metric) -> bool:
    """Whether `found` names a direction only, and the asked metric has it."""
    return found is not None and found.vague and asked.better in (found.better, None)


def matching_names(names: Sequence[str], asked: Asked | None) -> list[str]:
    """Of the names of columns or of stacked metrics, those that are the closest kind of match."""
    if asked is None:
        return list(names)
    parsed = {name: parse(name, asked.metric.name) for name in names}
    same = [name for name in names if parsed[name].metric == asked.metric]
    if asked.is_default:
        return same
    exactly = [name for name in names if plain(name) == plain(asked.name)]
    return (
        (same if any(parsed[name].model for name in same) else exactly or same)
        or [name for name in names if parsed[name].family == asked.metric.name]
        or [name for name in names if has_words(name, asked.name)]
        or [name for name in names if could_be(parsed[name].metric, asked.metric)]
    )


def wrong_metric(label: str, names: Sequence[str], asked: Asked, options: Options) -> InputError:
    """For an input that holds other metrics than the one asked for."""
    return InputError(
        f"{label} has no {asked.name}. It has {listing(names)}.",
        (
            "Pass --metric with one of these, or name the column with --column COL. "
            f"{'' if options.per_split else TRUTH_HINT}"
        ).strip(),
    )


def one_of_several(label: str, names: Sequence[str], by: str, example: str = "") -> InputError:
    """For an input whose measures the flag `by` must choose among."""
    return InputError(
        f"{label} has several measures: {listing(names, 12)}.",
        f"Choose one, as in {flag(by, example or names[-1])}.",
    )


def agreed_metric(found: dict[str, Metric | None], asked: Asked | None, options: Options) -> Metric | None:
    """The metric that each model's column names, given by the place that it is from."""
    places = {
        metric: place
        for place, metric in reversed(found.items())
        if metric and not (asked and could_be(metric, asked.metric))
    }
    if len(places) > 1:
        each = listing(f"{place} has {metric.label}" for metric, place in reversed(places.items()))
        raise InputError(f"The models were scored differently: {each}.", "Score every model with one metric.")
    for metric, place in places.items():
        is_specific = asked and asked.metric.better and not asked.metric.vague and not options.better
        if (
            asked
            and is_specific
            and not (has_words(metric.name, asked.metric.name) or parse(asked.name).metric == metric)
        ):
            raise InputError(
                f"{place} has {metric.label}, and --metric says {asked.metric.label}.",
                "Leave out --metric, or choose another column.",
            )
        return metric
    if asked is None:
        return None
    vague = next(filter(None, found.values()), None)
    return replace(asked.metric, better=asked.metric.better or (vague.better if vague else None))


def directed(metric: Metric, label: str, options: Options, *, among_several: bool) -> Metric:
    """Among several metrics, --better is for those whose names give no direction."""
    if options.better and not (among_several and metric.better):
        return replace(metric, better=options.better)
    if metric.better is None:
        naming = "" if metric.score else "Name the metric, as in --metric mse, or pass"
        raise InputError(
            f"Nothing in {label} says whether a lower or a higher {metric.label} is better.",
            (
                f"{naming or 'Pass'} --better lower or --better higher. "
                f"{'' if options.per_split or metric.score else TRUTH_HINT}"
            ).strip(),
        )
    return metric


def answers_to(metric: Metric, asked: Asked | None) -> Callable[[str], bool]:
    """Whether a name in --margin or --require means this metric."""
    spellings = {plain(metric.name), *([plain(asked.name)] if asked else [])}

    def matches(name: str) -> bool:
        parsed = parse(name)
        return plain(name) in spellings or bool(
            parsed.metric and not parsed.model and parsed.metric.name == metric.name
        )

    return matches
