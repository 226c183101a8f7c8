"""Connects plots, which know no store, to the store of a window."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from gui.observer import is_worth_refreshing
from gui.plot.axes import BasePlot
from gui.plot.plot import Plot
from gui.plot.state import PlotState
from gui.store import Store

Widget = TypeVar("Widget", bound=QWidget)


def bound(store: Store, make: Callable[[PlotState], Widget]) -> Widget:
    """A new plot, or widget of plots, that shows the store's scene and edits its page."""
    view = make(_state(store))
    _Binder(store, view)
    return view


def _state(store: Store) -> PlotState:
    return PlotState(
        store.scene,
        store.theme,
        store.selection,
        store.tool,
        store.brush,
        store.in_gesture,
        store.opened,
        wants_probe=store.tab == "Working",
        shared_explanation=store.explanation,
    )


class _Binder(QObject):
    """Hands the store's state to the plots of one view, and their signals to the store."""

    def __init__(self, store: Store, view: QWidget) -> None:
        super().__init__(view)
        self._store = store
        self._plots = [view] if isinstance(view, BasePlot) else view.findChildren(BasePlot)
        store.changed.connect(self._on_change)
        for plot in self._plots:
            plot.installEventFilter(self)
            if isinstance(plot, Plot):
                plot.previewed.connect(store.preview)
                plot.committed.connect(store.commit)
                plot.abandoned.connect(store.abandon)
                plot.edited.connect(store.edit)
                plot.refused.connect(store.refuse)
                plot.rows_selected.connect(store.select)
                plot.hinted.connect(store.hinted)
                plot.view_asked.connect(store.show_view)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A panel may show its plot in answer to a change that has not yet reached this binder.
        if event.type() == QEvent.Type.Show:
            self._hand_over()
        return False

    def _hand_over(self) -> None:
        state = _state(self._store)
        for plot in self._plots:
            plot.state = state

    def _on_change(self) -> None:
        self._hand_over()  # To all before any is refreshed, since one may move another's axis.
        for plot in self._plots:
            if is_worth_refreshing(self._store, plot):
                plot.refresh()
