"""Of two classes: which is the positive one, and which a lone column of scores speaks of."""

from collections.abc import Sequence
from dataclasses import replace

from cvcompare._util.text import flag, listing
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import Options
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import parse, words
from cvcompare.plan.plans import ModelColumns
from cvcompare.plan.vocabulary import Form
from cvcompare.table import Column, labels
from cvcompare.table.labels import canonical

Found = Sequence[tuple[Draft, ModelColumns]]


def with_positive_class(
    found: Found, names: list[str], metric: Metric, options: Options
) -> tuple[list[ModelColumns], str]:
    """The columns, each lone one with its class, and the positive class."""
    lone = [(draft, values) for draft, values in found if values.is_one_score]
    named = {values: _named_class(draft, values, lone, names, options) for draft, values in lone}
    positive = _positive(names, set(named.values()), metric, options)
    settled = [replace(v, classes=(named[v] or positive,)) if v in named else v for _, v in found]
    return settled, positive


def _named_class(
    draft: Draft,
    values: ModelColumns,
    lone: Found,
    names: list[str],
    options: Options,
) -> str | None:
    """The class that a lone column of probabilities is named after."""
    column = values.columns[0]
    found = _class_in_name(column, names)
    if found is None:
        return None
    differing = [other for other, theirs in lone if _class_in_name(theirs.columns[0], names) != found]
    if draft in differing:
        return None  # As in `pred_0,pred_1`, where the numbers are the models'.
    # A number may also be a model's or, where the classes are 1 and 2, a column's place.
    is_probability = parse(column.header).form is Form.PROBABILITY and not differing
    if not column.header[-1:].isdigit() or ("2" not in names and (found == "1" or is_probability)):
        return found
    if options.positive is None:
        raise InputError(
            f"{column.name} in {draft.label} may or may not be the probability of class {found}.",
            f"Name the class that every model's column speaks of, as in {flag('--positive', found)}.",
        )
    return None


def _class_in_name(column: Column, names: list[str]) -> str | None:
    name = parse(column.header)
    own = [word for word in words(name.model) if word not in ("class", "is", "of")]
    if own and set(names) <= {"0", "1"}:
        for one, zero in vocabulary.ONE_AND_ZERO:
            own[-1] = {one: "1", zero: "0"}.get(own[-1], own[-1])
    fits = [each for each in names if (end := words(each)) and own[-len(end) :] == end]
    best = max(fits, key=len, default=None)
    if best is None or sum(len(each) == len(best) for each in fits) > 1:
        return None
    if best.lstrip("-").isdecimal() and not (name.is_prediction and len(own) == 1):
        return None
    is_denied = own[: -len(words(best))][-1:] in (["not"], ["non"], ["no"])
    return next((each for each in names if each != best), None) if is_denied else best


def _positive(names: list[str], named: set[str | None], metric: Metric, options: Options) -> str:
    if options.positive is not None:
        positive = canonical(labels.to_list(labels.to_labels(labels.texts([options.positive])))[0])
        if positive not in names and len(names) > 1:
            raise InputError(
                f"{flag('--positive', options.positive)} is not a class of the target.",
                f"The classes are {listing(names)}.",
            )
        return positive
    if set(names) <= {"0", "1"} or set(names) <= {"-1", "1"}:
        return "1"
    # Where each model names its class, the choice matters only to metrics of the positive class.
    choice_matters = (
        metric.takes is Takes.BINARY_LABELS
        or (metric.chance is None and metric.takes is Takes.BINARY_SCORES)
        or options.threshold is not None
    )
    if metric.takes is Takes.AS_SAVED or (None not in named and (len(named) == 1 or not choice_matters)):
        return max(filter(None, named), default=names[-1])
    raise InputError(
        f"The target's classes are {listing(names)}, and nothing says which is the positive one.",
        f"Name the class that the predictions speak of, as in {flag('--positive', names[-1])}.",
    )
