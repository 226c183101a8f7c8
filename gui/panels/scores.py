"""The Scores tab: true errors for drawn data, and validation for a table."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.messages import InputError
from engine.models.settings import CLASSIFIERS
from engine.project import edits
from engine.project.assessment import METHODS
from engine.project.cache import Pending
from engine.sheets import Sheet
from gui.binding import bound
from gui.controls import Choice, NumberField
from gui.layout import action_button, column, holding, label, row
from gui.panels.sheets import SheetView
from gui.plot.roc import RocPlot
from gui.store import Store, StoreObserver


class Scores(QWidget):
    def __init__(self, store: Store, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._store = store
        self._clickable: Sheet | None = None
        StoreObserver(store, self, self._refresh)
        self.sheets = SheetView(store, "Scores", self._sheets)
        self.sheets.clicked.connect(self._select)
        self.method = Choice(store, "the validation", lambda d, way: replace(d, validation=way))
        self.method.setMinimumContentsLength(16)
        self.threshold = NumberField(store, "the threshold", edits.with_threshold)
        self.threshold.setFixedWidth(64)
        self.positive = Choice(
            store,
            "the positive class",
            lambda d, name: edits.with_positive(d, store.results.model.names, name),
        )
        self.positive.setToolTip(
            "The positive class, which sensitivity and the ROC curve are about"
        )
        self.positive.setMinimumContentsLength(7)
        self.threshold.setToolTip("It is predicted when its posterior is above this threshold")
        self._cut = holding(row(label("Positive"), self.positive, label("above"), self.threshold))
        self._strip = holding(
            row(self.method, action_button(actions["test file"]), None, self._cut, margin=3)
        )
        self.roc = bound(store, RocPlot)
        self.roc.setFixedWidth(196)
        self.setLayout(row(column(self._strip, self.sheets, spacing=0), self.roc, spacing=0))

    def _refresh(self) -> None:
        store, page = self._store, self._store.page
        self.threshold.show_number(page.settings.threshold)
        if store.in_gesture:
            return
        classifies = page.settings.kind in CLASSIFIERS
        model = store.results.attempt(lambda: store.results.model)
        is_pair = (
            page.table is not None and classifies and model is not None and len(model.names) == 2
        )
        self._strip.setVisible(page.table is not None)
        self.method.setVisible(classifies)
        offered = (
            {"training": "The rows of this table", "test": METHODS["test"]}
            if page.imported
            else METHODS
        )
        self.method.offer(
            {way: text for way, text in offered.items() if way != "test" or page.test is not None}
        )
        self.method.show_value(store.assessment.method)
        self.roc.setVisible(is_pair and page.settings.label is not None)
        self._cut.setVisible(is_pair)
        if model and is_pair:
            self.positive.offer({name: name for name in model.names})
            self.positive.show_value(model.names[page.settings.decision.order(model.names)[1]])

    def _sheets(self) -> Iterator[Sheet]:
        assessment, page = self._store.assessment, self._store.page
        self._clickable = None
        if page.settings.kind == "mixture":
            for index, sheet in enumerate(assessment.clusters()):
                if index == 0 and self._store.results.data.classes:
                    self._clickable = sheet
                yield sheet
        elif page.is_drawn:
            yield assessment.true_errors()
        elif page.settings.kind in CLASSIFIERS:
            yield assessment.comparison()
            self._clickable = assessment.confusion()
            yield self._clickable

    def _select(self, sheet: Sheet, true: int, predicted: int) -> None:
        if sheet is self._clickable:
            try:
                self._store.select(self._store.assessment.rows_in(true, predicted))
            except (Pending, InputError) as problem:
                self._store.refuse(problem)
