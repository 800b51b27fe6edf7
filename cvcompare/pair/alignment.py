"""Where each input's lines fall among the baseline's, and which units will be left out."""

from collections.abc import Iterator

import numpy as np

from cvcompare._util.arrays import Ints, Mask
from cvcompare.errors import InputError
from cvcompare.pair import mismatch
from cvcompare.plan.plans import Link, Plan, SidePlan
from cvcompare.table import Column, Table
from cvcompare.table.index import Match

NOWHERE = np.empty(0, np.intp)


class Alignment:
    """Filled in by `align`. After that, `of` gives any input in the baseline's order."""

    def __init__(self, plan: Plan, first: Table) -> None:
        self.plan, self.first = plan, first
        self.matches: dict[Table, Match] = {}
        self.left_out: Mask = np.zeros(len(first), bool)  # Ignored rows, and those that --where took.
        self.incomplete: Mask = np.zeros(len(first), bool)
        self.spared: list[tuple[SidePlan, Mask]] = []  # The side lines that were left out.
        self.ordered: dict[Table, Table] = {}
        self.public: Mask | None = None
        self.has_usage = False
        self.by_position: list[str] = []
        self.dropped: list[str] = []
        self.remarks: list[str] = []

    @property
    def baseline(self) -> Table:
        return self.ordered[self.first]

    def of(self, table: Table) -> Table:
        return self.ordered[table]

    def holders(self, *links: Link) -> Iterator[tuple[Table, list[Column]]]:
        """Each input, in order, that has all these columns."""
        for table in self.ordered.values():
            if all(table.source in link for link in links):
                yield table, [link[table.source] for link in links]

    def name_units(self, places: Ints) -> str:
        """Of the units that are kept."""
        key = self.plan.key.of(self.baseline) or self.plan.key.shown
        return self.baseline.name_lines(key, places, self.plan.unit)

    def lacking(self, places: Ints | None) -> Ints:
        """The wanted units that have no line in the other input."""
        return NOWHERE if places is None else np.flatnonzero((places < 0) & ~self.left_out)

    def on_baseline(self, places: Ints | None, marks: Mask) -> Mask:
        """Marks on another input's lines, carried over to the baseline's."""
        return marks if places is None else marks[places] & (places >= 0)

    def match_by_position(self, table: Table) -> Match:
        if len(table) != len(self.first):
            raise mismatch.unequal_lengths(self.first, table, self.plan)
        return Match(None, NOWHERE, NOWHERE)

    def match_side(self, side: SidePlan) -> Match:
        if side.ids:
            return self.first.match(self.plan.key.naming(self.first), side.table, side.ids)
        own_order = (table for table, match in self.matches.items() if match.places is not None)
        if any(
            table.source is not self.first.source
            and self.plan.key.row
            and table.source in self.plan.key.row[0]
            for table in own_order
        ):
            raise InputError(
                f"{side.table.label} has no ids, and the models' files are in different orders.",
                "Save it with the same id column.",
            )
        match = self.match_by_position(side.table)
        if not side.is_array:
            self.by_position.append(f"{side.table.label} and {self.first.label}")
        return match
