"""The one place where work leaves the window's thread."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from engine import progress
from engine.messages import OUT_OF_MEMORY, InputError

FRAME_SECONDS = 0.008


class Stopped(InputError):
    """Stands in the cache for work that was cancelled or that failed, until Fit is pressed."""


@dataclass(eq=False)
class Task:
    """A piece of background work, and what is done with its answer."""

    key: Hashable
    title: str
    work: Callable[[], Any]
    then: Callable[[Any], None]  # Takes the answer, or the exception, on the window's thread.
    writes: bool = False  # A file that the user asked for: quitting waits, and `then` always hears.
    fraction: float | None = None
    cancelled: bool = False


class Worker(QObject):
    """A new task replaces any with the same key, whose answer is then dropped."""

    changed = Signal()
    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tasks: dict[Hashable, Task] = {}
        self.done = 0  # Since the worker was last idle.
        self._lanes = {is_long: ThreadPoolExecutor(2, "worker") for is_long in (False, True)}
        self._writer = ThreadPoolExecutor(1, "writer")  # So that the last file asked for stays.
        self._stopped = False
        self._resume_at = 0.0
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(self, task: Task, is_long: bool = False) -> None:
        if self._stopped:
            return
        self.cancel(task.key)
        if not self.tasks:
            self.done = 0
        self.tasks[task.key] = task
        (self._writer if task.writes else self._lanes[is_long]).submit(self._run, task)
        self.changed.emit()

    def cancel(self, key: Hashable) -> None:
        if task := self.tasks.get(key):
            task.cancelled = True
            if not task.writes:  # It may be too late for a write; only its outcome can tell.
                del self.tasks[key]
                self.changed.emit()

    def give_way(self) -> None:
        """Pause for about a frame, which is then drawn without waiting for a core or the GIL."""
        self._resume_at = time.monotonic() + FRAME_SECONDS

    def stop(self) -> None:
        """Cancel all but writes, and wait: a thread that outlives Qt would abort the process."""
        self._stopped = True
        for key in [key for key, task in self.tasks.items() if not task.writes]:
            self.cancel(key)
        for lane in (*self._lanes.values(), self._writer):
            lane.shutdown()

    def _run(self, task: Task) -> None:
        try:
            with progress.watched_by(partial(self._watch, task)):
                progress.report()
                outcome = task.work()
        except progress.Cancelled:
            outcome = progress.Cancelled()  # A traceback would keep the work's arrays alive.
        except MemoryError:
            outcome = Stopped(OUT_OF_MEMORY)
        except BaseException as error:  # A panic in a native library is no Exception.
            outcome = error
        self._ended.emit(task, outcome)

    def _watch(self, task: Task, fraction: float | None) -> None:
        if task.cancelled:
            raise progress.Cancelled
        if fraction is not None:
            task.fraction = fraction
        if (pause := self._resume_at - time.monotonic()) > 0:
            time.sleep(pause)

    def _deliver(self, task: Task, outcome: Any) -> None:
        if self.tasks.get(task.key) is task:
            del self.tasks[task.key]
            self.done += 1
            self.changed.emit()
            task.then(outcome)
