"""Connects plots, which know no store, to the store of a window."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from gui.observer import Turns, is_worth_refreshing
from gui.plot.axes import BasePlot, plots_in
from gui.plot.figure import Maker
from gui.plot.plot import Plot
from gui.plot.state import PlotState
from gui.plot.subject import Subject
from gui.store import Store

Widget = TypeVar("Widget", bound=QWidget)


def bound(store: Store, make: Callable[[PlotState], Widget]) -> Widget:
    """A new plot, or widget of plots, that shows the store's scene and edits its page.

    It can be copied and exported, for which `make` is called again.
    """
    view = make(_state(store))
    _Binder(store, view, make)
    return view


def subject_in(widget: QWidget) -> Subject:
    """All the bound views that are showing in a widget."""
    binders = widget.findChildren(_Binder)
    return Subject([(binder.view, binder.make) for binder in binders if binder.view.isVisible()])


def _state(store: Store) -> PlotState:
    return PlotState(
        store.scene,
        store.theme,
        store.selection,
        store.tool,
        store.brush,
        store.in_gesture,
        store.opened,
        wants_probe=store.shows_working,
        shared_explanation=store.explanation,
        pointed=store.pointed,
        is_moving=store.is_moving,
    )


class _Binder(QObject):
    """Hands the store's state to the plots of one view, and their signals to the store."""

    def __init__(self, store: Store, view: QWidget, make: Maker) -> None:
        super().__init__(view)
        self._store, self.view, self.make = store, view, make
        self._plots = plots_in(view)
        store.changed.connect(self._on_change)
        store.moved.connect(self._on_move)
        Turns(store, self, self._on_turn)
        for plot in self._plots:
            plot.installEventFilter(self)
            plot.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            plot.customContextMenuRequested.connect(partial(self._offer_figure, plot))
            if isinstance(plot, Plot):
                store.turned.connect(plot.drop_grip)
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

    def _offer_figure(self, plot: BasePlot, at: QPoint) -> None:
        if self._store.in_gesture:
            return
        ask = partial(self._store.figure_asked.emit, Subject([(self.view, self.make)]))
        menu = QMenu(plot.window())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy the figure", lambda: ask(True))
        # Once the menu has gone, since the dialog's event loop would free it while in use.
        menu.addAction("Export the figure…", lambda: QTimer.singleShot(0, self, lambda: ask(False)))
        menu.popup(plot.mapToGlobal(at))

    def _hand_over(self) -> None:
        state = _state(self._store)
        for plot in self._plots:
            plot.state = state

    def _on_change(self) -> None:
        self._hand_over()  # To all before any is refreshed, since one may move another's axis.
        self._refresh(self._plots)

    def _on_move(self) -> None:
        self._hand_over()
        self._refresh(plot for plot in self._plots if plot.needs_every_frame)

    def _on_turn(self) -> None:
        self._refresh(plot for plot in self._plots if not plot.needs_every_frame)

    def _refresh(self, plots: Iterable[BasePlot]) -> None:
        for plot in plots:
            if is_worth_refreshing(self._store, plot):
                plot.refresh()
