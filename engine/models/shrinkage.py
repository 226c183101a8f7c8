"""Shrinking covariances: by the user's choice, or because the rows cannot give one."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..data.roles import Feature
from ..messages import Notes, counted, listed, quoted
from ..stats.arrays import Flags, Floats, diagonals, outer, ratio
from ..stats.families import EEE, VVV
from ..stats.family import Divisor, divisors
from ..stats.gaussians import is_positive_definite
from ..stats.moments import Moments
from .columns import CELL_ROUNDING


def full_covariances(
    moments: Moments,
    shared: bool,
    divisor: Divisor,
    shrinkage: float,
    classes: Sequence[str],
    features: Sequence[Feature],
) -> tuple[Floats, Notes]:
    """The textbook estimate wherever it exists, and a stated substitute where it does not."""
    columns = len(features)
    pooled = EEE.estimate(moments, divisor).covariances[0]
    pooled = _towards(pooled, np.diag(np.diag(pooled)), max(shrinkage - 1, 0))
    pooled, notes = _mend_pooled(pooled, moments, shrinkage <= 1, features)
    if shared or shrinkage >= 1 or len(classes) == 1:
        return np.tile(pooled, (len(classes), 1, 1)), notes
    own = _towards(VVV.estimate(moments, divisor).covariances, pooled, shrinkage)
    flat = _is_flat(diagonals(own), moments.means)
    too_few = (moments.counts <= columns) & (shrinkage == 0)
    for index in np.flatnonzero(too_few | flat.any(axis=1) | ~is_positive_definite(own)).tolist():
        rows = moments.counts[index]
        weight = (columns + 1) / (rows + columns + 1)  # As if that many typical rows had joined.
        own[index] = _towards(own[index], pooled, weight)
        if too_few[index]:
            cause = f"has {counted(rows, 'row')}, too few for {counted(columns, 'column')}"
        elif flat[index].any():
            cause = f"has one value of {_names(features, flat[index])} in all its {rows:,.0f} rows"
        else:
            cause = f"has columns that are exact combinations in its {rows:,.0f} rows"
        notes += (
            f"Class {quoted(classes[index])} {cause}. Its covariance is shrunk "
            f"{_percent(weight)} towards the pooled one.",
        )
    return own, notes


def separate_variances(
    by_column: Moments, divisor: Divisor, classes: Sequence[str], features: Sequence[Feature]
) -> tuple[Floats, Floats, Notes]:
    """Means and variances, (classes, columns), for naive Bayes."""
    counts, whole = by_column.counts.T, by_column.merged()
    overall = ratio(whole.scatter[:, 0, 0, 0], whole.counts[:, 0])
    means = np.where(counts > 0, by_column.means[..., 0].T, whole.means[:, 0, 0])
    variances = VVV.estimate(by_column, divisor).covariances[..., 0, 0].T
    flat = _is_flat(variances, means)
    if not flat.any():
        return means, variances, ()
    pooled = EEE.estimate(by_column, divisor).covariances[:, 0, 0, 0]
    borrowed = np.where(flat.all(axis=0) | (counts == 0), overall, pooled) / (counts + 1)
    notes = tuple(
        f"Class {quoted(name)} ({counted(rows.max(), 'row')}) has fewer than two different values "
        f"of {_names(features, lacks)}. That variance is shrunk towards the column's own."
        for name, rows, lacks in zip(classes, counts, flat, strict=True)
        if lacks.any()
    )
    return means, np.where(flat, borrowed, variances), notes


def _mend_pooled(
    pooled: Floats, moments: Moments, needs_rank: bool, features: Sequence[Feature]
) -> tuple[Floats, Notes]:
    rows, columns = moments.counts.sum(), len(pooled)
    freedom = float(divisors(moments.counts, "unbiased").sum())
    notes: Notes = ()
    flat = _is_flat(np.diag(pooled), np.abs(moments.means).max(axis=0))
    if flat.any():
        overall = np.diag(moments.merged().scatter[0]) / rows
        pooled = np.where(np.outer(~flat, ~flat), pooled, np.diag(overall / (freedom + 1)))
        notes += (
            f"No class varies in {_names(features, flat)} ({counted(rows, 'row')}). That variance "
            "is shrunk towards the column's own.",
        )
    too_few = needs_rank and freedom < np.count_nonzero(~flat)
    if not too_few and not is_positive_definite(pooled):
        # Only the overall covariance knows the scale of a direction that parts the classes.
        weight = 1 / (freedom + 1)
        pooled = _towards(pooled, moments.merged().scatter[0] / rows, weight)
        notes += (
            f"Within each class, the {counted(columns, 'column')} hold an exact combination, which "
            f"differs between classes. The covariance is shrunk {_percent(weight)} towards that of "
            f"all {rows:,.0f} rows.",
        )
    if too_few or not is_positive_definite(pooled):
        weight = _best_weight(pooled, freedom)
        pooled = _towards(pooled, np.diag(np.diag(pooled)), weight)
        cause = "are too few for" if too_few else "cannot tell apart"
        notes += (
            f"The {rows:,.0f} rows {cause} the {counted(columns, 'column')}. The covariance is "
            f"shrunk {_percent(weight)} towards its diagonal.",
        )
    return pooled, notes


def _best_weight(covariance: Floats, freedom: float) -> float:
    """The share of the squared correlations that sampling noise explains, kept above zero."""
    squares = (covariance**2 / outer(np.diag(covariance)))[~np.eye(len(covariance), dtype=bool)]
    noise = ((1 - squares) ** 2).sum() / max(freedom, 1)
    return float(np.clip(ratio(noise, squares.sum()), max(1 / (freedom + 1), 1e-6), 1))


def _towards(start: Floats, target: Floats, weight: float) -> Floats:
    return (1 - weight) * start + weight * target


def _is_flat(variances: Floats, means: Floats) -> Flags:
    return variances <= (CELL_ROUNDING * means) ** 2


def _names(features: Sequence[Feature], which: Flags) -> str:
    return listed(feature.name for feature in compress(features, which))


def _percent(weight: float) -> str:
    return f"{float(f'{100 * weight:.2g}'):g}%"
