"""Plots that are shown side by side."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.project.pairs import has_pairs
from engine.project.profile import has_profile
from engine.project.results import Results
from engine.project.scene import Scene
from gui.layout import column, holding, row
from gui.plot.bars import Bars
from gui.plot.beside import SideBySide
from gui.plot.correlations import Correlations
from gui.plot.data_plot import DataPlot
from gui.plot.densities import Densities
from gui.plot.figure import Maker
from gui.plot.line import Posteriors
from gui.plot.overlays import Beside
from gui.plot.pairs import Pairs
from gui.plot.plane import Plane
from gui.plot.profile import Profile
from gui.plot.relief import Relief, has_relief
from gui.plot.state import PlotState
from gui.plot.surface import Surface
from gui.plot.waterfall import WaterfallPlot


def view_of(state: PlotState) -> QWidget:
    """The plots that suit the scene, with no controls around them."""
    if state.page.view.shown == "Profile" and has_profile(state.scene):
        return holding(row(Profile(state)))
    if state.page.view.shown == "Pairs" and has_pairs(state.scene):
        return holding(row(Pairs(state)))
    if state.page.view.shown == "Surface" and has_relief(state.scene):
        return holding(row(Relief(state)))
    if state.page.view.shown == "Parameters":
        return holding(row(Correlations(state)))
    if state.scene.dimension == 0:
        answer = [] if state.results.conceals else [WaterfallPlot(state)]
        return holding(row(Bars(state), *answer, spacing=8))
    return holding(row(plots_for(state.scene)(state)))


def plots_for(scene: Scene) -> Maker:
    """Of the Plane view, for one coordinate or two."""
    if scene.dimension == 1:
        return LineView
    return SideBySide if Beside.key in scene.page.view.overlays and Beside.applies(scene) else Plane


class LineView(QWidget):
    """Density curves, with the posteriors or the likelihood surface below them."""

    def __init__(self, state: PlotState) -> None:
        super().__init__()
        self.densities, self.posteriors = Densities(state), Posteriors(state)
        self.surface = Surface(state)
        stacked = column(spacing=0)
        for plot, share in ((self.densities, 9), (self.posteriors, 4), (self.surface, 8)):
            stacked.addWidget(plot, share)
        self.setLayout(stacked)
        for one, other in ((self.densities, self.posteriors), (self.posteriors, self.densities)):
            one.box.sigXRangeChanged.connect(partial(_follow, one, other))
        self.arrange(state.results)

    def arrange(self, results: Results) -> None:
        page = results.page
        is_on = "below" not in page.view.hidden and not results.conceals
        is_normal = page.settings.kind.has_one_class
        self.surface.setVisible(is_normal and page.has_rows and is_on)
        self.posteriors.setVisible(not is_normal and is_on)


def _follow(leader: DataPlot, follower: DataPlot, *_: object) -> None:
    follower.has_roamed = leader.has_roamed
    follower.show_range(leader.frame.x, None)
