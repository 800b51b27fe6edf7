"""The errors of pairing. Each names the file and the ids, and shows the flag that settles it."""

import numpy as np

from cvcompare.arrays import Ints
from cvcompare.errors import InputError
from cvcompare.read.cells import labels
from cvcompare.read.cells.numbers import is_ambiguous, is_missing
from cvcompare.read.layout.columns import Column, names_of
from cvcompare.read.layout.sheet import Sheet, load
from cvcompare.read.options import Options
from cvcompare.read.vocabulary import Role
from cvcompare.text import counted, flag, listing, shortened

_SHOWN = 5


def units_at(sheet: Sheet, key: list[Column], places: Ints, options: Options) -> str:
    """Such as "split 3", "ids k2 and k7" or, with no key, "data line 4"."""
    plural, first = "s" if len(places) > 1 else "", places[:_SHOWN]
    if not key:
        return f"data line{plural} {listing((str(sheet.line(at) + 1) for at in first), total=len(places))}"
    ids = listing(labels.named(sheet.key(key), first), total=len(places))
    return f"{'split' if options.per_split else 'id'}{plural} {ids}"


def blank_ids(sheet: Sheet, column: Column, places: Ints, options: Options) -> InputError:
    return InputError(
        f"{sheet.label} has nothing in {column.name} on {units_at(sheet, [], places, options)}.",
        "Fill it in or remove the line.",
    )


def unequal_lengths(baseline: Sheet, other: Sheet, options: Options) -> InputError:
    return InputError(
        f"{baseline.label} has {counted(len(baseline), options.unit)} and {other.label} has {len(other):,}, "
        "so they cannot be paired by position.",
        "Save an id column in each, or name it with --id COL."
        if not options.by_position
        else "Pair them by id instead.",
    )


def missing_ids(
    lacks: dict[Sheet, str], has: Sheet, other: Sheet, common: int, options: Options
) -> InputError:
    """`lacks` gives the ids that either input has no value for."""
    fixes = [f"pass --drop-incomplete to compare the {common:,} that they share"] if common else []
    if len(has) == len(other):
        fixes.append("pass --by-position if the lines are in the same order and only labelled differently")
    return InputError(
        ", and ".join(f"{sheet.label} has no value for {ids}" for sheet, ids in lacks.items())
        + f" ({has.label} has {counted(len(has), options.unit)}, {other.label} has {len(other):,}).",
        ", or ".join(["Add what is missing" if common else "Name the right column with --id COL", *fixes])
        + ".",
    )


def numbered_differently(baseline: Sheet, other: Sheet) -> InputError:
    return InputError(
        f"Of {baseline.label} and {other.label}, one counts from 0 and the other from 1.",
        "Number them alike, or pass --by-position if the lines are in the same order.",
    )


def repeated_ids(sheet: Sheet, key: list[Column], places: Ints, options: Options) -> InputError:
    firsts = places[labels.numbered([labels.take(part, places) for part in sheet.key(key)])[1]]
    problem = f"{sheet.label} has more than one line for {units_at(sheet, key, firsts, options)}"
    problem += f" (in {names_of(key)})."
    if not sheet.table.has_header and sheet.table.separator == ",":
        return InputError(
            problem, "Add a header line. If each line is one number with a decimal comma, pass --decimal ,"
        )
    if (telling := _telling_column(sheet, key, int(firsts[0]), options)) is None:
        if key[0].role is Role.LOOSE_ID and not (options.per_split or options.group):
            return InputError(
                problem,
                f"If those rows go together, pass {flag('--group', key[0].name)}. If it is no id at all, "
                "pass --by-position.",
            )
        return InputError(
            problem,
            "Remove the repeats, name the right columns with --id COL, or pass --by-position. "
            "If these are several models, add a column named model.",
        )
    column, values = telling
    if options.per_split and column.role is Role.ID:
        return InputError(
            problem, f"Each line has its own {column.name}: for per-row values, use `cvcompare rows`."
        )
    naming = key[0] if key[0].role is Role.INDEX and key[0].is_text else column
    both = " ".join(flag("--id", each.name) for each in (*key, column))
    if not (options.per_split or options.group or options.blocks):
        both += f" {flag('--group', key[0].name)}"
    return InputError(
        f"{problem} The column {column.name} tells them apart: {listing(values, 5)}.",
        f"Keep one, as in {flag('--where', f'{column.name}={values[0]}')}. "
        f"If they are models, pass {flag('--model-column', naming.name)}. To compare all the lines, "
        f"pass {both}.",
    )


def _telling_column(
    sheet: Sheet, key: list[Column], place: int, options: Options
) -> tuple[Column, list[str]] | None:
    """The column that best tells apart the lines with the id at `place`. It may not have been read yet."""
    twins = np.ones(len(sheet), bool)
    for part in sheet.key(key):
        twins &= labels.equal(part, labels.take(part, np.full(len(sheet), place)))
    rest = [c for c in sheet.columns if c not in key and c.role not in (Role.TARGET, Role.SIZE) and c.filled]
    rest = [c for c in rest if not c.is_fractional and not (c.role is Role.OTHER and sheet.has(c))][:50]
    loaded = [column for column in sheet.columns if sheet.has(column) and column.role is not Role.OTHER]
    whole = load(sheet.table, sheet.columns, [*key, *loaded, *rest], [], Options(command=options.command))
    lines = whole.take(sheet.lines)
    found = []
    for column in rest:
        values = labels.coded(lines.take(np.flatnonzero(twins)).labels(column))[1]
        is_complete = key[0].role is not Role.LOOSE_ID or len(values) == twins.sum()
        if len(values) > 1 and is_complete and (column.role is not Role.INDEX or column.is_text):
            kinds = len(labels.numbered([lines.labels(column)])[1])
            found.append(((-len(values), kinds, column.role is not Role.CONTEXT), column, values))
    return min(found, key=lambda each: each[0])[1:] if found else None


def check_numbers(sheet: Sheet, column: Column, key: list[Column], places: Ints, options: Options) -> None:
    """Refuse the cells at `places`, which are not finite, unless they are gaps that may be dropped."""
    written = sheet.as_written(column, places)
    words = written[written.isin([cell for cell in written.unique() if not is_missing(cell)])]
    where = f"{sheet.label} has"
    if len(words):
        cell, ids = words.iloc[0], units_at(sheet, key, words.index.to_numpy(), options)
        if is_ambiguous(cell):
            raise InputError(
                f"{where} {cell!r} in {column.name} for {ids}, "
                "where the mark may be for decimals or for thousands.",
                "Say which mark is the decimal one: --decimal , or --decimal .",
            )
        raise InputError(
            f"{where} {shortened(cell)!r} in {column.name} for {ids}, and that is not a number.",
            "Correct it, or empty the cell and pass --drop-incomplete.",
        )
    if not options.drop_incomplete:
        value = sheet.numbers(column)[places[0]]
        cell = (
            repr(written[places[0]])
            if places[0] in written.index
            else "empty or NaN"
            if np.isnan(value)
            else repr(str(value))
        )
        raise no_value(sheet, column, cell, units_at(sheet, key, places, options), options)


def no_value(sheet: Sheet, column: Column, cell: str, ids: str, options: Options) -> InputError:
    return InputError(
        f"{sheet.label} has no usable value in {column.name} for {ids}: the cell is {cell}.",
        f"Fill it in, or pass --drop-incomplete to compare only the {options.unit}s that every model has.",
    )
