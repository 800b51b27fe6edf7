"""What the Python API returns: the report, and the ways to look at it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cvcompare.render.formats import FORMATS, data
from cvcompare.render.screen import Screen
from cvcompare.report import Report, as_data

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Report):
    """A report. Its attributes are the keys of the JSON report."""

    other_metrics: "tuple[Result, ...]" = ()

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return dict(as_data(self))

    def to_frame(self) -> "pd.DataFrame":
        """What `--format csv` prints: a row for each comparison and segment, size, or submission."""
        import pandas as pd

        return pd.DataFrame(data.records(self))

    def to_markdown(self) -> str:
        """What `--format markdown` prints."""
        return FORMATS["markdown"](self, Screen())

    def to_latex(self) -> str:
        """What `--format latex` prints."""
        return FORMATS["latex"](self, Screen())

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """The matplotlib figure, also saved if a path that ends in .png, .svg or .pdf is given."""
        from cvcompare.render.plots import plot

        return plot(self, None if path is None else Path(path))

    def __repr__(self) -> str:
        return FORMATS["table"](self, Screen()).rstrip("\n")

    def _repr_html_(self) -> str:
        from cvcompare.render.formats.markup import html

        return html(self)
