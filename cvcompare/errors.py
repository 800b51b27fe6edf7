"""The error that is the user's to mend, with the choices that may settle it, and that of a failed gate."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cvcompare._util.text import printable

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
    """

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
        lines = [self.problem, *_choice_lines(self.choices), self.fix]
        return "\n".join(map(printable, filter(None, lines)))


class GateFailed(AssertionError):
    """Raised by `Result.check` if the gate fails. It is an `AssertionError`, whose message is the report."""


def _choice_lines(choices: list[Choice]) -> list[str]:
    if not choices:
        return []
    lines = ["Add one of these to the command:" if len(choices) > 1 else "Add this to the command:"]
    lines += [f"  {choice}" for choice in choices[:MOST_CHOICES_SHOWN]]
    if len(choices) > MOST_CHOICES_SHOWN:
        lines.append(f"  --explain --format json lists all {len(choices):,}.")
    return lines
