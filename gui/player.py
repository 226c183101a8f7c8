"""Starting, stepping and playing EM, from wherever the controls are."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from engine.models.timeline import Start
from engine.project import edits
from engine.project.page import Page
from gui.store import Store

GLIDE_MS = 280


class Player(QObject):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store
        self._clock = QTimer(self)
        self._clock.timeout.connect(self._tick)

    @property
    def is_playing(self) -> bool:
        return self._clock.isActive()

    @property
    def position(self) -> int:
        """The half-step being shown; asking past the end shows the last."""
        run, results = self._store.page.run, self._store.results
        timeline = results.attempt(lambda: results.timeline)
        if run is None or timeline is None:
            return 0
        return min(run.step, len(timeline.steps) - 1) if timeline.has(run.step) else run.step

    @property
    def has_ended(self) -> bool:
        step = self._store.results.attempt(lambda: self._store.results.step)
        return step is not None and step.is_last

    def start(self, start: Start) -> None:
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

    def _started(self, start: Start, page: Page) -> Page:
        results = self._store.results
        low, high = results.components
        if start == "labels":
            return edits.start_run(page, start, len(results.data.classes), None)
        current = results.model if start == "parameters" or low != high else None
        return edits.start_run(page, start, len(current.names) if current else low, current)

    def _ensure_run(self) -> bool:
        page = self._store.page
        if page.run is None:
            self.start("parameters" if page.parameters else "random rows")
        return self._store.page.run is not None

    def _tick(self) -> None:
        """Slowly at first, while much changes, and then ever faster."""
        store, index = self._store, self.position
        if store.in_gesture:
            return
        if store.results.attempt(lambda: store.results.step) and not self.has_ended:
            pause = max(round(420 * 0.9**index), 25)
            moves = 1 if index < 20 or index % 2 else 2 * (1 + index // 100)
            self._clock.setInterval(pause)
            self.go(index + moves, round(0.9 * pause) if index % 2 and pause > 60 else 0)
        elif self.has_ended or store.page.run is None or store.is_idle:
            self._clock.stop()
            store.refresh()
