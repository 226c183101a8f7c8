"""Cells that pile up at a column's lowest or highest value, as at the end of a scale."""

from typing import Literal, NamedTuple

import numpy as np

from ..stats.arrays import Floats, Ints, ratio
from .codes import MOST_CODED_VALUES
from .dataset import Dataset

End = Literal["floor", "ceiling"]
ENDS: dict[End, int] = {"floor": -1, "ceiling": 1}  # As in `Dataset.sides`.

LEAST_CELLS, LEAST_SHARE = 5, 0.02  # A smaller pile hardly moves a fit.


class Pile(NamedTuple):
    """The cells at one end of a column."""

    name: str
    end: End
    cells: float


def find_piles(data: Dataset) -> list[Pile]:
    """At the ends that are not censored already."""
    piles = []
    for place, feature in enumerate(data.numeric):
        x, sides = data.x[place], None if data.sides is None else data.sides[place]
        is_used = ~np.isnan(x) if data.counts is None else ~np.isnan(x) & (data.counts > 0)
        used = slice(None) if is_used.all() else is_used
        counts = None if data.counts is None else data.counts[used]
        for end, side in ENDS.items():
            is_open = is_used.any() and (sides is None or side not in sides)
            if is_open and (cells := _piled_at_top(side * x[used], data.y[used], counts)):
                piles.append(Pile(feature.name, end, cells))
    return piles


def _piled_at_top(x: Floats, y: Ints, counts: Floats | None) -> float:
    """The cells at the highest value, if neither bells nor the next values explain so many."""
    at_top = x == (top := x.max())
    cells, total = (at_top.sum(), len(x)) if counts is None else (counts @ at_top, counts.sum())
    if cells < max(LEAST_CELLS, LEAST_SHARE * total):
        return 0
    values, places = np.unique(x, return_inverse=True)
    if len(values) <= MOST_CODED_VALUES + 1:  # A scale from 0 to 10 is still a short one.
        return 0
    step = np.median(np.diff(values[-6:]))
    weights = np.ones(len(x)) if counts is None else counts

    def by_class(values: Floats) -> Floats:
        return np.bincount(y + 1, values).astype(float)

    sizes, depths = by_class(weights), (top - x) / step
    means = ratio(by_class(weights * depths), sizes)
    variances = ratio(by_class(weights * (depths - means[y + 1]) ** 2), sizes)
    variances = np.maximum(variances, 1 / (2 * np.pi))  # A bell gives one value at most all rows.
    in_bells = sizes @ (np.exp(-(means**2) / (2 * variances)) / np.sqrt(2 * np.pi * variances))
    expected = max(in_bells, np.bincount(places, weights)[-3:-1].mean())
    return float(cells) if cells > 2 * expected + 3 * np.sqrt(expected) else 0
