"""Where the cells of a scatter-plot matrix lie, and the axes around them."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from engine.analysis.fields import Box
from engine.cached import cached_property
from engine.data.roles import Feature
from engine.project.pairs import Cell, GapPlaces
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.paint import pen
from gui.theme import Theme, faded

LEFT, BOTTOM, SPACE = 70, 46, 5  # In pixels: the room for the axes, and between the cells.
GAP_BAND = 0.09  # The share of a cell that holds the rows which lack its column.

TickTexts = Callable[[list[float], float, float], list[str]]


@dataclass(frozen=True)
class Grid:
    """The diagonal and the cells below it. Those above would only mirror them."""

    features: tuple[Feature, ...]
    box: Box  # What each column's axis spans, apart from any band for gaps.
    has_gaps: tuple[bool, ...]
    peaks: tuple[float, ...]  # The density at the top of each cell on the diagonal.
    area: tuple[float, float, float]  # The top, width and height of the whole, in pixels.
    unit: float

    @cached_property
    def cells(self) -> list[Cell]:
        count = len(self.features)
        return [(x, y) if x < y else (x,) for y in range(count) for x in range(y + 1)]

    @cached_property
    def rects(self) -> dict[Cell, QRectF]:
        (top, width, height), count = self.area, len(self.features)
        left, space = round(LEFT * self.unit), round(SPACE * self.unit)
        across = max((width - left + space - 1) // count, space + 8)
        down = max((height - top - BOTTOM * self.unit + space) // count, space + 8)
        return {
            cell: QRectF(
                left + cell[0] * across, top + cell[-1] * down, across - space, down - space
            )
            for cell in self.cells
        }

    @cached_property
    def _spans(self) -> Box:
        return tuple(
            (low - has_gaps * (high - low) * GAP_BAND / (1 - GAP_BAND), high)
            for (low, high), has_gaps in zip(self.box, self.has_gaps, strict=True)
        )

    @cached_property
    def gap_places(self) -> GapPlaces | None:
        """The middle of each column's band."""
        middles = np.mean([self.box, self._spans], axis=0)[:, 0]
        return tuple(middles.tolist()) if any(self.has_gaps) else None

    @cached_property
    def frames(self) -> dict[Cell, Frame]:
        """Each counts its pixels from the corner of its own cell."""
        return {
            cell: Frame(
                self._spans[cell[0]],
                self._spans[cell[1]] if len(cell) == 2 else (0, self.peaks[cell[0]]),
                rect.width(),
                rect.height(),
            )
            for cell, rect in self.rects.items()
        }

    def corner(self, cell: Cell) -> Floats:
        return np.array([self.rects[cell].left(), self.rects[cell].top()])

    def extended(self, cell: Cell) -> Frame:
        """A cell's frame, carried on to the edges of the plot so that it counts in its pixels."""
        size = np.array(self.area[1:])
        (left, top), (right, bottom) = self.frames[cell].data(
            np.outer([0, 1], size) - self.corner(cell)
        )
        return Frame((left, right), (bottom, top), *self.area[1:])

    def cell_at(self, pixel: Floats) -> Cell | None:
        return next((c for c, rect in self.rects.items() if rect.contains(*pixel.tolist())), None)

    def beside(self, cell: Cell, right: int, down: int) -> Cell:
        x, y = cell[0] + right, cell[-1] + down
        other = (x,) if x == y else (x, y)
        return other if other in self.rects else cell

    @contextmanager
    def inside(self, painter: QPainter, cell: Cell) -> Iterator[Frame]:
        """Paint within one cell, in the pixels of its frame."""
        painter.save()
        painter.setClipRect(self.rects[cell], Qt.ClipOperation.IntersectClip)
        painter.translate(self.rects[cell].topLeft())
        try:
            yield self.frames[cell]
        finally:
            painter.restore()

    def _ticks(self, place: int, texts: TickTexts) -> list[tuple[float, str]]:
        if levels := self.features[place].levels:
            return list(enumerate(levels))
        low, high = self.box[place]
        frame, inset = self.frames[place,], 0.06 * (high - low)  # A number needs room at an edge.
        room = max(frame.width / 6, 18 * self.unit)
        for pixels in (room, room / 2, room / 4, frame.width / 20):
            step = float(frame.round_step(pixels)[0])
            first, last = math.ceil((low + inset) / step), math.floor((high - inset) / step)
            if last > first:
                break
        values = [number * step for number in range(first, last + 1)]
        return list(zip(values, texts(values, 1, step), strict=True))

    def draw(self, painter: QPainter, theme: Theme, texts: TickTexts, ruled: bool) -> None:
        ticks = [self._ticks(place, texts) for place in range(len(self.features))]
        for cell, rect in self.rects.items():
            with self.inside(painter, cell) as frame:
                if len(cell) == 2:
                    self._draw_bands(painter, cell, frame, theme)
                for axis, place in enumerate(cell if ruled else ()):
                    values, faint = np.array([v for v, _ in ticks[place]]), faded(theme.rule, 0.4)
                    ends = [
                        frame.at(end, values) if axis else frame.at(values, end)
                        for end in (frame.x if axis else frame.y)
                    ]
                    paint.segments(painter, ends[0], ends[1], pen(faint))
            painter.setPen(pen(theme.rule))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(rect.adjusted(-0.5, -0.5, 0.5, 0.5))
        for place, own in enumerate(ticks):
            self._draw_bottom_axis(painter, place, own, theme)
            self._draw_left_axis(painter, place, own if place else [], theme)

    def _draw_bands(self, painter: QPainter, cell: Cell, frame: Frame, theme: Theme) -> None:
        left, bottom = (GAP_BAND * self.has_gaps[place] for place in cell)
        width, height, colour = frame.width, frame.height, faded(theme.rule, 0.5)
        painter.fillRect(QRectF(0, 0, left * width, height), colour)
        painter.fillRect(QRectF(0, (1 - bottom) * height, width, bottom * height), colour)

    def _draw_bottom_axis(
        self, painter: QPainter, place: int, ticks: list[tuple[float, str]], theme: Theme
    ) -> None:
        cell = self.cells[place - len(self.features)]
        rect, frame, unit = self.rects[cell], self.frames[cell], self.unit
        painter.setFont(theme.font(0.85))
        metrics, most = QFontMetricsF(painter.font()), rect.width() / (2 if len(ticks) < 3 else 1)
        widest = max((min(metrics.horizontalAdvance(words), most) for _, words in ticks), default=0)
        for value, words in _thinned(ticks, (widest + 4 * unit) / frame.scale[0]):
            x, foot = rect.left() + frame.at(value, 0)[0], rect.bottom() + 3 * unit
            paint.lines(painter, [np.array([[x, rect.bottom()], [x, foot]])], pen(theme.muted))
            half = min(metrics.horizontalAdvance(words), most) / 2  # Keep off the next cell's.
            x = min(max(x, rect.left() + half), rect.right() - half)
            paint.text(painter, (x, foot), words, theme.muted, (0.5, 0), most=most)
        top = rect.center().x(), rect.bottom() + 18 * unit
        _draw_title(painter, top, self.features[place].title, rect.width() + 2 * unit, theme)

    def _draw_left_axis(
        self, painter: QPainter, place: int, ticks: list[tuple[float, str]], theme: Theme
    ) -> None:
        cell = (0, place) if place else (0,)
        rect, frame, unit = self.rects[cell], self.frames[cell], self.unit
        painter.setFont(theme.font(0.85))
        for value, words in _thinned(ticks, 11 * unit / -frame.scale[1]):
            y, foot = rect.top() + frame.at(0, value)[1], rect.left() - 3 * unit
            paint.lines(painter, [np.array([[rect.left(), y], [foot, y]])], pen(theme.muted))
            paint.text(painter, (foot - 2 * unit, y), words, theme.muted, (1, 0.5), most=40 * unit)
        painter.save()
        painter.rotate(-90)
        title = self.features[place].title if place else "Density"
        _draw_title(painter, (-rect.center().y(), 0), title, rect.height() + 2 * unit, theme)
        painter.restore()


def _thinned(ticks: list[tuple[float, str]], least: float) -> list[tuple[float, str]]:
    """Evenly, so that they are at least this far apart. Zero stays."""
    if len(ticks) < 2:
        return ticks
    values = [value for value, _ in ticks]
    stride = math.ceil(least / (values[1] - values[0])) if values[1] > values[0] else len(ticks)
    return ticks[values.index(0) % stride if 0 in values else 0 :: stride]


def _draw_title(
    painter: QPainter, top: tuple[float, float], title: str, room: float, theme: Theme
) -> None:
    """On two lines if it is long, broken between the words nearest to its middle."""
    painter.setFont(theme.font(0.92))
    lines = [title := " ".join(title.split())]
    if QFontMetricsF(painter.font()).horizontalAdvance(title) > room:
        breaks = [found.end() for found in re.finditer(r"[ _./-]", title[:-1])] or [len(title)]
        cut = min(breaks, key=lambda place: abs(place - len(title) / 2))
        lines = [title[:cut].strip(), title[cut:]]
    for number, line in enumerate(lines):
        at = top[0], top[1] + 12 * theme.scale * number
        paint.text(painter, at, line, theme.ink, (0.5, 0), most=room)
