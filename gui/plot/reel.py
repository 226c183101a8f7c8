"""A figure that shows one state after another on the same axes, and its frames as a filmstrip."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter, QPicture

from engine.stats.arrays import Floats
from gui.plot.axes import BasePlot, plots_in
from gui.plot.figure import INCH, Figure
from gui.plot.state import PlotState

ACROSS = 3  # Frames in a row of a filmstrip.
STRIP_DPI = 200


class Reel(Figure):
    """Its style needs a title, which makes room for those of the frames."""

    def show(self, state: PlotState, title: str) -> None:
        self._style = replace(self._style, title=title)
        state = replace(state, theme=self._theme, is_figure=True)
        for plot in self.plots:
            plot.state = state
        for plot in self.plots:
            plot.refresh()
        self._lay_out()

    def copy_zoom(self, seen: Sequence[BasePlot]) -> None:
        for plot, original in zip(plots_in(self._view), seen, strict=False):
            plot.copy_zoom(original)

    def ranges(self) -> Floats:
        """(plots, x and y, ends)."""
        return np.array([[plot.frame.x, plot.frame.y] for plot in self.plots])

    def hold(self, state: PlotState, ranges: Sequence[Floats]) -> None:
        """Take in all these ranges. Frames that are shown as part of a gesture then keep them."""
        self.show(replace(state, in_gesture=True), self._style.title)
        lows, highs = np.min(ranges, axis=0)[..., 0], np.max(ranges, axis=0)[..., 1]
        for plot, low, high in zip(self.plots, lows.tolist(), highs.tolist(), strict=True):
            if any(plot.roams):
                plot.show_range((low[0], high[0]), (low[1], high[1]))

    def picture(self) -> QPicture:
        """The frame as shapes."""
        picture = QPicture()
        picture.setBoundingRect(QRect(QPoint(), self._size))
        self._paint(picture)
        picture.setBoundingRect(QRect(QPoint(), self._size))
        return picture


def filmstrip(pictures: Sequence[QPicture], centimetres: tuple[float, float], suffix: str) -> bytes:
    """A PNG or PDF of frames in rows, each of this size."""
    across = 2 if len(pictures) == 4 else min(len(pictures), ACROSS)
    down = -(-len(pictures) // across)
    size = QSizeF(centimetres[0] * across, centimetres[1] * down)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    sheet: QImage | QPdfWriter
    if suffix == ".pdf":
        sheet, exact = QPdfWriter(buffer), QPageSize.SizeMatchPolicy.ExactMatch
        sheet.setResolution(pictures[0].logicalDpiX())
        sheet.setPageSize(QPageSize(size * 10, QPageSize.Unit.Millimeter, "", exact))
        sheet.setPageMargins(QMarginsF())
    else:
        sheet = QImage((size * STRIP_DPI / INCH).toSize(), QImage.Format.Format_RGB32)
        sheet.fill("white")
    width, height = pictures[0].width(), pictures[0].height()
    with QPainter(sheet) as painter:
        painter.scale(sheet.width() / (across * width), sheet.height() / (down * height))
        for place, picture in enumerate(pictures):
            painter.drawPicture(place % across * width, place // across * height, picture)
    if isinstance(sheet, QImage):
        sheet.setDotsPerMeterX(per_metre := round(100 * STRIP_DPI / INCH))
        sheet.setDotsPerMeterY(per_metre)
        sheet.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
