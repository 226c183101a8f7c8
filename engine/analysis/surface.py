"""The likelihood of a normal for one column, over its mean and standard deviation."""

from dataclasses import dataclass, replace

import numpy as np

from ..jobs import job
from ..models.sufficient_stats import SufficientStats
from ..models.supervised import fitted_moments
from ..stats.arrays import Floats, Ints
from ..stats.families import VVV
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments
from .fields import grid, normals

MOST_MAPPED_LIMITS = 200


@dataclass(frozen=True, eq=False)
class NormalLikelihood:
    """The measured cells as moments, and the censored ones counted by their limit."""

    best: Floats  # μ and σ at the maximum.
    measured: Moments
    limits: Floats
    sides: Ints
    counts: Floats

    def at(self, curves: Gaussians) -> Floats:
        values = self.measured.log_densities(curves)
        if not len(self.limits):
            return values
        return values + curves.log_densities(self.limits[None], self.sides[None]) @ self.counts

    def coarse(self) -> "NormalLikelihood":
        """With neighbouring limits pooled, if there are more than a picture can tell apart."""
        if (size := len(self.limits)) <= MOST_MAPPED_LIMITS:
            return self
        keys = self.sides * (1 + np.arange(size) * MOST_MAPPED_LIMITS // size)
        keys, groups = np.unique(keys, return_inverse=True)
        counts = np.bincount(groups, self.counts).astype(float)
        limits = np.bincount(groups, self.counts * self.limits) / counts
        return replace(self, limits=limits, sides=np.sign(keys).astype(np.int8), counts=counts)


@job("Fitting", lambda stats: stats.fitting_size)
def normal_likelihood(stats: SufficientStats) -> NormalLikelihood:
    fit = VVV.estimate(fitted_moments(stats, VVV)[0])
    best = np.array([fit.means[0, 0], fit.deviations[0, 0]])
    if (rows := stats.incomplete) is None or rows.sides is None:
        return NormalLikelihood(
            best, stats.complete, np.empty(0), np.empty(0, np.int8), np.empty(0)
        )
    (sides, limits), groups = np.unique([rows.sides[0], rows.x[0]], axis=1, return_inverse=True)
    counts = np.bincount(groups.ravel(), rows.counts).astype(float)
    return NormalLikelihood(best, stats.complete, limits, sides.astype(np.int8), counts)


def likelihood_surface(
    likelihood: NormalLikelihood, means: tuple[float, float], deviations: tuple[float, float]
) -> tuple[Floats, list[Floats]]:
    """Over (μ, σ): how close a normal is to the best, from 0 to 1, and contour lines of that."""
    from contourpy import contour_generator  # noqa: PLC0415 - not needed at start-up

    xs, ys, mapped = np.linspace(*means, 64), np.linspace(*deviations, 64), likelihood.coarse()
    values = mapped.at(normals(*grid(xs, ys))).reshape(len(ys), len(xs))
    best = mapped.at(normals(mapped.best[:1], mapped.best[1:]))[0]
    rows = mapped.measured.counts[0] + mapped.counts.sum()
    shortfall = np.sqrt(np.maximum(best - values, 0) / rows)
    tracer = contour_generator(xs, ys, shortfall)
    levels = 0.1, 0.2, 0.35, 0.5, 0.75, 1
    lines = [np.asarray(line) for level in levels for line in tracer.lines(level)]
    return np.exp(-2.5 * shortfall), lines
