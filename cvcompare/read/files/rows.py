"""The first lines of delimited text, split into cells, and the separator that splits them best."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from cvcompare.read.cells.labels import SPACES
from cvcompare.read.cells.numbers import looks_numeric
from cvcompare.read.files.table import HEAD_LINES, Hints
from cvcompare.read.files.unpack import LONGEST_LINE

ONE_COLUMN = "\x1f"
GAPS = "  "  # Columns lined up with two or more spaces, so that a name may hold one.
SAMPLE = 60  # Lines, and cells of a line, enough to judge by.
WRAPPING = r"```\w*|(?:Name: .*)?dtype: \w+"  # What Markdown and pandas print round a table.

Line = tuple[str, int]  # Its text, and the offset in characters of the next.

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_NO_CONTENT = re.compile(rf"[|,;\s]*|[-=+:|,;\s]*(?:[-=]{{3}}|:-|-:|\|--?\|)[-=+:|,;\s]*|{WRAPPING}")


@dataclass(frozen=True)
class Row:
    cells: list[str]
    text: str
    end: int
    after_gap: bool
    lines: int  # More than one where a quoted cell holds line ends.

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def has_number(self) -> bool:
        return any(map(looks_numeric, self.cells[:SAMPLE]))

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("# ")


def first_lines(text: str) -> list[Line]:
    lines: list[Line] = []
    for found in islice(_LINE.finditer(text), 50 * HEAD_LINES):
        if found[0].strip() or not lines or lines[-1][0].strip():
            lines.append((found[0], found.end()))
        if len(lines) > HEAD_LINES + SAMPLE:
            break
    return lines


def split(lines: list[Line], separator: str) -> list[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    texts = [line for line, _ in lines]
    if separator in (" ", GAPS):
        texts = [text.strip(" \r\n") + "\n" for text in texts]
    if separator == GAPS:
        texts, separator = [re.sub(" {2,}", "\t", text) for text in texts], "\t"
    escape = "\\" if separator == "|" else None
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, escapechar=escape)
    rows, start, gap = [], 0, False
    for cells in reader:
        text, end = lines[start][0].strip("\r\n"), reader.line_num
        if not (is_empty := bool(_NO_CONTENT.fullmatch(text[:1000]))):
            rows.append(
                Row([cell.strip(SPACES) for cell in cells], text, lines[end - 1][1], gap, end - start)
            )
        start, gap = end, is_empty
    return rows


def separator_of(lines: list[Line], hints: Hints) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t ])"?\s*', lines[0][0])):
        return declared[1]
    sample = [(line[:4000].rstrip("\r\n") + "\n", end) for line, end in lines[:SAMPLE]]
    filled = [line for line, _ in sample if line.strip()]
    whole = "".join(filled)
    choices = [mark for mark in "\t;|," if mark in whole]
    if not hints.id_list and 2 * sum(map(_could_be_spaced, filled)) > len(filled):
        choices += [mark for mark, sign in ((":", ": "), (" ", " "), (GAPS, GAPS)) if sign in whole]

    def merit(separator: str) -> tuple[int, int]:
        """The lines in which it finds a number, then those that it splits alike."""
        rows = [row for row in split(sample, separator) if not row.is_comment]
        if separator == ONE_COLUMN:
            return sum(row.has_number for row in rows), sum(
                not re.search(r"[\t;|,]", line) for line in filled
            )
        rows = [row for row in rows if len(row.cells) > 1]
        # Lines that were cut short for this sample differ in width, and count as alike.
        widths = Counter(min(len(row.cells), SAMPLE) for row in rows for _ in range(row.lines))
        return sum(row.lines for row in rows if row.has_number), max(widths.values(), default=0)

    return max([*choices, ONE_COLUMN], key=merit)


def _could_be_spaced(line: str) -> bool:
    bare = re.sub(r'"[^"]*"', "", line)
    words = (word for word in bare.split() if "," in word)
    return not re.search(r"[\t;|]", bare) and all(looks_numeric(word) and word[-1] != "," for word in words)
