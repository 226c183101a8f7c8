"""Weighted Gaussians: the one value behind drawn classes, classifiers and mixtures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..cached import cached_property
from ..messages import InputError
from .arrays import Flags, Floats, Ints, diagonals, log, symmetric
from .bayes import apply_bayes
from .blocks import each_block

LOG_TWO_PI = float(np.log(2 * np.pi))

# Linear scores subtract squared distances from the centre, so they need the means near it.
LINEAR_REACH = 1e3


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Leading axes, if any, hold a batch of models. Methods that take rows need a single one."""

    priors: Floats  # (..., classes)
    means: Floats  # (..., classes, columns)
    covariances: Floats  # (..., classes, columns, columns)

    def __len__(self) -> int:
        return len(self.priors)

    def __getitem__(self, index: Any) -> "Gaussians":
        return Gaussians(self.priors[index], self.means[index], self.covariances[index])

    @staticmethod
    def joined(parts: Sequence["Gaussians"]) -> "Gaussians":
        return Gaussians(
            np.concatenate([part.priors for part in parts]),
            np.concatenate([part.means for part in parts]),
            np.concatenate([part.covariances for part in parts]),
        )

    def flattened(self) -> "Gaussians":
        """The classes of a whole batch, in one list."""
        size = self.dimension
        return Gaussians(
            self.priors.ravel(),
            self.means.reshape(-1, size),
            self.covariances.reshape(-1, size, size),
        )

    def put(self, index: Any, other: "Gaussians") -> "Gaussians":
        """A copy with `other` in the place of self[index]."""
        copy = Gaussians(self.priors.copy(), self.means.copy(), self.covariances.copy())
        copy.priors[index], copy.means[index] = other.priors, other.means
        copy.covariances[index] = other.covariances
        return copy

    @property
    def dimension(self) -> int:
        return int(self.means.shape[-1])

    @property
    def deviations(self) -> Floats:
        return np.sqrt(diagonals(self.covariances))

    @cached_property
    def roots(self) -> Floats:
        """Lower Cholesky factors."""
        try:
            return np.linalg.cholesky(self.covariances)
        except np.linalg.LinAlgError:
            raise InputError("A covariance is too thin to compute with. Widen it.") from None

    @cached_property
    def whiteners(self) -> Floats:
        """Inverse roots. Rows are scaled first so that the columns' units cost no digits."""
        scales = self.deviations
        return np.linalg.inv(self.roots / scales[..., :, None]) / scales[..., None, :]

    @property
    def log_determinants(self) -> Floats:
        total: Floats = 2 * np.log(diagonals(self.roots)).sum(axis=-1)
        return total

    @property
    def log_peaks(self) -> Floats:
        """The log density of each class at its own mean."""
        return -(self.log_determinants + self.dimension * LOG_TWO_PI) / 2

    @cached_property
    def is_shared(self) -> bool:
        return bool((self.covariances == self.covariances[:1]).all())

    @cached_property
    def is_diagonal(self) -> bool:
        return bool(np.count_nonzero(self.covariances) == self.means.size)

    def marginal(self, columns: Ints | Flags | list[int]) -> "Gaussians":
        return Gaussians(
            self.priors, self.means[..., columns], self.covariances[..., columns, :][..., columns]
        )

    def mapped(self, matrix: Floats, origin: Floats | float = 0.0) -> "Gaussians":
        """The distribution of matrix · (x − origin)."""
        covariances = symmetric(matrix @ self.covariances @ matrix.T)
        return Gaussians(self.priors, (self.means - origin) @ matrix.T, covariances)

    def towards(self, other: "Gaussians", share: float) -> "Gaussians":
        return Gaussians(
            self.priors + share * (other.priors - self.priors),
            self.means + share * (other.means - self.means),
            self.covariances + share * (other.covariances - self.covariances),
        )

    def distances(self, x: Floats) -> Floats:
        """Squared Mahalanobis distances, (classes, rows), over the cells that each row has."""
        return self._over_present_cells(x, Gaussians.complete_distances)

    def log_densities(self, x: Floats) -> Floats:
        """(classes, rows). A row with gaps gets the exact marginal over its other cells."""
        return self._over_present_cells(x, Gaussians._log_densities)

    def log_joint(self, x: Floats) -> Floats:
        return self.log_densities(x) + log(self.priors)[:, None]

    def log_evidence(self, x: Floats) -> Floats:
        """The log density of the whole mixture, at rows without gaps."""
        return apply_bayes(self._log_densities(x) + log(self.priors)[:, None])

    def scores(self, x: Floats) -> Floats:
        """`log_joint` up to a constant per row, which is all that a posterior needs."""
        return self._over_present_cells(x, Gaussians._scores)

    def complete_distances(self, x: Floats) -> Floats:
        offsets = x - self.means[:, :, None]
        if self.is_diagonal:
            offsets *= diagonals(self.whiteners)[:, :, None]
        else:
            offsets = self.whiteners @ offsets
        squares: Floats = np.einsum("kcr,kcr->kr", offsets, offsets)
        return squares

    def _log_densities(self, x: Floats) -> Floats:
        return self.log_peaks[:, None] - self.complete_distances(x) / 2

    def _scores(self, x: Floats) -> Floats:
        if self._linear_form is None:
            return self._log_densities(x) + log(self.priors)[:, None]
        centre, weights, intercepts = self._linear_form
        return weights @ (x - centre[:, None]) + intercepts[:, None]

    @cached_property
    def _linear_form(self) -> tuple[Floats, Floats, Floats] | None:
        """With one covariance the square in x cancels; leaving it out keeps far rows exact."""
        if not self.is_shared:
            return None
        centre = self.means.mean(axis=0)
        white = (self.means - centre) @ self.whiteners[0].T
        if np.abs(white).max(initial=0) > LINEAR_REACH:
            return None
        return centre, white @ self.whiteners[0], log(self.priors) - (white**2).sum(axis=1) / 2

    def _over_present_cells(
        self, x: Floats, formula: Callable[["Gaussians", Floats], Floats]
    ) -> Floats:
        result = np.empty((len(self), x.shape[1]))

        def fill(rows: slice) -> None:
            result[:, rows] = formula(self, x[:, rows])

        each_block(fill, x.shape[1], len(self) * (self.dimension + 1))
        for columns, rows in _gap_patterns(x, np.flatnonzero(np.isnan(result[0]))):
            result[:, rows] = formula(self.marginal(columns), x[np.ix_(columns, rows)])
        return result


def _gap_patterns(x: Floats, rows: Ints) -> Iterator[tuple[Flags, Ints]]:
    """Group `rows` by which of their cells are present."""
    if not len(rows):
        return
    present = ~np.isnan(x[:, rows])
    packed = np.packbits(present, axis=0)
    order = np.lexsort(packed)
    changes = np.flatnonzero(np.diff(packed[:, order]).any(axis=0)) + 1
    for group in np.split(order, changes):
        yield present[:, group[0]], rows[group]


def is_positive_definite(matrices: Floats, margin: float = 1e-14) -> Flags:
    """Judged on the correlations, so that units play no part."""
    variances = diagonals(matrices)
    usable = np.asarray((variances > 0).all(axis=-1) & np.isfinite(matrices).all(axis=(-2, -1)))
    identity = np.eye(matrices.shape[-1])
    safe = np.where(usable[..., None, None], matrices, identity)
    scales = np.sqrt(diagonals(safe))
    trimmed = safe / scales[..., :, None] / scales[..., None, :] - margin * identity
    try:
        np.linalg.cholesky(trimmed)
    except np.linalg.LinAlgError:  # It does not say which of the batch failed.
        usable = usable & (np.linalg.eigvalsh(trimmed)[..., 0] > 0)
    return np.asarray(usable)
