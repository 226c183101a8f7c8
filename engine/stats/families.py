"""The fourteen covariance families, each with its M-step (Celeux and Govaert, 1995).

A step that iterates starts from the previous covariances and stops early, since EM only needs it
to gain. With none to start from, it goes on for longer.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, diagonals, on_diagonal, ratio, symmetric, volumes
from .family import Family, MStep, Shape, shared_axes

TINY = 1e-100


def separate(scatter: Floats, divisors: Floats, _: Floats | None = None) -> Floats:
    return ratio(scatter, divisors[..., None, None])


def pooled(scatter: Floats, divisors: Floats, _: Floats | None = None) -> Floats:
    one = separate(scatter.sum(axis=-3, keepdims=True), divisors.sum(axis=-1, keepdims=True))
    return np.repeat(one, scatter.shape[-3], axis=-3)


def equal_volumes(scatter: Floats, divisors: Floats, _: Floats | None = None) -> Floats:
    sizes = volumes(scatter := _invertible(scatter))
    common = sizes.sum(axis=-1, keepdims=True) / divisors.sum(axis=-1, keepdims=True)
    return np.asarray(scatter * (common / sizes)[..., None, None])


def proportional(scatter: Floats, divisors: Floats, previous: Floats | None) -> Floats:
    """One matrix, times a size for each component."""
    scatter, divisors = _invertible(scatter), np.maximum(divisors, TINY)
    sizes = np.ones_like(divisors) if previous is None else volumes(previous)
    for _ in range(6 if previous is None else 1):
        common = (scatter / sizes[..., None, None]).sum(axis=-3, keepdims=True)
        common /= divisors.sum(axis=-1)[..., None, None, None]
        sizes = (np.linalg.inv(common) * scatter).sum(axis=(-2, -1)) / divisors / scatter.shape[-1]
        sizes = np.maximum(sizes, TINY)
    return np.asarray(sizes[..., None, None] * common)


@dataclass(frozen=True)
class Turned:
    """A diagonal family's step, taken on other axes than the columns."""

    on: Callable[[MStep, Floats, Floats, Floats | None], Floats]
    step: MStep

    def __call__(self, scatter: Floats, divisors: Floats, previous: Floats | None) -> Floats:
        return self.on(self.step, scatter, divisors, previous)


def on_own_axes(step: MStep, scatter: Floats, divisors: Floats, previous: Floats | None) -> Floats:
    """A diagonal family's `step`, with each component turned to its own scatter."""
    values, axes = np.linalg.eigh(scatter)
    return symmetric(axes @ step(on_diagonal(values), divisors, previous) @ axes.mT)


def on_shared_axes(
    step: MStep, scatter: Floats, divisors: Floats, previous: Floats | None
) -> Floats:
    """A diagonal family's `step`, on axes that are turned to suit all the components."""
    axes = shared_axes(_invertible(scatter) if previous is None else previous)[..., None, :, :]

    def along(axes: Floats) -> tuple[Floats, Floats]:
        turned = axes.mT @ scatter @ axes
        return turned, step(on_diagonal(diagonals(turned)), divisors, None)

    for _ in range(4 if previous is None else 1):
        turned, variances = along(axes)
        axes = axes @ _turn(turned, 1 / np.maximum(diagonals(variances), TINY))
    return symmetric(axes @ along(axes)[1] @ axes.mT)


def _turn(scatter: Floats, precisions: Floats) -> Floats:
    """A rotation that lowers Σ scatter's diagonal × precisions, or else the identity.

    Each pair of axes has its best angle in closed form. All turn at once, less far if need be.
    """
    own, identity = diagonals(scatter), np.eye(scatter.shape[-1])
    gaps = precisions[..., :, None] - precisions[..., None, :]
    sines = (gaps * scatter).sum(axis=-3, keepdims=True)
    cosines = (gaps * (own[..., :, None] - own[..., None, :])).sum(axis=-3, keepdims=True) / 2
    halves = np.arctan2(sines, np.abs(cosines)) / 4
    cost = (own * precisions).sum(axis=(-2, -1)) * (1 + 1e-14)
    turn, is_open = np.broadcast_to(identity, halves.shape), np.ones(cost.shape, bool)
    for pace in (1, 0.4, 0.1):
        trial = np.linalg.solve(identity - pace * halves, identity + pace * halves)
        gains = ((trial * (scatter @ trial)).sum(axis=-2) * precisions).sum(axis=(-2, -1)) <= cost
        turn = np.where((gains & is_open)[..., None, None, None], trial, turn)
        if not (is_open := is_open & ~gains).any():
            break
    return turn


def _invertible(scatter: Floats) -> Floats:
    """A component that collapses must come out thin, and not stop the others in its batch."""
    return scatter + on_diagonal(1e-13 * np.abs(diagonals(scatter)) + TINY)


FAMILIES = (
    VVV := Family("VVV", "Full, separate", separate),
    EEE := Family("EEE", "Full, shared", pooled),
    VVI := Family("VVI", "Diagonal, separate", separate),
    EEI := Family("EEI", "Diagonal, shared", pooled),
    VII := Family("VII", "Spherical, separate", separate),
    EII := Family("EII", "Spherical, shared", pooled),
    Family("VEI", "Diagonal, same shape, own size", proportional),
    Family("EVI", "Diagonal, same size, own shape", equal_volumes),
    Family("VEE", "Same shape and tilt, own size", proportional),
    Family("EVE", "Same size and tilt, own shape", Turned(on_shared_axes, equal_volumes)),
    Family("VVE", "Same tilt, own size and shape", Turned(on_shared_axes, separate)),
    Family("EEV", "Same size and shape, own tilt", Turned(on_own_axes, pooled)),
    Family("VEV", "Same shape, own size and tilt", Turned(on_own_axes, proportional)),
    Family("EVV", "Same size, own shape and tilt", equal_volumes),
)
BY_CODE = {family.code: family for family in FAMILIES}


def plain_family(shape: Shape, shared: bool) -> Family:
    """The one whose components share everything, or nothing."""
    return next(f for f in FAMILIES if f.is_plain and (f.shape, f.shared) == (shape, shared))
