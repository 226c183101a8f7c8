"""Each row's posterior under the model fitted to all the others.

Taking one row out changes a scatter matrix by a term of rank one, which gives a closed form.
Rows for which that does not hold are refitted.
"""

from dataclasses import replace

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..messages import InputError
from ..models.kind import Kind
from ..models.model import Model
from ..models.settings import FitOptions
from ..models.sufficient_stats import SufficientStats, class_stats
from ..stats.arrays import Floats, Ints, log
from ..stats.bayes import to_posteriors
from ..stats.family import Divisor, divisors
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.moments import Moments
from .validation import held_out_posteriors

MOST_REFITTED_ROWS = 25_000_000  # Refits × rows.
EM_AS_ROWS = 25_000  # A refit with hidden cells takes about as long as this many more rows.


def leave_one_out(data: Dataset, kind: Kind, options: FitOptions) -> Floats:
    stats = class_stats(data)
    model = kind.estimate(stats, options)[0]
    posteriors = model.posteriors(data)[0]  # Right already for rows that were never trained on.
    trained = np.flatnonzero((data.y >= 0) & (data.usable | kind.takes_categories))
    with np.errstate(all="ignore"):  # NaN marks a row that has no closed form.
        scores = _closed_form(data.rows(trained), stats, model, options)
    solved = np.isfinite(scores.max(axis=0))
    posteriors[:, trained[solved]] = to_posteriors(scores[:, solved])
    unsolved = trained[~solved]
    if len(unsolved) * (len(data) + EM_AS_ROWS * bool(stats.parts)) > MOST_REFITTED_ROWS:
        raise InputError(
            "Leave-one-out has no closed form for this model, and there are too many rows to "
            "refit it for each. Use cross-validation."
        )
    for done, row in enumerate(unsolved.tolist()):
        progress.report(done / len(unsolved))
        others = class_stats(without_row(data, row))
        alone = data.rows(slice(row, row + 1))
        posteriors[:, row] = held_out_posteriors(others, alone, kind, options)[:, 0]
    return posteriors


def without_row(data: Dataset, row: int) -> Dataset:
    """With one copy fewer of it."""
    fewer = (1 if data.counts is None else data.counts) - (np.arange(len(data)) == row) * 1.0
    return replace(data, counts=fewer, y=np.where(fewer > 0, data.y, -1))


def _closed_form(
    data: Dataset, stats: SufficientStats, model: Model, options: FitOptions
) -> Floats:
    own = np.arange(len(model.names))[:, None] == data.y
    counts = model.kind.rows_used(stats)
    priors = counts[:, None] - own if options.priors == "shares" else model.priors[:, None]
    densities = model.kind.held_out_densities(data, stats, model, options)
    if densities is None or (stats.parts and not model.kind.takes_categories):
        return np.full(own.shape, np.nan)
    return log(priors) + densities + np.where(counts[data.y] > 1, 0, np.nan)


def under_separate_covariances(x: Floats, y: Ints, moments: Moments, divisor: Divisor) -> Floats:
    """Log densities, (classes, rows), up to a constant for each row."""
    if (moments.counts <= len(x)).any() or not is_positive_definite(moments.scatter).all():
        return np.full((len(moments.counts), len(y)), np.nan)
    scatter = Gaussians(moments.counts, moments.means, moments.scatter)
    own = np.arange(len(scatter))[:, None] == y
    counts, distances = moments.counts[:, None], scatter.distances(x)
    growth = np.where(own, counts / (counts - 1), 1)
    left = _remaining(np.where(own, growth * distances, 0))
    by = divisors(counts - own, divisor)
    log_determinants = scatter.log_determinants[:, None] + np.log(left) - len(x) * np.log(by)
    return np.asarray(-(log_determinants + by * growth**2 * distances / left) / 2)


def under_shared_covariance(x: Floats, y: Ints, moments: Moments, divisor: Divisor) -> Floats:
    pooled, classes = moments.scatter.sum(axis=0), len(moments.counts)
    if moments.counts.sum() <= len(x) + classes or not is_positive_definite(pooled):
        return np.full((classes, len(y)), np.nan)
    scatter = Gaussians(
        moments.counts, moments.means, np.broadcast_to(pooled, moments.scatter.shape)
    )
    distances, each = scatter.distances(x), np.arange(len(y))
    to_own, growth = distances[y, each], (moments.counts / (moments.counts - 1))[y]
    across = (distances + to_own - scatter.distances(moments.means.T)[:, y]) / 2
    distances += growth * across**2 / _remaining(growth * to_own)
    distances[y, each] *= growth**2
    scores: Floats = -(divisors(moments.counts, divisor).sum() - 1) * distances / 2
    return scores


def _remaining(share: Floats) -> Floats:
    """The factor by which the determinant falls; NaN if the row held up a whole direction."""
    return np.where(share < 1 - 1e-6, 1 - share, np.nan)
