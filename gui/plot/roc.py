"""The ROC curve, with the threshold as a point to drag along it."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.analysis.metrics import Roc
from engine.project import edits
from engine.project.page import Page
from engine.project.sections.decisions import drawn_roc
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.handles import draw_handle
from gui.plot.items import NOWHERE, Curve
from gui.plot.paint import DASHED, pen
from gui.plot.plot import Plot
from gui.plot.state import PlotState


class RocPlot(Plot):
    """The true positive rate against the false positive rate, over all thresholds."""

    is_side_chart = True
    left_width = 44

    def __init__(self, state: PlotState) -> None:
        self._roc: Roc | None = None
        self._threshold = 0.5
        self._curve = NOWHERE  # (thresholds, 2), in pixels.
        self._drawn: object = None  # What the items were last made from.
        super().__init__(state, "ROC curve")
        self._chance, self._line = self.add(Curve()), self.add(Curve())
        for side in ("left", "bottom"):
            self.set_ticks(side, [(0, "0"), (0.5, "0.5"), (1, "1")])

    def prepare(self) -> None:
        self._roc, state = None, self.state
        self.name_axes("False positive rate", "True positive rate")
        self.show_range((-0.05, 1.03), (-0.05, 1.08))
        if state.page.settings.kind.classifies and len(state.results.model.names) == 2:
            self._threshold = state.page.settings.decision.cut(state.results.model.names)
            self._roc = drawn_roc(state.results) if state.page.is_drawn else state.assessment.roc

    def update_items(self, frame: Frame) -> None:
        roc, theme = self._roc, self.theme
        if (roc, frame, theme) == self._drawn:
            return
        self._drawn, ends = (roc, frame, theme), np.array([0.0, 1])
        self._curve = frame.at(roc.false_rates, roc.true_rates) if roc else NOWHERE
        self._chance.trace(frame.at(ends, ends) if roc else NOWHERE, pen(theme.rule, 1, DASHED))
        self._line.trace(self._curve, pen(theme.accent, 2 * theme.scale))

    def _handle(self, roc: Roc) -> Floats:
        """The pixel of the curve that the threshold is at."""
        at: Floats = self._curve[np.searchsorted(-roc.thresholds, -self._threshold)]
        return at

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if self._roc is None:
            return
        theme = self.theme
        draw_handle(
            painter, self._handle(self._roc), theme.accent, theme, bool(self.lit), large=True
        )
        corner = frame.width - 4, frame.height - 4
        area = self._roc.area
        words = f"True area {area:.3f}" if self.state.page.is_drawn else f"Area {formatted(area)}"
        paint.text(painter, corner, words, theme.ink, (1, 1))

    def grips(self) -> list[Grip]:
        if (roc := self._roc) is None:
            return []
        curve, at, page = self._curve, self._handle(roc), self.state.page

        def drag(motion: Drag) -> Page:
            index = np.linalg.norm(curve - at - motion.offset, axis=1).argmin()
            threshold = min(max(float(roc.thresholds[index]), 1e-6), 1 - 1e-6)
            rounded = min(max(round(threshold * 20), 1), 19) / 20
            return edits.with_threshold(page, rounded if motion.snap else threshold)

        hint = "Drag along the curve to set the threshold. Ctrl snaps."
        return [Grip("threshold", at, hint, "Set the threshold", drag)]
