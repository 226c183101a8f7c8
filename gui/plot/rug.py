"""The rows of one column: a rug, a histogram, and stems up to a curve."""

import numpy as np
from PySide6.QtGui import QColor, QPainter

from engine.analysis.fields import curves, histogram
from engine.project.scene import MOST_MARKERS, ProjectedModel, Scene
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.paint import pen
from gui.theme import Theme, faded

HEIGHT = 16.0  # Of the strip under the curves, in pixels.
FEW = 30  # Up to this many rows are dots, in which a blend of colours can be seen.


class Rug:
    """The rows of one column, prepared once for each frame and then painted."""

    def __init__(
        self, scene: Scene, frame: Frame, theme: Theme, weighted: bool, moving: bool
    ) -> None:
        points, size = scene.points, scene.results.size
        self._theme = theme
        self._colours = [theme.muted, *map(theme.colour, scene.point_styles)]
        listed = ~np.isnan(points.at[0]) & (size <= MOST_MARKERS)
        self._xs, self._classes = points.at[0, listed], points.classes[listed] + 1
        self._blends: Floats | None = None  # (3, rows): red, green and blue.
        self._bars: tuple[Floats, Floats] | None = None  # (bins + 1,) and (colours, bins).
        if size <= FEW:
            palette, shares = paint.rgb(self._colours), scene.shares
            own = palette[:, self._classes]
            self._blends = own if shares is None else palette[:, 1:] @ shares[:, listed]
            return
        step = float(frame.round_step(frame.width / min(3 * size**0.5, 120))[0])
        first, last = np.floor(frame.x[0] / step) - 0.5, np.ceil(frame.x[1] / step) + 0.5
        edges = np.arange(first, last + 0.5) * step
        counts = scene.cells(((float(edges[0]), float(edges[-1])),), (len(edges) - 1,), moving)
        self._bars = edges, histogram(counts, step, weighted)

    @property
    def tallest(self) -> float:
        return float(self._bars[1].max()) if self._bars else 0.0

    def draw(self, painter: QPainter, frame: Frame, stems_to: ProjectedModel | None) -> None:
        unit, feet = self._theme.scale, frame.at(self._xs, 0)
        if self._bars:
            xs = np.repeat(self._bars[0], 2)
            for heights, colour in zip(self._bars[1], self._colours, strict=False):
                if heights.any():
                    outline = frame.at(xs, np.pad(np.repeat(heights, 2), 1))
                    paint.area(painter, outline, faded(colour, 0.14))
        if stems_to:
            tops = frame.at(self._xs, curves(stems_to.gaussians, self._xs, weighted=False)[0])
            colour = self._theme.colour(stems_to.styles[0])
            paint.segments(painter, feet, tops, pen(faded(colour, 0.35 if self._bars else 0.9)))
        if self._blends is not None:
            for foot, blend in zip(feet, self._blends.T.astype(int).tolist(), strict=True):
                paint.dot(
                    painter, foot + np.array([0, HEIGHT * unit / 2]), 5 * unit, QColor(*blend)
                )
            return
        for index, colour in enumerate(self._colours):
            tops = feet[self._classes == index] + np.array([0, 3])
            bottoms = tops + np.array([0, HEIGHT * unit - 6])
            paint.segments(painter, tops, bottoms, pen(faded(colour, 0.6)))
