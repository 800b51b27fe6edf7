"""Checks on whole scores: those of the models, those typed from a leaderboard, and those in a log."""

from collections.abc import Iterable, Sequence

import numpy as np

from cvcompare._util.arrays import adds_up
from cvcompare._util.text import format_number, listing, words
from cvcompare.analysis.constant import constant_score
from cvcompare.analysis.data_checks.values import is_never_zero
from cvcompare.analysis.scored import ScoredData
from cvcompare.data import LogLine, ReadNotes
from cvcompare.findings import Finding
from cvcompare.metrics import Metric

_SUMMARIES = {"mean", "avg", "average", "median", "std", "sd", "stdev", "total", "sum", "min", "max"}


def typed_in_percent(scored: ScoredData) -> Finding | None:
    typed = zip(scored.models, scored.options.public_scores, strict=False)
    return _in_two_units((model.name, model.value, float(public)) for model, public in typed)


def log_in_two_units(log: Sequence[LogLine]) -> Finding | None:
    return _in_two_units((line.name, line.local or 0, float(line.public or 0)) for line in log)


def _in_two_units(scores: Iterable[tuple[str, float, float]]) -> Finding | None:
    for name, local, public in scores:
        if local * public > 0 and 30 <= max(local / public, public / local) <= 300:
            return Finding(
                "unlike-units",
                f"{name} scores {format_number(local)} locally and {public:g} on the leaderboard, so one of "
                "the two seems to be in percent.",
                "Give the public scores on the scale of the local ones.",
            )
    return None


def log_disagrees(scored: ScoredData, log: Sequence[LogLine]) -> Finding | None:
    """A mean over folds is a little off the score on all the rows, so only a wide gap counts."""
    logged, metric = {line.name: line.local for line in log}, scored.data.metric
    for model in scored.models:
        local = logged.get(model.name)
        if local is None:
            continue
        allowed = 0.1 if metric.high == 1 else max(abs(local), abs(model.value)) / 4
        if abs(local - model.value) > allowed:
            return Finding(
                "log-disagrees",
                f"The log's local score for {model.name} is {local:g}, and the {metric.label} of its file is "
                f"{format_number(model.value)}.",
                "Check that --metric is the log's metric, and that the file is that submission's.",
            )
    return None


def worse_than_constant(scored: ScoredData, notes: ReadNotes) -> Finding | None:
    """Against a truth in the wrong order every model is useless, and the one that varies least wins."""
    if not (scored.options.gated and notes.truth_lacks_ids):
        return None
    constant, sign = constant_score(scored.data, scored.options.clip), scored.data.metric.sign
    if constant is None:
        return None
    leads = [sign * (constant - model.value) for model in scored.models]
    if min(leads) <= 0 or leads[0] <= abs(scored.models[0].value) / 10:
        return None
    return Finding(
        "worse-than-constant",
        "The truth has no ids, so it was paired by line order, and predicting the same for every row would "
        "beat every model.",
        "Check that the rows are in the same order, or save the ids in the truth too.",
    )


def summary_in_log(log: Sequence[LogLine]) -> Finding | None:
    table = np.array([[line.local, line.public] for line in log], float).reshape(-1, 2)
    is_named = np.array([not _SUMMARIES.isdisjoint(words(line.name)) for line in log], bool)
    names = [
        log[line].name for line in np.flatnonzero(is_named).tolist() if adds_up(table[line], table[~is_named])
    ]
    if not names:
        return None
    problem = (
        f"In the log, {listing(map(repr, names))} looks like a summary of the other lines, and would count "
        "as a submission."
    )
    return Finding("summary-line", problem, "Remove the line.")


def zero_in_log(log: Sequence[LogLine], metric: Metric) -> Finding | None:
    names = [line.name for line in log if 0 in (line.local, line.public)]
    if not names or not is_never_zero(metric):
        return None
    problem = f"In the log, the {metric.label} of {listing(names, 3)} is zero, which would make it the best."
    return Finding("unscored", problem, "If it failed, empty the cell.")
