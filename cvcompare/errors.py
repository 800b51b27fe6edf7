"""The one error that is the user's to mend."""

from cvcompare.text import printable


class InputError(ValueError):
    """Bad input or usage. Its first line gives the place and the problem, and its second the fix."""

    def __init__(self, problem: str, fix: str = "") -> None:
        super().__init__("\n".join(printable(line) for line in (problem, fix) if line))
