"""What the canvas and the reading pane share: tabs that come and go with the page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedLayout, QStackedWidget, QTabBar, QWidget

from gui.layout import button, column, holding, named, row
from gui.store import Store

Key = TypeVar("Key")


@dataclass(frozen=True)
class Tab:
    """How a tab is made, and when it has anything to show."""

    make: Callable[[], QWidget]
    applies: Callable[[Store], object] = bool


def drop_hidden(
    stack: QStackedWidget | QStackedLayout, made: dict[Key, QWidget], *but: Key
) -> None:
    """A hidden view is not refreshed, so it would keep the table that it last showed alive."""
    for key, view in list(made.items()):
        if key not in but and view is not stack.currentWidget():
            stack.removeWidget(made.pop(key))
            view.deleteLater()


class Pane(QWidget):
    """Shows the tabs that apply, and makes each when it is first opened."""

    chosen = Signal(str)  # The user has clicked this tab.

    def __init__(self, store: Store, name: str, tabs: Mapping[str, Tab]) -> None:
        super().__init__()
        self._store, self._tabs = store, tabs
        self.made: dict[str, QWidget] = {}
        self.bar, self.stack = named(QTabBar(expanding=False), name), QStackedWidget()
        self.bar.setDrawBase(False)
        for title in tabs:
            self.bar.addTab(title)
        self.bar.currentChanged.connect(lambda index: self.chosen.emit(self.bar.tabText(index)))
        self.fill = button("", "Fill the window, or go back", lambda: None, "icon")
        self.corner = row(self.bar, None, self.fill)
        self.corner.setContentsMargins(0, 0, 4, 0)
        self.header = holding(self.corner)
        self.parts = column(self.header, spacing=0)
        self.parts.addWidget(self.stack, 1)
        self.setLayout(self.parts)

    def show_tab(self, *wanted: str | None) -> str:
        """The first of these that applies."""
        applicable = {name: bool(tab.applies(self._store)) for name, tab in self._tabs.items()}
        name = next(name for name in wanted if name and applicable.get(name))
        self.bar.blockSignals(True)
        for index, applies in enumerate(applicable.values()):
            if self.bar.isTabVisible(index) != applies:
                self.bar.setTabVisible(index, applies)
                self.bar.updateGeometry()  # Qt leaves the bar as wide as it was.
        self.bar.setCurrentIndex(list(applicable).index(name))
        self.bar.blockSignals(False)
        if name not in self.made:
            self.made[name] = self._tabs[name].make()
            self.stack.addWidget(self.made[name])
        self.stack.setCurrentWidget(self.made[name])
        return name
