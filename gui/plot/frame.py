"""Data coordinates against pixels, and the things in a plot that can be grabbed."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt

from engine.cached import cached_property
from engine.project.page import Page
from engine.stats.arrays import Floats

REACH = 13.0  # How near, in pixels, the pointer must come to a handle.


@dataclass(frozen=True)
class Frame:
    """The ranges that a plot shows and its size in pixels, which convert one to the other."""

    x: tuple[float, float]
    y: tuple[float, float]
    width: float
    height: float

    @cached_property
    def scale(self) -> Floats:
        """(2,): pixels per unit; negative for y, since pixels count downwards."""
        (left, right), (bottom, top) = self.x, self.y
        return np.array([self.width / (right - left), self.height / (bottom - top)])

    @cached_property
    def corner(self) -> Floats:
        return np.array([self.x[0], self.y[1]])

    @property
    def centre(self) -> Floats:
        return np.asarray(np.array([self.width, self.height]) / 2)

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    def pixels(self, points: Floats) -> Floats:
        """For (..., 2). Far points are pulled in, as Qt cannot draw to huge coordinates."""
        return ((points - self.corner) * self.scale).clip(-1e6, 1e6)

    def at(self, x: Floats | float, y: Floats | float) -> Floats:
        points = np.empty((*np.broadcast(x, y).shape, 2))
        points[..., 0], points[..., 1] = x, y
        return self.pixels(points)

    def data(self, pixels: Floats) -> Floats:
        return pixels / self.scale + self.corner

    def round_step(self, pixels: float = 20) -> Floats:
        """For each axis, the 1, 2 or 5 times a power of ten that is at least this many pixels."""
        least = pixels / np.abs(self.scale)
        power = 10 ** np.floor(np.log10(least))
        factors = np.array([1, 2, 5, 10])
        step: Floats = power * factors[np.searchsorted(factors[:-1], least / power)]
        return step


def snapped(values: Floats, step: Floats | float) -> Floats:
    """To a multiple of `step`, without the stray last digit of 3 × 0.1."""
    return np.array([float(f"{value:.15g}") for value in np.round(values / step) * step])


@dataclass(frozen=True, eq=False)
class Drag:
    """A movement of the pointer from `start` to `now`, each (2,) in pixels, and the keys held."""

    start: Floats
    now: Floats
    constrain: bool = False  # Shift
    snap: bool = False  # Ctrl

    @property
    def offset(self) -> Floats:
        return self.now - self.start

    def moved(self, place: Floats, frame: Frame) -> Floats:
        """Where a place in the data, of one coordinate or two, goes with this drag."""
        offset, size = self.offset, len(place)
        if self.constrain and size == 2:
            offset = offset * (np.arange(2) == np.abs(offset).argmax())
        new = place + (offset / frame.scale)[:size]
        if not self.snap:
            return new
        return np.where(offset[:size] != 0, snapped(new, frame.round_step()[:size]), new)


@dataclass(frozen=True, eq=False)
class Grip:
    """Something to drag or click. `drag` works from the page as it was when grabbed."""

    key: Hashable
    at: Floats  # (2,), in pixels.
    hint: str
    name: str = ""  # Of the undo step.
    drag: Callable[[Drag], Page] | None = None
    click: Callable[[Drag], object] | None = None
    cursor: Qt.CursorShape = Qt.CursorShape.SizeAllCursor
    acts_on_press: bool = False
    readout: Callable[[], str] | None = None  # Its value now, which is written beside it.


def nearest(grips: list[Grip], pixel: Floats, reach: float = REACH) -> Grip | None:
    """Of two at the same distance, the earlier."""
    if not grips:
        return None
    distances = np.linalg.norm(np.array([grip.at for grip in grips]) - pixel, axis=1)
    return grips[int(distances.argmin())] if distances.min() <= reach else None
