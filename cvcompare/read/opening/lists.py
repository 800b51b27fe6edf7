"""A cell that lists numbers holds the splits."""

import re
from dataclasses import replace
from functools import partial
from itertools import chain, filterfalse

import numpy as np
import pandas as pd

from cvcompare._util.arrays import Ints
from cvcompare._util.text import has_words, listing
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells, vocabulary
from cvcompare.read.files.labels import to_text
from cvcompare.read.files.numbers import Marks, to_numbers
from cvcompare.read.names import is_score
from cvcompare.read.sheet import Sheet, only, without
from cvcompare.read.vocabulary import Kind


def holds_lists(sheet: Sheet, column: str) -> bool:
    return sheet.holds_only(column, vocabulary.LIST_OF_NUMBERS)


def refuse_lists(sheet: Sheet, columns: list[str]) -> None:
    """A list is never scored as a label."""
    if lists := sheet.having(holds_lists, columns):
        raise InputError(
            f"{sheet.label} has a list of numbers in each cell of {listing(lists)}.",
            "Save a line for each row (in pandas, with DataFrame.explode), or a column for each class.",
        )


def with_lists_down(sheet: Sheet, options: Options) -> Sheet:
    """A line for each number in the lists. On rows, that is only for the scores of one model a line."""
    columns = sheet.having(holds_lists, sheet.flagged(None, Role.VALUE) or _unless_by_class(sheet.free))
    if not options.per_split:
        columns = list(filter(is_score, columns)) if sheet.identified_by(*sheet.of_kind(Kind.MODEL)) else []
    if not columns or sheet.of_kind(Kind.FOLD):
        return sheet
    figures = list(filter(sheet.has_fractions, without(sheet.free, columns)))
    sheet.assign(figures, Role.UNUSED, "one figure for all the splits of a line")
    sheet.plan.layout = "splits in lists"
    kinds = only(sheet.kinds, without(sheet.columns, figures))
    frame, places = _exploded(sheet.frame[list(kinds)], columns)
    if options.per_split:
        split = "split (listed)" if "split" in kinds else "split"
        frame[split], kinds[split] = places + 1, Kind.FOLD
    return replace(sheet, frame=frame, kinds=kinds)


def _unless_by_class(columns: list[str]) -> list[str]:
    """The numbers of per_class_f1 are no splits."""
    return list(filterfalse(partial(has_words, part="class"), columns))


def _exploded(frame: pd.DataFrame, columns: list[str]) -> tuple[pd.DataFrame, Ints]:
    """As pandas' explode, where a shorter list ends in gaps. Also gives each number's place in its list."""
    lists = {column: list(map(_items, cells.as_strings(frame[column]))) for column in columns}
    counts = np.max([list(map(len, own)) for own in lists.values()], axis=0)
    long = frame.iloc[np.arange(len(frame)).repeat(counts)].reset_index(drop=True)
    for column, own in lists.items():
        padded = (items + [""] * (count - len(items)) for items, count in zip(own, counts, strict=True))
        long[column] = cells.as_column(to_numbers(to_text(list(chain(*padded))), Marks()))
    return long, np.concatenate(list(map(np.arange, counts)))


def _items(cell: str) -> list[str]:
    inner = re.sub(r"^(array\()?[\[(]|(, *dtype=\w+)?[\])]\)?$", "", cell)
    return re.findall(r"[^\s,]+", inner) or [""]
