"""What follows from picking among many models: the leader's luck, and the two submissions to keep."""

from collections.abc import Mapping, Sequence

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare.analysis.scored import ScoredData
from cvcompare.report import Comparison
from cvcompare.stats import selection
from cvcompare.stats.estimates import BootstrapEstimate, MeanEstimate

_OUT_OF_REACH = 6  # A model that trails by this many standard errors never wins by luck.
_MOST_RIVALS = 500  # The cost grows as the cube of their number, and the rest add next to nothing.


def gain_covariance(scored: ScoredData, se: Sequence[float]) -> Floats:
    """Of each model's gain over the first.

    The units give the correlations. `se` has each candidate's standard error, which may allow for more.
    """
    grouping = min(scored.declared_groups, key=lambda each: len(each.in_use), default=None)
    estimates = [model.estimate for model in scored.models]
    if means := [each for each in estimates if isinstance(each, MeanEstimate)]:
        products = selection.gain_products([each.by_groups(grouping) if grouping else each for each in means])
    else:
        draws = np.array(
            [each.draws(grouping)[0] for each in estimates if isinstance(each, BootstrapEstimate)]
        )
        products = np.ma.cov(np.ma.masked_invalid(draws - draws[0])).filled(0)
    return selection.with_standard_errors(products, np.array([0, *se]))


def expected_score(scored: ScoredData, comparisons: Sequence[Comparison]) -> float | None:
    """For a ranking on rows: the leader's score, made worse by what it owes to having been picked."""
    is_picked = scored.data.ranked and not scored.options.per_split
    if not is_picked or scored.method == "bootstrap" or not any(each.test for each in comparisons):
        return None
    errors = list(map(_standard_error, comparisons))
    rivals = [at for at, each in enumerate(comparisons) if -each.gain < _OUT_OF_REACH * errors[at]]
    rivals = rivals[:_MOST_RIVALS]
    if not rivals:
        return scored.models[0].value
    covariance = gain_covariance(
        scored.with_models([0, *(at + 1 for at in rivals)]), [errors[at] for at in rivals]
    )
    gains = np.array([0, *(comparisons[at].gain for at in rivals)])
    luck = selection.leader_luck(gains, covariance, scored.options.seed)
    return scored.models[0].value - scored.data.metric.sign * luck


def _standard_error(comparison: Comparison) -> float:
    """The test's covers the luck of training, and the other covers undeclared groups."""
    errors = comparison.test, comparison.sampling_error
    return max((each.se for each in errors if each and each.se), default=0.0)


def two_picks(scored: ScoredData, se: Sequence[float], public: Mapping[str, float]) -> tuple[str, ...]:
    """The two of the `public` scores' models whose better private score is highest on average.

    The private rows are taken to be as many as the local ones. `se` is as for `gain_covariance`.
    """
    places = [place for place, model in enumerate(scored.models) if model.name in public]
    names = [scored.models[place].name for place in places]
    if len(names) < 2:
        return tuple(names)
    local_rows, public_rows = len(scored.data) / scored.data.lines_per_row, scored.options.public_size or 0
    share = local_rows / (local_rows + public_rows)
    local = np.array([scored.models[place].value for place in places])
    means = share * local + (1 - share) * np.array([public[name] for name in names])
    # The doubt about each true score, and then the luck of the private rows.
    covariance = gain_covariance(scored, se)[np.ix_(places, places)] * (share + 1)
    return tuple(names[at] for at in selection.best_pair(scored.data.metric.sign * means, covariance))
