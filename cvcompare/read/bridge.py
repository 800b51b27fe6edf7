"""The reader's panel, as the `PairedData` that the core takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cvcompare.data import Measured, ModelValues, PairedData, ReadNotes, Target, Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.read import read_panel
from cvcompare.read.inputs import sources_of
from cvcompare.read.options import checked
from cvcompare.sources import source_of

_GROUPINGS = {"grouped": Unit.GROUP, "blocks": Unit.BLOCK, "repeated": Unit.REPEAT}


def read_measured(
    command: str, inputs: tuple[object, ...], keywords: Mapping[str, Any]
) -> tuple[Measured, tuple[str, ...]]:
    options, sources = (
        checked(command, {k: v for k, v in keywords.items() if k != "runs"}),
        sources_of(inputs),
    )
    sides = [source_of(side, "") for side in (options.truth, options.public_ids) if side is not None]
    paths = tuple(source.path for source in (*sources, *sides) if source.path)
    if paths.count("-") > 1:
        raise InputError("Standard input can be read only once.", "Give the other inputs as files.")
    panel, units = read_panel(sources, options), []
    if panel.split_ids:
        units.append(UnitColumn(Unit.SPLIT, "split", np.arange(len(panel)), panel.split_ids))
    if panel.sizes is not None:
        units.append(UnitColumn(Unit.SIZE, "size", panel.sizes))
    if panel.groups:
        units.append(
            UnitColumn(
                _GROUPINGS[panel.groups.method], panel.groups.column or "line order", panel.groups.codes
            )
        )
    if panel.folds:
        units.append(UnitColumn(Unit.FOLD, "fold", panel.folds.codes, panel.folds.labels))
    if panel.public is not None:
        units.append(UnitColumn(Unit.PUBLIC, "public", panel.public))
    found = panel.findings
    data = PairedData(
        panel.metric,
        tuple(
            ModelValues(entry.name, (entry.values,), (), entry.file, entry.column) for entry in panel.entries
        ),
        None if panel.truth is None else Target((found.target or "",), panel.truth),
        tuple(units),
        panel.ranked,
        panel.lines_per_row,
    )
    notes = ReadNotes(
        paired_by=panel.paired_by,
        by_position=tuple(found.by_position),
        dropped=tuple(found.dropped),
        summaries=tuple(found.skipped),
        different_folds=found.different_folds,
        local_name=panel.local_name,
        remarks=tuple(found.notes),
    )
    return Measured(data, notes, lambda name: name == panel.metric.name), paths
