"""Long files are parsed in blocks. Where the blocks end must change nothing."""

import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cvcompare import compare_splits
from tests.support import refused

NOTES = st.lists(st.text('ab ,"\n\r#', max_size=12), min_size=5, max_size=12)


@settings(max_examples=60)
@given(
    notes=NOTES,
    block=st.integers(1, 40),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
)
def test_no_block_ends_inside_a_record(write, monkeypatch, notes, block, line_end, quoting):
    monkeypatch.setattr("cvcompare.read.files.delimited.BLOCK", block)
    scores = [place + 0.5 for place in range(len(notes))]
    table = pd.DataFrame({"fold": range(len(notes)), "notes": notes, "mse": scores})
    file = write("a.csv", table.to_csv(index=False, lineterminator=line_end, quoting=quoting))
    splits = compare_splits(file, table[["fold", "mse"]]).comparisons[0].splits
    assert [split.baseline for split in splits] == scores


@pytest.mark.parametrize("block", [1, 7, 30], ids="blocks of {} bytes".format)
def test_empty_short_and_text_lines_may_fall_in_any_block(write, monkeypatch, block):
    monkeypatch.setattr("cvcompare.read.files.delimited.BLOCK", block)
    file = write("a.csv", "id,mse,note\n1,1.5,x\n\n\n\n2,2.5\n3,3.5,y\nk4,4.5\n\nSource: our runs\n\n\n")
    splits = compare_splits(file, file).comparisons[0].splits
    assert [(split.id, split.baseline) for split in splits] == [
        ("1", 1.5),
        ("2", 2.5),
        ("3", 3.5),
        ("k4", 4.5),
    ]


def test_a_quoted_cell_past_the_limit_is_named_as_too_long(write):
    file = write("a.csv", "fold,notes,mse\n" + "1,x,1.5\n" * 400 + '2,"' + "words\n" * (3 << 20) + '",2.5\n')
    with refused("16 MiB"):
        compare_splits(file, file)


@pytest.mark.parametrize("odd", ["k4", "007", "-0", "9" * 25, "9" * 19])
def test_ids_that_stop_being_whole_numbers_past_the_head_keep_their_spelling(write, monkeypatch, odd):
    monkeypatch.setattr("cvcompare.read.files.delimited.BLOCK", 500)
    ids = [*map(str, range(300)), odd, *map(str, range(300, 400))]
    lines = [f"{each},{place}.5\n" for place, each in enumerate(ids)]
    a = write("a.csv", "id,mse\n" + "".join(lines) + "Mean,200.5\n")
    b = write("b.csv", "id,mse\n" + "".join(lines[::-1]))
    splits = compare_splits(a, b).comparisons[0].splits
    assert [(split.id, split.gain) for split in splits] == [(each, 0) for each in ids]


@pytest.mark.parametrize("line", [0, 300], ids=["in the first block", "later"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_the_encoding_holds_for_every_block(write, monkeypatch, encoding, line):
    monkeypatch.setattr("cvcompare.read.files.text.BLOCK", 500)
    ids = ["Gävle" if place == line else f"town {place}" for place in range(400)]
    text = "id,mse\n" + "".join(f"{each},1.5\n" for each in ids)
    splits = compare_splits(write("a.csv", text, encoding), write("b.csv", text)).comparisons[0].splits
    assert [split.id for split in splits] == ids
