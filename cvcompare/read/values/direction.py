"""The metric of saved scores: by the columns' names, scikit-learn's habit, or the files' names."""

from collections.abc import Sequence
from dataclasses import replace

from cvcompare._util.text import plain, words
from cvcompare.metrics import Metric
from cvcompare.metrics.asked import Asked, agreed_metric
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options
from cvcompare.read import vocabulary
from cvcompare.read.names import is_score, parse
from cvcompare.read.sheet import Plan, is_nameless
from cvcompare.read.tidy import Model


def metric_of_scores(models: Sequence[Model], asked: Asked | None, options: Options) -> Metric | None:
    """None where no name says."""
    metric = agreed_metric({model.place: model.values.metric for model in models}, asked, options)
    by_sklearn = list(map(_is_by_sklearn, {model.sheet.plan for model in models}))
    if metric is None:
        if all(by_sklearn) and all("score" in model.values.name for model in models):
            return Metric("score", "test score", "higher")
        return _by_file_names(models)
    if metric.better == "lower" and any(by_sklearn):  # There, a negative loss is a negated one.
        return replace(metric, low=max(metric.low, 0))
    return metric if asked and not asked.is_default else _with_its_own_name(metric, models)


def unnamed_metric(models: Sequence[Model]) -> Metric:
    """With no direction, under the name of its column if that is the same for every model."""
    name = shared_name(models) or "score"
    return Metric(name, name, None)


def shared_name(models: Sequence[Model]) -> str:
    """What the values are called, where that is the same for all and so says nothing of the model."""
    names = {model.values.stacked or model.values.column for model in models}
    name = names.pop()
    return "" if names or is_nameless(name) or not words(name) else name


def _is_by_sklearn(plan: Plan) -> bool:
    return not vocabulary.SKLEARN_COLUMNS.isdisjoint([*plan.head, *next(iter(plan.head.values()))])


def names_another_measure(models: Sequence[Model]) -> bool:
    """Whether every model's values go by one name, which is neither a metric's nor a word such as "score"."""
    name = shared_name(models)
    return any(map(str.isalpha, name)) and not is_score(name)


def _by_file_names(models: Sequence[Model]) -> Metric | None:
    metrics = {metric_in(model.sheet.plan.stem) for model in models}
    return metrics.pop() if len(metrics) == 1 and not names_another_measure(models) else None


def _with_its_own_name(metric: Metric, models: Sequence[Model]) -> Metric:
    """Words that every model's column shares say what is measured, as `attack` in attack_success_rate."""
    shared = set.intersection(*(set(words(parse(m.values.stacked or m.values.column).model)) for m in models))
    name = shared_name(models)
    if not shared - vocabulary.CENTRES or models[0].values.grades:
        return metric
    if plain(metric.name).endswith("rate") and metric.better == "higher":  # A rate of what?
        metric = replace(metric, better=None)
    return replace(metric, label=name) if name else metric
