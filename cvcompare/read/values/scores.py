"""Which columns hold scores: a loss for each row, or a metric for each split."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse
from operator import attrgetter

from cvcompare._util.text import has_words, listing, plain
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.metrics.asked import Asked
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import vocabulary
from cvcompare.read.cells import GLANCE, Holds
from cvcompare.read.files.numbers import is_missing, looks_numeric
from cvcompare.read.names import Name, form_of, is_prediction, is_score, model_in, parse
from cvcompare.read.questions import (
    as_column,
    as_id,
    as_metric,
    as_role,
    one_of_columns,
    question,
    summaries_only,
)
from cvcompare.read.sheet import Sheet, alike, among, is_nameless, unique, without
from cvcompare.read.tidy import Values
from cvcompare.read.values.measures import matching_names, wrong_metric
from cvcompare.read.vocabulary import KEY_KINDS, Form, Kind

_GRADED = Metric("accuracy", "accuracy", "higher", low=0, high=1)


def grades_of(sheet: Sheet, column: str) -> dict[str, float] | None:
    """What each word is worth, in a column of graded results such as C and I."""
    for grades in vocabulary.GRADES if sheet.is_text(column) else ():
        if not grades.keys().isdisjoint(map(str.lower, sheet.first_cells(column, GLANCE))):
            is_graded = all(map(is_missing, without(map(str.lower, sheet.distinct(column)), grades)))
            return grades if is_graded else None
    return None


def could_hold_scores(sheet: Sheet, column: str) -> bool:
    """Words are no scores, unless they are grades or stand among numbers for a model's failures."""
    if not sheet.is_text(column) or column in sheet.flags or grades_of(sheet, column):
        return True
    words = filterfalse(is_missing, filterfalse(looks_numeric, sheet.first_cells(column, GLANCE)))
    return _has_a_number(sheet, column) and all(map(vocabulary.FAILURE.fullmatch, words))


def _has_a_number(sheet: Sheet, column: str) -> bool:
    return any(map(looks_numeric, sheet.first_cells(column, GLANCE)))


def may_have_failed(sheet: Sheet, column: str) -> bool:
    """Whether a column of words could be a model's, with a word wherever it gave no score."""
    return _has_a_number(sheet, column) or any(map(vocabulary.FAILURE.fullmatch, sheet.first_cells(column)))


def measured_columns(sheet: Sheet, asked: Asked | None) -> dict[str, Name]:
    """The free columns whose names hold a metric. `Correct Answer` may hold only answers."""
    found = {}
    for column in sheet.free:
        name = parse(column, asked.metric.name if asked else None)
        if name.metric and (
            could_hold_scores(sheet, column) or (name.model and may_have_failed(sheet, column))
        ):
            found[column] = name
    return found


def picked_columns(sheet: Sheet, options: Options) -> list[str]:
    """Those that --column names or, in a wide table, -a and -b."""
    if chosen := sheet.flagged(None):
        return chosen
    are_both_named = sheet.is_wide and options.baseline is not None and options.candidate
    return (
        list(dict.fromkeys(options.picks))
        if are_both_named and not without(options.picks, sheet.free)
        else []
    )


def offered_metrics(sheet: Sheet, options: Options) -> list[Metric]:
    """The metrics with a direction that its columns name. In a wide table, every model must have one."""
    measured, declared = list(measured_columns(sheet, None)), sheet.flagged(Role.VALUE)
    if sheet.is_wide and len(declared) < 2:  # A single one only joins the others.
        declared = []
    columns = among(picked_columns(sheet, options) or declared or _before_means(measured), measured)
    counts = _metrics_in(sheet, columns, options) or Counter(_shared_criterion(sheet))
    fewest = max(counts.values(), default=0) if sheet.is_wide else 1
    return [metric for metric in counts if metric.better and counts[metric] >= fewest]


def metrics_of_model(sheet: Sheet, column: str, options: Options) -> list[Metric]:
    """In a wide table: those with a direction that the model of this column has."""
    own = alike(measured_columns(sheet, None), model_in, [model_in(column)])
    return list(filter(attrgetter("better"), _metrics_in(sheet, own, options)))


def _metrics_in(sheet: Sheet, columns: list[str], options: Options) -> Counter[Metric]:
    filled = without(columns, alike(columns, sheet.holds, [Holds.NOTHING]))
    metrics = filter(None, map(metric_in, filled))
    return Counter(metric for metric in metrics if metric.per_row or options.per_split)


def _shared_criterion(sheet: Sheet) -> list[Metric]:
    """tree_gini is a model. But where every column ends in gini, that is the metric."""
    ending, *others = {plain(column).rpartition("_")[2] for column in sheet.free} or [""]
    return [] if others or len(sheet.free) < 2 else list(filter(None, [metric_in(ending)]))


def _before_means(columns: list[str]) -> list[str]:
    """A column such as r2_mean is used only failing any other."""
    return without(columns, alike(columns, model_in, vocabulary.CENTRES)) or columns


def score_columns(sheet: Sheet, asked: Asked | None, options: Options) -> list[Values]:
    """The columns of the first rule that finds any."""
    search = _Search(sheet, asked, options, measured_columns(sheet, asked))
    for rule, reason in _RULES:
        if columns := rule(search):
            sheet.assign(columns, Role.VALUE, reason)
            sheet.plan.bare_role = Role.VALUE if rule is _bare else None
            usual = search.name(columns[0]).metric
            return with_own_names([_as_values(search, column, usual) for column in columns])
    return []


@dataclass(frozen=True)
class _Search:
    sheet: Sheet
    asked: Asked | None
    options: Options
    measured: dict[str, Name]

    def name(self, column: str) -> Name:
        return self.measured.get(column) or parse(column)

    @cached_property
    def numeric(self) -> list[str]:
        """All that could hold scores. Beside numbers, a column of pass and fail is only a remark on them."""
        able = self.sheet.having(could_hold_scores, self.sheet.free)
        graded = self.sheet.having(grades_of, without(able, self.sheet.flags))
        return without(able, filterfalse(is_score, graded)) or able


def _as_values(search: _Search, column: str, usual: Metric | None) -> Values:
    """Among bare models, a metric in a name is part of the model's: `ridge,forest,lgb_mae`."""
    sheet, name = search.sheet, search.name(column)
    is_adopted = name.metric != usual and Role.VALUE in sheet.flags.get(column, ())
    if name.metric and (sheet.plan.bare_role or (is_adopted and sheet.is_wide)):
        name = Name(column)
    grades = grades_of(sheet, column)
    metric = name.metric or (_GRADED if grades and not search.asked else None)
    return Values("" if is_nameless(column) else name.model, (column,), metric, grades=grades)


def _picked(search: _Search) -> list[str]:
    sheet = search.sheet
    picked = picked_columns(sheet, search.options) or ([] if sheet.is_wide else sheet.flagged(Role.VALUE))
    metrics = {search.name(column).metric for column in picked}
    return _of_one_metric(search, picked) if len(metrics - {None}) > 1 else picked


def _called_as_asked(search: _Search) -> list[str]:
    sheet, asked = search.sheet, search.asked
    exact = sheet.find(asked.name) if asked and not asked.is_default else None
    is_one_of_many = sheet.is_wide and exact in search.measured
    return [exact] if exact and exact in sheet.free and not is_one_of_many else []


def _named_by_metric(search: _Search) -> list[str]:
    if not matching_names(list(search.measured), search.asked):
        return []
    chosen = _of_one_metric(search, list(search.measured))

    # A flag adds a column to them, unless it is one of these models' other metrics.
    declared = without(search.sheet.flagged(Role.VALUE), chosen)
    return chosen + without(declared, alike(declared, model_in, map(model_in, chosen)))


def _named_by_words(search: _Search) -> list[str]:
    """For a metric that cvcompare does not know."""
    sheet, asked, measured = search.sheet, search.asked, search.measured
    if asked is None:
        return []
    if found := [column for column in search.numeric if has_words(column, asked.name)]:
        return _before_means(found)
    if any(matching_names(sheet.distinct(stack), asked) for stack in sheet.of_kind(Kind.METRIC)[:1]):
        return []
    among_bare = sheet.is_wide and len(without(search.numeric, measured)) > 1
    if measured and not (among_bare and all(map(model_in, measured))):
        raise wrong_metric(sheet.label, list(measured), asked, search.options)
    return []


def _named_as_scores(search: _Search) -> list[str]:
    """On rows, predictions are chosen too, so that they are refused for want of a target."""
    declared = search.sheet.flagged(Role.VALUE)
    predicting = [] if search.options.per_split else without(filter(is_prediction, search.numeric), declared)
    found = predicting or alike(search.numeric, form_of, [Form.GENERIC])
    return [] if not found or (declared and len(found) == 1) else unique(found + declared)


def _bare(search: _Search) -> list[str]:
    """A first column of whole numbers beside fractions is the id if it counts the lines, or in doubt."""
    sheet, columns = search.sheet, search.numeric
    leading = sheet.spare(*without(Kind, [Kind.INDEX]))[:1]
    if len(columns) < 2 or columns[:1] != leading or not sheet.is_whole(*leading):
        return columns
    first, *others = columns
    has_key = sheet.identified_by(*without(sheet.of_kind(*KEY_KINDS), sheet.of_kind(Kind.INDEX)))
    if has_key or not all(map(sheet.has_fractions, others)) or not sheet.identified_by(first):
        return columns
    if sheet.counts_lines(first):
        return others
    if len(others) > 1:
        problem = (
            f"{first} in {sheet.label} holds whole numbers beside fractions. It may be an id or a model."
        )
        raise question(sheet, problem, [as_id(first), as_role([first], Role.VALUE)], columns)
    return columns


_RULES = (
    (_picked, "-a or -b names it"),
    (_called_as_asked, "--metric names it"),
    (_named_by_metric, "its name holds the metric"),
    (_named_by_words, "its name holds the metric"),
    (_named_as_scores, "its name is that of a score"),
    (_bare, "a column of numbers, where no name holds the metric"),
)


def _of_one_metric(search: _Search, columns: list[str]) -> list[str]:
    sheet, asked = search.sheet, search.asked
    found = _before_means(matching_names(columns, asked))
    if not found and asked:
        raise wrong_metric(sheet.label, columns, asked, search.options)
    names = list(map(search.name, found))
    if len({name.metric for name in names}) > 1:
        # As in bce_auc and mse_auc, the rest of each name may be the model's.
        endings = filter(metric_in, dict.fromkeys(plain(column).rpartition("_")[2] for column in found))
        raise one_of_columns(sheet, found, map(as_metric, endings) if sheet.is_wide and not asked else ())
    if len({name.model for name in names}) < len(found):  # As for val_auc and test_auc.
        raise one_of_columns(sheet, found)
    return found


def with_own_names(values: list[Values]) -> list[Values]:
    """Give each of several models a name of its own."""
    if len(values) < 2:
        return values
    models = [each.model for each in values]
    stems, brackets, units = zip(*(model.rpartition(" (") for model in models), strict=True)
    if all(brackets) and len(set(units)) == 1:
        models = list(stems)
    are_distinct = len(set(models)) == len(models)
    return [
        replace(each, model=model if are_distinct and model and not model.isdigit() else each.name)
        for each, model in zip(values, models, strict=True)
    ]


def no_values(sheet: Sheet) -> InputError:
    """For an input in which no rule finds scores."""
    examples = {column: max(sheet.first_cells(column)) for column in sheet.free}
    has_summaries = sheet.plan.summaries + sheet.of_kind(Kind.SUMMARY)
    if has_summaries or any(map(vocabulary.MEAN_AND_SPREAD.fullmatch, examples.values())):
        return summaries_only(sheet)
    seen = "".join(f" ({column} holds {examples[column][:40]!r})" for column in sheet.free[-1:])
    figures = list(filterfalse(sheet.is_text, sheet.spare(*vocabulary.ABOUT_MODELS, Kind.DETAIL)))
    problem = f"{sheet.label} has no column of scores to compare{seen}."
    fix = f"Its columns are {listing(sheet.plan.head, 12)}. Name the one with the values: --column COL."
    return question(sheet, problem, map(as_column, figures), figures, fix)
