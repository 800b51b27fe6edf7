"""The rule file of --config."""

import pytest

import cvcompare
from cvcompare.config import configured
from cvcompare.options import Condition
from tests.support import SAMPLES, refused

OLD, NEW, FIXED = (SAMPLES / f"production/{name}.csv" for name in ("old", "new", "fixed"))
RULE = 'metric = ["auc", "logloss"]\nby = "country"\nrequire = {auc = "better"}\nlevel = 0.9\n'
FLAGS = "--metric auc --metric logloss --by country --require auc=better --level 0.9"


def options_from(path, **keywords):
    with configured("rows", {"config": path, **keywords}) as options:
        return options


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("gate.toml", RULE, "utf-8"),
        ("gate.toml", RULE.replace("\n", "\r\n"), "utf-8-sig"),
        ("gate.toml", f"[tool.cvcompare]\n{RULE}", "utf-8"),
        (
            "pyproject.toml",
            f'[project]\nname = "shop"\n[tool.cvcompare]\n{RULE}[tool.ruff]\nfix = true',
            "utf-8",
        ),
    ],
)
def test_a_rule_file_does_what_its_flags_do(command, write, name, text, encoding):
    done = command("rows", OLD, NEW, "--config", write(name, text, encoding))
    assert done == command("rows", OLD, NEW, *FLAGS.split())
    assert done.status == 1


def test_python_takes_the_same_file(write):
    gates = [cvcompare.compare_rows(OLD, new, config=write("g.toml", RULE)).gate for new in (NEW, FIXED)]
    assert [gate.holds for gate in gates] == [False, True]


def test_a_file_that_is_not_named_is_not_read(command, write):
    write("pyproject.toml", "[tool.cvcompare]\nlevel = 0.5")
    assert command("rows", OLD, NEW, "--metric", "auc", "--get", "design.level").out == "0.95\n"


def test_a_flag_replaces_the_whole_value_of_its_key_and_no_other(command, write):
    rule = write("g.toml", RULE + "independent = true")
    report = command("rows", OLD, NEW, "--config", rule, "--metric", "auc", "--format", "json").report
    assert (report["other_metrics"], report["design"]["level"]) == ([], 0.9)
    assert "structure" not in [check["name"] for check in report["comparisons"][0]["checks"]]
    assert not options_from(rule, independent=False).independent


def test_paths_start_from_the_files_folder(write):
    text = 'truth = "t.csv"\nmetric = ["mae", "m.py:f"]\noutput = ["r.md"]\npublic_ids = "/ids.txt"'
    options = options_from(write("ci/gate.toml", text))
    assert (options.truth, options.public_ids) == ("ci/t.csv", "/ids.txt")
    assert (options.metric, str(*options.output)) == (("mae", "ci/m.py:f"), "ci/r.md")


def test_a_name_may_have_dots_without_quotes(write):
    options = options_from(write("g.toml", 'where = {meta.split = "test"}'))
    assert options.where == (Condition("meta.split", "=", "test"),)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('requir = "better"', ["requir,", "nearest key is require."]),
        ('model-column = "m"', ["nearest key is model_column."]),
        ('[cvcompare]\nrequire = "better"', ["key cvcompare"]),
        ("folds = 5", ["folds", "It is for `splits`"]),
        ('config = "other.toml"', ["key config"]),
        ('level = "high"', ["level must be"]),
        ("margin = true", ["margin must be"]),
        ('require = "beter"', ["require", "'better'"]),
        ("require = []", ["require", "empty"]),
        ("require = {auc = []}", ["require", "empty"]),
        ('[margin]\nauc = 0.01\nrequire = "better"', ["margin must be"]),
        ("truth = [1, 0]", ["truth", "quotes"]),
        ("metric = 5", ["metric", "quotes"]),
        ("by = 3", ["by", "quotes"]),
        ('drop_incomplete = "false"', ["drop_incomplete"]),
        ("require = better", ["not valid TOML", "line 1"]),
        ("level = 0.9\nlevel = 0.8\n", ["not valid TOML", "line 2"]),
        ('require = "better"'.encode("utf-16"), ["UTF-8"]),
        ("# Nothing yet.", ["sets nothing"]),
        ('[tool.cvcompar]\nrequire = "better"', ["[tool.cvcompare]"]),
    ],
)
def test_a_fault_in_the_file_is_refused_by_name(write, text, words):
    with refused("rule.toml", *words):
        options_from(write("rule.toml", text), level=0.95)


def test_a_missing_file_or_table_is_refused(write):
    with refused("none.toml", "cannot be read"):
        options_from("none.toml")
    with refused("[tool.cvcompare]"):
        options_from(write("pyproject.toml", 'require = "better"'))
    with refused("path of a TOML file"):
        options_from({"require": "better"})


def test_a_later_refusal_says_which_keys_came_from_the_file(write):
    with refused("aucc", "g.toml sets require."):
        cvcompare.compare_rows(OLD, NEW, metric="auc", config=write("g.toml", 'require = {aucc = "better"}'))


def test_explain_cannot_skip_the_files_gate(command, write):
    assert command("rows", OLD, NEW, "--config", write("g.toml", RULE), "--explain").status == 2
