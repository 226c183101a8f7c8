"""The M-step, the test for collapse, and EM run to a tolerance on a batch of starts."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..stats.arrays import Flags, Floats, Ints
from ..stats.family import Family
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.moments import Moments
from .answers import MixedGaussians, MixedMoments, with_phi
from .e_step import EMPTY, Samples, noise_priors
from .locks import LockedValues
from .whitened import WhitenedData

TOLERANCE = 1e-8  # The gain in log-likelihood per row at which EM has converged.
LONGEST_LEAP = 64.0
LEAST_NOISE = 1e-3  # In rows. A sample may lack the wild ones, and from zero EM never returns.


@dataclass(frozen=True, eq=False)
class EMProblem:
    """What is being maximised. Parameters are in the whitened coordinates."""

    whitened: WhitenedData
    family: Family
    held: LockedValues | None = None
    smoothing: float = 0.0  # Added to the count of each level, as in naive Bayes.
    fewest_rows: float = 0.0  # For a sound component, if more than its family needs.
    samples: Samples | None = None  # With them, each model of a batch is fitted to its own.

    def of_models(self, index: Flags) -> "EMProblem":
        """For a part of the batch."""
        return self if self.samples is None else replace(self, samples=self.samples[index])

    def covariances(
        self, scatter: Floats, divisors: Floats, previous: Floats | None = None
    ) -> Floats:
        return self.family.maximise(scatter, divisors, previous)

    @property
    def is_plain(self) -> bool:
        return self.family.is_plain

    @property
    def sound_size(self) -> Floats | float:
        """The fewest rows of a component that is not starved."""
        return max(self.family.fewest_rows(len(self.whitened.x)), self.fewest_rows)

    def maximise(self, moments: Moments, here: Gaussians) -> Gaussians:
        """The M-step. An emptied component has nothing to go by, and stays where it is."""
        counts, means, scatter, divisors = (
            moments.counts,
            moments.means,
            moments.scatter,
            moments.counts,
        )
        if (emptied := counts < EMPTY).any():
            counts, divisors = np.where(emptied, 0, counts), np.where(emptied, EMPTY, counts)
            means = np.where(emptied[..., None], here.means, means)
            scatter = np.where(emptied[..., None, None], EMPTY * here.covariances, scatter)
        if self.held is not None:
            scatter, divisors = self.held.weighed(Moments(divisors, means, scatter))
        total = counts.sum(axis=-1, keepdims=True)
        if self.whitened.noise is not None:
            total = np.maximum(len(self.whitened), total + LEAST_NOISE)
        covariances = self.covariances(scatter, divisors, here.covariances)
        there = Gaussians(counts / total, means, covariances)
        if (answers := self.whitened.answers) and isinstance(moments, MixedMoments):
            there = with_phi(there, answers.estimate(moments.answers, self.smoothing))
        return there if self.held is None else self.held.impose(there)

    def log_prior(self, batch: Gaussians) -> Floats | float:
        if self.smoothing and self.whitened.answers and isinstance(batch, MixedGaussians):
            return self.whitened.answers.log_prior(batch.phi, self.smoothing)
        return 0.0

    def expected(self, moments: Moments, one: Gaussians) -> float:
        """The log-likelihood that the M-step maximises, up to a constant, for one model."""
        total, answers = moments.log_likelihood(one) + self.log_prior(one), self.whitened.answers
        if answers and isinstance(moments, MixedMoments) and isinstance(one, MixedGaussians):
            total += (moments.answers * answers.coefficients(one.phi)).sum()
        if self.whitened.noise is not None:
            total += (len(self.whitened) - moments.counts.sum()) * np.log(noise_priors(one))
        return float(total)

    def thin(self, gaussians: Gaussians) -> Flags:
        """The components that are narrower than the data can show."""
        if gaussians.priors.shape[-1] == 1 and self.whitened.noise is None:
            # Alone, it is as wide as the data. Only gaps can let it shrink without end.
            return ~is_positive_definite(gaussians.covariances, margin=1e-12)
        return self._unless_locked(self.whitened.is_thin(gaussians.covariances))

    def starved(self, counts: Floats) -> Flags:
        """The components with too few rows to estimate."""
        return self._unless_locked(counts < (self.sound_size - 1e-6 if counts.shape[-1] > 1 else 0))

    def _unless_locked(self, flags: Flags) -> Flags:
        return flags if self.held is None else flags & ~self.held.covariances


class EMStep(NamedTuple):
    """One iteration of EM on a batch of models."""

    log_likelihoods: Floats  # (models,), before the step.
    moments: Moments  # Under the E-step's responsibilities.
    there: Gaussians  # After the M-step; a model that would collapse stays where it was.
    thin: Flags  # (models, components): those that would collapse.
    is_thin: Flags  # (models,)


def em_step(problem: EMProblem, here: Gaussians) -> EMStep:
    """The search accelerates this step, and the timeline records it."""
    log_likelihoods, moments = problem.whitened.expect(here, problem.samples)
    there = problem.maximise(moments, here)
    is_thin = np.asarray((thin := problem.thin(there)).any(axis=-1))
    there = there.put(is_thin, here[is_thin]) if is_thin.any() else there
    return EMStep(log_likelihoods + problem.log_prior(here), moments, there, thin, is_thin)


@dataclass(frozen=True, eq=False)
class Runs:
    """A batch of EM runs. A collapsed one stands at its last parameters that were not thin."""

    gaussians: Gaussians
    log_likelihoods: Floats
    collapsed: Flags
    converged: Flags

    def __len__(self) -> int:
        return len(self.collapsed)

    def __getitem__(self, index: Any) -> "Runs":
        return Runs(
            self.gaussians[index],
            self.log_likelihoods[index],
            self.collapsed[index],
            self.converged[index],
        )

    def __add__(self, other: "Runs") -> "Runs":
        return Runs(
            Gaussians.joined([self.gaussians, other.gaussians]),
            np.append(self.log_likelihoods, other.log_likelihoods),
            np.append(self.collapsed, other.collapsed),
            np.append(self.converged, other.converged),
        )

    def ranked(self) -> "Runs":
        """Best first. Any sound run beats a collapsed one."""
        return self[np.lexsort((-self.log_likelihoods, self.collapsed))]


def run_em(
    problem: EMProblem, starts: Gaussians, cycles: int | Ints, tolerance: float = TOLERANCE
) -> Runs:
    """Accelerated EM (SQUAREM): two plain steps, a leap along them, and one to settle.

    A leap is kept only if it is at least as likely as the plain steps, so no run ever falls.
    The most `cycles` are given for all the starts, or for each.
    """
    count = len(starts)
    result = starts.put([], starts[[]])
    reached, collapsed, converged = np.zeros(count), np.zeros(count, bool), np.zeros(count, bool)
    active, here, reach = np.arange(count), starts, np.full(count, 4.0)
    last = np.full(count, cycles) - 1
    for cycle in range(np.max(cycles)):
        first = em_step(problem, here)
        second = em_step(problem, once := first.there)
        before, after, twice = first.log_likelihoods, second.log_likelihoods, second.there
        thin, thin_later = first.is_thin, second.is_thin
        result = result.put(active, once)
        reached[active] = after
        converged[active] = (after - before <= tolerance * len(problem.whitened)) & ~thin
        collapsed[active] = thin | thin_later | problem.starved(second.moments.counts).any(axis=-1)
        going = ~(converged[active] | thin | thin_later) & (cycle < last[active])
        if not going.any():
            break
        if not going.all():
            active, after, reach = active[going], after[going], reach[going]
            here, once, twice = here[going], once[going], twice[going]
            problem = problem.of_models(going)
        leap, length = _leap(problem, here, once, twice, reach)
        landing = em_step(problem, leap)
        settled, kept = landing.there, (landing.log_likelihoods >= after) & ~landing.is_thin
        here = settled if kept.all() else twice.put(kept, settled[kept])
        reach = np.where(kept, np.where(length < reach, reach, 2 * reach), length / 2)
        reach = np.clip(reach, 2, LONGEST_LEAP)
    return Runs(result, reached, collapsed, converged)


def _leap(
    problem: EMProblem, here: Gaussians, once: Gaussians, twice: Gaussians, reach: Floats
) -> tuple[Gaussians, Floats]:
    """Extrapolate square roots of the weights and covariances, so that both stay valid."""
    models, components, columns = here.means.shape

    def laid_out(batch: Gaussians) -> Floats:
        roots = batch.roots.reshape(models, components, columns**2)
        chances = map(np.sqrt, batch.parts[3:])
        return np.concatenate([np.sqrt(batch.priors)[..., None], batch.means, roots, *chances], -1)

    first, second, third = map(laid_out, (here, once, twice))
    pace, turn = second - first, third - 2 * second + first
    squares = (pace**2).sum(axis=(1, 2)) / ((turn**2).sum(axis=(1, 2)) + 1e-300)
    length = np.clip(np.sqrt(squares), 1, reach)
    far = first + 2 * length[:, None, None] * pace + length[:, None, None] ** 2 * turn
    priors, end = far[..., 0] ** 2, 1 + columns + columns**2
    priors *= (twice.priors.sum(axis=-1) / priors.sum(axis=-1))[:, None]  # Noise takes no leap.
    roots = far[..., 1 + columns : end].reshape(here.covariances.shape)
    leap = Gaussians(priors, far[..., 1 : 1 + columns], roots @ roots.mT)
    if problem.whitened.answers:
        leap = with_phi(leap, problem.whitened.answers.normalised(far[..., end:] ** 2))
    if not problem.is_plain:  # It has left the family, and could be too likely to beat.
        weights = np.maximum(priors, EMPTY)
        scatter = weights[..., None, None] * leap.covariances
        if problem.held is not None:
            scatter, weights = problem.held.weighed(
                Moments(weights, problem.held.centres(leap.means), scatter)
            )
        leap = replace(leap, covariances=problem.covariances(scatter, weights, twice.covariances))
    if problem.held is not None:
        leap = problem.held.impose(leap)
    thin = problem.thin(leap).any(axis=-1)
    return (leap.put(thin, twice[thin]) if thin.any() else leap), length
