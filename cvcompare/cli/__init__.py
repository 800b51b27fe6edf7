"""The command's entry point, and its exit codes."""

import shlex
import sys
from collections.abc import Sequence
from typing import NoReturn
lazy import traceback

import click

from cvcompare.cli.asking import Question, ask, with_flags
from cvcompare.cli.commands import cli
from cvcompare.cli.process import PROCESS
from cvcompare.cli.streams import print_error
from cvcompare.errors import InputError

BAD_INPUT, BUG, INTERRUPTED = 2, 70, 130


def run(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run_until_answered(list(sys.argv[1:] if arguments is None else arguments))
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
    except OSError as error:  # The files have their own messages, so this is click's, printing --help.
        print_error(f"Error: the output cannot be written: {error.strerror}.")
        return BAD_INPUT
    except click.Abort, KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        print_error(
            f"{traceback.format_exc()}\nThis is a bug in cvcompare. Please report it with the lines above."
        )
        return BUG


def _run_until_answered(typed: list[str]) -> int:
    """Each answer to a question adds its flags, and the command starts again."""
    arguments = typed
    while True:
        try:
            status = cli.main(arguments, "cvcompare", standalone_mode=False, obj=arguments)
            break
        except Question as question:
            choice = ask(question.refusal)
        if choice is None:
            return BAD_INPUT
        arguments = with_flags(arguments, choice.flags)
    if arguments != typed:
        print_error(f"\nNext time, run:\n  {shlex.join(['cvcompare', *arguments])}")
    return int(status or 0)


def main() -> NoReturn:
    PROCESS.start()
    PROCESS.end(run())
