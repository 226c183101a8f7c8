"""The rows that are filtered out or excluded, as faint marks under the rest."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter

from engine.analysis.fields import Points
from engine.project.scene import MOST_MARKERS
from gui.plot import paint, rug
from gui.plot.frame import Frame
from gui.plot.items import LegendEntry
from gui.plot.paint import pen
from gui.plot.state import PlotState
from gui.theme import Theme, faded


class LeftOutLayer:
    """Grey dots in the plane and ticks on a line. A drag reuses their picture."""

    def __init__(self) -> None:
        self._kept: tuple[object, QImage] | None = None

    def keys(self, state: PlotState) -> list[LegendEntry]:
        return [LegendEntry("Left out", _grey(state.theme), 0)] if _points(state) else []

    def draw(self, painter: QPainter, frame: Frame, state: PlotState) -> None:
        if (points := _points(state)) is None:
            self._kept = None
        elif state.is_figure:
            _draw(painter, frame, points, state.theme)
        else:
            ratio = painter.device().devicePixelRatioF()
            key = points, frame, state.theme, ratio
            if self._kept is None or self._kept[0] != key:
                size = (frame.rect.size() * ratio).toSize()
                image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
                image.setDevicePixelRatio(ratio)
                image.fill(Qt.GlobalColor.transparent)
                with QPainter(image) as own:
                    own.setRenderHint(QPainter.RenderHint.Antialiasing)
                    _draw(own, frame, points, state.theme)
                self._kept = key, image
            painter.drawImage(0, 0, self._kept[1])


def _points(state: PlotState) -> Points | None:
    points = state.results.available(lambda: state.scene.left_out)
    is_shown = points and len(points.classes) and "points" not in state.page.view.hidden
    return points if is_shown else None


def _grey(theme: Theme) -> QColor:
    return faded(theme.muted, 0.35)


def _draw(painter: QPainter, frame: Frame, points: Points, theme: Theme) -> None:
    unit, are_many = theme.scale, len(points.classes) > MOST_MARKERS
    if len(points.at) == 1:
        xs = np.unique(frame.at(points.at[0], 0)[:, 0].clip(-1, frame.width + 1).round())
        feet = np.column_stack([xs, np.full(len(xs), frame.height - 1)])
        tops = feet - np.array([0, rug.HEIGHT * unit / 2])
        paint.segments(painter, feet, tops, pen(_grey(theme)))
    elif are_many:  # One mark to a cell, or a crowd of them would add up to a dark patch.
        across, down = frame.pixels(points.at.T).T / (2 * unit)
        cells = np.unique(across.round() + 1j * down.round()) * 2 * unit
        painter.setPen(pen(faded(theme.muted, 0.22), 2 * unit))
        painter.drawPoints(paint.polygon(np.column_stack([cells.real, cells.imag])))
    else:
        for at in frame.pixels(points.at.T):
            paint.dot(painter, at, 2.6 * unit, _grey(theme))
