"""A model's values, with what the checks on the data need to know of where they came from."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, repeat

import numpy as np

from cvcompare._util.arrays import Array, Mask
from cvcompare._util.text import has_words
from cvcompare.data import ModelValues, Origin, StatusColumn
from cvcompare.read import vocabulary
from cvcompare.read.cells import are_blank
from cvcompare.read.sheet import Sheet
from cvcompare.read.tidy import Model
from cvcompare.read.vocabulary import Kind
from cvcompare.sources import identity


def described(
    model: Model,
    runs: Sequence[Sheet],
    arrays: Iterable[Array],
    names: Iterable[str],
    filled: Sequence[Mask] = (),
) -> ModelValues:
    """`runs` hold the lines that the arrays were made from. `filled` marks those that --fill mended."""
    return ModelValues(
        model.name,
        tuple(arrays),
        tuple(names),
        file=model.file,
        column=model.column,
        place=model.place,
        has_percent_signs=model.values.column in model.sheet.plan.percents,
        origins=origins_of(model.sheet, model.values.columns, model.inner_name * model.from_model_column),
        statuses=tuple(_statuses(model, runs, filled)),
        width=len(model.values.columns),
        filled=int(np.sum(filled)),
    )


def origins_of(sheet: Sheet, columns: Sequence[str], lines: str = "") -> tuple[Origin, ...]:
    """`lines` is the name that picks them from a long table."""
    return tuple(Origin(each.label, (identity(each), *columns, lines)) for each in sheet.plan.sources)


def _statuses(model: Model, runs: Sequence[Sheet], filled: Sequence[Mask]) -> Iterator[StatusColumn]:
    """The model's own columns that may say where it failed. In a wide table, those have its name."""
    values = model.values
    for sheet, is_filled in zip(runs, chain(filled, repeat(np.zeros(1, bool))), strict=False):
        for column in sheet.remembered("failures", partial(_columns_of_failures, sheet)):
            if not sheet.is_wide or has_words(column, values.model):
                scores = None if values.predicts else values.scores_in(sheet)
                has_value = ~are_blank(sheet[values.column]) if scores is None else ~np.isnan(scores)
                yield StatusColumn(
                    column, sheet.distinct(column), sheet.codes(column), has_value & ~is_filled, scores
                )


def _columns_of_failures(sheet: Sheet) -> list[str]:
    named = filter(vocabulary.MARKS_FAILURES.search, sheet.spare(Kind.STATUS, Kind.FREE, Kind.REMARK))
    return sheet.having(_may_mark_failures, named)


def _may_mark_failures(sheet: Sheet, column: str) -> bool:
    """A column of numbers called `error` is a metric, unless they are written as true and false."""
    is_true_or_false = any(map(vocabulary.TRUE_OR_FALSE.fullmatch, sheet.plan.head[column]))
    is_worded = sheet.is_string(column) and not sheet.has_fractions(column)
    return sheet.kinds[column] is Kind.STATUS or is_worded or is_true_or_false
