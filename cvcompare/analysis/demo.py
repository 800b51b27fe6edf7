"""The study of `power`, averaged over constructed competitions."""

from dataclasses import replace

import numpy as np

from cvcompare.analysis import competition, power
from cvcompare.analysis.evidence import gather_evidence, score_data
from cvcompare.analysis.reporting import measure_of
from cvcompare.analysis.scoring import Scoring
from cvcompare.data import PairedData
from cvcompare.options import Options
from cvcompare.report import DesignSummary, Model, Report

_WRITTEN_PUBLIC_ROWS = 1000


def demo_study(options: Options) -> tuple[Report, PairedData]:
    """The report, and the first of the competitions."""
    generator = np.random.default_rng(options.seed)
    games = [competition.competition(generator) for _ in range(competition.COMPETITIONS)]
    scored = [score_data(game.hidden, Scoring(), None) for game in games]
    populations = [power.population(each, gather_evidence(each)[0].comparison) for each in scored]
    scores = np.array([[model.value for model in each.models] for each in scored])
    local_spread = float(np.std(scores[:, 0] - [game.local_loss for game in games], ddof=1))
    found = power.power_study(populations, options, 1 - options.level, competition.DRAWS)
    first = games[0].hidden
    report = Report(
        command="demo",
        metric=measure_of(first.metric, None),
        design=DesignSummary(scored[0].design.method, options.level),
        models=tuple(
            Model(m.name, float(mean)) for m, mean in zip(first.models, scores.mean(0), strict=True)
        ),
        power=replace(found, local_spread=local_spread),
        notes=competition.STEPS,
    )
    return report, first


def files_to_try(data: PairedData, seed: int) -> dict[str, str]:
    """One competition as the text of its files, by their names."""
    files = {
        f"{model.name}.csv": "id,loss\n"
        + "".join(f"{row},{loss:.6f}\n" for row, loss in enumerate(model.runs[0]))
        for model in data.models
    }
    public = np.sort(np.random.default_rng(seed).choice(len(data), _WRITTEN_PUBLIC_ROWS, replace=False))
    return files | {"public_ids.txt": "".join(f"{row}\n" for row in public)}
