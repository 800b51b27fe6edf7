"""--worst: the rows on which the candidate loses most, with their targets and predictions."""

import numpy as np

from cvcompare._util.arrays import Array, Ints
from cvcompare.analysis.paired import pair_models
from cvcompare.analysis.scored import ScoredData
from cvcompare.data import PairedData, ReadNotes
from cvcompare.metrics import Takes
from cvcompare.report import WorstRow

Cell = float | str | None


def worst_rows(scored: ScoredData, place: int, count: int, notes: ReadNotes) -> tuple[WorstRow, ...] | None:
    """For the candidate at this place. None if the metric has no figure for a single row."""
    data, pair = scored.data, pair_models(scored, place)
    before, after = pair.baseline.score, pair.candidate.score
    a, b = (
        (before.pseudo_values, after.pseudo_values) if before.is_mean else (before.row_loss, after.row_loss)
    )
    if a is None or b is None or pair.by_row is None:
        return None
    gains = pair.by_row.values
    rows = np.argpartition(gains, min(count, len(gains)) - 1)[:count]
    rows = rows[np.lexsort((rows, gains[rows]))]
    rows = rows[gains[rows] < 0]
    truth = (data.target.y_true,) if data.target else ()
    cells = (_cells(data, each, rows) for each in (truth, data.models[0].runs, data.models[place].runs))
    figures = (each[rows].tolist() for each in (a, b, gains))
    return tuple(map(WorstRow, notes.name_rows(rows), *figures, *cells, strict=True))


def _cells(data: PairedData, runs: tuple[Array, ...], rows: Ints) -> list[Cell]:
    """The target or a model's prediction on these rows: a number, a probability or a label."""
    target = data.target
    if target is None or len(runs) > 1 or runs[0].ndim > 1 or data.metric.takes is Takes.TOP_LABELS:
        return [None] * len(rows)
    values = runs[0][rows]
    if values.dtype.kind == "f" or not target.classes[0]:
        return list(values.tolist())
    labels = list(target.classes[0])
    if values.dtype == bool:
        others = [label for label in labels if label != target.positive]
        labels = [others[0] if len(others) == 1 else f"not {target.positive}", str(target.positive)]
    return [_as_saved(labels[number]) for number in values.tolist()]


def _as_saved(label: str) -> Cell:
    """A label such as 1 is a number in the JSON, and one such as 007 stays text."""
    is_whole = label.removeprefix("-").isdecimal() and len(label) < 16 and str(int(label)) == label
    return int(label) if is_whole else label
