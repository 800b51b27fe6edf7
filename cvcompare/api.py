"""The Python API. The command takes the same way through `run`.

Each function's keywords are its command's options. `make docs` adds the line for a new one.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from cvcompare._util.text import flag, listing
from cvcompare._util.writing import create_all
from cvcompare.analysis.demo import demo_study, files_to_try
from cvcompare.analysis.reporting import study, study_log
from cvcompare.data import Measured
from cvcompare.errors import InputError
from cvcompare.metrics import Takes
from cvcompare.option_kinds import flag_of
from cvcompare.options import Direction, Options, Role, make_options, options_of
from cvcompare.report import Report, explanation
from cvcompare.result import Result

__all__ = ["Result", "compare_rows", "compare_splits", "demo", "power", "track"]

Names = str | Sequence[str]
MetricChoice = str | Callable[..., Any]
Function = TypeVar("Function", bound=Callable[..., Result])


def _describes_options(command: str) -> Callable[[Function], Function]:
    """Put a line for each of the command's options in place of {options} in the docstring."""

    def describe(function: Function) -> Function:
        text = function.__doc__ or ""
        before = text.partition("{options}")[0]
        indent = before[before.rfind("\n") :]
        lines = (f"{keyword}: {option.described}" for keyword, option in options_of(command).items())
        function.__doc__ = text.replace("{options}", indent.join(lines))
        return function

    return describe


@_describes_options("splits")
def compare_splits(
    *inputs: object,
    baseline: str | None = None,
    candidate: Names | None = None,
    metric: MetricChoice | Sequence[MetricChoice] | None = None,
    better: Direction | None = None,
    units: str | None = None,
    folds: int | None = None,
    test_fraction: float | None = None,
    runs: bool | None = None,
    independent: bool | None = None,
    by: object = None,
    weight: object = None,
    level: float | None = None,
    margin: float | Names | Mapping[str, float | str] | None = None,
    require: Names | Mapping[str, Names] | None = None,
    explain: bool | None = None,
    role: Names | Mapping[str, str] | None = None,
    column: Names | None = None,
    id: Names | None = None,
    model_column: str | None = None,
    where: Names | Mapping[str, object] | None = None,
    decimal: Literal[".", ","] | None = None,
    by_position: bool | None = None,
    drop_incomplete: bool | None = None,
) -> Result:
    """Compare models by their scores on each split, training run or data set.

    Splits share data, so there is a test only once a keyword such as `folds` says how they were made.

    Args:
        *inputs: Paths, DataFrames, Series, arrays, lists, or the dicts of scikit-learn's `cross_validate`
            and `cv_results_`. One dict of these, by the models' names, does as well. The first model is
            the baseline.
        {options}

    Returns:
        The report. Its attributes are the keys of the JSON, and it prints as the command's report does.

    Raises:
        InputError: The inputs or the keywords cannot be used. The message says what to change.

    Example:
        >>> scores = {"old": [0.81, 0.79, 0.84, 0.80, 0.82], "new": [0.84, 0.83, 0.86, 0.83, 0.86]}
        >>> compare_splits(scores, metric="accuracy", folds=5).comparisons[0].verdict
        'better'

    References:
        Nadeau and Bengio (2003), Inference for the generalization error. Machine Learning 52.
        Demšar (2006), Statistical comparisons of classifiers over multiple data sets. JMLR 7.
    """
    return _call("splits", **locals())


@_describes_options("rows")
def compare_rows(
    *inputs: object,
    baseline: str | None = None,
    candidate: Names | None = None,
    metric: MetricChoice | Sequence[MetricChoice] | None = None,
    better: Direction | None = None,
    units: str | None = None,
    truth: object = None,
    target: Names | None = None,
    positive: str | int | bool | None = None,
    threshold: float | None = None,
    clip: float | None = None,
    group: object = None,
    blocks: int | None = None,
    independent: bool | None = None,
    by: object = None,
    worst: int | None = None,
    weight: object = None,
    fold: object = None,
    public_ids: object = None,
    public_size: int | None = None,
    public_scores: Sequence[str | float] | None = None,
    draws: int | None = None,
    seed: int | None = None,
    level: float | None = None,
    margin: float | Names | Mapping[str, float | str] | None = None,
    require: Names | Mapping[str, Names] | None = None,
    explain: bool | None = None,
    role: Names | Mapping[str, str] | None = None,
    column: Names | None = None,
    id: Names | None = None,
    model_column: str | None = None,
    where: Names | Mapping[str, object] | None = None,
    decimal: Literal[".", ","] | None = None,
    by_position: bool | None = None,
    drop_incomplete: bool | None = None,
) -> Result:
    """Compare models by their loss on each row, or by their predictions and the truth.

    Args:
        *inputs: Paths, DataFrames, Series, arrays or lists. One dict of these, by the models' names, does
            as well, and there a list of arrays holds a model's training runs. The first model is the
            baseline.
        {options}

    Returns:
        The report. Its attributes are the keys of the JSON, and it prints as the command's report does.

    Raises:
        InputError: The inputs or the keywords cannot be used. The message says what to change.

    Example:
        >>> predictions = {"old": [2.5, 0.5, 5.0, 6.0], "new": [2.9, 1.1, 4.2, 7.1]}
        >>> result = compare_rows(predictions, truth=[3, 1, 4, 7], metric="mae")
        >>> round(result.comparisons[0].gain, 3)
        0.625

    References:
        Dietterich (1998), Approximate statistical tests for comparing supervised classification learning
        algorithms. Neural Computation 10.
        DeLong, DeLong and Clarke-Pearson (1988), Comparing the areas under two or more correlated receiver
        operating characteristic curves. Biometrics 44.
    """
    return _call("rows", **locals())


@_describes_options("power")
def power(
    *inputs: object,
    baseline: str | None = None,
    candidate: Names | None = None,
    metric: MetricChoice | Sequence[MetricChoice] | None = None,
    better: Direction | None = None,
    units: str | None = None,
    truth: object = None,
    target: Names | None = None,
    positive: str | int | bool | None = None,
    threshold: float | None = None,
    clip: float | None = None,
    group: object = None,
    blocks: int | None = None,
    independent: bool | None = None,
    weight: object = None,
    fold: object = None,
    sizes: Sequence[int] | None = None,
    draws: int | None = None,
    seed: int | None = None,
    gain: float | None = None,
    level: float | None = None,
    margin: float | Names | Mapping[str, float | str] | None = None,
    require: Names | Mapping[str, Names] | None = None,
    explain: bool | None = None,
    role: Names | Mapping[str, str] | None = None,
    column: Names | None = None,
    id: Names | None = None,
    model_column: str | None = None,
    where: Names | Mapping[str, object] | None = None,
    decimal: Literal[".", ","] | None = None,
    by_position: bool | None = None,
    drop_incomplete: bool | None = None,
) -> Result:
    """Say how many rows it takes to find the gain of one model over another.

    Args:
        *inputs: Two models, as for `compare_rows`.
        {options}

    Returns:
        The report, whose `power` has the chances at each of the `sizes`, and the rows needed.

    Raises:
        InputError: The inputs or the keywords cannot be used. The message says what to change.

    Example:
        >>> losses = {"old": [0.9, 0.4, 0.7, 0.2, 0.6], "new": [0.7, 0.5, 0.6, 0.3, 0.4]}
        >>> power(losses, better="lower", gain=0.01).power.rows_needed.paired
        1806

    References:
        Card and others (2020), With little power comes great responsibility. EMNLP.
    """
    return _call("power", **locals())


@_describes_options("track")
def track(
    log: object,
    *inputs: object,
    metric: MetricChoice | Sequence[MetricChoice] | None = None,
    better: Direction | None = None,
    units: str | None = None,
    truth: object = None,
    target: Names | None = None,
    positive: str | int | bool | None = None,
    threshold: float | None = None,
    clip: float | None = None,
    group: object = None,
    blocks: int | None = None,
    independent: bool | None = None,
    weight: object = None,
    fold: object = None,
    public_size: int | None = None,
    draws: int | None = None,
    seed: int | None = None,
    level: float | None = None,
    explain: bool | None = None,
    role: Names | Mapping[str, str] | None = None,
    column: Names | None = None,
    id: Names | None = None,
    model_column: str | None = None,
    where: Names | Mapping[str, object] | None = None,
    decimal: Literal[".", ","] | None = None,
    by_position: bool | None = None,
    drop_incomplete: bool | None = None,
) -> Result:
    """Follow the gap between local and public scores, over all the submissions to a competition.

    Args:
        log: A path or a table with a line for each submission: its name, its local score and its public one.
        *inputs: The submissions' out-of-fold predictions, as for `compare_rows`. With these and a
            `public_size`, the report also says which gaps are more than luck explains.
        {options}

    Returns:
        The report, whose `track` has each submission's gap.

    Raises:
        InputError: The inputs or the keywords cannot be used. The message says what to change.

    Example:
        >>> log = {"name": ["first", "second"], "cv": [0.81, 0.83], "lb": [0.80, 0.79]}
        >>> track(log, metric="auc").track.best_local
        'second'

    References:
        Blum and Hardt (2015), The Ladder: a reliable leaderboard for machine learning competitions. ICML.
    """
    return _call("track", **locals())


@_describes_options("demo")
def demo(
    *,
    sizes: Sequence[int] | None = None,
    draws: int | None = None,
    seed: int | None = None,
    level: float | None = None,
    write: str | os.PathLike[str] | None = None,
) -> Result:
    """Show why pairing works, by the study of `power` on constructed competitions.

    Args:
        {options}

    Returns:
        The report, with the same `power` as that function gives.

    Example:
        >>> size = demo(sizes=[1000], draws=10).power.sizes[0]
        >>> size.paired_se < size.unpaired_se
        True
    """
    return _call("demo", **locals())


def _call(command: str, inputs: Sequence[object] = (), log: object = None, **keywords: Any) -> Result:
    return run(make_options(command, keywords), inputs, log)


def run(options: Options, inputs: Sequence[object] = (), log: object = None) -> Result:
    """Carry out a command. `log` is that of `track`."""
    if options.command == "demo":
        return _result(_demo(options))
    return _compare(options, inputs, log)


def _demo(options: Options) -> Report:
    report, first = demo_study(options)
    if options.write is None:
        return report
    create_all(Path(options.write), files_to_try(first, options.seed))
    command = "cvcompare rows baseline.csv candidate.csv --public-ids public_ids.txt"
    note = f"Save one competition in {options.write}. There, try: {command}"
    return replace(report, notes=(*report.notes, note))


def _compare(options: Options, inputs: Sequence[object], log: object) -> Result:
    from cvcompare.reading import read_inputs  # The demo reads nothing, and is spared Arrow.

    refusal = None if log is None else _refusal_for_log(bool(inputs), options)
    if refusal and not options.explain:
        raise refusal
    reading = read_inputs(inputs, log, options)
    refusal = refusal or reading.refusal
    if options.explain:
        return _result(explanation(options.command, reading.plans, refusal))
    if refusal:
        raise refusal
    if reading.log_metric:
        report = study_log(reading.log, reading.log_metric, reading.plans, options)
    else:
        report = study(reading.measured, reading.plans, options, reading.log)
    idle = [*_idle_flags(options, reading.measured, report), *_idle_roles(options, report)]
    notes = (f"{listing(idle)} changed nothing here.",) if idle else ()
    return _result(replace(report, inputs=reading.paths, notes=(*report.notes, *notes)))


def _result(report: Report) -> Result:
    others = tuple(_result(replace(each, inputs=report.inputs)) for each in report.other_metrics)
    return Result(**vars(replace(report, other_metrics=others)))


def _refusal_for_log(has_files: bool, options: Options) -> InputError | None:
    if has_files != bool(options.public_size):
        return InputError(
            "The submissions' files and --public-size go together: it takes both to tell noise from a shift.",
            "Give both or, to follow the scores of the log alone, neither.",
        )
    unusable = sorted(flag_of(key) for key in options.given if not options_of("track")[key].for_log)
    if unusable and not has_files:
        return InputError(
            f"With only a log, there are no rows for {listing(unusable, last='or')} to act on.",
            "Add the submissions' files and --public-size M, or give the log without that.",
        )
    return None


def _idle_flags(options: Options, measured: Sequence[Measured], report: Report) -> list[str]:
    """Flags that these metrics have no use for. They are no error, as one script may serve every metric."""
    computed = [each.data.metric for each in measured if each.data.target]
    draws = report.command == "power" or any(
        each.design.method in ("bootstrap", "runs") for each in report.metrics
    )
    is_used = {
        "clip": any(metric.name == "logloss" for metric in computed),
        "positive": any(metric.takes is not Takes.NUMBERS for metric in computed),
        "threshold": any(each.design.threshold is not None for each in report.metrics),
        "draws": draws,
        "seed": draws,
    }
    return [flag_of(key) for key, used in is_used.items() if key in options.given and not used]


def _idle_roles(options: Options, report: Report) -> list[str]:
    """Roles that were asked for, where the column still went unused."""
    columns = [column for each in report.reading for column in each.columns]
    unused = {column.name for column in columns} - {c.name for c in columns if c.role is not Role.UNUSED}
    return [
        flag("--role", each.name, str(each.role))
        for each in options.columns
        if each.flag == "--role" and each.role is not Role.UNUSED and each.name in unused
    ]
