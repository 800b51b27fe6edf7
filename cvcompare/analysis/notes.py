"""Notes: what was read or done that the user should hear of, and that calls for no caution."""

import math
from collections.abc import Iterator

import numpy as np

from cvcompare._util.text import counted, listing
from cvcompare.data import Measured, PairedData, Unit
from cvcompare.report import MetricReport

_MOST_NAMED = 3  # Comparisons whose misses are named.


def find_notes(report: MetricReport, measured: Measured) -> tuple[str, ...]:
    return (
        *measured.notes.remarks,
        *_missing_sides(report, measured),
        *_stray_labels(measured.data),
        *_misses_set_aside(report, measured),
        *_too_few_data_sets(report),
    )


def _missing_sides(report: MetricReport, measured: Measured) -> Iterator[str]:
    public, first = measured.data.values(Unit.PUBLIC), report.comparisons[0]
    if public is None:
        return
    sides = [
        ("public", first.public, public.any()),
        (measured.notes.local_name, first.local, not public.all()),
    ]
    for name, side, has_rows in sides:
        if side is None:
            yield (
                f"The {report.metric.label} has no value on the {name} rows alone."
                if has_rows
                else f"No row is {name}."
            )


def _stray_labels(data: PairedData) -> Iterator[str]:
    """scikit-learn would average over such a label too, so its macro score would differ."""
    if data.target is None or not data.metric.name.endswith("_macro"):
        return
    strays: list[str] = []
    arrays = [data.target.y_true, *(run for model in data.models for run in model.runs)]
    for place, classes in enumerate(data.target.classes):
        true, *predicted = (
            set(np.flatnonzero(np.bincount(each.reshape(len(data), -1)[:, place]))) for each in arrays
        )
        unknown = set.union(*predicted) - true
        strays += [name for number, name in enumerate(classes) if number in unknown]
    if strays:
        yield (
            f"No row has the predicted label {listing(dict.fromkeys(strays), 5, last='or')}. Such a "
            "prediction is a miss, and the average runs over the true classes alone."
        )


def _misses_set_aside(report: MetricReport, measured: Measured) -> Iterator[str]:
    found = [comparison for comparison in report.comparisons if comparison.set_aside]
    for each in found[:_MOST_NAMED]:
        trailing = report.shown(each.baseline if each.gain > 0 else each.candidate)
        rows = listing(measured.notes.name_rows(np.array(each.rows_set_aside)), 10)
        yield (
            f"The test counts {counted(each.set_aside, 'row')} where {trailing} loses most ({rows}) as "
            "tied, so that huge misses cannot hide a steady lead. The scores keep every row."
        )
    if found[_MOST_NAMED:]:
        others = (report.shown(each.candidate) for each in found[_MOST_NAMED:])
        yield f"The same goes for {listing(others, 3)}."


def _too_few_data_sets(report: MetricReport) -> Iterator[str]:
    """Where no test decided, and even a win on every data set might not have."""
    found, alpha = report.comparisons, 1 - report.design.level
    if not (report.across_data_sets and report.is_tested) or {"better", "worse"} & {
        each.by_test for each in found
    }:
        return
    count, tests = found[0].n, math.comb(len(found) + 1, 2) if report.design.ranked else len(found)
    if 2.0 ** (1 - count) * tests >= alpha:
        yield (
            f"There are too few data sets to tell {len(report.models):,} models apart: with {count}, even a "
            f"win on every one may be chance. It takes {math.floor(math.log2(tests / alpha)) + 2} or more."
        )
