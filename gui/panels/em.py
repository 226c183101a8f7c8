"""The controls of a run of EM, and the tab with its likelihood or the optima that were found."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QListWidget, QMenu, QSizePolicy, QWidget

from engine.messages import InputError
from engine.models.model import Fit
from engine.models.timeline import Start
from engine.project import edits
from engine.project.beside_em import BesideEm
from engine.scheduler import Pending
from engine.sheets import formatted
from gui.binding import bound
from gui.controls import Slider
from gui.layout import button, column, holding, label, menu_button, named, reason, row
from gui.observer import StoreObserver
from gui.player import Player
from gui.plot.bound import BoundPlot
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


class EmRun(QWidget):
    """The latest move, the bound that it climbs, the whole run, and how k-means stands."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.status, self.k_means_status = label(wrap=True), label(role="muted", wrap=True)
        for text in (self.status, self.k_means_status):
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Fixed, so that the plots hold still as the sentences change.
        self.status.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 2)
        self.k_means_status.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        self.bound, self.trace = bound(store, BoundPlot), bound(store, LikelihoodTrace)
        self.along = named(QComboBox(), "Parameter along the bound's axis")
        self.along.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.along.activated.connect(self._choose_axis)
        self.bound.traced.connect(self._offer_axes)
        self._axes: list[str | None] = []
        self.k_means = QCheckBox("Step k-means from the same start")
        toggle = partial(edits.toggle_overlay, name="k-means")
        self.k_means.clicked.connect(lambda: store.edit("Show or hide a layer", toggle))
        picker = row(label("Bound along", role="muted"))
        picker.addWidget(self.along, 1)
        words = column(self.status, picker)
        words.setContentsMargins(10, 4, 10, 2)
        parts = column(words, spacing=0)
        parts.addWidget(self.bound, 5)
        parts.addWidget(self.trace, 2)
        parts.addLayout(beside := column(self.k_means, self.k_means_status, spacing=0))
        beside.setContentsMargins(10, 0, 10, 4)
        self.setLayout(parts)
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store = self._store
        applies = BesideEm.applies(store.scene)
        is_on = applies and "k-means" in store.page.view.overlays
        self.k_means.setVisible(applies)
        self.k_means.setChecked(is_on)
        self.k_means_status.setVisible(is_on)
        _say(self.status, lambda: "\n".join(store.explanation.latest_move()))
        if is_on:
            _say(self.k_means_status, lambda: BesideEm(store.scene).words)

    def _offer_axes(self) -> None:
        moving = self.bound.curves.moving if self.bound.curves else ()
        if (axes := [None, *moving]) != self._axes:
            self._axes = axes
            self.along.clear()
            self.along.addItems(["The parameter that has moved most", *moving])
        self.along.setCurrentIndex(axes.index(self.bound.along) if self.bound.along in axes else 0)

    def _choose_axis(self, index: int) -> None:
        self.bound.along = self._axes[index]
        self._store.refresh()


def _say(where: QLabel, words: Callable[[], str]) -> None:
    try:
        where.setText(words())
    except (Pending, InputError) as problem:
        where.setText(reason(problem))


class Em(QWidget):
    """A run of EM or, when there is none, the optima that were found."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._found: tuple[Fit, ...] = ()
        self.run = EmRun(store)
        self.status, self.trace = self.run.status, self.run.trace
        self.optima = named(QListWidget(), "Optima found")
        self.optima.itemClicked.connect(self._show_optimum)
        self.optima.itemActivated.connect(self._show_optimum)
        self._about = label(role="muted", wrap=True)
        self._about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._side = holding(column(self._about, self.optima, margin=10))
        self._side.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setLayout(column(self.run, self._side, spacing=0))
        StoreObserver(store, self, self._refresh)

    def _refresh(self) -> None:
        store, running = self._store, self._store.page.stepping is not None
        self.run.setVisible(running)
        self._side.setVisible(not running)
        searches = store.page.settings.kind.finds_components
        self.optima.setVisible(searches)
        self._about.setText(
            "The optima that the search found. Click one, or press play to watch EM."
            if searches
            else "Press play to watch the rows without a label follow those that have one."
        )
        if not running and not store.in_gesture:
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
