"""Student's t and the normal distribution, which is t on infinite degrees of freedom."""

from typing import Any

import numpy as np

from cvcompare._util.arrays import Floats

Number = Floats | float


def special() -> Any:
    """scipy's special functions. Splits that are only described are spared its 0.06 s of import."""
    from scipy import special

    return special


def quantile(share: Number, df: Number = np.inf) -> Floats:
    return np.asarray(np.where(np.isinf(df), special().ndtri(share), special().stdtrit(df, share)))


def critical(alpha: Number, df: Number = np.inf) -> Floats:
    """How many standard errors a two-sided interval reaches."""
    return -quantile(alpha / 2, df)


def cdf(value: Number, df: Number = np.inf) -> Floats:
    return np.asarray(np.where(np.isinf(df), special().ndtr(value), special().stdtr(df, value)))
