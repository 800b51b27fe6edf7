"""The command's own process: tuned to live for a second, unless the user's code is to run in it."""

import gc
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn, TextIO

from cvcompare._util.imports import MAY_DEFER

_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",  # Its idle threads would burn 0.2 s of CPU.
    # Both libraries ask for huge pages, which virtual machines are slow to supply. On 10 million rows the
    # first line saves 0.2 s, and the second 0.1 s and 30 MB.
    "NUMPY_MADVISE_HUGEPAGE": "0",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


@dataclass
class Process:
    """Nothing here changes a process that `start` was not called in, such as one that uses the Python API."""

    _is_tuned: bool = False
    _added: list[str] = field(default_factory=list)  # To the environment.
    _kept_stdout: TextIO | None = None

    @property
    def stdout(self) -> TextIO | None:
        """Where the report goes."""
        return self._kept_stdout or sys.stdout

    def start(self) -> None:
        gc.disable()  # Saves 0.02 s of the imports.
        MAY_DEFER.set()
        self._is_tuned, self._added = True, [name for name in _SETTINGS if name not in os.environ]
        os.environ.update({name: _SETTINGS[name] for name in self._added})

    def share_with_users_code(self) -> None:
        """Undo the tuning, and from now on keep standard output for the report alone.

        It is moved at the level of the descriptor, which child processes and compiled code write to as well.
        """
        if not self._is_tuned:
            return
        self._is_tuned = False
        gc.enable()
        MAY_DEFER.clear()
        for name in self._added:
            del os.environ[name]
        if sys.stdout is not None:
            elsewhere = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
            self._kept_stdout = open(os.dup(1), "w", encoding=sys.stdout.encoding)  # noqa: SIM115
            os.dup2(elsewhere.fileno(), 1)
            sys.stdout = elsewhere

    def end(self, status: int) -> NoReturn:
        if self._kept_stdout:
            with suppress(OSError):
                self._kept_stdout.close()
        if not self._is_tuned:
            sys.exit(status)  # This closes the user's files, and runs their exit handlers.
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, AttributeError):
                stream.flush()
        os._exit(status)  # Taking the modules apart would add 0.06 s.


PROCESS = Process()
