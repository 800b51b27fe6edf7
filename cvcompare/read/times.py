"""Putting a column of times in order, however they are spelled."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cvcompare._util.arrays import Array, Ints
from cvcompare.read import cells, vocabulary
from cvcompare.read.sheet import Sheet

# Such text sorts as the times do: 2024-01-31, 2024-01, 2024Q1, 2024-W05.
_IN_ORDER_AS_TEXT = r"\d{4}(([-/.]\d\d){1,2}([ T]\d\d[:.\d]*Z?)?|-?(Q\d|W\d\d))$"
# For the month first, and for the day first: the start of a label that cannot be read so.
_RULES_OUT = {False: r"(1[3-9]|[23]\d)[-/.]\d", True: r"\d{4}|\D|\d\d?[-/.](1[3-9]|[23]\d)"}


def time_order(sheet: Sheet, column: str) -> Ints | None:
    """Each line's place among the distinct times, or -1 if it has none. None: the column holds no times."""
    labels = sheet.labels(column)
    is_known = ~cells.among(labels, vocabulary.MISSING_LABELS)
    times = _sortable(labels[is_known]) if sheet.is_text(column) else cells.as_numbers(labels[is_known])
    if times is None or not len(times):
        return None
    places = np.full(len(labels), -1)
    places[is_known] = pd.factorize(times, sort=True)[0]
    return np.asarray(places[sheet.codes(column)])


def _sortable(labels: pd.Series) -> pd.Series | Array | None:
    if cells.matching(labels, _IN_ORDER_AS_TEXT).all():
        return labels
    readings = _readings(labels, [{"format": spelling} for spelling in vocabulary.DATE_FORMATS])
    if not readings:  # Any other spelling that pandas reads, a label at a time.
        orders = [order for order, sign in _RULES_OUT.items() if not cells.matching(labels, sign).any()]
        readings = _readings(labels, [{"format": "mixed", "dayfirst": order} for order in orders])
    # Where 01/02 and 02/01 both parse, days in a row lie closer together than the same day of each month.
    return min(readings, key=np.ptp, default=None)


def _readings(labels: pd.Series, spellings: list[dict[str, Any]]) -> list[Array]:
    """The times, in each of these spellings that suits every label."""
    found = []
    for spelling in spellings:
        parse: Any = partial(pd.to_datetime, errors="coerce", utc=True, **spelling)
        if parse(labels[:20]).notna().all() and (times := parse(labels)).notna().all():
            found.append(times.dt.tz_localize(None).to_numpy())
    return found
