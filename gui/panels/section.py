"""The body of a section of Results: its sheets, then what it offers, then its charts."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from engine.charts import Chart
from engine.project.sections.answer import ANSWER
from engine.project.sections.section import Obstacle, Offer, Section
from engine.scheduler import attempt
from engine.sheets import Sheet
from gui.binding import bound
from gui.layout import as_menu_text, button, column, empty, holding, label, row
from gui.panels.sheets import SheetView
from gui.plot.chart import ChartPlot
from gui.store import Store


class ChartView(QWidget):
    """A chart between its title and its caption."""

    def __init__(self, store: Store, chart: Chart) -> None:
        super().__init__()
        self.chart = chart
        self.plot = bound(store, partial(ChartPlot, ask=lambda: self.chart))
        self._title, self._caption = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self.setLayout(column(self._title, self.plot, self._caption, spacing=0))
        self.setContentsMargins(10, 2, 10, 6)
        self.setMaximumWidth(round(640 * store.theme.scale))

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self._title.setText(chart.title)
        self._caption.setText(chart.caption)
        height = max(240, 60 + 17 * len(chart.y_ticks or ()))
        self.plot.setFixedHeight(round(height * self.plot.theme.scale))
        self.plot.refresh()


class SectionView(QWidget):
    """While a part is being computed again its old chart stays, so that the page holds still."""

    def __init__(self, store: Store, section: Section) -> None:
        super().__init__()
        self._store, self._section = store, section
        self.charts: dict[str, ChartView] = {}
        self.buttons: dict[str, QToolButton] = {}
        self._offers: dict[str, Offer] = {}
        self._offer_rows, self._chart_rows = column(spacing=0), column(spacing=0)
        self._offer_rows.setContentsMargins(7, 0, 0, 4)
        self.view = SheetView(store, section.title, self._sheets, grows=True)
        self.reading = label(section.reading, "muted", wrap=True)
        self.reading.setContentsMargins(10, 0, 10, 0)
        parts = self.reading, self.view, self._offer_rows, self._chart_rows
        self.setLayout(column(*parts, spacing=0))
        self.reading.setVisible(bool(section.reading))

    @property
    def sheets(self) -> list[Sheet]:
        return self.view.sheets

    def _sheets(self) -> Iterator[Sheet]:
        """The rest of the blocks are put in place as they go by."""
        offers, titles, is_pending = {}, set(), False
        about = self._store.explanation
        # A pane that comes into view is asked before it has put away the last page's sections.
        if not (self._store.in_gesture or self._section.applies(about)):
            return
        for block in self._section.blocks(about):
            match block:
                case Sheet():
                    yield block
                case Obstacle():
                    is_pending |= block.is_pending
                    yield Sheet("", (), (), self._worded(block))
                case Offer():
                    offers[block.text] = block
                case Chart(in_window=True):
                    titles.add(block.title)
                    self._show_chart(block)
        self.view.keeps_height = is_pending
        if not self._store.in_gesture:
            self._show_offers(offers)
            for title, view in list(self.charts.items()):
                view.setEnabled(title in titles)
                if title not in titles and not is_pending:
                    self.charts.pop(title).hide()
                    view.deleteLater()

    def _worded(self, obstacle: Obstacle) -> str:
        """Why there is no fit is said in the answer and on the canvas, not under every heading."""
        about = self._store.explanation
        is_said = self._section.title != ANSWER.title and ANSWER.applies(about)
        is_repeated = is_said and obstacle.text == attempt(lambda: about.model).failure
        return "There is no fit." if is_repeated else obstacle.text

    def _show_chart(self, chart: Chart) -> None:
        if chart.title not in self.charts:
            self.charts[chart.title] = ChartView(self._store, chart)
            self._chart_rows.addWidget(self.charts[chart.title])
        self.charts[chart.title].show_chart(chart)

    def _show_offers(self, offers: dict[str, Offer]) -> None:
        self._offers = offers
        if list(offers) == list(self.buttons):
            return
        empty(self._offer_rows)
        self.buttons = {
            text: button(as_menu_text(text), "", partial(self._accept, text), "link")
            for text in offers
        }
        for widget in self.buttons.values():
            self._offer_rows.addWidget(holding(row(widget, None)))

    def _accept(self, text: str) -> None:
        self._store.edit(text, self._offers[text].change)
