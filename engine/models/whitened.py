"""Rows in the coordinates that EM works in, and the way back to their own units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..cached import cached_property
from ..data.dataset import Dataset
from ..stats.arrays import Flags, Floats, Ints, is_repeated, outer, spread_out
from ..stats.blocks import each_block
from ..stats.families import plain_family
from ..stats.family import Shape
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.low_rank import compact, low_rank
from ..stats.moments import Moments
from .answers import Indicators
from .e_step import EMRows
from .noise import is_measured

MANY_COLUMNS = 100
FARTHEST = 1e20  # Beyond this a wild row's least share would still outweigh the other rows.


@dataclass(frozen=True, eq=False, kw_only=True)
class WhitenedData(EMRows):
    """The rows, centred and whitened as far as the family and any hidden cells allow."""

    centre: Floats
    to_unit: Floats  # Takes centred rows in the columns' own units to `x`.
    from_unit: Floats
    steps: Floats  # The smallest gap between the values of each column, in its own units.
    wild: Flags | None = None  # The rows that no component should start from.

    @staticmethod
    def of(data: Dataset, whole: Moments, steps: Floats, shape: Shape) -> "WhitenedData":
        """Whitened by a covariance of this `shape`, from `whole`. Hidden cells cannot be mixed."""
        x, mixes = data.x, bool(data.complete.all())
        spread = plain_family("diagonal" if shape == "full" and not mixes else shape, False)
        overall = spread.estimate(whole)
        centre, to_unit = overall.means[0], overall.whiteners[0]
        unit, turns = np.empty_like(x, order="C"), spread.shape == "full"

        def whiten(rows: slice) -> None:
            centred = x[:, rows] - centre[:, None]
            unit[:, rows] = to_unit @ centred if turns else np.diag(to_unit)[:, None] * centred

        each_block(whiten, x.shape[1], 2 * len(x))
        return WhitenedData(
            x=unit,
            shape=shape,
            sides=data.sides,
            counts=data.counts,
            answers=Indicators.of(data) if data.discrete else None,
            centre=centre,
            to_unit=to_unit,
            from_unit=overall.roots[0],
            steps=steps,
        )

    def with_noise(self, log_widths: Floats, wild: Flags) -> "WhitenedData":
        noise = -(log_widths + np.log(np.diag(self.to_unit))) @ is_measured(self.x, self.sides)
        noise += self.answers.log_even_chances if self.answers else 0
        return replace(self, x=self.x.clip(-FARTHEST, FARTHEST), noise=noise, wild=wild)

    def __len__(self) -> int:
        """The number of rows, each as often as it is counted."""
        return self._total

    @cached_property
    def _total(self) -> int:
        own = self.x.shape[1] if self.counts is None else self.counts.sum()
        return round(float(own + (0 if self.settled is None else self.settled.counts.sum())))

    @cached_property
    def rows_with_a_pair(self) -> float:
        """Those that show a typical pair of columns, and so say something about its covariance."""
        return len(self) * float(np.mean(~np.isnan(self.x))) ** 2

    def rows(self, copies: Ints) -> "WhitenedData":
        """Single rows, by their places among all the counted copies."""
        index = self.rows_of(copies)
        own = {name: getattr(self, name) for name in ("x", "sides", "known", "noise", "wild")}
        taken: Any = {name: v.take(index, axis=-1) for name, v in own.items() if v is not None}
        return replace(self, counts=None, answers=self.answers and self.answers[index], **taken)

    def rows_of(self, copies: Ints) -> Ints:
        if self.counts is None:
            return copies
        return np.searchsorted(np.cumsum(self.counts), copies, "right")

    def thinned(self, most: int) -> "WhitenedData":
        return self.rows(spread_out(len(self), most))

    @cached_property
    def filled(self) -> Floats:
        """The rows with the centre in each gap: good enough to choose starts by."""
        x = np.nan_to_num(self.x) if self.has_hidden_cells else self.x
        return x if self.wild is None else np.where(self.wild, 0, x)

    def inward(self, gaussians: Gaussians) -> Gaussians:
        return gaussians.mapped(self.to_unit, self.centre)

    def outward(self, gaussians: Gaussians) -> Gaussians:
        scales = np.diag(self.from_unit)
        if len(scales) > MANY_COLUMNS and np.count_nonzero(self.from_unit) == len(scales):
            covariances = _rescaled(gaussians.covariances, scales)
            scaled = replace(gaussians, means=gaussians.means * scales, covariances=covariances)
        else:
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


def _rescaled(covariances: Floats, scales: Floats) -> Floats:
    """In other units, and stored as sparingly as they came."""
    if (own := compact(covariances)) is not None:
        return low_rank(own.base * scales**2, own.weights, own.factors * scales)
    if is_repeated(covariances):
        return np.broadcast_to(covariances[..., :1, :, :] * outer(scales), covariances.shape)
    return covariances * outer(scales)
