"""Rows prepared for EM, and the pass over them that gives the E-step's sums."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..cached import cached_property
from ..data.dataset import Dataset
from ..stats.arrays import Flags, Floats, Ints, diagonals, spread_out
from ..stats.bayes import apply_bayes
from ..stats.blocks import each_block, row_blocks, sum_over
from ..stats.families import plain_family
from ..stats.family import Shape
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.incomplete import in_chunks
from ..stats.moments import Moments, term_products, weighted_products
from ..stats.quadratics import coefficients, pairs, terms
from .hidden import Completion, HiddenRows

LOG_FLOOR = -150.0  # No responsibility falls below e to this power.
EMPTY = 1e-50  # A count this small is made of that floor alone.
MOST_KEPT_TERMS = 2_000_000
# Expanded squares lose a factor of (distance from the centre / width)² in precision.
MOST_CANCELLATION = 1e7


@dataclass(frozen=True, eq=False)
class _Block:
    """Rows that one pass of the E-step takes together."""

    x: Floats
    counts: Floats | None
    known: Ints | None
    hidden: HiddenRows | None = None
    terms: Floats | None = None  # Of `x`, where they are few enough to keep.

    def part(self, rows: slice) -> "_Block":
        counts, known, kept = (
            None if values is None else values[..., rows]
            for values in (self.counts, self.known, self.terms)
        )
        return _Block(self.x[:, rows], counts, known, terms=kept)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class WhitenedData:
    """The rows, centred and whitened as far as the covariance shape and any hidden cells allow."""

    x: Floats  # (columns, rows). NaN is a gap, and a censored cell holds its limit.
    shape: Shape
    centre: Floats
    to_unit: Floats  # Takes centred rows in the columns' own units to `x`.
    from_unit: Floats
    steps: Floats  # The smallest gap between the values of each column, in its own units.
    sides: Ints | None = None  # As in `Dataset`.
    counts: Floats | None = None
    known: Ints | None = None  # The component that each row must belong to, or −1.
    settled: Moments | None = None  # Of more rows, which are complete and of known components.

    @staticmethod
    def of(data: Dataset, whole: Moments, steps: Floats, shape: Shape) -> "WhitenedData":
        """`whole` gives the centre and the scale. With hidden cells, columns must not be mixed."""
        x, mixes = data.x, bool(data.complete.all())
        spread = plain_family("diagonal" if shape == "full" and not mixes else shape, False)
        overall = spread.estimate(whole)
        centre, to_unit = overall.means[0], overall.whiteners[0]
        unit = np.empty_like(x, order="C")

        def whiten(rows: slice) -> None:
            centred = x[:, rows] - centre[:, None]
            unit[:, rows] = to_unit @ centred if mixes else np.diag(to_unit)[:, None] * centred

        each_block(whiten, x.shape[1], 2 * len(x))
        roots = overall.roots[0]
        return WhitenedData(unit, shape, centre, to_unit, roots, steps, data.sides, data.counts)

    def __len__(self) -> int:
        """The number of rows, each as often as it is counted."""
        return self._total

    @cached_property
    def _total(self) -> int:
        own = self.x.shape[1] if self.counts is None else self.counts.sum()
        return round(float(own + (0 if self.settled is None else self.settled.counts.sum())))

    def rows(self, copies: Ints) -> "WhitenedData":
        """Single rows, by their places among all the counted copies."""
        index = self.rows_of(copies)
        sides = None if self.sides is None else self.sides.take(index, axis=1)
        known = None if self.known is None else self.known[index]
        return replace(self, x=self.x.take(index, axis=1), sides=sides, counts=None, known=known)

    def rows_of(self, copies: Ints) -> Ints:
        if self.counts is None:
            return copies
        return np.searchsorted(np.cumsum(self.counts), copies, "right")

    def thinned(self, most: int) -> "WhitenedData":
        return self.rows(spread_out(len(self), most))

    @cached_property
    def filled(self) -> Floats:
        """The rows with the centre in each gap: good enough to choose starts by."""
        return np.nan_to_num(self.x) if self.has_hidden_cells else self.x

    @cached_property
    def has_hidden_cells(self) -> bool:
        return bool(np.isnan(self.x.sum()) or (self.sides is not None and self.sides.any()))

    def inward(self, gaussians: Gaussians) -> Gaussians:
        return gaussians.mapped(self.to_unit, self.centre)

    def outward(self, gaussians: Gaussians) -> Gaussians:
        scaled = gaussians.mapped(self.from_unit)
        return replace(scaled, means=scaled.means + self.centre)

    def outward_moments(self, moments: Moments) -> Moments:
        return moments.mapped(self.from_unit, shift=self.centre)

    def in_own_units(self, log_likelihood: float) -> float:
        """Only measured cells have a density, and so a unit."""
        return log_likelihood + float(self._measured @ np.log(np.diag(self.to_unit)))

    @cached_property
    def _measured(self) -> Floats:
        if not self.has_hidden_cells:
            return np.full(len(self.x), float(len(self)))
        hidden = np.isnan(self.x) | (False if self.sides is None else self.sides != 0)
        return len(self) - (hidden.sum(axis=1) if self.counts is None else hidden @ self.counts)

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

    @property
    def _keeps_terms(self) -> bool:
        return bool(self.x.shape[1] * self._term_count <= MOST_KEPT_TERMS)

    def _block(self, x: Floats, rows: Ints | slice, hidden: HiddenRows | None = None) -> _Block:
        counts = None if self.counts is None else self.counts[rows]
        known = None if self.known is None else self.known[rows]
        kept = terms(x, self._diagonal) if self._keeps_terms else None
        return _Block(x, counts, known, hidden, kept)

    @cached_property
    def _blocks(self) -> tuple[_Block, list[_Block]]:
        """All the complete rows, and blocks of the others."""
        if not self.has_hidden_cells:
            return self._block(self.x, slice(None)), []
        is_complete, others = np.ones(self.x.shape[1], bool), []
        for group in in_chunks(self.x, self.sides, np.arange(self.x.shape[1])):
            is_complete[group.rows] = False
            for chunks in group.split(min(self._term_count, 8 * len(self.x)) + 24):
                hidden, is_real = HiddenRows.of(chunks, self.x, self.sides), chunks.is_real.ravel()
                block = self._block(hidden.x, chunks.rows.ravel(), hidden)
                counts = is_real if block.counts is None else is_real * block.counts
                others.append(replace(block, counts=counts))
        rows = np.flatnonzero(is_complete)
        return self._block(self.x.take(rows, axis=1), rows), others

    def _terms_pay(self, batch: Gaussians) -> bool:
        """Measured break-even points. Making the terms costs more than using them."""
        reused = len(batch) > 1 or self._keeps_terms
        return self._term_count <= (8 if reused else 2.5) * batch.means.size / len(batch) + 64

    def expect(self, batch: Gaussians) -> tuple[Floats, Moments]:
        """The E-step for a batch of models: log-likelihoods, and moments under soft membership."""
        log_likelihoods, moments = self._expect_rows(batch)
        if (settled := self.settled) is None:
            return log_likelihoods, moments
        known = [settled.log_likelihood(batch[index]) for index in range(len(batch))]
        return log_likelihoods + known, moments + settled

    def _expect_rows(self, batch: Gaussians) -> tuple[Floats, Moments]:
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

        def score(block: _Block) -> tuple[Floats, Callable[[Floats], Floats]]:
            own = terms(block.x, self._diagonal) if block.terms is None else block.terms
            return weights @ own, lambda shares: shares @ own.T

        evidence, sums, hidden = self._sum(batch, score, len(weights) + self._term_count)
        products = term_products(sums.reshape(models, components, -1), columns, self._diagonal)
        return evidence, Moments.from_products(products if hidden is None else products + hidden)

    def _centred(self, batch: Gaussians, origins: Floats) -> tuple[Floats, Moments]:
        """Slower, but measures every row from each component and so loses nothing."""
        models, components, columns = batch.means.shape
        flat = batch.flattened()
        heights = np.log(np.maximum(flat.priors, 1e-300)) + flat.log_peaks

        def score(block: _Block) -> tuple[Floats, Callable[[Floats], Floats]]:
            return heights[:, None] - flat.complete_distances(
                block.x
            ) / 2, lambda shares: weighted_products(block.x, shares, origins.reshape(-1, columns))

        evidence, sums, hidden = self._sum(batch, score, 2 * flat.means.size)
        products = sums.reshape(models, components, columns + 1, columns + 1)
        if hidden is not None:
            shift = np.tile(np.eye(columns + 1), (models, components, 1, 1))
            shift[..., 1:, 0] = -origins
            products += shift @ hidden @ shift.mT
        return evidence, Moments.from_products(products, origins)

    def _sum(
        self,
        batch: Gaussians,
        score: Callable[[_Block], tuple[Floats, Callable[[Floats], Floats]]],
        width: int,
    ) -> tuple[Floats, Floats, Floats | None]:
        """Each model's log-likelihood, the sums on the stand-ins, and the hidden cells' products.

        `score` gives a block's log joint, (models × components, rows), and what sums it by shares.
        """
        models, components, columns = batch.means.shape
        complete, others = self._blocks
        flat = batch.flattened() if others else batch
        nothing_hidden = np.zeros(models * components * (columns + 1) ** 2 * bool(others))

        def sums(block: _Block) -> Floats:
            shares, summed = score(block)
            if completion := block.hidden and Completion(block.hidden, flat):
                completion.correct(shares)
            by_model = shares.reshape(models, components, -1)
            if block.known is not None:
                is_other = (np.arange(components)[:, None] != block.known) & (block.known >= 0)
                by_model[:, is_other] = -np.inf
            evidence = apply_bayes(by_model, LOG_FLOOR)
            if block.counts is not None:
                shares *= block.counts
                evidence *= block.counts
            hidden = completion.products(shares).ravel() if completion else nothing_hidden
            return np.concatenate([evidence.sum(axis=-1), hidden, summed(shares).ravel()])

        blocks = row_blocks(complete.x.shape[1], width)
        whole = [complete] if len(blocks) == 1 else [complete.part(rows) for rows in blocks]
        total = sum_over(sums, whole + others, is_small=self._keeps_terms and len(blocks) == 1)
        end = models + len(nothing_hidden)
        hidden = total[models:end].reshape(models, components, -1, columns + 1) if others else None
        return total[:models], total[end:], hidden
