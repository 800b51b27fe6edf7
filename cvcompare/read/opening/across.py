"""A table with a line for each model and the splits across, melted into a long one."""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells, vocabulary
from cvcompare.read.names import is_named_as_summary, is_score, kind_of
from cvcompare.read.opening.kinds import holds_metric_names
from cvcompare.read.opening.split_columns import Splits, split_columns
from cvcompare.read.questions import one_value_a_split, only_where, question
from cvcompare.read.sheet import Sheet, among, only, without
from cvcompare.read.vocabulary import ABOUT_MODELS, Kind

_REPEATING = (Kind.DATA_SET, Kind.REPEAT, Kind.SEED)  # With these, one model may have several lines.
_CARRIED = (*_REPEATING, Kind.SIZE, Kind.STAGE, Kind.CONTEXT)
_NO_NAMES = (*ABOUT_MODELS, Kind.STATUS, Kind.REMARK, Kind.EMPTY)


def with_splits_down(sheet: Sheet, options: Options) -> Sheet:
    """The long table or, where the splits are not across, the same sheet."""
    splits = split_columns(sheet, options)
    if not splits:
        return sheet
    if not options.per_split:
        raise one_value_a_split(sheet)
    _check_search(sheet)
    made_from = {measure: list(by_split.values()) for measure, by_split in splits.items()}
    rest = _other_columns(sheet, list(chain(*made_from.values())))
    metrics = sheet.having(_names_metrics, rest)[:1]
    carried = without([*sheet.of_kind(*_CARRIED), *sheet.flagged(Role.SEGMENT, Role.WEIGHT)], metrics)
    carried = among(carried, rest)
    naming = _naming_columns(sheet, without(rest, metrics + carried), bool(metrics))

    by_line = {column: sheet[column] for column in metrics + carried}
    kinds = only(sheet.kinds, carried) | dict.fromkeys(metrics, Kind.METRIC)
    if naming or not (len(sheet) == 1 or metrics or sheet.of_kind(*_REPEATING)):
        model = _unused_name("model", carried)
        by_line[model] = cells.from_strings(_model_names(sheet, naming))
        kinds[model], made_from[model] = Kind.MODEL, naming
    split = _unused_name("split", carried)
    kinds |= {split: Kind.FOLD} | dict(zip(splits, map(kind_of, splits), strict=True))

    plan = sheet.plan
    plan.layout, plan.made_from = "splits across", made_from
    plan.percents |= {measure for measure in splits if not plan.percents.isdisjoint(made_from[measure])}

    return replace(
        sheet, frame=_melt(sheet, by_line, split, splits), kinds=kinds, flags=only(sheet.flags, carried)
    )


def _unused_name(name: str, taken: list[str]) -> str:
    return f"{name} (across)" if name in taken else name


def _check_search(sheet: Sheet) -> None:
    settings = list(filter(re.compile("params?(_|$)").match, sheet.flagged(Role.SEGMENT)))
    if settings and not sheet.of_kind(Kind.MODEL):
        raise InputError(
            f"--by cannot take {settings[0]}, because it is a setting with just one value for each model.",
            f"To compare the models of one value, pass --where {settings[0]}=VALUE in its place.",
        )
    if "iter" in sheet.kinds and sheet.varies("iter"):
        raise question(
            sheet,
            f"{sheet.label} has several rounds of a halving search, and they used different data.",
            [only_where("iter", each) for each in reversed(sheet.distinct("iter"))],
        )


def _other_columns(sheet: Sheet, splits: list[str]) -> list[str]:
    """Those that may say what a line is. A mean of the splits does not."""
    summaries = list(filter(is_named_as_summary, without(sheet.free, splits)))
    sheet.assign(summaries, Role.UNUSED, "a summary of the splits")
    if vocabulary.SKLEARN_COLUMNS.isdisjoint(sheet.plan.head):  # There they are no surprise.
        sheet.plan.summaries += summaries
    elif "params" in sheet.kinds and not sheet.flagged(Role.MODEL):
        settings = without(sheet.of_kind(Kind.SETTING), ["params"])
        sheet.assign(settings, Role.UNUSED, "a setting that params holds too")
    return without(sheet.columns, [*splits, *sheet.plan.roles, *sheet.of_kind(*_NO_NAMES)])


def _names_metrics(sheet: Sheet, column: str) -> bool:
    return sheet.kinds[column] is Kind.METRIC or (
        column not in sheet.flags and holds_metric_names(sheet, column)
    )


def _naming_columns(sheet: Sheet, columns: list[str], has_metrics: bool) -> list[str]:
    """The first of these that there is. A score, a time stamp, a status or a URL is no name."""

    def could_name(column: str) -> bool:
        is_a_figure = is_score(column) and not sheet.is_text(column)
        return not is_a_figure and not all(map(vocabulary.NO_NAME.fullmatch, sheet.first_cells(column)))

    usable = list(filter(could_name, columns))
    return (
        sheet.flagged(Role.MODEL)
        or among(usable, [*sheet.of_kind(Kind.MODEL), "params"])
        or without(usable, sheet.of_kind(Kind.INDEX))
        or (list(filter(sheet.is_text, usable)) if has_metrics else usable)
    )


def _model_names(sheet: Sheet, naming: list[str]) -> list[str]:
    parts = [[""] * len(sheet)]
    for column in naming:
        labels = cells.as_strings(sheet[column])
        if len(naming) > 1 and not sheet.is_text(column):
            setting = column.removeprefix("params_").removeprefix("param_")
            labels = [label and f"{setting}={label}" for label in labels]
        parts.append(labels)
    lines = enumerate(zip(*parts, strict=True), 1)
    names = [" ".join(filter(None, labels)) or f"line {place}" for place, labels in lines]
    if "params" not in naming or sheet.of_kind(*_REPEATING):
        return names
    counts = Counter(names)  # A random search may draw the same settings again.
    return [f"{name} #{place}" if counts[name] > 1 else name for place, name in enumerate(names, 1)]


def _melt(sheet: Sheet, by_line: dict[str, pd.Series], split: str, splits: Splits) -> pd.DataFrame:
    """As pandas' melt, with a column for each measure, and each line's splits together."""
    ids = list(dict.fromkeys(chain(*splits.values())))
    lines, places = np.divmod(np.arange(len(sheet) * len(ids)), len(ids))
    columns = {name: column.array.take(lines) for name, column in by_line.items()}
    columns[split] = cells.tightened(cells.from_strings(ids)).array.take(places)
    gaps = np.full(len(sheet), np.nan)
    for measure, by_split in splits.items():
        if sheet.plan.twins.intersection(by_split.values()):
            sheet.assign(by_split.values(), Role.VALUE)  # This refuses the name that stands twice.
        parts = (cells.as_array(sheet[by_split[each]]) if each in by_split else gaps for each in ids)
        columns[measure] = cells.as_column(*parts).array.take(lines + len(sheet) * places)
    return pd.DataFrame(columns, copy=False)
