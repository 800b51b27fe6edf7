"""For each metric: the columns and lines that hold it, and the models to compare on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.inputs import Drafts
from cvcompare.plan.names import kind_of, parse, words
from cvcompare.plan.plans import ModelColumns, OwnMetrics, TargetPlan
from cvcompare.plan.values import measures, models
from cvcompare.plan.values.doubts import (
    holds_predictions,
    refuse_named_predictions,
    refuse_predictions_as_scores,
    refuse_unnamed_target,
)
from cvcompare.plan.values.measures import Asked
from cvcompare.plan.values.models import Model
from cvcompare.plan.values.scales import check_scales
from cvcompare.plan.values.scores import measured_columns, offered_metrics, score_columns
from cvcompare.plan.values.targets import plan_predictions
from cvcompare.plan.vocabulary import Form, Kind
from cvcompare.table import Column, Table
from cvcompare.text import flag, listing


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
    options: ReadOptions
    own_metrics: OwnMetrics | None = None
    # Metrics on the same lines share them, and so their pairing.
    _lines: dict[tuple[Draft, str | None], dict[str, Table]] = field(default_factory=dict)

    @property
    def alone(self) -> bool:
        return len(self.drafts.models) == 1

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
        if self.own_metrics:
            return [None]
        offers = [self._offered(draft) for draft in self.drafts.models]
        common = [metric for metric in offers[0] if all(metric in own for own in offers)]
        return [Asked(metric.name, metric, is_default=True) for metric in common] or [None]

    def _offered(self, draft: Draft) -> list[Metric]:
        named = offered_metrics(draft, self.options, self.alone)
        stack = _stack(draft)
        if stack is None or any(not metric.vague for metric in named):
            return named
        stacked = (parse(name).metric for name in draft.table.distinct(stack) if kind_of(name) is Kind.FREE)
        return [metric for metric in dict.fromkeys(stacked) if metric and metric.better]

    def _choose(self, asked: Asked | None, *, several: bool) -> Choice:
        drafts, truth, options = self.drafts.models, self.drafts.truth, self.options
        target = (
            None if options.per_split else truth or next((d for d in drafts if d.of_kind(Kind.TARGET)), None)
        )
        predicting = [
            draft for draft in drafts if holds_predictions(draft, asked, target, options, self.alone)
        ]
        targets: tuple[TargetPlan, ...] = ()
        if not predicting:
            values = [score_columns(draft, asked, options, self.alone) for draft in drafts]
        elif len(predicting) < len(drafts):
            scored = next(draft for draft in drafts if draft not in predicting)
            raise InputError(
                f"{predicting[0].label} holds predictions, and {scored.label} holds losses.",
                "Save the same kind of value for every model.",
            )
        elif asked is None or asked.computed is None:
            raise measures.cannot_compute(predicting[0].label, asked)
        else:
            values, targets = plan_predictions(drafts, truth, asked.computed, options)
        everyone = models.name_all(
            [self._models(d, own, asked) for d, own in zip(drafts, values, strict=True)]
        )
        if len(everyone) == 1 and not predicting:
            self._metric_of_scores(everyone, asked)  # Its refusals say more than "only one model" does.
        chosen, failed = models.without_failed_fits(models.choose(everyone, options), options)
        if asked and asked.computed and predicting:
            metric = asked.computed
        else:
            metric = self._metric_of_scores(chosen, asked)
        if not self.own_metrics:
            metric = measures.directed(metric, drafts[0].label, options, among_several=several)
        if not predicting:
            check_scales(chosen, metric, self.own_metrics, options)
        return Choice(asked, metric, chosen, failed, targets)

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
            self._lines[draft, name] = models.lines_by_model(
                draft, table, values[0], self.options, self.alone
            )
        return models.models_of(draft, self._lines[draft, name], values, self.options)

    def _metric_of_scores(self, chosen: list[Model], asked: Asked | None) -> Metric:
        """By the columns' names, else by scikit-learn's habit, else by the names of all the files."""
        if self.own_metrics:
            directions = {metric.better for metric in self.own_metrics.metrics.values()}
            return Metric("score", "score", directions.pop() if len(directions) == 1 else "higher")
        metric = measures.agreed_metric(
            {model.place: model.values.metric for model in chosen}, asked, self.options
        )
        by_sklearn = [_is_by_sklearn(model.draft) for model in chosen]
        if metric is None and all(by_sklearn) and all("score" in model.values.name for model in chosen):
            metric = Metric("score", "test score", "higher")
        in_stems = {parse(model.draft.sources[0].name or "").metric for model in chosen}
        metric = metric or (in_stems.pop() if len(in_stems) == 1 else None)
        if metric and metric.better == "lower" and any(by_sklearn):
            metric = replace(metric, low=max(metric.low, 0))  # There, a negative loss is a negated one.
        if not self.options.per_split:
            columns = [model.values.columns[0] for model in chosen]
            refuse_predictions_as_scores([model.draft for model in chosen], columns, metric, asked)
        header = chosen[0].values.stacked or chosen[0].values.columns[0].header
        name = header if len({model.values.name for model in chosen}) == 1 and words(header) else "score"
        return replace(metric, takes=None, score=None) if metric else Metric(name, name, None)


def _stack(draft: Draft) -> Column | None:
    return next(iter(draft.of_kind(Kind.METRIC)), None)


def _is_by_sklearn(draft: Draft) -> bool:
    saved = draft.saved[0] if draft.saved else draft
    return not vocabulary.SKLEARN_COLUMNS.isdisjoint([*saved.table.source.names, *saved.columns[0].head])


def _stacked_name(draft: Draft, stack: Column, asked: Asked | None, options: ReadOptions) -> str:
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
