"""Finding ids among other ids, exactly.

pandas could do all of it. But on millions of shuffled ids a sort is faster than its hash table: by half on
whole numbers, and fivefold on text. So each id gets a 32-bit fingerprint, and those are sorted. Among the few
ids that share one, pandas decides.
"""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.parallel import by_pieces, for_pieces
from cvcompare.read import cells
from cvcompare.read.files.labels import TEXT, Text

_ODD = 0x1E3779B97F4A7C15
_LINE = (1 << 32) - 1  # The bits of a sorted entry that hold its line. The others hold its fingerprint.
_FEW = 2000  # For so few, pandas is as fast.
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
        if self._are_integers and np.all(self._arrays[0][1:] > self._arrays[0][:-1]):
            return True
        if len(self) <= _FEW:
            return self._index.is_unique
        # Where many repeat, the first few lines or the first few ties will show it.
        few_are_unique = self._take(slice(_FEW)).are_unique and self._take(self._tied[:_FEW]).are_unique
        return few_are_unique and self._take(self._tied)._index.is_unique

    def repeated(self) -> Ints:
        """The second line of each id that has several."""
        again = np.flatnonzero(self._index.duplicated())
        return again[~self._index[again].duplicated()]

    def places_in(self, other: Ids) -> Ints | None:
        """For each of these ids, a line of `other` that has it, or -1. None: they are the same, in order."""
        if other is self:
            return None
        if other not in self._found:
            pairs = zip(*map(cells.comparable, self.columns, other.columns, strict=True), strict=True)
            ours, theirs = map(_reused, (self, other), pairs, strict=True)
            self._found[other] = None if ours.equals(theirs) else ours._find(theirs)
        return self._found[other]

    def are_in(self, other: Ids) -> Mask:
        places = self.places_in(other)
        return np.ones(len(self), bool) if places is None else places >= 0

    def _take(self, lines: Ints | slice) -> Ids:
        return Ids([column.iloc[lines] for column in self.columns])

    @cached_property
    def _arrays(self) -> list[Ints | Text]:
        return list(map(cells.as_array, self.columns))

    def equals(self, other: Ids) -> bool:
        """Whether they are stored alike, and the same on every line."""
        return len(self) == len(other) and all(map(_are_equal, self._arrays, other._arrays, strict=True))

    @property
    def _are_integers(self) -> bool:
        return len(self.columns) == 1 and not cells.is_string(self.columns[0])

    @cached_property
    def _index(self) -> pd.Index:
        return pd.MultiIndex.from_arrays(self.columns) if self.columns[1:] else pd.Index(self.columns[0])

    @cached_property
    def _sorted(self) -> Ints:
        """numpy sorts numbers five times as fast as places, so each line rides in its fingerprint's entry."""
        arrays = self._arrays

        def entries(piece: slice) -> Ints:
            prints = _fingerprints([array[piece] for array in arrays])
            return prints & ~_LINE | np.arange(piece.start, piece.stop)

        found = by_pieces(entries, len(self))
        found.sort()
        return found

    @cached_property
    def _tied(self) -> Ints:
        """The lines whose fingerprint another line has too."""
        before, after = self._sorted[:-1], self._sorted[1:]
        ties = by_pieces(lambda piece: _tie(before[piece], after[piece]), len(before))
        return self._sorted[np.append(ties, False) | np.append(False, ties)] & _LINE

    def _find(self, other: Ids) -> Ints:
        if 0 in (len(self), len(other)):
            return np.full(len(self), -1)
        known = other._arrays[0]
        if self._are_integers and int(known.max()) - int(known.min()) < 4 * len(self):
            return _look_up(self._arrays[0], known)
        places = _merge(self._sorted, other._sorted)
        wrong = np.flatnonzero(by_pieces(partial(self._are_wrong, other, places), len(self)))
        if len(wrong):
            tied = other._tied[~other._take(other._tied)._index.duplicated()]
            places[wrong] = np.append(tied, -1)[
                other._take(tied)._index.get_indexer(self._take(wrong)._index)
            ]
        return places

    def _are_wrong(self, other: Ids, places: Ints, piece: slice) -> Mask:
        """Whether each line was given that of another id with the same fingerprint."""
        lines = np.flatnonzero(places[piece] >= 0)
        are_wrong = np.zeros(piece.stop - piece.start, bool)
        for ours, theirs in zip(self._arrays, other._arrays, strict=True):
            differ = pc.not_equal(ours[piece].take(lines), theirs.take(places[piece][lines]))
            are_wrong[lines] |= np.asarray(differ)
        return are_wrong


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


def _tie(ours: Ints, theirs: Ints) -> Mask:
    """Whether the entries have the same fingerprint."""
    return np.asarray((ours ^ theirs) >> 32 == 0)


def _look_up(wanted: Ints, known: Ints) -> Ints:
    """Whole numbers in a narrow range are their own places in a table."""
    low, high = known.min(), known.max()
    table = np.full(int(high) - int(low) + 1, -1, np.int32)
    table[known - low] = np.arange(len(known), dtype=np.int32)

    def look_up(piece: slice) -> Ints:
        own = wanted[piece]
        return np.where((own >= low) & (own <= high), table.take(own - low, mode="clip"), -1)

    return by_pieces(look_up, len(wanted))


def _merge(wanted: Ints, known: Ints) -> Ints:
    """For each line of the first sorted entries, one of the second with the same fingerprint, or -1."""
    places = np.full(len(wanted), -1, np.int32)

    def search(piece: slice) -> None:
        ours, theirs = wanted[piece], known[piece]
        if len(ours) != len(theirs) or not _tie(ours, theirs).all():
            start, end = np.searchsorted(known, [ours[0] & ~_LINE, ours[-1] | _LINE])
            theirs = known.take(start + np.searchsorted(known[start:end], ours & ~_LINE), mode="clip")
            found = np.flatnonzero(_tie(ours, theirs))
            ours, theirs = ours[found], theirs[found]
        places[ours & _LINE] = theirs & _LINE

    for_pieces(search, len(wanted))
    return places
