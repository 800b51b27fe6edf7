"""Manners on the standard streams: width, colour, encoding, closed pipes and progress."""

import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.progress_bar import ProgressBar
lazy from rich.table import Table
lazy from rich.text import Text

from cvcompare._util import progress
from cvcompare._util.text import printable
from cvcompare.cli.process import PROCESS
from cvcompare.errors import InputError
from cvcompare.render.screen import Screen

_PATIENCE = 0.8  # Seconds before progress shows.


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def screen(color: str | None) -> Screen:
    automatic = color in (None, "auto") and _is_terminal(PROCESS.stdout) and not os.environ.get("NO_COLOR")
    # Python writes UTF-8 under LC_ALL=C, which such a terminal may not show.
    ascii_locale = os.environ.get("LC_ALL") in ("C", "POSIX")
    ascii_only = ascii_locale or "utf" not in (getattr(PROCESS.stdout, "encoding", None) or "utf-8").lower()
    return Screen(shutil.get_terminal_size().columns, color == "always" or automatic, ascii_only)


def print_out(text: str) -> None:
    """Always UTF-8, so that names in data survive any locale. On other screens a report is ASCII."""
    try:
        if (stream := PROCESS.stdout) is not None:
            unwritten = memoryview(text.encode())
            while unwritten:  # An unbuffered stream may take only a part.
                unwritten = unwritten[stream.buffer.write(unwritten) :]
            stream.flush()
    except BrokenPipeError:  # The reader has what it wanted. A gate's exit code still stands.
        pass
    except OSError as error:
        raise InputError(f"The report cannot be written: {error.strerror}.") from error


def print_error(text: str) -> None:
    with suppress(OSError):
        if sys.stderr is not None:
            print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    if not _is_terminal(sys.stderr):
        yield
        return
    finished = threading.Event()
    watcher = threading.Thread(target=_watch, args=(finished,), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def _watch(finished: threading.Event) -> None:
    if finished.wait(_PATIENCE):
        return

    def view() -> Table:
        table = Table.grid(padding=(0, 1))
        for task in list(progress.running) or [progress.Task("Working", None)]:
            table.add_row(Text(printable(task.label)), ProgressBar(task.total, task.done, width=24))
        return table

    with Live(
        console=Console(stderr=True),
        get_renderable=view,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        refresh_per_second=8,
    ):
        finished.wait()
