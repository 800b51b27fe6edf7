"""The Python API. The command calls these same functions."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from cvcompare.errors import InputError
from cvcompare.keywords import DemoKeywords, PowerKeywords, RowsKeywords, SplitsKeywords, TrackKeywords
from cvcompare.report import Caution, explanation
from cvcompare.result import Result
from cvcompare.study.demo import demo_study, files_to_try
from cvcompare.study.reporting import study, study_log
from cvcompare.validation import validate_options
from cvcompare.writing import create_all

__all__ = ["Result", "compare_rows", "compare_splits", "demo", "power", "track"]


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


def track(log: object, *inputs: object, **options: Unpack[TrackKeywords]) -> Result:
    """Follow the gap between local and public scores over a `log` with a line for each submission.

    With the inputs of `compare_rows` and a `public_size`, it also says which gaps are beyond noise.
    """
    return _compare("track", inputs, options, log)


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


def _compare(
    command: str, inputs: tuple[object, ...], keywords: Mapping[str, Any], log: object = None
) -> Result:
    from cvcompare.reading import read_inputs  # The demo reads nothing, and is spared Arrow.

    request = validate_options(command, keywords)
    if log is not None and bool(inputs) != bool(request.leaderboard.public_size):
        raise InputError(
            "The submissions' files and --public-size go together: it takes both to tell noise from a shift.",
            "Give both or, to follow the scores of the log alone, neither.",
        )
    reading = read_inputs(inputs, log, request.reading)
    if request.explain:
        refusals = (Caution("refused", str(reading.refusal).replace("\n", " ")),) if reading.refusal else ()
        return Result(**vars(explanation(command, reading.plans, refusals)))
    if reading.refusal:
        raise reading.refusal
    if reading.log_metric:
        report = study_log(reading.log, reading.log_metric, reading.plans, request)
    else:
        report = study(reading.measured, reading.plans, request, reading.log)
    return Result(**vars(replace(report, inputs=reading.paths)))
