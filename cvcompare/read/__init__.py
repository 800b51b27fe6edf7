"""From the inputs to a `Panel`: open, find the models, pair them, and settle the metric."""

from collections.abc import Sequence
from contextlib import ExitStack

from cvcompare.errors import InputError
from cvcompare.parallel import in_threads
from cvcompare.read import models, vocabulary
from cvcompare.read.assemble import assembled
from cvcompare.read.direction import settled_metric
from cvcompare.read.files import open_table
from cvcompare.read.files.table import Hints, Table
from cvcompare.read.layout.columns import find, no_such_column
from cvcompare.read.layout.sheet import Sheet
from cvcompare.read.layout.tracks import sheets_of, tracks_of
from cvcompare.read.layout.value import Company
from cvcompare.read.options import Options
from cvcompare.read.pair.keys import choose_keys
from cvcompare.read.pair.pairing import aligned
from cvcompare.read.pair.sides import open_truth, read_public_ids, read_truth
from cvcompare.read.panel import Findings, Panel
from cvcompare.read.vocabulary import Role
from cvcompare.sources import Source, told_apart


def read_panel(sources: Sequence[Source], options: Options) -> Panel:
    findings = Findings()
    with ExitStack() as stack:
        tables, truth_table = _opened(sources := told_apart(sources), options, stack)
        company = _company(tables, truth_table, options)
        by_input = [
            tracks_of(*each, options, findings, company) for each in zip(sources, tables, strict=True)
        ]
        everyone = models.named(by_input, options)
        tracks = models.without_failed_fits(models.chosen(everyone, options), options, findings)
        sheets = sheets_of(tracks)
        keys = choose_keys(sheets, options, company.in_truth)
        metric = settled_metric(tracks, options)
        naming = keys.naming(sheets[0])
        truth = read_truth(truth_table, tracks, naming, options) if truth_table else None
        listed = None if options.public_ids is None else read_public_ids(naming, sheets[0], options, stack)
        _check_flags([*sheets_of(everyone), *([truth.sheet] if truth else [])], options)
        paired = aligned(tracks, keys, truth, listed, options, findings)
    return assembled(paired, keys, metric, options, findings)


def _opened(
    sources: Sequence[Source], options: Options, stack: ExitStack
) -> tuple[list[Table], Table | None]:
    hints = Hints(frozenset(name.lower() for name in (*options.picks, *options.column)), options.decimal)
    tables = list(in_threads(lambda source: open_table(source, hints, stack), sources))
    if all(table.doubtful_header for table in tables):
        raise InputError(
            f"The first line of {tables[0].label} may be values, "
            "or the numbers that pandas gives to nameless columns.",
            f"If it is a header, pass {' '.join(f'--column {n}' for n in range(len(tables[0].names)))}. "
            "If it is not, add one.",
        )
    return tables, None if options.truth is None else open_truth(options, stack)


def _company(tables: list[Table], truth: Table | None, options: Options) -> Company:
    targets = (name for table in tables for name in table.names if vocabulary.role_of(name) is Role.TARGET)
    has_target = truth is not None or options.target is not None or any(targets)
    in_truth = frozenset(filter(None, map(vocabulary.plain, truth.names if truth else ())))
    return Company(len(tables) == 1, has_target, in_truth)


def _check_flags(sheets: list[Sheet], options: Options) -> None:
    """A flag that names a column must not pass unheeded."""
    tables = {sheet.table: sheet for sheet in sheets}.values()
    flags = [("--where", name) for name, _ in options.where]
    for by, name in [*flags, ("--model-column", options.model_column), ("--target", options.target)]:
        if name is not None and not any(find(sheet.columns, name, sheet.label) for sheet in tables):
            raise no_such_column(by, name, sheets[0].table.label, sheets[0].columns)
