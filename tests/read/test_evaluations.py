"""What the files of language-model and speech evaluations mean by their columns."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows
from tests.support import codes, offered, refused


def test_a_negative_perplexity_is_a_log_likelihood():
    table = pd.DataFrame({"id": range(40), "old_perplexity": -3 - np.arange(40) % 7 / 9})
    table["new_perplexity"] = table["old_perplexity"] / 3
    assert offered(compare_rows, table) == ["--better perplexity=higher"]
    with refused("log likelihood"):
        compare_rows(table, better="lower")
    assert compare_rows(table, better="higher").comparisons[0].verdict == "better"
    assert compare_rows(table, better="perplexity=higher").comparisons[0].verdict == "better"
    with refused("the same sign"):
        compare_rows(table.assign(new_perplexity=2.5), better="higher")


@pytest.mark.parametrize("count", ["ref_words", "n_ref_chars", "reference_length"])
def test_the_length_of_the_reference_is_a_size(count):
    table = pd.DataFrame({count: [30, 2] * 20, "old_wer": [0.1, 0.5] * 20, "new_wer": [0.2, 0] * 20})
    assert "unequal-sizes" in codes(compare_rows(table))
    assert compare_rows(table, weight=count).models[0].score == pytest.approx(4 / 32)


def test_the_time_at_which_each_model_was_called_is_no_time_of_the_row():
    starts = pd.date_range("2025-01-01", periods=40, freq="s")
    old = pd.DataFrame({"id": range(40), "started_at": starts, "acc": np.arange(40) % 2})
    new = old.assign(acc=np.arange(40) % 3 % 2)
    assert "started_at" in str(compare_rows({"old": old, "new": new}))
    later = new.assign(started_at=starts + pd.Timedelta("1h"))
    assert "started_at" not in str(compare_rows({"old": old, "new": later}))
