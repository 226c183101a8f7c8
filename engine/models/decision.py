"""From posteriors to a predicted class."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from ..messages import InputError, listed, quoted
from ..stats.arrays import Floats, Ints
from ..stats.outcomes import Outcomes
from ..stats.ruling import Ruling

Loss = tuple[str, str, float]  # The true class, the predicted one, and what that mistake costs.
LEAST_LOSS, MOST_LOSS = 1e-6, 1e6


@dataclass(frozen=True)
class Decision:
    """The class of least expected loss is predicted, unless the row is rejected.

    Of two classes, that is the positive one when its posterior is above a threshold, which the
    losses give unless it is set by hand. Only a classifier has losses or rejects rows.
    """

    threshold: float = 0.5  # As set by hand. `cut` gives the one in force.
    positive: str | None = None  # None is the second class.
    losses: tuple[Loss, ...] = ()  # Any other mistake costs 1, and a right answer nothing.
    reject: float = 0.0  # A row is rejected if its largest posterior is under this.
    is_held: bool = False  # Whether even a threshold of 0.5 stands against the losses.

    def __post_init__(self) -> None:
        if not (isinstance(self.threshold, Real) and 0 < self.threshold < 1):
            raise InputError("A threshold lies strictly between 0 and 1.")
        if not (isinstance(self.reject, Real) and 0 <= self.reject < 1):
            raise InputError("A reject level is below 1, such as 0.8. With 0, no row is rejected.")
        for true, predicted, loss in self.losses:
            if true == predicted:
                raise InputError(f"Taking {quoted(true)} for itself is no mistake, so has no loss.")
            if not (isinstance(loss, Real) and LEAST_LOSS <= loss <= MOST_LOSS):
                raise InputError("A mistake's loss lies between 0.000001 and 1,000,000.")

    def check(self, names: Sequence[str], classifies: bool = True) -> None:
        if (self.threshold != 0.5 or self.positive is not None) and len(names) != 2:
            raise InputError(
                f"A threshold or a positive class needs two classes, not {len(names)}."
            )
        if self.positive not in (None, *names):
            raise InputError(
                f"The positive class is {quoted(self.positive or '')}, but the classes are "
                f"{listed(names)}."
            )
        if (self.losses or self.reject) and not classifies:
            raise InputError("Losses and rejection need a classifier: lda, qda, nb or mda.")
        if unknown := {name for loss in self.losses for name in loss[:2]} - set(names):
            raise InputError(
                f"A loss names {listed(sorted(unknown))}, but the classes are {listed(names)}."
            )

    def matrix(self, names: Sequence[str]) -> Floats:
        """(true, predicted): the losses."""
        matrix = 1 - np.eye(len(names))
        for true, predicted, loss in self.among(names).losses:
            matrix[names.index(true), names.index(predicted)] = loss
        return matrix

    def among(self, names: Collection[str]) -> "Decision":
        """Without the losses of any other classes."""
        kept = tuple(loss for loss in self.losses if loss[0] in names and loss[1] in names)
        return self if kept == self.losses else replace(self, losses=kept)

    def renamed(self, names: Sequence[str], old: str, new: str) -> "Decision":
        """The positive class stays so, wherever its new name sorts."""
        now = {name: name for name in names} | {old: new}
        losses = tuple(
            (now[true], now[said], loss) for true, said, loss in self.among(names).losses
        )
        positive = now[names[self.order(names)[1]]] if len(names) == 2 else self.positive
        return replace(self, positive=positive, losses=losses)

    def with_loss(self, true: str, predicted: str, loss: float) -> "Decision":
        others = [one for one in self.losses if one[:2] != (true, predicted)]
        losses = sorted(others + [(true, predicted, loss)] * (loss != 1))
        return replace(self.following_losses(), losses=tuple(losses))

    def with_threshold(self, threshold: float) -> "Decision":
        return replace(self, threshold=threshold, is_held=bool(self.losses))

    def following_losses(self) -> "Decision":
        return replace(self, threshold=0.5, is_held=False)

    @property
    def ideal(self) -> "Decision":
        """The losses alone, which one who knew the true classes would follow."""
        return Decision(positive=self.positive, losses=self.losses)

    @property
    def for_truth(self) -> "Decision":
        """The losses and any rejection, without a threshold that was set for a fit."""
        return Decision(losses=self.losses, reject=self.reject)

    def cut(self, names: Sequence[str]) -> float:
        """The threshold in force. It is 0.5 unless there are two classes."""
        if len(names) != 2:
            return 0.5
        if self.is_held or self.threshold != 0.5 or not self.losses:
            return self.threshold
        (negative, positive), losses = self.order(names), self.matrix(names)
        return float(losses[negative, positive] / losses.sum())

    def overrides_losses(self, names: Sequence[str]) -> bool:
        is_apart = abs(self.cut(names) - self.ideal.cut(names)) > 1e-14
        return is_apart and bool(self.among(names).losses)

    def weighs(self, names: Sequence[str]) -> bool:
        """Whether losses decide, with no threshold to stand for them."""
        return len(names) > 2 and bool(self.among(names).losses)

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
        """Places in `verdicts(names)`."""
        if len(names) == 2:
            negative, positive = self.order(names)
            is_above = posteriors[positive] > self.cut(names)
            chosen: Ints = np.where(is_above, positive, negative).astype(np.int16)
        elif self.weighs(names):
            chosen = likeliest(-self.matrix(names).T @ posteriors)
        else:
            chosen = likeliest(posteriors)
        if self.reject:
            chosen[posteriors.max(axis=0) < self.reject] = len(names)
        return chosen

    def _weights(self, names: Sequence[str]) -> Floats:
        """The losses that the rule acts on. A threshold stands for a pair of them."""
        if len(names) != 2:
            return self.matrix(names)
        odds = np.array([self.cut(names), 1 - self.cut(names)])[self.order(names)]
        return np.asarray(odds[:, None] * (1 - np.eye(2)))

    def odds(self, names: Sequence[str]) -> Floats | None:
        """Factors for the priors that make the predicted class the likeliest, if any would."""
        losses = self._weights(names)
        odds: Floats = losses.max(axis=1)
        return odds if (losses + np.diag(odds) == odds[:, None]).all() else None

    def rule(self, names: Sequence[str], outcomes: Outcomes) -> Outcomes:
        """Reweighted, so that the likeliest outcome is what `predict` gives if it rejects none."""
        if self.cut(names) == 0.5 and not self.weighs(names):
            return outcomes
        if (odds := self.odds(names)) is None:
            return Ruling(outcomes.gaussians, outcomes.owners, losses=self._weights(names))
        return outcomes.weighted(odds / (outcomes.gaussians.priors @ odds[outcomes.owners]))

    def whole_rule(self, names: Sequence[str], outcomes: Outcomes) -> Outcomes:
        """As `rule`, with rejection as one more outcome."""
        if not self.reject or len(names) < 2:
            return self.rule(names, outcomes)
        return Ruling(outcomes.gaussians, outcomes.owners, None, self._weights(names), self.reject)

    def rejection(self, outcomes: Outcomes) -> Outcomes:
        """Two outcomes: a row is given a class, or is rejected."""
        return Ruling(outcomes.gaussians, outcomes.owners, level=self.reject)

    def in_words(self, names: Sequence[str], most: int = 6) -> str:
        """The whole rule, naming at most this many losses."""
        losses = self.among(names).losses
        sentences = ["Each row is assigned to the class with the highest posterior probability."]
        if len(names) == 2:
            sentences = [
                f"The positive class, {quoted(names[self.order(names)[1]])}, is predicted when its "
                f"posterior probability is above {self.cut(names):g}."
            ]
        elif losses:
            sentences = ["Each row is assigned to the class of least expected loss."]
        if losses:
            costs = [f"{quoted(a)} for {quoted(b)} costs {loss:g}" for a, b, loss in losses[:most]]
            costs += [f"{len(losses) - most} more have losses of their own"] * (len(losses) > most)
            costs += ["any other mistake costs 1"] * (len(losses) < len(names) * (len(names) - 1))
            sentences.append(f"Taking {'; '.join(costs)}.")
        if self.overrides_losses(names):
            sentences.append(
                "The threshold was set by hand, so the losses only score it: they call for "
                f"{self.ideal.cut(names):g}."
            )
        elif losses and len(names) == 2:
            sentences.append("The losses set the threshold, to give the least expected loss.")
        if self.reject:
            sentences.append(
                f"A row whose largest posterior is under {self.reject:g} is rejected, and gets no "
                "class."
            )
        return " ".join(sentences)


def verdicts(names: Sequence[str]) -> tuple[str, ...]:
    """The classes, and then the word for a rejected row, which is none of theirs."""
    word, taken = "Rejected", {name.casefold() for name in names}
    while word.casefold() in taken:
        word += " (no class)"
    return *names, word


def likeliest(scores: Floats) -> Ints:
    """`argmax` over the classes, which NumPy is slow at along a short first axis."""
    chosen, best = np.zeros(scores.shape[1], np.int16), scores[0].copy()
    for index in range(1, len(scores)):
        np.maximum(chosen, (scores[index] > best) * np.int16(index), out=chosen)
        np.maximum(best, scores[index], out=best)
    return chosen
