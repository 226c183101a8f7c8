"""Lloyd's k-means, one iteration at a time, to set beside a run of EM."""

from dataclasses import dataclass

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError
from ..stats.arrays import Floats
from .model import Model

ALIKE = 3.0  # Columns whose deviations are within this factor keep their own units.


@dataclass(frozen=True, eq=False)
class KMeans:
    """The iterations from one start. A centre that is nearest to no row stays where it is."""

    centres: Floats  # (iterations and the start, centres, columns), in the columns' own units.
    sums_of_squares: Floats  # From each row to its nearest centre, after dividing by `scales`.
    scales: Floats
    is_standardised: bool
    rows: int
    has_settled: bool  # Whether another iteration would change nothing.

    def reached(self, iteration: int) -> int:
        return min(iteration, len(self.centres) - 1)


def _size(data: Dataset, start: Model, most: int) -> float:
    return (1 + min(most, 30)) * (2e4 + len(data) * (len(data.x) + 2) * (len(start.gaussians) + 4))


@job("Running k-means", _size)
def k_means(data: Dataset, start: Model, most: int) -> KMeans:
    """From the means of `start`, on the rows whose numbers are all measured."""
    counts = (np.ones(len(data)) if data.counts is None else data.counts)[data.complete]
    if not (len(data.x) and counts.sum()):
        raise InputError("k-means needs rows whose numbers are all measured.")
    x = data.x[:, data.complete]
    origin = np.average(x, axis=1, weights=counts)
    x = x - origin[:, None]
    deviations = np.sqrt(np.average(x**2, axis=1, weights=counts))
    is_standardised = bool(deviations.max() > ALIKE * deviations.min())
    scales = np.where(is_standardised & (deviations > 0), deviations, 1.0)
    x /= scales[:, None]
    centres, sums = [(start.gaussians.means - origin) / scales], []
    nearest, count = np.full(len(counts), -1), len(start.gaussians)
    while True:
        progress.report()
        here, before = centres[-1], nearest
        nearest = ((here**2).sum(axis=1) - 2 * x.T @ here.T).argmin(axis=1)
        sums.append(((x - here.T[:, nearest]) ** 2).sum(axis=0) @ counts)
        if (has_settled := np.array_equal(nearest, before)) or len(centres) > most:
            break
        sizes = np.bincount(nearest, counts, count)[:, None]
        totals = np.column_stack([np.bincount(nearest, counts * column, count) for column in x])
        centres.append(np.divide(totals, sizes, out=here.copy(), where=sizes > 0))
    own = np.array(centres) * scales + origin
    return KMeans(own, np.array(sums), scales, is_standardised, round(counts.sum()), has_settled)
