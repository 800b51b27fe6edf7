"""The Python API's inputs and result."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits
from tests.support import A, B, assert_reads_as_a_and_b, refused, story


@pytest.mark.parametrize(
    "inputs",
    [
        (A, B),
        (np.array(A), tuple(B)),
        (pd.Series(A), pd.Series(B, dtype="Float64")),
        ([pd.Series(A), pd.Series(B)],),
        (np.column_stack([A, B]),),
        ({"a": A, "b": pd.Series(B)},),
        ({"fold": range(5), "a": A, "b": B},),
        ({"a": story("reversal")[0], "b": pd.DataFrame({"split": range(5, 0, -1), "mse": B[::-1]})},),
        (pd.DataFrame({"a": A, "b": B}, pd.Index(list("vwxyz"), name="fold")),),
        ([{"a": a, "b": b} for a, b in zip(A, B, strict=True)],),
    ],
)
def test_inputs(inputs):
    assert_reads_as_a_and_b(compare_splits(*inputs, metric="mse"))


def test_the_callers_arrays_are_left_alone():
    a, b = np.array(A), np.array(B)
    compare_rows(a, b, metric="mse", public_ids=[1, 0, 0, 1, 0])
    assert (a.tolist(), b.tolist()) == (A, B)


def test_a_mask_marks_the_public_rows():
    found = compare_rows(A, B, metric="mse", public_ids=np.arange(5) == 4).comparisons[0]
    assert found.public.gain == pytest.approx(1.2)


def test_the_result_is_what_the_command_prints(command):
    result = compare_splits(*story("reversal"), folds=5)
    arguments = ["splits", *story("reversal"), "--folds", 5]
    assert result.to_dict() == command(*arguments, "--format", "json").report
    assert repr(result) + "\n" == command(*arguments).out
    assert result.to_markdown() == command(*arguments, "--format", "markdown").out
    assert result.to_frame().loc[0, "test.p"] == result.comparisons[0].test.p
    assert "<td" in result._repr_html_()


def test_bad_calls():
    with pytest.raises(TypeError, match="folds"):
        compare_rows(A, B, folds=5)
    with refused("--better"):
        compare_splits(A, B, better="up")
    with refused("--independent"):
        compare_splits(A, B, independent="false")
    with refused("lines or the columns"):
        compare_splits([A, B], metric="mse")
    with refused("is a set"):
        compare_splits(set(A), set(B), metric="mse")
    with refused("is a float"):
        compare_splits(0.5, 0.6)
    with refused("nothing to compare"):
        compare_splits()
