"""The role of each column of a table: from the flags, else from its name and its first cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells.numbers import is_missing, looks_numeric
from cvcompare.read.files.table import Table
from cvcompare.read.options import Options
from cvcompare.read.vocabulary import Name, Role
from cvcompare.text import listing

KEY_ROLES = (Role.FOLD, Role.REPEAT, Role.SEED, Role.ID, Role.LOOSE_ID, Role.INDEX)
SPARE_ROLES = (Role.OTHER, Role.CONTEXT, Role.SETTING, Role.IGNORED)  # Any may hold ids after all.
_LABELLING = (
    Role.FOLD,
    Role.REPEAT,
    Role.SEED,
    Role.MODEL,
    Role.METRIC,
    Role.USAGE,
    Role.SIZE,
    Role.LOOSE_ID,
)
_WHOLE = re.compile(r"-?\d+(\.0+)?|\d(\.\d*[1-9])?0*[eE]\+\d+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
_SHOWN = 40  # Cells enough to tell what kind a column is.


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    header: str
    cells: list[str]
    role: Role = Role.OTHER
    flagged: bool = False  # A flag gave it its role.
    reads_as: str | None = None  # The name that says what it holds, where its own does not.

    @property
    def name(self) -> str:
        return self.header or f"column {self.place + 1}"

    @property
    def parsed(self) -> Name:
        return vocabulary.parse(self.reads_as or self.header)

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if not is_missing(cell)]

    @cached_property
    def is_text(self) -> bool:
        """One number is enough to make a column numeric, so that a model's failures are not passed over."""
        return bool(self.filled) and not any(map(looks_numeric, self.filled))

    @cached_property
    def is_whole(self) -> bool:
        return bool(self.filled) and all(map(_is_whole, self.filled))

    @cached_property
    def is_fractional(self) -> bool:
        shown = self.filled[:_SHOWN]
        return all(map(looks_numeric, shown)) and any(
            re.search(r"[.,]\d", c) and not _is_whole(c) for c in shown
        )

    @property
    def is_distinct(self) -> bool:
        return len(set(self.cells)) == len(self.cells) > 1

    @property
    def counts_up(self) -> bool:
        return (
            self.is_whole
            and self.is_distinct
            and all(float(b) - float(a) == 1 for a, b in pairwise(self.filled))
        )

    def all_match(self, pattern: re.Pattern[str]) -> bool:
        return bool(self.filled) and all(pattern.fullmatch(cell) for cell in self.filled)


def _is_whole(cell: str) -> bool:
    return bool(_WHOLE.fullmatch(cell)) and ("e" not in cell.lower() or float(cell).is_integer())


def with_role(columns: Iterable[Column], *roles: Role) -> list[Column]:
    return [column for column in columns if column.role in roles]


def names_of(columns: Iterable[Column]) -> str:
    return listing((column.name for column in columns), 12)


def find(columns: Sequence[Column], name: str, label: str) -> Column | None:
    """The column of that name, spelled exactly or else in another letter case."""
    for spelling in (str, str.casefold, vocabulary.plain):
        found = [column for column in columns if spelling(column.name) == spelling(name.strip()) != ""]
        if len(found) > 1:
            raise repeated_name(label, name)
        if found:
            return found[0]
    return None


def repeated_name(label: str, name: str) -> InputError:
    return InputError(f"{label} has more than one column named {name}.", "Give each a name of its own.")


def no_such_column(flag: str, name: str, label: str, columns: Iterable[Column]) -> InputError:
    return InputError(
        f"{flag} names the column {name!r}, which {label} does not have.",
        f"The columns are {names_of(columns)}.",
    )


def columns_of(table: Table, options: Options) -> list[Column]:
    # A closing "Mean" line must not make its column look like text.
    leading = zip(*table.head[:2], strict=True)
    lines = [at for at, cells in enumerate(leading) if not any(map(_is_summary, cells))]
    head = (
        table.head if len(lines) in (0, len(table.head[0])) else [[c[at] for at in lines] for c in table.head]
    )
    columns = [
        Column(place, name, cells) for place, (name, cells) in enumerate(zip(table.names, head, strict=True))
    ]
    flagged = _flagged(columns, table.label, options)
    first = next((column for column in columns if column.header or any(column.cells)), None)
    columns = [
        replace(c, role=flagged[c], flagged=True)
        if c in flagged
        else replace(c, role=_role(c, c is first, table))
        for c in columns
    ]
    has_row_ids = not options.per_split and any(c.is_distinct for c in with_role(columns, Role.ID))
    for place, column in enumerate(columns):
        # As in `id,y,baseline,model`: a column that names models would repeat the ids, or not vary.
        if (
            has_row_ids
            and column.role is Role.MODEL
            and not (column.flagged or column.is_text)
            and len(set(column.cells)) > 1
        ):
            columns[place] = replace(column, role=Role.OTHER)
    return _with_unnamed_ids(columns, table)


def _is_summary(cell: str) -> bool:
    return len(cell) < 40 and not cell[:1].isdigit() and vocabulary.is_summary(cell)


def _flagged(columns: list[Column], label: str, options: Options) -> dict[Column, Role]:
    roles: dict[Column, Role] = {}
    for name in (options.group, *(name for name, _ in options.where)):
        column = None if name is None else find(columns, name, label)
        if column and vocabulary.role_of(column.header) in (Role.OTHER, Role.IGNORED, Role.SIZE):
            roles[column] = Role.CONTEXT
    for column in columns:
        if column.header in options.picks and not (column.is_text and options.per_split):
            roles[column] = Role.OTHER
    flags = {
        Role.OTHER: options.column,
        Role.TARGET: [options.target],
        Role.MODEL: [options.model_column],
        Role.ID: options.id,
    }
    for role, names in flags.items():
        roles |= {
            column: role for name in names if name is not None and (column := find(columns, name, label))
        }
    return roles


def _role(column: Column, is_first: bool, table: Table) -> Role:
    if not column.header and not any(column.cells) and len(table.names) > 1:
        return Role.IGNORED
    could_be_usage = column.is_text and vocabulary.plain(column.header) in vocabulary.USAGE_COLUMNS
    if could_be_usage and all(cell.lower() in vocabulary.USAGES for cell in column.filled):
        return Role.USAGE
    if not table.has_header:
        return Role.OTHER
    role = vocabulary.role_of(column.header)
    if role is Role.INDEX and not is_first and not column.header:
        return Role.CONTEXT if column.place == 1 and not column.is_fractional else Role.IGNORED
    is_time = "time" in column.header.lower() or "date" in column.header.lower()
    if role in _LABELLING and not is_time and column.is_fractional:
        return Role.OTHER  # As in `fold,baseline,model`, or the probability of the class No.
    if role in (Role.FOLD, Role.CONTEXT) and _marks_stages(column):
        return Role.STAGE
    if role is Role.ID and column.all_match(vocabulary.SPLIT_LABEL):
        return Role.REPEAT if column.cells[0].lower().startswith("rep") else Role.FOLD
    if role is Role.IGNORED and column.header.lower() == "time" and column.all_match(_DATE):
        return Role.LOOSE_ID
    if role is Role.INDEX and column.is_text and names_metrics(column):
        return Role.METRIC
    if role is Role.OTHER and vocabulary.plain(column.header) == "variable":  # What pandas' melt writes.
        return Role.METRIC if names_metrics(column) else Role.MODEL
    return role


def _marks_stages(column: Column) -> bool:
    stages = (vocabulary.TRAIN_STAGE, vocabulary.TEST_STAGE)
    return bool(column.filled) and all(
        any(stage.fullmatch(cell) for stage in stages) for cell in column.filled
    )


def names_metrics(column: Column) -> bool:
    names = [
        vocabulary.parse(cell) for cell in set(column.filled) if vocabulary.role_of(cell) is not Role.IGNORED
    ]
    return 2 * sum(bool(name.metric or name.generic) and not name.model for name in names) > len(names)


def _with_unnamed_ids(columns: list[Column], table: Table) -> list[Column]:
    """Find the columns that hold ids though their names do not say so."""
    used = [column for column in columns if column.role not in (Role.IGNORED, Role.INDEX)]
    guesses = {}
    if not table.has_header:
        if len(used) > 1 and not used[0].flagged and table.separator and _could_be_bare_id(used):
            guesses[used[0]] = Role.ID
    elif not with_role(columns, Role.ID):
        classes = {cell for target in with_role(columns, Role.TARGET) for cell in target.cells}
        has_values = any(c.parsed.metric or c.parsed.generic or c.parsed.prediction for c in used)
        for column in with_role(used, Role.OTHER, Role.CONTEXT, Role.SETTING):
            if column.flagged or (column.role is Role.OTHER and vocabulary.is_known(column.header)):
                continue
            leads = column is used[0] and len(used) > 1 and column.is_whole
            numbers_ids = leads and (
                has_values or column.role is not Role.OTHER or _numbers_lines(column, used)
            )
            could_name = column.role is not Role.SETTING or vocabulary.plain(column.header) == "name"
            if (
                column.is_distinct
                and could_name
                and ((column.is_text and classes.isdisjoint(column.cells)) or numbers_ids)
            ):
                guesses[column] = Role.LOOSE_ID
    return [replace(column, role=guesses[column]) if column in guesses else column for column in columns]


def _numbers_lines(column: Column, used: list[Column]) -> bool:
    # 80, 81, 82 may be scores. A count starts at 0 or 1, or is of years.
    counts = column.counts_up and not 1 < float(column.filled[0]) < 1000
    looks_like_ids = counts or (column.is_distinct and len(column.cells) >= 20)
    return looks_like_ids and not any(other.is_whole for other in with_role(used[1:], Role.OTHER))


def _could_be_bare_id(used: list[Column]) -> bool:
    first = used[0]
    return first.is_text or (first.is_whole and (len(used) == 2 or _numbers_lines(first, used)))
