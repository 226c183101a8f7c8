"""The boundaries that other samples of the same size would have given."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.analysis.error import cutoffs_of_each
from engine.project.repeating import FAN, fan, has_fan
from engine.project.scene import Scene
from gui.plot import paint, regions
from gui.plot.frame import Frame
from gui.plot.items import LegendEntry
from gui.plot.overlay import Overlay
from gui.plot.state import PlotState
from gui.theme import faded


class Fan(Overlay):
    """Faint lines, which lie thickest where the boundary most often falls."""

    key, title = "fan", "Boundaries from other samples"

    def __init__(self, state: PlotState, frame: Frame) -> None:
        super().__init__(state, frame)
        rules = fan(state.scene)
        self._is_on_line = rules.dimension == 1
        if self._is_on_line:
            bottom, top = frame.y  # They hang above the curves, which full lines would hide.
            heights = np.array([top, top - 0.18 * (top - bottom)])
            self.curves = list(frame.at(cutoffs_of_each(rules)[:, None], heights))
        else:
            self.curves = regions.boundaries_of_each(rules, frame)

    @staticmethod
    def applies(scene: Scene) -> bool:
        return has_fan(scene.page)

    def draw(self, painter: QPainter) -> None:
        stroke = paint.pen(faded(self.theme.ink, 0.25), self.theme.scale)
        paint.lines(painter, self.curves, stroke)

    def legend_entries(self) -> list[LegendEntry]:
        what = "Cut-offs" if self._is_on_line else "Boundaries"
        return [LegendEntry(f"{what} from {FAN} other samples", faded(self.theme.ink, 0.35))]
