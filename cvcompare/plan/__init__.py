"""One plan for each input: the only place that guesses. Flags decide, then names, and else it refuses."""

from collections.abc import Sequence
from contextlib import ExitStack

from cvcompare.data import Unit
from cvcompare.errors import InputError
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import accounting
from cvcompare.plan.draft import Draft
from cvcompare.plan.inputs import Drafts, open_inputs
from cvcompare.plan.plans import KeyPlan, MetricPlan, ModelPlan, OwnMetrics, Plan, UnitPlan
from cvcompare.plan.units import designs, sides, structure
from cvcompare.plan.units.links import first_of
from cvcompare.plan.units.pairing import plan_key
from cvcompare.plan.units.runs import runs_of
from cvcompare.plan.values.choosing import Choice, Chooser
from cvcompare.plan.values.measures import answers_to
from cvcompare.plan.vocabulary import Kind
from cvcompare.sources import Source
from cvcompare.text import listing


def plan_inputs(drafts: Drafts, sources: Sequence[Source], options: ReadOptions, stack: ExitStack) -> Plan:
    """Fills `drafts` as it goes."""
    open_inputs(drafts, sources, options, stack)
    chooser = Chooser(drafts, options)
    choices = chooser.choose()
    chosen = choices[0].models
    models = list(dict.fromkeys(model.draft for model in chosen))
    described = [*models, *drafts.sides]

    segments = structure.plan_segments(described, chosen[0].table, options)
    in_key = tuple(
        plan.links[0]
        for plan in segments
        if len(plan.links[0].keys() & {d.table.source for d in models}) == len(models)
    )
    key = plan_key(chosen, in_key, options)
    metrics = tuple(_metric_plan(choice, key, chooser.own_metrics, options, drafts) for choice in choices)
    baseline = next(iter(metrics[0].models[0].runs.values()))

    units = [*segments, *structure.plan_weights(described)]
    if options.runs:
        named = {m.table.source: column for m in chosen if (column := designs.run_names(m.draft, m.table))}
        units.append(UnitPlan(Unit.SPLIT, "run", (named,)))
    elif options.per_split:
        designs.check_folds(models[0], baseline, key, in_key, options)
    else:
        units += structure.plan_dependence(described, models, key, options)
        _check_predictions(choices, described, key, options)
    side_plans = tuple(sides.plan_side(side, models[0], baseline, key, options) for side in drafts.sides)
    listed = sides.plan_public_ids(drafts.listed, models[0], baseline, key) if drafts.listed else None
    usage = None if options.per_split else sides.plan_usage([*described, *filter(None, [drafts.listed])])
    other_ids = structure.other_ids(models, baseline, key, options)
    _assign_key(models, key, options)

    if drafts.truth:
        accounting.refuse_unused_truth(drafts.truth, drafts.truth.unfiltered is not None)
    if options.gated:
        accounting.refuse_what_could_matter(models, options)
    seeds = [models[0].kinds[first_of(link)] is Kind.SEED for link in key.row if link not in in_key]
    return Plan(
        metrics=metrics,
        key=key,
        units=tuple(units),
        sides=side_plans,
        listed=listed,
        usage=usage,
        must_agree=tuple(structure.must_agree(models, key, options)),
        other_ids=tuple(other_ids),
        summaries=tuple(f"{listing(d.summaries, 4)} in {d.label}" for d in drafts.every if d.summaries),
        remarks=tuple(accounting.remarks(drafts.every, models, options)),
        split_by_seed=bool(seeds) and all(seeds),
        per_split=options.per_split,
        as_runs=options.runs,
        drop_incomplete=options.drop_incomplete,
        gated=options.gated,
        threshold=options.threshold,
    )


def _metric_plan(
    choice: Choice, key: KeyPlan, own_metrics: OwnMetrics | None, options: ReadOptions, drafts: Drafts
) -> MetricPlan:
    models: list[ModelPlan] = []
    for model in choice.models:
        baseline = next(iter(models[0].runs.values())) if models else None
        sources = model.draft.sources
        file = sources[0].label if sources[0].path else None
        models.append(ModelPlan(model.name, runs_of(model, key, options, baseline), model.values, file))
    return MetricPlan(
        metric=choice.metric,
        models=tuple(models),
        ranked=(len(models) > 2 and not options.picks) or drafts.log is not None,
        answers_to=answers_to(choice.metric, choice.asked),
        targets=choice.targets,
        own_metrics=own_metrics,
        dropped=(f"all of {listing((model.name for model in choice.failed), 3)}",) if choice.failed else (),
    )


def _check_predictions(
    choices: Sequence[Choice], drafts: Sequence[Draft], key: KeyPlan, options: ReadOptions
) -> None:
    scored = [choice for choice in choices if choice.targets]
    cuts = any(choice.metric.takes and choice.metric.takes.may_cut for choice in scored)
    if options.threshold is not None and not cuts:
        raise InputError(
            f"--threshold cuts probabilities into labels, which {choices[0].metric.label} does not use here.",
            "Leave it out, or add a metric of labels, such as --metric f1.",
        )
    is_trusted = key.row or options.independent or any(draft.flagged(Role.GROUP) for draft in drafts)
    if is_trusted or not scored or not scored[0].targets[0].is_numeric:
        return
    target, model = scored[0].targets[0], scored[0].models[0]
    holder = next(draft for draft in drafts if draft.table.source in target.link)
    table = next(iter(runs_of(model, key, options).values())) if holder is model.draft else holder.table
    designs.refuse_repeated_targets(table, target.link[table.source])


def _assign_key(models: Sequence[Draft], key: KeyPlan, options: ReadOptions) -> None:
    for draft in models:
        draft.key = key.of(draft.table)
        for column in draft.key:
            kind = draft.kinds[column]
            if kind in (Kind.FOLD, Kind.REPEAT, Kind.SEED) or column not in key.naming(draft.table):
                draft.assign([column], Role.SPLIT, "by its name or labels, it tells the splits apart")
            elif kind in (Kind.FREE, Kind.CONTEXT, Kind.SETTING, Kind.INDEX):
                draft.assign([column], Role.ID, "it differs on every line, and nothing else names them")
            else:
                draft.assign([column], Role.ID, "its name is that of an id, and it tells the lines apart")
        if draft.part_column:
            draft.assign([draft.part_column], Role.UNUSED, "the files are parts of one whole")
