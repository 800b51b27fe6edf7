"""What must hold of any ordinary table: the right answer or a refusal, and a way past each refusal."""

import csv
import io
import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cvcompare import InputError, compare_rows, compare_splits
from cvcompare.cli.commands import COMMANDS
from tests.read.tables import SHAPES, draw, with_odd_names

SEEDS = 20
each_shape = pytest.mark.parametrize(("kind", "layout"), SHAPES, ids=["-".join(shape) for shape in SHAPES])


def compare(case, write, flags=(), **saving):
    files = [write(name, table.to_csv(index=False, **saving)) for name, table in case.tables.items()]
    options = dict(case.options)
    if "truth.csv" in files:
        options["truth"] = files.pop()
    options |= as_keywords(flags)
    return (compare_splits if case.command == "splits" else compare_rows)(*files, **options)


def as_keywords(flags):
    """The flags as the command would parse them."""
    command = next(each for each in COMMANDS if each.name == "rows")
    parsed = command.make_context("rows", [flag for flag in flags if flag != "--runs"]).params
    return {key: value for key, value in parsed.items() if value} | dict.fromkeys({"runs"} & set(flags), True)


def flags_of_roles(case):
    columns = dict.fromkeys(
        column for name in case.tables.keys() - {"truth.csv"} for column in case.tables[name]
    )
    return [flag for column in columns for flag in ("--role", f"{column}={case.roles.get(column, 'unused')}")]


def reaches_the_answer(case, write, flags=(), questions=3):
    """Whether it is right at once, or some choices among those shown make it so."""
    try:
        assert_right(compare(case, write, flags), case)
    except InputError as refusal:
        shown = refusal.choices[:6] if questions else []
        return any(reaches_the_answer(case, write, [*flags, *each.flags], questions - 1) for each in shown)
    except AssertionError:
        if not flags:
            raise  # Wrong in silence.
        return False
    return True


def assert_right(result, case):
    assert {model.name: model.score for model in result.models} == pytest.approx(case.scores)
    assert result.metric.better == case.better
    for comparison in result.comparisons if case.values else ():
        # The spread of the differences is right only if the pairing is.
        differences = case.values[comparison.baseline] - case.values[comparison.candidate]
        assert (comparison.n, comparison.sd) == (len(differences), pytest.approx(differences.std(ddof=1)))


def first_readable(kind, layout, write, start=0):
    for seed in range(start, start + SEEDS):
        case = draw(kind, layout, seed)
        try:
            return case, compare(case, write)
        except InputError:
            continue
    raise AssertionError("Every table was refused.")


@each_shape
def test_usual_names_give_the_right_answer_with_no_question(write, kind, layout):
    for seed in range(SEEDS):
        case = draw(kind, layout, seed)
        could_hide_a_target = (kind, layout) == ("losses", "bare")
        assert reaches_the_answer(case, write, questions=int(could_hide_a_target or layout == "bare")), seed


@each_shape
def test_odd_names_give_the_right_answer_or_choices_that_lead_to_it(write, kind, layout):
    for seed in range(SEEDS):
        assert reaches_the_answer(with_odd_names(draw(kind, layout, seed), seed), write), seed


@each_shape
def test_a_role_for_each_column_settles_it(write, kind, layout):
    for seed in range(SEEDS):
        case = with_odd_names(draw(kind, layout, seed), seed)
        assert_right(compare(case, write, flags_of_roles(case)), case)


AWKWARD = [
    "# Answer",
    "a\n# b\nc",
    '"',
    'say "hi"',
    "1,2;3\t4",
    "\n\n",
    "Mean",
    "Note: x",
    "---",
    "| a | b |",
]
AWKWARD += [
    "id,loss\n1,2",
    "NA",
    "",
    " ",
    "\\",
    "sep=;",
    "é€😀",
    "a\r\nb",
    "```",
    "1.5",
    "OOM",
    "[1, 2]",
    "{}",
]
# A NUL marks a file as no text.
CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(CHARACTERS, max_size=30), min_size=1, max_size=6)


@settings(max_examples=100)
@given(
    shape=st.sampled_from(SHAPES),
    texts=TEXTS,
    place=st.integers(0, 9),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
)
def test_text_in_an_unused_column_changes_nothing(write, shape, texts, place, separator, quoting):
    case, _ = first_readable(*shape, write)
    for table in case.tables.values():
        table.insert(min(place, table.shape[1]), "comment", np.resize(np.array(texts, object), len(table)))
    assert_right(compare(case, write, sep=separator, quoting=quoting), case)


def roles(result):
    return [(each.file, column.name, column.role) for each in result.reading for column in each.columns]


@each_shape
def test_sorting_the_lines_changes_no_role(write, kind, layout):
    case, result = first_readable(kind, layout, write, start=100)
    for place in range(min(table.shape[1] for table in case.tables.values())):
        tables = {
            name: table.sort_values(table.columns[place], ascending=bool(place % 2))
            for name, table in case.tables.items()
        }
        again = compare(replace(case, tables=tables), write)
        assert roles(again) == roles(result)
        assert_right(again, case)


def lines(header, line, count=40):
    """A table whose cells are written from each line's number `n`, and two fractions `a` and `b`."""
    rng = np.random.default_rng(len(header))
    cells = (line(n, *rng.uniform(0.05, 0.95, 2).round(3)) for n in range(count))
    return "\n".join([header, *(",".join(map(str, each)) for each in cells)]) + "\n"


def twice(text):
    return [text, text]


# The arguments, and the files.
REFUSED = {
    "no direction": ("splits", twice(lines("fold,score", lambda n, a, b: (n, a), 5))),
    "two stages": ("splits", twice(lines("fold,val auc,test auc", lambda n, a, b: (n, a, b), 5))),
    "training lines": (
        "splits",
        twice(lines("set,fold,mse", lambda n, a, b: (["train", "test"][n % 2], n // 2, a))),
    ),
    "a word among the folds": ("splits", twice("fold,mse\n1,4\n2,5\n3,3\nextra,4.5\n")),
    "a total that is none": ("splits", twice("dataset,mse\niris,4\nwine,5\nTotal,3\n")),
    "a flipped sign": ("splits", twice("fold,rmse\n1,-4\n2,-5\n")),
    "percent and fractions": ("splits", ["fold,acc\n1,0.8\n2,0.9\n", "fold,acc\n1,81\n2,88\n"]),
    "a missing split": ("splits", ["fold,mse\n1,4\n2,5\n3,6\n", "fold,mse\n1,4\n2,3\n"]),
    "an empty cell": ("splits", ["fold,mse\n1,4\n2,5\n3,6\n", "fold,mse\n1,4\n2,3\n3,\n"]),
    "counting from 0 and 1": ("splits", ["fold,mse\n0,4\n1,5\n", "fold,mse\n1,4\n2,3\n"]),
    "sizes that differ": ("splits", ["fold,n,mse\n1,10,1\n2,90,2\n", "fold,n,mse\n1,50,2\n2,50,1\n"]),
    "an unnamed column of models": (
        "splits",
        [lines("fold,the arch,mse", lambda n, a, b: (n // 2, f"it's {n % 2}", a))],
    ),
    "frames joined by pandas": (
        "splits",
        [lines(",,fit_time,test_score", lambda n, a, b: ("ab"[n // 5], n % 5, b, a), 10)],
    ),
    "an id or a model": ("splits --metric mse", [lines("k,a,b", lambda n, a, b: (3 * n + 5, a, b), 5)]),
    "the wrong number of folds": (
        "splits --folds 10",
        twice(lines("repeat,fold,mse", lambda n, a, b: (n // 5, n % 5, a), 10)),
    ),
    "a gate with no baseline": (
        "splits --metric mse --folds 5 --require better",
        [lines("fold,my old,b,c", lambda n, a, b: (n, a, b, a * b), 5)],
    ),
    "a gate and a possible model": (
        "splits --metric mse --folds 5 -a a --require better",
        [lines("fold,a,b,lstm_memory", lambda n, a, b: (n, a, b, a * b), 5)],
    ),
    "a gate and a setting's name": (
        "splits --metric mse --folds 5 -a a --require better",
        [lines("fold,a,b,params_tuned", lambda n, a, b: (n, a, b, a * b), 5)],
    ),
    "rounds of a search": (
        "splits",
        [
            lines(
                "iter,params,split0_test_score,split1_test_score", lambda n, a, b: (n // 2, f"C={n}", a, b), 4
            )
        ],
    ),
    "repeated ids": (
        "rows",
        twice(lines("id,crop,loss", lambda n, a, b: (n // 2, ["top left", "centre"][n % 2], a))),
    ),
    "unequal tries": ("rows", twice(lines("id,loss", lambda n, a, b: (n // 3, a)))),
    "ids that pair otherwise": ("rows", ["id,image,loss\n1,x,1\n2,y,2\n", "id,image,loss\n1,y,2\n2,x,1\n"]),
    "ids in one file": ("rows", ["id,loss\n9,1\n3,2\n", "loss\n1\n2\n"]),
    "seeds with no ids": ("rows", twice(lines("seed,loss", lambda n, a, b: (n // 20, a)))),
    "no metric": ("rows", [lines("id,y,a,b", lambda n, a, b: (n, n % 2, a, b))]),
    "no positive class": (
        "rows --metric auc",
        [lines("id,y,a,b", lambda n, a, b: (n, ["no go", "go on"][n % 2], a, b))],
    ),
    "two targets": ("rows --metric mse", [lines("id,y,target,a,b", lambda n, a, b: (n, a * b, a + b, a, b))]),
    "losses or predictions": (
        "rows --metric logloss",
        [lines("id,label,resnet_bce,vit_bce", lambda n, a, b: (n, n % 2, a, b))],
    ),
    "a target by its name": (
        "rows --metric mae",
        [lines("Id,SalePrice,xgb,forest", lambda n, a, b: (n, a + b, a, b))],
    ),
    "a target by its classes": (
        "rows --metric logloss",
        [lines("id,sick,xgb,forest", lambda n, a, b: (n, n % 2, a, b))],
    ),
    "predictions with no target": ("rows --metric mse", twice(lines("id,pred", lambda n, a, b: (n, a)))),
    "one column in both files": ("rows --metric mse", twice(lines("Id,Sale Price", lambda n, a, b: (n, a)))),
    "a confidence": (
        "rows --metric auc",
        twice(lines("id,y,pred,prob", lambda n, a, b: (n, n % 2, n // 2 % 2, 0.5 + a / 2))),
    ),
    "a model's confidence": (
        "rows --metric auc",
        [lines("id,y,a_pred,a_prob,b_prob", lambda n, a, b: (n, n % 2, n // 2 % 2, 0.5 + a / 2, b))],
    ),
    "ids that start again": (
        "rows --metric mse",
        [lines("id,fold,y,a,b", lambda n, a, b: (n % 8, n // 8, a + b, a, b))],
    ),
    "repeated cross-validation": (
        "rows --metric mse",
        [lines("y,a,b", lambda n, a, b: (n % 20 / 20, a, b))],
    ),
    "one class too many": (
        "rows --metric f1",
        [lines("id,y,a,b", lambda n, a, b: (n, n % 3, n // 2 % 3, n // 3 % 3))],
    ),
}
SWITCHES = {"--by-position", "--drop-incomplete", "--independent", "--runs"}


def hints(message):
    """Each run of flags in the fix, but for those that only show a form, such as --id COL."""
    fix = " ".join(message.splitlines()[1:])
    value = r"""(?:'[^']*'|"[^"]*"|[^\s'"])+"""
    one = rf"(?:{'|'.join(SWITCHES)}|(?:--[a-z-]+|-a) {value})"
    found = (shlex.split(run.rstrip(".,")) for run in re.findall(rf"(?<!\S){one}(?: {one})*", fix))
    return [flags for flags in found if not any(re.match("COL|FILE", word) for word in flags)]


@pytest.mark.parametrize("name", REFUSED)
def test_each_hint_gets_past_its_refusal(write, command, name):
    flags, texts = REFUSED[name]
    arguments = [
        *flags.split(),
        *(write(f"{stem}.csv", text) for stem, text in zip("ab", texts, strict=False)),
    ]
    refusal = command(*arguments)
    assert refusal.status == 2
    assert hints(refusal.err), refusal.err
    outcomes = []
    for hint in hints(refusal.err):
        # A hint's value takes the place of the one that was given.
        at = arguments.index(hint[0]) if hint[0] in arguments else len(arguments)
        outcomes.append(command(*arguments[:at], *hint, *arguments[at + 2 :]))
        assert outcomes[-1].status in (0, 1, 2)
        assert outcomes[-1].err.splitlines()[:1] != refusal.err.splitlines()[:1], hint
    assert any(outcome.status != 2 for outcome in outcomes), [outcome.err for outcome in outcomes]


@pytest.mark.parametrize("name", [name for name in REFUSED if "--require" not in REFUSED[name][0]])
def test_explain_prints_the_plan_of_a_refused_input(write, command, name):
    flags, texts = REFUSED[name]
    files = [write(f"{stem}.csv", text) for stem, text in zip("ab", texts, strict=False)]
    outcome = command(*flags.split(), *files, "--explain", "--format", "json")
    assert (outcome.status, set(outcome.report)) == (
        0,
        {"schema", "command", "cautions", "reading", "choices"},
    )
    assert [each["file"] for each in outcome.report["reading"]] == files
    assert len(outcome.report["reading"][0]["columns"]) == texts[0].partition("\n")[0].count(",") + 1
    assert [caution["code"] for caution in outcome.report["cautions"]] == ["refused"]


def saved(table, method, **options):
    file = io.BytesIO()
    getattr(table, method)(file, **options)
    return file.getvalue()


TABLE = pd.DataFrame({"id": range(6), "y": [0, 1] * 3, "a_pred": np.linspace(0.1, 0.9, 6), "b_pred": 0.5})
FILES = [
    saved(TABLE, "to_csv"),
    saved(TABLE, "to_csv", sep=";", decimal=",", quoting=csv.QUOTE_ALL),
    saved(TABLE, "to_csv", compression={"method": "gzip", "mtime": 0}),
    saved(TABLE, "to_json"),
    saved(TABLE, "to_json", orient="records", lines=True),
    saved(TABLE, "to_parquet"),
    saved(TABLE, "to_feather"),
]


@settings(max_examples=80)
@given(
    content=st.sampled_from(FILES),
    share=st.integers(0, 100),
    cut=st.sampled_from([0, 1, 7, 10_000]),
    filling=st.sampled_from([b"", b"\n", b'"', b",", b"\0", b"\xff", b"x", b"\n\n# "]),
    form=st.sampled_from(["table", "markdown", "latex", "csv", "json"]),
)
def test_a_mangled_file_is_explained_and_never_crashes(write, command, content, share, cut, filling, form):
    place = len(content) * share // 100
    arguments = ["rows", write("t", content[:place] + filling + content[place + cut :]), "--metric", "auc"]
    compared, explained = command(*arguments), command(*arguments, "--explain", "--format", form)
    assert compared.status in (0, 2), compared.err
    assert explained.status == 0, explained.err
    assert explained.out.strip() or form == "csv"  # A file that cannot be opened has no columns to list.
    if form == "json" and compared.status == 0:
        assert json.loads(explained.out)["reading"]


PIECES = [
    *',,,;;\t|""\n\n\n\r #%-.:[]{}\0',
    "id",
    "fold",
    "mse",
    "a_loss",
    "model",
    "Mean",
    "NA",
    "sep=",
    "é",
]
PIECES += ["1", "2", "0.5", "1,5", "1e999", "007", "true", "2024-01-01", "---", "\r\n", "\ufeff"]


@settings(max_examples=400)
@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=60), header=st.sampled_from(["", "id,a_loss,b_loss\n"])
)
def test_any_text_is_read_or_refused(write, pieces, header):
    file = write("t.csv", header + "".join(pieces))
    for compare_them in (compare_splits, compare_rows):
        try:
            assert compare_them(file, file, better="lower").comparisons[0].n > 0
        except InputError as refusal:
            assert refusal.problem
