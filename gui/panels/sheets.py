"""Sheets of numbers, side by side where there is room, to read, click and copy."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from PySide6.QtCore import QPoint, QStringListModel, Qt, QTimer
from PySide6.QtGui import (
    QContextMenuEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QMenu

from engine.files.exports.web_page import as_html
from engine.latex import as_latex
from engine.messages import InputError
from engine.scheduler import Pending
from engine.sheets import Sheet, as_text
from gui.layout import reason
from gui.observer import StoreObserver
from gui.panels.sheet_layout import SheetLayout
from gui.store import Store

MARGIN, GAP = 10, 26
FOR_WORD = "Copy for Word"
FORMS = {"Copy for a spreadsheet": as_text, "Copy as LaTeX": as_latex, FOR_WORD: as_text}


def copy_sheets(store: Store, form: str, sheets: Sequence[Sheet]) -> None:
    """In one of `FORMS`. For Word, HTML goes beside the text, and pastes as tables."""
    # Made by Qt: one made in Python crashes at exit where the clipboard outlives the interpreter.
    maker = QStringListModel([""])
    content = maker.mimeData([maker.index(0)])
    content.clear()
    content.setText(FORMS[form](sheets))
    if form == FOR_WORD:
        content.setHtml(as_html(sheets))
    QApplication.clipboard().setMimeData(content)
    store.hinted.emit("Copied.")


class SheetView(QAbstractScrollArea):
    """Shows the sheets that `ask` gives. A click on a count selects the rows behind it."""

    def __init__(
        self, store: Store, name: str, ask: Callable[[], Iterable[Sheet]], grows: bool = False
    ) -> None:
        """One that `grows` is as tall as its sheets, for a page that scrolls around it."""
        super().__init__()
        self._store, self._ask, self._grows = store, ask, grows
        self.sheets: list[Sheet] = []
        self.keeps_height = False  # While more is on its way, so that what is below holds still.
        self.problem, self._opened = "", store.opened
        self._placed: list[SheetLayout] = []
        self._earlier: dict[str, SheetLayout] = {}  # A gesture leaves many sheets as they were.
        self._steady: dict[str, list[int]] = {}
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        bars = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            bars.ScrollBarAlwaysOff if grows else bars.ScrollBarAlwaysOn
        )
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setSingleStep(20)
        store.closed.connect(self._drop_if_hidden)
        StoreObserver(store, self, self._refresh)

    def _drop_if_hidden(self) -> None:
        """A sheet's counts lead to the rows behind them, and so keep their table alive."""
        if not self.isVisible():
            self.sheets, self._placed = [], []

    def _refresh(self) -> None:
        if self._opened != self._store.opened:
            self._opened = self._store.opened
            self.verticalScrollBar().setValue(0)
        if not self._store.in_gesture:
            self._steady.clear()
        # In a gesture, the sheets below the view wait until the release.
        edge = self._scroll.y() + self.viewport().visibleRegion().boundingRect().bottom()
        in_view = sum(placed.box.top() < edge for placed in self._placed)
        needed = max(in_view, 1) if self._store.in_gesture and not self.problem else None
        before = [(placed, placed.box.topLeft()) for placed in self._placed]
        if self._store.in_gesture:
            self._earlier = {placed.sheet.title: placed for placed in self._placed}
        self.sheets, self.problem, self._placed = [], "", []
        try:
            for sheet in islice(self._ask(), needed):
                self.sheets.append(sheet)
                self._place(sheet)
        except (Pending, InputError) as problem:
            self.problem = reason(problem)
            self._place(Sheet("", (), (), self.problem))
        finally:
            self._earlier = {}
        if not self._store.in_gesture:
            self._fit_scroll_bars()
        if before != [(placed, placed.box.topLeft()) for placed in self._placed] or not before:
            self.viewport().update()

    def _place(self, sheet: Sheet) -> None:
        """Beside the last sheet if there is room, and otherwise below them all."""
        right, steady = self.viewport().width() - MARGIN, self._steady.get(sheet.title, ())
        placed = self._lay_out(sheet, max(right - MARGIN, 200), steady)
        if self._store.in_gesture:  # Columns may widen, but never jitter.
            self._steady[sheet.title] = placed.widths
        placed.box.moveTo(MARGIN, self._bottom)
        if self._placed and sheet.rows and self._placed[-1].sheet.rows:
            last = self._placed[-1].box
            if last.right() + GAP + placed.box.width() <= right:
                placed.box.moveTo(last.right() + GAP, last.top())
        self._placed.append(placed)

    def _lay_out(self, sheet: Sheet, room: int, least: Sequence[int]) -> SheetLayout:
        if (earlier := self._earlier.pop(sheet.title, None)) and earlier.sheet == sheet:
            earlier.sheet = sheet  # For the rows behind its counts.
            return earlier
        return SheetLayout(sheet, self.font(), room, least)

    @property
    def _bottom(self) -> int:
        return max((placed.box.bottom() for placed in self._placed), default=4)

    def _fit_scroll_bars(self) -> None:
        right, view = max((p.box.right() for p in self._placed), default=0), self.viewport()
        self.horizontalScrollBar().setMaximum(max(right - view.width(), 0))
        if self._grows:
            bar = self.horizontalScrollBar().sizeHint().height() * (right > view.width())
            least = self.minimumHeight() * self.keeps_height
            self.setFixedHeight(max(self._bottom + bar if self._placed else 0, least))
            return
        self.verticalScrollBar().setMaximum(max(self._bottom - view.height(), 0))
        self.verticalScrollBar().setEnabled(self._bottom > view.height())
        self.verticalScrollBar().setPageStep(view.height())

    @property
    def _scroll(self) -> QPoint:
        return QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def cell_at(self, at: QPoint) -> tuple[Sheet, int, int] | None:
        """The sheet, the row, and the column not counting the rows' names."""
        placed = self._under(at)
        cell = placed and placed.cell_at(at + self._scroll)
        return (placed.sheet, *cell) if placed and cell else None

    def paintEvent(self, event: QPaintEvent) -> None:
        visible = event.rect().translated(self._scroll)
        with QPainter(self.viewport()) as painter:
            painter.translate(-self._scroll)
            for placed in self._placed:
                if placed.box.intersects(visible):
                    placed.paint(painter, self._store.theme, visible)

    def resizeEvent(self, event: QResizeEvent) -> None:
        sheets, self._placed = [placed.sheet for placed in self._placed], []
        for sheet in sheets:
            self._place(sheet)
        # Later: Qt leaves the viewport as it was if the height changes within a resize.
        QTimer.singleShot(0, self, self._fit_scroll_bars)

    def _under(self, at: QPoint) -> SheetLayout | None:
        return next((p for p in self._placed if p.box.contains(at + self._scroll)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self.cell_at(event.position().toPoint())
        if cell and cell[0].rows_behind and event.button() == Qt.MouseButton.LeftButton:
            try:
                self._store.select(cell[0].rows_behind(*cell[1:]))
            except (Pending, InputError) as problem:
                self._store.refuse(problem)

    def copy(self, form: str, only: Sheet | None = None) -> None:
        copy_sheets(self._store, form, [only] if only else self.sheets)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        placed, menu = self._under(event.pos()), QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for form in FORMS:
            menu.addAction(form, partial(self.copy, form, placed.sheet if placed else None))
        if placed and len(self.sheets) > 1:
            menu.addAction("Copy the whole section for Word", partial(self.copy, FOR_WORD, None))
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(FOR_WORD)
        else:
            super().keyPressEvent(event)
