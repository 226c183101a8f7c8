"""One condition of the filter: a column, a test, and a number or the values to tick."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.data.conditions import COMPARISONS, Condition, Test, tests_for, values_to_tick
from engine.data.row_choice import find_left_out
from engine.data.table import Table
from engine.data.typed import parse_number
from engine.messages import InputError, counted
from engine.project import choosing
from engine.project.page import Page
from gui.layout import button, column, holding, label, named, row
from gui.panels.asking import Asking
from gui.store import Store

TICKED, CLEAR = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ConditionDialog(Asking):
    """Adds a condition, or changes an `old` one, and counts the rows that would be kept."""

    def __init__(
        self, parent: QWidget, store: Store, table: Table, old: Condition | None = None
    ) -> None:
        super().__init__(parent, "Filter rows")
        self._store, self._table, self._old = store, table, old
        self._tests: tuple[Test, ...] = ()
        self._values: tuple[str, ...] = ()
        self.column, self.test = named(QComboBox(), "Column"), named(QComboBox(), "Test")
        self.column.addItems([store.page.heading(name).title for name in table.names])
        self.column.setMaximumWidth(220)
        self.column.setCurrentIndex(table.names.index(old.column) if old else 0)
        self.test.setMinimumContentsLength(10)
        self.field, self.ticks = named(QLineEdit(), "Value"), named(QListWidget(), "Values")
        self.field.setMinimumWidth(110)
        every = button("All", "Tick every value", partial(self._tick_all, TICKED), "")
        none = button("None", "Tick no value", partial(self._tick_all, CLEAR), "")
        self._list = holding(column(self.ticks, row(None, every, none)))
        self.fill(label("Keep the rows where"), row(self.column, self.test, self.field), self._list)
        self._show_column()
        self.column.currentIndexChanged.connect(self._show_column)
        self.test.activated.connect(self._show_test)
        self.field.textEdited.connect(self.check)
        self.ticks.itemChanged.connect(self.check)

    @property
    def _name(self) -> str:
        return self._table.names[self.column.currentIndex()]

    def _show_column(self) -> None:
        cells = self._table[self._name]
        old = self._old if self._old and self._old.column == self._name else None
        self._tests = tuple(dict.fromkeys([*tests_for(cells), *([old.test] if old else [])]))
        self._values = values_to_tick(cells)
        self.test.clear()
        self.test.addItems(self._tests)
        self.test.setCurrentIndex(self._tests.index(old.test) if old else 0)
        self.ticks.clear()
        for value in self._values:
            item = QListWidgetItem(value or "(empty)")
            item.setCheckState(TICKED if old and value in old.values else CLEAR)
            self.ticks.addItem(item)
        self.ticks.setFixedHeight(min(len(self._values), 9) * self.ticks.sizeHintForRow(0) + 6)
        self.field.clear()
        if old and old.test in COMPARISONS:
            self.field.setText(repr(old.number).removesuffix(".0"))
        elif old and old.test == "contains":
            self.field.setText("".join(old.values))
        self._show_test()

    def _show_test(self) -> None:
        test = self._tests[self.test.currentIndex()]
        self.field.setVisible(test in COMPARISONS or test == "contains")
        self.field.setPlaceholderText("text" if test == "contains" else "number")
        self._list.setVisible(test == "is one of")
        self.check()

    def _tick_all(self, state: Qt.CheckState) -> None:
        self.ticks.blockSignals(True)
        for place in range(self.ticks.count()):
            self.ticks.item(place).setCheckState(state)
        self.ticks.blockSignals(False)
        self.check()

    def _condition(self) -> Condition | None:
        """None while it is unfinished."""
        test, text = self._tests[self.test.currentIndex()], self.field.text().strip()
        bare = Condition(self._name, test)
        if test in COMPARISONS:
            return replace(bare, number=parse_number(text)) if text else None
        if test == "contains":
            return replace(bare, values=(text,)) if text else None
        if test == "is one of":
            states = (self.ticks.item(place).checkState() for place in range(len(self._values)))
            values = tuple(v for v, s in zip(self._values, states, strict=True) if s == TICKED)
            return replace(bare, values=values) if values else None
        return bare

    def _filtered(self, page: Page) -> Page:
        condition = self._condition()
        condition = condition and choosing.with_codes(page, condition)
        return choosing.with_condition(page, condition, self._old)

    def verdict(self) -> str | None:
        if self._condition() is None:
            return None
        rows = self._filtered(self._store.page).settings.rows
        left_out = find_left_out(self._table, rows)
        if not (kept := left_out.tally[0]):
            raise InputError("No row would be left.")
        lacking = choosing.for_want_of_a_value(self._table, rows, left_out)
        return "\n".join([f"Keeps {kept:,} of {counted(len(self._table), 'row')}.", *lacking])

    def apply(self) -> None:
        self._store.edit("Filter rows", self._filtered)
