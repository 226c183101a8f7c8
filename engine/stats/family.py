"""A covariance family: what the components of a model have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from .arrays import Floats, diagonals, on_diagonal, outer, ratio, symmetric, volumes
from .gaussians import Gaussians
from .low_rank import compact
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
    # The columns' standard deviations, if the family holds only once they are divided by those.
    scales: tuple[float, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return self.title

    @property
    def named(self) -> str:
        """For the middle of a sentence."""
        return f"{self.code} ({self.title.lower()})"

    @property
    def label(self) -> str:
        """For a list, or the start of a sentence."""
        return f"{self.title} ({self.code})"

    @property
    def in_common(self) -> str:
        """What the components share, such as "size and tilt"; empty if nothing."""
        parts = zip(("size", "shape", "tilt"), self.code, strict=True)
        same = " and ".join(part for part, letter in parts if letter == "E")
        return "covariance" if self.shared else same

    @property
    def shares_only_axes(self) -> bool:
        return self.code[1:] == "VE"

    @property
    def shape(self) -> Shape:
        """Also how an ellipse may be dragged: turned, only stretched, or only scaled."""
        return "spherical" if self.code[1] == "I" else "diagonal" if self.code[2] == "I" else "full"

    @property
    def shared(self) -> bool:
        """Whether all components have one covariance."""
        return "V" not in self.code

    @property
    def is_plain(self) -> bool:
        """Whether the components share all of their covariance, or none of it."""
        return self.shared or "E" not in self.code

    @property
    def depends_on_units(self) -> bool:
        return self.code in ("EII", "VII", "EVE", "VVE", "EEV", "VEV")

    def standardised(self, scales: Floats) -> "Family":
        return replace(self, scales=tuple(scales.tolist())) if self.depends_on_units else self

    @property
    def _units(self) -> Floats | float:
        return outer(np.array(self.scales)) if self.scales else 1.0

    def parameter_count(self, components: int, columns: int) -> int:
        """Free weights, means and covariance entries."""
        copies = {"I": 0, "E": 1, "V": components}
        sizes = min(columns, 1), max(columns - 1, 0), columns * (columns - 1) // 2
        spread = sum(copies[letter] * size for letter, size in zip(self.code, sizes, strict=True))
        return components - 1 + components * columns + spread

    def fewest_rows(self, columns: int) -> float:
        """That a component needs before its own parameters can be estimated."""
        return columns + 1 if self.code[1:] == "VV" else 1e-3

    def maximise(self, scatter: Floats, divisors: Floats, previous: Floats | None = None) -> Floats:
        """The most likely covariances of this family, given each component's scatter."""
        if self.scales:
            before = None if previous is None else previous / self._units
            plain = replace(self, scales=())
            return plain.maximise(scatter / self._units, divisors, before) * self._units
        return self.m_step(with_shape(scatter, self.shape), divisors, previous)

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
        own, equally = gaussians.covariances, np.ones_like(gaussians.priors)
        return replace(gaussians, covariances=self.maximise(own, equally, own))

    def admits(self, gaussians: Gaussians) -> bool:
        if compact(gaussians.covariances) is not None and self.is_plain and self.code[1] != "I":
            has_shape = self.shape == "full" or gaussians.is_diagonal
            return has_shape and (gaussians.is_shared or not self.shared)
        gaussians = replace(gaussians, covariances=np.asarray(gaussians.covariances))
        gap = self.nearest(gaussians).covariances - gaussians.covariances
        slack = 1e-9 if self.is_plain else 1e-5  # Eigenvectors are not as exact as sums.
        return bool((np.abs(gap) <= slack * outer(gaussians.deviations)).all())

    def with_covariance(self, gaussians: Gaussians, index: int, new: Floats) -> Gaussians:
        """One component's covariance is dragged; what the others share with it follows."""
        covariances = gaussians.covariances.copy()
        if not self.is_plain:
            units = self._units
            covariances = self._following(covariances / units, index, new / units) * units
        covariances[slice(None) if self.shared else index] = new
        return replace(gaussians, covariances=covariances)

    def _following(self, old: Floats, index: int, new: Floats) -> Floats:
        volume, shape, orientation = list(self.code)
        if shape == "E" and orientation == "V":
            axes = np.linalg.eigh(old)[1]
            shaped = axes @ on_diagonal(np.linalg.eigvalsh(new)) @ axes.mT
        elif shape == "E":
            shaped = np.broadcast_to(new, old.shape)
        elif self.shares_only_axes:
            turn = _turn_between(shared_axes(old), old[index], new)
            shaped = turn @ old @ turn.T
        else:
            shaped = old
        sizes = volumes(new if volume == "E" else old) / volumes(shaped)
        return symmetric(shaped * sizes[:, None, None])


def with_shape(scatter: Floats, shape: Shape) -> Floats:
    """All that a covariance of this shape can take from it."""
    if shape == "full":
        return scatter
    variances = diagonals(scatter)
    if shape == "spherical":
        variances = variances.mean(axis=-1, keepdims=True)
    return variances[..., None] * np.eye(scatter.shape[-1])


def shared_axes(covariances: Floats) -> Floats:
    """Exact if they do share axes. Uneven weights keep two axes from tying by symmetry."""
    weights = np.sqrt(np.arange(2, 2 + covariances.shape[-3])) / diagonals(covariances).sum(axis=-1)
    return np.asarray(np.linalg.eigh((weights[..., None, None] * covariances).sum(axis=-3))[1])


def _turn_between(axes: Floats, old: Floats, new: Floats) -> Floats:
    """Takes each of `old`'s `axes` to the axis of `new` most like it in direction and length."""
    own = axes.T @ new @ axes
    if np.allclose(own / np.sqrt(outer(diagonals(own))), np.eye(len(own)), rtol=0, atol=1e-9):
        return np.eye(len(own))  # A circle's axes would otherwise point anywhere.
    variances, targets = np.linalg.eigh(new)
    growth = np.maximum(variances, 1e-16 * variances[-1]) / diagonals(axes.T @ old @ axes)[:, None]
    nearness = np.abs(axes.T @ targets) * np.minimum(growth, 1 / growth)
    matched = np.empty_like(targets)
    for _ in range(len(axes)):
        axis, target = np.unravel_index(nearness.argmax(), nearness.shape)
        matched[:, axis] = targets[:, target]
        nearness[axis, :] = nearness[:, target] = -1
    return np.asarray(matched @ axes.T)


def divisors(counts: Floats, divisor: Divisor) -> Floats:
    """Each class's divisor. Their sum is the pooled one: n, or n − K."""
    return np.maximum(counts - 1, 0) if divisor == "unbiased" else counts
