"""Nothing vanishes: whatever was not used is named in the report, or under a gate refused."""

from collections.abc import Sequence

from cvcompare._util.text import flag, listing, shortened
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import words
from cvcompare.plan.values import scores
from cvcompare.plan.values.summaries import is_as_large
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column
from cvcompare.table.numbers import has_fraction, looks_numeric


def _unused(draft: Draft) -> list[Column]:
    """Its columns of numbers, or of failures, that have no role."""
    found = []
    for column in draft.columns:
        kind = draft.kinds[column]
        if column in draft.roles or column is draft.part_column or kind in (Kind.INDEX, Kind.NESTED):
            continue
        has_failed = kind is Kind.FREE and scores.has_failed(draft, column)
        if has_failed or any(map(looks_numeric, column.head[:20])):
            found.append(column)
    return found


def remarks(drafts: Sequence[Draft], models: Sequence[Draft], options: Options) -> list[str]:
    """Sentences for the report, on the lines and columns that were left out."""
    found = []
    if kept := [f"{name} is {listing(values, last='or')}" for name, values in options.filters.items()]:
        found.append(f"Only the lines where {listing(kept)}.")
    if unused := dict.fromkeys(column.name for draft in models for column in _unused(draft.as_saved())):
        found.append(f"Not used: {listing(unused)}.")
    for draft in [draft for draft in drafts if draft.skipped][:5]:
        lines = listing((repr(shortened(line, 60)) for line in draft.skipped[:4]), 3, len(draft.skipped))
        found.append(f"Skipped in {draft.label}: {lines}.")
    return found


def refuse_commented_lines(models: Sequence[Draft]) -> None:
    """Among names, `# old` may be a line that was commented out, or a name."""
    for draft in (each.as_saved() for each in models):
        first = draft.columns[0]
        role = draft.role_of(first)[0]
        if draft.commented and first not in draft.flags and role is not Role.UNUSED:
            raise InputError(
                f"{draft.label} has a line that starts {shortened(draft.commented[0])!r}. It may be data, or "
                "commented out.",
                f"Remove it or, if it is data, pass {flag('--role', first.name, role)}.",
            )


def refuse_what_could_matter(models: Sequence[Draft], options: Options) -> None:
    """A gate must not pass for want of a line or a model."""
    for draft in models if options.gated else []:
        if draft.doubtful:
            raise InputError(
                f"{draft.label} has the line {shortened(draft.doubtful[0])!r}, which could be data, and a "
                "gate skips no such line.",
                "Mend it, remove it, or start it with # if it is a comment.",
            )
        if draft.layout != "wide" or (options.baseline and options.candidate):
            continue
        for column in _unused(draft):
            if _could_be_a_model(draft, column):
                raise InputError(
                    f"{column.name} in {draft.label} could be a model, and a gate leaves none out unasked.",
                    f"If it is none, pass {flag('--role', column.name, 'unused')}. If it is one, pass "
                    f"{flag('--role', column.name, draft.bare_role or 'value')}.",
                )


def _could_be_a_model(draft: Draft, column: Column) -> bool:
    kind = draft.kinds[column]
    if kind is Kind.DIFFERENCE:  # GAIN and change_acc are models too, if they are as large as the scores.
        values = [each for each, (role, _) in draft.roles.items() if role is Role.VALUE]
        alike = [
            each for each in values if draft.bare_role or words(each.header)[-1:] == words(column.header)[-1:]
        ]
        return has_fraction(column.head) and any(is_as_large(draft, column, each) for each in alike)
    if draft.bare_role is None or kind in (Kind.TIMING, Kind.TRAINING):
        return False
    if kind is Kind.DERIVED or (kind is Kind.FREE and draft.is_text(column)):
        return True
    return has_fraction(column.head) and draft.table.varies(column)


def refuse_unused_truth(truth: Draft | None) -> None:
    """--truth is never ignored."""
    if (
        truth
        and not truth.unfiltered
        and all(role in (Role.ID, Role.UNUSED) for role, _ in truth.roles.values())
    ):
        raise InputError(
            f"The models' values are read as scores, so nothing in {truth.label} would be used.",
            "Leave out --truth or, if they are predictions, pass --role COL=prediction and a --metric.",
        )
