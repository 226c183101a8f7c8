"""The list of shortcuts, and the box about Covary."""

from collections.abc import Iterable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMessageBox, QTreeWidget, QTreeWidgetItem, QWidget

from engine.files.stored.examples import RESOURCES
from engine.version import VERSION
from gui.layout import column, message_box, named

GESTURES = (
    ("Move a mean", "Drag its centre, or the inside"),
    ("Stretch and rotate", "Drag the end of an axis"),
    ("Scale", "Drag the outline"),
    ("Keep to one axis, or turn by 15°", "Shift while dragging"),
    ("Snap to round values", "Ctrl while dragging"),
    ("Cancel a drag", "Esc"),
    ("Pick a handle", "Tab, on the canvas"),
    ("Nudge it", "Arrows; farther with Shift"),
    ("Pan", "Drag the background, or arrows"),
    ("Zoom", "Wheel"),
    ("Select a row", "Click it; Shift adds"),
    ("Rename a column, or give it a unit", "Right-click it in Columns or Rows"),
)


class Shortcuts(QDialog):
    """Lists the keyboard shortcuts and mouse gestures."""

    def __init__(self, parent: QWidget, actions: Iterable[QAction]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mouse and keyboard")
        self.resize(560, 620)
        native = QKeySequence.SequenceFormat.NativeText
        keys = [
            (action.text().replace("&", "").rstrip("…"), action.shortcut().toString(native))
            for action in actions
        ]
        listing = named(QTreeWidget(), "Shortcuts")
        listing.setHeaderLabels(["To", "Use"])
        listing.setRootIsDecorated(False)
        listing.setAlternatingRowColors(True)
        listing.addTopLevelItems(
            [QTreeWidgetItem(list(pair)) for pair in (*GESTURES, *keys) if pair[1]]
        )
        listing.resizeColumnToContents(0)
        self.setLayout(column(listing, margin=10))


def about(parent: QWidget) -> QMessageBox:
    text = (
        f"Covary {VERSION}\nDrag, fit and export Gaussian generative models.\n\n"
        "Free under the MIT licence. Built on Qt and PySide (LGPL 3), pyqtgraph, NumPy, SciPy and "
        "Polars. The self-contained app has their licences in its “licences” folder. "
        "The details credit the example data."
    )
    box = message_box(parent, "About Covary", text, QMessageBox.Icon.NoIcon)
    box.setDetailedText((RESOURCES / "data" / "README.md").read_text(encoding="utf-8"))
    return box
