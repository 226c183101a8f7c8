"""The section that compares mixtures by BIC, ICL or AIC."""

from typing import get_args

from PySide6.QtWidgets import QComboBox, QWidget

from engine.models.grid import Criterion
from gui.binding import bound
from gui.layout import button, column, label, named, row
from gui.observer import StoreObserver
from gui.panels.section import SectionView
from gui.plot.criteria import Criteria
from gui.store import Store


class ModelChoice(QWidget):
    """The chart of a criterion, with its controls and its verdict."""

    def __init__(self, store: Store, sheets: SectionView) -> None:
        super().__init__()
        self._store = store
        self.plot = bound(store, Criteria)
        self.compare = button(
            "Compare", "Try every family with each number of components", self._compare
        )
        self.criterion = named(QComboBox(), "Criterion")
        self.criterion.addItems(get_args(Criterion))
        self.criterion.setToolTip("Lower is better. ICL also charges for clusters that overlap")
        self.criterion.currentIndexChanged.connect(self._use_criterion)
        self.verdict = label(wrap=True)
        self.sheets = sheets
        top = row(self.criterion, self.compare, spacing=8)
        top.setContentsMargins(10, 2, 10, 2)
        top.addWidget(self.verdict, 1)
        self.plot.setFixedHeight(260)
        self.setLayout(column(sheets.reading, top, self.plot, sheets, spacing=0))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        plot, lines = self.plot, ["Click a point to load it."]
        if plot.best:
            best = "Best so far" if plot.is_pending else f"Best by {plot.criterion}"
            lines.insert(0, f"{best}: {plot.described(*plot.best)}.")
        self.verdict.setText(" ".join(lines))
        self.compare.setVisible(not plot.shows_everything or bool(plot.problem))

    def _compare(self) -> None:
        store = self._store
        self.plot.asked_of = store.results.available(lambda: store.results.data)
        store.retry_cancelled()
        store.refresh()

    def _use_criterion(self, index: int) -> None:
        self.plot.criterion = get_args(Criterion)[index]
        self._store.refresh()
