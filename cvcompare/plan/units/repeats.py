"""The refusal for a key that repeats, with the column that tells its lines apart."""

import numpy as np

from cvcompare._util.text import flag, listing
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import parse
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Table, labels
from cvcompare.table.numbers import has_fraction

_NO_LABELS = (Kind.TARGET, Kind.SIZE, Kind.WEIGHT, Kind.HASH, Kind.NESTED, Kind.EMPTY, Kind.TIMING)


def repeated_ids(
    draft: Draft, table: Table, key: list[Column], options: Options, *, in_baseline: bool = True
) -> InputError:
    """The problem, and the likeliest ways to settle it."""
    for column in key:
        if len(blank := labels.blank(table.labels(column))) > 1:
            return table.blank_cells(column, blank)
    problem = table.name_repeats(key, options.unit)
    if not table.source.has_header and table.source.separator == ",":
        fix = "Add a header line. If each line is one number with a decimal comma, pass --decimal ,"
    elif options.per_split and any(table.identifies([each]) for each in draft.of_kind(Kind.ID)):
        fix = "Each line has an id of its own: for per-row values, use `cvcompare rows`."
    elif telling := telling_column(draft, table, key):
        problem += f" The column {telling.name} tells them apart: {listing(table.distinct(telling), 5)}."
        fix = _ways_to_use(draft, key, telling, table.distinct(telling)[0], options)
    else:
        fix = "Remove the repeats. If they are several models, add a column named model."
        if draft.kinds[key[0]] is Kind.INDEX:
            fix += " If the index only starts again, pass --by-position."
        elif in_baseline and not options.per_split and len(key) == 1:
            fix += f" If they are several tries at one row, pass {flag('--group', key[0].name)}."
        if options.per_split and draft.kinds[key[-1]] is Kind.SEED:
            fix += " If each line is a training run, pass --runs."
    return InputError(problem, fix)


def _ways_to_use(draft: Draft, key: list[Column], telling: Column, value: str, options: Options) -> str:
    naming = key[0] if draft.kinds[key[0]] is Kind.INDEX and draft.is_text(key[0]) else telling
    as_one_key = [*(flag("--id", each.name) for each in (*key, telling)), flag("--group", key[0].name)]
    every_line = flag("--by", telling.name) if options.per_split else " ".join(as_one_key)
    return (
        f"Keep one, as in {flag('--where', telling.name, value)}. If they are models, pass "
        f"{flag('--model-column', naming.name)}. To compare all the lines, pass {every_line}."
    )


def telling_column(draft: Draft, table: Table, key: list[Column]) -> Column | None:
    """The likeliest column of labels to complete the key: few values, as many lines for each, and text."""
    if key and table.identifies(key):
        return None
    spare = [c for c in draft.columns if c not in key and c not in draft.roles and _could_be_label(draft, c)]
    table.prefetch(spare := spare[:50])
    most_lines = np.bincount(labels.numbered(table.key(key))[0]).max() if key else len(table) / 4
    merits = {}
    for column in spare:
        sizes = np.bincount(table.codes(column))
        is_few = 1 < len(sizes) < len(table) and len(sizes) <= 2 * most_lines
        if is_few and (table.identifies([*key, column]) if key else not np.ptp(sizes)):
            merits[column] = (np.ptp(sizes) > 0, not draft.is_text(column), len(sizes))
    return min(merits, key=merits.__getitem__, default=None)


def _could_be_label(draft: Draft, column: Column) -> bool:
    if draft.kinds[column] in _NO_LABELS or parse(column.header).metric or parse(column.header).is_prediction:
        return False
    return draft.kinds[column] is Kind.SETTING or not has_fraction(column.head)
