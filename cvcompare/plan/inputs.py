"""Opening every input, and the steps that each goes through before any is set beside another."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from cvcompare._util.parallel import in_threads
from cvcompare.data import InputReading
from cvcompare.errors import InputError
from cvcompare.options import ColumnFlag, Options, Role
from cvcompare.plan import kinds
from cvcompare.plan.corrections import correct_kinds, free_picked_columns
from cvcompare.plan.draft import Draft, find, no_such_column
from cvcompare.plan.lines.across import unfold
from cvcompare.plan.lines.filters import apply_where, refuse_mixed_stages
from cvcompare.plan.lines.notes import skip_notes, skip_shared_gaps
from cvcompare.plan.lines.summaries import skip_numbered_summaries
from cvcompare.plan.log import refuse_log
from cvcompare.plan.names import parse
from cvcompare.plan.opening.drafts import check_numbered_headers, open_draft
from cvcompare.plan.opening.header import Hints
from cvcompare.plan.units import sides
from cvcompare.plan.values.models import check_count
from cvcompare.plan.values.submissions import settle_targets
from cvcompare.plan.vocabulary import KEY_KINDS, NEVER_READ, Kind
from cvcompare.sources import Source, by_name, identity, make_names_unique, size_on_disk, source_of
from cvcompare.table import Column

_OF_MODELS = (None, Role.MODEL, Role.METRIC, Role.VALUE, Role.PREDICTION, Role.RUN)


@dataclass
class Drafts:
    """Filled as the inputs are opened, so that --explain can show how far the planning got."""

    models: list[Draft] = field(default_factory=list)
    truth: Draft | None = None
    arrays: list[Draft] = field(default_factory=list)
    listed: Draft | None = None
    log: Draft | None = None

    @property
    def sides(self) -> list[Draft]:
        return [*filter(None, [self.truth]), *self.arrays]

    @property
    def every(self) -> list[Draft]:
        return [*filter(None, [self.log]), *self.models, *self.sides, *filter(None, [self.listed])]

    def readings(self, *, refused: bool = False) -> tuple[InputReading, ...]:
        return tuple(reading for draft in self.every for reading in draft.readings(refused=refused))


def open_inputs(drafts: Drafts, sources: Sequence[Source], options: Options, stack: ExitStack) -> None:
    """Read the heads, give the columns their kinds, read those that matter, and keep the lines of data."""
    if options.gated and len({identity(source) for source in sources}) < len(sources):
        raise InputError(
            "The same input is given twice, and a gate would compare it with itself.", "Check the paths."
        )
    hints = Hints(
        frozenset(name.lower() for name in (*options.picks, *options.named_by("--column"))), options.decimal
    )
    size = sum(map(size_on_disk, sources))
    for draft in in_threads(
        lambda group: open_draft(group, hints, stack), by_name(make_names_unique(sources)), size
    ):
        drafts.models.append(draft)
        kinds.name_kinds(draft, options.columns)
        _check_named_models(draft, options)
    check_numbered_headers(drafts.models)
    _open_sides(drafts, options, stack)
    check_flags(drafts, options)

    def read(draft: Draft) -> None:
        is_model = draft in drafts.models
        columns = (
            _columns_to_read(draft, options) if is_model else sides.columns_to_read(draft, drafts.models)
        )
        draft.table.prefetch(columns)
        skip_notes(draft, columns)

    unread = [draft for draft in drafts.every if draft is not drafts.log]
    is_long = any(len(draft.columns[0].head) >= 200 for draft in unread)
    list(in_threads(read, unread, size if is_long else 0))
    skip_shared_gaps([*drafts.models, *(draft for draft in drafts.sides if len(draft.columns) == 1)])
    if drafts.listed:
        skip_shared_gaps([drafts.listed])
    for draft in unread:
        skip_numbered_summaries(draft, options)
        correct_kinds(draft, options)
    for place, draft in enumerate(drafts.models):
        free_picked_columns(draft, options)
        refuse_log(draft)
        settle_targets(draft, drafts.truth, options)
        apply_where(draft, options)
        refuse_mixed_stages(draft)
        drafts.models[place] = unfold(draft, options)
        drafts.models[place].is_alone = len(drafts.models) == 1
    if drafts.truth:
        apply_where(drafts.truth, options)


def _check_named_models(draft: Draft, options: Options) -> None:
    """Where the names show too many models, refuse before their columns are read."""
    counts = Counter(parse(column.header).metric for column in draft.free)
    if counts and None not in counts and not options.candidate and not draft.flagged(None):
        check_count(draft.label, min(counts.values()))


def _columns_to_read(draft: Draft, options: Options) -> list[Column]:
    """Those that may matter. Any other is read later if it turns out to, so this changes only the speed."""
    named = [c for c in draft.free if c in draft.flags or parse(c.header).metric or c.header in options.picks]
    has_target = draft.of_kind(Kind.TARGET) or options.truth is not None
    is_settled = named and draft.of_kind(Kind.ID, Kind.FOLD) and not has_target
    unread = {*draft.of_kind(*NEVER_READ), *(set(draft.free) - set(named) if is_settled else ())}
    unread -= {draft.columns[0], *(find(draft.columns, name, draft.label) for name in options.filters)}
    return [column for column in draft.columns if column not in unread]


def _open_sides(drafts: Drafts, options: Options, stack: ExitStack) -> None:
    if options.truth is not None:
        hints = Hints(frozenset(name.lower() for name in options.named_by("--target")), options.decimal)
        drafts.truth = open_draft([source_of(options.truth, "the truth")], hints, stack)
        kinds.name_kinds(drafts.truth, [each for each in options.columns if each.role not in _OF_MODELS])
    for array in options.arrays:
        draft = open_draft(
            [Source(f"the array for {array.name}", data=array.data)], Hints(), stack, array.name
        )
        drafts.arrays.append(draft)
        draft.layout = "an array"
        kinds.name_kinds(draft, [ColumnFlag(array.role.value, array.name, array.role)])
    if options.public_ids is not None:
        ids = (column for draft in drafts.models for column in draft.of_kind(*KEY_KINDS, Kind.FREE))
        hints = Hints(
            frozenset(column.header.lower() for column in ids if not column.header.isdigit()) - {""},
            id_list=True,
        )
        drafts.listed = open_draft([source_of(options.public_ids, "the public ids")], hints, stack)
        kinds.name_kinds(
            drafts.listed, [each for each in options.columns if each.role in (Role.ID, Role.USAGE)]
        )


def open_log(drafts: Drafts, source: Source, options: Options, stack: ExitStack) -> Draft:
    """The draft of a log of submissions, with only its lines of data."""
    draft = drafts.log = open_draft([source], Hints(decimal=options.decimal), stack)
    kinds.name_kinds(draft, [each for each in options.columns if each.role in (Role.MODEL, Role.UNUSED)])
    draft.table.prefetch(draft.columns)
    skip_notes(draft, draft.columns)
    apply_where(draft, options)
    return draft


def check_flags(drafts: Drafts, options: Options) -> None:
    """A flag that names a column must not pass unheeded."""
    searched = [draft for draft in drafts.every if draft not in drafts.arrays]
    for each in options.columns:
        among = drafts.models if each.role in _OF_MODELS and not drafts.log else searched
        if not any(kinds.columns_named(draft, each) for draft in among):
            if (each.flag, each.name) == ("--by", "file"):
                raise InputError(
                    "--by file needs several files for each model.",
                    "Give them under one name, as in old='old/*.csv'.",
                )
            raise no_such_column(each.flag, each.name, among)
    for draft in drafts.models:
        if options.named_by("--column") and not draft.flagged(None):
            raise no_such_column("--column", options.named_by("--column")[0], [draft])
    for name, _ in options.where:
        if not any(find(draft.columns, name, draft.label) for draft in searched):
            raise no_such_column("--where", name, searched)
