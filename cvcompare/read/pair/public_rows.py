"""Which rows are public, by a list of ids or by a Usage column."""

from dataclasses import replace

import numpy as np

from cvcompare.arrays import Mask
from cvcompare.errors import InputError
from cvcompare.read.cells.index import Match
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.pair import mismatch
from cvcompare.read.pair.ledger import Ledger, match_side
from cvcompare.read.pair.sides import Side, usage_column, usages


def public_rows(
    ledger: Ledger, sheets: list[Sheet], truth: Side | None, listed: Side | None
) -> tuple[Mask | None, bool]:
    """Which rows are public, and whether a Usage column said so. Marks the ignored rows as left out."""
    sides = [
        (Side(sheet, ledger.keys.naming(sheet) if sheet is sheets[0] else []), sheet) for sheet in sheets
    ]
    sides += [(truth, truth.sheet)] if truth else []
    found: list[tuple[Mask, str]] = []
    if listed:
        ledger.matches[listed.sheet] = match_side(ledger, listed)
        sides.append((listed, listed.sheet))
    for side, sheet in sides:
        if column := usage_column(sheet):
            public, ignored = usages(sheet, column)
            ledger.left_out |= ledger.on_baseline(ledger.matches[sheet].places, ignored)
            ledger.spared += [(side, ignored)] if side.ids else []
            found.append((ledger.on_baseline(ledger.matches[sheet].places, public), sheet.label))
    if listed:
        match = ledger.matches.pop(listed.sheet)
        _check_listed(ledger, sheets, listed, match)
        if listed.usage:
            return found[-1][0], True
        return np.ones(len(ledger.baseline), bool) if match.places is None else match.places >= 0, False
    for public, label in found[1:]:
        if np.any((public != found[0][0]) & ~ledger.left_out) and not ledger.options.drop_incomplete:
            raise InputError(
                f"{found[0][1]} and {label} disagree on which rows are public.",
                "Give the list with --public-ids FILE.",
            )
    return (found[0][0], True) if found else (None, False)


def _check_listed(ledger: Ledger, sheets: list[Sheet], listed: Side, match: Match) -> None:
    sheet, extra, options = listed.sheet, match.extra, ledger.options
    if listed.usage:
        extra = extra[~usages(sheet, listed.usage)[1][extra]]
        if listed.ids and len(repeated := sheet.index(listed.ids).repeated):
            raise mismatch.repeated_ids(sheet, listed.ids, repeated, options)
    if len(extra) and (ledger.baseline.lines is not None or options.drop_incomplete):
        # The files do have an id that --where took out, or that only the baseline lacks.
        ids = sheet.take(extra).key(listed.ids)
        absent = np.ones(len(extra), bool)
        for other in sheets if ledger.keys.ids else sheets[:1]:
            absent &= replace(other, lines=None).index(ledger.keys.naming(other)).find(ids) < 0
        extra = extra[absent]
    if len(extra):
        raise InputError(
            f"{sheet.label} lists {mismatch.units_at(sheet, listed.ids, extra, options)}, "
            f"which {ledger.baseline.label} does not have.",
            "List only ids that the files have. A header must be the name of an id column, such as id.",
        )
