"""On rows with no target, nothing that could be predictions is averaged as if it were scores."""

from collections.abc import Sequence
from itertools import filterfalse

import numpy as np

from cvcompare._util.text import has_words, listing, plain
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.metrics.asked import Asked
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import cells, vocabulary
from cvcompare.read.names import is_like_a_model, is_prediction, is_score
from cvcompare.read.questions import as_role, as_target, question
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.tidy import Model
from cvcompare.read.values.direction import names_another_measure
from cvcompare.read.vocabulary import Kind

_FEWEST_BARE = 3  # A target and two models.


def refuse_what_may_be_predictions(
    sheet: Sheet, columns: Sequence[str], asked: Asked | None, options: Options
) -> None:
    """`columns` are those that would be read as scores."""
    if sheet.flagged(Role.VALUE):
        return
    named = list(filter(is_prediction, columns))
    if is_prediction(sheet.plan.stem) and not options.better:
        named = list(filterfalse(metric_in, columns))
    if named:
        problem = f"{sheet.label} seems to hold predictions ({listing(named, 3)}), and there is no target."
        raise _no_target(sheet, named, asked, problem)
    if _may_hide_a_target(sheet, columns, asked, options):
        problem = f"{sheet.label} may hold each model's score on each row, or predictions beside a target."
        raise _no_target(sheet, columns[:1], asked, problem)


def _may_hide_a_target(sheet: Sheet, columns: Sequence[str], asked: Asked | None, options: Options) -> bool:
    """As `Id,SalePrice,xgb,forest` does, or a table of nothing but labels."""
    is_computed = bool(asked and asked.computed)
    if not columns:
        return is_computed and bool(_likely_targets(sheet, asked))
    bare = list(filterfalse(is_score, filterfalse(sheet.is_text, sheet.free)))
    if len(bare) < _FEWEST_BARE or any(map(metric_in, columns)) or {"column", "better"} <= options.given:
        return False
    return is_computed or any(map(_is_named_like_a_target, bare))


def refuse_what_no_row_has(models: Sequence[Model], metric: Metric, asked: Asked | None) -> None:
    """A column of each row's AUC, or one called SalePrice in every file, likelier holds predictions."""
    sheet, column = models[0].sheet, models[0].values.column
    if column in sheet.flagged(Role.VALUE) or (column in sheet.flags and metric_in(column)):
        return
    is_of_labels = metric.takes in (Takes.BINARY_LABELS, Takes.AS_SAVED) and not is_score(column)
    if is_of_labels or not metric.per_row:
        problem = (
            f"A single row has no {metric.label} of its own, so {sheet.label} seems to hold predictions."
        )
        raise _no_target(sheet, [column], asked, problem, "For scores on splits, use `cvcompare splits`.")
    is_like_a_submission = not sheet.is_alone and column not in sheet.flags and names_another_measure(models)
    if is_like_a_submission and asked and asked.computed:
        problem = f"{column}, in each file, may be predictions of a target of that name, or each row's score."
        raise _no_target(sheet, [column], asked, problem)


def _no_target(
    sheet: Sheet, scores: Sequence[str], asked: Asked | None, problem: str, more: str = ""
) -> InputError:
    targets = _likely_targets(sheet, asked)
    choices: list[Choice] = list(map(as_target, targets))
    if scores:  # It stays among the choices that the message shows.
        place = min(3, len(targets) - sum(map(is_like_a_model, targets)))
        choices.insert(place, as_role(scores, Role.VALUE, "the values are scores already"))
    fix = f"If the true values are in another file, give it with --truth FILE. {more}".strip()
    return question(sheet, problem, choices, [*targets, *scores], fix)


def _is_named_like_a_target(column: str) -> bool:
    return bool(vocabulary.LIKE_A_TARGET.fullmatch(plain(column)))


def _likely_targets(sheet: Sheet, asked: Asked | None) -> list[str]:
    """The columns that could be the target: first by their names, and then by lying nearest to the others."""
    columns = sheet.of_kind(Kind.FREE, Kind.STATUS)[:200]
    columns = without(columns, filterfalse(sheet.is_text, filter(metric_in, columns)))
    predictions = list(filter(is_prediction, columns))
    takes = asked.computed.takes if asked and asked.computed else None

    def doubt(column: str) -> tuple[bool, bool, bool, float]:
        is_predicted = any(has_words(other, column) for other in predictions)
        is_named = _is_named_like_a_target(column)
        return not is_predicted, not is_named, is_like_a_model(column), _distance(sheet, column, columns)

    able = sheet.having(_suits, without(columns, [*sheet.flags, *predictions]), takes)
    return sorted(able, key=doubt) if len(columns) > 1 else []


def _suits(sheet: Sheet, column: str, takes: Takes | None) -> bool:
    if sheet.is_text(column):
        return takes is not Takes.NUMBERS and sheet.count(column) < len(sheet)
    return takes in (None, Takes.NUMBERS, Takes.AS_SAVED) or sheet.is_whole(column)


def _distance(sheet: Sheet, column: str, columns: list[str]) -> float:
    """To the two nearest of the other columns, as a share of their size."""
    own = sheet.numbers(column)[:1000]
    others = [sheet.numbers(other)[:1000] for other in without(columns, [column])]
    with np.errstate(all="ignore"):
        gaps = [
            cells.typical_size(own - other) / np.float64(cells.typical_size(own) + cells.typical_size(other))
            for other in others
        ]
    return float(np.sort(np.nan_to_num(gaps, nan=1))[:2].sum())
