"""Rows prepared for EM, and the pass over them that gives the E-step's sums."""

from dataclasses import dataclass, replace

import numpy as np

from ..cached import cached_property
from ..stats.arrays import Flags, Floats, Ints, diagonals
from ..stats.bayes import apply_bayes
from ..stats.blocks import each_block, sum_blocks
from ..stats.families import plain_family
from ..stats.family import Shape
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.moments import Moments, weighted_products
from ..stats.quadratics import coefficients, pairs, terms

LOG_FLOOR = -150.0  # No responsibility falls below e to this power.
EMPTY = 1e-50  # A count this small is made of that floor alone.
MOST_KEPT_TERMS = 2_000_000
# Expanded squares lose a factor of (distance from the centre / width)² in precision.
MOST_CANCELLATION = 1e7


@dataclass(frozen=True, eq=False)
class WhitenedData:
    """The rows, centred and whitened as far as the covariance shape allows."""

    x: Floats
    shape: Shape
    centre: Floats
    to_unit: Floats  # Takes centred rows in the columns' own units to `x`.
    from_unit: Floats
    steps: Floats  # The smallest gap between the values of each column, in its own units.

    @staticmethod
    def of(x: Floats, whole: Moments, steps: Floats, shape: Shape) -> "WhitenedData":
        spread = plain_family(shape, shared=False).estimate(whole)
        centre, to_unit = spread.means[0], spread.whiteners[0]
        unit = np.empty_like(x, order="C")

        def whiten(rows: slice) -> None:
            unit[:, rows] = to_unit @ (x[:, rows] - centre[:, None])

        each_block(whiten, x.shape[1], 2 * len(x))
        return WhitenedData(unit, shape, centre, to_unit, spread.roots[0], steps)

    def __len__(self) -> int:
        return int(self.x.shape[1])

    def rows(self, index: Ints) -> "WhitenedData":
        return replace(self, x=self.x.take(index, axis=1))

    def inward(self, gaussians: Gaussians) -> Gaussians:
        return gaussians.mapped(self.to_unit, self.centre)

    def outward(self, gaussians: Gaussians) -> Gaussians:
        scaled = gaussians.mapped(self.from_unit)
        return replace(scaled, means=scaled.means + self.centre)

    def in_own_units(self, log_likelihood: float) -> float:
        return log_likelihood + len(self) * float(np.log(np.diag(self.to_unit)).sum())

    @cached_property
    def thinnest(self) -> Floats:
        """The covariance of rounding each column to its step. No sound component is thinner."""
        return (self.to_unit * self.steps**2 / 12) @ self.to_unit.T

    def is_thin(self, covariances: Floats) -> Flags:
        return ~is_positive_definite(covariances - self.thinnest, margin=1e-12)

    @property
    def _diagonal(self) -> bool:
        return self.shape != "full"

    @cached_property
    def _term_count(self) -> int:
        return 1 + len(self.x) + len(pairs(len(self.x), self._diagonal)[0])

    @cached_property
    def _kept_terms(self) -> Floats | None:
        small = len(self) * self._term_count <= MOST_KEPT_TERMS
        return terms(self.x, self._diagonal) if small else None

    def _terms_pay(self, batch: Gaussians) -> bool:
        """Measured break-even points. Making the terms costs more than using them."""
        reused = len(batch) > 1 or self._kept_terms is not None
        return self._term_count <= (8 if reused else 2.5) * batch.means.size / len(batch) + 64

    def expect(self, batch: Gaussians) -> tuple[Floats, Moments]:
        """The E-step for a batch of models: log-likelihoods, and moments under soft membership."""
        if not self._terms_pay(batch):
            return self._centred(batch, batch.means)
        log_likelihoods, moments = self._expanded(batch)
        reach = 1 + (batch.means**2).sum(axis=-1)
        before = reach * (batch.whiteners**2).sum(axis=(-2, -1)) > MOST_CANCELLATION
        after = diagonals(moments.scatter).min(axis=-1) * MOST_CANCELLATION < reach * moments.counts
        if (inexact := (before | after).any(axis=-1)).any():
            log_likelihoods[inexact], exact = self._centred(batch[inexact], moments.means[inexact])
            moments.counts[inexact], moments.means[inexact] = exact.counts, exact.means
            moments.scatter[inexact] = exact.scatter
        return log_likelihoods, moments

    def _expanded(self, batch: Gaussians) -> tuple[Floats, Moments]:
        """All densities in one matrix product, and all sums in another."""
        models, components, columns = batch.means.shape
        weights = np.maximum(coefficients(batch, self._diagonal), -1e300)
        weights = weights.reshape(models * components, -1)
        kept = self._kept_terms

        def sums(rows: slice) -> Floats:
            block = terms(self.x[:, rows], self._diagonal) if kept is None else kept[:, rows]
            shares = weights @ block
            evidence = apply_bayes(shares.reshape(models, components, -1), LOG_FLOOR)
            return np.append(evidence.sum(axis=-1), shares @ block.T)

        total = sum_blocks(sums, len(self), len(weights) + self._term_count)
        term_sums = total[models:].reshape(models, components, -1)
        return total[:models], Moments.from_term_sums(term_sums, columns, self._diagonal)

    def _centred(self, batch: Gaussians, origins: Floats) -> tuple[Floats, Moments]:
        """Slower, but measures every row from each component and so loses nothing."""
        models, components, columns = batch.means.shape
        flat = batch.flattened()
        heights = np.log(np.maximum(flat.priors, 1e-300)) + flat.log_peaks

        def sums(rows: slice) -> Floats:
            shares = heights[:, None] - flat.complete_distances(self.x[:, rows]) / 2
            evidence = apply_bayes(shares.reshape(models, components, -1), LOG_FLOOR)
            products = weighted_products(self.x[:, rows], shares, origins.reshape(-1, columns))
            return np.append(evidence.sum(axis=-1), products)

        total = sum_blocks(sums, len(self), 2 * flat.means.size)
        products = total[models:].reshape(models, components, columns + 1, columns + 1)
        return total[:models], Moments.from_products(products, origins)
