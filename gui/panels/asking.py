"""A small dialog that says what its answers would do, and takes only those that can be used."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from engine.messages import InputError
from gui.layout import LayoutItem, column, label, set_role

Buttons = QDialogButtonBox.StandardButton


class Asking(QDialog):
    """Some controls, above a line with their verdict and the buttons."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.message = label(role="muted", wrap=True)
        self.message.setMinimumWidth(340)
        self._buttons = QDialogButtonBox(Buttons.Ok | Buttons.Cancel)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)

    def fill(self, *parts: LayoutItem) -> None:
        layout = column(*parts, self.message, self._buttons, margin=12, spacing=8)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def verdict(self) -> str | None:
        """None while the answers are unfinished. Raises `InputError` if they are wrong."""
        raise NotImplementedError

    def apply(self) -> None:
        raise NotImplementedError

    def check(self) -> bool:
        try:
            text, role = self.verdict(), "muted"
        except InputError as error:
            text, role = str(error), "warning"
        self.message.setText(text or "")
        set_role(self.message, role)
        is_usable = text is not None and role == "muted"
        self._buttons.button(Buttons.Ok).setEnabled(is_usable)
        return is_usable

    def accept(self) -> None:
        if self.check():
            super().accept()
            self.apply()
