"""Keeps the keywords of the public functions in step with `Options`. `make docs` runs it."""

import re

from cvcompare.options import Options, options_of
from tests.support import ROOT

API = ROOT / "cvcompare/api.py"
FUNCTIONS = {
    "compare_splits": "splits",
    "compare_rows": "rows",
    "power": "power",
    "track": "track",
    "demo": "demo",
}


def annotation_for(keyword):
    """What a caller may pass for a new option. Narrow it by hand in api.py, and it is kept."""
    kept = Options.__annotations__[keyword]
    for plain in (bool, int, float, str):
        if kept in (plain, plain | None):
            return f"{plain.__name__} | None"
    return "Names | None" if kept == tuple[str, ...] else "object"


def with_keywords(source):
    """The source of api.py, with a line for each option of each function."""
    known = dict(re.findall(r"^    (\w+): (.*) = None,$", source, re.MULTILINE))
    for function, command in FUNCTIONS.items():
        lines = "".join(
            f"    {key}: {known.get(key) or annotation_for(key)} = None,\n" for key in options_of(command)
        )
        source = re.sub(rf"(def {function}\(\n(?:.*\n)??    \*.*\n)(?:    .*\n)*", rf"\g<1>{lines}", source)
    return source


if __name__ == "__main__":
    API.write_text(with_keywords(API.read_text("utf-8")), "utf-8")
