"""A report or a handout written from the window, which stays alive and can cancel it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from engine import progress
from engine.cache import Call
from engine.files.exports.document import Illustration
from engine.files.exports.report import Drawing, outline_of
from engine.project.page import Project
from engine.project.results import Results
from engine.scheduler import Scheduler
from gui.report.figures import illustration
from gui.report.publishing import write_report


@dataclass(frozen=True)
class Plan:
    """What is still to be drawn, and how to write the file from all that it gives."""

    drawings: Sequence[Callable[[Scheduler], Any]]
    write: Callable[[list[Any]], None]


def report_plan(path: Path, project: Project, scheduler: Scheduler) -> Plan:
    outline = outline_of(project, scheduler)

    def draw(drawing: Drawing, asking: Scheduler) -> Callable[[], Illustration | None]:
        return illustration(drawing, Results(outline.results.page, asking))

    drawings = [partial(draw, drawing) for drawing in outline.drawings]
    return Plan(drawings, lambda drawn: write_report(path, outline.document([f() for f in drawn])))


@dataclass
class Writing:
    """Plots can only be drawn on the window's thread, so it draws one between turns of work."""

    scheduler: Scheduler
    # Does work in the background, and then hands its answer on. The flag is for the last turn.
    run: Callable[[Callable[[], Any], Callable[[Any], object], bool], None]
    done: Callable[[], object]
    _drawn: list[Any] = field(default_factory=list)

    def start(self, make: Callable[[Scheduler], Plan]) -> None:
        def planned() -> Plan:
            with progress.part(0, 2):
                return make(self.scheduler)

        self.run(planned, self._draw_next, False)

    def _draw_next(self, plan: Plan) -> None:
        cache, done = self.scheduler.cache, len(self._drawn)
        share = (1 + done / (len(plan.drawings) + 1)) / 2  # The sections were the first half.
        if done == len(plan.drawings):
            self.run(partial(self._write, plan, share), lambda _: self.done(), True)
            return
        wanted: list[Call] = []
        figure = plan.drawings[done](Scheduler(cache, wanted.append))
        if not wanted:  # Otherwise it is drawn again once it has all that it asked for.
            self._drawn.append(figure)

        def prepare() -> Plan:
            progress.report(share)
            for call in dict.fromkeys(wanted):
                cache.put(call, call(), was_slow=False)
            return plan

        self.run(prepare, self._draw_next, False)

    def _write(self, plan: Plan, share: float) -> None:
        progress.report(share)
        plan.write(self._drawn)
