"""From any input to paired data.

Each folder is a step: `files/` gives a DataFrame, `opening/` its lines of data and a kind for each column,
`values/` the models, `units/` the key, and `pairing/` the arrays. `building.py` runs the last three.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cvcompare._util.text import listing
from cvcompare.data import InputReading, LogLine, Measured
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric
from cvcompare.metrics.asked import ask
from cvcompare.metrics.custom import columns_asked_by, load_functions, name_of
from cvcompare.options import ColumnFlag, Options, Role, options_of
from cvcompare.read import log as logs
from cvcompare.read.accounting import readings, refuse_doubtful_lines
from cvcompare.read.arguments import sources_of
from cvcompare.read.building import build
from cvcompare.read.opening import Inputs, check_flags, keep_wanted_lines, open_inputs, open_log
from cvcompare.sources import Source, source_of

# A flag that a choice would add, and the options beside which it would be refused.
_CLASHES = {
    "--metric": {"metric"},
    "--decimal": {"decimal"},
    "--model-column": {"model_column"},
    "--id": {"by_position"},
    "--by-position": {"id", "by_position", "runs"},
}


@dataclass(frozen=True)
class Reading:
    plans: tuple[InputReading, ...] = ()
    measured: tuple[Measured, ...] = ()
    log: tuple[LogLine, ...] = ()
    log_metric: Metric | None = None  # Where there is only the log.
    paths: tuple[str, ...] = ()
    refusal: InputError | None = None


def read_inputs(arguments: Sequence[object], log: object, options: Options) -> Reading:
    """Bad input comes back as a `refusal`, beside as much of the plans as could be made."""
    inputs = Inputs()
    paths: tuple[str, ...] = ()
    try:
        sources = sources_of(arguments) if arguments or log is None else []
        others = [
            source_of(each, "the log")
            for each in (log, options.truth, options.public_ids)
            if each is not None
        ]
        paths = tuple(filter(None, (source.path for source in sources + others)))
        if paths.count("-") > 1:
            raise InputError("Standard input can be read only once.", "Give the other inputs as files.")
        options = _with_functions(options)
        if log is None:
            found = Reading(measured=_read_models(inputs, sources, options))
        else:
            found = _read_with_log(inputs, others[0], sources, options)
    except InputError as refusal:
        refusal.choices = [choice for choice in refusal.choices if _can_be_added(choice, options)]
        return Reading(readings(inputs.every, refused=True), paths=paths, refusal=refusal)
    return replace(found, plans=readings(inputs.every, refused=False), paths=paths)


def _with_functions(options: Options) -> Options:
    """With the user's functions loaded, and the further columns that they ask for named as a flag would."""
    metrics = load_functions(options.metric)
    asked = (
        ColumnFlag(f"Your metric {name_of(function)}", column, Role.ARGUMENT)
        for function in metrics
        if callable(function)
        for column in columns_asked_by(function)
    )
    return replace(options, metric=metrics, arguments=tuple(asked))


def _can_be_added(choice: Choice, options: Options) -> bool:
    """A choice is appended, so it cannot take the place of a flag that is there."""
    flag = choice.flags[0]
    if flag == "--role":
        return choice.flags[-1].rpartition("=")[0] not in options.named_by("--role")
    if flag in ("--by", "--per"):
        return flag.removeprefix("--") in options_of(options.command)
    return options.given.isdisjoint(_CLASHES.get(flag, ()))


def _read_models(inputs: Inputs, sources: Sequence[Source], options: Options) -> tuple[Measured, ...]:
    open_inputs(inputs, sources, options)
    for sheet in inputs.models:
        logs.refuse_log(sheet)
    keep_wanted_lines(inputs, options)
    return build(inputs, options)


def _read_with_log(inputs: Inputs, source: Source, sources: Sequence[Source], options: Options) -> Reading:
    if len(options.metric) > 1:
        raise InputError("A leaderboard has one metric.", "Give --metric once.")
    sheet = inputs.log = open_log(source, options)
    asked = ask(options.metric[0]) if options.metric else None
    lines, columns = logs.read_log(sheet, asked, has_files=bool(sources))
    refuse_doubtful_lines(sheet, options)
    if not sources:
        check_flags(inputs, options)
        metric = logs.metric_of_log(sheet, columns, asked, options)
        return Reading(log=tuple(lines), log_metric=metric)
    (measured,) = _read_models(inputs, sources, options)[:1]
    lines, renamed = logs.match_files(lines, [model.name for model in measured.data.models])
    return Reading(measured=(_as_in_the_log(measured, lines, renamed),), log=tuple(lines))


def _as_in_the_log(measured: Measured, lines: Sequence[LogLine], renamed: dict[str, str]) -> Measured:
    models = tuple(replace(model, name=renamed.get(model.name, model.name)) for model in measured.data.models)
    names = {model.name for model in models}
    notes = measured.notes
    if without_file := listing((line.name for line in lines if line.name not in names), 5):
        notes = replace(notes, remarks=(*notes.remarks, f"There is no file for {without_file}."))
    return replace(measured, data=replace(measured.data, models=models), notes=notes)
