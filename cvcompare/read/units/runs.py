"""Several training runs of a model: from a column of seeds, or from several files under one name."""

from functools import partial

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare._util.text import plain
from cvcompare.errors import InputError
from cvcompare.options import Role
from cvcompare.read import vocabulary
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.tidy import Model
from cvcompare.read.vocabulary import Kind

MOST_RUNS = 10_000

Runs = dict[str, Sheet]


def check_run_count(name: str, count: int) -> None:
    if count > MOST_RUNS:
        raise InputError(
            f"{name} has {count:,} runs, and the limit is {MOST_RUNS:,}.", "Keep some with --where."
        )


def run_columns(sheet: Sheet) -> list[str]:
    """Those that could tell a model's runs apart, with the column of files last."""
    named = [
        column for column in sheet.of_kind(Kind.SEED, Kind.SETTING) if vocabulary.RUN.fullmatch(plain(column))
    ]
    columns = [*(sheet.flagged(Role.RUN) or named), *filter(None, [sheet.plan.file_column])]
    columns = without(columns, sheet.flagged(Role.SEGMENT, Role.SPLIT, Role.ID, Role.MODEL))
    return list(filter(sheet.varies, without(columns, sheet.with_role(Role.MODEL))))


def first_run(sheet: Sheet) -> Sheet:
    """The lines of one run, if there are several."""
    columns = run_columns(sheet)
    return sheet.take(np.flatnonzero(sheet.codes(*columns) == 0)) if columns else sheet


def split_runs(model: Model) -> tuple[str | None, Runs] | None:
    """The column of runs, if the key needs one, and the runs. None where no column gives runs."""
    sheet, plan = model.sheet, model.sheet.plan
    columns, has_key = run_columns(sheet), plan.key and not plan.numbered
    if not columns or (has_key and sheet.identified_by(*plan.key)):
        return None, {"": sheet}
    for column in columns:
        if column == plan.file_column and has_key:
            join = partial(_join_parts, sheet, column, model.name)
            return column, sheet.remembered(("runs", *plan.key), join)
        is_declared = column == plan.file_column or column in sheet.flags
        if is_declared or _cover_the_same(sheet, column):
            check_run_count(model.name, sheet.count(column))
            parts = sheet.parts(column)
            return column, {
                name: sheet.take(lines, f"{column} {name} of {model.name}") for name, lines in parts.items()
            }
    return None


def _cover_the_same(sheet: Sheet, column: str) -> bool:
    """Whether each value of the column has the same keys, and each as often."""
    key = sheet.plan.key
    if not key or sheet.count(*key, column) < sheet.count(*key) * sheet.count(column):
        return False
    return sheet.plan.numbered or sheet.count(*key, column) == len(sheet)


def _join_parts(sheet: Sheet, column: str, model: str) -> Runs:
    """Files whose ids are disjoint are parts of one run. Each joins the run after the last with its ids."""
    ids = sheet.codes(*sheet.plan.key)
    next_run = np.zeros(len(sheet), np.int32)  # For each id.
    runs: dict[int, dict[str, Ints]] = {}
    for name, lines in sheet.parts(column).items():
        run = int(next_run[ids[lines]].max())
        next_run[ids[lines]] = run + 1
        runs.setdefault(run, {})[name] = lines
    joined = {next(iter(parts)): np.concatenate(list(parts.values())) for parts in runs.values()}
    return {name: sheet.take(lines, f"file {name} of {model}") for name, lines in joined.items()}
