"""The rows and columns that a mixture is fitted to."""

from dataclasses import dataclass, replace

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..data.roles import Feature
from ..jobs import job
from ..messages import InputError, Notes, counted
from ..stats.arrays import Floats, Ints
from ..stats.family import Family, Shape
from ..stats.gaussians import is_positive_definite
from ..stats.moments import Moments
from .columns import CELL_ROUNDING, informative
from .em import EMProblem
from .kind import Kind
from .locks import Lock, LockedValues
from .settings import MOST_COMPONENTS
from .sufficient_stats import pooled_stats
from .supervised import gaps_note, nothing_varies
from .whitened import WhitenedData


@dataclass(frozen=True, eq=False)
class MixtureData:
    """The rows and columns of a mixture, ready for EM."""

    kind: Kind  # Of the models that are fitted to them.
    numeric: tuple[Feature, ...]
    whitened: WhitenedData
    y: Ints  # The labels of the whitened rows, which only a start may use.
    distinct_rows: int  # Exact up to MOST_COMPONENTS.
    notes: Notes

    def problem(self, components: int, family: Family, locks: tuple[Lock, ...] = ()) -> EMProblem:
        if components > self.distinct_rows:
            raise InputError(
                f"{counted(components, 'component')} cannot be fitted to "
                f"{counted(self.distinct_rows, 'distinct row')}. Choose fewer components."
            )
        if components > MOST_COMPONENTS:
            raise InputError(f"A mixture can have at most {MOST_COMPONENTS} components.")
        held = LockedValues.of(locks, components, len(self.numeric), family.shared)
        whitened = self.whitened
        return EMProblem(whitened, family, held and held.mapped(whitened.to_unit, whitened.centre))


@job("Preparing the rows", lambda data, *_: 40 * len(data.x) * (len(data) + 200))
def prepare(data: Dataset, shape: Shape, kind: Kind) -> MixtureData:
    stats = pooled_stats(data)
    rows = data.numbers_only
    if not rows.usable.all():
        rows = rows.rows(np.flatnonzero(rows.usable))
    if rows.counts is not None and (rows.counts == 1).all():  # They only marked the rows to use.
        rows = replace(rows, counts=None)
    if not rows.x.size:
        raise nothing_varies(stats)
    steps, values = np.transpose([_step_and_values(column) for column in rows.x])
    kept, notes = informative(stats, shape == "full", steps)
    if not kept:
        raise nothing_varies(stats)
    rows, whole, size = rows.columns(kept), stats.complete.marginal(kept), stats.observed[0]
    if stats.parts:  # Only a centre and a scale are needed.
        apart = stats.by_column[kept, 0]
        variances = np.diag(apart.scatter[:, 0, 0] / apart.counts)
        whole = Moments(np.ones(1), apart.means.T, variances[None])
    if shape == "full" and (size <= len(kept) or not is_positive_definite(whole.scatter[0])):
        raise InputError(
            f"{counted(size, 'row')} cannot give a full covariance of "
            f"{counted(len(kept), 'column')}. Add rows, or choose a diagonal covariance."
        )
    most = int(values[kept].max())
    distinct = most if most > MOST_COMPONENTS else _count_distinct(rows.x)
    whitened = WhitenedData.of(rows, whole, steps[kept], shape)
    return MixtureData(kind, rows.numeric, whitened, rows.y, distinct, gaps_note(stats) + notes)


def _step_and_values(column: Floats) -> tuple[float, int]:
    """The smallest gap between distinct values, and how many values there are."""
    progress.report()
    ordered = np.sort(column)
    ordered = ordered[: max(np.searchsorted(ordered, np.nan), 1)]
    gaps = np.diff(ordered)
    # 0.1 + 0.2 and 0.3 are one value; their gap would make a coarse column look fine.
    real = gaps > CELL_ROUNDING * max(abs(ordered[0]), abs(ordered[-1]))
    step = gaps.min(where=real, initial=ordered[-1] - ordered[0])
    return float(step), int(np.count_nonzero(real)) + 1


def _count_distinct(x: Floats) -> int:
    """Stops counting once there are more than any mixture needs."""
    groups = np.zeros(x.shape[1], np.intp)
    for column in x:
        codes = np.searchsorted(np.unique(column), column)
        kinds, groups = np.unique(groups * (codes.max() + 1) + codes, return_inverse=True)
        if len(kinds) > MOST_COMPONENTS:
            break
    return len(kinds)
