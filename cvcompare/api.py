"""The Python API. The command calls these same functions."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from cvcompare.errors import InputError
from cvcompare.read.options import DemoKeywords, PowerKeywords, RowsKeywords, SplitsKeywords, checked
from cvcompare.read.panel import Panel
from cvcompare.result import Result
from cvcompare.sources import source_of
from cvcompare.study import demo_study, study
from cvcompare.writing import create_all

__all__ = ["Result", "compare_rows", "compare_splits", "demo", "power"]

_WRITTEN_PUBLIC_ROWS = 1000


def compare_splits(*inputs: object, **options: Unpack[SplitsKeywords]) -> Result:
    """Compare per-split scores.

    Each input is a path, DataFrame, Series, array, list, or the dict of `cross_validate` or `cv_results_`.
    One dict of these by model name does as well. The keywords are the flags of `cvcompare splits`.
    Bad input raises `InputError`.
    """
    return _compare("splits", inputs, options)


def compare_rows(*inputs: object, **options: Unpack[RowsKeywords]) -> Result:
    """Compare per-row losses, or predictions against a `truth`.

    Inputs are as for `compare_splits`, and the keywords are the flags of `cvcompare rows`.
    """
    return _compare("rows", inputs, options)


def power(*inputs: object, **options: Unpack[PowerKeywords]) -> Result:
    """From the inputs of `compare_rows`: what can a public sample of each of `sizes` rows show?"""
    return _compare("power", inputs, options)


def demo(**options: Unpack[DemoKeywords]) -> Result:
    """The study of `power` on constructed competitions. `write` names a folder to save one of them in."""
    asked = checked("demo", options)
    report, first = demo_study(asked)
    if asked.write is not None:
        create_all(Path(asked.write), _files_to_try(first, asked.seed))
        command = "cvcompare rows baseline.csv candidate.csv --public-ids public_ids.txt"
        report = replace(
            report, notes=(*report.notes, f"Save one competition in {asked.write}. There, try: {command}")
        )
    return Result(**vars(report))


def _compare(command: str, inputs: tuple[object, ...], keywords: Mapping[str, Any]) -> Result:
    from cvcompare.read import read_panel  # The demo reads nothing, and is spared pandas.
    from cvcompare.read.inputs import sources_of

    options = checked(command, keywords)
    sources = sources_of(inputs)
    sides = [source_of(side, "") for side in (options.truth, options.public_ids) if side is not None]
    paths = tuple(source.path for source in (*sources, *sides) if source.path)
    if paths.count("-") > 1:
        raise InputError("Standard input can be read only once.", "Give the other inputs as files.")
    return Result(**vars(replace(study(read_panel(sources, options), options), inputs=paths)))


def _files_to_try(panel: Panel, seed: int) -> dict[str, str]:
    files = {
        f"{entry.name}.csv": "id,loss\n"
        + "".join(f"{row},{loss:.6f}\n" for row, loss in enumerate(entry.values))
        for entry in panel.entries
    }
    public = np.sort(np.random.default_rng(seed).choice(len(panel), _WRITTEN_PUBLIC_ROWS, replace=False))
    return files | {"public_ids.txt": "".join(f"{row}\n" for row in public)}
