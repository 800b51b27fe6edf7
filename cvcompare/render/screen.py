"""Where the text will go. A format that is no picture of a screen ignores it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Screen:
    width: int = 80
    colour: bool = False
    ascii_only: bool = False
    in_python: bool = False  # Hints then name keywords, and not flags.
