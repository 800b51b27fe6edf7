"""The study of `power`, averaged over constructed competitions."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cvcompare._util.writing import create_all
from cvcompare.analysis import competition, power
from cvcompare.analysis.reporting import measure_of
from cvcompare.analysis.scored import score_data
from cvcompare.data import PairedData
from cvcompare.options import Options
from cvcompare.report import DesignSummary, MetricReport, Model, Report

_WRITTEN_PUBLIC_ROWS = 1000


def report_on_demo(options: Options) -> Report:
    report, first = _study(options)
    if options.write is None:
        return report
    create_all(Path(options.write), _files_to_try(first, options.seed))
    command = "cvcompare rows baseline.csv candidate.csv --public-ids public_ids.txt"
    return report.with_notes(f"Save one competition in {options.write}. There, try: {command}")


def _study(options: Options) -> tuple[Report, PairedData]:
    """The report, and the first of the competitions."""
    generator = np.random.default_rng(options.seed)
    games = [competition.competition(generator) for _ in range(competition.COMPETITIONS)]
    scored = [score_data(game.hidden, options) for game in games]
    populations = [power.population(each) for each in scored]
    scores = np.array([[model.value for model in each.models] for each in scored])
    local_spread = float(np.std(scores[:, 0] - [game.local_loss for game in games], ddof=1))
    found = power.power_study(populations, options, 1 - options.level, competition.DRAWS)
    first = games[0].hidden
    report = MetricReport(
        command="demo",
        metric=measure_of(first.metric),
        design=DesignSummary(scored[0].method, options.level),
        models=tuple(
            Model(m.name, float(mean)) for m, mean in zip(first.models, scores.mean(0), strict=True)
        ),
        power=replace(found, local_spread=local_spread),
        notes=competition.STEPS,
    )
    return Report(command="demo", metrics=(report,)), first


def _files_to_try(data: PairedData, seed: int) -> dict[str, str]:
    """One competition as the text of its files, by their names."""
    files = {
        f"{model.name}.csv": "id,loss\n"
        + "".join(f"{row},{loss:.6f}\n" for row, loss in enumerate(model.runs[0]))
        for model in data.models
    }
    public = np.sort(np.random.default_rng(seed).choice(len(data), _WRITTEN_PUBLIC_ROWS, replace=False))
    return files | {"public_ids.txt": "".join(f"{row}\n" for row in public)}
