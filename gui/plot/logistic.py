"""The boundary of logistic regression, beside that of the page's own classifier."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from engine.analysis import error
from engine.project import logistic
from engine.project.scene import Scene
from gui.plot import paint, regions
from gui.plot.frame import Frame
from gui.plot.items import LegendEntry
from gui.plot.overlay import Overlay
from gui.plot.state import PlotState

LINE = Qt.PenStyle.DashDotLine


class LogisticBoundary(Overlay):
    """Of more columns than are drawn, it is fitted to those that are."""

    key, title = "logistic", logistic.TITLE

    def __init__(self, state: PlotState, frame: Frame) -> None:
        super().__init__(state, frame)
        rule, self._is_separable = logistic.drawn_rule(state.scene)
        if state.scene.dimension == 2:
            self.curves = regions.boundary_curves(rule, frame)
        else:
            self.curves = [frame.at(x, np.array(frame.y)) for x in error.regions(rule).cutoffs]

    @staticmethod
    def applies(scene: Scene) -> bool:
        return logistic.can_compare(scene.page) and scene.slice_row is None

    def draw(self, painter: QPainter) -> None:
        stroke = paint.pen(self.theme.warning, 2 * self.theme.scale, LINE)
        paint.lines(painter, self.curves, stroke)

    def legend_entries(self) -> list[LegendEntry]:
        where = " on these axes" * bool(self.state.scene.caption)
        title = f"Logistic{where}{' (separable)' * self._is_separable}"
        return [LegendEntry(title, self.theme.warning, style=LINE)]
