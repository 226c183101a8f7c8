"""The six covariance structures, and the one estimator that serves them all."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from engine.stats.arrays import Floats, diagonals, ratio
from engine.stats.gaussians import Gaussians
from engine.stats.moments import Moments

Shape = Literal["full", "diagonal", "spherical"]
Divisor = Literal["mle", "unbiased"]


@dataclass(frozen=True)
class Family:
    shape: Shape = "full"
    shared: bool = False

    def __str__(self) -> str:
        return f"{self.shape.capitalize()}, {'shared' if self.shared else 'separate'}"

    def parameter_count(self, classes: int, columns: int) -> int:
        """Free priors, means and covariance entries."""
        entries = {"full": columns * (columns + 1) // 2, "diagonal": columns, "spherical": 1}
        return (
            classes - 1 + classes * columns + entries[self.shape] * (1 if self.shared else classes)
        )

    def impose(self, scatter: Floats, divisors: Floats) -> Floats:
        """The most likely covariances of this structure, given each class's scatter."""
        if self.shared:
            pooled = ratio(scatter.sum(axis=-3), divisors.sum(axis=-1)[..., None, None])
            full = np.repeat(pooled[..., None, :, :], scatter.shape[-3], axis=-3)
        else:
            full = ratio(scatter, divisors[..., None, None])
        if self.shape == "full":
            return full
        variances = diagonals(full)
        if self.shape == "spherical":
            variances = variances.mean(axis=-1, keepdims=True)
        return variances[..., None] * np.eye(scatter.shape[-1])

    def nearest(self, gaussians: Gaussians) -> Gaussians:
        equally = np.ones_like(gaussians.priors)
        return Gaussians(
            gaussians.priors, gaussians.means, self.impose(gaussians.covariances, equally)
        )

    def admits(self, gaussians: Gaussians) -> bool:
        scales = gaussians.deviations
        gap = self.nearest(gaussians).covariances - gaussians.covariances
        return bool((np.abs(gap) <= 1e-9 * scales[:, :, None] * scales[:, None, :]).all())


FAMILIES = tuple(Family(shape, shared) for shape in get_args(Shape) for shared in (False, True))


def divisors(counts: Floats, divisor: Divisor) -> Floats:
    """Each class's divisor. Their sum is the pooled one: n, or n − K."""
    return np.maximum(counts - 1, 0) if divisor == "unbiased" else counts


def estimate(moments: Moments, family: Family, divisor: Divisor = "mle") -> Gaussians:
    """The textbook estimate. With soft counts it is the M-step of EM."""
    return Gaussians(
        ratio(moments.counts, moments.counts.sum(axis=-1, keepdims=True)),
        moments.means,
        family.impose(moments.scatter, divisors(moments.counts, divisor)),
    )
