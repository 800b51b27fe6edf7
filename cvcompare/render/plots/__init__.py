"""Making a plot and saving it. matplotlib is an extra, and loads only here."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

lazy from matplotlib import rc_context
lazy from matplotlib.figure import Figure

from cvcompare._util.writing import check_not_an_input, replace_whole
from cvcompare.errors import InputError
from cvcompare.report import Report
lazy from cvcompare.render.plots.figures import figure_of

_STYLE: Any = {
    "text.parse_math": False,  # A name with dollar signs is only a name.
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
}


def can_plot() -> bool:
    return find_spec("matplotlib") is not None


def check_plot(path: Path | None) -> None:
    """What can be known to fail before any work is done."""
    if path is not None and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(
            f"The name of the plot, {path}, does not say its format.", "End it in .png, .svg or .pdf."
        )
    if not can_plot():
        raise InputError(
            "Plots need matplotlib, which is not installed.",
            'Run `pip install matplotlib`, or `pip install ".[plot]"` in a clone of cvcompare.',
        )


def plot(report: Report, path: Path | None) -> Figure:
    check_plot(path)
    if report.explains:
        raise InputError("--explain compares nothing, so there is nothing to plot.", "Leave one of them out.")
    with _styled():
        figure = figure_of(report)
        if path is not None:
            check_not_an_input(path, report.inputs)
            content = io.BytesIO()
            figure.savefig(content, format=path.suffix[1:].lower(), dpi=200)
            replace_whole({path: content.getvalue()})
    return figure


def svg_for_a_page(report: Report) -> bytes:
    """The same for the same report. Its text stays text, so that the browser's fonts show any script."""
    content = io.BytesIO()
    with _styled(), rc_context({"svg.fonttype": "none", "svg.hashsalt": "cvcompare"}):
        figure_of(report, has_title=False).savefig(content, format="svg", metadata={"Date": None})
    return content.getvalue()


@contextmanager
def _styled() -> Iterator[None]:
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
