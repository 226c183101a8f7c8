"""Outcomes that are chosen by more than their posteriors."""

from dataclasses import dataclass

import numpy as np

from ..cached import cached_property
from .arrays import Floats
from .outcomes import Outcomes

MOST_PAIRED = 8  # Of classes. Comparing each pair takes the cube of their number.


@dataclass(frozen=True, eq=False)
class Ruling(Outcomes):
    """The highest score goes to the class of least expected loss or, last of all, to rejection.

    The scores are continuous, so that their boundaries are found as any others are.
    """

    losses: Floats | None = None  # (true, predicted). Without them, all the classes are one.
    level: float = 0.0  # A row is rejected if its largest posterior is under this.

    def __len__(self) -> int:
        return (1 if self.losses is None else len(self.losses)) + bool(self.level)

    @cached_property
    def is_plain(self) -> bool:
        return False

    def summed(self, log_joint: Floats) -> Floats:
        own = Outcomes(self.gaussians, self.owners).summed(log_joint)
        odds = np.exp(np.maximum(own - own.max(axis=0), -80))  # Against the likeliest class.
        scores = np.zeros_like(odds[:1]) if self.losses is None else _leads(self.losses, odds)
        if not self.level:
            return np.asarray(scores)
        doubt = np.log(np.maximum(odds.sum(axis=0) - 1, 1e-30) * self.level / (1 - self.level))
        return np.vstack([scores, scores.max(axis=0) + doubt])


def _leads(losses: Floats, odds: Floats) -> Floats:
    """Each class's least lead over another, as the log of what it saves against what it adds.

    Leaving out the loss that the two share keeps the score steep where a third class is likeliest.
    """
    if (size := len(losses)) > MOST_PAIRED:
        return np.asarray(-np.log(losses.T @ odds))
    saved = np.log((losses.T - losses.T[:, None]).clip(0) @ odds + 1e-300)  # (own, other, rows)
    leads = saved - saved.swapaxes(0, 1)
    leads[np.diag_indices(size)] = np.inf
    return np.asarray(leads.min(axis=1))
