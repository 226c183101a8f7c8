"""A uniform component for outliers, and the rows that plainly need it."""

from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..messages import Notes, quoted
from ..stats.arrays import Floats, Ints
from ..stats.low_rank import ALWAYS_DENSE

NOISE = "Noise"
FEWEST_ROWS, MOST_WILD = 20, 20
FEWEST_IN_A_CLUSTER = 5


@dataclass(frozen=True)
class Noise:
    """Uniform over the bounding box of the fitted rows, and just as dense outside it."""

    prior: float
    low: tuple[float, ...]
    high: tuple[float, ...]

    @property
    def log_widths(self) -> Floats:
        return np.log(np.subtract(self.high, self.low))

    def log_densities(self, x: Floats, sides: Ints | None) -> Floats:
        return -self.log_widths @ is_measured(x, sides)


def is_measured(x: Floats, sides: Ints | None) -> Floats:
    """Noise says nothing about a censored cell, as its limit is usually the edge of the box."""
    return (~np.isnan(x) if sides is None else ~np.isnan(x) & (sides == 0)).astype(float)


@job("Looking for outliers", lambda data: 10 * data.x.size)
def wild_cells(data: Dataset) -> dict[int, int]:
    """Each row that lies wildly far from all the rest, with a column in which it does."""
    rows = np.flatnonzero(data.usable)
    counts = None if data.counts is None else data.counts[rows]
    found: dict[int, int] = {}
    x = data.x if len(rows) == len(data) else data.x[:, rows]
    for column in _suspects(x) if counts is None and len(x) > ALWAYS_DENSE else range(len(x)):
        if not data.numeric[column].levels:
            found |= dict.fromkeys(rows[_wild(x[column], counts)].tolist(), column)
    return dict(sorted(found.items()))


def _suspects(x: Floats) -> list[int]:
    """Of many columns at once, those whose ends `_wild` would not take in at its first reach."""
    if not x.size:
        return []
    ordered, last = np.sort(x, axis=1), np.maximum((~np.isnan(x)).sum(axis=1) - 1, 0)
    few, each = np.minimum(np.clip((last + 1) // 30, 1, MOST_WILD), last), np.arange(len(x))
    lowest, low, high, highest = (ordered[each, at] for at in (0, few, last - few, last))
    return np.flatnonzero(np.maximum(low - lowest, highest - high) > high - low).tolist()


def _wild(cells: Floats, counts: Floats | None) -> Ints:
    """The few values that lie farther from all the others than those are wide."""
    values, none = cells[~np.isnan(cells)], np.empty(0, np.intp)
    if counts is not None:  # More copies than this make no difference to the ends.
        copies = np.minimum(counts[~np.isnan(cells)], 30 * MOST_WILD).astype(np.intp)
        values = values.repeat(copies) if (copies > 1).any() else values
    if (total := len(values)) < FEWEST_ROWS:
        return none
    few = min(max(total // 30, 1), MOST_WILD)
    ends = np.partition(values, [few, total - few - 1])
    lowest, highest = np.sort(ends[: few + 1]), np.sort(ends[total - few - 1 :])
    low, high = lowest[-1], highest[0]
    while low < high:  # Take in whatever lies within reach, until nothing more does.
        reach = high - low
        wider = lowest[lowest >= low - reach][0], highest[highest <= high + reach][-1]
        if wider == (low, high):
            break
        low, high = wider
    # A column that is nearly constant, or a short scale, has no width to judge by.
    if (lowest[0], highest[-1]) == (low, high) or len(np.unique(ends[few:-few][:5000])) < 5:
        return none

    def stray(outer: Floats) -> bool:
        return len(outer) < FEWEST_IN_A_CLUSTER or np.ptp(outer) > (high - low) / 2

    below, above = stray(lowest[lowest < low]), stray(highest[highest > high])
    return np.flatnonzero((cells < low) & below | (cells > high) & above)


def wild_notes(data: Dataset, wild: dict[int, int], are_noise: bool) -> Notes:
    if not wild:
        return ()

    def cell(row: int, column: int) -> str:
        feature = data.numeric[column]
        value = feature.in_own_units(data.x[column, row])
        return f"row {row + 1:,} ({quoted(feature.name)} is {value:g})"

    named = ", ".join(cell(*item) for item in list(wild.items())[:MOST_WILD])
    rest = f" and {len(wild) - MOST_WILD:,} more" if len(wild) > MOST_WILD else ""
    fate = "Set aside as noise" if are_noise else "Check these, as they weigh heavily on the fit"
    return (f"Wildly far from all the rest: {named}{rest}. {fate}.",)
