"""For each metric: the columns and lines that hold it, and the models to compare on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from cvcompare._util.text import flag, listing
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric
from cvcompare.metrics.asked import Asked, ask
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options
from cvcompare.read.names import is_score
from cvcompare.read.opening import Inputs
from cvcompare.read.opening.lists import refuse_lists
from cvcompare.read.opening.stages import check_held_out
from cvcompare.read.questions import as_metric, repeated
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.tidy import Model, TargetColumn, Values
from cvcompare.read.values import left_out, measures, no_target, stacked
from cvcompare.read.values.beside_target import holds_predictions, needs_a_metric
from cvcompare.read.values.direction import metric_of_scores, unnamed_metric
from cvcompare.read.values.models import lines_by_model, models_of
from cvcompare.read.values.picks import choose_models, name_all, without_failed_fits
from cvcompare.read.values.predictions import find_predictions
from cvcompare.read.values.scores import metrics_of_model, no_values, offered_metrics, score_columns
from cvcompare.read.vocabulary import Kind


@dataclass(frozen=True)
class Contest:
    """The models to compare on one metric, with the baseline first."""

    asked: Asked | None
    metric: Metric
    models: list[Model]
    dropped: list[str]
    left_out: list[str]  # The models that -a and -b did not pick.
    targets: list[TargetColumn]
    own_metrics: stacked.OwnMetrics | None


@dataclass
class Chooser:
    inputs: Inputs
    options: Options
    own_metrics: stacked.OwnMetrics | None = None
    # Metrics on the same lines share them, and so their pairing.
    _lines: dict[tuple[Sheet, str | None], dict[str, Sheet]] = field(default_factory=dict)

    def choose(self) -> list[Contest]:
        asked = self._asked()
        found = list(map(self._choose, asked))
        _refuse_one_column_twice(found)
        by_name: dict[str, Contest] = {}
        for contest in found:
            by_name.setdefault(contest.metric.name, contest)
        contests = list(by_name.values())
        if self.options.gated and self.options.given.isdisjoint(["metric", "column"]):
            self._refuse_lost_metrics(contests)
        if (
            None in dict(self.options.better)
            and contests[1:]
            and all(each and each.metric.better for each in asked)
        ):
            raise InputError(
                f"--better does not say which metric it is for, and there are several: {listing(by_name)}.",
                "Leave it out, or name its metric, as in --better METRIC=lower.",
                list(map(as_metric, by_name)),
            )
        return [_in_the_order_of(contests[0], contest) for contest in contests]

    def _refuse_lost_metrics(self, contests: list[Contest]) -> None:
        """A metric that a candidate lacks would drop out of the gate."""
        baseline, compared = contests[0].models[0], [contest.metric.name for contest in contests]
        (sheet,) = filter(lambda each: each.plan is baseline.sheet.plan, self.inputs.models)
        own = (
            metrics_of_model(sheet, baseline.values.column, self.options)
            if sheet.is_wide
            else self._offered(sheet)
        )
        lost = without((metric.name for metric in own), compared)
        if lost and contests[0].asked:
            raise InputError(
                f"{baseline.name} has {listing(lost)}, for which another model has no value. A gate leaves "
                "a metric out only if you tell it to.",
                "If the gate should cover it, save it for every model.",
                [Choice(f"compare on {listing(compared)} alone", repeated("--metric", compared))],
            )

    def _asked(self) -> Sequence[Asked | None]:
        """Those of --metric or, without it, each that every input holds."""
        if self.options.metric:
            return list(map(partial(ask, has_per=bool(self.options.per)), self.options.metric))
        if self.options.per_split:
            self.own_metrics = stacked.own_metrics(self.inputs.models, self.options)
        if self.own_metrics:
            return [None]
        first, *others = map(self._offered, self.inputs.models)
        common = set(first).intersection(*others)
        return [Asked(metric.name, metric, is_default=True) for metric in first if metric in common] or [None]

    def _offered(self, sheet: Sheet) -> list[Metric]:
        named, stack = offered_metrics(sheet, self.options), stacked.stack_of(sheet)
        if stack is None or not all(metric.vague for metric in named):
            return named
        metrics = filter(None, dict.fromkeys(map(metric_in, stacked.stacked_names(sheet, stack))))
        return [metric for metric in metrics if metric.better]

    def _choose(self, asked: Asked | None) -> Contest:
        sheets, options = self.inputs.models, self.options
        if asked and (pass_at_k := self._pass_at_k(asked)):
            return self._from_tries(asked, pass_at_k)
        computed, targets = self._computed_metric(asked), list[TargetColumn]()
        if computed:
            values, targets = find_predictions(sheets, self.inputs.truth, computed, options)
        else:
            values = [self._scores(sheet, asked) for sheet in sheets]
        everyone = name_all([self._models(*pair, asked) for pair in zip(sheets, values, strict=True)])
        models, dropped = choose_models(everyone, options), list[str]()
        others = [model.name for model in without(everyone, models)]
        if options.drop_incomplete:
            models, dropped = without_failed_fits(models, options)
        metric = (
            self.own_metrics.as_one if self.own_metrics else computed or self._metric_of_scores(models, asked)
        )
        return Contest(asked, metric, models, dropped, others, targets, self.own_metrics)

    def _pass_at_k(self, asked: Asked) -> Metric | None:
        """The metric, if it is pass@K and must be estimated. A column of that name is read as it is."""
        metric, sheet = asked.per_query, self.inputs.models[0]
        if not metric or metric.takes or measures.matching_names(sheet.free, asked):
            return None
        if self.options.per:
            return metric
        # A mean of several tries at each task is pass@1, and must not go by another name.
        columns = sheet.flagged(None) or list(filter(is_score, sheet.free))
        has_tries = not sheet.of_kind(Kind.METRIC) and not all(map(sheet.has_fractions, columns))
        is_misnamed = metric.parameter > 1 or any(map(metric_in, columns))
        if has_tries and is_misnamed and (refusal := measures.needs_per(sheet, asked)).choices:
            raise refusal
        return None

    def _from_tries(self, asked: Asked, metric: Metric) -> Contest:
        contest = self._choose(None)
        if contest.metric.better == "lower":
            raise InputError(
                f"{asked.name} counts passes, and {contest.models[0].place} holds {contest.metric.label}.",
                "Name the column of passes with --column COL.",
            )
        return replace(contest, asked=asked, metric=metric)

    def _computed_metric(self, asked: Asked | None) -> Metric | None:
        """The metric to score the predictions by. None where the inputs hold scores."""
        sheets = self.inputs.models
        target = self.inputs.truth or next((sheet for sheet in sheets if sheet.of_kind(Kind.TARGET)), None)
        if target is None or self.options.per_split:
            return None
        predicting = [sheet for sheet in sheets if holds_predictions(sheet, asked, target, self.options)]
        if not predicting:
            return None
        if scored := without(sheets, predicting):
            raise InputError(
                f"{predicting[0].label} holds predictions, and {scored[0].label} holds losses.",
                "Save the same kind of value for every model.",
            )
        if asked is None or asked.is_default:
            raise needs_a_metric(predicting[0], target)
        if asked.computed is None:
            raise measures.cannot_compute(predicting[0], asked)
        return asked.computed

    def _scores(self, sheet: Sheet, asked: Asked | None) -> list[Values]:
        values = score_columns(sheet, asked, self.options)
        columns = [each.column for each in values]
        refuse_lists(sheet, columns or sheet.free)
        if not self.options.per_split:
            no_target.refuse_what_may_be_predictions(sheet, columns, asked, self.options)
        if not values:
            raise no_values(sheet)
        check_held_out(sheet, values[0].column, self.options)
        left_out.ask_about_scores(sheet, values, self.options)
        return values

    def _models(self, sheet: Sheet, values: list[Values], asked: Asked | None) -> list[Model]:
        stack, name = stacked.stack_of(sheet), None
        is_named = values[0].predicts or any(each.metric and not each.metric.vague for each in values)
        if stack and not is_named and not self.own_metrics:
            name = stacked.stacked_name(sheet, stack, asked, self.options)
            values = [replace(each, metric=metric_in(name), stacked=name) for each in values]
        if (sheet, name) not in self._lines:
            own = sheet.take(sheet.parts(stack)[name]) if stack and name is not None else sheet
            self._lines[sheet, name] = lines_by_model(own, values[0], self.options)
        return models_of(sheet, self._lines[sheet, name], values, self.options)

    def _metric_of_scores(self, models: list[Model], asked: Asked | None) -> Metric:
        metric = metric_of_scores(models, asked, self.options)
        if metric is None:
            return unnamed_metric(models)
        if not self.options.per_split:
            no_target.refuse_what_no_row_has(models, metric, asked)
        return metric.by_name_only()


def _refuse_one_column_twice(contests: list[Contest]) -> None:
    """A name that fits no column falls back on one called `loss`, which only one of them can be."""
    readers: dict[object, Asked] = {}
    for contest in contests:
        model, asked = contest.models[0], contest.asked
        if asked is None or contest.targets or contest.metric.needs_per:
            continue
        other = readers.setdefault((model.sheet, model.values.columns), asked)
        if other.metric.name != asked.metric.name:
            raise InputError(
                f"--metric {other.name} and --metric {asked.name} would both read {model.values.name} in "
                f"{model.sheet.label}.",
                f"Name each after its own column. The columns are {listing(model.sheet.plan.head, 12)}.",
            )


def _in_the_order_of(first: Contest, contest: Contest) -> Contest:
    """Every metric must be of the same models."""
    by_name = {model.name: model for model in contest.models}
    order = [model.name for model in first.models]
    if odd := by_name.keys() ^ order:
        names = [first.metric.name, contest.metric.name]
        raise InputError(
            f"{listing(sorted(odd), 4)} cannot be compared on both {listing(names)}.",
            f"Choose one metric, as in {flag('--metric', names[0])}, or choose the models with -a and -b.",
            list(map(as_metric, names)),
        )
    return replace(contest, models=list(map(by_name.__getitem__, order)))
