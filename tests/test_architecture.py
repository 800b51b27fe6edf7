"""Data moves left to right, and nothing imports from its right."""

import ast

import pytest

from tests.support import ROOT

COMMON = {"_util", "errors", "findings", "sources", "options", "option_kinds", "keywords"}
MAY_IMPORT = {
    **{name: set() for name in COMMON},
    "config": set(),
    "scikit_learn": set(),
    "metrics": set(),
    "data": {"metrics"},
    "read": {"metrics", "data"},
    "report": {"data", "stats"},
    "stats": set(),
    "analysis": {"metrics", "data", "report", "stats"},
    "render": {"data", "report"},
    "result": {"report", "render"},
    "api": {"metrics", "data", "read", "analysis", "report", "result", "config", "render", "scikit_learn"},
    "cli": {"api", "render", "config"},
    "__init__": {"api", "result"},
    "__main__": {"cli"},
}
LIBRARY_HOMES = {
    "pandas": {"read", "analysis", "result"},
    "pyarrow": {"read"},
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


STEPS = ["files", "opening", "units", "values", "pairing"]


@pytest.mark.parametrize("step", STEPS)
def test_no_step_of_the_reader_imports_a_later_one(step):
    for path in (ROOT / "cvcompare" / "read" / step).glob("*.py"):
        used = {parts[2] for parts in imported(path) if parts[:2] == ["cvcompare", "read"]}
        assert used.isdisjoint(STEPS[STEPS.index(step) + 1 :]), path


def test_the_statistics_know_nothing_of_the_options():
    assert "stats" not in importers("options") != set()
