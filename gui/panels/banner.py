"""The head of a presented page."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gui.layout import action_button, button, column, label, row
from gui.observer import StoreObserver
from gui.panels.caption import CaptionLabel
from gui.store import Store

BUTTONS = {"previous example": "back", "next example": "folded", "leave the presentation": "remove"}


class Banner(QWidget):
    """The title, the model's name and the page's number, over the caption."""

    def __init__(self, store: Store, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._store, self._opened = store, -1
        self.title = CaptionLabel(store, 1.75, 0.12, bold=True)
        self.caption = CaptionLabel(store, 1.25, 0.25)
        self.model, self.number = label(role="strong"), label(role="muted")
        self.fit = action_button(actions["fit"])
        self._buttons = {
            icon: button("", actions[key].toolTip(), actions[key].trigger, "icon")
            for key, icon in BUTTONS.items()
        }
        back, on, leave = self._buttons.values()
        top = row(self.title, self.model, self.fit, row(back, self.number, on, leave), spacing=20)
        top.setStretchFactor(self.title, 1)
        self.setLayout(column(top, self.caption))
        self.setContentsMargins(20, 10, 12, 8)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setProperty("role", "paper")
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, page, project = self._store, self._store.page, self._store.project
        if store.in_gesture:
            return
        if self._opened != store.opened:  # A field with the focus would take a clicker's arrows.
            self._opened = store.opened
            QTimer.singleShot(0, self, self.setFocus)
        self.title.show_text(page.name, has_maths=bool(page.title))  # A table's name is text.
        self.caption.show_text(page.caption)
        self.model.setText(page.settings.kind.title)
        self.fit.setVisible(store.shows("fit") and not store.conceals)
        self.number.setText(f"{project.current + 1} / {len(project.pages)}")
        for icon, widget in self._buttons.items():
            widget.setIcon(store.theme.icon(icon, strong=False))
