"""Whether posteriors can be taken at their word."""

from dataclasses import dataclass

import numpy as np

from ..jobs import job
from ..models.decision import Decision
from ..stats.arrays import Floats
from .metrics import Predictions
from .proportions import Estimate, wilson

BINS = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    """Rows in bins by posterior: of two classes the positive one's, of more the likeliest's."""

    rows: int
    claimed: Floats  # The mean posterior in each bin that has rows.
    observed: tuple[Estimate, ...]  # The share of its rows that are of that class.
    sureness: float  # The mean posterior of the likeliest class.
    accuracy: float  # How often that class is right.
    brier: float  # Summed over the classes, if there are more than two.


@job("Scoring", lambda predictions, *_: 20 * len(predictions.y) * len(predictions.classes))
def calibration(predictions: Predictions, positive: str | None = None) -> Calibration:
    known = predictions.y >= 0
    y, posteriors = predictions.y[known], predictions.posteriors[:, known]
    counts = np.ones(len(y)) if predictions.counts is None else predictions.counts[known]
    largest, is_right = posteriors.max(axis=0), predictions.predicted(Decision())[known] == y
    squares = (posteriors**2).sum(axis=0) - 2 * posteriors[y, np.arange(len(y))] + 1
    claims, hits = largest, is_right
    if len(posteriors) == 2:
        index = Decision(positive=positive).order(predictions.classes)[1]
        claims, hits, squares = posteriors[index], y == index, squares / 2
    bins = np.searchsorted(np.arange(1, BINS) / BINS, claims)
    sums = np.array([np.bincount(bins, counts * values) for values in (1, claims, hits)])
    sizes, claimed, observed = sums[:, sums[0] > 0]
    return Calibration(
        round(counts.sum()),
        claimed / sizes,
        tuple(map(wilson, observed, sizes)),
        *(float(np.average(values, weights=counts)) for values in (largest, is_right, squares)),
    )
