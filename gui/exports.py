"""What goes out: parameters, scored rows and the figure."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QWidget

from engine.files.exports import outputs
from engine.files.exports.formats import EXPORTS
from engine.messages import InputError
from engine.project.scene import Scene
from gui.dialogs.figure_size import FigureSize
from gui.panels.canvas import Canvas
from gui.plot.figure import FORMATS, Figure
from gui.plot.state import PlotState
from gui.session import Session
from gui.store import Store
from gui.theme import Theme


class Exports:
    """Each raises `InputError` or `Pending` if there is no model to export yet."""

    def __init__(self, window: QWidget, store: Store, session: Session, canvas: Canvas) -> None:
        self._window, self._store, self._session, self._canvas = window, store, session, canvas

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
            "Export the scored rows", "-scored", {".csv": "CSV"}
        ):
            self._write(path, partial(outputs.export_scored, path, self._store.frozen()))

    def _write(self, path: Path, work: Callable[[], None]) -> None:
        done = partial(self._store.hinted.emit, f"Wrote {path.name}.")
        self._store.run(f"Writing {path.name}", work, lambda _: done(), writes=True)

    def figure(self) -> None:
        self._store.results.require_model()
        if (path := self._session.choose_target("Export the figure", "-figure", FORMATS)) is None:
            return
        size = pixels = self._canvas.plane.current.size()
        if path.suffix.lower() == ".png":
            dialog = FigureSize(self._window, size * 2)
            accepted, pixels = dialog.exec(), dialog.pixels
            dialog.deleteLater()
            if not accepted:
                return
            # Type keeps its proportion to the picture, however many pixels that has.
            size = pixels * (size.width() * size.height() / pixels.width() / pixels.height()) ** 0.5
        try:
            with self._figure(size) as figure:
                figure.save(path, pixels)
        except InputError as error:
            self._store.failed.emit(str(error))
        else:
            self._store.hinted.emit(f"Wrote {path.name}.")

    def copy_figure(self) -> None:
        self._store.results.require_model()
        size = self._canvas.plane.current.size()
        with self._figure(size) as figure:
            QApplication.clipboard().setImage(figure.image(size * 2))
        self._store.hinted.emit("Copied the figure.")

    def _figure(self, size: QSize) -> closing[Figure]:
        """A figure is always on white paper, whatever the window's theme."""
        store = self._store
        scene = Scene(store.frozen(self._canvas.as_shown(store.page)))
        state = PlotState(scene, Theme(scale=store.theme.scale), store.selection)
        return closing(Figure(state, size))
