"""The parts of a gate, --min-rows, and JUnit."""

from xml.etree import ElementTree

import numpy as np
import pytest

from cvcompare import compare_rows, compare_splits
from tests.support import SAMPLES, losses, refused


def countries(small_gain, size=40, names=("DE", "Malta"), **options):
    """The candidate gains clearly in a large country, and this much in a small one."""
    gains = np.concatenate([np.ones(400), np.full(size, small_gain)]) + np.resize([-0.5, 0.5], 400 + size)
    country = np.repeat(names, [400, size])
    return losses(5 + gains, np.full(len(gains), 5.0), {"country": country}, by="country", **options)


def parts(result):
    return {(part.require, part.value): part.holds for part in result.gate.parts}


def prose(result):
    return " ".join(str(result).split())


def test_there_is_a_part_for_each_condition_that_binds():
    result = countries(0, require=["better", "not-worse", "consistent"])
    assert parts(result) == {
        **{("better", value): True for value in (None, "DE", "Malta")},
        **{("not-worse", value): value != "Malta" for value in (None, "DE", "Malta")},
        ("consistent", None): False,
    }
    assert result.to_dict()["gate"]["parts"][4] == {
        "metric": "loss",
        "candidate": "b",
        "require": "not-worse",
        "by": "country",
        "value": "Malta",
        "holds": False,
        "reason": "too few rows to tell whether b is worse for country Malta",
    }


def test_the_parts_cover_every_metric_and_candidate():
    files = [SAMPLES / f"production/{name}.csv" for name in ("old", "new", "fixed")]
    gates = {"auc": "better", "brier": "not-worse"}
    result = compare_rows(*files, baseline="old", metric=["auc", "f1", "brier"], by="country", require=gates)
    failed = {(part.metric, part.candidate, part.value) for part in result.gate.parts if not part.holds}
    assert {("auc", "new", "BR"), ("brier", "new", "BR")} <= failed
    assert {part.metric for part in result.gate.parts} == {"auc", "brier"}
    assert result.other_metrics[0].gate is None
    assert all(part.reason in result.to_markdown() for part in result.gate.parts if not part.holds)


def test_across_data_sets_not_worse_has_only_their_parts():
    table = {"dataset": np.repeat(["x", "y"], 5), "fold": [*range(5)] * 2, "a": np.arange(2.0, 12)}
    table["b"] = table["a"] - np.resize([1, 1.1], 10)
    result = compare_splits(table, metric="mse", folds=5, require="not-worse")
    assert parts(result) == {("not-worse", "x"): True, ("not-worse", "y"): True}


@pytest.mark.parametrize(
    ("gain", "size", "holds", "is_let_go"),
    [
        pytest.param(0, 48, True, True, id="unclear, and small"),
        pytest.param(-3, 4, True, True, id="too small to test"),
        pytest.param(0, 50, False, False, id="unclear, and not small"),
        pytest.param(-1, 48, False, False, id="shown to be worse"),
        pytest.param(1, 48, True, False, id="shown to be safe"),
    ],
)
def test_min_rows_lets_go_only_a_small_segment_that_is_unclear(gain, size, holds, is_let_go):
    result = countries(gain, size, require="not-worse", min_rows=50)
    assert (result.gate.holds, "not shown to be safe: country Malta" in prose(result)) == (holds, is_let_go)
    assert ("for every country of 50 rows or more" in prose(result)) is is_let_go


def test_min_rows_never_excuses_the_whole():
    gains = np.resize([-0.5, 0.5], 40)
    result = losses(5 + gains, np.full(40, 5.0), require="not-worse", min_rows=50)
    assert not result.gate.holds
    assert "min_rows= changed nothing" in prose(result)


def junit(result, folder):
    result.save(folder / "r.xml")
    return ElementTree.parse(folder / "r.xml").getroot()


@pytest.mark.parametrize(("min_rows", "outcome"), [(None, "failure"), (50, "skipped")])
def test_junit_has_a_case_for_each_part(tmp_path, min_rows, outcome):
    result = countries(0, require="not-worse", min_rows=min_rows)
    (suite,) = junit(result, tmp_path)
    assert {case.get("name"): [each.tag for each in case] for case in suite.iter("testcase")} == {
        "b: not-worse on loss": [],
        "b: not-worse on loss for country Malta": [outcome],
        "b: not-worse on loss for country DE": [],
    }
    assert (suite.get("tests"), int(suite.get("failures"))) == ("3", outcome == "failure")
    assert suite.find(f"testcase/{outcome}").get("message") == result.gate.parts[1].reason


def test_junit_keeps_odd_names_as_text_and_apart(tmp_path):
    result = countries(-1, names=["<a>&]]>\x01\uffff", "<a>&]]>\\x01\\uffff"], require="not-worse")
    names = [case.get("name") for case in junit(result, tmp_path).iter("testcase")]
    assert len(set(names)) == 3 and "<a>&]]>\\x01" in names[1]


def test_junit_needs_a_gate(tmp_path):
    with refused("--require"):
        countries(0).save(tmp_path / "r.xml")
    assert not list(tmp_path.iterdir())
