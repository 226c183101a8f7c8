"""What stands in place of a page's answers until they are asked for."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gui.layout import button, column, label, row
from gui.store import Store


class Curtain(QWidget):
    """One button, which shows the answers."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        words = label("Work it out first.", "muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.reveal = button("Show the answers", "Until the project is closed", store.reveal)
        self.reveal.setProperty("role", "main")
        self.setLayout(column(None, words, row(None, self.reveal, None), None, spacing=10))
