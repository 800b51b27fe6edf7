"""Reports as files, `Result.check`, and the limits of a comment."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

import cvcompare
from tests.support import SAMPLES, losses, refused

OLD, NEW, FIXED = (SAMPLES / f"production/{name}.csv" for name in ("old", "new", "fixed"))
FAILING = ["rows", OLD, NEW, "--metric", "auc", "--by", "country", "--require", "better"]
FORMATS = {"r.txt": "table", "r.md": "markdown", "r.JSON": "json", "r.csv": "csv", "r.tex": "latex"}


def outputs(*names):
    return [part for name in names for part in ("--output", name)]


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def test_one_run_writes_every_format_when_the_gate_fails_too(command):
    done = command(*FAILING, *outputs(*FORMATS))
    assert done == command(*FAILING) and done.status == 1
    assert files() == {
        name: command(*FAILING, "--format", form).out.encode() for name, form in FORMATS.items()
    }


def test_python_saves_the_same_files(command):
    result = cvcompare.compare_rows(OLD, NEW, metric="auc", by="country", require="better", output="a.md")
    result.save(Path("b.md"))
    assert set(files().values()) == {command(*FAILING, "--format", "markdown").out.encode()}


def test_a_page_is_whole_and_needs_no_network(write):
    names = np.array([f"<script src=//x/{n}>" for n in range(40)])[np.arange(1600) % 40]
    losses(*np.random.default_rng(0).random((2, 1600)), {"shop": names}, by="shop").save("r.html")
    page = Path("r.html").read_text("utf-8")
    assert page.startswith("<!DOCTYPE html>") and 'charset="utf-8"' in page
    assert page.count('style="text-align:left">&lt;script') == 40
    assert not re.search(r"<script|<link|src=\"(?!data:)|url\(|@import", page)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (outputs("r.docx"), ".md"),
        (outputs("a.csv"), "one of the inputs"),
        (outputs("link.csv"), "one of the inputs"),
        (["--config", "rule.txt", *outputs("rule.txt")], "one of the inputs"),
        (["--explain", "--where", "nosuch=1", *outputs("a.csv")], "one of the inputs"),
        (outputs("nowhere/r.md"), "no folder nowhere"),
        (outputs("folder.md"), "not a plain file"),
        (outputs("pipe.md"), "not a plain file"),
        (outputs("loop.md"), "cannot be written"),
        (["--metric", "nosuch"], "nosuch"),
        (["--get", "nosuch"], "nosuch"),
    ],
)
def test_a_refusal_changes_no_file(command, write, more, words):
    write("a.csv", OLD.read_bytes()), write("earlier.md", "earlier"), write("rule.txt", "level = 0.9")
    (
        os.symlink("a.csv", "link.csv"),
        os.symlink("gone/r.md", "loop.md"),
        os.mkdir("folder.md"),
        os.mkfifo("pipe.md"),
    )
    before = files()
    done = command("rows", "a.csv", NEW, "--metric", "auc", *outputs("earlier.md", "fresh.json"), *more)
    assert (done.status, done.out, files()) == (2, "", before)
    assert words in done.err


def test_an_input_is_safe_from_another_folder(write, monkeypatch):
    result = cvcompare.compare_rows(write("data/a.csv", OLD.read_bytes()), NEW, metric="auc")
    monkeypatch.chdir("data")
    with refused("one of the inputs"):
        result.save("a.csv")


def test_a_private_report_stays_private(command, write):
    os.chmod(write("r.md", "earlier"), 0o600)
    command(*FAILING, *outputs("r.md"))
    assert (os.stat("r.md").st_mode & 0o777, "Gate failed" in Path("r.md").read_text("utf-8")) == (
        0o600,
        True,
    )


def test_check_returns_the_result_or_raises_its_report():
    passed, failed = (
        cvcompare.compare_rows(OLD, new, metric="auc", by="country", require="better") for new in (FIXED, NEW)
    )
    assert passed.check() is passed
    with pytest.raises(AssertionError) as failure:
        failed.check()
    assert (type(failure.value), str(failure.value)) == (cvcompare.GateFailed, str(failed))
    with refused("no gate"):
        cvcompare.compare_rows(OLD, NEW, metric="auc").check()


def shops(count, name="store{}", models=2, rows=30):
    values = np.random.default_rng(0).random((models, count * rows))
    by = {"shop": np.array([name.format(n) for n in range(count)]).repeat(rows)}
    scores = {f"m{n}": each for n, each in enumerate(values)}
    return cvcompare.compare_rows(scores, metric="mae", baseline="m0", by=by, require="not-worse")


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param((1200,), id="one long table"),
        pytest.param((40, "store{}", 60), id="many tables"),
        pytest.param((4, "{}" + "é@a" * 9000), id="huge names"),
    ],
)
def test_markdown_fits_a_comment_and_says_what_it_cut(arguments):
    text = shops(*arguments).to_markdown()
    assert 10_000 < len(text.encode()) <= 65_536
    assert "Gate failed" in text and text.endswith("</details>\n")
    assert "Not shown, to fit a comment" in text or " ..." in text


def test_markdown_that_fits_is_not_cut():
    text = shops(100).to_markdown()
    assert all(f"| store{n} |" in text for n in range(100)) and "to fit a comment" not in text


@pytest.mark.parametrize("name", ["GH-26{}", "gh-{}", "@octocat{}", "#{}", "org/repo#{}"])
def test_no_name_is_a_mention_or_a_reference(name):
    text = shops(2, name).to_markdown().replace("\\", "")
    assert name.format(1) not in text
    assert name.format(1) in text.replace("&#8288;", "")
