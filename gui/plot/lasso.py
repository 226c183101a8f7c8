"""Selecting rows by drawing round them."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter

from engine.project.scene import NO_ROWS, Scene
from engine.stats.arrays import Floats, Ints
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.paint import DASHED, pen
from gui.plot.plot import SLACK, Plot
from gui.theme import faded

HINT = "Draw round rows to select them, or click one. Shift adds, Esc cancels."
ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class Lasso(QObject):
    """Takes the left button while its tool is chosen. Over one column it marks an interval."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self._plot = plot
        self._path: list[Floats] = []  # In pixels.
        for watched in (plot, plot.viewport()):
            watched.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            return self._plot.state.tool == "lasso" and self._follow(event)
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if self._path and (is_escape or event.type() == QEvent.Type.FocusOut):
            self._path = []
            self._plot.redraw()
        return False

    def _follow(self, event: QMouseEvent) -> bool:
        plot, kinds = self._plot, QEvent.Type
        pixel, is_left = (
            plot.pixel_of(event.position()),
            event.button() == Qt.MouseButton.LeftButton,
        )
        if event.type() in (kinds.MouseButtonPress, kinds.MouseButtonDblClick) and is_left:
            self._path = [pixel]
        elif not self._path:
            return False
        elif event.type() == kinds.MouseButtonRelease and is_left:
            rows = plot.state.results.available(self._rows)
            self._path, rows = [], NO_ROWS if rows is None else rows
            adding = event.modifiers() & ADDING
            plot.rows_selected.emit(np.union1d(plot.state.selection, rows) if adding else rows)
        else:
            self._path.append(pixel)
        plot.redraw()
        return True

    def _target(self) -> tuple[Scene, Frame, Floats | None]:
        """What is drawn round, with the coordinates of any margins."""
        return self._plot.state.scene, self._plot.frame, self._plot.margins

    def _outline(self) -> Floats:
        path = np.array(self._path)
        if self._target()[0].dimension == 2:
            return path
        left, right, bottom = path[:, 0].min(), path[:, 0].max(), self._plot.frame.height + 1
        return np.array([[left, -1], [right, -1], [right, bottom], [left, bottom]])

    def _rows(self) -> Ints:
        scene, frame, margins = self._target()
        size = len(scene.projection)
        if np.ptp(self._path, axis=0).max() < SLACK:
            place = frame.data(self._path[0])[:size]
            return scene.rows_near(place, 7 / np.abs(frame.scale[:size]), margins)[:1]
        # Looking each row up in a picture of the loop costs the same however long the loop is.
        width, height = int(frame.width), int(frame.height)
        picture = QImage(width, height, QImage.Format.Format_Grayscale8)
        picture.fill(0)
        with QPainter(picture) as painter:
            self._fill(painter, QColor("white"))
        inside = np.frombuffer(picture.constBits(), np.uint8).reshape(height, -1)
        at = scene.places(margins)
        x = (at[0] - frame.corner[0]) * frame.scale[0]
        y = (at[1] - frame.corner[1]) * frame.scale[1] if size == 2 else np.zeros(len(x))
        seen = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
        return np.asarray(seen[inside[y[seen].astype(int), x[seen].astype(int)] > 0])

    def _fill(self, painter: QPainter, colour: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(paint.polygon(self._outline()), Qt.FillRule.WindingFill)

    def draw(self, painter: QPainter) -> None:
        if len(self._path) > 1:
            theme, outline = self._plot.theme, self._outline()
            self._fill(painter, faded(theme.accent, 0.12))
            closed = np.vstack([outline, outline[:1]])
            paint.lines(painter, [closed], pen(theme.accent, 1.5 * theme.scale, DASHED))
