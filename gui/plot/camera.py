"""A box in three dimensions, seen from an angle and fitted to a plot."""

from dataclasses import dataclass

import numpy as np

from engine.cached import cached_property
from engine.stats.arrays import Floats
from engine.stats.ellipses import rotation

HEIGHT = 1.15  # Of the box, whose floor runs from −1 to 1 each way.
DIAGONAL = 8**0.5  # Of the floor.


@dataclass(frozen=True, eq=False)
class Camera:
    """Looks at the box without perspective. Places in the box are (..., 3)."""

    turn: float  # Degrees. At 0, x runs to the right and y away.
    tilt: float  # Degrees above the floor.
    size: Floats  # (2,): of the plot, in pixels.
    margin: float  # For the labels.

    @cached_property
    def _axes(self) -> Floats:
        """(3, 3): the directions to the right, down the screen and away along the floor."""
        right, away = rotation(np.radians(self.turn))
        sin, cos = np.sin(np.radians(self.tilt)), np.cos(np.radians(self.tilt))
        return np.array([[*right, 0], [*-sin * away, -cos], [*away, 0]])

    @cached_property
    def _placing(self) -> tuple[Floats, float]:
        """The pixel of the floor's centre, and the scale. Turning changes neither."""
        sin, cos = np.sin(np.radians(self.tilt)), np.cos(np.radians(self.tilt))
        below = DIAGONAL / 2 * sin
        above = max(below, HEIGHT * cos + 0.4 * sin)
        room = np.maximum(self.size - 2 * self.margin, 8)
        scale = float((room / [DIAGONAL, above + below]).min())
        return self.size / 2 + np.array([0, scale * (above - below) / 2]), scale

    def pixels(self, places: Floats) -> Floats:
        centre, scale = self._placing
        return np.asarray(centre + scale * places @ self._axes[:2].T)

    def depths(self, places: Floats) -> Floats:
        """Along the floor. Of two cells of a surface over it, the deeper cannot hide the other."""
        return np.asarray(places @ self._axes[2])

    @property
    def light(self) -> Floats:
        """(3,): towards a lamp over the viewer's left shoulder."""
        right, _, away = self._axes
        return np.asarray(-0.6 * right - 0.4 * away + np.array([0, 0, 0.7]))
