"""The inputs with their lines in one order, which is the baseline's."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.text import listing, shortened
from cvcompare.errors import Choice, InputError
from cvcompare.options import Role
from cvcompare.read import cells
from cvcompare.read.sheet import Sheet, holders


@dataclass(frozen=True, eq=False)
class Paired:
    sheets: dict[Sheet, Sheet]  # Each run, then the truth and the arrays: as read, and as paired.
    unit: str
    incomplete: Mask  # The units that some input has no line for. What it holds there means nothing.
    public: Mask | None = None
    has_usage: bool = False
    by_position: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # By model, for each of its runs: the lines that --fill gave a value.
    filled: dict[str, list[Mask]] = field(default_factory=dict)

    @property
    def baseline(self) -> Sheet:
        return next(iter(self.sheets.values()))

    @property
    def every(self) -> list[Sheet]:
        return list(self.sheets.values())

    def lines_of(self, runs: Iterable[Sheet]) -> list[Sheet]:
        return list(map(self.sheets.__getitem__, runs))

    def holders(self, name: str) -> list[tuple[Sheet, str]]:
        return holders(self.every, name)

    def assign(self, name: str, role: Role, reason: str = "") -> None:
        """Record what the column of this name is used for, in each input that has it."""
        for sheet, column in holders(self.sheets, name):
            sheet.assign([column], role, reason)

    def name_units(self, units: Ints) -> str:
        plan = self.baseline.plan
        return self.baseline.name_lines(plan.key or plan.ids, units, self.unit)

    def take(self, units: Ints) -> Paired:
        sheets = {read: paired.take(units) for read, paired in self.sheets.items()}
        public = None if self.public is None else self.public[units]
        return replace(self, sheets=sheets, incomplete=self.incomplete[units], public=public)

    def require_same(
        self, found: list[tuple[Sheet, str]], what: str, fix: str, choices: Iterable[Choice] = ()
    ) -> None:
        """Refuse inputs that differ in these columns for any unit."""
        for sheet, column in found[1:]:
            first, own = found[0]
            if len(units := differing(first, own, sheet, column)):
                seen = (
                    shortened(cells.shown(first[own], units), 30),
                    shortened(cells.shown(sheet[column], units), 30),
                )
                raise InputError(
                    f"{what} differs between {first.label} and {sheet.label} for {self.name_units(units)}: "
                    f"{listing(seen)}.",
                    fix,
                    list(choices),
                )


def differing(first: Sheet, ours: str, second: Sheet, theirs: str) -> Ints:
    if first.has_fractions(ours) or second.has_fractions(theirs):
        x, y = first.numbers(ours), second.numbers(theirs)
        if np.array_equal(x, y):
            return np.empty(0, np.intp)
        return np.flatnonzero(~np.isclose(x, y, rtol=1e-6, atol=0, equal_nan=True))  # One may be float32.
    units = np.flatnonzero(~cells.equal(first[ours], second[theirs]))
    # One may write true and false for 1 and 0.
    return units.compress(
        cells.as_classes(first[ours].iloc[units]) != cells.as_classes(second[theirs].iloc[units])
    )
