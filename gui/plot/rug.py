"""The rows of one column: a rug, a histogram, and stems up to a curve."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from engine.analysis.fields import curves, histogram
from engine.project.scene import MOST_MARKERS, ProjectedModel, Scene
from engine.stats.arrays import Floats, Ints, spread_out
from gui.plot import paint, pies
from gui.plot.frame import Frame
from gui.plot.paint import pen
from gui.theme import Theme, faded

HEIGHT = 16.0  # Of the strip under the curves, in pixels.
FEW = 30  # Up to this many rows are dots, or pies if classes share them.


class Rug:
    """The rows of one column, prepared once for each frame and then painted."""

    def __init__(
        self, scene: Scene, frame: Frame, theme: Theme, weighted: bool, moving: bool, bars: bool
    ) -> None:
        points, size = scene.points, scene.results.size
        self._theme = theme
        self._colours = [theme.muted, *map(theme.colour, scene.point_styles)]
        listed = ~np.isnan(points.at[0]) & (size <= MOST_MARKERS)
        rows = points.censored
        listed[rows] = False
        self._limits: Floats = np.empty((3, 0))  # Each limit, its side and its class, once.
        if points.sides is not None:
            rows = rows[spread_out(len(rows), 300)]
            each = [points.at[0, rows], points.sides[0, rows], points.classes[rows] + 1]
            self._limits = np.unique(each, axis=1)
        self._lengths: Floats = np.ones(listed.sum())
        if (counts := points.frequencies) is not None:
            self._lengths, size = (
                np.sqrt(counts[listed] / counts.max()),
                max(size, int(counts.sum())),
            )
        self._xs, self._classes = points.at[0, listed], points.classes[listed] + 1
        self._labelled: Floats = np.empty((2, 0))  # Each one's place and class, among EM's rows.
        if points.labelled is not None:
            rows = np.flatnonzero(points.labelled & ~np.isnan(points.at[0]))
            rows = rows[spread_out(len(rows), 100)]
            self._labelled = np.array([points.at[0, rows], points.classes[rows] + 1])
        self._fills: Ints | None = None  # (slices, rows): colours.
        self._bars: tuple[Floats, Floats] | None = None  # (bins + 1,) and (colours, bins).
        if size <= FEW:
            shares = scene.shares
            owners = self._classes[None] if shares is None else pies.slices(shares[:, listed]) + 1
            self._fills = np.array([colour.rgb() for colour in self._colours])[owners]
            return
        if not bars and size <= MOST_MARKERS:  # More rows than that have no rug.
            return
        step = float(frame.round_step(frame.width / min(3 * size**0.5, 120))[0])
        origin = 0.0
        if counts is not None and len(values := np.unique(points.at[0, points.at[0] < np.inf])) > 1:
            # Bars hold whole classes of a frequency table, or they would rise and fall in turn.
            spacing = float(np.median(np.diff(values)))
            step = spacing * max(round(step / spacing), 1)
            origin = values[0] + (step - spacing) / 2
        low, high = (np.array(frame.x) - origin) / step
        edges = origin + np.arange(np.floor(low) - 0.5, np.ceil(high) + 1) * step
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
        # Classes often share a limit, so each has a lane of its own.
        censored = np.unique(self._limits[2]).astype(int).tolist()
        for lane, index in enumerate(censored):
            limits, sides, _ = self._limits[:, self._limits[2] == index]
            tails = frame.at(limits, 0) + np.array(
                [0, HEIGHT * unit * (lane + 0.5) / len(censored)]
            )
            ink = pen(self._colours[index], 1.5 * unit)
            paint.arrows(painter, tails, np.outer(sides, [18 * unit, 0]), ink)
        if self._fills is not None:
            for (x, y), size, fill in zip(feet, self._lengths, self._fills.T.tolist(), strict=True):
                pies.draw_pie(painter, QPointF(x, y + HEIGHT * unit / 2), 6 * unit * size, fill)
        for index, colour in enumerate(self._colours if self._fills is None else ()):
            tops = feet[self._classes == index] + np.array([0, 3])
            bottoms = tops + np.outer(self._lengths[self._classes == index], [0, HEIGHT * unit - 6])
            paint.segments(painter, tops, bottoms, pen(faded(colour, 0.6)))
        for x, index in self._labelled.T.tolist():
            at = frame.at(x, 0) + np.array([0, HEIGHT * unit / 2])
            paint.dot(
                painter, at, 5 * unit, self._colours[int(index)], pen(self._theme.ink, 1.5 * unit)
            )
