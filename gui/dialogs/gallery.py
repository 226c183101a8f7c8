"""The lessons, and their pages as pictures, in teaching order."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListView,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from engine.files.stored.examples import Example, lessons
from gui.layout import column, named, row
from gui.panels.caption import CaptionLabel
from gui.store import Store

THUMBNAIL = QSize(176, 110)


class Gallery(QDialog):
    """Lists the lessons, beside the pages of the one that is picked."""

    chosen = Signal(str)

    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples")
        self.resize(1060, 640)
        self._examples: list[Example] = []
        line = self.fontMetrics().lineSpacing()
        self.lessons = named(QListWidget(), "Lessons")
        self.lessons.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, lessons())) + 30)
        for title in lessons():
            QListWidgetItem(title, self.lessons).setSizeHint(QSize(0, 2 * line))
        self.list = named(QListWidget(), "Pages of the lesson")
        self.list.setViewMode(QListView.ViewMode.IconMode)
        self.list.setMovement(QListView.Movement.Static)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setIconSize(THUMBNAIL)
        self.list.setGridSize(THUMBNAIL + QSize(20, 2 * line + 14))
        self.list.setWordWrap(True)
        self.list.setMouseTracking(True)
        self._about = CaptionLabel(store, 1, 0.25)
        self.lessons.currentTextChanged.connect(self._list_pages)
        self.lessons.itemDoubleClicked.connect(self.accept)
        self.list.currentRowChanged.connect(self._describe)
        self.list.itemEntered.connect(self.list.setCurrentItem)
        self.list.itemClicked.connect(self.accept)
        self.lessons.setCurrentRow(0)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Open | kinds.Cancel)
        buttons.setMinimumHeight(3 * line)  # So that a longer caption moves no picture.
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self._examples[self.list.currentRow()].key))
        below = row(spacing=20)
        below.addWidget(self._about, 1, Qt.AlignmentFlag.AlignTop)
        below.addWidget(buttons)
        self.setLayout(column(row(self.lessons, self.list, spacing=8), below, margin=10, spacing=8))

    def _list_pages(self, lesson: str) -> None:
        self.list.clear()
        self._examples = lessons()[lesson]
        for number, example in enumerate(self._examples, 1):
            QListWidgetItem(QIcon(str(example.thumbnail)), f"{number}. {example.title}", self.list)
        self.list.setCurrentRow(0)

    def _describe(self, index: int) -> None:
        self._about.show_text(self._examples[index].page.caption)
