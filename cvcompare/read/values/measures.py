"""Which columns hold the metric that was asked for, and the refusals where none can."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import filterfalse

from cvcompare._util.text import has_words, listing, plain
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import COMPUTED
from cvcompare.metrics.asked import TRUTH_HINT, Asked, could_be
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options
from cvcompare.read.names import is_a_try, parse
from cvcompare.read.questions import question
from cvcompare.read.sheet import Sheet
from cvcompare.read.vocabulary import Kind


def needs_per(sheet: Sheet, asked: Asked) -> InputError:
    """For nDCG, MRR or pass@K with no --per."""
    named = filterfalse(is_a_try, sheet.of_kind(Kind.ID, Kind.ENTITY, Kind.DATA_SET))
    columns = list(filterfalse(sheet.identified_by, named))
    return question(
        sheet,
        f"{asked.name} is computed for each query or task, so it needs the column that names them.",
        [Choice(f"score each {column} by itself", ["--per", column]) for column in columns],
        columns,
        "You can also give --per any other column.",
    )


def cannot_compute(sheet: Sheet, asked: Asked) -> InputError:
    """For predictions beside a metric that is known only by name, or not at all."""
    if asked.per_query and asked.per_query.takes:
        return needs_per(sheet, asked)
    if plain(asked.name) == "rsq":
        return InputError(
            "rsq is the squared correlation in yardstick, and R2 elsewhere.",
            "Pass --metric r2 for yardstick's rsq_trad, or --metric pearson for the correlation.",
        )
    known = [
        f"{name}@{m.needs_parameter.letter}" if m.needs_parameter else name for name, m in COMPUTED.items()
    ]
    nearest = get_close_matches(asked.metric.name.lower(), known, 4, 0)
    return InputError(
        f"{sheet.label} holds predictions, and cvcompare cannot compute {asked.name} from them. The nearest "
        f"metrics that it can compute are {listing(nearest)}.",
        "To use your own, put def score(y_true, y_pred) in a file, and pass --metric FILE.py:score with "
        "--better lower or --better higher.",
    )


def matching_names(names: Sequence[str], asked: Asked | None) -> list[str]:
    """Of the names of columns or of stacked metrics, those that are the closest kind of match."""
    if asked is None:
        return list(names)
    metric = asked.metric
    same = [name for name in names if parse(name, metric.name).metric == metric]
    if asked.is_default or any(parse(name, metric.name).model for name in same):
        return same
    tests: list[Callable[[str], bool]] = [
        lambda name: plain(name) == plain(asked.name),
        lambda name: parse(name, metric.name).metric == metric,
        lambda name: parse(name, metric.name).family == metric.name,
        lambda name: has_words(name, asked.name),
        lambda name: could_be(metric_in(name), metric),
    ]
    return next(filter(None, (list(filter(test, names)) for test in tests)), [])


def wrong_metric(label: str, names: Sequence[str], asked: Asked, options: Options) -> InputError:
    """For an input that holds other metrics than the one asked for."""
    fix = "Pass --metric with one of these, or name the column with --column COL."
    return InputError(
        f"{label} has no {asked.name}. It has {listing(names)}.",
        fix if options.per_split else f"{fix} {TRUTH_HINT}",
    )
