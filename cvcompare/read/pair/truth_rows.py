"""Pairing the truth with the models. It may have more rows than they do."""

from dataclasses import replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.read.layout.columns import Column
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.pair import mismatch
from cvcompare.read.pair.keys import only_counts_lines
from cvcompare.read.pair.ledger import NOWHERE, Ledger, check_values, match_side, shifted_by_one
from cvcompare.read.pair.sides import Side, usages
from cvcompare.read.vocabulary import Role
from cvcompare.text import counted


def _has_usable_ids(ledger: Ledger, truth: Side) -> bool:
    """Row labels that only count the lines say nothing, unless the other side has the same ones reordered."""
    baseline, naming = ledger.baseline, ledger.keys.naming(ledger.baseline)
    ours_count = not naming or only_counts_lines(baseline, naming[0])
    theirs_count = not truth.ids or only_counts_lines(truth.sheet, truth.ids[0])
    if ledger.options.by_position or (ours_count and theirs_count):
        return False
    if not ours_count and not theirs_count:
        return True
    sheet, columns = (truth.sheet, truth.ids) if ours_count else (baseline, naming)
    if naming and truth.ids and naming[0].role is truth.ids[0].role is Role.INDEX:
        return not ours_count or _reorders_lines(sheet, columns)
    if _reorders_lines(sheet, columns) and not ours_count:
        raise InputError(
            f"{columns[0].name} in {sheet.label} numbers the rows out of order, "
            f"and {truth.sheet.label} has no such ids.",
            "Save the same id column in both, or pass --by-position if the lines are in the same order.",
        )
    return False


def _reorders_lines(sheet: Sheet, columns: list[Column]) -> bool:
    """Whether the ids are line numbers, shuffled."""
    cells = sheet.labels(columns[0])
    if len(columns) > 1 or not isinstance(cells, np.ndarray) or np.all(cells[1:] > cells[:-1]):
        return False
    return bool(cells.min() in (0, 1) and cells.max() - cells.min() == len(cells) - 1)


def match_truth(ledger: Ledger, truth: Side) -> Side:
    truth = truth if _has_usable_ids(ledger, truth) else replace(truth, ids=[])
    match = ledger.matches[truth.sheet] = match_side(ledger, truth)
    repeated = truth.sheet.index(truth.ids).repeated if len(match.repeated) and truth.ids else NOWHERE
    if len(repeated):
        raise mismatch.repeated_ids(truth.sheet, truth.ids, repeated, ledger.options)
    if truth.sheet.lines is not None and truth.ids:  # --where applies to the truth, and so to the models.
        whole = replace(truth, sheet=replace(truth.sheet, lines=None))
        unwanted = np.ones(len(whole.sheet), bool)
        unwanted[truth.sheet.lines] = False
        ledger.left_out |= ledger.on_baseline(match_side(ledger, whole).places, unwanted)
        ledger.spared.append((whole, unwanted))
    return truth


def check_truth(ledger: Ledger, truth: Side) -> None:
    baseline, options, match = ledger.baseline, ledger.options, ledger.matches[truth.sheet]
    if len(lacking := ledger.lacking(match.places)):
        naming, common = ledger.keys.naming(baseline), len(baseline) - len(lacking)
        if shifted_by_one(baseline.key(naming), truth.sheet.key(truth.ids)):
            raise mismatch.numbered_differently(baseline, truth.sheet)
        if not options.drop_incomplete or not common:
            ids = mismatch.units_at(baseline, naming, lacking, options)
            raise mismatch.missing_ids({truth.sheet: ids}, baseline, truth.sheet, common, options)
        ledger.incomplete[lacking] = True
    extra = match.extra[~usages(truth.sheet, truth.usage)[1][match.extra]] if truth.usage else match.extra
    if len(extra):
        ledger.findings.notes.append(
            f"{truth.sheet.label} has {counted(len(extra), 'more row')} than the models predicted, "
            "left unused."
        )
    if truth.target:
        check_values(ledger, truth.sheet, truth.target, truth.ids)
