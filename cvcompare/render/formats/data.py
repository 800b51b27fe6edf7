"""The report as data: JSON, CSV and bare values."""

import csv
import io
import json
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints
lazy from difflib import get_close_matches

from cvcompare._util.text import listing, printable
from cvcompare.errors import InputError
from cvcompare.render.screen import Screen
from cvcompare.report import (
    Comparison,
    MetricReport,
    Published,
    Report,
    Segment,
    as_data,
    public_fields,
    published,
)

_UNKNOWN = object()
_OF_ALL_METRICS = ("schema", "command", "gate", "reading", "other_metrics")


def as_json(report: Report, _: Screen) -> str:
    # Indenting takes Python's slow encoder, and nobody reads a very long report by eye.
    parts = [
        each
        for metric in report.metrics
        for whole in metric.comparisons
        for each in (whole, *whole.all_segments)
    ]
    is_short = (
        sum(5 + len(each.splits or ()) for each in parts) + sum(len(r.columns) for r in report.reading) < 3000
    )
    return json.dumps(as_data(published(report)), indent=2 if is_short else None, allow_nan=False) + "\n"


@cache
def _kinds(kind: type) -> dict[str, Any]:
    """The type of each field, without its `| None`."""
    hints = get_type_hints(kind) if public_fields(kind) else {}
    return {
        name: next((a for a in get_args(hints[name]) if type(None) in get_args(hints[name])), hints[name])
        for name in public_fields(kind)
    }


def _flat(kind: type, node: object, prefix: str = "") -> dict[str, Any]:
    """Dotted keys. An absent test still has its columns, so that scripts can count on them."""
    found: dict[str, Any] = {}
    for name, inner in _kinds(kind).items():
        value = getattr(node, name, None)
        if get_origin(inner) is tuple or (
            value is None and name in ("public", "local", "gap") and _kinds(inner)
        ):
            continue
        found |= _flat(inner, value, f"{prefix}{name}.") if _kinds(inner) else {prefix + name: value}
    return found


def records(report: Report) -> list[dict[str, Any]]:
    """The lines of the CSV, for each metric in turn."""
    if report.explains:
        return [{"file": each.file} | as_data(column) for each in report.reading for column in each.columns]
    return [line for each in report.metrics for line in _records_of_metric(each)]


def _records_of_metric(report: MetricReport) -> list[dict[str, Any]]:
    metric = _flat(type(report.metric), report.metric, "metric.")
    if report.track:
        common = _flat(type(report.track), report.track, "track.") | metric
        lines = [_flat(type(each), each) | common for each in report.track.submissions]
    elif report.power:
        common = _flat(type(report.power), report.power, "power.") | metric
        lines = [_flat(type(size), size) | common for size in report.power.sizes]
    else:
        lines = []
        for comparison, model in zip(report.comparisons, report.models[1:], strict=True):
            whole = _flat(Comparison, comparison) | {"contender": model.contender} | metric
            if not comparison.segments:
                lines.append(whole)
                continue
            lines.append(whole | {"mean_rank": model.mean_rank, "by": None, "value": None})
            for each in comparison.segments:
                lines.append(dict.fromkeys(lines[-1]) | _flat(Segment, each) | metric)
    cautions = " ".join(caution.code for caution in report.cautions)
    return [line | {"cautions": cautions} for line in lines]


def as_csv(report: Report, _: Screen) -> str:
    lines, text = records(report), io.StringIO()
    # A metric that has no value on the public rows lacks their keys.
    keys = sorted(dict.fromkeys(key for line in lines for key in line), key=lambda key: key == "cautions")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(keys)
    writer.writerows([_csv_cell(line.get(key)) for key in keys] for line in lines)
    return text.getvalue()


def _csv_cell(value: object) -> str:
    if as_data(value) is None:
        return ""
    # A spreadsheet would run text that starts like a formula.
    is_formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@"))
    return "'" * is_formula + _bare(value)


def _bare(value: object) -> str:
    return printable(value) if isinstance(value, str) else json.dumps(as_data(value), separators=(",", ":"))


def _look_up(kind: Any, node: Any, key: str) -> object:
    for part in key.split("."):
        if get_origin(kind) is tuple and re.fullmatch(r"-?\d{1,18}", part):
            is_there = node is not None and -len(node) <= int(part) < len(node)
            kind, node = get_args(kind)[0], node[int(part)] if is_there else None
        elif isinstance(kind, type) and part in _kinds(kind):
            kind, node = _kinds(kind)[part], getattr(node, part, None)
        else:
            return _UNKNOWN
    return node


def bare_values(report: Report, keys: Sequence[str]) -> str:
    """For each metric, a line for each comparison, or one line where no key is of a comparison."""
    is_shared = [key.partition(".")[0] in _OF_ALL_METRICS for key in keys]
    lines, whole = [], published(report)
    for each in [whole] if all(is_shared) else [whole, *whole.other_metrics]:
        columns = [
            _values(whole if shared else each, key) for key, shared in zip(keys, is_shared, strict=True)
        ]
        for line in range(max(map(len, columns))):
            lines.append("\t".join(_bare(column[line % len(column)]) for column in columns) + "\n")
    return "".join(lines)


def _values(report: MetricReport, key: str) -> list[object]:
    values = [_look_up(Comparison, comparison, key) for comparison in report.comparisons]
    if not values or values[0] is _UNKNOWN:
        values = [_look_up(Published, report, key)]
    if values[0] is _UNKNOWN:
        raise _unknown_key(report, key)
    return values


def _unknown_key(report: MetricReport, key: str) -> InputError:
    known = [
        *(_flat(Comparison, report.comparisons[0]) if report.comparisons else ()),
        *_flat(Published, report),
    ]
    close = get_close_matches(key, known, 3) or [name for name in known if name.endswith(f".{key}")]
    return InputError(
        f"--get {key} is not a key of this report.",
        f"Did you mean {listing(close, last='or')}?" if close else f"The keys include {listing(known, 24)}.",
    )
