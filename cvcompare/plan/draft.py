"""The plan of one input while it is being made. Rules give its columns roles, each with a reason."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from cvcompare._util.text import listing
from cvcompare.data import ColumnRole, InputReading
from cvcompare.errors import InputError
from cvcompare.options import Role
from cvcompare.plan.names import plain
from cvcompare.plan.vocabulary import Kind
from cvcompare.sources import Source
from cvcompare.table import Column, Holds, Table
from cvcompare.table.numbers import is_missing

_LIKELY_ROLES = {
    Kind.ID: Role.ID,
    Kind.FOLD: Role.SPLIT,
    Kind.REPEAT: Role.SPLIT,
    Kind.MODEL: Role.MODEL,
    Kind.METRIC: Role.METRIC,
    Kind.TARGET: Role.TARGET,
}


@dataclass(eq=False)
class Draft:
    sources: list[Source]  # Several where files share a name.
    table: Table  # The lines of data that are kept.
    is_alone: bool = False  # No other input holds a model.
    kinds: dict[Column, Kind] = field(default_factory=dict)
    flags: dict[Column, dict[Role | None, str]] = field(default_factory=dict)  # The flag that asks each role.
    roles: dict[Column, tuple[Role, str]] = field(default_factory=dict)
    reasons: dict[Column, str] = field(default_factory=dict)  # Where the cells corrected a kind.
    bare_role: Role | None = None  # Where the models are columns that no name marks: their role.
    layout: str | None = None
    key: list[Column] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Notes, which are named in the report.
    doubtful: list[str] = field(default_factory=list)  # Those of them that could be data.
    commented: list[str] = field(default_factory=list)  # First cells of data that start as comments do.
    unfiltered: Table | None = None  # Before --where.
    submitted: list[Column] = field(default_factory=list)  # Predictions that are named after the target.
    # Where the splits were across: the table as it was saved, and what each column here was made from.
    saved: "Draft | None" = None
    made_from: dict[Column, list[Column]] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.table.label

    @property
    def columns(self) -> list[Column]:
        return self.table.columns

    @property
    def part_column(self) -> Column | None:
        """Where several files are read as one, the column that names each line's file."""
        return self.columns[-1] if len(self.sources) > 1 and not self.saved else None

    @property
    def free(self) -> list[Column]:
        """The columns that could hold scores or predictions."""
        return self.of_kind(Kind.FREE)

    @property
    def is_wide(self) -> bool:
        """Whether its models must be its columns."""
        return self.is_alone and not self.of_kind(Kind.MODEL) and len(self.sources) == 1

    def of_kind(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.columns if self.kinds[column] in kinds]

    def flagged(self, *roles: Role | None) -> list[Column]:
        return [column for column, asked in self.flags.items() if not asked.keys().isdisjoint(roles)]

    def holds(self, column: Column) -> Holds:
        return self.table.holds(column)

    def is_text(self, column: Column) -> bool:
        return self.holds(column) is Holds.TEXT

    def holds_only(self, column: Column, *patterns: re.Pattern[str]) -> bool:
        """Whether every cell that is not missing fits one of the patterns, and some do."""

        def fits(cell: str) -> bool:
            return any(pattern.fullmatch(cell) for pattern in patterns)

        if not any(map(fits, column.head[:20])):
            return False
        return all(fits(cell) or is_missing(cell) for cell in self.table.distinct(column))

    def assign(self, columns: Iterable[Column], role: Role, reason: str = "") -> None:
        """A column keeps the first role that it is given. A flag or a correction is its own reason."""
        for column in columns:
            asked = self.flags.get(column, {})
            by = asked.get(role) or (asked.get(None) if role in (Role.VALUE, Role.PREDICTION) else None)
            self.roles.setdefault(
                column, (role, f"{by} names it" if by else self.reasons.get(column, reason))
            )

    def note_summaries(self, names: Iterable[str]) -> None:
        """The report names each skipped summary once."""
        self.summaries = list(dict.fromkeys([*self.summaries, *names]))

    def role_of(self, column: Column) -> tuple[Role, str]:
        kind = self.kinds.get(column, Kind.FREE)
        return self.roles.get(column) or (Role.UNUSED, self.reasons.get(column, kind.value))

    def as_saved(self) -> "Draft":
        """With the columns that the user saved, each in the role of the one that was made from it."""
        if self.saved is None:
            return self
        made = {old: self.roles[new] for new in self.roles for old in self.made_from[new]}
        return replace(self.saved, roles=self.saved.roles | made)

    def readings(self, *, refused: bool) -> list[InputReading]:
        """One for each file."""
        shown, key, columns = self.as_saved(), tuple(column.name for column in self.key), []
        for column in shown.columns:
            # The usual reasons for being unused would be claims that no rule has made.
            is_waiting = refused and column not in shown.roles
            role = _unconfirmed(shown.kinds.get(column, Kind.FREE)) if is_waiting else shown.role_of(column)
            columns.append(ColumnRole(column.name, *role))
        dialect = shown.table.source.description
        return [InputReading(each.label, self.layout, dialect, key, tuple(columns)) for each in self.sources]


def _unconfirmed(kind: Kind) -> tuple[Role, str]:
    if kind in _LIKELY_ROLES:
        return _LIKELY_ROLES[kind], "so it seems, but the input was refused before this was settled"
    return Role.UNUSED, "it had no role yet when the input was refused"


def names_of(columns: Iterable[Column]) -> str:
    """For messages."""
    return listing((column.name for column in columns), 12)


def find(columns: Sequence[Column], name: str, label: str) -> Column | None:
    """The column of that name, spelled exactly or else in another letter case."""
    for spelling in (str, str.casefold, plain):
        wanted = spelling(name.strip())
        found = [column for column in columns if spelling(column.name) == wanted != ""]
        if len(found) > 1:
            raise repeated_name(label, name)
        if found:
            return found[0]
    return None


def repeated_name(label: str, name: str) -> InputError:
    return InputError(f"{label} has more than one column named {name}.", "Give each a name of its own.")


def no_such_column(flag: str, name: str, drafts: Sequence[Draft]) -> InputError:
    labels = listing(dict.fromkeys(draft.label for draft in drafts), 3)
    names = dict.fromkeys(column.name for draft in drafts for column in draft.columns)
    return InputError(
        f"{flag} names the column {name!r}, which is not in {labels}.",
        f"The columns are {listing(names, 12)}.",
    )
