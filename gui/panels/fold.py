"""A titled part of a panel that folds away."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from gui.layout import button, column, row
from gui.observer import StoreObserver
from gui.panels.sentence import Sentence
from gui.store import Store


class Fold(QFrame):
    """Its body is made when it is first unfolded. Folded, it shows a one-line summary."""

    def __init__(
        self,
        store: Store,
        title: str,
        make: Callable[[], QWidget],
        summary: Callable[[], str] = str,
    ) -> None:
        super().__init__()
        self._store, self._make, self._summarise = store, make, summary
        self.body: QWidget | None = None
        self.was_chosen = False  # Whether the user has folded or unfolded it.
        self.toggle = button(title, "Fold or unfold", self._on_click, "fold")
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setCheckable(True)
        self.toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.summary = Sentence("", role="muted")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.heading = row(self.toggle)
        self.heading.setContentsMargins(4, 2, 8, 1)
        self.heading.addWidget(self.summary, 1)
        self._column = column(self.heading, spacing=0)
        self.setLayout(self._column)
        self.setProperty("role", "card")
        StoreObserver(store, self, self._refresh)

    @property
    def is_open(self) -> bool:
        return self.toggle.isChecked()

    def unfold(self, on: bool = True) -> None:
        self.toggle.setChecked(on)
        if on and self.body is None:
            self.body = self._make()
            self._column.addWidget(self.body, 1)
        if self.body is not None:
            self.body.setVisible(on)
        self._refresh()

    def _on_click(self) -> None:
        self.was_chosen = True
        self.unfold(self.is_open)
        self._store.refresh()  # Work that only the body wanted stops.

    def _refresh(self) -> None:
        if not self._store.in_gesture:
            self.toggle.setIcon(self._store.theme.icon("unfolded" if self.is_open else "folded"))
            self.summary.setText("" if self.is_open else self._summarise())
