"""Student's t and the normal distribution, which is t on infinite degrees of freedom."""

from functools import cache
from typing import Any

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare._util.imports import deferring

Number = Floats | float


@cache
def special() -> Any:
    """scipy's special functions. Splits that are only described are spared their import."""
    with deferring():  # It takes 0.09 s in place of up to 0.27 s.
        from scipy import special

    return special


def quantile(share: Number, df: Number = np.inf) -> Floats:
    return np.asarray(np.where(np.isinf(df), special().ndtri(share), special().stdtrit(df, share)))


def critical(alpha: Number, df: Number = np.inf) -> Floats:
    """How many standard errors a two-sided interval reaches."""
    return -quantile(alpha / 2, df)


def cdf(value: Number, df: Number = np.inf) -> Floats:
    return np.asarray(np.where(np.isinf(df), special().ndtr(value), special().stdtr(df, value)))
