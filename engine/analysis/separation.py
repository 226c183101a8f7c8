"""How well each column, taken alone, sets the classes apart."""

import numpy as np

from ..models.model import Model
from ..stats.arrays import Floats
from .traits import cluster_moments


def class_separation(model: Model) -> Floats:
    """(columns,): the variance between the classes' means over the variance within the classes.

    Components of one class count as spread within it.
    """
    means, spreads = cluster_moments(model)
    weights = model.priors / model.priors.sum()  # With noise they add up to less than 1.
    return np.asarray(weights @ (means - weights @ means) ** 2 / (weights @ spreads**2))


def eta_squared(model: Model) -> Floats:
    """(columns,): the share of the variance that lies between the classes."""
    odds = class_separation(model)
    return odds / (1 + odds)
