"""From sources to a draft, which has a table and as yet no roles."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from cvcompare._util.names import TIME_STAMP, parts_that_differ
from cvcompare.errors import InputError
from cvcompare.files import open_source
from cvcompare.files.json_files import JsonDocument
from cvcompare.files.text import TextFile
from cvcompare.plan.draft import Draft
from cvcompare.plan.opening.decimals import plan_marks
from cvcompare.plan.opening.dialect import read_text
from cvcompare.plan.opening.header import Hints
from cvcompare.plan.opening.json_shapes import read_document
from cvcompare.sources import Source
from cvcompare.table import Store, Table
from cvcompare.table.source import TableSource, stacked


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
    twice = max(labels, key=labels.count)
    raise InputError(f"{twice} is given twice for {sources[0].name}.", "Give each run a file of its own.")


def check_numbered_headers(drafts: Sequence[Draft]) -> None:
    """pandas heads nameless columns 0, 1, 2, which is also a line of values."""

    if all(_may_be_numbered(draft.table.source) for draft in drafts):
        flags = " ".join(f"--column {column.place}" for column in drafts[0].columns)
        raise InputError(
            f"The first line of {drafts[0].label} may be values, or the numbers that pandas gives to "
            "nameless columns.",
            f"If it is a header, pass {flags}. If it is not, add one.",
        )


def _may_be_numbered(source: TableSource) -> bool:
    counts_up = all(cells[0] == str(place) for place, cells in enumerate(source.head))
    rest = [cell for cells in source.head for cell in cells[1:]] if counts_up else []
    return bool(source.separator and not source.has_header and rest) and not any(map(str.isdigit, rest))
