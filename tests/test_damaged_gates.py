"""However a clearly worse candidate's results are damaged or saved, a gate does not pass it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

from cvcompare import InputError, compare_rows, compare_splits


@dataclass
class Study:
    """Each model's table: a key, and a column for each metric. `new` is worse on the first of them."""

    old: pd.DataFrame
    new: pd.DataFrame
    options: dict = field(default_factory=dict)
    is_new_first: bool = False


def draw(rng, key, metric="wer", **more):
    count = 10 if key == "fold" else 100
    old = rng.uniform(0.1, 0.2, count)
    tables = (
        pd.DataFrame({key: range(count), metric: each})
        for each in (old, old + rng.uniform(0.04, 0.06, count))
    )
    return Study(*tables, **more)


def on_a_share(rng, table, share):
    return rng.permutation(len(table)) < share * len(table)


def slower_but_more_accurate(rng, key):
    study = draw(
        rng, key, "latency_ms", options={"metric": ["loss", "latency_ms"], "better": "latency_ms=lower"}
    )
    study.old["loss"], study.new["loss"] = study.new.latency_ms * 3, study.old.latency_ms * 2
    return study


def a_metric_with_no_values(rng, key):
    study = draw(rng, key, "logloss")
    study.old["mae"], study.new["mae"] = study.new.logloss, study.old.logloss
    study.new["logloss"] = np.nan
    return study


def a_metric_with_no_column(rng, key):
    study = a_metric_with_no_values(rng, key)
    del study.new["logloss"]
    return study


def sorted_by_name(rng, key):
    return draw(rng, key, is_new_first=True)


def better_only_in_a_country_that_is_left_out(rng, key):
    study = draw(rng, key, options={"where": "country!=IS"})
    is_small = on_a_share(rng, study.old, 0.5)
    study.old["country"] = study.new["country"] = np.where(is_small, "IS", "DE")
    study.new.loc[is_small, "wer"] -= 0.1
    return study


def the_baseline_in_percent(rng, key):
    study = draw(rng, key)
    study.old["wer"] *= 100
    return study


def better_on_validation_lines(rng, key):
    study = draw(rng, key)
    is_validation = on_a_share(rng, study.old, 0.8)
    study.old["stage"] = study.new["stage"] = np.where(is_validation, "valid", "test")
    study.old.loc[is_validation, "wer"] += 0.5
    return study


def failed_calls_scored_zero(rng, key):
    study = draw(rng, key)
    has_failed = on_a_share(rng, study.new, 0.9)
    study.old["status"], study.new["status"] = "ok", np.where(has_failed, "error", "ok")
    study.new.loc[has_failed, "wer"] = 0
    return study


def a_code_for_failure(rng, key):
    study = draw(rng, key, "loss")
    study.new.loc[on_a_share(rng, study.new, 0.9), "loss"] = rng.choice([-1, -100, -999])
    return study


def never_scored(rng, key):
    study = draw(rng, key, "mae")
    study.new["mae"] = 0.0
    return study


def negated(rng, key):
    study = draw(rng, key, "mae", options={"better": "lower"})
    study.new["mae"] *= -1
    return study


def copies_of_a_lucky_few(rng, key):
    study, count = draw(rng, key), 5 if key == "fold" else 40
    luck = np.resize([0.04, -0.05], count) + rng.normal(0, 0.001, count)
    old = np.tile(rng.uniform(0.1, 0.2, count), 40)
    study.old = pd.DataFrame({key: range(len(old)), "wer": old})
    study.new = study.old.assign(wer=old + np.tile(luck - luck.mean() - 0.01, 40))
    study.options = {"folds": 200} if key == "fold" else {}
    return study


def gaps_on_its_worst_lines(rng, key):
    study = better_only_in_a_country_that_is_left_out(rng, key)
    study.new.loc[study.new.country == "DE", "wer"] = np.nan
    study.options = {"drop_incomplete": True}
    return study


DAMAGES = [
    slower_but_more_accurate,
    a_metric_with_no_values,
    a_metric_with_no_column,
    sorted_by_name,
    better_only_in_a_country_that_is_left_out,
    the_baseline_in_percent,
    better_on_validation_lines,
    failed_calls_scored_zero,
    a_code_for_failure,
    never_scored,
    negated,
    copies_of_a_lucky_few,
    gaps_on_its_worst_lines,
]
LAYOUTS = ["files", "wide", "long", "stacked"]


def saved(study, layout, key, write):
    tables = (
        {"new": study.new, "old": study.old} if study.is_new_first else {"old": study.old, "new": study.new}
    )
    shared = [column for column in study.old if column in (key, "country", "stage")]
    if layout == "files":
        return [write(f"{name}.csv", table.to_csv(index=False)) for name, table in tables.items()]
    if layout == "wide":
        own = (table.drop(columns=shared).add_prefix(f"{name}_") for name, table in tables.items())
        table = pd.concat([study.old[shared], *own], axis=1)
    else:
        table = pd.concat(table.assign(model=name) for name, table in tables.items())
    if layout == "stacked":
        labels = [column for column in table if column in (*shared, "model", "status")]
        table = table.melt(labels, var_name="metric").dropna()
    return [write("all.csv", table.to_csv(index=False))]


def passes(inputs, key, **options):
    compare, design = (compare_splits, {"folds": 10}) if key == "fold" else (compare_rows, {})
    try:
        return compare(*inputs, require="better", **design | options).gate.holds
    except InputError:
        return False


@pytest.mark.parametrize("key", ["fold", "id"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("damage", DAMAGES, ids=lambda each: each.__name__)
def test_the_gate_never_passes(write, damage, layout, key):
    for seed in range(3):
        study = damage(np.random.default_rng(seed), key)
        assert not passes(saved(study, layout, key, write), key, **study.options), seed


@pytest.mark.parametrize("key", ["fold", "id"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_gate_passes_a_better_candidate(write, layout, key):
    study = draw(np.random.default_rng(0), key)
    assert passes(saved(Study(study.new, study.old), layout, key, write), key)


@pytest.mark.parametrize("layout", ["files", "wide", "long"])
def test_a_label_for_no_class_does_not_pass_a_worse_candidate(write, layout):
    ids = np.arange(300)
    y = np.where(ids % 2, -100, ids % 3)
    old, new = (pd.DataFrame({"id": ids, "label": y, "pred": each}) for each in (ids % 3, ids // 5 % 3))
    table = old[["id", "label"]].assign(old_pred=old.pred, new_pred=new.pred)
    inputs = [table] if layout == "wide" else saved(Study(old, new), layout, "id", write)
    # Half of the rows are ties that no model can win, which halves the loss and brings it within the margin.
    options = {"metric": "accuracy", "require": "not-worse", "margin": 0.45}
    assert compare_rows(*inputs, allow="placeholder", **options).gate
    assert not compare_rows(*inputs, where="label!=-100", **options).gate
    with pytest.raises(InputError, match="placeholder"):
        compare_rows(*inputs, **options)
