"""k-means on the canvas, stepping beside EM."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.project.beside_em import BesideEm
from engine.project.scene import Scene
from engine.stats.arrays import Floats
from engine.stats.outcomes import Outcomes
from gui.plot import paint, regions
from gui.plot.frame import Frame
from gui.plot.items import LegendEntry
from gui.plot.overlay import Overlay
from gui.plot.paint import DASHED, RING, pen
from gui.plot.state import PlotState


class KMeansOverlay(Overlay):
    """Its centres, their trails, and the straight borders between them."""

    key, title = "k-means", "k-means beside EM"

    def __init__(self, state: PlotState, frame: Frame) -> None:
        super().__init__(state, frame)
        beside = BesideEm(state.scene)
        trails, cells = beside.trails, beside.cells
        self.borders: list[Floats] = []
        if trails.shape[-1] == 2:
            self.trails = frame.pixels(trails)
            if cells:
                self.borders = regions.boundary_curves(Outcomes.of(cells), frame)
            return
        # On a line, each iteration stands a little lower, so that a trail can be followed.
        self.trails = frame.at(trails[..., 0], 0)
        drop = np.linspace(0, min(8 * (len(trails) - 1), 40), len(trails))
        self.trails[..., 1] = (30 + drop[:, None]) * self.theme.scale
        ordered = np.sort(self.trails[-1, :, 0])
        middles = (ordered[1:] + ordered[:-1]) / 2 if cells else np.empty(0)
        self.borders = [np.array([[x, 0], [x, frame.height]]) for x in middles]

    @staticmethod
    def applies(scene: Scene) -> bool:
        return BesideEm.applies(scene)

    def draw(self, painter: QPainter) -> None:
        theme, unit = self.theme, self.theme.scale
        paint.lines(painter, self.borders, pen(theme.ink, 1.4 * unit, DASHED))
        paint.lines(painter, self.trails.swapaxes(0, 1), pen(theme.ink, 1.2 * unit))
        for at in self.trails[:-1][:20].reshape(-1, 2):
            paint.dot(painter, at, 2 * unit, theme.ink)
        for at in self.trails[-1]:  # Wide enough to be seen around a mean in the same place.
            for colour, width in ((theme.paper, 4.5), (theme.ink, 2)):
                paint.dot(painter, at, 13 * unit, None, pen(colour, width * unit))
            paint.dot(painter, at, 2.5 * unit, theme.ink)

    def legend_entries(self) -> list[LegendEntry]:
        borders = [LegendEntry("k-means borders", self.theme.ink, style=DASHED)]
        return [
            LegendEntry("k-means centres", self.theme.ink, RING),
            *borders * bool(self.borders),
        ]
