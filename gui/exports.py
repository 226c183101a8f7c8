"""What goes out: parameters, scored rows, figures and reports."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QCheckBox, QMessageBox, QWidget

from engine.files.atomic import replacing
from engine.files.exports import outputs
from engine.files.exports.formats import EXPORTS
from engine.files.exports.report import REPORTS
from engine.messages import InputError
from engine.project.figures import with_style
from engine.project.film import Shot, em_shots
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.view import FigureStyle
from engine.scheduler import Pending, Scheduler
from gui.binding import subject_in
from gui.dialogs.figure import FigureDialog
from gui.filming import FILMS, Filming
from gui.layout import message_box, open_dialog
from gui.panels.canvas import Canvas
from gui.plot.figure import FORMATS, as_png
from gui.plot.state import PlotState
from gui.plot.subject import Subject
from gui.report.handout import handout_plan
from gui.report.writing import Plan, Writing, report_plan
from gui.session import Session
from gui.store import Store
from gui.worker import Stopped

REPORT = "report "  # How the key of a report's task begins.


class Exports:
    """Each raises `InputError` or `Pending` if there is no model to export yet."""

    def __init__(self, window: QWidget, store: Store, session: Session, canvas: Canvas) -> None:
        self._window, self._store, self._session, self._canvas = window, store, session, canvas
        store.figure_asked.connect(self._make_figure)

    def parameters(self, suffix: str, fitted: bool = False) -> None:
        """Those in the panel. For drawn data that is the truth, unless `fitted`."""
        results = self._store.results
        truth = results.page.is_drawn and not fitted
        if not truth:
            results.require_model()
        wanted_first = sorted(EXPORTS, key=lambda export: export.suffix != suffix)
        kinds = {export.suffix: f"As {export.title}" for export in wanted_first}
        title, ending = ("the true parameters", "-truth") if truth else ("the parameters", "-model")
        if path := self._session.choose_target(f"Export {title}", ending, kinds):
            self._write(path, partial(outputs.export_parameters, path, self._store.frozen(), truth))

    def scored_rows(self) -> None:
        self._store.results.require_model()
        if path := self._session.choose_target(
            "Export the scored rows", "-scored", {".xlsx": "Excel workbook", ".csv": "CSV"}
        ):
            self._write(path, partial(outputs.export_scored, path, self._store.frozen()))

    def _write(self, path: Path, work: Callable[[], None]) -> None:
        done = partial(self._store.hinted.emit, f"Wrote {path.name}.")
        self._store.run(f"Writing {path.name}", work, lambda _: done(), writes=True)

    def report(self) -> None:
        """Of the page as it is now. A fit that is still on its way is waited for."""
        store = self._store
        with suppress(Pending):
            store.results.require_model()
        if path := self._session.choose_target("Export the report", "-report", REPORTS):
            self._publish(path, partial(report_plan, path, store.project_as_shown))

    def handout(self) -> None:
        """Of every page. It asks about answers only if a page hides them."""
        if not any(page.slide.hides_answers for page in self._store.project.pages):
            self._save_handout(with_answers=False)
            return
        kinds = QMessageBox.StandardButton
        text = "Pages that hide their answers hide them in the handout too."
        box = message_box(self._window, "Export the handout", text, QMessageBox.Icon.NoIcon)
        box.setStandardButtons(kinds.Ok | kinds.Cancel)
        box.setCheckBox(tick := QCheckBox("With answers", box))

        def answer() -> None:
            if box.result() == kinds.Ok:
                self._save_handout(tick.isChecked())

        open_dialog(box, answer)

    def _save_handout(self, with_answers: bool) -> None:
        session, ending = self._session, "-answers" if with_answers else "-handout"
        if path := session.choose_target("Export the handout", ending, {".pdf": "PDF document"}):
            name = session.path.stem if session.path else session.name
            project = self._store.project_as_shown
            self._publish(path, partial(handout_plan, path, name, project, with_answers))

    def _publish(self, path: Path, plan: Callable[[Scheduler], Plan]) -> None:
        store, scheduler = self._store, self._store.frozen().scheduler
        scheduler.cache.forget(lambda answer: isinstance(answer, Stopped))
        Writing(
            scheduler,
            lambda work, then, writes: store.run(
                f"Writing {path.name}", work, then, f"{REPORT}{path}", writes
            ),
            partial(store.hinted.emit, f"Wrote {path.name}."),
        ).start(plan)

    @property
    def is_making_a_report(self) -> bool:
        """Whether quitting would drop one. It waits only for the writing of the file itself."""
        return any(
            isinstance(key, str) and key.startswith(REPORT) and not task.writes
            for key, task in self._store.worker.tasks.items()
        )

    def figure(self) -> None:
        self._make_figure(subject_in(self._canvas), copy=False)

    def copy_figure(self) -> None:
        self._make_figure(subject_in(self._canvas), copy=True)

    def em_film(self) -> None:
        self._film("the run of EM", "-em", em_shots)

    def drag_film(self) -> None:
        if take := self._store.last_drag:
            self._film(
                "the last drag", "-drag", lambda now, is_strip: take.shots(now.page, is_strip)
            )

    def _film(
        self, what: str, ending: str, shots_of: Callable[[Results, bool], list[Shot]]
    ) -> None:
        (subject := subject_in(self._canvas)).require_finished()
        if path := self._session.choose_target(f"Export {what}", ending, FILMS):
            Filming(self._store, subject, path).start(shots_of)

    def _make_figure(self, subject: Subject, copy: bool) -> None:
        """A copy is made at once, in the style that the plot was last given."""
        store = self._store
        try:
            if not store.conceals:  # A figure for homework has no model.
                store.results.require_model()
            subject.require_finished()
        except (InputError, Pending) as problem:
            store.refuse(problem)
            return
        state, style = self._frozen(subject.shown[0].state), subject.style(store.page)
        if not copy:
            dialog = FigureDialog(self._window, subject, state, style)
            accepted, chosen, copy = dialog.exec(), dialog.chosen, dialog.wants_copy
            dialog.deleteLater()
            if not accepted:
                return
            if chosen != style:
                store.apply("Style the figure", with_style(store.page, style := chosen))
        try:
            (self._copy_figure if copy else self._save_figure)(subject, state, style)
        except InputError as error:
            store.failed.emit(str(error))

    def _frozen(self, seen: PlotState) -> PlotState:
        """Without the zoom that the page opened with, as the plots pass on the present one."""
        page = replace(seen.page, view=replace(seen.page.view, box=None))
        return replace(seen, scene=Scene(self._store.frozen(page)), shared_explanation=None)

    def _copy_figure(self, subject: Subject, state: PlotState, style: FigureStyle) -> None:
        with subject.figure(state, style) as figure:
            QApplication.clipboard().setImage(figure.image())
        self._store.hinted.emit("Copied the figure.")

    def _save_figure(self, subject: Subject, state: PlotState, style: FigureStyle) -> None:
        if path := self._session.choose_target("Export the figure", "-figure", FORMATS):
            with subject.figure(state, style) as figure:
                is_png = path.suffix.lower() == ".png"
                drawn = figure.image() if is_png else figure.content(path.suffix)

            def write() -> None:
                content = drawn if isinstance(drawn, bytes) else as_png(drawn)
                with replacing(path) as file:
                    file.write(content)

            self._write(path, write)
