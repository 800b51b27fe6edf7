"""How a column of times is put in order."""

import numpy as np

from cvcompare.plan import vocabulary
from cvcompare.table import Column, Holds, Table, labels

# Such text sorts as the times do: 2024-01-31, 2024-01, 2024Q1, 2024-W05.
_IN_ORDER_AS_TEXT = r"^\d{4}(([-/.]\d\d){1,2}([ T]\d\d[:.\d]*([-+]\d+)?)?|-?(Q\d|W\d\d))$"


def time_format(table: Table, column: Column) -> str | None:
    """The format that parses it, or an empty one where it sorts as it is. None: it holds no times."""
    holds = table.holds(column)
    if holds is not Holds.TEXT:
        return None if holds is Holds.NOTHING else ""
    times = table.dictionary(column)
    times = labels.take(times, np.flatnonzero(~labels.among(times, labels.MISSING_LABELS)))
    if labels.matching(times, _IN_ORDER_AS_TEXT).all():
        return ""
    spans = {}
    for spelling in vocabulary.DATE_FORMATS:
        if (
            labels.as_times(times[:20], spelling) is not None
            and (seconds := labels.as_times(times, spelling)) is not None
        ):
            spans[spelling] = int(np.ptp(seconds))
    # Where 01/02 and 02/01 both parse, days in a row lie closer together than the same day of each month.
    return min(spans, key=spans.__getitem__, default=None)
