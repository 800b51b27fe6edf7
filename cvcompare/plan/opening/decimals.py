"""What the mark means in 1,234 and in 1.234, which alone can be read both ways."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from cvcompare.table import Column, TableSource
from cvcompare.table.numbers import Marks, Meaning, is_ambiguous, looks_numeric


def plan_marks(source: TableSource, decimal: str | None) -> Callable[[Column], Marks]:
    """--decimal decides. Failing that the column's other numbers do, and then those of the whole table."""
    with_semicolons = source.separator == ";"

    @cache
    def usual() -> Marks:
        with_commas = (cell for cells in source.head for cell in cells if "," in cell)
        return _marks_shown(with_commas, with_semicolons) or Marks("decimal" if with_semicolons else None)

    @cache
    def marks(column: Column) -> Marks:
        if decimal:
            return Marks("decimal", "thousands") if decimal == "," else Marks("thousands", "decimal")
        if not with_semicolons and "," not in "".join(column.head):
            return Marks()
        return _marks_shown(column.head, with_semicolons) or usual()

    return marks


def _marks_shown(cells: Iterable[str], with_semicolons: bool) -> Marks | None:
    """What the unambiguous numbers among `cells` say about the others, if anything."""
    seen = set()
    for cell in cells:
        if not looks_numeric(cell) or is_ambiguous(cell):
            continue
        marks = [character for character in cell.partition("(")[2] or cell if character in ".,"]
        if len(marks) > 1:
            seen.add(f"{marks[0]} groups")
        if marks and marks.count(marks[-1]) == 1:
            seen.add(marks[-1])
        if re.fullmatch(r"-?[1-9]\d\d?", cell):
            seen.add("whole")
    if seen == {"whole"}:  # Beside 987, 1.234 is as likely a thousand as one.
        return Marks(None, None if with_semicolons else "decimal")

    def meaning(mark: str, other: str) -> Meaning:
        if f"{mark} groups" in seen:
            return None if mark in seen else "thousands"
        return None if other in seen or f"{other} groups" in seen else "decimal"

    return Marks(meaning(",", "."), meaning(".", ",")) if seen else None
