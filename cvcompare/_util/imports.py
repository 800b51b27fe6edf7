"""Importing a library without the parts of it that go unused."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

# Set only in the command's own process. In a user's program, their libraries load as they always do.
MAY_DEFER = Event()


@contextmanager
def deferring() -> Iterator[None]:
    """A module that is loaded in here puts off its own imports until it uses them."""
    if not MAY_DEFER.is_set():
        yield
        return
    sys.set_lazy_imports("all")
    try:
        yield
    finally:
        sys.set_lazy_imports("normal")
