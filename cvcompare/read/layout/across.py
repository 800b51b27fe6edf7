"""A table with one line a model and the splits across, rewritten as a long one."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells.labels import Text, as_text, texts
from cvcompare.read.files.table import Table, from_columns
from cvcompare.read.layout.columns import Column, columns_of, names_metrics, repeated_name, with_role
from cvcompare.read.options import Options
from cvcompare.read.vocabulary import Role


@dataclass(frozen=True)
class Unfolded:
    table: Table
    summaries: list[str]  # The columns of means and spreads that were left out.


def unfolded(table: Table, options: Options) -> Unfolded | None:
    """None where the table has some other layout."""
    columns = columns_of(table, options)
    splits = _split_columns(columns, table.label, options)
    if not splits:
        return None
    if not options.per_split:
        raise one_value_a_split(table.label, options)
    taken = {column for by_split in splits.values() for column in by_split.values()}
    rest = [column for column in columns if column not in taken]
    summaries = [c for c in rest if (c.parsed.centre or c.parsed.spread) and c.role is Role.OTHER]
    others = [c for c in rest if c not in summaries and c.role is not Role.IGNORED]
    rounds = [c for c in others if c.header == "iter" and len(set(c.cells)) > 1]
    if rounds and all(name != "iter" for name, _ in options.where):
        raise InputError(
            f"{table.label} has several rounds of a halving search, and they used different data.",
            f"Keep one, as in --where iter={rounds[0].cells[-1]}.",
        )
    read = [*others, *taken]
    parts = [batch() for batch in table.batches([column.place for column in read])]
    cells = {c: pa.concat_arrays([as_text(part[at]) for part in parts]) for at, c in enumerate(read)}
    labels = _labels(others, cells, options)
    split_ids = list(dict.fromkeys(split for by_split in splits.values() for split in by_split))
    count = len(cells[read[-1]])
    lines, empty = np.repeat(np.arange(count), len(split_ids)), texts([""] * count)
    by_line = lines + count * np.tile(np.arange(len(split_ids)), count)
    long = {name: text.take(lines) for name, text in labels.items()}
    long["split"] = texts(split_ids).take(by_line // count)
    for measure, by_split in splits.items():
        values = [cells[by_split[split]] if split in by_split else empty for split in split_ids]
        long[measure or "value"] = pa.concat_arrays(values).take(by_line)
    folded = from_columns(table.label, list(long), list(long.values()))
    return Unfolded(replace(folded, separator=table.separator), [column.name for column in summaries])


def one_value_a_split(label: str, options: Options) -> InputError:
    return InputError(
        f"{label} has one value for each split, and `cvcompare {options.command}` needs one for each row.",
        "Use `cvcompare splits`: splits share data, and cannot be tested as if they were rows.",
    )


def _split_columns(columns: list[Column], label: str, options: Options) -> dict[str, dict[str, Column]]:
    """For each measure, such as `test_score`, its column on each split."""
    has_key = any(c.role is Role.FOLD or (c.role is Role.ID and c.flagged) for c in columns)
    # Bare numbers are splits beside a column of models or metrics. Beside ids, they are models.
    numbers = [
        int(column.header) for column in columns if column.header.isdecimal() and len(column.header) < 9
    ]
    counting = (
        len(numbers) > 1
        and numbers[0] in (0, 1)
        and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    )
    numbered = options.per_split and counting and _names_lines(next(c for c in columns if any(c.cells)))
    if (has_key and not numbered) or (
        not options.per_split and with_role(columns, Role.ID, Role.LOOSE_ID, Role.TARGET)
    ):
        return {}
    labelled = any(column.is_text or column.role in (Role.MODEL, Role.SETTING) for column in columns)
    found: dict[str, dict[str, Column]] = {}
    for column in columns:
        if column.flagged:
            continue
        if mark := vocabulary.SPLIT_IN_NAME.search(column.header):
            if not (labelled or len(column.cells) == 1 or vocabulary.SPLIT_LABEL.match(mark[0])):
                continue
            split = "/".join(word.lstrip("0") or "0" for word in vocabulary.words(mark[0]) if word.isdigit())
            measure = "_".join(filter(None, (part.strip(" _-.") for part in column.header.split(mark[0], 1))))
        elif numbered and column.header.isdecimal():
            split, measure = column.header, ""
        else:
            continue
        if found.setdefault(measure, {}).setdefault(split, column) is not column:
            raise repeated_name(label, column.name)
    several = any(len(by_split) > 1 for by_split in found.values())
    return found if several or any(column.header == "params" for column in columns) else {}


def _names_lines(column: Column) -> bool:
    if column.role in (Role.MODEL, Role.METRIC, Role.SETTING):
        return True
    is_id = column.flagged or vocabulary.role_of(column.header) in (Role.ID, Role.LOOSE_ID, Role.CONTEXT)
    return column.is_text and not is_id and not column.all_match(vocabulary.SPLIT_LABEL)


def _labels(columns: list[Column], cells: dict[Column, Text], options: Options) -> dict[str, Text]:
    """The columns that go on every line of the long table, the one that names the model among them."""
    metrics = [c for c in columns if c.role is Role.METRIC or (c.is_text and names_metrics(c))][:1]
    columns = [column for column in columns if column not in metrics]
    filtered = {name.casefold() for name, _ in options.where}
    free = [
        c
        for c in columns
        if c.name.casefold() not in filtered and c.role not in (Role.SIZE, Role.REPEAT, Role.SEED)
    ]
    naming = (
        [column for column in with_role(columns, Role.MODEL) if column.flagged]
        or [*with_role(columns, Role.MODEL), *(column for column in columns if column.header == "params")]
        or [
            column
            for column in free
            if column.role is not Role.INDEX and not vocabulary.parse(column.header).metric
        ]
        or [column for column in free if column.is_text or not metrics]
    )
    labels = {"metric": cells[metrics[0]]} if metrics else {}
    labels |= {
        c.name: cells[c]
        for c in columns
        if c.role not in (Role.INDEX, Role.OTHER, Role.ID, Role.LOOSE_ID, Role.FOLD)
    }
    labels |= {c.name: cells[c] for c in columns if c.name.casefold() in filtered}
    labels = {name: text for name, text in labels.items() if vocabulary.role_of(name) is not Role.MODEL}
    count = len(next(iter(cells.values())))
    if not naming and (count == 1 or metrics or with_role(columns, Role.REPEAT, Role.SEED)):
        return labels
    parts = [_described(column, cells[column], len(naming) > 1) for column in naming]
    names = [" ".join(filter(None, line)) for line in zip(*parts, strict=True)]
    names = [name or f"line {place + 1}" for place, name in enumerate(names or [""] * count)]
    if any(column.header == "params" for column in naming) and not with_role(columns, Role.SEED):
        twice = Counter(names)  # A random search may draw the same settings again.
        names = [f"{name} #{place + 1}" if twice[name] > 1 else name for place, name in enumerate(names)]
    return {options.model_column or "model": texts(names)} | labels


def _described(column: Column, text: Text, among_others: bool) -> list[str]:
    cells = [cell.strip() for cell in text.to_pylist()]
    if column.is_text or not among_others:
        return cells
    return [cell and f"{column.name.removeprefix('param_')}={cell}" for cell in cells]
