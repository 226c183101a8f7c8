"""The theme that the user chose, presentation mode, and the pane that fills the window."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from PySide6.QtCore import QEvent, QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from gui.panels.pane import Pane
from gui.store import Store
from gui.theme import Theme, system_is_dark

Scheme = Literal["system", "light", "dark"]
SCALE_AT_720P = 1.4  # Of presented type, which grows with the screen.
SMALLEST_SCALE = 1.1


class Appearance(QObject):
    """Switches the window between light and dark, and in and out of presenting."""

    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self.scheme = str(QSettings().value("theme", "system"))
        self.is_presenting = False
        self._is_staged = False  # Presenting, with the panels out of the way.
        self._panels: Sequence[QWidget] = ()
        self._enlarged: Sequence[QWidget] = ()
        self.filling: Pane | None = None
        self._panes: tuple[Pane, ...] = ()
        self._state = window.windowState()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        window.installEventFilter(self)
        self._apply()

    def arrange(
        self,
        side: QWidget,
        canvas: Pane,
        reading: Pane,
        around: Sequence[QWidget],
        banner: QWidget,
        stage: QWidget,
    ) -> None:
        self._side, self._panes = side, (canvas, reading)
        self._panels, self._banner = (side, reading, *around), banner
        self._enlarged = banner, canvas, stage
        banner.hide()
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
        self._stage(on)
        if on:
            self._state = self._window.windowState()
            self._window.showFullScreen()
        else:
            self._window.setWindowState(self._state)
        self._apply()

    def _stage(self, on: bool) -> None:
        self._is_staged = on
        for panel in self._panels:
            panel.setVisible(not on)
        self._banner.setVisible(on)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._scale != self._store.theme.scale:
            QTimer.singleShot(0, self, self._apply)
        return False

    @property
    def _scale(self) -> float:
        if not self._is_staged:
            return 1.0
        zoom = min(self._window.width() / 1280, self._window.height() / 720)
        return max(round(SCALE_AT_720P * zoom, 1), SMALLEST_SCALE)

    def toggle_presenting(self) -> None:
        self.present(not self.is_presenting)

    def toggle_panels(self) -> None:
        """The whole window comes back at its ordinary size, at which it all fits."""
        self.fill(None)  # Or hiding the panels could leave nothing, with the canvas out of sight.
        self._stage(not self._is_staged)
        self._apply()

    def _apply(self) -> None:
        dark = self.scheme == "dark" or (self.scheme != "light" and system_is_dark())
        self._store.theme = Theme(dark, self._scale)
        self._store.theme.install()
        sheet = self._store.theme.enlargement
        for part in self._enlarged:
            if part.styleSheet() != sheet:
                part.setStyleSheet(sheet)
        for pane in self._panes:
            pane.fill.setIcon(self._store.theme.icon("restore" if self.filling else "fill"))
        self._store.refresh()
