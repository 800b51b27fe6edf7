"""The steps in order, from opened inputs to the paired data for each metric."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from cvcompare.data import Measured, ModelValues, PairedData, ReadNotes, Target, Unit
from cvcompare.metrics.asked import answers_to, directed
from cvcompare.options import Options
from cvcompare.read import accounting, cells
from cvcompare.read.ids import Ids
from cvcompare.read.opening import Inputs
from cvcompare.read.opening.stages import check_stages
from cvcompare.read.pairing import agreement
from cvcompare.read.pairing.align import align
from cvcompare.read.pairing.encoding import blendable, encode
from cvcompare.read.pairing.features import feature_columns
from cvcompare.read.pairing.filling import on_every_row, with_gaps_filled
from cvcompare.read.pairing.gaps import without_gaps
from cvcompare.read.pairing.origins import described
from cvcompare.read.pairing.paired import Paired
from cvcompare.read.pairing.unit_columns import Units, build_units, check_segment_count, metrics_of_segments
from cvcompare.read.pairing.unpaired_runs import build_runs
from cvcompare.read.sheet import Plan, Sheet, unique, without
from cvcompare.read.units.folds import check_folds
from cvcompare.read.units.keying import assign_key, choose_key, with_runs
from cvcompare.read.units.segments import Segmenting, find_segments
from cvcompare.read.units.sides import Side, match_public_ids, match_side
from cvcompare.read.values import left_out
from cvcompare.read.values.choosing import Chooser, Contest
from cvcompare.read.vocabulary import Kind


def build(inputs: Inputs, options: Options) -> tuple[Measured, ...]:
    """One reading serves every metric."""
    contests = Chooser(inputs, options).choose()
    firsts: dict[Plan, Sheet] = {}
    for model in contests[0].models:
        firsts.setdefault(model.sheet.plan, model.sheet)
    sheets = list(firsts.values())
    segments = find_segments([*sheets, *inputs.sides], options)
    builder = _Builder(inputs, options, sheets, segments)
    built = list(map(builder.unpaired if options.runs else builder.paired, contests))

    for sheet in sheets:
        assign_key(sheet)
        accounting.refuse_doubtful_lines(sheet, options)
        left_out.ask_under_a_gate(sheet, options)
    if inputs.truth:
        accounting.refuse_unused_truth(inputs.truth, sheets[0])
    summaries = accounting.summaries(inputs.every, options)
    remarks = accounting.remarks(inputs.every, sheets, contests[0].left_out, options)
    findings = list(chain(*(sheet.plan.findings.values() for sheet in inputs.every)))
    measured = []
    for contest, (data, notes) in zip(contests, built, strict=True):
        is_ranked = bool(inputs.log) or (len(data.models) > 2 and not options.picks)
        metric = directed(
            data.metric, contest.asked, sheets[0].label, options, among_several=len(contests) > 1
        )
        notes = replace(
            notes,
            summaries=summaries,
            remarks=(*notes.remarks, *remarks),
            findings=tuple(findings[:1]),
            in_one_long_table=len(sheets) == 1 and contest.models[0].from_model_column,
        )
        measured.append(
            Measured(replace(data, metric=metric, ranked=is_ranked), notes, answers_to(metric, contest.asked))
        )
    return tuple(measured)


@dataclass
class _Builder:
    """Metrics on the same lines share their key, their pairing and their units."""

    inputs: Inputs
    options: Options
    sheets: list[Sheet]  # The lines of one model from each input.
    segments: list[Segmenting]
    _sides: list[Side] = field(default_factory=list)
    _listed: Side | None = None
    _runs: dict[Sheet, dict[str, Sheet]] = field(default_factory=dict)
    _paired: dict[tuple[Sheet, ...], Paired] = field(default_factory=dict)
    _units: dict[Paired, Units] = field(default_factory=dict)

    def unpaired(self, contest: Contest) -> tuple[PairedData, ReadNotes]:
        data, dropped = build_runs(contest, [by.column for by in self.segments], self.options)
        return data, ReadNotes(dropped=tuple(dropped))

    def paired(self, contest: Contest) -> tuple[PairedData, ReadNotes]:
        options = self.options
        contest = self._with_runs(contest)
        runs = tuple(unique(chain(*(model.runs.values() for model in contest.models))))
        paired = without_gaps(self._aligned(runs, contest), contest, options)
        agreement.check_other_ids(paired, paired.lines_of(runs), options)
        agreement.check_targets(paired, contest.targets, options)
        if paired not in self._units:
            for truth in paired.lines_of(filter(None, [self.inputs.truth])):
                check_stages(truth, options)
            classes = [target.name for target in contest.targets if not target.is_numeric]
            self._units[paired] = build_units(paired, self.segments, classes, options)
            agreement.check_descriptions(paired, paired.lines_of(runs), options)
        units = self._units[paired]
        segments = sum(len(column.labels) for column in units.columns if column.kind is Unit.SEGMENT)
        check_segment_count(segments * (len(contest.models) - 1))

        target, models = self._values(paired, contest)
        own = metrics_of_segments(paired, contest.own_metrics, units.columns) if contest.own_metrics else ()
        names = [model.name for model in models] + contest.left_out
        features = feature_columns(paired, paired.lines_of(runs), names) if options.may_search else []
        data = PairedData(
            contest.metric,
            models,
            target,
            (*units.columns, *features),
            lines_per_row=units.lines_per_row,
            segment_metrics=own,
        )
        return data, self._notes(paired, units.different_folds and len(runs) <= len(contest.models))

    def _aligned(self, runs: tuple[Sheet, ...], contest: Contest) -> Paired:
        def aligned(runs: Sequence[Sheet], options: Options) -> Paired:
            return align(runs, self._sides, self._listed, options)

        if self.options.fill is not None:
            paired = on_every_row(aligned, runs, contest.models[0], self.options)
            return with_gaps_filled(paired, contest, self.options.fill)
        if runs not in self._paired:
            self._paired[runs] = aligned(runs, self.options)
        return self._paired[runs]

    def _with_runs(self, contest: Contest) -> Contest:
        """The first metric settles the key."""
        is_first = not self._runs
        if is_first:
            choose_key(self.sheets, contest.models, self._shared_segments(), self.options)
        for model in contest.models:
            if model.sheet not in self._runs:
                self._runs[model.sheet] = with_runs(model, self.options).runs
        models = [replace(model, runs=self._runs[model.sheet]) for model in contest.models]
        if is_first:
            self._match_sides(next(iter(models[0].runs.values())))
        return replace(contest, models=models)

    def _shared_segments(self) -> list[str]:
        """Those that every model has, as the baseline calls them."""
        found = [[sheet.find(by.column) for sheet in self.sheets] for by in self.segments]
        return list(filter(None, (columns[0] for columns in found if all(columns))))

    def _match_sides(self, baseline: Sheet) -> None:
        check_folds(baseline, self._shared_segments(), self.options)
        self._sides = [match_side(side, baseline, self.options) for side in self.inputs.sides]
        self._listed = match_public_ids(self.inputs.listed, baseline) if self.inputs.listed else None

    def _values(self, paired: Paired, contest: Contest) -> tuple[Target | None, tuple[ModelValues, ...]]:
        fits = [(paired.sheets[run], model.values) for model in contest.models for run in model.runs.values()]
        target = None
        if contest.targets:
            self._ask_about_other_columns(paired, contest)
            target, arrays = encode(paired, fits, contest.targets, contest.metric, self.options.threshold)
            if self.options.blend:
                found = blendable(paired, fits, contest.targets, contest.metric, self.options.threshold)
                target = replace(target, blendable=found)
        else:
            arrays = [values.scores_in(sheet) for sheet, values in fits]
        remaining = iter(arrays)
        return target, tuple(
            described(
                model,
                paired.lines_of(model.runs.values()),
                islice(remaining, len(model.runs)),
                model.runs,
                paired.filled.get(model.name, ()),
            )
            for model in contest.models
        )

    def _ask_about_other_columns(self, paired: Paired, contest: Contest) -> None:
        if not paired.baseline.is_wide or len(contest.targets) > 1:
            return
        target, values = contest.targets[0], [model.values for model in contest.models]
        sheet, column = agreement.target_holders(paired, target)[0]
        truth = (
            sheet.numbers(column)
            if target.is_numeric
            else cells.as_classes(sheet[column].iloc[left_out.SAMPLE])
        )
        if values[0].is_one_score and target.positive:
            truth = (truth == values[0].classes[0]).astype(float)
        left_out.ask_about_predictions(paired.baseline, values, truth, self.options)

    def _notes(self, paired: Paired, different_folds: bool) -> ReadNotes:
        baseline, plan = paired.baseline, paired.baseline.plan
        splits = without(plan.ids if plan.key else [], self._shared_segments())
        notes = ReadNotes(
            paired_by=tuple(plan.key),
            by_position=tuple(paired.by_position),
            dropped=tuple(paired.dropped),
            different_folds=different_folds,
            split_by_seed=set(map(baseline.kinds.get, splits)) == {Kind.SEED},
            local_name="private" if paired.has_usage else "local",
            remarks=tuple(paired.remarks),
            truth_lacks_ids=bool(plan.key and self.inputs.truth and not self.inputs.truth.plan.ids),
        )
        ids = plan.key or plan.ids
        return replace(notes, name_rows=Ids(list(map(baseline.__getitem__, ids))).names) if ids else notes
