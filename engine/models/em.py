"""The M-step, the test for collapse, and EM run to a tolerance on a batch of starts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.models.locks import LockedValues
from engine.models.whitened import WhitenedData
from engine.stats.arrays import Flags, Floats
from engine.stats.family import Family, estimate
from engine.stats.gaussians import Gaussians
from engine.stats.moments import Moments

TOLERANCE = 1e-8  # The gain in log-likelihood per row at which EM has converged.
LONGEST_LEAP = 64.0


@dataclass(frozen=True, eq=False)
class EMProblem:
    """What is being maximised. Parameters are in the whitened coordinates."""

    whitened: WhitenedData
    shared: bool
    held: LockedValues | None = None

    @property
    def family(self) -> Family:
        return Family(self.whitened.shape, self.shared)

    def maximise(self, moments: Moments) -> Gaussians:
        if self.held is None:
            return estimate(moments, self.family)
        means = self.held.centres(moments.means)
        about_means = Moments(moments.counts, means, moments.about(means))
        return self.held.impose(estimate(about_means, self.family))

    def thin(self, gaussians: Gaussians) -> Flags:
        """The components that are narrower than the data can show."""
        return self._unless_exempt(self.whitened.is_thin(gaussians.covariances))

    def starved(self, counts: Floats) -> Flags:
        """The components with too few rows to estimate."""
        fewest = len(self.whitened.x) + 1 if self.family == Family() else 1e-3
        return self._unless_exempt(counts < fewest - 1e-6)

    def _unless_exempt(self, flags: Flags) -> Flags:
        if flags.shape[-1] == 1:
            return np.zeros_like(flags)
        return flags if self.held is None else flags & ~self.held.covariances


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
    problem: EMProblem, starts: Gaussians, cycles: int, tolerance: float = TOLERANCE
) -> Runs:
    """Accelerated EM (SQUAREM): two plain steps, a leap along them, and one to settle.

    A leap is kept only if it is at least as likely as the plain steps, so no run ever falls.
    """
    count = len(starts)
    result = starts.put([], starts[[]])
    reached, collapsed, converged = np.zeros(count), np.zeros(count, bool), np.zeros(count, bool)
    active, here, reach = np.arange(count), starts, np.full(count, 4.0)
    for cycle in range(cycles):
        before, once, thin, _ = _step(problem, here)
        after, twice, thin_later, starved = _step(problem, once)
        result = result.put(active, once)
        reached[active] = after
        converged[active] = (after - before <= tolerance * len(problem.whitened)) & ~thin
        collapsed[active] = thin | thin_later | starved
        going = ~(converged[active] | thin | thin_later)
        if cycle == cycles - 1 or not going.any():
            break
        if not going.all():
            active, after, reach = active[going], after[going], reach[going]
            here, once, twice = here[going], once[going], twice[going]
        leap, length = _leap(problem, here, once, twice, reach)
        landed, settled, thin, _ = _step(problem, leap)
        kept = (landed >= after) & ~thin
        here = settled if kept.all() else twice.put(kept, settled[kept])
        reach = np.where(kept, np.where(length < reach, reach, 2 * reach), length / 2)
        reach = np.clip(reach, 2, LONGEST_LEAP)
    return Runs(result, reached, collapsed, converged)


def _step(problem: EMProblem, here: Gaussians) -> tuple[Floats, Gaussians, Flags, Flags]:
    """The likelihood here, where EM goes next, and whether that is thin or starved."""
    log_likelihoods, moments = problem.whitened.expect(here)
    there = problem.maximise(moments)
    thin, starved = np.array([problem.thin(there), problem.starved(moments.counts)]).sum(axis=2) > 0
    return log_likelihoods, there.put(thin, here[thin]) if thin.any() else there, thin, starved


def _leap(
    problem: EMProblem, here: Gaussians, once: Gaussians, twice: Gaussians, reach: Floats
) -> tuple[Gaussians, Floats]:
    """Extrapolate square roots of the weights and covariances, so that both stay valid."""
    models, components, columns = here.means.shape
    first, second, third = (
        np.concatenate(
            [np.sqrt(g.priors)[..., None], g.means, g.roots.reshape(models, components, -1)],
            axis=-1,
        )
        for g in (here, once, twice)
    )
    pace, turn = second - first, third - 2 * second + first
    squares = (pace**2).sum(axis=(1, 2)) / ((turn**2).sum(axis=(1, 2)) + 1e-300)
    length = np.clip(np.sqrt(squares), 1, reach)
    far = first + 2 * length[:, None, None] * pace + length[:, None, None] ** 2 * turn
    priors, roots = far[..., 0] ** 2, far[..., 1 + columns :].reshape(here.covariances.shape)
    leap = Gaussians(
        priors / priors.sum(axis=-1, keepdims=True), far[..., 1 : 1 + columns], roots @ roots.mT
    )
    if problem.held is not None:
        leap = problem.held.impose(leap)
    thin = problem.thin(leap).any(axis=-1)
    return (leap.put(thin, twice[thin]) if thin.any() else leap), length
