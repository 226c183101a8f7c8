"""EM for many columns, in which no step forms a covariance matrix.

It goes from shares to shares. With so many columns they are nearly all 0 or 1, and settle in a
few plain steps.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import progress
from ..cached import cached_property
from ..stats.arrays import Floats, symmetric
from ..stats.bayes import apply_bayes
from ..stats.family import Family
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.incomplete import LOG_TWO_PI
from ..stats.low_rank import diagonal_matrices
from .answers import with_phi
from .e_step import LOG_FLOOR
from .em import LEAST_NOISE, TOLERANCE, Runs
from .spurious import fewest_rows
from .whitened import WhitenedData

FILLING_STEPS = 3
THINNEST = 1e-9  # Of a standardised variance. Below it, expanded squares have no digits left.


class Estimate(NamedTuple):
    """What an M-step gives."""

    means: Floats
    log_densities: Floats  # (components, rows)
    covariances: Callable[[], Floats]  # They are formed only for a fit that is kept.
    variances: Floats | None = None  # If they are diagonal.


class _Sphered(NamedTuple):
    """The rows as EEE takes them."""

    x: Floats
    products: Floats
    whitener: Floats  # Takes `products` to the identity.
    lengths: Floats  # Of each row after that, squared.
    masses: Floats  # Twice the log of what integrating its gaps out multiplies a density by.


@dataclass(frozen=True, eq=False)
class WideRun:
    """Where a run of EM stands."""

    priors: Floats
    estimate: Estimate
    log_likelihood: float
    shares: Floats  # (components, rows). Noise has what they leave over.
    converged: bool
    phi: Floats | None  # The chances of the levels of any discrete columns.

    @cached_property
    def as_runs(self) -> Runs:
        """With the components in the order of the first column."""
        means, covariances = self.estimate.means, self.estimate.covariances()
        order = np.argsort(means[:, 0], kind="stable")
        covariances = covariances if self.estimate.variances is None else covariances[order]
        one, reached = Gaussians(self.priors[order], means[order], covariances), self.log_likelihood
        one = one if self.phi is None else with_phi(one, self.phi[order])
        return Runs(one[None], np.array([reached]), np.array([False]), np.array([self.converged]))


def diagonal_step(family: Family, scatter: Floats, counts: Floats) -> Floats:
    """A diagonal family's M-step on the diagonals alone, (components, columns)."""
    volume, shape = family.code[0], family.code[1]
    scatter, sizes = np.maximum(scatter, 1e-100), np.ones((len(counts), 1))
    for _ in range(12 if family.code == "VEI" else 1):  # Its shape and sizes depend on each other.
        form = scatter if shape == "V" else (scatter / sizes).sum(axis=0, keepdims=True)
        logs = np.log(form) * (shape != "I")
        form = np.exp(logs - logs.mean(axis=1, keepdims=True))
        spreads = (scatter / form).mean(axis=1)
        sizes[:, 0] = spreads / counts if volume == "V" else spreads.sum() / counts.sum()
    return sizes * form


@dataclass(frozen=True, eq=False)
class WideEM:
    """For the diagonal families, and for EEE."""

    rows: WhitenedData

    @cached_property
    def weights(self) -> Floats:
        return np.ones(self.rows.x.shape[1]) if self.rows.counts is None else self.rows.counts

    @cached_property
    def tame(self) -> Floats:
        """1 for each row that is not wild."""
        return np.ones_like(self.weights) if self.rows.wild is None else 1.0 - self.rows.wild

    @cached_property
    def _x(self) -> Floats:
        return np.nan_to_num(self.rows.x) if self.rows.has_hidden_cells else self.rows.x

    @cached_property
    def _squares(self) -> Floats:
        return self._x**2

    @cached_property
    def _gaps(self) -> Floats | None:
        return np.isnan(self.rows.x).astype(float) if self.rows.has_hidden_cells else None

    def _products(self, x: Floats) -> Floats:
        """Σ xxᵀ over the tame rows."""
        scales = np.sqrt(self.weights * self.tame)
        x = x if (scales == 1).all() else x * scales
        return x @ x.T

    @cached_property
    def products(self) -> Floats:
        return self._products(self._x)

    @cached_property
    def _sphered(self) -> "_Sphered | None":
        """Gaps are filled in by a few steps of EM for one Gaussian, and then stay as they are."""
        x, products, masses = self._x, self.products, np.zeros_like(self.weights)
        if not is_positive_definite(products, 1e-12):
            return None
        for _ in range(FILLING_STEPS if self._gaps is not None else 0):
            precision = np.linalg.inv(products / (self.weights @ self.tame))
            x, unknown = self._x.copy(), np.zeros_like(products)
            for row in np.flatnonzero(np.isnan(self.rows.x).any(axis=0)):
                progress.report()
                gaps = np.flatnonzero(np.isnan(self.rows.x[:, row]))
                spread = np.linalg.inv(precision[np.ix_(gaps, gaps)])
                x[gaps, row] = -spread @ (precision[gaps] @ self._x[:, row])
                unknown[np.ix_(gaps, gaps)] += self.weights[row] * self.tame[row] * spread
                masses[row] = np.linalg.slogdet(2 * np.pi * spread)[1]
            products = self._products(x) + unknown
        whitener = np.linalg.inv(np.linalg.cholesky(products))
        white = whitener @ x
        return _Sphered(x, products, whitener, np.einsum("cr,cr->r", white, white), masses)

    def run(self, family: Family, start: "Floats | WideRun", steps: int) -> WideRun | None:
        """From shares, or on from an earlier run. None if a component collapses."""
        run, total = start if isinstance(start, WideRun) else None, len(self.rows)
        shares = start.shares if isinstance(start, WideRun) else start
        fewest = fewest_rows(family, len(self._x)) - 1e-6 if len(shares) > 1 else 1
        for _ in range(steps):
            progress.report()
            weighted = shares * self.weights
            if (counts := weighted.sum(axis=1)).min() < fewest:
                return None
            if family.shape == "full":
                estimate = self._shared(weighted, counts)
            else:
                estimate = self._diagonal(family, weighted, counts, run.estimate if run else None)
            if estimate is None:
                return None
            noise = max(total - counts.sum(), LEAST_NOISE) * (self.rows.noise is not None)
            priors = np.append(counts, noise) / (counts.sum() + noise)
            joint, phi = estimate.log_densities, None
            if answers := self.rows.answers:
                phi = answers.estimate(weighted @ answers.matrix, 0)
                joint = joint + answers.coefficients(phi) @ answers.matrix.T
            joint = joint if self.rows.noise is None else np.vstack([joint, self.rows.noise])
            joint = joint + np.log(priors[: len(joint), None])
            reached = float(apply_bayes(joint, LOG_FLOOR) @ self.weights)
            before, shares = shares, joint[: len(counts)]
            is_still = self._gaps is None and np.abs(shares - before).max() < 1e-9
            converged = is_still or bool(run and reached - run.log_likelihood <= TOLERANCE * total)
            run = WideRun(priors[:-1], estimate, reached, shares, bool(converged), phi)
            if converged:
                break
        return run if (shares @ self.weights).min() >= fewest else None

    def is_thin(self, run: WideRun) -> bool:
        """A shared covariance is formed for this, so steps leave it to the end."""
        if run.estimate.variances is not None or len(run.priors) == 1:
            return False
        return bool(self.rows.is_thin(run.as_runs.gaussians.covariances[0, 0]))

    def _diagonal(
        self, family: Family, weighted: Floats, counts: Floats, before: Estimate | None
    ) -> Estimate | None:
        sums = weighted @ self._x.T
        if family.shared and self.rows.noise is None:  # Only their total matters.
            squares = np.outer(counts / counts.sum(), self._total_squares)
        else:
            squares = weighted @ self._squares.T
        if self._gaps is not None:  # At first a gap is at the centre, and as wide as its column.
            missed = weighted @ self._gaps.T
            centres = before.means if before else 0.0
            widths = before.variances if before and before.variances is not None else 1.0
            sums, squares = sums + missed * centres, squares + missed * (widths + centres**2)
        means = sums / counts[:, None]
        scatter = squares - sums * means
        if family.shared:
            scatter = np.outer(counts / counts.sum(), scatter.sum(axis=0))
        variances = diagonal_step(family, scatter, counts)
        rounding = np.diag(self.rows.thinnest) * (len(counts) > 1)
        if (variances <= np.maximum(rounding, THINNEST)).any():
            return None
        constants = np.log(variances) + LOG_TWO_PI + means**2 / variances
        own = variances[:1] if family.shared else variances
        twice = constants.sum(axis=1)[:, None] + (1 / own) @ self._squares
        twice -= 2 * means / variances @ self._x
        if self._gaps is not None:
            twice -= constants @ self._gaps
        return Estimate(means, -twice / 2, lambda: diagonal_matrices(variances), variances)

    @cached_property
    def _total_squares(self) -> Floats:
        return self._squares @ self.weights

    def _shared(self, weighted: Floats, counts: Floats) -> Estimate | None:
        """The pooled scatter is `products`, less a term for each mean and each row lost to noise.

        So once sphered it is the identity, except along a few axes.
        """
        if self._sphered is None:
            return None
        (x, products, whitener, lengths, masses), total = self._sphered, counts.sum()
        means = weighted @ x.T / counts[:, None]
        changes = weighted.sum(axis=0) - self.weights * self.tame
        changed = np.flatnonzero(np.abs(changes) * lengths > 1e-12)
        factors, signed = np.vstack([means, x.T[changed]]), np.append(-counts, changes[changed])
        basis, within = np.linalg.qr(whitener @ factors.T)
        gains, turn = np.linalg.eigh(within * signed @ within.T)
        if (widths := 1 + gains).min() < THINNEST:
            return None
        along, centres = (basis @ turn).T @ whitener @ x, within[:, : len(means)].T @ turn
        squares = lengths + (1 / widths - 1) @ along**2 - 2 * centres / widths @ along
        squares += (centres**2 / widths).sum(axis=1)[:, None]
        log_determinant = np.log(widths).sum() - 2 * np.log(np.diag(whitener) * total**0.5).sum()

        def covariances() -> Floats:
            one = symmetric(products + factors.T * signed @ factors) / total
            return np.broadcast_to(one, (len(means), *one.shape))

        twice = total * squares + log_determinant + len(x) * LOG_TWO_PI - masses
        return Estimate(means, -twice / 2, covariances)
