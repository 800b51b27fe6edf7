"""Nested JSON: which list holds the records, and which columns they give."""

import json
import zipfile

import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits
from tests.support import A, B, assert_reads_as_a_and_b, refused


def folds(scores, **more):
    return [{"fold": fold, "mse": score, **more} for fold, score in enumerate(scores, 1)]


def others(count):
    return [{"name": f"x{place}", "importance": place / 7} for place in range(count)]


def scores(result):
    return [model.score for model in result.models]


@pytest.mark.parametrize(
    "wrap",
    [
        pytest.param(lambda rows: {"run": {"results": {"rows": rows}}}, id="deep"),
        pytest.param(lambda rows: {"steps": others(2), "run": {"rows": rows}}, id="below a shorter list"),
        pytest.param(lambda rows: {"seeds": [1, 2], "run": {"rows": rows}}, id="below fewer numbers"),
        pytest.param(lambda rows: {"oof": [0.5] * 50, "rows": rows}, id="beside more numbers"),
        pytest.param(lambda rows: {"rows": rows, "runs": [{"all": others(9)}]}, id="longer, but in a list"),
        pytest.param(
            lambda rows: json.loads(
                pd.DataFrame(rows).assign(**dict.fromkeys("pqrs", "x")).to_json(orient="table")
            ),
            id="pandas' table, with more columns than lines",
        ),
    ],
)
def test_the_records_are_the_longest_list_that_is_in_no_other(write, wrap):
    files = write("a.json", json.dumps(wrap(folds(A)))), write("b.json", json.dumps(wrap(folds(B))))
    assert_reads_as_a_and_b(compare_splits(*files))


@pytest.mark.parametrize(
    "document",
    [
        {"a": folds(A), "b": folds(B, best_iteration=3)},
        {"models": {"a": {"cv": folds(A)}, "b": {"cv": folds(B)}}, "features": others(3)},
        {"a": A, "b": B, "about": {"features": others(3)}},
        {str(n): {"a": a, "b": b, "chat": others(9)} for n, (a, b) in enumerate(zip(A, B, strict=True))},
    ],
    ids=["one more field", "deep", "numbers above a shorter list", "numbered records"],
)
def test_one_document_may_hold_every_model(write, document):
    result = compare_splits(write("t.json", json.dumps(document)), metric="mse")
    assert [model.name for model in result.models] == ["a", "b"]
    assert_reads_as_a_and_b(result)


def test_like_lists_may_be_models_and_stages(write):
    document = {name: {"train": folds(A[::-1]), "test": folds(own)} for name, own in (("a", A), ("b", B))}
    assert_reads_as_a_and_b(compare_splits(write("t.json", json.dumps(document)), where="stage=test"))


def test_a_tie_asks_and_a_path_answers(write):
    for name, own in (("a", A), ("b", B)):
        write(f"{name}.json", json.dumps({"features": others(5), "gpt-4.1": {"cv": folds(own)}}))
    with refused("'a.json#features' or 'a.json#gpt-4.1.cv'"):
        compare_splits("a.json", "b.json")
    assert_reads_as_a_and_b(compare_splits("a.json#gpt-4.1.cv", "b.json#gpt-4.1.cv"))
    with refused("a.json#cv names no list", "gpt-4.1.cv"):
        compare_splits("a.json#cv", "b.json#cv")


def test_the_report_says_which_of_several_lists_it_read(write):
    files = [
        write(f"{n}.json", json.dumps({"x": others(2), "cv": folds(own)})) for n, own in enumerate([A, B])
    ]
    assert "0.json#cv" in str(compare_splits(*files))


def graded(grades):
    """As Inspect saves them: a failed call has no scores, and each attachment has a key of its own."""
    return [
        {
            "id": place // 2,
            "epoch": place % 2 + 1,
            "target": "7",
            "messages": others(99),
            "scores": {"match": {"value": grade}} if grade != "-" else {},
            "attachments": {f"hash{place}": "text"},
        }
        for place, grade in enumerate(grades)
    ]


FLAGS = {"id": ["id", "epoch"], "column": "scores.match.value", "better": "higher"}
OLD, NEW = graded("CIII" * 10), graded("CCCI" * 10)


@pytest.mark.parametrize(
    "dump",
    [lambda rows: json.dumps({"samples": rows}), lambda rows: "\n".join(map(json.dumps, rows))],
    ids=["document", "lines"],
)
def test_a_nested_field_is_a_column_under_its_dotted_name(write, dump):
    files = write("old.json", dump(OLD)), write("new.json", dump(NEW))
    assert scores(compare_rows(*files, **FLAGS)) == [0.25, 0.75]
    columns = compare_rows(*files, explain=True, **FLAGS).reading[0].columns
    assert [column.name for column in columns] == ["id", "epoch", "target", "scores.match.value"]

    write("new.json", dump(graded("-CCI" + "CCCI" * 9)))
    with refused("no usable value in scores.match.value for id 0/1"):
        compare_rows(*files, **FLAGS)


def test_json_lines_whose_nested_types_change(write):
    for name, losses in (("a", [1, 0.5, 2]), ("b", [3, 1, 0.5])):
        lines = [
            {"id": n, "m": {"x": {"loss": loss}}, "error": {"code": 5} if n else None}
            for n, loss in enumerate(losses)
        ]
        write(f"{name}.jsonl", "\n".join(map(json.dumps, lines)))
    assert scores(compare_rows("a.jsonl", "b.jsonl", column="m.x.loss")) == pytest.approx([3.5 / 3, 1.5])


def test_a_member_of_a_zip_may_be_zstd(write):
    for name, rows in (("old", OLD), ("new", NEW)):
        with zipfile.ZipFile(write(f"{name}.eval", b""), "w", zipfile.ZIP_ZSTANDARD) as archive:
            archive.writestr("samples/1.json", "{}")
            archive.writestr("summaries.json", json.dumps(rows))
    with refused("'old.eval#summaries.json'"):
        compare_rows("old.eval", "new.eval", **FLAGS)
    assert scores(compare_rows("old.eval#summaries.json", "new.eval#summaries.json", **FLAGS)) == [0.25, 0.75]


def test_a_nested_field_may_name_the_models(write):
    rows = [
        {"testIdx": n, "provider": {"id": name, "label": name}, "score": (n * step) % 3 / 2}
        for n in range(12)
        for name, step in (("old", 3), ("new", 1))
    ]
    file = write("t.json", json.dumps({"results": {"results": rows}}))
    with refused("--model-column provider.id"):
        compare_rows(file, better="higher")
    assert scores(compare_rows(file, model_column="provider.label", better="higher")) == [0, 0.5]
