"""The data with its models scored: on all the units, in each segment, or on the public or the local rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask, lines_by_code
from cvcompare.analysis.scoring import ModelScore, score_parts, score_whole, values_on
from cvcompare.data import PairedData, Unit, UnitColumn
from cvcompare.options import Options
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.parts import Grouping, Parts
from cvcompare.stats.tails import LogLosses

_GROUPINGS = {Unit.GROUP: "grouped", Unit.BLOCK: "blocks", Unit.REPEAT: "repeated"}


@dataclass(frozen=True, eq=False)
class ScoredData:
    """The units are laid out part by part, and the baseline is the first model.

    Attributes:
        method: The test that suits how the units relate. None where they are only described.
        sign: The metric's sign or, where each data set has a metric of its own, each part's.
        may_test: False for a part that is too small for a test.
        are_segments: Whether the parts are the segments of a column.
    """

    data: PairedData
    parts: Parts
    models: tuple[ModelScore, ...]
    options: Options
    method: str | None
    sign: Array | int
    may_test: Mask
    are_segments: bool = False
    _groupings: dict[tuple[UnitColumn, int | None], Grouping] = field(default_factory=dict)
    _log_losses: dict[ModelScore, LogLosses] = field(default_factory=dict, init=False)
    _fold_scores: dict[ModelScore, Floats] = field(default_factory=dict)

    @cached_property
    def has_value(self) -> Mask:
        """The parts in which every model has a score."""
        return np.asarray(np.all([np.isfinite(model.estimate.value) for model in self.models], axis=0))

    def grouping(self, column: UnitColumn, blocks: int | None = None) -> Grouping:
        """The column's groups in each part or, for times, up to so many `blocks` of them."""
        if (column, blocks) not in self._groupings:
            found = (
                self.grouping(column).in_blocks(blocks, self.parts)
                if blocks
                else Grouping.by(column.values, self.parts)
            )
            self._groupings[column, blocks] = found
        return self._groupings[column, blocks]

    @property
    def declared_groups(self) -> list[Grouping]:
        """Those that the test itself allows for."""
        return list(map(self.grouping, self.data.columns(*_GROUPINGS)))

    def means_by(self, column: UnitColumn, estimate: MeanEstimate) -> Floats:
        """Where there is one part: the mean for each label of the column, or NaN if it has no rows here."""
        grouping, means = self.grouping(column), np.full(len(column.labels), np.nan)
        means[grouping.codes] = estimate.by_groups(grouping).values
        return means

    def log_losses(self, model: ModelScore) -> LogLosses | None:
        """None for any other metric. They are kept, so that the baseline's temperature is fitted once."""
        score = model.score
        if score.loss_by_label is None or score.pseudo_values is None:
            return None
        return self._log_losses.setdefault(
            model, LogLosses(score.pseudo_values, score.loss_by_label, self.parts)
        )

    def fold_scores(self, model: ModelScore) -> Floats:
        """NaN where the metric has no value. They are kept, as every candidate asks for the baseline's."""
        if model not in self._fold_scores:
            folds = self.data.columns(Unit.FOLD)[0]
            if model.score.is_mean and isinstance(model.estimate, MeanEstimate):
                found = self.means_by(folds, model.estimate)
            else:
                by_fold = [
                    values_on(self.data, model.model, self.options.clip, rows) for rows in self._fold_rows
                ]
                found = np.mean(by_fold, axis=1)
            self._fold_scores[model] = found
        return self._fold_scores[model]

    @cached_property
    def _fold_rows(self) -> list[Ints]:
        folds = self.data.columns(Unit.FOLD)[0]
        return lines_by_code(folds.values, len(folds.labels))

    def with_models(self, places: Sequence[int]) -> ScoredData:
        """Only these models, in this order."""
        data = replace(self.data, models=tuple(self.data.models[place] for place in places))
        return replace(self, data=data, models=tuple(self.models[place] for place in places))

    def ranked(self) -> ScoredData:
        """With the best model as the baseline."""
        sign = self.data.metric.sign
        return self.with_models(sorted(range(len(self.models)), key=lambda at: -sign * self.models[at].value))

    def on(self, data: PairedData, sizes: Ints, **changes: Any) -> ScoredData:
        """The same comparison on other data, whose parts have these sizes."""
        parts = Parts(sizes, data.values(Unit.WEIGHT))
        models = score_parts(data, parts, self.options, self.models[0].score)
        return replace(self, data=data, parts=parts, models=models, _groupings={}, _fold_scores={}, **changes)

    def subset(self, rows: Mask) -> tuple[ScoredData, Ints]:
        """Some rows of each part, and which of the parts have any."""
        sizes = self.parts.sum(rows)
        present = np.flatnonzero(sizes)
        data = self.data.without(Unit.PUBLIC, Unit.SEGMENT, Unit.SIZE).take(rows)
        return self.on(data, sizes[present], may_test=self.may_test[present]), present


def score_data(data: PairedData, options: Options) -> ScoredData:
    """All the units, as one part. Raises `Undefined` where the metric has no value."""
    parts = Parts.whole(len(data), data.values(Unit.WEIGHT))
    models = score_whole(data, parts, options)
    method = method_for_splits(options) if options.per_split else _method_for_rows(data, models[0])
    return ScoredData(data, parts, models, options, method, data.metric.sign, np.ones(1, bool))


def method_for_splits(options: Options) -> str | None:
    """The test within one data set."""
    methods = {
        "corrected-folds": options.folds,
        "corrected-holdouts": options.test_fraction,
        "welch": options.runs,
        "rolling": options.rolling,
        "independent": options.independent,
    }
    return next((method for method, is_asked in methods.items() if is_asked), None)


def _method_for_rows(data: PairedData, model: ModelScore) -> str:
    if model.score.pseudo_values is None:
        return "bootstrap"
    if columns := data.columns(*_GROUPINGS):
        return _GROUPINGS[columns[0].kind]
    return "delong" if model.score.is_delong else "paired-t"
