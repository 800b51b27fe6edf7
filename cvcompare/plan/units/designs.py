"""Whether what the user says of the design agrees with what the inputs show."""

import math
from collections.abc import Sequence

import numpy as np

from cvcompare._util.text import flag
from cvcompare.data import Unit
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.plans import KeyPlan, Link, MetricPlan, UnitPlan
from cvcompare.plan.units.links import first_of, holders
from cvcompare.plan.values.models import Model
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Holds, Table, labels

_CONTINUOUS = {Holds.FRACTIONS: 10, Holds.WHOLE_NUMBERS: 30}  # Distinct values enough to be no classes.


def check_folds(draft: Draft, table: Table, key: KeyPlan, segments: Sequence[Link], options: Options) -> None:
    """--folds must fit the splits of each data set, and what their labels say."""
    if options.folds is None:
        return
    data_sets = [first_of(link) for link in segments]
    columns = [column for column in key.of(table) if column not in data_sets]
    parts = table.parts(data_sets) if segments else [("", np.arange(len(table)))]
    _check_labels(draft, table.take(max(parts, key=lambda part: len(part[1]))[1]), columns, options.folds)
    for name, lines in parts:
        if len(lines) > options.folds and len(lines) % options.folds and not options.drop_incomplete:
            raise InputError(
                f"There are {len(lines):,} splits{f' for {name}' if name else ''}, and no number of repeats "
                f"of --folds {options.folds} makes that many.",
                "Give the number of folds in one repeat, or --test-fraction F for random hold-outs.",
            )


def _check_labels(draft: Draft, table: Table, key: list[Column], folds: int) -> None:
    names = labels.named(table.key(key)) if key else []
    if names and all(map(vocabulary.HOLD_OUT_LABEL.fullmatch, names)):
        share = "0.368" if names[0].lower().startswith("boot") else "0.25"
        raise InputError(
            f"{table.label} has splits such as {names[0]}, which are random hold-outs and no folds.",
            "In place of --folds, give the share of the rows that each holds out, as in --test-fraction "
            f"{share}.",
        )
    again = [column for column in key if draft.kinds[column] in (Kind.REPEAT, Kind.SEED)]
    in_labels = [found[1] for name in names if (found := vocabulary.REPEAT_IN_LABEL.search(name))]
    if again and len(key) > len(again):
        in_one = max(len(lines) for _, lines in table.parts(again))
    elif in_labels and not again and len(in_labels) == len(names):
        in_one = max(map(in_labels.count, set(in_labels)))
    else:
        return
    # One seed may stand for a repeated cross-validation of its own, and one repeat may be unfinished.
    is_seeded = any(draft.kinds[column] is Kind.SEED for column in again)
    if in_one > 1 and ((folds > in_one and len(table) > in_one) or (folds < in_one and not is_seeded)):
        raise InputError(
            f"{table.label} has {in_one} folds in each repeat, and not {folds}.", f"Pass --folds {in_one}."
        )


def plan_run_names(models: Sequence[Model]) -> UnitPlan:
    """For --runs, the column that names each run. They must share one test set."""
    link = {}
    for model in models:
        draft, table = model.draft, model.table
        for column in filter(table.varies, draft.of_kind(Kind.FOLD, Kind.REPEAT)):
            raise InputError(
                f"{table.label} has several values of {column.name}, and --runs is for runs on one test set.",
                "For cross-validation, pass --folds K in its place. If they are runs, pass "
                f"{flag('--role', column.name, 'run')}.",
            )
        if seed := next(filter(table.varies, draft.of_kind(Kind.SEED)), None):
            link[table.source] = seed
            draft.assign([seed], Role.RUN, "with --runs, it names each run")
    return UnitPlan(Unit.SPLIT, "run", (link,))


def refuse_repeated_targets(
    metrics: Sequence[MetricPlan], drafts: Sequence[Draft], key: KeyPlan, options: Options
) -> None:
    """With no ids, a continuous target whose every value comes up R times is repeated cross-validation."""
    scored = next((each for each in metrics if each.targets and each.targets[0].is_numeric), None)
    if scored is None or key.row or options.independent or any(d.flagged(Role.GROUP) for d in drafts):
        return
    holder, target = holders(drafts, scored.targets[0].link)[0]
    baseline = scored.models[0].first_run
    table = baseline if baseline.source is holder.table.source else holder.table
    fewest = _CONTINUOUS.get(table.holds(target))
    values = table.numbers(target)
    if fewest is None or np.count_nonzero(values == values[0]) < 2:
        return
    counts = np.unique(values, return_counts=True)[1]
    repeats = math.gcd(*np.unique(counts).tolist())
    if repeats > 1 and len(counts) >= fewest:
        raise InputError(
            f"Every value of {target.name} in {table.label} comes up {repeats} times, or a multiple of "
            "that, as in repeated cross-validation. Without ids, the repeats would count as new rows.",
            "Save an id with each row. If they really are different rows, pass --independent.",
        )
