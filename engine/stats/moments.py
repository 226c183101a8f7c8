"""Counts, means and scatter: all that a Gaussian fit needs to know about its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .arrays import Flags, Floats, Ints, diagonals, log, outer, ratio, symmetric
from .blocks import sum_blocks
from .gaussians import Gaussians
from .quadratics import pairs


@dataclass(frozen=True, eq=False)
class Moments:
    """The count, mean and scatter of each class. Leading axes, if any, hold a batch."""

    counts: Floats  # (..., classes); fractions under soft membership
    means: Floats  # (..., classes, columns)
    scatter: Floats  # (..., classes, columns, columns): Σ (x − mean)(x − mean)ᵀ

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*[part[index] for part in vars(self).values()])

    @staticmethod
    def stacked(parts: Sequence["Moments"], axis: int = 0) -> "Moments":
        return Moments(
            np.stack([part.counts for part in parts], axis),
            np.stack([part.means for part in parts], axis),
            np.stack([part.scatter for part in parts], axis),
        )

    @staticmethod
    def from_products(products: Floats, origins: Floats | float = 0.0) -> "Moments":
        """From Σ vvᵀ, where v is 1 followed by x − origin."""
        counts, sums = products[..., 0, 0], products[..., 0, 1:]
        shifts = ratio(sums, counts[..., None])
        scatter = products[..., 1:, 1:] - counts[..., None, None] * outer(shifts)
        return Moments(counts, origins + shifts, symmetric(scatter))

    @staticmethod
    def from_term_sums(sums: Floats, columns: int, diagonal: bool = False) -> "Moments":
        """From the sums of `quadratics.terms`. With `diagonal`, only variances are meaningful."""
        return Moments.from_products(term_products(sums, columns, diagonal))

    def marginal(self, columns: Ints | Flags | list[int]) -> "Moments":
        return Moments(
            self.counts, self.means[..., columns], self.scatter[..., columns, :][..., columns]
        )

    def mapped(
        self, matrix: Floats, origin: Floats | float = 0.0, shift: Floats | float = 0.0
    ) -> "Moments":
        """The moments of matrix · (x − origin) + shift."""
        scatter = symmetric(matrix @ self.scatter @ matrix.T)
        return replace(self, means=(self.means - origin) @ matrix.T + shift, scatter=scatter)

    def __add__(self, other: "Moments") -> "Moments":
        """Each class's rows in both."""
        counts = self.counts + other.counts
        means = self.means + ratio(other.counts, counts)[..., None] * (other.means - self.means)
        return Moments(counts, means, self.about(means) + other.about(means))

    def per_column(self) -> "Moments":
        """A batch of one-column moments, with the column as the leading axis."""
        counts = np.broadcast_to(self.counts, self.means.T.shape)
        return Moments(counts, self.means.T[..., None], diagonals(self.scatter).T[..., None, None])

    def about(self, centres: Floats) -> Floats:
        """The scatter about other points than the means."""
        return self.scatter + self.counts[..., None, None] * outer(self.means - centres)

    def merged(self) -> "Moments":
        """The moments of all classes together, as one class."""
        counts = self.counts.sum(axis=-1, keepdims=True)
        # Measured from one of the means, so that a constant column stays exactly constant.
        largest = self.counts.argmax(axis=-1)[..., None, None]
        origin = np.take_along_axis(self.means, largest, axis=-2)
        means = origin + ratio(self.counts, counts)[..., None, :] @ (self.means - origin)
        return Moments(counts, means, self.about(means).sum(axis=-3, keepdims=True))

    def log_densities(self, gaussians: Gaussians) -> Floats:
        """For each class, the sum of its log density over its own rows."""
        white = gaussians.whiteners
        distances = (white @ self.about(gaussians.means) * white).sum(axis=(-2, -1))
        total: Floats = self.counts * gaussians.log_peaks - distances / 2
        return total

    def log_likelihood(self, gaussians: Gaussians) -> float:
        """The joint log-likelihood of the rows and their classes."""
        densities = float(self.log_densities(gaussians).sum())
        return densities + count_log_likelihood(self.counts, gaussians.priors)


def term_products(sums: Floats, columns: int, diagonal: bool) -> Floats:
    """The sums of `quadratics.terms`, laid out as `Moments.from_products` takes them."""
    first, second = pairs(columns, diagonal)
    products = np.zeros((*sums.shape[:-1], columns + 1, columns + 1))
    products[..., 0, :] = sums[..., : columns + 1]
    products[..., first + 1, second + 1] = sums[..., columns + 1 :]
    products[..., second + 1, first + 1] = sums[..., columns + 1 :]
    return products


def count_log_likelihood(counts: Floats, probabilities: Floats) -> float:
    """Σ count × log(chance), where something that never happened costs nothing."""
    return float((counts * log(np.where(counts > 0, probabilities, 1))).sum())


def class_moments(x: Floats, classes: Ints, count: int, weights: Floats | None = None) -> Moments:
    """The moments of each class. Rows whose class is −1 are left out.

    Rows are measured from a member of their class, so a large offset costs no digits and a
    constant column has a scatter of exactly zero.
    """
    columns, rows = x.shape
    origins = np.zeros((count, columns))
    for index in range(count if rows else 0):
        member = (classes == index).argmax()
        if classes[member] == index:
            origins[index] = x[:, member]

    def products(block: slice) -> Floats:
        result = np.empty((count, columns + 1, columns + 1))
        for index in range(count):
            members = np.flatnonzero(classes[block] == index)
            lifted = np.empty((columns + 1, len(members)))
            lifted[0] = 1
            for column in range(columns):
                x[column, block].take(members, out=lifted[column + 1], mode="clip")
            lifted[1:] -= origins[index, :, None]
            weighted = lifted if weights is None else lifted * weights[block][members]
            result[index] = weighted @ lifted.T
        return result

    return Moments.from_products(sum_blocks(products, rows, 4 + columns // 2), origins)


def weighted_products(x: Floats, weights: Floats, origins: Floats) -> Floats:
    """The input of `Moments.from_products` under soft membership, (classes, rows)."""
    lifted = np.ones((len(origins), x.shape[-2] + 1, x.shape[-1]))
    np.subtract(x, origins[:, :, None], out=lifted[:, 1:])
    lifted *= np.sqrt(weights[:, None])  # A matrix times its own transpose is half the work.
    return lifted @ lifted.mT
