"""The Rows view: the table with the model's verdicts, to sort, select, type in and paste into."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QCheckBox,
    QHeaderView,
    QMenu,
    QTableView,
    QWidget,
)

from engine.files.reading.text import read_cells
from engine.messages import counted
from engine.project import rows
from engine.project.listing import Listing
from engine.project.page import Page
from engine.project.scene import NO_ROWS
from engine.sheets import Sheet, as_text
from engine.stats.arrays import Ints
from gui.layout import action_button, button, column, label, row
from gui.observer import StoreObserver
from gui.panels.heading import offer_heading
from gui.panels.row_choice import RowChooser
from gui.panels.row_model import PointAligner, RowModel
from gui.store import Store

MOST_COPIED = 20_000
Keys = QKeySequence.StandardKey


class RowsView(QTableView):
    """The table view, with typing, copying, pasting and deleting as in a spreadsheet."""

    def __init__(self, store: Store, model: RowModel) -> None:
        super().__init__()
        self._store, self._model = store, model
        self.setAccessibleName("Rows")
        self.setModel(model)
        self.setItemDelegate(PointAligner(self))
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(8)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        for header in (self.verticalHeader(), self.horizontalHeader()):
            header.setHighlightSections(False)  # Qt would look at every row to decide.
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().sectionPressed.disconnect()  # A click sorts; it does not select.

    def selected_lines(self) -> Ints:
        chosen = self.selectionModel().selection()
        spans = [np.arange(s.top(), s.bottom() + 1) for s in map(chosen.at, range(chosen.count()))]
        return np.unique(np.concatenate([NO_ROWS, *spans]))

    def event(self, event: QEvent) -> bool:
        overriding = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if overriding and self._model.editable and event.matches(Keys.Paste):  # type: ignore[attr-defined]
            event.accept()  # Into these cells, and not as a new table.
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(Keys.Paste):
            self._store.tool = "handles"
            self._store.edit("Paste rows", self._pasted)
        elif event.matches(Keys.Copy):
            self._copy()
        elif event.matches(Keys.Delete):
            self.erase()
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Tab goes on to the next cell that can be typed in, and Enter to the next row."""
        hints, here = QAbstractItemDelegate.EndEditHint, self.currentIndex()
        super().closeEditor(editor, hints.NoHint if hint == hints.EditNextItem else hint)
        if hint == hints.EditNextItem and self._model.is_own(here.column() + 1):
            self.setCurrentIndex(here.siblingAtColumn(here.column() + 1))
        elif hint in (hints.EditNextItem, hints.SubmitModelCache):
            wraps = not self._model.is_own(here.column() + 1)
            self.setCurrentIndex(
                here.sibling(here.row() + 1, self._model.first_own if wraps else here.column())
            )
        if hint == hints.EditNextItem:
            self.edit(self.currentIndex())

    def erase(self) -> None:
        """The rows highlighted here; if there are none, those selected elsewhere."""
        own = self._model.rows_on(self.selected_lines())
        chosen = own[own < self._store.results.size] if len(own) else self._store.selection
        self.clearSelection()
        self._store.edit("Delete rows", lambda page: rows.erase(page, chosen))

    def _pasted(self, page: Page) -> Page:
        here, model = self.currentIndex(), self._model
        first = here.row() if here.isValid() else model.rowCount() - 1
        block = read_cells(QApplication.clipboard().text())
        targets = model.rows_on(np.arange(first, first + len(block[0])))
        return rows.paste(page, targets.tolist(), max(here.column() - model.first_own, 0), block)

    def _copy(self) -> None:
        model, columns = self._model, range(self._model.columnCount())
        lines = self.selected_lines().tolist()
        if len(lines) > MOST_COPIED:
            self._store.refused.emit(
                "That is too many rows to copy. Export the scored rows instead."
            )
            return
        header = [model.headerData(index, Qt.Orientation.Horizontal) for index in columns]
        cells = [[model.cell(line, index) for index in columns] for line in lines]
        QApplication.clipboard().setText(as_text([Sheet("", header, cells)]))


class RowsTab(QWidget):
    """The grid of rows under its buttons, kept in step with the selection."""

    def __init__(self, store: Store, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._store, self._known = store, NO_ROWS
        self._opened = store.opened
        self._refreshing = False
        self._titles: tuple[str, ...] = ()
        self.model = RowModel(store, self)
        self.grid = RowsView(store, self.model)
        self.grid.selectionModel().selectionChanged.connect(self._on_selection)
        self.grid.horizontalHeader().sortIndicatorChanged.connect(self._refresh)
        self.only = QCheckBox("Selected only")
        self.only.clicked.connect(self._refresh)
        self.doubtful = button(
            "Most doubtful first", "Sort by the posterior of the other classes", self._by_doubt
        )
        self._delete = button("Delete rows", "Delete the selected rows", self.grid.erase)
        self._count = label(role="muted")
        self._unlock = action_button(actions["unlock"])
        header = self.grid.horizontalHeader()
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._offer_renaming)
        self.chooser = RowChooser(store, actions, tools=("filter",))
        self.chooser.setContentsMargins(6, 3, 3, 0)
        parts = self._unlock, self.doubtful, self.only, self._delete, None, self._count
        self.setLayout(column(self.chooser, row(*parts, margin=3, spacing=6), self.grid, spacing=0))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, header, selection = self._store, self.grid.horizontalHeader(), self._store.selection
        if self._refreshing or (store.in_gesture and self.model.rowCount()):
            self._count.setText("Updating…")
            return
        self._refreshing = True
        try:
            if self._opened != store.opened:
                self._opened = store.opened
                header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            from_elsewhere, self._known = selection is not self._known, selection
            if from_elsewhere:
                self.only.setChecked(len(selection) > 1)
                self.grid.clearSelection()
            self._show(Listing(store.scene))
            if from_elsewhere and len(selection):
                self.grid.scrollTo(self.model.index(self.model.line_of(int(selection[0])), 0))
        finally:
            self._refreshing = False
        self._unlock.setVisible(store.page.table is not None)
        self.chooser.setVisible(store.page.table is not None)
        self._delete.setVisible(self.model.editable)
        self._delete.setEnabled(bool(len(selection)))
        is_uncounted = len(selection) and store.page.table is None
        self._count.setText(f"{counted(len(selection), 'row')} selected" if is_uncounted else "")

    def _show(self, listing: Listing) -> None:
        store, header = self._store, self.grid.horizontalHeader()
        if store.results.available(lambda: listing.table) is None:
            self.model.show_rows(None, None)
            return
        by, order = header.sortIndicatorSection(), None
        if by >= 0 and (order := store.results.available(lambda: listing.order(by))) is not None:
            order = (
                order[::-1]
                if header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
                else order
            )
        if self.only.isChecked():
            chosen = store.selection
            order = chosen if order is None else order[np.isin(order, chosen, kind="table")]
        self.model.show_rows(listing, order)
        if listing.titles != self._titles:
            self._titles = listing.titles
            self._fit_columns(listing)
        self.grid.viewport().update()
        self.grid.verticalHeader().viewport().update()

    def _fit_columns(self, listing: Listing) -> None:
        """Each is as wide as its title, and the predictions as wide as any class's name."""
        header, width = self.grid.horizontalHeader(), self.fontMetrics().horizontalAdvance
        for place, title in enumerate(listing.titles):
            header.resizeSection(place, min(max(width(title) + 30, 84), 240))
        if model := self._store.results.available(lambda: self._store.results.displayed):
            place, wanted = self.model.place_of("predicted"), max(map(width, model.outcomes)) + 16
            header.resizeSection(place, max(header.sectionSize(place), min(wanted, 480)))

    def _on_selection(self) -> None:
        if self._refreshing or self.only.isChecked():
            return
        chosen = self.model.rows_on(self.grid.selected_lines())
        self._known = np.sort(chosen[chosen < self._store.results.size])
        self._store.select(self._known)

    def _offer_renaming(self, at: QPoint) -> None:
        header = self.grid.horizontalHeader()
        name = self.model.name_of(header.logicalIndexAt(at))
        if name is not None and self._store.page.table is not None:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            offer_heading(menu, self._store, name)
            menu.popup(header.mapToGlobal(at))

    def _by_doubt(self) -> None:
        place = self.model.place_of("doubt")
        self.grid.horizontalHeader().setSortIndicator(place, Qt.SortOrder.DescendingOrder)
        self.grid.scrollTo(self.model.index(0, place))
