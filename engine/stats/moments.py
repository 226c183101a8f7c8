"""Counts, means and scatter: all that a Gaussian fit needs to know about its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np

from .arrays import Flags, Floats, Ints, diagonals, log, outer, ratio, symmetric
from .blocks import sum_blocks
from .gaussians import Gaussians
from .low_rank import LowRank, among, compact, low_rank, sandwiched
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

    @property
    def dense(self) -> Self:
        """With the scatter formed, if it was a `LowRank`."""
        return replace(self, scatter=np.asarray(self.scatter))

    def marginal(self, columns: Ints | Flags | list[int]) -> "Moments":
        return Moments(self.counts, self.means[..., columns], among(self.scatter, columns))

    def mapped(
        self, matrix: Floats, origin: Floats | float = 0.0, shift: Floats | float = 0.0
    ) -> "Moments":
        """The moments of matrix · (x − origin) + shift."""
        scatter = sandwiched(matrix, self.scatter)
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
        if compact(self.scatter) is not None:
            moved = low_rank(0 * self.means, np.diag(self.counts), self.means - centres)
            return self.scatter + moved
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
        total: Floats = self.counts * gaussians.log_peaks - self.distances(gaussians) / 2
        return total

    def distances(self, gaussians: Gaussians) -> Floats:
        """Each class's sum of d²."""
        if (own := compact(self.scatter)) is None:
            white = gaussians.whiteners
            return np.asarray((white @ self.about(gaussians.means) * white).sum(axis=(-2, -1)))
        centred, sums = replace(gaussians, means=0 * self.means), np.zeros(len(self.counts))
        for index, weights in enumerate(own.weights):
            rows = np.vstack([own.factors[weights > 0], self.means[index] - gaussians.means[index]])
            squares = centred[index : index + 1].complete_distances(rows.T)[0]
            sums[index] = squares @ np.append(weights[weights > 0], self.counts[index])
        if own.base.any():
            sums += (own.base * diagonals(gaussians.precisions)).sum(axis=-1)
        return sums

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


def wide_moments(x: Floats, classes: Ints, count: int, weights: Floats | None = None) -> Moments:
    """`class_moments` whose scatter is a `LowRank` of the rows, less their class's mean."""
    used = np.argsort(classes, kind="stable")[np.count_nonzero(classes < 0) :]
    cells, classes = x.take(used, axis=1), classes[used]
    shares = (classes == np.arange(count)[:, None]) * (1.0 if weights is None else weights[used])
    counts, (means, squares) = shares.sum(axis=1), np.zeros((2, count, len(x)))
    for index in np.flatnonzero(counts):
        members = slice(*np.searchsorted(classes, [index, index + 1]))
        own, share = cells[:, members], shares[index, members]
        own -= (origin := own[:, :1].copy())
        own -= (shift := own @ share / counts[index])[:, None]
        means[index], squares[index] = (
            origin[:, 0] + shift,
            np.einsum("cr,cr,r->c", own, own, share),
        )
    return Moments(
        counts, means, cast(Floats, LowRank(np.zeros_like(means), shares, cells.T, squares))
    )


def moments_apart(x: Floats, classes: Ints, count: int, weights: Floats | None = None) -> Moments:
    """`Moments.per_column` over the cells that each of many columns has."""
    counts, means, scatter = np.zeros((3, len(x), count))
    for index in np.unique(classes[classes >= 0]):
        cells = x[:, classes == index]
        shares = ~np.isnan(cells) * (1.0 if weights is None else weights[classes == index])
        origin = np.nan_to_num(np.fmax.reduce(cells, axis=1))
        cells = np.where(shares > 0, cells - origin[:, None], 0)
        counts[:, index] = shares.sum(axis=1)
        shift = ratio((shares * cells).sum(axis=1), counts[:, index])
        means[:, index] = origin + shift
        scatter[:, index] = (shares * (cells - shift[:, None]) ** 2).sum(axis=1)
    return Moments(counts, means[..., None], scatter[..., None, None])


def weighted_products(x: Floats, weights: Floats, origins: Floats) -> Floats:
    """The input of `Moments.from_products` under soft membership, (classes, rows)."""
    lifted = np.ones((len(origins), x.shape[-2] + 1, x.shape[-1]))
    np.subtract(x, origins[:, :, None], out=lifted[:, 1:])
    lifted *= np.sqrt(weights[:, None])  # A matrix times its own transpose is half the work.
    return lifted @ lifted.mT
