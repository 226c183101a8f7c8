"""All the folds of a small table in one batch, when each has the textbook estimate.

One at a time, such folds spend their time on checks and calls, and hardly any on arithmetic.
"""

from collections.abc import Sequence

import numpy as np

from ..data.dataset import Dataset
from ..models.kind import Kind
from ..models.settings import FitOptions
from ..models.sufficient_stats import SufficientStats
from ..models.supervised import class_priors
from ..stats.arrays import Floats, Ints, diagonals, log
from ..stats.bayes import to_posteriors
from ..stats.gaussians import is_positive_definite
from ..stats.moments import Moments

MOST_CELLS = 200_000  # Rows × columns × classes.
MOST_COLUMNS = 30
FARTHEST = 1e6  # In d². Farther rows need the care that `Gaussians.scores` takes.


def regular_posteriors(
    data: Dataset, fold: Ints, training: Sequence[SufficientStats], kind: Kind, options: FitOptions
) -> Floats | None:
    """Each row's, under the fit to the other folds; None unless every fold is regular."""
    classes, columns = len(data.classes), len(data.x)
    is_small = training and 0 < columns <= MOST_COLUMNS and data.x.size * classes <= MOST_CELLS
    is_shrunk = options.shrinkage and "shrinkage" in kind.options
    if not is_small or is_shrunk or classes < 2 or data.discrete or not data.complete.all():
        return None
    moments = Moments.stacked([stats.complete for stats in training])
    if any(stats.parts for stats in training) or not _is_regular(moments):
        return None
    fitted = kind.family.estimate(moments, options.divisor).flattened()
    priors = np.array([class_priors(options, data.classes, counts) for counts in moments.counts])
    # Each fold's rows, filled up to the same length with those that follow them.
    order, sizes = np.argsort(fold, kind="stable"), np.bincount(fold, minlength=len(training))
    places = np.arange(sizes.max())
    rows = order.take((np.cumsum(sizes) - sizes)[:, None] + places, mode="wrap")
    squares = fitted.complete_distances(data.x[:, rows].swapaxes(0, 1).repeat(classes, axis=0))
    if not squares.max() < FARTHEST:
        return None
    joint = (log(priors.ravel()) + fitted.log_peaks)[:, None] - squares / 2
    by_class = joint.reshape(len(training), classes, -1).swapaxes(0, 1)
    scores = np.empty((classes, len(data)))
    scores[:, order] = by_class[:, places < sizes[:, None]]
    return to_posteriors(scores)


def _is_regular(moments: Moments) -> bool:
    """Far from every case in which a fit leaves out a column or mends a covariance."""
    least = moments.counts[..., None] * (1e-9 * np.abs(moments.means).max(axis=(0, 1))) ** 2
    return bool(
        moments.counts.min() > moments.means.shape[-1] + 1
        and (diagonals(moments.scatter) > least).all()
        and is_positive_definite(moments.scatter, margin=1e-6).all()
    )
