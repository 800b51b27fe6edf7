"""Workbooks. A sheet has titles, gaps and totals as text files do, so it is read as one."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from typing import IO, Any

lazy from python_calamine import CalamineWorkbook

from cvcompare.errors import InputError
from cvcompare.read.files.numbers import looks_numeric
from cvcompare.read.files.opened import HEAD_LINES
from cvcompare.read.files.text import TextFile, from_utf8
from cvcompare.read.files.unpack import first_bytes, one_part, unless_damaged

_MOST_CELLS = 30_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_workbook(file: IO[bytes], label: str, sheet: str | None) -> TextFile:
    """The named sheet, or else the only one with numbers."""
    with unless_damaged(label, "read as a workbook"):
        is_xlsx = _check_extent(file, label)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        names = [sheet] if sheet in book.sheet_names else book.sheet_names
        sheets = {
            name: _lines(book.get_sheet_by_name(name, load_merged_cells=is_xlsx), is_xlsx) for name in names
        }
    filled = [name for name, lines in sheets.items() if lines]
    with_numbers = [name for name in filled if sum(map(_has_number, sheets[name][:HEAD_LINES])) > 1]
    lines = sheets[one_part(label, "sheet", with_numbers or filled, sheet)]
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, line) for line in lines)
    return from_utf8(text.getvalue().encode(), label, workbook=True)


def _check_extent(file: IO[bytes], label: str) -> bool:
    """calamine fills in every cell up to the last. Returns whether merged cells can be read."""
    if not zipfile.is_zipfile(file):
        return True
    if b"opendocument" in first_bytes(file, 128):
        return False
    archive = zipfile.ZipFile(file)
    for name in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)):
        cells = _FILLED_CELL.findall(archive.read(name))
        widest = max(
            {letters for letters, _ in cells}, key=lambda letters: (len(letters), letters), default=b""
        )
        columns = sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(widest)))
        if cells and columns * int(cells[-1][1]) > _MOST_CELLS:
            raise InputError(
                f"{label} has a sheet that reaches the cell {(widest + cells[-1][1]).decode()}, and the "
                f"limit is {_MOST_CELLS:,} cells.",
                "Clear any stray cell far from the table, or save the table as CSV.",
            )
    return True


def _lines(sheet: Any, has_merged_cells: bool) -> list[list[Any]]:
    """A label merged over several lines, as pandas writes a model's name, belongs to each of them."""
    lines: list[list[Any]] = sheet.to_python()
    if not has_merged_cells:
        return lines
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        spanned = lines[first - top : last - top + 1] if first >= top and column >= left else []
        for line in spanned[1:]:
            line[column - left : column - left + 1] = spanned[0][column - left : column - left + 1]
    return lines


def _has_number(line: Sequence[object]) -> bool:
    return any(looks_numeric(str(cell)) for cell in line)


def _written(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return cell.date() if isinstance(cell, datetime.datetime) and cell.time() == datetime.time() else cell
