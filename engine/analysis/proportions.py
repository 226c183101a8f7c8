"""Intervals and tests for counts of rows."""

import math
from typing import NamedTuple

import numpy as np

from ..stats.arrays import Ints

Z = 1.959963984540054  # 95% of a normal lies within this many standard deviations.


class Estimate(NamedTuple):
    """A figure with its 95% interval. What cannot be known is NaN."""

    value: float = math.nan
    lower: float = math.nan
    upper: float = math.nan

    @staticmethod
    def normal(value: float, variance: float, least: float) -> "Estimate":
        """Of a figure from `least` to 1. A variance of 0 would claim certainty, so gives none."""
        if not variance > 1e-24:
            return Estimate(value)
        reach = Z * math.sqrt(variance)
        return Estimate(value, max(value - reach, least), min(value + reach, 1.0))


def wilson(hits: float, rows: float) -> Estimate:
    if not rows:
        return Estimate()
    share, room = float(hits / rows), float(rows + Z**2)
    centre, reach = (hits + Z**2 / 2) / room, Z * math.sqrt(hits * (1 - share) + Z**2 / 4) / room
    lower, upper = centre - reach if hits else 0, centre + reach if hits < rows else 1
    return Estimate(share, float(lower), float(upper))


def kappa(confusion: Ints) -> Estimate:
    """Cohen's, with the large-sample variance of Fleiss, Cohen and Everitt (1969)."""
    rows = float(confusion.sum())
    shares = confusion / rows
    true, predicted = shares.sum(axis=1), shares.sum(axis=0)
    if (chance := float(true @ predicted)) == 1:
        return Estimate()
    value = (float(confusion.trace()) / rows - chance) / (1 - chance)
    influence = np.eye(len(shares)) - (1 - value) * (predicted[:, None] + true)
    spread = (shares * (influence - (shares * influence).sum()) ** 2).sum()
    return Estimate.normal(value, float(spread) / rows / (1 - chance) ** 2, -1.0)


def binomial_p(hits: int, rows: int, chance: float) -> float:
    """Exact and two-sided: twice the smaller tail."""
    from scipy.special import betainc  # noqa: PLC0415 - slow to import, and not needed at start-up

    above = betainc(hits, rows - hits + 1, chance) if hits else 1
    below = betainc(rows - hits, hits + 1, 1 - chance) if hits < rows else 1
    return min(2 * float(min(above, below)), 1.0)
