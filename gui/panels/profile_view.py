"""The Profile view, under its few choices."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.project import edits
from engine.project.page import Page
from engine.project.profile import has_profile
from gui.binding import bound
from gui.controls import Choice
from gui.layout import button, column, holding, row
from gui.observer import StoreObserver
from gui.plot.profile import Profile
from gui.store import Store

UNITS = {True: "Standardised", False: "Own units"}
ORDERS = {False: "Table order", True: "Best separating first"}


def applies(store: Store) -> bool:
    return has_profile(store.scene)


def _with_look(part: str, page: Page, value: bool) -> Page:
    return edits.with_view(page, profile=replace(page.view.profile, **{part: value}))


class ProfileView(QWidget):
    """The plot, with the choices that apply to the page."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self.plot = store, bound(store, Profile)
        self.units = Choice(
            store, "the profile’s units", partial(_with_look, "standardised"), UNITS
        )
        self.order = Choice(
            store, "the columns’ order", partial(_with_look, "by_separation"), ORDERS
        )
        for choice in (self.units, self.order):
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
            choice.setMinimumWidth(70)
        self.units.setToolTip("Standardised: less the overall mean, over the overall SD")
        self.order.setToolTip("By η², the share of a column’s variance that is between classes")
        self.rows = QCheckBox("Rows")
        self.rows.setToolTip("Draw the rows faintly behind. Click a row’s line to select it.")
        self.rows.clicked.connect(self._show_rows)
        self.fewer = button("+", "Zoom in (Ctrl+wheel)", partial(self.plot.zoom, 1 / 1.6))
        self.more = button("−", "Zoom out (Ctrl+wheel)", partial(self.plot.zoom, 1.6))
        self._zoom = holding(row(self.more, self.fewer, spacing=2))
        self._choices = holding(
            row(self.units, self.order, self.rows, None, self._zoom, margin=3, spacing=8)
        )
        layout = column(self._choices, spacing=0)
        layout.addWidget(self.plot, 1)
        self.setLayout(layout)
        self.plot.arranged.connect(self._follow_plot)
        StoreObserver(store, self, self._refresh)

    def _show_rows(self, on: bool) -> None:
        name = "Show the rows" if on else "Hide the rows"
        self._store.edit(name, lambda page: _with_look("rows", page, on))

    def _follow_plot(self) -> None:
        self._zoom.setVisible(self.plot.is_crowded)
        rows, size = self.plot.rows, self._store.results.size
        is_some = rows is not None and len(rows.rows) < size
        self.rows.setText(f"Rows ({len(rows.rows)} shown)" if rows and is_some else "Rows")

    def _refresh(self) -> None:
        store, look = self._store, self._store.page.view.profile
        if store.in_gesture:
            return
        model = store.results.available(lambda: store.results.draggable)
        self._choices.setVisible(store.shows("axes"))
        self.units.show_value(look.standardised)
        self.order.show_value(look.by_separation)
        self.order.setVisible(model is None or len(model.names) > 1)
        self.rows.setChecked(look.rows)
        self.rows.setVisible(store.page.has_rows)
