"""Keeping one kind of line, with --where."""

import operator
import re
from dataclasses import replace

import numpy as np

from cvcompare._util.arrays import Mask
from cvcompare._util.text import grouped, listing
from cvcompare.errors import InputError
from cvcompare.options import Condition, Options
from cvcompare.read import cells
from cvcompare.read.names import is_prediction, is_score
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.vocabulary import MISSING_LABELS, Kind

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_IN_WORDS = {"=": "", "!=": "not ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_ISO_DATE = r"\d{4}-\d\d(-\d\d( \d\d.*)?)?$"


def filtered(sheet: Sheet, options: Options) -> Sheet:
    """The matching lines. Values of = for one column are alternatives, and every other condition binds."""
    kept = sheet
    for name, conditions in options.filters.items():
        column = sheet.find(name)
        if column is None or column in sheet.plan.submitted:
            continue
        passes = np.ones(len(kept), bool)
        for sign, values in _by_sign(conditions).items():
            passes &= (
                _in_range(kept, column, sign, values)
                if sign in _ORDERS
                else _equal(kept, column, sign, values)
            )
        if not passes.any():
            raise InputError(
                f"In {sheet.label}, no line is left where {in_words(conditions)}.", "Check --where."
            )
        kept = replace(kept.drop(np.flatnonzero(~passes)), unfiltered=sheet)
        if (
            sheet.kinds[column] in (Kind.FREE, Kind.SIZE)
            and column not in sheet.flags
            and not _is_named(column, conditions)
        ):
            sheet.set_kind([column], Kind.CONTEXT)
    return kept


def _by_sign(conditions: list[Condition]) -> dict[str, list[str]]:
    return grouped((each.sign, each.value) for each in conditions)


def _is_named(column: str, conditions: list[Condition]) -> bool:
    """A model's own values may be cut to a range, and are still its values."""
    return (is_score(column) or is_prediction(column)) and "=" not in _by_sign(conditions)


def in_words(conditions: list[Condition]) -> str:
    """Such as "age is above 30 and not 45", for the conditions on one column."""
    parts = (_IN_WORDS[sign] + listing(values, last="or") for sign, values in _by_sign(conditions).items())
    return f"{conditions[0].column} is {' and '.join(parts)}"


def _equal(sheet: Sheet, column: str, sign: str, values: list[str]) -> Mask:
    labels = sheet.distinct(column)
    spelled = np.array(list(map(cells.canonical, labels)), object)
    wanted = list(map(cells.canonical, map(cells.spelled_as_label, values)))
    if sign == "=" and (absent := without(wanted, spelled)):
        raise InputError(
            f"No line of {sheet.label} has {column}={values[wanted.index(absent[0])]}.",
            f"Give --where one of {listing(labels, 12, last='or')}.",
        )
    return np.isin(spelled, wanted, invert=sign == "!=").take(sheet.codes(column))


def _in_range(sheet: Sheet, column: str, sign: str, bounds: list[str]) -> Mask:
    """A date is compared as far as the bound goes, so <=2024-02-20 keeps all of that day."""
    passes = np.ones(len(sheet), bool)
    for bound in map(cells.spelled_as_label, bounds):
        if re.match(_ISO_DATE, bound):
            has_order = cells.matching(sheet[column], _ISO_DATE)
            is_inside = _ORDERS[sign](cells.as_text(sheet[column]).str.slice(0, len(bound)), bound)
        else:
            limit = cells.as_numbers(cells.from_strings([bound]))[0]
            has_order = ~np.isnan(sheet.numbers(column) + limit)
            is_inside = _ORDERS[sign](sheet.numbers(column), limit)
        if odd := without(cells.as_strings(sheet[column][~has_order].drop_duplicates()), MISSING_LABELS):
            raise InputError(
                f"--where cannot compare {odd[0]!r}, in {column} of {sheet.label}, with {bound}.",
                "A range is for numbers, or for dates such as 2024-01-31.",
            )
        passes &= has_order & np.asarray(is_inside, bool)
    return passes
