"""Which columns hold scores: a loss for each row, or a metric for each split."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find, names_of, repeated_name
from cvcompare.plan.lines.summaries import summaries_only
from cvcompare.plan.names import Name, has_words, is_detail, parse, plain, words
from cvcompare.plan.plans import ModelColumns
from cvcompare.plan.values.measures import Asked, matching_names, one_of_several, wrong_metric
from cvcompare.plan.values.summaries import summary_columns, without_summaries
from cvcompare.plan.vocabulary import Form, Kind
from cvcompare.table import Column, Holds
from cvcompare.table.numbers import has_fraction, is_missing, looks_numeric
from cvcompare.text import flag

_BARE = "a column of numbers, where no name holds the metric"
_GRADED = Metric("accuracy", "accuracy", "higher", low=0, high=1)


def is_wide(draft: Draft, alone: bool) -> bool:
    """Whether its models must be its columns."""
    return alone and not draft.of_kind(Kind.MODEL) and len(draft.sources) == 1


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


def picked_columns(draft: Draft, options: ReadOptions, alone: bool) -> list[Column]:
    """Those that --column names or, in a wide table, -a and -b."""
    if chosen := draft.flagged(None):
        return chosen
    if not (is_wide(draft, alone) and options.baseline is not None and options.candidate):
        return []
    picked = [[column for column in draft.free if column.header == name] for name in options.picks]
    return (
        list(dict.fromkeys(found[0] for found in picked)) if all(len(found) == 1 for found in picked) else []
    )


def offered_metrics(draft: Draft, options: ReadOptions, alone: bool) -> list[Metric]:
    """The metrics with a direction that its columns of scores name."""
    picked, measured = picked_columns(draft, options, alone), measured_columns(draft, None)
    summaries = [] if picked else summary_columns(draft, list(measured), options)
    columns = [
        c for c in picked or draft.flagged(Role.VALUE) or measured if c in measured and c not in summaries
    ]
    filled = [column for column in columns if draft.holds(column) is not Holds.NOTHING]
    counts = Counter(metric for column in filled if (metric := measured[column].metric) and metric.better)
    usable = [metric for metric in counts if options.per_split or metric.per_row]
    most = max(counts.values(), default=0)
    return [metric for metric in usable if counts[metric] == most > 1 or not is_wide(draft, alone)]


def score_columns(draft: Draft, asked: Asked | None, options: ReadOptions, alone: bool) -> list[ModelColumns]:
    measured = measured_columns(draft, asked)
    columns, reason = _choose(draft, measured, asked, options, alone)
    if not columns:
        raise _no_values(draft, options)
    draft.assign(columns, Role.VALUE, reason)
    draft.bare_role = Role.VALUE if reason is _BARE else None
    found = []
    for column in columns:
        name, grades = measured.get(column) or parse(column.header), grades_of(draft, column)
        if (name.metric and column not in measured) or (reason is _BARE and name.metric):
            name = Name(column.header)
        metric = name.metric or (_GRADED if grades and not asked else None)
        found.append(ModelColumns(name.model, (column,), metric, grades=grades))
    return name_models(draft.label, found)


def _choose(
    draft: Draft, measured: dict[Column, Name], asked: Asked | None, options: ReadOptions, alone: bool
) -> tuple[list[Column], str]:
    """The columns, and why. The first rule that finds any decides."""
    wide, by_role = is_wide(draft, alone), draft.flagged(Role.VALUE)
    picked = picked_columns(draft, options, alone) or ([] if wide else by_role)
    if picked:
        if len({measured[column].metric for column in picked if column in measured}) > 1:
            picked = _of_one_metric(draft, picked, measured, asked, options)
        return picked, "-a or -b names it"

    if asked and not asked.is_default:
        exact = find(draft.free, asked.name, draft.label)
        if exact and not (wide and exact in measured):
            return [exact], "--metric names it"

    summaries = summary_columns(draft, list(measured), options)
    named = [column for column in measured if column not in summaries]
    if matching_names([column.header for column in named], asked):
        chosen = _of_one_metric(draft, named, measured, asked, options)
        if wide and len(chosen) > 1:
            _refuse_lost_model(draft, chosen, {column: measured[column] for column in named})
        without_summaries(draft, list(measured), options)
        return chosen + [column for column in by_role if column not in measured], "its name holds the metric"

    numeric = _numeric_columns(draft, options)
    if asked:
        # Among bare models, a metric in a name is part of the model's: `ridge,forest,lgb_mae`.
        among_bare = wide and sum(column not in measured for column in numeric) > 1
        if named and not (among_bare and all(measured[column].model for column in named)):
            raise wrong_metric(draft.label, [column.name for column in named], asked, options)
        if found := [column for column in numeric if has_words(column.header, asked.name)]:
            return found, "its name holds the metric"

    numeric = without_details(draft, numeric)
    generic = [column for column in numeric if parse(column.header).form is Form.GENERIC]
    if not options.per_split:  # These are chosen so that they are refused, for want of a target.
        generic = [column for column in numeric if parse(column.header).is_prediction] or generic
    if generic and not (wide and by_role and len(generic) == 1):
        return list(dict.fromkeys(generic + by_role)), "its name is that of a score"
    return _without_index(draft, numeric), _BARE


def _refuse_lost_model(draft: Draft, chosen: list[Column], named: dict[Column, Name]) -> None:
    """Beside ridge_loss and svm_loss, logreg_l2_loss is another metric only if logreg has this one too."""
    models = {plain(named[column].model) for column in chosen}
    metric_words = set(words(chosen[0].header)) - set(words(named[chosen[0]].model))
    for column, name in named.items():
        could_name_one = name.model or (name.metric and name.metric.better)  # huber_loss, but not f1_drop.
        is_new_model = could_name_one and plain(name.model) not in models
        if is_new_model and metric_words and metric_words <= set(words(column.header)):
            raise InputError(
                f"{column.name} in {draft.label} may be a model like {chosen[0].name}, or another measure.",
                "If it is a model, rename it so that only its metric names one. If not, pass "
                f"{flag('--role', column.name, 'unused')}.",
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


def _numeric_columns(draft: Draft, options: ReadOptions) -> list[Column]:
    free = [c for c in draft.free if c not in draft.roles or draft.roles[c][0] is Role.VALUE]
    draft.table.prefetch(free)
    numeric = [column for column in free if column in draft.flags or could_hold_scores(draft, column)]
    # Where the numbers are the scores, a column of words such as pass and fail is a remark on them.
    numeric = [c for c in numeric if c in draft.flags or not _is_a_remark(draft, c)] or numeric
    return without_summaries(draft, numeric, options)


def _is_a_remark(draft: Draft, column: Column) -> bool:
    """Whether it holds grades, under a name that is not that of a score."""
    return bool(grades_of(draft, column)) and "score" not in words(column.header)


def _of_one_metric(
    draft: Draft,
    columns: list[Column],
    measured: dict[Column, Name],
    asked: Asked | None,
    options: ReadOptions,
) -> list[Column]:
    headers = set(matching_names([column.header for column in columns], asked))
    found = [column for column in columns if column.header in headers]
    if not found and asked:
        raise wrong_metric(draft.label, [column.name for column in columns], asked, options)
    names = [measured.get(column) or parse(column.header) for column in found]
    differ_by_stage = len({name.model for name in names}) < len(headers)
    if differ_by_stage or len({name.metric for name in names}) > 1:
        raise one_of_several(draft.label, [column.name for column in found], "--column")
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


def _no_values(draft: Draft, options: ReadOptions) -> InputError:
    texts = [column for column in draft.free if draft.is_text(column)]
    if draft.summaries or any(vocabulary.MEAN_AND_SPREAD.fullmatch(column.head[0]) for column in texts):
        return summaries_only(draft.label)
    if (targets := draft.of_kind(Kind.TARGET)) and not options.per_split:
        return InputError(
            f"{draft.label} has the column {targets[0].name}, and no predictions or losses beside it.",
            "If that column holds predictions, give the true values with --truth FILE.",
        )
    seen = f" ({texts[-1].name} holds {next(filter(None, texts[-1].head), '')[:40]!r})" if texts else ""
    return InputError(
        f"{draft.label} has no column of numbers to compare{seen}.",
        f"Its columns are {names_of(draft.columns)}. Name the one with the values: --column COL.",
    )
