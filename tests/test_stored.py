"""The rule files of every release still mean what they did. Each opens with the flags that it stands for."""

import re
import shlex

import pytest

import cvcompare
from cvcompare.cli.commands import cli
from cvcompare.config import configured
from cvcompare.options import make_options, options_of
from tests.support import ROOT, SAMPLES

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.toml")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_stored_rule_means_its_flags(path):
    _, _, command, *flags = shlex.split(" ".join(re.findall(r"(?m)^#(.*)", path.read_text("utf-8"))))
    flags = [flag.replace("HERE", str(path.parent)) for flag in flags]
    typed = cli.commands[command].make_context(command, flags).params
    expected = make_options(command, {key: typed.get(key) for key in options_of(command)})
    with configured(command, {"config": path}) as options:
        assert vars(options) == vars(expected) | {"config": path, "given": expected.given | {"config"}}


@pytest.mark.parametrize(
    ("candidate", "failures"), [("new", {("auc", "BR"), ("logloss", "BR")}), ("fixed", set())]
)
def test_the_first_stored_gate_decides_as_it_did(candidate, failures):
    files = (SAMPLES / f"production/{name}.csv" for name in ("old", candidate))
    gate = cvcompare.compare_rows(*files, config=STORED / "0.3.0/gate.toml").gate
    assert {(part.metric, part.value) for part in gate.parts if not part.holds} == failures
