"""A column that takes in each block as it comes. Joining them at the end took half as much memory again."""

from typing import Any

import numpy as np
import pyarrow as pa

from cvcompare.read.files.labels import TEXT, as_text, bytes_and_offsets


class Growing:
    """Numbers of the widest type among its blocks, or text if any block is text."""

    def __init__(self, first: Any) -> None:
        self._start_with(first)

    def _start_with(self, first: Any) -> None:
        self._first = first  # It is copied only once a second block comes.
        self._dtype = first.dtype if isinstance(first, np.ndarray) else None
        self._content, self._ends = bytearray(), bytearray(8)

    def add(self, block: Any) -> None:
        if self._dtype is not None and not isinstance(block, np.ndarray):
            self._start_with(as_text(self.whole()))
        elif self._dtype is not None and not np.can_cast(block.dtype, self._dtype):
            self._start_with(self.whole().astype(np.result_type(block, self._dtype)))
        if self._first is not None:
            self._append(self._first)
            self._first = None
        self._append(block)

    def _append(self, block: Any) -> None:
        if self._dtype is not None:
            self._content += np.ascontiguousarray(block, self._dtype).data
        elif len(block):
            content, offsets = bytes_and_offsets(as_text(block))
            self._ends += (offsets[1:] + len(self._content)).data
            self._content += content.data

    def whole(self) -> Any:
        if self._first is not None:
            return self._first
        if self._dtype is not None:
            return np.frombuffer(self._content, self._dtype)
        buffers = [None, pa.py_buffer(self._ends), pa.py_buffer(self._content)]
        return pa.Array.from_buffers(TEXT, len(self._ends) // 8 - 1, buffers)
