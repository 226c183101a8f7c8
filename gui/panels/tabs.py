"""The tabs under the canvas."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from engine.project.sections import BOUNDARY, sheets_of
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


@dataclass(frozen=True)
class Tab:
    """One tab: how it is made, and when it has anything to show."""

    name: str
    make: Callable[[Store, Mapping[str, QAction], Player], QWidget]
    applies: Callable[[Store], object]
    least_height: int = 140


def _has_boundary(store: Store) -> bool:
    page = store.page
    has_true_one = page.is_drawn and len(store.results.truth.names) > 1
    return store.scene.dimension > 0 and (has_true_one or not page.settings.kind.has_one_class)


def _has_scores(store: Store) -> bool:
    return store.page.has_rows and not store.page.settings.kind.has_one_class


def _has_bars_off_the_canvas(store: Store) -> bool:
    data = None if store.page.table is None else store.results.available(lambda: store.results.data)
    model = store.page.parameters
    has_bars = model and model.discrete if data is None else data.discrete
    return bool(has_bars) and store.scene.dimension > 0


def _runs_em(store: Store) -> bool:
    return store.page.runs_em


def _has_choice(store: Store) -> bool:
    return store.page.settings.kind.finds_components and store.page.has_rows


def _boundary(store: Store, *_: object) -> QWidget:
    return SheetView(store, "Boundary", lambda: sheets_of(BOUNDARY, store.explanation))


TABS = (
    Tab("Working", lambda store, _, player: Working(store, player), bool),
    Tab("Boundary", _boundary, _has_boundary),
    Tab("Scores", lambda store, actions, _: Scores(store, actions), _has_scores),
    Tab("Evidence", lambda store, *_: EvidenceView(store), _has_bars_off_the_canvas, 290),
    Tab("EM", lambda store, _, player: Em(store, player), _runs_em),
    Tab("BIC", lambda store, *_: ModelChoice(store), _has_choice),
    Tab("Rows", lambda store, actions, _: RowsTab(store, actions), lambda s: s.page.has_rows),
)


class Tabs(QTabWidget):
    """Shows the tabs that apply, and makes each when it is first opened."""

    def __init__(self, store: Store, actions: Mapping[str, QAction], player: Player) -> None:
        super().__init__()
        self._store, self._actions, self._player = store, actions, player
        self._opened, self._ran_em = -1, False
        self.made: dict[str, QWidget] = {}
        self.setAccessibleName("Details")
        for tab in TABS:
            self.addTab(holding(column()), tab.name)
        menu = QMenu(self)
        for text, form in FORMS.items():
            menu.addAction(text, partial(self._copy, form))
        self.copy = menu_button("Copy", "Copy every table in this tab", menu)
        self.setCornerWidget(self.copy)
        self.currentChanged.connect(self._on_switch)
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, runs_em = self._store, self._store.page.settings.kind.finds_components
        if store.in_gesture:
            return
        applicable, wanted = {tab.name: bool(tab.applies(store)) for tab in TABS}, store.tab
        if self._opened != store.opened:
            wanted = store.page.view.tab or ("EM" if runs_em else "Scores")
        elif runs_em and not self._ran_em and wanted == "Scores":
            wanted = "EM"
        self._opened, self._ran_em = store.opened, runs_em
        wanted = next(name for name in (wanted, "Scores", "Working") if applicable.get(name))
        self.blockSignals(True)
        # The wanted one first: hiding the current tab would show its neighbour on the way.
        self.setTabVisible(place := list(applicable).index(wanted), True)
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
        tab = TABS[self.currentIndex()]
        self._store.tab = tab.name
        if tab.name not in self.made and (layout := self.currentWidget().layout()):
            self.made[tab.name] = tab.make(self._store, self._actions, self._player)
            layout.addWidget(self.made[tab.name])
        self.setMinimumHeight(tab.least_height)
        self.copy.setVisible(self._sheets is not None)

    @property
    def _sheets(self) -> SheetView | None:
        return self.currentWidget().findChild(SheetView)

    def _copy(self, form: Callable[[Iterable[Sheet]], str]) -> None:
        if sheets := self._sheets:
            sheets.copy(form)
