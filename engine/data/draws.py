"""Fixed random draws, which become a sample of whatever Gaussians the user shapes."""

from dataclasses import dataclass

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
        return np.asarray(
            np.rint(np.append(0, np.cumsum(priors) / priors.sum()) * len(self)).astype(np.intp)
        )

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
        noise = Moments.from_term_sums(np.diff(sums, axis=0), truth.dimension)
        means = truth.means + (truth.roots @ noise.means[:, :, None])[:, :, 0]
        scatter = symmetric(truth.roots @ noise.scatter @ truth.roots.mT)
        return Moments(noise.counts, means, scatter * (noise.counts > 1)[:, None, None])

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
