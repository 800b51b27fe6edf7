"""The columns that all the models' inputs have, under the names that the baseline gives them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cvcompare.read.sheet import Sheet, find, without
from cvcompare.read.vocabulary import Kind


@dataclass(frozen=True)
class Key:
    """With no columns, the lines pair by position."""

    row: Sequence[str] = ()  # What names a row or a split.
    within: Sequence[str] = ()  # What tells the lines of one row apart.
    numbered: bool = False  # Lines that are alike in all of these pair in the order that they come.


@dataclass
class Shared:
    sheets: list[Sheet]  # The lines of one model from each input, the baseline's first.
    segments: list[str]  # Within these, the ids may start again.
    _others: dict[str, Sequence[str]] = field(default_factory=dict)  # Where the inputs' names differ.

    @property
    def baseline(self) -> Sheet:
        return self.sheets[0]

    def of_kind(self, *kinds: Kind) -> list[str]:
        """Those that every input has: by name, or because each has just one."""
        first, *others = (sheet.of_kind(*kinds) for sheet in self.sheets)
        found = [column for column in first if all(find(own, column) for own in others)]
        if not found and set(map(len, [first, *others])) == {1}:
            found = self.join([first, *others])
        return without(found, self.segments)

    def varying(self, *kinds: Kind) -> list[str]:
        found = self.of_kind(*kinds)
        return found if len(self.baseline) == 1 else list(filter(self.baseline.varies, found))

    def join(self, columns: Sequence[Sequence[str]]) -> list[str]:
        """Take these columns of each input for the same ones, in order, whatever they are called."""
        self._others |= zip(columns[0], zip(*columns, strict=True), strict=True)
        return list(columns[0])

    def spelled(self, columns: Sequence[str], place: int) -> list[str]:
        """The baseline's columns, as the input at this place calls them."""
        sheet = self.sheets[place]
        return [self._others[c][place] if c in self._others else sheet.find(c) or c for c in columns]

    def record(self, key: Key) -> None:
        """Write the key into each input's plan."""
        for place, sheet in enumerate(self.sheets):
            sheet.plan.ids = self.spelled(key.row, place)
            sheet.plan.key = self.spelled([*key.row, *key.within], place)
            sheet.plan.numbered = key.numbered
