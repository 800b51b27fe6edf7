"""Pairing is by id, and strict."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits
from tests.support import A, B, codes, gains, per_split, refused


@pytest.fixture
def pair(write):
    return lambda first, second, **options: compare_rows(
        write("a.csv", first), write("b.csv", second), **options
    )


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [
        pytest.param("id,loss\n007,1\n7,2", "id,loss\n7,2\n007,1", {}, id="leading zeros"),
        pytest.param("id,loss\n0x10,1\n16,2", "id,loss\n16,2\n0x10,1", {}, id="hexadecimal"),
        pytest.param("id,loss\na,1\nA,2", "id,loss\nA,2\na,1", {}, id="letter case"),
        pytest.param("id,loss\ntotal,2\nNA,1", "id,loss\nNA,1\ntotal,2", {}, id="NA and total"),
        pytest.param(
            f"id,loss\n{10**20},1\n{10**20 + 1},2",
            f"id,loss\n{10**20 + 1},2\n{10**20},1",
            {},
            id="long numbers",
        ),
        pytest.param("id,loss\n1,1\n100000,2", "ID,loss\n1e+05,2\n1.0,1", {}, id="spellings"),
        pytest.param(",loss\n0,1\n1,2", ",loss\n1,2\n0,1", {}, id="an index"),
        pytest.param("row_id,loss\n5,1\n6,2", ",loss\n6,2\n5,1", {}, id="an id and an index"),
        pytest.param("city,loss\nOslo,1\nRome,2", "city,loss\nRome,2\nOslo,1", {}, id="distinct text"),
        pytest.param(
            "date,loss\n2020-01-01,1\n2020-01-02,2", "date,loss\n2020-01-02,2\n2020-01-01,1", {}, id="dates"
        ),
        pytest.param(
            "time,loss\n2020-01-01,1\n2020-01-02,2", "time,loss\n2020-01-02,2\n2020-01-01,1", {}, id="a time"
        ),
        pytest.param(
            "u,v,loss\n1,23,1\n12,3,2", "v,u,loss\n3,12,2\n23,1,1", {"id": ["u", "v"]}, id="two columns"
        ),
        pytest.param(
            "patient_id,scan_id,loss\np,s,1\np,t,2",
            "patient_id,scan_id,loss\np,t,2\np,s,1",
            {},
            id="the finer id",
        ),
    ],
)
def test_the_same_rows_in_another_order(pair, first, second, options):
    result = pair(first, second, **options)
    assert (result.comparisons[0].n, result.comparisons[0].verdict) == (2, "identical")
    assert result.paired_by


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        pytest.param(
            "id,loss\nx,1\ny,2",
            "id,loss\nx,1\nz,2",
            ["b.csv has no value for id y", "a.csv has no value for id z"],
            id="missing ids",
        ),
        pytest.param("id,loss\n7,1\n8,2", "id,loss\n007,1\n8,2", ["007"], id="leading zeros"),
        pytest.param(
            "id,loss\nx,1\ny,2",
            "id,loss\nx,1\ny,2\ny,3",
            ["b.csv has more than one line for id y"],
            id="a repeated id",
        ),
        pytest.param(
            "id,loss\n0,1\n1,2", "id,loss\n1,1\n2,2", ["counts from 0", "--by-position"], id="from 0 and 1"
        ),
        pytest.param("loss\n1\n2", "loss\n1\n2\n3", ["by position"], id="lengths"),
        pytest.param("id,loss\n9,1\n3,2", "loss\n1\n2", ["out of order"], id="ids in one"),
        pytest.param(
            "id,image,loss\n1,x,1\n2,y,2", "id,image,loss\n1,y,2\n2,x,1", ["--id image"], id="two ids"
        ),
        pytest.param(
            "id,crop,loss\n1,mon,1\n1,tue,2\n2,mon,1\n2,tue,3",
            "id,crop,loss\n1,mon,1\n1,tue,2\n2,mon,1\n2,tue,3",
            ["--where crop=mon", "--group id"],
            id="crops",
        ),
        pytest.param("step,loss\n1,1.5\n2,2.5", "step,loss\n2,2.5\n1,1.5", ["--id step"], id="another order"),
        pytest.param("fold,loss\n1,1\n2,2", "fold,loss\n1,1\n2,2", ["cvcompare splits"], id="splits"),
    ],
)
def test_refusals(pair, first, second, words):
    with refused(*words):
        pair(first, second)


def test_dropping_takes_a_unit_from_every_model(write):
    files = (
        write("a.csv", per_split([1, "NaN", 3, 4, 9])),
        write("b.csv", per_split([0.5, 0, "inf", 0]) + "6,0\n"),
    )
    result = compare_splits(*files, drop_incomplete=True, folds=5)
    assert (gains(result), result.models[0].score) == ([0.5, 4], 2.5)
    assert "splits 2, 3 and 5; split 6" in result.cautions[-1].message


@pytest.mark.parametrize(
    "second",
    [
        pytest.param("id,loss\n1,1\n2,oops\n3,1", id="a word"),
        pytest.param("id,loss\n1,1\n2,1\n2,1", id="a repeat"),
        pytest.param("id,loss\n0,1\n1,1\n2,1", id="a shift"),
    ],
)
def test_dropping_hides_no_word_repeat_or_shift(pair, second):
    with refused("b.csv"):
        pair("id,loss\n1,1\n2,2\n3,3", second, drop_incomplete=True)


def test_a_ranking_drops_a_failed_model_and_not_every_split():
    result = compare_splits({"a": A, "b": B, "failed": [np.nan] * 5}, metric="mse", drop_incomplete=True)
    assert (len(result.models), result.comparisons[0].n) == (2, 5)
    assert "dropped" in codes(result)


def test_an_empty_model_column_is_no_pass_for_a_gate(write):
    with refused("--drop-incomplete"):
        compare_splits(
            write("t.csv", "fold,a,b,c\n1,2,1,\n2,3,1,"), metric="mse", baseline="a", require="consistent"
        )


def test_a_total_among_text_ids_is_skipped_only_if_it_adds_up(pair):
    assert pair(*["id,loss\nx,1\nz,2\nTotal,3"] * 2).comparisons[0].n == 2
    assert pair(*["id,loss\nx,1\nz,2\nTotal,4"] * 2, allow="summary-line").comparisons[0].n == 3


def test_by_position_ignores_ids(pair):
    result = pair("id,loss\n1,1\n2,2", "id,loss\n2,1\n1,2", by_position=True)
    assert (result.paired_by, result.comparisons[0].verdict) == ((), "identical")


def test_series_pair_on_their_index():
    scores = pd.Series(A, list("vwxyz"))
    assert compare_splits(scores, scores[::-1], metric="mse").comparisons[0].verdict == "identical"


def test_a_truth_without_ids_needs_one_order():
    first = pd.DataFrame({"id": [1, 2], "pred": [1.0, 2.0]})
    with refused("different orders"):
        compare_rows(first, first[::-1], truth=[1, 2], metric="mse")


def test_a_reordered_truth_pairs_on_its_index():
    table = pd.DataFrame({"y": A, "a": A, "b": B})
    assert compare_rows(table[["a", "b"]], truth=table.y.sort_values(), metric="mae").models[0].score == 0


def test_row_labels_are_not_taken_for_the_truths_ids_unasked(write):
    table = pd.DataFrame({"a": [1.5, 2.5], "b": [1.5, 2.5]}, index=[3, 1])
    truth = write("t.csv", "id,y\n1,2.5\n2,0\n3,1.5\n4,0\n")
    with refused("--id 'column 1' --id id"):
        compare_rows(table, truth=truth, metric="mae")
    assert compare_rows(table, truth=truth, metric="mae", id=["column 1", "id"]).models[0].score == 0


def test_with_a_group_a_series_and_a_date_name_a_row(pair):
    lines = ["x,2020-01-01,1", "x,2020-01-02,2", "z,2020-01-01,3", "z,2020-01-02,4"]
    first, second = ("\n".join(["store,date,loss", *order]) for order in (lines, lines[::-1]))
    assert pair(first, second, group="store").comparisons[0].verdict == "identical"


def test_where_on_the_truth_selects_rows():
    truth = pd.DataFrame({"id": [1, 2, 3], "site": ["x", "z", "x"], "target": 0.0})
    table = pd.DataFrame({"id": [3, 2, 1], "a": [1, 50, 3], "b": 0.5})
    assert compare_rows(table, truth=truth, metric="mae", where="site=x").models[0].score == 2


@pytest.mark.parametrize(
    "spell",
    [
        pytest.param(lambda n: n, id="dense"),
        pytest.param(lambda n: n * 982_451_653, id="sparse"),
        pytest.param(lambda n: np.char.add("k", n.astype(str)), id="text"),
    ],
)
def test_many_shuffled_ids(spell):
    numbers = np.random.default_rng(10).permutation(600_000)
    frame = pd.DataFrame({"id": spell(numbers), "loss": numbers / 7})
    found = compare_rows(
        frame, frame.sort_values("loss"), public_ids=frame["id"][:1000].to_numpy()
    ).comparisons[0]
    assert (found.n, found.verdict, found.public.baseline_score) == (
        600_000,
        "identical",
        pytest.approx(numbers[:1000].mean() / 7),
    )


def test_a_refused_plan_gives_no_reason_that_it_did_not_reach(write):
    file = write("t.csv", "id,y,a_pred,b_pred\n1,1,0.5,0.4\n2,0,0.2,0.1\n")
    (reading,) = compare_rows(file, explain=True).reading
    assert [column.role for column in reading.columns] == ["id", "target", "unused", "unused"]
    assert all("the input was refused" in column.reason for column in reading.columns)


def test_files_of_folds_and_seeds_join_into_runs(write):
    for seed, fold in np.ndindex(2, 2):
        write(f"a_fold{fold}_seed{seed}.csv", f"id,loss\n{2 * fold},{seed}.5\n{2 * fold + 1},{seed + 1}.5\n")
    model = compare_rows("a=a_*.csv", write("b.csv", "id,loss\n0,1.5\n1,2\n2,1\n3,3\n")).models[0]
    assert [run.score for run in model.run_scores] == [1, 2]
