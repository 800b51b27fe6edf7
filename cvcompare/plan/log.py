"""An entrant's log: a line for each submission, with its local and its public score."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from cvcompare._util.text import listing
from cvcompare.data import LogLine
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, names_of
from cvcompare.plan.names import parse, plain, summary_word, words
from cvcompare.plan.values.measures import Asked, agreed_metric, directed, matching_names
from cvcompare.plan.vocabulary import Kind
from cvcompare.sources import stem_of
from cvcompare.table import Column, Holds
from cvcompare.table.numbers import is_missing

_ABOUT_SCORES = vocabulary.GENERIC | {"mean", "avg", "lb"}
_NO_SCORE_YET = {"pending", "tbd", "todo", "error", "failed", "not submitted"}


def _score_columns(draft: Draft, marks: set[str]) -> list[Column]:
    """Those named by one of the marks, and at most by a metric or "score" besides."""
    found = []
    for column in draft.columns:
        own, rest = set(words(column.header)), set(words(parse(column.header).model))
        is_named = (
            own & marks and rest <= marks | _ABOUT_SCORES and not (own & vocabulary.PUBLIC_SCORE) - marks
        )
        if (
            is_named
            and column not in draft.roles
            and draft.kinds[column] is not Kind.DIFFERENCE
            and summary_word(column.header)[1] in ("", "mean", "avg")
        ):
            found.append(column)
    return found


def refuse_log(draft: Draft) -> None:
    """A log is not two models called cv and lb."""
    local, public = (
        _score_columns(draft, marks) for marks in (vocabulary.LOCAL_SCORE, vocabulary.PUBLIC_SCORE)
    )
    both = [
        each
        for each in (*local[:1], *public[:1])
        if each not in draft.flags and draft.holds(each) is Holds.FRACTIONS
    ]
    if len(both) == 2:
        raise InputError(
            f"{draft.label} is a log of submissions, with a local and a public score for each: "
            f"{names_of(both)}.",
            "Use `cvcompare track`.",
        )


def read_log(draft: Draft, asked: Asked | None, *, has_files: bool) -> tuple[list[LogLine], list[Column]]:
    """The submissions, and the columns of their scores."""
    public = _one_column(draft, vocabulary.PUBLIC_SCORE, asked)
    local = _one_column(draft, vocabulary.LOCAL_SCORE, asked)
    if public is None or (local is None and not has_files):
        what = "public scores, called lb or public" if public is None else "local scores, called cv or local"
        raise InputError(
            f"{draft.label} has no column of {what}. It has {names_of(draft.columns)}.",
            "Rename the one that holds them.",
        )
    scores = [column for column in (local, public) if column]
    names = _names(draft, scores)
    draft.layout = "a log of submissions"
    draft.assign([public], Role.VALUE, "its name is that of a public score")
    draft.assign(scores, Role.VALUE, "its name is that of a local score")
    locals_ = _scores(draft, local, names) if local else [None] * len(names)
    publics = _scores(draft, public, names)
    # A spreadsheet drops trailing zeros, and a leaderboard rounds every score alike.
    finest = min((score.as_tuple().exponent for score in publics if score is not None), default=0)
    step = Decimal(1).scaleb(max(int(finest), -12))
    lines = zip(names, locals_, publics, strict=True)
    return [
        LogLine(name, None if a is None else float(a), None if b is None else b.quantize(step))
        for name, a, b in lines
    ], scores


def _one_column(draft: Draft, marks: set[str], asked: Asked | None) -> Column | None:
    found = _score_columns(draft, marks)
    found = [
        column for column in found if column.header in matching_names([c.header for c in found], asked)
    ] or found
    if len(found) > 1:
        raise InputError(
            f"{draft.label} has several columns that could hold the score: {names_of(found)}.",
            "Choose by --metric, or leave the others out with --role COL=unused.",
        )
    return found[0] if found else None


def _names(draft: Draft, scores: list[Column]) -> list[str]:
    """From the first column that tells the lines apart. Text is a better name than a number."""
    table = draft.table
    rest = [
        c
        for c in draft.columns
        if c not in scores and c not in draft.roles and table.holds(c) is not Holds.FRACTIONS
    ]
    rest = [c for c in rest if not all(map(vocabulary.NO_NAME.fullmatch, c.head)) and all(table.distinct(c))]
    rest.sort(key=lambda c: (not draft.is_text(c), draft.kinds[c] in (Kind.TIME, Kind.NOTE, Kind.INDEX)))
    naming = draft.flagged(Role.MODEL, Role.ID)[:1] or [c for c in rest if table.identifies([c])][:1]
    if not naming and not any(map(draft.is_text, rest)):
        return [f"line {place}" for place in range(1, len(table) + 1)]
    column = (naming or rest)[0]
    if len(twice := table.index([column]).repeated):
        raise InputError(
            f"{draft.label} has more than one line for {table.cells(column, twice[:1])[0]}.",
            "Give each submission a name of its own.",
        )
    draft.key = [column]
    draft.assign([column], Role.MODEL, "it names each submission")
    return table.cells(column, np.arange(len(table)))


def _scores(draft: Draft, column: Column, names: list[str]) -> list[Decimal | None]:
    table = draft.table
    for place, word in zip(*table.words(column), strict=True):
        if not is_missing(word) and word.strip().lower() not in _NO_SCORE_YET:
            raise InputError(
                f"{draft.label} has {word!r} in {column.name} for {names[place]}, and that is not a number.",
                "Correct it, or empty the cell.",
            )
    written = table.written([column])[0].to_pylist()
    found: list[Decimal | None] = []
    for line, value in enumerate(table.numbers(column).tolist()):
        score = Decimal(repr(value)) if abs(value) < 1e15 else None
        digits = written[line].strip().replace(",", ".")
        found.append(
            Decimal(digits) if score is not None and digits.rstrip("0") == repr(value).rstrip("0") else score
        )
    return found


def metric_of_log(draft: Draft, scores: list[Column], asked: Asked | None, options: Options) -> Metric:
    """From the names of its columns and the flags, where there are no files to say."""
    found = {column.name: metric for column in scores if (metric := parse(column.header).metric)}
    metric = agreed_metric(dict(found), asked, options) or Metric("score", "score", None)
    metric = replace(metric, score=None)
    return directed(metric, draft.label, replace(options, command="splits"), among_several=False)


def check_scores(draft: Draft, log: Sequence[LogLine], metric: Metric, options: Options) -> None:
    """A negated or a percent score would turn every gap into a shift, or the order upside down."""
    scores = [float(score) for line in log for score in (line.local, line.public) if score is not None]
    in_percent = metric.high == 1 and not metric.score and all(score > 1 for score in scores)
    odd = [score for score in scores if not metric.low <= score / (100 if in_percent else 1) <= metric.high]
    if odd and not options.better:
        raise InputError(
            f"{draft.label} has the score {odd[0]:g}, which {metric.label} cannot take.",
            "Give all the scores on one scale. If they are, say which way is better: --better higher or "
            "--better lower.",
        )


def match_files(log: Sequence[LogLine], names: Sequence[str]) -> tuple[list[LogLine], dict[str, str]]:
    """The log, with a line added for each model that it lacks, and the log's name for each model."""

    def bare(name: str) -> str:
        return plain(
            parse(
                stem_of(name) if name.lower().endswith((".csv", ".gz", ".zip", ".parquet", ".npy")) else name
            ).model
        ).removeprefix("sub_")

    renamed: dict[str, str] = {}
    for spelling in (str, bare):
        free = [line.name for line in log if line.name not in renamed.values()]
        for name in (name for name in names if name not in renamed):
            fitting = [each for each in free if spelling(each) == spelling(name)]
            renamed |= {name: fitting[0]} if len(fitting) == 1 and fitting[0] not in renamed.values() else {}
    if not renamed:
        raise InputError(
            "No file is named after a line of the log. The log has "
            f"{listing((line.name for line in log), 4)}, and the files {listing(names, 4)}.",
            "Rename them, or give each file as NAME=PATH.",
        )
    return [*log, *(LogLine(name, None, None) for name in names if name not in renamed)], renamed
