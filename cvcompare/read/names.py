"""Taking a name apart: `xgb_test_neg_mse` is the model xgb on the negated MSE."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from cvcompare._util.text import WORD, words
from cvcompare.metrics import METRICS, Metric
from cvcompare.read import vocabulary
from cvcompare.read.vocabulary import Form, Kind

_SPELLINGS = {
    re.sub(r"[\W_]", "", spelling.lower()): metric
    for metric in METRICS
    for spelling in (metric.name, metric.label, *metric.aliases.split())
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in vocabulary.PATTERNS.items()}
_BY_NAME = {metric.name: metric for metric in METRICS}
_SPECIAL = {"...1": Kind.INDEX, "#": Kind.ENTITY, ".estimator": Kind.STATUS}
_AROUND = vocabulary.STAGES | vocabulary.FILLERS | vocabulary.GENERIC
_SUMMARY_WORDS = vocabulary.CENTRES | vocabulary.SPREADS | vocabulary.SPREADS_OR_MODELS
_ON_SUMMARY_LINES = vocabulary.CENTRES | vocabulary.SPREADS | vocabulary.ON_SUMMARY_LINES
_LONGEST_SPELLING = 6  # words
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Name:
    model: str
    metric: Metric | None = None
    family: str | None = None  # The metric's name without "neg", "macro" and the like.
    form: Form | None = None


@lru_cache(maxsize=1 << 17)
def plain(name: str) -> str:
    """The form in which two spellings of a name are the same."""
    return "_".join(words(name))


def has_words(name: str, part: str) -> bool:
    """Whether `part` stands in the name as whole words."""
    return f"_{plain(part)}_" in f"_{plain(name)}_"


@lru_cache(maxsize=1 << 16)
def kind_of(name: str) -> Kind:
    """What the name says, taken whole."""
    if name in _SPECIAL or len(name) > _LONGEST_NAME:
        return _SPECIAL.get(name, Kind.FREE)
    parsed, joined = parse(name), plain(name)
    if _is_of_training(name):
        return Kind.TRAINING
    if _is_difference(name, parsed):
        return Kind.DIFFERENCE
    is_only_signs = name.strip() and not joined
    is_measured = parsed.metric and not joined.startswith("param")
    if is_only_signs or is_measured or vocabulary.NAMED_METHODS.search(joined):
        return Kind.FREE
    kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(joined)), Kind.FREE)
    return Kind.FREE if is_prediction(name) and kind in (Kind.DERIVED, Kind.TIME, Kind.TARGET) else kind


def _is_of_training(name: str) -> bool:
    own = set(_without_method_words(words(parse(name).model)))
    return is_score(name) and bool(own & vocabulary.TRAINING or own - vocabulary.FILLERS == {"training"})


def _is_difference(name: str, parsed: Name) -> bool:
    own = words(parsed.model)
    undirected = words(parsed.metric.name) if parsed.metric and parsed.metric.better is None else []
    if not vocabulary.DIFFERENCES.isdisjoint(undirected):
        return True
    if len(own) == 1:
        return own[0] in vocabulary.DIFFERENCES
    return "minus" in own[1:-1] and "one_minus" not in plain(name)


def is_known(name: str) -> bool:
    """Whether a cell reads as the name of a column."""
    if len(name) > _LONGEST_NAME or not any(map(str.isalpha, name)):
        return False
    return kind_of(name) is not Kind.FREE or bool(parse(name).metric or parse(name).form)


def is_score(name: str) -> bool:
    """Whether it holds a metric, or a word such as "score"."""
    return bool(parse(name).metric) or parse(name).form is Form.GENERIC


def is_prediction(name: str) -> bool:
    return parse(name).form in (Form.PREDICTION, Form.PROBABILITY)


def metric_in(name: str) -> Metric | None:
    return parse(name).metric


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
    rest = found - _ON_SUMMARY_LINES - vocabulary.SUMMARY_JOINERS - _AROUND - _SPELLINGS.keys()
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
    if plain(name) == "response":  # mlr3's prediction. llm_response is only text.
        return Name("", form=Form.PREDICTION)
    found = list(WORD.finditer(name.replace("²", "2")[:_LONGEST_NAME]))
    tokens = [word[0].lower() for word in found]
    metrics = [
        (m, used) for m, used in _find_metrics(found) if not _is_a_criterion(m, tokens[: min(used)], prefer)
    ]
    if metrics:
        family, used = _choose_metric(metrics, prefer)
        metric, used = _take_in_qualifiers(family, tokens, used, name)
        return Name(_without(name, found, _grow(used, tokens, _AROUND)), metric, family.name)
    form, used = _find_form(tokens)
    return Name(_without(name, found, used), form=form)


def _find_form(tokens: list[str]) -> tuple[Form | None, set[int]]:
    """What a name with no metric says of its values, and the places of the words that say it."""
    if (used := _places_of(tokens, vocabulary.PREDICTION)) and "@" not in tokens:  # P@10 is a precision.
        form = Form.PREDICTION if vocabulary.PROBABILITY.isdisjoint(tokens) else Form.PROBABILITY
        return form, _grow(used, tokens, _AROUND | vocabulary.AROUND_PREDICTION)
    if len(tokens) > 1 and tokens[-1] in ("label", "labels") and tokens[0] not in vocabulary.OF_THE_TRUTH:
        return Form.PREDICTION, _grow({len(tokens) - 1}, tokens, _AROUND)
    if used := _places_of(tokens, vocabulary.GENERIC):
        return Form.GENERIC, _grow(used, tokens, _AROUND | {"y"} if tokens[0] == "y" else _AROUND)
    return None, set()


def _places_of(tokens: list[str], wanted: set[str]) -> set[int]:
    return {place for place, token in enumerate(tokens) if token in wanted}


def _find_metrics(found: list[re.Match[str]]) -> list[tuple[Metric, set[int]]]:
    """Each metric in the name, from the last, in its longest spelling, with the places of its words."""
    metrics, end = [], len(found)
    while end > 0:
        starts = range(max(0, end - _LONGEST_SPELLING), end)
        start, metric = next(((at, m) for at in starts if (m := _spelled_by(found[at:end]))), (end - 1, None))
        is_standard_error = (
            metric and metric.vague and start and found[start - 1][0].lower() in ("std", "standard")
        )
        if metric and not is_standard_error:
            metrics.append((metric, set(range(start, end))))
        end = start
    return metrics


def _spelled_by(found: list[re.Match[str]]) -> Metric | None:
    spelling = "".join(word[0] for word in found).lower().replace("@", "at")
    is_apart = len(found) > 1 and len(found[0][0]) == 1 and found[0].end() < found[1].start()
    if is_apart and spelling not in vocabulary.SPELLED_APART:
        return None  # b_acc is the accuracy of model b, and r_mse the MSE of model r.
    is_plural = re.fullmatch(r".{2,}[^s]s", spelling)  # crpss is a skill score, and no plural.
    return _SPELLINGS.get(spelling) or _SPELLINGS.get(spelling[:-1] if is_plural else "")


def _is_a_criterion(metric: Metric, before: list[str], prefer: str | None) -> bool:
    """In lasso_aic and lasso_aic_auc, the AIC only says how the model was fitted."""
    if metric.name not in vocabulary.FITTING_CRITERIA or metric.name == prefer:
        return False
    return bool(set(before) - _AROUND - vocabulary.TRAINING - vocabulary.NEGATED - vocabulary.TURNING)


def _choose_metric(found: list[tuple[Metric, set[int]]], prefer: str | None) -> tuple[Metric, set[int]]:
    """The last, since a model's name usually comes first. Two that point opposite ways give no direction."""
    (last, used), *earlier = found
    if last.vague:  # It may only repeat the name before it, as in mse_loss. dice_loss is a loss all the same.
        repeats = earlier and earlier[0][0].better == last.better and max(earlier[0][1]) + 1 == min(used)
        return (earlier[0][0], used | earlier[0][1]) if repeats else (last, used)
    if all(metric.better == last.better for metric, _ in earlier):
        return last, used
    if preferred := [each for each in found if each[0].name == prefer]:
        return preferred[0]
    both = "_or_".join(sorted({metric.name for metric, _ in found}))
    return Metric(both, both.replace("_", " "), None), {place for _, places in found for place in places}


def _take_in_qualifiers(
    metric: Metric, tokens: list[str], used: set[int], name: str
) -> tuple[Metric, set[int]]:
    """Take in "macro", "@10", "neg" and "drop", which make another metric of it."""
    tokens = _without_method_words(tokens)
    wider = used if metric.vague else _grow(used, tokens, vocabulary.QUALIFIERS)
    turning = _places_of(tokens, vocabulary.TURNING) & {min(wider) - 1, max(wider) + 1}
    parameter = _parameter(metric, tokens, min(wider), max(wider))
    if metric.vague and "@" in tokens:  # ERR@20 is a reciprocal rank, and no error.
        turning |= parameter
    if turning:
        own = [tokens[place] for place in sorted(wider | turning)]
        return Metric("_".join(own).replace("@", "at"), " ".join(own), None), wider | turning
    wider = wider | parameter
    if extra := [tokens[place].replace("@", "at") for place in sorted(wider - used)]:
        metric = _variant(metric, extra)
    return _take_in_sign(metric, tokens, wider, name)


def _parameter(metric: Metric, tokens: list[str], first: int, last: int) -> set[int]:
    """The places of "top 5" before the metric, and of "@10" or the 2 of rouge2 after it."""
    before = {first - 2, first - 1} if first >= 2 and tokens[first - 2] == "top" else set()
    following = tokens[last + 1 : last + 3]
    if len(following) == 2 and following[0] in ("@", "at", "class"):
        return before | {last + 1, last + 2}
    is_numbered = metric.name in ("rouge", "pass_rate", "bleu") and following and following[0].isdigit()
    return before | {last + 1} if is_numbered else before


def _take_in_sign(metric: Metric, tokens: list[str], used: set[int], name: str) -> tuple[Metric, set[int]]:
    first = min(used)
    if negating := _places_of(tokens[:first], vocabulary.NEGATED):
        # A loss may be negative, but a positive "neg_sampling_loss" is no negated one.
        bounded = replace(metric, low=max(metric.low, 0)) if metric.better == "lower" else metric
        return bounded.flipped("neg", 0), used | set(range(max(negating), first))
    if tokens[max(0, first - 2) : first] == ["one", "minus"] or (first == 1 and re.match(r"1 ?[-−]", name)):
        return metric.flipped("one minus", 1), used | set(range(max(0, first - 2), first))
    return (metric.flipped("neg", 0) if first == 0 and name.startswith(("-", "−")) else metric), used


def _without_method_words(tokens: list[str]) -> list[str]:
    """Blank the rank of low_rank, the norm of batch_norm and the like."""
    pairs = zip(["", *tokens], tokens, strict=False)
    return ["" if vocabulary.NAMED_METHODS.search(f"{before}_{word}") else word for before, word in pairs]


def _variant(metric: Metric, extra: list[str]) -> Metric:
    name, label = "_".join([metric.name, *extra]), " ".join([metric.label, *extra])
    return _BY_NAME.get(name) or replace(metric.by_name_only(), name=name, label=label)


def _grow(used: set[int], tokens: list[str], allowed: set[str]) -> set[int]:
    """`used`, with the allowed words that touch it."""
    able = _places_of(tokens, allowed)
    while more := {place + step for place in used for step in (-1, 1)} & able - used:
        used = used | more
    return used


def _without(name: str, found: list[re.Match[str]], used: set[int]) -> str:
    """The name less these of its words, and less the brackets and separators that they leave."""
    if not used:
        return name
    edges = [0, *(edge for place in sorted(used) for edge in found[place].span()), len(name)]
    parts = (name[start:end].strip(" _~.:/,-|") for start, end in zip(edges[::2], edges[1::2], strict=True))
    rest = re.sub(r"\( ?\)|\[ ?\]|[(\[]?%[)\]]?", "", " ".join(filter(None, parts))).strip()
    return re.sub(r"^[(\[]([^()\[\]]*)[)\]]$", r"\1", rest)
