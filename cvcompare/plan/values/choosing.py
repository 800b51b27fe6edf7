"""For each metric: the columns and lines that hold it, and the models to compare on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cvcompare._util.text import flag, listing
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.inputs import Drafts
from cvcompare.plan.names import kind_of, parse, words
from cvcompare.plan.plans import ModelColumns, OwnMetrics, TargetPlan
from cvcompare.plan.values import measures, models
from cvcompare.plan.values.doubts import (
    holds_predictions,
    refuse_metric_of_many_rows,
    refuse_named_predictions,
    refuse_submissions_as_scores,
    refuse_unnamed_target,
)
from cvcompare.plan.values.measures import Asked
from cvcompare.plan.values.models import Model
from cvcompare.plan.values.picks import choose_models, name_all, without_failed_fits
from cvcompare.plan.values.scales import check_scales
from cvcompare.plan.values.scores import measured_columns, offered_metrics, score_columns
from cvcompare.plan.values.targets import plan_predictions
from cvcompare.plan.vocabulary import Form, Kind
from cvcompare.table import Column, Table


@dataclass(frozen=True)
class Choice:
    asked: Asked | None
    metric: Metric
    models: list[Model]  # The baseline first.
    failed: list[Model]
    targets: tuple[TargetPlan, ...]


@dataclass
class Chooser:
    drafts: Drafts
    options: Options
    own_metrics: OwnMetrics | None = None
    # Metrics on the same lines share them, and so their pairing.
    _lines: dict[tuple[Draft, str | None], dict[str, Table]] = field(default_factory=dict)

    def choose(self) -> list[Choice]:
        asked = self._asked()
        choices = [self._choose(each, several=len(asked) > 1) for each in asked]
        choices = list({choice.metric.name: choice for choice in reversed(choices)}.values())[::-1]
        if self.options.better and len(choices) > 1 and all(each and each.metric.better for each in asked):
            raise InputError(
                f"--better is for one metric, and here are {listing(each.metric.name for each in choices)}.",
                f"Leave it out, or choose one, as in {flag('--metric', choices[0].metric.name)}.",
            )
        return [_in_the_order_of(choices[0], choice) for choice in choices]

    def _asked(self) -> Sequence[Asked | None]:
        """Those of --metric or, without it, each that every input holds."""
        if self.options.metric:
            return [measures.ask(each) for each in self.options.metric]
        self.own_metrics = _own_metrics(self.drafts.models) if self.options.per_split else None
        if self.own_metrics and self.options.better:
            raise InputError(
                "--better is for one metric, and here each data set has its own.",
                "Leave it out, or keep one data set with --where.",
            )
        if self.own_metrics:
            return [None]
        offers = [self._offered(draft) for draft in self.drafts.models]
        common = [metric for metric in offers[0] if all(metric in own for own in offers)]
        return [Asked(metric.name, metric, is_default=True) for metric in common] or [None]

    def _offered(self, draft: Draft) -> list[Metric]:
        named = offered_metrics(draft, self.options)
        stack = _stack(draft)
        if stack is None or any(not metric.vague for metric in named):
            return named
        stacked = (parse(name).metric for name in draft.table.distinct(stack) if kind_of(name) is Kind.FREE)
        return [metric for metric in dict.fromkeys(stacked) if metric and metric.better]

    def _choose(self, asked: Asked | None, *, several: bool) -> Choice:
        drafts, options = self.drafts.models, self.options
        computed = self._computed_metric(asked)
        if computed:
            values, targets = plan_predictions(drafts, self.drafts.truth, computed, options)
        else:
            values, targets = [score_columns(draft, asked, options) for draft in drafts], ()
        everyone = name_all(
            [self._models(draft, own, asked) for draft, own in zip(drafts, values, strict=True)]
        )
        chosen, failed = without_failed_fits(choose_models(everyone, options), options)
        metric = computed or self._metric_of_scores(chosen, asked)
        if not self.own_metrics:
            metric = measures.directed(metric, drafts[0].label, options, among_several=several)
        if not computed:
            check_scales(chosen, metric, self.own_metrics, options)
        return Choice(asked, metric, chosen, failed, targets)

    def _computed_metric(self, asked: Asked | None) -> Metric | None:
        """The metric to score the predictions by. None where the inputs hold scores."""
        drafts = self.drafts.models
        target = self.drafts.truth or next((draft for draft in drafts if draft.of_kind(Kind.TARGET)), None)
        if target is None or self.options.per_split:
            return None
        predicting = [draft for draft in drafts if holds_predictions(draft, asked, target, self.options)]
        if not predicting:
            return None
        if scored := [draft for draft in drafts if draft not in predicting]:
            raise InputError(
                f"{predicting[0].label} holds predictions, and {scored[0].label} holds losses.",
                "Save the same kind of value for every model.",
            )
        if asked is None or asked.computed is None:
            raise measures.cannot_compute(predicting[0].label, asked)
        return asked.computed

    def _models(self, draft: Draft, values: list[ModelColumns], asked: Asked | None) -> list[Model]:
        table, stack, name = draft.table, _stack(draft), None
        if not values[0].predicts and not self.options.per_split:
            columns = [each.columns[0] for each in values]
            for column in columns:
                refuse_named_predictions(draft, column, self.options)
            refuse_unnamed_target(draft, columns, asked)
        is_named = values[0].predicts or any(each.metric and not each.metric.vague for each in values)
        if stack and not is_named and not self.own_metrics:
            name = _stacked_name(draft, stack, asked, self.options)
            values = [replace(each, metric=parse(name).metric, stacked=name) for each in values]
            draft.assign([stack], Role.METRIC, "it names the metric of each line")
        if (draft, name) not in self._lines:
            if stack and name is not None:
                table = table.take(dict(table.parts([stack]))[name])
            self._lines[draft, name] = models.lines_by_model(draft, table, values[0], self.options)
        return models.models_of(draft, self._lines[draft, name], values, self.options)

    def _metric_of_scores(self, chosen: list[Model], asked: Asked | None) -> Metric:
        """By the columns' names, else by scikit-learn's habit, else by the names of all the files."""
        if self.own_metrics:
            directions = {metric.better for metric in self.own_metrics.metrics.values()}
            return Metric("score", "score", directions.pop() if len(directions) == 1 else "higher")
        by_columns = measures.agreed_metric({m.place: m.values.metric for m in chosen}, asked, self.options)
        metric = _by_sklearn(chosen, by_columns) or _by_file_names(chosen)
        if not self.options.per_split and metric:
            refuse_metric_of_many_rows(chosen[0].draft, chosen[0].values.columns[0], metric)
        if not self.options.per_split and asked:
            refuse_submissions_as_scores({model.draft: model.values.columns[0] for model in chosen}, asked)
        if metric:
            return replace(metric, takes=None, score=None)
        header = chosen[0].values.stacked or chosen[0].values.columns[0].header
        name = header if len({model.values.name for model in chosen}) == 1 and words(header) else "score"
        return Metric(name, name, None)


def _by_sklearn(chosen: list[Model], metric: Metric | None) -> Metric | None:
    """In what scikit-learn writes, a score is better when higher, and a negative loss is a negated one."""
    is_its = [_is_by_sklearn(model.draft) for model in chosen]
    if metric is None and all(is_its) and all("score" in model.values.name for model in chosen):
        return Metric("score", "test score", "higher")
    if metric and metric.better == "lower" and any(is_its):
        return replace(metric, low=max(metric.low, 0))
    return metric


def _by_file_names(chosen: list[Model]) -> Metric | None:
    metrics = {parse(model.draft.sources[0].name or "").metric for model in chosen}
    return metrics.pop() if len(metrics) == 1 else None


def _stack(draft: Draft) -> Column | None:
    return next(iter(draft.of_kind(Kind.METRIC)), None)


def _is_by_sklearn(draft: Draft) -> bool:
    saved = draft.saved or draft
    return not vocabulary.SKLEARN_COLUMNS.isdisjoint([*saved.table.source.names, *saved.columns[0].head])


def _stacked_name(draft: Draft, stack: Column, asked: Asked | None, options: Options) -> str:
    """Where metrics are stacked, the one whose lines to keep."""
    names = draft.table.distinct(stack)
    offered = [name for name in names if kind_of(name) is Kind.FREE] or names
    chosen = measures.matching_names(offered, asked) or measures.matching_names(names, asked)
    if asked and not chosen and (len(offered) > 1 or parse(offered[0]).metric):
        raise measures.wrong_metric(draft.label, offered, asked, options)
    if len(chosen) > 1:
        raise measures.one_of_several(draft.label, chosen, "--metric")
    return (chosen or offered)[0]


def _own_metrics(drafts: Sequence[Draft]) -> OwnMetrics | None:
    """Where each data set has one metric, and they differ."""
    link = {}
    metrics: dict[str, Metric | None] = {}
    for draft in drafts:
        stack, sets = _stack(draft), draft.flagged(Role.SEGMENT)[:1] or draft.of_kind(Kind.DATA_SET)[:1]
        if (
            stack is None
            or not sets
            or len(draft.table.parts([*sets, stack])) > len(draft.table.distinct(sets[0]))
        ):
            return None
        link[draft.table.source] = stack
        metrics |= {name: parse(name).metric for name in draft.table.distinct(stack)}
    if len(metrics) < 2:
        return None
    if unknown := [name for name, metric in metrics.items() if metric is None or metric.better is None]:
        raise InputError(
            f"Nothing in {drafts[0].label} says whether a lower or a higher {unknown[0]} is better.",
            f"Call it by a usual name, such as {unknown[0]}_loss, or compare it alone with "
            f"{flag('--metric', unknown[0])} and --better.",
        )
    for draft in drafts:
        draft.assign([link[draft.table.source]], Role.METRIC, "it names the metric of each data set")
        if any(parse(column.header).form is Form.GENERIC for column in draft.free):
            draft.kinds |= dict.fromkeys(measured_columns(draft, None), Kind.CONTEXT)
    return OwnMetrics(link, {name: metric for name, metric in metrics.items() if metric})


def _in_the_order_of(first: Choice, choice: Choice) -> Choice:
    """Every metric must be of the same models."""
    places = {model.name: place for place, model in enumerate(first.models)}
    if odd := places.keys() ^ {model.name for model in choice.models}:
        raise InputError(
            f"{listing(sorted(odd), 4)} cannot be compared on both {first.metric.name} and "
            f"{choice.metric.name}.",
            f"Choose one metric, as in {flag('--metric', first.metric.name)}, or choose the models with -a "
            "and -b.",
        )
    return replace(
        choice, models=[choice.models[at] for at in np.argsort([places[m.name] for m in choice.models])]
    )
