"""Lines and columns of means, spreads and totals, which are no data."""

import numpy as np
import pyarrow.compute as pc

from cvcompare.arrays import Floats, Mask
from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells import labels
from cvcompare.read.cells.labels import Labels
from cvcompare.read.cells.numbers import sample_numbers
from cvcompare.read.layout.columns import KEY_ROLES, Column, with_role
from cvcompare.read.options import Options
from cvcompare.read.vocabulary import Role


def summaries_only(label: str) -> InputError:
    return InputError(
        f"{label} holds only summaries, such as a mean and an SD, and those cannot be paired.",
        "Save the score of each split: pd.DataFrame(cross_validate(...)).to_csv(path) in scikit-learn, "
        "fit$resample in caret, or collect_metrics(res, summarize = FALSE) in tidymodels.",
    )


def summary_columns(
    label: str, numeric: list[Column], columns: list[Column], options: Options
) -> list[Column]:
    spreads = [column for column in numeric if column.parsed.spread and not column.flagged]
    centres = [column for column in numeric if column.parsed.centre and not column.flagged]
    plain = [c for c in numeric if c.flagged or not (c.parsed.spread or c.parsed.centre)]
    each_has_spread = (
        bool(spreads) and len(spreads) >= sum(bool(c.parsed.metric) for c in plain + centres) > 0
    )
    if (
        options.per_split
        and (each_has_spread or (numeric and not plain))
        and not any(map(_names_splits, columns))
    ):
        raise summaries_only(label)
    return spreads + [column for column in centres if plain and _summarises(column, plain, spreads)]


def _names_splits(column: Column) -> bool:
    """Boosting rounds and tuning values also number the lines of a table of means, but they are no splits."""
    if column.role in (Role.LOOSE_ID, Role.CONTEXT, Role.INDEX):
        return column.is_text and column.is_distinct
    is_round = vocabulary.plain(column.header).startswith(("iter", "round", "trial"))
    return column.role in KEY_ROLES and not is_round


def _summarises(column: Column, plain: list[Column], spreads: list[Column]) -> bool:
    """Whether a column named like a mean is one, and not a model such as `Mean` or `impute_median`."""
    *stem, word = vocabulary.words(column.parsed.model) or [""]
    if stem:
        spread_stems = [vocabulary.words(each.parsed.model)[:-1] for each in spreads]
        return stem in spread_stems + [vocabulary.words(each.parsed.model) for each in plain]
    alike = [each for each in plain if each.parsed.metric == column.parsed.metric] or plain
    if len(alike) < 2:
        return not alike[0].parsed.model
    if word not in ("mean", "median"):
        return True
    values, others = sample_numbers(column.cells), np.array([sample_numbers(c.cells) for c in alike[:200]])
    with np.errstate(invalid="ignore"):
        slack = 0.01 * np.abs(values)
        return not np.any((values + slack < others.min(axis=0)) | (values - slack > others.max(axis=0)))


def watched_for_summaries(columns: list[Column], options: Options) -> dict[Column, bool]:
    """The columns in which "Mean" marks a summary line, and whether any other word does there too."""
    if options.per_split:
        return {column: _numbers_splits(column) for column in with_role(columns, *KEY_ROLES)}
    # Among the text ids of rows, "total" may be just another id.
    return {c: False for c in with_role(columns, Role.ID, Role.LOOSE_ID, Role.INDEX) if c.is_whole}


def _numbers_splits(column: Column) -> bool:
    """Whether splits are numbered, with any other lines after them, as in 1, 2, 3, Best."""
    numbered = [bool(vocabulary.SPLIT_NUMBER.fullmatch(cell)) for cell in column.cells]
    return (
        not column.flagged
        and 2 * sum(numbered) > len(numbered) > 1
        and numbered == sorted(numbered, reverse=True)
    )


def summary_lines(found: dict[Column, Labels], watched: dict[Column, bool]) -> tuple[Mask, list[str]] | None:
    """The lines whose id is "Mean" or the like, or that have such a word and no id; and those words."""
    if all(isinstance(found[column], np.ndarray) for column in watched):
        return None
    skipped, no_id = np.zeros((2, len(next(iter(found.values())))), bool)
    names: list[str] = []
    for column in watched:
        no_id[labels.blank(found[column])] = True
    for column, cells in found.items():
        if isinstance(cells, np.ndarray) or not (column in watched or no_id.any()):
            continue
        if watched.get(column):
            suspect = ~labels.matching(cells, f"(?i)^({vocabulary.SPLIT_NUMBER.pattern})?$")
        else:
            suspect = labels.matching(cells, vocabulary.SUMMARY_HINT) & (column in watched or no_id)
        words = pc.unique(cells.filter(suspect)).to_pylist()
        words = words if watched.get(column) else list(filter(vocabulary.is_summary, words))
        skipped |= suspect & labels.among(cells, words)
        names += words
    return (skipped, names) if names else None


def adds_up(label: str, values: Floats, others: Floats) -> bool:
    """A model may be called Mean, and a row Total. It is a summary only if it is that of `others`."""
    if len(others) < 2 or not vocabulary.is_summary(label):
        return False
    with np.errstate(all="ignore"):
        return any(
            np.allclose(values, whole, rtol=2e-3, atol=0)
            for whole in (others.sum(axis=0), others.mean(axis=0))
        )
