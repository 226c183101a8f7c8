"""The theme that the user chose, presentation mode, and the pane that fills the window."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QApplication, QWidget

from gui.panels.pane import Pane
from gui.store import Store
from gui.theme import Theme, system_is_dark

Scheme = Literal["system", "light", "dark"]
PRESENTING_SCALE = 1.8


class Appearance(QObject):
    """Switches the window between light and dark, and in and out of presenting."""

    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self.scheme = str(QSettings().value("theme", "system"))
        self.is_presenting = False
        self.panels: Sequence[QWidget] = ()  # Hidden while presenting.
        self.filling: Pane | None = None
        self._panes: tuple[Pane, ...] = ()
        self._state = window.windowState()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def arrange(
        self, side: QWidget, canvas: Pane, reading: Pane, around: Sequence[QWidget]
    ) -> None:
        self._side, self._panes = side, (canvas, reading)
        self.panels = side, reading, canvas.header, *around
        for pane in self._panes:
            pane.fill.clicked.connect(partial(self._toggle_filling, pane))
        self.fill(None)

    def fill(self, pane: Pane | None) -> None:
        """Give the window to one pane, or with None share it again."""
        self.filling = pane
        self._side.setVisible(pane is None)
        for one in self._panes:
            one.setVisible(pane in (None, one))
        self._apply()

    def _toggle_filling(self, pane: Pane, _checked: bool = False) -> None:
        self.fill(None if self.filling else pane)

    def choose(self, scheme: Scheme) -> None:
        self.scheme = scheme
        QSettings().setValue("theme", scheme)
        self._apply()

    def present(self, on: bool) -> None:
        if on == self.is_presenting:
            return
        self.fill(None)
        self.is_presenting = on
        self.show_panels(not on)
        if on:
            self._state = self._window.windowState()
            self._window.showFullScreen()
        else:
            self._window.setWindowState(self._state)
        self._apply()

    def show_panels(self, on: bool) -> None:
        for panel in self.panels:
            panel.setVisible(on)

    def toggle_presenting(self) -> None:
        self.present(not self.is_presenting)

    def toggle_panels(self) -> None:
        are_hidden = self._side.isHidden() and self.filling is None
        self.fill(None)  # Or hiding the panels could leave nothing, with the canvas out of sight.
        self.show_panels(are_hidden)

    def _apply(self) -> None:
        dark = self.scheme == "dark" or (self.scheme != "light" and system_is_dark())
        self._store.theme = Theme(dark, PRESENTING_SCALE if self.is_presenting else 1.0)
        self._store.theme.install()
        for pane in self._panes:
            pane.fill.setIcon(self._store.theme.icon("restore" if self.filling else "fill"))
        self._store.refresh()
