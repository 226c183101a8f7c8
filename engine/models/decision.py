"""From posteriors to a predicted class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from ..messages import InputError, listed, quoted
from ..stats.arrays import Floats, Ints
from ..stats.outcomes import Outcomes


@dataclass(frozen=True)
class Decision:
    """Of two classes, the positive one is predicted when its posterior is above the threshold.

    Of more classes, the likeliest is.
    """

    threshold: float = 0.5
    positive: str | None = None  # None is the second class.

    def __post_init__(self) -> None:
        if not (isinstance(self.threshold, Real) and 0 < self.threshold < 1):
            raise InputError("A threshold lies strictly between 0 and 1.")

    def check(self, names: Sequence[str]) -> None:
        if self != Decision() and len(names) != 2:
            raise InputError(
                f"A threshold or a positive class needs two classes, not {len(names)}."
            )
        if self.positive not in (None, *names):
            raise InputError(
                f"The positive class is {quoted(self.positive or '')}, but the classes are "
                f"{listed(names)}."
            )

    def order(self, names: Sequence[str]) -> list[int]:
        """The places of the negative class and the positive one, among two `names`."""
        return [1, 0] if names[0] == self.positive else [0, 1]

    def turned(self, names: Sequence[str]) -> "Decision":
        """Between a threshold for the positive class and the same rule's for the second class."""
        is_second = self.order(names)[1] == 1
        return self if is_second else replace(self, threshold=round(1 - self.threshold, 15))

    def with_positive(self, names: Sequence[str], positive: str) -> "Decision":
        """The threshold turns round with the class, so that no prediction changes."""
        if self.order(names) == (chosen := replace(self, positive=positive)).order(names):
            return chosen
        return replace(self.turned(names), positive=positive).turned(names)

    def predict(self, names: Sequence[str], posteriors: Floats) -> Ints:
        if len(names) != 2:
            return likeliest(posteriors)
        negative, positive = self.order(names)
        return np.where(posteriors[positive] > self.threshold, positive, negative).astype(np.int16)

    def rule(self, names: Sequence[str], outcomes: Outcomes) -> Outcomes:
        """Reweighted, so that the likeliest outcome is the one that `predict` gives."""
        if len(names) != 2 or self.threshold == 0.5:
            return outcomes
        odds = np.array([self.threshold, 1 - self.threshold])[self.order(names)]
        return outcomes.weighted(odds / (outcomes.gaussians.priors @ odds[outcomes.owners]))


def likeliest(scores: Floats) -> Ints:
    """`argmax` over the classes, which NumPy is slow at along a short first axis."""
    chosen, best = np.zeros(scores.shape[1], np.int16), scores[0].copy()
    for index in range(1, len(scores)):
        np.maximum(chosen, (scores[index] > best) * np.int16(index), out=chosen)
        np.maximum(best, scores[index], out=best)
    return chosen
