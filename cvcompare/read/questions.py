"""A doubt is a question with choices. These are the choices and the refusals that several steps share."""

from collections.abc import Iterable, Sequence
from itertools import chain, product, starmap

from cvcompare._util.arrays import Ints
from cvcompare._util.text import listing, shortened, words
from cvcompare.errors import Choice, InputError
from cvcompare.options import Role
from cvcompare.read.names import parse
from cvcompare.read.sheet import Sheet, among

MOST_MODELS = 10_000

BY_POSITION = Choice("the lines are in the same order in every file", ["--by-position"])

_MEANINGS = {
    Role.VALUE: "{} as a model's scores",
    Role.PREDICTION: "{} as a model's predictions",
    Role.SPLIT: "{} as the names of splits",
    Role.RUN: "{} as the names of training runs",
    Role.MODEL: "{} as the names of models",
    Role.SEGMENT: "{} as the names of data sets",
    Role.ID: "{} as the ids",
}


def question(
    sheet: Sheet, problem: str, choices: Iterable[Choice], columns: Iterable[str] = (), fix: str = ""
) -> InputError:
    """A refusal that shows the first cells of the columns in question."""
    shown = {column: sheet.first_cells(column, 5) for column in among(columns, sheet.kinds)[:6]}
    return InputError(problem, fix, list(choices), shown)


def repeated(flag: str, values: Iterable[str]) -> list[str]:
    """The arguments that give a flag once for each value."""
    return list(chain.from_iterable((flag, value) for value in values))


def as_role(columns: Sequence[str], role: Role, label: str = "") -> Choice:
    meaning = f"read {_MEANINGS[role]}" if role in _MEANINGS else "leave out {}"
    flags = repeated("--role", (f"{column}={role}" for column in columns))
    return Choice(label or meaning.format(listing(columns, 4)), flags)


def as_id(*columns: str) -> Choice:
    return Choice(f"pair the lines on {listing(columns)}", repeated("--id", columns))


def as_column(column: str) -> Choice:
    return Choice(f"compare the values of {shortened(column)}", ["--column", column])


def as_target(column: str) -> Choice:
    return Choice(f"{shortened(column)} holds the true values", ["--target", column])


def as_metric(name: str) -> Choice:
    return Choice(f"compare on {shortened(name)}", ["--metric", name])


def only_where(column: str, value: str) -> Choice:
    return Choice(
        f"keep only the lines where {column} is {shortened(value)}", ["--where", f"{column}={value}"]
    )


def model_or_not(
    sheet: Sheet, columns: Sequence[str], role: Role, problem: str, *, likely: bool = True
) -> InputError:
    """For columns that may be models: all of them, none, or any one."""
    roles = (role, Role.UNUSED) if likely else (Role.UNUSED, role)
    groups = [columns, *([column] for column in columns[:20])] if columns[1:] else [columns]
    return question(sheet, problem, starmap(as_role, product(groups, roles)), columns)


def no_such_column(flag: str, name: str, sheets: Sequence[Sheet]) -> InputError:
    labels = listing(dict.fromkeys(sheet.label for sheet in sheets), 3)
    columns = dict.fromkeys(chain(*(sheet.plan.head for sheet in sheets)))
    return InputError(
        f"{flag} names the column {name!r}, which is not in {labels}.",
        f"The columns are {listing(columns, 12)}.",
    )


def blank_cells(sheet: Sheet, column: str, lines: Ints, choices: Iterable[Choice] = ()) -> InputError:
    problem = f"{sheet.label} has nothing in {column} on {sheet.name_lines([], lines, 'row')}."
    return question(sheet, problem, choices, fix="Fill it in, or remove the line.")


def summaries_only(sheet: Sheet) -> InputError:
    return InputError(
        f"{sheet.label} holds only summaries, such as a mean and an SD, and those cannot be paired.",
        "Save the score of each split: pd.DataFrame(cross_validate(...)).to_csv(path) in scikit-learn, "
        "fit$resample in caret, or collect_metrics(res, summarize = FALSE) in tidymodels.",
    )


def one_value_a_split(sheet: Sheet) -> InputError:
    return InputError(
        f"{sheet.label} has one value for each split, and this command needs one for each row.",
        "Use `cvcompare splits`: splits share data, and cannot be tested as if they were rows.",
    )


def check_model_count(label: str, count: int) -> None:
    """Refuse more models than the limit."""
    if count > MOST_MODELS:
        raise InputError(
            f"{label} has {count:,} models, and the limit is {MOST_MODELS:,}.",
            "Keep some of them with --where COL=VALUE, or name the right column with --model-column COL.",
        )


def one_of_columns(sheet: Sheet, columns: Sequence[str], likelier: Iterable[Choice] = ()) -> InputError:
    """For several measures, of which one is to be compared. An overall figure has the shortest name."""
    ordered = sorted(columns, key=lambda column: len(words(parse(column).model)))
    problem = f"{sheet.label} has several measures: {listing(columns, 12)}."
    return question(sheet, problem, [*likelier, *map(as_column, ordered)], ordered)
