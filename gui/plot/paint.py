"""Drawing in pixels: lines, markers, labels and images.

The canvas is painted with these, since nearly all of it moves in each frame of a drag.
A place is (2,), and a curve or a set of places is (points, 2).
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPen,
    QPixmap,
    QPolygonF,
)

from engine.project.view import NOISE_STYLE
from engine.stats.arrays import Floats, Ints
from gui.plot.haste import stroke_with
from gui.theme import Theme, dashes_of, faded

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
_FLAT, _BEVEL = Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin
RING, PIE = -1, -3  # In place of a marker's slot.

# Corners, first angle in degrees, radius, and the radius of every second corner.
_SHAPES = (
    (0, 0, 1, 1), (3, -90, 1.35, 1.35), (4, 45, 1.22, 1.22), (4, 0, 1.3, 1.3),
    (3, 90, 1.35, 1.35), (10, -90, 1.5, 0.7), (8, 45, 1.5, 0.6),
)  # fmt: skip


def pen(colour: QColor, width: float = 1.0, style: Qt.PenStyle = SOLID) -> QPen:
    stroke = QPen(QBrush(colour), width, style, _FLAT, _BEVEL)
    if (dashes := dashes_of(colour)) and style == SOLID and width >= 1:
        stroke.setDashPattern(dashes)
    return stroke


def polygon(points: Floats) -> QPolygonF:
    shape = QPolygonF()
    shape.resize(len(points))
    pg.functions.ndarray_from_qpolygonf(shape)[:] = points
    return shape


def lines(painter: QPainter, curves: Sequence[Floats] | Floats, stroke: QPen) -> None:
    polylines(painter, polygons(curves), stroke)


def polygons(curves: Sequence[Floats] | Floats) -> list[QPolygonF]:
    return [polygon(curve) for curve in curves if len(curve) > 1]


def polylines(painter: QPainter, shapes: Sequence[QPolygonF], stroke: QPen) -> None:
    def draw() -> None:
        for shape in shapes:
            painter.drawPolyline(shape)

    if shapes:
        stroke_with(painter, stroke, draw)


def segments(painter: QPainter, starts: Floats, ends: Floats, stroke: QPen) -> None:
    painter.setPen(stroke)
    painter.drawLines([QLineF(*line) for line in np.hstack([starts, ends]).tolist()])


def area(painter: QPainter, outline: Floats, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # Its edge is under a line.
    painter.drawPolygon(polygon(outline))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def dot(
    painter: QPainter, at: Floats, radius: float, fill: QColor | None, rim: QPen | None = None
) -> None:
    painter.setPen(rim or Qt.PenStyle.NoPen)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*at.tolist()), radius, radius)


def arrows(painter: QPainter, tails: Floats, reaches: Floats, stroke: QPen) -> None:
    heads, barb = tails + reaches, 0.25 * reaches[:, ::-1] * [1, -1]
    necks = heads - 0.35 * reaches
    segments(
        painter, np.vstack([tails, necks + barb, necks - barb]), np.tile(heads, (3, 1)), stroke
    )


@cache
def marker(slot: int, radius: float) -> QPainterPath:
    """Each class has a shape as well as a colour."""
    if slot == NOISE_STYLE.slot:
        cross, arm = QPainterPath(), 1.2 * radius
        for side in (-arm, arm):
            cross.moveTo(side, -arm)
            cross.lineTo(-side, arm)
        return QPainterPathStroker(pen(QColor(), radius / 1.8)).createStroke(cross)
    if slot == PIE:
        pie, box = QPainterPath(), QRectF(-radius, -radius, 2 * radius, 2 * radius)
        pie.arcTo(box, 90, -230)
        rim = QPainterPath()
        rim.addEllipse(box)
        rim.addEllipse(QPointF(), 0.8 * radius, 0.8 * radius)
        pie.addPath(rim)
        return pie
    corners, first, outer, inner = _SHAPES[slot % len(_SHAPES)]
    path = QPainterPath()
    if not corners:
        path.addEllipse(QPointF(), radius, radius)
        return path
    angles = np.radians(first) + np.arange(corners) * 2 * np.pi / corners
    radii = radius * np.resize([outer, inner], corners)
    path.addPolygon(polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]))
    path.closeSubpath()
    return path


def sprite(half: int, ratio: float, draw: Callable[[QPainter], None]) -> QPixmap:
    """A clear square, twice `half` wide, with a drawing on it."""
    pixmap = QPixmap(round(2 * half * ratio), round(2 * half * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw(painter)
    return pixmap


def image(channels: Floats | Ints) -> QImage:
    """From (3 or 4, height, width): red, green, blue and any alpha, from 0 to 255."""
    count, height, width = channels.shape
    pixels = np.full((height, width, 4), 255, np.uint8)
    for channel, place in zip(channels, (2, 1, 0, 3), strict=False):
        pixels[..., place] = channel
    kind = QImage.Format.Format_RGB32 if count == 3 else QImage.Format.Format_ARGB32_Premultiplied
    return QImage(pixels.data, width, height, kind).copy()


def rgb(colours: Sequence[QColor]) -> Floats:
    """(3, colours)."""
    return np.array([[c.red(), c.green(), c.blue()] for c in colours], np.float32).reshape(-1, 3).T


def text(
    painter: QPainter,
    at: Floats | tuple[float, float],
    words: str,
    colour: QColor,
    anchor: tuple[float, float] = (0.5, 0.5),
    backing: QColor | None = None,
    most: float = 600,
) -> None:
    """One line in the painter's font. `anchor` is the part of it, from 0 to 1, that is `at`."""
    metrics = QFontMetricsF(painter.font())
    width, height = metrics.horizontalAdvance(words), metrics.height()
    if width > most:
        words = metrics.elidedText(words, Qt.TextElideMode.ElideMiddle, most)
        width = metrics.horizontalAdvance(words)
    box = QRectF(at[0] - anchor[0] * width, at[1] - anchor[1] * height, width, height)
    if backing:
        painter.fillRect(box.adjusted(-3, 0, 3, 0), backing)
    painter.setPen(colour)
    painter.drawText(QPointF(box.left(), box.top() + metrics.ascent()), words)


def message(painter: QPainter, within: QRectF, words: str, theme: Theme) -> None:
    painter.setFont(theme.font(1.1))
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
    box = painter.boundingRect(within.adjusted(24, 0, -24, -26), flags, words)
    painter.setPen(theme.rule)
    painter.setBrush(faded(theme.panel, 0.94))
    painter.drawRoundedRect(box.adjusted(-10, -6, 10, 6), 5, 5)
    painter.setPen(theme.ink)
    painter.drawText(box, flags, words)
