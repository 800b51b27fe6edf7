"""--balance: weights by which each value of a column counts equally."""

from dataclasses import replace

import numpy as np

from cvcompare._util.text import flag
from cvcompare.analysis.scoring import is_mean_of_rows
from cvcompare.data import Measured, Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.options import Options


def equal_weights(column: UnitColumn) -> UnitColumn:
    """Each row gets one over the number of rows that share its value."""
    return UnitColumn(Unit.WEIGHT, column.name, 1 / np.bincount(column.values).take(column.values))


def balanced(measured: Measured, options: Options) -> Measured:
    """The data with the weights of --balance. Without it, as it is."""
    data = measured.data
    if not options.balance:
        return measured
    (column,) = data.columns(Unit.BALANCE)
    if weights := data.columns(Unit.WEIGHT):
        raise InputError(f"--balance cannot be used with the weights of {weights[0].name}.", "Keep one.")
    if "" in column.labels:
        raise InputError(
            f"Some rows have nothing in {column.name}, so --balance cannot weight them.",
            "Fill it in, or leave those rows out with --where.",
        )
    if not is_mean_of_rows(data, options.clip):
        raise InputError(
            f"--balance needs a metric that is a mean over rows, and {data.metric.label} is not one.",
            f"To count each {column.name} equally, pass {flag('--per', column.name)} in place of --balance.",
        )
    return replace(measured, data=replace(data, units=(*data.units, equal_weights(column))))
