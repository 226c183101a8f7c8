"""The Parameters view: every mean and spread in one table, over a heat map of correlations."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from engine.messages import InputError
from engine.models.model import Model
from engine.project import edits, parameter_table
from engine.scheduler import Pending
from gui.binding import bound
from gui.controls import Choice
from gui.layout import button, column, holding, label, reason, row
from gui.observer import StoreObserver
from gui.panels.parameter_grid import ParameterGrid
from gui.panels.parameters import MOST_UNFOLDED
from gui.plot.correlations import Correlations
from gui.store import Store

GRID_SHARE = 0.4  # The most of the height that the table takes unasked.


def applies(store: Store) -> bool:
    """Where the cards cannot show it all. It stays open while a fit is on its way."""
    model = store.results.available(lambda: store.results.draggable)
    if model is None:
        columns = store.results.available(lambda: store.scene.features)
        return store.view == "Parameters" or len(columns or ()) > 2
    return len(model.numeric) > (0 if len(model.gaussians) > MOST_UNFOLDED else 2)


class ParameterView(QWidget):
    """A model without correlations gives its table the whole view."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._rows = store, 0
        self.grid, self.heat_map = ParameterGrid(store), bound(store, Correlations)
        self.about = label(role="muted")
        self.about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.problem = label(role="muted", wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.chosen = Choice(
            store, "the class shown", lambda page, name: edits.with_view(page, correlations_of=name)
        )
        self.chosen.setMinimumContentsLength(16)
        heading = self._heading = row(
            button("Copy table", "Copy it all, in full", self.grid.copy_all), margin=3
        )
        heading.insertWidget(0, self.about, 1)
        self.about.setIndent(6)
        self._choice = holding(row(label(" Correlations within"), self.chosen, None, margin=3))
        self._lower = holding(column(self._choice, self.heat_map, spacing=0))
        self._parts = QSplitter(Qt.Orientation.Vertical, handleWidth=3)
        self._parts.addWidget(holding(column(heading, self.grid, spacing=0)))
        self._parts.addWidget(self._lower)
        self.setLayout(column(self._parts, self.problem))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store = self._store
        try:
            model, problem = store.results.draggable, ""
        except (Pending, InputError) as error:
            model, problem = None, reason(error)
        self.problem.setText(problem)
        self.problem.setVisible(model is None)
        self._parts.setVisible(model is not None)
        if model is None or not model.numeric:
            return
        self.grid.show_table(parameter_table.ParameterTable(model))
        if store.in_gesture:
            return
        names, is_correlated = model.component_names, parameter_table.has_correlations(model)
        self.about.setText(_about(model, store.page.is_drawn))
        self._lower.setVisible(is_correlated)
        self._choice.setVisible(len(names) > 1 and not parameter_table.shares_correlations(model))
        self.chosen.offer({name: name for name in names})
        self.chosen.show_value(names[parameter_table.correlated_component(store.page, model)])
        if self._rows != len(model.numeric):
            self._rows = len(model.numeric)
            self._share_height()

    def _share_height(self) -> None:
        upper = min(
            self.grid.full_height + self._heading.sizeHint().height() + 2,
            round(GRID_SHARE * self.height()),
        )
        self._parts.setSizes([upper, self.height() - upper])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()


def _about(model: Model, is_true: bool) -> str:
    sentences = ["True values. " * is_true + "Type over a cell to change it."]
    if not model.families and len(model.gaussians) > 1 and model.family.in_common:
        sentences.append(f"Same {model.family.in_common} in all.")
    if len(model.numeric) > 1 and not parameter_table.has_correlations(model):
        sentences.append("Every correlation is 0.")
    return " ".join(sentences)
