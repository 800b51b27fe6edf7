"""The models of one input, each with its lines and its columns."""

from dataclasses import dataclass

from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, names_of
from cvcompare.plan.lines.summaries import summaries_only, sums_up_other_models, without_totals
from cvcompare.plan.names import kind_of, plain
from cvcompare.plan.plans import ModelColumns
from cvcompare.plan.values.measures import one_of_several
from cvcompare.plan.vocabulary import KEY_KINDS, Kind
from cvcompare.table import Column, Table, labels

MOST_MODELS = 10_000
_NO_MODELS = (Kind.DIFFERENCE, Kind.TIMING, Kind.TRAINING, Kind.SIZE)


@dataclass(frozen=True, eq=False)
class Model:
    draft: Draft
    table: Table  # Its lines.
    values: ModelColumns
    inner_name: str  # Within the table, if it has one there.
    from_model_column: bool
    name: str = ""

    @property
    def place(self) -> str:
        return self.values.place_in(self.table)


def check_count(label: str, count: int) -> None:
    """Refuse more models than the limit."""
    if count > MOST_MODELS:
        raise InputError(
            f"{label} has {count:,} models, and the limit is {MOST_MODELS:,}.",
            "Keep some of them with --where COL=VALUE, or name the right column with --model-column COL.",
        )


def lines_by_model(draft: Draft, table: Table, values: ModelColumns, options: Options) -> dict[str, Table]:
    """Each model's lines, by its name. The name is empty where no column names models."""
    naming = _naming_columns(draft, table, may_be_feature=values.predicts and not draft.is_alone)
    lines = {"": table}
    if naming:
        if len(table) > MOST_MODELS:
            check_count(draft.label, _count_keys(table, naming))
        parts = table.parts(naming)
        if len(parts) > 1 and not all(name for name, _ in parts):
            raise InputError(
                f"{draft.label} has lines with nothing in {names_of(naming)}.",
                "Name the model on every line.",
            )
        lines = {
            name: table.take(own, f"{name} in {draft.label}") if len(parts) > 1 else table
            for name, own in parts
        }
    if values.is_label or values.grades:
        return lines
    lines = _without_summary_models(draft, lines, values.columns[0], options)
    lines = {name: without_totals(draft, own, values.columns[0], options) for name, own in lines.items()}
    by_name = len(lines) > 1 or draft.of_kind(Kind.METRIC)
    has_splits = draft.of_kind(Kind.FOLD, Kind.REPEAT, Kind.ID) or draft.flagged(Role.SEGMENT)
    if options.per_split and by_name and not has_splits and all(len(own) == 1 for own in lines.values()):
        raise summaries_only(draft.label)
    return lines


def _naming_columns(draft: Draft, table: Table, *, may_be_feature: bool) -> list[Column]:
    if flagged := draft.flagged(Role.MODEL):
        draft.assign(flagged, Role.MODEL)
        return flagged
    models = sorted(draft.of_kind(Kind.MODEL), key=lambda column: not table.varies(column))
    naming = models[:1]
    keys = draft.of_kind(Kind.ID, Kind.FOLD, Kind.REPEAT) or draft.of_kind(*KEY_KINDS)
    if keys:
        keys = list(
            dict.fromkeys(keys + draft.of_kind(Kind.DATA_SET) + draft.flagged(Role.SEGMENT, Role.RUN))
        )
    if naming and may_be_feature and table.varies(naming[0]) and (not keys or table.identifies(keys)):
        naming = []
    draft.assign(naming, Role.MODEL, "its name is that of a column of models")
    if not keys:
        return naming
    # Settings, such as tidymodels' .config, name the model only as far as the lines need it.
    settings = sorted(draft.of_kind(Kind.SETTING), key=lambda column: column.header != "params")
    for column in [*models[1:], *settings]:
        if (
            not table.varies(column)
            or table.identifies([*keys, *naming])
            or _marks_runs(column, bool(naming))
        ):
            continue
        if _count_keys(table, naming) < _count_keys(table, [*naming, column]) < len(table):
            naming.append(column)
            draft.assign([column], Role.MODEL, "a setting that the lines need to be told apart")
    return [column for column in naming if len(naming) == 1 or table.varies(column)]


def _count_keys(table: Table, columns: list[Column]) -> int:
    return len(labels.numbered(table.key(columns))[1]) if columns else 1


def _marks_runs(column: Column, has_models: bool) -> bool:
    if has_models and vocabulary.RUN.fullmatch(plain(column.header)):
        return True
    return all(map(vocabulary.NO_NAME.fullmatch, column.head))


def _without_summary_models(
    draft: Draft, lines: dict[str, Table], value: Column, options: Options
) -> dict[str, Table]:
    """Also leaves out a line called Difference, where the splits are across."""
    kept = dict(lines)
    for name in lines:
        if name in options.picks or len(kept) < 2:
            continue
        if sums_up_other_models(name, lines, value):
            draft.note_summaries([name])
            del kept[name]
        elif draft.saved and kind_of(name) in _NO_MODELS:
            draft.skipped += [] if name in draft.skipped else [name]
            del kept[name]
    return kept


def models_of(
    draft: Draft, lines: dict[str, Table], values: list[ModelColumns], options: Options
) -> list[Model]:
    """A model for each of the draft's sets of lines, or for each of its columns. Settles its layout."""
    check_count(draft.label, len(values))
    if len(lines) > 1 and len(values) > 1:
        raise one_of_several(draft.label, [each.name for each in values], "--column")
    first = draft.columns[0]
    labels_lines = draft.kinds[first] is Kind.INDEX and draft.is_text(first)
    count = len(next(iter(lines.values())))
    if len(values) > count > 1 and (labels_lines or not draft.table.source.has_header) and not options.picks:
        across = ", or model,fold1,fold2 if each line is" if options.per_split else ""
        raise InputError(
            f"{draft.label} has {count} lines of {len(values):,} values, and nothing says whether its "
            "models are the lines or the columns.",
            f"Add a header: {'split' if options.per_split else 'id'},a,b if each column is a model{across}.",
        )
    if draft.layout is None and len(lines) > 1:
        draft.layout = "long"
    elif draft.layout is None:
        draft.layout = "wide" if len(values) > 1 else "one model"
    return [
        Model(draft, table, each, each.model if len(values) > 1 else name or each.model, bool(name))
        for name, table in lines.items()
        for each in values
    ]
