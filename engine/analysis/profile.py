"""Each column on its own: its overall mean and spread."""

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..models.model import Model
from ..progress import report
from ..stats.arrays import Floats


def overall_moments(model: Model) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each column, over all the components together."""
    gaussians = model.gaussians
    weights = gaussians.priors / gaussians.priors.sum()  # With noise they add up to less than 1.
    centre = weights @ gaussians.means
    return centre, np.sqrt(weights @ (gaussians.deviations**2 + (gaussians.means - centre) ** 2))


@job("Standardising", lambda data: 6 * data.x.size)
def column_moments(data: Dataset) -> Floats:
    """(2, columns): the mean and standard deviation of the cells that count. NaN if none does."""
    moments = np.full((2, len(data.x)), np.nan)
    for index, cells in enumerate(data.x):
        report(index / len(data.x))
        kept = ~np.isnan(cells) if data.counts is None else ~np.isnan(cells) & (data.counts > 0)
        if kept.any():
            values, counts = cells[kept], None if data.counts is None else data.counts[kept]
            mean = np.average(values, weights=counts)
            moments[:, index] = mean, np.sqrt(np.average((values - mean) ** 2, weights=counts))
    return moments
