"""What a column's name says. Every word that the reader knows is here, but for the metrics' own names."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from cvcompare.metrics import METRICS, Metric


class Role(Enum):
    INDEX = auto()  # Row labels that a program added.
    ID = auto()
    LOOSE_ID = auto()  # The key only if it tells the lines apart and there is no ID.
    FOLD = auto()
    REPEAT = auto()
    SEED = auto()  # A repeat, or merely the seed that each run happened to use.
    MODEL = auto()
    SETTING = auto()  # Names the model only where the lines need telling apart.
    METRIC = auto()
    TARGET = auto()
    USAGE = auto()
    STAGE = auto()  # Marks lines as train or test.
    SIZE = auto()
    WEIGHT = auto()
    CONTEXT = auto()  # Says where a line is from.
    IGNORED = auto()
    OTHER = auto()


# Each pattern matches a whole name, once its words are in lower case and joined by "_".
_NEVER_VALUES = re.compile(
    r"(.*_)?(times?|duration|seconds|secs?|ms|elapsed|runtime|latency|memory)(_s)?"
    r"|(gain|rank)(_.*)?|.*_(gain|reduction|change|rank)|.*_(minus|vs)_.*"
)
# These count wherever they stand between separators. "TimeGPT" is one word there.
_DIFFERENCES = {"diff", "difference", "delta", "δ", "ratio", "improvement"}
_TRAINING = {"train", "training", "ntrain"}
_TIMINGS = {"time", "duration", "seconds", "elapsed", "runtime"}
_ROLES = {
    Role.INDEX: r"|unnamed_\d+|index|(index_)?level_\d+|row_?names?|rn",
    Role.ID: r"ids?|idx|uid|uuid|key|qid|id_(code|no|num|number)|row"
    r"|(row|doc|sample|example|instance|record|question|obs)_?(ids?|index|idx|no|num|number)",
    Role.FOLD: r"((cv_|outer_|test_|val_|k_?)?(folds|splits?|resample|partition)|(.*_|k)?fold)"
    r"(_?(id|i|idx|index|no|nr|num|number|name))?|cv|id_2",
    Role.REPEAT: r"(repeat|repetition|rep|replicate|replication)s?(_?(id|idx|index|no|nr|num|number))?",
    Role.SEED: r"(random_|split_)?seed|random_state"
    r"|(cv_)?(run|trial|iter|iteration|round)s?(_(no|nr|num|number))?",
    Role.MODEL: r"(model|learner|algorithm|algo|classifier|regressor|estimator|method|framework|system"
    r"|wflow|workflow|pipeline)(_?(id|name))?",
    Role.SETTING: r"params?(_.*)?|config(uration)?|variant|version|name"
    r"|(run|experiment)_(name|id)|experiment",
    Role.METRIC: r"(metric|measure|scorer)(_name)?|scoring",
    Role.TARGET: r"y|y_?(true|test|val|valid|actual|obs)|targets?|labels?|truth|ground_?truth|gt|gold"
    r"|actuals?|obs|observed|outcome|class|expected|true|(true|actual|gold)_(y|label|class|value|target)",
    Role.USAGE: r"usage|(is_)?public",
    Role.SIZE: r"n|size|count|support|rows|(n|num|len)_?(test|val|valid|rows|samples|obs|resources)"
    r"|(test|val|valid|validation|fold|split|sample)_(size|n|rows|samples)",
    Role.WEIGHT: r"(sample_|case_|row_)?weights?",
    Role.CONTEXT: r"(data_?set|task|resampling|group|site|cluster|patient|subject|user|filter|subset|set"
    r"|stage|phase|mode)s?(_name)?|resampling_id",
    Role.LOOSE_ID: r".*_(ids?|idx|uu?id|key|identifier)|[a-z_]+_id_[a-z_]+"
    r"|no|nr|file(_?name)?|path|image|sample|example|item|case"
    r"|date|ds|timestamp|datetime|cutoff|year|month|week|day",
    Role.IGNORED: r"notes?|comments?|remarks?|status|info|epochs?|steps?",
}
_ROLE_PATTERNS = [(role, re.compile(pattern)) for role, pattern in _ROLES.items()]

_STAGES = {"test", "val", "valid", "validation", "cv", "oof", "eval", "holdout", "dev"}
_FILLERS = {"classif", "regr", "metric", "metrics", "fold", "split", "row", "per", "none"}
_GENERIC = {"score", "scores", "value", "values", "result", "results", "estimate"}
_PROBABILITY = {"p", "prob", "probs", "proba", "probas", "probability", "probabilities"}
_PREDICTION = _PROBABILITY | {
    *("pred", "preds", "predict", "predicted", "prediction", "predictions", "yhat", "ypred", "hat", "oof"),
    *("forecast", "response", "logit", "logits", "submission"),
}
_AROUND_PREDICTION = {"y", "label", "labels", "class", "target"}
_QUALIFIERS = {"macro", "micro", "weighted", "samples", "ovr", "ovo", "norm", "adjusted", "adj"}
_TURNING = {
    "skill",
    "impurity",
    "distance",
    "dist",
    "not",
    "inverse",
    "inv",
}  # Beside a metric, these may reverse it.
_CENTRES = {
    *("mean", "avg", "average", "median", "min", "minimum", "max", "maximum", "total", "sum", "overall"),
    *("mittelwert", "durchschnitt", "summe", "gesamt", "moyenne", "promedio", "media", "média"),
}
_SPREADS = {
    "std",
    "sd",
    "stdev",
    "stdv",
    "stddev",
    "deviation",
    "stderr",
    "se",
    "sem",
    "var",
    "variance",
    "ci",
}
_BOUNDS = re.compile(r".*_(lower|upper|(lo|hi)_\d+)|(.*_)?(std|standard)_(err|error|dev)|ci_.*")
_ON_SUMMARY_LINES = {"all", "oof", "cv", "count", "range", "subtotal", "totals", "dev", "error", "standard"}
_JOINERS = {"grand", "of", "over", "across", "the", "folds", "splits", "st"}

TRAIN_STAGE = re.compile(r"(cv\W?)?train(ing)?", re.IGNORECASE)
TEST_STAGE = re.compile(rf"(cv\W?)?({'|'.join(_STAGES)}|testing)", re.IGNORECASE)
SPLIT_LABEL = re.compile(r"(fold|split|repeat|rep|resample|bootstrap|slice)[\W_]*\d.*", re.IGNORECASE)
SPLIT_NUMBER = re.compile(
    r"(?:(?:fold|split|repeat|rep|resample|bootstrap|slice)[\W_]*\d.*|\d+\w?)", re.IGNORECASE
)
DATA_SET = re.compile(r"(data_?set|task)(_(name|id))?")
SPLIT_IN_NAME = re.compile(
    r"(?:(?<![a-z])(?:fold|split|cv|repeat|rep|resample|run|seed|trial)[\W_]*\d+[\W_]*)+", re.IGNORECASE
)
TRUE_OR_FALSE = re.compile("true|false", re.IGNORECASE)
MISSING_LABELS: tuple[str, ...] = ("", "NA", "N/A", "#N/A", "NaN", "nan", "<NA>", "null", "NULL", "?")
MISSING_LABELS += ("n/a", "inf", "Inf", "-inf", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!")
USAGES = {"public": "public", "private": "private", "local": "private", "ignored": "ignored"}
USAGES |= {"publictest": "public", "privatetest": "private"}
USAGE_COLUMNS = {"", "usage", "split", "set", "subset", "partition", "leaderboard"}
# Other names for the classes 1 and 0.
ONE_AND_ZERO = [("1", "0"), ("true", "false"), ("yes", "no"), ("pos", "neg"), ("positive", "negative")]
SKLEARN_COLUMNS = {"fit_time", "score_time", "mean_fit_time", "mean_test_score", "rank_test_score", "params"}
SUMMARY_HINT = "(?i)" + "|".join(sorted(_CENTRES | _SPREADS | _ON_SUMMARY_LINES)) + "|%"

_WORD = re.compile(r"\d+|[A-Z]*(?:(?![A-Z])[^\W\d_])+|[A-Z]+|@")
_SPELLINGS = {
    re.sub(r"[\W_]", "", spelling.lower()): metric
    for metric in METRICS
    for spelling in (metric.name, metric.label, *metric.aliases.split())
}
_SPELLED_APART = {"r2", "f1", "rsquared", "rsquare", "fscore", "fmeasure", "fmeas", "fbeta", "cindex"}
_LONGEST_SPELLING = 6  # words


@dataclass(frozen=True)
class Name:
    """A name taken apart: `xgb_test_neg_mse` is the model xgb on the negated MSE."""

    model: str
    metric: Metric | None = None
    family: str | None = None  # The metric's name without "neg", "macro" and the like.
    generic: bool = False  # "score", "value": a figure of no stated kind.
    prediction: bool = False
    probability: bool = False
    centre: bool = False  # A mean or total of something.
    spread: bool = False


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name.replace("²", "2"))]


def plain(name: str) -> str:
    """The form in which two spellings of a name are the same."""
    return "_".join(words(name))


@lru_cache(maxsize=1 << 16)
def role_of(name: str) -> Role:
    special = {"...1": Role.INDEX, "#": Role.LOOSE_ID, ".estimator": Role.IGNORED}
    if name in special or len(name) > 200:
        return special.get(name, Role.OTHER)
    joined = plain(name)
    parsed, parts = parse(name), set(re.split(r"[\W_\d]+", name.lower()))
    if joined in ("date_time", "time_stamp"):
        return Role.LOOSE_ID
    if parts & (_DIFFERENCES | _TRAINING) or (parts & _TIMINGS and not parsed.metric):
        return Role.IGNORED
    if _NEVER_VALUES.fullmatch(joined) and "one_minus" not in joined and not parsed.prediction:
        return Role.IGNORED
    if parsed.metric and not joined.startswith("param"):
        return Role.OTHER
    return next((role for role, pattern in _ROLE_PATTERNS if pattern.fullmatch(joined)), Role.OTHER)


def is_known(name: str) -> bool:
    """Whether a cell reads as the name of a column."""
    if len(name) > 200 or not any(map(str.isalpha, name)):
        return False
    parsed = parse(name)
    return role_of(name) is not Role.OTHER or bool(parsed.metric) or parsed.generic or parsed.prediction


def has_words(name: str, part: str) -> bool:
    return f"_{plain(part)}_" in f"_{plain(name)}_"


def is_no_model(name: str) -> bool:
    """Whether a line's label is "Difference", "train" or the like."""
    return plain(name) in _DIFFERENCES | _TRAINING | {
        "n",
        "n_test",
        "n_train",
        "time",
        "fit_time",
        "score_time",
    }


def is_summary(label: str) -> bool:
    """Whether a line's id is "Mean", "Std. dev." or the like."""
    if label in ("25%", "50%", "75%"):
        return True
    found, marks = set(words(label)), _CENTRES | _SPREADS | _ON_SUMMARY_LINES
    rest = found - marks - _JOINERS - _STAGES - _GENERIC - _FILLERS
    return bool(found & marks) and all(
        word in _SPELLINGS or (word.isdigit() and "of" in found) for word in rest
    )


def is_confidence(label: str, score: str) -> bool:
    """Whether `score` is how sure a model is of `label`, and so no probability of any one class."""
    if plain(score) in ("confidence", "conf"):
        return parse(label).prediction
    return (plain(label), plain(score)) in (("prediction_label", "prediction_score"), ("label", "score"))


@lru_cache(maxsize=1 << 16)
def parse(name: str) -> Name:
    found = list(_WORD.finditer(name.replace("²", "2")[:200]))
    tokens = [word[0].lower() for word in found]
    bounded = bool(_BOUNDS.fullmatch("_".join(tokens)))
    metric, used = _find_metric(found[:-2] if bounded and tokens[-1] in ("err", "error") else found)
    family = metric.name if metric else None
    if metric:
        metric, used = _qualified(metric, tokens, used, name)
    prediction = not metric and not _PREDICTION.isdisjoint(tokens)
    anchors = _PREDICTION if prediction else _GENERIC
    used = used or {place for place, token in enumerate(tokens) if token in anchors}
    generic = bool(used) and not metric and not prediction
    around = _STAGES | _FILLERS | _GENERIC | (_AROUND_PREDICTION if prediction else set())
    around |= {"y"} if generic and tokens[0] == "y" else set()
    used = _grown(used, tokens, around)
    rest = [place for place in range(len(tokens)) if place not in used]
    summary = tokens[rest[-1]] if rest and (len(rest) == 1 or rest[-1] == len(tokens) - 1) else ""
    bounded |= any(
        tokens[place] in ("std", "sd", "stdev") and {place - 1, place + 1} & used for place in rest
    )
    return Name(
        model=_without(name, [found[place].span() for place in sorted(used)]),
        metric=metric,
        family=family,
        generic=generic,
        prediction=prediction,
        probability=prediction and not _PROBABILITY.isdisjoint(tokens),
        centre=summary in _CENTRES,
        spread=bounded or summary in _SPREADS,
    )


def _find_metric(words: list[re.Match[str]]) -> tuple[Metric | None, set[int]]:
    """The metric whose name ends last, in its longest spelling: a model's name usually comes first."""
    found: tuple[Metric | None, set[int]] = None, set()
    for end in range(len(words), 0, -1):
        for start in range(max(0, end - _LONGEST_SPELLING), end):
            spelling = "".join(word[0] for word in words[start:end]).lower()
            apart = end > start + 1 and words[start].end() < words[start + 1].start()
            if apart and len(words[start][0]) == 1 and spelling not in _SPELLED_APART:
                continue  # b_acc is the accuracy of model b, and r_mse the MSE of model r.
            plural = spelling.removesuffix("s") if len(spelling) > 3 else ""
            if metric := _SPELLINGS.get(spelling) or _SPELLINGS.get(plural):
                # A vague last word may only repeat the name before it, as in "mse_loss".
                if not metric.vague:
                    if found[0] and (metric.better != found[0].better or end not in found[1]):
                        return found
                    return metric, found[1] | set(range(start, end))
                found = found if found[0] else (metric, set(range(start, end)))
    return found


def _qualified(metric: Metric, tokens: list[str], used: set[int], name: str) -> tuple[Metric, set[int]]:
    """Take in "macro", "@10" and "neg", which make another metric of it."""
    wider = used if metric.vague else _grown(used, tokens, _QUALIFIERS)
    first, last = min(wider), max(wider)
    if not _TURNING.isdisjoint(tokens[max(0, first - 1) : last + 2]) and _TURNING.isdisjoint(
        tokens[first : last + 1]
    ):
        return Metric(plain(name), name, None), set(range(len(tokens)))
    if tokens[last + 1 : last + 2] in (["@"], ["at"], ["class"]) and last + 2 < len(tokens):
        wider = wider | {last + 1, last + 2}
    elif metric.name in ("rouge", "pass_rate", "bleu") and "".join(tokens[last + 1 : last + 2]).isdigit():
        wider = wider | {last + 1}
    if first >= 2 and tokens[first - 2] == "top":
        wider, first = wider | {first - 2, first - 1}, first - 2
    if extra := [tokens[place].replace("@", "at") for place in sorted(wider - used)]:
        label = " ".join([metric.label, *extra])
        metric = replace(metric, name="_".join([metric.name, *extra]), label=label, takes=None, score=None)
    before = [place for place in range(first) if tokens[place] in ("neg", "negative", "negated")]
    if before:
        # A loss may be negative, but a positive "neg_sampling_loss" is no negated one.
        bounded = replace(metric, low=max(metric.low, 0)) if metric.better == "lower" else metric
        return bounded.flipped("neg", 0), wider | set(range(before[-1], first))
    if tokens[max(0, first - 2) : first] == ["one", "minus"] or (first == 1 and re.match(r"1 ?[-−]", name)):
        return metric.flipped("one minus", 1), wider | set(range(max(0, first - 2), first))
    if first == 0 and name.startswith(("-", "−")):
        return metric.flipped("neg", 0), wider
    return metric, wider


def _grown(used: set[int], tokens: list[str], allowed: set[str]) -> set[int]:
    """`used`, with the allowed words that touch it."""
    while near := {p + s for p in used for s in (-1, 1) if 0 <= p + s < len(tokens)} - used:
        if not (more := {place for place in near if tokens[place] in allowed}):
            break
        used = used | more
    return used


def _without(name: str, spans: list[tuple[int, int]]) -> str:
    if not spans:
        return name
    edges = [0, *(edge for span in spans for edge in span), len(name)]
    parts = (name[start:end].strip(" _~.:/,-") for start, end in zip(edges[::2], edges[1::2], strict=True))
    rest = re.sub(r"\( ?\)|\[ ?\]|[(\[]?%[)\]]?", "", " ".join(filter(None, parts))).strip()
    return re.sub(r"^[(\[]([^()\[\]]*)[)\]]$", r"\1", rest)
