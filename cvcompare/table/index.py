"""Finding ids among other ids, exactly, and quickly at any size.

The index is a hash table that numpy fills in whole-array steps. Ids that lose their slot to another move on
to a smaller table, so that no step loops over rows. Integers in a narrow range are their own slots.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cvcompare._util.arrays import Ints
from cvcompare._util.parallel import by_pieces, for_pieces
from cvcompare.table.labels import Key, Labels, Text, as_text, equal, layout, same, take

Prints = NDArray[np.uint64]

_ODD = 0x9E3779B97F4A7C15
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


@dataclass(frozen=True)
class Match:
    places: Ints | None  # Where each indexed id is among the others, or -1. None: the same order.
    extra: Ints  # The others that are not indexed.
    repeated: Ints  # The others whose id occurs again.


@dataclass(frozen=True)
class _Table:
    owners: Ints  # The row in each slot, or -1.
    multiplier: int
    lowest: int | None = None  # Set where integers are their own slots.

    def slots(self, prints: Prints) -> Ints:
        if self.lowest is not None:
            offsets: Prints = np.minimum(prints - np.uint64(self.lowest % 2**64), len(self.owners) - 1)
            return offsets.view(np.int64)
        shift = np.uint64(65 - len(self.owners).bit_length())
        return ((prints * np.uint64(self.multiplier)) >> shift).view(np.int64)

    def claim(self, prints: Prints, rows: Ints) -> None:
        """Where several rows want one slot, any of them gets it."""
        for_pieces(lambda piece: self.owners.put(self.slots(prints[piece]), rows[piece]), len(rows))

    def owners_of(self, prints: Prints) -> Ints:
        return by_pieces(lambda piece: self.owners.take(self.slots(prints[piece])), len(prints))


class Index:
    def __init__(self, key: Key) -> None:
        self.key = key
        self.size = len(key[0])
        self._integers = len(key) == 1 and isinstance(key[0], np.ndarray)
        self._place_type = np.int32 if self.size < 2**31 else np.int64

    @cached_property
    def _rising(self) -> bool:
        return self._integers and bool(np.all(self.key[0][1:] > self.key[0][:-1]))

    @cached_property
    def firsts(self) -> Ints | None:
        """For each row, the one row that stands for its id. None where no id repeats."""
        return None if self._rising else self._built[3]

    @property
    def repeated(self) -> Ints:
        """Rows whose id occurs again."""
        if self.firsts is None:
            return np.empty(0, np.intp)
        return np.flatnonzero(self.firsts != np.arange(self.size))

    @cached_property
    def _built(self) -> tuple[int, Prints, list[_Table], Ints | None]:
        salt = 0
        while True:
            prints = _fingerprints(self.key, salt)
            tables, twins, owners = self._fill(prints)
            if not len(twins):
                return salt, prints, tables, None
            if same([take(part, twins) for part in self.key], [take(part, owners) for part in self.key]):
                firsts = np.arange(self.size)
                firsts[twins] = owners
                return salt, prints, tables, firsts
            salt += 1  # Two different ids share a fingerprint.

    def _fill(self, prints: Prints) -> tuple[list[_Table], Ints, Ints]:
        """The tables, the rows whose fingerprint another row has, and those other rows."""
        rows: Ints = np.arange(self.size, dtype=self._place_type)
        waiting, tables, twins, owners = prints, list[_Table](), [rows[:0]], [rows[:0]]
        while len(rows):
            table = self._empty_table(len(rows), len(tables))
            tables.append(table)
            table.claim(waiting, rows)
            if np.count_nonzero(table.owners >= 0) == len(rows):
                break
            winners = table.owners_of(waiting)
            losers = np.flatnonzero(winners != rows)
            rows, winners, waiting = rows[losers], winners[losers], waiting[losers]
            is_twin = prints[winners] == waiting
            twins.append(rows[is_twin])
            owners.append(winners[is_twin])
            rows, waiting = rows[~is_twin], waiting[~is_twin]
        return tables, np.concatenate(twins), np.concatenate(owners)

    def _empty_table(self, rows: int, depth: int) -> _Table:
        if self._integers and not depth:
            lowest, highest = int(self.key[0].min()), int(self.key[0].max())
            if highest - lowest < 4 * rows:
                # One more slot, which stays empty, takes every id outside the range.
                return _Table(np.full(highest - lowest + 2, -1, self._place_type), 0, lowest)
        return _Table(
            np.full(1 << (3 * rows // 2).bit_length(), -1, self._place_type), pow(_ODD, depth + 1, 2**64)
        )

    def find(self, others: Key) -> Ints:
        """For each of the other ids, the row that stands for it, or -1."""
        pairs = list(zip(self.key, others, strict=True))
        if any(isinstance(ours, np.ndarray) and not isinstance(theirs, np.ndarray) for ours, theirs in pairs):
            found = Index([as_text(part) for part in self.key]).find(others)
            return found if self.firsts is None else np.where(found < 0, -1, self.firsts[found])
        if not self.size:
            return np.full(len(others[0]), -1)
        if self._rising and int(self.key[0][-1]) - int(self.key[0][0]) == self.size - 1:
            return by_pieces(lambda piece: self._count_to(others[0][piece]), len(others[0]))
        alike = [theirs if isinstance(ours, np.ndarray) else as_text(theirs) for ours, theirs in pairs]
        salt, prints, tables, _ = self._built

        def find_piece(piece: slice) -> Ints:
            wanted = [take(part, piece) for part in alike]
            found = _look_up(_fingerprints(wanted, salt), prints, tables)
            if not self._integers:
                for ours, theirs in zip(self.key, wanted, strict=True):
                    found[~equal(take(ours, np.maximum(found, 0)), theirs)] = -1
            return found

        return by_pieces(find_piece, len(alike[0]))

    def _count_to(self, ids: Ints) -> Ints:
        """Ids that count up by one need no table."""
        first, last = np.int64(self.key[0][0]), np.int64(self.key[0][-1])
        return np.where((ids >= first) & (ids <= last), ids - first, -1).astype(self._place_type)

    def match(self, others: Key) -> Match:
        nothing = np.empty(0, np.intp)
        if same(self.key, others):
            return Match(None, nothing, self.repeated)
        found = self.find(others)
        places: Ints = np.full(self.size + 1, -1, np.int32 if len(found) < 2**31 else np.int64)
        for_pieces(lambda piece: places.put(found[piece], np.arange(piece.start, piece.stop)), len(found))
        extra, repeated = np.flatnonzero(found < 0), nothing
        if np.count_nonzero(places[:-1] >= 0) + len(extra) < len(found):
            repeated = np.flatnonzero((found >= 0) & (places[found] != np.arange(len(found))))
        return Match(places[:-1] if self.firsts is None else places[self.firsts], extra, repeated)


def _look_up(wanted: Prints, prints: Prints, tables: list[_Table]) -> Ints:
    table, *later = tables
    found = table.owners_of(wanted)
    if table.lowest is None:
        taken = np.flatnonzero((found >= 0) & (prints.take(found) != wanted))
        found[taken] = _look_up(wanted[taken], prints, later) if later and len(taken) else -1
    return found


def _fingerprints(key: Key, salt: int) -> Prints:
    """64 bits for each id. For one column of integers they are the ids themselves."""
    if len(key) == 1 and isinstance(key[0], np.ndarray):
        return _bits(key[0])

    def of_piece(piece: slice) -> Prints:
        parts: list[Labels] = [take(column, piece) for column in key]
        prints = np.full(len(parts[0]), salt, np.uint64)
        for part in parts:
            prints = (
                _mixed(prints, _bits(part)) if isinstance(part, np.ndarray) else _stirred(prints, part, salt)
            )
        return prints

    return by_pieces(of_piece, len(key[0]))


def _bits(integers: Ints) -> Prints:
    return integers.astype(np.int64, copy=False).view(np.uint64)


def _mixed(prints: Prints, more: Prints) -> Prints:
    prints = (prints ^ more) * np.uint64(_ODD)
    prints ^= prints >> np.uint64(32)
    prints *= np.uint64(_ODD)
    prints ^= prints >> np.uint64(29)
    return prints


def _stirred(prints: Prints, text: Text, salt: int) -> Prints:
    """Mix in the text, eight bytes a step. Of a long id only the start is read, and more at each salt."""
    content, starts = layout(text)
    padded = np.concatenate([content, np.zeros(8, np.uint8)])
    eights: Prints = np.ndarray(len(content) + 1, np.uint64, padded.data, strides=(1,))
    starts, left = starts[:-1], np.diff(starts)
    prints = _mixed(prints, left.view(np.uint64))
    for done in range(0, min(int(left.max(initial=0)), 256 << 2 * salt), 8):
        rows = slice(None) if left.min() > done else np.flatnonzero(left > done)
        word = eights[starts[rows] + done] & _MASKS.take(np.minimum(left[rows] - done, 8))
        prints[rows] = _mixed(prints[rows], word)
    return prints
