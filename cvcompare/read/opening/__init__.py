"""Step 1: each input becomes a sheet that holds only lines of data, with a kind for each column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice

from cvcompare._util.parallel import in_threads
from cvcompare._util.text import plain
from cvcompare.errors import Choice, InputError
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import SEARCH, ColumnFlag, Options, Role
from cvcompare.read.files import Hints
from cvcompare.read.files.numbers import has_fraction
from cvcompare.read.names import is_known, model_in
from cvcompare.read.opening.across import with_splits_down
from cvcompare.read.opening.filters import filtered
from cvcompare.read.opening.kinds import columns_named, correct_kinds
from cvcompare.read.opening.lists import with_lists_down
from cvcompare.read.opening.notes import without_shared_gaps
from cvcompare.read.opening.sheets import Opener
from cvcompare.read.opening.stages import check_stages
from cvcompare.read.opening.submissions import settle_targets, settle_targets_on_splits
from cvcompare.read.opening.summary_columns import mark_summary_columns
from cvcompare.read.questions import check_model_count, no_such_column, repeated
from cvcompare.read.sheet import ARRAY, Plan, Sheet, alike, find, is_nameless, without
from cvcompare.read.vocabulary import ABOUT_MODELS, KEY_KINDS, STAGE, Kind
from cvcompare.sources import Source, by_name, make_names_unique, size_on_disk, source_of

_OF_MODELS = (None, Role.MODEL, Role.METRIC, Role.VALUE, Role.PREDICTION, Role.RUN)
_SAYS_SOMETHING_OF_A_ROW = (*KEY_KINDS, Kind.TARGET, Kind.USAGE, Kind.WEIGHT, Kind.SIZE, Kind.STAGE)


@dataclass
class Inputs:
    """Filled as the inputs are opened, so that --explain can show how far the reading got."""

    models: list[Sheet] = field(default_factory=list)
    truth: Sheet | None = None
    arrays: list[Sheet] = field(default_factory=list)
    listed: Sheet | None = None  # --public-ids
    log: Sheet | None = None

    @property
    def sides(self) -> list[Sheet]:
        """The inputs that say something of each row, and hold no model."""
        return [*filter(None, [self.truth]), *self.arrays]

    @property
    def every(self) -> list[Sheet]:
        return list(filter(None, [self.log, *self.models, *self.sides, self.listed]))


def open_inputs(inputs: Inputs, sources: Sequence[Source], options: Options) -> None:
    _open_models(inputs, sources, options)
    _open_sides(inputs, options)
    check_flags(inputs, options)
    if inputs.truth:
        *models, truth = without_shared_gaps([*inputs.models, inputs.truth])
        inputs.models, inputs.truth = models, truth
    inputs.models = without_shared_gaps(inputs.models)
    for sheet in without(inputs.every, filter(None, [inputs.log])):
        correct_kinds(sheet, options)


def keep_wanted_lines(inputs: Inputs, options: Options) -> None:
    for place, sheet in enumerate(inputs.models):
        inputs.models[place] = _tidied(sheet, inputs.truth, options)
    if inputs.truth:
        inputs.truth = filtered(inputs.truth, options)


def _tidied(sheet: Sheet, truth: Sheet | None, options: Options) -> Sheet:
    """The wanted lines, with the splits down the page."""
    if options.per_split:
        settle_targets_on_splits(sheet)
    else:
        settle_targets(sheet, truth)
    sheet = filtered(sheet, options)
    check_stages(sheet, options)
    sheet = with_splits_down(with_lists_down(sheet, options), options)
    mark_summary_columns(sheet, options, has_target=bool(truth or sheet.of_kind(Kind.TARGET)))
    return sheet


def _open_models(inputs: Inputs, sources: Sequence[Source], options: Options) -> None:
    groups = by_name(make_names_unique(sources))
    hints = Hints(frozenset(map(str.lower, (*options.picks, *options.named_by("--column")))), options.decimal)
    wanted = partial(_columns_of_models, options=options, is_alone=len(sources) == 1)
    opener = Opener(options, options.columns, hints, wanted, holds_models=True)
    inputs.models = list(in_threads(opener.load, chain(*groups), sum(map(size_on_disk, sources))))
    files = iter(inputs.models)
    joined = (opener.join(list(islice(files, len(group)))) for group in groups)
    inputs.models = [replace(sheet, is_alone=len(groups) == 1) for sheet in joined]
    if all(_may_start_with_pandas_header(sheet.plan) for sheet in inputs.models):
        first = inputs.models[0]
        header = repeated("--column", map(str, range(len(first.plan.head))))
        raise InputError(
            f"The first line of {first.label} may be data, or a header of the numbers that pandas gives to "
            "nameless columns.",
            "If it is data, add a header above it.",
            [Choice("the first line is a header", header)],
        )


def _may_start_with_pandas_header(plan: Plan) -> bool:
    """pandas heads nameless columns 0, 1, 2, which is also a line of values."""
    if plan.has_header or not plan.separator:
        return False
    first, *rest = zip(*plan.head.values(), strict=True)
    return (
        bool(rest) and first == tuple(map(str, range(len(first)))) and not any(map(str.isdigit, chain(*rest)))
    )


def _columns_of_models(plan: Plan, options: Options, is_alone: bool) -> list[str]:
    """All but free text, and but the figures beside a file's one named score."""
    free = plan.of_kind(Kind.FREE)
    if all(map(metric_in, free)) and options.given.isdisjoint(["candidate", "column"]):
        fewest = min(Counter(map(metric_in, free)).values(), default=0)
        check_model_count(plan.sources[0].label, fewest)  # Before their columns are read.
    # Where nothing names the lines, a note is all that tells a line with gaps from an empty one.
    idle = plan.of_kind(Kind.NESTED, Kind.REMARK) if plan.of_kind(Kind.ID, Kind.FOLD) else []
    may_predict = plan.of_kind(Kind.TARGET) or options.truth is not None
    if not is_alone and not may_predict and "" in map(model_in, filter(metric_in, free)):
        figures = without(plan.of_kind(Kind.FREE, *ABOUT_MODELS), [*filter(is_known, free), *plan.reasons])
        asked = map(plain, map(str, options.metric))
        idle += [
            column
            for column in without(figures, alike(free, plain, asked))
            if has_fraction(plan.head[column])
        ]
    return without(plan.head, idle)


def _columns_of_truth(plan: Plan, in_models: set[str]) -> list[str]:
    """A training file has many features, of which none matters unless it is the only one."""
    named = plan.of_kind(*_SAYS_SOMETHING_OF_A_ROW) + alike(plan.head, plain, in_models)
    named += [column for column, head in plan.head.items() if STAGE.fullmatch(head[0])]
    others = without(plan.head, named + plan.of_kind(Kind.REMARK))
    return named + others if len(others) < 4 else named


def _every_column(plan: Plan) -> list[str]:
    return list(plan.head)


def _flags_for(options: Options, *roles: Role | None) -> list[ColumnFlag]:
    return [flag for flag in options.columns if flag.role in roles]


def _open_sides(inputs: Inputs, options: Options) -> None:
    columns = list(chain(*(sheet.plan.head for sheet in inputs.models)))
    if options.truth is not None:
        hints = Hints(frozenset(map(str.lower, options.named_by("--target"))), options.decimal)
        flags = _flags_for(options, *without(Role, _OF_MODELS))
        wanted = partial(_columns_of_truth, in_models=set(map(plain, columns)))
        inputs.truth = Opener(options, flags, hints, wanted).open(source_of(options.truth, "the truth"))
        inputs.truth.plan.layout = "the truth"
    for array in options.arrays:
        opener = Opener(
            options, [ColumnFlag(array.role.value, array.name, array.role)], Hints(), _every_column
        )
        inputs.arrays.append(opener.open(Source(f"the array for {array.name}", data=array.data), array.name))
        inputs.arrays[-1].plan.layout = ARRAY
    if options.public_ids is not None:
        names = without(columns, [*filter(str.isdigit, columns), *filter(is_nameless, columns)])
        hints = Hints(frozenset(map(str.lower, names)), id_list=True)
        opener = Opener(options, _flags_for(options, Role.ID, Role.USAGE), hints, _every_column)
        (inputs.listed,) = without_shared_gaps([opener.open(source_of(options.public_ids, "the public ids"))])
        inputs.listed.plan.layout = "the public ids"


def open_log(source: Source, options: Options) -> Sheet:
    """A log of submissions, with only its lines of data."""
    flags = _flags_for(options, Role.MODEL, Role.UNUSED)
    return filtered(
        Opener(options, flags, Hints(decimal=options.decimal), _every_column).open(source), options
    )


def check_flags(inputs: Inputs, options: Options) -> None:
    """A flag that names a column must not pass unheeded."""
    searched = without(inputs.every, inputs.arrays)
    for flag in options.columns:
        sheets = inputs.models if flag.role in _OF_MODELS and not inputs.log else searched
        is_search = options.may_search and (flag.flag, flag.name.casefold()) == ("--by", SEARCH)
        if not is_search and not any(columns_named(sheet.plan.head, flag) for sheet in sheets):
            raise _unheeded(flag, sheets)
    for sheet in inputs.models if options.named_by("--column") else ():
        if not sheet.flagged(None):
            raise no_such_column("--column", options.named_by("--column")[0], [sheet])
    for name in options.filters:
        if not any(find(sheet.plan.head, name) for sheet in searched):
            raise no_such_column("--where", name, searched)


def _unheeded(flag: ColumnFlag, sheets: list[Sheet]) -> InputError:
    if (flag.role, flag.name) == (Role.SEGMENT, "file"):
        return InputError(
            f"{flag.flag} file needs several files for each model.",
            "Give them under one name, as in old='old/*.csv'.",
        )
    return no_such_column(flag.flag, flag.name, sheets)
