"""The decision on the canvas: the region that is rejected, and cut-offs to drag."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from engine.analysis.error import regions
from engine.analysis.fields import posteriors_at
from engine.project import edits
from engine.project.page import Page
from engine.project.scene import Scene
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Drag, Frame, Grip
from gui.plot.handles import draw_handle
from gui.plot.items import LegendEntry
from gui.plot.overlay import Overlay
from gui.plot.regions import boundary_curves, veil
from gui.plot.state import PlotState
from gui.theme import faded

OPACITY = 0.22
SUREST = 1e-12  # The nearest that a dragged threshold comes to 0 or 1.


class RejectRegion(Overlay):
    """A grey veil over where no posterior reaches the level."""

    def __init__(self, state: PlotState, frame: Frame) -> None:
        super().__init__(state, frame)
        scene = state.scene
        doubt = scene.decision.rejection(scene.displayed.outcomes)
        self.strips: list[QRectF] = []
        self.outline: list[Floats] = []
        self._veil: QImage | None = None
        if scene.dimension == 2:
            self.outline = boundary_curves(doubt, frame)
            self._veil = veil(doubt, self.theme.muted, OPACITY, frame)
            return
        found = regions(doubt)
        edges = frame.at(np.clip(found.edges, *frame.x), 0)[:, 0].tolist()
        for rejected, left, right in zip(found.winners, edges, edges[1:], strict=False):
            if rejected:
                self.strips.append(QRectF(left, 0, right - left, frame.height))
        self.outline = [frame.at(x, np.array(frame.y)) for x in found.cutoffs]

    @staticmethod
    def applies(scene: Scene) -> bool:
        return bool(scene.decision.reject) and scene.page.settings.kind.classifies

    def draw(self, painter: QPainter) -> None:
        if self._veil:
            painter.drawImage(self.frame.rect, self._veil)
        for strip in self.strips:
            painter.fillRect(strip, faded(self.theme.muted, OPACITY))
        paint.lines(painter, self.outline, paint.pen(self.theme.muted, self.theme.scale))

    def legend_entries(self) -> list[LegendEntry]:
        title = f"Reject: every posterior under {formatted(self.state.scene.decision.reject)}"
        return [LegendEntry(title, self.theme.ink, ramp=(faded(self.theme.muted, OPACITY),) * 2)]


class CutOffs(Overlay):
    """A handle on each cut-off between two classes. The posterior there becomes the threshold."""

    def __init__(self, state: PlotState, frame: Frame) -> None:
        super().__init__(state, frame)
        self._drawn, found = state.scene.displayed, regions(state.scene.rule).cutoffs
        in_view = state.tool == "handles" and not state.is_figure and len(self._drawn.outcomes) == 2
        self._cutoffs = found[(frame.x[0] < found) & (found < frame.x[1]) & in_view]
        self._places = frame.at(self._cutoffs, frame.y[1] - 0.08 * (frame.y[1] - frame.y[0]))
        self._page = state.page  # The latest that a drag has given.

    @staticmethod
    def applies(scene: Scene) -> bool:
        page = scene.page
        is_shown = "boundary" not in page.view.hidden and not page.stepping
        return scene.dimension == 1 and page.settings.kind.classifies and is_shown

    def draw(self, painter: QPainter) -> None:
        for at in self._places:
            draw_handle(painter, at, self.theme.ink, self.theme, lit=False)
            for side in (-1, 1):
                arrow = side * np.array([[8, -4], [13, 0], [8, 4]]) * self.theme.scale
                paint.area(painter, at + arrow, self.theme.ink)

    def grips(self) -> list[Grip]:
        return [self._grip(index) for index in range(len(self._cutoffs))]

    def _grip(self, index: int) -> Grip:
        page, names = self.state.page, self._drawn.model.names
        positive = page.settings.decision.order(names)[1]

        def drag(motion: Drag) -> Page:
            place = motion.moved(self._cutoffs[[index]], self.frame)
            posterior = posteriors_at(self._drawn.outcomes, place)[positive]
            self._page = edits.with_threshold(page, float(np.clip(posterior, SUREST, 1 - SUREST)))
            return self._page

        def readout() -> str:
            return (
                f"P({names[positive]} | x) = {formatted(self._page.settings.decision.cut(names))}"
            )

        return Grip(
            f"cut-off {index}",
            self._places[index],
            "Drag the cut-off to trade one error for the other. It sets the threshold. Ctrl snaps.",
            "Move the cut-off",
            drag,
            cursor=Qt.CursorShape.SizeHorCursor,
            readout=readout,
        )
