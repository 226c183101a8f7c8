"""A scene as a PNG, PDF or SVG figure."""

import re
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from engine.files.atomic import replacing
from gui.plot.axes import BasePlot
from gui.plot.state import PlotState
from gui.plot.views import view_of

FORMATS = {".png": "PNG image", ".pdf": "PDF document", ".svg": "SVG drawing"}
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # Qt writes them as they are.


class Figure:
    """The plots of a scene, laid out off screen and painted without their handles."""

    def __init__(self, state: PlotState, size: QSize) -> None:
        view = self._view = view_of(replace(state, is_figure=True))
        self._size = size
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.setFixedSize(size)
        view.show()
        for _ in range(3):  # Axes learn their sizes from each other, one layout pass at a time.
            QApplication.sendPostedEvents()

    def close(self) -> None:
        self._view.hide()
        self._view.deleteLater()

    def image(self, pixels: QSize) -> QImage:
        image = QImage(pixels, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.scale(
                pixels.width() / self._size.width(), pixels.height() / self._size.height()
            )
            self._paint(painter)
        return image

    def save(self, path: Path, pixels: QSize) -> None:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if path.suffix.lower() == ".png":
            self.image(pixels).save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            sheet = self._pdf(buffer) if path.suffix.lower() == ".pdf" else self._svg(buffer)
            with QPainter(sheet) as painter:
                self._paint(painter)
        content = bytes(buffer.data().data())
        if path.suffix.lower() == ".svg":
            content = NOT_XML.sub(" ", content.decode()).encode()
        with replacing(path) as file:
            file.write(content)

    def _pdf(self, buffer: QBuffer) -> QPdfWriter:
        sheet = QPdfWriter(buffer)
        sheet.setResolution(96)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        sheet.setPageSize(QPageSize(QSizeF(self._size) / 96, QPageSize.Unit.Inch, "", exact))
        sheet.setPageMargins(QMarginsF())
        return sheet

    def _svg(self, buffer: QBuffer) -> QSvgGenerator:
        sheet = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The first that can clip.
        sheet.setOutputDevice(buffer)
        sheet.setResolution(96)
        sheet.setSize(self._size)
        sheet.setViewBox(QRect(QPoint(), self._size))
        sheet.setTitle("Covary figure")
        sheet.setDescription("")
        return sheet

    def _paint(self, painter: QPainter) -> None:
        plots = [plot for plot in self._view.findChildren(BasePlot) if plot.isVisible()]
        painter.fillRect(QRect(QPoint(), self._size), plots[0].theme.paper)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for plot in plots:
            place = QRectF(plot.mapTo(self._view, QPoint()), plot.size())
            plot.scene().render(painter, place, QRectF(plot.rect()))
