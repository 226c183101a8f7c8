"""Faint lines at the ticks of the axes."""

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from gui.plot.frame import Frame
from gui.plot.haste import is_hasty
from gui.plot.paint import pen
from gui.theme import Theme, faded


class Grid:
    """The lines across a plot, which are worked out only when its frame changes."""

    def __init__(self, plot: pg.PlotItem) -> None:
        self.lines: list[QLineF] = []
        self._bands: list[QRectF] = []  # The same, which Qt fills faster than it strokes.
        self._plot = plot
        self._made_for: object = None

    def draw(self, painter: QPainter, frame: Frame, theme: Theme, ruled: tuple[bool, bool]) -> None:
        """`ruled` says which of x and y have lines."""
        if (frame, theme, ruled) != self._made_for:
            self._made_for = frame, theme, ruled
            xs = self._ticks("bottom", frame.x, frame.width) if ruled[0] else []
            ys = self._ticks("left", frame.y, frame.height) if ruled[1] else []
            self.lines = [QLineF(x, 0, x, frame.height) for x in xs]
            self.lines += [QLineF(0, frame.height - y, frame.width, frame.height - y) for y in ys]
            boxes = (QRectF(line.p1(), line.p2()) for line in self.lines)
            self._bands = [box.adjusted(-0.5, -0.5, 0.5, 0.5) for box in boxes]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        ink = faded(theme.ink, 0.07)
        if is_hasty() and painter.device().devicePixelRatioF() > 1:
            for band in self._bands:
                painter.fillRect(band, ink)
        else:
            painter.setPen(pen(ink))
            painter.drawLines(self.lines)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _ticks(self, side: str, ends: tuple[float, float], length: float) -> list[float]:
        """In pixels from the low end."""
        (low, high), levels = ends, self._plot.getAxis(side).tickValues(*ends, length)
        return [(at - low) / (high - low) * length for _, ticks in levels[:1] for at in ticks]
