"""Data moves left to right, and nothing imports from its right."""

import ast

import pytest

from tests.support import ROOT

COMMON = {"text", "errors", "arrays", "parallel", "progress", "options", "sources", "writing"}
COMMON |= {"keywords", "validation", "lazy", "names"}
MAY_IMPORT = {
    **{name: set() for name in COMMON},
    "metrics": set(),
    "data": {"metrics"},
    "read": {"metrics", "data"},
    "report": {"data"},
    "stats": {"metrics", "data", "report"},
    "study": {"metrics", "data", "report", "stats"},
    "render": {"data", "report"},
    "result": {"report", "render"},
    "api": {"read", "study", "result"},
    "cli": {"render"},
    "__init__": {"api", "result"},
    "__main__": {"cli"},
}
LIBRARY_HOMES = {
    "pandas": {"read", "result"},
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


def test_the_reader_has_layers_too():
    order = ["options", "panel", "vocabulary", "cells", "files", "layout", "pair"]
    for place, layer in enumerate(order[3:], 3):
        for path in (ROOT / "cvcompare/read" / layer).glob("*.py"):
            used = {parts[2] for parts in imported(path) if parts[:2] == ["cvcompare", "read"]}
            assert used <= set(order[: place + 1]), path
