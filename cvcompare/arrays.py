"""Array types, and the size of the pieces that long arrays are worked in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

PIECE = 1 << 16


def pieces(end: int, start: int = 0) -> Iterator[slice]:
    """Slices small enough that temporary arrays stay in the cache, and memory stays flat."""
    return (slice(at, min(end, at + PIECE)) for at in range(start, end, PIECE))


def selected(values: NDArray[Any], chosen: Mask) -> NDArray[Any]:
    """`values[chosen]`, several times faster where the chosen rows are scattered."""
    found, count = np.empty((np.count_nonzero(chosen), *values.shape[1:]), values.dtype), 0
    for piece in pieces(len(values)):
        rows = np.flatnonzero(chosen[piece])
        values[piece].take(rows, axis=0, out=found[count : count + len(rows)], mode="clip")
        count += len(rows)
    return found
