"""The rows and columns that a mixture is fitted to."""

from dataclasses import dataclass

import numpy as np

from engine import progress
from engine.data.dataset import Dataset
from engine.data.roles import Feature
from engine.messages import InputError, Notes, counted
from engine.models.columns import CELL_ROUNDING, informative
from engine.models.em import EMProblem
from engine.models.locks import Lock, LockedValues
from engine.models.settings import MOST_COMPONENTS
from engine.models.sufficient_stats import pooled_stats
from engine.models.supervised import gaps_note, nothing_varies
from engine.models.whitened import WhitenedData
from engine.stats.arrays import Floats, Ints
from engine.stats.family import Shape
from engine.stats.gaussians import is_positive_definite


@dataclass(frozen=True, eq=False)
class MixtureData:
    numeric: tuple[Feature, ...]
    whitened: WhitenedData
    y: Ints  # The labels of the whitened rows, which only a start may use.
    distinct_rows: int  # Exact up to MOST_COMPONENTS.
    notes: Notes

    def problem(self, components: int, shared: bool, locks: tuple[Lock, ...] = ()) -> EMProblem:
        if components > self.distinct_rows:
            raise InputError(
                f"{counted(components, 'component')} cannot be fitted to "
                f"{counted(self.distinct_rows, 'distinct row')}. Choose fewer components."
            )
        if components > MOST_COMPONENTS:
            raise InputError(f"A mixture can have at most {MOST_COMPONENTS} components.")
        held = LockedValues.of(locks, components, len(self.numeric), shared)
        whitened = self.whitened
        return EMProblem(whitened, shared, held and held.mapped(whitened.to_unit, whitened.centre))


def prepare(data: Dataset, shape: Shape) -> MixtureData:
    stats = pooled_stats(data)
    x, y = data.x, data.y
    if stats.complete.counts[0] < len(data):
        x, y = x.compress(data.complete, axis=1), y[data.complete]
    if not x.size:
        raise nothing_varies(stats)
    steps, values = np.transpose([_step_and_values(column) for column in x])
    kept, notes = informative(data.numeric, stats.complete, shape == "full", steps)
    if not kept:
        raise nothing_varies(stats)
    whole = stats.complete.marginal(kept)
    rows = int(whole.counts[0])
    if shape == "full" and (rows <= len(kept) or not is_positive_definite(whole.scatter[0])):
        raise InputError(
            f"{counted(rows, 'row')} cannot give a full covariance of "
            f"{counted(len(kept), 'column')}. Add rows, or choose a diagonal covariance."
        )
    features = tuple(data.numeric[position] for position in kept)
    x, most = x[kept] if len(kept) < len(x) else x, int(values[kept].max())
    distinct = most if most > MOST_COMPONENTS else _count_distinct(x)
    whitened = WhitenedData.of(x, whole, steps[kept], shape)
    return MixtureData(features, whitened, y, distinct, gaps_note(stats) + notes)


def _step_and_values(column: Floats) -> tuple[float, int]:
    """The smallest gap between distinct values, and how many values there are."""
    progress.report()
    ordered = np.sort(column)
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
