"""The pass over the rows that gives the E-step's sums, for a batch of models at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..cached import cached_property
from ..stats.arrays import Floats, Ints, diagonals
from ..stats.bayes import apply_bayes
from ..stats.blocks import row_blocks, sum_over
from ..stats.family import Shape
from ..stats.gaussians import Gaussians
from ..stats.incomplete import in_chunks
from ..stats.moments import Moments, term_products, weighted_products
from ..stats.quadratics import coefficients, pairs, terms
from .answers import Indicators, MixedGaussians, MixedMoments
from .hidden import Completion, HiddenRows

LOG_FLOOR = -150.0  # No responsibility falls below e to this power.
EMPTY = 1e-50  # A count this small is made of that floor alone.
MOST_KEPT_TERMS = 2_000_000
# Expanded squares lose a factor of (distance from the centre / width)² in precision.
MOST_CANCELLATION = 1e7


@dataclass(frozen=True, eq=False)
class _Block:
    """Rows that one pass of the E-step takes together. See `Samples` for a leading axis."""

    rows: Ints | slice  # Their places among all the rows.
    x: Floats
    counts: Floats | None
    known: Ints | None
    noise: Floats | None
    indicators: Any  # (rows, indicators), or None.
    hidden: HiddenRows | None = None
    terms: Floats | None = None  # Of `x`, where they are few enough to keep.

    def part(self, rows: slice) -> "_Block":
        def taken(values: Any) -> Any:
            return None if values is None else values[..., rows]

        indicators = None if self.indicators is None else self.indicators[..., rows, :]
        x, counts, known, noise = map(taken, (self.x, self.counts, self.known, self.noise))
        return _Block(rows, x, counts, known, noise, indicators, terms=taken(self.terms))


@dataclass(frozen=True, eq=False)
class Samples:
    """A sample for each model of a batch: its own counts of the rows, or its own complete rows."""

    counts: Floats | None = None  # (models, rows)
    x: Floats | None = None  # (models, columns, rows)
    terms: Floats | None = None  # (models, terms, rows), of `x`.
    indicators: Floats | None = None  # (models, rows, indicators)

    def __getitem__(self, index: Any) -> "Samples":
        return Samples(*[None if part is None else part[index] for part in vars(self).values()])

    def in_place_of(self, block: _Block) -> _Block:
        if self.x is not None:
            return replace(block, x=self.x, terms=self.terms, indicators=self.indicators)
        assert self.counts is not None
        own = self.counts[:, block.rows]  # A block's filling counts 0, and goes on doing so.
        return replace(block, counts=own if block.counts is None else own * (block.counts > 0))


Score = Callable[[_Block], tuple[Floats, Callable[[Floats], Floats]]]


@dataclass(frozen=True, eq=False, kw_only=True)
class EMRows:
    """Rows, with all that the E-step needs to know about each."""

    x: Floats  # (columns, rows). NaN is a gap, and a censored cell holds its limit.
    shape: Shape  # Of the covariances. Unless it is full, only variances are summed.
    sides: Ints | None = None  # As in `Dataset`.
    counts: Floats | None = None
    known: Ints | None = None  # The component that each row must belong to, or −1.
    answers: Indicators | None = None
    # Each row's log density under noise, whose prior is what the components' priors leave over.
    noise: Floats | None = None
    settled: Moments | None = None  # Of more rows, which are complete and of known components.

    @cached_property
    def has_hidden_cells(self) -> bool:
        return bool(np.isnan(self.x.sum()) or (self.sides is not None and self.sides.any()))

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
        noise = None if self.noise is None else self.noise[rows]
        indicators = self.answers and self.answers.matrix[rows]
        return _Block(rows, x, counts, known, noise, indicators, hidden, kept)

    def samples_of(self, x: Floats, indicators: Floats | None) -> Samples:
        """From other cells for these rows, (models, columns, rows)."""
        models, columns, rows = x.shape
        own = terms(x.swapaxes(0, 1).reshape(columns, models * rows), self._diagonal)
        return Samples(None, x, own.reshape(-1, models, rows).swapaxes(0, 1), indicators)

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

    def expect(self, batch: Gaussians, samples: Samples | None = None) -> tuple[Floats, Moments]:
        """The E-step for a batch of models: log-likelihoods, and moments under soft membership."""
        log_likelihoods, moments = self._expect_rows(batch, samples)
        if (settled := self.settled) is None:
            return log_likelihoods, moments
        known = [settled.log_likelihood(batch[index]) for index in range(len(batch))]
        return log_likelihoods + known, moments + settled

    def _expect_rows(self, batch: Gaussians, samples: Samples | None) -> tuple[Floats, Moments]:
        if not self._terms_pay(batch):
            return self._centred(batch, batch.means, samples)
        log_likelihoods, moments = self._expanded(batch, samples)
        reach = 1 + (batch.means**2).sum(axis=-1)
        before = reach * (batch.whiteners**2).sum(axis=(-2, -1)) > MOST_CANCELLATION
        after = (
            diagonals(moments.scatter).min(axis=-1, initial=np.inf) * MOST_CANCELLATION
            < reach * moments.counts
        )
        if (inexact := (before | after).any(axis=-1)).any():
            origins, own = moments.means[inexact], samples and samples[inexact]
            log_likelihoods[inexact], exact = self._centred(batch[inexact], origins, own)
            moments.counts[inexact], moments.means[inexact] = exact.counts, exact.means
            moments.scatter[inexact] = exact.scatter
        return log_likelihoods, moments

    def _expanded(self, batch: Gaussians, samples: Samples | None) -> tuple[Floats, Moments]:
        """All densities in one matrix product, and all sums in another."""
        models, components, columns = batch.means.shape
        weights = np.maximum(coefficients(batch, self._diagonal), -1e300)
        weights = weights.reshape(models * components, -1)

        def score(block: _Block) -> tuple[Floats, Callable[[Floats], Floats]]:
            own = terms(block.x, self._diagonal) if block.terms is None else block.terms
            return _times(weights, own), lambda shares: _times(shares, own, turned=True)

        width = len(weights) + self._term_count
        evidence, sums, hidden, answers = self._sum(batch, score, width, samples)
        products = term_products(sums.reshape(models, components, -1), columns, self._diagonal)
        moments = Moments.from_products(products if hidden is None else products + hidden)
        return evidence, _with_answers(moments, answers)

    def _centred(
        self, batch: Gaussians, origins: Floats, samples: Samples | None
    ) -> tuple[Floats, Moments]:
        """Slower, but measures every row from each component and so loses nothing."""
        models, components, columns = batch.means.shape
        flat = batch.flattened()
        heights = np.log(np.maximum(flat.priors, 1e-300)) + flat.log_peaks

        def score(block: _Block) -> tuple[Floats, Callable[[Floats], Floats]]:
            x = block.x if block.x.ndim == 2 else block.x.repeat(components, axis=0)
            log_joint = heights[:, None] - flat.complete_distances(x) / 2
            return log_joint, partial(weighted_products, x, origins=origins.reshape(-1, columns))

        evidence, sums, hidden, answers = self._sum(batch, score, 2 * flat.means.size, samples)
        products = sums.reshape(models, components, columns + 1, columns + 1)
        if hidden is not None:
            shift = np.tile(np.eye(columns + 1), (models, components, 1, 1))
            shift[..., 1:, 0] = -origins
            products += shift @ hidden @ shift.mT
        return evidence, _with_answers(Moments.from_products(products, origins), answers)

    def _sum(
        self, batch: Gaussians, score: Score, width: int, samples: Samples | None
    ) -> tuple[Floats, Floats, Floats | None, Floats | None]:
        """Each model's log-likelihood, and the sums on the stand-ins, hidden cells and answers.

        `score` gives a block's log joint, (models × components, rows), and what sums it by shares.
        """
        models, components, columns = batch.means.shape
        complete, others = self._blocks
        if samples:
            complete, *others = map(samples.in_place_of, [complete, *others])
        flat = batch.flattened() if others else batch
        nothing_hidden = np.zeros(models * components * (columns + 1) ** 2 * bool(others))
        weights: Floats = np.empty((0, 0))
        if self.answers and isinstance(batch, MixedGaussians):
            weights = self.answers.coefficients(batch.phi).reshape(models * components, -1)

        def sums(block: _Block) -> Floats:
            shares, summed = score(block)
            if completion := block.hidden and Completion(block.hidden, flat):
                completion.correct(shares)
            if weights.size:
                shares += _times(weights, block.indicators, turned=True)
            evidence = _to_shares(by_model := shares.reshape(models, components, -1), block, batch)
            if block.counts is not None:
                by_model *= block.counts[..., None, :]
                evidence *= block.counts
            hidden = completion.products(shares).ravel() if completion else nothing_hidden
            answers = _times(shares, block.indicators) if weights.size else weights
            parts = evidence.sum(axis=-1), hidden, answers.ravel(), summed(shares).ravel()
            return np.concatenate(parts)

        blocks = row_blocks(complete.x.shape[-1], width)
        whole = [complete] if len(blocks) == 1 else [complete.part(rows) for rows in blocks]
        total = sum_over(sums, whole + others, is_small=self._keeps_terms and len(blocks) == 1)
        middle = models + len(nothing_hidden)
        hidden, answers = total[models:middle], total[middle : middle + weights.size]
        return (
            total[:models],
            total[middle + weights.size :],
            hidden.reshape(models, components, -1, columns + 1) if others else None,
            answers.reshape(models, components, -1) if weights.size else None,
        )


def _times(lines: Floats, matrix: Any, turned: bool = False) -> Floats:
    """A line for each component, times one matrix or times that of the component's own model."""
    if matrix.ndim == 2:
        return np.asarray(lines @ (matrix.T if turned else matrix))
    by_model = lines.reshape(len(matrix), -1, lines.shape[-1])
    return np.asarray(by_model @ (matrix.mT if turned else matrix)).reshape(len(lines), -1)


def noise_priors(batch: Gaussians) -> Floats:
    return np.asarray(np.maximum(1 - batch.priors.sum(axis=-1), 1e-15))


def _to_shares(log_joint: Floats, block: _Block, batch: Gaussians) -> Floats:
    """Bayes' rule, in place, on (models, components, rows). Gives each row's log evidence."""
    if block.known is not None:
        components = np.arange(log_joint.shape[1])[:, None]
        log_joint[:, (components != block.known) & (block.known >= 0)] = -np.inf
    if block.noise is None:
        return apply_bayes(log_joint, LOG_FLOOR)
    noise = np.log(noise_priors(batch))[:, None, None] + block.noise
    evidence = apply_bayes(both := np.concatenate([log_joint, noise], axis=1), LOG_FLOOR)
    log_joint[:] = both[:, :-1]
    return evidence


def _with_answers(moments: Moments, answers: Floats | None) -> Moments:
    return moments if answers is None else MixedMoments(**vars(moments), answers=answers)
