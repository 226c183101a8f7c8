"""Arrows that say which columns lie behind discriminant or principal axes."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from engine.stats.arrays import Floats, spread_out
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.labels import Labels, around
from gui.plot.paint import DOTTED, pen
from gui.plot.state import PlotState
from gui.theme import faded

MOST_ARROWS = 6
REACH = 0.42  # Of the longest arrow, as a share of the plot's shorter side.
HEAD = 8.0  # Pixels.
LABEL_GAPS = (
    4,
    20,
    40,
    65,
    95,
    130,
)  # From the tip, in pixels. A label that is far off gets a leader.
WIDEST_NAME = 100  # Pixels.
MOST_AVOIDED = 500  # Rows.


class Biplot:
    """An arrow's two parts are its column's correlations with the axes, all scaled alike."""

    def __init__(self, state: PlotState, frame: Frame) -> None:
        self._state, self._frame, self._origin = state, frame, frame.pixels(np.zeros(2))
        self.tips: list[tuple[str, Floats]] = []  # Longest first, in pixels.
        projection = state.results.available(lambda: state.scene.projection)
        if projection is None or len(projection) != 2 or "arrows" in state.page.view.hidden:
            return
        columns = projection.leading_columns(MOST_ARROWS)
        if not columns or not frame.rect.contains(*self._origin.tolist()):
            return
        reaches = np.array([correlations for _, correlations in columns]) * [1, -1]
        reaches *= REACH * min(frame.width, frame.height) / np.hypot(*reaches.T).max()
        room = np.where(reaches > 0, 2 * frame.centre - self._origin, self._origin)
        reaches /= max((np.abs(reaches) / np.maximum(0.9 * room, 1)).max(), 1)
        titles = (feature.title for feature, _ in columns)
        self.tips = list(zip(titles, self._origin + reaches, strict=True))

    def draw_arrows(self, painter: QPainter) -> None:
        """Before the rows, so that they hide none."""
        theme = self._state.theme
        for _, tip in self.tips:
            back = self._origin - tip
            back *= HEAD * theme.scale / max(float(np.hypot(*back)), HEAD)
            barb = 0.4 * back[::-1] * [1, -1]
            head = np.array([tip + back + barb, tip, tip + back - barb])
            shaft = np.array([self._origin, tip])
            paint.lines(painter, [shaft, head], pen(faded(theme.ink, 0.5), theme.scale))

    def write_names(self, painter: QPainter, labels: Labels, handles: Floats) -> None:
        """Each beside its tip, or farther off if it would hide rows or `handles`."""
        state, unit = self._state, self._state.theme.scale
        if points := state.results.available(lambda: state.scene.points):
            rows = spread_out(len(points.classes), MOST_AVOIDED)
            labels.avoid(self._frame.pixels(points.at[:, rows].T))
        labels.avoid(handles, 10)
        painter.setFont(state.theme.font(0.9))
        metrics = QFontMetricsF(painter.font())
        for title, tip in self.tips:
            places, anchors = around(tip, [gap * unit for gap in LABEL_GAPS])
            outward = (tip - self._origin) / max(float(np.hypot(*tip - self._origin)), 1)
            order = np.argsort(np.hypot(*(places - tip - 3 * outward).T))
            cut = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, WIDEST_NAME * unit)
            name = cut, faded(state.theme.ink, 0.85)
            if box := labels.write(painter, [name], places[order], anchors[order]):
                foot = tip.clip([box.left(), box.top()], [box.right(), box.bottom()])
                if np.hypot(*foot - tip) > HEAD * unit:
                    paint.lines(
                        painter, [np.array([tip, foot])], pen(state.theme.muted, unit, DOTTED)
                    )
