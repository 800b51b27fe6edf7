"""Keeping one kind of line, with --where."""

from dataclasses import replace

import numpy as np

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.read import cells, vocabulary
from cvcompare.read.questions import only_where, question
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.vocabulary import Kind


def filtered(sheet: Sheet, options: Options) -> Sheet:
    """The matching lines. Values for one column are alternatives."""
    kept = sheet
    for name, values in options.filters.items():
        column = sheet.find(name)
        if column is None or column in sheet.plan.submitted:
            continue
        labels = kept.distinct(column)
        spelled = np.array(list(map(cells.canonical, labels)), object)
        wanted = [cells.canonical(cells.spelled_as_label(value)) for value in values]
        if absent := without(wanted, spelled):
            raise InputError(
                f"No line of {sheet.label} has {column}={values[wanted.index(absent[0])]}.",
                f"Give --where one of {listing(labels, 12, last='or')}.",
            )
        kept = replace(
            kept.drop(np.flatnonzero(~np.isin(spelled, wanted)[kept.codes(column)])), unfiltered=sheet
        )
        if sheet.kinds[column] in (Kind.FREE, Kind.SIZE) and column not in sheet.flags:
            sheet.set_kind([column], Kind.CONTEXT)
    return kept


def refuse_mixed_stages(sheet: Sheet) -> None:
    """Training lines must not be pooled with held-out ones."""
    for column in sheet.of_kind(Kind.STAGE):
        stages = sheet.distinct(column)
        held_out = without(stages, filter(vocabulary.TRAIN_STAGE.fullmatch, stages))
        held_out.sort(key=lambda stage: not vocabulary.TEST_STAGE.fullmatch(stage))
        if 0 < len(held_out) < len(stages):
            raise question(
                sheet,
                f"{sheet.label} mixes training lines with held-out ones: {column} is {listing(stages)}.",
                [only_where(column, stage) for stage in held_out],
                [column],
            )
