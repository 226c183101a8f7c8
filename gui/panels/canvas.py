"""The canvas, which follows the page: curves, the plane, or bars of evidence."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSizePolicy, QStackedLayout, QToolButton, QWidget

from engine.analysis.fields import Box
from engine.project import classes, edits
from engine.project.page import Page
from gui.binding import bound
from gui.layout import button, column, holding, label, named, row, set_role
from gui.panels.evidence import EvidenceView
from gui.plot.data_plot import DataPlot
from gui.plot.plane import Plane
from gui.plot.state import Tool
from gui.plot.views import LineView
from gui.store import Store, StoreObserver

TOOLS: dict[Tool, tuple[str, str]] = {
    "handles": ("Select", "Drag the classes and the probe, pan, and click a row to select it"),
    "add": ("Add", "Click to add a point, or drag to paint many"),
    "move": ("Move", "Drag a point"),
    "relabel": ("Relabel", "Brush over points to give them a class"),
    "erase": ("Erase", "Brush over points to erase them"),
}
PRESENTING_KEYS = (
    "Page Down: next example     Ctrl+1 to 5: model     Ctrl+F: fit     F6: play EM     "
    "F7: one move     F9: panels     Esc: leave"
)


class Views(QWidget):
    """Shows the view that suits the page. Each is made when it is first needed."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._stack = store, QStackedLayout(self)
        self._made: dict[int, QWidget] = {}
        StoreObserver(store, self, self._refresh)
        self._refresh()

    @property
    def current(self) -> QWidget:
        return self._stack.currentWidget() or self

    @property
    def plot(self) -> DataPlot | None:
        """The plot that pans and zooms, if there is one."""
        view = self.current
        if isinstance(view, LineView):
            return view.densities
        return view if isinstance(view, Plane) else None

    def _refresh(self) -> None:
        store, dimension = self._store, self._store.scene.dimension
        if dimension not in self._made:
            plots = LineView if dimension == 1 else Plane
            self._made[dimension] = bound(store, plots) if dimension else EvidenceView(store)
            self._stack.addWidget(self._made[dimension])
        if isinstance(view := self._made[dimension], LineView):
            view.arrange(store.page)
        self._stack.setCurrentWidget(view)

    def with_zoom(self, page: Page) -> Page:
        """The page, set to open as it looks now."""
        box: Box | None = None
        if (plot := self.plot) and plot.has_roamed:
            box = tuple(
                (float(a), float(b)) for a, b in (plot.frame.x, plot.frame.y)[: plot.dimension]
            )
        return replace(page, view=replace(page.view, box=box, tab=self._store.tab or None))


class Canvas(QWidget):
    """The plots in the middle of the window, under the page's hint and the tools."""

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
        self.strip = row(self._tool_row, self.pin, self.unpin, None, margin=3)
        self.bar = holding(self.strip)
        self.hint = label(role="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setContentsMargins(8, 3, 8, 3)
        self.headline, self._keys = label(role="large"), label(PRESENTING_KEYS, "muted")
        for line in (self.headline, self._keys):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        StoreObserver(store, self, self._refresh)
        self.views = Views(store)
        layout = column(self.hint, self.bar, spacing=0)
        layout.addWidget(self.views, 1)
        layout.addWidget(self.headline)
        layout.addWidget(self._keys)
        self.setLayout(layout)
        self.setMinimumSize(360, 240)

    def _refresh(self) -> None:
        store, page = self._store, self._store.page
        for line in (self.headline, self._keys):
            line.setVisible(store.theme.is_large)
        if store.theme.is_large:
            move = store.results.available(store.explanation.latest_move) if page.stepping else None
            figures = store.results.available(store.assessment.headline) or ""
            self.headline.setText("  ".join(move[-2:]) if move else figures)
        if store.in_gesture:
            return
        dimension = store.scene.dimension
        paintable = page.table is not None and page.unlocked and dimension > 0
        can_lasso = page.table is not None and dimension > 0
        if not (can_lasso if store.tool == "lasso" else paintable):
            store.tool = "handles"
        self.hint.setText(page.caption)
        self.hint.setVisible(bool(page.caption))
        set_role(self.hint, "large" if store.theme.is_large else "muted")
        self._tool_row.setVisible(paintable)
        for tool, widget in self.tools.items():
            widget.setChecked(tool == store.tool)
        self.pin.setVisible(page.settings.kind.has_one_class and dimension == 1)
        self.unpin.setVisible(not self.pin.isHidden() and bool(page.pinned))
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
