"""A column's means across latent clusters, by the weights of Bolck, Croon and Hagenaars (2004).

Some rows are assigned to the wrong cluster, which pulls the assigned clusters' means together.
The posteriors say how often that happens, and the inverse of that matrix undoes it.
"""

from dataclasses import dataclass
from itertools import combinations, compress

import numpy as np

from ..stats.arrays import Floats, Ints
from .assignment import posterior_sums
from .significance import LEVEL, holm, upper_tail


@dataclass(frozen=True, eq=False)
class Difference:
    """How one column differs across the clusters. What the rows cannot tell is NaN."""

    rows: int
    means: Floats  # (clusters, 1), or for a category the shares of its levels.
    errors: Floats
    chi_squared: float = np.nan
    df: int = 0
    p: float = np.nan
    pairs: tuple[tuple[int, int], ...] = ()  # Those that differ, by Holm's method.


def difference(
    posteriors: Floats, assigned: Ints, counts: Floats, values: Floats, levels: int, clusters: int
) -> Difference:
    """`values` are numbers or, with `levels`, their codes. NaN is a gap.

    An outcome past the `clusters` is noise, which is allowed for but not compared.
    """
    counts = np.where(np.isnan(values), 0, counts)
    values = np.where(counts > 0, values, 0)
    sizes = np.bincount(assigned, counts, len(posteriors)).astype(float)
    rows, kept = round(sizes.sum()), clusters + int(sizes[clusters:].any())
    shared = posterior_sums(posteriors, assigned, counts)[:kept, :kept]
    sizes = sizes[:kept]
    if not sizes.all() or np.linalg.cond(shared / sizes[:, None]) > 1e6:
        unknown = np.full((clusters, levels or 1), np.nan)
        return Difference(rows, unknown, unknown)
    # (clusters, assigned): a row's BCH weight, over the cluster's total of them.
    weights = np.linalg.inv(shared)[:clusters]
    weights /= (weights @ sizes)[:, None]
    if levels:
        cells = assigned.astype(np.intp) * levels + values.astype(np.intp)
        tally = np.bincount(cells, counts, len(posteriors) * levels).reshape(-1, levels)
        centres = tally[:kept] / sizes[:, None]
        variances = centres * (1 - centres)
    else:
        centres = (np.bincount(assigned, counts * values)[:kept] / sizes)[:, None]
        squares = counts * (values - centres[np.minimum(assigned, kept - 1), 0]) ** 2
        variances = (np.bincount(assigned, squares)[:kept] / sizes)[:, None]
    means = (weights * sizes) @ centres
    scatter = variances * (sizes**2 / np.maximum(sizes - 1, 1))[:, None]
    apart = weights[..., None] * (centres - means[:, None])
    sandwich = np.einsum("ts,us,sl->ltu", weights, weights, scatter)
    sandwich += np.einsum("tsl,usl,s->ltu", apart, apart, sizes)
    errors = np.sqrt(np.einsum("ltt->tl", sandwich))
    errors[sizes[:clusters] < 2] = np.nan
    usual = sizes @ centres / rows
    varies = np.count_nonzero(usual) > 1 if levels else np.ptp(values[counts > 0]) > 0
    if not varies or np.isnan(errors).any():
        return Difference(rows, means, errors)

    def test(among: list[int]) -> tuple[float, int, float]:
        if levels:
            return _test_shares(means[among], (weights[among] * sizes) @ weights[among].T, usual)
        least = 1e-12 * (sizes @ (centres - usual) ** 2 + scatter.sum()) / rows**2
        covariance = sandwich[0][np.ix_(among, among)] + least * np.eye(len(among))
        return _test_means(means[among], covariance, sizes[among])

    pairs = list(combinations(range(clusters), 2))
    differing = compress(pairs, holm([test(list(pair))[2] for pair in pairs]) < LEVEL)
    return Difference(rows, means, errors, *test(list(range(clusters))), tuple(differing))


def _wald(means: Floats, covariance: Floats) -> Floats:
    """For each column of `means`, against all its entries being equal."""
    contrasts = np.diff(np.eye(len(means)), axis=0)
    gaps = contrasts @ means
    return np.asarray((gaps * np.linalg.solve(contrasts @ covariance @ contrasts.T, gaps)).sum(0))


def _test_means(means: Floats, covariance: Floats, sizes: Floats) -> tuple[float, int, float]:
    """Welch's (1951) F in place of χ², which rejects too often when a cluster is small."""
    wald, count = float(_wald(means, covariance)[0]), len(means)
    precisions = 1 / covariance.diagonal()
    doubt = ((1 - precisions / precisions.sum()) ** 2 / (sizes - 1)).sum() / (count**2 - 1)
    ratio = wald / (count - 1) / (1 + 2 * (count - 2) * doubt)
    return wald, count - 1, float(upper_tail(ratio, count - 1, 1 / (3 * doubt)))


def _test_shares(shares: Floats, overlap: Floats, usual: Floats) -> tuple[float, int, float]:
    """With the covariance at the pooled shares: a cluster's own is zero for a level it lacks."""
    met = usual > 0
    wald = float((_wald(shares[:, met], overlap) / usual[met]).sum())
    df = (len(shares) - 1) * (int(met.sum()) - 1)
    return wald, df, float(upper_tail(wald, df))
