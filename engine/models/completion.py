"""Maximum likelihood for labelled rows with hidden cells: EM in which every membership is known."""

from dataclasses import replace

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..messages import Notes, counted
from ..stats.arrays import Floats, Ints, ratio
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from ..stats.incomplete import cut_apart
from ..stats.low_rank import low_rank
from ..stats.moments import Moments, wide_moments
from .em import EMProblem, run_em
from .whitened import WhitenedData

TOLERANCE = 1e-13  # Tighter than a mixture's: these estimates are checked against other programs.
MOST_CYCLES = 150


def completed(
    complete: Moments, incomplete: Dataset, by_column: Moments, family: Family
) -> tuple[Moments, Notes]:
    """The moments of all the rows, with hidden cells at their expectation under the ML fit.

    `by_column` holds the moments of each column's cells, with a censored one at its limit.
    """
    whole, columns = by_column.merged(), len(incomplete.x)
    overall = ratio(whole.scatter[:, 0, 0, 0], whole.counts[:, 0])
    scale = Moments(np.ones(1), whole.means[:, :, 0].T, np.diag(overall)[None])
    rows = WhitenedData.of(incomplete, scale, np.zeros(columns), family.shape)
    settled = complete.mapped(rows.to_unit, origin=rows.centre)
    rows = replace(rows, known=incomplete.y, settled=settled)
    start = rows.inward(_apart(by_column, overall))
    run = run_em(EMProblem(rows, family), start[None], MOST_CYCLES, TOLERANCE)
    notes: Notes = ()
    if run.collapsed[0] or not run.converged[0]:
        # The likelihood has no maximum, as when a class has fewer complete rows than columns.
        each = (columns + 1) / (len(start) if family.shared else 1)
        typical = Moments(np.full(len(start), each), start.means, each * start.covariances)
        steadied = replace(rows, settled=settled + typical)
        run = run_em(EMProblem(steadied, family), start[None], MOST_CYCLES, TOLERANCE)
        notes = (
            "Too few cells are measured for a maximum-likelihood fit. The others are filled in as "
            f"if {counted(columns + 1, 'typical row')} with unrelated columns had been seen too.",
        )
    return rows.outward_moments(rows.expect(run.gaussians)[1][0]), notes


def completed_apart(
    complete: Moments, incomplete: Dataset, by_column: Moments, _: Family
) -> tuple[Moments, Notes]:
    """`completed` for more columns than rows. A cell is expected from its own column alone."""
    x, y, shape = incomplete.x.copy(), incomplete.y, complete.means.shape
    sides = np.zeros(x.shape, np.int8) if incomplete.sides is None else incomplete.sides
    counts = np.ones(len(y)) if incomplete.counts is None else incomplete.counts

    def summed(values: Floats, cells: tuple[Ints, ...]) -> Floats:
        """(classes, columns), from a value for each of some cells."""
        places = np.ravel_multi_index((y[cells[1]], cells[0]), shape)
        sums = np.bincount(places, values * counts[cells[1]], complete.means.size)
        return sums.astype(float).reshape(shape)

    whole, sizes = by_column.merged(), by_column.counts.T
    least = _pooled(by_column, ratio(whole.scatter[:, 0, 0, 0], whole.counts[:, 0]))
    cut, gaps = np.nonzero(sides), np.nonzero(np.isnan(x))
    at_limits, limits, left = by_column.means[..., 0].T, x[cut], 0 * x[cut]
    means, variances, own = at_limits, least, (y[cut[1]], cut[0])
    for _cycle in range(MOST_CYCLES if len(limits) else 0):
        progress.report()
        x[cut], left, _logs = cut_apart(means[own], variances[cut[0]], 1.0 * sides[cut], limits)
        before, means = means, at_limits + ratio(summed(x[cut] - limits, cut), sizes)
        added = summed((x[cut] - means[own]) ** 2 - (limits - means[own]) ** 2 + left, cut)
        scatter = by_column.scatter[..., 0, 0].T + sizes * (means - at_limits) ** 2 + added
        variances = np.maximum(scatter.sum(axis=0) / sizes.sum(axis=0), least)
        if (np.abs(means - before) < 1e-6 * np.sqrt(variances)).all():
            break
    x[gaps] = means[y[gaps[1]], gaps[0]]
    moments = complete + wide_moments(x, y, shape[0], incomplete.counts)
    unknown = low_rank(summed(left, cut) + summed(variances[gaps[0]], gaps))
    note = "With more columns than rows, a gap or a limit is filled in from its own column alone."
    return replace(moments, scatter=moments.scatter + unknown), (note,)


def _pooled(by_column: Moments, overall: Floats) -> Floats:
    pooled = ratio(by_column.scatter[..., 0, 0].sum(axis=1), by_column.counts.sum(axis=1))
    return np.where(pooled > 1e-12 * overall, pooled, overall / by_column.counts.sum(axis=1))


def _apart(by_column: Moments, overall: Floats) -> Gaussians:
    """Each column on its own, with its pooled variance."""
    variances = _pooled(by_column, overall)
    sizes = by_column.counts.max(axis=0)
    covariances = np.tile(np.diag(variances), (len(sizes), 1, 1))
    return Gaussians(sizes / sizes.sum(), by_column.means[..., 0].T, covariances)
