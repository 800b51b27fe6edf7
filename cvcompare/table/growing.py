"""Columns that batches are copied into as they come, so that a large table is never held twice."""

import numpy as np
import pyarrow as pa

from cvcompare._util.arrays import Array, Ints
from cvcompare.table import labels
from cvcompare.table.labels import Text
from cvcompare.table.numbers import Numbers


class _Buffer:
    def __init__(self, usual_length: int) -> None:
        self._usual_length = usual_length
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
                larger = np.empty(max(4 * end, self._usual_length * 5 // 4), kind)
                larger[: self.length] = self.filled
                self._room = larger
            self._room[self.length : end] = part
        self.length = end

    @property
    def filled(self) -> Array:
        return self._room[: self.length]


class GrowingText:
    def __init__(self, usual_lines: int, usual_width: int) -> None:
        self._content = _Buffer(usual_lines * usual_width)
        self._offsets = _Buffer(usual_lines)
        self._offsets.add(np.zeros(1, np.int64))

    def add(self, part: Text) -> None:
        content, starts = labels.layout(part)
        self._offsets.add(starts[1:] + self._content.length)
        self._content.add(content)

    def whole(self) -> Text:
        buffers = [None, pa.py_buffer(self._offsets.filled), pa.py_buffer(self._content.filled)]
        return pa.Array.from_buffers(labels.TEXT, self._offsets.length - 1, buffers)


class GrowingNumbers:
    def __init__(self, usual_lines: int) -> None:
        self._values = _Buffer(usual_lines)
        self._word_lines: list[Ints] = [np.empty(0, np.intp)]
        self._words: list[Text] = [labels.texts([])]
        self._has_percent = False

    def add(self, part: Numbers) -> None:
        self._word_lines.append(part.word_lines + self._values.length)
        self._words.append(part.words)
        self._values.add(part.values)
        self._has_percent |= part.has_percent

    def whole(self) -> Numbers:
        lines, words = np.concatenate(self._word_lines), pa.concat_arrays(self._words)
        return Numbers(self._values.filled, lines, words, self._has_percent)
