"""A table with one line a model and the splits across, planned as a long one."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.corrections import holds_metric_names
from cvcompare.plan.draft import Draft, repeated_name
from cvcompare.plan.kinds import name_kinds
from cvcompare.plan.names import parse, words
from cvcompare.plan.opening.decimals import plan_marks
from cvcompare.plan.values.summaries import summary_word
from cvcompare.plan.vocabulary import NEVER_READ, Kind
from cvcompare.table import Column, Store, Table, labels
from cvcompare.table.source import from_columns
from cvcompare.text import flag

Splits = dict[str, dict[str, Column]]  # For each measure, such as `test_score`, its column on each split.
_CARRIED = (Kind.DATA_SET, Kind.REPEAT, Kind.SEED, Kind.SIZE, Kind.STAGE, Kind.CONTEXT)


def one_value_a_split(label: str) -> InputError:
    return InputError(
        f"{label} has one value for each split, and this command needs one for each row.",
        "Use `cvcompare splits`: splits share data, and cannot be tested as if they were rows.",
    )


def unfold(draft: Draft, options: ReadOptions) -> Draft:
    """The draft of the long table or, where the splits are not across, the same draft."""
    splits = _split_columns(draft, options)
    if not splits:
        return draft
    if not options.per_split:
        raise one_value_a_split(draft.label)
    _check_one_round(draft)
    taken = {column for by_split in splits.values() for column in by_split.values()}
    rest = [column for column in draft.columns if column not in taken and column not in draft.roles]
    summaries = [column for column in rest if draft.kinds[column] is Kind.FREE and summary_word(column)[1]]
    draft.assign(summaries, Role.UNUSED, "a summary of the splits")
    rest = [column for column in rest if column not in summaries and draft.kinds[column] not in NEVER_READ]
    metrics = [
        c
        for c in rest
        if draft.kinds[c] is Kind.METRIC or (c not in draft.flags and holds_metric_names(draft, c))
    ][:1]
    carried = [c for c in rest if draft.kinds[c] in _CARRIED or c in draft.flagged(Role.SEGMENT, Role.WEIGHT)]
    naming = _naming_columns(
        draft, [column for column in rest if column not in (*metrics, *carried)], bool(metrics)
    )

    by_line = {"metric": draft.table.labels(metrics[0])} if metrics else {}
    if naming or not (
        len(draft.table) == 1 or metrics or draft.of_kind(Kind.REPEAT, Kind.SEED, Kind.DATA_SET)
    ):
        by_line["model"] = labels.texts(_model_names(draft, naming))
    by_line |= {column.name: draft.table.labels(column) for column in carried}
    long = _melt(draft, by_line, splits, options)
    made_from = {"metric": metrics, "model": naming} | {column.name: [column] for column in carried}
    made_from |= {measure or "value": list(by_split.values()) for measure, by_split in splits.items()}
    long.saved = draft, {column: made_from.get(column.header, []) for column in long.columns}
    is_sklearn = not vocabulary.SKLEARN_COLUMNS.isdisjoint(column.header for column in draft.columns)
    long.summaries = draft.summaries + ([] if is_sklearn else [column.name for column in summaries])
    return long


def _split_columns(draft: Draft, options: ReadOptions) -> Splits:
    # Bare numbers are splits beside a column of models or metrics. Beside ids, they are models.
    numbered = options.per_split and _has_numbered_splits(draft)
    has_key = draft.of_kind(Kind.FOLD) or draft.flagged(Role.ID)
    if (has_key and not numbered) or (
        not options.per_split and draft.of_kind(Kind.ID, Kind.ENTITY, Kind.TIME, Kind.TARGET)
    ):
        return {}
    found: Splits = {}
    for column in draft.columns:
        mark = vocabulary.SPLIT_IN_NAME.search(column.header)
        if column in draft.flags:
            continue
        if mark and (vocabulary.SPLIT_LABEL.match(mark[0]) or len(draft.table) == 1 or _has_labels(draft)):
            split = "/".join(word.lstrip("0") or "0" for word in words(mark[0]) if word.isdigit())
            measure = "_".join(filter(None, (part.strip(" _-.") for part in column.header.split(mark[0], 1))))
        elif numbered and column.header.isdecimal():
            split, measure = column.header, ""
        else:
            continue
        if found.setdefault(measure, {}).setdefault(split, column) is not column:
            raise repeated_name(draft.label, column.name)
    is_search = any(column.header == "params" for column in draft.columns)
    return found if is_search or any(len(by_split) > 1 for by_split in found.values()) else {}


def _has_labels(draft: Draft) -> bool:
    return bool(draft.of_kind(Kind.MODEL, Kind.SETTING)) or any(map(draft.is_text, draft.columns[:5]))


def _has_numbered_splits(draft: Draft) -> bool:
    numbers = [
        int(column.header) for column in draft.columns if column.header.isdecimal() and len(column.header) < 9
    ]
    if len(numbers) < 2 or numbers[0] > 1 or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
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
                f"Keep one, as in {flag('--where', f'iter={rounds[-1]}')}.",
            )


def _naming_columns(draft: Draft, columns: list[Column], has_metrics: bool) -> list[Column]:
    """The first of these that there is. A time stamp, a status or a URL is no name."""
    usable = [
        c
        for c in columns
        if not parse(c.header).metric and not all(map(vocabulary.NO_NAME.fullmatch, c.head))
    ]
    choices = (
        draft.flagged(Role.MODEL),
        [c for c in usable if draft.kinds[c] is Kind.MODEL or c.header == "params"],
        [
            c
            for c in usable
            if draft.kinds[c] is not Kind.INDEX and not (parse(c.header).form and not draft.is_text(c))
        ],
        [c for c in usable if draft.is_text(c) or (draft.kinds[c] is Kind.INDEX and not has_metrics)],
    )
    return next(filter(None, choices), [])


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
    if not any(column.header == "params" for column in naming) or draft.of_kind(Kind.SEED, Kind.DATA_SET):
        return names
    twice = Counter(names)  # A random search may draw the same settings again.
    return [f"{name} #{place}" if twice[name] > 1 else name for place, name in enumerate(names, 1)]


def _melt(draft: Draft, by_line: dict[str, labels.Labels], splits: Splits, options: ReadOptions) -> Draft:
    table, count = draft.table, len(draft.table)
    ids = list(dict.fromkeys(split for by_split in splits.values() for split in by_split))
    lines, split_places = np.divmod(np.arange(count * len(ids)), len(ids))
    columns = {name: labels.as_text(cells).take(lines) for name, cells in by_line.items()}
    columns["split"] = labels.texts(ids).take(split_places)
    read = [column for by_split in splits.values() for column in by_split.values()]
    cells = dict(zip(read, table.written(read), strict=True))
    for measure, by_split in splits.items():
        parts = [cells[by_split[split]] if split in by_split else labels.texts([""] * count) for split in ids]
        columns[measure or "value"] = pa.concat_arrays(parts).take(lines + count * split_places)
    source = from_columns(draft.label, list(columns), list(columns.values()), table.source.description)
    source = replace(source, separator=table.source.separator)
    long = Draft(
        draft.sources, Table(Store(source, plan_marks(source, options.decimal))), layout="splits across"
    )
    long.saved = draft, {}
    name_kinds(long, [each for each in options.columns if each.role is not Role.MODEL])
    long.skipped, long.doubtful = draft.skipped, draft.doubtful
    return long
