"""Finding ids among other ids must be exact, whichever way it is done."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvcompare.read import cells, ids
from cvcompare.read.ids import Ids

LABELS = st.one_of(
    st.lists(st.integers(-3, 20), min_size=2),
    st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 3), min_size=2),
    st.lists(
        st.text("ab\0", max_size=3) | st.text(max_size=20) | st.sampled_from([c + "x" * 300 for c in "ab"]),
        min_size=2,
    ),
)


def column(labels):
    return cells.from_strings(labels) if isinstance(labels[0], str) else pd.Series(labels)


def assert_agrees_with_a_dict(known, wanted, width=1):
    built = Ids([column(known)] * width)
    places = Ids([column(wanted)] * width).places_in(built)
    found = known if places is None else [known[at] if at >= 0 else None for at in places]
    there = set(known)
    assert found == [each if each in there else None for each in wanted]
    assert built.are_unique == (len(there) == len(known))


@given(LABELS, st.integers(1, 2))
def test_the_places_agree_with_a_dict(labels, width):
    assert_agrees_with_a_dict(labels[: len(labels) // 2 + 1], labels[::-1], width)


@pytest.mark.parametrize(
    "spell",
    [
        pytest.param(lambda n: n, id="dense"),
        pytest.param(lambda n: n * 982_451_653_000_003 % 2**63 - 2**62, id="sparse"),
        pytest.param(lambda n: n + 2**62 * (n % 2), id="near ones far apart"),
        pytest.param(lambda n: "k" * (n // 30_000 * 5) + str(n), id="text of growing width"),
    ],
)
def test_many_shuffled_ids_are_found(spell):
    rng = np.random.default_rng(0)
    known = list(map(spell, range(90_000)))
    assert_agrees_with_a_dict(known, list(map(spell, rng.permutation(90_010).tolist())))


def test_ids_that_share_a_fingerprint_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(ids, "_fingerprints", lambda arrays: np.zeros(len(arrays[0]), np.int64))
    monkeypatch.setattr(ids, "_FEW", 1)
    assert_agrees_with_a_dict(["a"], ["b", "a"])
    assert_agrees_with_a_dict(["a", "b", "c"], ["c", "d", "a"])
    assert_agrees_with_a_dict(["a", "b", "a"], ["b", "a", "b"])


def test_each_repeated_id_is_named_once():
    built = Ids([column(["a", "b", "a", "c", "a", "b"])])
    assert built.names(built.repeated()) == ["a", "b"]
