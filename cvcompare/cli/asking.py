"""On a terminal, a refusal that flags can settle becomes a numbered menu."""

import os
import shlex
import sys
from collections.abc import Sequence

import click

from cvcompare._util.text import printable, shortened
from cvcompare.cli.process import PROCESS
from cvcompare.cli.streams import print_error
from cvcompare.errors import MOST_CHOICES_SHOWN, Choice, InputError


class Question(Exception):
    """A refusal that someone at the terminal may answer."""

    def __init__(self, refusal: InputError) -> None:
        self.refusal = refusal


def can_ask(arguments: Sequence[str]) -> bool:
    """Whether someone is there to answer, and the inputs can be read again afterwards."""
    streams = (sys.stdin, PROCESS.stdout, sys.stderr)
    if not all(stream is not None and stream.isatty() for stream in streams):
        return False
    paths = [path for argument in arguments for path in (argument, argument.partition("=")[2])]
    return not any(map(_is_pipe, paths))


def _is_pipe(path: str) -> bool:
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path))


def ask(refusal: InputError) -> Choice | None:
    """Show the menu, and return what was chosen. None if the answer is empty."""
    choices = refusal.choices[:MOST_CHOICES_SHOWN]
    print_error(_menu(refusal, choices))
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    span = f"1 to {len(choices)}" if len(choices) > 1 else "1"
    while True:
        print(f"Choose {span}, or press Enter to stop: ", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.buffer.readline().decode(errors="replace").strip()
        if not answer or answer in numbered:
            print_error("")
            return numbered.get(answer)


def _menu(refusal: InputError, choices: Sequence[Choice]) -> str:
    lines = [click.wrap_text(printable(refusal.problem)), ""]
    width = max(map(len, refusal.cells), default=0)
    for column, cells in refusal.cells.items():
        lines.append(shortened(f"  {column:{width}}  {', '.join(cells)}", 79))
    if refusal.cells:
        lines.append("")
    for number, choice in enumerate(choices, 1):
        lines += [f"  {number}  {choice.label}", f"     {shlex.join(choice.flags)}"]
    if len(refusal.choices) > len(choices):
        lines.append(f"  --explain --format json lists all {len(refusal.choices):,} choices.")
    return "\n".join([*lines, "", *filter(None, [click.wrap_text(printable(refusal.fix))])])


def with_flags(arguments: Sequence[str], flags: Sequence[str]) -> list[str]:
    """The arguments and the flags. After `--`, a flag would be taken for a file."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return [*arguments[:end], *flags, *arguments[end:]]
