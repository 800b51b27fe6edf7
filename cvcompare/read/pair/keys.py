"""Which columns to pair on."""

import re
from dataclasses import dataclass, field

import numpy as np

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells import labels
from cvcompare.read.files.table import Table
from cvcompare.read.layout.across import one_value_a_split
from cvcompare.read.layout.columns import Column, no_such_column, with_role
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.options import Options
from cvcompare.read.vocabulary import Role
from cvcompare.text import flag

Link = dict[Table, Column]  # One column, in each table.


@dataclass(frozen=True)
class Keys:
    ids: list[Link] = field(default_factory=list)
    repeats: list[Link] = field(default_factory=list)  # What tells one id's lines apart, in repeated CV.
    shown: list[Column] = field(default_factory=list)  # The baseline's ids, where pairing is by position.

    def of(self, sheet: Sheet) -> list[Column]:
        return columns_in(sheet, self.ids + self.repeats)

    def naming(self, sheet: Sheet) -> list[Column]:
        """The columns by which the truth and the public ids know a row."""
        return columns_in(sheet, self.ids) or self.shown


def columns_in(sheet: Sheet, links: list[Link]) -> list[Column]:
    return [link[sheet.table] for link in links]


def shared(sheets: list[Sheet], *roles: Role) -> list[Link]:
    """The columns of these roles that every table has: by name, or because each has just one."""
    found = {sheet.table: with_role(sheet.columns, *roles) for sheet in sheets}
    by_name = [
        {vocabulary.plain(column.header): column for column in reversed(own)} for own in found.values()
    ]
    names = [name for name in reversed(by_name[0]) if all(name in own for own in by_name)]
    if names:
        return [dict(zip(found, (own[name] for own in by_name), strict=True)) for name in names]
    if all(len(own) == 1 for own in found.values()):
        return [{table: own[0] for table, own in found.items()}]
    return []


def choose_keys(sheets: list[Sheet], options: Options, in_truth: frozenset[str]) -> Keys:
    baseline = sheets[0]
    if options.by_position:
        return _by_position(baseline, options)
    ids = (
        _flagged(sheets, options, in_truth)
        or (_split_ids(sheets) if options.per_split else [])
        or _row_ids(sheets, options)
    )
    if not options.per_split:
        _refuse_one_value_a_split(sheets, ids, options)
    ids = ids or _mixed_ids(sheets, options)
    if not ids:
        _check_same_order(sheets, options)
        return _by_position(baseline, options)
    if options.per_split or baseline.identifies(columns_in(baseline, ids)):
        return Keys(ids)
    again, folds = shared(sheets, Role.REPEAT, Role.SEED), shared(sheets, Role.FOLD)
    for links in filter(None, [*([link] for link in again), again, folds, again + folds]):
        if baseline.identifies(columns_in(baseline, ids + links)):
            return Keys(ids, links)
    return Keys(ids)


def _by_position(baseline: Sheet, options: Options) -> Keys:
    again = with_role(
        baseline.columns, Role.REPEAT, *([Role.SEED] if with_role(baseline.columns, Role.FOLD) else [])
    )
    for column in again if not (options.per_split or options.group) else ():
        if baseline.varies(column):
            first = labels.named(baseline.key([column]), slice(1))[0]
            raise InputError(
                f"{baseline.label} scores its rows once for each {column.name}, and without ids the repeats "
                "would count as new rows.",
                "Pair on an id column, or keep one repeat, "
                f"as in {flag('--where', f'{column.name}={first}')}.",
            )
    return Keys(shown=_own_ids(baseline, options))


def _flagged(sheets: list[Sheet], options: Options, in_truth: frozenset[str]) -> list[Link]:
    """The columns of --id. Files may call the same one by different names, each given."""
    if not options.id:
        return []
    found = {s.table: [c for c in with_role(s.columns, Role.ID) if c.flagged] for s in sheets}
    wanted = [vocabulary.plain(name) for name in options.id]
    most = max(map(len, found.values()))
    everywhere = {vocabulary.plain(column.name) for own in found.values() for column in own}
    if len(wanted) == 2 and most == 1:  # The second may be what the truth calls the first.
        everywhere |= in_truth
    for sheet in sheets:
        own = found[sheet.table]
        lacking = [
            name
            for name in options.id
            if vocabulary.plain(name) not in {vocabulary.plain(c.name) for c in own}
        ]
        if lacking and (len(own) < max(1, most) or not everywhere.issuperset(wanted)):
            raise no_such_column("--id", lacking[0], sheet.table.label, sheet.columns)
        own.sort(key=lambda column: wanted.index(vocabulary.plain(column.name)))
    return [dict(zip(found, columns, strict=True)) for columns in zip(*found.values(), strict=True)]


def _split_ids(sheets: list[Sheet]) -> list[Link]:
    baseline = sheets[0]
    links = shared(sheets, Role.REPEAT) + shared(sheets, Role.FOLD)
    seeds = [link for link in shared(sheets, Role.SEED) if baseline.varies(link[baseline.table])]
    if not links:
        unique = [link for link in seeds if baseline.identifies([link[baseline.table]])]
        return unique[:1] or ([] if shared(sheets, Role.ID) else seeds)
    if baseline.identifies(columns_in(baseline, links)):
        return links
    # A seed that is new on every line belongs to the fit, and says nothing of the split.
    seeds = [link for link in seeds if not baseline.identifies([link[baseline.table]])]
    wider = [*([link, *links] for link in seeds), seeds + links]
    return next((each for each in wider if baseline.identifies(columns_in(baseline, each))), links)


def _row_ids(sheets: list[Sheet], options: Options) -> list[Link]:
    baseline = sheets[0]
    loose = [
        link
        for link in shared(sheets, Role.LOOSE_ID)
        if len(baseline) == 1 or baseline.varies(link[baseline.table])
    ]
    for links in (shared(sheets, Role.ID), loose):
        if unique := [link for link in links if baseline.identifies([link[baseline.table]])]:
            return unique[:1]
        if links is loose and (options.group or options.blocks):
            # The user has said which rows go together, so a series and a date may name one between them.
            group = vocabulary.plain(options.group or "")
            groups = [
                link
                for link in shared(sheets, Role.CONTEXT)
                if all(vocabulary.plain(c.name) == group for c in link.values())
            ]
            if links and baseline.identifies(columns_in(baseline, groups + links)):
                return groups + links
            links = [link for link in links if vocabulary.plain(link[baseline.table].name) != group]
        if links:
            return links[:1]
    return []


def _own_ids(sheet: Sheet, options: Options) -> list[Column]:
    """The best key that one table has by itself."""
    links = (_split_ids([sheet]) if options.per_split else []) or _row_ids([sheet], options)
    return columns_in(sheet, links) or with_role(sheet.columns, Role.INDEX)[:1]


def _mixed_ids(sheets: list[Sheet], options: Options) -> list[Link]:
    """Keys of different kinds, such as `id` here and an unnamed index there."""
    own = {sheet.table: _own_ids(sheet, options) for sheet in sheets}
    if len({len(columns) for columns in own.values()}) > 1 or not own[sheets[0].table]:
        return []
    counting = [only_counts_lines(sheet, own[sheet.table][0]) for sheet in sheets]
    all_unnamed = all(columns[0].role is Role.INDEX for columns in own.values())
    if all(counting) if all_unnamed else any(counting):
        return []
    return [dict(zip(own, columns, strict=True)) for columns in zip(*own.values(), strict=True)]


def only_counts_lines(sheet: Sheet, column: Column) -> bool:
    if column.role is not Role.INDEX or not isinstance(cells := sheet.labels(column), np.ndarray):
        return False
    lines = np.arange(len(sheet)) if sheet.lines is None else sheet.lines
    return bool(cells[0] - lines[0] in (0, 1) and np.all(cells - lines == cells[0] - lines[0]))


def _check_same_order(sheets: list[Sheet], options: Options) -> None:
    """Pairing by position is safe to assume only where no file shows that its lines are out of order."""
    if len(sheets) == 1:
        return
    for sheet in sheets:
        columns = _own_ids(sheet, options)
        if not columns or only_counts_lines(sheet, columns[0]) or _in_order(sheet, columns):
            continue
        other = next(each for each in sheets if each is not sheet)
        raise InputError(
            f"{sheet.label} has ids out of order in {columns[0].name}, and {other.label} has no such column.",
            f"Save the ids in both and pass {flag('--id', columns[0].name)}, "
            "or pass --by-position if the lines are in the same order.",
        )


def _in_order(sheet: Sheet, columns: list[Column]) -> bool:
    cells = sheet.labels(columns[0])
    if len(columns) == 1 and isinstance(cells, np.ndarray):
        return bool(np.all(cells[1:] > cells[:-1]))
    ids = labels.named(sheet.key(columns), slice(10_000))
    return ids in (sorted(ids), sorted(ids, key=natural))


def natural(label: str) -> list[tuple[int, str]]:
    """A sort key that puts Fold2 before Fold10."""
    return [(len(part), part) if part.isdigit() else (0, part) for part in re.findall(r"\d+|\D+", label)]


def _refuse_one_value_a_split(sheets: list[Sheet], ids: list[Link], options: Options) -> None:
    for sheet in sheets[:1] if ids else sheets:
        splits = with_role(sheet.columns, Role.FOLD, Role.REPEAT, Role.SEED)
        named_rows = ids and any(column.role is Role.ID for column in columns_in(sheet, ids))
        by_sklearn = "fit_time" in sheet.table.names
        if by_sklearn or (splits and not named_rows and sheet.identifies(splits)):
            raise one_value_a_split(sheet.table.label, options)
