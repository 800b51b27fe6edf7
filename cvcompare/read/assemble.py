"""From the paired tracks to a `Panel`."""

from dataclasses import replace

import numpy as np

from cvcompare.arrays import Ints
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.read import predictions
from cvcompare.read.cells import labels
from cvcompare.read.layout import measure
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.layout.tracks import sheets_of
from cvcompare.read.options import Options
from cvcompare.read.pair import mismatch, structure
from cvcompare.read.pair.keys import Keys
from cvcompare.read.pair.pairing import Aligned
from cvcompare.read.panel import Entry, Findings, Panel
from cvcompare.read.vocabulary import Role
from cvcompare.text import flag


def assembled(paired: Aligned, keys: Keys, metric: Metric, options: Options, findings: Findings) -> Panel:
    tracks, sheets = paired.tracks, sheets_of(paired.tracks)
    baseline, truth_sheet = sheets[0], paired.truth.sheet if paired.truth else None
    key, rows = keys.of(baseline), structure.repeated_rows(baseline, keys)
    truth = None
    if any(track.predicts for track in tracks):
        targets = [(paired.truth.sheet, paired.truth.target)] if paired.truth and paired.truth.target else []
        targets += dict.fromkeys((track.sheet, track.target) for track in tracks if track.target)
        if not targets:
            raise InputError(
                f"{baseline.label} holds predictions, and no target.", "Give it with --truth FILE."
            )
        findings.target = targets[0][1].header or None
        target = predictions.agreed_target(targets, baseline, key, options)
        if rows:
            _check_one_target(target, rows, baseline, keys, options)
        truth, values = predictions.prepared(tracks, target, metric, options)
    else:
        values = [track.sheet.numbers(track.value.columns[0]) for track in tracks]
        measure.check_range(metric, {t.place: own for t, own in zip(tracks, values, strict=True)}, options)
    entries = tuple(
        Entry(
            track.name,
            own,
            track.source.label if track.source.path else None,
            track.value.name if track.sheet.table.has_header else None,
        )
        for track, own in zip(tracks, values, strict=True)
    )
    ranked = len(entries) > 2 and not options.picks
    panel = Panel(entries, metric, ranked, tuple(column.name for column in key), truth, findings=findings)
    if options.per_split:
        structure.check_same_data(sheets)
        structure.check_design(baseline, keys, findings, options)
        shown = key or [column for column in keys.shown if column.role is not Role.INDEX]
        ids = (
            labels.named(baseline.key(shown)) if shown else [str(place + 1) for place in range(len(baseline))]
        )
        return replace(panel, split_ids=ids, sizes=structure.split_sizes(sheets, ids))
    return replace(
        panel,
        groups=structure.groups([*sheets, *([truth_sheet] if truth_sheet else [])], keys, rows, options),
        folds=structure.folds(sheets, truth_sheet, keys, findings),
        public=paired.public,
        local_name="private" if paired.has_usage else "local",
        lines_per_row=len(baseline) / len(rows[1]) if rows else 1.0,
    )


def _check_one_target(
    target: labels.Labels, rows: tuple[Ints, Ints], baseline: Sheet, keys: Keys, options: Options
) -> None:
    codes, firsts = rows
    if len(places := np.flatnonzero(~labels.equal(target, labels.take(target, firsts[codes])))):
        raise InputError(
            f"{baseline.label} has different targets for "
            f"{mismatch.units_at(baseline, keys.naming(baseline), places[:1], options)}, "
            "so its lines are not repeats of one row.",
            "If the ids start again in each fold, "
            f"pass {' '.join(flag('--id', c.name) for c in keys.of(baseline))}.",
        )
