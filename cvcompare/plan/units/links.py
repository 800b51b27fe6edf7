"""Finding the same column in several inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cvcompare.options import Role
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
    """The columns of these kinds, in any input."""
    return by_name((draft, column) for draft in drafts for column in draft.of_kind(*kinds))


def flagged(drafts: Sequence[Draft], role: Role) -> list[Link]:
    """The columns that a flag gives this role."""
    return by_name((draft, column) for draft in drafts for column in draft.flagged(role))


def shared(drafts: Sequence[Draft], *kinds: Kind) -> list[Link]:
    """The columns of these kinds that every input has: by name, or because each has just one."""
    links = [link for link in anywhere(drafts, *kinds) if len(link) == len(drafts)]
    if links or any(len(draft.of_kind(*kinds)) != 1 for draft in drafts):
        return links
    return [{draft.table.source: draft.of_kind(*kinds)[0] for draft in drafts}]


def first_of(link: Link) -> Column:
    """The column in the first input that has it."""
    return next(iter(link.values()))


def name_of(link: Link) -> str:
    """Its name in plain form."""
    return plain(first_of(link).header)


def holders(drafts: Sequence[Draft], link: Link) -> list[tuple[Draft, Column]]:
    """Each input that has the column, with it."""
    return [(draft, link[draft.table.source]) for draft in drafts if draft.table.source in link]


def assign(drafts: Sequence[Draft], link: Link, role: Role, reason: str = "") -> None:
    """Give the column this role in each input that has it."""
    for draft, column in holders(drafts, link):
        draft.assign([column], role, reason)


@dataclass(frozen=True)
class Inputs:
    """The models' inputs, each with the lines of one of its models. The baseline's come first."""

    drafts: list[Draft]
    tables: list[Table]
    segments: tuple[Link, ...]  # Within these, the ids may start again.

    @property
    def draft(self) -> Draft:
        return self.drafts[0]

    @property
    def baseline(self) -> Table:
        return self.tables[0]

    @property
    def splits(self) -> list[Link]:
        return shared(self.drafts, Kind.REPEAT) + shared(self.drafts, Kind.FOLD)

    def links(self, *kinds: Kind) -> list[Link]:
        """The shared columns of these kinds that vary."""
        found = [link for link in shared(self.drafts, *kinds) if link not in self.segments]
        return [link for link in found if len(self.baseline) == 1 or self.baseline.varies(first_of(link))]

    def joined(self, columns: Sequence[Sequence[Column]]) -> list[Link]:
        """Links from as many columns of each input, by their order."""
        sources = [table.source for table in self.tables]
        return [dict(zip(sources, alike, strict=True)) for alike in zip(*columns, strict=True)]

    def identify(self, *links: Link) -> bool:
        return bool(links) and self.baseline.identifies([first_of(link) for link in links])

    def kind_of(self, link: Link) -> Kind:
        return self.draft.kinds[first_of(link)]
