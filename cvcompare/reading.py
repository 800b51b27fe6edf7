"""From the inputs to paired data: plan, and then carry the plan out."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from cvcompare._util.text import listing
from cvcompare.data import InputReading, LogLine, Measured
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import Options
from cvcompare.pair import build_paired_data
from cvcompare.plan import log as logs
from cvcompare.plan import plan_inputs
from cvcompare.plan.inputs import Drafts, check_flags, open_log
from cvcompare.plan.opening.arguments import sources_of
from cvcompare.plan.values.measures import ask
from cvcompare.sources import Source, source_of


@dataclass(frozen=True)
class Reading:
    plans: tuple[InputReading, ...] = ()
    measured: tuple[Measured, ...] = ()
    log: tuple[LogLine, ...] = ()
    log_metric: Metric | None = None  # Where there is only the log.
    paths: tuple[str, ...] = ()
    refusal: InputError | None = None


def read_inputs(inputs: Sequence[object], log: object, options: Options) -> Reading:
    """Bad input comes back as a `refusal`, beside as much of the plans as could be made."""
    drafts = Drafts()
    try:
        with ExitStack() as stack:
            sources = sources_of(inputs) if inputs or log is None else []
            others = [
                source_of(each, "the log")
                for each in (log, options.truth, options.public_ids)
                if each is not None
            ]
            paths = tuple(source.path for source in (*sources, *others) if source.path)
            if paths.count("-") > 1:
                raise InputError("Standard input can be read only once.", "Give the other inputs as files.")
            if log is None:
                found = Reading(measured=_read_models(drafts, sources, options, stack))
            else:
                found = _read_with_log(drafts, others[0], sources, options, stack)
            return replace(found, plans=drafts.readings(), paths=paths)
    except InputError as refusal:
        return Reading(drafts.readings(refused=True), refusal=refusal)


def _read_models(
    drafts: Drafts, sources: Sequence[Source], options: Options, stack: ExitStack
) -> tuple[Measured, ...]:
    plan = plan_inputs(drafts, sources, options, stack)
    return tuple(build_paired_data(plan, measure) for measure in plan.metrics)


def _read_with_log(
    drafts: Drafts, source: Source, sources: Sequence[Source], options: Options, stack: ExitStack
) -> Reading:
    if len(options.metric) > 1:
        raise InputError("A leaderboard has one metric.", "Give --metric once.")
    draft = open_log(drafts, source, options, stack)
    asked = ask(options.metric[0]) if options.metric else None
    lines, columns = logs.read_log(draft, asked, has_files=bool(sources))
    if not sources:
        check_flags(drafts, options)
        metric = logs.metric_of_log(draft, columns, asked, options)
        logs.check_scores(draft, lines, metric, options)
        return Reading(log=tuple(lines), log_metric=metric)
    measured = _read_models(drafts, sources, options, stack)
    lines, renamed = logs.match_files(lines, [model.name for model in measured[0].data.models])
    logs.check_scores(draft, lines, measured[0].data.metric, options)
    return Reading(
        measured=tuple(_as_in_the_log(each, lines, renamed) for each in measured), log=tuple(lines)
    )


def _as_in_the_log(measured: Measured, lines: Sequence[LogLine], renamed: dict[str, str]) -> Measured:
    models = tuple(replace(model, name=renamed.get(model.name, model.name)) for model in measured.data.models)
    names = {model.name for model in models}
    without_file = listing((line.name for line in lines if line.name not in names), 5)
    remarks = (*measured.notes.remarks, *([f"There is no file for {without_file}."] if without_file else []))
    return replace(
        measured, data=replace(measured.data, models=models), notes=replace(measured.notes, remarks=remarks)
    )
