"""What reading and pairing hand to the statistics: each model's value on each of the same units."""

from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from cvcompare.arrays import Floats, Ints, Mask, selected
from cvcompare.metrics import Metric


@dataclass(frozen=True)
class Entry:
    """One model. `values` are its scores or, where the panel has a truth, its predictions."""

    name: str
    values: NDArray[Any]
    file: str | None = None
    column: str | None = None


@dataclass(frozen=True)
class Folds:
    codes: Ints
    labels: list[str]


@dataclass(frozen=True)
class Groups:
    codes: Ints
    method: str
    column: str | None = None


@dataclass
class Findings:
    """What the reader saw that the user should hear of."""

    target: str | None = None  # The name of its column.
    by_position: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    different_folds: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Panel:
    """A unit is a split or a row. The baseline comes first, unless the models are to be `ranked`."""

    entries: tuple[Entry, ...]
    metric: Metric
    ranked: bool = False
    paired_by: tuple[str, ...] = ()
    truth: NDArray[Any] | None = None
    split_ids: list[str] | None = None
    sizes: Floats | None = None
    groups: Groups | None = None
    folds: Folds | None = None
    public: Mask | None = None
    local_name: str = "local"
    lines_per_row: float = 1.0  # Above 1 in repeated cross-validation.
    findings: Findings = field(default_factory=Findings)

    def __len__(self) -> int:
        return len(self.entries[0].values)

    @property
    def sign(self) -> int:
        """Multiplies candidate minus baseline, so that positive favours the candidate."""
        return 1 if self.metric.better == "higher" else -1

    def part(self, chosen: Mask) -> "Panel":
        return replace(
            self,
            entries=tuple(replace(e, values=selected(e.values, chosen)) for e in self.entries),
            truth=None if self.truth is None else selected(self.truth, chosen),
            groups=self.groups and replace(self.groups, codes=selected(self.groups.codes, chosen)),
            folds=self.folds and replace(self.folds, codes=selected(self.folds.codes, chosen)),
            public=None,
        )
