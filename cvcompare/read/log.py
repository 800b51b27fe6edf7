"""An entrant's log: a line for each submission, with its local and its public score."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from cvcompare._util.text import listing, words
from cvcompare.data import LogLine
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, spelling
from cvcompare.metrics.asked import Asked, agreed_metric, directed
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import cells, vocabulary
from cvcompare.read.files.numbers import is_missing
from cvcompare.read.names import kind_of, model_in, parse, summary_word
from cvcompare.read.questions import as_role, question
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.values.measures import matching_names
from cvcompare.read.vocabulary import LOCAL_SCORE, PUBLIC_SCORE, Kind
from cvcompare.sources import stem_of

_ABOUT_SCORES = spelling.GENERIC | {"mean", "avg", "lb"}
_NO_SCORE_YET = {"pending", "tbd", "todo", "error", "failed", "not submitted"}
_FILE_ENDINGS = (".csv", ".gz", ".zip", ".parquet", ".npy")


def _score_columns(sheet: Sheet, marks: set[str]) -> list[str]:
    """Those named by one of the marks, and at most by a metric or "score" besides."""

    def is_named(column: str) -> bool:
        own, rest = set(words(column)), set(words(parse(column).model))
        if not own & marks or not rest <= marks | _ABOUT_SCORES or (own & PUBLIC_SCORE) - marks:
            return False
        return kind_of(column) is not Kind.DIFFERENCE and summary_word(column)[1] in ("", "mean", "avg")

    return list(filter(is_named, without(sheet.columns, sheet.flags)))


def refuse_log(sheet: Sheet) -> None:
    """A log is not two models called cv and lb."""
    both = _score_columns(sheet, PUBLIC_SCORE)[:1]
    both = both and _score_columns(sheet, LOCAL_SCORE)[:1] + both
    if len(both) == 2 and all(map(sheet.has_fractions, both)):
        problem = f"{sheet.label} is a log of submissions, with local and public scores: {listing(both)}."
        choice = as_role(both, Role.VALUE, f"{listing(both)} are two models")
        raise question(sheet, problem, [choice], both, "Use `cvcompare track` for a log.")


def read_log(sheet: Sheet, asked: Asked | None, *, has_files: bool) -> tuple[list[LogLine], list[str]]:
    """The submissions, and the columns of their scores."""
    public, local = _one_column(sheet, PUBLIC_SCORE, asked), _one_column(sheet, LOCAL_SCORE, asked)
    if not public or not (local or has_files):
        what = "local scores, called cv or local" if public else "public scores, called lb or public"
        raise InputError(
            f"{sheet.label} has no column of {what}. It has {listing(sheet.columns, 12)}.",
            "Rename the column that holds them.",
        )
    names = _names(sheet, local + public)
    sheet.plan.layout = "a log of submissions"
    sheet.assign(public, Role.VALUE, "its name is that of a public score")
    sheet.assign(local, Role.VALUE, "its name is that of a local score")
    locals_ = _scores(sheet, *local, names=names) if local else [None] * len(names)
    publics = _as_rounded(_scores(sheet, *public, names=names), sheet.plan.head[public[0]])
    return list(map(LogLine, names, locals_, publics, strict=True)), local + public


def _one_column(sheet: Sheet, marks: set[str], asked: Asked | None) -> list[str]:
    found = _score_columns(sheet, marks)
    found = matching_names(found, asked) or found
    if len(found) > 1:
        choices = [as_role(without(found, [each]), Role.UNUSED, f"{each} holds the score") for each in found]
        problem = f"{sheet.label} has several columns that could hold the score: {listing(found)}."
        raise question(sheet, problem, choices, found, "You can also pick one with --metric.")
    return found


def _names(sheet: Sheet, scores: list[str]) -> list[str]:
    """From the first column that tells the lines apart. Text is a better name than a number."""

    def could_name(column: str) -> bool:
        head = sheet.first_cells(column, cells.GLANCE)
        is_mostly_filled = 2 * head.count("") < len(head)
        return (
            is_mostly_filled
            and not sheet.has_fractions(column)
            and not all(map(vocabulary.NO_NAME.fullmatch, head))
        )

    able = list(filter(could_name, without(sheet.columns, [*scores, *sheet.plan.roles])))
    able.sort(
        key=lambda c: (
            not sheet.is_text(c),
            sheet.kinds[c] in (Kind.TIME, Kind.REMARK, Kind.STATUS, Kind.INDEX),
        )
    )
    naming = [*sheet.flagged(Role.MODEL), *filter(sheet.identified_by, able), *filter(sheet.is_text, able)][
        :1
    ]
    labels = cells.as_strings(sheet[naming[0]]) if naming else [""] * len(sheet)
    names = [label or f"line {place}" for place, label in enumerate(labels, 1)]
    twice, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{sheet.label} has more than one line for {twice}.", "Give each submission a name of its own."
        )
    sheet.plan.key = naming
    sheet.assign(naming, Role.MODEL, "it names each submission")
    return names


def _scores(sheet: Sheet, column: str, *, names: list[str]) -> list[float | None]:
    scores = [value if abs(value) < 1e15 else None for value in sheet.numbers(column).tolist()]
    for name, score, cell in zip(names, scores, cells.as_strings(sheet[column]), strict=True):
        if score is None and not is_missing(cell) and cell.lower() not in _NO_SCORE_YET:
            raise InputError(
                f"{sheet.label} has {cell!r} in {column} for {name}, and that is not a number.",
                "Correct it, or empty the cell.",
            )
    return scores


def _as_rounded(scores: list[float | None], written: list[str]) -> list[Decimal | None]:
    """A spreadsheet drops trailing zeros, and a leaderboard rounds every score alike."""
    digits = re.findall(r"[.,](\d+)(?: |$)", " ".join([*written, *map(str, scores)]).replace(".0 ", " "))
    step = Decimal(1).scaleb(-min(max(map(len, digits), default=0), 12))
    return [None if score is None else Decimal(repr(score)).quantize(step) for score in scores]


def metric_of_log(sheet: Sheet, columns: list[str], asked: Asked | None, options: Options) -> Metric:
    """From the names of its columns and the flags, where there are no files to say."""
    metric = agreed_metric(dict(zip(columns, map(metric_in, columns), strict=True)), asked, options)
    return directed(
        replace(metric or Metric("score", "score", None), score=None), asked, sheet.label, options
    )


def _bare_name(name: str) -> str:
    stem = stem_of(name) if name.lower().endswith(_FILE_ENDINGS) else name
    return model_in(stem).removeprefix("sub_")


def match_files(log: Sequence[LogLine], models: Sequence[str]) -> tuple[list[LogLine], dict[str, str]]:
    """The log, with a line added for each model that it lacks, and the log's name for each model."""
    logged, renamed = [line.name for line in log], dict[str, str]()
    for spelled in (str, _bare_name):
        free: dict[str, list[str]] = {}
        for name in without(logged, renamed.values()):
            free.setdefault(spelled(name), []).append(name)
        for model in without(models, renamed):
            if len(free.get(spelled(model), ())) == 1:
                renamed[model] = free.pop(spelled(model))[0]
    if not renamed:
        raise InputError(
            f"No file is named after a line of the log. The log has {listing(logged, 4)}, and the files "
            f"{listing(models, 4)}.",
            "Rename them, or give each file as NAME=PATH.",
        )
    return [*log, *(LogLine(name, None, None) for name in without(models, renamed))], renamed
