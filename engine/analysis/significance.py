"""What every test shares: the level, the tails of F and χ², and the allowance for several tests."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..stats.arrays import Floats

LEVEL = 0.05


def upper_tail(statistic: Floats | float, *freedom: Floats | float) -> Floats:
    """Of F or, with one number of degrees of freedom, of χ²."""
    from scipy.special import chdtrc, fdtrc  # noqa: PLC0415 - slow to import

    x, (above, *below) = np.maximum(statistic, 0), freedom  # Rounding can take a 0 below 0.
    return np.asarray(fdtrc(above, below[0], x) if below else chdtrc(above, x))


class Significance(NamedTuple):
    """A statistic with its degrees of freedom: two for an F, and one for a χ²."""

    statistic: float
    freedom: tuple[float, ...]

    @property
    def p(self) -> float:
        return float(upper_tail(self.statistic, *self.freedom))


def holm(p_values: Sequence[float]) -> Floats:
    """Raised, so that the level holds for all the tests together."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
