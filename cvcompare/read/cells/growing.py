"""Columns that batches are copied into as they come, so that a large table is never held twice."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cvcompare.read.cells import labels
from cvcompare.read.cells.labels import Labels


class _Buffer:
    def __init__(self) -> None:
        self._room: NDArray[Any] = np.empty(0, np.int64)
        self.length = 0

    def add(self, part: NDArray[Any]) -> None:
        end = self.length + len(part)
        if not self.length:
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
    def filled(self) -> NDArray[Any]:
        return self._room[: self.length]


class GrowingColumn:
    """Numbers, until a batch of text turns the whole column into text."""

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
            return self._content.filled
        buffers = [None, pa.py_buffer(self._offsets.filled), pa.py_buffer(self._content.filled)]
        return pa.Array.from_buffers(labels.TEXT, self._offsets.length - 1, buffers)
