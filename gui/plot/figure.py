"""Plots as a PNG, PDF or SVG figure of a true physical size. This needs no store or display."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QPicture,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from engine.messages import InputError
from engine.project.figures import CENTIMETRES, centimetres
from engine.project.view import FigureStyle
from gui.plot.axes import BasePlot, plots_in
from gui.plot.state import PlotState
from gui.theme import Theme

Maker = Callable[[PlotState], QWidget]  # Of a plot, or of a widget of plots.

FORMATS = {".png": "PNG image", ".pdf": "PDF document", ".svg": "SVG drawing"}
MOST_PIXELS = 100_000_000
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # Qt writes them as they are.
INCH = CENTIMETRES["in"]
TITLE_FLAGS = (
    Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
)


def type_size(style: FigureStyle) -> float:
    """In points: 9 on a page, down to 7 in a journal's column, and more on a slide or poster."""
    side = math.sqrt(math.prod(centimetres(style)))
    return float(np.interp(side, (7, 12, 17, 100), (7, 9, 9, 50)))


def pixels_of(style: FigureStyle) -> QSize:
    return QSize(*(max(round(side / INCH * style.dpi), 1) for side in centimetres(style)))


class Figure:
    """Plots laid out off screen, and painted on white without their handles. Close it after use.

    `seen` are the same plots on screen, whose zoom and choices the figure takes over.
    """

    def __init__(
        self,
        make: Maker,
        state: PlotState,
        style: FigureStyle | None = None,
        seen: Sequence[BasePlot] = (),
    ) -> None:
        style = self._style = style or FigureStyle("")
        theme = self._theme = Theme(grey=style.greyscale)
        # Plots are laid out in pixels, of which there are as many as give the type its size.
        per_centimetre = theme.font().pixelSize() / type_size(style) * 72 / INCH
        self._size = (QSizeF(*centimetres(style)) * per_centimetre).toSize()
        self._title_box = self._place_title()
        view = self._view = make(replace(state, theme=theme, is_figure=True))
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.setFixedSize(self._size - QSize(0, self._title_box.height()))
        plots = plots_in(view)
        for plot, original in zip(plots, seen, strict=False):
            plot.copy_choices(original)
        for plot in plots:
            plot.legend_place = style.legend
        view.show()
        self.plots = [plot for plot in plots if plot.isVisible()]
        self.plots[0].rename_axes(style.x_title, style.y_title)
        self._lay_out()
        for plot, original in zip(plots, seen, strict=False):
            plot.copy_zoom(original)
        self._lay_out()

    def _lay_out(self) -> None:
        for _ in range(3):  # Axes learn their sizes from each other, one pass at a time.
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def close(self) -> None:
        self._view.hide()
        self._view.deleteLater()
        # At once, as there may be no event loop to do it.
        QApplication.sendPostedEvents(self._view, QEvent.Type.DeferredDelete)

    def image(self, pixels: QSize | None = None) -> QImage:
        """At the style's resolution, unless a size is given."""
        pixels = pixels or pixels_of(self._style)
        if pixels.width() * pixels.height() > MOST_PIXELS:
            raise InputError(
                f"The image would have more than {MOST_PIXELS // 10**6} million pixels. "
                "Lower its size or resolution, or export it as PDF or SVG."
            )
        image = QImage(pixels, QImage.Format.Format_RGB32)
        self._paint(image)
        # Only now, as Qt would enlarge the axes by the resolution of what they are painted on.
        per_metre = round(
            100 * self._style.dpi / INCH * pixels.width() / pixels_of(self._style).width()
        )
        image.setDotsPerMeterX(per_metre)
        image.setDotsPerMeterY(per_metre)
        return image

    def content(self, suffix: str) -> bytes:
        """The file that has this suffix, which is one of `FORMATS`."""
        return {".png": self.png, ".pdf": self.pdf, ".svg": self.svg}[suffix.lower()]()

    def png(self) -> bytes:
        return as_png(self.image())

    def pdf(self) -> bytes:
        sheet = QPdfWriter(buffer := _buffer())
        sheet.setTitle(self._style.title)
        sheet.setResolution(self._view.logicalDpiX())
        size, exact = QSizeF(*centimetres(self._style)) * 10, QPageSize.SizeMatchPolicy.ExactMatch
        sheet.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exact))
        sheet.setPageMargins(QMarginsF())
        self._paint(sheet)
        return bytes(buffer.data().data())

    def svg(self) -> bytes:
        sheet = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The first that can clip.
        sheet.setOutputDevice(buffer := _buffer())
        sheet.setResolution(self._view.logicalDpiX())
        sheet.setSize(self._size)
        sheet.setViewBox(QRect(QPoint(), self._size))
        sheet.setTitle(self._style.title or "Covary figure")
        sheet.setDescription("")
        self._paint(sheet)
        text = NOT_XML.sub(" ", bytes(buffer.data().data()).decode())
        # Qt can only state a size that is a whole number of pixels.
        size = 'width="{:g}cm" height="{:g}cm"'.format(*centimetres(self._style))
        return re.sub(r'width="[^"]*" height="[^"]*"', size, text, count=1).encode()

    def picture(self) -> QPicture:
        """As vectors, to be played on a page at the screen's resolution."""
        picture = QPicture()
        picture.setBoundingRect(QRect(QPoint(), self._size))
        self._paint(picture)
        return picture

    def _place_title(self) -> QRect:
        if not self._style.title:
            return QRect()
        room = QRect(8, 0, self._size.width() - 16, self._size.height())
        metrics = QFontMetrics(self._theme.font(1.2, bold=True))
        height = metrics.boundingRect(room, TITLE_FLAGS, self._style.title).height()
        room.setHeight(min(height + 6, room.height() // 2))
        return room

    def _paint(self, device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            painter.scale(
                device.width() / self._size.width(), device.height() / self._size.height()
            )
            painter.fillRect(QRect(QPoint(), self._size), self._theme.paper)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setFont(self._theme.font(1.2, bold=True))
            painter.setPen(self._theme.ink)
            painter.drawText(self._title_box, TITLE_FLAGS, self._style.title)
            corner = QPoint(0, self._title_box.height())
            for plot in self.plots:
                place = QRectF(plot.mapTo(self._view, corner), plot.size())
                plot.scene().render(painter, place, QRectF(plot.rect()))


def as_png(image: QImage) -> bytes:
    """It takes longer than the drawing, but need not be done on the window's thread."""
    image.save(buffer := _buffer(), "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer
