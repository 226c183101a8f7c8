"""The question that is asked when one way on would lose something."""

from collections.abc import Callable

from PySide6.QtWidgets import QMessageBox, QWidget

from gui.layout import message_box, open_dialog

Way = tuple[str, Callable[[], object]]  # A button's text, and what it does.


def ask_before_losing(
    window: QWidget,
    title: str,
    text: str,
    keep: Way,
    lose: Way,
    icon: QMessageBox.Icon = QMessageBox.Icon.Question,
) -> None:
    """Return takes the way that loses nothing, and Cancel takes neither."""
    box = message_box(window, title, text, icon)
    keeping = box.addButton(keep[0], QMessageBox.ButtonRole.AcceptRole)
    losing = box.addButton(lose[0], QMessageBox.ButtonRole.DestructiveRole)
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(keeping)

    def answer() -> None:
        if box.clickedButton() is keeping:
            keep[1]()
        elif box.clickedButton() is losing:
            lose[1]()

    open_dialog(box, answer)
