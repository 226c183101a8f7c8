"""The outcomes that compete for a row: classes that are sums of Gaussians, and any noise."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..cached import cached_property
from .arrays import Floats, Ints
from .bayes import to_posteriors
from .gaussians import Gaussians

NEVER = -1e30  # In place of the log of zero, where scores are subtracted.


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The classes in order, and then any noise."""

    gaussians: Gaussians
    owners: Ints  # The class of each Gaussian.
    noise: float | None = None  # Its log(prior × density), which is the same everywhere.

    @staticmethod
    def of(gaussians: Gaussians) -> "Outcomes":
        """A class for each Gaussian."""
        return Outcomes(gaussians, np.arange(len(gaussians)))

    @cached_property
    def members(self) -> list[Ints]:
        return [np.flatnonzero(self.owners == index) for index in range(self.owners.max() + 1)]

    def __len__(self) -> int:
        return len(self.members) + (self.noise is not None)

    @cached_property
    def is_plain(self) -> bool:
        """Whether each outcome is one Gaussian, so that its boundaries have equations."""
        return self.noise is None and self.owners.tolist() == list(range(len(self.owners)))

    def mapped(self, matrix: Floats, origin: Floats) -> Self:
        noise = None if self.noise is None else self.noise - float(np.linalg.slogdet(matrix)[1])
        return replace(self, gaussians=self.gaussians.mapped(matrix, origin), noise=noise)

    def weighted(self, factors: Floats) -> Self:
        """With each outcome's prior multiplied by its factor."""
        gaussians = replace(self.gaussians, priors=self.gaussians.priors * factors[self.owners])
        noise = None if self.noise is None else self.noise + float(np.log(factors[-1]))
        return replace(self, gaussians=gaussians, noise=noise)

    def summed(self, log_joint: Floats) -> Floats:
        """From the log(prior × density) of each Gaussian to that of each outcome."""
        scores = np.empty((len(self), log_joint.shape[1]), log_joint.dtype)
        for index, members in enumerate(self.members):
            own = np.maximum(log_joint[members], NEVER)
            scores[index] = best = own.max(axis=0)
            if len(own) > 1:  # The floor avoids subnormal numbers, which are slow.
                scores[index] += np.log(np.exp(np.maximum(own - best, -50)).sum(axis=0))
        if self.noise is not None:
            scores[-1] = max(self.noise, NEVER)
        return scores

    def scores(self, x: Floats) -> Floats:
        """(outcomes, rows): log(prior × density), up to a constant per row."""
        if self.is_plain:
            return self.gaussians.scores(x)
        return self.summed(self.gaussians.log_joint(x))

    def posteriors(self, x: Floats) -> Floats:
        return to_posteriors(self.scores(x))
