"""A row that classes share, drawn as a small pie of its responsibilities."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.stats.arrays import Floats, Ints

SLICES = 10  # Coarse steps keep the number of different pies small.
SURE = 0.95  # A row with this much in one class is drawn as a member of it.


def slices(shares: Floats) -> Ints:
    """(slices, rows): the class of each equal slice, from shares that are (classes, rows)."""
    middles = (np.arange(SLICES) + 0.5) / SLICES
    owners: Ints = (np.cumsum(shares, axis=0)[:-1, None] < middles[:, None]).sum(axis=0)
    return owners


def draw_pie(painter: QPainter, at: QPointF, radius: float, colours: Sequence[int]) -> None:
    """Of equal slices in these colours, clockwise from the top."""
    box = QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius)
    start = 90 * 16  # Qt counts in sixteenths of a degree.
    painter.setPen(Qt.PenStyle.NoPen)
    for colour, run in groupby(colours):
        span = -360 * 16 * len(list(run)) // len(colours)
        painter.setBrush(QColor(colour))
        painter.drawPie(box, start, span)
        start += span
