"""Training, validation and test lines must not be pooled. To pairing they look like repeated ids."""

from cvcompare._util.text import listing, plain
from cvcompare.findings import Finding
from cvcompare.options import Options, Role
from cvcompare.read import vocabulary
from cvcompare.read.cells import canonical
from cvcompare.read.names import kind_of
from cvcompare.read.questions import as_column, only_where
from cvcompare.read.sheet import Sheet, alike, without
from cvcompare.read.vocabulary import Kind

_ORDER = ["test", "validation", "other", "train"]  # The likeliest to be wanted comes first.


def check_stages(sheet: Sheet, options: Options) -> None:
    """--where on the column settles it, and so does --by if no line is of training."""
    segments = sheet.flagged(Role.SEGMENT)
    columns = sheet.of_kind(Kind.STAGE) + alike(segments, kind_of, [Kind.STAGE])
    columns += sheet.having(Sheet.holds_only, segments, vocabulary.STAGE)
    for column in without(columns, filter(None, map(sheet.find, options.filters))):
        stages = {label: _stage(column, label) for label in without(sheet.distinct(column), [""])}
        if len(set(stages.values())) > 1 and (column not in segments or "train" in stages.values()):
            wanted = sorted(stages, key=lambda label: _ORDER.index(stages[label]))
            problem = f"{sheet.label} mixes lines of different stages: {column} is {listing(stages)}."
            choices = [only_where(column, label) for label in wanted]
            _heed(sheet, Finding("mixed-stages", problem, "Keep one kind.", choices=choices), options)


def _stage(column: str, label: str) -> str:
    """A column such as `is_train` names one stage, and its other lines are of another."""
    if canonical(label) in ("0", "1"):
        is_of_training = ("train" in plain(column)) == (canonical(label) == "1")
        return "train" if is_of_training else "test"
    return next(
        (stage for stage, pattern in vocabulary.STAGE_LABELS.items() if pattern.fullmatch(label)), "other"
    )


def check_held_out(sheet: Sheet, column: str, options: Options) -> None:
    """Keras saves the score on the training rows under the metric's plain name."""
    held_out = sheet.find(f"val_{column}")
    if held_out and column not in sheet.flags:
        problem = f"Beside {held_out}, {column} in {sheet.label} is usually the score on the training rows."
        mend = "Name the column to compare."
        choices = list(map(as_column, [held_out, column]))
        _heed(sheet, Finding("mixed-stages", problem, mend, choices=choices), options)


def _heed(sheet: Sheet, finding: Finding, options: Options) -> None:
    finding.stop_unless_allowed(options.allow)
    sheet.plan.findings[finding.problem] = finding
