"""A log density as a polynomial, so that many of them are one matrix product."""

from functools import cache

import numpy as np

from .arrays import Floats, Ints, log
from .gaussians import Gaussians


@cache
def pairs(columns: int, diagonal: bool = False) -> tuple[Ints, Ints]:
    """The two factors of each second-order term, in the order that `terms` uses."""
    first, second = np.diag_indices(columns) if diagonal else np.triu_indices(columns)
    return first, second


def terms(x: Floats, diagonal: bool = False) -> Floats:
    """The rows 1, xᵢ and xᵢxⱼ for i ≤ j; in the plane 1, x, y, x², xy, y²."""
    columns, rows = x.shape
    result = np.empty((1 + columns + len(pairs(columns, diagonal)[0]), rows), x.dtype)
    result[0] = 1
    result[1 : 1 + columns] = x
    at = 1 + columns
    if diagonal:
        np.multiply(x, x, out=result[at:])
        return result
    for column in range(columns):
        np.multiply(x[column], x[column:], out=result[at : at + columns - column])
        at += columns - column
    return result


def coefficients(gaussians: Gaussians, diagonal: bool = False) -> Floats:
    """(..., classes, terms), such that coefficients @ terms(x) is log(prior × density)."""
    return _expanded(gaussians, gaussians.whiteners, gaussians.means, diagonal)


def coefficients_along(gaussians: Gaussians, origin: Floats, basis: Floats) -> Floats:
    """As `coefficients`, but on terms(t), where x is origin + basis · t."""
    return _expanded(gaussians, gaussians.whiteners @ basis, gaussians.means - origin, False)


def _expanded(gaussians: Gaussians, slopes: Floats, means: Floats, diagonal: bool) -> Floats:
    white = gaussians.whiteners @ means[..., None]
    constant = log(gaussians.priors) + gaussians.log_peaks - (white**2).sum(axis=(-2, -1)) / 2
    first, second = pairs(gaussians.dimension, diagonal)
    square = (slopes.mT @ slopes)[..., first, second] * np.where(first == second, -0.5, -1.0)
    return np.concatenate([constant[..., None], (slopes.mT @ white)[..., 0], square], axis=-1)


def roots(a: Floats, b: Floats, c: Floats) -> Floats:
    """Both solutions of at² + bt + c = 0, stacked first, with NaN for any that does not exist.

    The first is always the (−b − √)/2a branch. The form used stays exact as `a` vanishes.
    """
    with np.errstate(all="ignore"):
        half = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        large, small = half / a, np.where((half == 0) & (a != 0), 0, c / half)
    both = np.where(np.signbit(b), [small, large], [large, small])
    return np.where(np.isfinite(both), both, np.nan)
