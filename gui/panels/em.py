"""The EM tab: choose a start, step, play and rewind; or pick among the optima found."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QListWidget, QMenu, QWidget

from engine.analysis.sheets import shown
from engine.messages import InputError
from engine.models.mixture import MixtureFit
from engine.models.timeline import Start
from engine.project import edits
from engine.project.cache import Pending
from engine.project.document import Document
from gui.controls import Slider
from gui.layout import button, column, holding, label, menu_button, named, row
from gui.plot.climb import Climb
from gui.store import Follower, Store, reason

STARTS: dict[Start, str] = {
    "k-means++": "From k-means++",
    "random rows": "From random rows",
    "labels": "From the labels",
    "parameters": "From where the components are",
}
GLIDE_MS = 280


class Em(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._found: tuple[MixtureFit, ...] = ()
        self._clock = QTimer(self)
        self._clock.timeout.connect(self._tick)
        menu = QMenu(self)
        self.starts = {
            start: menu.addAction(text, partial(self._start, start))
            for start, text in STARTS.items()
        }
        self.start = menu_button("Start", "Put the components at a starting place", menu)
        self.rewind = button("", "Rewind to the start", lambda: self._go(0))
        self.back = button("", "Take back one move", lambda: self._go(self._step - 1))
        self.e_step = button("E-step", "Give each row its responsibilities", self._advance)
        self.m_step = button(
            "M-step", "Refit the components to the responsibilities", self._advance
        )
        self.play = button("", "Play or pause", self._toggle_play)
        self.slider = Slider(store, "the step of EM", edits.at_step, 0)
        self.status = label(wrap=True)
        self.climb = Climb(store)
        self.optima = named(QListWidget(), "Optima found")
        self.optima.itemClicked.connect(lambda item: self._show_optimum(self.optima.row(item)))
        self.optima.itemActivated.connect(lambda item: self._show_optimum(self.optima.row(item)))
        self._side = holding(column(label("OPTIMA FOUND", "heading"), self.optima, spacing=0))
        self._side.setFixedWidth(250)
        self.status.setFixedWidth(250)
        controls = row(
            self.start, self.rewind, self.back, self.e_step, self.m_step, self.play, self.slider
        )
        self.setLayout(
            column(controls, row(self.climb, self.status, self._side, spacing=8), margin=3)
        )
        Follower(store, self, self._refresh)

    @property
    def is_playing(self) -> bool:
        return self._clock.isActive()

    @property
    def _step(self) -> int:
        """The half-step being shown; asking past the end shows the last."""
        run, results = self._store.document.run, self._store.results
        timeline = results.attempt(lambda: results.timeline)
        if run is None or timeline is None:
            return 0
        return min(run.step, len(timeline.steps) - 1) if timeline.has(run.step) else run.step

    def _refresh(self) -> None:
        store, results, theme = self._store, self._store.results, self._store.theme
        running = store.document.run is not None
        ended = self._describe() if running else False
        index, timeline = self._step, results.attempt(lambda: results.timeline)
        if ended and not store.in_gesture:
            self._clock.stop()
        self.slider.show_position(index, max(len(timeline.steps) - 1, index) if timeline else 0)
        self.e_step.setEnabled(not ended and index % 2 == 0)
        self.m_step.setEnabled(not ended and index % 2 == 1)
        for widget, icon in ((self.rewind, "rewind"), (self.back, "back")):
            widget.setEnabled(index > 0)
            widget.setIcon(theme.icon(icon))
        self.play.setIcon(theme.icon("pause" if self.is_playing else "play"))
        self.starts["labels"].setEnabled(
            store.document.is_drawn or store.document.settings.label is not None
        )
        self.status.setVisible(running)
        self._side.setVisible(not running)
        if not running and not store.in_gesture:
            self._list_optima()

    def _describe(self) -> bool:
        """Say what the latest move did, and whether EM can go no further."""
        try:
            step = self._store.results.step
        except (Pending, InputError) as problem:
            self.status.setText(reason(problem))
            return isinstance(problem, InputError)
        at = step.iteration
        lines = {
            "start": ["Start θ(0). Next, the E-step."],
            "E": [f"E-step under θ({at}): the bound now touches the log-likelihood."],
            "M": [f"M-step to θ({at}): the bound rose to {shown(step.bound or 0.0, 7)}."],
        }[step.phase]
        lines += [f"Log-likelihood {shown(step.log_likelihood, 7)}", step.remark]
        self.status.setText("\n".join(filter(None, lines)))
        return step.is_last

    def _list_optima(self) -> None:
        store = self._store
        found = store.results.attempt(store.assessment.optima) or ()
        if found is not self._found:
            self._found = found
            self.optima.clear()
            for fit in found:
                gap = shown(fit.log_likelihood - found[0].log_likelihood)
                remark = "the fit" if fit is found[0] else gap
                self.optima.addItem(f"{shown(fit.log_likelihood, 7)}   ({remark})")
        models = [None, *(fit.model for fit in found[1:])]
        in_use = store.document.parameters
        self.optima.setCurrentRow(models.index(in_use) if in_use in models else -1)

    def _show_optimum(self, index: int) -> None:
        model = self._found[index].model if index else None
        self._store.edit("Show an optimum", partial(edits.with_optimum, model=model))

    def _started(self, start: Start, document: Document) -> Document:
        results = self._store.results
        low, high = results.components
        if start == "labels":
            return edits.start_run(document, start, len(results.data.classes), None)
        current = results.model if start == "parameters" or low != high else None
        return edits.start_run(document, start, len(current.names) if current else low, current)

    def _start(self, start: Start) -> None:
        self._store.edit("Start EM", partial(self._started, start))

    def _ensure_run(self) -> bool:
        document = self._store.document
        if document.run is None:
            self._start("parameters" if document.parameters else "random rows")
        return self._store.document.run is not None

    def _go(self, step: int, glide_ms: int = 0) -> None:
        self._store.apply("Step EM", edits.at_step(self._store.document, step), True, glide_ms)

    def _advance(self) -> None:
        if self._ensure_run():
            self._go(self._step + 1, GLIDE_MS * (self._step % 2))

    def _toggle_play(self) -> None:
        results = self._store.results
        if self.is_playing:
            self._clock.stop()
        elif self._ensure_run():
            if (step := results.attempt(lambda: results.step)) and step.is_last:
                self._go(0)
            self._clock.start(150)
        self._refresh()

    def _tick(self) -> None:
        """Slowly at first, while much changes, and then ever faster."""
        store, index = self._store, self._step
        step = store.results.attempt(lambda: store.results.step)
        if store.document.run is None or (step and step.is_last):
            self._clock.stop()
            self._refresh()
        elif step and not store.in_gesture:
            pause = max(round(420 * 0.9**index), 25)
            moves = 1 if index < 20 or index % 2 else 2 * (1 + index // 100)
            self._clock.setInterval(pause)
            self._go(index + moves, round(0.9 * pause) if index % 2 and pause > 60 else 0)
