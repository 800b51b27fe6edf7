"""Whether the request suits the data, and which margin and gates fall to each metric."""

from collections.abc import Sequence

from cvcompare._util.text import flag, listing
from cvcompare.analysis.verdict import Decision
from cvcompare.data import Measured, PairedData, Unit
from cvcompare.errors import InputError
from cvcompare.options import Margin, Options


def decisions_for(measured: Sequence[Measured], options: Options) -> list[Decision]:
    """One for each metric."""
    names = [each.data.metric.name for each in measured]
    for by, typed in (("--margin", options.margin), ("--require", options.require)):
        for name, _ in typed:
            if name is not None and not any(each.answers_to(name) for each in measured):
                raise InputError(
                    f"{by} names the metric {name}, which is not being compared.",
                    f"Name one of {listing(names, last='or')}, or add {flag('--metric', name)}.",
                )
    for_all = next((margin for name, margin in options.margin if name is None), Margin())
    if len(measured) > 1 and for_all.amount and not for_all.is_share:
        examples = " ".join(flag("--margin", name, f"{for_all.amount:g}") for name in names[:2])
        raise InputError(
            f"One --margin cannot suit {listing(names)}, which are on different scales.",
            f"Give each its own, as in {examples}, or a share of the baseline's score, as in --margin 1%.",
        )
    decisions = []
    for each in measured:
        own = [margin for name, margin in options.margin if name is not None and each.answers_to(name)]
        if len(own) > 1:
            raise InputError(f"--margin is given twice for {each.data.metric.name}.", "Keep one.")
        gates = dict.fromkeys(gate for name, gate in options.require if name is None or each.answers_to(name))
        decisions.append(Decision(options.level, own[0] if own else for_all, tuple(gates)))
    return decisions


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


def _check_splitting(data: PairedData, options: Options, decision: Decision) -> None:
    segments = data.columns(Unit.SEGMENT)
    given = {"--folds": options.folds, "--test-fraction": options.test_fraction, "--runs": options.runs}
    within = [name for name, value in given.items() if value]
    if options.independent and within and not segments:
        raise InputError(
            f"{within[0]} and --independent cannot be used together on one data set.",
            "Keep one of them or, if there are several data sets, name their column with --by COL.",
        )
    if options.independent and len(segments) > 1:
        raise InputError(
            f"--independent takes one --by, and there are {listing(column.name for column in segments)}.",
            "Keep the one that names the data sets.",
        )
    if segments and "better" in decision.gates and not options.independent:
        raise InputError(
            f"--require better needs a test across the values of {segments[0].name}.",
            "If they are separate data sets, add --independent. If not, use --require not-worse.",
        )
    needy = [gate for gate in decision.gates if gate == "not-worse" or (gate == "better" and not segments)]
    if needy and not within and (segments or not options.independent):
        raise InputError(
            f"--require {needy[0]} needs a test, and a test needs to know how the splits were made.",
            f"Add --folds K, --test-fraction F{'' if segments else ', --independent'} or --runs.",
        )
