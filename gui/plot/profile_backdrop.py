"""The parts of the Profile view that hold still in a drag: bands, scales, rows and the key."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.project.profile import ProfileRows
from engine.project.view import Style
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.axes import Axis
from gui.plot.frame import Frame
from gui.plot.profile_strips import Strips
from gui.theme import Theme, faded

LONGEST_KEY_NAME = 150  # Pixels.


def ticks(axis: Axis, frame: Frame, unit: float) -> list[tuple[float, str]]:
    """Round values along an axis, labelled as `axis` would label them."""
    step = float(frame.round_step(min(55 * unit, frame.width / 5))[0])
    first, last = math.ceil(frame.x[0] / step), math.floor(frame.x[1] / step)
    values = [step * index for index in range(first, last + 1)]
    return list(zip(values, axis.tickStrings(values, 1, step), strict=True))


def draw_scales(painter: QPainter, strips: Strips, axis: Axis, theme: Theme) -> None:
    """Every second strip is shaded. The grid runs through all that share an axis."""
    for strip in strips.visible:
        if strip % 2:
            band = QRectF(0, strips.tops[strip], strips.width, strips.height)
            painter.fillRect(band, faded(theme.rule, 0.22))
    if strips.axes.scaling != "separate":
        _draw_grid(painter, strips, axis, 0, (strips.top, strips.bottom), theme)
    elif strips.ruler:
        painter.setFont(theme.font(0.85))
        for strip in strips.visible:
            top = strips.tops[strip]
            _draw_grid(
                painter, strips, axis, strip, (top + 3, top + strips.height - strips.ruler), theme
            )


def _draw_grid(
    painter: QPainter,
    strips: Strips,
    axis: Axis,
    strip: int,
    span: tuple[float, float],
    theme: Theme,
) -> None:
    frame, backing = strips.frame(strip), faded(theme.paper, 0.5)
    for value, words in ticks(axis, frame, theme.scale):
        x = round((value - frame.x[0]) * frame.scale[0])
        is_centre = value == 0 and strips.axes.scaling == "standardised"
        colour = faded(theme.muted, 0.7) if is_centre else faded(theme.rule, 0.8)
        painter.fillRect(QRectF(x, span[0], 1, span[1] - span[0]), colour)
        half = painter.fontMetrics().horizontalAdvance(words) / 2
        if strips.ruler and half <= x <= strips.width - half:
            paint.text(painter, (x, span[1]), words, theme.muted, (0.5, 0), backing)


def draw_lines(painter: QPainter, lines: Floats, colour: QColor, width: float) -> None:
    """Of (lines, points, 2). A gap breaks a line, and a point between two gaps is a dot."""
    known = ~np.isnan(lines[..., 0])
    joined = known[:, :-1] & known[:, 1:]
    paint.segments(painter, lines[:, :-1][joined], lines[:, 1:][joined], paint.pen(colour, width))
    beside = np.pad(joined, ((0, 0), (1, 1)))
    for at in lines[known & ~beside[:, :-1] & ~beside[:, 1:]]:
        paint.dot(painter, at, 1 + width, colour)


def draw_rows(painter: QPainter, strips: Strips, rows: ProfileRows, colours: list[QColor]) -> None:
    """`colours` begins with that of the rows that have no class."""
    lines, opacity = strips.lines(rows.values), min(1.5 / math.sqrt(len(rows.rows) + 1), 0.35)
    for index, colour in enumerate(colours):
        draw_lines(painter, lines[rows.classes == index - 1], faded(colour, opacity), 1)


@dataclass(frozen=True, eq=False)
class Key:
    """The classes' names, in lines above the strips, where they hide nothing."""

    styles: tuple[Style, ...]
    boxes: tuple[QRectF, ...]  # Of those that have room, and then of "and 3 more".
    named: int
    theme: Theme

    @property
    def height(self) -> float:
        return math.ceil(self.boxes[-1].bottom()) + 4 if self.boxes else 0

    def draw(self, painter: QPainter) -> None:
        theme, unit = self.theme, self.theme.scale
        painter.setFont(theme.font(0.95))
        for style, box in zip(self.styles[: self.named], self.boxes, strict=False):
            x, y = box.left(), box.center().y()
            shape = paint.marker(style.slot, 4 * unit).translated(x + 9 * unit, y)
            painter.fillPath(shape, theme.colour(style))
            at, most = (x + 18 * unit, y), LONGEST_KEY_NAME * unit
            paint.text(painter, at, one_line(style.name), theme.ink, (0, 0.5), most=most)
        if more := len(self.styles) - self.named:
            at = self.boxes[-1].left() + 4, self.boxes[-1].center().y()
            paint.text(painter, at, f"and {more} more", theme.muted, (0, 0.5))


@lru_cache(maxsize=4)
def key_for(styles: tuple[Style, ...], theme: Theme, width: float, most_height: float) -> Key:
    unit, metrics = theme.scale, QFontMetricsF(theme.font(0.95))
    line, boxes, x, y = (24 if len(styles) <= 6 else 15) * unit, list[QRectF](), 0.0, 0.0
    for style in styles:
        own = min(metrics.horizontalAdvance(one_line(style.name)), LONGEST_KEY_NAME * unit)
        if x and x + own + 18 * unit > width:
            x, y = 0.0, y + line
        if y and y + line > most_height:
            while len(boxes) > 1 and boxes[-1].left() > max(width - 80 * unit, 0):
                boxes.pop()
            return Key(styles, tuple(boxes), len(boxes) - 1, theme)
        boxes.append(QRectF(x, y, own + 24 * unit, line))
        x = boxes[-1].right()
    return Key(styles, tuple(boxes), len(boxes), theme)


def one_line(name: str) -> str:
    return " ".join(name.split())
