"""The refusal for a key that repeats, with the column that tells its lines apart."""

import numpy as np

from cvcompare.errors import InputError
from cvcompare.options import ReadOptions
from cvcompare.plan.draft import Draft, names_of
from cvcompare.plan.names import parse
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Table, labels
from cvcompare.table.numbers import has_fraction
from cvcompare.text import flag, listing

_NO_LABELS = (Kind.TARGET, Kind.SIZE, Kind.WEIGHT, Kind.HASH, Kind.NESTED, Kind.EMPTY, Kind.TIMING)


def repeated_ids(draft: Draft, table: Table, key: list[Column], options: ReadOptions) -> InputError:
    places = table.index(key).repeated
    for column in key:
        if len(blank := labels.blank(table.labels(column))) > 1:
            return table.blank_cells(column, blank)
    firsts = places[labels.numbered(table.take(places).key(key))[1]]
    problem = (
        f"{table.label} has more than one line for {table.name_lines(key, firsts, options.unit)} (in "
        f"{names_of(key)})."
    )
    if not table.source.has_header and table.source.separator == ",":
        return InputError(
            problem, "Add a header line. If each line is one number with a decimal comma, pass --decimal ,"
        )
    telling = _telling_column(draft, table, key)
    if options.per_split and any(table.identifies([each]) for each in draft.of_kind(Kind.ID)):
        return InputError(
            problem, "Each line has an id of its own: for per-row values, use `cvcompare rows`."
        )
    if telling is None:
        fix = "Remove the repeats. If they are several models, add a column named model."
        if not options.per_split and len(key) == 1:
            fix += f" If they are several tries at one row, pass {flag('--group', key[0].name)}."
        if options.per_split and draft.kinds[key[-1]] is Kind.SEED:
            fix += " If each line is a training run, pass --runs."
        return InputError(problem, fix)
    values = table.distinct(telling)
    naming = key[0] if draft.kinds[key[0]] is Kind.INDEX and draft.is_text(key[0]) else telling
    every_line = flag("--by", telling.name)
    if not options.per_split:
        every_line = " ".join(
            [*(flag("--id", each.name) for each in (*key, telling)), flag("--group", key[0].name)]
        )
    return InputError(
        f"{problem} The column {telling.name} tells them apart: {listing(values, 5)}.",
        f"Keep one, as in {flag('--where', f'{telling.name}={values[0]}')}. If they are models, pass "
        f"{flag('--model-column', naming.name)}. To compare all the lines, pass {every_line}.",
    )


def _telling_column(draft: Draft, table: Table, key: list[Column]) -> Column | None:
    """Of the labels that complete the key, the one with the fewest values. A score is no label."""
    rest = [
        c for c in draft.columns if c not in key and c not in draft.roles and draft.kinds[c] not in _NO_LABELS
    ]
    rest = [
        c
        for c in rest
        if not parse(c.header).metric and (draft.kinds[c] is Kind.SETTING or not has_fraction(c.head))
    ]
    table.prefetch(rest := rest[:50])
    counts = {
        column: len(labels.numbered(table.key([column]))[1])
        for column in rest
        if table.identifies([*key, column])
    }
    repeating = [column for column, count in counts.items() if count < len(table)]
    most_lines = int(np.bincount(labels.numbered(table.key(key))[0]).max())
    fitting = [column for column in repeating if counts[column] <= 2 * most_lines]
    return min(
        fitting, key=lambda column: (counts[column], draft.kinds[column] is not Kind.CONTEXT), default=None
    )
