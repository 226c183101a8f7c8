"""Which rows are used: the filter's conditions, the exclusions, and what to do with a selection."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from engine.data.conditions import Condition
from engine.data.row_choice import RowIds
from engine.messages import counted
from engine.project import choosing, edits
from engine.project.scene import NO_ROWS
from gui.layout import (
    action_button,
    as_menu_text,
    as_tip,
    button,
    column,
    empty,
    holding,
    label,
    open_dialog,
    row,
)
from gui.observer import StoreObserver
from gui.panels.condition import ConditionDialog
from gui.store import Store


def ask_condition(parent: QWidget, store: Store, old: Condition | None = None) -> None:
    if (table := store.page.table) is not None:
        open_dialog(ConditionDialog(parent, store, table, old))


def toggle_lasso(store: Store) -> None:
    store.tool = "handles" if store.tool == "lasso" else "lasso"
    store.refresh()


def can_exclude(store: Store, exclude: bool) -> bool:
    """Whether excluding the selection, or including it again, would change anything."""
    table, excluded = store.page.table, store.page.settings.rows.excluded
    if table is None or not len(store.selection):
        return False
    return bool((excluded.holds(table.row_ids[store.selection]) != exclude).any())


def exclude_selection(store: Store, exclude: bool) -> None:
    rows, store.selection = store.selection, NO_ROWS
    store.tool = "handles" if store.tool == "lasso" else store.tool
    name = f"{'Exclude' if exclude else 'Include'} {counted(len(rows), 'row')}"
    store.edit(name, partial(choosing.excluding, rows=rows, exclude=exclude))


def include_all(store: Store) -> None:
    store.edit("Include all rows", partial(edits.with_rows, excluded=RowIds()))


class _Words(QToolButton):
    """A button as wide as there is room for, which cuts its words short to fit."""

    def __init__(self, words: str, tip: str) -> None:
        super().__init__()
        self._words = words
        self.setText(as_menu_text(words))
        self.setAccessibleName(words)
        self.setToolTip(as_tip(f"{words}. {tip}"))
        self.setProperty("role", "boxed")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room, end = self.width() - 14, Qt.TextElideMode.ElideRight
        self.setText(as_menu_text(self.fontMetrics().elidedText(self._words, end, room)))


class RowChooser(QWidget):
    """Two buttons, and under them a line for each reason why rows are left out."""

    def __init__(
        self, store: Store, actions: Mapping[str, QAction], tools: tuple[str, ...]
    ) -> None:
        super().__init__()
        self._store = store
        self._shown: object = None
        self._reasons = column(spacing=2)
        self._count = label(role="muted")
        self._acts = [action_button(actions[key]) for key in ("exclude", "include")]
        self._selection = holding(row(self._count, None, *self._acts))
        buttons = (action_button(actions[key], role="") for key in tools)
        self.setLayout(column(row(label("Rows"), None, *buttons), self._reasons, self._selection))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, page = self._store, self._store.page
        if store.in_gesture or page.table is None:
            return
        self._count.setText(f"{len(store.selection):,} selected")
        self._selection.setVisible(bool(len(store.selection)))
        excludes = can_exclude(store, True)
        self._acts[0].setVisible(excludes)
        self._acts[1].setVisible(not excludes)
        rows = page.settings.rows
        if (shown := (rows.conditions, rows.excluded, page.view.headings)) == self._shown:
            return
        self._shown = shown
        empty(self._reasons)
        for condition in rows.conditions:
            change = partial(choosing.with_condition, new=None, old=condition)
            self._add(
                _Words(page.in_words(condition), "Click to change this condition"),
                partial(ask_condition, self.window(), store, condition),
                "Remove this condition",
                partial(store.edit, "Remove a filter", change),
            )
        if count := len(rows.excluded):
            self._add(
                _Words(f"{counted(count, 'row')} excluded", "Click to select them"),
                self._select_excluded,
                "Include them all again",
                partial(include_all, store),
            )

    def _add(
        self, words: _Words, act: Callable[[], object], tip: str, remove: Callable[[], object]
    ) -> None:
        words.clicked.connect(lambda _checked: act())
        cross = button("×", tip, remove, "")
        cross.setAccessibleName(tip)
        line = row(spacing=0)
        line.addWidget(words, 1)
        line.addWidget(cross)
        self._reasons.addWidget(holding(line))

    def _select_excluded(self) -> None:
        page = self._store.page
        if page.table is not None:
            self._store.select(
                np.flatnonzero(page.settings.rows.excluded.holds(page.table.row_ids))
            )
