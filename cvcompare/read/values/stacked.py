"""Tables in which a column names the metric of each line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.metrics.asked import Asked
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read.names import form_of, kind_of
from cvcompare.read.questions import as_metric, only_where, question
from cvcompare.read.sheet import Sheet, alike
from cvcompare.read.values.measures import matching_names, wrong_metric
from cvcompare.read.values.scores import measured_columns
from cvcompare.read.vocabulary import Form, Kind


@dataclass(frozen=True)
class OwnMetrics:
    """Where each data set has a metric of its own: what each name in the column of metrics means."""

    metrics: dict[str, Metric]

    @property
    def as_one(self) -> Metric:
        directions = {metric.better for metric in self.metrics.values()}
        return Metric("score", "score", directions.pop() if len(directions) == 1 else "higher")


def stack_of(sheet: Sheet) -> str | None:
    """The column that names each line's metric."""
    return next(iter(sheet.of_kind(Kind.METRIC)), None)


def stacked_names(sheet: Sheet, stack: str) -> list[str]:
    """Less timings and training scores, unless there is nothing else."""
    names = sheet.distinct(stack)
    return alike(names, kind_of, [Kind.FREE]) or names


def stacked_name(sheet: Sheet, stack: str, asked: Asked | None, options: Options) -> str:
    """The metric whose lines to keep."""
    offered = stacked_names(sheet, stack)
    chosen = matching_names(offered, asked) or matching_names(sheet.distinct(stack), asked)
    if asked and not chosen and (len(offered) > 1 or metric_in(offered[0])):
        raise wrong_metric(sheet.label, offered, asked, options)
    if len(chosen) > 1:
        choices = [*map(as_metric, reversed(chosen)), *map(partial(only_where, stack), reversed(chosen))]
        raise question(sheet, f"{sheet.label} has several measures: {listing(chosen, 12)}.", choices, [stack])
    sheet.assign([stack], Role.METRIC, "it names the metric of each line")
    return (chosen or offered)[0]


def own_metrics(sheets: Sequence[Sheet], options: Options) -> OwnMetrics | None:
    """Where each data set has one metric, and they differ."""
    names: list[str] = []
    for sheet in sheets:
        stack, data_sets = stack_of(sheet), (sheet.flagged(Role.SEGMENT) + sheet.of_kind(Kind.DATA_SET))[:1]
        if stack is None or not data_sets or sheet.count(*data_sets, stack) > sheet.count(*data_sets):
            return None
        names += sheet.distinct(stack)
    if len(set(names)) < 2:
        return None
    metrics = {name: _directed(name, sheets[0]) for name in names}
    if options.better:
        raise InputError(
            "--better is for one metric, but each data set has its own.",
            "Leave it out, or keep one data set with --where.",
        )
    for sheet in sheets:
        sheet.assign(sheet.of_kind(Kind.METRIC)[:1], Role.METRIC, "it names the metric of each data set")
        if Form.GENERIC in map(form_of, sheet.free):
            sheet.set_kind(measured_columns(sheet, None), Kind.CONTEXT, "each data set has its own metric")
    return OwnMetrics(metrics)


def _directed(name: str, sheet: Sheet) -> Metric:
    metric = metric_in(name)
    if metric is None or metric.better is None:
        raise InputError(
            f"It is not clear whether a lower or a higher {name} is better for {sheet.label}.",
            f"You can also give it a name that shows the direction, such as {name}_loss.",
            [as_metric(name)],
        )
    return metric
