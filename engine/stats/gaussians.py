"""Weighted Gaussians: the one value behind drawn classes, classifiers and mixtures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np

from ..cached import cached_property
from ..messages import InputError
from .arrays import Flags, Floats, Ints, diagonals, log
from .bayes import to_posteriors
from .blocks import each_block, for_each
from .incomplete import LOG_TWO_PI, Chunks, Conditional, condition, condition_wide, in_chunks
from .low_rank import ALWAYS_DENSE, among, compact, sandwiched
from .woodbury import TOO_THIN, Inverse, is_invertible

# Linear scores subtract squared distances from the centre, so they need the means near it.
LINEAR_REACH = 1e3


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Leading axes, if any, hold a batch of models. Methods that take rows need a single one."""

    priors: Floats  # (..., classes)
    means: Floats  # (..., classes, columns)
    covariances: Floats  # (..., classes, columns, columns); of many columns, maybe a `LowRank`.

    def __len__(self) -> int:
        return len(self.priors)

    @property
    def parts(self) -> tuple[Floats, ...]:
        return self.priors, self.means, self.covariances

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*[part[index] for part in self.parts])

    @staticmethod
    def joined(batches: Sequence["Gaussians"]) -> "Gaussians":
        parts = zip(*(batch.parts for batch in batches), strict=True)
        return type(batches[0])(*map(np.concatenate, parts))

    def flattened(self) -> "Gaussians":
        """The classes of a whole batch, in one list."""
        count, size = self.priors.size, self.dimension
        return Gaussians(
            self.priors.ravel(),
            self.means.reshape(count, size),
            self.covariances.reshape(count, size, size),
        )

    def put(self, index: Any, other: "Gaussians") -> Self:
        """A copy with `other`, in the parts that it has, in the place of self[index]."""
        copies = [np.array(part) for part in self.parts]
        for copy, part in zip(copies, other.parts, strict=False):
            copy[index] = part
        return type(self)(*copies)

    @property
    def dimension(self) -> int:
        return int(self.means.shape[-1])

    @property
    def deviations(self) -> Floats:
        return np.sqrt(diagonals(self.covariances))

    @cached_property
    def _first_of_equals(self) -> "Gaussians | None":
        """A large covariance that all the classes share is factored only once."""
        are_large = self.dimension > ALWAYS_DENSE and self.priors.ndim == 1 and len(self) > 1
        return self[:1] if are_large and self.is_shared else None

    @cached_property
    def roots(self) -> Floats:
        """Lower Cholesky factors."""
        if first := self._first_of_equals:
            return np.broadcast_to(first.roots, self.covariances.shape)
        try:
            return np.linalg.cholesky(self.covariances)
        except np.linalg.LinAlgError:
            raise InputError(TOO_THIN) from None

    @cached_property
    def whiteners(self) -> Floats:
        """Inverse roots. Rows are scaled first so that the columns' units cost no digits."""
        if first := self._first_of_equals:
            return np.broadcast_to(first.whiteners, self.covariances.shape)
        scales = self.deviations
        return np.linalg.inv(self.roots / scales[..., :, None]) / scales[..., None, :]

    @cached_property
    def _inverse(self) -> Inverse | None:
        """In place of roots and whiteners, if the covariances are not formed."""
        return None if (own := compact(self.covariances)) is None else Inverse(own)

    @property
    def rank(self) -> int:
        """How many products a distance takes for each column."""
        return self._inverse.of.rank if self._inverse else self.dimension

    @cached_property
    def precisions(self) -> Floats:
        if self._inverse:
            return cast(Floats, self._inverse)
        return self.whiteners.mT @ self.whiteners

    @cached_property
    def pull_lines(self) -> Floats:
        """(classes, columns, 1 + columns): takes a row under a 1 to precision · (row − mean)."""
        return np.concatenate([-self.precisions @ self.means[..., None], self.precisions], axis=-1)

    @property
    def log_determinants(self) -> Floats:
        if self._inverse:
            return self._inverse.log_determinants
        total: Floats = 2 * np.log(diagonals(self.roots)).sum(axis=-1)
        return total

    @property
    def log_peaks(self) -> Floats:
        """The log density of each class at its own mean."""
        return -(self.log_determinants + self.dimension * LOG_TWO_PI) / 2

    @cached_property
    def is_shared(self) -> bool:
        if self._inverse:
            return self._inverse.of.is_shared
        return bool((self.covariances == self.covariances[:1]).all())

    @cached_property
    def is_diagonal(self) -> bool:
        if self._inverse:
            return not self._inverse.of.weights.any()
        return bool(np.count_nonzero(self.covariances) == self.means.size)

    def marginal(self, columns: Ints | Flags | list[int]) -> "Gaussians":
        return Gaussians(self.priors, self.means[..., columns], among(self.covariances, columns))

    def mapped(self, matrix: Floats, origin: Floats | float = 0.0) -> Self:
        """The distribution of matrix · (x − origin)."""
        covariances = sandwiched(matrix, self.covariances)
        return replace(self, means=(self.means - origin) @ matrix.T, covariances=covariances)

    def towards(self, other: "Gaussians", share: float) -> "Gaussians":
        return Gaussians(
            self.priors + share * (other.priors - self.priors),
            self.means + share * (other.means - self.means),
            self.covariances + share * (other.covariances - self.covariances),
        )

    def distances(self, x: Floats) -> Floats:
        """Squared Mahalanobis distances, (classes, rows), over the cells that each row has."""
        return self._over_rows(x, None, self.complete_distances, lambda squares, _: squares)

    def log_densities(self, x: Floats, sides: Ints | None = None) -> Floats:
        """(classes, rows), of what each row shows: a marginal, times the chance of any limits."""
        return self._over_rows(x, sides, self._log_densities, self._hidden_log_densities)

    def log_joint(self, x: Floats, sides: Ints | None = None) -> Floats:
        return self.log_densities(x, sides) + log(self.priors)[:, None]

    def scores(self, x: Floats, sides: Ints | None = None) -> Floats:
        """`log_joint` up to a constant per row, which is all that a posterior needs."""

        def hidden(squares: Floats, given: Conditional) -> Floats:
            return self._hidden_log_densities(squares, given) + log(self.priors)[:, None]

        return self._over_rows(x, sides, self._scores, hidden)

    def expected(self, row: Floats, sides: Ints | None) -> Floats:
        """(classes, columns): one row, (columns, 1), with its hidden cells' expected values."""
        values = np.tile(row.T, (len(self), 1))
        for chunks in in_chunks(row, sides, np.zeros(1, np.intp)):
            shifts = self._conditioned(row, sides, chunks)[1].shifts[0, :, :, 0]
            values[:, chunks.hidden[0]] = self.means[:, chunks.hidden[0]] + shifts
        return values

    def filled(self, x: Floats, sides: Ints | None) -> Floats:
        """The rows with their hidden cells' expected values, whichever class they are of."""
        values = x.copy()
        for group in in_chunks(x, sides, np.arange(x.shape[1])):
            for chunks in group.split(self.means.size):
                squares, given = self._conditioned(x, sides, chunks)
                scores = self._hidden_log_densities(squares, given) + log(self.priors)[:, None]
                shares = to_posteriors(scores.swapaxes(0, 1).reshape(len(self), -1))
                own = self.means[:, chunks.hidden, None] + given.shifts.swapaxes(0, 1)
                values[chunks.hidden[:, :, None], chunks.rows[:, None]] = np.einsum(
                    "kcr,kchr->chr", shares.reshape(len(self), *chunks.rows.shape), own
                )
        return values

    def complete_distances(self, x: Floats) -> Floats:
        if self._inverse:
            return self._inverse.distances(x, self.means)
        if self._first_of_equals and x.ndim == 2 and not self.is_diagonal:
            origin, whitener = self.means[0], self.whiteners[0]
            white, centres = whitener @ (x - origin[:, None]), (self.means - origin) @ whitener.T
            return np.array([((white - centre[:, None]) ** 2).sum(axis=0) for centre in centres])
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
        offsets = self.means - centre
        if self._inverse:
            weights = (self._inverse[0] @ offsets.T).T
            squares = (weights * offsets).sum(axis=1)
            reach = np.sqrt(squares.max() / self.dimension)
        else:
            white = offsets @ self.whiteners[0].T
            weights, squares = white @ self.whiteners[0], (white**2).sum(axis=1)
            reach = np.abs(white).max(initial=0)
        return None if reach > LINEAR_REACH else (centre, weights, log(self.priors) - squares / 2)

    def _hidden_log_densities(self, squares: Floats, given: Conditional) -> Floats:
        return self.log_peaks[:, None] + given.log_masses - squares / 2

    def _over_rows(
        self,
        x: Floats,
        sides: Ints | None,
        complete: Callable[[Floats], Floats],
        incomplete: Callable[[Floats, Conditional], Floats],
    ) -> Floats:
        """`incomplete` takes the marginal d², (chunks, classes, length), and the hidden cells."""
        result = np.empty((len(self), x.shape[1]))

        def fill(rows: slice) -> None:
            result[:, rows] = complete(x[:, rows])

        def mend(chunks: Chunks) -> None:
            result[:, chunks.rows] = incomplete(*self._conditioned(x, sides, chunks)).swapaxes(0, 1)

        each_block(fill, x.shape[1], len(self) * (self.dimension + 1))
        is_hidden = (
            np.isnan(result[0]) if sides is None else np.isnan(result[0]) | sides.any(axis=0)
        )
        if is_hidden.any():
            groups = in_chunks(x, sides, rows := np.flatnonzero(is_hidden))
            pieces = [piece for group in groups for piece in group.split(self.means.size)]
            for_each(mend, pieces, is_small=len(rows) * self.means.size < 50_000)
        return result

    def _conditioned(
        self, x: Floats, sides: Ints | None, chunks: Chunks
    ) -> tuple[Floats, Conditional]:
        """Each class's own mean stands in for the hidden cells."""
        count, length = chunks.rows.shape
        hidden, each = chunks.hidden, np.arange(count)[:, None]
        offsets = x.take(chunks.rows, axis=1) - self.means[:, :, None, None]
        offsets[:, hidden, each] = 0
        flat = offsets.reshape(len(self), self.dimension, -1)
        pulls = (self.precisions @ flat).reshape(offsets.shape)[:, hidden, each].swapaxes(0, 1)
        limits = None
        if sides is not None and (own := chunks.hidden_cells(sides)).any():
            beyond = chunks.hidden_cells(x)[:, None] - self.means[:, hidden, None].swapaxes(0, 1)
            limits = own[:, None], np.nan_to_num(beyond)
        if self._inverse:
            given = condition_wide(self._inverse, hidden, pulls, limits)
        else:
            given = condition(self.precisions, hidden, pulls, limits)
        # Measured at the conditional mean: subtracting `nearer` would lose digits to cancellation.
        offsets[:, hidden, each] = given.means.swapaxes(0, 1)
        both = (flat, self._inverse @ flat) if self._inverse else (self.whiteners @ flat,) * 2
        squares = np.einsum("kcr,kcr->kr", *both).reshape(len(self), count, length)
        return squares.swapaxes(0, 1), given


def is_positive_definite(matrices: Floats, margin: float = 1e-14) -> Flags:
    """Judged on the correlations, so that units play no part."""
    if (own := compact(matrices)) is not None:
        return is_invertible(own)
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
