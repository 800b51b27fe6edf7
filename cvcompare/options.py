"""Every option, declared once. The flags, their help and the checks on their values are made from these.

This module loads for `--help`, so it imports no heavy library.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from pathlib import Path
from typing import Any

from cvcompare import option_kinds as kinds
from cvcompare._util.text import grouped, listing
from cvcompare.errors import InputError
from cvcompare.findings import CODES
from cvcompare.option_kinds import (
    ColumnFlag,
    Condition,
    Direction,
    Floor,
    Margin,
    Requirement,
    Role,
    SideArray,
    flag_of,
)

__all__ = [
    "ColumnFlag",
    "Condition",
    "Direction",
    "Floor",
    "Margin",
    "Options",
    "Requirement",
    "Role",
    "SideArray",
]

Columns = tuple[ColumnFlag | SideArray, ...]
SEARCH = "auto"  # What --by takes for a search, where no column has this name.


@dataclass(frozen=True)
class Section:
    """A heading of --help, and the commands that take the options under it."""

    title: str
    commands: tuple[str, ...]

    def only(self, *commands: str) -> Section:
        return Section(self.title, commands)


MODELS = Section("Models and metric", ("splits", "rows", "power", "track"))
SPLITTING = Section("How the splits were made (one of these gives a test)", ("splits",))
PREDICTIONS = Section("Predictions", ("rows", "power", "track"))
DEPENDENCE = Section("Rows that go together", ("rows", "power", "track"))
BREAKDOWN = Section("Where it wins", ("splits", "rows"))
LEADERBOARD = Section("Leaderboard", ("rows",))
BOOTSTRAP = Section("Bootstrap", ("rows", "track"))
SAMPLES = Section("Samples", ("power", "demo"))
DECIDING = Section("Deciding", ("splits", "rows", "power"))
READING = Section("Reading and pairing", ("splits", "rows", "power", "track"))
OUTPUT = Section("Output", ("splits", "rows", "power", "track", "demo"))


@dataclass(frozen=True)
class Option:
    """One option, as a command sees it. `option` describes the attributes."""

    section: Section
    metavar: str
    help: str
    kind: kinds.Kind
    default: Any
    short: str
    has_flag: bool
    for_log: bool

    @property
    def described(self) -> str:
        """Its help, with its default."""
        if self.default is None:
            return self.help
        shown = ",".join(map(str, self.default)) if isinstance(self.default, tuple) else self.default
        return f"{self.help} [default: {shown}]"


def option(
    section: Section,
    metavar: str,
    help: str,
    kind: kinds.Kind,
    *,
    default: Any = None,
    short: str = "",
    has_flag: bool = True,
    for_log: bool = False,
    also: tuple[Section, str] | None = None,
) -> Any:
    """Declare a field of `Options`. Its name is the Python keyword and, with dashes, the flag.

    Args:
        section: Where --help lists it, and so which commands take it.
        metavar: What --help calls its value. Empty for a switch, and for a list of choices.
        help: One line, for --help and for the docstrings of the API.
        kind: How its value is checked and kept. See `option_kinds`.
        default: Its value where it is not given, unless the `unset` of its kind will do.
        short: A short flag, such as -a.
        has_flag: False for a keyword that only Python can give.
        for_log: Whether `track` has a use for it with only a log. If not, it is refused there.
        also: A section of other commands that take it, and its help there.
    """
    uses = filter(None, [(section, help), also])
    options = [Option(place, metavar, text, kind, default, short, has_flag, for_log) for place, text in uses]
    return field(default=kind.unset if default is None else default, metadata={"options": options})


_TWO_OR_MORE = kinds.whole_number(lambda count: 2 <= count < 1e12, "a whole number, 2 or more")
_SEED_HELP = "The seed of the random draws."


@dataclass(frozen=True, kw_only=True, eq=False)
class Options:
    """What the user asked for, with every value checked. The reader and the analysis both get all of it."""

    command: str
    given: frozenset[str] = frozenset()  # The keywords that were set, though perhaps to their defaults.
    arguments: tuple[ColumnFlag, ...] = ()  # The columns that the user's functions ask for by name.

    baseline: str | None = option(
        MODELS.only("splits", "rows", "power"),
        "NAME",
        "The model to beat, by its name or a unique part of it. By default it is the first.",
        kinds.TEXT,
        short="-a",
    )
    candidate: tuple[str, ...] = option(
        MODELS.only("splits", "rows", "power"),
        "NAME",
        "A model to compare with the baseline.",
        kinds.NAMES,
        short="-b",
    )
    metric: tuple[str | Callable[..., Any], ...] = option(
        MODELS,
        "NAME",
        "The metric to read or compute, such as rmse. For your own, write FILE.py:FUNCTION.",
        kinds.METRICS,
        for_log=True,
    )
    # A direction, a margin or a gate comes with the metric that it is for, or with None for all.
    better: tuple[tuple[str | None, Direction], ...] = option(
        MODELS,
        "WAY",
        "Which is better: lower or higher. For one of several metrics, write METRIC=lower.",
        kinds.DIRECTIONS,
        for_log=True,
    )
    units: str | None = option(
        MODELS, "TEXT", "The units to show with the scores, such as ms.", kinds.TEXT, for_log=True
    )

    folds: int | None = option(
        SPLITTING, "K", "The scores are from K-fold cross-validation, which may be repeated.", _TWO_OR_MORE
    )
    test_fraction: float | None = option(
        SPLITTING,
        "F",
        "The scores are from random hold-outs, each of this share of the rows.",
        kinds.number(lambda share: 0 < share < 1, "between 0 and 1, such as 0.2"),
    )
    runs: bool = option(
        SPLITTING, "", "The scores are from several training runs, all on one test set.", kinds.SWITCH
    )
    rolling: bool = option(
        SPLITTING, "", "The scores are from a backtest, with the splits in order of time.", kinds.SWITCH
    )
    cv: object = option(
        SPLITTING, "", "The scikit-learn splitter that made the splits.", kinds.ANYTHING, has_flag=False
    )

    truth: object = option(
        PREDICTIONS, "FILE", "The true values, if the models' files lack them.", kinds.PATH
    )
    target: Columns = option(PREDICTIONS, "COL", "The column of true values.", kinds.columns(Role.TARGET))
    positive: str | None = option(
        PREDICTIONS, "LABEL", "The positive class, if it is not 1 or true.", kinds.TEXT
    )
    classes: tuple[str, ...] = option(
        PREDICTIONS,
        "A,B,C",
        "The classes of nameless or numbered probability columns, in order.",
        kinds.CLASSES,
    )
    threshold: float | None = option(
        PREDICTIONS,
        "T",
        "A probability above this predicts the positive class. [default: 0.5]",
        kinds.number(lambda cut: abs(cut) < 1e100, "a number, such as 0.3"),
    )
    clip: float = option(
        PREDICTIONS,
        "EPS",
        "Log loss keeps probabilities at least this far from 0 and 1.",
        kinds.number(lambda least: 0 < least < 0.5, "between 0 and 0.5"),
        default=1e-15,
    )

    group: Columns = option(
        DEPENDENCE,
        "COL",
        "Allow for rows that share a value of this column, such as one patient's.",
        kinds.columns_or_arrays(Role.GROUP),
    )
    per: Columns = option(
        DEPENDENCE.only("rows"),
        "COL",
        "Compute the metric for each value of this column, such as each query, and compare those scores.",
        kinds.columns_or_arrays(Role.GROUP, repeats=False),
    )
    blocks: int | None = option(
        DEPENDENCE, "N", "For a time series: test on N blocks of consecutive rows.", _TWO_OR_MORE
    )
    independent: bool = option(
        DEPENDENCE,
        "",
        "Do not look for groups and times in columns such as patient_id and date.",
        kinds.SWITCH,
        also=(
            SPLITTING,
            "The scores are from separate data sets. With --by, another of these flags may give the test "
            "within each.",
        ),
    )

    balance: Columns = option(
        MODELS.only("rows"),
        "COL",
        "Weight the rows so that each value of this column, or each file, counts equally.",
        kinds.columns_or_arrays(Role.SEGMENT, repeats=False),
    )
    by: Columns = option(
        BREAKDOWN,
        "COL",
        "Also compare within each value of this column. On rows, auto searches for where the candidate "
        "loses.",
        kinds.columns_or_arrays(Role.SEGMENT),
    )
    worst: int | None = option(
        BREAKDOWN.only("rows"),
        "N",
        "List the N rows where the candidate loses most.",
        kinds.whole_number(lambda count: 1 <= count <= 1e6, "a whole number from 1 to 1,000,000"),
    )

    weight: Columns = option(
        MODELS,
        "COL",
        "Weight each row or split by this column.",
        kinds.columns_or_arrays(Role.WEIGHT, repeats=False),
    )
    fold: Columns = option(
        DEPENDENCE,
        "COL",
        "The fold of each out-of-fold prediction.",
        kinds.columns_or_arrays(Role.SPLIT, repeats=False),
        has_flag=False,
    )

    blend: bool = option(
        LEADERBOARD, "", "Test a weighted mean of the predictions against the best model.", kinds.SWITCH
    )
    public_ids: object = option(
        LEADERBOARD,
        "FILE",
        "The public leaderboard's rows: a list of ids, or a table with a Usage column.",
        kinds.PATH,
    )
    public_size: int | None = option(
        LEADERBOARD.only("rows", "track"),
        "M",
        "The number of public rows, if their labels are hidden.",
        kinds.whole_number(lambda rows: 1 <= rows < 1e15, "a whole number of rows, 1 or more"),
    )
    public_scores: tuple[Decimal, ...] = option(
        LEADERBOARD, "A B", "The two models' leaderboard scores, the baseline's first.", kinds.TWO_SCORES
    )

    sizes: tuple[int, ...] = option(
        SAMPLES, "M,M,...", "The numbers of rows to try.", kinds.SIZES, default=(250, 1000, 4000, 16000)
    )
    draws: int | None = option(
        BOOTSTRAP,
        "N",
        "How many samples a bootstrap draws. Only some metrics need one. [default: 400]",
        kinds.whole_number(lambda count: 10 <= count <= 1e6, "a whole number from 10 to 1,000,000"),
        also=(SAMPLES, "How many samples to draw of each size. [default: 2000; demo: 300]"),
    )
    seed: int = option(
        BOOTSTRAP,
        "N",
        _SEED_HELP,
        kinds.whole_number(lambda seed: seed >= 0, "a whole number, zero or more"),
        default=0,
        also=(SAMPLES, _SEED_HELP),
    )
    gain: float | None = option(
        SAMPLES.only("power"),
        "X",
        "Plan for a gain of this size, in place of the one in the data.",
        kinds.number(lambda gain: 1e-100 < gain < 1e100, "above zero"),
    )

    config: str | os.PathLike[str] | None = option(
        DECIDING.only(*OUTPUT.commands),
        "FILE",
        "Read options from this TOML rule file. A flag overrides the file.",
        kinds.PATH,
        for_log=True,
    )
    level: float = option(
        DECIDING.only(*OUTPUT.commands),
        "L",
        "The confidence level.",
        kinds.number(lambda level: 0.5 <= level < 1, "at least 0.5 and below 1, such as 0.95"),
        default=0.95,
        for_log=True,
    )
    margin: tuple[tuple[str | None, Margin], ...] = option(
        DECIDING,
        "X",
        "The largest difference that does not matter, such as 0.01 or 1%. For one of several metrics, "
        "write METRIC=X.",
        kinds.MARGINS,
    )
    require: tuple[tuple[str | None, Requirement | Floor], ...] = option(
        DECIDING,
        "GATE",
        "Exit with 1 unless the candidate passes this gate: better, not-worse or consistent. For one "
        "metric, write METRIC=GATE. On rows, 'auc>=0.8' sets a floor.",
        kinds.GATES,
    )
    min_rows: int | None = option(
        DECIDING.only("rows"),
        "N",
        "Let a segment of fewer than N rows pass not-worse, unless it is shown to be worse.",
        kinds.whole_number(lambda rows: 1 <= rows < 1e15, "a whole number of rows, 1 or more"),
    )

    explain: bool = option(
        READING, "", "Show what each column is read as and why, then stop.", kinds.SWITCH, for_log=True
    )
    role: Columns = option(
        READING, "COL=ROLE", "Say what a column is, as in age=unused.", kinds.ROLES, for_log=True
    )
    column: Columns = option(READING, "COL", "The column of scores or predictions.", kinds.columns(None))
    id: Columns = option(
        READING, "COL", "The column of ids that pairs the models' lines.", kinds.columns(Role.ID)
    )
    model_column: Columns = option(
        READING,
        "COL",
        "The column that names each line's model.",
        kinds.columns(Role.MODEL, repeats=False),
        for_log=True,
    )
    where: tuple[Condition, ...] = option(
        READING,
        "COL=VALUE",
        "Keep only the lines that match. It also takes !=, <, <=, > and >=.",
        kinds.CONDITIONS,
        for_log=True,
    )
    decimal: str | None = option(
        READING,
        "",
        "The decimal mark, where 1,234 could be read two ways.",
        kinds.one_of(".", ","),
        for_log=True,
    )
    by_position: bool = option(READING, "", "Pair by line order, whatever ids there are.", kinds.SWITCH)
    drop_incomplete: bool = option(
        READING, "", "Leave out the rows or splits where a model has no value.", kinds.SWITCH
    )
    fill: str | None = option(
        READING.only("rows"), "VALUE", "Use this for each score or prediction that a model lacks.", kinds.TEXT
    )

    allow: tuple[str, ...] = option(
        READING,
        "CODE",
        "Go on where this check on the data would stop, and give a caution.",
        kinds.some_of(*CODES),
        for_log=True,
    )

    output: tuple[Path, ...] = option(
        OUTPUT,
        "FILE",
        "Also save the report, as .txt, .md, .json, .csv, .tex, .html, or .xml for JUnit.",
        kinds.PATHS,
        for_log=True,
    )
    write: str | os.PathLike[str] | None = option(
        OUTPUT.only("demo"),
        "DIR",
        "Also save one competition's files in this folder, to try the other commands on.",
        kinds.PATH,
    )

    @property
    def per_split(self) -> bool:
        return self.command == "splits"

    @property
    def unit(self) -> str:
        return "split" if self.per_split else "row"

    @property
    def gated(self) -> bool:
        return bool(self.require)

    @property
    def may_search(self) -> bool:
        return not self.per_split and SEARCH in map(str.casefold, self.named_by("--by"))

    @property
    def picks(self) -> tuple[str, ...]:
        """The models that -a and -b name."""
        return self.candidate if self.baseline is None else (self.baseline, *self.candidate)

    @property
    def filters(self) -> dict[str, list[Condition]]:
        """The conditions of --where, by column."""
        return grouped((condition.column, condition) for condition in self.where)

    @property
    def columns(self) -> tuple[ColumnFlag, ...]:
        """Every column that an option names, with those of --role last."""
        return tuple(sorted(self._items_of_type(ColumnFlag), key=lambda each: each.flag == "--role"))

    @property
    def arrays(self) -> tuple[SideArray, ...]:
        """Every array that Python passed in place of a column's name."""
        return tuple(self._items_of_type(SideArray))

    def _items_of_type(self, kind: type) -> list[Any]:
        # The data in `truth` may be a long tuple, so the first item speaks for the rest.
        lists = (value for value in vars(self).values() if isinstance(value, tuple) and value)
        named = (value for value in lists if isinstance(value[0], ColumnFlag | SideArray))
        return [each for value in named for each in value if isinstance(each, kind)]

    def named_by(self, flag: str) -> list[str]:
        return [each.name for each in self.columns if each.flag == flag]


_EXCLUSIVE = [
    ("folds", "test_fraction", "runs", "rolling"),
    ("public_ids", "public_size"),
    ("id", "by_position"),
    ("weight", "balance"),
    ("explain", "require"),
    ("blend", "baseline"),
    ("blend", "per"),
    ("blend", "require"),
    ("blend", "public_scores"),
]


def options_of(command: str) -> dict[str, Option]:
    """The options that a command takes, by keyword, in the order of --help."""
    return {
        each.name: use
        for each in fields(Options)
        for use in each.metadata.get("options", ())
        if command in use.section.commands
    }


def is_left_out(value: object) -> bool:
    """None, and an empty tuple, stand for a keyword that was not given."""
    return value is None or (isinstance(value, tuple) and not value)


def make_options(command: str, keywords: Mapping[str, Any]) -> Options:
    """Check the keywords of a command."""
    declared, values = options_of(command), {}
    for key, value in keywords.items():
        if not is_left_out(value):
            values[key] = declared[key].kind.parse(key, value)
    given = frozenset(key for key, value in values.items() if value is not False)
    options = Options(command=command, given=given, **values)
    _check_together(options)
    return options


def _check_together(options: Options) -> None:
    for keys in _EXCLUSIVE:
        clash = [flag_of(key) for key in keys if key in options.given]
        if len(clash) > 1:
            raise InputError(f"{listing(clash)} cannot be used together.", "Keep one of them.")
    if options.public_scores and not options.public_size:
        raise InputError(
            "--public-scores needs the number of rows on the public leaderboard.", "Add --public-size M."
        )
    labels = options.named_by("--id") + options.named_by("--model-column")
    if twice := set(options.named_by("--column")).intersection(labels):
        raise InputError(
            f"{twice.pop()} cannot both hold the values and label the lines.", "Name another column."
        )
