"""For `splits --runs`: each value is one training run, and nothing is paired."""

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare._util.text import listing
from cvcompare.data import PairedData, Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells
from cvcompare.read.pairing.gaps import check_dropped, refuse_gaps
from cvcompare.read.pairing.origins import described
from cvcompare.read.questions import as_role, question
from cvcompare.read.sheet import Sheet
from cvcompare.read.tidy import Model
from cvcompare.read.units.crossing import refuse_crossed
from cvcompare.read.units.repeats import repeated_ids
from cvcompare.read.units.runs import check_run_count
from cvcompare.read.values.choosing import Contest
from cvcompare.read.vocabulary import Kind


def build_runs(contest: Contest, segments: list[str], options: Options) -> tuple[PairedData, list[str]]:
    """There is one unit, the test set, or one for each segment. Also returns what was dropped."""
    if (
        len(segments) > 1
        or contest.own_metrics
        or any(model.sheet.flagged(Role.WEIGHT) for model in contest.models)
    ):
        raise InputError(
            "With --runs there can be only one metric, at most one --by, and no --weight.",
            "Leave out the rest.",
        )
    dropped, models, order = list(contest.dropped), [], list[str]()
    for model in contest.models:
        by = _segment_columns(model.sheet, segments)
        sheet = _complete(model, dropped, options)
        names = _run_names(sheet, by, options)
        scores = model.values.scores_in(sheet)
        by_segment = {name: scores[lines] for name, lines in sheet.parts(*by).items()}
        order = order or list(by_segment)
        if odd := by_segment.keys() ^ order:
            raise InputError(
                f"Only one of {contest.models[0].name} and {model.name} has runs for {listing(sorted(odd))}.",
                "Add them, or keep the others with --where.",
            )
        runs = _side_by_side(model.name, list(map(by_segment.__getitem__, order)))
        models.append(described(model, [sheet], runs, names[: len(runs)]))
    check_dropped(dropped, 1, options)
    units = tuple(UnitColumn(Unit.SEGMENT, name, np.arange(len(order)), order) for name in segments)
    return PairedData(contest.metric, tuple(models), units=units), dropped


def _segment_columns(sheet: Sheet, segments: list[str]) -> list[str]:
    found = list(filter(None, map(sheet.find, segments)))
    if len(found) < len(segments):
        raise InputError(f"{sheet.label} has no column {segments[0]}.", "With --runs, every input needs it.")
    return found


def _complete(model: Model, dropped: list[str], options: Options) -> Sheet:
    sheet = model.sheet
    gaps = np.flatnonzero(~np.isfinite(model.values.scores_in(sheet)))
    if len(gaps):
        lines = sheet.name_lines([], gaps, "run")
        refuse_gaps(sheet, model.values.column, gaps, lines, len(sheet) - len(gaps), options)
        dropped.append(f"{lines} of {model.name}")
    if len(gaps) == len(sheet):
        raise InputError(f"{model.name} has no run with a value.", "Choose the other models with -a and -b.")
    return sheet.drop(gaps)


def _run_names(sheet: Sheet, segments: list[str], options: Options) -> list[str]:
    """The runs must share one test set, and each must have one line."""
    for column in filter(sheet.varies, sheet.of_kind(Kind.FOLD, Kind.REPEAT)):
        problem = f"{sheet.label} has several values of {column}, and --runs is for runs on one test set."
        choices = [as_role([column], Role.RUN)] if column in sheet.plan.head else []
        raise question(
            sheet, problem, choices, [column], "For cross-validation, pass --folds K in place of --runs."
        )
    seeds = list(filter(sheet.varies, sheet.of_kind(Kind.SEED)))
    if not seeds:
        refuse_crossed([sheet.take(np.flatnonzero(sheet.codes(*segments) == 0))], options)
        return list(map(str, range(1, len(sheet) + 1)))
    if not sheet.identified_by(*segments, *seeds):
        raise repeated_ids(sheet, segments + seeds, options)
    sheet.assign(seeds[:1], Role.RUN, "with --runs, it names each run")
    return cells.as_strings(sheet[seeds[0]])


def _side_by_side(name: str, by_segment: list[Floats]) -> Floats:
    """A line for each run, with NaN where a segment has fewer."""
    most = max(map(len, by_segment))
    check_run_count(name, most)
    runs = np.full((most, len(by_segment)), np.nan)
    for place, scores in enumerate(by_segment):
        runs[: len(scores), place] = scores
    return runs
