"""scikit-learn's fitted searches and splitters, as tables and keywords. It is known by its classes' names,
so that it need not be installed.
"""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from cvcompare._util.text import listing
from cvcompare.errors import InputError

Design = dict[str, Any]  # The one keyword that says how the splits were made.
_DESIGNS = ("folds", "test_fraction", "rolling", "runs")
_SAY_IT = "Say how the splits were made with folds=K, test_fraction=F or rolling=True."


def unpack(inputs: Sequence[object], keywords: Mapping[str, Any]) -> tuple[Sequence[object], dict[str, Any]]:
    """The inputs with a table for each search, and the keywords with the design that they and `cv` give."""
    if (
        len(inputs) == 1
        and isinstance(items := inputs[0], list | tuple)
        and any(map(_is_search, items[:100]))
    ):
        inputs = items
    models = inputs[0] if len(inputs) == 1 and isinstance(inputs[0], Mapping) else None
    everything = dict(enumerate(inputs)) if models is None else models
    searches: dict[object, Any] = {key: item for key, item in everything.items() if _is_search(item)}
    design = _agreed_design(list(searches.values()), keywords)
    if searches:
        tables = dict(everything)
        for key, search in searches.items():
            label = type(search.estimator).__name__ if models is None else str(key)
            tables[key] = _table(search, label if len(searches) > 1 else None)
        inputs = list(tables.values()) if models is None else [tables]
    return inputs, {**keywords, **design}


def _is_a(item: object, *names: str) -> bool:
    return any(kind.__name__ in names for kind in type(item).__mro__)


def _is_search(item: object) -> bool:
    return _is_a(item, "BaseSearchCV")


def _check_searches(searches: Sequence[Any]) -> None:
    for search in searches:
        if not hasattr(search, "cv_results_"):
            raise InputError(f"The {type(search).__name__} has not been fitted.", "Call its fit first.")
        if repr(search.scoring) != repr(searches[0].scoring):
            raise InputError(
                f"The searches were scored differently, by {searches[0].scoring} and {search.scoring}.",
                "Fit them with one scoring.",
            )


def _agreed_design(searches: Sequence[Any], keywords: Mapping[str, Any]) -> Design:
    _check_searches(searches)
    stated = {key: keywords[key] for key in _DESIGNS if keywords.get(key)}
    designs = [stated]
    if (cv := keywords.get("cv")) is not None:
        designs.append(_design_of(cv) or _refuse(cv, "cv", "Leave it out. "))
    for search in searches:
        own = _design_of(5 if search.cv is None else search.cv, search.n_splits_)
        designs.append(own or stated or _refuse(search.cv, "The search's cv"))
    first, *others = list(filter(None, designs)) or [{}]
    for other in others:
        if other != first:
            said = listing(f"{key}={value}" for design in (first, other) for key, value in design.items())
            raise InputError(
                f"The splits are described in two ways: {said}.",
                "Score every model on the same splits. A search or cv= needs no other keyword for them.",
            )
    return first


def _refuse(splitter: object, what: str, more: str = "") -> Design:
    raise InputError(
        f"{what} is a {type(splitter).__name__}, which does not say enough for any of the tests.",
        more + _SAY_IT,
    )


def _design_of(splitter: Any, splits: int | None = None) -> Design:
    """Empty where no test fits. `splits` is how many it made, where that is known."""
    if isinstance(splitter, Integral):
        return {"folds": splitter}
    if _is_a(splitter, "TimeSeriesSplit"):
        return {"rolling": True}
    if _is_a(splitter, "KFold", "StratifiedKFold", "GroupKFold", "StratifiedGroupKFold"):
        return {"folds": splitter.n_splits}
    if _is_a(splitter, "RepeatedKFold", "RepeatedStratifiedKFold"):
        return {"folds": splitter.get_n_splits() // splitter.n_repeats}
    if _is_a(splitter, "LeaveOneOut", "LeaveOneGroupOut") and splits:
        return {"folds": splits}
    if _is_a(splitter, "BaseShuffleSplit"):
        return _hold_outs(splitter)
    return {}


def _hold_outs(splitter: Any) -> Design:
    """The test goes by the ratio of test rows to training rows, so rows in neither do not count."""
    test, train = splitter.test_size, splitter.train_size
    are_counts = {isinstance(size, Integral) for size in (test, train) if size is not None}
    if not are_counts:
        return {"test_fraction": 0.2 if _is_a(splitter, "GroupShuffleSplit") else 0.1}
    if test is not None and train is not None and len(are_counts) == 1:
        return {"test_fraction": round(test / (test + train), 12)}
    if True in are_counts:  # The number of rows is not known.
        return {}
    return {"test_fraction": round(1 - train, 12) if test is None else test}


def _table(search: Any, label: str | None) -> dict[str, Any]:
    """Its scores and settings. `label` tells it from other searches."""
    table = {
        key: column for key, column in search.cv_results_.items() if key.startswith("split") or key == "iter"
    }
    exact = len(set(map(str, search.cv_results_["params"])))
    for digits in range(3, 18):  # No two settings may look alike.
        settings = [
            {name: _rounded(value, digits) for name, value in each.items()}
            for each in search.cv_results_["params"]
        ]
        if len(set(map(str, settings))) == exact:
            break
    return table | {"params": [str({"search": label} | each if label else each) for each in settings]}


def _rounded(value: Any, digits: int) -> object:
    if _is_a(value, "generic"):  # numpy's scalars.
        value = value.item()
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value
