"""Parameters of a mixture that the user holds still while EM moves the rest."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..messages import InputError
from ..stats.arrays import Flags, Floats, ratio
from ..stats.gaussians import Gaussians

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

    def impose(self, free: Gaussians) -> Gaussians:
        """Put the locked values in. The other weights share what is left in proportion."""
        shares = np.where(self.priors, 0, free.priors)
        left = max(1 - float(self.values.priors.sum()), 0)
        return Gaussians(
            self.values.priors + left * ratio(shares, shares.sum(axis=-1, keepdims=True)),
            self.centres(free.means),
            np.where(self.covariances[:, None, None], self.values.covariances, free.covariances),
        )
