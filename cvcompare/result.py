"""What the Python API returns: the report, and the ways to look at it."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from cvcompare.errors import GateFailed, InputError
from cvcompare.render.formats import FORMATS, data
from cvcompare.render.saving import save
from cvcompare.render.screen import Screen
from cvcompare.report import Published, Report, as_data, published

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Published):
    """What a call found. Its attributes are the keys of the JSON report."""

    other_metrics: tuple[Result, ...] = ()
    report: Report = field(compare=False, metadata={"private": True})  # What the formats are made from.

    @classmethod
    def of(cls, report: Report) -> Result:
        others = (cls.of(replace(report, metrics=(each,), gate=each.gate)) for each in report.metrics[1:])
        return replace(cls(**vars(published(report)), report=report), other_metrics=tuple(others))

    @property
    def metrics(self) -> tuple[Result, ...]:
        """This result, and then that of each further metric."""
        return (self, *self.other_metrics)

    def check(self) -> Self:
        """This result, if its gate holds. For a test: `compare_rows(old, new, require="better").check()`.

        Raises:
            GateFailed: The gate does not hold. It is an `AssertionError`, whose message is the report.
            InputError: There is no gate.
        """
        __tracebackhide__ = True  # pytest then shows the test's own line.
        if self.gate is None:
            raise InputError("There is no gate to check.", 'Pass one to the call, as in require="better".')
        if not self.gate.holds:
            raise GateFailed(repr(self))
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report. The path ends in .txt, .md, .json, .csv, .tex, .html or, for JUnit, .xml."""
        save(self.report, [Path(path)])

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return dict(as_data(self))

    def to_frame(self) -> pd.DataFrame:
        """What `--format csv` prints: a row for each comparison and segment, size, or submission."""
        import pandas as pd

        return pd.DataFrame(data.records(self.report))

    def to_markdown(self) -> str:
        """What `--format markdown` prints."""
        return FORMATS["markdown"](self.report, Screen())

    def to_latex(self) -> str:
        """What `--format latex` prints."""
        return FORMATS["latex"](self.report, Screen())

    def to_html(self) -> str:
        """What `--format html` prints."""
        return FORMATS["html"](self.report, Screen())

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """The matplotlib figure, also saved if a path that ends in .png, .svg or .pdf is given."""
        from cvcompare.render.plots import plot

        return plot(self.report, None if path is None else Path(path))

    def __bool__(self) -> bool:
        raise TypeError(
            "A result is neither true nor false. "
            "Pass require=..., and then test result.gate, or call result.check() with no assert."
        )

    def __repr__(self) -> str:
        return FORMATS["table"](self.report, Screen(in_python=True)).rstrip("\n")

    def _repr_html_(self) -> str:
        from cvcompare.render.formats.html import notebook

        return notebook(self.report)
