"""The Plane view: curves, the plane or bars of evidence, under the choice of axes."""

from functools import partial

from PySide6.QtWidgets import QStackedLayout, QWidget

from engine.project import edits
from engine.project.page import Page
from gui.binding import bound
from gui.controls import Choice
from gui.layout import column, holding, label, row
from gui.observer import StoreObserver
from gui.panels.evidence import EvidenceView
from gui.panels.tools import ToolStrip
from gui.plot.data_plot import DataPlot
from gui.plot.plane import Plane
from gui.plot.views import LineView
from gui.store import Store

AXES = {
    "columns": "Two columns",
    "discriminant": "Discriminant axes",
    "principal": "Principal axes",
}


class PlaneView(QWidget):
    """Shows the plots that suit the page. Each is made when it is first needed."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._stack = store, QStackedLayout()
        self._made: dict[int, QWidget] = {}
        self.axes = Choice(
            store,
            "the axes",
            lambda page, axes: edits.with_axes(page, axes, page.view.columns),
            AXES,
        )
        self.across, self.up = (
            Choice(store, f"the {name} axis", partial(self._with_axis, place))
            for place, name in enumerate("xy")
        )
        for choice in (self.axes, self.across, self.up):
            choice.setMinimumContentsLength(12)
        self._pair = holding(row(label("x"), self.across, label("y"), self.up))
        self._choices = holding(row(self.axes, self._pair, None, margin=3, spacing=8))
        self.tools = ToolStrip(store)
        layout = column(self._choices, self.tools, spacing=0)
        layout.addLayout(self._stack, 1)
        self.setLayout(layout)
        StoreObserver(store, self, self._refresh)
        self._refresh()

    @property
    def current(self) -> QWidget:
        return self._stack.currentWidget() or self

    @property
    def plot(self) -> DataPlot | None:
        """The plot that pans and zooms, if there is one."""
        view = self.current
        if isinstance(view, LineView):
            return view.densities
        return view if isinstance(view, Plane) else None

    def _refresh(self) -> None:
        store, dimension = self._store, self._store.scene.dimension
        if dimension not in self._made:
            plots = LineView if dimension == 1 else Plane
            self._made[dimension] = bound(store, plots) if dimension else EvidenceView(store)
            self._stack.addWidget(self._made[dimension])
        if isinstance(view := self._made[dimension], LineView):
            view.arrange(store.page)
        self._stack.setCurrentWidget(view)
        if not store.in_gesture:
            self._show_axes()

    def _show_axes(self) -> None:
        scene, page, available = self._store.scene, self._store.page, self._store.results.available
        is_wide = len(available(lambda: scene.features) or ()) > 2
        is_chosen = scene.dimension == 2 and not page.is_drawn
        self._choices.setVisible(is_chosen and not self._store.theme.is_large)
        self.axes.setVisible(is_wide)
        self.axes.show_value(page.view.axes)
        self._pair.setVisible(page.view.axes == "columns" or not is_wide)
        if (projection := available(lambda: scene.projection)) and not projection.is_oblique:
            for choice, feature in zip((self.across, self.up), projection.features, strict=False):
                choice.offer({option.name: option.title for option in scene.features})
                choice.show_value(feature.name)

    def _with_axis(self, place: int, page: Page, name: str) -> Page:
        """Choosing the other axis's column swaps the two."""
        pair = [feature.name for feature in self._store.scene.projection.features]
        if pair[1 - place] == name:
            pair.reverse()
        pair[place] = name
        return edits.with_axes(page, "columns", tuple(pair))
