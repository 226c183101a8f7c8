"""The examples as pictures, in teaching order."""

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

from engine.files.stored.examples import examples
from gui.layout import column, label, named, row

THUMBNAIL = QSize(176, 110)


class Gallery(QDialog):
    """Shows the examples as pictures to choose from."""

    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples")
        self.resize(1040, 640)
        self._examples = list(examples().values())
        self.list = named(QListWidget(), "Examples")
        self.list.setViewMode(QListView.ViewMode.IconMode)
        self.list.setMovement(QListView.Movement.Static)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setIconSize(THUMBNAIL)
        self.list.setGridSize(THUMBNAIL + QSize(20, self.fontMetrics().height() + 14))
        self.list.setMouseTracking(True)
        for number, example in enumerate(self._examples, 1):
            self.list.addItem(
                QListWidgetItem(QIcon(str(example.thumbnail)), f"{number}. {example.title}")
            )
        self._about = label(wrap=True)
        self._about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._about.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.list.currentRowChanged.connect(self._describe)
        self.list.itemEntered.connect(self.list.setCurrentItem)
        self.list.itemClicked.connect(self.accept)
        self.list.setCurrentRow(0)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Open | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self._examples[self.list.currentRow()].key))
        below = row(spacing=20)
        below.addWidget(self._about, 1)
        below.addWidget(buttons)
        self.setLayout(column(self.list, below, margin=10, spacing=8))

    def _describe(self, index: int) -> None:
        example = self._examples[index]
        self._about.setText(f"{example.topic}. {example.page.caption}")
