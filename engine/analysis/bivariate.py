"""Gaussians in the plane, taken apart: conditionals, eigenvectors and a mesh of the density."""

import numpy as np

from ..stats.arrays import Floats
from ..stats.gaussians import Gaussians
from .fields import normals

MESH_REACH = 3.4  # In deviations. Beyond it a density is under a third of a percent of its peak.


def given_x(gaussians: Gaussians, x: float) -> Gaussians:
    """Each one's normal distribution of y, where x is known."""
    roots, means = gaussians.roots, gaussians.means
    slopes = roots[:, 1, 0] / roots[:, 0, 0]
    return normals(means[:, 1] + slopes * (x - means[:, 0]), roots[:, 1, 1])


def eigen(covariance: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, largest first, and a unit vector in a row for each.

    The first points rightwards, and the second is a quarter turn anticlockwise from it.
    """
    (xx, xy), (_, yy) = covariance
    angle = np.arctan2(2 * xy, xx - yy) / 2
    largest = (xx + yy + np.hypot(xx - yy, 2 * xy)) / 2
    cos, sin = np.cos(angle), np.sin(angle)
    smallest = xx / largest * yy - xy / largest * xy  # From the determinant, to keep its digits.
    return np.array([largest, smallest]), np.array([[cos, sin], [-sin, cos]])


def mesh(gaussians: Gaussians, lines: int) -> Floats:
    """(2, lines, lines): the corners of cells that are small wherever a Gaussian is narrow.

    One set of lines holds x still. The other follows the mean slope, so a thin ridge is smooth.
    """
    deviations = gaussians.deviations
    weights = 1 / deviations.prod(axis=1)
    (xx, xy), _ = np.einsum("k,kij->ij", weights, gaussians.covariances)
    origin = gaussians.means[0]
    upright = gaussians.mapped(np.array([[1, 0], [-xy / xx, 1]]), origin)
    across, along = np.meshgrid(
        *(_spaced(upright.means[:, i], upright.deviations[:, i], lines) for i in (0, 1))
    )
    return np.array([origin[0] + across, origin[1] + along + xy / xx * across])


def _spaced(means: Floats, deviations: Floats, count: int) -> Floats:
    """Each normal gets a like share of the places, and they are closest around its peak."""
    places = np.sort(means + deviations * np.linspace(-MESH_REACH, MESH_REACH, 33)[:, None], None)
    shares = np.tanh((places[:, None] - means) / deviations / 3).sum(axis=1)
    return np.interp(np.linspace(shares[0], shares[-1], count), shares, places)
