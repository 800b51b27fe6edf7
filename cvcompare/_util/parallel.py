"""Threads for work that Arrow and numpy do outside the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcompare._util.arrays import PIECE, Ints, pieces

WORKERS = min(8, os.cpu_count() or 1)
WORTH_THREADS = 50_000
_STRETCH = 4 * PIECE


def in_threads[Item, Outcome](
    work: Callable[[Item], Outcome], items: Iterable[Item], size: int = WORTH_THREADS
) -> Iterator[Outcome]:
    """Like `map`, a few items ahead. Items whose `size` is only a few rows are not worth a thread."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if len(first) < 2 or size < WORTH_THREADS:
        yield from map(work, chain(first, remaining))
        return
    pool = ThreadPoolExecutor(WORKERS)
    running: deque[Future[Outcome]] = deque()
    try:
        for item in chain(first, remaining):
            running.append(pool.submit(work, item))
            if len(running) > 2 * WORKERS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        # An error or Ctrl-C must not wait for the other items.
        pool.shutdown(wait=False, cancel_futures=True)


def for_pieces(work: Callable[[slice], None], length: int) -> None:
    def stretch(start: int) -> None:
        for piece in pieces(min(length, start + _STRETCH), start):
            work(piece)

    deque(in_threads(stretch, range(0, length, _STRETCH)), maxlen=0)


def by_pieces(work: Callable[[slice], NDArray[Any]], length: int) -> NDArray[Any]:
    """`work(slice(0, length))`, in threads, and without temporary arrays of that length."""
    if length <= PIECE:
        return work(slice(0, length))
    sample = work(slice(0, 1))
    whole = np.empty((length, *sample.shape[1:]), sample.dtype)
    for_pieces(lambda piece: np.copyto(whole[piece], work(piece)), length)
    return whole


def gathered(values: NDArray[Any], places: Ints) -> NDArray[Any]:
    return by_pieces(lambda piece: values.take(places[piece], axis=0), len(places))
