"""The ROC curve, with the threshold as a point to drag along it."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.analysis.metrics import Roc
from engine.models.settings import CLASSIFIERS
from engine.project import edits
from engine.project.page import Page
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.handles import draw_handle
from gui.plot.paint import DASHED, pen
from gui.plot.plot import Plot
from gui.plot.state import PlotState


class RocPlot(Plot):
    """The true positive rate against the false positive rate, over all thresholds."""

    left_width = 44

    def __init__(self, state: PlotState) -> None:
        self._roc: Roc | None = None
        super().__init__(state, "ROC curve")
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])

    def prepare(self) -> None:
        self._roc, state = None, self.state
        self.name_axes("False positive rate", "True positive rate")
        self.show_range((-0.05, 1.03), (-0.05, 1.08))
        if state.page.settings.kind in CLASSIFIERS and len(state.results.model.names) == 2:
            self._roc = state.assessment.roc

    def _curve(self, roc: Roc, frame: Frame) -> tuple[Floats, int]:
        """Its pixels, and which of them the threshold is at."""
        here = np.searchsorted(-roc.thresholds, -self.state.page.settings.threshold)
        return frame.at(roc.false_rates, roc.true_rates), int(here)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if self._roc is None:
            return
        theme, (curve, here) = self.theme, self._curve(self._roc, frame)
        paint.lines(
            painter, [frame.pixels(np.array([[0.0, 0], [1, 1]]))], pen(theme.rule, 1, DASHED)
        )
        paint.lines(painter, [curve], pen(theme.accent, 2 * theme.scale))
        draw_handle(painter, curve[here], theme.accent, theme, bool(self.lit), large=True)
        corner = frame.width - 4, frame.height - 4
        paint.text(painter, corner, f"Area {formatted(self._roc.area)}", theme.ink, (1, 1))

    def grips(self) -> list[Grip]:
        if (roc := self._roc) is None:
            return []
        (curve, here), page = self._curve(roc, self.frame), self.state.page

        def drag(motion: Drag) -> Page:
            index = np.linalg.norm(curve - curve[here] - motion.offset, axis=1).argmin()
            threshold = min(max(float(roc.thresholds[index]), 1e-6), 1 - 1e-6)
            rounded = min(max(round(threshold * 20), 1), 19) / 20
            return edits.with_threshold(page, rounded if motion.snap else threshold)

        hint = "Drag along the curve to set the threshold. Ctrl snaps."
        return [Grip("threshold", curve[here], hint, "Set the threshold", drag)]
