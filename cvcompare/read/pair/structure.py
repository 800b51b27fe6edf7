"""How the paired units relate: their groups, blocks, folds and sizes."""

import numpy as np

from cvcompare.arrays import Floats, Ints
from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells import labels
from cvcompare.read.layout.columns import find, no_such_column, with_role
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.options import Options
from cvcompare.read.pair import mismatch
from cvcompare.read.pair.keys import Keys, columns_in, natural, shared
from cvcompare.read.panel import Findings, Folds, Groups
from cvcompare.read.vocabulary import Role
from cvcompare.text import counted, flag


def repeated_rows(baseline: Sheet, keys: Keys) -> tuple[Ints, Ints] | None:
    """In repeated CV, each line's row, and each row's first line."""
    return labels.numbered(baseline.key(columns_in(baseline, keys.ids))) if keys.repeats else None


def groups(
    sheets: list[Sheet], keys: Keys, rows: tuple[Ints, Ints] | None, options: Options
) -> Groups | None:
    """`sheets` are the models', then the truth."""
    baseline = sheets[0]
    if options.group is not None:
        return Groups(_group_codes(sheets, options.group, keys, options), "grouped", options.group)
    if options.blocks is not None:
        # The lines of one row stay in one block.
        order, count = (rows[0], len(rows[1])) if rows else (np.arange(len(baseline)), len(baseline))
        if options.blocks > count:
            raise InputError(
                f"--blocks {options.blocks} is more than the {counted(count, 'row')}.", "Ask for fewer."
            )
        return Groups(order * options.blocks // count, "blocks")
    return rows and Groups(rows[0], "repeated", "/".join(column.name for column in keys.naming(baseline)))


def _group_codes(sheets: list[Sheet], name: str, keys: Keys, options: Options) -> Ints:
    found = [(sheet, column) for sheet in sheets if (column := find(sheet.columns, name, sheet.label))]
    if not found:
        raise no_such_column(
            "--group", name, " or ".join(s.label for s in sheets[:1] + sheets[1:][-1:]), sheets[-1].columns
        )
    sheet, column = found[0]
    cells = sheet.labels(column)
    if len(blank := labels.blank(cells)):
        raise mismatch.blank_ids(sheet, column, blank, options)
    codes, firsts = labels.numbered([cells])
    for other, theirs in found[1:]:
        if not _same_partition(codes, [cells], other.key([theirs])):
            raise InputError(
                f"{sheet.label} and {other.label} put the rows in different groups of {name}.",
                "Check that the ids mean the same rows in both."
                if keys.ids
                else "Save an id column in each.",
            )
    if len(firsts) < 2:
        raise InputError(
            f"Every row has the same {name}, and --group needs two groups or more.", "Leave it out."
        )
    return codes


def _same_partition(codes: Ints, ours: labels.Key, theirs: labels.Key) -> bool:
    return labels.same(ours, theirs) or np.array_equal(codes, labels.numbered(theirs)[0])


def folds(sheets: list[Sheet], truth: Sheet | None, keys: Keys, findings: Findings) -> Folds | None:
    """The folds that the models share. Folds that are only numbered differently are the same."""
    links = shared(sheets, Role.FOLD)[:1]
    if links:
        links = [link for link in keys.repeats or shared(sheets, Role.REPEAT) if link not in links] + links
        each = [sheet.key(columns_in(sheet, links)) for sheet in sheets]
    elif truth and not any(with_role(sheet.columns, Role.FOLD) for sheet in sheets):
        each = [truth.key([column]) for column in with_role(truth.columns, Role.FOLD)[:1]]
    else:
        each = []
    if not each:
        return None
    codes, firsts = labels.numbered(each[0])
    if not all(_same_partition(codes, each[0], theirs) for theirs in each[1:]):
        findings.different_folds = True
        return None
    if len(firsts) < 2 or len(firsts) == len(
        codes
    ):  # Leaving one row out at a time is the test on rows again.
        return None
    names = labels.named(each[0], firsts)
    order = sorted(range(len(names)), key=lambda place: natural(names[place]))
    return Folds(np.argsort(order)[codes], [names[place] for place in order])


def split_sizes(sheets: list[Sheet], split_ids: list[str]) -> Floats | None:
    found = [(sheet, c) for sheet in sheets for c in with_role(sheet.columns, Role.SIZE)[:1] if sheet.has(c)]
    if not found:
        return None
    (first, column), *others = found
    sizes = first.numbers(column)
    for sheet, own in others:
        theirs = sheet.numbers(own)
        if vocabulary.plain(own.name) == vocabulary.plain(column.name) and np.any(
            differs := np.abs(theirs - sizes) > 0
        ):
            at = int(differs.argmax())
            raise InputError(
                f"The size of split {split_ids[at]} differs: {column.name} is {sizes[at]:g} in {first.label} "
                f"and {theirs[at]:g} in {sheet.label}.",
                "Score every model on the same splits. If that column is not the split's size, rename it.",
            )
    return sizes if np.all(np.isfinite(sizes) & (sizes > 0)) else None


def check_same_data(sheets: list[Sheet]) -> None:
    baseline, *others = sheets
    for link in shared(sheets, Role.CONTEXT, Role.LOOSE_ID):
        column = link[baseline.table]
        if not all(vocabulary.DATA_SET.fullmatch(vocabulary.plain(each.header)) for each in link.values()):
            continue
        for sheet in others:
            ours, theirs = baseline.key([column]), sheet.key([link[sheet.table]])
            if len(differs := np.flatnonzero(~labels.equal(ours[0], theirs[0]))):
                a, b = (labels.named(key, differs[:1])[0] for key in (ours, theirs))
                raise InputError(
                    f"{baseline.label} was scored on the {column.name} {a}, and {sheet.label} on {b}.",
                    "Keep one with --where. If that is what tells the models apart, "
                    f"pass {flag('--model-column', column.name)}.",
                )


def check_design(baseline: Sheet, keys: Keys, findings: Findings, options: Options) -> None:
    count, folds = len(baseline), options.folds
    if folds is None:
        return
    if count > folds and count % folds and not findings.dropped:
        raise InputError(
            f"There are {count:,} splits, and no number of repeats of --folds {folds} makes that many.",
            "Give the number of folds in one repeat, or --test-fraction F for random hold-outs.",
        )
    key = keys.of(baseline)
    if len(key) == 2 and key[0].role is Role.REPEAT and key[1].role is Role.FOLD:
        in_one = int(np.bincount(labels.numbered(baseline.key(key[:1]))[0]).max())
        if folds == count > in_one > 1:
            raise InputError(
                f"{baseline.label} has {in_one} folds in each repeat, "
                f"and --folds {folds} would overstate the evidence.",
                f"Pass --folds {in_one}.",
            )
