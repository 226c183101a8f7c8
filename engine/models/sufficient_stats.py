"""The sums over labelled rows that every classifier is estimated from. They add up by parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import compress
from operator import add

import numpy as np

from ..data.dataset import Dataset
from ..data.roles import Feature, positions
from ..jobs import job
from ..stats.arrays import Flags, Floats, Ints, diagonals
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments, class_moments, count_log_likelihood
from .discrete import LevelCounts
from .model import Model

EVERYTHING = "All"


@dataclass(frozen=True, eq=False)
class SufficientStats:
    """All that a fit needs to know about each class's rows."""

    classes: tuple[str, ...]
    numeric: tuple[Feature, ...]
    rows: Floats  # Per class.
    complete: Moments  # Of the rows that have all their numbers.
    by_column: Moments  # Of each column alone, over the cells that it has.
    counts: tuple[LevelCounts, ...] = ()

    @staticmethod
    def without_gaps(
        classes: tuple[str, ...], numeric: tuple[Feature, ...], moments: Moments
    ) -> "SufficientStats":
        return SufficientStats(classes, numeric, moments.counts, moments, moments.per_column())

    @property
    def fitting_size(self) -> float:
        return float(20 * len(self.classes) * len(self.numeric) ** 2.5 + 3e4 * len(self.counts))

    def positions(self, features: Sequence[Feature]) -> list[int]:
        return positions(features, self.numeric)

    def only(self, wanted: Flags) -> "SufficientStats":
        """The tally of some of the classes."""
        return SufficientStats(
            tuple(compress(self.classes, wanted)),
            self.numeric,
            self.rows[wanted],
            self.complete[wanted],
            self.by_column[:, wanted],
            tuple(LevelCounts(c.feature, c.hits[wanted], c.totals[wanted]) for c in self.counts),
        )

    def counts_of(self, feature: Feature) -> LevelCounts:
        return next(counts for counts in self.counts if counts.feature.name == feature.name)

    def log_likelihood(self, model: Model) -> float:
        """Of the rows and their labels together, under any model of these classes."""
        gaussians, columns = model.gaussians, self.positions(model.numeric)
        if not model.kind.takes_categories:
            return self.complete.marginal(columns).log_likelihood(gaussians)
        variances = diagonals(gaussians.covariances).T[..., None, None]
        apart = Gaussians(gaussians.priors, gaussians.means.T[..., None], variances)
        return (
            count_log_likelihood(self.rows, gaussians.priors)
            + float(self.by_column[columns].log_densities(apart).sum())
            + sum(self.counts_of(c.feature).log_likelihood(c) for c in model.discrete)
        )


def _summing_size(data: Dataset) -> float:
    texts = sum(feature.kind == "text" for feature in data.discrete)
    per_row = len(data.x) * (8 + len(data.x) / 8) + 8 * len(data.discrete) + 250 * texts
    return per_row * (len(data) + 200)


@job("Summing", _summing_size)
def class_stats(data: Dataset) -> SufficientStats:
    return _stats(data, data.classes, data.y)


@job("Summing", _summing_size)
def pooled_stats(data: Dataset) -> SufficientStats:
    """Every row in one class, whatever its label."""
    return _stats(data, (EVERYTHING,), np.zeros(len(data), np.int16))


def _stats(data: Dataset, classes: tuple[str, ...], y: Ints) -> SufficientStats:
    size = len(classes)
    counts = tuple(
        LevelCounts.of(feature, answers, y, size)
        for feature, answers in zip(data.discrete, data.answers, strict=True)
    )
    moments = class_moments(data.x, y, size)
    if not np.isnan(moments.means).any():
        return SufficientStats(
            classes, data.numeric, moments.counts, moments, moments.per_column(), counts
        )
    complete = class_moments(data.x, np.where(data.complete, y, -1), size)
    alone = [class_moments(cells[None], np.where(np.isnan(cells), -1, y), size) for cells in data.x]
    return SufficientStats(
        classes, data.numeric, moments.counts, complete, Moments.stacked(alone), counts
    )


def combine(parts: Sequence[SufficientStats]) -> SufficientStats:
    def pooled(moments: list[Moments]) -> Moments:
        axis = moments[0].counts.ndim
        return Moments.stacked(moments, axis).merged()[(slice(None),) * axis + (0,)]

    return SufficientStats(
        parts[0].classes,
        parts[0].numeric,
        np.sum([part.rows for part in parts], axis=0),
        pooled([part.complete for part in parts]),
        pooled([part.by_column for part in parts]),
        tuple(reduce(add, column) for column in zip(*(part.counts for part in parts), strict=True)),
    )
