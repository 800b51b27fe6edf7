"""Which columns hold scores: a loss for each row, or a metric for each split."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.lazy import lazy
from cvcompare.metrics import Metric
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find, names_of, repeated_name
from cvcompare.plan.lines.summaries import summaries_only
from cvcompare.plan.names import Name, has_words, is_detail, parse, plain
from cvcompare.plan.plans import ModelColumns
from cvcompare.plan.values.measures import Asked, matching_names, one_of_several, wrong_metric
from cvcompare.plan.values.summaries import summary_columns, without_summaries
from cvcompare.plan.vocabulary import Form, Kind
from cvcompare.table import Column, Holds
from cvcompare.table.numbers import has_fraction, is_missing, looks_numeric

_GRADED = Metric("accuracy", "accuracy", "higher", low=0, high=1)


def grades_of(draft: Draft, column: Column) -> Mapping[str, float] | None:
    """What each word is worth, in a column of graded results such as C and I."""
    for grades in vocabulary.GRADES:
        if column.head[0].lower() in grades and all(
            cell.lower() in grades or is_missing(cell) for cell in draft.table.distinct(column)
        ):
            return grades
    return None


def has_failed(draft: Draft, column: Column) -> bool:
    """Whether a column of words could be a model that failed."""
    return any(vocabulary.FAILURE.fullmatch(cell[:200]) for cell in column.head) and all(
        vocabulary.FAILURE.fullmatch(cell[:200]) or is_missing(cell) or looks_numeric(cell)
        for cell in draft.table.distinct(column)
    )


def could_hold_scores(draft: Draft, column: Column) -> bool:
    """Words are no scores, unless they are grades or stand among numbers for a model's failures."""
    if not draft.is_text(column) or grades_of(draft, column):
        return True
    return any(map(looks_numeric, column.head)) and has_failed(draft, column)


def measured_columns(draft: Draft, asked: Asked | None) -> dict[Column, Name]:
    """The free columns whose names hold a metric."""
    free = draft.free
    prefer = asked.metric.name if asked else _shared_criterion(free)
    names = {column: parse(column.header, prefer) for column in free}
    measured = {column: name for column, name in names.items() if name.metric}
    return {c: name for c, name in measured.items() if name.model or could_hold_scores(draft, c)}


def _shared_criterion(columns: list[Column]) -> str | None:
    """In xgb_gini and lgb_gini, with no other metric in sight, the ending is the metric."""
    if any(parse(column.header).metric or parse(column.header).form for column in columns):
        return None
    endings = {plain(column.header).rpartition("_")[2] for column in columns if has_fraction(column.head)}
    return endings.pop() if len(endings) == 1 else None


def without_details(draft: Draft, columns: list[Column]) -> list[Column]:
    """Leave out `n_features` and the like, unless a flag names them or there is nothing else."""
    return [column for column in columns if column in draft.flags or not is_detail(column.header)] or columns


def picked_columns(draft: Draft, options: Options) -> list[Column]:
    """Those that --column names or, in a wide table, -a and -b."""
    if chosen := draft.flagged(None):
        return chosen
    if not (draft.is_wide and options.baseline is not None and options.candidate):
        return []
    by_name = [[column for column in draft.free if column.header == name] for name in options.picks]
    is_clear = all(len(found) == 1 for found in by_name)
    return list(dict.fromkeys(found[0] for found in by_name)) if is_clear else []


def offered_metrics(draft: Draft, options: Options) -> list[Metric]:
    """The metrics with a direction that its columns name. In a wide table, every model must have one."""
    picked, measured = picked_columns(draft, options), measured_columns(draft, None)
    summaries = [] if picked else summary_columns(draft, list(measured), options)
    counts = Counter[Metric]()
    declared = draft.flagged(Role.VALUE)  # In a wide table, a single one only joins the others.
    for column in picked or (declared if len(declared) >= (2 if draft.is_wide else 1) else measured):
        metric = measured[column].metric if column in measured and column not in summaries else None
        if metric and metric.better and draft.holds(column) is not Holds.NOTHING:
            counts[metric] += 1
    fewest = max([2, *counts.values()]) if draft.is_wide else 1
    return [metric for metric in counts if counts[metric] >= fewest and (options.per_split or metric.per_row)]


def score_columns(draft: Draft, asked: Asked | None, options: Options) -> list[ModelColumns]:
    """The columns of the first rule that finds any."""
    search = _Search(draft, asked, options, measured_columns(draft, asked))
    for rule, reason in _RULES:
        if columns := rule(search):
            draft.assign(columns, Role.VALUE, reason)
            draft.bare_role = Role.VALUE if rule is _bare else None
            usual = search.measured[columns[0]].metric if columns[0] in search.measured else None
            return name_models(draft.label, [_as_model(search, column, usual) for column in columns])
    raise _no_values(draft)


@dataclass(frozen=True)
class _Search:
    draft: Draft
    asked: Asked | None
    options: Options
    measured: dict[Column, Name]

    @lazy
    def named(self) -> list[Column]:
        """The columns whose names hold a metric."""
        summaries = summary_columns(self.draft, list(self.measured), self.options)
        return [column for column in self.measured if column not in summaries]

    @lazy
    def numeric(self) -> list[Column]:
        """All that could hold scores. Beside numbers, a column of pass and fail is only a remark on them."""
        draft = self.draft
        draft.table.prefetch(draft.free)
        able = [column for column in draft.free if column in draft.flags or could_hold_scores(draft, column)]
        scores = [
            c for c in able if c in draft.flags or not grades_of(draft, c) or has_words(c.header, "score")
        ]
        return without_summaries(draft, scores or able, self.options)


def _as_model(search: _Search, column: Column, usual: Metric | None) -> ModelColumns:
    """Among bare models, a metric in a name is part of the model's: `ridge,forest,lgb_mae`."""
    name, grades = search.measured.get(column) or parse(column.header), grades_of(search.draft, column)
    is_adopted = name.metric != usual and column in search.draft.flagged(Role.VALUE) and search.draft.is_wide
    if name.metric and (search.draft.bare_role or is_adopted):
        name = Name(column.header)
    metric = name.metric or (_GRADED if grades and not search.asked else None)
    return ModelColumns(name.model, (column,), metric, grades=grades)


def _picked(search: _Search) -> list[Column]:
    draft, measured = search.draft, search.measured
    picked = picked_columns(draft, search.options) or ([] if draft.is_wide else draft.flagged(Role.VALUE))
    metrics = {measured[column].metric for column in picked if column in measured}
    return _of_one_metric(search, picked) if len(metrics) > 1 else picked


def _called_as_asked(search: _Search) -> list[Column]:
    draft, asked = search.draft, search.asked
    exact = find(draft.free, asked.name, draft.label) if asked and not asked.is_default else None
    return [exact] if exact and not (draft.is_wide and exact in search.measured) else []


def _named_by_metric(search: _Search) -> list[Column]:
    draft = search.draft
    if not matching_names([column.header for column in search.named], search.asked):
        return []
    chosen = _of_one_metric(search, search.named)
    doubtful = _could_be_further_models(search, chosen) if draft.is_wide and len(chosen) > 1 else []
    if undeclared := [column for column in doubtful if column not in draft.flags]:
        raise _model_or_measure(draft, undeclared[0], chosen[0])
    without_summaries(draft, list(search.measured), search.options)  # For the caution.
    return chosen + [c for c in draft.flagged(Role.VALUE) if c in doubtful or c not in search.measured]


def _named_by_words(search: _Search) -> list[Column]:
    """For a metric that cvcompare does not know."""
    draft, asked, measured = search.draft, search.asked, search.measured
    if asked is None:
        return []
    if found := [column for column in search.numeric if has_words(column.header, asked.name)]:
        return found
    stacked = [name for stack in draft.of_kind(Kind.METRIC)[:1] for name in draft.table.distinct(stack)]
    if matching_names(stacked, asked):
        return []
    among_bare = draft.is_wide and sum(column not in measured for column in search.numeric) > 1
    if search.named and not (among_bare and all(measured[column].model for column in search.named)):
        raise wrong_metric(draft.label, [column.name for column in search.named], asked, search.options)
    return []


def _named_as_scores(search: _Search) -> list[Column]:
    """On rows, predictions are chosen too, so that they are refused for want of a target."""
    draft, by_role = search.draft, search.draft.flagged(Role.VALUE)
    names = {column: parse(column.header) for column in without_details(draft, search.numeric)}
    predicting = [column for column in names if names[column].is_prediction and not search.options.per_split]
    found = predicting or [column for column in names if names[column].form is Form.GENERIC]
    if not found or (by_role and len(found) == 1):
        return []
    return list(dict.fromkeys(found + by_role))


def _bare(search: _Search) -> list[Column]:
    draft = search.draft
    columns = _without_index(draft, without_details(draft, search.numeric))
    models = {plain(column.header): column for column in columns}
    for column, name in search.measured.items():
        if column in columns and column not in draft.flags and plain(name.model) in models:
            raise _model_or_measure(draft, column, models[plain(name.model)])
    return columns


_RULES = (
    (_picked, "-a or -b names it"),
    (_called_as_asked, "--metric names it"),
    (_named_by_metric, "its name holds the metric"),
    (_named_by_words, "its name holds the metric"),
    (_named_as_scores, "its name is that of a score"),
    (_bare, "a column of numbers, where no name holds the metric"),
)


def _could_be_further_models(search: _Search, chosen: list[Column]) -> list[Column]:
    """Beside ridge_loss and svm_loss, logreg_l2_loss is another metric only if logreg has this one too."""
    names = search.measured
    models = {plain(names[column].model) for column in chosen}
    model = f"_{plain(names[chosen[0]].model)}_"
    frame = f"_{plain(chosen[0].header)}_".replace(model, "_.+_", 1).strip("_")
    alike = [column for column in search.named if re.fullmatch(frame, plain(column.header))]
    return [column for column in alike if plain(names[column].model) not in models]


def _model_or_measure(draft: Draft, column: Column, model: Column) -> InputError:
    return InputError(
        f"{column.name} in {draft.label} may be a model like {model.name}, or another measure.",
        f"Pass {flag('--role', column.name, 'value')} for the first, or "
        f"{flag('--role', column.name, 'unused')} for the second.",
    )


def _without_index(draft: Draft, columns: list[Column]) -> list[Column]:
    """A first column of whole numbers beside fractions is the id if it counts the lines, or in doubt."""
    table = draft.table
    has_key = draft.of_kind(Kind.ID, Kind.FOLD, Kind.ENTITY, Kind.TIME, Kind.SEED, Kind.DATA_SET)
    if has_key or len(columns) < 2 or columns[0] in draft.flags:
        return columns
    first, *others = columns
    if first.place > len(draft.of_kind(Kind.INDEX)) or table.holds(first) is not Holds.WHOLE_NUMBERS:
        return columns
    if any(table.holds(column) is not Holds.FRACTIONS for column in others) or not table.identifies([first]):
        return columns
    if table.counts_lines(first):
        return others
    if len(others) > 1:
        raise InputError(
            f"{first.name} in {draft.label} holds whole numbers beside columns of fractions. It may be an "
            "id or a model.",
            f"Pass {flag('--id', first.name)} for the first, or {flag('--role', first.name, 'value')} for "
            "the second.",
        )
    return columns


def _of_one_metric(search: _Search, columns: list[Column]) -> list[Column]:
    label = search.draft.label
    headers = set(matching_names([column.header for column in columns], search.asked))
    found = [column for column in columns if column.header in headers]
    if not found and search.asked:
        raise wrong_metric(label, [column.name for column in columns], search.asked, search.options)
    names = [search.measured.get(column) or parse(column.header) for column in found]
    differ_by_stage = len({name.model for name in names}) < len(headers)
    if differ_by_stage or len({name.metric for name in names}) > 1:
        shown, ending = [column.name for column in found], plain(found[-1].header).rpartition("_")[2]
        # As in bce_auc and focal_auc, the rest of each name may be the model's.
        if search.asked is None and search.draft.is_wide and parse(ending).metric and not differ_by_stage:
            raise one_of_several(label, shown, "--metric", ending)
        raise one_of_several(label, shown, "--column")
    return found


def name_models(label: str, values: list[ModelColumns]) -> list[ModelColumns]:
    """Give each of several models a name of its own."""
    if len(values) < 2:
        return values
    if twice := [name for name, count in Counter(each.name for each in values).items() if count > 1]:
        raise repeated_name(label, twice[0])
    models = [each.model for each in values]
    if len({model.rpartition(" (")[2] for model in models}) == 1 and all(" (" in model for model in models):
        models = [model.rpartition(" (")[0] for model in models]  # The same units after each.
    if len(set(models)) < len(models):
        models = [""] * len(values)
    named = zip(values, models, strict=True)
    return [
        replace(each, model=model if model and not model.isdigit() else each.name) for each, model in named
    ]


def _no_values(draft: Draft) -> InputError:
    texts = [column for column in draft.free if draft.is_text(column)]
    if draft.summaries or any(vocabulary.MEAN_AND_SPREAD.fullmatch(column.head[0]) for column in texts):
        return summaries_only(draft.label)
    seen = f" ({texts[-1].name} holds {next(filter(None, texts[-1].head), '')[:40]!r})" if texts else ""
    return InputError(
        f"{draft.label} has no column of numbers to compare{seen}.",
        f"Its columns are {names_of(draft.columns)}. Name the one with the values: --column COL.",
    )
