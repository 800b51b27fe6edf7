"""The docs show real output, and leave nothing out."""

import re
from dataclasses import is_dataclass

import pytest

from cvcompare import report
from cvcompare.analysis.cautions import CAUTIONS
from cvcompare.analysis.checks import CHECKS
from cvcompare.cli.commands import COMMANDS
from cvcompare.data import ColumnRole, InputReading
from cvcompare.findings import CODES
from cvcompare.metrics import COMPUTED
from tests.examples import GOLDEN, PAGES, examples, output_of
from tests.reference import REFERENCES, current
from tests.support import ROOT

ALL_PAGES = [*PAGES, ROOT / "CHANGELOG.md", ROOT / "sample_data/README.md"]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
EXAMPLES = {f"{page.stem}-{n}": each for page in PAGES + GOLDEN for n, each in enumerate(examples(page), 1)}


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_show_real_output(name):
    command, shown = EXAMPLES[name]
    assert output_of(command) == shown


def test_no_example_is_missed():
    assert sum(command.count("cvcompare") > 0 for page in PAGES for command, _ in examples(page)) >= len(
        re.findall(r"\$ cvcompare", MANUAL)
    )


def test_python_examples_run(monkeypatch, tmp_path):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL):
        exec(code, names)
    assert names["result"].comparisons


@pytest.mark.parametrize("name", REFERENCES)
def test_references_follow_the_code(name):
    assert (ROOT / "docs" / name).read_text("utf-8") == current(name), "Run `make docs`."


def test_every_flag_is_documented():
    flags = {
        flag for command in COMMANDS for param in command.params for flag in param.opts if flag[0] == "-"
    }
    page = (ROOT / "docs/flags.md").read_text("utf-8")
    assert {
        flag for flag in flags if not re.search(rf"^\| `(-\w, )?{flag}[`, ]", page, re.MULTILINE)
    } == set()


def uneven_tables(text):
    """The first row of each Markdown table whose rows differ in width. A bar in code splits a cell too."""
    prose = re.sub(r"^ *```.*?^ *```", "", text, flags=re.MULTILINE | re.DOTALL)
    tables = [table.splitlines() for table in re.findall(r"(?:^ *\|.*\n?)+", prose, re.MULTILINE)]
    return [rows[0] for rows in tables if len({len(re.findall(r"(?<!\\)\|", row)) for row in rows}) > 1]


def test_an_uneven_table_is_found():
    even = "| a | b |\n|---|---|\n| `x\\|y` | 2 |\n"
    assert uneven_tables(even) == []
    assert uneven_tables(even + "| 1 | 2 | 3 |\n") == ["| a | b |"]


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_tables_have_rows_of_one_width(page):
    assert uneven_tables(page.read_text("utf-8")) == []


def test_every_json_key_and_caution_is_documented():
    kinds = [
        kind for kind in vars(report).values() if is_dataclass(kind) and kind.__module__ == report.__name__
    ]
    kinds = [
        kind
        for kind in kinds
        if kind not in (report.Histogram, report.Doubt, report.SamplingError, report.Report)
    ]
    names = {name for kind in kinds for name in report.public_fields(kind)} | {
        *CAUTIONS,
        *CODES,
        "hard-labels",
        "refused",
        *CHECKS,
    }
    names |= {*report.public_fields(InputReading), *report.public_fields(ColumnRole)}
    page = (ROOT / "docs/scripting.md").read_text("utf-8")
    assert {name for name in names if f"`{name}`" not in page} == set()


def test_every_computed_metric_is_documented():
    page = (ROOT / "docs/statistics.md").read_text("utf-8")
    assert {name for name in COMPUTED if not re.search(rf"`{name}[`@]", page)} == set()


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_to_headings_lead_somewhere(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text("utf-8"))
    assert [link for link in links if link[1] not in anchors(page.parent / (link[0] or page.name))] == []
