"""Columns that describe the unit itself must say the same in every input."""

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare._util.text import flag, listing, shortened
from cvcompare.errors import InputError
from cvcompare.pair.alignment import Alignment
from cvcompare.plan.plans import Link, MetricPlan, Plan
from cvcompare.table import Column, Holds, Table, labels


def check_agreement(plan: Plan, measure: MetricPlan, aligned: Alignment) -> None:
    """Refuse inputs that disagree on the target, on a further id, or on a column such as a hash."""
    for link in plan.other_ids:
        _check_other_ids(aligned, link)
    targets = [target.link for target in measure.targets]
    for link in targets:
        fix = "The models must be scored on the same rows. If the order differs, save an id column in each."
        own = link.get(aligned.first.source)
        if own and any(side.table.source in link for side in plan.sides):
            fix += f" If {own.name} holds predictions, pass {flag('--role', own.name, 'prediction')}."
        require_same(aligned, link, "The target", fix)
    for link in plan.must_agree:
        column = next(iter(link.values()))
        if not any(column in target.values() for target in targets) and link not in plan.key.row:
            unused = flag("--role", column.name, "unused")
            where = "" if plan.key.row else " If the order differs, save an id column in each."
            require_same(
                aligned,
                link,
                column.name,
                f"The models must be scored on the same data.{where} If the column may differ, pass "
                f"{unused}.",
            )


def require_same(aligned: Alignment, link: Link, what: str, fix: str) -> None:
    """Refuse inputs that differ in this column for any paired unit."""
    holders = list(aligned.holders(link))
    for table, (column,) in holders[1:]:
        first, (own,) = holders[0]
        if len(places := _differing(first, own, table, column)):
            cells = (
                shortened(each.cells(c, places[:1])[0], 30) or "nothing"
                for each, c in ((first, own), (table, column))
            )
            raise InputError(
                f"{what} differs between {first.label} and {table.label} for {aligned.name_units(places)}: "
                f"{listing(cells)}.",
                fix,
            )


def _differing(first: Table, ours: Column, second: Table, theirs: Column) -> Ints:
    if Holds.FRACTIONS in (first.holds(ours), second.holds(theirs)):
        x, y = first.numbers(ours), second.numbers(theirs)
        if np.array_equal(x, y):
            return np.empty(0, np.intp)
        return np.flatnonzero(~np.isclose(x, y, rtol=1e-6, atol=0, equal_nan=True))  # One may be float32.
    a, b = first.labels(ours), second.labels(theirs)
    if labels.same([a], [b]):
        return np.empty(0, np.intp)
    places = np.flatnonzero(~labels.equal(a, b))
    if first.count_distinct(ours) <= 2:  # One may write true and false for 1 and 0.
        spelled = [
            np.array(list(map(labels.canonical, names)))[codes] for codes, names in map(labels.coded, (a, b))
        ]
        return np.flatnonzero(spelled[0] != spelled[1])
    return places


def _check_other_ids(aligned: Alignment, link: Link) -> None:
    (first, ours), *others = aligned.holders(link)
    for table, theirs in others:
        match = first.match(ours, table, theirs)
        if match.places is None:
            continue
        is_reordered = not len(match.extra) and not len(match.repeated)
        may_be_index = not aligned.plan.key.row and ours[0].place == 0
        is_another_index = may_be_index and first.holds(ours[0]) is Holds.WHOLE_NUMBERS
        if is_reordered or is_another_index:
            raise InputError(
                f"{first.label} and {table.label} pair differently by {ours[0].name} than by "
                f"{listing(c.name for c in aligned.plan.key.of(first)) or 'position'}.",
                f"Name the column to pair on, as in {flag('--id', ours[0].name)}.",
            )
