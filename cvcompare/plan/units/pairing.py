"""The key that the models pair on, and the refusals where no key would make their lines units."""

from collections.abc import Sequence

from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan.draft import Draft
from cvcompare.plan.lines.across import one_value_a_split
from cvcompare.plan.plans import KeyPlan, Link
from cvcompare.plan.units import runs
from cvcompare.plan.units.keys import flagged_ids, has_one_target_a_row, named_key
from cvcompare.plan.units.links import Inputs, first_of
from cvcompare.plan.units.repeats import repeated_ids
from cvcompare.plan.units.unnamed import by_position, unnamed_key
from cvcompare.plan.values.models import Model
from cvcompare.plan.vocabulary import Kind

_NEARLY_DISTINCT = 0.9  # A column with this share of distinct values is an id with a few lines repeated.


def plan_key(models: Sequence[Model], segments: tuple[Link, ...], options: Options) -> KeyPlan:
    """The key within one run, if the models have runs that cover the same rows. Else that of all lines."""
    if options.runs:
        return KeyPlan()
    firsts: dict[Draft, Model] = {}
    for model in models:
        firsts.setdefault(model.draft, model)
    drafts = list(firsts)
    if not options.per_split and any(map(runs.run_columns, firsts.values())):
        try:
            key = _choose_key(Inputs(drafts, list(map(runs.first_run, firsts.values())), segments), options)
            if all(runs.split_runs(model, key) for model in models):
                return key
        except InputError:
            if any(draft.part_column or draft.flagged(Role.RUN) for draft in drafts):
                raise
    inputs = Inputs(drafts, [model.table for model in firsts.values()], segments)
    key = _choose_key(inputs, options)
    _refuse_ids_that_start_again(inputs, key)
    return key


def _choose_key(inputs: Inputs, options: Options) -> KeyPlan:
    if options.by_position:
        return by_position(inputs, options)
    key = named_key(inputs, options)
    if key is None:
        _refuse_repeats(inputs, options)
        key = unnamed_key(inputs, options)
    if not options.per_split:
        _refuse_one_value_a_split(inputs, key)
    return key


def _refuse_repeats(inputs: Inputs, options: Options) -> None:
    """No key was found. A column that is named as one must then have lines that repeat."""
    table, draft = inputs.baseline, inputs.draft
    offers = [flagged_ids(inputs), inputs.links(Kind.ID)[:1]]
    if options.per_split:
        offers = [offers[0], inputs.splits, offers[1], inputs.links(Kind.SEED, Kind.ENTITY)[:1]]
    for named in filter(None, offers):
        segments = [link for link in inputs.segments if options.per_split and link not in named]
        raise repeated_ids(draft, table, [first_of(link) for link in (*segments, *named)], options)
    for column in map(first_of, inputs.links(Kind.ENTITY)):
        if column not in draft.flags and table.count_distinct(column) > _NEARLY_DISTINCT * len(table):
            raise repeated_ids(draft, table, [column], options)


def _refuse_one_value_a_split(inputs: Inputs, key: KeyPlan) -> None:
    draft, table = inputs.draft, inputs.baseline
    splits = [c for c in draft.of_kind(Kind.FOLD, Kind.REPEAT, Kind.SEED) if c is not draft.part_column]
    has_row_ids = any(inputs.kind_of(link) is Kind.ID for link in key.row)
    is_one_each = splits and len(table) > 1 and table.identifies(splits + draft.of_kind(Kind.DATA_SET))
    if "fit_time" in table.source.names or (is_one_each and not has_row_ids):
        raise one_value_a_split(draft.label)


def _refuse_ids_that_start_again(inputs: Inputs, key: KeyPlan) -> None:
    """Only from one time to another may a row's target change."""
    if all(inputs.kind_of(link) is Kind.TIME for link in key.within) or has_one_target_a_row(inputs, key.row):
        return
    every_part = " ".join(flag("--id", column.name) for column in key.of(inputs.baseline))
    raise InputError(
        f"{inputs.baseline.label} has different targets for the same {first_of(key.row[-1]).name}, so its "
        "lines are not repeats of one row.",
        f"If the ids start again in each fold, pass {every_part}.",
    )


def assign_key(models: Sequence[Draft], key: KeyPlan) -> None:
    """Give the key's columns their roles, unless they serve as times or groups too."""
    for draft in models:
        draft.key = key.of(draft.table)
        for column in draft.key:
            kind = draft.kinds[column]
            if kind in (Kind.FOLD, Kind.REPEAT, Kind.SEED) or column not in key.naming(draft.table):
                draft.assign([column], Role.SPLIT, "by its name, it tells the splits apart")
            elif kind not in (Kind.ID, Kind.ENTITY, Kind.TIME, Kind.DATA_SET):
                draft.assign([column], Role.ID, "it differs on every line, and nothing else names them")
            else:
                draft.assign([column], Role.ID, "its name is that of an id, and it tells the lines apart")
        draft.assign(filter(None, [draft.part_column]), Role.UNUSED, "the files are parts of one whole")
