"""The Python API. The command takes the same way through `run`.

Each function's keywords are its command's options. `make docs` adds the line for a new one.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from cvcompare import scikit_learn
from cvcompare.analysis.data_checks import first_stop
from cvcompare.analysis.demo import report_on_demo
from cvcompare.analysis.reporting import report_on_log, report_on_models
from cvcompare.analysis.request_checks import notes_on_options, refusal_for_log
from cvcompare.config import configured
from cvcompare.errors import InputError
from cvcompare.options import Direction, Options, options_of
from cvcompare.render.saving import check_outputs, save
from cvcompare.report import Report
from cvcompare.result import Result
lazy from cvcompare.read import read_inputs  # The demo reads nothing, and is spared Arrow.

__all__ = ["Result", "compare_rows", "compare_splits", "demo", "power", "track"]

Names = str | Sequence[str]
FilePath = str | os.PathLike[str]
MetricChoice = str | Callable[..., Any]


def _describes_options[Function: Callable[..., Result]](command: str) -> Callable[[Function], Function]:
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
    better: Names | Mapping[str, Direction] | None = None,
    units: str | None = None,
    folds: int | None = None,
    test_fraction: float | None = None,
    runs: bool | None = None,
    rolling: bool | None = None,
    cv: object = None,
    independent: bool | None = None,
    by: object = None,
    weight: object = None,
    config: FilePath | None = None,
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
    allow: Names | None = None,
    output: FilePath | Sequence[FilePath] | None = None,
) -> Result:
    """Compare models by their scores on each split, training run or data set.

    Splits share data, so there is a test only once a keyword such as `folds` says how they were made.

    Args:
        *inputs: Paths, DataFrames, Series, arrays, lists, the dicts of scikit-learn's `cross_validate`, or
            its fitted searches. One dict of these, by the models' names, does as well. The first model is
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
    better: Names | Mapping[str, Direction] | None = None,
    units: str | None = None,
    truth: object = None,
    target: Names | None = None,
    positive: str | int | bool | None = None,
    classes: str | Iterable[object] | None = None,
    threshold: float | None = None,
    clip: float | None = None,
    group: object = None,
    per: object = None,
    blocks: int | None = None,
    independent: bool | None = None,
    balance: object = None,
    by: object = None,
    worst: int | None = None,
    weight: object = None,
    fold: object = None,
    blend: bool | None = None,
    public_ids: object = None,
    public_size: int | None = None,
    public_scores: Sequence[str | float] | None = None,
    draws: int | None = None,
    seed: int | None = None,
    config: FilePath | None = None,
    level: float | None = None,
    margin: float | Names | Mapping[str, float | str] | None = None,
    require: Names | Mapping[str, Names] | None = None,
    min_rows: int | None = None,
    explain: bool | None = None,
    role: Names | Mapping[str, str] | None = None,
    column: Names | None = None,
    id: Names | None = None,
    model_column: str | None = None,
    where: Names | Mapping[str, object] | None = None,
    decimal: Literal[".", ","] | None = None,
    by_position: bool | None = None,
    drop_incomplete: bool | None = None,
    fill: str | float | None = None,
    allow: Names | None = None,
    output: FilePath | Sequence[FilePath] | None = None,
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
    better: Names | Mapping[str, Direction] | None = None,
    units: str | None = None,
    truth: object = None,
    target: Names | None = None,
    positive: str | int | bool | None = None,
    classes: str | Iterable[object] | None = None,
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
    config: FilePath | None = None,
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
    allow: Names | None = None,
    output: FilePath | Sequence[FilePath] | None = None,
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
    better: Names | Mapping[str, Direction] | None = None,
    units: str | None = None,
    truth: object = None,
    target: Names | None = None,
    positive: str | int | bool | None = None,
    classes: str | Iterable[object] | None = None,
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
    config: FilePath | None = None,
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
    allow: Names | None = None,
    output: FilePath | Sequence[FilePath] | None = None,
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
    config: FilePath | None = None,
    level: float | None = None,
    output: FilePath | Sequence[FilePath] | None = None,
    write: FilePath | None = None,
) -> Result:
    """Show why pairing works, by the study of `power` on simulated competitions.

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
    try:
        if command == "splits":
            inputs, keywords = scikit_learn.unpack(inputs, keywords)
        with configured(command, keywords) as options:
            result = run(options, inputs, log)
        save(result.report, options.output)
    except InputError as refusal:
        refusal.in_python = True
        raise
    return result


def run(options: Options, inputs: Sequence[object] = (), log: object = None) -> Result:
    """Carry out a command, short of saving its outputs. `log` is that of `track`."""
    check_outputs(options.output, has_gate=options.gated)
    report = report_on_demo(options) if options.command == "demo" else _compare(options, inputs, log)
    paths = filter(None, (*report.inputs, options.config))
    # The working folder may change before `Result.save`.
    return Result.of(replace(report, inputs=tuple(p if p == "-" else os.path.abspath(p) for p in paths)))


def _compare(options: Options, inputs: Sequence[object], log: object) -> Report:
    refusal = None if log is None else refusal_for_log(bool(inputs), options)
    if refusal and not options.explain:
        raise refusal
    reading = read_inputs(inputs, log, options)
    refusal = refusal or reading.refusal
    if options.explain:
        refusal = refusal or first_stop(reading.measured, options)
        return Report(command=options.command, reading=reading.plans, inputs=reading.paths, refusal=refusal)
    if refusal:
        raise refusal
    if reading.log_metric:
        report = report_on_log(reading.log, reading.log_metric, reading.plans, options)
    else:
        report = report_on_models(reading.measured, reading.plans, options, reading.log)
    return replace(
        report.with_notes(*notes_on_options(options, reading.measured, report)), inputs=reading.paths
    )
