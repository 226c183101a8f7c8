"""The sums over labelled rows that every classifier is estimated from. They add up by parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import compress
from operator import add

import numpy as np

from ..cached import cached_property
from ..data.dataset import Dataset
from ..data.roles import Feature, positions
from ..jobs import job
from ..stats.arrays import Flags, Floats, Ints, diagonals
from ..stats.gaussians import Gaussians
from ..stats.low_rank import ALWAYS_DENSE, compact, is_wide
from ..stats.moments import (
    Moments,
    class_moments,
    count_log_likelihood,
    moments_apart,
    wide_moments,
)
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
    by_column: Moments  # Of each column alone, over the cells that it has, limits among them.
    counts: tuple[LevelCounts, ...] = ()
    # Rows with hidden cells have no sums until there is a model, so they are kept, in parts.
    parts: tuple[Dataset, ...] = ()

    @staticmethod
    def without_gaps(
        classes: tuple[str, ...], numeric: tuple[Feature, ...], moments: Moments
    ) -> "SufficientStats":
        return SufficientStats(classes, numeric, moments.counts, moments, moments.per_column())

    @cached_property
    def observed(self) -> Floats:
        """The rows of each class that say something about a number."""
        return sum((part.class_sizes for part in self.parts), self.complete.counts)

    @property
    def incomplete(self) -> Dataset | None:
        return Dataset.joined(self.parts) if self.parts else None

    @property
    def fitting_size(self) -> float:
        closed = 20 * len(self.classes) * len(self.numeric) ** 2.5 + 3e4 * len(self.counts)
        return float(closed + bool(self.parts) * 1e7)

    def positions(self, features: Sequence[Feature]) -> list[int]:
        return positions(features, self.numeric)

    def only(self, wanted: Flags) -> "SufficientStats":
        """The sums of some of the classes."""
        classes = tuple(compress(self.classes, wanted))
        places = np.cumsum(wanted) - 1
        parts = (part.rows(np.flatnonzero(wanted[part.y])) for part in self.parts)
        return SufficientStats(
            classes,
            self.numeric,
            self.rows[wanted],
            self.complete[wanted],
            self.by_column[:, wanted],
            tuple(LevelCounts(c.feature, c.hits[wanted], c.totals[wanted]) for c in self.counts),
            tuple(replace(part, classes=classes, y=places[part.y]) for part in parts if len(part)),
        )

    def counts_of(self, feature: Feature) -> LevelCounts:
        return next(counts for counts in self.counts if counts.feature.name == feature.name)

    def _scoring_size(self, model: Model) -> float:
        """The sums of many columns take as long as the rows that they could be made of."""
        own, columns = compact(self.complete.scatter), len(self.numeric)
        rows = columns * (columns > ALWAYS_DENSE) if own is None else own.rank
        return model.scoring_size(rows + 8 * sum(map(len, self.parts)))

    @job("Scoring", _scoring_size)
    def log_likelihood(self, model: Model) -> float:
        """Of the rows and their labels together, under any model of these classes."""
        gaussians, columns = model.gaussians, self.positions(model.numeric)
        total = count_log_likelihood(model.kind.rows_used(self), gaussians.priors)
        total += sum(self.counts_of(c.feature).log_likelihood(c) for c in model.discrete)
        if model.kind.takes_categories and not any(p.sides is not None for p in self.parts):
            variances = diagonals(gaussians.covariances).T[..., None, None]
            apart = Gaussians(gaussians.priors, gaussians.means.T[..., None], variances)
            return total + float(self.by_column[columns].log_densities(apart).sum())
        total += float(self.complete.marginal(columns).log_densities(gaussians).sum())
        if (rows := self.incomplete) is not None:
            own = gaussians.log_densities(*rows.cells(model.numeric))[rows.y, np.arange(len(rows))]
            total += rows.total(own)
        return total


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
    return _stats(data, (EVERYTHING,), data.in_one_class)


def _stats(data: Dataset, classes: tuple[str, ...], y: Ints) -> SufficientStats:
    size, weights = len(classes), data.counts
    counts = tuple(
        LevelCounts.of(feature, answers, y, size, weights)
        for feature, answers in zip(data.discrete, data.answers, strict=True)
    )
    is_long = len(data.x) <= ALWAYS_DENSE or not is_wide(len(data.x), int((y >= 0).sum()))
    summed = class_moments if is_long else wide_moments
    moments = summed(data.x, y, size, weights)
    if data.sides is None and not np.isnan(moments.means).any():
        return replace(SufficientStats.without_gaps(classes, data.numeric, moments), counts=counts)
    complete = summed(data.x, np.where(data.complete, y, -1), size, weights)
    if is_long:
        alone = Moments.stacked(
            [class_moments(x[None], np.where(np.isnan(x), -1, y), size, weights) for x in data.x]
        )
    else:
        alone = moments_apart(data.x, y, size, weights)
    rows = np.flatnonzero((y >= 0) & data.usable & ~data.complete)
    labelled = replace(data.numbers_only, classes=classes, y=y)
    parts = (labelled.rows(rows),) if len(rows) else ()
    return SufficientStats(classes, data.numeric, moments.counts, complete, alone, counts, parts)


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
        tuple(rows for part in parts for rows in part.parts),
    )
