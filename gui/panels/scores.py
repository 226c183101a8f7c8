"""The Scores section: true errors for drawn data, and validation for a table."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.project import edits
from engine.project.assessment import METHODS
from gui.binding import bound
from gui.controls import Choice, NumberField
from gui.layout import action_button, column, holding, label, row
from gui.observer import StoreObserver
from gui.panels.section import SectionView
from gui.plot.roc import RocPlot
from gui.store import Store


class Threshold(QWidget):
    """The positive class and its threshold, in sight only for two classes."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.threshold = NumberField(store, "the threshold", edits.with_threshold)
        self.threshold.setFixedWidth(64)
        self.threshold.setToolTip("It is predicted when its posterior is above this threshold")
        self.positive = Choice(
            store,
            "the positive class",
            lambda page, name: edits.with_positive(page, store.results.model.names, name),
        )
        self.positive.setToolTip(
            "The positive class, which sensitivity and the ROC curve are about"
        )
        self.positive.setMinimumContentsLength(7)
        self.setLayout(row(label("Positive"), self.positive, label("above"), self.threshold, None))

    def show_for(self, names: tuple[str, ...]) -> None:
        decision = self._store.page.settings.decision
        self.setVisible(len(names) == 2)
        if len(names) == 2:
            self.threshold.show_number(decision.cut(names))
            self.positive.offer({name: name for name in names})
            self.positive.show_value(names[decision.order(names)[1]])


class Scores(QWidget):
    """The sheets of scores, with the choice of validation and of the threshold."""

    def __init__(self, store: Store, actions: Mapping[str, QAction], sheets: SectionView) -> None:
        super().__init__()
        self._store = store
        StoreObserver(store, self, self._refresh)
        self.sheets = sheets
        self.method = Choice(
            store, "the validation", lambda page, way: edits.with_source(page, validation=way)
        )
        self.method.setMinimumContentsLength(16)
        self._cut = Threshold(store)
        self.threshold, self.positive = self._cut.threshold, self._cut.positive
        method = row(self.method, action_button(actions["test file"]), None)
        self._strip = holding(column(method, self._cut))
        self._strip.setContentsMargins(10, 2, 10, 2)
        self.roc = bound(store, RocPlot)
        self.roc.setFixedSize(300, 260)
        self.setLayout(column(sheets.reading, self._strip, self.sheets, self.roc, spacing=0))

    def _refresh(self) -> None:
        store, page = self._store, self._store.page
        classifies = page.settings.kind.classifies
        model = store.results.available(lambda: store.results.model)
        is_pair = (
            page.table is not None and classifies and model is not None and len(model.names) == 2
        )
        if model or not store.in_gesture:
            self._cut.show_for(model.names if model and is_pair else ())
        if store.in_gesture:
            return
        self._strip.setVisible(page.table is not None)
        self.method.setVisible(classifies)
        offered = (
            {"training": "The rows of this table", "test": METHODS["test"]}
            if page.is_imported
            else METHODS
        )
        self.method.offer(
            {way: text for way, text in offered.items() if way != "test" or page.test is not None}
        )
        self.method.show_value(store.assessment.method)
        self.roc.setVisible(is_pair and page.settings.label is not None)
