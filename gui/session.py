"""Which file the work belongs to, how it is saved, and never losing it unasked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.files.atomic import Stamp, refuse_to_overwrite, stamp_of
from engine.files.reading.origins import Pasted, TableOrigin
from engine.files.stored.examples import examples
from engine.files.stored.project_file import SUFFIX, write_project
from engine.messages import InputError, counted, quoted
from engine.project import paging
from engine.project.page import Page, PageKey, Project
from gui.dialogs import files
from gui.dialogs.losing import ask_before_losing
from gui.layout import message_box, open_dialog
from gui.store import Store


@dataclass
class ProjectFile:
    """A project's file, and its stamp when this window last read or wrote it."""

    path: Path
    stamp: Stamp | None = None

    def write(self, project: Project, regardless: bool) -> bool:
        """False, with nothing written, if something else has changed the file since."""
        if not regardless and stamp_of(self.path) not in (None, self.stamp):
            return False
        write_project(self.path, project)
        self.stamp = stamp_of(self.path)
        return True


def _authored(project: Project) -> set[object]:
    """What takes more than play to change."""
    return {(page.table, page.title, page.caption, page.slide) for page in project.pages}


class Session(QObject):
    """Where the open work came from and where it is saved."""

    moved = Signal()  # The file, or whether the work is saved, has changed.

    def __init__(self, window: QWidget, store: Store, snapshot: Callable[[], Project]) -> None:
        super().__init__(window)
        self._window, self._store, self.snapshot = window, store, snapshot
        self._file: ProjectFile | None = None
        self.inputs: set[Path] = set()  # The tables and models that the work was read from.
        self._is_example = True
        self._saved: Project | None = store.history.current
        self._origins: WeakKeyDictionary[PageKey, TableOrigin | None] = WeakKeyDictionary()
        store.recorded.connect(self.moved)

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def is_modified(self) -> bool:
        return self._saved is None or self._store.project.work != self._saved.work

    @property
    def origin(self) -> TableOrigin | None:
        """Of the open page's table."""
        return self._origins.get(self._store.project.key)

    @property
    def has_pages(self) -> bool:
        """Whether there are any besides the open one."""
        return len(self._store.project.pages) > 1

    @property
    def has_own_pages(self) -> bool:
        """A built-in lesson is not the user's own until its list of pages is edited."""
        return self.has_pages and not self.example

    @property
    def example(self) -> str | None:
        """The one that was opened. Undo can bring an earlier one back, so the project tells."""
        return self._store.history.current.example if self._is_example else None

    @property
    def name(self) -> str:
        table = self._store.page.table
        if self.path:
            return self.path.name
        if example := examples().get(self.example or ""):
            return example.lesson if self.has_pages else example.title
        return "Untitled" if table is None or self.has_pages else table.name

    def choose_target(self, title: str, ending: str, kinds: dict[str, str]) -> Path | None:
        """`kinds` names each suffix that may be chosen; the first is the usual one."""
        stem = "".join(c for c in Path(self.name).stem if c.isalnum() or c in " -_") or "covary"
        own = [self.path] if self.path and SUFFIX not in kinds else []  # Only a save replaces it.
        try:
            if path := files.choose_to_write(self._window, title, stem + ending, kinds):
                refuse_to_overwrite(path, [*self.inputs, *own])
        except InputError as error:
            self._store.failed.emit(str(error))
            return None
        return path

    def open_example(self, key: str, as_page: bool = False) -> None:
        """After mere play with another example, this is a step to undo, and nothing is asked."""
        example = examples()[key]
        if as_page or self.has_own_pages:
            self.bring(example.alone(), as_page, is_example=True, instead=example.load)
            return
        project = example.load()
        if (
            self.example
            and self._saved
            and _authored(self._store.project) == _authored(self._saved)
        ):
            self._saved = project
            self._store.open(project, undoable_as="Open an example")
        else:
            self.bring(project, is_example=True)

    def duplicate(self) -> None:
        store = self._store
        copy = paging.copy_of(store.as_shown(store.page))
        self.rearrange("Duplicate a page", paging.added(store.project, [copy]), self.origin)

    def add_pages(self, pages: Sequence[Page], origin: TableOrigin | None = None) -> None:
        name = "Add pages" if len(pages) > 1 else "Add a page"
        self.rearrange(name, paging.added(self._store.project, pages), origin)

    def rearrange(self, name: str, project: Project, origin: TableOrigin | None) -> None:
        """Edit the list of pages. `origin` is that of the page which is then open."""
        self._origins[project.key] = origin
        if isinstance(origin, Path):
            self.inputs.add(origin)
        self._store.rearrange(name, project)

    def bring(
        self,
        project: Project,
        as_page: bool = False,
        is_example: bool = False,
        origin: TableOrigin | None = None,
        inputs: Iterable[Path] = (),
        instead: Callable[[], Project] | None = None,  # To open, if it is not added as a page.
    ) -> None:
        """On a new page, or in place of a lone one. If there are several, the user chooses."""

        def add() -> None:
            self.inputs.update(inputs)
            self.add_pages(project.pages, origin)

        def start_anew() -> None:
            self.replace(instead() if instead else project, None, is_example, origin, inputs)

        if as_page:
            add()
        elif self.has_own_pages:
            pages, name = counted(len(self._store.project.pages), "page"), project.page.name
            text = f"This project has {pages}. Add {quoted(name)} to them, or close them?"
            keep, lose = ("Add as a page", add), ("Start a new project", start_anew)
            ask_before_losing(self._window, "Add a page?", text, keep, lose)
        else:
            start_anew()

    def replace(
        self,
        project: Project,
        file: ProjectFile | None = None,
        is_example: bool = False,
        origin: TableOrigin | None = None,
        inputs: Iterable[Path] = (),
    ) -> None:
        def proceed() -> None:
            self._file, self._origins[project.key], self._is_example = file, origin, is_example
            self.inputs = {origin} if isinstance(origin, Path) else set(inputs)
            self._saved = None if isinstance(origin, Pasted) else project  # No file holds it.
            self._store.open(project)

        only_rereads = origin is not None and origin is self.origin and not self._store.history.past
        proceed() if only_rereads else self.after_asking(proceed)

    def recover(self, project: Project) -> None:
        self._file, self._saved, self._is_example = None, None, False
        self.inputs = set()
        self._store.open(project)

    def after_asking(self, proceed: Callable[[], object]) -> None:
        """Go on once unsaved work has been saved or given up."""
        if not self.is_modified:
            proceed()
            return
        kinds = QMessageBox.StandardButton
        text = f"Save the changes to “{self.name}” as a project?"
        box = message_box(self._window, "Unsaved work", text, QMessageBox.Icon.Question)
        box.setStandardButtons(kinds.Save | kinds.Discard | kinds.Cancel)
        box.setDefaultButton(kinds.Save)

        def answer() -> None:
            if box.result() == kinds.Save:
                self.save(proceed)
            elif box.result() == kinds.Discard:
                proceed()

        open_dialog(box, answer)

    def save(self, then: Callable[[], object] | None = None, elsewhere: bool = False) -> None:
        if self._file and not elsewhere:
            self._write(self._file, then)
        elif path := self.choose_target("Save the project", "", {SUFFIX: "Covary project"}):
            self._write(ProjectFile(path), then, regardless=True)  # The file dialog has asked.

    def _write(
        self, file: ProjectFile, then: Callable[[], object] | None, regardless: bool = False
    ) -> None:
        saving, history, name = self._store.history.current, self._store.history, file.path.name

        def finish(written: bool) -> None:
            is_open = self._store.history is history
            if not written:
                if is_open:
                    self._ask_to_replace(file, then)
                else:
                    self._store.failed.emit(f"{quoted(name)} has changed, and was not saved over.")
                return
            files.remember(file.path)
            if is_open:
                self._file, self._is_example, self._saved = file, False, saving
                self.moved.emit()
            self._store.hinted.emit(f"Saved {name}.")
            if then:
                self.after_asking(then)

        work = partial(file.write, self.snapshot(), regardless)
        self._store.run(f"Saving {name}", work, finish, writes=True)

    def _ask_to_replace(self, file: ProjectFile, then: Callable[[], object] | None) -> None:
        text = (
            f"{quoted(file.path.name)} has changed on disk since this window opened or saved "
            "it. Replacing it loses those changes."
        )
        keep = "Save as…", partial(self.save, then, elsewhere=True)
        lose = "Replace", partial(self._write, file, then, regardless=True)
        ask_before_losing(
            self._window, "Changed on disk", text, keep, lose, QMessageBox.Icon.Warning
        )
