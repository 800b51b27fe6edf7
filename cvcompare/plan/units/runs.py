"""Several training runs of a model: from a column of seeds, or from several files under one name."""

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.names import plain
from cvcompare.plan.plans import MOST_RUNS, KeyPlan
from cvcompare.plan.units.repeats import repeated_ids
from cvcompare.plan.values.models import Model
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Table

Runs = dict[str, Table]


def run_columns(model: Model) -> list[Column]:
    """Those that could tell its runs apart, with the column of files last."""
    draft = model.draft
    named = [c for c in draft.of_kind(Kind.SEED, Kind.SETTING) if vocabulary.RUN.fullmatch(plain(c.header))]
    columns = dict.fromkeys([*(draft.flagged(Role.RUN) or named), *filter(None, [draft.part_column])])
    free = (c for c in columns if c not in draft.flagged(Role.SEGMENT, Role.SPLIT, Role.ID, Role.MODEL))
    return [
        column for column in free if draft.role_of(column)[0] is not Role.MODEL and model.table.varies(column)
    ]


def first_run(model: Model) -> Table:
    """The lines of one run, if it has several."""
    columns = run_columns(model)
    return model.table.take(model.table.parts(columns)[0][1]) if columns else model.table


def runs_of(model: Model, key: KeyPlan, options: Options, baseline: Table | None = None) -> Runs:
    """The lines of each run, which the key must tell apart. It does tell the `baseline`'s apart."""
    found = None if options.per_split else split_runs(model, key)
    column, runs = found or (None, {"": model.table})
    if column:
        model.draft.assign([column], Role.RUN, "each of its values covers the same rows")
    elif key.row and not key.numbered and _has_repeats(model.table, key, baseline):
        raise repeated_ids(model.draft, model.table, key.of(model.table), options, in_baseline=False)
    if len(runs) > MOST_RUNS:
        raise InputError(
            f"{model.name} has {len(runs):,} runs, and the limit is {MOST_RUNS:,}.", "Keep some with --where."
        )
    return runs


def _has_repeats(table: Table, key: KeyPlan, baseline: Table | None) -> bool:
    if baseline is not None:  # The pairing needs this match anyway, and it spares an index.
        match = baseline.match(key.of(baseline), table, key.of(table))
        if not len(match.extra) and not len(match.repeated):
            return False
    return not table.identifies(key.of(table))


def split_runs(model: Model, key: KeyPlan) -> tuple[Column | None, Runs] | None:
    """The column of runs, if one is needed, and the runs. None where no column gives runs."""
    table, draft, ids = model.table, model.draft, key.of(model.table)
    columns, has_key = run_columns(model), bool(ids) and not key.numbered
    if not columns or (has_key and table.identifies(ids)):
        return None, {"": table}
    for column in columns:
        if column is draft.part_column and has_key:
            return column, _join_parts(table, column, ids, model.name)
        parts = table.parts([column])
        runs = {name: table.take(lines, f"{column.name} {name} of {model.name}") for name, lines in parts}
        is_declared = column is draft.part_column or column in draft.flags
        if is_declared or (ids and _cover_the_same(list(runs.values()), ids, key.numbered)):
            return column, runs
    return None


def _cover_the_same(runs: list[Table], ids: list[Column], numbered: bool) -> bool:
    first, *others = runs
    if any(len(run) != len(first) for run in others) or not (numbered or first.identifies(ids)):
        return False
    matches = (first.match(ids, run, ids, numbered=numbered) for run in others)
    return not any(len(match.extra) or len(match.repeated) for match in matches)


def _join_parts(table: Table, column: Column, ids: list[Column], model: str) -> Runs:
    """Files whose ids are disjoint are parts of one run. Each joins the run after the last with its ids."""
    firsts = table.index(ids).firsts
    assert firsts is not None
    next_run = np.zeros(len(table), np.int32)  # For each id.
    runs: dict[int, list[tuple[str, Ints]]] = {}
    for name, lines in table.parts([column]):
        run = int(next_run[firsts[lines]].max())
        next_run[firsts[lines]] = run + 1
        runs.setdefault(run, []).append((name, lines))
    joined = {parts[0][0]: np.concatenate([lines for _, lines in parts]) for parts in runs.values()}
    return {name: table.take(lines, f"file {name} of {model}") for name, lines in joined.items()}
