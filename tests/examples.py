"""The `$ cvcompare` examples of the docs and the golden files. `make docs` rewrites their output."""

import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tests.support import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GOLDEN = sorted(ROOT.glob("tests/golden/*.md"))
PICTURED = "cvcompare splits sample_data/reversal/a.csv sample_data/reversal/b.csv"
_EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)


def output_of(command):
    """What a user sees at 80 columns, in a folder that holds `sample_data`."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {"PATH": path, "COLUMNS": "80", "LANG": "C.UTF-8"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sample_data").symlink_to(SAMPLES)
        line = ["bash", "-c", f"exec 2>&1; {command}"]
        return subprocess.run(
            line, cwd=folder, env=env, input="", capture_output=True, encoding="utf-8"
        ).stdout


def examples(page):
    return _EXAMPLE.findall(page.read_text("utf-8"))


def picture():
    console = Console(record=True, width=80, file=io.StringIO())
    console.print(Text.from_ansi(f"$ {PICTURED}\n{output_of(f'{PICTURED} --color always').rstrip()}"))
    drawing = console.export_svg(title="", unique_id="report").replace(
        "<svg ", '<svg xml:space="preserve" ', 1
    )
    # The picture must not fetch a font.
    return re.sub(r"\s*@font-face \{.*?\}", "", drawing, flags=re.DOTALL).replace("Fira Code, ", "")


def main(names):
    """Rewrite the named pages. With none, rewrite them all, and the picture."""
    for page in [Path(name) for name in names] or PAGES + GOLDEN:
        text = _EXAMPLE.sub(lambda found: f"$ {found[1]}\n{output_of(found[1])}", page.read_text("utf-8"))
        page.write_text(text, "utf-8")
    if not names:
        (ROOT / "docs/report.svg").write_text(picture(), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
