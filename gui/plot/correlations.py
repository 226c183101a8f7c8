"""One class's correlations as a heat map."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from engine.messages import InputError
from engine.project import edits, parameter_table
from engine.sheets import formatted
from engine.stats.arrays import Floats
from engine.stats.low_rank import require_dense
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.plot import Plot
from gui.plot.state import PlotState
from gui.theme import Theme

STEPS = 127  # Of colour, on either side of zero.
KEY_WIDTH = 62
WIDEST_CELL = 72


class Correlations(Plot):
    """Blue for negative and red for positive. A click on a cell opens its pair in the plane."""

    def __init__(self, state: PlotState) -> None:
        self.title = ""
        self.values: Floats = np.empty((0, 0))
        self._names: list[str] = []
        self._columns: list[str] = []
        self._source: tuple[object, int, Theme] | None = None
        self._image, self._scaled = QImage(), QImage()
        super().__init__(state, "Correlations")
        self.hideAxis("left")
        self.hideAxis("bottom")

    def prepare(self) -> None:
        self.show_range((0, 1), (0, 1))
        self._names = []
        model, page = self.state.results.draggable, self.state.page
        if len(model.numeric) < 2:
            raise InputError("A correlation needs two columns of numbers.")
        require_dense(len(model.numeric), "A map of the correlations")
        index, all_of = (
            parameter_table.correlated_component(page, model),
            model.gaussians.covariances,
        )
        whose = "of" if len(model.gaussians) == 1 else "within"
        self.title = f"Correlation ρ {whose} {model.component_names[index]}"
        if parameter_table.shares_correlations(model) and len(model.gaussians) > 1:
            self.title = "Correlation ρ, the same in every class"
        self.title += " (true)" * page.is_drawn
        self._names = [feature.title for feature in model.numeric]
        self._columns = [feature.name for feature in model.numeric]
        old = self._source
        if old is None or old[0] is not all_of or old[1:] != (index, self.theme):
            self._source = all_of, index, self.theme
            self.values = parameter_table.correlations(all_of[index])
            self._image, self._scaled = _coloured(self.values, self.theme), QImage()

    def _layout(self, frame: Frame) -> tuple[QRectF, float]:
        """The square of cells, and the room for a name beside it and below it."""
        metrics, scale = QFontMetricsF(self.theme.font()), self.theme.scale
        longest = metrics.horizontalAdvance(max(self._names, key=len))
        names = min(longest + 2, frame.width / 4, frame.height / 4)
        left, top, key = names + 8, 2 * metrics.height(), KEY_WIDTH * scale
        room = min(frame.width - left - key, frame.height - top - left)
        side = max(min(room, WIDEST_CELL * scale * len(self._names)), 8)
        x, y = (frame.width - side + left - key) / 2, (frame.height - side + top - left) / 2
        return QRectF(round(x), round(y), round(side), round(side)), names

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if not self._names:
            return
        (square, room), theme = self._layout(frame), self.theme
        self._draw_cells(painter, square)
        self._draw_names(painter, square, room)
        self._draw_key(painter, square)
        painter.setFont(theme.font(1.05, bold=True))
        above = frame.width / 2, square.top() - 6
        paint.text(painter, above, self.title, theme.ink, (0.5, 1), most=frame.width - 8)

    def _draw_cells(self, painter: QPainter, square: QRectF) -> None:
        count, theme = len(self._names), self.theme
        cell = square.width() / count
        if cell < 1:  # Each pixel shows the average of its cells.
            if self._scaled.width() != square.width():
                smooth = Qt.TransformationMode.SmoothTransformation
                self._scaled = self._image.scaledToWidth(round(square.width()), smooth)
            painter.drawImage(square, self._scaled)
        elif self.state.is_figure:  # A viewer would blur an image with one pixel to a cell.
            painter.drawImage(square, self._image.scaledToWidth(count * math.ceil(1600 / count)))
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            painter.drawImage(square, self._image)
        painter.setPen(theme.rule)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(square)
        if cell >= 36 * theme.scale:
            for row, column in np.ndindex(count, count):
                ink = "black" if self._image.pixelColor(column, row).lightnessF() > 0.5 else "white"
                at = square.left() + (column + 0.5) * cell, square.top() + (row + 0.5) * cell
                text = f"{round(float(self.values[row, column]), 2) + 0.0:.2f}".replace("-", "−")
                paint.text(painter, at, "1" if row == column else text, QColor(ink))
        if isinstance(self.lit, tuple):
            painter.setPen(paint.pen(theme.ink, 1.5))
            corner = square.left() + self.lit[1] * cell, square.top() + self.lit[0] * cell
            painter.drawRect(QRectF(*corner, cell, cell))

    def _draw_names(self, painter: QPainter, square: QRectF, room: float) -> None:
        """Every one if they fit, and otherwise at even steps."""
        cell, ink = square.width() / len(self._names), self.theme.muted
        step = math.ceil(12 * self.theme.scale / cell)
        is_upright = room + 6 < cell
        for place in range(0, len(self._names), step):
            name, along = self._names[place], (place + 0.5) * cell
            beside = square.left() - 5, square.top() + along
            paint.text(painter, beside, name, ink, (1, 0.5), most=room)
            painter.save()
            painter.translate(square.left() + along, square.bottom() + 5)
            painter.rotate(0 if is_upright else -90)
            paint.text(painter, (0, 0), name, ink, (0.5, 0) if is_upright else (1, 0.5), most=room)
            painter.restore()

    def _draw_key(self, painter: QPainter, square: QRectF) -> None:
        scale = self.theme.scale
        bar = QRectF(square.right() + 12 * scale, square.top(), 12 * scale, square.height())
        painter.drawImage(bar, _coloured(np.linspace(1, -1, 2 * STEPS + 1)[:, None], self.theme))
        for value in (1, 0.5, 0, -0.5, -1):
            at = bar.right() + 4, bar.center().y() - value * bar.height() / 2
            paint.text(painter, at, formatted(float(value)), self.theme.muted, (0, 0.5))

    def grip_at(self, pixel: Floats) -> Grip | None:
        if not self._names or not (square := self._layout(self.frame)[0]).contains(*pixel.tolist()):
            return None
        count = len(self._names)
        places = (pixel - [square.left(), square.top()]) / square.width() * count
        column, row = places.astype(int).clip(0, count - 1).tolist()
        if row == column:
            return None
        pair = self._columns[column], self._columns[row]

        def open_pair(_: Drag) -> None:
            self.propose("Set the axes", edits.with_axes(self.state.page, "columns", pair))
            self.view_asked.emit("Plane")

        hint = (
            f"ρ = {formatted(float(self.values[row, column]))} for {self._names[row]} and "
            f"{self._names[column]}. Click to see them in the plane."
        )
        hand = Qt.CursorShape.PointingHandCursor
        return Grip((row, column), pixel, hint, click=open_pair, cursor=hand)


def _coloured(values: Floats, theme: Theme) -> QImage:
    ends = ("#5aaef0", "#f5806b") if theme.dark else ("#2166ac", "#b2182b")
    stops = paint.rgb([QColor(ends[0]), theme.panel, QColor(ends[1])])
    if theme.grey:  # Lightness alone must tell the sign.
        stops = paint.rgb([QColor("white"), QColor("#969696"), QColor("black")])
    steps = np.linspace(-1, 1, 2 * STEPS + 1)
    scale = np.array([np.interp(steps, [-1, 0, 1], channel) for channel in stops], np.uint8)
    return paint.image(scale[:, np.rint((values + 1) * STEPS).astype(np.uint8)])
