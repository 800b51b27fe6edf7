"""The one metric of all the tracks, and which way it is better."""

from dataclasses import replace

from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.read import vocabulary
from cvcompare.read.layout import measure
from cvcompare.read.layout.tracks import Track
from cvcompare.read.options import Options


def settled_metric(tracks: list[Track], options: Options) -> Metric:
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
