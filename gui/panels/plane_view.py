"""The Plane view: curves, the plane or bars of evidence, under the choice of axes."""

from functools import partial
from html import escape

from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from engine.analysis.projection import AxesChoice
from engine.project import edits
from engine.project.axes import opening_columns
from engine.project.page import Page
from engine.project.scene import Scene
from gui.binding import bound
from gui.controls import Choice
from gui.layout import column, holding, label, row
from gui.observer import StoreObserver
from gui.panels.evidence import EvidenceView
from gui.panels.pane import drop_hidden
from gui.panels.tools import ToolStrip
from gui.plot.beside import SideBySide
from gui.plot.data_plot import DataPlot
from gui.plot.figure import Maker
from gui.plot.plane import Plane
from gui.plot.views import LineView, plots_for
from gui.store import Store

AXES = {
    "best": "Best axes",
    "columns": "Two columns",
    "discriminant": "Discriminant axes",
    "principal": "Principal axes",
}
SLICE_TIP = (
    "The marginal averages over all that is not drawn. A slice holds that as it is in one row, "
    "so its boundary is the one that the row really faces."
)


class PlaneView(QWidget):
    """Shows the plots that suit the page. Each is made when it is first needed."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._stack = store, QStackedLayout()
        self._made: dict[Maker | None, QWidget] = {}
        self.axes = Choice(store, "the axes", self._with_axes, AXES)
        self.axes.setToolTip("Best axes are those that set the classes most clearly apart")
        self.slice = Choice(store, "the slice", edits.with_slice)
        self.slice.setToolTip(SLICE_TIP)
        self.note = label(role="muted")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.across, self.up = (
            Choice(store, f"the {name} axis", partial(self._with_axis, place))
            for place, name in enumerate("xy")
        )
        for choice in (self.axes, self.across, self.up, self.slice):
            choice.setMinimumContentsLength(14 if choice is self.slice else 12)
            choice.setMinimumWidth(60)
        self._pair = holding(row(label("x"), self.across, label("y"), self.up))
        choices = row(self.axes, self._pair, self.note, self.slice, margin=3, spacing=8)
        choices.setStretchFactor(self.note, 1)
        self._choices = holding(choices)
        self.tools = ToolStrip(store)
        layout = column(self._choices, self.tools, spacing=0)
        layout.addLayout(self._stack, 1)
        self.setLayout(layout)
        store.closed.connect(lambda: drop_hidden(self._stack, self._made))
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
        if isinstance(view, SideBySide):
            return view.truth
        return view if isinstance(view, Plane) else None

    def _refresh(self) -> None:
        store = self._store
        plots = plots_for(store.scene) if store.scene.dimension else None
        if plots not in self._made:
            self._made[plots] = bound(store, plots) if plots else EvidenceView(store)
            self._stack.addWidget(self._made[plots])
        if isinstance(view := self._made[plots], LineView):
            view.arrange(store.results)
        self._stack.setCurrentWidget(view)
        if not store.in_gesture:
            self._show_axes()

    def _show_axes(self) -> None:
        scene, page, available = self._store.scene, self._store.page, self._store.results.available
        is_wide = len(available(lambda: scene.features) or ()) > 2
        is_chosen = (is_wide or scene.dimension == 2) and not page.is_drawn
        can_slice = self._show_slices()
        self._choices.setVisible((is_chosen or can_slice) and self._store.shows("axes"))
        self.axes.setVisible(is_wide)
        self.axes.offer({k: v for k, v in AXES.items() if k != "best" or not page.unlocked})
        self.axes.show_value(scene.axes)
        projection = available(lambda: scene.projection)
        is_pair = projection is not None and len(projection) == 2 and not projection.is_oblique
        self._pair.setVisible(is_pair)
        if projection and is_pair:
            for choice, feature in zip((self.across, self.up), projection.features, strict=True):
                choice.offer({option.name: option.title for option in scene.features})
                choice.show_value(feature.name)
        self.note.setText(available(lambda: _note(scene)) or "")
        self.note.setToolTip(f"<p>{escape(self.note.text())}</p>" if self.note.text() else "")

    def _show_slices(self) -> bool:
        """Offer the slice that is shown, and that through a lone selected row. Say if any is."""
        scene, selected = self._store.scene, self._store.explanation.row
        rows = {
            scene.slice_row,
            selected if selected is not None and scene.can_slice(selected) else None,
        }
        slices = {
            r: f"Slice through row {r + 1:,}" for r in sorted(r for r in rows if r is not None)
        }
        self.slice.offer({None: "Marginal", **slices})
        self.slice.show_value(scene.slice_row)
        self.slice.setVisible(bool(slices))
        return bool(slices)

    def _with_axes(self, page: Page, axes: AxesChoice) -> Page:
        columns = opening_columns(self._store.results) if axes == "columns" else page.view.columns
        return edits.with_axes(page, axes, columns)

    def _with_axis(self, place: int, page: Page, name: str) -> Page:
        """Choosing the other axis's column swaps the two."""
        pair = [feature.name for feature in self._store.scene.projection.features]
        if pair[1 - place] == name:
            pair.reverse()
        pair[place] = name
        return edits.with_axes(page, "columns", tuple(pair))


def _note(scene: Scene) -> str:
    """What the plot cannot show: what is luck or estimate, and what a lone axis is made of."""
    parts = ["Incomplete rows: at their expected places."] * scene.has_expected_places
    if scene.results.available(lambda: scene.is_flattering):
        parts.insert(0, "With so few rows, these axes would part any classes.")
    if len(scene.projection) == 1 and (columns := scene.projection.leading_columns(3)):
        for verb, sign in (("Rises", 1), ("Falls", -1)):
            if titles := [feature.title for feature, r in columns if sign * r[0] > 0]:
                parts.append(f"{verb} with {', '.join(titles)}.")
    return " ".join(parts)
