"""Is the candidate really better than the baseline, or did the held-out data just fall its way?"""

from typing import TYPE_CHECKING

from cvcompare.errors import GateFailed, InputError

if TYPE_CHECKING:
    from cvcompare.api import compare_rows, compare_splits, demo, power, track
    from cvcompare.result import Result

__version__ = "0.2.0"
__all__ = [
    "GateFailed",
    "InputError",
    "Result",
    "__version__",
    "compare_rows",
    "compare_splits",
    "demo",
    "power",
    "track",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The API loads on first use, so that `cvcompare --help` needs no numpy.
        if name not in __all__:
            raise AttributeError(f"module 'cvcompare' has no attribute {name!r}")
        from cvcompare import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
