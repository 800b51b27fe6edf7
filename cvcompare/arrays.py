"""Array types, and the size of the pieces that long arrays are worked in."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

PIECE = 1 << 16


def pieces(length: int) -> Iterator[slice]:
    """Slices small enough that temporary arrays stay in the cache, and memory stays flat."""
    return (slice(start, start + PIECE) for start in range(0, length, PIECE))
