"""Starting, stepping and playing EM, from wherever the controls are."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from engine.models.timeline import Start
from engine.project import edits
from engine.project.page import Page, Stepping
from gui.store import Store

GLIDE_MS = 280


class Player(QObject):
    """Moves a page through the steps of EM, by hand or on a clock."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store
        self._clock = QTimer(self)
        self._clock.timeout.connect(self._tick)
        store.turned.connect(self._clock.stop)

    @property
    def is_playing(self) -> bool:
        return self._clock.isActive()

    @property
    def position(self) -> int:
        """The half-step being shown; asking past the end shows the last."""
        run, results = self._store.page.stepping, self._store.results
        timeline = results.available(lambda: results.timeline)
        if run is None or timeline is None:
            return 0
        return min(run.step, len(timeline.steps) - 1) if timeline.has(run.step) else run.step

    @property
    def has_ended(self) -> bool:
        step = self._store.results.available(lambda: self._store.results.step)
        return step is not None and step.is_last

    def start(self, start: Start | None) -> None:
        self._store.edit("Start EM", partial(self._started, start))

    def go(self, position: int, glide_ms: int = 0) -> None:
        self._store.apply("Step EM", edits.at_step(self._store.page, position), True, glide_ms)

    def advance(self) -> None:
        if self._ensure_run() and not self.has_ended:
            self.go(self.position + 1, GLIDE_MS * (self.position % 2))

    def toggle(self) -> None:
        if self.is_playing:
            self._clock.stop()
        elif self._ensure_run():
            if self.has_ended:
                self.go(0)
            self._clock.start(150)
        self._store.refresh()

    def _started(self, start: Start | None, page: Page) -> Page:
        """None starts from where the components are."""
        results = self._store.results
        if not page.settings.kind.finds_components:  # The labels settle the components.
            return replace(page, state=Stepping("labels" if start else results.model))
        low, high = results.components
        chosen = None if page.settings.mixture.family else results.displayed
        if start == "labels":
            return edits.start_run(page, start, len(results.data.classes), chosen)
        count = len(results.model.gaussians) if start is None or low != high else low
        return edits.start_run(page, start or results.model, count, chosen)

    def _ensure_run(self) -> bool:
        page = self._store.page
        if page.stepping is None:
            self.start(None if page.parameters else "random rows")
        return self._store.page.stepping is not None

    def _tick(self) -> None:
        """Slowly at first, while much changes, and then ever faster."""
        store, index = self._store, self.position
        if store.in_gesture:
            return
        if store.results.available(lambda: store.results.step) and not self.has_ended:
            pause = max(round(420 * 0.9**index), 25)
            moves = 1 if index < 20 or index % 2 else 2 * (1 + index // 100)
            self._clock.setInterval(pause)
            self.go(index + moves, round(0.9 * pause) if index % 2 and pause > 60 else 0)
        elif self.has_ended or store.page.stepping is None or store.is_idle:
            self._clock.stop()
            store.refresh()
