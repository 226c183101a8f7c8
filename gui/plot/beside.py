"""The true densities and the sample drawn from them, side by side on the same axes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.messages import counted
from engine.project.view import Layer
from engine.stats.arrays import Floats
from gui.layout import row
from gui.plot.frame import Frame, Grip, nearest
from gui.plot.plane import Plane
from gui.plot.state import PlotState


class SideBySide(QWidget):
    """The handles are on the left, and the rows and their fit follow on the right."""

    def __init__(self, state: PlotState) -> None:
        super().__init__()
        self.setProperty("role", "paper")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.truth = TruthPlane(state)
        self.sample = SamplePlane(state, self.truth)
        self.setLayout(row(self.truth, self.sample, spacing=0))
        for plot in (self.truth, self.sample):
            plot.strip.geometryChanged.connect(self._level)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a narrow canvas the planes stay nearly square."""
        spare = max(self.height() - self.width() // 2 - round(130 * self.truth.theme.scale), 0)
        self.setContentsMargins(0, spare // 2, 0, spare // 2)

    def _level(self) -> None:
        """The axes stand level, though one legend has more rows than the other."""
        plots = self.truth, self.sample
        tallest = max(plot.strip.maximumHeight() for plot in plots)
        for plot in plots:
            spare = tallest - plot.strip.maximumHeight()
            plot.plotItem.layout.setRowSpacing(1, spare)


class _Half(Plane):
    """A plane under a heading."""

    left_width = 46
    _headed: object = None

    def head(self, words: str) -> None:
        if (words, theme := self.state.theme) != self._headed:
            self._headed, label = (words, theme), self.plotItem.titleLabel
            size = f"{theme.font(1.1).pixelSize()}px"
            self.setTitle(words, color=theme.ink.name(), size=size, bold=True)
            label.setFlag(label.GraphicsItemFlag.ItemClipsChildrenToShape)  # See `Axis`, on SVG.


class TruthPlane(_Half):
    """The true classes as filled contours, with their handles and nothing of the sample."""

    hides_overlays = frozenset({"fan", "logistic", "k-means"})

    def is_on(self, layer: Layer) -> bool:
        return layer == "densities" or (layer not in ("points", "probe") and super().is_on(layer))

    def prepare(self) -> None:
        self.head("True densities")
        super().prepare()
        self.selected = None

    def prepare_fit(self, frame: Frame) -> None:
        pass


class SamplePlane(_Half):
    """The rows and what was fitted to them, on the axes of another plane."""

    hides_overlays = frozenset({"marginals", "conditional", "eigenvectors"})

    def __init__(self, state: PlotState, leader: Plane) -> None:
        self._leader = leader
        super().__init__(state)
        self.setAccessibleName("Sample")
        leader.box.sigRangeChanged.connect(self.keep_in_view)

    def is_on(self, layer: Layer) -> bool:
        return layer not in ("densities", "ellipses") and super().is_on(layer)

    @property
    def shows_errors(self) -> bool:
        """Without a boundary it is a picture of the sample alone."""
        return self.is_on("boundary")

    def prepare(self) -> None:
        self.head(f"A sample of {counted(self.state.results.size, 'row')}")
        super().prepare()

    def keep_in_view(self) -> None:
        super().show_range(self._leader.frame.x, self._leader.frame.y)

    def show_range(self, x: tuple[float, float] | None, y: tuple[float, float] | None) -> None:
        """Panning or zooming here moves the leader, and so both."""
        self._leader.has_roamed = True
        self._leader.show_range(x, y)

    def place_means(self, places: Floats | None) -> None:
        super().place_means(None)

    def grips(self, ends: int = 2) -> list[Grip]:
        return self.overlay_grips() + self.probe_grips()

    def grip_at(self, pixel: Floats) -> Grip | None:
        return nearest(self.grips(), pixel)
