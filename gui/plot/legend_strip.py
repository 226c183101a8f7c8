"""A legend above the axes, where it can hide nothing and need never move."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsWidget, QSizePolicy

from gui.plot import paint
from gui.plot.items import SAMPLE, LegendEntry, keep_picture
from gui.plot.keys import draw_ramp
from gui.theme import Theme, faded

ROW, GAP, INSET = 15, 11, 8  # Pixels.
LONG_LIST = 20  # With more entries, long names are cut shorter.


class LegendStrip(QGraphicsWidget):
    """Entries that run on like words, in as many rows as they need."""

    def __init__(self, plot: pg.PlotItem, is_figure: bool) -> None:
        super().__init__(plot)
        self.placed: list[tuple[LegendEntry, str, QPointF]] = []  # With its title as shown.
        self._lit: tuple[int | None, int | None] = None, None
        self._type_size = 1.0 if is_figure else 0.92
        self._listed: object = None
        self._subject: object = None
        self._theme, self._rows = Theme(), 0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._make_rows(0)
        plot.layout.removeItem(plot.getAxis("top"))
        plot.layout.addItem(self, 1, 0, 1, 2)
        keep_picture(self, not is_figure)

    def list_entries(
        self, entries: Sequence[LegendEntry], theme: Theme, subject: object, holds_still: bool
    ) -> None:
        """For one `subject` it never shrinks, or the axes would jump as entries come and go."""
        if holds_still and len(entries) != len(self.placed):
            return
        subject = subject, theme, self.size().width()
        if (listed := (entries, subject)) == self._listed:
            return
        self._listed, self._theme = listed, theme
        rows = self._flow(entries)
        if not holds_still:
            self._make_rows(max(rows, self._rows) if subject == self._subject else rows)
            self._subject = subject
        self.update()

    def box_of(self, index: int) -> QRectF:
        """Around an entry's sample and title."""
        (entry, title, start), unit = self.placed[index], self._theme.scale
        metrics = QFontMetricsF(self._theme.font(self._type_size))
        width = _indent(entry, self._theme) * unit + metrics.horizontalAdvance(title)
        return QRectF(start.x() - 4, start.y() - ROW * unit / 2, width + 8, ROW * unit)

    def light(self, pointed_at: int | None, chosen: int | None) -> None:
        if (pointed_at, chosen) != self._lit:
            self._lit = pointed_at, chosen
            self.update()

    def _make_rows(self, rows: int) -> None:
        self._rows, height = rows, round((rows * ROW + 4 * bool(rows)) * self._theme.scale)
        self.setMinimumHeight(height)
        self.setMaximumHeight(height)

    def _flow(self, entries: Sequence[LegendEntry]) -> int:
        """Place the entries, and say how many rows they take."""
        unit, metrics = self._theme.scale, QFontMetricsF(self._theme.font(self._type_size))
        whole, x, row = self.size().width(), 0.0, 0
        self.placed = []
        for entry in entries:
            is_cut = entry.slot is not None and entry.slot >= 0 and len(entries) > LONG_LIST
            most = min(80 * unit if is_cut else 320 * unit, whole - 30 * unit)
            title = metrics.elidedText(
                " ".join(entry.title.split()), Qt.TextElideMode.ElideMiddle, most
            )
            width = _indent(entry, self._theme) * unit + metrics.horizontalAdvance(title)
            if x and x + width > whole - INSET:
                x, row = 0.0, row + 1
            self.placed.append((entry, title, QPointF(x + INSET, (row + 0.5) * ROW * unit)))
            x += width + GAP * unit
        return row + 1 if entries else 0

    def paint(self, painter: QPainter, *_: Any) -> None:
        theme, unit = self._theme, self._theme.scale
        painter.setClipRect(self.rect())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(self._type_size))
        for index, strength in zip(self._lit, (0.1, 0.2), strict=True):
            if index is not None and index < len(self.placed):
                painter.fillRect(self.box_of(index), faded(theme.accent, strength))
        for entry, title, start in self.placed:
            painter.save()
            painter.translate(start)
            painter.scale(unit, unit)
            _draw_sample(painter, entry, theme)
            painter.restore()
            at = start.x() + _indent(entry, theme) * unit, start.y()
            colour = theme.ink if entry.colour.alpha() else theme.muted
            paint.text(painter, at, title, colour, (0, 0.5), most=np.inf)


def _has_stroke(entry: LegendEntry, theme: Theme) -> bool:
    """In greyscale a class is known by its dashes as well as its marker."""
    return entry.slot is None or (theme.grey and entry.slot >= 0)


def _indent(entry: LegendEntry, theme: Theme) -> int:
    """The room for its sample. A remark has none."""
    return 0 if not entry.colour.alpha() else SAMPLE + 4 if _has_stroke(entry, theme) else 14


def _draw_sample(painter: QPainter, entry: LegendEntry, theme: Theme) -> None:
    middle = (_indent(entry, theme) - 4) / 2
    if entry.ramp:
        draw_ramp(painter, QRectF(0, -5, SAMPLE, 10), entry.ramp)
    elif _has_stroke(entry, theme):
        paint.lines(painter, [np.array([[0.0, 0], [SAMPLE, 0]])], entry.stroke)
    if entry.slot == paint.RING:
        paint.dot(painter, np.array([middle, 0]), 5, None, paint.pen(entry.colour))
    elif entry.slot is not None:
        painter.fillPath(paint.marker(entry.slot, 4).translated(middle, 0), entry.colour)
