"""A class's ellipse as seen on screen, and what dragging its parts does."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.analysis.projection import correlation, covariance_from
from engine.models.model import Model
from engine.stats.arrays import Floats, outer, symmetric
from engine.stats.ellipses import principal_axes, radius_holding, rotation
from engine.stats.family import Shape
from engine.stats.gaussians import Gaussians
from gui.plot import paint
from gui.plot.frame import Drag, Frame, snapped
from gui.plot.haste import stroke_with

HELD = 0.95  # The share of a class inside the ellipse that has the handles.
RADIUS = radius_holding(HELD)
THINNEST = 2.0  # Pixels.
CONSTRAINED_TURN = math.radians(15)
_TURNS = np.linspace(0, 2 * np.pi, 65)
_COSINES, _SINES = np.cos(_TURNS), np.sin(_TURNS)
_COSINE_STEPS, _SINE_STEPS = np.diff(_COSINES, prepend=1), np.diff(_SINES, prepend=0)

Reshape = Callable[[Drag], Floats]  # Gives a (2, 2) linear map of the screen about the centre.


@dataclass(frozen=True, eq=False)
class Ellipse:
    """A Gaussian's contours on screen. Places are (2,), in pixels."""

    centre: Floats
    angle: float
    deviations: Floats  # (2,): in pixels, along that angle and across it.

    @property
    def ends(self) -> Floats:
        """(4, 2): the ends of the axes: first, second, then the opposite of each."""
        axes = (rotation(self.angle) * self.deviations * RADIUS).T
        return self.centre + np.vstack([axes, -axes])

    def reach(self, pixel: Floats) -> float:
        """1 on the outline, and less inside it."""
        return math.hypot(*self._standardised(pixel)) / RADIUS

    def gap(self, pixel: Floats) -> float:
        """Roughly how many pixels lie between `pixel` and the outline."""
        standard = self._standardised(pixel)
        slope = math.hypot(*standard / self.deviations) / max(math.hypot(*standard), 1e-9)
        return abs(math.hypot(*standard) - RADIUS) / max(slope, 1e-9)

    def _standardised(self, pixel: Floats) -> Floats:
        return (pixel - self.centre) @ rotation(self.angle) / self.deviations

    def draw(
        self, painter: QPainter, probability: float, stroke: QPen | None, fill: QColor | None = None
    ) -> None:
        radii = (self.deviations * radius_holding(probability)).tolist()
        if max(radii) > 5e4:  # Zoomed so far in that Qt would take seconds over the dashes.
            return
        painter.save()
        painter.translate(*self.centre.tolist())
        painter.rotate(math.degrees(self.angle))
        painter.setBrush(fill or Qt.BrushStyle.NoBrush)
        if stroke and not fill:
            stroke_with(painter, stroke, lambda: painter.drawEllipse(QPointF(), *radii))
        else:
            painter.setPen(stroke or Qt.PenStyle.NoPen)
            painter.drawEllipse(QPointF(), *radii)
        painter.restore()

    def draw_dotted(self, painter: QPainter, colour: QColor, unit: float) -> None:
        """The outline as evenly spaced dots, which are much quicker than a dotted pen."""
        x, y = self.deviations * RADIUS
        lengths = np.hypot(x * _COSINE_STEPS, y * _SINE_STEPS).cumsum()
        count = int(min(lengths[-1] / (5 * unit), 2000)) + 1
        turns = np.interp(np.arange(count) * (lengths[-1] / count), lengths, _TURNS)
        dots = (rotation(self.angle) @ np.array([x * np.cos(turns), y * np.sin(turns)])).T
        painter.setPen(QPen(colour, 2 * unit))
        painter.drawPoints(paint.polygon((self.centre + dots).clip(-1e6, 1e6)))

    def label_place(self, probability: float) -> Floats:
        """On the upper outline, between two handles."""
        between = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * self.deviations / math.sqrt(2)
        places = self.centre + radius_holding(probability) * between @ rotation(self.angle).T
        top: Floats = places[(places @ [0.01, 1]).argmin()]
        return top

    def by_end(self, end: int, freedom: Shape) -> Reshape:
        grabbed = self.ends[end] - self.centre
        length = math.hypot(*grabbed)
        stretched = (np.arange(2) == end % 2) | (freedom == "spherical")

        def reshape(drag: Drag) -> Floats:
            to, turn = grabbed + drag.offset, 0.0
            if freedom == "full":
                direction = math.atan2(to[1], to[0])
                if drag.constrain:
                    direction = round(direction / CONSTRAINED_TURN) * CONSTRAINED_TURN
                turn = direction - math.atan2(grabbed[1], grabbed[0])
            new_length = max(abs(float(to @ rotation(turn) @ grabbed)) / length, THINNEST)
            stretch = np.where(stretched, new_length / length, 1)
            return rotation(self.angle + turn) * stretch @ rotation(self.angle).T

        return reshape

    def by_outline(self) -> Reshape:
        least = min(THINNEST / (RADIUS * float(self.deviations.min())), 1)

        def reshape(drag: Drag) -> Floats:
            before, after = (math.dist(at, self.centre) for at in (drag.start, drag.now))
            return np.eye(2) * max(after / max(before, 1), least)

        return reshape


def ellipses_of(gaussians: Gaussians, frame: Frame, angles: Sequence[float] = ()) -> list[Ellipse]:
    """Each keeps near to its earlier angle, so that its handles do not swap."""
    near = angles if len(angles) == len(gaussians) else [0.0] * len(gaussians)
    centres, on_screen = frame.pixels(gaussians.means), gaussians.covariances * outer(frame.scale)
    return [
        Ellipse(centre, *principal_axes(covariance, angle))
        for centre, covariance, angle in zip(centres, on_screen, near, strict=True)
    ]


def sharing(model: Model, component: int) -> str:
    """The end of a hint: what else changes when this component is reshaped."""
    family, bound = model.family_of(component)
    if len(bound) < 2 or not family.in_common:
        return ""
    return f" {'Its class’s components' if model.families else 'All'} share one {family.in_common}."


def reshaped(
    covariance: Floats, on_screen: Floats, frame: Frame, snap: bool
) -> tuple[Floats, Floats | None]:
    """The new covariance in data coordinates, and the map that gives it unless it was snapped."""
    change = on_screen * frame.scale / frame.scale[:, None]
    new = symmetric(change @ covariance @ change.T)
    if not snap:
        return new, change
    step = frame.round_step() / 2
    deviations = np.maximum(snapped(np.sqrt(np.diag(new)), step), step)
    return covariance_from(deviations, min(max(round(correlation(new), 1), -0.9), 0.9)), None
