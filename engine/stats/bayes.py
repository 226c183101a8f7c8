"""Bayes' rule in log space."""

import numpy as np

from .arrays import Floats
from .blocks import each_block


def apply_bayes(scores: Floats, floor: float | None = None) -> Floats:
    """Turn log(prior × density), (..., classes, rows), into posteriors, in place.

    Returns the log evidence of each row. A `floor` on the log ratio to the best class avoids
    subnormal numbers, which are many times slower; without one a zero prior gives exactly zero.
    """
    best = scores.max(axis=-2, keepdims=True)
    scores -= best
    if floor is not None:
        np.maximum(scores, floor, out=scores)
    np.exp(scores, out=scores)
    total = scores.sum(axis=-2, keepdims=True)
    scores *= 1 / total
    evidence: Floats = (best + np.log(total))[..., 0, :]
    return evidence


def to_posteriors(scores: Floats) -> Floats:
    """`apply_bayes` for any number of rows. Overwrites `scores` and returns it."""
    each_block(lambda rows: apply_bayes(scores[:, rows]), scores.shape[1], len(scores) + 2)
    return scores
