"""Columns that batches are copied into as they come, so that a large table is never held twice."""

import numpy as np
import pyarrow as pa

from cvcompare.arrays import Array, Ints
from cvcompare.table import labels
from cvcompare.table.labels import Labels, Text
from cvcompare.table.numbers import Numbers


class _Buffer:
    def __init__(self) -> None:
        self._room: Array = np.empty(0)
        self.length = 0

    def add(self, part: Array) -> None:
        end = self.length + len(part)
        if not self.length:  # A column in memory comes as one batch, and needs no copy.
            self._room = part
        elif len(part):
            kind = np.result_type(self._room, part)
            if end > len(self._room) or kind != self._room.dtype:
                # Untouched memory costs nothing, so ample room saves copies.
                larger = np.empty(end * (16 if end * kind.itemsize < 1 << 25 else 3), kind)
                larger[: self.length] = self.filled
                self._room = larger
            self._room[self.length : end] = part
        self.length = end

    @property
    def filled(self) -> Array:
        return self._room[: self.length]


class GrowingLabels:
    """Integers, until a batch of text turns the whole column into text."""

    def __init__(self) -> None:
        self._content = _Buffer()
        self._offsets: _Buffer | None = None

    def add(self, part: Labels) -> None:
        if self._offsets is None:
            if isinstance(part, np.ndarray):
                self._content.add(part)
                return
            so_far, self._content, self._offsets = self._content.filled, _Buffer(), _Buffer()
            self._offsets.add(np.zeros(1, np.int64))
            self.add(so_far)
        content, starts = labels.layout(labels.as_text(part))
        self._offsets.add(starts[1:] + self._content.length)
        self._content.add(content)

    def whole(self) -> Labels:
        if self._offsets is None:
            return self._content.filled if self._content.length else labels.texts([])
        buffers = [None, pa.py_buffer(self._offsets.filled), pa.py_buffer(self._content.filled)]
        return pa.Array.from_buffers(labels.TEXT, self._offsets.length - 1, buffers)


class GrowingNumbers:
    def __init__(self) -> None:
        self._values = _Buffer()
        self._word_lines: list[Ints] = []
        self._words: list[Text] = []
        self._has_percent = False

    def add(self, part: Numbers) -> None:
        if part.words is not None:
            self._word_lines.append(part.word_lines + self._values.length)
            self._words.append(part.words)
        self._values.add(part.values)
        self._has_percent |= part.has_percent

    def whole(self) -> Numbers:
        if not self._words:
            return Numbers(self._values.filled, has_percent=self._has_percent)
        lines, words = np.concatenate(self._word_lines), pa.concat_arrays(self._words)
        return Numbers(self._values.filled, lines, words, self._has_percent)
