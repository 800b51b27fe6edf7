"""No option passes unheeded: another value changes the report, is refused, or is named as idle."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import cvcompare
from cvcompare.option_kinds import flag_of
from cvcompare.options import options_of
from tests.keywords import FUNCTIONS

RNG = np.random.default_rng(2)
N = 120
ROWS = pd.DataFrame(
    {
        "id": RNG.permutation(N),
        "ref": [f"k{n}" for n in range(N)],
        "zone": RNG.choice(["north", "south"], N),
        "ward": RNG.choice([*"abcdefghijkl"], N),
        "weight": RNG.integers(1, 4, N),
        "support": RNG.integers(1, 9, N),
    }
)
Y = RNG.integers(0, 2, N)
NAMES = ("old", "new", "third")
SPLITS = ROWS[:20].drop(columns=["id", "ward"]).assign(fold=range(20), zone=["north", "south"] * 10)
LOG = pd.DataFrame({"name": NAMES, "cv": [0.8, 0.81, 0.79], "lb": [0.79, 0.8, 0.81], "zone": [*"nns"]})


def files(shared, column, draw, count=3):
    return {name: shared.assign(**{column: draw(len(shared))}) for name in NAMES[:count]}


def chances(count):
    return (0.3 * Y + RNG.uniform(0.02, 0.68, count)).round(3)


def losses(count):
    return RNG.uniform(0.7, 0.9, count)


LOSSES, PREDICTED = files(ROWS, "loss", losses), files(ROWS.assign(y=Y, flag=1 - Y), "pred", chances)
PAIR = {name: PREDICTED[name] for name in NAMES[:2]}
STUDIES = {  # For each command: the inputs, and the keywords that they need.
    "splits": [([files(SPLITS, "mse", losses)], {}), ([files(SPLITS, "mse", losses, 2)], {"folds": 5})],
    "rows": [([LOSSES], {}), ([PAIR], {"metric": "auc"}), ([PAIR], {"metric": "accuracy"})],
    "power": [([PAIR], {"metric": "brier", "sizes": [50], "draws": 20})],
    "track": [([LOG], {"metric": "auc"}), ([LOG, PREDICTED], {"metric": "auc", "public_size": 200})],
    "demo": [([], {"sizes": [50], "draws": 10})],
}
SWITCH = (False, True)
VALUES = {  # Two values of each option.
    "baseline": ("old", "new"),
    "candidate": ("new", "third"),
    "metric": ("mse", "mae"),
    "better": ("lower", "higher"),
    "units": ("kg", "m"),
    "folds": (5, 10),
    "test_fraction": (0.1, 0.3),
    "cv": (KFold(5), KFold(10)),
    "truth": (ROWS[["id"]].assign(y=Y), ROWS[["id"]].assign(y=1 - Y)),
    "target": ("y", "flag"),
    "positive": (0, 1),
    "threshold": (0.4, 0.6),
    "clip": (0.1, 0.2),
    "group": ("zone", "ward"),
    "per": ("zone", "ward"),
    "balance": ("zone", "ward"),
    "classes": ("0,1", "1,0"),
    "fill": (0, 1),
    "blocks": (4, 6),
    "by": ("zone", "weight"),
    "worst": (1, 2),
    "weight": ("weight", "support"),
    "fold": ("zone", "ward"),
    "public_ids": (range(40), range(50)),
    "public_size": (100, 200),
    "public_scores": (["0.8", "0.7"], ["0.8", "0.9"]),
    "sizes": ([50], [60]),
    "draws": (20, 30),
    "seed": (1, 2),
    "gain": (0.01, 0.02),
    "level": (0.9, 0.99),
    "margin": (0.01, 0.02),
    "require": ("better", "not-worse"),
    "min_rows": (50, 500),
    "role": ("zone=unused", "zone=segment"),
    "column": ("weight", "support"),
    "id": ("ref", "zone"),
    "model_column": ("zone", "ref"),
    "where": ("zone!=north", "zone!=n"),
    "decimal": (".", ","),
    "allow": ("copies", "placeholder"),
    "config": ("first.toml", "second.toml"),
    "blend": SWITCH,
    **dict.fromkeys(["runs", "rolling", "independent", "explain", "by_position", "drop_incomplete"], SWITCH),
}
WRITES_FILES = {"output": ("first.json", "second.json"), "write": ("first", "second")}


def outcome(function, inputs, keywords):
    """The report without its account of the reading, or None if the call is refused."""
    try:
        return function(*inputs, **keywords).to_dict() | {"reading": None}
    except cvcompare.InputError:
        return None


@pytest.mark.parametrize(
    ("name", "key"), [(name, key) for name, command in FUNCTIONS.items() for key in options_of(command)]
)
def test_another_value_is_heeded(write, tmp_path, name, key):
    write("first.toml", "level = 0.9")
    write("second.toml", "level = 0.99")
    for number, (inputs, keywords) in enumerate(STUDIES[FUNCTIONS[name]]):
        values = (VALUES | WRITES_FILES)[key]
        first, second = (outcome(getattr(cvcompare, name), inputs, keywords | {key: each}) for each in values)
        if key in WRITES_FILES:
            assert all((tmp_path / each).exists() for each in values)
        elif first == second and second is not None:
            idle = [note for note in second["notes"] if note.endswith("changed nothing here.")]
            assert flag_of(key) in " ".join(idle), f"study {number}"


def test_every_study_runs_as_it_is():
    for name, command in FUNCTIONS.items():
        assert all(outcome(getattr(cvcompare, name), *study) for study in STUDIES[command])
