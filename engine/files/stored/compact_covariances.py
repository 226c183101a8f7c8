"""How a model file holds the covariances of over 200 columns, without the whole matrices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...messages import InputError, quoted
from ...stats.arrays import Floats, diagonals
from ...stats.gaussians import Gaussians, is_positive_definite
from ...stats.low_rank import ALWAYS_DENSE, compact, low_rank, require_dense
from .model_file import StoredComponent


def without_rows(gaussians: Gaussians) -> Gaussians:
    """The same covariances, from factors that tell no more than the whole matrices would.

    As fitted, each factor is a training row less its mean. Those that weigh alike in every
    component are replaced by the triangle of their QR decomposition.
    """
    if (parts := compact(gaussians.covariances)) is None or not parts.weights.any():
        return gaussians
    sizes = np.abs(parts.weights).max(axis=0)
    used = sizes > 0
    shares, rows = parts.weights[:, used] / sizes[used], parts.factors[used]
    rows = rows * np.sqrt(sizes[used])[:, None]
    groups = np.unique(shares.round(10), axis=1, return_inverse=True)[1].ravel()
    members = [groups == group for group in range(groups.max() + 1)]
    triangles = [np.linalg.qr(rows[own], mode="r") for own in members]
    weights = np.column_stack([shares[:, own.argmax()] for own in members])
    weights = weights.repeat([len(triangle) for triangle in triangles], axis=1)
    return replace(gaussians, covariances=low_rank(parts.base, weights, np.vstack(triangles)))


def stored_covariance(gaussians: Gaussians, place: int) -> dict[str, Any]:
    """The keys of one component."""
    own = gaussians.covariances[place]
    if gaussians.dimension <= ALWAYS_DENSE:
        return {"covariance": own.tolist()}
    if gaussians.is_diagonal:
        return {"diagonal": diagonals(own).tolist()}
    if (parts := compact(own)) is not None:
        return {"diagonal": parts.base.tolist(), "weights": parts.weights.tolist()}
    if place and gaussians.is_shared:
        return {}
    return {"triangle": [row[: at + 1].tolist() for at, row in enumerate(own)]}


def stored_factors(gaussians: Gaussians) -> list[list[float]]:
    parts = compact(gaussians.covariances)
    return [] if parts is None or gaussians.is_diagonal else parts.factors.tolist()


def with_whole_matrices(entries: Sequence[StoredComponent], size: int) -> list[Any]:
    """Each component's matrix, unchecked. One that gives none has the first one's triangle."""

    def whole(triangle: list[list[float]]) -> Any:
        if [len(row) for row in triangle] != list(range(1, size + 1)):
            raise InputError(f'A "triangle" needs rows of 1 to {size:,} numbers.')
        require_dense(size, 'A "triangle"')
        lower = np.zeros((size, size))
        lower[np.tril_indices(size)] = np.concatenate(triangle)
        return lower + np.tril(lower, -1).T

    own = [whole(entry.triangle) if entry.triangle else entry.covariance for entry in entries]
    return [matrix if len(matrix) or not entries[0].triangle else own[0] for matrix in own]


def from_factors(
    parts: Sequence[tuple[str, StoredComponent]], factors: list[list[float]], size: int
) -> Floats:
    """The covariances of components, each given with its class's name."""
    if any(len(factor) != size for factor in factors):
        raise InputError(f'Each of its "factors" needs {size:,} numbers.')
    for name, entry in parts:
        has_other = entry.covariance or entry.triangle
        if has_other or (len(entry.diagonal), len(entry.weights)) != (size, len(factors)):
            raise InputError(
                f'Class {quoted(name)} needs a "diagonal" of length {size:,} and {len(factors):,} '
                '"weights", one for each factor, and no other covariance.'
            )
    base = np.array([entry.diagonal for _, entry in parts])
    weights = np.array([entry.weights for _, entry in parts])
    with np.errstate(all="ignore"):
        matrices = low_rank(base, weights, np.array(factors).reshape(-1, size))
        in_range = ((base > 1e-203) & (diagonals(matrices) <= 1e203)).all(axis=1)
        is_sound = in_range & is_positive_definite(matrices)
    if not is_sound.all():
        raise InputError(
            f"Class {quoted(parts[int(is_sound.argmin())][0])} has an impossible covariance: its "
            '"diagonal" must be above zero, and negative "weights" must not outweigh the rest.'
        )
    return matrices if size > ALWAYS_DENSE else np.asarray(matrices)
