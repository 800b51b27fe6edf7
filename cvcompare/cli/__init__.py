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


def main() -> NoReturn:
    # A short run is mostly imports and exit. Collecting garbage, starting BLAS threads that nothing here
    # uses, and taking the interpreter apart would add half as much again.
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)
