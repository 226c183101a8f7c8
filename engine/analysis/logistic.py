"""Logistic regression by maximum likelihood, to compare the generative classifiers with."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from .. import progress
from ..messages import InputError
from ..stats.arrays import Flags, Floats, Ints
from ..stats.gaussians import Gaussians
from ..stats.outcomes import Outcomes

MOST_WEIGHTS = 600
MOST_STEPS = 60


@dataclass(frozen=True, eq=False)
class Logistic:
    """Linear scores on standardised columns. Leading axes, if any, hold a batch of models."""

    centre: Floats  # (..., columns)
    spread: Floats  # (..., columns)
    weights: Floats  # (..., classes, 1 + columns), constant first. The first class's are zero.
    # (...). If a plane parts some classes, the likelihood has no maximum, and the weights are
    # those at which it stopped rising.
    is_separable: Flags

    def __getitem__(self, index: Any) -> "Logistic":
        return Logistic(*(part[index] for part in vars(self).values()))

    @property
    def coefficients(self) -> Floats:
        """`weights`, in the columns' own units."""
        slopes = self.weights[..., 1:] / self.spread[..., None, :]
        return np.concatenate([self.weights[..., :1] - slopes @ self.centre[..., None], slopes], -1)

    def posteriors(self, x: Floats) -> Floats:
        """(..., classes, rows), from (..., columns, rows)."""
        return np.exp(_log_posteriors(self.weights, _design(x, self.centre, self.spread)))

    def rule(self) -> Outcomes:
        """Gaussians with the posteriors of one model, as any that is linear has some."""
        constants = self.weights[:, 0]
        softened = self.weights / max(
            float(np.ptp(constants)) / 500, 1
        )  # Or a prior would round to 0.
        width = 1 / max(np.abs(slopes := softened[:, 1:]).max(), 1)
        logs = softened[:, 0] + ((width * slopes) ** 2).sum(axis=1) / 2
        priors = np.exp(logs - logs.max())
        shared = np.tile(np.diag((width * self.spread) ** 2), (len(priors), 1, 1))
        means = self.centre + self.spread * width**2 * slopes
        return Outcomes.of(Gaussians(priors / priors.sum(), means, shared))


def _design(x: Floats, centre: Floats, spread: Floats) -> Floats:
    """A row of ones over the standardised columns. A gap takes its column's mean."""
    z = np.nan_to_num((x - centre[..., None]) / spread[..., None])
    return np.concatenate([np.ones((*z.shape[:-2], 1, z.shape[-1])), z], axis=-2)


def _log_posteriors(weights: Floats, design: Floats) -> Floats:
    scores = weights @ design
    scores -= scores.max(axis=-2, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=-2, keepdims=True)))


def fit_logistic(x: Floats, y: Ints, classes: int, counts: Floats | None = None) -> Logistic:
    """Newton's method on x (..., columns, rows), and y and counts (..., rows). −1 is no label."""
    if (classes - 1) * (x.shape[-2] + 1) > MOST_WEIGHTS:
        raise InputError(f"Logistic regression would need more than {MOST_WEIGHTS} weights here.")
    used = ((y >= 0) * (1.0 if counts is None else counts))[..., None, :]
    seen, cells = used * ~np.isnan(x), np.nan_to_num(x)
    totals = np.maximum(seen.sum(axis=-1), 1e-300)
    centre = (seen * cells).sum(axis=-1) / totals
    spread = np.sqrt((seen * (cells - centre[..., None]) ** 2).sum(axis=-1) / totals)
    spread = np.where(spread > 1e-14 * np.abs(centre), spread, np.abs(centre) + 1)
    design = _design(x, centre, spread)
    hits = used * (y[..., None, :] == np.arange(classes)[:, None])
    weights = np.zeros((*centre.shape[:-1], classes, design.shape[-2]))
    logs = _log_posteriors(weights, design)
    reached = (hits * logs).sum(axis=(-2, -1))
    going, stride = np.ones(reached.shape, bool), np.zeros(reached.shape)
    for number in range(MOST_STEPS):
        progress.report(number / MOST_STEPS)
        step = _newton_step(design, hits, used, np.exp(logs)) * going[..., None, None]
        for _ in range(30):
            logs = _log_posteriors(weights + step, design)
            gain = (hits * logs).sum(axis=(-2, -1)) - reached
            if not (overshot := gain < -1e-12 * used.sum(axis=(-2, -1))).any():
                break
            step = step * np.where(overshot, 0.5, 1)[..., None, None]
        stride = np.where(going, _stride(step @ design, hits), stride)
        weights, reached = weights + step, reached + gain
        if not (going := going & (gain > 1e-9 * used.sum(axis=(-2, -1)))).any():
            break
    # Near a maximum the steps shrink. With none, the log odds go on growing for ever less gain.
    return Logistic(centre, spread, weights, stride > 0.2)


def _stride(moves: Floats, hits: Floats) -> Floats:
    """The most that any log odds moved. Those against a class with no rows always grow."""
    moves, has_rows = moves * hits.any(axis=-2, keepdims=True), hits.any(axis=-1, keepdims=True)
    highest = moves.max(axis=-2, where=has_rows, initial=-np.inf)
    return np.asarray((highest - moves.min(axis=-2, where=has_rows, initial=np.inf)).max(axis=-1))


def _newton_step(design: Floats, hits: Floats, used: Floats, posteriors: Floats) -> Floats:
    *batch, classes, _ = posteriors.shape
    width = design.shape[-2]
    gradient = ((hits - used * posteriors) @ design.mT)[..., 1:, :]
    blocks = np.empty((*batch, classes - 1, width, classes - 1, width))
    for one, other in combinations_with_replacement(range(1, classes), 2):
        variance = posteriors[..., [one], :] * ((one == other) - posteriors[..., [other], :])
        block = design * (used * variance) @ design.mT
        blocks[..., one - 1, :, other - 1, :] = blocks[..., other - 1, :, one - 1, :] = block
    size = (classes - 1) * width
    hessian = blocks.reshape(*batch, size, size)
    # A touch on the diagonal lets columns repeat each other, and does not move the maximum.
    hessian += (1e-13 * used.sum(axis=-1)[..., None] + 1e-300) * np.eye(size)
    step = np.linalg.solve(hessian, gradient.reshape(*batch, size, 1)).reshape(gradient.shape)
    return np.concatenate([np.zeros((*batch, 1, width)), step], axis=-2)
