"""Fixed random draws, which become a sample of whatever Gaussians the user shapes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .. import progress
from ..jobs import job
from ..stats.arrays import Floats, Ints, spread_out, symmetric
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments
from ..stats.quadratics import terms

FEWEST_ROWS, MOST_ROWS = 2, 10_000_000
STRIDE = 2048


@dataclass(frozen=True, eq=False)
class Draws:
    """Each class owns a run of the rows, so moving a prior changes only the rows at its ends."""

    noise: Floats  # (columns, rows), standard normal
    running: Floats  # The sums of the noise's terms up to each multiple of STRIDE.

    def __len__(self) -> int:
        return int(self.noise.shape[1])

    def edges(self, priors: Floats) -> Ints:
        return _edges(priors, len(self))

    def sample(self, truth: Gaussians) -> tuple[Floats, Ints]:
        """The rows and their classes."""
        edges = self.edges(truth.priors)
        x = np.empty_like(self.noise)
        for index, rows in enumerate(map(slice, edges[:-1], edges[1:])):
            x[:, rows] = truth.roots[index] @ self.noise[:, rows] + truth.means[index, :, None]
        return x, np.repeat(np.arange(len(truth), dtype=np.int16), np.diff(edges))

    def moments(self, truth: Gaussians) -> Moments:
        """The sample's moments, at a cost that does not depend on its size."""
        sums = [
            self.running[edge // STRIDE] + terms(self.noise[:, edge - edge % STRIDE : edge]).sum(1)
            for edge in self.edges(truth.priors)
        ]
        return shaped(Moments.from_term_sums(np.diff(sums, axis=0), truth.dimension), truth)

    def thinned(self, most: int) -> "Draws":
        return self if len(self) <= most else _summed(self.noise[:, spread_out(len(self), most)])


@job("Drawing the sample", lambda rows, columns, _: 15 * rows * columns)
def draw(rows: int, columns: int, seed: int) -> Draws:
    random = np.random.default_rng(seed)
    noise = np.empty((columns, rows))
    for start in range(0, rows, 500_000):
        progress.report(start / rows)
        part = noise[:, start : start + 500_000]
        part[:] = random.standard_normal(part.T.shape).T
    return _summed(noise)


def _summed(noise: Floats) -> Draws:
    ends = range(0, noise.shape[1] + 1, STRIDE)
    sums = [terms(noise[:, max(end - STRIDE, 0) : end]).sum(axis=1) for end in ends]
    return Draws(np.ascontiguousarray(noise), np.cumsum(sums, axis=0))


def _edges(priors: Floats, rows: int) -> Ints:
    return np.asarray(np.rint(np.append(0, np.cumsum(priors) / priors.sum()) * rows), np.intp)


def shares_of(rows: int, priors: Floats) -> tuple[int, ...]:
    """How many of a sample's rows each Gaussian has."""
    return tuple(np.diff(_edges(priors, rows)).tolist())


def shaped(noise: Moments, truth: Gaussians) -> Moments:
    """From the moments of standard normal rows, or a batch of them, to those of the truth's."""
    means = truth.means + (truth.roots @ noise.means[..., None])[..., 0]
    scatter = symmetric(truth.roots @ noise.scatter @ truth.roots.mT)
    return Moments(noise.counts, means, scatter * (noise.counts > 1)[..., None, None])


@lru_cache(maxsize=48)
def repeated_noise(counts: tuple[int, ...], columns: int, samples: int, seed: int) -> Moments:
    """The moments of many standard normal samples, drawn without their rows (Bartlett, 1933).

    Each is a quantile of a fixed uniform draw, so it changes little when a count does, and more
    samples begin with the same ones.
    """
    from scipy.special import gammaincinv, ndtri  # noqa: PLC0415 - not needed at start-up

    rows, diagonal = np.array(counts, float), np.arange(columns)
    uniform = np.random.default_rng([seed, 1]).random((samples, len(rows), columns + 1, columns))
    normal, freedom = ndtri(uniform), rows[:, None] - 1 - diagonal
    roots = np.tril(normal[..., :-1, :], -1)
    halves = gammaincinv(np.maximum(freedom, 1) / 2, uniform[..., diagonal, diagonal])
    roots[..., diagonal, diagonal] = np.sqrt(2 * halves)
    roots *= (freedom > 0)[:, None, :]  # Too few rows give a scatter of lower rank.
    means = normal[..., -1, :] / np.sqrt(np.maximum(rows, 1))[:, None]
    return Moments(np.tile(rows, (samples, 1)), means, roots @ roots.mT)


def repeated_rows(truth: Gaussians, rows: int, samples: int, seed: int) -> tuple[Floats, Ints]:
    """(samples, columns, rows), and the Gaussian that each row is from in all of them."""
    sources = np.repeat(np.arange(len(truth)), shares_of(rows, truth.priors))
    noise = np.random.default_rng([seed, 2]).standard_normal((samples, truth.dimension, rows))
    x = np.einsum("rij,sjr->sir", truth.roots[sources], noise)
    return x + truth.means[sources].T, sources
