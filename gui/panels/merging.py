"""The menu that merges a mixture's components into clusters, and separates them."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.analysis.merging import most_overlapping
from engine.models.model import Model
from engine.project import clusters
from gui.layout import as_menu_text
from gui.store import Store


class MergeMenu(QMenu):
    """Lists the clusters as they are when it opens."""

    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__(parent)
        self._store = store
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        store = self._store
        self.clear()
        for submenu in self.findChildren(QMenu):
            submenu.deleteLater()
        if (model := store.results.available(lambda: store.results.model)) is None:
            return
        names = [as_menu_text(name) for name in model.names]
        if len(names) > 1:
            self.addAction("The two that overlap most", partial(self._by_entropy, model))
            self.addSeparator()
            for one, name in enumerate(names):
                submenu = self.addMenu(f"{name} with")
                for other in (index for index in range(len(names)) if index != one):
                    submenu.addAction(names[other], partial(self._merge, model, one, other))
        self.addSeparator()
        for index, name in enumerate(names):
            if (model.classes == index).sum() > 1:
                self.addAction(f"Separate {name}", partial(self._separate, model, index))

    def _merge(self, model: Model, one: int, other: int) -> None:
        self._store.edit("Merge clusters", lambda page: clusters.merge(page, model, one, other))

    def _separate(self, model: Model, index: int) -> None:
        self._store.edit("Separate a cluster", lambda page: clusters.separate(page, model, index))

    def _by_entropy(self, model: Model) -> None:
        store, asked = self._store, self._store.page

        def use(pair: tuple[int, int]) -> None:
            if store.page is asked:
                self._merge(model, *pair)

        if (data := store.results.available(lambda: store.results.data)) is not None:
            store.run("Merging", partial(most_overlapping, model, data), use, "merge")
