"""Whether the columns of a table are its splits, and which they are."""

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare._util.text import listing, words
from cvcompare.errors import Choice
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import cells, vocabulary
from cvcompare.read.cells import Holds
from cvcompare.read.names import (
    is_named_as_summary,
    is_score,
    model_in,
    names_a_timing,
    parse,
    share_like_models,
)
from cvcompare.read.questions import as_role, question
from cvcompare.read.sheet import Sheet, alike, among, without
from cvcompare.read.vocabulary import Kind

Splits = dict[str, dict[str, str]]  # For each measure, such as `test_score`, its column on each split.

_NAMING_SPLITS = (Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.ID, Kind.DATA_SET, Kind.METRIC)
_OF_ROWS = (Kind.ID, Kind.ENTITY, Kind.TIME, Kind.TARGET)
_NO_SPLITS = (
    Kind.INDEX,
    Kind.MODEL,
    Kind.SIZE,
    Kind.DETAIL,
    Kind.TRAINING,
    Kind.NESTED,
    Kind.SEED,
    Kind.DIFFERENCE,
)


def split_columns(sheet: Sheet, options: Options) -> Splits:
    """Empty where the splits are not across."""
    if options.per_split and (numbers := _numbered(sheet)):
        return {"value": dict(zip(numbers, numbers, strict=True))}
    if sheet.of_kind(Kind.FOLD) or sheet.flagged(Role.ID):
        return {}
    if not options.per_split:
        return {} if sheet.of_kind(*_OF_ROWS) else _named_as_splits(sheet)
    if splits := _named_as_splits(sheet):
        return splits
    if _has_a_line_for_each_model(sheet):
        return _whatever_they_are_called(sheet)
    _ask_which_way_round(sheet, options)
    return {}


def _numbered(sheet: Sheet) -> list[str]:
    """Columns called 1, 2, 3 are splits beside the names of models or metrics, and models beside ids."""
    numbers = list(filter(str.isdecimal, without(sheet.columns, sheet.flags)))
    counted = [int(number[:18]) for number in numbers]
    if len(numbers) < 2 or counted[0] > 1 or not cells.rises_by_one(np.array(counted)):
        return []
    first = without(sheet.columns, sheet.of_kind(Kind.EMPTY))[0]
    if sheet.kinds[first] in (Kind.MODEL, Kind.METRIC, Kind.SETTING):
        return numbers
    could_name = sheet.kinds[first] in (Kind.FREE, Kind.INDEX, Kind.FOLD) and first not in sheet.flags
    is_split = vocabulary.SPLIT_LABEL.fullmatch(sheet.first_cells(first)[0])
    return numbers if could_name and sheet.is_text(first) and not is_split else []


def _named_as_splits(sheet: Sheet) -> Splits:
    """Such as split0_test_score. run1 is a split only where the lines have names."""
    found: Splits = {}
    has_names = len(sheet) == 1 or sheet.of_kind(Kind.MODEL, Kind.SETTING)
    for column in without(sheet.columns, sheet.flags):
        mark = vocabulary.SPLIT_IN_NAME.search(column)
        if mark and (has_names or vocabulary.SPLIT_LABEL.match(mark[0]) or _leads_with_words(sheet)):
            measure = "_".join(filter(None, (part.strip(" _-.") for part in column.split(mark[0], 1))))
            split = "/".join(map(str, map(int, filter(str.isdecimal, words(mark[0][:100])))))
            if found.setdefault(measure or "value", {}).setdefault(split, column) != column:
                sheet.plan.twins.add(found[measure or "value"][split])
    return found if "params" in sheet.kinds or max(map(len, found.values()), default=0) > 1 else {}


def _leads_with_words(sheet: Sheet) -> bool:
    return any(map(sheet.is_text, sheet.columns[:5]))


def _has_a_line_for_each_model(sheet: Sheet) -> bool:
    """Whether a column or the file names the model of each line, and no column names its split."""
    if len(sheet) == 1 and not sheet.is_alone and sheet.plan.has_header:
        return not sheet.of_kind(Kind.FOLD, Kind.DATA_SET, Kind.SEED)
    naming = sheet.flagged(Role.MODEL) or sheet.of_kind(Kind.MODEL)
    if len(sheet) == 1 or not sheet.identified_by(*naming):
        return False
    return not any(map(sheet.varies, sheet.of_kind(*_NAMING_SPLITS)))


def _whatever_they_are_called(sheet: Sheet) -> Splits:
    """The columns of numbers, less summaries and counts. Columns of different metrics are never splits."""
    declared = sheet.flagged(None) or sheet.flagged(Role.VALUE)
    columns = declared or _figures(sheet)
    found: Splits = {}
    if not any(map(is_score, without(columns, declared))):
        found["value"] = dict(zip(columns, columns, strict=True))
    for column in columns:
        if metric := metric_in(column):
            found.pop("value", None)
            found.setdefault(metric.name, {})[parse(column).model] = column
    found = {measure: by_split for measure, by_split in found.items() if len(by_split) > 1}
    for by_split in () if declared or "value" in found else found.values():
        _check_named_alike(sheet, list(by_split.values()))
    return found


def _figures(sheet: Sheet) -> list[str]:
    columns = sheet.having(_could_be_a_split, sheet.spare(*without(Kind, _NO_SPLITS)))
    scores = list(map(sheet.numbers, filter(sheet.has_fractions, columns)))
    return without(columns, sheet.having(_is_a_count, columns, scores)) if scores else columns


def _is_a_count(sheet: Sheet, column: str, scores: list[Floats]) -> bool:
    values = sheet.numbers(column)
    return sheet.is_whole(column) and bool(np.any(values > 1)) and not cells.is_on_scale(values, scores, 1.5)


def _could_be_a_split(sheet: Sheet, column: str) -> bool:
    """`time` or `date` may be what a data set is called, but `fit_time` says what it measures."""
    holds_numbers = sheet.holds(column) in (Holds.WHOLE_NUMBERS, Holds.FRACTIONS)
    return holds_numbers and not is_named_as_summary(column) and not names_a_timing(column)


def _check_named_alike(sheet: Sheet, columns: list[str]) -> None:
    """Beside Test_2010_RMSE and Test_2011_RMSE, Final_RMSE may be no split."""
    starts = [words(column)[0] for column in columns]
    usual = alike(columns, lambda column: words(column)[0], [max(starts, key=starts.count)])
    usual = without(usual if usual[1:] else columns, alike(columns, model_in, [""]))
    if len(usual) < len(columns):
        problem = (
            f"In {sheet.label}, {listing(without(columns, usual), 4)} may or may not hold a split's scores."
        )
        choices = [as_role(own, Role.VALUE, f"the splits are {listing(own, 4)}") for own in (usual, columns)]
        raise question(sheet, problem, choices, columns)


def _ask_which_way_round(sheet: Sheet, options: Options) -> None:
    """With names on both sides the columns are the models, unless the lines' names are more like models'."""
    is_said = (
        sheet.of_kind(*_NAMING_SPLITS) or sheet.flagged(None, Role.VALUE) or among(options.picks, sheet.free)
    )
    naming = list(filter(sheet.is_text, sheet.spare(Kind.INDEX, Kind.FREE, Kind.SETTING)[:2]))[:1]
    if is_said or not sheet.is_wide or not sheet.identified_by(*naming):
        return
    lines, columns = sheet.first_cells(naming[0], 100), without(sheet.free, naming)
    if columns[1:] and share_like_models(lines) > share_like_models(columns):
        choices = [
            Choice(f"the lines are the models: {listing(lines, 3)}", ["--model-column", *naming]),
            Choice(f"the columns are the models: {listing(columns, 3)}", ["--id", *naming]),
        ]
        problem = f"In {sheet.label}, the models may be the lines or the columns."
        raise question(sheet, problem, choices, naming + columns)
