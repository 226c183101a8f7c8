"""Shrinking covariances: by the user's choice, or because the rows cannot give one."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..data.roles import Feature
from ..messages import Notes, counted, listed, quoted
from ..stats.arrays import Flags, Floats, diagonals, outer, ratio, spread_out
from ..stats.families import EEE, VVV, separate
from ..stats.family import Divisor, divisors
from ..stats.gaussians import is_positive_definite
from ..stats.low_rank import MOST_DENSE, LowRank, compact, low_rank
from ..stats.moments import Moments
from .columns import CELL_ROUNDING

BAND = 250  # Columns whose correlations are held at a time.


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
    by = divisors(moments.counts, divisor)
    pooled = separate(moments.scatter.sum(axis=0), np.asarray(by.sum()))
    pooled = _towards(pooled, _only_diagonal(pooled), max(shrinkage - 1, 0))
    pooled, notes = _mend_pooled(pooled, moments, shrinkage <= 1, features)
    if shared or shrinkage >= 1 or len(classes) == 1:
        return pooled * np.ones((len(classes), 1, 1)), notes
    own = _towards(separate(moments.scatter, by), pooled, shrinkage)
    flat = _is_flat(diagonals(own), moments.means)
    too_few = (moments.counts <= columns) & (shrinkage == 0)
    lacks, weights = too_few | flat.any(axis=1), np.zeros((len(classes), 1, 1))
    for index in np.flatnonzero(
        lacks if lacks.all() else lacks | ~is_positive_definite(own)
    ).tolist():
        rows = moments.counts[index]
        weight = (columns + 1) / (rows + columns + 1)  # As if that many typical rows had joined.
        weights[index] = weight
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
    return _towards(own, pooled, weights) if weights.any() else own, notes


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
    flat = _is_flat(diagonals(pooled), np.abs(moments.means).max(axis=0))
    too_few = needs_rank and freedom < np.count_nonzero(~flat)
    if needs_rank and not too_few:
        pooled, moments = np.asarray(pooled), moments.dense
    if flat.any():
        overall = diagonals(moments.merged().scatter)[0] / rows
        pooled = _with_variances(pooled, flat, overall / (freedom + 1))
        notes += (
            f"No class varies in {_names(features, flat)} ({counted(rows, 'row')}). That variance "
            "is shrunk towards the column's own.",
        )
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
        pooled = _towards(pooled, _only_diagonal(pooled), weight)
        cause = "are too few for" if too_few else "cannot tell apart"
        notes += (
            f"The {rows:,.0f} rows {cause} the {counted(columns, 'column')}. The covariance is "
            f"shrunk {_percent(weight)} towards its diagonal.",
        )
    return pooled, notes


def _best_weight(covariance: Floats, freedom: float) -> float:
    """The share of the squared correlations that sampling noise explains, kept above zero."""
    if (own := compact(covariance)) is None:
        each = (covariance**2 / outer(np.diag(covariance)))[~np.eye(len(covariance), dtype=bool)]
        squares, noise = each.sum(), ((1 - each) ** 2).sum()
    else:
        squares, fourths = _correlation_powers(own)
        noise = own.columns * (own.columns - 1) - 2 * squares + fourths
    share = ratio(noise / max(freedom, 1), np.asarray(squares))
    return float(np.clip(share, max(1 / (freedom + 1), 1e-6), 1))


def _correlation_powers(covariance: LowRank) -> tuple[float, float]:
    """Σρ² and Σρ⁴ over the pairs of different columns.

    The second takes each ρ in turn. It matters little, so past `MOST_DENSE` it is from a sample.
    """
    rows = covariance.factors / np.sqrt(covariance.diagonal())
    rows *= np.sqrt(covariance.weights)[:, None]
    own, columns = np.einsum("rc,rc->c", rows, rows), covariance.columns
    squares = float(((rows @ rows.T) ** 2).sum() - own @ own)
    chosen = spread_out(columns, MOST_DENSE if columns <= MOST_DENSE else MOST_DENSE // 2)
    sample, fourths = rows.T[chosen].astype(np.float32), 0.0
    for start in range(0, len(sample), BAND):
        band = sample[start:] @ sample[start : start + BAND].T
        band[:BAND] = np.tril(band[:BAND], -1)
        band *= band
        fourths += 2 * float(np.einsum("ab,ab->a", band, band).sum(dtype=float))
    return squares, fourths * columns * (columns - 1) / (len(sample) * (len(sample) - 1))


def _only_diagonal(matrix: Floats) -> Floats:
    return np.diag(np.diag(matrix)) if compact(matrix) is None else low_rank(diagonals(matrix))


def _with_variances(matrix: Floats, which: Flags, variances: Floats) -> Floats:
    """With some columns unrelated to all others, and given these variances."""
    if (own := compact(matrix)) is None:
        return np.where(np.outer(~which, ~which), matrix, np.diag(variances))
    return low_rank(np.where(which, variances, own.base), own.weights, own.factors * ~which)


def _towards(start: Floats, target: Floats, weight: Floats | float) -> Floats:
    return (1 - weight) * start + weight * target


def _is_flat(variances: Floats, means: Floats) -> Flags:
    return variances <= (CELL_ROUNDING * means) ** 2


def _names(features: Sequence[Feature], which: Flags) -> str:
    return listed(feature.name for feature in compress(features, which))


def _percent(weight: float) -> str:
    return f"{float(f'{100 * weight:.2g}'):g}%"
