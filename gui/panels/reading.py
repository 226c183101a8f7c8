"""The reading pane beside the canvas: Results, Working and EM."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from gui.layout import holding, menu_button, row
from gui.observer import StoreObserver
from gui.panels.caption import CaptionLabel
from gui.panels.curtain import Curtain
from gui.panels.em import Em
from gui.panels.guesses import GuessStrip
from gui.panels.pane import Pane, Tab
from gui.panels.results import ResultsPage, applicable
from gui.panels.sheets import FORMS, SheetView, copy_sheets
from gui.panels.working import Working
from gui.store import Store


class Reading(Pane):
    """Its tabs stand under the page's caption and the guesses about its table."""

    def __init__(self, store: Store, actions: Mapping[str, QAction]) -> None:
        self.results = ResultsPage(store, actions)
        tabs = {
            # Methods always applies, but is not worth a tab by itself.
            "Results": Tab(lambda: self.results, lambda store: len(applicable(store)) > 1),
            "Working": Tab(partial(Working, store)),
            "EM": Tab(partial(Em, store), lambda store: store.page.runs_em),
        }
        super().__init__(store, "Reading", tabs)
        self._opened, self._was_stepping = -1, False
        self.caption, self.guesses = CaptionLabel(store, 1.05, 0.4, muted=True), GuessStrip(store)
        self._words, self.curtain = holding(row(self.caption)), Curtain(store)
        self._words.setContentsMargins(10, 4, 10, 4)
        self.parts.addWidget(self.curtain, 1)
        self.parts.insertWidget(1, self._words)
        self.parts.insertWidget(2, self.guesses)
        menu = QMenu(self)
        for form in FORMS:
            menu.addAction(form, partial(self._copy, form))
        self.copy = menu_button("Copy", "Copy every table that is unfolded", menu, role="")
        self.corner.insertWidget(self.corner.count() - 1, self.copy)
        self.setMinimumWidth(340)
        self.chosen.connect(self._choose)
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, page = self._store, self._store.page
        if store.in_gesture:
            return
        wanted, is_new = store.tab, self._opened != store.opened
        if is_new:
            usual = "Working" if page.settings.kind.has_one_class else "Results"
            wanted = page.view.tab or ("EM" if page.stepping else usual)
        elif page.stepping and not self._was_stepping and wanted == "Results":
            wanted = "EM"
        self._opened, self._was_stepping = store.opened, page.stepping is not None
        self.caption.show_text(page.caption)
        self._words.setVisible(bool(page.caption))
        self.curtain.setVisible(store.conceals)
        for part in (self.bar, self.stack):
            part.setVisible(not store.conceals)
        store.tab = self.show_tab(wanted, "Results", "Working")
        if is_new:
            self.results.go_to(wanted)
        self.copy.setVisible(store.tab != "EM" and not store.conceals)

    def _choose(self, name: str) -> None:
        self._store.tab = name
        self._store.refresh()

    def _copy(self, form: str) -> None:
        views = [view for view in self.findChildren(SheetView) if view.isVisible()]
        views.sort(key=lambda view: view.mapTo(self, view.rect().topLeft()).y())
        copy_sheets(self._store, form, [sheet for view in views for sheet in view.sheets])
