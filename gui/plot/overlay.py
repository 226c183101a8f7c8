"""Something more to draw over the plane or the curves, which is off until it is asked for."""

from PySide6.QtGui import QPainter

from engine.project.scene import Scene
from engine.project.view import OverlayName
from engine.stats.arrays import Floats
from gui.plot.frame import Frame, Grip
from gui.plot.items import LegendEntry
from gui.plot.labels import Labels
from gui.plot.state import PlotState


class Overlay:
    """Made anew for each frame. If making it raises `Pending` or `InputError`, it is left out."""

    key: OverlayName
    title: str

    def __init__(self, state: PlotState, frame: Frame) -> None:
        self.state, self.frame, self.theme = state, frame, state.theme

    @staticmethod
    def applies(scene: Scene) -> bool:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def write(self, painter: QPainter, labels: Labels) -> None:
        """Any words on the plane, over all its lines."""

    def legend_entries(self) -> list[LegendEntry]:
        return []

    def grip_at(self, pixel: Floats) -> Grip | None:
        """What can be grabbed away from the points of `grips`, such as a line."""
        return None

    def grips(self) -> list[Grip]:
        return []
