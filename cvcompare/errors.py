"""The error that is the user's to mend, with the choices that may settle it, and that of a failed gate."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cvcompare._util.text import printable
lazy from cvcompare import keywords

MOST_CHOICES_SHOWN = 6


@dataclass(frozen=True)
class Choice:
    """One way past a refusal: what it means, and the arguments to append to the command."""

    label: str
    flags: list[str]

    def __str__(self) -> str:
        return f"{shlex.join(self.flags)}  ({self.label})"


class InputError(ValueError):
    """Bad input or usage. It is a `ValueError`, whose message says what to change.

    Attributes:
        problem: The place and the cause.
        fix: What to do about it, other than the choices.
        choices: The flags that settle it, the likeliest first. Empty where no flag can help.
        cells: The first cells of the columns in question, by column.
        in_python: Whether it was raised by a call in Python, so that its message names keywords.
    """

    in_python = False

    def __init__(
        self,
        problem: str,
        fix: str = "",
        choices: Sequence[Choice] = (),
        cells: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.problem, self.fix = problem, fix
        self.choices = list(choices)
        self.cells = dict(cells or {})
        super().__init__(problem)

    def __str__(self) -> str:
        return self.message(in_python=self.in_python)

    def message(self, *, in_python: bool = False) -> str:
        """With the command's flags, or with Python's keywords."""
        prose, call = (keywords.in_prose, keywords.of_arguments) if in_python else (str, shlex.join)
        lines, count = [prose(self.problem)], len(self.choices)
        if count:
            which = "one of these" if count > 1 else "this"
            lines.append(f"Add {which} to the {'call' if in_python else 'command'}:")
        lines += [f"  {call(each.flags)}  ({each.label})" for each in self.choices[:MOST_CHOICES_SHOWN]]
        if count > MOST_CHOICES_SHOWN:
            where = "This error's `choices`" if in_python else "--explain --format json"
            lines.append(f"  {where} lists all {count:,}.")
        return "\n".join(map(printable, filter(None, [*lines, prose(self.fix)])))


class GateFailed(AssertionError):
    """Raised by `Result.check` if the gate fails. It is an `AssertionError`, whose message is the report."""
