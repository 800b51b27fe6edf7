"""What a check on the data found. It stops the comparison, unless --allow turns it into a caution."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cvcompare.errors import Choice, InputError

# The values of --allow.
CODES = (
    "mixed-stages",
    "failed-rows",
    "placeholder",
    "unscored",
    "unlike-units",
    "wrong-scale",
    "copies",
    "summary-line",
    "same-input",
    "log-disagrees",
    "worse-than-constant",
)


@dataclass(frozen=True)
class Finding:
    """A doubt about the data.

    Attributes:
        code: That of --allow, and of the caution.
        problem: What was seen, and where.
        mend: What to do about it.
        stops: False where honest files give it too, so that it is only ever a caution.
        choices: The flags that mend it.
        models: Those that it names, which stay in every table.
    """

    code: str
    problem: str
    mend: str
    stops: bool = True
    choices: Sequence[Choice] = ()
    models: Sequence[str] = ()

    @property
    def message(self) -> str:
        return f"{self.problem} {self.mend}"

    def stop_unless_allowed(self, allowed: Collection[str]) -> None:
        if self.stops and self.code not in allowed:
            go_on = Choice("the data is right as it is", ["--allow", self.code])
            raise InputError(self.message, choices=[*self.choices, go_on])
