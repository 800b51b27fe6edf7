"""Keeping one kind of line, with --where."""

import numpy as np

from cvcompare._util.text import flag, listing
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import labels


def apply_where(draft: Draft, options: Options) -> None:
    """Keep the matching lines. Values for one column are alternatives."""
    for name, values in options.filters.items():
        column = find(draft.columns, name, draft.label)
        if column is None or column in draft.submitted:
            continue
        cells = draft.table.labels(column)
        if absent := [value for value in values if not labels.among(cells, [value]).any()]:
            raise InputError(
                f"No line of {draft.label} has {column.name}={absent[0]}.",
                f"Give --where one of {listing(draft.table.distinct(column), 12, last='or')}.",
            )
        draft.unfiltered = draft.unfiltered or draft.table
        draft.table = draft.table.take(np.flatnonzero(labels.among(cells, values)))
        if draft.kinds[column] in (Kind.FREE, Kind.SIZE) and column not in draft.flags:
            draft.kinds[column] = Kind.CONTEXT


def refuse_mixed_stages(draft: Draft) -> None:
    """Training lines must not be pooled with held-out ones."""
    for column in draft.of_kind(Kind.STAGE):
        stages = draft.table.distinct(column)
        held_out = [stage for stage in stages if not vocabulary.TRAIN_STAGE.fullmatch(stage)]
        held_out.sort(key=lambda stage: not vocabulary.TEST_STAGE.fullmatch(stage))
        if 0 < len(held_out) < len(stages):
            raise InputError(
                f"{draft.label} mixes training lines with held-out ones: {column.name} is {listing(stages)}.",
                f"Keep one kind, as in {flag('--where', column.name, held_out[0])}.",
            )
