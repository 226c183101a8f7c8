"""The rows as a Qt table model, which reads only the cells that are on screen."""

from typing import Any, cast

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from engine.data.row_choice import LeftOut
from engine.data.table import Column
from engine.project import rows
from engine.project.listing import Listing, Verdict
from engine.sheets import PValue, formatted
from engine.stats.arrays import Flags, Ints
from gui.layout import as_tip
from gui.store import Store
from gui.theme import faded

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
POINT_SPACE, DIGIT_SPACE = "\u2008", "\u2007"  # As wide as those.
SAMPLED = 100  # The rows that decide how many decimals a column has room for.
TIPS = {
    "doubt": "The posterior of all the classes but the likeliest",
    "atypical": "Far from every class: each puts less than 0.1% of its rows this far out",
}


class RowModel(QAbstractTableModel):
    """A listing in the order that it is sorted and filtered to, for Qt's table view."""

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self._listing: Listing | None = None
        self._order: Ints | None = None  # The table's row on each line; None for all, as they are.
        self._selected: Flags = np.zeros(0, bool)
        self._titles: tuple[str, ...] = ()
        self._left_out: LeftOut | None = None
        self._reasons: tuple[str, ...] = ()
        self._lines = 0
        self._decimals: dict[int, int] = {}  # Of each column that has been on screen.
        self.editable = False  # Then there is one more line, blank, to type a new row in.

    def show_rows(self, listing: Listing | None, order: Ints | None) -> None:
        store, size = self._store, len(listing.table) if listing else 0
        titles = listing.titles if listing else ()
        editable = listing is not None and store.page.unlocked and store.page.table is not None
        lines = (size if order is None else len(order)) + editable
        self._selected = np.zeros(size + 1, bool)
        self._selected[store.selection[store.selection < size]] = True
        self._left_out = store.results.available(lambda: store.results.left_out)
        self._reasons = store.page.reasons
        # Growing and shrinking, rather than a reset, keeps the cursor where the user is typing.
        self._resize(min(lines, self._lines), min(len(titles), len(self._titles)), self._titles)
        self._listing, self._order, self.editable = listing, order, editable
        self._decimals = {}
        self._resize(lines, len(titles), titles)
        if lines and titles:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(titles) - 1)

    def _resize(self, lines: int, columns: int, titles: tuple[str, ...]) -> None:
        if lines != self._lines:
            grows, (low, high) = lines > self._lines, sorted((lines, self._lines))
            (self.beginInsertRows if grows else self.beginRemoveRows)(ROOT, low, high - 1)
            self._lines = lines
            (self.endInsertRows if grows else self.endRemoveRows)()
        if columns != len(self._titles):
            grows, (low, high) = columns > len(self._titles), sorted((columns, len(self._titles)))
            (self.beginInsertColumns if grows else self.beginRemoveColumns)(ROOT, low, high - 1)
            self._titles = titles[:columns]
            (self.endInsertColumns if grows else self.endRemoveColumns)()
        self._titles = titles[:columns]

    @property
    def _size(self) -> int:
        return len(self._selected) - 1

    def rows_on(self, lines: Ints) -> Ints:
        """The table's rows on these lines. Lines past the last give rows yet to be added."""
        listed = self._lines - self.editable
        if self._order is None or not listed:
            return lines + (self._size - listed)
        return np.where(
            lines < listed, self._order[np.minimum(lines, listed - 1)], lines - listed + self._size
        )

    def line_of(self, row: int) -> int:
        return (
            row
            if self._order is None
            else int((self._order == row).argmax())
            if len(self._order)
            else 0
        )

    def _row(self, line: int) -> int:
        if line >= self._lines - self.editable:
            return self._size
        return line if self._order is None else int(self._order[line])

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._lines

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._titles)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role == Role.ToolTipRole and orientation == Qt.Orientation.Horizontal:
            return None if self.is_own(section) else TIPS.get(self._titles[section])
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self._titles[section] if section < len(self._titles) else None
        return "new" if (row := self._row(section)) == self._size else str(row + 1)

    def name_of(self, column: int) -> str | None:
        """As in the file, if the column is the table's and not the model's verdict."""
        columns = self._listing.columns if self._listing else ()
        found = columns[column] if 0 <= column < len(columns) else None
        return found.name if isinstance(found, Column) else None

    def is_own(self, column: int) -> bool:
        return self.name_of(column) is not None

    def _why_left_out(self, line: int) -> str | None:
        row, left_out = self._row(line), self._left_out
        if left_out is None or row >= len(left_out.reasons) or not left_out.reasons[row]:
            return None
        return self._reasons[int(left_out.reasons[row]) - 1]

    @property
    def first_own(self) -> int:
        return next(filter(self.is_own, range(len(self._titles))), 0)

    def place_of(self, verdict: Verdict) -> int:
        return self._listing.columns.index(verdict) if self._listing else -1

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return (
            usual | Qt.ItemFlag.ItemIsEditable
            if self.editable and self.is_own(index.column())
            else usual
        )

    def cell(self, line: int, column: int) -> Any:
        row = self._row(line)
        return self._listing.cell(row, column) if self._listing and row < self._size else ""

    def _holds_numbers(self, column: int) -> bool:
        found = self._listing.columns[column] if self._listing else "predicted"
        return (
            found.is_numeric
            if isinstance(found, Column)
            else found not in ("predicted", "atypical")
        )

    def padding(self, column: int, text: str) -> str:
        """The blanks after one of the table's numbers that put its point under the others."""
        listing = self._listing
        if not (listing and self.is_own(column) and self._holds_numbers(column)):
            return ""
        if column not in self._decimals:
            sample = (listing.cell(row, column) for row in range(min(self._size, SAMPLED)))
            self._decimals[column] = min(
                max((_decimals(formatted(c)) for c in sample), default=0), 4
            )
        lacking = self._decimals[column] - _decimals(text)
        return POINT_SPACE * (lacking > 0 and "." not in text) + DIGIT_SPACE * lacking

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            cell = self.cell(index.row(), index.column())
            is_posterior = isinstance(cell, float) and not self.is_own(index.column())
            return formatted(PValue(cell) if is_posterior else cell)
        if role == Role.TextAlignmentRole:
            return RIGHT if self._holds_numbers(index.column()) else None
        if role == Role.EditRole:
            return str(self.cell(index.row(), index.column()))
        if role in (Role.ForegroundRole, Role.ToolTipRole):
            if (why := self._why_left_out(index.row())) is None:
                return None
            return as_tip(why) if role == Role.ToolTipRole else faded(self._store.theme.muted, 0.6)
        if role == Role.BackgroundRole:
            if self._selected[self._row(index.row())]:
                return faded(self._store.theme.accent, 0.25)
            return None if self.is_own(index.column()) else self._store.theme.panel
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            name, row = self.name_of(index.column()) or "", self._row(index.row())
            self._store.tool = (
                "handles"  # Someone who types rows does not expect a click to add one.
            )
            self._store.edit("Edit a cell", lambda page: rows.type_cell(page, row, name, value))
        return True


class PointAligner(QStyledItemDelegate):
    """Draws the numbers of a `RowModel` with their decimal points in line."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if blanks := cast(RowModel, index.model()).padding(index.column(), option.text):
            option.text += blanks + "\u2060"  # Qt would drop blanks at the very end.


def _decimals(text: str) -> int:
    return len(text.partition(".")[2])
