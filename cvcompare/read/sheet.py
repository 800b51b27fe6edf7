"""A DataFrame whose columns each have a kind, and the plan that records what was made of them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from cvcompare._util.arrays import Floats, Ints, lines_by_code
from cvcompare._util.text import listing, plain
from cvcompare.errors import InputError
from cvcompare.findings import Finding
from cvcompare.options import Role
from cvcompare.read import cells
from cvcompare.read.cells import Holds
from cvcompare.read.files.numbers import is_missing
from cvcompare.read.ids import Ids
from cvcompare.read.vocabulary import Kind
from cvcompare.sources import Source

Flags = dict[Role | None, str]  # Each role that a flag gives a column, with that flag. None is --column.
ARRAY = "an array"  # The layout of what Python passes in place of a column's name.


def is_nameless(column: str) -> bool:
    """A column with no name is called by its place, as `column 1`."""
    return bool(re.fullmatch(r"column \d+", column))


def unique[Outcome](items: Iterable[Outcome]) -> list[Outcome]:
    return list(dict.fromkeys(items))


def without[Outcome](items: Iterable[Outcome], unwanted: Iterable[Outcome]) -> list[Outcome]:
    """The items, in order and each once, less the unwanted ones."""
    skipped = set(unwanted)
    return [item for item in dict.fromkeys(items) if item not in skipped]


def among[Outcome](items: Iterable[Outcome], wanted: Iterable[Outcome]) -> list[Outcome]:
    """The items, in order, that are also wanted."""
    return list(filter(set(wanted).__contains__, items))


def only[Outcome](by_column: Mapping[str, Outcome], columns: Iterable[str]) -> dict[str, Outcome]:
    """The entries for those of the columns that have one."""
    return {column: by_column[column] for column in among(columns, by_column)}


def alike(columns: Iterable[str], key: Callable[[str], object], wanted: Iterable[object]) -> list[str]:
    """The columns whose `key`, such as their metric, is among the wanted ones."""
    known = set(wanted)
    return [column for column in columns if key(column) in known]


def find(columns: Iterable[str], name: str) -> str | None:
    """The column of that name, spelled exactly or else with other capitals and separators."""
    columns = list(columns)
    for spelling in (str, str.casefold, plain):
        wanted = spelling(name.strip())
        if wanted and wanted in (spelled := list(map(spelling, columns))):
            return columns[spelled.index(wanted)]
    return None


@dataclass(eq=False)
class Plan:
    """What was made of one input. All the sheets of its lines share it, and --explain shows it."""

    sources: list[Source]  # Several, where files share a name.
    dialect: str
    head: dict[str, list[str]]  # Every column as it was saved, with its first cells.
    has_header: bool = True
    separator: str = ""  # Of delimited text.
    kinds: dict[str, Kind] = field(default_factory=dict)  # By name, before the cells were read.
    typed_text: set[str] = field(default_factory=set)  # Stored as text, in a format that has numbers.
    percents: set[str] = field(default_factory=set)  # Written with percent signs.
    flagged: set[str] = field(default_factory=set)
    twins: set[str] = field(default_factory=set)  # Names that head several columns.

    roles: dict[str, tuple[Role, str]] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # Where the cells corrected a kind.
    made_from: dict[str, list[str]] = field(default_factory=dict)  # For the columns of a melted table.
    layout: str | None = None
    file_column: str = ""  # Where several files are read as one, it names each line's.
    bare_role: Role | None = None  # Where the models are columns that no name marks: their role.
    submitted: list[str] = field(default_factory=list)  # Predictions that are named after the target.

    key: list[str] = field(default_factory=list)  # What the lines pair on. With none, it is their position.
    ids: list[str] = field(default_factory=list)  # What names a row, which may have several lines.
    numbered: bool = False  # Lines with the same key pair in the order that they come.

    findings: dict[str, Finding] = field(default_factory=dict)  # Those that --allow let pass.
    summaries: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Notes, which the report names.
    doubtful: list[str] = field(default_factory=list)  # Those of them that could be data.
    commented: list[str] = field(default_factory=list)  # First cells of data that start as comments do.

    @property
    def stem(self) -> str:
        """The name that the input lends to its model."""
        return self.sources[0].name or ""

    def of_kind(self, *kinds: Kind) -> list[str]:
        """By their names, whether they were loaded or not."""
        return [column for column, kind in self.kinds.items() if kind in kinds]


@dataclass(eq=False)
class Sheet:
    """An input, or some of its lines. The frame's index is each line's place in the input."""

    label: str
    frame: pd.DataFrame
    kinds: dict[str, Kind]  # Of the frame's columns.
    flags: dict[str, Flags]
    plan: Plan
    is_alone: bool = False  # No other input holds a model.
    unfiltered: Sheet | None = None  # Before --where.
    _known: dict[object, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, column: str) -> pd.Series:
        return self.remembered(("column", column), lambda: self.frame[column])

    def remembered[Outcome](self, what: object, compute: Callable[[], Outcome]) -> Outcome:
        if what not in self._known:
            self._known[what] = compute()
        found: Outcome = self._known[what]
        return found

    # The columns

    @property
    def columns(self) -> list[str]:
        return list(self.kinds)

    @property
    def free(self) -> list[str]:
        """The columns that could hold scores or predictions."""
        return self.of_kind(Kind.FREE)

    @property
    def is_wide(self) -> bool:
        """Whether its models must be its columns."""
        return self.is_alone and Kind.MODEL not in self.kinds.values() and not self.plan.file_column

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [column for column, kind in self.kinds.items() if kind in kinds]

    def flagged(self, *roles: Role | None) -> list[str]:
        return [column for column, asked in self.flags.items() if not asked.keys().isdisjoint(roles)]

    def having(self, test: Callable[..., object], columns: Iterable[str], *more: object) -> list[str]:
        """Those of the columns for which `test(sheet, column, *more)` holds."""
        return [column for column in columns if test(self, column, *more)]

    def find(self, name: str) -> str | None:
        return name if name in self.kinds else find(self.kinds, name)

    def set_kind(self, columns: Iterable[str], kind: Kind, reason: str = "") -> None:
        for column in columns:
            self.kinds[column] = kind
            self.plan.reasons[column] = reason or kind.value

    def assign(self, columns: Iterable[str], role: Role, reason: str = "") -> None:
        """Record what these columns are used for. Each keeps the first role that it is given."""
        for column in columns:
            if column in self.plan.twins and role is not Role.UNUSED:
                raise InputError(
                    f"{self.label} has more than one column named {column}.", "Give each a name of its own."
                )
            asked = self.flags.get(column, {})
            flag = asked.get(role) or asked.get(None)
            why = f"{flag} names it" if flag else self.plan.reasons.get(column, reason)
            for saved in self.as_saved(column):
                self.plan.roles.setdefault(saved, (role, why))

    def as_saved(self, column: str) -> list[str]:
        """The columns of the input that this one was made from."""
        return self.plan.made_from.get(column) or [column]

    def role(self, column: str) -> Role:
        return self.plan.roles.get(self.as_saved(column)[0], (Role.UNUSED,))[0]

    def with_role(self, *roles: Role) -> list[str]:
        return [column for column in self.kinds if self.role(column) in roles]

    def spare(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds that have no role, and that no flag names."""
        columns = without(self.of_kind(*kinds), self.flags)
        return [column for column in columns if self.as_saved(column)[0] not in self.plan.roles]

    # The cells

    def holds(self, column: str) -> Holds:
        return self.remembered(("holds", column), lambda: cells.holds(self[column]))

    def is_string(self, column: str) -> bool:
        """Whether it is stored as text. It may still hold numbers, with a word among them."""
        return cells.is_string(self[column])

    def is_text(self, column: str) -> bool:
        return self.holds(column) is Holds.TEXT

    def is_whole(self, column: str) -> bool:
        return self.holds(column) is Holds.WHOLE_NUMBERS

    def has_fractions(self, column: str) -> bool:
        return self.holds(column) is Holds.FRACTIONS

    def numbers(self, column: str) -> Floats:
        """With NaN for each cell that is no number."""
        return self.remembered(("numbers", column), lambda: cells.as_numbers(self[column]))

    def cells_or_gaps(self, name: str) -> Any:
        """The storage of the column of that name, or gaps where there is none."""
        column = self.find(name)
        return cells.as_array(self[column]) if column else np.full(len(self), np.nan)

    def first_cells(self, column: str, count: int = 20) -> list[str]:
        head = self.remembered(("head", column), lambda: cells.as_strings(self[column].iloc[: cells.GLANCE]))
        return head[:count]

    def holds_only(self, column: str, pattern: re.Pattern[str]) -> bool:
        """Whether it is words, and each that is not missing fits the pattern."""
        if not cells.is_string(self[column]) or not any(map(pattern.fullmatch, self.first_cells(column))):
            return False
        return all(pattern.fullmatch(cell) or is_missing(cell) for cell in self.distinct(column))

    def _factorized(self, column: str) -> tuple[Ints, pd.Series]:
        def factorize() -> tuple[Ints, pd.Series]:
            codes, labels = cells.as_labels(self[column]).factorize()
            return codes.astype(np.int32), pd.Series(labels)

        return self.remembered(("codes", column), factorize)

    def labels(self, column: str) -> pd.Series:
        """Its distinct labels, in the order of their codes."""
        return self._factorized(column)[1]

    def codes(self, *columns: str) -> Ints:
        """Numbers the values of these columns, in the order that they first come."""
        if len(columns) < 2:
            return self._factorized(*columns)[0] if columns else np.zeros(len(self), np.int32)
        *others, last = columns

        def combine() -> Ints:
            pairs = self.codes(*others).astype(np.int64) * self.count(last) + self.codes(last)
            return np.asarray(pd.factorize(pairs)[0])

        return self.remembered(columns, combine)

    def count(self, *columns: str) -> int:
        """How many different values these columns have between them."""
        return (
            len(self._factorized(*columns)[1]) if len(columns) == 1 else int(self.codes(*columns).max()) + 1
        )

    def distinct(self, *columns: str) -> list[str]:
        """The values of these columns, in the order that they first come."""
        if len(columns) == 1:
            return cells.as_strings(self._factorized(*columns)[1])
        highest = np.maximum.accumulate(self.codes(*columns))
        return self.ids(columns).names(np.searchsorted(highest, np.arange(highest[-1] + 1)))

    def varies(self, column: str) -> bool:
        return len(set(self.first_cells(column, cells.GLANCE))) > 1 or self.count(column) > 1

    def ids(self, columns: Sequence[str], *, numbered: bool = False) -> Ids:
        """With `numbered`, a further part counts the lines that share the rest."""

        def build() -> Ids:
            parts = list(map(self.__getitem__, columns))
            if numbered:
                codes = pd.Series(self.codes(*columns))
                parts.append(codes.groupby(codes).cumcount())
            return Ids(parts)

        return self.remembered(("ids", *columns, numbered), build)

    def key(self) -> Ids:
        """What its lines pair on."""
        return self.ids(self.plan.key, numbered=self.plan.numbered)

    def identified_by(self, *columns: str) -> bool:
        """Whether there are columns, and no two lines are the same in them."""
        return bool(columns) and self.ids(columns).are_unique

    def counts_lines(self, column: str, fewest: int = 3) -> bool:
        """Whether it holds each number from 0 or 1 once, in any order."""
        if not self.is_whole(column) or len(self) < fewest:
            return False
        values = self.numbers(column)
        return values.min() in (0, 1) and np.ptp(values) == len(self) - 1 and self.identified_by(column)

    # The lines

    def take(self, lines: Ints, label: str | None = None) -> Sheet:
        """Lines in a row are not copied. For others iloc would take three times the memory."""
        if np.any(lines[:1] >= 0) and cells.rises_by_one(lines):
            frame = self.frame.iloc[lines[0] : lines[-1] + 1]
        else:
            index = self.frame.index
            index = pd.Index(lines, copy=False) if pd.RangeIndex(len(self)).identical(index) else index[lines]
            frame = pd.DataFrame(
                {name: cells.taken(self[name], lines) for name in self.kinds}, index, copy=False
            )
        return replace(self, frame=frame, label=label or self.label)

    def drop(self, lines: Ints | Sequence[int]) -> Sheet:
        """Without some lines that were no data."""
        if not len(lines):
            return self
        kept = self.take(np.delete(np.arange(len(self)), lines)).frame
        return replace(self, frame=kept.assign(**{c: cells.tightened(kept[c]) for c in self.columns[:10]}))

    def parts(self, *columns: str) -> dict[str, Ints]:
        """The lines of each value of these columns, in the order that the values first come."""

        def cut() -> dict[str, Ints]:
            names = self.distinct(*columns) if columns else [""]
            return dict(zip(names, lines_by_code(self.codes(*columns), len(names)), strict=True))

        return self.remembered(("parts", *columns), cut)

    def name_lines(self, key: Sequence[str], lines: Ints, unit: str) -> str:
        """Such as "split 3", "ids k2 and k7" or, with no key, "data line 4"."""
        names = self.ids(key).names(lines[:5]) if key else map(str, self.frame.index[lines[:5]] + 1)
        noun = unit.replace("row", "id") if key else "data line"
        return f"{noun}{'s' * (len(lines) > 1)} {listing(names, total=len(lines))}"


def holders(sheets: Iterable[Sheet], name: str) -> list[tuple[Sheet, str]]:
    """Each sheet that has a column of this name, with its own spelling of it. An array overrules them."""
    found = [(sheet, column) for sheet in sheets if (column := sheet.find(name))]
    return [pair for pair in found if pair[0].plan.layout == ARRAY] or found


def named_in(sheets: Iterable[Sheet], columns_of: Callable[[Sheet], Iterable[str]]) -> list[str]:
    """These columns of all the sheets, each name once and as it is first spelled."""
    names: dict[str, str] = {}
    for column in chain.from_iterable(map(columns_of, sheets)):
        names.setdefault(plain(column) or column, column)
    return list(names.values())
