"""Small charts as plain figures, which the window and the reports draw alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .stats.arrays import Floats, Ints

Mark = Literal["line", "dashes", "points", "line and points", "columns", "bars", "area"]
Ticks = Sequence[tuple[float, str]]


@dataclass(frozen=True, eq=False)
class Series:
    """Places, and how to mark them. Columns and areas rise from y = 0, and bars run from x = 0."""

    name: str  # For the legend, which leaves out those with none.
    x: Floats
    y: Floats  # A NaN breaks a line.
    mark: Mark = "line"
    slot: int | None = 0  # In the palette of the classes. None is grey, for a line of reference.
    colour: str | None = None  # "#rrggbb", in place of the slot's.
    interval: tuple[Floats, Floats] | None = None  # Of y; for bars, of x.
    rows: Ints | None = None  # The table's row behind each point, which a click selects.
    is_pending: bool = False  # A plot goes on showing the last series of this name, faintly.


@dataclass(frozen=True, eq=False)
class Chart:
    """A titled set of series on one pair of axes."""

    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    caption: str = ""
    x_ticks: Ticks | None = None  # Otherwise round numbers.
    y_ticks: Ticks | None = None
    in_window: bool = True  # False where the window has a plot of its own, to drag.

    def extent(self) -> Floats:
        """(2, 2): the least and the most of x, then of y."""
        xs: list[Floats] = [np.empty(0)]
        ys = xs.copy()
        for one in self.series:
            along, across = (xs, ys) if one.mark == "bars" else (ys, xs)
            xs.append(one.x)
            ys.append(one.y)
            along += one.interval or ()
            if one.mark in ("columns", "bars"):
                places = across[-1]
                along.append(np.zeros(1))
                across += [places - spacing(places) / 2, places + spacing(places) / 2]
        return np.array([_ends(np.concatenate(values)) for values in (xs, ys)])


def spacing(places: Floats) -> float:
    """The room that each column or bar has."""
    gaps = np.diff(np.unique(places))
    return float(gaps.min()) if len(gaps) else 1.0


def _ends(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    pad = 0 if high > low else abs(low) / 10 or 1
    return low - pad, high + pad
