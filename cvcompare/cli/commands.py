"""The subcommands: flags in, one call to the API, text out."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

import cvcompare
from cvcompare.cli import flags
from cvcompare.cli.asking import Question, can_ask
from cvcompare.cli.process import PROCESS
from cvcompare.cli.streams import print_error, print_out, screen, showing_progress
from cvcompare.config import configured
from cvcompare.errors import InputError
from cvcompare.option_kinds import names_a_function
from cvcompare.options import OUTPUT, Options
from cvcompare.render.formats import FORMATS
from cvcompare.render.saving import save
lazy from cvcompare.api import run  # So that --help and a bad flag need no numpy.
lazy from cvcompare.render.formats.data import bare_values
lazy from cvcompare.render.plots import check_plot

GATE_FAILED = 1
_ABOUT_FILES = (
    " FILE is a path, or NAME=PATH to name the model. Several files under one NAME are that model's "
    "training runs. With - or no FILE, standard input is read. The first model is the baseline."
)
_ABOUT_LOG = (
    " LOG has a line for each submission, with its name, its local score (cv) and its leaderboard score "
    "(lb). Each FILE holds one submission's out-of-fold predictions or losses, and is named after it."
)


class Command(click.Command):
    """Its help opens with examples, and groups the flags."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for flag in self.get_params(ctx):
            if isinstance(flag, click.Option) and (record := flag.get_help_record(ctx)):
                sections.setdefault(getattr(flag, "section", OUTPUT).title, []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=22)


def _run_or_ask(command: str, no_input: bool = False, **keywords: Any) -> int:
    """A command that a script would run, with a gate, a rule file or data as its output, never asks."""
    is_for_a_script = no_input or any(keywords.get(key) for key in ("require", "config", "get", "format"))
    try:
        return _run(command, **keywords)
    except InputError as refusal:
        if refusal.choices and not is_for_a_script and can_ask(click.get_current_context().obj):
            raise Question(refusal) from refusal
        raise


def _run(
    command: str,
    format: str | None,
    get: tuple[str, ...],
    plot: str | None,
    color: str | None,
    **keywords: Any,
) -> int:
    files = keywords.pop("files", None)
    _check_usage(files, keywords, prints_two_ways=bool(get and format))
    if plot is not None:
        check_plot(Path(plot))
    with configured(command, keywords) as options, showing_progress():
        result = _result(options, files or ("-",))
        if get:
            text = bare_values(result.report, get)
        else:
            text = FORMATS[format or "table"](result.report, screen(color))
        if plot is not None:
            result.plot(plot)
        save(result.report, options.output)
    has_no_place_for_cautions = get or (result.report.explains and format == "csv")
    for caution in result.cautions if has_no_place_for_cautions else ():
        print_error(f"Caution ({caution.code}): {caution.message}")
    print_out(text)
    return 0 if result.gate is None or result.gate.holds else GATE_FAILED


def _check_usage(files: tuple[str, ...], keywords: dict[str, Any], *, prints_two_ways: bool) -> None:
    if prints_two_ways:
        raise click.UsageError("--get and --format cannot be used together.")
    if files == () and (sys.stdin is None or sys.stdin.isatty()):
        raise click.exceptions.NoArgsIsHelpError(click.get_current_context())
    if keywords.get("public_scores") and any(re.fullmatch(r"-?\d*\.\d+", file) for file in files):
        raise click.UsageError(
            "--public-scores takes two scores. For more submissions, use `cvcompare track`."
        )


def _result(options: Options, files: tuple[str, ...]) -> cvcompare.Result:
    if any(map(names_a_function, options.metric)):
        PROCESS.share_with_users_code()
    return run(options, files[1:], log=files[0]) if options.command == "track" else run(options, files)


def _command(name: str, summary: str, examples: str) -> Command:
    params = flags.flags_of(name)
    text = f"\b\nExamples:\n{examples}\n\n{summary}"
    if name != "demo":
        metavar = "LOG [FILE]..." if name == "track" else "[FILE]..."
        params = [click.Argument(["files"], nargs=-1, metavar=metavar, type=flags.PATH), *params]
        text += _ABOUT_LOG if name == "track" else _ABOUT_FILES
    return Command(name, callback=partial(_run_or_ask, name), params=params, help=text, short_help=summary)


COMMANDS = [
    _command(
        "splits",
        "Compare models by their score on each split or run.",
        "  cvcompare splits old.csv new.csv\n"
        "  cvcompare splits old.csv new.csv --folds 5 --require better\n"
        "  cvcompare splits cv_results.csv --folds 5\n"
        "  cvcompare splits benchmark.csv --by dataset --folds 5 --independent",
    ),
    _command(
        "rows",
        "Compare models by their prediction or loss on each row.",
        "  cvcompare rows old.csv new.csv --public-ids ids.txt\n"
        "  cvcompare rows old.csv new.csv --truth train.csv --metric auc\n"
        "  cvcompare rows old.csv new.csv --by country --require not-worse --margin 1%\n"
        "  cvcompare rows 'old=old_seed*.csv' 'new=new_seed*.csv'",
    ),
    _command(
        "power",
        "Find how many rows it takes to show a gain.",
        "  cvcompare power old.csv new.csv\n  cvcompare power old.csv new.csv --sizes 500,5000 --gain 0.002",
    ),
    _command(
        "track",
        "Find which of your submissions to trust.",
        "  cvcompare track log.csv --metric auc\n"
        "  cvcompare track log.csv oof/*.csv --truth train.csv --metric auc \\\n      --public-size 500",
    ),
    _command(
        "demo",
        "See why pairing works, on simulated competitions.",
        "  cvcompare demo\n  cvcompare demo --write try",
    ),
]

cli = click.Group(
    "cvcompare",
    COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"]},
    help="""\b
Examples:
  cvcompare splits old.csv new.csv --folds 5
  cvcompare rows old.csv new.csv --truth train.csv --metric auc
  cvcompare demo

Is the new model really better, or did the held-out data just fall its way?""",
    epilog="Exit codes: 0 for success, 1 if the gate of --require fails, 2 for bad input or usage, "
    "and 70 for a bug in cvcompare.",
)
click.version_option(cvcompare.__version__, message="cvcompare %(version)s")(cli)
