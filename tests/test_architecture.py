"""Data moves left to right, and nothing imports from its right."""

import ast

import pytest

from tests.support import ROOT

COMMON = {"_util", "errors", "options", "sources", "option_kinds", "lazy"}
MAY_IMPORT = {
    **{name: set() for name in COMMON},
    "metrics": set(),
    "data": {"metrics"},
    "table": set(),
    "files": {"table"},
    "plan": {"metrics", "data", "table", "files"},
    "pair": {"metrics", "data", "table", "plan"},
    "reading": {"metrics", "data", "plan", "pair"},
    "read": {"metrics", "data"},
    "report": {"data", "stats"},
    "stats": set(),
    "analysis": {"metrics", "data", "report", "stats"},
    "render": {"data", "report"},
    "result": {"report", "render"},
    "api": {"metrics", "data", "read", "analysis", "report", "result"},
    "cli": {"api", "render"},
    "__init__": {"api", "result"},
    "__main__": {"cli"},
}
LIBRARY_HOMES = {
    "pandas": {"read", "files", "result"},
    "pyarrow": {"read", "table", "files", "plan", "pair"},
    "scipy": {"stats"},
    "rich": {"render", "cli"},
    "matplotlib": {"render", "result"},
    "click": {"cli"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize(
    "part", sorted({path.relative_to(ROOT).parts[1] for path in ROOT.glob("cvcompare/**/*.py")})
)
def test_import_directions(part):
    name, home = part.removesuffix(".py"), ROOT / "cvcompare" / part
    for path in [home] if home.is_file() else home.rglob("*.py"):
        for top, *rest in imported(path):
            if top == "cvcompare" and rest:
                assert rest[0] in COMMON | MAY_IMPORT[name] | {name}, path
            assert name in LIBRARY_HOMES.get(top, {name}), path


def importers(*module):
    """The parts of the package that import this module, or something from it."""
    return {
        path.relative_to(ROOT).parts[1]
        for path in ROOT.glob("cvcompare/**/*.py")
        if any(tuple(parts[1 : 1 + len(module)]) == module for parts in imported(path))
    }


@pytest.mark.parametrize("module", ["vocabulary", "names", "kinds"])
def test_only_the_plan_knows_what_words_mean(module):
    assert importers("plan", module) == {"plan"}


def test_pairing_sees_only_the_finished_plan():
    used = {
        parts[2] for path in ROOT.glob("cvcompare/pair/*.py") for parts in imported(path) if "plan" in parts
    }
    assert used == {"plans"}


def test_the_statistics_know_nothing_of_the_options():
    assert "stats" not in importers("options") != set()
