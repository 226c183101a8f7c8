"""The covariance families, each with its M-step."""

import numpy as np

from .arrays import Floats, ratio
from .family import Family, Shape


def separate(scatter: Floats, divisors: Floats, _: Floats | None = None) -> Floats:
    return ratio(scatter, divisors[..., None, None])


def pooled(scatter: Floats, divisors: Floats, _: Floats | None = None) -> Floats:
    one = separate(scatter.sum(axis=-3, keepdims=True), divisors.sum(axis=-1, keepdims=True))
    return np.repeat(one, scatter.shape[-3], axis=-3)


FAMILIES = (
    VVV := Family("VVV", "Full, separate", separate),
    EEE := Family("EEE", "Full, shared", pooled),
    VVI := Family("VVI", "Diagonal, separate", separate),
    EEI := Family("EEI", "Diagonal, shared", pooled),
    VII := Family("VII", "Spherical, separate", separate),
    EII := Family("EII", "Spherical, shared", pooled),
)
BY_CODE = {family.code: family for family in FAMILIES}


def plain_family(shape: Shape, shared: bool) -> Family:
    """The one whose components share everything, or nothing."""
    return next(f for f in FAMILIES if f.shape == shape and ("V" if shared else "E") not in f.code)
