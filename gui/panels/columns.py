"""The table's columns: which is the label, which are used, and how each is read."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QInputDialog,
    QMenu,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from engine.data.codes import written
from engine.data.numbers import resolve_number
from engine.data.piles import ENDS, End
from engine.data.roles import ColumnKind, Feature, Transform
from engine.project import edits, readings
from engine.project.page import Page
from gui.controls import Choice
from gui.layout import as_tip, button, column, label, named, open_dialog, row
from gui.observer import StoreObserver
from gui.panels.heading import offer_heading
from gui.store import Store

MOST_VISIBLE = 8


class Columns(QWidget):
    """The choice of the label, above a list of columns to tick."""

    def __init__(self, store: Store, can_rename: bool = False) -> None:
        super().__init__()
        self._store, self._can_rename = store, can_rename
        self._state: object = None
        self._names: tuple[str, ...] = ()
        self.label = Choice(store, "the label", edits.with_label)
        self.label.setToolTip("The column that holds each row's class")
        self.list = named(QTreeWidget(columnCount=2), "Columns to model")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, self.fontMetrics().horizontalAdvance("category ▾") + 8)
        self.list.itemChanged.connect(self._on_ticked)
        self.list.itemClicked.connect(
            lambda item, part: self._offer_readings(item) if part else None
        )
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._on_menu_key)
        every = button("All", "Use every column that suits the model", self._use_all, "")
        none = button("None", "Use no column", self._use_none, "")
        self.label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setLayout(
            column(
                row(label("Label"), self.label), row(label("Columns"), None, every, none), self.list
            )
        )
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, table, settings = (
            self._store,
            self._store.page.table,
            self._store.page.settings,
        )
        if table is None or store.in_gesture:
            return
        kinds = store.results.available(lambda: store.results.column_kinds) or {}
        headings = store.page.view.headings
        state = table.names, headings, settings.label, settings.columns, settings.rows, kinds
        if (state, store.theme) == self._state:
            self.label.show_value(settings.label)
            return
        self._state, chosen = (state, store.theme), {f.name: f for f in settings.columns}
        titles = {name: name for name in table.names}
        titles |= {h.column: h.title for h in headings if h.column in titles}
        self.label.offer({None: "(none)"} | titles)
        self.label.show_value(settings.label)
        self.list.blockSignals(True)
        if (names := tuple(name for name in table.names if name != settings.label)) != self._names:
            self._names = names
            self.list.clear()
            self.list.addTopLevelItems([QTreeWidgetItem([name]) for name in names])
        for index, name in enumerate(names):
            if item := self.list.topLevelItem(index):
                feature = chosen.get(name)
                item.setCheckState(0, Qt.CheckState.Checked if feature else Qt.CheckState.Unchecked)
                reading = (feature and feature.transform) or kinds.get(name, "…")
                item.setText(1, f"{'count' if name == settings.rows.counts else reading} ▾")
                item.setForeground(1, store.theme.muted)
                item.setText(0, titles[name])
                item.setToolTip(0, as_tip(name))
                item.setToolTip(1, "Click to change how this column is read")
        self.list.blockSignals(False)
        self.list.setFixedHeight(min(len(names), MOST_VISIBLE) * self.list.sizeHintForRow(0) + 6)

    def _on_ticked(self, item: QTreeWidgetItem) -> None:
        ticked = item.checkState(0) == Qt.CheckState.Checked
        change = edits.with_column if ticked else edits.without_column
        self._store.edit("Choose columns", partial(change, name=self._name_of(item)))

    def _name_of(self, item: QTreeWidgetItem) -> str:
        return self._names[self.list.indexOfTopLevelItem(item)]

    def _use_all(self) -> None:
        self._store.edit("Choose columns", edits.with_all_columns)

    def _use_none(self) -> None:
        self._store.edit("Choose columns", partial(edits.with_columns, columns=()))

    def _on_menu_key(self, at: QPoint) -> None:
        if item := self.list.itemAt(at) or self.list.currentItem():
            self._offer_readings(item)

    def _offer_readings(self, item: QTreeWidgetItem) -> None:
        menu, name = QMenu(self), self._name_of(item)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def offer(text: str, change: partial[Page]) -> None:
            menu.addAction(text, partial(self._store.edit, "Change a column", change, False))

        if self._can_rename:
            offer_heading(menu, self._store, name)
            menu.addSeparator()
        for kind in get_args(ColumnKind):
            offer(
                f"Read as {kind}", partial(edits.with_column, name=name, kind=kind, transform=None)
            )
        menu.addSeparator()
        for way in get_args(Transform):
            offer(
                f"Take its {way}",
                partial(edits.with_column, name=name, kind="number", transform=way),
            )
            offer(
                f"Take the {way} of all chosen numbers",
                partial(edits.with_transform, transform=way),
            )
        offer("Remove all transforms", partial(edits.with_transform, transform=None))
        if (table := self._store.page.table) is not None and table[name].is_numeric:
            menu.addSeparator()
            self._offer_declarations(menu, name)
        menu.popup(self.list.viewport().mapToGlobal(self.list.visualItemRect(item).bottomLeft()))

    def _offer_declarations(self, menu: QMenu, name: str) -> None:
        store = self._store
        menu.addAction("Codes for no answer…", partial(self._ask_codes, name))
        for end in ENDS:
            menu.addAction(f"Censor at a {end}…", partial(self._ask_end, name, end))
        counts = store.page.settings.rows.counts == name
        change = partial(edits.with_column if counts else readings.counted_by, name=name)
        action = menu.addAction("Counts the rows", partial(store.edit, "Count rows", change, False))
        action.setCheckable(True)
        action.setChecked(counts)

    def _as_read(self, name: str) -> Feature:
        page = self._store.page
        feature = next((f for f in page.settings.columns if f.name == name), Feature(name))
        results, table = self._store.results, page.table
        if (
            table is None
            or (chosen := results.available(lambda: results.chosen_cells(table))) is None
        ):
            return feature
        return resolve_number(chosen[name], feature)

    def _ask_codes(self, name: str) -> None:
        self._ask(
            "Codes for no answer",
            "Numbers that mean no answer, such as -99 999. Leave it empty for none.",
            written(self._as_read(name).codes or (), " "),
            lambda page, text: edits.with_column(page, name, codes=readings.typed_codes(text)),
        )

    def _ask_end(self, name: str, end: End) -> None:
        feature, is_floor = self._as_read(name), end == "floor"
        limit = feature.floor if is_floor else feature.ceiling
        suggested = (feature.measured or (0, 0))[not is_floor] if limit is None else limit
        self._ask(
            f"Censor at a {end}",
            f"Cells at or {'below' if is_floor else 'above'} this value are only known to lie "
            "beyond it. Leave it empty for none.",
            repr(suggested).removesuffix(".0"),
            lambda page, text: readings.with_end(page, name, end, readings.typed_limit(text)),
        )

    def _ask(self, title: str, prompt: str, text: str, change: Callable[[Page, str], Page]) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle(title)
        dialog.setLabelText(prompt)
        dialog.setTextValue(text)
        dialog.textValueSelected.connect(
            lambda typed: self._store.edit(title, lambda page: change(page, typed))
        )
        open_dialog(dialog)
