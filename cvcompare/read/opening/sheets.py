"""From sources to a sheet: name the columns, load those that may matter, and keep the lines of data."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from cvcompare._util.text import plain
from cvcompare.options import ColumnFlag, Options, Role
from cvcompare.read import cells, vocabulary
from cvcompare.read.files import Hints, Opened, load, open_source
from cvcompare.read.files.labels import SPACES, to_text
from cvcompare.read.files.numbers import are_mostly_numbers, has_fraction, looks_numeric
from cvcompare.read.opening import kinds
from cvcompare.read.opening.notes import without_notes
from cvcompare.read.opening.summary_lines import without_numbered_summaries, without_totals
from cvcompare.read.sheet import Flags, Plan, Sheet, alike, among, find, only, without
from cvcompare.read.vocabulary import ABOUT_MODELS, NO_FEATURES, Kind
from cvcompare.sources import Source, part_names

_MAY_HOLD_NUMBERS = (Kind.FREE, Kind.TARGET, Kind.WEIGHT, Kind.SIZE, Kind.DETAIL, *ABOUT_MODELS)
_ROLES_OF_LABELS = {Role.ID, Role.MODEL, Role.GROUP, Role.SPLIT, Role.RUN}
_KEPT_AS_WRITTEN = re.compile(r"0\d+|\d{16,}")  # As numbers, these would lose digits.


@dataclass(frozen=True)
class Opener:
    """How one sort of input is opened, such as a model's file or the truth."""

    options: Options
    flags: Sequence[ColumnFlag]  # Those that apply to it.
    hints: Hints
    wanted: Callable[[Plan], list[str]]  # The columns to load, beside those that flags name.
    holds_models: bool = False

    def open(self, source: Source, last_name: str = "") -> Sheet:
        """`last_name` is for an array, which has no name of its own."""
        return without_numbered_summaries(self.load(source, last_name), self.options)

    def load(self, source: Source, last_name: str = "") -> Sheet:
        """With any lines of means and totals still in it."""
        with ExitStack() as stack:
            opened = open_source(source, self.hints, stack)
            if last_name:
                opened = replace(opened, header=[*opened.header[:-1], last_name], has_header=True)
            plan, places = _plan(source, opened)
            flags = self._flags(plan)
            filters = list(filter(None, map(partial(find, plan.head), self.options.filters)))
            wanted = among(places, [*self.wanted(plan), *flags, *filters, next(iter(places))])
            matched = (find(plan.head, each.column) for each in self.options.where if each.sign == "=")
            searched = without(places, wanted + plan.of_kind(*NO_FEATURES)) if self.options.may_search else []
            loaded = among(places, wanted + searched)
            labels = {*filter(None, matched), *filter(partial(_holds_labels, plan, flags), loaded)}
            frame = load(opened, only(places, loaded), labels, self.options.decimal)
        # No rule looks at a remark, so what is loaded only for --by auto leaves the reading as it was.
        own_kinds = only(plan.kinds, loaded) | dict.fromkeys(searched, Kind.REMARK)
        sheet = Sheet(opened.label, frame, own_kinds, flags, plan)
        sheet.assign(sheet.flagged(Role.UNUSED), Role.UNUSED)
        return without_notes(sheet)

    def _flags(self, plan: Plan) -> dict[str, Flags]:
        """Also gives their kinds to the columns that they name."""
        if self.holds_models:
            for column in kinds.named_as_values(plan, self.options):
                plan.kinds[column], plan.reasons[column] = Kind.FREE, "a flag names it"
        flags = kinds.flags_of(plan.head, self.flags)
        plan.flagged = set(flags)
        for column, asked in flags.items():
            plan.kinds[column] = kinds.kind_by_flags(asked, plan.kinds[column])
        return flags

    def join(self, sheets: Sequence[Sheet]) -> Sheet:
        """The files under one name as one table, with a column that says which each line is from."""
        sheets = [without_numbered_summaries(sheet, self.options) for sheet in sheets]
        if len(sheets) == 1:
            return sheets[0]

        sheets = [without_totals(sheet, self.options) for sheet in sheets]
        plan = _joined_plan([sheet.plan for sheet in sheets])
        loaded = alike(plan.head, plain, map(plain, chain(*(sheet.columns for sheet in sheets))))
        frame = {
            column: cells.as_column(*(sheet.cells_or_gaps(column) for sheet in sheets)) for column in loaded
        }

        names = part_names(plan.sources)
        plan.file_column = "file" if "file" not in plan.head else "file (added)"
        plan.head[plan.file_column], plan.kinds[plan.file_column] = names, Kind.SEED
        files = np.arange(len(sheets), dtype=np.int32).repeat(list(map(len, sheets)))
        frame[plan.file_column] = cells.as_column(to_text(names).take(files))
        flags = self._flags(plan)

        label = f"the files of {plan.sources[0].name}"
        own_kinds = only(plan.kinds | dict.fromkeys(sheets[0].of_kind(Kind.REMARK), Kind.REMARK), frame)
        return Sheet(label, pd.DataFrame(frame, copy=False), own_kinds, flags, plan)


def _plan(source: Source, opened: Opened) -> tuple[Plan, dict[str, int]]:
    """The plan as far as the names give it, and each column's place. Of two namesakes, the first stays."""
    source = replace(source, label=opened.label)
    plan = Plan([source], opened.dialect, {}, opened.has_header, opened.separator, skipped=opened.skipped)
    places: dict[str, int] = {}
    for place, (name, written) in enumerate(zip(opened.header, opened.head, strict=True)):
        column = name or f"column {place + 1}"
        head = [cell.strip(SPACES) for cell in written]
        places.setdefault(column, place)
        if plan.head.setdefault(column, head) != head:
            plan.twins.add(column)
        if "%" in "".join(head):
            plan.percents.add(column)
    plan.typed_text = set(alike(places, places.get, opened.typed_text))
    plan.kinds = kinds.kinds_by_name(plan, set(alike(places, places.get, opened.nested)))
    return plan, places


def _holds_labels(plan: Plan, flags: dict[str, Flags], column: str) -> bool:
    """Whether its cells are kept as text, in which 1.10 is not 1.1."""
    kind, head = plan.kinds[column], plan.head[column]
    is_a_setting = kind is Kind.SETTING and vocabulary.NUMERIC_SETTING.fullmatch(plain(column))
    if kind is Kind.ID or is_a_setting or not _ROLES_OF_LABELS.isdisjoint(flags.get(column, ())):
        return True
    if has_fraction(head):
        return False
    if kind not in _MAY_HOLD_NUMBERS or any(map(_KEPT_AS_WRITTEN.fullmatch, head)):
        return True
    return any(head) and not (any(map(looks_numeric, head)) and are_mostly_numbers(head))


def _joined_plan(plans: list[Plan]) -> Plan:
    first = plans[0]
    joined = replace(first, dialect=f"{len(plans):,} files of {first.dialect}", head={}, kinds={})
    for plan in plans:
        for column in plan.head:
            if not find(joined.head, column):
                joined.head[column], joined.kinds[column] = plan.head[column], plan.kinds[column]
    for name in ("sources", "summaries", "skipped", "doubtful", "commented"):
        setattr(joined, name, list(chain(*(getattr(plan, name) for plan in plans))))
    joined.twins = set().union(*(plan.twins for plan in plans))
    return joined
