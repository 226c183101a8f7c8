"""The strip of tools that paint rows and pin curves."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QComboBox, QToolButton, QWidget

from engine.project import classes, edits
from gui.layout import button, holding, label, named, row
from gui.plot.state import Tool
from gui.store import Store

TOOLS: dict[Tool, tuple[str, str]] = {
    "handles": ("Select", "Drag the classes and the probe, pan, and click a row to select it"),
    "add": ("Add", "Click to add a point, or drag to paint many"),
    "move": ("Move", "Drag a point"),
    "relabel": ("Relabel", "Brush over points to give them a class"),
    "erase": ("Erase", "Brush over points to erase them"),
}


class ToolStrip(QWidget):
    """Takes no room on a page that has no use for it."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.tools: dict[Tool, QToolButton] = {}
        for tool, (text, tip) in TOOLS.items():
            self.tools[tool] = button(text, tip, partial(self._choose, tool), role="")
            self.tools[tool].setCheckable(True)
        self.brush = named(QComboBox(), "Class of new points")
        self.brush.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.brush.setMinimumContentsLength(8)
        self.brush.setToolTip("The class that points get")
        self.brush.activated.connect(self._choose_brush)
        self._names: tuple[str, ...] = ()
        self._tool_row = holding(row(label("Tool", "muted"), *self.tools.values(), self.brush))
        self.pin = button("Pin this curve", "Keep this curve to compare with others", self._pin)
        self.unpin = button("Clear pins", "Remove the pinned curves", self._unpin)
        self.setLayout(row(self._tool_row, self.pin, self.unpin, None, margin=3))
        store.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        store, page = self._store, self._store.page
        if store.in_gesture:
            return
        dimension = store.scene.dimension
        paintable = page.table is not None and page.unlocked and dimension > 0
        can_lasso = page.table is not None and dimension > 0
        if not (can_lasso if store.tool == "lasso" else paintable):
            store.tool = "handles"
        self._tool_row.setVisible(paintable)
        for tool, widget in self.tools.items():
            widget.setChecked(tool == store.tool)
        self.pin.setVisible(page.settings.kind.has_one_class and dimension == 1)
        self.unpin.setVisible(not self.pin.isHidden() and bool(page.pinned))
        self.setVisible((paintable or not self.pin.isHidden()) and store.shows("tools"))
        if paintable and (data := store.results.available(lambda: store.results.data)) is not None:
            # While painting, the brush may be a class that has no points yet.
            painting = store.tool not in ("handles", "lasso") or not data.classes
            known = tuple(dict.fromkeys([*data.classes, *[store.brush] * painting]))
            store.brush = store.brush if store.brush in known else known[0]
            self._names = (*known, classes.unused_name(known))
            self.brush.clear()
            self.brush.addItems([*known, f"New: {self._names[-1]}"])
            self.brush.setCurrentIndex(known.index(store.brush))
        self.brush.setVisible(
            store.tool == "relabel" or (store.tool == "add" and page.settings.label is not None)
        )

    def _choose(self, tool: Tool) -> None:
        self._store.tool = tool
        self._store.refresh()

    def _choose_brush(self, index: int) -> None:
        self._store.brush = self._names[index]
        self._store.refresh()

    def _pin(self) -> None:
        self._store.edit("Pin a curve", lambda page: edits.pin(page, self._store.results.draggable))

    def _unpin(self) -> None:
        self._store.edit("Clear pins", lambda page: replace(page, pinned=()))
