"""Putting every input in the baseline's order, and refusing or dropping what does not pair."""

from dataclasses import dataclass, field, replace

import numpy as np

from cvcompare.arrays import Ints, Mask
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.panel import Findings
from cvcompare.read import labels, mismatch, vocabulary
from cvcompare.read.columns import Column
from cvcompare.read.index import Match
from cvcompare.read.keys import Keys, columns_in, only_counts_lines, shared
from cvcompare.read.layouts import Track
from cvcompare.read.sheet import Sheet
from cvcompare.read.sides import Side, usage_column, usages
from cvcompare.read.vocabulary import Role
from cvcompare.text import counted, flag, listing

_NONE = np.empty(0, np.intp)


@dataclass(frozen=True)
class Aligned:
    """Line for line, the same units."""

    tracks: list[Track]
    truth: Side | None
    public: Mask | None
    has_usage: bool


@dataclass
class _Pairing:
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
        return _NONE if places is None else np.flatnonzero((places < 0) & ~self.left_out)

    def on_baseline(self, places: Ints | None, marks: Mask) -> Mask:
        """Marks on another input's lines, carried over to the baseline's."""
        return marks if places is None else marks[places] & (places >= 0)


def aligned(
    tracks: list[Track],
    keys: Keys,
    truth: Side | None,
    public_ids: Side | None,
    options: Options,
    findings: Findings,
) -> Aligned:
    sheets = list(dict.fromkeys(track.sheet for track in tracks))
    baseline = sheets[0]
    pairing = _Pairing(baseline, keys, options, findings, *np.zeros((2, len(baseline)), bool))
    for sheet in sheets:
        pairing.matches[sheet] = _match(pairing, sheet)
    if not keys.ids and len(sheets) > 1:
        findings.by_position.append(listing(dict.fromkeys(sheet.label for sheet in sheets), 3))
    if truth:
        truth = _match_truth(pairing, truth)
    public, has_usage = (
        (None, False) if options.per_split else _public_rows(pairing, sheets, truth, public_ids)
    )
    for sheet in sheets[1:]:
        _check_ids(pairing, sheet)
    if truth:
        _check_truth(pairing, truth)
    for track in tracks:
        for column in filter(None, (*track.value.read, track.target)):
            _check_values(pairing, track.sheet, column, keys.of(track.sheet))
    kept = _kept(pairing)
    ordered = {sheet: sheet.take(_among(match.places, kept)) for sheet, match in pairing.matches.items()}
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


def _match(pairing: _Pairing, sheet: Sheet) -> Match:
    baseline, key = pairing.baseline, pairing.keys.of(sheet)
    if not key:
        return _by_position(pairing, sheet)
    index = baseline.index(pairing.keys.of(baseline))
    ids = index.key if sheet is baseline else sheet.key(key)
    for column, cells in zip(key, ids, strict=True):
        if len(blank := labels.blank(cells)):
            raise mismatch.blank_ids(sheet, column, blank, pairing.options)
    match = Match(None, _NONE, index.repeated) if sheet is baseline else index.match(ids)
    if len(match.repeated):
        raise mismatch.repeated_ids(sheet, key, match.repeated, pairing.options)
    return match


def _by_position(pairing: _Pairing, sheet: Sheet) -> Match:
    if len(sheet) != len(pairing.baseline):
        raise mismatch.unequal_lengths(pairing.baseline, sheet, pairing.options)
    return Match(None, _NONE, _NONE)


def _match_side(pairing: _Pairing, side: Side) -> Match:
    baseline = pairing.baseline
    if side.ids:
        return baseline.index(pairing.keys.naming(baseline)).match(side.sheet.key(side.ids))
    if any(match.places is not None for match in pairing.matches.values()):
        raise InputError(
            f"{side.sheet.label} has no ids, and the models' files are in different orders.",
            "Save it with the same id column.",
        )
    match = _by_position(pairing, side.sheet)
    pairing.findings.by_position.append(f"{side.sheet.label} and {baseline.label}")
    return match


def _has_usable_ids(pairing: _Pairing, truth: Side) -> bool:
    """Row labels that only count the lines say nothing, unless the other side has the same ones reordered."""
    baseline, naming = pairing.baseline, pairing.keys.naming(pairing.baseline)
    ours_count = not naming or only_counts_lines(baseline, naming[0])
    theirs_count = not truth.ids or only_counts_lines(truth.sheet, truth.ids[0])
    if pairing.options.by_position or (ours_count and theirs_count):
        return False
    if not ours_count and not theirs_count:
        return True
    sheet, columns = (truth.sheet, truth.ids) if ours_count else (baseline, naming)
    if naming and truth.ids and naming[0].role is truth.ids[0].role is Role.INDEX:
        return not ours_count or _reorders_lines(sheet, columns)
    if _reorders_lines(sheet, columns) and not ours_count:
        raise InputError(
            f"{columns[0].name} in {sheet.label} numbers the rows out of order, "
            f"and {truth.sheet.label} has no such ids.",
            "Save the same id column in both, or pass --by-position if the lines are in the same order.",
        )
    return False


def _reorders_lines(sheet: Sheet, columns: list[Column]) -> bool:
    """Whether the ids are line numbers, shuffled."""
    cells = sheet.labels(columns[0])
    if len(columns) > 1 or not isinstance(cells, np.ndarray) or np.all(cells[1:] > cells[:-1]):
        return False
    return bool(cells.min() in (0, 1) and cells.max() - cells.min() == len(cells) - 1)


def _match_truth(pairing: _Pairing, truth: Side) -> Side:
    truth = truth if _has_usable_ids(pairing, truth) else replace(truth, ids=[])
    match = pairing.matches[truth.sheet] = _match_side(pairing, truth)
    repeated = truth.sheet.index(truth.ids).repeated if len(match.repeated) and truth.ids else _NONE
    if len(repeated):
        raise mismatch.repeated_ids(truth.sheet, truth.ids, repeated, pairing.options)
    if truth.sheet.lines is not None and truth.ids:  # --where applies to the truth, and so to the models.
        whole = replace(truth, sheet=replace(truth.sheet, lines=None))
        unwanted = np.ones(len(whole.sheet), bool)
        unwanted[truth.sheet.lines] = False
        pairing.left_out |= pairing.on_baseline(_match_side(pairing, whole).places, unwanted)
        pairing.spared.append((whole, unwanted))
    return truth


def _public_rows(
    pairing: _Pairing, sheets: list[Sheet], truth: Side | None, listed: Side | None
) -> tuple[Mask | None, bool]:
    """Which rows are public, and whether a Usage column said so. Marks the ignored rows as left out."""
    sides = [
        (Side(sheet, pairing.keys.naming(sheet) if sheet is sheets[0] else []), sheet) for sheet in sheets
    ]
    sides += [(truth, truth.sheet)] if truth else []
    found: list[tuple[Mask, str]] = []
    if listed:
        pairing.matches[listed.sheet] = _match_side(pairing, listed)
        sides.append((listed, listed.sheet))
    for side, sheet in sides:
        if column := usage_column(sheet):
            public, ignored = usages(sheet, column)
            pairing.left_out |= pairing.on_baseline(pairing.matches[sheet].places, ignored)
            pairing.spared += [(side, ignored)] if side.ids else []
            found.append((pairing.on_baseline(pairing.matches[sheet].places, public), sheet.label))
    if listed:
        match = pairing.matches.pop(listed.sheet)
        _check_listed(pairing, sheets, listed, match)
        if listed.usage:
            return found[-1][0], True
        return np.ones(len(pairing.baseline), bool) if match.places is None else match.places >= 0, False
    for public, label in found[1:]:
        if np.any((public != found[0][0]) & ~pairing.left_out) and not pairing.options.drop_incomplete:
            raise InputError(
                f"{found[0][1]} and {label} disagree on which rows are public.",
                "Give the list with --public-ids FILE.",
            )
    return (found[0][0], True) if found else (None, False)


def _check_listed(pairing: _Pairing, sheets: list[Sheet], listed: Side, match: Match) -> None:
    sheet, extra, options = listed.sheet, match.extra, pairing.options
    if listed.usage:
        extra = extra[~usages(sheet, listed.usage)[1][extra]]
        if listed.ids and len(repeated := sheet.index(listed.ids).repeated):
            raise mismatch.repeated_ids(sheet, listed.ids, repeated, options)
    if len(extra) and (pairing.baseline.lines is not None or options.drop_incomplete):
        # The files do have an id that --where took out, or that only the baseline lacks.
        ids = sheet.take(extra).key(listed.ids)
        absent = np.ones(len(extra), bool)
        for other in sheets if pairing.keys.ids else sheets[:1]:
            absent &= replace(other, lines=None).index(pairing.keys.naming(other)).find(ids) < 0
        extra = extra[absent]
    if len(extra):
        raise InputError(
            f"{sheet.label} lists {mismatch.units_at(sheet, listed.ids, extra, options)}, "
            f"which {pairing.baseline.label} does not have.",
            "List only ids that the files have. A header must be the name of an id column, such as id.",
        )


def _check_ids(pairing: _Pairing, sheet: Sheet) -> None:
    baseline, keys, options, match = pairing.baseline, pairing.keys, pairing.options, pairing.matches[sheet]
    lacking, extra = pairing.lacking(match.places), match.extra
    for side, spared in pairing.spared if len(extra) else []:
        places = side.sheet.index(side.ids).find(sheet.take(extra).key(columns_in(sheet, keys.ids)))
        extra = extra[(places < 0) | ~spared[places]]
    if not len(lacking) and not len(extra):
        return
    common = len(sheet) - len(match.extra)
    if _shifted_by_one(baseline.key(keys.of(baseline)), sheet.key(keys.of(sheet))):
        raise mismatch.numbered_differently(baseline, sheet)
    if not options.drop_incomplete or not common:
        lacks = {
            without: mismatch.units_at(has, keys.of(has), places, options)
            for has, without, places in ((baseline, sheet, lacking), (sheet, baseline, extra))
            if len(places)
        }
        raise mismatch.missing_ids(lacks, baseline, sheet, common, options)
    pairing.incomplete[lacking] = True
    if len(extra):
        ids = mismatch.units_at(sheet, keys.of(sheet), extra, options)
        pairing.findings.dropped.append(f"{ids}, which {baseline.label} lacks")


def _shifted_by_one(ours: labels.Key, theirs: labels.Key) -> bool:
    return len(ours[0]) == len(theirs[0]) and any(
        isinstance(a, np.ndarray)
        and isinstance(b, np.ndarray)
        and {int(a.min()), int(b.min())} == {0, 1}
        and a.max() - a.min() == b.max() - b.min()
        for a, b in zip(ours, theirs, strict=True)
    )


def _check_truth(pairing: _Pairing, truth: Side) -> None:
    baseline, options, match = pairing.baseline, pairing.options, pairing.matches[truth.sheet]
    if len(lacking := pairing.lacking(match.places)):
        naming, common = pairing.keys.naming(baseline), len(baseline) - len(lacking)
        if _shifted_by_one(baseline.key(naming), truth.sheet.key(truth.ids)):
            raise mismatch.numbered_differently(baseline, truth.sheet)
        if not options.drop_incomplete or not common:
            ids = mismatch.units_at(baseline, naming, lacking, options)
            raise mismatch.missing_ids({truth.sheet: ids}, baseline, truth.sheet, common, options)
        pairing.incomplete[lacking] = True
    extra = match.extra[~usages(truth.sheet, truth.usage)[1][match.extra]] if truth.usage else match.extra
    if len(extra):
        pairing.findings.notes.append(
            f"{truth.sheet.label} has {counted(len(extra), 'more row')} than the models predicted, "
            "left unused."
        )
    if truth.target:
        _check_values(pairing, truth.sheet, truth.target, truth.ids)


def _check_values(pairing: _Pairing, sheet: Sheet, column: Column, key: list[Column]) -> None:
    cells, places = sheet.labels(column), pairing.matches[sheet].places
    is_text = not isinstance(cells, np.ndarray)
    bad = labels.among(cells, vocabulary.MISSING_LABELS) if is_text else ~np.isfinite(cells)
    if not bad.any() or not len(
        units := np.flatnonzero(pairing.on_baseline(places, bad) & ~pairing.left_out)
    ):
        return
    own = units if places is None else places[units]
    if not is_text:
        mismatch.check_numbers(sheet, column, key, own, pairing.options)
    elif not pairing.options.drop_incomplete:
        cell, ids = labels.named([cells], own[:1])[0], mismatch.units_at(sheet, key, own, pairing.options)
        raise mismatch.no_value(sheet, column, repr(cell) if cell else "empty", ids, pairing.options)
    pairing.incomplete[units] = True


def _kept(pairing: _Pairing) -> Ints | None:
    baseline, options = pairing.baseline, pairing.options
    if pairing.incomplete.any():
        ids = mismatch.units_at(
            baseline, pairing.keys.of(baseline), np.flatnonzero(pairing.incomplete), options
        )
        pairing.findings.dropped.insert(0, ids)
    elif not pairing.left_out.any():
        return None
    kept = np.flatnonzero(~(pairing.left_out | pairing.incomplete))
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
    for link in shared(sheets, Role.ID, Role.LOOSE_ID, Role.OTHER, Role.CONTEXT, Role.SETTING):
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
