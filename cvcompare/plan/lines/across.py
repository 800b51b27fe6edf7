"""A table with one line a model and the splits across, planned as a long one."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa

from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.corrections import holds_metric_names
from cvcompare.plan.draft import Draft, repeated_name
from cvcompare.plan.kinds import name_kinds
from cvcompare.plan.names import parse, summary_word, words
from cvcompare.plan.opening.decimals import plan_marks
from cvcompare.plan.vocabulary import NEVER_READ, Kind
from cvcompare.table import Column, Store, Table, labels
from cvcompare.table.source import from_columns

Splits = dict[str, dict[str, Column]]  # For each measure, such as `test_score`, its column on each split.
_REPEATING = (Kind.DATA_SET, Kind.REPEAT, Kind.SEED)  # With these, one model may have several lines.
_CARRIED = (*_REPEATING, Kind.SIZE, Kind.STAGE, Kind.CONTEXT)


def one_value_a_split(label: str) -> InputError:
    """For scores on splits that were given to a command for rows."""
    return InputError(
        f"{label} has one value for each split, and this command needs one for each row.",
        "Use `cvcompare splits`: splits share data, and cannot be tested as if they were rows.",
    )


def unfold(draft: Draft, options: Options) -> Draft:
    """The draft of the long table or, where the splits are not across, the same draft."""
    splits = _split_columns(draft, options)
    if not splits:
        return draft
    if not options.per_split:
        raise one_value_a_split(draft.label)
    _check_one_round(draft)
    made_from = {measure: list(by_split.values()) for measure, by_split in splits.items()}
    rest = _other_columns(draft, {column for columns in made_from.values() for column in columns})
    metrics = [column for column in rest if _names_metrics(draft, column)][:1]
    carried = [c for c in rest if draft.kinds[c] in _CARRIED or c in draft.flagged(Role.SEGMENT, Role.WEIGHT)]
    naming = _naming_columns(draft, [c for c in rest if c not in metrics + carried], bool(metrics))

    by_line = {"metric": draft.table.labels(metrics[0])} if metrics else {}
    if naming or not (len(draft.table) == 1 or metrics or draft.of_kind(*_REPEATING)):
        by_line["model"] = labels.texts(_model_names(draft, naming))
    by_line |= {column.name: draft.table.labels(column) for column in carried}
    made_from |= {"metric": metrics, "model": naming} | {column.name: [column] for column in carried}

    table = _melt(draft.table, by_line, splits, options)
    long = replace(draft, table=table, flags={}, roles={}, reasons={}, layout="splits across", saved=draft)
    long.made_from = {column: made_from.get(column.header, []) for column in long.columns}
    name_kinds(long, [each for each in options.columns if each.role is not Role.MODEL])
    return long


def _split_columns(draft: Draft, options: Options) -> Splits:
    # Bare numbers are splits beside a column of models or metrics. Beside ids, they are models.
    is_numbered = options.per_split and _has_numbered_splits(draft)
    row_kinds = () if options.per_split else (Kind.ID, Kind.ENTITY, Kind.TIME, Kind.TARGET)
    if not is_numbered and (draft.of_kind(Kind.FOLD, *row_kinds) or draft.flagged(Role.ID)):
        return {}
    found: Splits = {}
    for column in (column for column in draft.columns if column not in draft.flags):
        named = ("value", column.header) if is_numbered and column.header.isdecimal() else None
        if named := named or _measure_and_split(draft, column):
            measure, split = named
            if found.setdefault(measure, {}).setdefault(split, column) is not column:
                raise repeated_name(draft.label, column.name)
    is_search = "params" in draft.table.source.names
    return found if is_search or any(len(by_split) > 1 for by_split in found.values()) else {}


def _measure_and_split(draft: Draft, column: Column) -> tuple[str, str] | None:
    """Such as test_score and 0, of split0_test_score. run1 is a split only where the lines have names."""
    mark = vocabulary.SPLIT_IN_NAME.search(column.header)
    if mark is None:
        return None
    has_names = draft.of_kind(Kind.MODEL, Kind.SETTING) or any(map(draft.is_text, draft.columns[:5]))
    if not (vocabulary.SPLIT_LABEL.match(mark[0]) or len(draft.table) == 1 or has_names):
        return None
    measure = "_".join(filter(None, (part.strip(" _-.") for part in column.header.split(mark[0], 1))))
    return measure or "value", "/".join(str(int(word)) for word in words(mark[0][:100]) if word.isdecimal())


def _has_numbered_splits(draft: Draft) -> bool:
    numbers = [name for name in draft.table.source.names if name.isdecimal()]
    counts = (list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    if len(numbers) < 2 or [number.lstrip("0") or "0" for number in numbers] not in counts:
        return False
    first = next((column for column in draft.columns if any(column.head)), draft.columns[0])
    if draft.kinds[first] in (Kind.MODEL, Kind.METRIC, Kind.SETTING):
        return True
    could_name = draft.kinds[first] in (Kind.FREE, Kind.INDEX, Kind.FOLD) and first not in draft.flags
    return could_name and draft.is_text(first) and not vocabulary.SPLIT_LABEL.fullmatch(first.head[0])


def _check_one_round(draft: Draft) -> None:
    for column in (column for column in draft.columns if column.header == "iter"):
        if len(rounds := draft.table.distinct(column)) > 1:
            raise InputError(
                f"{draft.label} has several rounds of a halving search, and they used different data.",
                f"Keep one, as in {flag('--where', 'iter', rounds[-1])}.",
            )


def _other_columns(draft: Draft, splits: set[Column]) -> list[Column]:
    """Those that may say what a line is. A mean of the splits does not."""
    summaries = [c for c in draft.free if c not in splits and summary_word(c.header)[1]]
    draft.assign(summaries, Role.UNUSED, "a summary of the splits")
    if vocabulary.SKLEARN_COLUMNS.isdisjoint(draft.table.source.names):  # There they are no surprise.
        draft.note_summaries(column.name for column in summaries)
    elif "params" in draft.table.source.names and not draft.flagged(Role.MODEL):
        settings = [column for column in draft.columns if column.header.startswith("param_")]
        draft.assign(settings, Role.UNUSED, "a setting that params holds too")
    return [
        c
        for c in draft.columns
        if c not in splits and c not in draft.roles and draft.kinds[c] not in NEVER_READ
    ]


def _names_metrics(draft: Draft, column: Column) -> bool:
    return draft.kinds[column] is Kind.METRIC or (
        column not in draft.flags and holds_metric_names(draft, column)
    )


def _naming_columns(draft: Draft, columns: list[Column], has_metrics: bool) -> list[Column]:
    """The first of these that there is. A score, a time stamp, a status or a URL is no name."""
    usable = [column for column in columns if not all(map(vocabulary.NO_NAME.fullmatch, column.head))]
    usable = [column for column in usable if not parse(column.header).is_score or draft.is_text(column)]
    return (
        draft.flagged(Role.MODEL)
        or [column for column in usable if draft.kinds[column] is Kind.MODEL or column.header == "params"]
        or [column for column in usable if draft.kinds[column] is not Kind.INDEX]
        or [column for column in usable if draft.is_text(column) or not has_metrics]
    )


def _model_names(draft: Draft, naming: list[Column]) -> list[str]:
    parts = []
    for column in naming:
        cells = labels.to_list(draft.table.labels(column))
        setting = column.name.removeprefix("params_").removeprefix("param_")
        if len(naming) > 1 and not draft.is_text(column):
            cells = [cell and f"{setting}={cell}" for cell in cells]
        parts.append(cells)
    names = [" ".join(filter(None, line)) for line in zip(*parts, strict=True)] or [""] * len(draft.table)
    names = [name or f"line {place}" for place, name in enumerate(names, 1)]
    if not any(column.header == "params" for column in naming) or draft.of_kind(*_REPEATING):
        return names
    twice = Counter(names)  # A random search may draw the same settings again.
    return [f"{name} #{place}" if twice[name] > 1 else name for place, name in enumerate(names, 1)]


def _melt(table: Table, by_line: dict[str, labels.Labels], splits: Splits, options: Options) -> Table:
    """As pandas' melt, which would cost the command its import."""
    ids = list(dict.fromkeys(split for by_split in splits.values() for split in by_split))
    lines, places = np.divmod(np.arange(len(table) * len(ids)), len(ids))
    columns = {name: labels.as_text(cells).take(lines) for name, cells in by_line.items()}
    columns["split"] = labels.texts(ids).take(places)
    read = [column for by_split in splits.values() for column in by_split.values()]
    cells, blank = dict(zip(read, table.written(read), strict=True)), labels.texts([""] * len(table))
    for measure, by_split in splits.items():
        parts = [cells[by_split[split]] if split in by_split else blank for split in ids]
        columns[measure] = pa.concat_arrays(parts).take(lines + len(table) * places)
    source = from_columns(table.label, list(columns), list(columns.values()), table.source.description)
    source = replace(source, separator=table.source.separator)
    return Table(Store(source, plan_marks(source, options.decimal)))
