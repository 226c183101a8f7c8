"""The ellipses of a Gaussian in the plane."""

import math

import numpy as np

from .arrays import Floats


def radius_holding(probability: float) -> float:
    """The Mahalanobis radius of the ellipse that holds this much of a 2-D Gaussian."""
    return math.sqrt(-2 * math.log1p(-probability))


def rotation(angle: float) -> Floats:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def principal_axes(covariance: Floats, near: float = 0.0) -> tuple[float, Floats]:
    """The angle of one axis, and the standard deviations along it and across it.

    Of the four axis directions the one closest to `near` is chosen, so an ellipse that passes
    through a circle keeps its orientation.
    """
    (xx, xy), (_, yy) = covariance.tolist()
    angle = near
    if math.hypot(xx - yy, 2 * xy) > 1e-9 * (xx + yy):
        angle += math.remainder(math.atan2(2 * xy, xx - yy) / 2 - near, math.pi / 2)
    cos, sin = math.cos(angle), math.sin(angle)
    along, across = (xx * a * a + 2 * xy * a * b + yy * b * b for a, b in ((cos, sin), (-sin, cos)))
    least = 1e-16 * max(along, across)
    return angle, np.sqrt([max(along, least), max(across, least)])
