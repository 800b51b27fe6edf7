"""Taking a name apart: `xgb_test_neg_mse` is the model xgb on the negated MSE."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from cvcompare._util.text import plain, words
from cvcompare.metrics import Metric, spelling
from cvcompare.metrics.spelling import (
    AROUND,
    LONGEST_NAME,
    SPELLINGS,
    grow,
    places_of,
    split_off_metric,
    without_method_words,
    without_words,
    words_of,
)
from cvcompare.read import vocabulary
from cvcompare.read.vocabulary import Form, Kind

_PATTERNS = {kind: re.compile(pattern) for kind, pattern in vocabulary.PATTERNS.items()}
_SPECIAL = {"...1": Kind.INDEX, "#": Kind.ENTITY, ".estimator": Kind.STATUS}
_SUMMARY_WORDS = vocabulary.CENTRES | vocabulary.SPREADS | vocabulary.SPREADS_OR_MODELS
_ON_SUMMARY_LINES = vocabulary.CENTRES | vocabulary.SPREADS | vocabulary.ON_SUMMARY_LINES


@dataclass(frozen=True)
class Name:
    model: str
    metric: Metric | None = None
    family: str | None = None  # The metric's name without "neg", "macro" and the like.
    form: Form | None = None


@lru_cache(maxsize=1 << 16)
def kind_of(name: str) -> Kind:
    """What the name says, taken whole."""
    if name in _SPECIAL or len(name) > LONGEST_NAME:
        return _SPECIAL.get(name, Kind.FREE)
    parsed, joined = parse(name), plain(name)
    if _is_of_training(name):
        return Kind.TRAINING
    if _is_difference(name, parsed):
        return Kind.DIFFERENCE
    is_only_signs = name.strip() and not joined
    is_measured = parsed.metric and not joined.startswith("param")
    if is_only_signs or is_measured or spelling.NAMED_METHODS.search(joined):
        return Kind.FREE
    kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(joined)), Kind.FREE)
    return Kind.FREE if is_prediction(name) and kind in (Kind.DERIVED, Kind.TIME, Kind.TARGET) else kind


def _is_of_training(name: str) -> bool:
    own = set(without_method_words(words(parse(name).model)))
    return is_score(name) and bool(own & spelling.TRAINING or own - spelling.FILLERS == {"training"})


def _is_difference(name: str, parsed: Name) -> bool:
    own = words(parsed.model)
    undirected = words(parsed.metric.name) if parsed.metric and parsed.metric.better is None else []
    if not spelling.DIFFERENCES.isdisjoint(undirected):
        return True
    if len(own) == 1:
        return own[0] in spelling.DIFFERENCES
    return "minus" in own[1:-1] and "one_minus" not in plain(name)


def is_known(name: str) -> bool:
    """Whether a cell reads as the name of a column."""
    if len(name) > LONGEST_NAME or not any(map(str.isalpha, name)):
        return False
    return kind_of(name) is not Kind.FREE or bool(parse(name).metric or parse(name).form)


def is_score(name: str) -> bool:
    """Whether it holds a metric, or a word such as "score"."""
    return bool(parse(name).metric) or parse(name).form is Form.GENERIC


def is_prediction(name: str) -> bool:
    return parse(name).form in (Form.PREDICTION, Form.PROBABILITY)


def model_in(name: str) -> str:
    """What is left of the name for a model, in plain form."""
    return plain(parse(name).model)


def form_of(name: str) -> Form | None:
    return parse(name).form


def names_a_timing(name: str) -> bool:
    """As `fit_time` does. `Memory` or `time` alone may be what a model or a data set is called."""
    return kind_of(name) is Kind.TIMING and len(words(name)) > 1


def is_a_try(column: str) -> bool:
    """Whether it is named as one of several tries at a row, as `epoch` is."""
    return bool(vocabulary.ONE_OF_SEVERAL_TRIES.fullmatch(plain(column)))


def is_like_a_model(name: str) -> bool:
    """As `xgb` and `org/name` are."""
    return bool(vocabulary.LIKE_A_MODEL.search(plain(name)) or re.fullmatch(r"[\w.-]+/[\w.-]+", name))


def share_like_models(names: Sequence[str]) -> float:
    return sum(map(is_like_a_model, names[:100])) / max(1, len(names[:100]))


def is_summary(label: str) -> bool:
    """Whether a line's label is "Mean", "Std. dev." or the like."""
    if label in ("25%", "50%", "75%") or re.fullmatch(r"(?i)\d\d ?% ci", label):
        return True
    found = set(words(label[:60]))
    rest = found - _ON_SUMMARY_LINES - vocabulary.SUMMARY_JOINERS - AROUND - SPELLINGS.keys()
    is_count = "of" in found and all(map(str.isdigit, rest))  # As in "Mean of 5".
    return bool(found & _ON_SUMMARY_LINES) and (not rest or is_count)


@lru_cache(maxsize=1 << 16)
def summary_word(name: str) -> tuple[str, str]:
    """Such as ("xgb", "std") for the column xgb_auc_std. The word is empty where the name has none."""
    own = re.sub(r"(std|standard)_(err|error|dev|deviation)$", "std", plain(parse(name).model))
    own = re.sub(r"(?<=_lo|_hi)_\d+$", "", own)  # The level of a forecast's bound.
    (first, _, after), (before, _, last) = own.partition("_"), own.rpartition("_")
    for stem, word in ((before, last), (after, first)):
        if word in _SUMMARY_WORDS:
            return stem, word
    return "", ""


def is_named_as_summary(name: str) -> bool:
    return bool(summary_word(name)[1])


def is_named_as_centre(name: str) -> bool:
    """As `mean` and `auc_median` are."""
    return summary_word(name)[1] in vocabulary.CENTRES


def parse(name: str, prefer: str | None = None) -> Name:
    """`prefer` is the metric that was asked for, which settles a name that holds two."""
    usual = _parse(name, None)
    return usual if prefer in (None, usual.family) else _parse(name, prefer)


@lru_cache(maxsize=1 << 17)
def _parse(name: str, prefer: str | None) -> Name:
    rest, metric, family = split_off_metric(name, prefer)
    if metric:
        return Name(rest, metric, family)
    found, tokens = words_of(name)
    form, used = _find_form(tokens)
    return Name(without_words(name, found, used), form=form)


def _find_form(tokens: list[str]) -> tuple[Form | None, set[int]]:
    """What a name with no metric says of its values, and the places of the words that say it."""
    if tokens == ["response"]:  # mlr3's prediction. llm_response is only text.
        return Form.PREDICTION, {0}
    if (used := places_of(tokens, vocabulary.PREDICTION)) and "@" not in tokens:  # P@10 is a precision.
        form = Form.PREDICTION if vocabulary.PROBABILITY.isdisjoint(tokens) else Form.PROBABILITY
        return form, grow(used, tokens, AROUND | vocabulary.AROUND_PREDICTION)
    if len(tokens) > 1 and tokens[-1] in ("label", "labels") and tokens[0] not in vocabulary.OF_THE_TRUTH:
        return Form.PREDICTION, grow({len(tokens) - 1}, tokens, AROUND)
    if used := places_of(tokens, spelling.GENERIC):
        return Form.GENERIC, grow(used, tokens, AROUND | {"y"} if tokens[0] == "y" else AROUND)
    return None, set()
