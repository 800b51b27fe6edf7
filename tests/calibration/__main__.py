"""`python -m tests.calibration [TOPIC...]` prints a table for each topic, and fails if a bound is broken."""

import math
import sys
from concurrent.futures import ProcessPoolExecutor

from tests.calibration import (
    breakdown,
    evaluations,
    floors,
    gates,
    groups,
    insight,
    leaderboard,
    limits,
    metrics,
    rows,
    runs,
    splits,
    stops,
)
from tests.calibration.choosing import COSTS, mean_costs
from tests.calibration.lines import LEAST_POWER, measure

TOPICS = {
    module.__name__.rpartition(".")[2]: module.LINES
    for module in (
        rows,
        groups,
        runs,
        splits,
        gates,
        floors,
        metrics,
        evaluations,
        breakdown,
        leaderboard,
        insight,
        stops,
        limits,
    )
}
HEADER = "| Studies | False calls | Bound | Power | Plain t-test |\n|---|--:|--:|--:|--:|--:|"


def faults(line, false_calls, power):
    if line.bound is None:
        return []
    found = [f"{false_calls:.1%} false calls"] if false_calls > line.bound else []
    found += [f"a power of {power:.0%}"] if power < LEAST_POWER else []
    return [f"{line.name}: {fault}" for fault in found]


def table_row(line, null, power):
    bound = "none" if line.bound is None else f"{line.bound:.1%}"
    plain = "" if math.isnan(null.plain) else f"{null.plain:.1%}"
    return f"| {line.name} | {line.studies:,} | {null.made:.1%} | {bound} | {power:.0%} | {plain} |"


def print_costs(measured):
    """Returns the lines on which the advice does not help."""
    print("\n| Choosing | Studies | Without advice | With it |\n|---|--:|--:|--:|")
    broken = []
    for line, (without, advised) in zip(COSTS, measured, strict=True):
        print(f"| {line.name} | {line.studies:,} | {without:.2f} | {advised:.2f} |", flush=True)
        broken += [f"{line.name}: the advice does not help"] if abs(advised) >= abs(without) else []
    return broken


def main(topics):
    known = [*TOPICS, "choosing"]
    if unknown := set(topics) - set(known):
        sys.exit(f"There is no topic {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    topics = topics or known
    broken = []
    with ProcessPoolExecutor() as pool:
        pending = {topic: pool.map(measure, TOPICS[topic]) for topic in topics if topic in TOPICS}
        for topic, measured in pending.items():
            print(f"\n| {topic.capitalize()} {HEADER}")
            for line, (null, power) in zip(TOPICS[topic], measured, strict=True):
                print(table_row(line, null, power), flush=True)
                broken += faults(line, null.made, power)
        if "choosing" in topics:
            broken += print_costs(pool.map(mean_costs, COSTS))
    if broken:
        sys.exit("\n".join(["\nOut of bounds:", *broken]))


if __name__ == "__main__":
    main(sys.argv[1:])
