"""The jobs of docs/gate.md, run as their hosts would run them, with stand-ins for `pip` and `gh`."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

import cvcompare
from tests.support import ROOT, SAMPLES

PAGE = (ROOT / "docs/gate.md").read_text("utf-8")
GITHUB, GITLAB = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def checkout(write):
    """Lays out a repository with this candidate, or with none."""

    def checkout(candidate):
        for name in ("old.csv", "gate.toml"):
            shutil.copy(SAMPLES / "production" / name, name)
        if candidate:
            shutil.copy(SAMPLES / f"production/{candidate}.csv", "new.csv")
        os.chmod(write("bin/pip", "#!/bin/sh\n"), 0o755)
        os.chmod(write("bin/gh", '#!/bin/sh\n[ -z "$FORK" ] && cp "$5" "comment-$3.md"\n'), 0o755)

    return checkout


def bash(script, **env):
    path = os.pathsep.join([os.path.abspath("bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        ["bash", "-e", "-c", script], env={"PATH": path, **env}, capture_output=True
    ).returncode


def github_job(**env):
    """The status of the first step that fails. After it, only a step with a condition runs."""
    status = 0
    for step in GITHUB.split("\n      - ")[1:]:
        script = re.search(r"run: (?:\|\n((?s:.*))|(.*))", step)
        if script and (not status or "!cancelled()" in step):
            own = bash(textwrap.dedent(script[1] or script[2]), PR="7", GITHUB_STEP_SUMMARY="summary", **env)
            status = status or own
    return status


@pytest.mark.parametrize(
    ("candidate", "fork", "status", "words"),
    [("fixed", "", 0, "Gate passed"), ("fixed", "yes", 0, "Gate passed"), ("new", "", 1, "Gate failed")],
)
def test_on_github_only_the_gate_decides_the_job(checkout, candidate, fork, status, words):
    checkout(candidate)
    assert github_job(FORK=fork) == status
    assert words in Path("summary").read_text("utf-8")
    assert Path("comment-7.md").exists() is not bool(fork)


def test_on_github_a_refusal_fails_the_job_and_posts_nothing(checkout):
    checkout(None)
    assert (github_job(), Path("comment-7.md").exists()) == (2, False)


@pytest.mark.parametrize(("candidate", "status", "failures"), [("fixed", 0, "0"), ("new", 1, "2")])
def test_on_gitlab_the_artifacts_are_there_either_way(checkout, candidate, status, failures):
    checkout(candidate)
    script = GITLAB.partition("script:")[2].partition("artifacts:")[0]
    assert bash("\n".join(re.findall(r"(?m)^    - (.*)", script))) == status
    assert ElementTree.parse(re.search(r"junit: (.*)", GITLAB)[1]).getroot().get("failures") == failures
    assert Path(re.search(r"paths: \[(.*)\]", GITLAB)[1]).exists()


def test_the_pytest_example_fails_only_with_the_gate(checkout):
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    checkout("fixed")
    names["test_the_new_model_may_ship"]()
    checkout("new")
    with pytest.raises(cvcompare.GateFailed, match=r"country\s+BR"):
        names["test_the_new_model_may_ship"]()
