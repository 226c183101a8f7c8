"""Inverses and determinants of `LowRank` matrices, from matrices only as large as their rank."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import progress
from ..cached import cached_property
from ..messages import InputError
from .arrays import Flags, Floats, Ints
from .low_rank import LowRank

TOO_THIN = "A covariance is too thin to compute with. Widen it."


class _Solver:
    """For one D + FᵀWF. Its inverse is D⁻¹ − D⁻¹Fᵀ core FD⁻¹, where core is (W⁻¹ + FD⁻¹Fᵀ)⁻¹."""

    def __init__(
        self, base: Floats, weights: Floats, factors: Floats, other: "_Solver | None"
    ) -> None:
        progress.report()
        if not (base > 0).all():
            raise InputError(TOO_THIN)
        self.base, self.factors = base, factors
        self.scales, signs = np.sqrt(np.abs(weights)), np.where(weights < 0, -1.0, 1.0)
        # The classes of a QDA have bases in proportion, and so share the one large product.
        if other and np.ptp(ratios := other.base / base) <= 1e-14 * ratios[0]:
            self.products: Floats = other.products * ratios[0]
        else:
            scaled = factors / np.sqrt(base)
            self.products = scaled @ scaled.T
        # With the weights' roots inside, a weight of zero needs no special case.
        self.inner = np.diag(signs) + self._scaled(self.products)
        if (lowered := int((signs < 0).sum())) and not _has_negatives(self.inner, lowered):
            raise InputError(TOO_THIN)
        self.core = self._scaled(np.linalg.inv(self.inner))
        self.log_inner = float(np.linalg.slogdet(self.inner)[1])
        self.log_determinant = float(np.log(base).sum()) + self.log_inner

    def _scaled(self, matrix: Floats) -> Floats:
        return matrix * self.scales * self.scales[:, None]

    def times(self, x: Floats) -> Floats:
        plain = x / self.base[:, None]
        return plain - self.factors.T @ (self.core @ (self.factors @ plain)) / self.base[:, None]

    def squares(self, x: Floats) -> Floats:
        plain = x / self.base[:, None]
        along = self.factors @ plain
        squares = np.einsum("cr,cr->r", plain, x) - np.einsum("cr,cr->r", along, self.core @ along)
        return np.asarray(np.maximum(squares, 0))

    @cached_property
    def diagonal(self) -> Floats:
        explained = np.einsum("rc,rc->c", self.factors, self.core @ self.factors)
        return np.asarray((1 - explained / self.base) / self.base)

    def blocks(self, hidden: Ints) -> Floats:
        base = self.base[hidden][..., None]
        own = self.factors.T[hidden] / base
        return np.eye(hidden.shape[1]) / base - own @ self.core @ own.mT

    def given_rest(self, hidden: Ints, pulls: Floats) -> tuple[Floats, Floats, Floats]:
        base = self.base[hidden][..., None]
        own = self.factors.T[hidden] * self.scales
        inner = self.inner - own.mT @ (own / base)
        mixed = own @ np.linalg.inv(inner)
        means = -(base * pulls + mixed @ (own.mT @ pulls))
        logs = np.log(base).sum(axis=(1, 2)) + self.log_inner - np.linalg.slogdet(inner)[1]
        return means, base + (mixed * own).sum(axis=-1, keepdims=True), logs


def _has_negatives(inner: Floats, count: int) -> bool:
    """The whole is positive definite if `inner` has a negative eigenvalue for each such weight."""
    return bool(np.count_nonzero(np.linalg.eigvalsh(inner) < 0) == count)


@dataclass(frozen=True, eq=False)
class Inverse:
    """The precisions of some `LowRank` covariances. It multiplies as their array would."""

    of: LowRank

    def __getitem__(self, index: Any) -> "Inverse":
        return Inverse(self.of[index])

    @cached_property
    def _solvers(self) -> list[_Solver]:
        """Equal matrices share one."""
        of = self.of
        solvers: list[_Solver] = []
        for index in np.ndindex(of.base.shape[:-1]):
            base, weights = of.base[index], of.weights[index]
            if (key := base.tobytes() + weights.tobytes()) not in of.solved:
                of.solved[key] = _Solver(base, weights, of.factors, solvers[0] if solvers else None)
            solvers.append(of.solved[key])
        return solvers

    def _stacked(self, answers: list[Any]) -> Floats:
        return np.reshape(answers, self.of.base.shape[:-1] + np.shape(answers[0]))

    @property
    def log_determinants(self) -> Floats:
        """Of the covariances."""
        return self._stacked([solver.log_determinant for solver in self._solvers])

    def diagonal(self, axis1: int = -2, axis2: int = -1) -> Floats:
        return self._stacked([solver.diagonal for solver in self._solvers])

    def __matmul__(self, x: Floats) -> Floats:
        if x.ndim == 1:
            return (self @ x[:, None])[..., 0]
        each = np.broadcast_to(x, (len(self._solvers), *x.shape[-2:]))
        return self._stacked([s.times(own) for s, own in zip(self._solvers, each, strict=True)])

    def distances(self, x: Floats, means: Floats) -> Floats:
        """(matrices, rows): d² from each one's own mean."""
        pairs = zip(self._solvers, means, strict=True)
        return np.array([solver.squares(x - mean[:, None]) for solver, mean in pairs])

    def blocks(self, hidden: Ints) -> Floats:
        """(sets, matrices, size, size): the entries among each set of columns, (sets, size)."""
        return np.stack([solver.blocks(hidden) for solver in self._solvers], axis=1)

    def given_rest(self, hidden: Ints, pulls: Floats) -> list[Floats]:
        """The means, variances and log determinant of each set's cells, given the other cells.

        It forms no block, and so suits sets that are larger than the rank.
        """
        each = (s.given_rest(hidden, pulls[:, at]) for at, s in enumerate(self._solvers))
        return [np.stack(parts, axis=1) for parts in zip(*each, strict=True)]


def is_invertible(matrices: LowRank) -> Flags:
    """With fewer factors than columns, it takes a base above zero."""
    sound = np.array((matrices.base > 0).all(axis=-1) & np.isfinite(matrices.diagonal()).all(-1))
    for index in map(tuple, np.argwhere(sound & (matrices.weights < 0).any(axis=-1))):
        try:
            sound[index] = np.isfinite(Inverse(matrices[index]).log_determinants)
        except (InputError, np.linalg.LinAlgError):
            sound[index] = False
    return sound
