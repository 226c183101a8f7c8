"""Guards against components that BIC likes, but that are no clusters."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..stats.arrays import Ints, outer
from ..stats.families import EEE, VVV
from ..stats.family import Family
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.moments import Moments
from .answers import MixedGaussians
from .whitened import WhitenedData

MOST_LINKS = 6
# In standard deviations. The halves of one Gaussian lie 2.65 apart, and neighbours among thinner
# slices at most 3.46. Chance adds a little.
WIDEST_HALVES, WIDEST_SLICES = 3.2, 4.0


def fewest_rows(family: Family, columns: int) -> float:
    """A smaller component can fit its own few rows so well that BIC takes it for a cluster."""
    volume, shape, orientation = list(family.code)
    if columns < 2 or shape == "I" or (shape == "E" and orientation != "V"):
        return 8 if volume == "V" else 5
    return {"I": 8 + columns / 2, "E": 8 + columns, "V": 8 + 1.5 * columns}[orientation]


def splits_a_cluster(rows: WhitenedData, fit: Gaussians, family: Family, total: int) -> bool:
    """Whether neighbours are one Gaussian, cut up since the family cannot give it its shape.

    They are if one Gaussian with a covariance of its own would predict new rows better than
    they do, as they are or with such covariances themselves. AICc is the judge of that.
    `rows` may be a sample of the `total`, and must sum full scatter.
    """
    count, columns = fit.means.shape
    if count < 2 or family == VVV or isinstance(fit, MixedGaussians):
        return False
    (reached,), moments = rows.expect(fit[None])
    own = family.parameter_count(count, columns) - family.parameter_count(count - 1, columns)

    def merit(group: Ints, parts: Moments, freed: Family) -> float:
        """Of the fit with these in the place of a group."""
        new, sizes = (
            freed.estimate(parts),
            parts.counts.sum(keepdims=True) if freed.shared else parts.counts,
        )
        if sizes.min() <= columns + 3 or not is_positive_definite(new.covariances, 1e-9).all():
            return -np.inf
        spreads = (columns * (columns + 1) / 2 * sizes / (sizes - columns - 2)).sum()
        # A further component was free to go anywhere, and so counts double (Wolfe, 1971).
        added = spreads + len(new) * (columns + 1) - (2 * len(group) - len(new)) * own
        new = new[np.arange(len(group)) % len(new)]  # One Gaussian takes all their places.
        changed = fit.put(group, replace(new, priors=fit.priors[group]))
        # A parameter flatters the fit by a half, and costs as much again on all the rows.
        return float(rows.expect(changed[None])[0][0] - added * (1 + len(rows) / total) / 2)

    for group in _neighbours(fit, moments[0]):
        parts = moments[0][group]
        as_one = merit(group, parts.merged(), VVV)
        if as_one > reached and all(as_one > merit(group, parts, freed) for freed in (EEE, VVV)):
            return True
    return False


def _neighbours(fit: Gaussians, moments: Moments) -> Iterator[Ints]:
    """The nearest pairs with no gap between their rows, and the chains that those link up into."""
    pairs = np.column_stack(np.triu_indices(len(fit), 1))
    gaps = outer(fit.means[pairs[:, 0]] - fit.means[pairs[:, 1]])
    nearest = np.argsort((gaps * fit.precisions[pairs].sum(axis=1)).sum(axis=(1, 2)))
    chains = np.arange(len(fit))
    for pair in pairs[nearest[:MOST_LINKS]]:
        if (separation := _separation(moments[pair])) > WIDEST_SLICES:
            continue
        if separation < WIDEST_HALVES:
            yield pair
        first, second = chains[pair]
        chains[chains == second] = first
        if first != second and len(chain := np.flatnonzero(chains == first)) > 2:
            yield chain


def _separation(pair: Moments) -> float:
    """Mahalanobis' distance between two groups of rows, whatever shape the family gives them."""
    within, gap = pair.scatter.sum(axis=0) / pair.counts.sum(), pair.means[0] - pair.means[1]
    return float(np.sqrt(gap @ np.linalg.pinv(within, hermitian=True) @ gap))
