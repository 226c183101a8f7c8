"""Logistic regression by maximum likelihood, to compare the generative classifiers with."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from .. import progress
from ..messages import InputError
from ..stats.arrays import Flags, Floats, Ints
from ..stats.blocks import sum_blocks
from ..stats.gaussians import Gaussians
from ..stats.outcomes import Outcomes

MOST_WEIGHTS = 600
MOST_STEPS = 60
START_ROWS = 10_000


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
    return Logistic(centre, spread, *_maximum(design, hits, used))


def _maximum(design: Floats, hits: Floats, used: Floats) -> tuple[Floats, Flags]:
    """The weights, and whether the classes are separable."""
    weights, rows = _start(design, hits, used), used.sum(axis=(-2, -1))
    reached = _log_likelihood(weights, design, hits)
    going, last = np.ones(reached.shape, bool), np.zeros_like(weights)
    for number in range(MOST_STEPS):
        progress.report(number / MOST_STEPS)
        step = _newton_step(weights, design, hits, used) * going[..., None, None]
        for _ in range(30):
            gain = _log_likelihood(weights + step, design, hits) - reached
            if not (overshot := gain < -1e-12 * rows).any():
                break
            step = step * np.where(overshot, 0.5, 1)[..., None, None]
        last = np.where(going[..., None, None], step, last)
        weights, reached = weights + step, reached + gain
        if not (going := going & (gain > 1e-9 * rows)).any():
            break
    # Near a maximum the steps shrink. With none, the log odds go on growing for ever less gain.
    return weights, _stride(last @ design, hits) > 0.2


def _start(design: Floats, hits: Floats, used: Floats) -> Floats:
    """Of many rows, the maximum for a sample of them, which leaves only a few steps to take."""
    zero = np.zeros((*design.shape[:-2], hits.shape[-2], design.shape[-2]))
    if design.shape[-1] < 4 * START_ROWS or design.ndim > 2:
        return zero
    some = np.random.default_rng(0).choice(design.shape[-1], START_ROWS, replace=False)
    if not hits[:, some].any(axis=-1).all():
        return zero
    with progress.part(0, MOST_STEPS):
        found, is_separable = _maximum(design[:, some], hits[:, some], used[:, some])
    helps = _log_likelihood(found, design, hits) > -used.sum() * np.log(len(hits))
    return found if helps and not is_separable else zero


def _log_likelihood(weights: Floats, design: Floats, hits: Floats) -> Floats:
    def of(rows: slice) -> Floats:
        logs = _log_posteriors(weights, design[..., rows])
        return np.asarray((hits[..., rows] * logs).sum(axis=(-2, -1)))

    return sum_blocks(of, design.shape[-1], design.shape[-2] + 3 * hits.shape[-2])


def _stride(moves: Floats, hits: Floats) -> Floats:
    """The most that any log odds moved. Those against a class with no rows always grow."""
    moves, has_rows = moves * hits.any(axis=-2, keepdims=True), hits.any(axis=-1, keepdims=True)
    highest = moves.max(axis=-2, where=has_rows, initial=-np.inf)
    return np.asarray((highest - moves.min(axis=-2, where=has_rows, initial=np.inf)).max(axis=-1))


def _newton_step(weights: Floats, design: Floats, hits: Floats, used: Floats) -> Floats:
    *batch, classes, width = weights.shape
    size = (classes - 1) * width

    def derivatives(rows: slice) -> Floats:
        """The Hessian, with the gradient as one more column."""
        x, counts = design[..., rows], used[..., rows]
        shares = np.exp(_log_posteriors(weights, x))
        gradient = ((hits[..., rows] - counts * shares) @ x.mT)[..., 1:, :]
        blocks = np.empty((*batch, classes - 1, width, classes - 1, width))
        for one, other in combinations_with_replacement(range(1, classes), 2):
            variance = shares[..., [one], :] * ((one == other) - shares[..., [other], :])
            block = x * (counts * variance) @ x.mT
            blocks[..., one - 1, :, other - 1, :] = blocks[..., other - 1, :, one - 1, :] = block
        parts = blocks.reshape(*batch, size, size), gradient.reshape(*batch, size, 1)
        return np.concatenate(parts, axis=-1)

    sums = sum_blocks(derivatives, design.shape[-1], 2 * (width + classes))
    hessian, gradient = sums[..., :-1], sums[..., -1:]
    # A touch on the diagonal lets columns repeat each other, and does not move the maximum.
    hessian += (1e-13 * used.sum(axis=-1)[..., None] + 1e-300) * np.eye(size)
    step = np.linalg.solve(hessian, gradient).reshape(*batch, classes - 1, width)
    return np.concatenate([np.zeros((*batch, 1, width)), step], axis=-2)
