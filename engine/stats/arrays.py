"""Array types. Data is column-major throughout: `x` has the shape (columns, rows)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def log(values: Floats) -> Floats:
    """The logarithm, where a probability of zero is an ordinary input."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """top / bottom, and zero where there was nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def diagonals(matrices: Floats) -> Floats:
    return matrices.diagonal(axis1=-2, axis2=-1)


def on_diagonal(values: Floats) -> Floats:
    return values[..., None] * np.eye(values.shape[-1])


def is_repeated(matrices: Floats) -> bool:
    """Whether the classes' matrices are one and the same in memory."""
    return (
        isinstance(matrices, np.ndarray)
        and matrices.ndim > 2
        and matrices.strides[-3] == 0 < matrices.shape[-3] - 1
    )


def volumes(matrices: Floats) -> Floats:
    """The geometric mean of each one's eigenvalues."""
    return np.asarray(np.exp(np.linalg.slogdet(matrices)[1] / max(matrices.shape[-1], 1)))


def outer(vectors: Floats) -> Floats:
    return vectors[..., :, None] * vectors[..., None, :]


def symmetric(matrices: Floats) -> Floats:
    return (matrices + matrices.mT) / 2


def spread_out(count: int, most: int) -> Ints:
    """At most `most` of the first `count` indices, evenly placed but not on a fixed stride.

    A fixed stride would pick one class only from a table whose classes take turns.
    """
    if count <= most:
        return np.arange(count)
    edges = np.linspace(0, count, most + 1).astype(np.intp)
    return edges[:-1] + (np.random.default_rng(0).random(most) * np.diff(edges)).astype(np.intp)
