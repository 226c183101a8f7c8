"""A covariance family: what the components of a model have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from .arrays import Floats, diagonals, ratio
from .gaussians import Gaussians
from .moments import Moments

Shape = Literal["full", "diagonal", "spherical"]
Divisor = Literal["mle", "unbiased"]

# From scatter (..., components, columns, columns), divisors (..., components) and any previous
# covariances, to covariances that are at least as likely as those.
MStep = Callable[[Floats, Floats, Floats | None], Floats]


@dataclass(frozen=True)
class Family:
    """Its code gives volume, shape and orientation as Equal, Variable or the Identity."""

    code: str
    title: str = field(compare=False)
    m_step: MStep = field(compare=False)

    def __str__(self) -> str:
        return self.title

    @property
    def shape(self) -> Shape:
        """Also how an ellipse may be dragged: turned, only stretched, or only scaled."""
        return "spherical" if self.code[1] == "I" else "diagonal" if self.code[2] == "I" else "full"

    @property
    def shared(self) -> bool:
        """Whether all components have one covariance."""
        return "V" not in self.code

    def parameter_count(self, components: int, columns: int) -> int:
        """Free weights, means and covariance entries."""
        copies = {"I": 0, "E": 1, "V": components}
        sizes = min(columns, 1), max(columns - 1, 0), columns * (columns - 1) // 2
        spread = sum(copies[letter] * size for letter, size in zip(self.code, sizes, strict=True))
        return components - 1 + components * columns + spread

    def fewest_rows(self, columns: int) -> float:
        """That a component needs before its own parameters can be estimated."""
        return columns + 1 if self.code[2] == "V" else 1e-3

    def maximise(self, scatter: Floats, divisors: Floats, previous: Floats | None = None) -> Floats:
        """The most likely covariances of this family, given each component's scatter."""
        if self.shape != "full":
            variances = diagonals(scatter)
            if self.shape == "spherical":
                variances = variances.mean(axis=-1, keepdims=True)
            scatter = variances[..., None] * np.eye(scatter.shape[-1])
        return self.m_step(scatter, divisors, previous)

    def estimate(
        self, moments: Moments, divisor: Divisor = "mle", previous: Floats | None = None
    ) -> Gaussians:
        """The textbook estimate. With soft counts it is the M-step of EM."""
        return Gaussians(
            ratio(moments.counts, moments.counts.sum(axis=-1, keepdims=True)),
            moments.means,
            self.maximise(moments.scatter, divisors(moments.counts, divisor), previous),
        )

    def nearest(self, gaussians: Gaussians) -> Gaussians:
        equally = np.ones_like(gaussians.priors)
        return replace(gaussians, covariances=self.maximise(gaussians.covariances, equally))

    def admits(self, gaussians: Gaussians) -> bool:
        scales = gaussians.deviations
        gap = self.nearest(gaussians).covariances - gaussians.covariances
        return bool((np.abs(gap) <= 1e-9 * scales[:, :, None] * scales[:, None, :]).all())

    def with_covariance(self, gaussians: Gaussians, index: int, new: Floats) -> Gaussians:
        """One component's covariance is dragged; what the others share with it follows."""
        covariances = gaussians.covariances.copy()
        covariances[slice(None) if self.shared else index] = new
        return replace(gaussians, covariances=covariances)


def divisors(counts: Floats, divisor: Divisor) -> Floats:
    """Each class's divisor. Their sum is the pooled one: n, or n − K."""
    return np.maximum(counts - 1, 0) if divisor == "unbiased" else counts
