"""The choices of --format, and the endings of --output."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from cvcompare.render.screen import Screen

if TYPE_CHECKING:
    from cvcompare.report import Report

Format = Callable[["Report", Screen], str]


def _on_demand(module: str, function: str) -> Format:
    """--help lists the formats, and should not wait for their libraries."""
    return lambda report, screen: getattr(import_module(f"cvcompare.render.formats.{module}"), function)(
        report, screen
    )


FORMATS: dict[str, Format] = {
    "table": _on_demand("terminal", "terminal"),
    "json": _on_demand("data", "as_json"),
    "csv": _on_demand("data", "as_csv"),
    "latex": _on_demand("latex", "latex"),
    "markdown": _on_demand("markdown", "markdown"),
    "html": _on_demand("html", "page"),
}
BY_ENDING: dict[str, Format] = {
    ".txt": FORMATS["table"],
    ".md": FORMATS["markdown"],
    ".json": FORMATS["json"],
    ".csv": FORMATS["csv"],
    ".tex": FORMATS["latex"],
    ".html": FORMATS["html"],
    ".xml": _on_demand("junit", "junit"),
}
