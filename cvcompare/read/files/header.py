"""Which of the first lines is the header, what it names, and where the data starts."""

import re
from collections import Counter
from dataclasses import dataclass

from cvcompare.errors import InputError
from cvcompare.read.cells.numbers import is_missing, looks_numeric
from cvcompare.read.files.rows import GAPS, ONE_COLUMN, SAMPLE, Row, first_lines, separator_of, split
from cvcompare.read.files.table import Hints, no_data
from cvcompare.read.vocabulary import SPLIT_LABEL, Role, is_known, role_of


@dataclass(frozen=True)
class Shape:
    separator: str
    header: list[str] | None
    above: list[Row]  # The title lines and the header.
    rows: list[Row]

    @property
    def width(self) -> int:
        """The usual number of cells on a line of data."""
        return Counter(len(row.cells) for row in self.rows).most_common(1)[0][0]


@dataclass(frozen=True)
class _Body:
    """What the lines of data look like."""

    numeric: list[int]  # The columns of numbers.
    filled: int


def shape_of(text: str, label: str, hints: Hints, separator: str | None = None) -> Shape:
    lines = first_lines(text)
    found = separator or separator_of(lines, hints)
    shape = _shape(split(lines, found), found, label, hints)
    if found in (",", " ") and not separator and _is_one_number_a_line(shape, label, hints):
        return _shape(split(lines, ONE_COLUMN), ONE_COLUMN, label, hints)
    return shape


def _counts(cells: list[str]) -> bool:
    return any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))


def _is_one_number_a_line(shape: Shape, label: str, hints: Hints) -> bool:
    """Whether `4,25` is one number and not two cells."""
    if len(shape.header or ()) > 1 or not all(
        looks_numeric(r.text) or is_missing(r.text) for r in shape.rows
    ):
        return False
    firsts = [row.cells[0] for row in shape.rows]
    if shape.above and len(heading := shape.above[-1].cells) == 1 and not shape.rows[0].after_gap:
        return is_known(heading[0]) or not _counts(firsts)
    if shape.separator != "," or hints.decimal or len(firsts) < 2:
        return shape.separator == hints.decimal
    if set(firsts) <= {"0", "-0"}:
        return True
    could_be_units = all(re.fullmatch(r"-?\d\d?,\d+", row.text) for row in shape.rows)
    if (
        could_be_units
        and not _counts(sorted(firsts, key=int))
        and any(len(r.cells[1]) > 1 for r in shape.rows)
    ):
        raise InputError(
            f"In {label}, {shape.rows[0].text!r} may be one number with a decimal comma, "
            "or an id and a value.",
            "Pass --decimal , for the first, or --decimal . for the second.",
        )
    return False


def _shape(rows: list[Row], separator: str, label: str, hints: Hints) -> Shape:
    if all(row.is_comment for row in rows):
        raise no_data(label)
    body = _body([row for row in rows if not row.is_comment])
    place = _header_place(rows, body, hints)
    if place is None:
        start = next((at for at, row in enumerate(rows) if not _is_title(row, body, hints)), 0)
        return Shape(separator, None, rows[:start], [row for row in rows[start:] if not row.is_comment])
    header, start = _names(rows[: place + 1], separator), place + 1
    last = rows[-1]
    # R and pandas leave the row labels out of the header, when they print a table.
    printed = separator in (" ", GAPS, "\t") or last.text.startswith('"')
    if printed and any(
        len(row.cells) == len(header) + 1 and row.cells[-1]
        for row in rows[start:][-1:] + rows[start : start + 1]
    ):
        header = ["", *header]
    if start + 1 < len(rows) and len(header) > 1:
        below = rows[start]
        if not header[0] and below.filled == 1 and is_known(below.cells[0]):  # pandas names its index here.
            header[0], start = below.cells[0], start + 1
        elif _holds_units(below) and (
            role_of(header[0]) is not Role.OTHER or not all(map(is_missing, below.cells))
        ):
            start += 1
    if not (data := [row for row in rows[start:] if not row.is_comment]):
        raise no_data(label)
    return Shape(separator, header, rows[:start], data)


def _body(rows: list[Row]) -> _Body:
    with_numbers = [row for row in rows if row.has_number]
    widths = Counter(len(row.cells) for row in with_numbers or rows)
    width = max(widths, key=lambda size: (size > 1, widths[size], size))
    sample = [row for row in with_numbers if len(row.cells) == width][-20:]
    numbers = Counter(
        at for row in sample for at, cell in enumerate(row.cells[:SAMPLE]) if looks_numeric(cell)
    )
    numeric = [place for place, count in sorted(numbers.items()) if 2 * count >= len(sample)]
    return _Body(numeric, max(row.filled for row in sample or rows))


def _is_title(row: Row, body: _Body, hints: Hints) -> bool:
    if row.is_comment or row.text.startswith("sep="):
        return True
    if hints.id_list or row.filled > 1 or row.has_number or is_missing(row.cells[0]):
        return False
    return body.filled > 1 and (0 in body.numeric or " " in row.cells[0] or len(row.cells) == 1)


def _holds_units(row: Row) -> bool:
    return not row.has_number and all(re.fullmatch(r"-?|%|\(.*\)|\[.*\]", cell) for cell in row.cells)


def _header_place(rows: list[Row], body: _Body, hints: Hints) -> int | None:
    enough = max(1, min(2, body.filled - 1), body.filled // 2)
    full = [at for at, row in enumerate(rows[:SAMPLE]) if sum(map(bool, _uncommented(row))) >= enough]
    full = [at for at in full if not rows[at].text.startswith("sep=")]
    place = _worded_header(rows, full, body)
    if place is None:
        # A header with numbers among its names can only be the first line as wide as the data.
        full = [at for at, row in enumerate(rows[:SAMPLE]) if row.has_number and not row.is_comment]
        wide = [at for at in full if len(rows[at].cells) >= len(rows[full[-1]].cells)]
        return (
            wide[0]
            if wide and _is_numbered_header(rows[wide[0]].cells, rows[wide[0] + 1 :], body, hints)
            else None
        )
    name = _uncommented(rows[place])[0]
    names_ids = name.lower() in hints.names or role_of(name) in (Role.ID, Role.LOOSE_ID, Role.INDEX)
    return None if hints.id_list and body.filled == 1 and not names_ids else place


def _worded_header(rows: list[Row], places: list[int], body: _Body) -> int | None:
    """Of the lines with words above the numbers, the one that reads most like a header."""
    best, best_merit, data_lines = None, (0, 0), 0
    for place in places:
        row, cells = rows[place], _uncommented(rows[place])[:SAMPLE]
        known = sum(map(is_known, cells))
        if not _has_words_on_top(cells, rows[place + 1 :], body):
            data_lines += not row.is_comment
            if data_lines >= (10 if best is None else 2):
                break
        elif known or not (row.is_comment or data_lines):
            merit = (known, min(body.filled, row.filled))
            if merit > best_merit or (merit == best_merit and (row.after_gap or known)):
                best, best_merit = place, merit
            if not body.numeric and row.filled >= body.filled:
                break
    return best


def _uncommented(row: Row) -> list[str]:
    """numpy writes its header as a comment."""
    if not row.is_comment:
        return row.cells
    return row.cells[1:] if row.cells[0] == "#" else [row.cells[0][2:].strip(), *row.cells[1:]]


def _has_words_on_top(cells: list[str], below: list[Row], body: _Body) -> bool:
    if not body.numeric:  # All text: a header does not come up again as a value.
        again = any(row.cells[-1:] == cells[-1:] and (row.cells != cells or len(cells) == 1) for row in below)
        return any(map(is_known, cells)) or not again
    on_top = [cells[at] for at in body.numeric if at < len(cells)]
    if any(map(looks_numeric, on_top)) or not any(row.has_number for row in below):
        return False
    if not all(map(is_missing, on_top)):
        return True
    # The row labels have no name, or no cell.
    return not any(map(looks_numeric, cells)) and (not cells[0] or len(cells) < len(below[-1].cells))


def _is_numbered_header(cells: list[str], below: list[Row], body: _Body, hints: Hints) -> bool:
    """As in `,0`, `fold,0.1,1.0` and `model,1,2,3`."""
    if not hints.names.isdisjoint(cell.lower() for cell in cells):
        return True
    corner, *rest = cells
    if not below or not rest or looks_numeric(corner) or (corner and is_missing(corner)):
        return False
    firsts = [row.cells[0] for row in below[:SAMPLE]]
    if not corner:  # Above an index, or the empty edge of a Markdown table.
        if not any(firsts):
            inner = [Row(row.cells[1:-1] or [""], row.text, 0, False, 1) for row in below]
            return len(rest) > 2 and _is_numbered_header(rest[:-1], inner, _body(inner), hints)
        return all(firsts) and not any(
            re.search(r"[.,]\d*[1-9]", first) and looks_numeric(first) for first in firsts
        )
    if 0 in body.numeric or (is_known(corner) and corner not in firsts and not SPLIT_LABEL.fullmatch(corner)):
        return role_of(corner) is not Role.OTHER or 0 in body.numeric
    under = [cell for row in below[:SAMPLE] for cell in row.cells[1:SAMPLE]]
    return len(rest) > 1 and all(map(str.isdecimal, rest)) and not any(map(str.isdecimal, under))


def _names(rows: list[Row], separator: str) -> list[str]:
    """The last of `rows` as column names. A name that repeats takes in the heading above it."""
    wrapping = "*`'" if separator == "|" else "'"
    names = [re.sub(rf"^([{wrapping}]+)(.*)\1$", r"\2", cell) for cell in _uncommented(rows[-1])]
    counts = Counter(filter(None, names))
    if len(rows) > 1 and max(counts.values(), default=0) > 1 and len(rows[-2].cells) > 1:
        heading = ""
        for place, above in enumerate(rows[-2].cells[: len(names)]):
            heading = above or heading
            if counts[names[place]] > 1:
                names[place] = f"{heading} {names[place]}".strip()
    return names
