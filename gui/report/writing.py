"""A report written from the window, which stays alive and can cancel it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from engine import progress
from engine.cache import Call
from engine.files.exports.document import Illustration
from engine.files.exports.report import Outline, outline_of
from engine.project.page import Project
from engine.project.results import Results
from engine.scheduler import Scheduler
from gui.report.figures import illustration
from gui.report.publishing import write_report


@dataclass
class ReportWriting:
    """Plots can only be drawn on the window's thread, so it draws one between turns of work."""

    path: Path
    # Does work in the background, and then hands its answer on. The flag is for the last turn.
    run: Callable[[Callable[[], Any], Callable[[Any], object], bool], None]
    done: Callable[[], object]
    _drawn: list[Illustration | None] = field(default_factory=list)

    def start(self, project: Project, scheduler: Scheduler) -> None:
        def outlined() -> Outline:
            with progress.part(0, 2):
                return outline_of(project, scheduler)

        self.run(outlined, self._draw_next, False)

    def _draw_next(self, outline: Outline) -> None:
        drawings, scheduler = outline.drawings, outline.results.scheduler
        share = (
            1 + len(self._drawn) / (len(drawings) + 1)
        ) / 2  # The sections were the first half.
        if len(self._drawn) == len(drawings):
            self.run(partial(self._write, outline, share), lambda _: self.done(), True)
            return
        wanted: list[Call] = []
        results = Results(outline.results.page, Scheduler(scheduler.cache, wanted.append))
        figure = illustration(drawings[len(self._drawn)], results)
        if not wanted:  # Otherwise it is drawn again once it has all that it asked for.
            self._drawn.append(figure)

        def prepare() -> Outline:
            progress.report(share)
            for call in dict.fromkeys(wanted):
                scheduler.cache.put(call, call(), was_slow=False)
            return outline

        self.run(prepare, self._draw_next, False)

    def _write(self, outline: Outline, share: float) -> None:
        progress.report(share)
        write_report(self.path, outline.document(self._drawn))
