"""How well each column, taken alone, sets the classes apart."""

import numpy as np

from ..models.model import Model
from ..stats.arrays import Floats, diagonals


def class_separation(model: Model) -> Floats:
    """(columns,): the variance between the classes' means over the variance within the classes.

    Components of one class count as spread within it.
    """
    gaussians = model.gaussians
    weights = gaussians.priors / gaussians.priors.sum()  # With noise they add up to less than 1.
    means = model.by_class(model.shares_of_class[:, None] * gaussians.means)[model.classes]
    between = weights @ (means - weights @ means) ** 2
    within = weights @ (diagonals(gaussians.covariances) + (gaussians.means - means) ** 2)
    return np.asarray(between / within)


def eta_squared(model: Model) -> Floats:
    """(columns,): the share of the variance that lies between the classes."""
    odds = class_separation(model)
    return odds / (1 + odds)
