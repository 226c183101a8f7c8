"""Where things stand in the Profile view: a strip for each column, and in it a lane for each
component."""

from dataclasses import dataclass

import numpy as np

from engine.cached import cached_property
from engine.project.profile import ProfileAxes
from engine.stats.arrays import Floats
from gui.plot.frame import Frame

RULER = 15.0  # Pixels, under a strip that has a scale of its own.
WIDEST_LANE = 26.0


def comfortable_height(lanes: int, has_ruler: bool) -> float:
    """Of a strip in which every lane can be told from the next."""
    return max(32.0, 10 + min(7.0 * lanes, 48 + 3.0 * lanes)) + RULER * has_ruler


@dataclass(frozen=True)
class Strips:
    """All lengths are in the plot's pixels."""

    axes: ProfileAxes
    width: float
    top: float  # The strips scroll between this and `bottom`.
    bottom: float
    height: float  # Of one strip.
    scrolled: float
    unit: float  # The theme's scale.

    @cached_property
    def ruler(self) -> float:
        """The room for each strip's own numbers, which go when it is squeezed."""
        has_room = self.axes.scaling == "separate" and self.height >= (RULER + 10) * self.unit
        return RULER * self.unit * has_room

    @cached_property
    def tops(self) -> Floats:
        return self.top - self.scrolled + self.height * np.arange(len(self.axes), dtype=float)

    @cached_property
    def middles(self) -> Floats:
        return self.tops + (self.height - self.ruler) / 2

    @cached_property
    def visible(self) -> range:
        last = int((self.scrolled + self.bottom - self.top - 1) // self.height)
        return range(int(self.scrolled // self.height), min(last + 1, len(self.axes)))

    @property
    def drawn(self) -> slice:
        """With one more at each end, to which lines lead."""
        return slice(max(self.visible.start - 1, 0), self.visible.stop + 1)

    def lane(self, count: int) -> float:
        room = self.height - self.ruler
        return min(max(room - 10 * self.unit, 0.6 * room) / count, WIDEST_LANE * self.unit)

    def xs(self, values: Floats) -> Floats:
        """For (..., columns)."""
        return (self.axes.shares(values) * self.width).clip(-1e5, 1e5)

    def lines(self, values: Floats) -> Floats:
        """(rows, drawn strips, 2), for (rows, columns)."""
        xs = self.xs(values)[:, self.drawn]
        return np.stack([xs, np.broadcast_to(self.middles[self.drawn], xs.shape)], axis=-1)

    def frame(self, strip: int) -> Frame:
        """Of one strip's axis."""
        ends = float(self.axes.lows[strip]), float(self.axes.highs[strip])
        return Frame(ends, (0, 1), self.width, self.height)


def distances(lines: Floats, pixel: Floats) -> Floats:
    """From `pixel` to each of (lines, points, 2). A line is broken wherever a point is NaN."""
    starts, steps = lines[:, :-1], np.diff(lines, axis=1)
    along = (((pixel - starts) * steps).sum(axis=-1) / (steps**2).sum(axis=-1)).clip(0, 1)
    nearest = np.concatenate([starts + along[..., None] * steps, lines], axis=1)
    return np.asarray(np.nan_to_num(np.linalg.norm(nearest - pixel, axis=-1), nan=np.inf).min(1))
