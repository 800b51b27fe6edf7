"""Which columns to pair on. Each rule offers keys, and the first key that tells the lines apart is taken."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from cvcompare.errors import InputError
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, no_such_column
from cvcompare.plan.lines.across import one_value_a_split
from cvcompare.plan.names import kind_of, parse, plain
from cvcompare.plan.plans import KeyPlan, Link
from cvcompare.plan.units.links import anywhere, columns_in, first_of, shared
from cvcompare.plan.units.repeats import repeated_ids
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Holds, Table, labels
from cvcompare.text import flag

_NEARLY_DISTINCT = 0.9  # A column with this share of distinct values is an id with a few lines repeated.


@dataclass(frozen=True)
class Inputs:
    """The models' inputs, each with the lines of one of its models. The baseline's come first."""

    drafts: list[Draft]
    tables: list[Table]
    segments: tuple[Link, ...]  # Within these, the ids may start again.

    @property
    def baseline(self) -> Table:
        return self.tables[0]

    @property
    def splits(self) -> list[Link]:
        return shared(self.drafts, Kind.REPEAT) + shared(self.drafts, Kind.FOLD)

    def links(self, *kinds: Kind) -> list[Link]:
        """The shared columns of these kinds that vary."""
        found = [link for link in shared(self.drafts, *kinds) if link not in self.segments]
        if len(self.baseline) == 1:
            return found
        return [link for link in found if self.baseline.varies(link[self.baseline.source])]

    def identify(self, *links: Link) -> bool:
        return bool(links) and self.baseline.identifies(columns_in(self.baseline, links))

    def kind_of(self, link: Link) -> Kind:
        return self.drafts[0].kinds[link[self.baseline.source]]


def choose_key(inputs: Inputs, options: ReadOptions, truth: Draft | None) -> KeyPlan:
    if options.by_position:
        return _by_position(inputs, options)
    ids = _flagged(inputs, options, truth)
    if options.per_split:
        offered = _with_segments(inputs, ids) if ids else _split_keys(inputs)
    else:
        offered = _flagged_row_keys(inputs, ids) if ids else _row_keys(inputs)
    key = next((key for key in offered if key.numbered or inputs.identify(*key.row, *key.within)), None)
    if key is None:
        _refuse_repeats(inputs, ids, options)
        key = _guessed_key(inputs) or _mixed_key(inputs, options) or _by_position(inputs, options)
    if not options.per_split:
        _refuse_one_value_a_split(inputs, key)
    return key


def _flagged(inputs: Inputs, options: ReadOptions, truth: Draft | None) -> list[Link]:
    """The columns of --id. Files may call the same one by different names, each given."""
    found = [draft.flagged(Role.ID) for draft in inputs.drafts]
    most = max(map(len, found))
    for draft, own in zip(inputs.drafts, found, strict=True):
        if len(own) < most:
            lacking = {column.name for each in found for column in each} - {column.name for column in own}
            raise no_such_column("--id", min(lacking), [draft])
    if len(options.named_by("--id")) > 2 * most and truth:
        raise no_such_column("--id", options.named_by("--id")[-1], inputs.drafts)
    return [
        {draft.table.source: own[place] for draft, own in zip(inputs.drafts, found, strict=True)}
        for place in range(most)
    ]


def _with_segments(inputs: Inputs, row: Sequence[Link], within: Sequence[Link] = ()) -> Iterator[KeyPlan]:
    """The key by itself, and then within each segment."""
    yield KeyPlan(tuple(row), tuple(within))
    segments = [link for link in inputs.segments if link not in row]
    for link in segments:
        yield KeyPlan((link, *row), tuple(within))
    if len(segments) > 1:
        yield KeyPlan((*segments, *row), tuple(within))


def _split_keys(inputs: Inputs) -> Iterator[KeyPlan]:
    splits = [link for link in inputs.splits if link not in inputs.segments]
    seeds = inputs.links(Kind.SEED)
    if splits:
        # A seed that is new on every line belongs to the fit, and says nothing of the split.
        seeds = [link for link in seeds if not inputs.identify(link)]
        choices = [splits, *([link, *splits] for link in seeds), seeds + splits]
    else:
        singles = seeds + inputs.links(Kind.ID) + inputs.links(Kind.DATA_SET, Kind.ENTITY, Kind.TIME)
        choices = [*([link] for link in singles), seeds]
    for links in filter(None, choices):
        yield KeyPlan((*inputs.segments, *links))
    if inputs.segments and not splits and not seeds:
        yield KeyPlan(inputs.segments)
        yield KeyPlan(inputs.segments, numbered=True)


def _repeat_links(inputs: Inputs) -> Iterator[list[Link]]:
    """The ways in which one row may have several lines."""
    table, again = inputs.baseline, inputs.links(Kind.REPEAT, Kind.SEED)
    for link in filter(_is_a_try, anywhere(inputs.drafts, Kind.ID, Kind.ENTITY, Kind.NOTE, Kind.FREE)):
        # A completion may be the text itself, and not its number.
        if len(link) == len(inputs.drafts) and table.holds(link[table.source]) is Holds.WHOLE_NUMBERS:
            again.append(link)
    folds = inputs.links(Kind.FOLD)
    yield from ([link] for link in again)
    yield from filter(None, (again, folds, again + folds))


def _is_a_try(link: Link) -> bool:
    return bool(vocabulary.ONE_OF_SEVERAL_TRIES.fullmatch(plain(first_of(link).header)))


def _cutoffs(inputs: Inputs) -> list[Link]:
    return [link for link in inputs.links(Kind.TIME) if plain(first_of(link).header) == vocabulary.CUTOFF]


def _row_keys(inputs: Inputs) -> Iterator[KeyPlan]:
    ids, entities = sorted(inputs.links(Kind.ID), key=_is_a_try), inputs.links(Kind.ENTITY)
    cutoffs = _cutoffs(inputs)
    times = [link for link in inputs.links(Kind.TIME) if link not in cutoffs]
    for link in ids:
        yield KeyPlan((link,))
    for link in ids:
        yield from _with_repeats(inputs, link)
    for link in entities + inputs.links(Kind.DATA_SET):
        yield KeyPlan((link,))
    for link, time in product(ids, times):
        yield from _with_segments(inputs, [link], [time])
    if not ids:
        for time in times:
            yield KeyPlan((time,), tuple(cutoffs))
        for link in entities:
            yield from _with_repeats(inputs, link)
        # A series and a date name a row between them, and so do a user and an item.
        for time, link in product(times, entities):
            yield from _with_segments(inputs, [link, time], cutoffs)
        if entities or times:
            yield from _with_segments(inputs, entities + times, cutoffs)
    for link in ids + entities:
        is_an_id = link in ids or plain(first_of(link).header).endswith("id")
        if is_an_id and first_of(link) in inputs.drafts[0].flagged(Role.GROUP):
            yield KeyPlan((link,), numbered=True)


def _with_repeats(inputs: Inputs, link: Link) -> Iterator[KeyPlan]:
    yield from _with_segments(inputs, [link])
    for repeats in _repeat_links(inputs):
        if link not in repeats:
            yield from _with_segments(inputs, [link], repeats)


def _flagged_row_keys(inputs: Inputs, ids: list[Link]) -> Iterator[KeyPlan]:
    """Lines that share a row's id go together, whatever else --id adds to the key."""
    has_id = any(kind_of(first_of(link).header) is Kind.ID for link in ids)

    def names_a_row(link: Link) -> bool:
        header = first_of(link).header
        if _is_a_try(link) or plain(header) == vocabulary.CUTOFF:
            return False
        if link in inputs.segments:
            return True
        if has_id:
            return kind_of(header) in (Kind.ID, Kind.DATA_SET)
        return kind_of(header) not in (Kind.REPEAT, Kind.SEED, Kind.FOLD)

    row = list(filter(names_a_row, ids)) or ids
    within = [link for link in ids if link not in row]
    if within and not has_one_target_a_row(inputs, row):
        row, within = ids, []
    yield from _with_segments(inputs, row, within)
    for repeats in [*_repeat_links(inputs), _cutoffs(inputs)]:
        yield from _with_segments(inputs, row, within + [link for link in repeats if link not in ids])
    if len(ids) == 1 and first_of(ids[0]) in inputs.drafts[0].flagged(Role.GROUP):
        yield KeyPlan(tuple(ids), numbered=True)


def has_one_target_a_row(inputs: Inputs, row: Sequence[Link]) -> bool:
    """Whether the lines that are alike in `row` agree on the target, if there is one."""
    table, targets = inputs.baseline, inputs.drafts[0].of_kind(Kind.TARGET)
    if not targets:
        return True
    codes, firsts = labels.numbered(table.key(columns_in(table, row)))
    cells = table.labels(targets[0])
    return bool(labels.equal(cells, labels.take(cells, firsts[codes])).all())


def _refuse_repeats(inputs: Inputs, flagged: list[Link], options: ReadOptions) -> None:
    """No key was found. A column that is named as one must then have lines that repeat."""
    table, draft = inputs.baseline, inputs.drafts[0]
    if options.per_split:
        named = (
            flagged or inputs.splits or inputs.links(Kind.ID)[:1] or inputs.links(Kind.SEED, Kind.ENTITY)[:1]
        )
    else:
        named = flagged or inputs.links(Kind.ID)[:1]
    if named:
        key = [link for link in named if link not in inputs.segments]
        segments = inputs.segments if options.per_split else ()
        raise repeated_ids(draft, table, columns_in(table, [*segments, *key]), options)
    for column in columns_in(table, inputs.links(Kind.ENTITY)):
        if column in draft.flags:
            continue
        count = table.count_distinct(column)
        if count > _NEARLY_DISTINCT * len(table) or _is_crossed(draft, table, column, count):
            raise repeated_ids(draft, table, [column], options)


def _is_crossed(draft: Draft, table: Table, column: Column, count: int) -> bool:
    """Whether each of its values has one line for each value of another column, such as a filter."""
    others = [
        each for each in draft.of_kind(Kind.CONTEXT, Kind.SETTING, Kind.FREE) if each not in draft.roles
    ]
    few = [each for each in others[:20] if len(set(each.head)) * count <= len(table) and draft.is_text(each)]
    return any(
        len(table.distinct(each)) * count == len(table) and table.identifies([column, each]) for each in few
    )


def _guessed_key(inputs: Inputs) -> KeyPlan | None:
    """A column of distinct text that the inputs share, or a first column that numbers the lines."""
    draft, table = inputs.drafts[0], inputs.baseline
    for link in anywhere(inputs.drafts, Kind.FREE, Kind.CONTEXT, Kind.SETTING):
        column = link.get(table.source)
        if column is None or len(link) < len(inputs.drafts) or column in draft.roles or len(table) < 2:
            continue
        is_setting = draft.kinds[column] is Kind.SETTING and plain(column.header) != "name"
        if is_setting or parse(column.header).is_prediction:
            continue
        before = draft.columns[: column.place]
        is_first = all(draft.kinds[each] in (Kind.INDEX, Kind.EMPTY, Kind.MODEL) for each in before)
        if draft.is_text(column):
            is_distinct = table.identifies([column]) and not len(labels.blank(table.labels(column)))
            if is_distinct and (is_first or _overlaps(inputs, link)):
                return KeyPlan((link,))
        elif is_first and table.counts_lines(column):
            return KeyPlan((link,))
    return None


def _overlaps(inputs: Inputs, link: Link) -> bool:
    """Whether most of its values are in every input. A model's own output is not."""
    index = inputs.baseline.index([link[inputs.baseline.source]])
    return all(np.mean(index.find(table.key([link[table.source]])) >= 0) > 0.5 for table in inputs.tables[1:])


def own_ids(draft: Draft, table: Table, options: ReadOptions) -> list[Column]:
    """The best key that one input has by itself."""
    alone = Inputs([draft], [table], ())
    offered = _split_keys(alone) if options.per_split else _row_keys(alone)
    key = next((key for key in offered if not key.numbered and alone.identify(*key.row, *key.within)), None)
    key = key or _guessed_key(alone)
    return key.of(table) if key else draft.of_kind(Kind.INDEX)[:1]


def _mixed_key(inputs: Inputs, options: ReadOptions) -> KeyPlan | None:
    """Keys of different kinds, such as `id` here and an unnamed index there."""
    pairs = list(zip(inputs.drafts, inputs.tables, strict=True))
    own = [own_ids(draft, table, options) for draft, table in pairs]
    counting = [bool(ids) and only_counts_lines(*pair, ids[0]) for pair, ids in zip(pairs, own, strict=True)]
    kinds = [draft.kinds[ids[0]] for draft, ids in zip(inputs.drafts, own, strict=True) if ids]
    is_guess = not {Kind.FREE, Kind.CONTEXT, Kind.SETTING}.isdisjoint(kinds)
    say_nothing = all(counting) if set(kinds) == {Kind.INDEX} else any(counting)
    if all(own) and len(set(map(len, own))) == 1 and not say_nothing:
        links = tuple(
            {table.source: ids[at] for table, ids in zip(inputs.tables, own, strict=True)}
            for at in range(len(own[0]))
        )
        if not is_guess or _overlaps(inputs, links[0]):
            if not inputs.identify(*links):
                raise repeated_ids(inputs.drafts[0], inputs.baseline, own[0], options)
            return KeyPlan(links)
    # Pairing by position is safe to assume only where no input shows that its lines are out of order.
    for (draft, table), ids, counts in zip(pairs, own, counting, strict=True):
        is_named = bool(ids) and (draft.kinds[ids[0]] not in (Kind.FREE, Kind.CONTEXT) or ids[0].place == 0)
        if len(inputs.drafts) > 1 and is_named and not counts and not _in_order(table, ids):
            other = next(each for each in inputs.tables if each is not table)
            raise InputError(
                f"{table.label} has ids out of order in {ids[0].name}, and {other.label} has no such column.",
                "Save the ids in both, or pass --by-position if the lines are in the same order.",
            )
    return None


def only_counts_lines(draft: Draft, table: Table, column: Column) -> bool:
    """Whether it is an index that says no more than the order of the lines does."""
    if draft.kinds[column] is not Kind.INDEX or not isinstance(cells := table.labels(column), np.ndarray):
        return False
    orders = [np.arange(len(table)), table.places]
    return any(
        cells[0] - lines[0] in (0, 1) and np.all(cells - lines == cells[0] - lines[0]) for lines in orders
    )


def _in_order(table: Table, columns: list[Column]) -> bool:
    cells = table.labels(columns[0])
    if len(columns) == 1 and isinstance(cells, np.ndarray):
        return bool(np.all(cells[1:] > cells[:-1]))
    ids = labels.named(table.key(columns), slice(10_000))
    return ids in (sorted(ids), sorted(ids, key=labels.natural))


def _by_position(inputs: Inputs, options: ReadOptions) -> KeyPlan:
    draft, table = inputs.drafts[0], inputs.baseline
    shown = own_ids(draft, table, options)
    if options.per_split or draft.flagged(Role.GROUP):
        return KeyPlan(shown=tuple(shown))
    for column in draft.of_kind(Kind.REPEAT, Kind.SEED):
        if table.varies(column) and not table.identifies([column]) and column is not draft.part_column:
            first = table.cells(column, np.array([0]))[0]
            raise InputError(
                f"{table.label} scores its rows once for each {column.name}, and without ids the repeats "
                "would count as new rows.",
                f"Pair on an id column, or keep one, as in {flag('--where', f'{column.name}={first}')}. If "
                "each is a training run with the same rows in the same order, pass "
                f"{flag('--role', f'{column.name}=run')}.",
            )
    return KeyPlan(shown=tuple(shown))


def _refuse_one_value_a_split(inputs: Inputs, key: KeyPlan) -> None:
    draft, table = inputs.drafts[0], inputs.baseline
    splits = [c for c in draft.of_kind(Kind.FOLD, Kind.REPEAT, Kind.SEED) if c is not draft.part_column]
    has_row_ids = any(inputs.kind_of(link) is Kind.ID for link in key.row)
    is_one_each = splits and len(table) > 1 and table.identifies(splits + draft.of_kind(Kind.DATA_SET))
    if "fit_time" in table.source.names or (is_one_each and not has_row_ids):
        raise one_value_a_split(draft.label)
