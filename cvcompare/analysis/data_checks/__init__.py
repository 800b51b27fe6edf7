"""Checks on the paired data, which serve every layout and file type alike. Each may give a `Finding`."""

from collections.abc import Callable, Iterable, Sequence

from cvcompare.analysis.data_checks import lines, origins, ranges, scores, values
from cvcompare.analysis.scored import ScoredData
from cvcompare.data import LogLine, Measured
from cvcompare.errors import InputError
from cvcompare.findings import Finding
from cvcompare.metrics import Metric
from cvcompare.options import Options
from cvcompare.report import Caution

ON_THE_DATA: tuple[Callable[[Measured, Options], Finding | None], ...] = (
    origins.truth_as_a_model,
    origins.one_file_as_two_models,
    origins.failed_rows,
    lines.named_as_a_summary,
    lines.mean_of_the_others,
    values.placeholder_score,
    values.placeholder_target,
    ranges.check_ranges,
    values.zero_throughout,
    values.never_predicted,
    values.unlike_units,
    values.wrong_scale,
    values.hard_labels,
    lines.copied_lines,
    lines.identical_runs,
)


def check_data(measured: Measured, options: Options) -> tuple[Caution, ...]:
    """Before anything is compared. The reader's own findings come first."""
    found = (check(measured, options) for check in ON_THE_DATA)
    return _heed(measured.notes.findings, options) + _heed(found, options)


def check_scores(measured: Measured, scored: ScoredData, log: Sequence[LogLine]) -> tuple[Caution, ...]:
    """Once the models are scored."""
    options = scored.options
    found = (
        scores.typed_in_percent(scored),
        values.floor_in_other_units(measured, scored),
        scores.log_disagrees(scored, log),
        scores.worse_than_constant(scored, measured.notes),
    )
    return _heed(found, options)


def check_log(log: Sequence[LogLine], metric: Metric, options: Options) -> tuple[Caution, ...]:
    """A log of submissions has no paired data, but may have the same faults."""
    ranges.check_range_of_log(log, metric, options)
    found = (scores.summary_in_log(log), scores.zero_in_log(log, metric), scores.log_in_two_units(log))
    return _heed(found, options)


def first_stop(measured: Sequence[Measured], options: Options) -> InputError | None:
    """For --explain, which compares nothing."""
    try:
        for each in measured:
            check_data(each, options)
    except InputError as refusal:
        return refusal
    return None


def _heed(findings: Iterable[Finding | None], options: Options) -> tuple[Caution, ...]:
    cautions = []
    for finding in filter(None, findings):
        finding.stop_unless_allowed(options.allow)
        cautions.append(Caution(finding.code, finding.message, tuple(finding.models)))
    return tuple(cautions)
