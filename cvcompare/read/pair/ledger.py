"""Where each input's lines fall among the baseline's, and which units will be left out."""

from dataclasses import dataclass, field

import numpy as np

from cvcompare.arrays import Ints, Mask
from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells import labels
from cvcompare.read.cells.index import Match
from cvcompare.read.layout.columns import Column
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.options import Options
from cvcompare.read.pair import mismatch
from cvcompare.read.pair.keys import Keys
from cvcompare.read.pair.sides import Side
from cvcompare.read.panel import Findings

NOWHERE = np.empty(0, np.intp)


@dataclass
class Ledger:
    baseline: Sheet
    keys: Keys
    options: Options
    findings: Findings
    left_out: Mask  # Ignored rows, and those that --where took from the truth.
    incomplete: Mask
    matches: dict[Sheet, Match] = field(default_factory=dict)
    spared: list[tuple[Side, Mask]] = field(default_factory=list)  # The side lines that were left out.

    def lacking(self, places: Ints | None) -> Ints:
        """The wanted units that have no line in the other input."""
        return NOWHERE if places is None else np.flatnonzero((places < 0) & ~self.left_out)

    def on_baseline(self, places: Ints | None, marks: Mask) -> Mask:
        """Marks on another input's lines, carried over to the baseline's."""
        return marks if places is None else marks[places] & (places >= 0)


def match_by_position(ledger: Ledger, sheet: Sheet) -> Match:
    if len(sheet) != len(ledger.baseline):
        raise mismatch.unequal_lengths(ledger.baseline, sheet, ledger.options)
    return Match(None, NOWHERE, NOWHERE)


def match_side(ledger: Ledger, side: Side) -> Match:
    baseline = ledger.baseline
    if side.ids:
        return baseline.index(ledger.keys.naming(baseline)).match(side.sheet.key(side.ids))
    if any(match.places is not None for match in ledger.matches.values()):
        raise InputError(
            f"{side.sheet.label} has no ids, and the models' files are in different orders.",
            "Save it with the same id column.",
        )
    match = match_by_position(ledger, side.sheet)
    ledger.findings.by_position.append(f"{side.sheet.label} and {baseline.label}")
    return match


def shifted_by_one(ours: labels.Key, theirs: labels.Key) -> bool:
    return len(ours[0]) == len(theirs[0]) and any(
        isinstance(a, np.ndarray)
        and isinstance(b, np.ndarray)
        and {int(a.min()), int(b.min())} == {0, 1}
        and a.max() - a.min() == b.max() - b.min()
        for a, b in zip(ours, theirs, strict=True)
    )


def check_values(ledger: Ledger, sheet: Sheet, column: Column, key: list[Column]) -> None:
    cells, places = sheet.labels(column), ledger.matches[sheet].places
    is_text = not isinstance(cells, np.ndarray)
    bad = labels.among(cells, vocabulary.MISSING_LABELS) if is_text else ~np.isfinite(cells)
    if not bad.any() or not len(units := np.flatnonzero(ledger.on_baseline(places, bad) & ~ledger.left_out)):
        return
    own = units if places is None else places[units]
    if not is_text:
        mismatch.check_numbers(sheet, column, key, own, ledger.options)
    elif not ledger.options.drop_incomplete:
        cell, ids = labels.named([cells], own[:1])[0], mismatch.units_at(sheet, key, own, ledger.options)
        raise mismatch.no_value(sheet, column, repr(cell) if cell else "empty", ids, ledger.options)
    ledger.incomplete[units] = True
