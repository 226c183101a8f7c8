"""Opening and saving: which file the work belongs to, and never losing it unasked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from engine.analysis.scoring import read_for
from engine.data.pairing import Pairing, paired
from engine.data.table import Table
from engine.files import opening
from engine.files.atomic import Stamp, refuse_to_overwrite, stamp_of
from engine.files.reading.layout import Ambiguous, Layout
from engine.files.reading.origins import Pasted, TableOrigin
from engine.files.reading.readers import READERS
from engine.files.reading.tables import read_table
from engine.files.stored.examples import FIRST, examples
from engine.files.stored.project_file import SUFFIX, read_project, write_project
from engine.messages import InputError, counted, quoted
from engine.models.settings import Settings
from engine.project import edits, paging
from engine.project.page import Page, PageKey, Project
from gui.dialogs.pairing import MOST_ASKED, PairingDialog
from gui.dialogs.preview import Preview
from gui.layout import message_box, open_dialog
from gui.store import Store

PATTERNS = {one.name: " ".join(f"*{s}" for s in one.suffixes) for one in READERS if one.suffixes}
TABLES = " ".join(PATTERNS.values())
FORMATS = "".join(f"{name} ({patterns});;" for name, patterns in PATTERNS.items())
TABLE_FILTER = f"Tables ({TABLES});;{FORMATS}All files (*)"
OPEN_FILTER = f"Tables, models and projects ({TABLES} *.json *{SUFFIX});;{FORMATS}All files (*)"
MOST_RECENT = 10

UseTable = Callable[[Table, Settings | None], Callable[[], object]]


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


class Session(QObject):
    """Where the open work came from and where it is saved."""

    moved = Signal()  # The file, or whether the work is saved, has changed.

    def __init__(self, window: QWidget, store: Store, snapshot: Callable[[], Project]) -> None:
        super().__init__(window)
        self._window, self._store, self.snapshot = window, store, snapshot
        self._file: ProjectFile | None = None
        self._inputs: set[Path] = set()  # The tables and models that the work was read from.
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
    def example(self) -> str | None:
        """The one that is open. Undo can bring an earlier one back, so the project tells."""
        return self._store.history.current.example if self._is_example else None

    @property
    def name(self) -> str:
        table = self._store.page.table
        if self.path or self.example:
            return self.path.name if self.path else examples()[self.example or FIRST].title
        return "Untitled" if table is None or self.has_pages else table.name

    @property
    def recent(self) -> list[Path]:
        stored = QSettings().value("recent", [], list)
        return [Path(text) for text in stored] if isinstance(stored, list) else []

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        QSettings().setValue("recent", [str(one) for one in paths][:MOST_RECENT])

    def choose_file(self, title: str, filters: str) -> Path | None:
        folder = str(self.recent[0].parent) if self.recent else ""
        chosen, _ = QFileDialog.getOpenFileName(self._window, title, folder, filters)
        return Path(chosen) if chosen else None

    def choose_target(self, title: str, ending: str, kinds: dict[str, str]) -> Path | None:
        """`kinds` names each suffix that may be chosen; the first is the usual one."""
        folder = self.recent[0].parent if self.recent else Path.home()
        stem = "".join(c for c in Path(self.name).stem if c.isalnum() or c in " -_") or "covary"
        dialog = QFileDialog(self._window, title, str(folder / f"{stem}{ending}"))
        filters = {f"{text} (*{suffix})": suffix for suffix, text in kinds.items()}
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(filters))
        dialog.setDefaultSuffix(next(iter(kinds)))
        dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(filters.get(text, "")))
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return None
        path = Path(dialog.selectedFiles()[0])
        if path.suffix.lower() not in kinds:  # As in "run 1.5", where ".5" is no suffix.
            path = path.with_name(
                path.name + filters.get(dialog.selectedNameFilter(), next(iter(kinds)))
            )
            if stamp_of(path):
                self._store.failed.emit(
                    f"{path.name} already exists. Give its whole name to replace it."
                )
                return None
        own = [self.path] if self.path and SUFFIX not in kinds else []  # Only a save replaces it.
        try:
            refuse_to_overwrite(path, [*self._inputs, *own])
        except InputError as error:
            self._store.failed.emit(str(error))
            return None
        return path

    def ask_open(self, as_page: bool = False) -> None:
        if path := self.choose_file("Open on a new page" if as_page else "Open", OPEN_FILTER):
            self.open(path, as_page)

    def open(self, path: Path, as_page: bool = False) -> None:
        title = f"Opening {path.name}"
        if opening.is_project(path):
            use = partial(self._use_project, ProjectFile(path, stamp_of(path)), as_page)
            self._store.run(title, partial(read_project, path), use, "open")
        elif opening.is_model(path):
            read = partial(opening.open_model, path, self._store.page)
            load = partial(self._use_model, path, as_page, self._store.project.key)
            self._store.run(title, read, load, "open")
        else:
            self.open_table(path, as_page=as_page)

    def _use_project(self, file: ProjectFile, as_page: bool, project: Project) -> None:
        self._remember(file.path)
        if as_page:
            self.add_pages(project.pages)
        else:
            self.replace(project, file)

    def _use_model(self, path: Path, as_page: bool, key: PageKey, page: Page) -> None:
        self._remember(path)
        store = self._store
        if page.table is None or as_page or not self._return_to(key):
            self.bring(Project.of(page), as_page, inputs=[path])
        elif page.table is store.page.table:
            self._inputs.add(path)
            page = replace(page, title=store.page.title)
            store.open(store.project.with_page(page), "Load a model")
        else:
            self.bring(Project.of(page), inputs=[path])

    def _return_to(self, key: PageKey) -> bool:
        """To the page that asked for a file, which took a while to read. False if it is gone."""
        keys = self._store.project.keys
        if key in keys:
            self._store.turn_to(keys.index(key))
        return key in keys

    def paste(self) -> None:
        self.open_table(Pasted(QApplication.clipboard().text()))

    def open_table(self, origin: TableOrigin, preview: bool = False, as_page: bool = False) -> None:
        self._read_page(
            origin, preview, lambda page: self.bring(Project.of(page), as_page, origin=origin)
        )

    def reread(self) -> None:
        """Other pages keep the table as it was read for them."""
        store, origin, key = self._store, self.origin, self._store.project.key

        def use(page: Page) -> None:
            if self.has_pages and self._return_to(key):
                self._rearrange("Read the file again", paging.swapped(store.project, page), origin)
            else:
                self.bring(Project.of(page), origin=origin)

        if origin:
            self._read_page(origin, True, use)

    def _read_page(self, origin: TableOrigin, preview: bool, use: Callable[[Page], None]) -> None:
        def prepare(table: Table, roles: Settings | None) -> Callable[[], object]:
            return partial(
                use, edits.with_roles(table, roles) if roles else edits.from_table(table)
            )

        self.read(origin, prepare, preview)

    def ask_preview(self) -> None:
        if path := self.choose_file("Open with a preview", TABLE_FILTER):
            self.open_table(path, preview=True)

    def read(
        self,
        origin: TableOrigin,
        prepare: UseTable,
        preview: bool = False,
        to_score: Sequence[str] = (),
    ) -> None:
        """Read a table, asking only if its layout is in doubt.

        `prepare` runs in the background, and gives what is then to be done in the window.
        """

        def work(layout: Layout | None, roles: Settings | None) -> Callable[[], object]:
            try:
                parsed = read_table(origin, layout or Layout(), to_score=to_score)
            except Ambiguous:
                if layout:
                    raise
                return ask
            return prepare(parsed.table, roles) if layout or parsed.is_plain else ask

        def finish(act: Callable[[], object]) -> None:
            if isinstance(origin, Path):
                self._remember(origin)
            act()

        def start(layout: Layout | None = None, roles: Settings | None = None) -> None:
            self._store.run(f"Reading {origin.name}", partial(work, layout, roles), finish, "open")

        def ask() -> None:
            dialog = Preview(self._window, origin, self._store, to_score)
            dialog.accepted.connect(lambda: start(dialog.layout_chosen, dialog.roles))
            open_dialog(dialog)

        ask() if preview else start()

    def choose_test_file(self) -> None:
        model, label = self._store.results.model, self._store.page.settings.class_label
        key = self._store.project.key
        if (path := self.choose_file("Choose a test file", TABLE_FILTER)) is None:
            return

        def use(table: Table) -> None:
            if self._return_to(key):
                self._inputs.add(path)
                self._store.edit("Use a test file", partial(edits.with_test, table=table))

        def prepare(table: Table, _: object) -> Callable[[], None]:
            read_for(model, table, label)
            return partial(use, table)

        self._read_to_score(path, [*model.columns, *filter(None, [label])], prepare)

    def score_another_table(self) -> None:
        model, page = self._store.results.model, self._store.page
        if (path := self.choose_file("Choose a table to score", TABLE_FILTER)) is None:
            return
        inputs = {*self._inputs, path}

        def prepare(table: Table, _: object) -> Callable[[], None]:
            read_for(model, table)
            scoring = edits.applied_elsewhere(page, model, table)
            return partial(self._follow_with, scoring, inputs)

        self._read_to_score(path, model.columns, prepare)

    def _read_to_score(self, path: Path, needed: Sequence[str], prepare: UseTable) -> None:
        """Read a table under the model's names, asking for those that cannot be matched."""
        page = self._store.page
        optional = filter(None, [page.settings.label, page.settings.rows.counts])
        wanted = list(dict.fromkeys([*needed, *optional]))

        def use(table: Table) -> None:
            work = partial(prepare, table, None)
            self._store.run(f"Reading {path.name}", work, lambda act: act(), "open")

        def pair(table: Table, _: object) -> Callable[[], object]:
            pairing = Pairing.of(wanted, table.names)
            lacking = {n: page.heading(n).name for n in needed if n not in pairing.pairs}
            if not lacking:
                return prepare(paired(table, pairing.pairs), None)
            if len(lacking) > min(len(table.columns) - len(pairing.pairs), MOST_ASKED):
                table.require(list(lacking))
            return lambda: open_dialog(PairingDialog(self._window, table, pairing, lacking, use))

        self.read(path, pair, to_score=[name for name in needed if name != page.settings.label])

    def draw_from_model(self) -> None:
        self._follow_with(edits.drawn_from(self._store.results.model, self._store.page.view))

    def _follow_with(self, page: Page, inputs: Iterable[Path] = ()) -> None:
        """What is made from one page of several belongs beside it."""
        self.bring(Project.of(page), self.has_pages, inputs=inputs)

    def open_example(self, key: str, as_page: bool = False) -> None:
        """After mere play with another example, this is a step to undo, and nothing is asked."""
        project = examples()[key].load()
        is_play = self.example and not (as_page or self.has_pages)
        if is_play and self._saved and self._store.page.table is self._saved.page.table:
            self._saved = project
            self._store.open(project, undoable_as="Open an example")
        else:
            self.bring(project, as_page, is_example=True)

    def step(self, by: int) -> None:
        """Through the pages or, from a lone page, through the examples."""
        if self.has_pages:
            self._store.turn_to(self._store.project.current + by)
            return
        keys = list(examples())
        self.open_example(keys[(keys.index(self.example) + by) % len(keys) if self.example else 0])

    def new(self, columns: tuple[str, ...]) -> None:
        self.bring(Project.of(edits.blank(columns)))

    def duplicate(self) -> None:
        store = self._store
        copy = paging.copy_of(store.as_shown(store.page))
        self._rearrange("Duplicate a page", paging.added(store.project, [copy]), self.origin)

    def add_pages(self, pages: Sequence[Page], origin: TableOrigin | None = None) -> None:
        name = "Add pages" if len(pages) > 1 else "Add a page"
        self._rearrange(name, paging.added(self._store.project, pages), origin)

    def _rearrange(self, name: str, project: Project, origin: TableOrigin | None) -> None:
        self._origins[project.key] = origin
        if isinstance(origin, Path):
            self._inputs.add(origin)
        self._store.rearrange(name, project)

    def bring(
        self,
        project: Project,
        as_page: bool = False,
        is_example: bool = False,
        origin: TableOrigin | None = None,
        inputs: Iterable[Path] = (),
    ) -> None:
        """On a new page, or in place of a lone one. If there are several, the user chooses."""

        def add() -> None:
            self._inputs.update(inputs)
            self.add_pages(project.pages, origin)

        start_anew = partial(self.replace, project, None, is_example, origin, inputs)
        if as_page:
            add()
        elif self.has_pages:
            self._ask_where(project.page.name, add, start_anew)
        else:
            start_anew()

    def _ask_where(self, name: str, add: Callable[[], None], anew: Callable[[], None]) -> None:
        pages = counted(len(self._store.project.pages), "page")
        text = f"This project has {pages}. Add {quoted(name)} to them, or close them?"
        box = message_box(self._window, "Add a page?", text, QMessageBox.Icon.Question)
        adding = box.addButton("Add as a page", QMessageBox.ButtonRole.AcceptRole)
        closing = box.addButton("Start a new project", QMessageBox.ButtonRole.DestructiveRole)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(adding)

        def answer() -> None:
            if box.clickedButton() is adding:
                add()
            elif box.clickedButton() is closing:
                anew()

        open_dialog(box, answer)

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
            self._inputs = {origin} if isinstance(origin, Path) else set(inputs)
            self._saved = None if isinstance(origin, Pasted) else project  # No file holds it.
            self._store.open(project)

        only_rereads = origin is not None and origin is self.origin and not self._store.history.past
        proceed() if only_rereads else self.after_asking(proceed)

    def recover(self, project: Project) -> None:
        self._file, self._saved, self._is_example = None, None, False
        self._inputs = set()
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
            self._remember(file.path)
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
        box = message_box(self._window, "Changed on disk", text, QMessageBox.Icon.Warning)
        elsewhere = box.addButton("Save as…", QMessageBox.ButtonRole.AcceptRole)
        overwrite = box.addButton("Replace", QMessageBox.ButtonRole.DestructiveRole)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(elsewhere)

        def answer() -> None:
            if box.clickedButton() is elsewhere:
                self.save(then, elsewhere=True)
            elif box.clickedButton() is overwrite:
                self._write(file, then, regardless=True)

        open_dialog(box, answer)
