"""From the inputs to a `Panel`: open, find the models, pair them, and settle the metric."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from cvcompare.arrays import Ints
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import Options
from cvcompare.panel import Entry, Findings, Panel
from cvcompare.parallel import in_threads
from cvcompare.read import labels, measure, mismatch, models, predictions, structure, vocabulary
from cvcompare.read.columns import find, no_such_column
from cvcompare.read.files import open_table
from cvcompare.read.files.table import Hints, Table
from cvcompare.read.keys import Keys, choose_keys
from cvcompare.read.layouts import Track, tracks_of
from cvcompare.read.pairing import Aligned, aligned
from cvcompare.read.sheet import Sheet
from cvcompare.read.sides import open_truth, read_public_ids, read_truth
from cvcompare.read.value import Company
from cvcompare.read.vocabulary import Role
from cvcompare.sources import Source, told_apart
from cvcompare.text import flag, listing


def read_panel(sources: Sequence[Source], options: Options) -> Panel:
    findings = Findings()
    with ExitStack() as stack:
        tables, truth_table = _opened(sources := told_apart(sources), options, stack)
        company = _company(tables, truth_table, options)
        by_input = [
            tracks_of(*each, options, findings, company) for each in zip(sources, tables, strict=True)
        ]
        everyone = models.named(by_input, options)
        tracks = _without_failed_fits(models.chosen(everyone, options), options, findings)
        sheets = _sheets(tracks)
        keys = choose_keys(sheets, options, company.in_truth)
        metric = _metric(tracks, options)
        naming = keys.naming(sheets[0])
        truth = read_truth(truth_table, tracks, naming, options) if truth_table else None
        listed = None if options.public_ids is None else read_public_ids(naming, sheets[0], options, stack)
        _check_flags([*_sheets(everyone), *([truth.sheet] if truth else [])], options)
        paired = aligned(tracks, keys, truth, listed, options, findings)
    return _panel(paired, keys, metric, options, findings)


def _sheets(tracks: list[Track]) -> list[Sheet]:
    return list(dict.fromkeys(track.sheet for track in tracks))


def _opened(
    sources: Sequence[Source], options: Options, stack: ExitStack
) -> tuple[list[Table], Table | None]:
    hints = Hints(frozenset(name.lower() for name in (*options.picks, *options.column)), options.decimal)

    tables = list(in_threads(lambda source: open_table(source, hints, stack), sources))
    if all(table.doubtful_header for table in tables):
        raise InputError(
            f"The first line of {tables[0].label} may be values, "
            "or the numbers that pandas gives to nameless columns.",
            f"If it is a header, pass {' '.join(f'--column {n}' for n in range(len(tables[0].names)))}. "
            "If it is not, add one.",
        )
    return tables, None if options.truth is None else open_truth(options, stack)


def _company(tables: list[Table], truth: Table | None, options: Options) -> Company:
    targets = (name for table in tables for name in table.names if vocabulary.role_of(name) is Role.TARGET)
    has_target = truth is not None or options.target is not None or any(targets)
    in_truth = frozenset(filter(None, map(vocabulary.plain, truth.names if truth else ())))
    return Company(len(tables) == 1, has_target, in_truth)


def _without_failed_fits(tracks: list[Track], options: Options, findings: Findings) -> list[Track]:
    """In a ranking, a model with no value at all is dropped, and not every split for its sake."""
    if not options.drop_incomplete or options.picks or len(tracks) < 3:
        return tracks
    numeric = [track for track in tracks if not track.value.is_label]
    failed = [t for t in numeric if np.isnan(t.sheet.numbers(t.value.columns[0])).all()]
    if not failed or len(tracks) - len(failed) < 2:
        return tracks
    for track in failed:
        mismatch.check_numbers(track.sheet, track.value.columns[0], [], np.arange(len(track.sheet)), options)
    findings.dropped.append(f"all of {listing((track.name for track in failed), 3)}")
    return [track for track in tracks if track not in failed]


def _check_flags(sheets: list[Sheet], options: Options) -> None:
    """A flag that names a column must not pass unheeded."""
    tables = {sheet.table: sheet for sheet in sheets}.values()
    flags = [("--where", name) for name, _ in options.where]
    for by, name in [*flags, ("--model-column", options.model_column), ("--target", options.target)]:
        if name is not None and not any(find(sheet.columns, name, sheet.label) for sheet in tables):
            raise no_such_column(by, name, sheets[0].table.label, sheets[0].columns)


def _metric(tracks: list[Track], options: Options) -> Metric:
    first, asked = tracks[0], measure.asked_metric(options)
    if predicting := [track for track in tracks if track.predicts]:
        if losses := [track for track in tracks if not track.predicts]:
            raise InputError(
                f"{predicting[0].place} holds predictions, and {losses[0].place} holds losses.",
                "Save the same kind of value for every model.",
            )
        assert asked is not None
        return measure.directed(asked, first.place, options)
    metric = measure.agreed_metric({track.place: track.value.metric for track in tracks}, options)
    stems = [track.source.name or "" for track in tracks]
    if metric is None and all(t.by_sklearn and "score" in t.value.name for t in tracks):
        metric = Metric("score", "test score", "higher")
    metric = metric or measure.metric_in_file_names(stems)
    if metric and metric.better == "lower" and any(track.by_sklearn for track in tracks):
        metric = replace(metric, low=max(metric.low, 0))  # There, a negative loss is a negated one.
    if not options.per_split:
        _refuse_predictions(tracks, metric, options)
    header = first.value.stacked or first.value.columns[0].header
    name = (
        header
        if {t.value.name for t in tracks} == {first.value.name} and vocabulary.words(header)
        else "score"
    )
    return measure.directed(metric or Metric(name, name, None), first.sheet.table.label, options)


def _refuse_predictions(tracks: list[Track], metric: Metric | None, options: Options) -> None:
    for track in tracks:
        column, stem = track.value.columns[0], vocabulary.parse(track.source.name or "")
        if column.parsed.prediction or (stem.prediction and not track.value.metric and not options.better):
            raise InputError(
                f"{track.sheet.label} seems to hold predictions ({column.name}), "
                "and there is no target to score them on.",
                "Give the true values with --truth FILE, or name their column with --target COL. "
                "If these are losses, save them in a column named loss.",
            )
    if metric and not metric.per_row:
        raise InputError(
            f"One row has no {metric.label} of its own, "
            f"so {tracks[0].sheet.label} cannot hold it for each row.",
            "If the values are predictions, give the true ones with --truth FILE. "
            "If they are scores on splits, use `cvcompare splits`.",
        )


def _panel(paired: Aligned, keys: Keys, metric: Metric, options: Options, findings: Findings) -> Panel:
    tracks, sheets = paired.tracks, _sheets(paired.tracks)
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
