"""From a report to text and pictures. An output format is a function and a line in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cvcompare.report import Report

# Each is imported only when it is asked for.
FORMATS = {
    "table": "terminal.terminal",
    "json": "data.as_json",
    "csv": "data.as_csv",
    "markdown": "markup.markdown",
}


@dataclass(frozen=True)
class Screen:
    """Where the text will go. A format that is no picture of a screen ignores it."""

    width: int = 80
    colour: bool = False
    ascii_only: bool = False


def rendered(report: "Report", form: str, screen: Screen) -> str:
    module, name = FORMATS[form].split(".")
    render: Callable[[Report, Screen], str] = getattr(import_module(f"{__name__}.{module}"), name)
    return render(report, screen)
