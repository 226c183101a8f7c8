"""The whole model on the plane through one row, where a marginal would average over all rows."""

import numpy as np

from ..data.dataset import Dataset
from ..messages import InputError
from ..models.model import Model
from ..stats.arrays import symmetric
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.outcomes import Outcomes
from .projection import Projection

FAINTEST = -700.0  # The log of a weight that is still above zero.


def slice_through(model: Model, projection: Projection, row: Dataset) -> Outcomes:
    """Outcomes whose posteriors are the whole model's, as `row` moves along the drawn axes.

    Each Gaussian is conditioned on the rest of the row, and weighted by how likely that rest is.
    Gaps stay gaps. With a censored cell the result is exact at the row, and close around it.
    """
    x, at = row.numbers(model.numeric)[:, 0], projection.rows(row)[:, 0]
    known = ~np.isnan(x)
    gaussians = model.gaussians if known.all() else model.gaussians.marginal(known)
    moves = projection.moves(model)[known]
    pulls = gaussians.precisions @ moves
    precisions = symmetric(moves.T @ pulls)
    if np.isnan(at).any() or not is_positive_definite(precisions, margin=1e-10).all():
        raise InputError("This row has no place on these axes, so there is no slice through it.")
    covariances = symmetric(np.linalg.inv(precisions))
    offsets = (gaussians.means - x[known])[..., None]
    means = at + (covariances @ pulls.mT @ offsets)[..., 0]
    shapes = Gaussians(gaussians.priors, means, covariances)
    logs, count = model.log_joint(row)[:, 0], len(gaussians)
    if np.isneginf(logs).all():
        raise InputError("Every class rules this row out, so there is no slice through it.")
    logs[:count] -= shapes.log_densities(at[:, None])[:, 0]
    logs -= np.logaddexp.reduce(logs[:count]) if np.isfinite(logs[:count]).any() else 0
    weights = np.where(np.isneginf(logs[:count]), 0, np.exp(logs[:count].clip(FAINTEST)))
    noise = float(logs[-1]) if model.noise else None
    return Outcomes(Gaussians(weights, means, covariances), model.classes, noise)
