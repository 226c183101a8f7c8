"""The strip of pages in the status bar."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from engine.project import paging
from gui.controls import finish_typing
from gui.layout import as_menu_text, as_tip, menu_button, named, row
from gui.observer import StoreObserver
from gui.store import Store

WIDEST_TITLE = 150
MOST_UNLISTED = 4  # With more pages, a menu lists them all.


class PageTabs(QTabBar):
    """A tab for each page. A tab's data is its page's place, which holds while it is dragged."""

    def __init__(self, store: Store, edit: QAction) -> None:
        super().__init__(expanding=False, movable=True, usesScrollButtons=True)
        self._store, self._is_held = store, False
        self._names: list[str] = []
        self.setAccessibleName("Pages")
        self.setDrawBase(False)
        self.setElideMode(Qt.TextElideMode.ElideNone)
        self.currentChanged.connect(self._turn)
        self.tabBarDoubleClicked.connect(lambda _: edit.trigger())

    def show_pages(self) -> None:
        if self._is_held:
            return
        project = self._store.project
        self.blockSignals(True)
        if (names := [page.name for page in project.pages]) != self._names:
            self._names = names
            self._list(names)
        self.setCurrentIndex(project.current)
        self.blockSignals(False)

    def _list(self, names: list[str]) -> None:
        while self.count() > len(names):
            self.removeTab(self.count() - 1)
        while self.count() < len(names):
            self.addTab("")
        for place, name in enumerate(names):
            short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, WIDEST_TITLE)
            if (text := as_menu_text(f"{place + 1}  {short}")) != self.tabText(place):
                self.setTabText(place, text)
            self.setTabToolTip(place, as_tip(name))
            self.setTabData(place, place)

    def _turn(self, index: int) -> None:
        place = self.tabData(index)
        finish_typing()
        self._store.turn_to(place)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.setCurrentIndex(self.tabAt(event.position().toPoint()))
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._is_held = bool(event.buttons() & Qt.MouseButton.LeftButton)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._is_held, store = False, self._store
        if (place := self.currentIndex()) != store.project.current:
            self._names = []
            store.rearrange("Move a page", paging.moved(store.project, place))


class PageStrip(QWidget):
    """A lone page has no tab, only the button that adds another."""

    def __init__(
        self, store: Store, actions: Mapping[str, QAction], menu: QMenu, new: QMenu
    ) -> None:
        super().__init__()
        self._store, self._menu = store, menu
        self.tabs, self._list = PageTabs(store, actions["edit page"]), QMenu(self)
        self.tabs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tabs.customContextMenuRequested.connect(self._offer)
        self._list.aboutToShow.connect(self._list_pages)
        self.all = menu_button("All", "Go to any page", self._list, role="")
        self.add = named(menu_button("", "Add a page", new, role=""), "Add a page")
        self.setLayout(row(self.tabs, self.all, self.add, spacing=0))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        if self._store.in_gesture:
            return
        count = len(self._store.project.pages)
        self.tabs.setVisible(count > 1)
        self.tabs.show_pages()
        self.all.setVisible(count > MOST_UNLISTED)
        self.all.setText(f"{count} pages ▾")
        self.add.setText(" + " if count > 1 else "+ Page")

    def _offer(self, at: QPoint) -> None:
        self._menu.popup(self.tabs.mapToGlobal(at))

    def _list_pages(self) -> None:
        finish_typing()
        self._list.clear()
        project, metrics = self._store.project, self.fontMetrics()
        for place, page in enumerate(project.pages):
            name = metrics.elidedText(page.name, Qt.TextElideMode.ElideMiddle, 3 * WIDEST_TITLE)
            text = as_menu_text(f"{place + 1}  {name}")
            action = self._list.addAction(text, partial(self._store.turn_to, place))
            action.setCheckable(place == project.current)
            action.setChecked(True)
