"""How clearly posteriors assign the rows to clusters."""

from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..models.grid import relative_entropy
from ..models.mixture_data import fitted_rows
from ..stats.arrays import Floats, Ints
from .scoring import Scored

SURE = 0.9  # A posterior that leaves little doubt.


@dataclass(frozen=True, eq=False)
class Assignment:
    """The figures of the rows that a mixture rests on. Any noise is the last outcome."""

    sizes: Floats  # The rows assigned to each outcome.
    shared: Floats  # (assigned, outcome): their posteriors, added up.
    entropy: float
    sure: float  # The rows whose largest posterior is at least `SURE`.
    atypical: float

    @property
    def rows(self) -> int:
        return round(float(self.sizes.sum()))

    @property
    def mean_posteriors(self) -> Floats:
        """(assigned, outcome). NaN where no row is assigned."""
        return self.shared / np.where(self.sizes > 0, self.sizes, np.nan)[:, None]


def row_counts(data: Dataset) -> Floats:
    """How often each row counts in a mixture. One with nothing in it has no cluster."""
    return np.where(fitted_rows(data), 1.0 if data.counts is None else data.counts, 0.0)


def posterior_sums(posteriors: Floats, assigned: Ints, counts: Floats) -> Floats:
    """(assigned, outcome)."""
    return np.column_stack([np.bincount(assigned, z * counts, len(posteriors)) for z in posteriors])


@job("Scoring", lambda scored, _: 20 * scored.posteriors.size)
def assignment(scored: Scored, data: Dataset) -> Assignment:
    counts, posteriors = row_counts(data), scored.posteriors
    return Assignment(
        np.bincount(scored.predicted, counts, len(posteriors)).astype(float),
        posterior_sums(posteriors, scored.predicted, counts),
        relative_entropy(posteriors, counts),
        float(counts @ (posteriors.max(axis=0) >= SURE)),
        float(counts @ scored.atypical),
    )
