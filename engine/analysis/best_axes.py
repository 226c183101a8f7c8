"""The axes that best show a model's classes, and show nothing that is only chance."""

from itertools import combinations

import numpy as np

from ..models.model import Model
from ..stats.arrays import Floats, Ints, diagonals
from .projection import Projection, onto_axes, onto_columns

PLAINLY_APART = 4.5  # The separation of two classes six deviations apart. More adds nothing.
NEARLY_ALL = 0.85  # A pair of columns that shows this share is preferred, as it is easier to read.
TO_STAY_FREE = 0.2  # In its place, if only columns let the handles stretch each way.
MOSTLY_REAL = 0.5  # Of what discriminant axes show, the share that must be more than chance.
ROWS_PER_COLUMN = 3  # With fewer, even the best pair of columns may be a fluke.
BLUR = 0.003  # Of a coordinate's variance: detail that is too fine to see.
SHORTLIST = 7


def best_axes(model: Model, rows: float, principal: Projection | None) -> Projection:
    """For a model fitted to this many rows. `principal` axes know nothing of the classes."""
    is_diagonal = any(f.shape == "diagonal" for f in model.families or (model.family,))
    if np.count_nonzero(model.priors) < 2:
        return principal if principal and not is_diagonal else onto_columns(model.numeric[:2])
    pair, discriminant = best_pair(model), onto_axes(model, "discriminant")
    by_pair, apparent = _drawn_apart(model, pair), _drawn_apart(model, discriminant)
    columns, count = len(model.numeric), len(model.gaussians)
    # Estimates inflate a true separation, and add the largest that noise in so many columns has.
    chance = (np.sqrt(columns) + np.sqrt(count - 1)) ** 2 / (2 * rows)
    real = apparent * (1 - (columns + 1) / max(rows - count, 1)) - chance
    is_wide = rows < ROWS_PER_COLUMN * columns
    rival: Projection | None = discriminant
    if is_wide or real < MOSTLY_REAL * apparent:
        rival = principal
        by_pair -= is_wide * 3 * count * np.log(columns) / rows  # The best of many, by luck.
    if rival is None:
        return pair
    share = TO_STAY_FREE if is_diagonal else NEARLY_ALL
    enough = min(share * _drawn_apart(model, rival), PLAINLY_APART * share / NEARLY_ALL)
    return pair if by_pair >= enough else rival


def best_pair(model: Model) -> Projection:
    """Among the columns that do best alone, and those that discriminant axes lean on most."""
    if np.count_nonzero(model.priors) < 2:
        return onto_columns(model.numeric[:2])
    alone = _of_columns(model, np.arange(len(model.numeric))[:, None])
    within = np.sqrt(model.gaussians.priors @ diagonals(model.gaussians.covariances))
    leaned_on = np.abs(onto_axes(model, "discriminant").weights * within).max(axis=0)
    shortlist = np.union1d(np.argsort(-alone)[:SHORTLIST], np.argsort(-leaned_on)[:SHORTLIST])
    pairs = np.array(list(combinations(shortlist, 2)))
    return onto_columns(tuple(model.numeric[i] for i in pairs[_of_columns(model, pairs).argmax()]))


def _drawn_apart(model: Model, projection: Projection) -> float:
    """How far apart the classes are drawn: 0 if they coincide, and Δ²/8 for two of one shape."""
    drawn = projection.gaussians(model)
    return float(_bhattacharyya(model, drawn.means[None], drawn.covariances[None])[0])


def _of_columns(model: Model, sets: Ints) -> Floats:
    gaussians = model.gaussians
    covariances = gaussians.covariances[:, sets[:, :, None], sets[:, None, :]]
    return _bhattacharyya(
        model, gaussians.means[:, sets].swapaxes(0, 1), covariances.swapaxes(0, 1)
    )


def _bhattacharyya(model: Model, means: Floats, covariances: Floats) -> Floats:
    """For each of a batch of views: minus the log of the mean Bhattacharyya coefficient.

    That sees differences of spread as well as of place, and heeds the closest classes most.
    """
    priors = model.gaussians.priors / model.gaussians.priors.sum()
    offsets = means - (priors @ means)[:, None]
    variances = priors @ (diagonals(covariances) + offsets**2)
    covariances = covariances + BLUR * variances[:, None, :, None] * np.eye(means.shape[-1])
    is_rival = (model.classes[:, None] < model.classes) & (np.outer(priors, priors) > 0)
    one, other = np.nonzero(is_rival)
    middle = (covariances[:, one] + covariances[:, other]) / 2
    gaps, sizes = means[:, one] - means[:, other], np.linalg.slogdet(covariances)[1]
    in_place = (gaps * np.linalg.solve(middle, gaps[..., None])[..., 0]).sum(axis=-1) / 8
    in_spread = np.linalg.slogdet(middle)[1] / 2 - (sizes[:, one] + sizes[:, other]) / 4
    weights = np.sqrt(priors[one] * priors[other])
    logs = np.log(weights / weights.sum()) - in_place - in_spread
    return np.asarray(-np.logaddexp.reduce(logs, axis=-1))
