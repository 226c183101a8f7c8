"""The bootstrap's band around a mixture's boundary."""

from PySide6.QtGui import QColor, QPainter, QPainterPath

from engine.analysis.doubt import Rules, band
from engine.analysis.fields import Box
from engine.project.bootstrap import band_rules
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.items import LegendEntry
from gui.plot.state import PlotState
from gui.theme import Theme, faded


class BandLayer:
    """It is hidden during a gesture. After a zoom the old one stays until the new one arrives."""

    def __init__(self) -> None:
        self.rings: list[Floats] = []
        self._kept: tuple[Rules, list[Floats]] | None = None
        self._is_on_line = False

    def clear(self) -> None:
        self.rings = []

    def prepare(self, state: PlotState, box: Box) -> None:
        results, self._is_on_line = state.results, len(box) == 1
        if state.in_gesture:
            return
        if (rules := results.available(lambda: band_rules(state.scene))) is None:
            self._kept = None
        elif rings := results.available(lambda: results.get(band, rules, box)):
            self._kept = rules, rings
        if self._kept and self._kept[0] is rules:
            self.rings = self._kept[1]

    def draw(self, painter: QPainter, frame: Frame, theme: Theme) -> None:
        if not self.rings:
            return
        path = QPainterPath()
        for ring in self.rings:
            pixels = frame.pixels(ring)
            if self._is_on_line:
                pixels[:, 1] = ring[:, 1] * frame.height
            path.addPolygon(paint.polygon(pixels))
        painter.fillPath(path, _colour(theme))

    def keys(self, theme: Theme) -> list[LegendEntry]:
        title = "95% interval of the cut-off" if self._is_on_line else "95% band of the boundary"
        return [LegendEntry(title, theme.ink, ramp=(_colour(theme),) * 2)] if self.rings else []


def _colour(theme: Theme) -> QColor:
    return faded(theme.ink, 0.14)
