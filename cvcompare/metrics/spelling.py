"""Finding the metric in a name: `xgb_test_neg_mse` holds the negated MSE, and xgb is what is left."""

import re
from dataclasses import replace
from functools import lru_cache

from cvcompare._util.text import WORD
from cvcompare.metrics import METRICS, Metric

# Words that may stand beside a metric.
STAGES = {"test", "val", "valid", "validation", "cv", "oof", "eval", "holdout", "dev"}
TRAINING = {"train", "trn", "insample"}
FILLERS = {"classif", "regr", "metric", "metrics", "fold", "split", "row", "per", "none"}
GENERIC = {"score", "scores", "value", "values", "result", "results", "estimate"}
DIFFERENCES = {"diff", "difference", "delta", "δ", "ratio", "improvement", "gain", "gap", "change", "rank"}
QUALIFIERS = {"macro", "micro", "weighted", "samples", "ovr", "ovo", "norm", "adjusted", "adj"}
NEGATED = {"neg", "negative", "negated"}
# Beside a metric, these may reverse it.
TURNING = DIFFERENCES | {
    *("skill", "impurity", "distance", "dist", "not", "inverse", "inv", "drop", "decrease", "increase"),
    *("reduction", "decline", "deficit", "regret", "degradation", "lost", "miss", "shortfall", "lift"),
}
# Here the last word is part of a model's name, and says nothing of the values.
NAMED_METHODS = re.compile(
    r"(^|_)((low|full|to|lambda|page|text|re)_rank|info(rmation)?_gain|(self|co|tri|adv)_train"
    r"|(batch|layer|group|weight|instance|spectral)_norm|class_weighted)$"
)
# Metrics that as often say how a model was fitted: lasso_aic, tree_gini.
FITTING_CRITERIA = {"aic", "bic", "gini", "deviance"}
SPELLED_APART = {
    *("r2", "f1", "d2", "l1", "l2", "rsquared", "rsquare", "fscore", "fmeasure", "fmeas", "fbeta", "cindex"),
    "vmeasurescore",
}

SPELLINGS = {
    re.sub(r"[\W_]", "", spelling.lower()): metric
    for metric in METRICS
    for spelling in (metric.name, metric.label, *metric.aliases.split())
}
_BY_NAME = {metric.name: metric for metric in METRICS}
AROUND = STAGES | FILLERS | GENERIC
_LONGEST_SPELLING = 6  # words
LONGEST_NAME = 200


@lru_cache(maxsize=1 << 17)
def split_off_metric(name: str, prefer: str | None = None) -> tuple[str, Metric | None, str | None]:
    """The rest of the name, the metric, and that metric's name without "neg", "macro" and the like.

    `prefer` is the metric that was asked for, which settles a name that holds two.
    """
    found, tokens = words_of(name)
    metrics = [
        (m, used) for m, used in _find_metrics(found) if not _is_a_criterion(m, tokens[: min(used)], prefer)
    ]
    if not metrics:
        return name, None, None
    family, used = _choose_metric(metrics, prefer)
    metric, used = _take_in_qualifiers(family, tokens, used, name)
    return without_words(name, found, grow(used, tokens, AROUND)), metric, family.name


def metric_in(name: str) -> Metric | None:
    return split_off_metric(name)[1]


def words_of(name: str) -> tuple[list[re.Match[str]], list[str]]:
    """Each word where it stands, and in lower case."""
    found = list(WORD.finditer(name.replace("²", "2")[:LONGEST_NAME]))
    return found, [word[0].lower() for word in found]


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
    if is_apart and spelling not in SPELLED_APART:
        return None  # b_acc is the accuracy of model b, and r_mse the MSE of model r.
    is_plural = re.fullmatch(r".{2,}[^s]s", spelling)  # crpss is a skill score, and no plural.
    return SPELLINGS.get(spelling) or SPELLINGS.get(spelling[:-1] if is_plural else "")


def _is_a_criterion(metric: Metric, before: list[str], prefer: str | None) -> bool:
    """In lasso_aic and lasso_aic_auc, the AIC only says how the model was fitted."""
    if metric.name not in FITTING_CRITERIA or metric.name == prefer:
        return False
    return bool(set(before) - AROUND - TRAINING - NEGATED - TURNING)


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
    tokens = without_method_words(tokens)
    wider = used if metric.vague else grow(used, tokens, QUALIFIERS)
    turning = places_of(tokens, TURNING) & {min(wider) - 1, max(wider) + 1}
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
    if negating := places_of(tokens[:first], NEGATED):
        # A loss may be negative, but a positive "neg_sampling_loss" is no negated one.
        bounded = replace(metric, low=max(metric.low, 0)) if metric.better == "lower" else metric
        return bounded.flipped("neg", 0), used | set(range(max(negating), first))
    if tokens[max(0, first - 2) : first] == ["one", "minus"] or (first == 1 and re.match(r"1 ?[-−]", name)):
        return metric.flipped("one minus", 1), used | set(range(max(0, first - 2), first))
    return (metric.flipped("neg", 0) if first == 0 and name.startswith(("-", "−")) else metric), used


def without_method_words(tokens: list[str]) -> list[str]:
    """Blank the rank of low_rank, the norm of batch_norm and the like."""
    pairs = zip(["", *tokens], tokens, strict=False)
    return ["" if NAMED_METHODS.search(f"{before}_{word}") else word for before, word in pairs]


def _variant(metric: Metric, extra: list[str]) -> Metric:
    name, label = "_".join([metric.name, *extra]), " ".join([metric.label, *extra])
    return _BY_NAME.get(name) or replace(metric.by_name_only(), name=name, label=label)


def places_of(tokens: list[str], wanted: set[str]) -> set[int]:
    return {place for place, token in enumerate(tokens) if token in wanted}


def grow(used: set[int], tokens: list[str], allowed: set[str]) -> set[int]:
    """`used`, with the allowed words that touch it."""
    able = places_of(tokens, allowed)
    while more := {place + step for place in used for step in (-1, 1)} & able - used:
        used = used | more
    return used


def without_words(name: str, found: list[re.Match[str]], used: set[int]) -> str:
    """The name less these of its words, and less the brackets and separators that they leave."""
    if not used:
        return name
    edges = [0, *(edge for place in sorted(used) for edge in found[place].span()), len(name)]
    parts = (name[start:end].strip(" _~.:/,-|") for start, end in zip(edges[::2], edges[1::2], strict=True))
    rest = re.sub(r"\( ?\)|\[ ?\]|[(\[]?%[)\]]?", "", " ".join(filter(None, parts))).strip()
    return re.sub(r"^[(\[]([^()\[\]]*)[)\]]$", r"\1", rest)
