"""Which of the first records is the header. Above it are titles and comments."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from cvcompare.read import vocabulary
from cvcompare.read.files.numbers import has_fraction, is_missing, looks_numeric
from cvcompare.read.files.text import Record
from cvcompare.read.names import is_known, kind_of
from cvcompare.read.vocabulary import Kind

_CELLS = 60  # Cells of a line enough to judge by.
_MOST_METADATA = 10  # Lines such as "seed,42" that may stand above a header.


@dataclass(frozen=True)
class Hints:
    """What the user has said that bears on finding the header."""

    names: frozenset[str] = frozenset()
    decimal: str | None = None
    id_list: bool = False


@dataclass(frozen=True)
class Shape:
    """What a line of data looks like."""

    width: int
    filled: int  # How many of its cells hold something.
    numeric: list[int]  # The places of its numbers.


@dataclass(frozen=True)
class Header:
    names: list[str] | None
    data_start: int  # The place of the first record of data.
    shape: Shape
    like_data: list[str] = field(default_factory=list)  # Lines above it that have the shape of data.


def is_comment(record: Record) -> bool:
    """A line that starts with a hash, or Excel's sep=, and holds no data."""
    return record.text.startswith(("# ", "sep=", '"sep=')) and not _has_numbers(record, 1)


def _has_numbers(record: Record, start: int = 0) -> bool:
    return any(map(looks_numeric, record.cells[start:_CELLS]))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def find_header(records: list[Record], separator: str, hints: Hints) -> Header:
    """A header of words, or else one of numbers, or else none."""
    shape = _shape_of_data([record for record in records if not is_comment(record)])
    place = _worded_header(records, shape, hints)
    place = _numbered_header(records, shape, hints) if place is None else place
    if place is None:
        data = (place for place, record in enumerate(records) if not _is_title(record, shape, hints))
        return Header(None, next(data, 0), shape)
    names, last = _names(records[: place + 1]), records[-1]
    # R's write.table gives the row labels no cell in the header.
    may_lack_labels = separator in " \t" or last.text.startswith('"')
    if may_lack_labels and shape.width == len(names) + 1 and last.cells[-1]:
        names = ["", *names]
    above = [
        each for each in records[:place] if _has_numbers(each) and _filled(each.cells) >= shape.filled > 1
    ]
    return Header(names, place + 1, shape, [record.text for record in above])


def _shape_of_data(records: list[Record]) -> Shape:
    """That of most of the lines with numbers."""
    with_numbers = list(filter(_has_numbers, records))
    widths = Counter(len(record.cells) for record in with_numbers or records)
    width = max(widths, key=lambda size: (size > 1, widths[size], size))
    sample = [record.cells for record in with_numbers if len(record.cells) == width][-20:]
    counts = Counter(at for cells in sample for at, cell in enumerate(cells[:_CELLS]) if looks_numeric(cell))
    filled = max(map(_filled, sample or [record.cells for record in records]))
    return Shape(width, filled, [place for place, count in counts.items() if 2 * count >= len(sample)])


def _is_title(record: Record, shape: Shape, hints: Hints) -> bool:
    """Where there is no header: a comment, or one cell of words that cannot be an id."""
    first = record.cells[0]
    is_one_word = (
        _filled(record.cells) == 1 < shape.filled and not _has_numbers(record) and not is_missing(first)
    )
    is_no_id = 0 in shape.numeric or " " in first or len(record.cells) == 1
    return is_comment(record) or (is_one_word and is_no_id and not hints.id_list)


def _uncommented(record: Record) -> list[str]:
    """numpy writes its header as a comment."""
    if not record.text.startswith("# "):
        return record.cells
    return record.cells[1:] if record.cells[0] == "#" else [record.cells[0][2:].strip(), *record.cells[1:]]


def _worded_header(records: list[Record], shape: Shape, hints: Hints) -> int | None:
    """Of the lines with words above the numbers, the one with the most known names."""
    best, best_merit = None, (0, 0)
    for place, cells, known in _worded_lines(records, shape):
        merit = (known, min(shape.filled, _filled(cells)))
        # Of two that do as well, the first is a title if an empty line follows it, or if the second is known.
        is_set_apart = known or records[place].start > records[place - 1].end
        if merit > best_merit or (merit == best_merit and is_set_apart and cells != records[best or 0].cells):
            best, best_merit = place, merit
    if best is not None and hints.id_list and shape.filled == 1:
        return best if _names_ids(_uncommented(records[best])[0], hints) else None
    return best


def _worded_lines(records: list[Record], shape: Shape) -> Iterator[tuple[int, list[str], int]]:
    """Each line that could be the header: its place, its cells, and how many of them are known names."""
    enough = max(1, min(2, shape.filled - 1), shape.filled // 2)
    data_lines, most_data_lines = 0, _MOST_METADATA
    for place, record in enumerate(records):
        cells = _uncommented(record)
        if data_lines >= most_data_lines:
            return
        if _filled(cells) < enough or record.text.lstrip('"').startswith("sep="):
            continue
        if not _has_words_on_top(cells, records[place + 1 :], shape):
            data_lines += not is_comment(record)
            continue
        known = sum(map(is_known, cells[:_CELLS]))
        if known or not (is_comment(record) or data_lines):
            most_data_lines = max(2, data_lines + 1)
            yield place, cells, known
        if not shape.numeric and _filled(cells) >= shape.filled:
            return


def _names_ids(name: str, hints: Hints) -> bool:
    return name.lower() in hints.names or kind_of(name) in (Kind.ID, Kind.ENTITY, Kind.INDEX)


def _has_words_on_top(cells: list[str], below: list[Record], shape: Shape) -> bool:
    if not shape.numeric:  # All text: a header does not come up again as a value.
        lines = (each.cells for each in below if each.cells != cells or len(cells) == 1)
        return any(map(is_known, cells)) or all(line[-1:] != cells[-1:] for line in lines)
    on_top = [cells[place] for place in shape.numeric if place < len(cells)]
    if any(map(looks_numeric, on_top)) or not any(map(_has_numbers, below)):
        return False
    if not all(map(is_missing, on_top)):
        return True
    # The only numbers are row labels, which have no name, or no cell.
    return not any(map(looks_numeric, cells)) and (not cells[0] or len(cells) < len(below[-1].cells))


def _numbered_header(records: list[Record], shape: Shape, hints: Hints) -> int | None:
    """As in `,0`, `fold,0.1,1.0` and `model,1,2,3`. It can only be the first line as wide as the data."""
    for place, record in enumerate(records):
        if len(record.cells) >= shape.width and _has_numbers(record):
            is_named_by_flag = not hints.names.isdisjoint(map(str.lower, record.cells))
            return (
                place if is_named_by_flag or _is_unlike(record.cells, records[place + 1 :], shape) else None
            )
    return None


def _is_unlike(cells: list[str], below: list[Record], shape: Shape) -> bool:
    """Whether a line with numbers differs in kind from those below it."""
    (corner, *rest), firsts = cells, [record.cells[0] for record in below]
    if not below or not rest or looks_numeric(corner):
        return False
    if is_missing(corner):  # An empty one stands above an index.
        return not corner and all(firsts) and not has_fraction(firsts)
    if 0 in shape.numeric:
        return True
    if is_known(corner) and corner not in firsts and not vocabulary.SPLIT_LABEL.fullmatch(corner):
        return kind_of(corner) is not Kind.FREE
    return len(rest) > 1 and all(map(str.isdecimal, rest)) and not any(map(str.isdecimal, below[0].cells))


def _names(records: list[Record]) -> list[str]:
    """The last of `records` as column names. A name that repeats takes in the heading above it."""
    names = [re.sub(r"^([*`']+)(.*)\1$", r"\2", cell) for cell in _uncommented(records[-1])]
    counts = Counter(filter(None, names))
    if len(records) > 1 and len(records[-2].cells) > 1:
        heading = ""
        for place, above in enumerate(records[-2].cells[: len(names)]):
            heading = above or heading
            if counts[names[place]] > 1:
                names[place] = f"{heading} {names[place]}".strip()
    return names
