"""Is the candidate really better than the baseline, or did the held-out data just fall its way?"""

from cvcompare.errors import GateFailed, InputError

# The API loads on first use, so that `cvcompare --help` needs no numpy.
lazy from cvcompare.api import compare_rows, compare_splits, demo, power, track
lazy from cvcompare.result import Result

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
