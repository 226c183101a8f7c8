"""Covariances of many columns, kept as a diagonal plus a few rows so that none is ever formed.

A `LowRank` stands wherever a stack of covariance or scatter matrices does. It adds, scales,
multiplies and is indexed as that array would be. Anything else makes the array, up to `MOST_DENSE`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..messages import InputError
from .arrays import Flags, Floats, Ints, on_diagonal, symmetric

ALWAYS_DENSE = 200  # Columns.
MOST_DENSE = 2_000


def is_wide(columns: int, rows: float) -> bool:
    """Whether the scatter of so many rows is kept as those rows."""
    return columns > max(ALWAYS_DENSE, min(rows, MOST_DENSE))


def require_dense(columns: int, what: str = "This") -> None:
    if columns > MOST_DENSE:
        raise InputError(
            f"{what} takes the whole covariance matrix, which can have {MOST_DENSE:,} numeric "
            f"columns, not {columns:,}."
        )


def low_rank(base: Floats, weights: Floats | None = None, factors: Floats | None = None) -> Floats:
    """A `LowRank`, typed as the array that it stands for. With only a `base` it is diagonal."""
    if weights is None or factors is None:
        weights, factors = np.empty((*base.shape[:-1], 0)), np.empty((0, base.shape[-1]))
    return cast(Floats, LowRank(base, weights, factors, weights @ factors**2))


def require_entries(matrices: Floats, most: int, what: str) -> None:
    if matrices.size > most:
        raise InputError(
            f"{what} lists every covariance, and holds {most:,} of them, not {matrices.size:,}. "
            "Export a model file instead."
        )


def diagonal_matrices(variances: Floats) -> Floats:
    return low_rank(variances) if variances.shape[-1] > ALWAYS_DENSE else on_diagonal(variances)


def compact(matrices: Floats) -> "LowRank | None":
    return matrices if isinstance(cast(object, matrices), LowRank) else None  # type: ignore[return-value]


def among(matrices: Floats, columns: Ints | Flags | list[int]) -> Floats:
    """The rows and columns of each matrix that belong to these columns."""
    if (own := compact(matrices)) is None:
        if len(columns) > ALWAYS_DENSE and _is_all(columns, matrices.shape[-1]):
            return matrices
        return matrices[..., columns, :][..., columns]
    if _is_all(columns, own.columns):
        return matrices
    base, factors = own.base[..., columns], own.factors[:, columns]
    part = cast(Floats, LowRank(base, own.weights, factors, own.explained[..., columns]))
    return part if part.shape[-1] > ALWAYS_DENSE else np.asarray(part)


def _is_all(columns: Ints | Flags | list[int], count: int) -> bool:
    return len(columns) == count and np.array_equal(np.arange(count)[columns], np.arange(count))


def sandwiched(matrix: Floats, matrices: Floats) -> Floats:
    """matrix · M · matrixᵀ for each M."""
    if (own := compact(matrices)) is None:
        return symmetric(matrix @ matrices @ matrix.T)
    along = matrix @ own.factors.T
    of_factors = (along * own.weights[..., None, :]) @ along.T
    return symmetric((matrix * own.base[..., None, :]) @ matrix.T + of_factors)


@dataclass(frozen=True, eq=False)
class LowRank(NDArrayOperatorsMixin):
    """Matrices diag(base) + Σᵢ weightᵢ fᵢ fᵢᵀ, which all draw on the same factors f."""

    base: Floats  # (..., columns)
    weights: Floats  # (..., rank). Only an edit makes one negative.
    factors: Floats  # (rank, columns)
    explained: Floats  # (..., columns): what the factors add to the diagonal.
    # What has been worked out to invert these, shared with any selection from them.
    solved: dict[bytes, Any] = field(default_factory=dict, repr=False)

    @property
    def columns(self) -> int:
        return int(self.base.shape[-1])

    @property
    def rank(self) -> int:
        return len(self.factors)

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.base.shape, self.columns)

    @property
    def size(self) -> int:
        return prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def is_shared(self) -> bool:
        return all(bool((part == part[:1]).all()) for part in (self.base, self.weights))

    def diagonal(self, axis1: int = -2, axis2: int = -1) -> Floats:
        return self.base + self.explained

    def sum(self, axis: int, keepdims: bool = False) -> "LowRank":
        """Over one of the leading axes."""
        axis += axis < 0
        return self._each(lambda part: part.sum(axis, keepdims=keepdims))

    def _each(self, linear: Callable[[Floats], Floats]) -> "LowRank":
        """The same factors, in the matrices that a linear map of these ones gives."""
        base, weights, explained = map(linear, (self.base, self.weights, self.explained))
        return LowRank(base, weights, self.factors, explained)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        require_dense(self.columns)
        matrices = symmetric((self.factors.T * self.weights[..., None, :]) @ self.factors)
        matrices[..., range(self.columns), range(self.columns)] += self.base
        return matrices

    def _block(self, rows: Ints, columns: Ints) -> Floats:
        block = (self.factors[:, rows].T * self.weights[..., None, :]) @ self.factors[:, columns]
        both, at_row, at_column = np.intersect1d(rows, columns, True, return_indices=True)
        block[..., at_row, at_column] += self.base[..., both]
        return block

    def __getitem__(self, index: Any) -> Any:
        """Whole matrices stay as they are, and entries come as an array."""
        parts = index if isinstance(index, tuple) else (index,)
        stack = self.base.shape[:-1]
        if sum(p is not None for p in parts) <= len(stack) and all(p is not ... for p in parts):
            return replace(self._each(lambda part: part[index]), solved=self.solved)
        count, places = prod(stack), np.arange(self.columns)
        each = np.arange(count).reshape(*stack, 1, 1)
        which, rows, columns = (
            np.broadcast_to(axis, self.shape)[index] for axis in (each, places[:, None], places)
        )
        if np.size(rows) > count * MOST_DENSE**2:
            require_dense(self.columns)
        if np.array_equal(rows, columns):
            return self.diagonal().reshape(count, -1)[which, rows]
        (some, rows), (others, columns) = (
            np.unique(axis, return_inverse=True) for axis in (rows, columns)
        )
        block = self._block(some, others).reshape(count, len(some), len(others))
        return block[which, rows.reshape(np.shape(which)), columns.reshape(np.shape(which))]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and len(inputs) == 2 and not options:
            is_first = inputs[0] is self
            other = inputs[is_first]
            if isinstance(other, LowRank):
                if ufunc is np.add:
                    return self._plus(other)
            elif ufunc is np.matmul:
                if is_first or np.ndim(other) == 1:
                    return self._times(other)
                return self._times(other.mT).mT
            elif set(np.shape(other)[-2:]) <= {1}:  # A number for each matrix.
                by = other[..., 0] if np.ndim(other) else other
                if ufunc is np.multiply or (ufunc is np.divide and is_first):
                    return self._each(lambda part: ufunc(part, by))
        return getattr(ufunc, method)(*map(np.asarray, inputs), **options)

    def _times(self, x: Floats) -> Floats:
        if x.ndim == 1:
            return self._times(x[:, None])[..., 0]
        along = self.weights[..., None] * (self.factors @ x)
        return self.base[..., None] * x + self.factors.T @ along

    def _plus(self, other: "LowRank") -> "LowRank":
        base, explained = self.base + other.base, self.explained + other.explained
        own, more = (np.broadcast_to(m.weights, (*base.shape[:-1], m.rank)) for m in (self, other))
        if other.factors is self.factors:
            return LowRank(base, own + more, self.factors, explained)
        if not other.rank:
            return LowRank(base, own, self.factors, explained)
        factors = np.vstack([self.factors, other.factors])
        return LowRank(base, np.concatenate([own, more], axis=-1), factors, explained)

    def put(self, index: Any, other: "LowRank") -> "LowRank":
        """A copy with `other` in the place of self[index]. Its factors begin with these ones."""
        base, weights = self.base.copy(), np.zeros((*self.base.shape[:-1], other.rank))
        weights[..., : self.rank] = self.weights
        explained = self.explained.copy()
        base[index], weights[index], explained[index] = other.base, other.weights, other.explained
        return LowRank(base, weights, other.factors, explained)

    def stretched(self, axes: Floats, moves: Floats) -> "LowRank":
        """A · M · Aᵀ for a single M, where A is I + moves · axes.

        Only the part of M that goes with the `axes` changes: it is taken out, and put back moved.
        """
        shared = self._times(axes.T)
        old = np.linalg.solve(np.linalg.cholesky(symmetric(axes @ shared)), shared.T)
        new = old + old @ axes.T @ moves.T
        signs = np.repeat([-1.0, 1.0], len(axes))
        rows = np.vstack([old, new])
        return self._plus(LowRank(np.zeros(self.columns), signs, rows, signs @ rows**2))

    def leading(self, count: int) -> tuple[Floats, Floats]:
        """The largest eigenvalues of a single matrix's correlations, and their vectors as rows."""
        scales = np.sqrt(self.diagonal())
        if not self.base.any() and count <= self.rank <= MOST_DENSE / 2:
            rows = np.sqrt(self.weights)[:, None] * self.factors / scales
            values, mixes = (part[..., : -count - 1 : -1] for part in np.linalg.eigh(rows @ rows.T))
            return values, mixes.T @ rows / np.sqrt(np.maximum(values, 1e-300))[:, None]
        from scipy.sparse.linalg import LinearOperator, eigsh  # noqa: PLC0415 - slow to import

        def times(vector: Floats) -> Floats:
            return self._times(vector / scales) / scales

        start = np.random.default_rng(0).normal(size=self.columns)
        operator = LinearOperator(self.shape, times, dtype=float)
        values, vectors = eigsh(operator, count, which="LA", v0=start, tol=1e-8)
        return values[::-1], vectors.T[::-1]
