"""A film of the canvas, made while the window stays alive and can cancel it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from engine import progress
from engine.cache import Call
from engine.files.atomic import replacing
from engine.project.film import Shot
from engine.project.results import Results
from engine.project.scene import Scene
from engine.scheduler import Scheduler
from engine.stats.arrays import Floats
from gui.plot.gif import gif
from gui.plot.reel import Reel, filmstrip
from gui.plot.state import PlotState
from gui.plot.subject import Subject
from gui.store import Store
from gui.worker import Stopped

Answer = TypeVar("Answer")

FILMS = {".gif": "Animated GIF", ".png": "Filmstrip as PNG", ".pdf": "Filmstrip as PDF"}
FRAME_SIZE, PANEL_SIZE = (18.0, 13.5), (10.0, 8.5)  # Centimetres.
GIF_DPI = 127


class Filming(QObject):
    """The worker computes each frame, and waits while the window's thread draws it."""

    _asked = Signal(object, object)

    def __init__(self, store: Store, subject: Subject, path: Path) -> None:
        super().__init__(store)
        self._store, self._subject, self._path = store, subject, path
        self._is_strip = path.suffix.lower() != ".gif"
        self._results, self._scene = store.frozen(), store.scene
        self._cache = self._results.scheduler.cache
        self._cache.forget(lambda answer: isinstance(answer, Stopped))
        self._style = replace(
            subject.style(store.page),
            title=" ",
            size=PANEL_SIZE if self._is_strip else FRAME_SIZE,
            unit="cm",
            dpi=GIF_DPI,
        )
        self._reel: Reel | None = None
        self._asked.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    def start(self, shots_of: Callable[[Results, bool], list[Shot]]) -> None:
        work = partial(self._draw_all, shots_of)
        self._store.run(f"Drawing {self._path.name}", work, self._write)

    def _draw_all(self, shots_of: Callable[[Results, bool], list[Shot]]) -> Callable[[], bytes]:
        shots, frames = shots_of(self._results, self._is_strip), []
        try:
            ends = shots[0], shots[len(shots) // 2], shots[-1]
            ranges = [
                self._shown(shot, partial(self._measure, opened))
                for opened, shot in enumerate(ends, 1)
            ]
            self._shown(shots[-1], lambda reel, state, _: reel.hold(state, ranges))
            for index, shot in enumerate(shots):
                progress.report(index / len(shots))
                with progress.part(index, len(shots)):
                    frames.append(self._shown(shot, self._draw))
                self._cache.next_round()
        finally:
            self._asked.emit(self._close, Future())
        if self._is_strip:
            return partial(filmstrip, frames, PANEL_SIZE, self._path.suffix.lower())
        return partial(gif, frames, [shot.milliseconds for shot in shots])

    def _measure(self, opened: int, reel: Reel, state: PlotState, title: str) -> Floats:
        """The ranges that a frame would choose alone, unless the user has zoomed."""
        reel.show(replace(state, opened=opened), title)
        reel.copy_zoom(self._subject.plots)
        return reel.ranges()

    def _draw(self, reel: Reel, state: PlotState, title: str) -> Any:
        reel.show(replace(state, in_gesture=True), title)
        return reel.picture() if self._is_strip else reel.image()

    def _shown(self, shot: Shot, look: Callable[[Reel, PlotState, str], Answer]) -> Answer:
        """Look at a frame, and again until the slow work that it asks for has all been done."""
        page = replace(shot.page, view=replace(shot.page.view, box=None))
        wanted: list[Call] = []

        def attempt() -> Answer:
            scheduler, conceals = Scheduler(self._cache, wanted.append), self._results.conceals
            results = Results(page, scheduler, glide=shot.glide, conceals=conceals)
            state = PlotState(Scene(results, self._scene, in_gesture=True))
            self._reel = self._reel or Reel(
                self._subject.side_by_side, state, self._style, self._subject.plots
            )
            return look(self._reel, state, shot.title)

        while True:
            answer = self._on_window_thread(attempt)
            if not wanted:
                return answer
            for call in dict.fromkeys(wanted):
                self._cache.put(call, call(), was_slow=False)
            wanted.clear()

    def _on_window_thread(self, work: Callable[[], Answer]) -> Answer:
        future: Future[Answer] = Future()
        self._asked.emit(work, future)
        while not wait([future], timeout=0.05).done:
            progress.report()  # A window that is closing will never answer.
        return future.result()

    def _answer(self, work: Callable[[], object], future: Future[object]) -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    def _close(self) -> None:
        if self._reel:
            self._reel.close()
        self.deleteLater()

    def _write(self, encode: Callable[[], bytes]) -> None:
        path, store = self._path, self._store

        def write() -> None:
            content = encode()
            with replacing(path) as file:
                file.write(content)

        done = partial(store.hinted.emit, f"Wrote {path.name}.")
        store.run(f"Writing {path.name}", write, lambda _: done(), writes=True)
