"""All the means and standard deviations of a model, as cells to type in and copy."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter
from PySide6.QtWidgets import QApplication, QFrame, QHeaderView, QTableView

from engine.data.typed import parse_number
from engine.project import edits
from engine.project.parameter_table import PARTS, ParameterTable
from engine.sheets import as_text, formatted
from gui.layout import as_tip
from gui.panels.card import swatch
from gui.store import Store

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
WIDEST_NAME = 170


class ParameterCells(QAbstractTableModel):
    """Only the cells in view are ever written out."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.table: ParameterTable | None = None

    def show(self, table: ParameterTable) -> None:
        """A table of the same shape keeps the selection, and the place scrolled to."""
        if self.table is None or self.table.values.shape != table.values.shape:
            self.beginResetModel()
            self.table = table
            self.endResetModel()
        self.table = table

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.table.values) if self.table and not parent.isValid() else 0

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.table.columns) if self.table and not parent.isValid() else 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.table is None:
            return None
        if role == Role.DisplayRole:
            return formatted(float(self.table.values[index.row(), index.column()]))
        if role == Role.EditRole:
            return repr(float(self.table.values[index.row(), index.column()])).removesuffix(".0")
        if role == Role.TextAlignmentRole:
            return RIGHT
        if role == Role.BackgroundRole and index.column() // len(PARTS) % 2:
            return self._store.theme.panel
        if role in (Role.DecorationRole, Role.ToolTipRole) and self._is_locked(index.column()):
            tip = "Locked: EM holds it at the value that you give it."
            return tip if role == Role.ToolTipRole else self._store.theme.icon("locked")
        return None

    def _is_locked(self, column: int) -> bool:
        if (table := self.table) is None or not table.model.kind.finds_components:
            return False
        return edits.is_locked(self._store.page, table.model, *table.columns[column])

    def headerData(self, place: int, way: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if (table := self.table) is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        is_row = way == Qt.Orientation.Vertical
        text = table.model.numeric[place].title if is_row else table.title(place)
        return text if role == Role.DisplayRole else as_tip(text)

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        if (table := self.table) and text != self.data(index, Role.EditRole):
            row, column = index.row(), index.column()
            name = "a mean" if table.columns[column][1] == "means" else "a standard deviation"
            self._store.edit(
                f"Set {name}", lambda page: table.with_value(page, row, column, parse_number(text))
            )
        return True


class ClassHeader(QHeaderView):
    """Each class's marker and name, over both of its columns."""

    def __init__(self, store: Store, cells: ParameterCells) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._store, self._cells = store, cells
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(0, 2 * self.fontMetrics().height() + 8)

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        if (table := self._cells.table) is None:
            return
        theme, (component, part) = self._store.theme, table.columns[place]
        first, line = place - place % len(PARTS), rect.height() // 2
        width = sum(self.sectionSize(first + step) for step in range(len(PARTS)))
        above = QRect(self.sectionViewportPosition(first) + 22, 2, width - 25, line)
        name = self.fontMetrics().elidedText(
            table.names[component], Qt.TextElideMode.ElideMiddle, above.width()
        )
        painter.setClipRect(rect)
        painter.fillRect(rect, theme.panel if place // len(PARTS) % 2 else theme.paper)
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, theme.rule)
        painter.setPen(theme.ink)
        written = painter.drawText(above, RIGHT, name)
        owner = int(table.model.classes[component])
        marker = swatch(theme, self._store.page.style(table.model.names[owner], owner))
        marker.paint(painter, written.left() - 19, above.center().y() - 7, 16, 16)
        painter.setPen(theme.muted)
        painter.drawText(rect.adjusted(0, line, -3, -2), RIGHT, PARTS[part])


class ParameterGrid(QTableView):
    """Copying gives the selected cells, with their names if there are several."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self.cells = store, ParameterCells(store)
        self.setHorizontalHeader(ClassHeader(store, self.cells))
        self.setModel(self.cells)
        self.setAccessibleName("Means and standard deviations")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setDefaultSectionSize(
            7 * self.fontMetrics().horizontalAdvance("0") + 22
        )
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        copy = QAction("Copy", self, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        copy.setShortcuts(QKeySequence.StandardKey.Copy)
        copy.triggered.connect(self._copy_selected)
        self.addAction(copy)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def show_table(self, table: ParameterTable) -> None:
        old, metrics = self.cells.table, self.fontMetrics()
        self.cells.show(table)
        if old is None or old.model.numeric != table.model.numeric:
            title = max((feature.title for feature in table.model.numeric), key=len)
            width = min(metrics.horizontalAdvance(title) + 16, WIDEST_NAME)
            self.verticalHeader().setFixedWidth(width)
            self.updateGeometries()
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    @property
    def full_height(self) -> int:
        parts = self.horizontalHeader(), self.horizontalScrollBar()
        return self.verticalHeader().length() + sum(part.sizeHint().height() for part in parts)

    def copy_all(self) -> None:
        self._copy(list(range(self.cells.rowCount())), list(range(self.cells.columnCount())))

    def _copy_selected(self) -> None:
        selection = self.selectionModel().selection()
        spans = [selection.at(place) for place in range(selection.count())]
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        columns = {place for span in spans for place in range(span.left(), span.right() + 1)}
        self._copy(sorted(rows), sorted(columns))

    def _copy(self, rows: list[int], columns: list[int]) -> None:
        if (table := self.cells.table) is None or not rows:
            return
        text = as_text([table.sheet(rows, columns)])
        if len(rows) == len(columns) == 1:
            text = self.cells.index(rows[0], columns[0]).data(Role.EditRole)
        QApplication.clipboard().setText(text)
        self._store.hinted.emit("Copied.")
