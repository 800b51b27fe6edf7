"""Every word that the reader knows, but for those that spell a metric.

A pattern matches a whole name, once its words are in lower case and joined by "_".
"""

import re
from enum import Enum, auto

from cvcompare.metrics.spelling import DIFFERENCES

EMPTY_LINE = "(empty line)"  # In a single column, it may or may not be a missing value.


class Kind(Enum):
    """What a column's name says of it. The value is the reason that --explain gives if it is not used."""

    INDEX = "row labels that a program added"
    ID = "an id, but not the key"
    ENTITY = "it says what a row belongs to, but has under 10 values or none that repeats"
    FOLD = "a split, but not one that the inputs share"
    REPEAT = "a repeat that the lines do not need to be told apart"
    SEED = "a seed or a run that the lines do not need to be told apart"
    TIME = "a time, but with under 5 values, or with no order and no repeats"
    DATA_SET = "a data set that does not vary"
    MODEL = "it names no model here"
    SETTING = "a setting that the lines do not need to be told apart"
    METRIC = "it names a metric, as the columns of values do"
    TARGET = "a target, but the values are scores already"
    USAGE = "it does not hold Public and Private"
    STAGE = "it marks lines as train or test"
    SIZE = "a size, but not one above zero throughout"
    WEIGHT = "a weight, but not one above zero throughout"
    CONTEXT = "it says where a line is from"
    HASH = "a hash of the row, on which the inputs must agree"
    TIMING = "a timing"
    TRAINING = "a score on the training rows"
    DIFFERENCE = "a difference or a rank"
    DERIVED = "its name ends like a timing or a difference"
    DETAIL = "a detail of the fit or of the row"
    SUMMARY = "a summary of other columns"
    STATUS = "a status or a step"
    REMARK = "a note"
    EMPTY = "it has no name and no cells"
    NESTED = "a field of an inner object"
    FREE = "nothing names it as a value"


KEY_KINDS = (Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.ID, Kind.ENTITY, Kind.TIME, Kind.DATA_SET, Kind.INDEX)
NO_FEATURES = (Kind.ID, Kind.INDEX, Kind.TARGET, Kind.HASH, Kind.USAGE, Kind.MODEL, Kind.REMARK, Kind.EMPTY)
ABOUT_MODELS = (Kind.TIMING, Kind.TRAINING, Kind.DIFFERENCE, Kind.DERIVED)  # Figures that are no scores.


class Form(Enum):
    """What the words round a model's name say of its values."""

    GENERIC = auto()  # "score", "value": a figure of no stated kind.
    PREDICTION = auto()
    PROBABILITY = auto()


_NUMBERED = r"(_?(ids?|i|idx|index|no|nr|nbr|num|number))"
_UNITS = r"(_(s|secs?|seconds|ms|mins?|minutes|h|hours|mb|gb))?"
_CLOCKS = r"(times?|duration|seconds|secs?|ms|elapsed|runtime|latency|memory)"
_TIMED = (
    "(fit|score|train|training|test|eval|predict|pred|prediction|inference|response|wall|cpu|gpu|total|run"
    "|start|end)"
)
_THINGS = (
    "patient|subject|participant|person|user|customer|client|account|household|family|site|hospital|clinic"
    "|center|centre|school|student|store|shop|item|product|sku|series|station|sensor|device|machine|engine"
    "|session|speaker|author|writer|player|team|game|video|scene|slide|case|study|document|doc|article|query"
    "|question|prompt|topic|conversation|cluster|group|scaffold|molecule|protein|era|plate|farm|company"
    "|ticker|symbol|stock|repo|image|recording|building|sample|example|file|path"
)

# The first that matches decides.
PATTERNS = {
    Kind.INDEX: r"|unnamed_\d+|index|(index_)?level_\d+|row_?names?|rn",
    Kind.TIME: r"ds|date|date_?time|time_?stamp|cutoff|year|month|week|day|period|(time|date)_(id|idx|step)"
    r"|.*_(date|datetime|timestamp)|.*(ed|en|nt)_at|(date|datetime)_.*",
    Kind.TIMING: rf"((mean|std|avg)_)?({_TIMED}_)?{_CLOCKS}{_UNITS}"
    rf"|(?!pred|test){_TIMED}_{_CLOCKS}_.*|{_CLOCKS}_{_TIMED}(_.*)?",
    Kind.ID: r"ids?|idx|uid|uuid|key|qid|id_(code|no|num|number)|row"
    rf"|(row|doc|sample|example|instance|record|question|obs){_NUMBERED}",
    Kind.FOLD: r"((cv_|outer_|test_|val_|k_?)?(folds|splits?|resample|partition)|(.*_|k)?fold)"
    rf"({_NUMBERED}|_name)?|cv|id_2",
    Kind.REPEAT: rf"(repeat|repetition|rep|replicate|replication)s?{_NUMBERED}?|(split|cv|fold)_seed",
    Kind.SEED: r"((random|train|model|init)_)?seed|random_state"
    r"|(cv_)?(run|trial|iter|iteration|round)s?(_(no|nr|num|number|idx))?",
    Kind.MODEL: r"(model|learner|algorithm|algo|classifier|regressor|estimator|method|framework|system"
    r"|wflow|workflow|pipeline)(_?(id|name))?|variable",
    Kind.SETTING: r"params?(_.*)?|config(uration)?|variant|version|name|experiment"
    r"|(run|experiment)_(name|id)",
    Kind.METRIC: r"(metric|measure|scorer)(_name)?|scoring",
    Kind.TARGET: r"y|y_?(true|test|val|valid|actual|obs)|targets?|labels?|truth|ground_?truth|gt|gold"
    r"|actuals?|obs|observed|outcome|class|expected|true"
    r"|(true|actual|gold)_(?!pos|neg)[a-z]+|(?!p_|pr)[a-z]+_(true|actual)",
    Kind.USAGE: r"usage|(is_)?public",
    Kind.SIZE: r"n|size|count|support|rows|(word|token)_count"
    r"|(test|val|valid|validation|fold|split|sample)_(size|n|rows|samples)"
    r"|(n|num|len)_?(test|val|valid|rows|samples|obs|resources|words|tokens|chars|frames)"
    r"|((n|num)_)?ref(erence)?_(words|tokens|chars|characters|len|length|(word|token|char)_count)",
    Kind.WEIGHT: r"(sample_|case_|row_)?weights?",
    Kind.DATA_SET: r"(data_?set|task)s?(_(name|id))?",
    Kind.CONTEXT: r"(resampling|filter|subset|set|stage|phase|mode)s?(_(name|id))?"
    r"|(class|label|target|pred)_(id|idx|index)",
    Kind.HASH: r"(doc|target|row|sample)_hash",
    Kind.ENTITY: rf"({_THINGS})s?({_NUMBERED}|_?(name|code))?|.*_(ids?|idx|index|uu?id|key|identifier)"
    r"|[a-z_]+_id_[a-z_]+|no|nr|number",
    Kind.TRAINING: r"train(ing)?|(n|num|len)_?train|train(ing)?_(size|n|rows|samples)",
    Kind.STAGE: r"(is|in)_(train|training|test|val|valid|validation|holdout)(_set)?",
    Kind.STATUS: r"(.*_)?(status|failed|exception)|timeout|timed_out|state"
    r"|info|epochs?|steps?|output|completion",
    Kind.REMARK: r"notes?|comments?|remarks?|url|.*_hash",
    Kind.DETAIL: r"(n|num)_(features|params|parameters|estimators|trees|layers|epochs|iter|iterations)"
    r"|(n|num)_(pos|neg|classes)|best_(iter|iteration|epoch|step|round)|learning_rate|batch_size|threshold"
    r"|horizon|pos(itive)?_rate|(train|test|val)_(start|end)|p_?val(ue)?|resid|residuals?"
    r"|(prompt|input|output|response|completion|total)_(len|length|tokens)",
    Kind.DERIVED: rf".*_{_CLOCKS}{_UNITS}|.*_(diff|difference|delta|gain|improvement|reduction|change)",
}


# Names that play a further part than their kind says.
RUN = re.compile(r"((random|train|model|init)_)?seed|random_state|runs?(_(no|nr|num|number|idx|id))?")
ONE_OF_SEVERAL_TRIES = re.compile(rf"(epoch|sample|attempt|generation|completion|rollout|draw){_NUMBERED}?")
ROUND = re.compile(r"(iter|round|trial).*")
MARKS_FAILURES = re.compile(r"(?i)(status|(?<![a-z])state|error|exception|time[d_]*out|failed)$")
CUTOFF = "cutoff"
# Too loose to make a column the target, but enough to ask.
LIKE_A_TARGET = re.compile(
    r"(.*_)?(price|sales|demand|revenue|amount|rating|survived|churn|churned|fraud|answer|target)|(is|has)_.*"
)
USUALLY_A_MODEL = re.compile(r"(.*_)?(baseline|blend|ensemble|stack)(_.*)?|base|naive")
# These only order the choices of a question, or decide whether to ask one. They give no column a role.
LIKE_A_MODEL = re.compile(
    r"(^|_)(old|new|base|baseline|candidate|naive|dummy|blend|ensemble|stack(ing)?|model|linear|logistic|lr"
    r"|log_?reg|ols|glm|ridge|lasso|elastic|svm|svc|svr|k_?nn|nb|bayes|lda|tree|dt|forest|rf|xgb?|lgbm?|gbm"
    r"|gbdt|cat_?boost|mlp|ann|nn|cnn|rnn|lstm|gru|arima|prophet|ets|gpt|llama|qwen|claude|vi_?t)(_|$)"
    r"|boost|bert|net(_|$)|transformer|regress|classifier"
)
NUMERIC_SETTING = re.compile(r"params?(_.*)?|version")  # Other settings that hold fractions are models.
CONFIDENCES = {"confidence", "conf", "pred_confidence", "prediction_confidence", "max_prob", "max_proba"}
LABELS_WITH_CONFIDENCE = {("prediction_label", "prediction_score"), ("label", "score")}  # PyCaret 3 and 2.
LOCAL_SCORE = {"cv", "local", "oof", "val", "validation"}
PUBLIC_SCORE = {"lb", "public", "leaderboard"}
SKLEARN_COLUMNS = {"fit_time", "score_time", "mean_fit_time", "mean_test_score", "rank_test_score", "params"}
USAGE_COLUMNS = {"", "usage", "split", "set", "subset", "partition", "leaderboard"}

# Words within a name.
PROBABILITY = {"p", "prob", "probs", "proba", "probas", "probability", "probabilities"}
PREDICTION = PROBABILITY | {
    *("pred", "preds", "predict", "predicted", "prediction", "predictions", "yhat", "ypred", "hat", "oof"),
    *("forecast", "logit", "logits", "submission"),
}
AROUND_PREDICTION = {"y", "label", "labels", "class", "target"}
OF_THE_TRUTH = {"true", "gold", "actual", "class"}  # knn_label is a prediction, and true_label is none.
PLAIN_LOSS = {"loss", "losses", "error", "err"}
# Beside another column's model, these make a figure about that model.
DERIVING = dict.fromkeys(("train", "training"), Kind.TRAINING) | dict.fromkeys(DIFFERENCES, Kind.DIFFERENCE)
DERIVING |= dict.fromkeys(("time", "times", "seconds", "duration", "latency"), Kind.TIMING)
CENTRES = {
    *("mean", "avg", "average", "median", "min", "minimum", "max", "maximum", "total", "sum", "overall"),
    *("mittelwert", "durchschnitt", "summe", "gesamt", "moyenne", "promedio", "media", "média"),
}
SPREADS = {"std", "sd", "stdev", "stdv", "stddev", "deviation", "stderr", "sem", "variance"}
SPREADS_OR_MODELS = {"se", "var", "ci", "lower", "upper", "lo", "hi"}
ON_SUMMARY_LINES = {"all", "oof", "cv", "count", "range", "subtotal", "totals", "dev", "error", "standard"}
ON_SUMMARY_LINES |= {"écart", "se", "var", "ci"}
SUMMARY_JOINERS = {"grand", "of", "over", "across", "the", "folds", "splits", "st", "type"}
SUMMARY_JOINERS |= {"weighted", "macro"}

# What cells say.
STAGE_LABELS = {
    stage: re.compile(rf"(cv[\W_]?)?({labels})([\W_]?set)?", re.IGNORECASE)
    for stage, labels in (
        ("train", "train|training"),
        ("validation", "val|valid|validation|dev|cv|oof"),
        ("test", "test|testing|eval|hold[-_]?out"),
    )
}
STAGE = re.compile("|".join(each.pattern for each in STAGE_LABELS.values()), re.IGNORECASE)
SPLIT_LABEL = re.compile(
    r"(fold|split|repeat|rep|resample|bootstrap|slice)[\W_]*\d+([\W_]*[a-z]*[\W_]*\d+)*", re.IGNORECASE
)
NUMBERED = re.compile(rf"-?\d+\w?|{SPLIT_LABEL.pattern}", re.IGNORECASE)
REPEAT_IN_LABEL = re.compile(r"rep(?:eat)?[\W_]*(\d+)", re.IGNORECASE)
HOLD_OUT_LABEL = re.compile(r"(resample|bootstrap|slice)[\W_]*\d+", re.IGNORECASE)
SPLIT_IN_NAME = re.compile(
    r"(?:(?<![a-z])(?:fold|split|cv|repeat|rep|resample|run|seed|trial|intermediate_values)[\W_]*\d+[\W_]*)+",
    re.IGNORECASE,
)
NOTE = re.compile(r"\s*(#|\*|//|(notes?|source)\b|[^\W\d][^,;\t]*: )", re.IGNORECASE)
DECORATION = re.compile(r"[-=+:| ]*(?:[-=]{3}|:-|-:)[-=+:| ]*|```\w*|(?:Name: .*)?dtype: \w+")
FAILURE = re.compile(
    r"(?i).*\b(oom|out of memory|fail(ed|ure)?|error|timeout|timed out|crash(ed)?|diverged|dnf|killed)\b.*"
)
MEAN_AND_SPREAD = re.compile(r"-?[\d.,]+%?\s*\(?\s*(±|\+/?-)\s*[\d.,]+%?\)?|-?[\d.]+ \([\d.]+\)")
DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
NO_NAME = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d.*|\w+://.*|(?i:complete|completed|finished|done|ok|success|pruned|failed|fail|running)"
)
GRADES = [
    {"c": 1.0, "i": 0.0, "p": 0.5, "n": 0.0},
    {"pass": 1.0, "passed": 1.0, "fail": 0.0, "failed": 0.0},
    {"correct": 1.0, "right": 1.0, "incorrect": 0.0, "wrong": 0.0},
]
USAGES = {"public": "public", "private": "private", "local": "private", "ignored": "ignored"}
USAGES |= {"publictest": "public", "privatetest": "private"}
USAGE = re.compile("|".join(USAGES), re.IGNORECASE)
TRUE_OR_FALSE = re.compile("true|false", re.IGNORECASE)
LIST_OF_NUMBERS = re.compile(r"(array\()?[\[(]\s*\"?(np\.\w+\()?(-?[\d.]|nan).*[\s,].*[\])]", re.DOTALL)
MISSING_LABELS = {"", "NA", "N/A", "#N/A", "NaN", "nan", "<NA>", "null", "NULL", "?", "NaT", "n/a"}
MISSING_LABELS |= {"inf", "Inf", "-inf", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", EMPTY_LINE}
MAY_BE_CLASSES = {"NA", "N/A", "n/a", "null", "NULL"}  # Where the target has them, and a model predicts them.
YES_OR_NO = dict.fromkeys(("1", "true", "yes"), "public") | dict.fromkeys(("0", "false", "no"), "private")
# Other names for the classes 1 and 0.
ONE_AND_ZERO = [("1", "0"), ("true", "false"), ("yes", "no"), ("pos", "neg"), ("positive", "negative")]
_DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y"]
_DAYS += ["%m/%d/%y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y"]
_HOURS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
DATE_FORMATS = [f"{day}{clock}" for day in _DAYS for clock in _HOURS]
DATE_FORMATS += ["%b %Y", "%b-%y", "%m/%Y", "ISO8601"]
