"""The flags, in the groups that --help shows. Their defaults and checks are in `validation`."""

from collections.abc import Sequence
from typing import Any

import click

from cvcompare.render.formats import FORMATS


class Flag(click.Option):
    section = ""


def _only_one(_context: click.Context, flag: click.Parameter, values: tuple[Any, ...]) -> Any:
    if len(values) > 1:
        raise click.UsageError(
            f"{flag.opts[-1]} is given {len(values)} times, and takes one value. Keep one."
        )
    return values[0] if values else None


def _flag(names: str, metavar: str | None, text: str, **more: Any) -> Flag:
    if metavar is None and "type" not in more:
        return Flag(names.split(), help=text, is_flag=True)
    # click would keep the last of several values, and drop the others in silence.
    once: dict[str, Any] = {} if more.get("multiple") else {"multiple": True, "callback": _only_one}
    return Flag(names.split(), metavar=metavar, help=text, **(once | more))


def _section(title: str, *flags: Flag) -> Sequence[Flag]:
    for flag in flags:
        flag.section = title
    return flags


def _sizes(context: click.Context, flag: click.Parameter, texts: tuple[str, ...]) -> list[int] | None:
    text = _only_one(context, flag, texts)
    try:
        return None if text is None else [int(size) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter("give whole numbers with commas between, as in 250,1000.") from None


PATH = click.Path(allow_dash=True, readable=False)

CHOOSING = _section(
    "Models and metric",
    _flag("-a --baseline", "NAME", "The model to beat: its name, or a unique part of it."),
    _flag("-b --candidate", "NAME", "A model to compare with it. Repeats.", multiple=True),
)
METRIC = _section(
    "Models and metric",
    _flag(
        "--metric",
        "NAME",
        "A metric to pick or compute, such as rmse, or FILE.py:FUNCTION. Repeats.",
        multiple=True,
    ),
    _flag(
        "--better", None, "The direction, whatever the name implies.", type=click.Choice(["lower", "higher"])
    ),
    _flag("--weight", "COL", "Weight each line by this column."),
    _flag("--units", "TEXT", "Shown with the figures."),
)
BY = _section(
    "Where it wins",
    _flag("--by", "COL", "Also compare within each value of this column. Repeats.", multiple=True),
)
WORST = _section(
    "Where it wins", _flag("--worst", "N", "List the rows where the candidate loses most.", type=int)
)
READING = _section(
    "Reading and pairing",
    _flag("--explain", None, "Show how each input is read, and compare nothing."),
    _flag("--no-input", None, "Never ask a question, even on a terminal."),
    _flag("--role", "COL=ROLE", "Set a column's role, such as age=unused. Repeats.", multiple=True),
    _flag("--column", "COL", "The column of values. Repeats.", multiple=True),
    _flag("--id", "COL", "The column to pair on. Repeats.", multiple=True),
    _flag("--model-column", "COL", "The column that names each line's model."),
    _flag("--where", "COL=VALUE", "Keep matching lines only. Repeats.", multiple=True),
    _flag(
        "--decimal",
        None,
        "The decimal mark, where 1,234 could be read two ways.",
        type=click.Choice([".", ","]),
    ),
    _flag("--by-position", None, "Pair by line order, whatever ids there are."),
    _flag("--drop-incomplete", None, "Compare only what every model has a value for."),
)
SPLITS = _section(
    "How the splits were made (one of these gives a test)",
    _flag("--folds", "K", "K-fold cross-validation, perhaps repeated.", type=int),
    _flag("--test-fraction", "F", "Random hold-outs of this share of the rows.", type=float),
    _flag("--runs", None, "Training runs on one test set."),
    _flag("--independent", None, "Separate data sets. With --by, it may join the others."),
)
PREDICTIONS = _section(
    "Predictions",
    _flag("--truth", "FILE", "The true values, if the files lack them.", type=PATH),
    _flag("--target", "COL", "The column of true values. Repeats.", multiple=True),
    _flag("--positive", "LABEL", "The positive class, if it is not 1 or true."),
    _flag("--threshold", "T", "Call the positive class above this. [default: 0.5]", type=float),
    _flag("--clip", "EPS", "The least probability in log loss. [default: 1e-15]", type=float),
)
DEPENDENCE = _section(
    "Rows that go together",
    _flag("--group", "COL", "Rows that share this column go together. Repeats.", multiple=True),
    _flag("--blocks", "N", "For time series: N consecutive blocks.", type=int),
    _flag("--independent", None, "Do not check for groups and times that no flag names."),
)
PUBLIC_SIZE = _section(
    "Leaderboard", _flag("--public-size", "M", "The number of public rows, if they are hidden.", type=int)
)
LEADERBOARD = _section(
    "Leaderboard",
    _flag("--public-ids", "FILE", "The public rows: one id a line, or a Usage table.", type=PATH),
    *PUBLIC_SIZE,
    _flag("--public-scores", "A B", "The two leaderboard scores, baseline first.", nargs=2),
)
_SEED = ("--seed", "N", "The same seed gives the same output. [default: 0]")
BOOTSTRAP = _section(
    "Bootstrap",
    _flag("--draws", "N", "Draws, for a metric that needs them. [default: 400]", type=int),
    _flag(*_SEED, type=int),
)
DRAWS = _section(
    "Public samples",
    _flag("--sizes", "M,M,...", "Public sizes. [default: 250,1000,4000,16000]", callback=_sizes),
    _flag("--draws", "N", "Samples of each size. [default: 2000; demo: 300]", type=int),
    _flag(*_SEED, type=int),
)
GAIN = _section(
    "Public samples", _flag("--gain", "X", "Plan for this gain, and not for the one seen.", type=float)
)
LEVEL = _section("Deciding", _flag("--level", "L", "The confidence level. [default: 0.95]", type=float))
DECIDING = _section(
    "Deciding",
    *LEVEL,
    _flag(
        "--margin",
        "X",
        "The largest difference that does not matter: 0.01, 1% or METRIC=X. Repeats.",
        multiple=True,
    ),
    _flag(
        "--require",
        "GATE",
        "Exit with 1 unless better, not-worse or consistent holds. Also METRIC=GATE. Repeats.",
        multiple=True,
    ),
)
OUTPUT = _section(
    "Output",
    _flag("--format", None, "[default: table]", type=click.Choice(list(FORMATS))),
    _flag("--get", "KEY", "Print one bare value, such as test.p. Repeats.", multiple=True),
    _flag("--plot", "FILE", "Save a figure as .png, .svg or .pdf.", type=PATH),
    _flag("--color", None, "[default: auto]", type=click.Choice(["auto", "always", "never"])),
)
WRITE = _section("Output", _flag("--write", "DIR", "Also save one competition's files, to try.", type=PATH))
