"""One plan for each input: the only place that guesses. Flags decide, then names, and else it refuses."""

from collections.abc import Sequence
from contextlib import ExitStack

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.plan import accounting
from cvcompare.plan.inputs import Drafts, open_inputs
from cvcompare.plan.plans import KeyPlan, MetricPlan, ModelPlan, OwnMetrics, Plan
from cvcompare.plan.units import dependence, designs, sides, structure
from cvcompare.plan.units.links import first_of, holders
from cvcompare.plan.units.pairing import assign_key, plan_key
from cvcompare.plan.units.runs import runs_of
from cvcompare.plan.values.choosing import Choice, Chooser
from cvcompare.plan.values.measures import answers_to
from cvcompare.plan.vocabulary import Kind
from cvcompare.sources import Source


def plan_inputs(drafts: Drafts, sources: Sequence[Source], options: Options, stack: ExitStack) -> Plan:
    """Open the inputs, find the models' values, and then the units. Fills `drafts` as it goes."""
    open_inputs(drafts, sources, options, stack)
    chooser = Chooser(drafts, options)
    choices = chooser.choose()
    chosen = choices[0].models
    models = list(dict.fromkeys(model.draft for model in chosen))
    described = [*models, *drafts.sides]

    segments = structure.plan_segments(described, chosen[0].table, options)
    shared = tuple(each.links[0] for each in segments if len(holders(models, each.links[0])) == len(models))
    key = plan_key(chosen, shared, options)
    metrics = tuple(_metric_plan(choice, key, chooser.own_metrics, options, drafts) for choice in choices)
    baseline = metrics[0].models[0].first_run

    units = [*segments, *structure.plan_weights(described)]
    if options.runs:
        units.append(designs.plan_run_names(chosen))
    elif options.per_split:
        designs.check_folds(models[0], baseline, key, shared, options)
    else:
        units += dependence.plan_dependence(described, models, key, options)
        _check_threshold(choices, options)
        designs.refuse_repeated_targets(metrics, described, key, options)
    side_plans = tuple(sides.plan_side(side, models[0], baseline, key, options) for side in drafts.sides)
    listed = sides.plan_public_ids(drafts.listed, models[0], baseline, key) if drafts.listed else None
    usage = None if options.per_split else sides.plan_usage([*described, *filter(None, [drafts.listed])])
    other_ids = structure.other_ids(models, baseline, key, options)
    assign_key(models, key)

    accounting.refuse_unused_truth(drafts.truth)
    accounting.refuse_commented_lines(models)
    accounting.refuse_what_could_matter(models, options)
    split_kinds = {models[0].kinds[first_of(link)] for link in key.row if link not in shared}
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
        split_by_seed=split_kinds == {Kind.SEED},
        per_split=options.per_split,
        as_runs=options.runs,
        drop_incomplete=options.drop_incomplete,
        gated=options.gated,
        threshold=options.threshold,
    )


def _metric_plan(
    choice: Choice, key: KeyPlan, own_metrics: OwnMetrics | None, options: Options, drafts: Drafts
) -> MetricPlan:
    models: list[ModelPlan] = []
    for model in choice.models:
        baseline = models[0].first_run if models else None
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


def _check_threshold(choices: Sequence[Choice], options: Options) -> None:
    cuts = any(choice.targets and choice.metric.takes and choice.metric.takes.may_cut for choice in choices)
    if options.threshold is not None and not cuts:
        raise InputError(
            f"--threshold cuts probabilities into labels, which {choices[0].metric.label} does not use here.",
            "Leave it out, or add a metric of labels, such as --metric f1.",
        )
