"""The overlays, in the order of the Layers menu."""

from functools import partial

from PySide6.QtGui import QPainter

from engine.project.scene import Scene
from gui.plot.anatomy import Conditional, Eigenvectors, Marginals
from gui.plot.deciding import CutOffs, RejectRegion
from gui.plot.fan import Fan
from gui.plot.frame import Frame
from gui.plot.k_means import KMeansOverlay
from gui.plot.logistic import LogisticBoundary
from gui.plot.overlay import Overlay
from gui.plot.state import PlotState


class Beside(Overlay):
    """Draws nothing itself: while it is on, the canvas has two planes in place of one."""

    key, title = "beside", "True densities beside the sample"

    @staticmethod
    def applies(scene: Scene) -> bool:
        return scene.page.is_drawn and scene.dimension == 2

    def draw(self, painter: QPainter) -> None:
        pass


OVERLAYS: tuple[type[Overlay], ...] = (
    Beside,
    Marginals,
    Conditional,
    Eigenvectors,
    LogisticBoundary,
    Fan,
    KMeansOverlay,
)
ALWAYS_ON: tuple[type[Overlay], ...] = (RejectRegion, CutOffs)  # Not in the menu.


def overlays_of(state: PlotState, frame: Frame, but: frozenset[str] = frozenset()) -> list[Overlay]:
    """Those that are on, apply and are ready."""
    on = (one for one in OVERLAYS if one.key in state.page.view.overlays - but)
    made = (
        state.results.available(partial(one, state, frame))
        for one in (*ALWAYS_ON, *on)
        if one.applies(state.scene) and not state.results.conceals
    )
    return [overlay for overlay in made if overlay]
