"""Which numeric columns carry information: not the constant ones, nor exact combinations."""

from collections.abc import Sequence

import numpy as np

from ..data.roles import Feature
from ..messages import Notes, listed, quoted
from ..stats.arrays import Floats, diagonals
from ..stats.gaussians import is_positive_definite
from ..stats.low_rank import require_dense
from ..stats.moments import Moments
from .sufficient_stats import SufficientStats

# What float64 can resolve: a cell to about 1e-15 of its size, and a direction of a covariance
# matrix to about the square root of that.
CELL_ROUNDING = 1e-15
SCATTER_ROUNDING = 1e-7


def varying(features: Sequence[Feature], by_column: Moments) -> tuple[list[int], Notes]:
    """The positions of the columns that are not constant. Takes `Moments.per_column`."""
    whole = by_column.merged()
    spread = np.sqrt(np.maximum(whole.scatter[:, 0, 0, 0], 0) / np.maximum(whole.counts[:, 0], 1))
    varies = spread > CELL_ROUNDING * np.abs(whole.means[:, 0, 0])
    constant = [feature.name for feature, keep in zip(features, varies, strict=True) if not keep]
    notes = (f"Left out for having only one value: {listed(constant)}.",) if constant else ()
    return np.flatnonzero(varies).tolist(), notes


def informative(
    stats: SufficientStats, full: bool, steps: Floats | None = None
) -> tuple[list[int], Notes]:
    """The positions of the columns to fit, given whether covariances are `full`.

    With the columns' `steps`, a combination need only hold to within their rounding.
    """
    features, moments = stats.numeric, stats.complete
    kept, notes = varying(features, stats.by_column if stats.parts else moments.per_column())
    if not full or moments.counts.sum() <= len(kept) + len(moments.counts):
        return kept, notes
    require_dense(len(kept), "With more rows than columns, this model")
    used = moments[moments.counts > 0].marginal(kept).dense
    exact = _combinations(used, np.zeros(len(kept)))
    redundant = exact if steps is None else _combinations(used, steps[kept])
    if stats.parts:  # A column that only the incomplete rows vary in combines nothing.
        redundant = {column: sources for column, sources in redundant.items() if sources}
    for column, sources in redundant.items():
        how = "an exact" if column in exact else "but for rounding a"
        notes += (
            f"Left out {quoted(features[kept[column]].name)}: it is {how} combination of "
            f"{listed(features[kept[source]].name for source in sources)}.",
        )
    return [position for column, position in enumerate(kept) if column not in redundant], notes


def _combinations(moments: Moments, steps: Floats) -> dict[int, list[int]]:
    """Each redundant column, with the earlier ones that give it.

    A combination must hold within the classes and between their means: one that differs by
    class is the very direction that separates them.
    """
    within = moments.scatter.sum(axis=0) / moments.counts.sum()
    spreads = np.sqrt(np.maximum(diagonals(within), 0))
    sizes = np.abs(moments.means).max(axis=0, initial=0) + spreads
    noise = SCATTER_ROUNDING * spreads + CELL_ROUNDING * sizes
    # A coarse column's step is part of what it measures, and no rounding error.
    rounding = np.where(spreads > 5 * steps, 1.5 * steps**2 / 12, 0)
    if is_positive_definite(within - np.diag(len(within) * noise**2 + rounding)):
        return {}
    gaps = moments.means - moments.means[:1]
    basis: Floats = np.zeros_like(within)  # Uncorrelated unit-variance mixes of the columns kept.
    found = {}
    for column in range(len(within)):
        residual = -basis.T @ (basis @ within[column])
        residual[column] = 1
        residual -= basis.T @ (basis @ (within @ residual))  # A second pass mends the rounding.
        variance, limit = residual @ within @ residual, np.abs(residual) @ noise
        if variance > limit**2 + residual**2 @ rounding:
            basis[column] = residual / np.sqrt(variance)
        elif (np.abs(gaps @ residual) <= limit + 1e-12 * np.abs(gaps) @ np.abs(residual)).all():
            weights = np.abs(residual[:column]) * spreads[:column]
            found[column] = np.flatnonzero(weights > 1e-6 * spreads[column]).tolist()
    return found
