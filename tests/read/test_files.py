"""File types and dialects: a file as people save it gives the result of a clean one."""

import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import threading
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cvcompare import InputError, compare_rows, compare_splits
from tests.support import A, B, assert_reads_as_a_and_b, codes, per_split, refused

CLEAN = per_split(A)
FRAME = pd.DataFrame({"split": range(1, 6), "mse": A})
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def zipped(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.csv", CLEAN)
        archive.writestr("__MACOSX/._a.csv", "resource fork")


FORMS = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16, no BOM": CLEAN.encode("utf-16-le"),
    "code page": ("Résultats\n\n" + CLEAN).encode("cp1252"),
    "decimal commas": EUROPEAN,
    "three decimals after commas": FRAME.to_csv(sep=";", decimal=",", float_format="%.3f", index=False),
    "quoted decimal commas": FRAME.to_csv(decimal=",", index=False),
    "sep line": "sep=;\n" + EUROPEAN,
    "spaces round cells": CLEAN.replace(",", " , ").upper(),
    "quotes after spaces": "".join(f'"{a}", "{b}"\n' for a, b in (line.split(",") for line in CLEAN.split())),
    "title and metadata": "Run 4, second try\nseed,42\n\n" + CLEAN,
    "comments": "# made by train.py\n" + CLEAN + "# done, at last\n",
    "empty lines": CLEAN.replace("\n", "\n\n,\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "ragged notes": "split,mse,note\n1,4.0\n2,4.2,slow\n3,3.8\n4,4.1\n5,5.4\n",
    "header met again": CLEAN.replace("3,", "split,mse\n3,"),
    "totals and a footnote": CLEAN + "Mean,4.3\nStd. dev.,0.6\n\nSource: our own runs\n",
    "text with line ends": FRAME.assign(log='said "hi",\nthen left').to_csv(index=False),
    "a first line that holds No": "split,score,tuned\n"
    + "".join(f"{n},{a},No\n" for n, a in enumerate(A, 1)),
    "a log": "".join(f"Fold {n}: {a}\n" for n, a in enumerate(A, 1)).replace("Fold ", ""),
    "a Series, printed": str(FRAME.set_index("split")["mse"].rename_axis(None)),
    "a named index, printed": FRAME.set_index("split").to_string(),
    "closing lines in French": CLEAN + "Écart-type,0.6\n95% CI,0.7\n",
    "Markdown, then prose": "|split|mse|\n|-|-|\n"
    + "".join(f"|{n}|{a}|\n" for n, a in enumerate(A, 1))
    + "\nFine.\n",
    "spaces": CLEAN.replace(",", " "),
    "pandas' print": FRAME.to_string(),
    "R's write.table": '"split" "mse"\n' + "".join(f'"{n}" {n} {a}\n' for n, a in enumerate(A, 1)),
    "Markdown": "| split | **mse** |\n|--:|:-:|\n"
    + "".join(f"| {n} | **{a}** |\n" for n, a in enumerate(A, 1)),
    "fenced": f"```csv\n{CLEAN}```\n",
    "savetxt": saved(lambda file: np.savetxt(file, FRAME.to_numpy(), header="split mse")),
    "savetxt, bare": saved(lambda file: np.savetxt(file, A)),
    "no header": CLEAN.partition("\n")[2],
    "one line": ",".join(map(str, A)),
    "numpy's print": str(np.array(A)),
    "one column, decimal commas": "mse\n" + "\n".join(map(str, A)).replace(".", ","),
    "numpy's repr": per_split(f"np.float64({a})" for a in A),
    "full-width digits": CLEAN.replace("4.0", "４．０"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": saved(zipped),
    "Parquet": saved(FRAME.to_parquet),
    "Parquet, by index": saved(FRAME.set_index("split").to_parquet),
    "workbook": saved(lambda file: FRAME.to_excel(file, index=False, startrow=2, startcol=1)),
    "npy": saved(lambda file: np.save(file, A)),
    "JSON Lines": FRAME.to_json(orient="records", lines=True),
    "JSON arrays": json.dumps({"note": "run 4", "split": [1, 2, 3, 4, 5], "mse": A}),
    "JSON, wrapped": json.dumps({"results": FRAME.to_dict("records")}, indent=1),
    **{f"JSON {orient}": FRAME.to_json(orient=orient) for orient in ("records", "columns", "split", "index")},
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_file(write, form):
    assert_reads_as_a_and_b(compare_splits(write("a", FORMS[form]), write("b", per_split(B)), metric="mse"))


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        pytest.param(["1,234.5", "987.25", "2,000"], {}, [1234.5, 987.25, 2000], id="thousands commas"),
        pytest.param(["1.234,5", "987,25", "2.000"], {}, [1234.5, 987.25, 2000], id="thousands points"),
        pytest.param(["1 234,5", "1'000.5", "−2"], {}, [1234.5, 1000.5, -2], id="spaces"),
        pytest.param(["85%", "12.5 %", "+1e-1"], {}, [0.85, 0.125, 0.1], id="percent"),
        pytest.param(["TRUE", "false", "1"], {}, [1, 0, 1], id="booleans"),
        pytest.param(["4,1", "4.35", "4"], {}, [4.1, 4.35, 4], id="both marks"),
        pytest.param(["1,234", "2,500", "3,000"], {"decimal": ","}, [1.234, 2.5, 3], id="--decimal ,"),
        pytest.param(["1,234", "2,500", "3,000"], {"decimal": "."}, [1234, 2500, 3000], id="--decimal ."),
    ],
)
def test_number_spellings(write, cells, options, values):
    file = write("a.tsv", "split\tloss\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)))
    found = compare_splits(file, [1, 1, 1], **options).comparisons[0]
    assert [split.baseline for split in found.splits] == values


@pytest.mark.parametrize(
    ("content", "words"),
    [
        pytest.param("", ["empty"], id="empty"),
        pytest.param("split,mse\n", ["empty"], id="only a header"),
        pytest.param("split\tmse\n1\t1,234\n2\t2,500\n", ["'1,234'", "--decimal"], id="a doubtful comma"),
        pytest.param("split;mse\n1;4,1\n2;4.125\n", ["'4.125'", "--decimal"], id="a doubtful point"),
        pytest.param("3,81\n4,83\n", ["'3,81'", "--decimal ,"], id="an id or a decimal"),
        pytest.param("0.1 0.2 0.3\n0.4 0.5 0.6\n", ["lines or the columns"], id="a bare matrix"),
        pytest.param("split,mse\n1,4,1\n2,4,3\n", ["more cells", "1,4,1"], id="too many cells"),
        pytest.param('split,mse,note\n1,4,"open\n2,5,x\n', ["never closed"], id="an open quote"),
        pytest.param("split,mse\n1,about 2\n2,3\n", ["'about 2'", "split 1"], id="a word"),
        pytest.param("split,mse,mse\n1,4,5\n2,3,4\n", ["more than one column named mse"], id="a name twice"),
        pytest.param('{"mse": [1, 2', ["not valid JSON"], id="cut JSON"),
        pytest.param('{"a": [1, 2], "b": [1]}', ["differ in length"], id="uneven JSON"),
        pytest.param('{"a": ' + "[" * 101 + "]" * 101 + "}", ["nested"], id="deep JSON"),
        pytest.param(pickle.dumps(A), ["pickle"], id="a pickle"),
        pytest.param(saved(lambda file: np.save(file, np.array([{}]))), ["pickle"], id="pickled objects"),
        pytest.param(gzip.compress(CLEAN.encode())[:-9], ["cannot be unpacked"], id="cut gzip"),
        pytest.param(b"PAR1 and no more", ["Parquet"], id="cut Parquet"),
        pytest.param(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", ["not text"], id="an image"),
        pytest.param(
            "split," + "x," * 50_000 + "mse\n" + "1," * 50_001 + "1\n", ["50,000"], id="too many columns"
        ),
        pytest.param(
            "model,fold,mse\n" + "".join(f"m{n},1,1\n" for n in range(10_001)),
            ["10,000"],
            id="too many models",
        ),
        pytest.param(b"1" * (17 << 20), ["16 MiB"], id="a long line"),
        pytest.param(gzip.compress(b"1" * (19 << 20), 1), ["16 MiB"], id="a long packed line"),
    ],
)
def test_bad_files_are_refused_by_name(write, content, words):
    with refused("bad.csv", *words):
        compare_splits(write("bad.csv", content), write("b.csv", per_split([1, 2])))


@pytest.mark.parametrize("pack", [pytest.param(bytes, id="plain"), pytest.param(gzip.compress, id="gzip")])
def test_the_size_limit_is_on_unpacked_bytes(write, monkeypatch, pack):
    monkeypatch.setenv("CVCOMPARE_MAX_BYTES", "1000")
    with refused("CVCOMPARE_MAX_BYTES"):
        compare_splits(write("a", pack(b"0.5\n" * 500)), A)


def test_a_packed_file_is_refused_early_by_the_rate_at_which_it_unpacks(write, monkeypatch):
    monkeypatch.setattr("cvcompare.read.files.unpack._ENOUGH_TO_PROJECT", 1 << 20)
    monkeypatch.setenv("CVCOMPARE_MAX_BYTES", str(20 << 20))
    with refused("to judge by its start"):
        compare_splits(write("a", gzip.compress(b"0.5\n" * (1 << 18), 1) * 60), A)


def test_a_url_is_not_fetched():
    with refused("URL"):
        compare_splits("file:///results.csv", A)


def test_sheets_are_chosen_by_name(write):
    with pd.ExcelWriter("book.xlsx") as book:
        FRAME.to_excel(book, sheet_name="old", index=False)
        FRAME.assign(mse=B).to_excel(book, sheet_name="new", index=False)
    with refused("old and new", "book.xlsx#old"):
        compare_splits("book.xlsx")
    result = compare_splits("book.xlsx#old", "book.xlsx#new")
    assert_reads_as_a_and_b(result)
    assert result.models[1].name == "new"


def test_a_merged_label_belongs_to_each_of_its_lines(write):
    pd.concat({"a": FRAME, "b": FRAME.assign(mse=B)}, names=["model", "fold"])[["mse"]].to_excel("book.xlsx")
    assert_reads_as_a_and_b(compare_splits("book.xlsx"))


def test_a_named_pipe(write):
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=("pipe", gzip.compress(CLEAN.encode())))
    writer.start()
    assert_reads_as_a_and_b(compare_splits("pipe", write("b.csv", per_split(B))))
    writer.join()


def test_pandas_numbered_header_is_asked_about(write):
    files = [write(name, pd.Series(scores).to_csv(index=False)) for name, scores in (("a", A), ("b", B))]
    with refused("--column 0"):
        compare_splits(*files, metric="mse")
    assert_reads_as_a_and_b(compare_splits(*files, metric="mse", column="0"))


ROWS = 200_000
LARGE = "id,loss\n" + "".join(f"{row},0.5\n" for row in range(ROWS))


@pytest.mark.parametrize(
    ("last_line", "words"),
    [
        pytest.param(f"{ROWS},oops", ["'oops'", str(ROWS)], id="a word"),
        pytest.param(f"{ROWS},inf", ["'inf'", str(ROWS)], id="infinite"),
        pytest.param(f"{ROWS},", ["empty", str(ROWS)], id="empty"),
        pytest.param(f"{ROWS}", ["empty", str(ROWS)], id="cut short"),
        pytest.param(f"0{ROWS},1", [f"0{ROWS}"], id="a leading zero"),
        pytest.param("7,1", ["more than one line for id 7"], id="a repeated id"),
        pytest.param(",1", ["nothing in id"], id="no id"),
        pytest.param(f"{ROWS},1,5", ["more cells"], id="too many cells"),
    ],
)
def test_the_last_line_of_a_large_file_is_checked(write, last_line, words):
    with refused("b.csv", *words):
        compare_rows(write("a.csv", f"{LARGE}{ROWS},1\n"), write("b.csv", f"{LARGE}{last_line}\n"))


def test_a_large_messy_file(write):
    lines = LARGE.replace(",", ";").replace(".", ",").replace("\n150000;", "\n;\nid;loss\n150000;")
    result = compare_rows(write("a.csv", LARGE), write("b.csv", lines + "Total;100000\n"))
    assert (result.comparisons[0].n, codes(result)) == (ROWS, {"identical", "skipped-summary"})


def test_quoted_line_ends_survive_the_cut_into_blocks(write):
    frame = pd.DataFrame({"id": range(30_000), "text": 'a "long"\n7,7\n' * 8, "loss": np.arange(30_000) % 3})
    found = compare_rows(write("a.csv", frame.to_csv(index=False)), frame[["id", "loss"]]).comparisons[0]
    assert (found.n, found.verdict) == (30_000, "identical")


def test_json_lines_keep_long_ids_and_changing_types(write):
    records = [{"id": 5, "acc": 1}, {"id": 10**20, "acc": 0.5}, {"id": 10**20 + 1, "acc": False}]
    file = write("a.jsonl", "\n".join(map(json.dumps, records)))
    other = write("b.csv", f"id,acc\n{10**20 + 1},0\n5,1\n{10**20},0.5\n")
    assert compare_rows(file, other).comparisons[0].verdict == "identical"


SEEDS = [form if isinstance(form, bytes) else form.encode() for form in FORMS.values()] + [
    b"model,repeat,fold,metric,value\na,1,1,mse,2\nb,1,1,mse,3\na,1,2,mse,1\nb,1,2,mse,5\n",
    b"params,split0_test_score,split1_test_score,mean_test_score\nx,.5,.6,.55\ny,.7,.6,.65\n",
    b"id,fold,y,p0,p1,Usage\na,1,0,.8,.2,Public\nb,2,1,.4,.6,Private\nc,2,1,.1,.9,Ignored\n",
]
SCRAPS = [
    b"",
    *b'" , ; | # - . 0 e [ ] { } : Mean id NaN 1e999 \xff \x00 \\'.split(),
    b"\n",
    b"\r",
    b"\t",
    b" ",
]
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(SCRAPS)), max_size=4)


@settings(max_examples=600)
@given(
    st.sampled_from(SEEDS),
    EDITS,
    st.sampled_from([compare_rows, compare_splits]),
    st.integers(1, 2),
    st.sampled_from(["mse", "accuracy"]),
)
def test_mangled_files_raise_nothing_but_the_input_error(write, content, edits, compare, copies, metric):
    for share, length, scrap in edits:
        at = int(share * len(content))
        content = content[:at] + scrap + content[at + length :]
    try:
        result = compare(*[write("mangled", content)] * copies, metric=metric)
    except InputError as error:
        assert str(error)
    else:
        assert json.dumps(result.to_dict(), allow_nan=False) and repr(result)
