"""Columns that describe the unit itself must say the same in every input."""

from cvcompare._util.text import listing
from cvcompare.options import Options, Role
from cvcompare.read.pairing.paired import Paired
from cvcompare.read.questions import as_id, as_role, question
from cvcompare.read.sheet import Sheet, among, holders, named_in, without
from cvcompare.read.tidy import TargetColumn
from cvcompare.read.vocabulary import Kind

_DESCRIBING = (Kind.TARGET, Kind.HASH, Kind.STAGE, Kind.DATA_SET)
_IF_THE_ORDER_DIFFERS = "If the order differs, save an id column in each."


def target_holders(paired: Paired, target: TargetColumn) -> list[tuple[Sheet, str]]:
    return [(sheet, target.columns[sheet.plan]) for sheet in paired.every if sheet.plan in target.columns]


def check_targets(paired: Paired, targets: list[TargetColumn], options: Options) -> None:
    for target in targets:
        found = target_holders(paired, target)
        sheet, column = found[0]
        is_also_in_truth = options.truth is not None and sheet is paired.baseline
        choices = [as_role([column], Role.PREDICTION)] if is_also_in_truth else []
        fix = f"The models must be scored on the same rows. {_IF_THE_ORDER_DIFFERS}"
        paired.require_same(found, "The target", fix, choices)


def check_descriptions(paired: Paired, runs: list[Sheet], options: Options) -> None:
    """Such as a hash, a data set's name, or the size of a split."""
    key, fix = paired.baseline.plan.key, "The models must be scored on the same data."

    def describing(sheet: Sheet) -> list[str]:
        columns = sheet.of_kind(*_DESCRIBING, Kind.SIZE) if options.per_split else sheet.of_kind(*_DESCRIBING)
        if not key and not options.by_position:  # These are then the only sign that the order is the same.
            columns += among(sheet.with_role(Role.GROUP, Role.TIME), sheet.of_kind(Kind.ENTITY, Kind.TIME))
        return without(columns, sheet.with_role(Role.MODEL, Role.TARGET))

    for name in without(named_in(runs, describing), key):
        choice = as_role([name], Role.UNUSED, f"{name} may differ")
        paired.require_same(
            holders(runs, name), name, fix if key else f"{fix} {_IF_THE_ORDER_DIFFERS}", [choice]
        )


def check_other_ids(paired: Paired, runs: list[Sheet], options: Options) -> None:
    """An `id` may only number the lines of each file, while another column holds the real ids."""
    first, key = paired.baseline, paired.baseline.plan.key
    others = without(runs, [first])
    if options.by_position or first.flagged(Role.ID) or (options.per_split and key) or not others:
        return
    spare = [] if key else [Kind.FREE, Kind.STATUS, Kind.REMARK, Kind.CONTEXT, Kind.SETTING]
    for column in without(first.of_kind(Kind.ID, Kind.ENTITY, *spare), key):
        head = first.first_cells(column, 200)
        is_used = first.role(column) in (Role.VALUE, Role.PREDICTION, Role.TARGET)
        if len(set(head)) == len(head) > 1 and not is_used and not first.has_fractions(column):
            _check_other_id(first, column, others)


def _check_other_id(first: Sheet, column: str, others: list[Sheet]) -> None:
    may_be_an_index = not first.plan.key and column == first.columns[0] and first.is_whole(column)
    for other in others:
        theirs = other.find(column)
        places = first.ids([column]).places_in(other.ids([theirs])) if theirs else None
        if places is None:
            continue
        is_in_both = places.min() >= 0 and first.identified_by(column)
        if is_in_both or (may_be_an_index and other.plan is not first.plan):
            usual = listing(first.plan.key) or "position"
            problem = (
                f"{first.label} and {other.label} pair in one way by {column}, and in another by {usual}."
            )
            choices = [as_id(column), as_role([column], Role.UNUSED, f"pair the lines by {usual}")]
            raise question(first, problem, choices, [column, *first.plan.key])
