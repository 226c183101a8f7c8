"""The controls of a run of EM, and the tab with its likelihood or the optima that were found."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QMenu, QSizePolicy, QWidget

from engine.messages import InputError
from engine.models.model import Fit
from engine.models.timeline import Start
from engine.project import edits
from engine.scheduler import Pending
from engine.sheets import formatted
from gui.binding import bound
from gui.controls import Slider
from gui.layout import button, column, holding, label, menu_button, named, reason, row
from gui.observer import StoreObserver
from gui.player import Player
from gui.plot.likelihood_trace import LikelihoodTrace
from gui.store import Store

STARTS: dict[Start | None, str] = {
    "k-means++": "From k-means++",
    "random rows": "From random rows",
    "labels": "From the labels",
    None: "From where the components are",
}


class EmControls(QWidget):
    """The buttons and the slider that start, step and play EM."""

    def __init__(self, store: Store, player: Player) -> None:
        super().__init__()
        self._store, self._player = store, player
        menu = QMenu(self)
        self.starts = {
            start: menu.addAction(text, partial(player.start, start))
            for start, text in STARTS.items()
        }
        self.rewind = button("", "Rewind to the start", lambda: player.go(0))
        self.back = button("", "Take back one move", lambda: player.go(player.position - 1))
        self.e_step = button("E-step", "Give each row its responsibilities", player.advance)
        self.m_step = button("M-step", "Refit to the responsibilities", player.advance)
        self.play = button("", "Play or pause", player.toggle)
        self.slider = Slider(store, "the step of EM", edits.at_step, 0)
        start = menu_button("Start", "Put the components at a starting place", menu)
        moves = self.rewind, self.back, self.e_step, self.m_step, self.play
        self.setLayout(row(start, *moves, self.slider, margin=3))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, player, theme = self._store, self._player, self._store.theme
        index, timeline = player.position, store.results.available(lambda: store.results.timeline)
        self.slider.show_position(index, max(len(timeline.steps) - 1, index) if timeline else 0)
        self.e_step.setEnabled(not player.has_ended and index % 2 == 0)
        self.m_step.setEnabled(not player.has_ended and index % 2 == 1)
        for widget, icon in ((self.rewind, "rewind"), (self.back, "back")):
            widget.setEnabled(index > 0)
            widget.setIcon(theme.icon(icon))
        self.play.setIcon(theme.icon("pause" if player.is_playing else "play"))
        has_labels = store.page.is_drawn or store.page.settings.label is not None
        self.starts["labels"].setEnabled(has_labels)
        for start, action in self.starts.items():
            action.setVisible(start in ("labels", None) or not store.page.settings.kind.classifies)


class Em(QWidget):
    """The likelihood of a run of EM or, when there is none, the optima that were found."""

    def __init__(
        self,
        store: Store,
    ) -> None:
        super().__init__()
        self._store = store
        self._found: tuple[Fit, ...] = ()
        self.status = label(wrap=True)
        self.trace = bound(store, partial(LikelihoodTrace, close_up=False))
        self.optima = named(QListWidget(), "Optima found")
        self.optima.itemClicked.connect(self._show_optimum)
        self.optima.itemActivated.connect(self._show_optimum)
        self.status.setFixedHeight(6 * self.fontMetrics().lineSpacing())
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.setContentsMargins(10, 4, 10, 0)
        close_up = bound(store, partial(LikelihoodTrace, close_up=True))
        self._run = holding(column(self.status, self.trace, close_up, spacing=0))
        self._about = label(role="muted", wrap=True)
        self._about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._side = holding(column(self._about, self.optima, margin=10))
        self._side.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setLayout(column(self._run, self._side, spacing=0))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, running = self._store, self._store.page.stepping is not None
        self._run.setVisible(running)
        self._side.setVisible(not running)
        searches = store.page.settings.kind.finds_components
        self.optima.setVisible(searches)
        self._about.setText(
            "The optima that the search found. Click one, or press play to watch EM."
            if searches
            else "Press play to watch the rows without a label follow those that have one."
        )
        if running:
            try:
                self.status.setText("\n".join(store.explanation.latest_move()))
            except (Pending, InputError) as problem:
                self.status.setText(reason(problem))
        elif not store.in_gesture:
            self._list_optima()

    def _list_optima(self) -> None:
        store = self._store
        found = store.results.available(store.assessment.optima) or ()
        if found is not self._found:
            self._found = found
            self.optima.clear()
            for fit in found:
                gap = formatted(fit.log_likelihood - found[0].log_likelihood)
                remark = "the fit" if fit is found[0] else gap
                self.optima.addItem(f"Log-likelihood {formatted(fit.log_likelihood, 7)} ({remark})")
        models, in_use = [None, *(fit.model for fit in found[1:])], store.page.parameters
        self.optima.setCurrentRow(models.index(in_use) if in_use in models else -1)

    def _show_optimum(self) -> None:
        index = self.optima.currentRow()
        model = self._found[index].model if index > 0 else None
        self._store.edit("Show an optimum", partial(edits.with_optimum, model=model))
