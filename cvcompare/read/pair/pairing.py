"""Putting every input in the baseline's order, and refusing or dropping what does not pair."""

from dataclasses import dataclass, replace

import numpy as np

from cvcompare.arrays import Ints, Mask
from cvcompare.errors import InputError
from cvcompare.read.cells import labels
from cvcompare.read.cells.index import Match
from cvcompare.read.layout.columns import SPARE_ROLES
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.layout.tracks import Track, sheets_of
from cvcompare.read.options import Options
from cvcompare.read.pair import mismatch
from cvcompare.read.pair.keys import Keys, columns_in, shared
from cvcompare.read.pair.ledger import NOWHERE, Ledger, check_values, match_by_position, shifted_by_one
from cvcompare.read.pair.public_rows import public_rows
from cvcompare.read.pair.sides import Side
from cvcompare.read.pair.truth_rows import check_truth, match_truth
from cvcompare.read.panel import Findings
from cvcompare.read.vocabulary import Role
from cvcompare.text import flag, listing


@dataclass(frozen=True)
class Aligned:
    """Line for line, the same units."""

    tracks: list[Track]
    truth: Side | None
    public: Mask | None
    has_usage: bool


def aligned(
    tracks: list[Track],
    keys: Keys,
    truth: Side | None,
    public_ids: Side | None,
    options: Options,
    findings: Findings,
) -> Aligned:
    sheets = sheets_of(tracks)
    baseline = sheets[0]
    ledger = Ledger(baseline, keys, options, findings, *np.zeros((2, len(baseline)), bool))
    for sheet in sheets:
        ledger.matches[sheet] = _match(ledger, sheet)
    if not keys.ids and len(sheets) > 1:
        findings.by_position.append(listing(dict.fromkeys(sheet.label for sheet in sheets), 3))
    if truth:
        truth = match_truth(ledger, truth)
    public, has_usage = (None, False) if options.per_split else public_rows(ledger, sheets, truth, public_ids)
    for sheet in sheets[1:]:
        _check_ids(ledger, sheet)
    if truth:
        check_truth(ledger, truth)
    for track in tracks:
        for column in filter(None, (*track.value.read, track.target)):
            check_values(ledger, track.sheet, column, keys.of(track.sheet))
    kept = _kept(ledger)
    ordered = {sheet: sheet.take(_among(match.places, kept)) for sheet, match in ledger.matches.items()}
    if len(sheets) > 1 and not (options.id or options.by_position or (options.per_split and keys.ids)):
        _check_other_ids([ordered[sheet] for sheet in sheets], tracks, keys)
    return Aligned(
        [replace(track, sheet=ordered[track.sheet]) for track in tracks],
        truth and replace(truth, sheet=ordered[truth.sheet]),
        public if public is None or kept is None else public[kept],
        has_usage,
    )


def _among(places: Ints | None, kept: Ints | None) -> Ints | None:
    return kept if places is None else places if kept is None else places[kept]


def _match(ledger: Ledger, sheet: Sheet) -> Match:
    baseline, key = ledger.baseline, ledger.keys.of(sheet)
    if not key:
        return match_by_position(ledger, sheet)
    index = baseline.index(ledger.keys.of(baseline))
    ids = index.key if sheet is baseline else sheet.key(key)
    for column, cells in zip(key, ids, strict=True):
        if len(blank := labels.blank(cells)):
            raise mismatch.blank_ids(sheet, column, blank, ledger.options)
    match = Match(None, NOWHERE, index.repeated) if sheet is baseline else index.match(ids)
    if len(match.repeated):
        raise mismatch.repeated_ids(sheet, key, match.repeated, ledger.options)
    return match


def _check_ids(ledger: Ledger, sheet: Sheet) -> None:
    baseline, keys, options, match = ledger.baseline, ledger.keys, ledger.options, ledger.matches[sheet]
    lacking, extra = ledger.lacking(match.places), match.extra
    for side, spared in ledger.spared if len(extra) else []:
        places = side.sheet.index(side.ids).find(sheet.take(extra).key(columns_in(sheet, keys.ids)))
        extra = extra[(places < 0) | ~spared[places]]
    if not len(lacking) and not len(extra):
        return
    common = len(sheet) - len(match.extra)
    if shifted_by_one(baseline.key(keys.of(baseline)), sheet.key(keys.of(sheet))):
        raise mismatch.numbered_differently(baseline, sheet)
    if not options.drop_incomplete or not common:
        lacks = {
            without: mismatch.units_at(has, keys.of(has), places, options)
            for has, without, places in ((baseline, sheet, lacking), (sheet, baseline, extra))
            if len(places)
        }
        raise mismatch.missing_ids(lacks, baseline, sheet, common, options)
    ledger.incomplete[lacking] = True
    if len(extra):
        ids = mismatch.units_at(sheet, keys.of(sheet), extra, options)
        ledger.findings.dropped.append(f"{ids}, which {baseline.label} lacks")


def _kept(ledger: Ledger) -> Ints | None:
    baseline, options = ledger.baseline, ledger.options
    if ledger.incomplete.any():
        ids = mismatch.units_at(
            baseline, ledger.keys.of(baseline), np.flatnonzero(ledger.incomplete), options
        )
        ledger.findings.dropped.insert(0, ids)
    elif not ledger.left_out.any():
        return None
    kept = np.flatnonzero(~(ledger.left_out | ledger.incomplete))
    if not len(kept):
        raise InputError(
            f"No {options.unit} is left for which every model has a value.",
            "Leave out the model that has none, by choosing the others with -a and -b.",
        )
    return kept


def _check_other_ids(sheets: list[Sheet], tracks: list[Track], keys: Keys) -> None:
    """An `id` may only number the lines of each file, while another column holds the real ids."""
    baseline = sheets[0]
    values = {column for track in tracks for column in track.value.read}
    for link in shared(sheets, Role.ID, Role.LOOSE_ID, *SPARE_ROLES):
        column = link[baseline.table]
        is_read = all(sheet.has(link[sheet.table]) and link[sheet.table] not in values for sheet in sheets)
        if not is_read or column in keys.of(baseline) or not column.is_distinct:
            continue
        for sheet in sheets[1:]:
            match = baseline.index([column]).match(sheet.key([link[sheet.table]]))
            if match.places is not None and not len(match.extra) and not len(match.repeated):
                raise InputError(
                    f"{baseline.label} and {sheet.label} pair differently by {column.name} "
                    f"than by {listing(each.name for each in keys.of(baseline)) or 'position'}.",
                    f"Name the column to pair on, as in {flag('--id', column.name)}.",
                )
