"""The Python API. The command calls these same functions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from cvcompare._util.text import flag, listing
from cvcompare._util.writing import create_all
from cvcompare.data import Measured
from cvcompare.errors import InputError
from cvcompare.keywords import DemoKeywords, PowerKeywords, RowsKeywords, SplitsKeywords, TrackKeywords
from cvcompare.metrics import Takes
from cvcompare.options import ReadOptions, Role
from cvcompare.report import Report, explanation
from cvcompare.result import Result
from cvcompare.study.demo import demo_study, files_to_try
from cvcompare.study.reporting import study, study_log
from cvcompare.validation import flags_given, validate_options

__all__ = ["Result", "compare_rows", "compare_splits", "demo", "power", "track"]

_FLAGS_OF_A_LOG = {"--metric", "--better", "--units", "--level"}
_FLAGS_OF_A_LOG |= {"--explain", "--role", "--model-column", "--where", "--decimal"}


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
    return _result(report)


def _compare(
    command: str, inputs: tuple[object, ...], keywords: Mapping[str, Any], log: object = None
) -> Result:
    from cvcompare.reading import read_inputs  # The demo reads nothing, and is spared Arrow.

    request, flags = validate_options(command, keywords), flags_given(keywords)
    refusal = None if log is None else _refusal_for_log(bool(inputs), flags)
    if refusal and not request.explain:
        raise refusal
    reading = read_inputs(inputs, log, request.reading)
    refusal = refusal or reading.refusal
    if request.explain:
        return _result(explanation(command, reading.plans, refusal))
    if refusal:
        raise refusal
    if reading.log_metric:
        report = study_log(reading.log, reading.log_metric, reading.plans, request)
    else:
        report = study(reading.measured, reading.plans, request, reading.log)
    idle = [*_idle_flags(flags, reading.measured, report), *_idle_roles(request.reading, report)]
    notes = (f"{listing(idle)} changed nothing here.",) if idle else ()
    return _result(replace(report, inputs=reading.paths, notes=(*report.notes, *notes)))


def _result(report: Report) -> Result:
    others = tuple(_result(replace(each, inputs=report.inputs)) for each in report.other_metrics)
    return Result(**vars(replace(report, other_metrics=others)))


def _refusal_for_log(has_files: bool, flags: set[str]) -> InputError | None:
    if has_files != ("--public-size" in flags):
        return InputError(
            "The submissions' files and --public-size go together: it takes both to tell noise from a shift.",
            "Give both or, to follow the scores of the log alone, neither.",
        )
    if not has_files and (unusable := sorted(flags - _FLAGS_OF_A_LOG)):
        return InputError(
            f"With only a log, there are no rows for {listing(unusable, last='or')} to act on.",
            "Add the submissions' files and --public-size M, or give the log without that.",
        )
    return None


def _idle_flags(flags: set[str], measured: Sequence[Measured], report: Report) -> list[str]:
    """Flags that these metrics have no use for. They are no error, as one script may serve every metric."""
    computed = [each.data.metric for each in measured if each.data.target]
    draws = report.command == "power" or any(
        each.design.method in ("bootstrap", "runs") for each in report.metrics
    )
    is_used = {
        "--clip": any(metric.name == "logloss" for metric in computed),
        "--positive": any(metric.takes is not Takes.NUMBERS for metric in computed),
        "--threshold": any(each.design.threshold is not None for each in report.metrics),
        "--draws": draws,
        "--seed": draws,
    }
    return [name for name, used in is_used.items() if name in flags and not used]


def _idle_roles(options: ReadOptions, report: Report) -> list[str]:
    """Roles that were asked for, where the column still went unused."""
    columns = [column for each in report.reading for column in each.columns]
    unused = {column.name for column in columns} - {c.name for c in columns if c.role is not Role.UNUSED}
    return [
        flag("--role", each.name, str(each.role))
        for each in options.columns
        if each.flag == "--role" and each.role is not Role.UNUSED and each.name in unused
    ]
