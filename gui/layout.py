"""Short ways to make plain widgets and arrange them."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine.scheduler import Pending

Named = TypeVar("Named", bound=QWidget)
LayoutItem = QWidget | QLayout | None  # None is a stretch.


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Never rich text: it may come to hold a user's words."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def set_role(widget: QWidget, value: object, name: str = "role") -> None:
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def reason(problem: Exception) -> str:
    """Why there is no answer, in words to show."""
    return f"{problem}…" if isinstance(problem, Pending) else str(problem)


def as_tip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def as_menu_text(text: str) -> str:
    return text.replace("&", "&&")


def button(text: str, tip: str, pressed: Callable[[], object], role: str = "boxed") -> QToolButton:
    widget = QToolButton()
    widget.setText(text)
    widget.setToolTip(tip)
    widget.setAccessibleName(text or tip)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda _checked: pressed())
    return widget


def row(*parts: LayoutItem, margin: int = 0, spacing: int = 4) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: LayoutItem, margin: int = 0, spacing: int = 4) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(
    layout: QBoxLayout, parts: tuple[LayoutItem, ...], margin: int, spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def empty(layout: QLayout) -> None:
    """Delete the widgets in it."""
    while (item := layout.takeAt(0)) and (widget := item.widget()):
        widget.hide()
        widget.deleteLater()


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class SidePanel(QScrollArea):
    """A column of controls that scrolls up and down, but never sideways."""

    def __init__(self, name: str, width: int) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(width)

    def fill(self, content: QLayout) -> None:
        inside = holding(content)
        inside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(inside)


def action_button(action: QAction, role: str = "boxed") -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setAccessibleName(action.iconText())
    widget.setProperty("role", role)
    return widget


def menu_button(text: str, tip: str, menu: QMenu, role: str = "boxed") -> QToolButton:
    widget = button(f"{text} ▾", tip, lambda: None, role)
    widget.setMenu(menu)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def message_box(
    parent: QWidget | None, title: str, text: str, icon: QMessageBox.Icon
) -> QMessageBox:
    box = QMessageBox(icon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box


def open_dialog(dialog: QDialog, then: Callable[[], object] = lambda: None) -> None:
    """Show a dialog, call `then` once it has closed, and delete it after that.

    `then` waits until the click that closed the dialog is over, as it may open a dialog with an
    event loop of its own. That loop would free a self-deleting dialog that Qt is still using.
    """

    def finish() -> None:
        try:
            then()
        finally:
            dialog.deleteLater()

    dialog.finished.connect(lambda: QTimer.singleShot(0, dialog, finish))
    dialog.open()


def named(widget: Named, name: str) -> Named:
    """With a name for screen readers."""
    widget.setAccessibleName(name)
    return widget
