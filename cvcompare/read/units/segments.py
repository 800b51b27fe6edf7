"""Which columns cut the units into segments: those of --by or, without it, the data sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from cvcompare._util.text import plain
from cvcompare.options import Options, Role
from cvcompare.read.names import kind_of
from cvcompare.read.sheet import Sheet, alike, holders, named_in
from cvcompare.read.vocabulary import Kind


@dataclass(frozen=True)
class Segmenting:
    column: str
    binds: bool = True  # Whether a gate must hold in each segment.


def find_segments(sheets: Sequence[Sheet], options: Options) -> list[Segmenting]:
    """`sheets` hold the lines of one model from each input, and then the truth and the arrays."""
    asked = named_in(sheets, lambda sheet: sheet.flagged(Role.SEGMENT))
    by, balance = (set(map(plain, map(attrgetter("name"), named))) for named in (options.by, options.balance))
    found = [Segmenting(name, binds=plain(name) not in balance - by) for name in asked]
    if options.per_split or not (asked or options.may_search):
        for name in named_in(sheets, _data_set_columns):
            sheet, column = holders(sheets, name)[0]
            if 1 < sheet.count(column) < len(sheet) and not any(
                _decides(sheet, each, column) for each in asked
            ):
                found.insert(0, Segmenting(name, binds=options.per_split))
                asked.append(name)
    for each in found:
        for sheet, column in holders(sheets, each.column):
            sheet.assign([column], Role.SEGMENT, "it names data sets, each with several lines")
    return found


def _data_set_columns(sheet: Sheet) -> list[str]:
    """--id does not make the lines of one data set separate ones."""
    return sheet.of_kind(Kind.DATA_SET) + alike(sheet.flagged(Role.ID), kind_of, [Kind.DATA_SET])


def _decides(sheet: Sheet, segments: str, column: str) -> bool:
    """Whether each of the segments lies within one value of the column."""
    own = sheet.find(segments)
    return own is not None and sheet.count(own, column) == sheet.count(own)
