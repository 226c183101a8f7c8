"""The canvas: the views of a page's model, over the controls of EM."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy

from engine.analysis.fields import Box
from engine.project.page import Page
from engine.project.view import ViewName
from gui.binding import bound
from gui.layout import action_button, label, menu_button
from gui.observer import StoreObserver
from gui.panels import pairs_view, parameter_view, profile_view
from gui.panels.em import EmControls
from gui.panels.pane import Pane, Tab, drop_hidden
from gui.panels.plane_view import PlaneView
from gui.panels.rows import RowsTab
from gui.player import Player
from gui.plot.data_plot import DataPlot
from gui.plot.profile import Profile
from gui.plot.relief import Relief, has_relief
from gui.store import Store


class Canvas(Pane):
    """The pane in the middle of the window. `actions` may be filled in later."""

    def __init__(self, store: Store, actions: Mapping[str, QAction], player: Player) -> None:
        self.plane = PlaneView(store)
        views = {
            "Plane": Tab(lambda: self.plane),
            "Pairs": Tab(partial(pairs_view.PairsView, store), pairs_view.applies),
            "Profile": Tab(partial(profile_view.ProfileView, store), profile_view.applies),
            "Parameters": Tab(partial(parameter_view.ParameterView, store), parameter_view.applies),
            "Surface": Tab(partial(bound, store, Relief), lambda store: has_relief(store.scene)),
            "Rows": Tab(partial(RowsTab, store, actions), lambda store: store.page.has_rows),
        }
        super().__init__(store, "Views", views)
        self.transport = EmControls(store, player)
        self.headline = label(role="large")
        self.headline.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.headline.setWordWrap(True)
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for part in (self.transport, self.headline):
            self.parts.addWidget(part)
        self.setMinimumSize(360, 240)
        self.chosen.connect(store.show_view)
        store.closed.connect(lambda: drop_hidden(self.stack, self.made, "Plane"))
        StoreObserver(store, self, self._refresh)

    def add_commands(self, layers: QMenu, fit_view: QAction) -> None:
        self._layers = menu_button("Layers", "Choose what the canvas shows", layers, role="")
        self._fit_view, self._fit_button = fit_view, action_button(fit_view, "icon")
        for part in (self._layers, self._fit_button):
            self.corner.insertWidget(self.corner.count() - 1, part)

    @property
    def plot(self) -> DataPlot | None:
        """The plot that pans and zooms, if it is showing."""
        return self.plane.plot if self._store.view == "Plane" else None

    @property
    def zoomable(self) -> DataPlot | Profile | None:
        view = self.stack.currentWidget()
        return view.plot if isinstance(view, profile_view.ProfileView) else self.plot

    def as_shown(self, page: Page) -> Page:
        """The page, set to open as it looks now."""
        store, plot = self._store, self.plane.plot
        box: Box | None = None
        if plot and not plot.has_shown_page:
            box = page.view.box
        elif plot and plot.has_roamed:
            box = tuple(
                (float(a), float(b)) for a, b in (plot.frame.x, plot.frame.y)[: plot.dimension]
            )
        view = replace(page.view, box=box, tab=store.tab or None, shown=store.view)
        return replace(page, view=view)

    def _refresh(self) -> None:
        store, page = self._store, self._store.page
        has_figures = store.theme.is_large and store.shows("figures") and not store.conceals
        self.headline.setVisible(has_figures)
        if has_figures:
            move = store.results.available(store.explanation.latest_move) if page.stepping else None
            figures = store.results.available(store.assessment.headline) or ""
            self.headline.setText("  ".join(move[-2:]) if move else figures)
        if store.in_gesture:
            return
        store.view = cast(ViewName, self.show_tab(store.view, "Plane"))
        # Two lines, whatever it says: the plot must keep its size in a drag.
        self.headline.setFixedHeight(2 * self.headline.fontMetrics().lineSpacing() + 4)
        self.header.setVisible(store.shows("views"))
        self.fill.setVisible(not store.theme.is_large)
        can_step = page.runs_em and store.shows("transport") and not store.conceals
        self.transport.setVisible(can_step and store.view != "Rows")
        self._layers.setVisible(store.view in ("Plane", "Pairs"))
        self._fit_view.setIcon(store.theme.icon("fit view"))
        self._fit_button.setVisible(self.zoomable is not None)
