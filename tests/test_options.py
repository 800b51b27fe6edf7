"""Each option is declared once, and reaches the command, the API and the code that uses it."""

import doctest
import inspect
import re

import pytest

import cvcompare
from cvcompare import api
from cvcompare.cli.commands import COMMANDS
from cvcompare.options import ColumnFlag, Role, make_options, options_of
from tests import keywords
from tests.support import ROOT, refused

DECLARED = {
    key: option for command in keywords.FUNCTIONS.values() for key, option in options_of(command).items()
}


@pytest.mark.parametrize(("name", "command"), keywords.FUNCTIONS.items())
def test_a_function_spells_out_and_describes_its_commands_options(name, command):
    function = getattr(cvcompare, name)
    parameters = inspect.signature(function).parameters.values()
    spelled = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
    assert spelled == list(options_of(command)), "Run `make docs`."
    assert all(f"\n    {key}: " in inspect.getdoc(function) for key in spelled)


def test_a_lost_keyword_is_written_again():
    source = keywords.API.read_text("utf-8")
    assert keywords.with_keywords(source.replace("    folds: int | None = None,\n", "")) == source


def test_the_examples_in_the_docstrings_hold():
    outcome = doctest.testmod(api)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("command", COMMANDS, ids=lambda each: each.name)
def test_each_option_is_a_flag(command):
    assert set(options_of(command.name)) - {flag.name for flag in command.params} <= {"fold", "cv"}


@pytest.mark.parametrize("key", DECLARED)
def test_no_option_is_declared_and_then_ignored(key):
    if DECLARED[key].metavar.startswith("COL") and key != "where":
        options = make_options("rows", {key: "x=id" if key == "role" else "x"})
        assert [column.name for column in options.columns] == ["x"]
    else:
        source = "".join(path.read_text("utf-8") for path in ROOT.glob("cvcompare/**/*.py"))
        assert re.search(rf"(options|self)\.{key}\b|keywords.get\(\"{key}\"\)", source)


def test_a_command_has_the_defaults_of_the_options_that_it_does_not_take():
    options = make_options("splits", {})
    assert (options.worst, options.clip, options.group, options.given) == (None, 1e-15, (), frozenset())


def test_role_comes_after_the_other_flags_that_name_columns():
    assert make_options("rows", {"role": "a=unused", "id": "b"}).columns == (
        ColumnFlag("--id", "b", Role.ID),
        ColumnFlag("--role", "a", Role.UNUSED),
    )


@pytest.mark.parametrize(
    ("key", "good", "bad"),
    [
        ("level", 0.5, 1),
        ("clip", 0.1, 0.5),
        ("draws", 10, 9),
        ("seed", 0, -1),
        ("blocks", 2, 2.5),
        ("gain", 0.1, float("nan")),
        ("margin", "0%", "-1"),
        ("sizes", "2,50", "2;50"),
        ("decimal", ",", ";"),
    ],
)
def test_a_value_is_checked(key, good, bad):
    assert key in make_options("power", {key: good}).given
    with refused(f"--{key}"):
        make_options("power", {key: bad})
