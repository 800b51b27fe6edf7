"""Putting every input in the baseline's order, and refusing or dropping the lines that do not pair."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.parallel import in_threads
from cvcompare._util.text import counted, listing
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read.pairing import mismatch
from cvcompare.read.pairing.paired import Paired
from cvcompare.read.pairing.usage import usage_of
from cvcompare.read.sheet import ARRAY, Sheet, is_nameless, only, without
from cvcompare.read.units.repeats import name_repeats, refuse_blank_ids, repeated_ids
from cvcompare.read.units.sides import Side, refuse_series_in_its_order


def align(runs: Sequence[Sheet], sides: Sequence[Side], listed: Side | None, options: Options) -> Paired:
    """`runs` hold the lines of each run of each model, the baseline's first."""
    aligner = _Aligner(runs[0], options)
    aligner.match_models(runs)
    for side in sides:
        aligner.match_side(side, runs)
    public = aligner.find_public_rows(runs, listed)
    for run in runs[1:]:
        aligner.check_model(run)
    for side in sides:
        aligner.check_side(side)
        if aligner.places[side.sheet] is not None:
            refuse_series_in_its_order(side.sheet, sides)
    return aligner.finish(public)


@dataclass
class _Aligner:
    first: Sheet
    options: Options
    # The place in each input of each of the baseline's lines, or None where they are in the same order.
    places: dict[Sheet, Ints | None] = field(default_factory=dict)
    unwanted: list[Sheet] = field(default_factory=list)  # Ignored rows, and those that --where left out.
    by_position: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    has_usage: bool = False

    def __post_init__(self) -> None:
        self.left_out: Mask = np.zeros(len(self.first), bool)
        self.incomplete: Mask = np.zeros(len(self.first), bool)

    def match_models(self, runs: Sequence[Sheet]) -> None:
        plan = self.first.plan
        if plan.key:
            self._check_key(self.first)
        self.places |= zip(runs, in_threads(self._match_model, runs, len(self.first)), strict=True)
        has_no_ids = not plan.key or (plan.numbered and self.options.per_split)
        if len(runs) > 1 and has_no_ids and not all(map(_is_an_array_in_a_dict, runs)):
            self.by_position.append(listing(dict.fromkeys(run.label for run in runs), 3))

    def _match_model(self, run: Sheet) -> Ints | None:
        if not run.plan.key:
            mismatch.check_lengths(self.first, run, self.options)
            return None
        places = self.first.key().places_in(run.key())
        has_the_same_ids = len(run) == len(self.first) and not len(self._lacking(places))
        if not has_the_same_ids:
            self._check_key(run)
        return places

    def _check_key(self, run: Sheet) -> None:
        refuse_blank_ids(run, without(run.plan.key, run.with_role(Role.SEGMENT)))
        if not run.key().are_unique:
            raise repeated_ids(run, run.plan.key, self.options)

    def _places_of(self, side: Side, sheet: Sheet) -> Ints | None:
        if side.ours:
            return self.first.ids(side.ours).places_in(sheet.ids(sheet.plan.ids))
        mismatch.check_lengths(self.first, sheet, self.options)
        return None

    def _check_order(self, side: Side, runs: Sequence[Sheet]) -> None:
        """An input with no ids goes by the baseline's order, which must then be the only one."""
        others = [run for run in runs if run.plan is not self.first.plan]
        if any(self.places[run] is not None for run in others):
            raise InputError(
                f"{side.sheet.label} has no ids, and the models' files are in different orders.",
                "Save it with the same id column.",
            )
        if side.sheet.plan.layout != ARRAY:
            self.by_position.append(f"{side.sheet.label} and {self.first.label}")

    def match_side(self, side: Side, runs: Sequence[Sheet]) -> None:
        sheet = side.sheet
        if not side.ours:
            self._check_order(side, runs)
        else:
            self._check_ids_of_side(sheet)
        self.places[sheet] = self._places_of(side, sheet)
        if side.ours and (whole := sheet.unfiltered):  # --where applies to the truth, and so to the models.
            self._leave_out(whole, self._places_of(side, whole), ~whole.frame.index.isin(sheet.frame.index))

    def _check_ids_of_side(self, sheet: Sheet) -> None:
        if sheet.plan.ids and not sheet.identified_by(*sheet.plan.ids):
            raise InputError(
                name_repeats(sheet, sheet.plan.ids, self.options.unit),
                "Remove the repeats, or keep one kind of line with --where COL=VALUE.",
            )

    def _leave_out(self, sheet: Sheet, places: Ints | None, marks: Mask) -> None:
        self.left_out |= _carried(places, marks)
        if sheet.plan.ids and marks.any():
            self.unwanted.append(sheet.take(np.flatnonzero(marks)))

    def _lacking(self, places: Ints | None) -> Ints:
        """The wanted units that have no line in the other input."""
        return np.empty(0, np.intp) if places is None else np.flatnonzero((places < 0) & ~self.left_out)

    def _extra(self, sheet: Sheet, places: Ints | None) -> Sheet:
        """Its wanted lines that the baseline lacks."""
        is_extra = np.zeros(len(sheet) + 1, bool)
        if places is not None:
            is_extra[:] = True
            is_extra[places] = False
        extra = sheet.take(np.flatnonzero(is_extra[:-1]))
        return _not_in(extra, self.unwanted)

    def find_public_rows(self, runs: Sequence[Sheet], listed: Side | None) -> Mask | None:
        """Also leaves out the rows that a Usage column ignores."""
        found = self._usages(self.places) if not self.options.per_split else {}
        if listed:
            if not listed.ours:
                self._check_order(listed, runs)
            places = self._places_of(listed, listed.sheet)
            found = self._usages({listed.sheet: places})
            self._check_listed(listed, places, runs, is_a_table=bool(found))
            if not found:
                return _carried(places, np.ones(len(listed.sheet), bool))
        self.has_usage = bool(found)
        for sheet, public in list(found.items())[1:]:
            self._check_same_public_rows(next(iter(found.items())), (sheet, public))
        return next(iter(found.values()), None)

    def _usages(self, places: dict[Sheet, Ints | None]) -> dict[Sheet, Mask]:
        found = {}
        for sheet, own in places.items():
            if usage := usage_of(sheet):
                self._leave_out(sheet, own, usage.ignored)
                found[sheet] = _carried(own, usage.public)
        return found

    def _check_same_public_rows(self, one: tuple[Sheet, Mask], other: tuple[Sheet, Mask]) -> None:
        unpaired = np.concatenate([self._lacking(self.places[sheet]) for sheet, _ in (one, other)])
        if np.delete((one[1] != other[1]) & ~self.left_out, unpaired).any():
            raise InputError(
                f"{one[0].label} and {other[0].label} disagree on which rows are public.",
                "Give the list with --public-ids FILE.",
            )

    def _check_listed(
        self, listed: Side, places: Ints | None, runs: Sequence[Sheet], *, is_a_table: bool
    ) -> None:
        """It may list a row that --where took out, or that only the baseline lacks, but no unknown one."""
        if is_a_table:
            self._check_ids_of_side(listed.sheet)
        extra = _not_in(self._extra(listed.sheet, places), [run.unfiltered or run for run in runs])
        if len(extra):
            unknown = extra.name_lines(extra.plan.ids, np.arange(len(extra)), "row")
            raise InputError(
                f"{extra.label} lists {unknown}, which {self.first.label} does not have.",
                "List only ids that the files have. A header must be the name of an id column, such as id.",
            )

    def check_model(self, run: Sheet) -> None:
        first, places, unit = self.first, self.places[run], self.options.unit
        lacking = self._lacking(places)
        if places is None or (len(run) == len(first) and places.min() >= 0):
            return
        extra = self._extra(run, places)
        lacks = {run.label: first.name_lines(first.plan.key, lacking, unit)} if len(lacking) else {}
        if len(extra):
            lacks[first.label] = extra.name_lines(run.plan.key, np.arange(len(extra)), unit)
            self.dropped.append(f"{lacks[first.label]}, which {first.label} lacks")
        if lacks:
            mismatch.refuse_missing_ids(
                lacks, first, first.plan.key, run, int(np.sum(places >= 0)), self.options
            )
        self.incomplete[lacking] = True

    def check_side(self, side: Side) -> None:
        """It may have more rows than the models do, but not fewer."""
        sheet, places = side.sheet, self.places[side.sheet]
        if len(lacking := self._lacking(places)):
            lacks = {sheet.label: self.first.name_lines(side.ours, lacking, self.options.unit)}
            mismatch.refuse_missing_ids(
                lacks, self.first, side.ours, sheet, len(self.first) - len(lacking), self.options
            )
            self.incomplete[lacking] = True
        if count := len(self._extra(sheet, places)):
            self.remarks.append(
                f"{sheet.label} has {counted(count, 'more row')} than the models predicted, left unused."
            )
        ours, theirs = map(_as_shown, (side.ours, sheet.plan.ids))
        if side.ours and (not self.first.plan.key or ours.casefold() != theirs.casefold()):
            self.remarks.append(f"The rows of {sheet.label} were matched by its {theirs}.")

    def finish(self, public: Mask | None) -> Paired:
        """Units that some input lacks stay for now, so that they are dropped together with any gaps."""
        kept = np.flatnonzero(~self.left_out) if self.left_out.any() else None

        def ordered(sheet: Sheet) -> Sheet:
            places = self.places[sheet]
            if places is None:
                return sheet if kept is None else sheet.take(kept)
            # The baseline has the key, so the others need not carry theirs along.
            return _without_columns(sheet, without(sheet.plan.key, sheet.flags)).take(
                places if kept is None else places[kept]
            )

        sheets = dict(zip(self.places, in_threads(ordered, self.places, len(self.first)), strict=True))
        if kept is not None:
            public, self.incomplete = None if public is None else public[kept], self.incomplete[kept]
        notes = (self.by_position, self.dropped, self.remarks)
        return Paired(sheets, self.options.unit, self.incomplete, public, self.has_usage, *notes)


def _carried(places: Ints | None, marks: Mask) -> Mask:
    """Marks on another input's lines, carried over to the baseline's."""
    return marks if places is None else np.append(marks, False)[places]


def _not_in(sheet: Sheet, others: Sequence[Sheet]) -> Sheet:
    """Its lines for the rows that none of the others has."""
    for other in others:
        if len(sheet) and other.plan.ids:
            sheet = sheet.take(np.flatnonzero(~sheet.ids(sheet.plan.ids).are_in(other.ids(other.plan.ids))))
    return sheet


def _as_shown(columns: list[str]) -> str:
    return listing("index" if is_nameless(column) else column for column in columns)


def _without_columns(sheet: Sheet, columns: list[str]) -> Sheet:
    kinds = only(sheet.kinds, without(sheet.columns, columns))
    return replace(sheet, frame=sheet.frame.drop(columns=columns), kinds=kinds)


def _is_an_array_in_a_dict(run: Sheet) -> bool:
    """These are the columns of one table, whose order nobody doubts."""
    return all(
        each.named_by_user and isinstance(each.data, list | tuple | np.ndarray) for each in run.plan.sources
    )
