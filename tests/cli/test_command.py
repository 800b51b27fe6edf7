"""The command in scripts and terminals."""

import csv
import io
import os
import pty
import re
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import cvcompare
from cvcompare.render import plots
from cvcompare.render.formats import FORMATS
from tests.support import SAMPLES, A, per_split, story

ROWS = [SAMPLES / "losses/old.csv", SAMPLES / "losses/new.csv"]
PUBLIC = ["--public-ids", SAMPLES / "losses/public_ids.txt"]
REPORTS = {
    "splits": ["splits", *story("reversal"), "--folds", 5],
    "rows": ["rows", *ROWS, *PUBLIC],
    "auc": [
        "rows",
        *(SAMPLES / f"contest/{n}.csv" for n in ("old", "new")),
        "--truth",
        SAMPLES / "contest/train.csv",
        "--metric",
        "auc",
    ],
    "ranking": ["splits", SAMPLES / "grid_search.csv", "--folds", 5],
    "power": ["power", *ROWS, "--sizes", "100,1000000"],
    "demo": ["demo", "--sizes", 100, "--draws", 20],
}


def process(*arguments, env=None, **more):
    line = [sys.executable, "-m", "cvcompare", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL} | more
    return subprocess.Popen(line, env={"TERM": "xterm", "LANG": "C.UTF-8"} | (env or {}), **streams)


EXITS = {
    "better holds": ("consistent", False, "--folds 6 --require better", 0),
    "better fails": ("reversal", False, "--folds 5 --require better", 1),
    "unclear is not not-worse": ("reversal", False, "--folds 5 --require not-worse", 1),
    "worse": ("consistent", True, "--folds 6 --require not-worse", 1),
    "worse within the margin": ("consistent", True, "--folds 6 --require not-worse --margin 0.2", 0),
    "worse within a share": ("consistent", True, "--folds 6 --require not-worse --margin 5%", 0),
    "worse past a share": ("consistent", True, "--folds 6 --require not-worse --margin 1%", 1),
    "margin by metric": ("consistent", True, "--folds 6 --require mse=not-worse --margin mse=0.2", 0),
    "one of two gates fails": (
        "consistent",
        False,
        "--folds 6 --margin 0.2 --require better --require not-worse",
        1,
    ),
    "consistent holds": ("consistent", False, "--require consistent", 0),
    "consistent fails": ("consistent", True, "--require consistent", 1),
    "gate with no design": ("consistent", False, "--require better", 2),
    "gate on another metric": ("consistent", False, "--folds 6 --require auc=better", 2),
    "level in percent": ("consistent", False, "--level 95", 2),
    "margin is no number": ("consistent", False, "--margin nan", 2),
    "margin twice": ("consistent", False, "--margin 0.1 --margin 0.2", 2),
    "unknown key": ("consistent", False, "--get gian", 2),
    "unknown flag": ("consistent", False, "--no-such-flag", 2),
    "explain what is refused": ("consistent", False, "--explain --column nothing", 0),
}


@pytest.mark.parametrize("case", EXITS)
def test_exit_codes(command, case):
    name, swap, flags, status = EXITS[case]
    done = command("splits", *story(name)[:: -1 if swap else 1], *flags.split())
    assert (done.status, bool(done.out), bool(done.err)) == (status, status != 2, status == 2)


TWICE = {"--folds": 5, "--level": 0.9, "--baseline": "a", "--format": "csv", "--weight": "split"}


@pytest.mark.parametrize("flag", TWICE)
def test_a_flag_of_one_value_is_refused_twice(command, flag):
    done = command("splits", *story("reversal"), *[flag, TWICE[flag]] * 2)
    assert done.status == 2 and f"{flag} is given 2 times" in done.err


def test_a_plan_as_csv_still_says_why_it_would_be_refused(command):
    done = command("splits", *story("reversal"), "--column", "nothing", "--explain", "--format", "csv")
    assert done.status == 0 and "Caution (refused): --column" in done.err


def test_a_bug_exits_with_70(command, monkeypatch):
    monkeypatch.setattr("cvcompare.api.report_on_models", None)
    done = command(*REPORTS["splits"])
    assert (done.status, done.out) == (70, "") and "bug in cvcompare" in done.err


def test_bare_values(command):
    done = command(
        "splits", *story("reversal"), *["--get", "wins.baseline", "--get", "test.p", "--get", "models.1.name"]
    )
    assert done.out == "4\tnull\tb\n" and "overlapping-splits" in done.err
    assert len(command(*REPORTS["ranking"], "--get", "candidate").out.splitlines()) == 5
    assert command(*REPORTS["ranking"], "--get", "metric.better").out == "higher\n"


def test_bare_values_and_csv_cover_each_metric_and_segment(command):
    arguments = [*REPORTS["auc"], "--metric", "brier", "--by", "target"]
    assert command(*arguments, "--get", "metric.name", "--get", "n").out == "auc\t2000\nbrier\t2000\n"
    lines = csv.DictReader(io.StringIO(command(*arguments, "--format", "csv").out))
    assert sorted((line["metric.name"], line["value"]) for line in lines) == [
        (metric, value) for metric in ("auc", "brier") for value in ("", "0", "1")
    ]


@pytest.mark.parametrize("report", REPORTS)
def test_every_format_has_the_cautions(command, report):
    texts = {form: command(*REPORTS[report], "--format", form) for form in FORMATS}
    data, lines = texts["json"].report, list(csv.DictReader(io.StringIO(texts["csv"].out)))
    assert len(lines) == len(data["power"]["sizes"] if data["power"] else data["comparisons"])
    assert lines[0]["cautions"].split() == [caution["code"] for caution in data["cautions"]]
    for caution in data["cautions"]:
        assert caution["message"] in " ".join(texts["table"].out.split())
        assert caution["message"] in texts["markdown"].out.replace("\\", "")


@pytest.mark.parametrize("report", REPORTS)
@pytest.mark.parametrize("width", [40, 57, 80])
def test_narrow_terminals_cut_no_figure(command, monkeypatch, report, width):
    def figures(columns):
        monkeypatch.setenv("COLUMNS", str(columns))
        text = command(*REPORTS[report]).out
        assert max(map(len, text.splitlines())) <= columns
        return set(re.findall(r"[-+]?\d[\d,]*\.\d+(?:e-\d+)?", text))

    narrow, wide = figures(width), figures(100)
    # A ranking may leave out its differences, which the scores and the intervals imply.
    gains = command(*REPORTS[report], "--get", "gain").out.split() if report == "ranking" else []
    assert narrow <= wide and wide - narrow <= {f"{float(gain):+.4f}" for gain in gains}


def test_a_long_ranking_shows_its_top(command, write):
    lines = "".join(f"m{n},{n % 7 + 1},{n % 5 + 1},{n % 3 + 1}\n" for n in range(300))
    arguments = [
        "splits",
        write("t.csv", "model,fold1,fold2,fold3\n" + lines),
        "--metric",
        "mse",
        "--folds",
        3,
    ]
    assert len(command(*arguments).out.splitlines()) < 60
    assert command(*arguments, "--format", "markdown").out.count("| m") >= 300


NAMES = ["xgb[depth=3]", "m[/x]", "a\x1b[31m", "=1+1", "@b", "a|z", "<b>x", "$x^$", "www.a.com"]


def test_names_stay_text(command, write):
    lines = "".join(f"{name},{fold},{fold * (n + 1)}\n" for n, name in enumerate(NAMES) for fold in (1, 2))
    arguments = ["splits", write("t.csv", "model,fold,mse\n" + lines)]
    assert [model["name"] for model in command(*arguments, "--format", "json").report["models"]] == NAMES
    shown = command(*arguments).out
    assert all(name.replace("\x1b", "\\x1b") in shown for name in NAMES)
    assert not re.search(r"(^|,)[=@]|\x1b", command(*arguments, "--format", "csv").out, re.MULTILINE)
    markdown = re.sub("</?(details|summary|sub)>", "", command(*arguments, "--format", "markdown").out)
    assert not re.search(r"a\|z|(?<!\\)[<$]|@b|www\.|\x1b", markdown)
    assert "&lt;b&gt;x" in cvcompare.compare_splits("t.csv")._repr_html_()
    assert command(*arguments, "--plot", "names.svg").status == 0


@pytest.mark.parametrize(
    ("report", "ending", "start"),
    [
        ("splits", "svg", b"<?xml"),
        ("rows", "png", b"\x89PNG"),
        ("auc", "pdf", b"%PDF"),
        ("ranking", "PNG", b"\x89PNG"),
        ("power", "svg", b"<?xml"),
    ],
    ids=["splits", "rows", "auc", "ranking", "power"],
)
def test_plots(command, report, ending, start):
    assert command(*REPORTS[report], "--plot", f"p.{ending}").status == 0
    assert [path.read_bytes()[: len(start)] for path in Path().iterdir()] == [start]


def test_a_plot_gives_the_units_and_the_sign():
    axes = cvcompare.compare_splits(*story("reversal"), units="points").plot().axes
    assert axes[1].get_xlabel() == "Gain in MSE (points)\npositive favours b"
    assert [bar.get_width() for bar in axes[2].patches] == pytest.approx([-0.1, -0.15, -0.2, -0.25, 1.2])


@pytest.mark.parametrize("plot", ["a.svg", "link.svg", "nowhere/p.svg", "p.gif"])
def test_a_plot_that_cannot_be_written_changes_nothing(command, write, plot):
    Path("link.svg").symlink_to(write("a.svg", per_split(A)))
    done = command("splits", "a.svg", story("reversal")[1], "--plot", plot)
    assert (done.status, done.out) == (2, "")
    assert {path.name: path.read_text() for path in Path().iterdir()} == dict.fromkeys(
        ["a.svg", "link.svg"], per_split(A)
    )


def test_without_matplotlib_the_error_says_how_to_get_it(command, monkeypatch):
    monkeypatch.setattr(plots, "find_spec", lambda name: None)
    assert '".[plot]"' in command(*REPORTS["splits"], "--plot", "p.png").err


def test_standard_input():
    with process("rows", "--get", "n", stdin=subprocess.PIPE) as child:
        assert child.communicate(b"id,old_loss,new_loss\n1,2,1\n2,3,1\n")[0] == b"2\n"


def on_a_terminal(*arguments, env=None):
    ours, theirs = pty.openpty()
    with process(*arguments, env=env, stdin=theirs, stdout=theirs, stderr=theirs) as child:
        os.close(theirs)
        seen = b""
        try:
            while more := os.read(ours, 4096):
                seen += more
        except OSError:  # How Linux says that the other end has closed.
            pass
    os.close(ours)
    return child.returncode, seen


def test_colour_follows_the_terminal_and_no_color():
    assert b"\x1b[36m" in on_a_terminal(*REPORTS["splits"])[1]
    assert b"\x1b[36m" not in on_a_terminal(*REPORTS["splits"], env={"NO_COLOR": "1"})[1]


def test_no_file_on_a_terminal_shows_usage():
    status, seen = on_a_terminal("splits")
    assert status == 2 and b"Examples:" in seen


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C"}], ids=["encoding", "locale"])
def test_ascii_locales(env):
    a, b = story("reversal")
    with process("splits", f"é={a}", b, env=env) as child:
        out, err = child.communicate()
    assert out.isascii() and b"###" in out and not err


def test_names_in_data_survive_an_ascii_locale():
    a, b = story("reversal")
    with process("splits", f"é={a}", b, "--get", "baseline", env={"PYTHONIOENCODING": "ascii"}) as child:
        assert child.communicate()[0].decode() == "é\n"


def test_a_closed_pipe_is_quiet_and_keeps_the_gates_code():
    with process(*REPORTS["splits"], "--require", "better") as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 1)


def test_progress_shows_and_ctrl_c_is_quiet():
    ours, theirs = pty.openpty()
    # Run as a background job, the tests would hand down an ignored SIGINT.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with process("rows", stdin=subprocess.PIPE, stderr=theirs, preexec_fn=heed) as child:
        seen = b""
        while b"Receiving standard input" not in seen:
            seen += os.read(ours, 4096)
        child.send_signal(signal.SIGINT)
        assert (child.stdout.read(), child.wait()) == (b"", 130)
    os.close(ours)
    os.close(theirs)


def test_a_bootstrap_shows_progress(write):
    write("slow.py", "import time\ndef slow(y, p):\n    time.sleep(0.01)\n    return abs(y - p).mean()\n")
    flags = ["--metric", "slow.py:slow", "--better", "lower", "--draws", 60]
    status, seen = on_a_terminal(*REPORTS["auc"][:-2], *flags)
    assert status == 0 and b"Resampling" in seen


def test_shell_completion():
    env = {"_CVCOMPARE_COMPLETE": "bash_complete", "COMP_WORDS": "cvcompare splits --fol", "COMP_CWORD": "2"}
    with process(env=env) as child:
        assert child.communicate()[0] == b"plain,--folds\n"


@pytest.mark.parametrize("arguments", [["--version"], ["--help"], ["rows", "--help"]], ids=" ".join)
def test_help_loads_no_heavy_library(arguments):
    with process(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}) as child:
        out, imports = child.communicate()
    assert b"cvcompare" in out and b"click" in imports and not re.search(rb"numpy|pandas|rich", imports)


def test_help_to_a_full_disk_is_no_bug():
    with open("/dev/full", "w") as full, process("--help", stdout=full) as child:
        assert b"Traceback" not in child.stderr.read() and child.wait() == 2


def test_a_key_with_a_huge_number_is_refused(command):
    outcome = command(*REPORTS["splits"], "--get", f"splits.{'9' * 5000}.id")
    assert outcome.status == 2 and "not a key" in outcome.err
