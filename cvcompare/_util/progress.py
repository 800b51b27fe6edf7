"""A board on which long work notes how far it is. The command shows it; nothing else reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False)
class Task:
    label: str
    total: int | None
    done: int = 0


running: list[Task] = []


@contextmanager
def task(label: str, total: int | None = None) -> Iterator[Task]:
    entry = Task(label, total)
    running.append(entry)
    try:
        yield entry
    finally:
        running.remove(entry)
