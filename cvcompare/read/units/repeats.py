"""The refusals for a key that has gaps or repeats, with the choices that could settle them."""

from collections.abc import Sequence

import numpy as np

from cvcompare._util.text import listing
from cvcompare.errors import Choice, InputError
from cvcompare.options import Options
from cvcompare.read import cells
from cvcompare.read.questions import BY_POSITION, as_id, blank_cells, only_where, question
from cvcompare.read.sheet import Sheet
from cvcompare.read.units.crossing import crossed_columns, needs_a_role, telling_columns, without_blank_keys
from cvcompare.read.vocabulary import Kind


def refuse_blank_ids(sheet: Sheet, key: Sequence[str]) -> None:
    for column in key:
        if sheet[column].dtype.kind != "i" and len(lines := np.flatnonzero(cells.are_blank(sheet[column]))):
            raise blank_cells(sheet, column, lines, without_blank_keys(sheet, column))


def name_repeats(sheet: Sheet, key: Sequence[str], unit: str) -> str:
    ids = sheet.name_lines(key, sheet.ids(key).repeated(), unit)
    return f"{sheet.label} has more than one line for {ids} (in {listing(key)})."


def repeated_ids(sheet: Sheet, key: Sequence[str], options: Options) -> InputError:
    """For a model that has several lines with one key."""
    refuse_blank_ids(sheet, key)
    problem = name_repeats(sheet, key, options.unit)
    if options.per_split and any(map(sheet.identified_by, sheet.of_kind(Kind.ID))):
        return InputError(
            problem, "Each line has an id of its own: for per-row values, use `cvcompare rows`."
        )
    other_keys = list(map(as_id, filter(sheet.identified_by, sheet.of_kind(Kind.DATA_SET, Kind.ENTITY))))
    if crossed := crossed_columns(sheet, key, options):
        refusal = needs_a_role(sheet, problem, key, crossed, options)
        refusal.choices = other_keys + refusal.choices
        return refusal
    telling = telling_columns(sheet, key, options)
    choices = [only_where(column, value) for column in telling for value in sheet.distinct(column)[:5]]
    fix = "Remove the repeats. If they are several models, add a column named model."
    return question(
        sheet, problem, other_keys + choices + _ways_to_keep(sheet, key, options), [*key, *telling], fix
    )


def _ways_to_keep(sheet: Sheet, key: Sequence[str], options: Options) -> list[Choice]:
    if not sheet.plan.has_header and sheet.plan.separator == ",":
        return [Choice("each line is one number with a decimal comma", ["--decimal", ","])]
    starts_again = options.per_split and not np.ptp(np.bincount(sheet.codes(*key)))
    if starts_again or sheet.kinds[key[0]] is Kind.INDEX:
        return [BY_POSITION]
    if len(key) == 1 and not options.per_split and not sheet.plan.key:
        return [Choice("the lines with one id are several tries at one row", ["--group", key[0]])]
    return []
