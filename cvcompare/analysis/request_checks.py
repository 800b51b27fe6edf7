"""Whether the request suits the data, and which margin and gates fall to each metric."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cvcompare._util.text import flag, listing, words
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.verdicts import Decision
from cvcompare.data import Measured, PairedData, Unit
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.option_kinds import flag_of
from cvcompare.options import Floor, Margin, Options, Role, options_of
from cvcompare.report import Report


def decisions_for(measured: Sequence[Measured], options: Options) -> list[Decision]:
    """One for each metric."""
    names = [each.data.metric.name for each in measured]
    _check_names("--better", dict(options.better), measured)
    _check_names("--margin", dict(options.margin), measured)
    _check_names("--require", dict(options.require), measured)
    for_all = dict(options.margin).get(None, Margin())
    if len(measured) > 1 and for_all.amount and not for_all.is_share:
        examples = " ".join(flag("--margin", name, f"{for_all.amount:g}") for name in names[:2])
        raise InputError(
            f"One --margin cannot serve {listing(names)}, because they are on different scales.",
            f"Give each its own, as in {examples}, or a share of the baseline's score, as in --margin 1%.",
        )
    if len(measured) > 1 and (
        bare := [g for name, g in options.require if not name and isinstance(g, Floor)]
    ):
        raise InputError(
            f"One floor cannot serve {listing(names)}, because they are on different scales.",
            f"Name its metric, as in {flag('--require', f'{names[0]}{bare[0]}')}.",
        )
    return [_decision(each, options, for_all) for each in measured]


def _check_names(given_by: str, names: Iterable[str | None], measured: Sequence[Measured]) -> None:
    for name in names:
        if name is not None and not any(each.answers_to(name) for each in measured):
            compared = listing((each.data.metric.name for each in measured), last="or")
            raise InputError(
                f"{given_by} names the metric {name}, which is not being compared.",
                f"Name one of {compared}, or add {flag('--metric', name)}.",
            )


def _decision(measured: Measured, options: Options, margin_for_all: Margin) -> Decision:
    own = [margin for name, margin in options.margin if name is not None and measured.answers_to(name)]
    if len(own) > 1:
        raise InputError(f"--margin is given twice for {measured.data.metric.name}.", "Keep one.")
    gates = dict.fromkeys(gate for name, gate in options.require if name is None or measured.answers_to(name))
    floors = tuple(gate for gate in gates if isinstance(gate, Floor))
    for floor in floors:
        _check_floor(floor, measured.data.metric, options)
    tests = tuple(gate for gate in gates if not isinstance(gate, Floor))
    return Decision(options.level, own[0] if own else margin_for_all, tests, floors)


def _check_floor(floor: Floor, metric: Metric, options: Options) -> None:
    typed = flag("--require", f"{metric.name}{floor}")
    if options.command != "rows":
        raise InputError(
            f"{typed} is a floor, and only `cvcompare rows` takes one.",
            "Leave it out, or save a score or a prediction for each row.",
        )
    right = replace(floor, sign=">=" if metric.better == "higher" else "<=")
    if floor != right:
        raise InputError(
            f"{typed} has the wrong sign, since a {metric.better} {metric.label} is better.",
            f"Write {flag('--require', f'{metric.name}{right}')}.",
        )


def check_threshold(measured: Sequence[Measured], options: Options) -> None:
    metrics = [each.data.metric for each in measured]
    if options.threshold is not None and not any(each.takes and each.takes.may_cut for each in metrics):
        raise InputError(
            f"--threshold turns probabilities into labels, but {metrics[0].label} uses no labels.",
            "Leave it out, or add a metric of labels, such as --metric f1.",
        )


def check_order(measured: Measured, options: Options) -> None:
    """A gate does not take the first model for the baseline where it may as well be the candidate."""
    if not options.gated or options.picks:
        return
    first, second = (model.name for model in measured.data.models[:2])
    rise = _newness(second) - _newness(first)
    if rise < 0:
        problem = f"{first} comes first, so it would be the baseline, but the names suggest that {second} is."
    elif rise == 0 and measured.notes.in_one_long_table:
        problem = f"Only the order of the lines says whether {first} or {second} is the baseline."
    else:
        return
    names = (second, first) if rise else (first, second)
    choices = [Choice(f"{name} is the model to beat", ["-a", name]) for name in names]
    raise InputError(f"{problem} A gate needs to be told.", choices=choices)


def _newness(name: str) -> int:
    own = set(words(name))
    return bool(own & {"new", "candidate", "challenger"}) - bool(own & {"old", "baseline", "champion"})


def check_fit(data: PairedData, options: Options, decision: Decision) -> None:
    """Some questions are only for two models, or only for some inputs."""
    if options.per_split:
        _check_splitting(data, options, decision)
    names = [model.name for model in data.models]
    if len(names) > 2 and (options.command == "power" or options.public_scores):
        raise InputError(
            f"{'--public-scores' if options.public_scores else 'power'} is for two models, and there are "
            f"{len(names):,}: {listing(names)}.",
            "Choose two with -a and -b. To follow many submissions, use `cvcompare track`.",
        )
    if options.public_size and data.columns(Unit.PUBLIC):
        raise InputError(
            "--public-size is for hidden public rows, and a Usage column already says which rows are public.",
            "Leave out --public-size and --public-scores.",
        )
    for score in options.public_scores if data.target else ():
        if not data.metric.low <= score <= data.metric.high:
            raise InputError(
                f"--public-scores has {score}, which {data.metric.label} cannot take.",
                "Give the scores on the scale of the local ones: as fractions, and not negated.",
            )


def check_fill(data: PairedData, options: Options) -> None:
    """Under a gate, a model must not gain by failing to give a score."""
    if not options.gated or data.target or not any(model.filled for model in data.models):
        return
    sign = data.metric.sign
    worst = sign * min(float((sign * run).min()) for model in data.models for run in model.runs)
    if sign * (float(options.fill or 0) - worst) > 0:
        raise InputError(
            f"--fill {options.fill} is a better {data.metric.label} than the worst that any model has, "
            f"{worst:g}, so a model could pass the gate by failing.",
            f"Pass --fill {worst!r} in its place, or anything worse.",
        )


def check_by_target(scored: ScoredData) -> None:
    """Macro averages, kappa and R2 set the target's values against each other."""
    data, metric = scored.data, scored.data.metric
    is_an_error = metric.takes is Takes.NUMBERS and metric.better == "lower"
    # A ranking such as AUC has no value within one class, and says so.
    is_harmless = metric.takes in (Takes.AS_SAVED, Takes.BINARY_SCORES, Takes.CLASS_SCORES)
    if data.segments_by_target and not (is_an_error or is_harmless or scored.models[0].score.is_mean):
        raise InputError(
            f"{metric.label} compares rows with different targets, so it means nothing within one value of "
            f"{data.segments_by_target[0]}.",
            "Leave out that --by, or use a metric that scores single rows, such as accuracy or mae.",
        )


def _check_splitting(data: PairedData, options: Options, decision: Decision) -> None:
    within = sorted(map(flag_of, options.given & {"folds", "test_fraction", "runs", "rolling"}))
    tested_gates = [gate for gate in decision.gates if gate != "consistent"]
    if segments := data.columns(Unit.SEGMENT):
        _check_data_sets([column.name for column in segments], options, decision)
        if "not-worse" in tested_gates and not within:
            raise _needs_a_test("not-worse", "--folds K, --test-fraction F, --rolling or --runs")
    elif options.independent and within:
        raise InputError(
            f"{within[0]} and --independent cannot be used together on one data set.",
            "Keep one of them or, if there are several data sets, name their column with --by COL.",
        )
    elif tested_gates and not (within or options.independent):
        raise _needs_a_test(
            tested_gates[0], "--folds K, --test-fraction F, --rolling, --independent or --runs"
        )


def _check_data_sets(columns: Sequence[str], options: Options, decision: Decision) -> None:
    if options.independent and len(columns) > 1:
        raise InputError(
            f"--independent takes one --by, and there are {listing(columns)}.",
            "Keep the one that names the data sets.",
        )
    if "better" in decision.gates and not options.independent:
        raise InputError(
            f"--require better needs a test across the values of {columns[0]}.",
            "If they are separate data sets, add --independent. If not, use --require not-worse.",
        )
    if "better" in decision.gates and decision.margin.amount:
        raise InputError(
            "--require better cannot use --margin across data sets, since the test across them says which "
            "model usually wins, and not by how much.",
            "Leave out --margin, or use --require not-worse, which holds each data set to it.",
        )


def _needs_a_test(gate: str, flags: str) -> InputError:
    return InputError(
        f"--require {gate} needs a test, and a test needs to know how the splits were made.", f"Add {flags}."
    )


def refusal_for_log(has_files: bool, options: Options) -> InputError | None:
    """Why `track` cannot use these options, if it cannot."""
    if has_files != bool(options.public_size):
        return InputError(
            "The submissions' files and --public-size go together: both are needed to tell luck from a "
            "real gap.",
            "Give both. To look at the log alone, give neither.",
        )
    unusable = sorted(flag_of(key) for key in options.given if not options_of("track")[key].for_log)
    if unusable and not has_files:
        return InputError(
            f"With only a log, there are no rows for {listing(unusable, last='or')} to act on.",
            "Add the submissions' files and --public-size M, or leave out what needs rows.",
        )
    return None


def notes_on_options(options: Options, measured: Sequence[Measured], report: Report) -> list[str]:
    """On the options that changed nothing, and on those whose work the report would not show."""
    notes = []
    if options.independent and not options.per_split:
        notes.append("With --independent, the rows were not checked for groups, times or copies.")
    if options.decimal:
        notes.append(f"Where a number could be read two ways, {options.decimal!r} was the decimal mark.")
    raised = {caution.code for each in report.metrics for caution in each.cautions}
    idle = [*_idle_flags(options, measured, report), *_idle_roles(options, report)]
    idle += [flag("--allow", code) for code in options.allow if code not in raised]
    return [*notes, f"{listing(idle)} changed nothing here."] if idle else notes


def _idle_flags(options: Options, measured: Sequence[Measured], report: Report) -> list[str]:
    """Flags that these metrics have no use for. They are no error, as one script may serve every metric."""
    is_used = _used_in_scoring(measured) | _used_in_comparing(report)
    return [flag_of(key) for key, used in is_used.items() if key in options.given and not used]


def _used_in_scoring(measured: Sequence[Measured]) -> dict[str, bool]:
    computed = [each.data.metric for each in measured if each.data.target]
    return {
        "clip": any(metric.name == "logloss" for metric in computed),
        "positive": any(metric.takes is not Takes.NUMBERS for metric in computed),
        "drop_incomplete": any(each.notes.dropped for each in measured),
        "fill": any(model.filled for each in measured for model in each.data.models),
        "classes": any(model.width > 1 for each in measured for model in each.data.models),
    }


def _used_in_comparing(report: Report) -> dict[str, bool]:
    draws = report.command == "power" or any(
        each.design.method in ("bootstrap", "runs") for each in report.metrics
    )
    first, parts = report.metrics[0], () if report.gate is None else report.gate.parts
    return {
        "threshold": any(each.design.threshold is not None for each in report.metrics),
        "min_rows": any(part.by and part.require == "not-worse" for part in parts),
        "draws": draws,
        "seed": any((draws, first.blend, first.design.ranked, first.design.searched)),
    }


def _idle_roles(options: Options, report: Report) -> list[str]:
    """Roles that were asked for, where the column still went unused."""
    columns = [column for each in report.reading for column in each.columns]
    unused = {column.name for column in columns} - {c.name for c in columns if c.role is not Role.UNUSED}
    return [
        flag("--role", each.name, str(each.role))
        for each in options.columns
        if each.flag == "--role" and each.role is not Role.UNUSED and each.name in unused
    ]
