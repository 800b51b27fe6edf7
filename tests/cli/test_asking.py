"""The menu, in a real pseudo-terminal."""

import os
import shlex
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")

# It takes two answers: which column names the models, and which way is better.
TABLE = "fold,the arch,points\n1,it's a,4.5\n2,it's a,5.5\n1,b,3.5\n2,b,4.25\n"


def on_a_terminal(arguments, typed):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": "1", "COLUMNS": "200"}
    command = [sys.executable, "-m", "cvcompare", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        try:
            while part := os.read(ours, 4096):
                shown += part
        except OSError:  # Linux ends a terminal's output so.
            pass
    os.close(ours)
    return process.returncode, shown.decode()


def test_the_answers_give_the_report_and_a_command_that_gives_it_again(write, command):
    status, shown = on_a_terminal(["splits", write("t.csv", TABLE)], "1\n9\nx\n1\n")
    assert status == 0
    assert "the arch  it's a, it's a, b, b" in shown
    assert "b is ahead" in shown
    again = shlex.split(shown.strip().splitlines()[-1])
    assert again == ["cvcompare", "splits", "t.csv", "--model-column", "the arch", "--better", "lower"]
    assert command(*again[1:]).out.startswith("b is ahead")


@pytest.mark.parametrize("typed", ["\n", "\x04"], ids=["Enter", "end of input"])
def test_an_empty_answer_stops(write, typed):
    status, shown = on_a_terminal(["splits", write("t.csv", TABLE)], typed)
    assert (status, "Choose 1" in shown, "Next time" in shown) == (2, True, False)


@pytest.mark.parametrize("flags", ["--no-input", "--format table", "--get n", "--folds 2 --require better"])
def test_a_script_is_never_asked(write, flags):
    status, shown = on_a_terminal(["splits", write("t.csv", TABLE), *flags.split()], "1\n1\n")
    assert (status, "Choose 1" in shown, "--model-column 'the arch'" in shown) == (2, False, True)


def test_the_json_has_every_choice_and_the_message_six(write, command):
    names = [f"m{number}" for number in range(9)]
    file = write("t.csv", ",".join(names) + "\n" + ",".join(["0.5"] * 9) + "\n" + ",".join(["0.25"] * 9))
    arguments = ["rows", file, "--metric", "mae"]
    choices = command(*arguments, "--explain", "--format", "json").report["choices"]
    assert {each["flags"][1] for each in choices} >= set(names)
    assert command(*arguments).err.count("  (") == 6
    assert command(*arguments, "--target", "m0", "--explain", "--format", "json").report["choices"] == []
