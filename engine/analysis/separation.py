"""How well each column, taken alone, sets the classes apart."""

import numpy as np

from ..models.model import Model
from ..stats.arrays import Floats, diagonals
from ..stats.gaussians import Gaussians


def separation(gaussians: Gaussians) -> Floats:
    """(columns,): the variance between the means over the variance within the classes."""
    weights = gaussians.priors / gaussians.priors.sum()  # With noise they add up to less than 1.
    between = weights @ (gaussians.means - weights @ gaussians.means) ** 2
    return np.asarray(between / (weights @ diagonals(gaussians.covariances)))


def class_separation(model: Model) -> Floats:
    """As `separation`, but components of one class count as spread within it."""
    gaussians, shares = model.gaussians, model.shares_of_class
    means = model.by_class(shares[:, None] * gaussians.means)
    around = diagonals(gaussians.covariances) + (gaussians.means - means[model.classes]) ** 2
    variances = model.by_class(shares[:, None] * around)
    return separation(Gaussians(model.priors, means, variances[..., None] * np.eye(means.shape[1])))
