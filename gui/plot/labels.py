"""Labels that keep off the rows, the curves and each other."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Frame
from gui.theme import Theme, faded

CLEARANCE = 7.0  # From the centre of a mark, in pixels.
WIDEST = 260.0
_COMPASS = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1], [1, 0], [-1, 0], [0, 1], [0, -1]])


def around(at: Floats, distances: Sequence[float]) -> tuple[Floats, Floats]:
    """Places on all sides of a point, nearest first, and the anchor of a label at each."""
    directions = _COMPASS / np.linalg.norm(_COMPASS, axis=1, keepdims=True)
    places = np.concatenate([at + distance * directions for distance in distances])
    return places, np.tile((1 - _COMPASS) / 2, (len(distances), 1))


class Labels:
    """The labels of one painting. Each takes the first of its places that hides the least."""

    def __init__(self, frame: Frame, theme: Theme) -> None:
        self.written: list[tuple[str, QRectF]] = []
        self._frame, self._theme = frame, theme
        self._marks: list[tuple[Floats, float]] = []

    def avoid(self, marks: Floats, weight: float = 1.0) -> None:
        """`marks` is (..., 2), in pixels."""
        self._marks.append((marks.reshape(-1, 2), weight))

    def write(
        self,
        painter: QPainter,
        lines: Sequence[tuple[str, QColor]],
        places: Floats,
        anchors: Floats,
    ) -> QRectF | None:
        """It is left out if each place is outside the frame or on another label."""
        metrics, unit = QFontMetricsF(painter.font()), self._theme.scale
        width = min(max(metrics.horizontalAdvance(words) for words, _ in lines), WIDEST * unit)
        size = np.array([width, len(lines) * metrics.height()])
        corners = places - anchors * size
        costs = np.zeros(len(corners))
        centres, reach = corners + size / 2, size / 2 + CLEARANCE * unit
        for marks, weight in self._marks:
            across, down = (np.abs(marks[:, i] - centres[:, i, None]) < reach[i] for i in (0, 1))
            costs += weight * (across & down).sum(axis=1)
        for index in np.argsort(costs, kind="stable"):
            box = QRectF(*corners[index].tolist(), *size.tolist())
            padded = box.adjusted(-6, 0, 6, 0)
            is_free = not any(padded.intersects(other) for _, other in self.written)
            if is_free and self._frame.rect.contains(box):
                self._paint(painter, lines, box)
                return box
        return None

    def _paint(self, painter: QPainter, lines: Sequence[tuple[str, QColor]], box: QRectF) -> None:
        painter.fillRect(box.adjusted(-3, 0, 3, 0), faded(self._theme.paper, 0.8))
        for row, (words, colour) in enumerate(lines):
            at = box.left(), box.top() + row * box.height() / len(lines)
            paint.text(painter, at, words, colour, (0, 0), most=box.width() + 1)
        self.written.append(("\n".join(words for words, _ in lines), box))
