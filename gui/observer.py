"""Keeps a widget up to date with the store, for no more work than can be seen."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from gui.store import Store


def is_worth_refreshing(store: Store, widget: QWidget) -> bool:
    """What is scrolled out of sight waits for the end of a gesture."""
    return widget.isVisible() and not (store.in_gesture and _is_scrolled_away(widget))


def _is_scrolled_away(widget: QWidget) -> bool:
    """`visibleRegion` cannot tell, as it also leaves out what a widget's children cover."""
    top, bottom = 0, widget.height()
    while parent := widget.parentWidget():
        top, bottom = top + widget.y(), bottom + widget.y()
        if bottom < 0 or top > parent.height():
            return True
        widget = parent
    return False


class Turns(QObject):
    """Calls `take` once in each sweep of the store's `Pacer`."""

    def __init__(self, store: Store, parent: QObject, take: Callable[[], None]) -> None:
        super().__init__(parent)
        self._pacer, self._take, self._sweep = store.pacer, take, store.pacer.sweep
        store.pacer.due.connect(self._on_due)

    def _on_due(self) -> None:
        if self._sweep != self._pacer.sweep and self._pacer.has_time():
            self._sweep = self._pacer.sweep
            self._take()


class StoreObserver(QObject):
    """Calls `refresh` whenever the store changes, but only while the widget can be seen.

    While a drag is moving, that is only when the store's `Pacer` gives it a turn.
    """

    def __init__(self, store: Store, widget: QWidget, refresh: Callable[[], None]) -> None:
        super().__init__(widget)
        self._store, self._widget, self._refresh = store, widget, refresh
        Turns(store, self, self._on_change)
        store.changed.connect(self._on_change)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._refresh()
        return False

    def _on_change(self) -> None:
        if is_worth_refreshing(self._store, self._widget):
            self._refresh()
