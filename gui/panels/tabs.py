"""The tabs under the canvas. Only those that apply show, and each is made when first opened."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from engine.sheets import Sheet
from gui.layout import column, holding, menu_button
from gui.panels.choice import ModelChoice
from gui.panels.em import Em
from gui.panels.evidence import EvidenceView
from gui.panels.rows import RowsTab
from gui.panels.scores import Scores
from gui.panels.sheets import FORMS, SheetView
from gui.panels.working import Working
from gui.player import Player
from gui.store import Store, StoreObserver


class Tabs(QTabWidget):
    def __init__(self, store: Store, actions: Mapping[str, QAction], player: Player) -> None:
        super().__init__()
        self._store, self._opened, self._kind = store, -1, ""
        self._makers: dict[str, Callable[[], QWidget]] = {
            "Working": partial(Working, store, player),
            "Boundary": partial(
                SheetView, store, "Boundary", lambda: store.explanation.boundaries()
            ),
            "Scores": partial(Scores, store, actions),
            "Evidence": partial(EvidenceView, store),
            "EM": partial(Em, store, player),
            "BIC": partial(ModelChoice, store),
            "Rows": partial(RowsTab, store, actions),
        }
        self.pages: dict[str, QWidget] = {}
        self.setAccessibleName("Details")
        for name in self._makers:
            self.addTab(holding(column()), name)
        menu = QMenu(self)
        for text, form in FORMS.items():
            menu.addAction(text, partial(self._copy, form))
        self.copy = menu_button("Copy", "Copy every table in this tab", menu)
        self.setCornerWidget(self.copy)
        self.currentChanged.connect(self._on_switch)
        StoreObserver(store, self, self._refresh)

    def _applicable(self) -> dict[str, bool]:
        store, page = self._store, self._store.page
        kind, dimension = page.settings.kind, store.scene.dimension
        data = store.results.attempt(lambda: store.results.data) if page.table is not None else None
        model = page.parameters
        has_bars = bool(data.discrete if data is not None else model and model.discrete)
        is_mixture = kind == "mixture" and page.has_rows
        return {
            "Working": True,
            "Boundary": dimension > 0
            and (kind != "normal" or (page.is_drawn and len(store.results.truth.names) > 1)),
            "Scores": page.has_rows and kind != "normal",
            "Evidence": has_bars and dimension > 0,
            "EM": is_mixture,
            "BIC": is_mixture,
            "Rows": page.has_rows,
        }

    def _refresh(self) -> None:
        store, kind = self._store, self._store.page.settings.kind
        if store.in_gesture:
            return
        applicable, wanted = self._applicable(), store.tab
        if self._opened != store.opened:
            wanted = store.page.view.tab or ("EM" if kind == "mixture" else "Scores")
        elif kind == "mixture" != self._kind and wanted == "Scores":
            wanted = "EM"
        self._opened, self._kind = store.opened, kind
        wanted = next(name for name in (wanted, "Scores", "Working") if applicable.get(name))
        self.blockSignals(True)
        # The wanted one first: hiding the current tab would show its neighbour on the way.
        self.setTabVisible(place := list(self._makers).index(wanted), True)
        self.setCurrentIndex(place)
        for index, applies in enumerate(applicable.values()):
            if self.isTabVisible(index) != applies:
                self.setTabVisible(index, applies)
        self.blockSignals(False)
        self._fill()

    def _on_switch(self) -> None:
        self._fill()
        self._store.refresh()

    def _fill(self) -> None:
        name = self._store.tab = self.tabText(self.currentIndex())
        if name not in self.pages and (layout := self.currentWidget().layout()):
            self.pages[name] = self._makers[name]()
            layout.addWidget(self.pages[name])
        self.setMinimumHeight(290 if name == "Evidence" else 140)
        self.copy.setVisible(self._sheets is not None)

    @property
    def _sheets(self) -> SheetView | None:
        return self.currentWidget().findChild(SheetView)

    def _copy(self, form: Callable[[Iterable[Sheet]], str]) -> None:
        if sheets := self._sheets:
            sheets.copy(form)
