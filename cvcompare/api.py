"""The Python API. The command calls these same functions."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from cvcompare.keywords import DemoKeywords, PowerKeywords, RowsKeywords, SplitsKeywords
from cvcompare.result import Result
from cvcompare.study.demo import demo_study, files_to_try
from cvcompare.study.reporting import study
from cvcompare.validation import validate_options
from cvcompare.writing import create_all

__all__ = ["Result", "compare_rows", "compare_splits", "demo", "power"]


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
    request = validate_options("demo", options)
    report, first = demo_study(request.sampling, request.level)
    if request.write is not None:
        create_all(Path(request.write), files_to_try(first, request.sampling.seed))
        command = "cvcompare rows baseline.csv candidate.csv --public-ids public_ids.txt"
        note = f"Save one competition in {request.write}. There, try: {command}"
        report = replace(report, notes=(*report.notes, note))
    return Result(**vars(report))


def _compare(command: str, inputs: tuple[object, ...], keywords: Mapping[str, Any]) -> Result:
    from cvcompare.read.bridge import read_measured  # The demo reads nothing, and is spared Arrow.

    request = validate_options(command, keywords)
    measured, paths = read_measured(command, inputs, keywords)
    return Result(**vars(replace(study([measured], (), request), inputs=paths)))
