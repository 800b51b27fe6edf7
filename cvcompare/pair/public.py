"""Which rows are public, by a list of ids or by a Usage column."""

from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Mask
from cvcompare.errors import InputError
from cvcompare.pair import mismatch
from cvcompare.pair.alignment import Alignment
from cvcompare.plan.plans import Plan, SidePlan
from cvcompare.table import Table, labels
from cvcompare.table.index import Match


@dataclass(frozen=True)
class Usage:
    public: Mask
    ignored: Mask


def usages(plan: Plan, table: Table) -> Usage | None:
    """Which of its lines are public and which ignored, if it has a column that says."""
    if plan.usage is None or table.source not in plan.usage.link:
        return None
    codes, cells = labels.coded(table.labels(plan.usage.link[table.source]))
    meanings = np.array([plan.usage.meanings[cell.lower()] for cell in cells])
    return Usage((meanings == "public")[codes], (meanings == "ignored")[codes])


def find_public_rows(aligned: Alignment, models: list[Table]) -> None:
    """Also marks the ignored rows as left out."""
    plan, first = aligned.plan, aligned.first
    sides = [SidePlan(table, tuple(plan.key.naming(table)) if table is first else ()) for table in models]
    matches = [(side, aligned.matches[side.table]) for side in (*sides, *plan.sides)]
    if plan.listed:
        matches.append((plan.listed, aligned.match_side(plan.listed)))
    found: list[tuple[Mask, Table]] = []
    for side, match in matches:
        if usage := usages(plan, side.table):
            aligned.left_out |= aligned.on_baseline(match.places, usage.ignored)
            aligned.spared += [(side, usage.ignored)] if side.ids else []
            found.append((aligned.on_baseline(match.places, usage.public), side.table))
    if plan.listed:
        match = matches[-1][1]
        _check_listed(aligned, models, plan.listed, match)
        found = [each for each in found if each[1] is plan.listed.table]
        aligned.public = np.ones(len(first), bool) if match.places is None else match.places >= 0
    for public, table in found[1:]:
        lines = (aligned.matches[each].places for each in (found[0][1], table))
        unpaired = np.concatenate([aligned.lacking(places) for places in lines])
        if np.delete((public != found[0][0]) & ~aligned.left_out, unpaired).any():
            raise InputError(
                f"{found[0][1].label} and {table.label} disagree on which rows are public.",
                "Give the list with --public-ids FILE.",
            )
    if found:
        aligned.public, aligned.has_usage = found[0][0], True


def _check_listed(aligned: Alignment, models: list[Table], listed: SidePlan, match: Match) -> None:
    table, extra, plan = listed.table, match.extra, aligned.plan
    if usage := usages(plan, table):
        extra = extra[~usage.ignored[extra]]
        if listed.ids and len(table.index(listed.ids).repeated):
            raise mismatch.repeated_ids(table, listed.ids, plan)
    if len(extra) and (len(aligned.first) < len(aligned.first.store) or plan.drop_incomplete):
        # The files do have an id that --where took out, or that only the baseline lacks.
        ids = table.take(extra).key(listed.ids)
        absent = np.ones(len(extra), bool)
        for other in models if plan.key.row else models[:1]:
            absent &= Table(other.store).index(plan.key.naming(other)).find(ids) < 0
        extra = extra[absent]
    if len(extra):
        raise InputError(
            f"{table.label} lists {table.name_lines(listed.ids, extra, plan.unit)}, which "
            f"{aligned.first.label} does not have.",
            "List only ids that the files have. A header must be the name of an id column, such as id.",
        )
