"""What goes out: parameters, scored rows and the figure. And other tables that the model scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QWidget

from engine.analysis.scoring import read_for
from engine.data.table import Table
from engine.files import exporting
from engine.messages import InputError
from engine.models.settings import CLASSIFIERS
from engine.project import edits
from gui.dialogs.figure_size import FigureSize
from gui.panels.canvas import Views
from gui.plot.figure import FORMATS, Figure
from gui.session import TABLE_FILTER, Session
from gui.store import Store
from gui.theme import Theme


class Exports:
    """Each raises `InputError` or `Pending` if there is no model to export yet."""

    def __init__(self, window: QWidget, store: Store, session: Session, views: Views) -> None:
        self._window, self._store, self._session, self._views = window, store, session, views

    def parameters(self, suffix: str, fitted: bool = False) -> None:
        """Those in the panel. For drawn data that is the truth, unless `fitted`."""
        results = self._store.results
        truth = results.document.is_drawn and not fitted
        _ = truth or results.model
        kinds = {suffix: exporting.PARAMETER_FORMATS[suffix]} | exporting.PARAMETER_FORMATS
        if path := self._session.choose_target("Export the parameters", "-model", kinds):
            self._write(
                path, partial(exporting.export_parameters, path, self._store.frozen(), truth)
            )

    def scored_rows(self) -> None:
        _ = self._store.results.model, self._store.results.data
        if path := self._session.choose_target(
            "Export the scored rows", "-scored", {".csv": "CSV"}
        ):
            self._write(path, partial(exporting.export_scored, path, self._store.frozen()))

    def _write(self, path: Path, work: Callable[[], None]) -> None:
        self._store.run(
            f"Writing {path.name}", work, lambda _: self._store.hinted.emit(f"Wrote {path.name}.")
        )

    def figure(self) -> None:
        _ = self._store.results.model
        if (path := self._session.choose_target("Export the figure", "-figure", FORMATS)) is None:
            return
        size = pixels = self._views.size()
        if path.suffix.lower() == ".png":
            dialog = FigureSize(self._window, size * 2)
            accepted, pixels = dialog.exec(), dialog.pixels
            dialog.deleteLater()
            if not accepted:
                return
            # Type keeps its proportion to the picture, however many pixels that has.
            size = pixels * (size.width() * size.height() / pixels.width() / pixels.height()) ** 0.5
        try:
            self._with_figure(size, lambda figure: figure.save(path, pixels))
        except InputError as error:
            self._store.failed.emit(str(error))
        else:
            self._store.hinted.emit(f"Wrote {path.name}.")

    def copy_figure(self) -> None:
        _, size = self._store.results.model, self._views.size()
        self._with_figure(
            size, lambda figure: QApplication.clipboard().setImage(figure.image(size * 2))
        )
        self._store.hinted.emit("Copied the figure.")

    def _with_figure(self, size: QSize, use: Callable[[Figure], object]) -> None:
        """A figure is always on white paper, whatever the window's theme."""
        store = Store(self._views.with_zoom(self._store.document), copying=self._store)
        store.theme = Theme(scale=self._store.theme.scale)
        store.select(self._store.selection)
        views = Views(store)
        store.setParent(views)
        try:
            use(Figure(views, size))
        finally:
            views.hide()
            views.deleteLater()

    def choose_test_file(self) -> None:
        model, label = self._store.results.model, self._store.document.settings.label

        def prepare(table: Table, _: object) -> Callable[[], None]:
            read_for(model, table, label if model.kind in CLASSIFIERS else None)
            return partial(
                self._store.edit,
                "Use a test file",
                lambda d: replace(d, test=table, validation="test"),
            )

        if path := self._session.choose_file("Choose a test file", TABLE_FILTER):
            self._session.read(path, prepare)

    def score_another_table(self) -> None:
        model, document = self._store.results.model, self._store.document

        def prepare(table: Table, _: object) -> Callable[[], None]:
            read_for(model, table)
            settings = document.settings
            edited = (document.imported or "edited") == "edited" and document.parameters is not None
            applied = edits.applied(
                edits.from_model(model, settings.threshold, settings.label, edited), table
            )
            view = replace(document.view, box=None, tab="Rows")
            return partial(self._store.open, replace(applied, view=view), "Score another table")

        if path := self._session.choose_file("Choose a table to score", TABLE_FILTER):
            self._session.read(path, prepare)
