"""The samples in a legend that pyqtgraph cannot draw."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter
from PySide6.QtWidgets import QGraphicsItem

from gui.plot import paint

WIDTH, HEIGHT = 44, 20  # Pixels. A whole pattern of dashes fits beside the marker.


def draw_ramp(painter: QPainter, band: QRectF, ramp: tuple[QColor, ...]) -> None:
    """Filled, since Qt's SVG writer would draw a stroke with a gradient in black."""
    gradient = QLinearGradient(band.topLeft(), band.topRight())
    for at, colour in zip(np.linspace(0, 1, len(ramp)).tolist(), ramp, strict=True):
        gradient.setColorAt(at, colour)
    painter.fillRect(band, gradient)


class RampKey(pg.ItemSample):  # type: ignore[misc]
    """A band that runs through some colours."""

    def __init__(self, item: QGraphicsItem, ramp: tuple[QColor, ...]) -> None:
        super().__init__(item)
        self._ramp = ramp

    def paint(self, painter: QPainter, *_: Any) -> None:
        draw_ramp(painter, self.boundingRect().adjusted(0, 5, 0, -5), self._ramp)


class GreyKey(pg.ItemSample):  # type: ignore[misc]
    """A class's dashes and its marker, since no hue ties one to the other."""

    def __init__(
        self, item: QGraphicsItem, colour: QColor, slot: int | None, style: Qt.PenStyle
    ) -> None:
        super().__init__(item)
        self._colour, self._slot, self._style = colour, slot, style
        self.setFixedWidth(WIDTH)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, WIDTH, HEIGHT)

    def paint(self, painter: QPainter, *_: Any) -> None:
        slot, colour = self._slot, self._colour
        start, end = np.array([[0, HEIGHT / 2], [WIDTH - 5, HEIGHT / 2]])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if slot is None or slot >= 0:
            line = np.array([start, end - (4 if slot is None else 8) * np.array([1, 0])])
            paint.lines(painter, [line], paint.pen(colour, 1.6, self._style))
        if slot == paint.RING:
            paint.dot(painter, end, 4.5, None, paint.pen(colour))
        elif slot is not None:
            painter.fillPath(paint.marker(slot, 3.6).translated(*end.tolist()), colour)
