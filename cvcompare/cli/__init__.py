"""The command's entry point, and its exit codes."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from cvcompare.cli.commands import cli
from cvcompare.cli.streams import print_error
from cvcompare.errors import InputError

BAD_INPUT, BUG, INTERRUPTED = 2, 70, 130


def run(arguments: Sequence[str] | None = None) -> int:
    try:
        return int(cli.main(arguments, "cvcompare", standalone_mode=False) or 0)
    except InputError as error:
        print_error(f"Error: {error}")
        return BAD_INPUT
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except MemoryError:
        print_error(
            "Error: the input does not fit in memory.\nCompare fewer rows or models, or use a larger machine."
        )
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except Exception:
        import traceback

        print_error(
            f"{traceback.format_exc()}\nThis is a bug in cvcompare. Please report it with the lines above."
        )
        return BUG


class _WithoutPandas:
    """Arrow imports pandas if it can, and that takes as long as the rest of a short run."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The command runs without pandas.", name=name)


def _tune_process() -> None:
    """Settings that suit a process that lives for a second. The Python API changes none of them."""
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Nothing here uses the threads that it would start.
    # Both libraries ask for huge pages, which virtual machines are slow to supply.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Once it has freed a block of this size, glibc reuses smaller ones and stops mapping each afresh.
    bytes(24 << 20)
    if not any(".py:" in argument for argument in sys.argv):  # A user's metric may need pandas.
        sys.meta_path.insert(0, _WithoutPandas())


def main() -> NoReturn:
    _tune_process()
    status = run()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)  # Taking the modules apart would add a tenth to a short run.
