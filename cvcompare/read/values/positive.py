"""Of two classes: which is the positive one, and which a lone column of scores speaks of."""

from collections.abc import Iterable
from dataclasses import replace

from cvcompare._util.text import flag, listing, words
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import Options
from cvcompare.read import vocabulary
from cvcompare.read.cells import canonical, spelled_as_label
from cvcompare.read.names import is_prediction, parse
from cvcompare.read.questions import question
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.tidy import Values
from cvcompare.read.vocabulary import Form

Found = list[tuple[Sheet, Values]]


def with_positive_class(
    found: Found, classes: list[str], metric: Metric, options: Options
) -> tuple[Found, str]:
    """The columns, each lone one with its class, and the positive class."""
    lone = {values: sheet for sheet, values in found if values.is_one_score}
    in_names = {values: _class_in_name(values.column, classes) for values in lone}
    named = {values: _trusted(values, lone, in_names, classes, options) for values in lone}
    positive = _positive(classes, set(named.values()), metric, options)
    settled = {values: replace(values, classes=(name or positive,)) for values, name in named.items()}
    return [(sheet, settled.get(values, values)) for sheet, values in found], positive


def _class_in_name(column: str, classes: list[str]) -> str | None:
    own = without(words(parse(column).model), ["class", "is", "of"])
    if own and set(classes) <= {"0", "1"}:
        for one, zero in vocabulary.ONE_AND_ZERO:
            own[-1] = {one: "1", zero: "0"}.get(own[-1], own[-1])
    fits = [name for name in classes if (end := words(name)) and own[-len(end) :] == end]
    if not fits or len(set(map(len, fits))) < len(fits):
        return None
    best = max(fits, key=len)
    if best.lstrip("-").isdecimal() and not (is_prediction(column) and len(own) == 1):
        return None
    is_denied = own[: -len(words(best))][-1:] in (["not"], ["non"], ["no"])
    return next(iter(without(classes, [best])), None) if is_denied else best


def _trusted(
    values: Values,
    lone: dict[Values, Sheet],
    in_names: dict[Values, str | None],
    classes: list[str],
    options: Options,
) -> str | None:
    """The class that a lone column is named after. A number may also be a model's, or a column's place."""
    sheet, column, found = lone[values], values.column, in_names[values]
    if found is None:
        return None
    differing = [lone[other] for other, name in in_names.items() if name != found]
    if sheet in differing:  # As in `pred_0,pred_1`.
        return None
    is_probability = parse(column).form is Form.PROBABILITY and not differing
    if not column[-1].isdigit() or ("2" not in classes and (found == "1" or is_probability)):
        return found
    if options.positive is None:
        problem = f"{column} in {sheet.label} may or may not be the probability of class {found}."
        raise question(sheet, problem, _as_positive([found, *classes]), [column])
    return None


def _as_positive(classes: Iterable[str]) -> list[Choice]:
    return [
        Choice(f"the predictions are for the class {name}", ["--positive", name])
        for name in dict.fromkeys(classes)
    ]


def _positive(classes: list[str], named: set[str | None], metric: Metric, options: Options) -> str:
    if options.positive is not None:
        positive = canonical(spelled_as_label(options.positive))
        if positive not in classes and len(classes) > 1:
            raise InputError(
                f"{flag('--positive', options.positive)} is not a class of the target.",
                f"The classes are {listing(classes)}.",
            )
        return positive
    if set(classes) <= {"0", "1"} or set(classes) <= {"-1", "1"}:
        return "1"
    is_settled = None not in named and (len(named) == 1 or not _depends_on_the_choice(metric, options))
    if is_settled or metric.takes is Takes.AS_SAVED:
        return max(filter(None, named), default=classes[-1])
    problem = f"The target's classes are {listing(classes)}, and it is not clear which is the positive one."
    raise InputError(problem, choices=_as_positive(reversed(classes)))


def _depends_on_the_choice(metric: Metric, options: Options) -> bool:
    """Where each model names its class, the choice matters only to metrics of the positive class."""
    is_of_the_positives = metric.takes is Takes.BINARY_SCORES and metric.chance is None
    return is_of_the_positives or metric.takes is Takes.BINARY_LABELS or options.threshold is not None
