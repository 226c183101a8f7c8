"""Maximum likelihood for labelled rows with hidden cells: EM in which every membership is known."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..messages import Notes, counted
from ..stats.arrays import Floats, ratio
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments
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


def _apart(by_column: Moments, overall: Floats) -> Gaussians:
    """Each column on its own, with its pooled variance."""
    pooled = ratio(by_column.scatter[..., 0, 0].sum(axis=1), by_column.counts.sum(axis=1))
    variances = np.where(pooled > 1e-12 * overall, pooled, overall / by_column.counts.sum(axis=1))
    sizes = by_column.counts.max(axis=0)
    covariances = np.tile(np.diag(variances), (len(sizes), 1, 1))
    return Gaussians(sizes / sizes.sum(), by_column.means[..., 0].T, covariances)
