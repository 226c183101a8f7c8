"""The state that all views share: the page and its history, and what follows from it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from PySide6.QtCore import QEasingCurve, QObject, QTimer, QVariantAnimation, Signal

from engine.cache import Cache, Call
from engine.derivations import Mark
from engine.jobs import LONG
from engine.messages import InputError
from engine.progress import Cancelled
from engine.project.explanation import Explanation
from engine.project.film import Take
from engine.project.history import History
from engine.project.page import Page, PageKey, Project
from engine.project.presenting import controls_of, section_of
from engine.project.results import Results
from engine.project.scene import NO_ROWS, Scene
from engine.project.view import ViewName
from engine.scheduler import Pending, Scheduler
from engine.stats.arrays import Ints
from gui.layout import reason
from gui.pacer import Pacer
from gui.plot.state import Tool
from gui.theme import Theme
from gui.worker import Stopped, Task, Worker

Edit = Callable[[Page], Page]

REST_MS = 90  # In a gesture, views catch up and slow work starts after this long without a move.


class Store(QObject):
    """Holds the project, derives its open page's results, and tells the views."""

    changed = Signal()
    moved = Signal()  # In place of `changed`, from the second frame of a gesture until it rests.
    recorded = Signal()  # The history has moved.
    turned = Signal()  # Another page, or other work, is about to be shown.
    closed = Signal()  # Other work is showing, and nothing of the last need be kept.
    hinted = Signal(str)  # About what is under the pointer; empty for nothing.
    refused = Signal(str)  # An edit could not be made.
    failed = Signal(str)  # A task could not be done.
    figure_asked = Signal(object, bool)  # A `Subject`, and whether to copy rather than export it.

    def __init__(self, page: Page, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history, self.worker, self.theme = History(Project.of(page)), Worker(self), Theme()
        self.selection = NO_ROWS
        self.tool: Tool = "handles"
        self.brush = "A"  # The class that painted points get.
        self.view: ViewName = "Plane"  # The one on the canvas.
        self.tab = ""  # Of the reading pane.
        self.pointed: Mark | None = None  # What the term of the working under the pointer means.
        self.opened = 0  # Counts the turns, so that views know when to start afresh.
        self.as_shown: Edit = lambda page: page  # Adds the zoom, which only the canvas knows.
        self._left: WeakKeyDictionary[PageKey, Page] = WeakKeyDictionary()  # As each then looked.
        self._revealed: WeakSet[PageKey] = WeakSet()  # Neither saved nor undone.
        self._cache = Cache()
        self._wanted: dict[Call, None] = {}
        self._wanted_lately: set[Call] = set()  # Since every view last had a turn.
        self.is_moving = False  # Some views lag behind the gesture.
        self.pacer = Pacer(self)
        self.pacer.swept.connect(self._cancel_unwanted)
        self._gesture: tuple[str, Page] | None = None
        self._take: Take | None = None  # Of the gesture under way.
        self.last_drag: Take | None = None
        self._launch = QTimer(self, singleShot=True)
        self._launch.timeout.connect(self._start_wanted)
        # A rest counts from the end of the paint, or on a slow machine each move would seem one.
        self._painted = QTimer(self, singleShot=True)
        self._painted.timeout.connect(self._await_rest)
        self._arrived = QTimer(self, singleShot=True)
        self._arrived.timeout.connect(self.refresh)
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self._glide.valueChanged.connect(self._on_glide)
        self.results = Results(page)
        self.scene = Scene(self.results)
        self.refresh()

    @property
    def project(self) -> Project:
        return self.history.current

    @property
    def project_as_shown(self) -> Project:
        """With each page set to open as it last looked."""
        project = self.project
        pages = tuple(map(self._as_left, project.keys, project.pages))
        return replace(project, pages=pages).with_page(self.as_shown(project.page))

    def _as_left(self, key: PageKey, page: Page) -> Page:
        return page.looking_like(self._left[key]) if key in self._left else page

    @property
    def page(self) -> Page:
        return self._gesture[1] if self._gesture else self.history.current.page

    @property
    def in_gesture(self) -> bool:
        return self._gesture is not None

    @property
    def conceals(self) -> bool:
        """Whether the page's answers are hidden now."""
        return self.page.slide.hides_answers and self.project.key not in self._revealed

    def reveal(self) -> None:
        self._revealed.add(self.project.key)
        self.refresh()

    def conceal(self) -> None:
        self._revealed.discard(self.project.key)
        self.refresh()

    def shows(self, control: str) -> bool:
        """A presented page has only the controls that it names."""
        return not self.theme.is_large or control in controls_of(self.page)

    @property
    def shows_working(self) -> bool:
        shown = section_of(self.explanation, self.tab) if self.theme.is_large else self.tab
        return shown == "Working"

    @property
    def is_idle(self) -> bool:
        waiting = self._launch.isActive() or self._arrived.isActive() or self._is_gliding
        return not (waiting or self.worker.tasks)

    def refresh(self) -> None:
        """Derive everything anew, and stop any work that no view asks for any more."""
        if self.is_moving:
            self._launch.stop()
        self.is_moving, self._wanted_lately = False, set()
        self._derive()
        self.changed.emit()
        self.pacer.restart()
        self._cancel_unwanted()

    def _derive(self) -> None:
        earlier, self._wanted = self.results, {}
        glide = self._glide.currentValue() if self._is_gliding else 1.0
        scheduler = Scheduler(self._cache, self._want)
        self.results = Results(self.page, scheduler, earlier, glide, self.conceals)
        self._follow_selection(earlier)
        self.scene = Scene(self.results, self.scene, self.in_gesture)
        lone = int(self.selection[0]) if len(self.selection) == 1 else None
        self.explanation = Explanation(self.scene, lone, self.project)
        self.assessment = self.explanation.assessment
        self._cache.next_round()

    def _cancel_unwanted(self) -> None:
        wanted, self._wanted_lately = self._wanted_lately, set()
        for key in list(self.worker.tasks):
            if isinstance(key, Call) and key not in wanted:
                self.worker.cancel(key)

    def frozen(self, page: Page | None = None) -> Results:
        """The results as they stand, or those of `page`, for a figure or a thread to finish."""
        page = page or self.page
        conceals = self.conceals and page.slide.hides_answers
        return Results(page, Scheduler(self._cache.copy()), conceals=conceals)

    def known(self, page: Page) -> Results:
        """The results of `page` that are at hand. Asking for others starts no work."""
        return Results(page, Scheduler(self._cache, lambda _: None))

    def _follow_selection(self, earlier: Results) -> None:
        """The same rows stay selected as others come and go."""
        old, new = earlier.page.table, self.page.table
        if old is not None and new is not None and old is not new and len(self.selection):
            self.selection = new.rows_with(old.row_ids[self.selection])
        elif self.results.size != earlier.size:
            self.selection = NO_ROWS

    def open(self, project: Project, undoable_as: str | None = None) -> None:
        self._gesture = None
        if undoable_as:
            self.history.record(undoable_as, project)
        else:
            self.history, self._cache = History(project), Cache()
        self._start_afresh()
        self._settle()
        if not undoable_as:
            self.closed.emit()

    def turn_to(self, place: int) -> None:
        """Open another page. This is no step of undo, and leaves nothing to save."""
        if place != self.project.current and 0 <= place < len(self.project.pages):
            self.commit()
            self._travel(partial(self.history.turn, replace(self.project, current=place)))

    def rearrange(self, name: str, project: Project) -> None:
        """An edit of the list of pages."""
        self._gesture = None
        self._travel(partial(self.history.record, name, project))

    def _travel(self, move: Callable[[], None]) -> None:
        """Move in the history. A page that is left keeps its look, and its results stay at hand."""
        before = self.project
        move()
        if (project := self.project).key is not before.key:
            self._left[before.key] = self.as_shown(before.page)
            self._cache.hold(before.key)
            if project.key in self._left:
                self.history.turn(project.with_page(self._as_left(project.key, project.page)))
            self._start_afresh()
        self._settle()

    def _start_afresh(self) -> None:
        project, page = self.project, self.page
        self._cache.release_all_but(project.keys)
        self._take = self.last_drag = None
        self.selection, self.results = NO_ROWS, Results(page)
        self.scene = Scene(self.results)  # Or it would wait on the last page's axes.
        self.tool = "add" if page.table is not None and not len(page.table) else "handles"
        self.view, self.opened = page.view.shown, self.opened + 1
        self.tab = page.view.tab or ""  # The reading pane may be out of sight.
        self.turned.emit()

    def apply(self, name: str, page: Page, merge: bool = False, glide_ms: int = 0) -> None:
        self._gesture = None
        self.history.record(name, self.history.current.with_page(page), merge)
        self._settle(glide_ms)

    def edit(self, name: str, change: Edit, merge: bool = False) -> None:
        """`apply`, with the reason shown if the change cannot be made."""
        try:
            page = change(self.page)
        except (InputError, Pending) as problem:
            self.refuse(problem)
        else:
            self.apply(name, page, merge)

    def refuse(self, problem: Exception) -> None:
        self.refresh()  # Controls that the user moved go back.
        self.refused.emit(reason(problem))

    def preview(self, name: str, page: Page) -> None:
        """Show a gesture in progress. It ends with `commit` or `abandon`."""
        self._take = (self._gesture and self._take) or Take(name, self.page)
        self._take.add(page)
        has_begun, self._gesture = self.in_gesture, (name, page)
        self.worker.give_way()
        self._glide.stop()
        if not has_begun:
            self.refresh()
            return
        self.is_moving = True
        self._derive()
        self.moved.emit()
        self.pacer.advance()
        self._await_rest()
        self._painted.start(0)

    def _await_rest(self) -> None:
        if self.is_moving:
            self._launch.start(REST_MS)

    def commit(self) -> None:
        if self._gesture:
            self.last_drag = self._take
            self.apply(*self._gesture)

    def abandon(self) -> None:
        self._gesture = None
        self.refresh()

    def undo(self) -> None:
        if not self._gesture:
            self._travel(self.history.undo)

    def redo(self) -> None:
        if not self._gesture:
            self._travel(self.history.redo)

    def show_view(self, name: ViewName) -> None:
        self.view = name
        self.refresh()

    def select(self, rows: Ints) -> None:
        self.selection = rows
        self.refresh()

    def run(
        self,
        title: str,
        work: Callable[[], Any],
        then: Callable[[Any], object],
        key: str = "",
        writes: bool = False,
    ) -> None:
        """Do `work` in the background. A later task with the same `key` replaces it."""

        def finish(outcome: Any) -> None:
            if isinstance(outcome, Cancelled):
                self.refused.emit("Cancelled before the file was written.")
            elif isinstance(outcome, InputError):
                self.failed.emit(str(outcome))
            elif isinstance(outcome, BaseException):
                raise outcome
            else:
                then(outcome)

        self.worker.start(Task(key or object(), title, work, finish, writes))

    def cancel(self) -> None:
        """Stop the work that the user can see. Untitled work, such as a recovery copy, goes on."""
        shown = [key for key, task in self.worker.tasks.items() if task.title]
        for key in [*shown, *self._wanted]:
            self.worker.cancel(key)
            if isinstance(key, Call):
                self._cache.put(key, Stopped("Cancelled. Press Fit to start again."))
        self.refresh()

    def retry_cancelled(self) -> None:
        """Let cancelled work start again when it is next asked for."""
        self._cache.forget(lambda answer: isinstance(answer, Stopped))

    @property
    def _is_gliding(self) -> bool:
        return self._glide.state() == QVariantAnimation.State.Running

    def _on_glide(self) -> None:
        if self._is_gliding:
            self.refresh()

    def _settle(self, glide_ms: int = 0) -> None:
        self._glide.stop()
        if glide_ms:
            self._glide.setDuration(glide_ms)
            self._glide.start()
        self.refresh()
        self.recorded.emit()

    def _want(self, call: Call) -> None:
        self._wanted[call] = None
        self._wanted_lately.add(call)
        self._launch.start(REST_MS if self._gesture else 0)

    def _start_wanted(self) -> None:
        if self.is_moving:
            self.refresh()
            self._launch.stop()
        for call in self._wanted:
            if call not in self.worker.tasks:
                self.worker.start(
                    Task(call, call.title, call, partial(self._store, call)), call.size == LONG
                )

    def _store(self, call: Call, answer: Any) -> None:
        broken = isinstance(answer, BaseException) and not isinstance(answer, InputError)
        self._cache.put(call, Stopped("This could not be computed.") if broken else answer)
        self._wanted.pop(call, None)
        if not self._arrived.isActive():
            self._arrived.start(
                40 if len(self.worker.tasks) > 3 else 0
            )  # Many answers, few redraws.
        if broken:
            raise answer
