"""A column that says which rows are public, as a competition's solution file has."""

from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Mask
from cvcompare._util.text import listing
from cvcompare.options import Role
from cvcompare.read import vocabulary
from cvcompare.read.questions import as_role, question
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.vocabulary import Kind

_MEANINGS = vocabulary.USAGES | vocabulary.YES_OR_NO


@dataclass(frozen=True)
class Usage:
    public: Mask
    ignored: Mask


def usage_of(sheet: Sheet) -> Usage | None:
    """None where no column says. A feature may be called usage or public too."""
    for column in sheet.of_kind(Kind.USAGE):
        labels = list(map(str.lower, sheet.distinct(column)))
        if column not in sheet.flags and vocabulary.USAGES.keys().isdisjoint(labels):
            continue
        if odd := without(labels, _MEANINGS):
            problem = f"{sheet.label} has {listing(map(repr, odd), 3)} in its {column} column."
            choices = [as_role([column], Role.UNUSED)]
            raise question(sheet, problem, choices, [column], "Its cells must be Public, Private or Ignored.")
        sheet.assign([column], Role.USAGE, "it says which rows are public")
        meanings, codes = np.array(list(map(_MEANINGS.get, labels))), sheet.codes(column)
        return Usage((meanings == "public")[codes], (meanings == "ignored")[codes])
    return None
