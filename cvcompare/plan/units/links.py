"""Finding the same column in several inputs."""

from collections.abc import Iterable, Sequence

from cvcompare.plan.draft import Draft
from cvcompare.plan.names import plain
from cvcompare.plan.plans import Link
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Table, TableSource


def by_name(columns: Iterable[tuple[Draft, Column]]) -> list[Link]:
    """A link for each name, over the inputs that have it."""
    links: dict[str, dict[TableSource, Column]] = {}
    for draft, column in columns:
        links.setdefault(plain(column.header), {}).setdefault(draft.table.source, column)
    return list(links.values())


def anywhere(drafts: Sequence[Draft], *kinds: Kind) -> list[Link]:
    return by_name((draft, column) for draft in drafts for column in draft.of_kind(*kinds))


def shared(drafts: Sequence[Draft], *kinds: Kind) -> list[Link]:
    """The columns of these kinds that every input has: by name, or because each has just one."""
    links = [link for link in anywhere(drafts, *kinds) if len(link) == len(drafts)]
    if links or any(len(draft.of_kind(*kinds)) != 1 for draft in drafts):
        return links
    return [{draft.table.source: draft.of_kind(*kinds)[0] for draft in drafts}]


def columns_in(table: Table, links: Iterable[Link]) -> list[Column]:
    return [link[table.source] for link in links]


def first_of(link: Link) -> Column:
    return next(iter(link.values()))


def holders(drafts: Sequence[Draft], link: Link) -> list[tuple[Draft, Column]]:
    """Each input that has the column, with it."""
    return [(draft, link[draft.table.source]) for draft in drafts if draft.table.source in link]
