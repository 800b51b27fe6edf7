"""Which columns to pair on: the fewest named ones that tell the lines apart."""

from collections.abc import Iterator, Sequence

from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import no_such_column
from cvcompare.plan.names import kind_of
from cvcompare.plan.plans import KeyPlan, Link
from cvcompare.plan.units.links import Inputs, anywhere, first_of, name_of
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Holds, labels

_REPEATING = (Kind.REPEAT, Kind.SEED, Kind.FOLD)


def named_key(inputs: Inputs, options: Options) -> KeyPlan | None:
    """The key of --id, or else the first that the names offer. None where none tells the lines apart."""
    flagged = flagged_ids(inputs)
    if options.per_split:
        return next(_split_keys(inputs, flagged), None)
    for start, spare in _row_offers(inputs, flagged):
        needed = _needed(inputs, start, spare)
        if needed is not None:
            return _row_key(inputs, [*start, *needed], flagged)
    # With --group, the lines of one id are tries at one row, and pair in the order that they come.
    for link in flagged[:1] if flagged else inputs.links(Kind.ID) + inputs.links(Kind.ENTITY):
        is_an_id = len(flagged) == 1 or inputs.kind_of(link) is Kind.ID or name_of(link).endswith("id")
        if is_an_id and first_of(link) in inputs.draft.flagged(Role.GROUP):
            return KeyPlan((link,), numbered=True)
    return None


def flagged_ids(inputs: Inputs) -> list[Link]:
    """The columns of --id. Files may call the same one by different names, each given."""
    found = [draft.flagged(Role.ID) for draft in inputs.drafts]
    for draft, own in zip(inputs.drafts, found, strict=True):
        if len(own) < max(map(len, found)):
            lacking = {column.name for each in found for column in each} - {column.name for column in own}
            raise no_such_column("--id", min(lacking), [draft])
    return inputs.joined(found)


def _needed(inputs: Inputs, key: list[Link], spare: Sequence[Link]) -> list[Link] | None:
    """Those of `spare` that `key` needs to tell the lines apart, the earlier ones by preference."""
    spare = [link for link in spare if link not in key]
    starts = (spare[:count] for count in range(len(spare) + 1))
    needed = next((start for start in starts if inputs.identify(*key, *start)), None)
    if needed is None:
        return None
    for link in needed[-2::-1]:
        rest = [each for each in needed if each is not link]
        if inputs.identify(*key, *rest):
            needed = rest
    return needed


def _split_keys(inputs: Inputs, flagged: list[Link]) -> Iterator[KeyPlan]:
    segments, seeds = list(inputs.segments), inputs.links(Kind.SEED)
    splits = [link for link in inputs.splits if link not in segments]
    if flagged:
        if (needed := _needed(inputs, flagged, segments)) is not None:
            yield KeyPlan((*needed, *flagged))
        return
    if splits:
        # A seed that is new on every line belongs to the fit, and says nothing of the split.
        seeds = [link for link in seeds if not inputs.identify(link)]
        if (needed := _needed(inputs, segments + splits, seeds)) is not None:
            yield KeyPlan((*segments, *needed, *splits))
        return
    singles = seeds + inputs.links(Kind.ID) + inputs.links(Kind.DATA_SET, Kind.ENTITY, Kind.TIME)
    for links in (*([link] for link in singles), seeds):
        if inputs.identify(*segments, *links):
            yield KeyPlan((*segments, *links))
    if segments and not seeds:
        yield KeyPlan(inputs.segments, numbered=True)


def _row_offers(inputs: Inputs, flagged: list[Link]) -> Iterator[tuple[list[Link], list[Link]]]:
    """In order of preference: the columns that a key starts with, and those that may complete it."""
    ids, entities = sorted(inputs.links(Kind.ID), key=is_a_try), inputs.links(Kind.ENTITY)
    cutoffs = list(filter(is_cutoff, inputs.links(Kind.TIME)))
    times = [link for link in inputs.links(Kind.TIME) if link not in cutoffs]
    again = [
        *inputs.segments,
        *inputs.links(Kind.REPEAT, Kind.SEED),
        *_tries(inputs),
        *inputs.links(Kind.FOLD),
    ]
    if flagged:
        yield flagged, again + cutoffs
        return
    yield from (([link], []) for link in ids)
    yield from (([link], again) for link in ids)
    yield from (([link], []) for link in entities + inputs.links(Kind.DATA_SET))
    if ids:
        yield from (([link], [*inputs.segments, *times]) for link in ids)
        return
    yield from (([time, *cutoffs], []) for time in times)
    yield from (([link], again) for link in entities)
    # A series and a date name a row between them, and so do a user and an item.
    if entities or times:
        yield cutoffs, [*entities, *times, *inputs.segments]


def _tries(inputs: Inputs) -> list[Link]:
    """The columns that number several tries at one row. A completion may be the text itself."""
    links = filter(is_a_try, anywhere(inputs.drafts, Kind.ID, Kind.ENTITY, Kind.NOTE, Kind.FREE))
    shared = [link for link in links if len(link) == len(inputs.drafts)]
    return [link for link in shared if inputs.baseline.holds(first_of(link)) is Holds.WHOLE_NUMBERS]


def is_a_try(link: Link) -> bool:
    """Whether it is named as one of several tries at a row, as `epoch` is."""
    return bool(vocabulary.ONE_OF_SEVERAL_TRIES.fullmatch(name_of(link)))


def is_cutoff(link: Link) -> bool:
    """Whether it is the time from which a forecast was made."""
    return name_of(link) == vocabulary.CUTOFF


def _row_key(inputs: Inputs, links: list[Link], flagged: list[Link]) -> KeyPlan:
    """Lines that share a row's id go together, whatever else is in the key."""
    naming = _naming_links(inputs, links, flagged)
    row = [link for link in links if link in naming or link in inputs.segments]
    # --id may say that the ids start again in each fold.
    if not row or (len(flagged) > 1 and not has_one_target_a_row(inputs, row)):
        row = [link for link in links if link in flagged or link in row] or links
    row.sort(key=lambda link: link not in inputs.segments or link in flagged)
    return KeyPlan(tuple(row), tuple(link for link in links if link not in row))


def _naming_links(inputs: Inputs, links: list[Link], flagged: list[Link]) -> list[Link]:
    """Those that say which row a line is for: the id if there is one, and else all but the repeats."""

    def kind(link: Link) -> Kind:
        return kind_of(first_of(link).header) if link in flagged else inputs.kind_of(link)

    able = [link for link in links if kind(link) not in _REPEATING and not is_cutoff(link)]
    naming = [link for link in able if not is_a_try(link)]
    # `sample` may name the row itself, where the key starts with it and --id gives no other.
    if links[0] in able and is_a_try(links[0]) and not any(link in flagged for link in naming):
        naming.append(links[0])
    if any(kind(link) is Kind.ID for link in naming):
        return [link for link in naming if kind(link) in (Kind.ID, Kind.DATA_SET)]
    return naming


def has_one_target_a_row(inputs: Inputs, row: Sequence[Link]) -> bool:
    """Whether the lines that are alike in `row` agree on the target, if there is one."""
    table, targets = inputs.baseline, inputs.draft.of_kind(Kind.TARGET)
    if not targets:
        return True
    codes, firsts = labels.numbered(table.key([first_of(link) for link in row]))
    cells = table.labels(targets[0])
    return bool(labels.equal(cells, labels.take(cells, firsts[codes])).all())
