"""A mixture fitted again to resamples of its rows, for percentile intervals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .. import progress
from ..jobs import job
from ..messages import InputError
from ..stats.arrays import Floats
from ..stats.gaussians import Gaussians
from .answers import RAREST, MixedGaussians
from .em import run_em
from .mixture import MixtureFit
from .model import Model
from .resampling import SAMPLES, require_time, resampled, step_seconds

TAIL = 0.025
MOST_CYCLES, USUAL_STEPS = 300, 40
TOLERANCE = 1e-4  # In log-likelihood, of which one standard error is worth a half.


@dataclass(frozen=True, eq=False)
class Refits:
    """The sound ones, in the columns' own units and with their components in the fit's order."""

    model: Model  # The fit.
    gaussians: Gaussians  # A batch.
    chances: tuple[Floats, ...]  # For each discrete column: (refits, components, levels).
    collapsed: int  # How many more there were.

    def __len__(self) -> int:
        return len(self.gaussians)

    @property
    def outcome_priors(self) -> Floats:
        """(refits, outcomes)."""
        priors = self.model.by_class(self.gaussians.priors.T).T
        left = (1 - priors.sum(axis=1, keepdims=True)).clip(0)
        return np.hstack([priors, left]) if self.model.noise else priors

    def models(self) -> Iterator[Model]:
        fit = self.model
        for index, priors in enumerate(self.outcome_priors):
            progress.report(index / len(self))
            pairs = zip(fit.discrete, self.chances, strict=True)
            yield replace(
                fit,
                gaussians=self.gaussians[index],
                discrete=tuple(replace(column, phi=phi[index]) for column, phi in pairs),
                noise=fit.noise and replace(fit.noise, prior=float(priors[-1])),
            )


def interval(values: Floats) -> Floats:
    """The two ends, along the first axis. Of 999 values they are the 25th from either end."""
    return np.asarray(np.quantile(values, [TAIL, 1 - TAIL], axis=0, method="weibull"))


@job("Resampling")
def refit(fit: MixtureFit, seed: int, samples: int = SAMPLES) -> Refits:
    """Each starts from the fit, and keeps its count, its family and its locks."""
    if fit.collapsed:
        raise InputError("A fit that has collapsed has no intervals.")
    problem, whitened = replace(fit.problem, fewest_rows=0), fit.problem.whitened
    seconds = samples * USUAL_STEPS * step_seconds(whitened, whitened.x.shape[1], fit.count)
    require_time(seconds, "The intervals")
    own, sound = fit.data.inward(fit.model), []
    for batch, size in resampled(problem, fit.count, samples, np.random.default_rng(seed)):
        runs = run_em(batch, own[None][np.zeros(size, int)], MOST_CYCLES, TOLERANCE / fit.rows)
        sound.append(runs.gaussians[~runs.collapsed])
    inner = Gaussians.joined(sound)
    if len(inner) < samples / 2:
        raise InputError(
            f"A component collapsed in {samples - len(inner):,} of {samples:,} resamples, so "
            "intervals would mislead. Try fewer components or a simpler covariance."
        )
    inner = inner if problem.held else matched(inner, own)
    chances: tuple[Floats, ...] = ()
    if whitened.answers and isinstance(inner, MixedGaussians):
        chances = tuple(column.phi for column in whitened.answers.probabilities(inner.phi))
    outer = Gaussians(*whitened.outward(inner).parts[:3])
    return Refits(fit.model, outer, chances, samples - len(inner))


def matched(batch: Gaussians, fit: Gaussians) -> Gaussians:
    """Each model's components in the order that best explains the rows of `fit`'s components."""
    gaps = batch.whiteners @ (fit.means.T - batch.means[..., None])
    spreads = np.einsum("mkab,jab->mkj", batch.precisions, fit.covariances)
    heights = np.log(np.maximum(batch.priors, RAREST)) + batch.log_peaks
    scores = heights[..., None] - ((gaps**2).sum(axis=-2) + spreads) / 2
    if isinstance(batch, MixedGaussians) and isinstance(fit, MixedGaussians):
        scores += np.log(np.maximum(batch.phi, 1e-6)) @ fit.phi.T
    orders = scores.argmax(axis=1)
    for index in np.flatnonzero((orders != np.arange(len(fit))).any(axis=1)):
        from scipy.optimize import linear_sum_assignment  # noqa: PLC0415 - slow to import

        orders[index] = linear_sum_assignment((scores[index] * fit.priors).T, maximize=True)[1]
    return batch[np.arange(len(batch))[:, None], orders]
