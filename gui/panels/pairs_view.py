"""The Pairs view: a scatter-plot matrix, under the choice of its columns."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QSizePolicy,
    QWidget,
    QWidgetAction,
)

from engine.project import edits
from engine.project.pairs import FEWEST_COLUMNS, MOST_COLUMNS, PairsScene, has_pairs
from gui.binding import bound
from gui.layout import button, column, holding, label, menu_button, named, row
from gui.observer import StoreObserver
from gui.plot.pairs import Pairs
from gui.store import Store

LONG_LIST = 15  # A longer one can be searched.
_NAME = Qt.ItemDataRole.UserRole


def applies(store: Store) -> bool:
    return has_pairs(store.scene)


class PairsView(QWidget):
    """Says which columns the matrix shows, and lets the user tick others."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self.plot = store, bound(store, Pairs)
        self.caption = label(role="muted")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.search = named(QLineEdit(placeholderText="Find a column"), "Find a column")
        self.search.textChanged.connect(self._filter)
        self.columns = named(QListWidget(), "Columns of the matrix")
        self.columns.itemChanged.connect(self._toggle)
        menu = QMenu(self)
        rule = label(
            f"Tick {FEWEST_COLUMNS} to {MOST_COLUMNS}. The best separators come first.", "muted"
        )
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(holding(column(rule, self.search, self.columns, margin=6)))
        menu.addAction(holder)
        menu.aboutToShow.connect(self._list_columns)
        self.choose = menu_button("Columns", "Choose the columns of the matrix", menu)
        self.automatic = button("Automatic", "Let Covary choose the columns", self._reset, "link")
        line = row(self.choose, self.caption, self.automatic, margin=3, spacing=8)
        line.setStretch(1, 1)
        self._choices = holding(line)
        layout = column(self._choices, spacing=0)
        layout.addWidget(self.plot, 1)
        self.setLayout(layout)
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store = self._store
        if store.in_gesture:
            return
        scene, available = PairsScene(store.results), store.results.available
        self._choices.setVisible(store.shows("axes"))
        self.caption.setText(available(lambda: scene.caption) or "")
        self.automatic.setVisible(bool(available(lambda: scene.chosen)))
        self._tick(scene)

    def _list_columns(self) -> None:
        scene = PairsScene(self._store.results)
        self.columns.clear()
        for feature in self._store.results.available(lambda: scene.ranked) or ():
            item = QListWidgetItem(feature.title)
            item.setData(_NAME, feature.name)
            self.columns.addItem(item)
        self.search.clear()
        self.search.setVisible(self.columns.count() > LONG_LIST)
        self._tick(scene)

    def _items(self) -> list[QListWidgetItem]:
        return [self.columns.item(index) for index in range(self.columns.count())]

    def _tick(self, scene: PairsScene) -> None:
        shown = {f.name for f in self._store.results.available(lambda: scene.shown) or ()}
        self.columns.blockSignals(True)
        for item in self._items():
            is_shown = item.data(_NAME) in shown
            item.setCheckState(Qt.CheckState.Checked if is_shown else Qt.CheckState.Unchecked)
        self.columns.blockSignals(False)

    def _filter(self, text: str) -> None:
        for item in self._items():
            item.setHidden(text.casefold() not in item.text().casefold())

    def _toggle(self, item: QListWidgetItem) -> None:
        scene, name = PairsScene(self._store.results), item.data(_NAME)
        self._store.edit(
            "Choose the pairs", lambda page: edits.with_view(page, pairs=scene.toggled(name))
        )

    def _reset(self) -> None:
        self._store.edit("Choose the pairs", lambda page: edits.with_view(page, pairs=()))
