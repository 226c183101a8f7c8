"""The rows of a scatter-plot matrix, and the pictures that spare a drag from painting them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QImage, QPainter

from engine.analysis.fields import histogram
from engine.project.pairs import Cell, CellScene, PairsScene
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.left_out import LeftOutLayer
from gui.plot.pairs_grid import Grid
from gui.plot.points import PointLayer
from gui.plot.state import PlotState
from gui.theme import faded

MOST_HISTOGRAMS = 6  # More would hide one another.
MOST_RINGS = 100


class KeptPicture:
    """Paints again only when its key changes. A figure gets the shapes themselves."""

    def __init__(self) -> None:
        self._key: object = None
        self._image = QImage()

    def draw(
        self,
        painter: QPainter,
        frame: Frame,
        state: PlotState,
        key: object,
        draw: Callable[[QPainter], None],
    ) -> None:
        if state.is_figure:
            draw(painter)
            return
        ratio = painter.device().devicePixelRatioF()
        if (key := (key, frame, state.theme, ratio)) != self._key:
            self._image = QImage((frame.rect.size() * ratio).toSize(), QImage.Format.Format_RGB32)
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(state.theme.paper)
            with QPainter(self._image) as own:
                own.setRenderHints(painter.renderHints())
                own.setClipRect(frame.rect)
                draw(own)
            self._key = key
        painter.drawImage(0, 0, self._image)


class Rows:
    """The rows in every cell, with histograms on the diagonal."""

    def __init__(self, scene: PairsScene, grid: Grid, state: PlotState, weighted: bool) -> None:
        self._grid = grid
        self._points: dict[Cell, tuple[PointLayer, PlotState]] = {}
        self._outlines: dict[Cell, Floats] = {}  # Each (classes, corners, 2), in pixels.
        self._colours = [state.theme.muted, *map(state.theme.colour, scene.point_styles)]
        self.is_rough = False  # Some of the rows are still being counted.
        for cell, frame in grid.frames.items():
            own = CellScene(scene, cell, grid.gap_places if len(cell) == 2 else None)
            if len(cell) == 2:
                shrunk = min(max(min(frame.width, frame.height) / 250, 0.5), state.theme.scale)
                layer, theme = PointLayer(), replace(state.theme, scale=shrunk)
                layer.prepare(own, frame, theme, False)
                self._points[cell] = layer, PlotState(own, theme, is_figure=True)
            elif len(scene.point_styles) <= MOST_HISTOGRAMS:
                self._outlines[cell] = _histograms(own, frame, weighted)
            self.is_rough |= own.is_rough

    @property
    def is_dense(self) -> bool:
        return any(layer.is_dense for layer, _ in self._points.values())

    def draw(self, painter: QPainter, as_shapes: bool) -> None:
        for cell, (layer, state) in self._points.items():
            with self._grid.inside(painter, cell) as frame:
                LeftOutLayer().draw(painter, frame, state)
                layer.draw(painter, frame, as_shapes)
        for cell, outlines in self._outlines.items():
            with self._grid.inside(painter, cell):
                for outline, colour in zip(outlines, self._colours, strict=False):
                    paint.area(painter, outline, faded(colour, 0.22))


def _histograms(scene: CellScene, frame: Frame, weighted: bool) -> Floats:
    bins = int(min(max(2 * scene.results.size**0.45, 8), max(frame.width / 3, 8)))
    edges = np.linspace(*frame.x, bins + 1)
    heights = histogram(scene.cells((frame.x,), (bins,)), edges[1] - edges[0], weighted)
    return frame.at(edges.repeat(2), np.pad(heights.repeat(2, axis=1), ((0, 0), (1, 1))))


def draw_selected(painter: QPainter, grid: Grid, places: Floats, state: PlotState) -> None:
    """Rings around a few rows and dots on many, with ticks on the diagonal.

    They are in ink, since at this size the accent looks like one more class.
    """
    ink, unit = state.theme.ink, state.theme.scale
    banded = places
    if grid.gap_places:
        banded = np.where(np.isnan(places), np.array(grid.gap_places)[:, None], places)
    for cell in grid.cells:
        at = (banded if len(cell) == 2 else places)[list(cell)]
        at = at[:, ~np.isnan(at).any(axis=0)]
        with grid.inside(painter, cell) as frame:
            if len(cell) == 1:
                feet = np.unique(frame.at(at[0], 0).round(), axis=0)
                paint.segments(painter, feet, feet - [0, 8 * unit], paint.pen(ink, 1.6 * unit))
            elif at.shape[1] > MOST_RINGS:
                painter.setPen(paint.pen(ink, 2 * unit))
                painter.drawPoints(paint.polygon(frame.pixels(at.T)))
            else:
                for pixel in frame.pixels(at.T):
                    paint.dot(
                        painter, pixel, 5 * unit, None, paint.pen(state.theme.paper, 4 * unit)
                    )
                    paint.dot(painter, pixel, 5 * unit, None, paint.pen(ink, 1.6 * unit))
