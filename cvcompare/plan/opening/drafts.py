"""From what the user passed to a draft for each input."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.files import open_source
from cvcompare.files.json_files import JsonDocument
from cvcompare.files.text import TextFile
from cvcompare.names import TIME_STAMP, parts_that_differ
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import kind_of
from cvcompare.plan.opening.decimals import plan_marks
from cvcompare.plan.opening.dialect import read_text
from cvcompare.plan.opening.header import Hints
from cvcompare.plan.opening.json_shapes import read_document
from cvcompare.plan.vocabulary import Kind
from cvcompare.sources import Source, expand, from_argument
from cvcompare.table import Store, Table
from cvcompare.table.source import TableSource, stacked

MOST_FILES = 10_000
_TABLE_KINDS = (Kind.ID, Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.TARGET)


def sources_of(inputs: Sequence[object]) -> list[Source]:
    """The arguments of the API, as sources."""
    if len(inputs) == 1 and isinstance(items := inputs[0], list | tuple) and all(map(_is_input, items)):
        inputs = items
    if len(inputs) == 1 and isinstance(models := inputs[0], Mapping) and not _is_one_table(models):
        sources = [source for name, item in models.items() for source in _sources_of_model(str(name), item)]
    else:
        sources = [
            source
            for number, item in enumerate(inputs, 1)
            for source in from_argument(item, f"input {number}")
        ]
    if not sources:
        raise InputError("There is nothing to compare.", "Pass the results of two models or more.")
    if len(sources) > MOST_FILES:
        raise InputError(
            f"There are {len(sources):,} files, and the limit is {MOST_FILES:,}.", "Join them into fewer."
        )
    return sources


def _sources_of_model(name: str, item: object) -> list[Source]:
    """A list of inputs, or of arrays longer than the list, is the model's runs."""
    if isinstance(item, list | tuple) and item and all(_is_run(each, len(item)) for each in item):
        return [
            source
            for run, each in enumerate(item, 1)
            for source in expand(each, f"run {run} of {name}", name)
        ]
    return expand(item, name, name)


def _is_run(item: object, count: int) -> bool:
    if isinstance(item, str):
        return os.path.isfile(item)
    return _is_input(item) or (isinstance(item, np.ndarray) and item.ndim > 0 and len(item) > count)


def _is_input(item: object) -> bool:
    """Whether an item of a list is one model's results, and not one line of a table."""
    if isinstance(item, Mapping):
        return not vocabulary.SKLEARN_COLUMNS.isdisjoint(item) and np.iterable(item.get("fit_time"))
    pandas = sys.modules.get("pandas")
    return isinstance(item, str | os.PathLike) or bool(
        pandas and isinstance(item, pandas.DataFrame | pandas.Series)
    )


def _is_one_table(data: Mapping[object, object]) -> bool:
    """Whether a dict holds columns, as `cv_results_` does, and not one entry for each model."""
    if any(isinstance(item, str | Mapping) or getattr(item, "ndim", 1) > 1 for item in data.values()):
        return False
    names = list(map(str, data))
    has_key = len(names) > 2 and any(kind_of(name) in _TABLE_KINDS for name in names)
    return has_key or not vocabulary.SKLEARN_COLUMNS.isdisjoint(names)


def open_draft(sources: list[Source], hints: Hints, stack: ExitStack, last_name: str = "") -> Draft:
    """Files under one name are read as one table, with a column that says which each line is from."""
    opened = [_open_table(source, hints, stack) for source in sources]
    source = opened[0][0]
    if last_name:
        source = replace(source, names=[*source.names[:-1], last_name], has_header=True)
    if len(sources) > 1:
        source = stacked(
            f"the files of {sources[0].name}", [each for each, _ in opened], _part_names(sources)
        )
    like_data = [line for _, lines in opened for line in lines]
    return Draft(sources, Table(Store(source, plan_marks(source, hints.decimal))), skipped=like_data)


def _open_table(source: Source, hints: Hints, stack: ExitStack) -> tuple[TableSource, list[str]]:
    opened = open_source(source, stack)
    if isinstance(opened, TextFile):
        return read_text(opened, hints, stack)
    return read_document(opened) if isinstance(opened, JsonDocument) else opened, []


def _part_names(sources: list[Source]) -> list[str]:
    labels = [source.label for source in sources]
    for spellings in ([TIME_STAMP.sub("", label) for label in labels], labels):
        names = parts_that_differ(spellings)
        if all(names) and len(set(names)) == len(names):
            return names
    if len(set(labels)) < len(labels):
        raise InputError(
            f"{max(labels, key=labels.count)} is given twice for {sources[0].name}.", "Give each run once."
        )
    return labels


def check_numbered_headers(drafts: Sequence[Draft]) -> None:
    """pandas heads nameless columns 0, 1, 2, which is also a line of values."""

    def is_doubtful(source: TableSource) -> bool:
        numbered = [cells[0] for cells in source.head] == [str(place) for place in range(len(source.head))]
        rest = [cell for cells in source.head for cell in cells[1:]]
        return bool(
            source.separator
            and not source.has_header
            and numbered
            and rest
            and not any(map(str.isdigit, rest))
        )

    if all(is_doubtful(draft.table.source) for draft in drafts):
        flags = " ".join(f"--column {column.place}" for column in drafts[0].columns)
        raise InputError(
            f"The first line of {drafts[0].label} may be values, or the numbers that pandas gives to "
            "nameless columns.",
            f"If it is a header, pass {flags}. If it is not, add one.",
        )
