"""The tab that compares mixtures by BIC or AIC."""

from PySide6.QtWidgets import QComboBox, QWidget

from engine.messages import counted
from gui.binding import bound
from gui.layout import button, column, label, named, row
from gui.plot.criteria import Criteria
from gui.store import Store, StoreObserver


class ModelChoice(QWidget):
    """The chart of BIC or AIC, with its controls and its verdict."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.plot = bound(store, Criteria)
        self.compare = button(
            "Compare", "Fit every structure with each number of components", self._compare
        )
        self.criterion = named(QComboBox(), "Criterion")
        self.criterion.addItems(["BIC", "AIC"])
        self.criterion.currentTextChanged.connect(self._use_criterion)
        self.verdict = label(wrap=True)
        side = column(row(self.compare, self.criterion, None), self.verdict, None, margin=4)
        self.verdict.setFixedWidth(170)
        both = row(side)
        both.addWidget(self.plot, 1)
        self.setLayout(both)
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        plot, lines = (
            self.plot,
            [f"1 to {self.plot.most} components; lower is better. Click a point to load it."],
        )
        if plot.best:
            family, count = plot.best
            lines.append(f"Best: {counted(count, 'component')}; {str(family).lower()}.")
            if plot.pending:
                lines.append(f"{len(plot.fits)} of {len(plot.fits) + plot.pending} fitted.")
        if collapsed := sum(fit.collapsed for fit in plot.fits.values()):
            lines.append(f"{collapsed} collapsed, and are not shown.")
        self.verdict.setText("\n".join(lines))

    def _compare(self) -> None:
        store = self._store
        self.plot.asked_of = store.results.available(lambda: store.results.data)
        store.retry_cancelled()
        store.refresh()

    def _use_criterion(self, name: str) -> None:
        self.plot.criterion = name
        self._store.refresh()
