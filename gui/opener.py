"""The ways in which new work comes in: files, the clipboard, examples and blank pages."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from engine.analysis.scoring import read_for
from engine.data.table import Table
from engine.files import opening
from engine.files.atomic import stamp_of
from engine.files.reading.origins import Pasted, TableOrigin
from engine.files.stored.examples import examples
from engine.files.stored.project_file import read_project
from engine.models.settings import Settings
from engine.project import edits, paging
from engine.project.page import Page, PageKey, Project
from gui.dialogs import files
from gui.session import ProjectFile, Session
from gui.store import Store
from gui.table_reader import TableReader


class Opener:
    """Makes pages, and leaves it to the session to find room for them."""

    def __init__(self, window: QWidget, store: Store, session: Session) -> None:
        self._window, self._store, self._session = window, store, session
        self._reader = TableReader(window, store)

    def ask_open(self, as_page: bool = False) -> None:
        if path := files.choose_to_read(
            self._window, "Open on a new page" if as_page else "Open", files.OPEN_FILTER
        ):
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
        files.remember(file.path)
        if as_page:
            self._session.add_pages(project.pages)
        else:
            self._session.replace(project, file)

    def _use_model(self, path: Path, as_page: bool, key: PageKey, page: Page) -> None:
        files.remember(path)
        store = self._store
        if page.table is None or as_page or not self._return_to(key):
            self._session.bring(Project.of(page), as_page, inputs=[path])
        elif page.table is store.page.table:
            self._session.inputs.add(path)
            page = edits.with_view(paging.with_words_of(page, store.page), shown=store.view)
            store.open(store.project.with_page(page), "Load a model")
        else:
            self._session.bring(Project.of(page), inputs=[path])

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
            origin,
            preview,
            lambda page: self._session.bring(Project.of(page), as_page, origin=origin),
        )

    def reread(self) -> None:
        """Other pages keep the table as it was read for them."""
        store, origin, key = self._store, self._session.origin, self._store.project.key

        def use(page: Page) -> None:
            if self._session.has_pages and self._return_to(key):
                self._session.rearrange(
                    "Read the file again", paging.swapped(store.project, page), origin
                )
            else:
                self._session.bring(Project.of(page), origin=origin)

        if origin:
            self._read_page(origin, True, use)

    def _read_page(self, origin: TableOrigin, preview: bool, use: Callable[[Page], None]) -> None:
        def prepare(table: Table, roles: Settings | None) -> Callable[[], object]:
            return partial(
                use, edits.with_roles(table, roles) if roles else edits.from_table(table)
            )

        self._reader.read(origin, prepare, preview)

    def ask_preview(self) -> None:
        if path := files.choose_to_read(self._window, "Open with a preview"):
            self.open_table(path, preview=True)

    def choose_test_file(self) -> None:
        model, label = self._store.results.model, self._store.page.settings.class_label
        key = self._store.project.key
        if (path := files.choose_to_read(self._window, "Choose a test file")) is None:
            return

        def use(table: Table) -> None:
            if self._return_to(key):
                self._session.inputs.add(path)
                self._store.edit("Use a test file", partial(edits.with_test, table=table))

        def prepare(table: Table, _: object) -> Callable[[], None]:
            read_for(model, table, label)
            return partial(use, table)

        self._reader.read_to_score(path, [*model.columns, *filter(None, [label])], prepare)

    def score_another_table(self) -> None:
        model, page = self._store.results.model, self._store.page
        if (path := files.choose_to_read(self._window, "Choose a table to score")) is None:
            return
        inputs = {*self._session.inputs, path}

        def prepare(table: Table, _: object) -> Callable[[], None]:
            read_for(model, table)
            scoring = edits.applied_elsewhere(page, model, table)
            return partial(self._follow_with, scoring, inputs)

        self._reader.read_to_score(path, model.columns, prepare)

    def draw_from_model(self) -> None:
        self._follow_with(edits.drawn_from(self._store.results.model, self._store.page.view))

    def _follow_with(self, page: Page, inputs: Iterable[Path] = ()) -> None:
        """What is made from one page of several belongs beside it."""
        self._session.bring(Project.of(page), self._session.has_own_pages, inputs=inputs)

    def step(self, by: int) -> None:
        """Through the pages or, from a lone page, into the lesson of the next example."""
        if self._session.has_pages:
            self._store.turn_to(self._store.project.current + by)
            return
        keys, now = list(examples()), self._session.example
        self._session.open_example(keys[(keys.index(now) + by) % len(keys) if now else 0])

    def new(self, columns: tuple[str, ...]) -> None:
        self._session.bring(Project.of(edits.blank(columns)))
