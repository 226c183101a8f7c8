"""Results: one tall page of sections that fold."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.project.sections import RESULTS
from engine.project.sections.section import Section
from gui.layout import SidePanel, column
from gui.observer import StoreObserver
from gui.panels.choice import ModelChoice
from gui.panels.decisions import Decisions
from gui.panels.evidence import EvidenceView
from gui.panels.fold import Fold
from gui.panels.scores import Scores
from gui.panels.section import SectionView
from gui.store import Store

# The sections that have controls or plots beside their sheets.
PANELS: dict[str, Callable[[Store, Mapping[str, QAction], SectionView], QWidget]] = {
    "Scores": Scores,
    "Decisions": lambda store, _, sheets: Decisions(store, sheets),
    "Number of clusters": lambda store, _, sheets: ModelChoice(store, sheets),
    "Evidence": lambda store, _, sheets: EvidenceView(store, under=sheets),
}


def applicable(store: Store) -> list[Section]:
    return [section for section in RESULTS if section.applies(store.explanation)]


def body_of(store: Store, actions: Mapping[str, QAction], section: Section) -> QWidget:
    view, panel = SectionView(store, section), PANELS.get(section.title)
    return panel(store, actions, view) if panel else view


class ResultsPage(SidePanel):
    """The sections that apply to the page. Each is computed only while it is unfolded."""

    def __init__(self, store: Store, actions: Mapping[str, QAction]) -> None:
        super().__init__("Results", 300)
        self._store = store
        self.folds = {
            s.title: Fold(
                store, s.title, partial(body_of, store, actions, s), partial(str, s.reading)
            )
            for s in RESULTS
        }
        self.fill(column(*self.folds.values(), None, spacing=0))
        if inside := self.widget():
            inside.setProperty("role", "paper")
        for fold in self.folds.values():
            fold.hide()
        StoreObserver(store, self, self._refresh)

    def go_to(self, title: str) -> None:
        """Unfold that section and bring it to the top. Any other title means the start."""
        bar = self.verticalScrollBar()
        bar.setValue(0)
        if fold := self.folds.get(title):
            fold.unfold()
            QTimer.singleShot(0, self, lambda: bar.setValue(fold.y()))

    def _refresh(self) -> None:
        if self._store.in_gesture:
            return
        wanted = applicable(self._store)
        for section in RESULTS:
            fold = self.folds[section.title]
            if section in wanted and section.is_open and not (fold.is_open or fold.was_chosen):
                fold.unfold()
            fold.setVisible(section in wanted)
