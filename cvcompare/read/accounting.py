"""Nothing vanishes: whatever was not used is named in the report, or under a gate refused."""

from collections.abc import Sequence
from itertools import chain

from cvcompare._util.text import listing, shortened
from cvcompare.data import ColumnRole, InputReading
from cvcompare.errors import InputError
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import vocabulary
from cvcompare.read.files.numbers import looks_numeric
from cvcompare.read.opening.filters import in_words
from cvcompare.read.questions import as_role, question
from cvcompare.read.sheet import Plan, Sheet, alike, unique, without
from cvcompare.read.vocabulary import Kind

_LIKELY_ROLES = {
    Kind.ID: Role.ID,
    Kind.FOLD: Role.SPLIT,
    Kind.REPEAT: Role.SPLIT,
    Kind.MODEL: Role.MODEL,
    Kind.METRIC: Role.METRIC,
    Kind.TARGET: Role.TARGET,
}


def readings(sheets: Sequence[Sheet], *, refused: bool) -> tuple[InputReading, ...]:
    """The plan of each file, as --explain shows it."""
    found = []
    for sheet in sheets:
        plan, kinds = sheet.plan, sheet.plan.kinds | sheet.kinds
        columns = tuple(
            ColumnRole(column, *_role(plan, column, kinds[column], refused)) for column in plan.head
        )
        found += [
            InputReading(each.label, plan.layout, plan.dialect, tuple(plan.key), columns)
            for each in plan.sources
        ]
    return tuple(found)


def _role(plan: Plan, column: str, kind: Kind, refused: bool) -> tuple[Role, str]:
    if column in plan.roles:
        return plan.roles[column]
    if not refused:
        return Role.UNUSED, plan.reasons.get(column, kind.value)
    # The usual reasons for being unused would be claims that no rule has made.
    if kind in _LIKELY_ROLES:
        return _LIKELY_ROLES[kind], "a first guess, as the input was refused before this was settled"
    return Role.UNUSED, "it had no role yet when the input was refused"


def summaries(sheets: Sequence[Sheet], options: Options) -> tuple[str, ...]:
    """The lines that were skipped as summaries, and the columns that sum up the models' own."""
    found = []
    for sheet in sheets:
        metrics = map(metric_in, sheet.with_role(Role.VALUE, Role.PREDICTION))
        columns = alike(sheet.of_kind(Kind.SUMMARY), metric_in, metrics)
        if not (options.picks or sheet.flagged(None)):
            sheet.assign(columns, Role.UNUSED)
            sheet.plan.summaries += columns
        if names := unique(sheet.plan.summaries):
            found.append(f"{listing(names, 4)} in {sheet.label}")
    return tuple(found)


def remarks(
    sheets: Sequence[Sheet], models: Sequence[Sheet], left_out: list[str], options: Options
) -> list[str]:
    """Sentences for the report, on the lines, models and columns that were left out."""
    found = []
    if options.where:
        found.append(f"Only the lines where {listing(map(in_words, options.filters.values()))}.")
    if left_out and options.baseline is None:
        found.append(
            f"-b leaves out {listing(left_out)}. The first model is the baseline, unless -a names another."
        )
    if unused := dict.fromkeys(chain(*map(_unused, models))):
        found.append(f"Not used: {listing(unused)}.")
    for sheet in [sheet for sheet in sheets if sheet.plan.skipped][:5]:
        lines = unique(sheet.plan.skipped)
        shown = (repr(shortened(line, 60)) for line in lines[:4])
        found.append(f"Skipped in {sheet.label}: {listing(shown, 3, len(lines))}.")
    return found


def _unused(sheet: Sheet) -> list[str]:
    """Its columns of numbers, or of failures, that have no role."""
    plan, kinds = sheet.plan, sheet.plan.kinds | sheet.kinds
    unnamed = (Kind.INDEX, Kind.NESTED)

    def could_matter(column: str) -> bool:
        head = plan.head[column][:20]
        has_failed = kinds[column] is Kind.FREE and all(map(vocabulary.FAILURE.fullmatch, head))
        return kinds[column] not in unnamed and (has_failed or any(map(looks_numeric, head)))

    return list(filter(could_matter, without(plan.head, [*plan.roles, plan.file_column])))


def refuse_doubtful_lines(sheet: Sheet, options: Options) -> None:
    """Among names, `# old` may be a line that was commented out, or a name. A gate skips no doubtful line."""
    plan, first = sheet.plan, next(iter(sheet.plan.head))
    if plan.commented and first not in plan.flagged and sheet.role(first) is not Role.UNUSED:
        raise question(
            sheet,
            f"A line of {sheet.label} starts {shortened(plan.commented[0])!r}. It may be data, or a comment.",
            [as_role([first], sheet.role(first), "the line is data")],
            fix="If it is commented out, remove it.",
        )
    if plan.doubtful and options.gated:
        raise InputError(
            f"{sheet.label} has the line {shortened(plan.doubtful[0])!r}, which could be data, and a gate "
            "skips no such line.",
            "Correct it, remove it, or start it with # if it is a comment.",
        )


def refuse_unused_truth(truth: Sheet, baseline: Sheet) -> None:
    """--truth is never ignored."""
    if not truth.unfiltered and set(map(truth.role, truth.columns)) <= {Role.ID, Role.UNUSED}:
        scores = baseline.with_role(Role.VALUE)
        problem = f"The models' values are read as scores, so nothing in {truth.label} would be used."
        raise question(
            baseline,
            problem,
            [as_role(scores, Role.PREDICTION)],
            scores,
            "If they really are scores, leave out --truth.",
        )
