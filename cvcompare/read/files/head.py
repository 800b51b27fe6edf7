"""What the first lines of delimited text say: the separator, the header, and where the data starts."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from cvcompare.errors import InputError
from cvcompare.read.files.table import HEAD_LINES, Hints, no_data
from cvcompare.read.files.unpack import LONGEST_LINE
from cvcompare.read.labels import SPACES
from cvcompare.read.numbers import is_missing, looks_numeric
from cvcompare.read.vocabulary import Role, is_known, role_of
from cvcompare.text import shortened

ONE_COLUMN = "\x1f"
GAPS = "  "  # Columns lined up with two or more spaces, so that a name may hold one.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_NO_CONTENT = re.compile(r"[-=+:|,;\s]*")
_SAMPLED_CELLS = 60


@dataclass(frozen=True)
class Row:
    cells: list[str]
    text: str
    end: int  # The offset, in characters, of the next line.
    after_gap: bool

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("# ")


@dataclass(frozen=True)
class Shape:
    separator: str
    header: list[str] | None
    above: list[Row]  # The title lines and the header.
    rows: list[Row]
    width: int  # The usual number of cells on a line of data.


def shape_of(text: str, label: str, hints: Hints, separator: str | None = None) -> Shape:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines: list[tuple[str, int]] = []
    for found in islice(_LINE.finditer(text), 50 * HEAD_LINES):
        if len(lines) < 2 * HEAD_LINES and (found[0].strip() or not lines or lines[-1][0].strip()):
            lines.append((found[0], found.end()))
    shape = _shape(lines, separator or _separator(lines, hints), label, hints)
    if shape.separator in (",", " ") and not separator and _is_one_number_a_line(shape, hints):
        shape = _shape(lines, ONE_COLUMN, label, hints)
    return shape


def _split(lines: list[tuple[str, int]], separator: str) -> list[Row]:
    texts = [line for line, _ in lines]
    if separator in (" ", GAPS):
        texts = [text.strip(" \r\n") + "\n" for text in texts]
    if separator == GAPS:
        texts, separator = [re.sub(" {2,}", "\t", text) for text in texts], "\t"
    escape = "\\" if separator == "|" else None
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, escapechar=escape)
    rows, start, gap = [], 0, False
    for cells in reader:
        text = lines[start][0].strip("\r\n")
        if _NO_CONTENT.fullmatch(text) and text.strip() != "-":
            gap = True
        else:
            rows.append(Row([cell.strip(SPACES) for cell in cells], text, lines[reader.line_num - 1][1], gap))
            gap = False
        start = reader.line_num
    return rows


def _separator(lines: list[tuple[str, int]], hints: Hints) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0][0])):
        return declared[1]
    sample = [(line[:4000].rstrip("\r\n") + "\n", end) for line, end in lines[:_SAMPLED_CELLS]]
    whole = "".join(line for line, _ in sample)
    bare = sum(not re.search(r"[\t;|,]", line) for line, _ in sample if line.strip())
    choices = [mark for mark in "\t;|," if mark in whole]
    spaced = sum(_could_be_spaced(line) for line, _ in sample if line.strip())
    if " " in whole and not hints.id_list and 2 * spaced > sum(bool(line.strip()) for line, _ in sample):
        choices += [" ", GAPS] if GAPS in whole else [" "]

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in _split(sample, separator) if not row.is_comment]
        if separator == ONE_COLUMN:
            return sum(looks_numeric(row.cells[0]) for row in rows), bare
        # Lines that were cut short for this sample differ in width, and count as alike.
        widths = [min(len(row.cells), _SAMPLED_CELLS) for row in rows]
        usual = Counter(width for width in widths if width > 1).most_common(1)
        alike = [row for row, width in zip(rows, widths, strict=True) if usual and width == usual[0][0]]
        numeric = sum(
            any(map(looks_numeric, row.cells[:_SAMPLED_CELLS])) for row in rows if len(row.cells) > 1
        )
        return numeric, len(alike)

    return max([*choices, ONE_COLUMN], key=merit)


def _could_be_spaced(line: str) -> bool:
    bare = re.sub(r'"[^"]*"', "", line)
    return not re.search(r"[\t;|]", bare) and all(
        looks_numeric(word) and word[-1] != "," for word in bare.split() if "," in word
    )


def _is_one_number_a_line(shape: Shape, hints: Hints) -> bool:
    """Whether `4,25` is one number and not two cells."""
    if shape.header and len(shape.header) > 1:
        return False
    if not all(looks_numeric(row.text) or is_missing(row.text) for row in shape.rows):
        return False
    if hints.decimal == "," and shape.separator == ",":
        return True
    firsts = [row.cells[0] for row in shape.rows]
    if shape.above and len(shape.above[-1].cells) == 1 and not shape.rows[0].after_gap:
        return firsts not in ([str(n) for n in range(start, start + len(firsts))] for start in (0, 1))
    return len(firsts) > 1 and set(firsts) <= {"0", "-0"}


def _shape(lines: list[tuple[str, int]], separator: str, label: str, hints: Hints) -> Shape:
    rows = _split(lines, separator)
    body = [row for row in rows if not row.is_comment]
    if not body:
        raise no_data(label)
    with_numbers = [row for row in body if any(map(looks_numeric, row.cells[:_SAMPLED_CELLS]))]
    widths = Counter(len(row.cells) for row in with_numbers or body)
    width = max(widths, key=lambda size: (size > 1, widths[size], size))
    sample = [row for row in with_numbers if len(row.cells) == width][-20:]
    numeric = [
        place
        for place in range(min(width, _SAMPLED_CELLS))
        if 2 * sum(looks_numeric(row.cells[place]) for row in sample) > len(sample) - (len(sample) > 1)
    ]
    used = max((row.filled for row in sample), default=max(row.filled for row in body))
    place = _header_place(rows, numeric, used, hints)
    if place is None:
        start = next((at for at, row in enumerate(rows) if not _is_title(row, numeric, used, hints)), 0)
        return Shape(
            separator, None, rows[:start], [row for row in rows[start:] if not row.is_comment], width
        )
    data = [row for row in rows[place + 1 :] if not row.is_comment]
    if not data:
        raise no_data(label)
    width = Counter(len(row.cells) for row in data).most_common(1)[0][0]
    header = _names(rows[: place + 1], separator)
    # R and pandas leave the row labels out of the header, when they print a table.
    if (
        len(header) == width - 1
        and data[0].cells[-1]
        and (separator in (" ", GAPS, "\t") or data[0].text[0] == '"')
    ):
        header = ["", *header]
    return Shape(separator, header, rows[: place + 1], data, width)


def _is_title(row: Row, numeric: list[int], used: int, hints: Hints) -> bool:
    if row.is_comment or row.text.startswith("sep="):
        return True
    if hints.id_list or row.filled > 1 or looks_numeric(row.cells[0]) or is_missing(row.cells[0]):
        return False
    return used > 1 and (0 in numeric or " " in row.cells[0] or len(row.cells) == 1)


def _header_place(rows: list[Row], numeric: list[int], used: int, hints: Hints) -> int | None:
    """Of the lines above the data that could be the header, the one that reads most like one."""
    best, best_merit, data_lines = None, (0, 0), 0
    for place, row in enumerate(rows[:_SAMPLED_CELLS]):
        cells = _uncommented(row)[:_SAMPLED_CELLS]
        known = sum(is_known(cell) for cell in cells if not looks_numeric(cell))
        filled = min(used, sum(map(bool, _uncommented(row))))
        if not _could_be_header(cells, place, rows, numeric, hints) or filled < max(
            1, min(2, used - 1), used // 2
        ):
            data_lines += not row.is_comment and row.filled >= used
            if data_lines >= (2 if best is not None else 10):
                break
            continue
        if (row.is_comment or data_lines) and not known:
            continue
        merit = (known, filled)
        if best is None or merit > best_merit or (merit == best_merit and (row.after_gap or known)):
            best, best_merit = place, merit
        if not numeric and filled >= used:
            break
    if best is not None and hints.id_list and used == 1:
        name = _uncommented(rows[best])[0]
        return (
            best
            if name.lower() in hints.names or role_of(name) in (Role.ID, Role.LOOSE_ID, Role.INDEX)
            else None
        )
    return best


def _uncommented(row: Row) -> list[str]:
    """numpy writes its header as a comment."""
    if not row.is_comment:
        return row.cells
    return row.cells[1:] if row.cells[0] == "#" else [row.cells[0][2:].strip(), *row.cells[1:]]


def _could_be_header(cells: list[str], place: int, rows: list[Row], numeric: list[int], hints: Hints) -> bool:
    if not cells or cells[0].startswith("sep="):
        return False
    if not numeric:  # All text: a header does not come up again as a value.
        again = any(row.cells[-1:] == cells[-1:] and row.cells != cells for row in rows[place + 1 :])
        alone = len(cells) == 1 and any(row.cells == cells for row in rows[place + 1 :])
        return any(map(is_known, cells)) or not (again or alone)
    over_numbers = [cells[at] for at in numeric if at < len(cells)]
    if not any(map(looks_numeric, over_numbers)):
        return not all(map(is_missing, over_numbers)) or (
            not over_numbers and len(cells) + 1 == len(rows[-1].cells)
        )
    if any(len(row.cells) == len(cells) and any(map(looks_numeric, row.cells)) for row in rows[:place]):
        return False
    # Some of the names are numbers, as in `,0` or `model,1,2,3`.
    if not hints.names.isdisjoint(cell.lower() for cell in cells) and not any(
        r.filled >= len(cells) for r in rows[:place]
    ):
        return True
    if not cells[0]:
        return cells[1:] == [str(n) for n in range(len(cells) - 1)] or cells[1:] == [
            str(n + 1) for n in range(len(cells) - 1)
        ]
    if not looks_numeric(cells[0]) and 0 in numeric:
        return not is_missing(cells[0])
    return any(role_of(cell) is not Role.OTHER for cell in cells if cell and not is_missing(cell))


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


def too_many_cells(label: str, line: str, width: int) -> InputError:
    return InputError(
        f"{label} has a line with more cells than its {width} columns: {shortened(line)!r}.",
        "Put quotes round any cell that holds the separator, such as a number with a decimal comma.",
    )
