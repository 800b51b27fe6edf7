"""Some lines of an input: all of them, one model's, or these in another file's order."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

import numpy as np

from cvcompare._util.arrays import Floats, Ints, lines_by_code, pieces
from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.table import labels
from cvcompare.table.index import Index, Match
from cvcompare.table.labels import Key, Labels, Text
from cvcompare.table.numbers import Numbers, count_numbers, has_fraction, is_missing, looks_numeric
from cvcompare.table.source import TableSource
from cvcompare.table.store import Column, Store

_NUMBER = r"^-?\d[\d.,]*$"
_GLANCE = 2000  # Lines enough to find most repeats without building an index.


class Holds(Enum):
    """What most of a column's cells are."""

    NOTHING = auto()
    WHOLE_NUMBERS = auto()
    FRACTIONS = auto()
    TEXT = auto()


class Table:
    def __init__(self, store: Store, lines: Ints | slice = slice(None), label: str | None = None) -> None:
        self.store = store
        self._lines = lines  # Their places in the whole input. A slice is its first lines, and costs no copy.
        self.label = label or store.source.label
        self._labels: dict[Column, Labels] = {}
        self._codes: dict[Column, tuple[Ints, Labels]] = {}
        self._parts: dict[tuple[Column, ...], list[tuple[str, Ints]]] = {}
        self._holds: dict[Column, Holds] = {}
        self._indexes: dict[tuple[Column | bool, ...], Index] = {}
        self._matches: dict[tuple[object, ...], Match] = {}

    def __len__(self) -> int:
        return len(range(len(self.store))[self._lines] if isinstance(self._lines, slice) else self._lines)

    @property
    def source(self) -> TableSource:
        return self.store.source

    @property
    def columns(self) -> list[Column]:
        return self.store.columns

    @property
    def places(self) -> Ints:
        """Of its lines, in the whole input."""
        return np.arange(len(self)) if isinstance(self._lines, slice) else self._lines

    def take(self, places: Ints | None, label: str | None = None) -> "Table":
        if places is None:
            return self
        lines = places if isinstance(self._lines, slice) else self._lines[places]
        return Table(self.store, lines, label or self.label)

    def without(self, places: Ints) -> "Table":
        """The other lines."""
        if not len(places):
            return self
        if isinstance(self._lines, slice) and places.min() == len(self) - len(places):
            return Table(self.store, slice(int(places.min())), self.label)
        is_kept = np.ones(len(self), bool)
        is_kept[places] = False
        return self.take(np.flatnonzero(is_kept))

    def parts(self, columns: Sequence[Column]) -> list[tuple[str, Ints]]:
        """Each distinct key, in the order that they first appear, with its lines."""
        if tuple(columns) not in self._parts:
            if len(columns) == 1:
                codes, names = self.codes(columns[0]), self.distinct(columns[0])
            else:
                codes, firsts = labels.numbered(self.key(columns))
                names = labels.named(self.key(columns), firsts)
            self._parts[tuple(columns)] = list(zip(names, lines_by_code(codes, len(names)), strict=True))
        return self._parts[tuple(columns)]

    def prefetch(self, columns: Iterable[Column]) -> None:
        """Read these columns in one pass. Their first cells say which form will be wanted."""
        wanted = {column: has_fraction(column.head) for column in columns if not self.store.has(column)}
        self.store.load([c for c in wanted if not wanted[c]], [c for c in wanted if wanted[c]])

    def labels(self, column: Column) -> Labels:
        if column not in self._labels:
            self._labels[column] = self._own_labels(self.store.labels(column))
        return self._labels[column]

    def _own_labels(self, stored: Text | Numbers) -> Labels:
        if not isinstance(stored, Numbers):
            # Without a line such as Mean, a column of text may be one of whole numbers.
            return labels.whole_if_plain(labels.take(stored, self._lines))
        places, words = stored.words_on(self._lines)
        whole = labels.take(stored.values, self._lines)
        return labels.with_words(whole, places, words) if len(places) else whole

    def numbers(self, column: Column) -> Floats:
        """With NaN for each cell that is no number."""
        return np.asarray(labels.take(self.store.numbers(column).values, self._lines))

    def words(self, column: Column) -> tuple[Ints, list[str]]:
        """The cells that are neither numbers nor empty: their places, and their text."""
        places, words = self.store.numbers(column).words_on(self._lines)
        return places, labels.to_list(words)

    def has_percent(self, column: Column) -> bool:
        """Whether any number in the whole input's column was written with a percent sign."""
        return self.store.numbers(column).has_percent

    def written(self, columns: Sequence[Column]) -> list[Text]:
        """The cells of these columns, just as they were written."""
        return [labels.take(cells, self._lines) for cells in self.store.written(columns)]

    def empty_lines(self, column: Column) -> Ints:
        """The places of its empty cells."""
        if not self.store.has_numbers(column):
            return labels.blank(self.labels(column))
        return np.setdiff1d(np.flatnonzero(np.isnan(self.numbers(column))), self.words(column)[0])

    def lines_starting(self, column: Column, start: str) -> Ints:
        """The places of the cells that start so, which no number does."""
        stored = self.store.numbers(column) if self.store.has_numbers(column) else self.store.labels(column)
        if isinstance(stored, Numbers):
            places, words = stored.words_on(self._lines)
            return places[labels.starting(words, start)]
        return np.flatnonzero(labels.starting(labels.take(stored, self._lines), start))

    def lines_without_numbers(self, columns: Sequence[Column]) -> Ints:
        """The places of the lines that hold no plain number in any of these columns."""
        places = None
        # Text is the slowest to search, so it comes last, when few lines are left.
        for column in sorted(columns, key=lambda column: not looks_numeric(column.head[0])):
            found = self.take(places)._without_number(column)
            places = found if places is None else places[found]
            if not len(places):
                break
        return np.arange(len(self)) if places is None else places

    def _without_number(self, column: Column) -> Ints:
        if self.store.has_numbers(column):
            return np.flatnonzero(np.isnan(self.numbers(column)))
        stored = self.store.labels(column)
        if isinstance(stored, Numbers):
            places, words = stored.words_on(self._lines)
            return places[~labels.matching(words, _NUMBER)]
        return np.flatnonzero(~labels.matching(labels.as_text(self.labels(column)), _NUMBER))

    def cells(self, column: Column, places: Ints) -> list[str]:
        """A few cells as text, from whichever form of the column has been read."""
        part = self.take(places)
        if not self.store.has_numbers(column):
            return labels.to_list(part.labels(column))
        cells = ["" if np.isnan(value) else f"{value:.15g}" for value in part.numbers(column).tolist()]
        for place, word in zip(*part.words(column), strict=True):
            cells[place] = word.strip()
        return cells

    def _factorised(self, column: Column) -> tuple[Ints, Labels]:
        if column not in self._codes:
            self._codes[column] = labels.factorised(self.labels(column))
        return self._codes[column]

    def codes(self, column: Column) -> Ints:
        """For each line, the place of its label in the `dictionary`."""
        return self._factorised(column)[0]

    def dictionary(self, column: Column) -> Labels:
        """The distinct labels, in the order that they first appear."""
        return self._factorised(column)[1]

    def distinct(self, column: Column) -> list[str]:
        return labels.to_list(self.dictionary(column))

    def count_distinct(self, column: Column) -> int:
        return len(self.dictionary(column))

    def name_lines(self, key: Sequence[Column], places: Ints, unit: str) -> str:
        """Such as "split 3", "ids k2 and k7" or, with no key, "data line 4"."""
        plural, first = "s" if len(places) > 1 else "", places[:5]
        if not key:
            return (
                f"data line{plural} "
                f"{listing((str(line + 1) for line in self.take(first).places), total=len(places))}"
            )
        ids = listing(labels.named(self.key(key), first), total=len(places))
        return f"{'id' if unit == 'row' else unit}{plural} {ids}"

    def name_repeats(self, key: Sequence[Column], unit: str) -> str:
        """A sentence that names the ids which have several lines."""
        places = self.index(key).repeated
        ids = self.name_lines(key, places[labels.numbered(self.take(places).key(key))[1]], unit)
        return f"{self.label} has more than one line for {ids} (in {listing(column.name for column in key)})."

    def blank_cells(self, column: Column, places: Ints) -> InputError:
        return InputError(
            f"{self.label} has nothing in {column.name} on {self.name_lines([], places, 'row')}.",
            "Fill it in or remove the line.",
        )

    def holds(self, column: Column) -> Holds:
        if column not in self._holds:
            self.prefetch([column])
            self._holds[column] = self._find_what_it_holds(column)
        return self._holds[column]

    def _find_what_it_holds(self, column: Column) -> Holds:
        if not self.store.has_numbers(column):
            cells = self.labels(column)
            if isinstance(cells, np.ndarray):
                return Holds.WHOLE_NUMBERS
            numbers, words = count_numbers(cells)
        else:
            numbers, words = len(self), 0
            if (gaps := np.isnan(self.numbers(column))).any():
                # 1,234 is a number, though its value may be in doubt.
                written = self.words(column)[1]
                words = sum(not is_missing(word) and not looks_numeric(word) for word in written)
                numbers -= int(np.count_nonzero(gaps)) - sum(map(looks_numeric, written))
        if words > numbers or not numbers:
            return Holds.TEXT if words else Holds.NOTHING
        values = self.numbers(column)
        is_whole = not any(np.any(np.floor(values[piece]) < values[piece]) for piece in pieces(len(values)))
        return Holds.WHOLE_NUMBERS if is_whole else Holds.FRACTIONS

    def varies(self, column: Column) -> bool:
        cells = self.labels(column)
        ends_differ = not labels.same([cells[:1]], [cells[-1:]])
        return ends_differ or not labels.same([cells[1:]], [cells[:-1]])

    def key(self, columns: Sequence[Column], *, numbered: bool = False) -> Key:
        """With `numbered`, a further part counts the lines that share the rest."""
        key = [self.labels(column) for column in columns]
        return [*key, labels.occurrences(key)] if numbered else key

    def index(self, columns: Sequence[Column], *, numbered: bool = False) -> Index:
        if (*columns, numbered) not in self._indexes:
            self._indexes[*columns, numbered] = Index(self.key(columns, numbered=numbered))
        return self._indexes[*columns, numbered]

    def identifies(self, columns: Sequence[Column]) -> bool:
        """Whether no two lines are the same in these columns."""
        if len(self) > 10 * _GLANCE and not self.take(np.arange(_GLANCE)).identifies(columns):
            return False
        return self.index(columns).firsts is None

    def counts_lines(self, column: Column, fewest: int = 3) -> bool:
        """Whether it holds each number from 0 or 1 once, in any order."""
        if self.holds(column) is not Holds.WHOLE_NUMBERS or len(self) < fewest:
            return False
        numbers = self.numbers(column)
        return numbers.min() in (0, 1) and np.ptp(numbers) == len(numbers) - 1 and self.identifies([column])

    def match(
        self, ours: Sequence[Column], other: "Table", theirs: Sequence[Column], *, numbered: bool = False
    ) -> Match:
        """Where each of these lines is in the other table."""
        if other is self:
            return Match(
                None, np.empty(0, np.intp), np.empty(0, np.intp) if numbered else self.index(ours).repeated
            )
        known_by = (*ours, other, *theirs, numbered)
        if known_by not in self._matches:
            self._matches[known_by] = self.index(ours, numbered=numbered).match(
                other.key(theirs, numbered=numbered)
            )
        return self._matches[known_by]
