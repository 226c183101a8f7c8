"""Parameters of a mixture that the user holds still while EM moves the rest."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..messages import InputError
from ..stats.arrays import Flags, Floats, ratio
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments

OVERWHELMING = 1e10
Parameter = Literal["priors", "means", "covariances"]


@dataclass(frozen=True)
class Lock:
    """One parameter of one component, held at a value."""

    component: int
    part: Parameter
    values: tuple[float, ...]  # Flattened.

    @staticmethod
    def on(gaussians: Gaussians, component: int, part: Parameter) -> "Lock":
        return Lock(component, part, tuple(np.ravel(getattr(gaussians, part)[component]).tolist()))


@dataclass(frozen=True, eq=False)
class LockedValues:
    """Locks as arrays: the values, and for each component which of them count."""

    values: Gaussians
    priors: Flags
    means: Flags
    covariances: Flags

    @staticmethod
    def of(
        locks: tuple[Lock, ...], count: int, columns: int, shared: bool
    ) -> "LockedValues | None":
        if not locks:
            return None
        identities = np.tile(np.eye(columns), (count, 1, 1))
        values = Gaussians(np.zeros(count), np.zeros((count, columns)), identities)
        held = LockedValues(values, *np.zeros((3, count), bool))
        for lock in locks:
            target = getattr(values, lock.part)
            if len(lock.values) != target[0].size:
                raise InputError("The locks are for other columns. Choose the components again.")
            which = slice(None) if shared and lock.part == "covariances" else lock.component
            target[which] = np.reshape(lock.values, target.shape[1:])
            getattr(held, lock.part)[which] = True
        return held

    def mapped(self, matrix: Floats, origin: Floats) -> "LockedValues":
        return replace(self, values=self.values.mapped(matrix, origin))

    def centres(self, means: Floats) -> Floats:
        return np.where(self.means[:, None], self.values.means, means)

    def weighed(self, moments: Moments) -> tuple[Floats, Floats]:
        """Scatter and divisors for an M-step. A locked covariance outweighs all the rows, so that
        whatever the others share with it stays too."""
        weight = OVERWHELMING * moments.counts.sum(axis=-1, keepdims=True)
        locked = weight[..., None, None] * self.values.covariances
        scatter = moments.about(self.centres(moments.means))
        return (
            np.where(self.covariances[:, None, None], locked, scatter),
            np.where(self.covariances, weight, moments.counts),
        )

    def impose(self, free: Gaussians) -> Gaussians:
        """Put the locked values in. The other weights, and noise, share what is left."""
        shares = np.where(self.priors, 0, free.priors)
        left = max(1 - float(self.values.priors.sum()), 0)
        noise = np.round(1 - free.priors.sum(axis=-1, keepdims=True), 13).clip(0)
        return replace(
            free,
            priors=self.values.priors + left * ratio(shares, shares.sum(-1, keepdims=True) + noise),
            means=self.centres(free.means),
            covariances=np.where(
                self.covariances[:, None, None], self.values.covariances, free.covariances
            ),
        )
