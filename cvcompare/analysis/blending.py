"""--blend: a weighted mean of the predictions becomes the candidate, and the best model the baseline."""

from dataclasses import replace

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare._util.parallel import in_threads
from cvcompare._util.text import listing
from cvcompare.analysis.scoring import LARGEST, size_for_threads, values_on
from cvcompare.analysis.splitting import as_groups, deal, keeps_whole
from cvcompare.data import Measured, ModelValues, PairedData, Unit
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.stats.blends import blend_by_folds

_FOLDS = 5
_MOST_FOLDS = 20  # Each takes a fit of its own, so any further ones are joined to these.


def best_model(data: PairedData, options: Options) -> int:
    """Its place among the models."""

    def score(model: ModelValues) -> float:
        return data.metric.sign * values_on(data, model, options.clip, slice(None))[0]

    scores = list(in_threads(score, data.models, size_for_threads(data)))
    return int(np.argmax(np.nan_to_num(scores, nan=-np.inf)))


def with_blend(measured: Measured, leader: int, options: Options) -> Measured:
    """Just two models: the one at this place, and the blend of them all."""
    data, target = measured.data, measured.data.target
    if target is None or target.blendable is None:
        raise InputError(
            f"--blend needs each model's predictions, and these are read as scores ({data.metric.label}).",
            "Save the predictions, and give the true values with --target COL or --truth FILE.",
        )
    if several := [model.name for model in data.models if len(model.runs) > 1]:
        raise InputError(
            f"--blend takes one run of each model, and there are several of {listing(several)}.",
            "Keep one with --where, or give each run a name of its own to blend them all.",
        )
    given, names = target.blendable, [model.name for model in data.models]
    if max(np.abs(each).max() for each in (given.y_true, *given.predictions)) >= LARGEST:
        raise InputError("The values are too large to blend.", "Check the predictions and the target.")
    y_true = given.y_true
    if y_true.ndim < given.predictions[0].ndim:  # A column for each class.
        y_true = y_true[:, None] == np.arange(given.predictions[0].shape[1])
    blend, weights = blend_by_folds(
        given.predictions, y_true, _folds(data, options), data.values(Unit.WEIGHT)
    )
    candidate = ModelValues(
        "fitted blend" if "blend" in names else "blend",
        (given.as_run(blend),),
        shares=dict(zip(names, weights.tolist(), strict=True)),
    )
    models = (data.models[leader], candidate)
    return replace(
        measured, data=replace(data, models=models, target=replace(target, blendable=None), ranked=False)
    )


def _folds(data: PairedData, options: Options) -> Ints:
    """Those of the fold column, unless it parts rows that go together. Then whole groups are dealt."""
    columns = data.columns(Unit.GROUP, Unit.BLOCK, Unit.REPEAT, Unit.UNDECLARED_GROUP)
    columns = columns or data.columns(Unit.UNDECLARED_TIME)
    groups = min(map(as_groups, columns), key=np.max, default=np.arange(len(data)))
    folds = data.values(Unit.FOLD)
    if folds is None or not keeps_whole(folds, groups):
        folds = deal(groups, _FOLDS, np.random.default_rng(options.seed))
    if folds.min() == folds.max():
        raise InputError(
            "--blend fits its weights on some rows and tests them on others, but all these rows are in one "
            "group.",
            "Give it more rows, or more groups.",
        )
    return folds % _MOST_FOLDS
