"""Which of the first records is the header. Above it are titles and comments."""

import re
from collections import Counter
from dataclasses import dataclass, field

from cvcompare.files.text import Record
from cvcompare.plan import vocabulary
from cvcompare.plan.names import is_known, kind_of
from cvcompare.plan.vocabulary import Kind
from cvcompare.table.numbers import is_missing, looks_numeric

_CELLS = 60  # Cells of a line enough to judge by.
_MOST_METADATA = 10  # Lines such as "seed,42" that may stand above a header.


@dataclass(frozen=True)
class Hints:
    """What the user has said that bears on finding the header."""

    names: frozenset[str] = frozenset()
    decimal: str | None = None
    id_list: bool = False


@dataclass(frozen=True)
class Header:
    names: list[str] | None
    data_start: int  # The place of the first record of data.
    width: int  # The usual number of cells in one.
    has_numbers: bool
    like_data: list[str] = field(default_factory=list)  # Lines above it that have the shape of data.


def is_comment(record: Record) -> bool:
    return record.text.startswith(("# ", "sep=", '"sep=')) and not _has_numbers(record, 1)


def _has_numbers(record: Record, start: int = 0) -> bool:
    return any(map(looks_numeric, record.cells[start:_CELLS]))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def find_header(records: list[Record], separator: str, hints: Hints) -> Header:
    body = [record for record in records if not is_comment(record)]
    with_numbers = [record for record in body if _has_numbers(record)]
    widths = Counter(len(record.cells) for record in with_numbers or body)
    width = max(widths, key=lambda size: (size > 1, widths[size], size))
    sample = [record for record in with_numbers if len(record.cells) == width][-20:]
    counts = Counter(
        at for record in sample for at, cell in enumerate(record.cells[:_CELLS]) if looks_numeric(cell)
    )
    numeric = [place for place, count in counts.items() if 2 * count >= len(sample)]
    filled = max(_filled(record.cells) for record in sample or body)

    place = _worded_header(records, numeric, filled, hints)
    if place is None:
        place = _numbered_header(records, width, numeric, hints)
    if place is None:
        start = next(
            (at for at, each in enumerate(records) if not _is_title(each, numeric, filled, hints)), 0
        )
        return Header(None, start, width, bool(numeric))
    names, start = _names(records[: place + 1]), place + 1
    # R and pandas leave the row labels out of the header, when they print a table.
    may_lack_labels = separator in " \t" or records[-1].text.startswith('"')
    if may_lack_labels and width == len(names) + 1 and records[-1].cells[-1]:
        names = ["", *names]
    if start + 1 < len(records) and len(names) > 1 and not names[0]:
        below = records[start].cells
        if _filled(below) == 1 and is_known(below[0]):  # pandas names its index here.
            names[0], start = below[0], start + 1
    like_data = [
        each.text for each in records[:place] if _has_numbers(each) and _filled(each.cells) >= filled > 1
    ]
    return Header(names, start, width, bool(numeric), like_data)


def _is_title(record: Record, numeric: list[int], filled: int, hints: Hints) -> bool:
    if is_comment(record):
        return True
    first = record.cells[0]
    if hints.id_list or _filled(record.cells) > 1 or _has_numbers(record) or is_missing(first):
        return False
    return filled > 1 and (0 in numeric or " " in first or len(record.cells) == 1)


def _uncommented(record: Record) -> list[str]:
    """numpy writes its header as a comment."""
    if not record.text.startswith("# "):
        return record.cells
    return record.cells[1:] if record.cells[0] == "#" else [record.cells[0][2:].strip(), *record.cells[1:]]


def _worded_header(records: list[Record], numeric: list[int], filled: int, hints: Hints) -> int | None:
    """Of the lines with words above the numbers, the one with the most known names."""
    best, best_merit, data_lines = None, (0, 0), 0
    enough = max(1, min(2, filled - 1), filled // 2)
    for place, record in enumerate(records):
        cells = _uncommented(record)
        if _filled(cells) < enough or record.text.lstrip('"').startswith("sep="):
            continue
        if not _has_words_on_top(cells, records[place + 1 :], numeric):
            data_lines += not is_comment(record)
            if data_lines >= (_MOST_METADATA if best is None else 2):
                break
            continue
        known = sum(map(is_known, cells[:_CELLS]))
        merit = (known, min(filled, _filled(cells)))
        is_repeat = best is not None and cells == records[best].cells
        follows_title = best is not None and (known or record.start > records[place - 1].end)
        is_plausible = known or not (is_comment(record) or data_lines)
        if is_plausible and not is_repeat and (merit > best_merit or (merit == best_merit and follows_title)):
            best, best_merit = place, merit
        if not numeric and _filled(cells) >= filled:
            break
    if best is not None and hints.id_list and filled == 1:
        name = _uncommented(records[best])[0]
        if name.lower() not in hints.names and kind_of(name) not in (Kind.ID, Kind.ENTITY, Kind.INDEX):
            return None
    return best


def _has_words_on_top(cells: list[str], below: list[Record], numeric: list[int]) -> bool:
    if not numeric:  # All text: a header does not come up again as a value.
        again = any(
            each.cells[-1:] == cells[-1:] and (each.cells != cells or len(cells) == 1) for each in below
        )
        return any(map(is_known, cells)) or not again
    on_top = [cells[place] for place in numeric if place < len(cells)]
    if any(map(looks_numeric, on_top)) or not any(map(_has_numbers, below)):
        return False
    if not all(map(is_missing, on_top)):
        return True
    # The only numbers are row labels, which have no name, or no cell.
    return not any(map(looks_numeric, cells)) and (not cells[0] or len(cells) < len(below[-1].cells))


def _numbered_header(records: list[Record], width: int, numeric: list[int], hints: Hints) -> int | None:
    """As in `,0`, `fold,0.1,1.0` and `model,1,2,3`. It can only be the first line as wide as the data."""
    wide = (at for at, each in enumerate(records) if len(each.cells) >= width and _has_numbers(each))
    place = next(wide, None)
    if place is None:
        return None
    (corner, *rest), below = records[place].cells, records[place + 1 :]
    if not hints.names.isdisjoint(cell.lower() for cell in (corner, *rest)):
        return place
    if not below or not rest or looks_numeric(corner) or (corner and is_missing(corner)):
        return None
    firsts = [record.cells[0] for record in below]
    if not corner:  # Above an index.
        is_header = all(firsts) and not any(
            looks_numeric(cell) and re.search(r"[.,]\d*[1-9]", cell) for cell in firsts
        )
    elif 0 in numeric:
        is_header = True
    elif is_known(corner) and corner not in firsts and not vocabulary.SPLIT_LABEL.fullmatch(corner):
        is_header = kind_of(corner) is not Kind.FREE
    else:
        under = [cell for record in below for cell in record.cells[1:_CELLS]]
        is_header = len(rest) > 1 and all(map(str.isdecimal, rest)) and not any(map(str.isdecimal, under))
    return place if is_header else None


def _names(records: list[Record]) -> list[str]:
    """The last of `records` as column names. A name that repeats takes in the heading above it."""
    names = [re.sub(r"^([*`']+)(.*)\1$", r"\2", cell) for cell in _uncommented(records[-1])]
    counts = Counter(filter(None, names))
    if len(records) > 1 and max(counts.values(), default=0) > 1 and len(records[-2].cells) > 1:
        heading = ""
        for place, above in enumerate(records[-2].cells[: len(names)]):
            heading = above or heading
            if counts[names[place]] > 1:
                names[place] = f"{heading} {names[place]}".strip()
    return names
