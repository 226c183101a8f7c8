"""The panel on the left: the data, the model and its parameters."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.messages import counted
from engine.project.sections.chosen import what_was_chosen
from gui.layout import SidePanel, action_button, column
from gui.observer import StoreObserver
from gui.panels.data import DataPanel
from gui.panels.fold import Fold
from gui.panels.options import Options
from gui.panels.parameters import Parameters
from gui.store import Store

WIDTH = 292


class Side(QWidget):
    """Data and Model scroll together if they must, so that the parameters stay in view."""

    def __init__(self, store: Store, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._store, self._opened = store, store.opened
        self.data, self.options = DataPanel(store, actions), Options(store)
        self.parameters = Parameters(store, actions)
        self.folds = {
            "Data": Fold(store, "Data", lambda: self.data, self._about_data),
            "Model": Fold(store, "Model", lambda: self.options, self._about_model),
            "Parameters": Fold(store, "Parameters", lambda: self.parameters),
        }
        *upper, lower = self.folds.values()
        for fold in self.folds.values():
            fold.unfold()
            fold.unfold(fold is lower)
        for part in (self.parameters.standing, action_button(actions["fit"])):
            lower.heading.addWidget(part)
        self.parameters.setMinimumHeight(200)
        self._upper, self._inside = SidePanel("Data and model", WIDTH), column(*upper, spacing=0)
        self._upper.fill(self._inside)
        self._upper.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._upper.setMinimumHeight(1)
        self._upper.viewport().installEventFilter(self)
        layout = column(spacing=0)
        layout.addWidget(self._upper, 10_000)
        layout.addWidget(lower, 1)
        layout.addStretch()
        self.setLayout(layout)
        StoreObserver(store, self, self._refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            wanted = self._inside.totalHeightForWidth(self._upper.viewport().width())
            self._upper.setMaximumHeight(wanted if wanted > 0 else self._inside.sizeHint().height())
        return False

    def _refresh(self) -> None:
        """Only the first screen keeps Data and Model folded unasked."""
        store = self._store
        self.folds["Model"].setVisible(store.page.has_rows)
        if self._opened != store.opened:
            self._opened = store.opened
            for fold in self.folds.values():
                fold.unfold(fold.is_open or not fold.was_chosen)

    def _about_data(self) -> str:
        page, rows = self._store.page, counted(self._store.results.size, "row")
        if page.table is None:
            return f"Drawn sample of {rows}" if page.is_drawn else "None"
        return f"{page.table.name}, {rows}"

    def _about_model(self) -> str:
        kind = self._store.page.settings.kind
        chosen = what_was_chosen(self._store.results) if "covariance" in kind.options else ""
        return chosen or kind.title
