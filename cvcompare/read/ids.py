"""Finding ids among other ids, exactly.

pandas could do all of it. But on millions of shuffled ids a sort is faster than its hash table: by half on
whole numbers, and fivefold on text. So each id gets a 64-bit fingerprint, and those are sorted. Where two
different ids share one, pandas decides.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.parallel import by_pieces
from cvcompare.read import cells
from cvcompare.read.files.labels import TEXT, Text

_ODD = 0x1E3779B97F4A7C15
_LONGEST_PRINTED = 64  # bytes


class Ids:
    """The labels of some lines, in one column or several."""

    def __init__(self, columns: Sequence[pd.Series]) -> None:
        self.columns = list(map(cells.as_labels, columns))
        self._found: dict[Ids, Ints | None] = {}

    def __len__(self) -> int:
        return len(self.columns[0])

    def names(self, lines: Ints | slice = slice(None)) -> list[str]:
        """The ids of these lines, as reports show them."""
        parts = (cells.as_strings(column.iloc[lines]) for column in self.columns)
        return list(map("/".join, zip(*parts, strict=True)))

    @cached_property
    def are_unique(self) -> bool:
        if len(self) > 100 * cells.GLANCE and not self._take(slice(10 * cells.GLANCE)).are_unique:
            return False
        prints = self._sorted[1]
        if not np.any(prints[1:] == prints[:-1]):
            return True
        return not self._are_exact and self._index.is_unique

    def repeated(self) -> Ints:
        """The second line of each id that has several."""
        again = np.flatnonzero(self._index.duplicated())
        return again[~self._index[again].duplicated()]

    def places_in(self, other: "Ids") -> Ints | None:
        """For each of these ids, a line of `other` that has it, or -1. None: they are the same, in order."""
        if other not in self._found:
            pairs = zip(*map(cells.comparable, self.columns, other.columns), strict=True)
            ours, theirs = map(_reused, (self, other), pairs)
            self._found[other] = None if other is self or ours.equals(theirs) else ours._find(theirs)
        return self._found[other]

    def are_in(self, other: "Ids") -> Mask:
        places = self.places_in(other)
        return np.ones(len(self), bool) if places is None else places >= 0

    def _take(self, lines: Ints | slice) -> "Ids":
        return Ids([column.iloc[lines] for column in self.columns])

    @cached_property
    def _arrays(self) -> list[Ints | Text]:
        return list(map(cells.as_array, self.columns))

    def equals(self, other: "Ids") -> bool:
        """Whether they are stored alike, and the same on every line."""
        return len(self) == len(other) and all(map(_are_equal, self._arrays, other._arrays))

    @property
    def _are_exact(self) -> bool:
        """Whether the fingerprints are the ids themselves."""
        return len(self.columns) == 1 and not cells.is_string(self.columns[0])

    @cached_property
    def _index(self) -> pd.Index:
        return pd.MultiIndex.from_arrays(self.columns) if self.columns[1:] else pd.Index(self.columns[0])

    @cached_property
    def _prints(self) -> Ints:
        if self._are_exact:
            return self._arrays[0]
        arrays = self._arrays
        return by_pieces(lambda piece: _fingerprints([array[piece] for array in arrays]), len(self))

    @cached_property
    def _sorted(self) -> tuple[Ints | None, Ints]:
        """The order of the lines, unless they are in order, and their fingerprints in that order."""
        prints = self._prints
        if np.all(prints[1:] >= prints[:-1]):
            return None, prints
        order = _argsort(prints)
        return order, by_pieces(lambda piece: prints.take(order[piece]), len(order))

    def _find(self, other: "Ids") -> Ints:
        if not len(self) or not len(other):
            return np.full(len(self), -1)
        if self._are_exact and int(other._prints.max()) - int(other._prints.min()) < 4 * len(self):
            return _look_up(self._prints, other._prints)
        places = _merge(self._sorted, other._sorted)
        if self._are_exact or self._is_confirmed(other, places):
            return places
        firsts = np.flatnonzero(~other._index.duplicated())
        return np.append(firsts, -1)[other._index[firsts].get_indexer(self._index)]

    def _is_confirmed(self, other: "Ids", places: Ints) -> bool:
        def is_right(piece: slice) -> Ints:
            lines = piece.start + np.flatnonzero(places[piece] >= 0)
            pairs = zip(self._arrays, other._arrays, strict=True)
            are_same = all(_are_equal(ours.take(lines), theirs.take(places[lines])) for ours, theirs in pairs)
            return np.full(piece.stop - piece.start, are_same)

        return bool(by_pieces(is_right, len(self)).all())


def _reused(ids: Ids, columns: Sequence[pd.Series]) -> Ids:
    """The same object if the columns are its own, so that its sort serves again."""
    return ids if list(map(id, columns)) == list(map(id, ids.columns)) else Ids(columns)


def _are_equal(ours: Ints | Text, theirs: Ints | Text) -> bool:
    if isinstance(ours, np.ndarray) != isinstance(theirs, np.ndarray):
        return False
    return bool(np.array_equal(ours, theirs) if isinstance(ours, np.ndarray) else ours.equals(theirs))


def _fingerprints(arrays: Sequence[Ints | Text]) -> Ints:
    prints: Ints = np.zeros(len(arrays[0]), np.int64)
    for array in arrays:
        if isinstance(array, np.ndarray):
            prints = _mixed(prints, array)
        else:
            prints = _mixed(prints, _hash_of_text(array))
    return prints


def _mixed(prints: Ints, more: Ints) -> Ints:
    mixed: Ints = (prints ^ (prints >> 29) ^ more) * _ODD
    return mixed


def _hash_of_text(text: Text) -> Ints:
    """Eight bytes a step. The padding adds nothing, so that pieces of unlike width agree."""
    longest = pc.max(pc.binary_length(text)).as_py()
    if longest > _LONGEST_PRINTED:
        text = pc.binary_slice(text.view(pa.large_binary()), -_LONGEST_PRINTED, longest).view(TEXT)
    width = max(8, -(-min(longest, _LONGEST_PRINTED) // 8) * 8)
    padded = pc.ascii_rpad(text, width, "\0").buffers()[2]
    hashes: Ints = np.zeros(len(text), np.int64)
    for word in np.frombuffer(padded, np.int64, len(text) * width // 8).reshape(len(text), -1).T[::-1]:
        hashes = _mixed(hashes, word)
    return hashes


def _argsort(prints: Ints) -> Ints:
    """numpy sorts numbers five times as fast as places, so each place rides in its value's last bits."""
    bits = len(prints).bit_length()
    packed = np.subtract(prints, prints.min(), dtype=np.int64).view(np.uint64)
    packed >>= np.uint64(max(0, int(packed.max()).bit_length() + bits - 64))
    packed <<= np.uint64(bits)
    packed |= np.arange(len(prints), dtype=np.uint32)
    packed.sort()
    order = packed.astype(np.uint32) & np.uint32((1 << bits) - 1)
    # Values that differ only in the bits that were cut may be out of order.
    packed >>= np.uint64(bits)
    is_tied = packed[1:] == packed[:-1]
    tied = np.flatnonzero(np.append(is_tied, False) | np.append(False, is_tied))
    order[tied] = order[tied][np.argsort(prints[order[tied]], kind="stable")]
    return np.asarray(order.view(np.int32))


def _look_up(wanted: Ints, known: Ints) -> Ints:
    """Whole numbers in a narrow range are their own places in a table."""
    low, high = known.min(), known.max()
    table = np.full(int(high) - int(low) + 1, -1, np.int32)
    table[known - low] = np.arange(len(known), dtype=np.int32)

    def look_up(piece: slice) -> Ints:
        own = wanted[piece]
        return np.where((own >= low) & (own <= high), table.take(own - low, mode="clip"), -1)

    return by_pieces(look_up, len(wanted))


def _merge(wanted: tuple[Ints | None, Ints], known: tuple[Ints | None, Ints]) -> Ints:
    """Each is an order of lines, and the sorted fingerprints."""
    (our_order, ours), (their_order, theirs) = wanted, known

    def search(piece: slice) -> Ints:
        found = np.arange(piece.start, piece.stop)
        if not np.array_equal(ours[piece], theirs[piece]):
            found = np.minimum(np.searchsorted(theirs, ours[piece]), len(theirs) - 1)
        lines = found if their_order is None else their_order[found]
        return np.where(theirs[found] == ours[piece], lines, -1).astype(np.int32)

    found = by_pieces(search, len(ours))
    if our_order is None:
        return found
    places = np.empty_like(found)
    places[our_order] = found
    return places
