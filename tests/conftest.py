import json
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from cvcompare.cli import run

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.out)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content, encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return name

    return write


@pytest.fixture
def command(write, capsys, monkeypatch):
    """Runs the command in this process, at 80 columns."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("LC_ALL", raising=False)

    def command(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return command
