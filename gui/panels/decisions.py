"""The Decisions section: the losses, the threshold and the reject level, over what they cost."""

from functools import partial
from itertools import product

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QWidget

from engine.project import edits
from engine.project.page import Page
from engine.scheduler import attempt
from gui.binding import bound
from gui.controls import NumberField, Slider
from gui.layout import as_tip, button, column, holding, label, row
from gui.observer import StoreObserver
from gui.panels.scores import Threshold
from gui.panels.section import SectionView
from gui.plot.roc import RocPlot
from gui.store import Store

MOST_IN_GRID = 5  # Of more classes, one mistake is shown at a time.
FIELD_WIDTH = 56


class LossMatrix(QWidget):
    """A field for the loss of each mistake."""

    def __init__(self, store: Store, names: tuple[str, ...]) -> None:
        super().__init__()
        self._store, self.names = store, names
        self.fields: dict[tuple[int, int], NumberField] = {}
        self.pair: list[QComboBox] = []
        if len(names) <= MOST_IN_GRID:
            self._lay_out_grid()
        else:
            self._lay_out_pair()

    def _lay_out_grid(self) -> None:
        grid, names = QGridLayout(self), self.names
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.addWidget(label("True \\ predicted", "muted"), 0, 0)
        for place, name in enumerate(names, 1):
            grid.addWidget(self._heading(name, 100), place, 0)
            grid.addWidget(self._heading(name, self._width), 0, place)
        for true, predicted in product(range(len(names)), repeat=2):
            cell: QWidget = label(" 0", "muted")
            if true != predicted:
                name = f"the loss of taking {names[true]} for {names[predicted]}"
                cell = self._field((true, predicted), name)
            grid.addWidget(cell, true + 1, predicted + 1)
        grid.setColumnMinimumWidth(0, round(108 * self._store.theme.scale))
        grid.setColumnStretch(len(names) + 1, 1)

    def _lay_out_pair(self) -> None:
        for index, name in enumerate(("the true class", "the predicted class")):
            box = QComboBox()
            box.setAccessibleName(name)
            box.addItems(self.names)
            box.setCurrentIndex(index)
            box.setFixedWidth(round(96 * self._store.theme.scale))
            box.activated.connect(self.refresh)
            self.pair.append(box)
        field = self._field((0, 1), "the loss")
        self.setLayout(row(self.pair[0], label("taken for"), self.pair[1], field, None))

    @property
    def _width(self) -> int:
        return max(min(190 // len(self.names), 80), 40) if not self.pair else FIELD_WIDTH

    def _heading(self, name: str, width: int) -> QLabel:
        width = round(width * self._store.theme.scale)
        heading = label(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, width))
        heading.setToolTip(as_tip(name))
        return heading

    def _field(self, place: tuple[int, int], name: str) -> NumberField:
        field = self.fields[place] = NumberField(self._store, name, partial(self._set, place))
        field.setFixedWidth(self._width)
        return field

    def _mistake(self, place: tuple[int, int]) -> list[int]:
        return [box.currentIndex() for box in self.pair] or list(place)

    def _set(self, place: tuple[int, int], page: Page, loss: float) -> Page:
        true, predicted = (self.names[index] for index in self._mistake(place))
        return edits.with_decision(page, page.settings.decision.with_loss(true, predicted, loss))

    def refresh(self) -> None:
        losses = self._store.page.settings.decision.matrix(self.names)
        for place, field in self.fields.items():
            true, predicted = self._mistake(place)
            field.show_number(losses[true, predicted])
            field.setEnabled(true != predicted)


class Decisions(QWidget):
    """The controls of the rule, its sheets, and for two drawn classes the true ROC curve."""

    def __init__(self, store: Store, sheets: SectionView) -> None:
        super().__init__()
        self._store, self.sheets = store, sheets
        StoreObserver(store, self, self._refresh)
        self.losses = LossMatrix(store, ())
        self.reset = button(
            "Reset", "Make every mistake cost 1", partial(store.edit, "Reset losses", _even), "link"
        )
        self.cut = Threshold(store)
        self.level = NumberField(store, "the reject level", edits.with_reject)
        self.level.setFixedWidth(FIELD_WIDTH)
        self.level.setToolTip("A row gets no class if no posterior reaches this. 0 rejects none.")
        self.slider = Slider(store, "rejection", self._slid, 99)
        self._controls = column(
            row(label("Loss of each mistake", "strong"), self.reset, None),
            self.losses,
            self.cut,
            row(label("Reject under"), self.level, self.slider),
        )
        strip = self._strip = holding(self._controls)
        strip.setContentsMargins(10, 4, 10, 2)
        strip.setMaximumWidth(round(420 * store.theme.scale))
        self.roc = bound(store, RocPlot)
        self.roc.setFixedSize(300, 260)
        self.setLayout(column(sheets.reading, strip, sheets, self.roc, spacing=0))

    @property
    def _idle(self) -> int:
        """The largest posterior is never under this many hundredths, so the slider starts here."""
        return 100 // max(len(self.losses.names), 2)

    def _slid(self, page: Page, position: int) -> Page:
        return edits.with_reject(page, (self._idle + position) / 100 if position else 0)

    def _refresh(self) -> None:
        store, page = self._store, self._store.page
        outcome = attempt(lambda: store.results.model)
        model = outcome.value
        if not (store.in_gesture or outcome.is_pending):
            self._strip.setVisible(model is not None)  # Its classes would be an earlier fit's.
        if model and model.names != self.losses.names:
            old, self.losses = self.losses, LossMatrix(store, model.names)
            self._controls.replaceWidget(old, self.losses)
            old.hide()
            old.deleteLater()
        decision, names = page.settings.decision, self.losses.names
        self.losses.refresh()
        self.level.show_number(decision.reject)
        self.slider.show_position(round(100 * decision.reject) - self._idle, 99 - self._idle)
        self.reset.setVisible(bool(decision.losses))
        self.cut.show_for(names)
        self.roc.setVisible(page.is_drawn and len(names) == 2)


def _even(page: Page) -> Page:
    return edits.with_decision(page, page.settings.decision.among(()).following_losses())
