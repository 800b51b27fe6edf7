"""The flags, in the groups that --help shows. Their defaults and checks are in `options`."""

from collections.abc import Sequence
from typing import Any

import click

from cvcompare.render.formats import FORMATS


class Flag(click.Option):
    section = ""


def _flag(names: str, metavar: str | None, text: str, **more: Any) -> Flag:
    is_switch = metavar is None and "type" not in more
    return Flag(names.split(), metavar=metavar, help=text, **({"is_flag": True} if is_switch else more))


def _section(title: str, *flags: Flag) -> Sequence[Flag]:
    for flag in flags:
        flag.section = title
    return flags


def _sizes(_context: click.Context, _flag: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(size) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter("give whole numbers with commas between, as in 250,1000.") from None


PATH = click.Path(allow_dash=True, readable=False)

MODELS = _section(
    "Models and metric",
    _flag("-a --baseline", "NAME", "The model to beat: its name, or a unique part of it."),
    _flag("-b --candidate", "NAME", "A model to compare with it. Repeats.", multiple=True),
    _flag("--metric", "NAME", "The measure to pick, name or compute, such as rmse."),
    _flag(
        "--better", None, "The direction, whatever the name implies.", type=click.Choice(["lower", "higher"])
    ),
    _flag("--units", "TEXT", "Shown with the figures."),
)
READING = _section(
    "Reading and pairing",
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
    _flag("--independent", None, "Separate data sets."),
)
PREDICTIONS = _section(
    "Predictions",
    _flag("--truth", "FILE", "The true values, if the files lack them.", type=PATH),
    _flag("--target", "COL", "The column of true values."),
    _flag("--positive", "LABEL", "The positive class, if it is not 1 or true."),
    _flag("--clip", "EPS", "The least probability in log loss. [default: 1e-15]", type=float),
)
DEPENDENCE = _section(
    "Rows that are not independent",
    _flag("--group", "COL", "Rows that share this column go together."),
    _flag("--blocks", "N", "For time series: N consecutive blocks.", type=int),
)
LEADERBOARD = _section(
    "Leaderboard",
    _flag("--public-ids", "FILE", "The public rows: one id a line, or a Usage table.", type=PATH),
    _flag("--public-size", "M", "The number of public rows, if they are hidden.", type=int),
    _flag("--public-scores", "A B", "The two leaderboard scores, baseline first.", nargs=2),
)
DRAWS = _section(
    "Public samples",
    _flag("--sizes", "M,M,...", "Public sizes. [default: 250,1000,4000,16000]", callback=_sizes),
    _flag("--draws", "N", "Samples of each size. [default: 2000; demo: 300]", type=int),
    _flag("--seed", "N", "The same seed gives the same output. [default: 0]", type=int),
)
GAIN = _section(
    "Public samples", _flag("--gain", "X", "Plan for this gain, and not for the one seen.", type=float)
)
LEVEL = _section("Deciding", _flag("--level", "L", "The confidence level. [default: 0.95]", type=float))
DECIDING = _section(
    "Deciding",
    *LEVEL,
    _flag("--margin", "X", "The largest difference that does not matter. [default: 0]", type=float),
    _flag(
        "--require",
        None,
        "Exit with 1 unless every candidate is so.",
        type=click.Choice(["better", "not-worse", "consistent"]),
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
