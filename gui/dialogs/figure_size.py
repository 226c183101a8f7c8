"""Asks how large a PNG figure should be."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QWidget


class FigureSize(QDialog):
    """Asks for the width and height of a figure, in pixels."""

    def __init__(self, parent: QWidget, size: QSize) -> None:
        super().__init__(parent)
        self.setWindowTitle("Size of the figure")
        form = QFormLayout(self)
        self.sides = [QSpinBox(minimum=200, maximum=8000, suffix=" px") for _ in range(2)]
        for box, title, value in zip(
            self.sides, ("Width", "Height"), (size.width(), size.height()), strict=True
        ):
            box.setValue(value)
            form.addRow(title, box)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    @property
    def pixels(self) -> QSize:
        return QSize(self.sides[0].value(), self.sides[1].value())
