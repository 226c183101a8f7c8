"""Sheets of numbers, painted side by side. Light enough to redraw on every frame of a drag."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate, islice

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QMenu

from engine.messages import InputError
from engine.scheduler import Pending
from engine.sheets import Sheet, as_latex, as_text, formatted
from gui.layout import reason
from gui.observer import StoreObserver
from gui.store import Store

MARGIN, GAP, PADDING = 10, 26, 12
WIDEST = 420
FORMS = {"Copy for a spreadsheet": as_text, "Copy as LaTeX": as_latex}


@dataclass(frozen=True)
class _Placed:
    """A sheet laid out in pixels."""

    sheet: Sheet
    lines: list[list[str]]  # The header, then the rows.
    edges: list[int]  # Of the columns, from the sheet's left.
    box: QRect
    tails: list[int]  # In each column, the widest part of a number from its point on.


class SheetView(QAbstractScrollArea):
    """Shows the sheets that `ask` gives. A click on a count selects the rows behind it."""

    def __init__(
        self, store: Store, name: str, ask: Callable[[], Iterable[Sheet]], grows: bool = False
    ) -> None:
        """One that `grows` is as tall as its sheets, for a page that scrolls around it."""
        super().__init__()
        self._store, self._ask, self._grows = store, ask, grows
        self.sheets: list[Sheet] = []
        self.problem, self._opened = "", store.opened
        self._placed: list[_Placed] = []
        self._steady: dict[str, list[int]] = {}
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        bars = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            bars.ScrollBarAlwaysOff if grows else bars.ScrollBarAlwaysOn
        )
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setSingleStep(20)
        StoreObserver(store, self, self._refresh)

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
        self.sheets, self.problem, self._placed = [], "", []
        try:
            for sheet in islice(self._ask(), needed):
                self.sheets.append(sheet)
                self._place(sheet)
        except (Pending, InputError) as problem:
            self.problem = reason(problem)
            self._place(Sheet("", (), (), self.problem))
        if not self._store.in_gesture:
            self._fit_scroll_bars()
        self.viewport().update()

    @property
    def _line(self) -> int:
        return self.fontMetrics().height() + 2

    def _place(self, sheet: Sheet) -> QRect:
        """Beside the last sheet if there is room, and otherwise below them all."""
        room, font = self.viewport().width() - MARGIN, self.font().toString()
        lines = [[formatted(cell) for cell in cells] for cells in (sheet.header, *sheet.rows)]
        heads, tails, words = ([0] * max(map(len, lines)) for _ in range(3))
        for cells, texts in zip((sheet.header, *sheet.rows), lines, strict=True):
            for index, (cell, text) in enumerate(zip(cells, texts, strict=True)):
                if isinstance(cell, str):
                    words[index] = max(words[index], _width(text, font))
                else:
                    tail = _tail(text, font)
                    heads[index] = max(heads[index], _width(text, font) - tail)
                    tails[index] = max(tails[index], tail)
        widths = [max(word, a + b) for word, a, b in zip(words, heads, tails, strict=True)]
        if old := self._steady.get(sheet.title):  # In a drag, columns may widen but never jitter.
            widths = [*map(max, widths, old), *widths[len(old) :]]
        if self._store.in_gesture:
            self._steady[sheet.title] = widths
        edges = list(accumulate((min(width, WIDEST) + PADDING for width in widths), initial=0))
        caption = max(_width(line, font) + 2 for line in sheet.caption.split("\n"))
        worded = min(caption, WIDEST, room - MARGIN)
        width = max(edges[-1], int(_width(sheet.title, font) * 1.15), worded)
        height = self._line * (1 + len(lines) * bool(sheet.rows)) + 10
        box = QRect(MARGIN, self._bottom, width, height + _height(sheet.caption, width, font))
        if self._placed and (last := self._placed[-1].box).right() + GAP + width <= room:
            box.moveTo(last.right() + GAP, last.top())
        self._placed.append(_Placed(sheet, lines, edges, box, tails))
        return box

    @property
    def _bottom(self) -> int:
        return max((placed.box.bottom() for placed in self._placed), default=4)

    def _fit_scroll_bars(self) -> None:
        right, view = max((p.box.right() for p in self._placed), default=0), self.viewport()
        self.horizontalScrollBar().setMaximum(max(right - view.width(), 0))
        if self._grows:
            bar = self.horizontalScrollBar().sizeHint().height() * (right > view.width())
            self.setFixedHeight(self._bottom + bar if self._placed else 0)
            return
        self.verticalScrollBar().setMaximum(max(self._bottom - view.height(), 0))
        self.verticalScrollBar().setEnabled(self._bottom > view.height())
        self.verticalScrollBar().setPageStep(view.height())

    @property
    def _scroll(self) -> QPoint:
        return QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def cell_at(self, at: QPoint) -> tuple[Sheet, int, int] | None:
        """The sheet, the row, and the column not counting the rows' names."""
        if (placed := self._under(at)) is None:
            return None
        inside = at + self._scroll - placed.box.topLeft()
        row = inside.y() // self._line - 2
        column = sum(edge <= inside.x() for edge in placed.edges) - 2
        is_cell = 0 <= row < len(placed.sheet.rows) and 0 <= column < len(placed.edges) - 2
        return (placed.sheet, row, column) if is_cell else None

    def paintEvent(self, event: QPaintEvent) -> None:
        visible = event.rect().translated(self._scroll)
        with QPainter(self.viewport()) as painter:
            painter.translate(-self._scroll)
            for placed in self._placed:
                if placed.box.intersects(visible):
                    self._paint_sheet(painter, placed, visible)

    def _paint_sheet(self, painter: QPainter, placed: _Placed, visible: QRect) -> None:
        theme, line, metrics, box = self._store.theme, self._line, self.fontMetrics(), placed.box
        font, bold = self.font().toString(), self.font()
        bold.setWeight(QFont.Weight.DemiBold)
        left, y = box.left(), box.top() + metrics.ascent() + 1
        painter.setFont(bold)
        painter.setPen(theme.ink)
        painter.drawText(left, y, placed.sheet.title)
        painter.setFont(self.font())
        for number, texts in enumerate(placed.lines if placed.sheet.rows else ()):
            y += line
            if not visible.top() <= y <= visible.bottom() + line:
                continue
            painter.setPen(theme.ink if number else theme.muted)
            for index, whole in enumerate(texts):
                fits = _width(whole, font) <= WIDEST
                text = (
                    whole
                    if fits
                    else metrics.elidedText(whole, Qt.TextElideMode.ElideRight, WIDEST)
                )
                x = placed.edges[index + 1] - PADDING - _width(text, font) if index else 0
                if index and number and not isinstance(placed.sheet.rows[number - 1][index], str):
                    x -= placed.tails[index] - _tail(text, font)
                painter.drawText(left + x, y, text)
            if not number:
                painter.fillRect(
                    left, y + metrics.descent() + 1, placed.edges[-1] - PADDING, 1, theme.rule
                )
        painter.setPen(theme.muted)
        below = QRect(left, y + metrics.descent() + 2, box.width(), box.height())
        painter.drawText(below, Qt.TextFlag.TextWordWrap, placed.sheet.caption)

    def resizeEvent(self, event: QResizeEvent) -> None:
        sheets, self._placed = [placed.sheet for placed in self._placed], []
        for sheet in sheets:
            self._place(sheet)
        self._fit_scroll_bars()

    def _under(self, at: QPoint) -> _Placed | None:
        return next((p for p in self._placed if p.box.contains(at + self._scroll)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self.cell_at(event.position().toPoint())
        if cell and cell[0].rows_behind and event.button() == Qt.MouseButton.LeftButton:
            try:
                self._store.select(cell[0].rows_behind(*cell[1:]))
            except (Pending, InputError) as problem:
                self._store.refuse(problem)

    def copy(self, form: Callable[[Iterable[Sheet]], str], only: Sheet | None = None) -> None:
        QApplication.clipboard().setText(form([only] if only else self.sheets))
        self._store.hinted.emit("Copied.")

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        placed, menu = self._under(event.pos()), QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, form in FORMS.items():
            menu.addAction(text, partial(self.copy, form, placed.sheet if placed else None))
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(as_text)
        else:
            super().keyPressEvent(event)


@lru_cache(maxsize=4)
def _metrics(description: str) -> QFontMetrics:
    font = QFont()
    font.fromString(description)
    return QFontMetrics(font)


@lru_cache(maxsize=4096)
def _width(text: str, font: str) -> int:
    return _metrics(font).horizontalAdvance(text)


@lru_cache(maxsize=4096)
def _tail(number: str, font: str) -> int:
    return _width(re.sub(r"^[^.e%]*", "", number), font)


@lru_cache(maxsize=256)
def _height(text: str, width: int, font: str) -> int:
    room = QRect(0, 0, width, 0)
    return _metrics(font).boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() if text else 0
