"""Putting a column of times in order, however they are spelled."""

import numpy as np
import pandas as pd

from cvcompare._util.arrays import Array, Ints
from cvcompare.read import cells, vocabulary
from cvcompare.read.sheet import Sheet

# Such text sorts as the times do: 2024-01-31, 2024-01, 2024Q1, 2024-W05.
_IN_ORDER_AS_TEXT = r"\d{4}(([-/.]\d\d){1,2}([ T]\d\d[:.\d]*Z?)?|-?(Q\d|W\d\d))$"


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
    readings = []
    for spelling in vocabulary.DATE_FORMATS:
        if (
            _parsed(labels[:20], spelling).notna().all()
            and (times := _parsed(labels, spelling)).notna().all()
        ):
            readings.append(times.to_numpy())
    # Where 01/02 and 02/01 both parse, days in a row lie closer together than the same day of each month.
    return min(readings, key=np.ptp, default=None)


def _parsed(labels: pd.Series, spelling: str) -> pd.Series:
    return pd.to_datetime(labels, format=spelling, errors="coerce")
