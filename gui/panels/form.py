"""A column of labelled controls, each shown only while it applies."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLayout, QSizePolicy, QWidget

from engine.project.page import Page
from gui.layout import holding
from gui.observer import StoreObserver
from gui.store import Store

Applies = Callable[[Page], object]


class Form(QWidget):
    """Labelled controls, each with a test of whether it applies to the page."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._rows: list[tuple[QWidget, Applies, str]] = []
        self._group = ""
        self._only: str | None = None
        self._form = QFormLayout(self)
        self._form.setContentsMargins(8, 2, 8, 6)
        self._form.setVerticalSpacing(4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        StoreObserver(store, self, self._refresh)

    def add(self, title: str, control: QWidget | QLayout, applies: Applies, tip: str = "") -> None:
        widget = control if isinstance(control, QWidget) else holding(control)
        if tip:
            widget.setToolTip(tip)
        if title:
            self._form.addRow(title, widget)
        else:
            self._form.addRow(widget)
        self._rows.append((widget, applies, self._group))

    def begin(self, group: str = "") -> None:
        """The rows that follow make up the control that a presented page knows by this key."""
        self._group = group

    def only(self, group: str) -> "Form":
        self._only = group
        return self

    def show_values(self, page: Page) -> None:
        raise NotImplementedError

    def show_live_values(self, page: Page) -> None:
        """Those that can change in the middle of a gesture."""

    def _refresh(self) -> None:
        page = self.store.page
        if not self.store.in_gesture:
            for widget, applies, group in self._rows:
                wanted = self._only in (None, group) and bool(applies(page))
                if widget.isHidden() == wanted:
                    self._form.setRowVisible(widget, wanted)
            self.show_values(page)
        self.show_live_values(page)
