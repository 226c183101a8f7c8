"""Opening and saving: which file the work belongs to, and never losing it unasked."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from engine.analysis.scoring import read_for
from engine.data.table import Table
from engine.files import opening
from engine.files.examples import FIRST, examples
from engine.files.layout import Ambiguous, Layout
from engine.files.project_file import SUFFIX, write_project
from engine.files.sources import WORKBOOKS, Pasted, Source
from engine.files.tables import Reading, read_table
from engine.models.settings import Settings
from engine.project import edits
from engine.project.document import Document
from gui.dialogs.preview import Preview
from gui.layout import message_box
from gui.store import Store

TABLES = " ".join(f"*{suffix}" for suffix in (".csv", ".tsv", ".txt", ".dat", *WORKBOOKS))
TABLE_FILTER = f"Tables ({TABLES});;All files (*)"
OPEN_FILTER = f"Tables, models and projects ({TABLES} *.json *{SUFFIX});;All files (*)"
MOST_RECENT = 10

UseTable = Callable[[Table, Settings | None], Callable[[], object]]


class Session(QObject):
    moved = Signal()  # The file, or whether the work is saved, has changed.

    def __init__(self, window: QWidget, store: Store, snapshot: Callable[[], Document]) -> None:
        super().__init__(window)
        self._window, self._store, self.snapshot = window, store, snapshot
        self.path: Path | None = None
        self._is_example = True
        self._saved: Document | None = store.document
        self.source: Source | None = None  # Of the table that is open.
        store.recorded.connect(self.moved)

    @property
    def is_modified(self) -> bool:
        return self._store.history.current != self._saved

    @property
    def example(self) -> str | None:
        """The one that is open. Undo can bring an earlier one back, so the document tells."""
        hint = self._store.document.hint if self._is_example else None
        return next((key for key, example in examples().items() if example.hint == hint), None)

    @property
    def name(self) -> str:
        table = self._store.document.table
        if self.path or self.example:
            return self.path.name if self.path else examples()[self.example or FIRST].title
        return "Untitled" if table is None else table.name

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
            if path.exists():
                self._store.failed.emit(
                    f"{path.name} already exists. Give its whole name to replace it."
                )
                return None
        return path

    def ask_open(self) -> None:
        if path := self.choose_file("Open", OPEN_FILTER):
            self.open(path)

    def open(self, path: Path) -> None:
        if opening.is_table(path):
            self.open_table(path)
            return
        beside = self._store.document

        def use(document: Document) -> None:
            self._remember(path)
            if document.table is not None and document.table is self._store.document.table:
                self._store.open(document, undoable_as="Load a model")
            else:
                self.replace(document, path if path.suffix.lower() == SUFFIX else None)

        self._store.run(
            f"Opening {path.name}", partial(opening.open_saved, path, beside), use, "open"
        )

    def paste(self) -> None:
        self.open_table(Pasted(QApplication.clipboard().text()))

    def open_table(self, source: Source, preview: bool = False) -> None:
        def prepare(table: Table, roles: Settings | None) -> Callable[[], object]:
            document = opening.open_table(table, roles)
            return partial(self.replace, document, source=source)

        self.read(source, prepare, preview)

    def reread(self) -> None:
        if self.source:
            self.open_table(self.source, preview=True)

    def ask_preview(self) -> None:
        if path := self.choose_file("Open with a preview", TABLE_FILTER):
            self.open_table(path, preview=True)

    def read(
        self, source: Source, prepare: UseTable, preview: bool = False, to_score: Sequence[str] = ()
    ) -> None:
        """Read a table, asking only if its layout is in doubt.

        `prepare` runs in the background, and gives what is then to be done in the window.
        """

        def work(layout: Layout | None, roles: Settings | None) -> Callable[[], object]:
            try:
                reading: Reading = read_table(source, layout or Layout(), to_score=to_score)
            except Ambiguous:
                if layout:
                    raise
                return ask
            return prepare(reading.table, roles) if layout or reading.is_plain else ask

        def finish(act: Callable[[], object]) -> None:
            if isinstance(source, Path):
                self._remember(source)
            act()

        def start(layout: Layout | None = None, roles: Settings | None = None) -> None:
            self._store.run(f"Reading {source.name}", partial(work, layout, roles), finish, "open")

        def ask() -> None:
            dialog = Preview(self._window, source, self._store)
            dialog.accepted.connect(lambda: start(dialog.layout_chosen, dialog.roles))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

        ask() if preview else start()

    def choose_test_file(self) -> None:
        model, label = self._store.results.model, self._store.document.settings.class_label

        def prepare(table: Table, _: object) -> Callable[[], None]:
            read_for(model, table, label)
            return partial(
                self._store.edit, "Use a test file", partial(edits.with_test, table=table)
            )

        if path := self.choose_file("Choose a test file", TABLE_FILTER):
            self.read(path, prepare, to_score=model.columns)

    def score_another_table(self) -> None:
        model, document = self._store.results.model, self._store.document

        def prepare(table: Table, _: object) -> Callable[[], None]:
            read_for(model, table)
            return partial(self.replace, edits.applied_elsewhere(document, model, table))

        if path := self.choose_file("Choose a table to score", TABLE_FILTER):
            self.read(path, prepare, to_score=model.columns)

    def draw_from_model(self) -> None:
        self.replace(edits.drawn_from(self._store.results.model, self._store.document.view))

    def open_example(self, key: str) -> None:
        """After mere play with another example, this is a step to undo, and nothing is asked."""
        document = examples()[key].load()
        if self.example and self._saved and self._store.document.table is self._saved.table:
            self._saved = document
            self._store.open(document, undoable_as="Open an example")
        else:
            self.replace(document, is_example=True)

    def step_example(self, by: int) -> None:
        keys = list(examples())
        self.open_example(keys[(keys.index(self.example) + by) % len(keys) if self.example else 0])

    def new(self, columns: tuple[str, ...]) -> None:
        self.replace(edits.blank(columns))

    def replace(
        self,
        document: Document,
        path: Path | None = None,
        is_example: bool = False,
        source: Source | None = None,
    ) -> None:
        def proceed() -> None:
            self.path, self.source, self._saved = path, source, document
            self._is_example = is_example
            self._store.open(document)

        self.after_asking(proceed)

    def recover(self, document: Document) -> None:
        self.path, self._saved, self._is_example = None, None, False
        self._store.open(document)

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

        def answer(choice: int) -> None:
            if choice == kinds.Save:
                self.save(proceed)
            elif choice == kinds.Discard:
                proceed()

        box.finished.connect(answer)
        box.open()

    def save(self, then: Callable[[], object] | None = None, elsewhere: bool = False) -> None:
        known = None if elsewhere else self.path
        path = known or self.choose_target("Save the project", "", {SUFFIX: "Covary project"})
        if path is None:
            return
        saving, history = self._store.history.current, self._store.history

        def saved(_: None) -> None:
            self._remember(path)
            if self._store.history is history:
                self.path, self._is_example, self._saved = path, False, saving
                self.moved.emit()
            self._store.hinted.emit(f"Saved {path.name}.")
            if then:
                self.after_asking(then)

        self._store.run(
            f"Saving {path.name}",
            partial(write_project, path, self.snapshot()),
            saved,
            "save",
            writes=True,
        )
