"""Every command, in one table that feeds the menus, the buttons and the shortcuts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from engine.files.examples import examples
from engine.models.settings import TITLES
from engine.project import classes, edits
from engine.project.document import Document, Layer
from gui import desktop
from gui.appearance import Appearance, Scheme
from gui.dialogs.gallery import Gallery
from gui.dialogs.help import Shortcuts, about
from gui.dialogs.pairs import Pairs
from gui.exports import Exports
from gui.panels.canvas import Views
from gui.session import Session
from gui.store import Edit, Store

Key = QKeySequence.StandardKey
Test = Callable[[Document], object]

LAYERS: dict[Layer, str] = {
    "shading": "Posterior shading",
    "boundary": "Boundary",
    "ellipses": "Ellipses and curves",
    "densities": "Filled density contours",
    "points": "Points",
    "weighted": "Curves times the prior",
    "legend": "Legend",
}
SCHEMES: dict[Scheme, str] = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
MODEL_TIPS = {
    "normal": "One Gaussian, fitted to all the rows",
    "lda": "Linear (Gaussian) discriminant analysis: the classes share one covariance",
    "qda": "Quadratic discriminant analysis: each class has its own covariance",
    "nb": "Columns are independent within each class; they may be numbers, answers or text",
    "mixture": "Find clusters without labels, by EM",
}


@dataclass(frozen=True)
class Command:
    key: str
    menu: str  # Such as "File/Export". One that ends in "|" starts a new group there.
    text: str
    run: Callable[[], object]
    shortcut: str | Key = ""
    enabled: Test = bool
    checked: Test | None = None
    tip: str = ""


@dataclass(frozen=True)
class Commands:
    window: QWidget
    store: Store
    session: Session
    exports: Exports
    views: Views
    appearance: Appearance

    def __iter__(self) -> Iterator[Command]:
        for group in (self._file, self._edit, self._data, self._model, self._view, self._help):
            yield from group()

    def _editing(self, name: str, change: Edit) -> Callable[[], None]:
        return partial(self.store.edit, name, change)

    def _file(self) -> Iterator[Command]:
        session, exports, C = self.session, self.exports, Command
        yield C(
            "new plane",
            "File/New",
            "Points in the plane",
            partial(session.new, ("x", "y")),
            Key.New,
        )
        yield C("new line", "File/New", "Points on a line", partial(session.new, ("x",)))
        yield C("gallery", "File", "Examples…", self._gallery, "Ctrl+G", tip="Browse the examples")
        for example in examples().values():
            opener = partial(session.open_example, example.key)
            yield C(
                f"example {example.key}", f"File/Examples/{example.topic}", example.title, opener
            )
        yield C(
            "open",
            "File",
            "Open…",
            session.ask_open,
            Key.Open,
            tip="Open a table, model or project",
        )
        yield C("reread", "File", "Open with a preview…", session.reread, "Ctrl+Shift+O")
        yield C("save", "File|", "Save project", session.save, Key.Save)
        yield C(
            "save as",
            "File",
            "Save project as…",
            partial(session.save, elsewhere=True),
            "Ctrl+Shift+S",
        )
        out = "File/Export"
        yield C(
            "export json",
            out,
            "Parameters as JSON…",
            partial(exports.parameters, ".json"),
            "Ctrl+E",
        )
        yield C("export csv", out, "Parameters as CSV…", partial(exports.parameters, ".csv"))
        yield C(
            "export python", out, "Model as a Python function…", partial(exports.parameters, ".py")
        )
        fitted = partial(exports.parameters, ".json", fitted=True)
        yield C(
            "export fitted",
            out,
            "Parameters fitted to the drawn sample…",
            fitted,
            enabled=_is_drawn,
        )
        yield C("export rows", out + "|", "Scored rows…", exports.scored_rows, enabled=_has_rows)
        yield C("export figure", out + "|", "Figure…", exports.figure)
        yield C("copy figure", out, "Copy the figure", exports.copy_figure, "Ctrl+Shift+C")
        yield C("quit", "File|", "Quit", self.window.close, "Ctrl+Q")

    def _edit(self) -> Iterator[Command]:
        store, C = self.store, Command
        yield C("undo", "Edit", "Undo", store.undo, Key.Undo, lambda _: store.history.past)
        yield C("redo", "Edit", "Redo", store.redo, Key.Redo, lambda _: store.history.future)
        yield C("paste", "Edit|", "Paste a table", self.session.paste, Key.Paste)
        add = self._editing("Add a class", lambda d: classes.add(d, store.results.handled))
        yield C(
            "add class",
            "Edit|",
            "Add a class",
            add,
            enabled=lambda d: d.table is None or d.settings.kind == "mixture",
        )

    def _data(self) -> Iterator[Command]:
        store, C = self.store, Command
        resample = self._editing("Resample", lambda d: edits.resampled(d, seed=d.sample_seed + 1))
        yield C(
            "resample", "Data", "Resample", resample, "Ctrl+R", _is_drawn, tip="Draw a new sample"
        )
        keep = self._editing("Keep this sample", lambda d: edits.keep_sample(d, store.results.data))
        yield C(
            "keep",
            "Data",
            "Keep this sample",
            keep,
            "",
            _is_drawn,
            tip="Make it a table, whose points and fit you can edit",
        )
        draw = self.session.draw_from_model
        yield C("draw", "Data", "Draw a sample from this model", draw, enabled=self._can_draw)
        unlock = self._editing(
            "Lock or unlock the rows", lambda d: replace(d, unlocked=not d.unlocked)
        )
        yield C(
            "unlock",
            "Data|",
            "Unlock rows",
            unlock,
            "",
            _has_table,
            lambda d: d.unlocked,
            "Allow the rows to be edited",
        )
        yield C(
            "test file",
            "Data|",
            "Test file…",
            self.session.choose_test_file,
            "",
            _has_table,
            tip="Judge the model on another table",
        )
        yield C("score", "Data", "Score another table…", self.session.score_another_table)

    def _model(self) -> Iterator[Command]:
        for number, (kind, title) in enumerate(TITLES.items(), 1):
            choose = self._editing(f"Choose {title}", partial(edits.with_kind, kind=kind))
            is_chosen = partial(_has_kind, kind)
            yield Command(
                kind,
                "Model",
                title,
                choose,
                f"Ctrl+{number}",
                _has_rows,
                is_chosen,
                MODEL_TIPS[kind],
            )
        tip = "Go to the maximum-likelihood fit, keeping any locks"
        yield Command("fit", "Model|", "Fit", self._fit, "Ctrl+F", _has_rows, tip=tip)

    def _view(self) -> Iterator[Command]:
        look, C = self.appearance, Command
        for layer, title in LAYERS.items():
            toggle = self._editing("Show or hide a layer", partial(edits.toggle_layer, layer=layer))
            yield C(
                layer,
                "View/Layers",
                title,
                toggle,
                "",
                partial(self._has_layer, layer),
                partial(_shows, layer),
            )
        yield C(
            "fit view",
            "View",
            "Fit to view",
            partial(self._zoom, None),
            "Ctrl+0",
            tip="Show all the data",
        )
        yield C("zoom in", "View", "Zoom in", partial(self._zoom, 0.8), Key.ZoomIn)
        yield C("zoom out", "View", "Zoom out", partial(self._zoom, 1.25), Key.ZoomOut)
        pairs = lambda: self._show(Pairs(self.window, self.store))  # noqa: E731
        yield C(
            "pairs",
            "View",
            "Overview of pairs…",
            pairs,
            enabled=lambda d: (
                d.table is not None
                and len(d.settings.columns) > 2
                and self.store.scene.dimension == 2
            ),
        )
        for scheme, title in SCHEMES.items():
            is_chosen = partial(lambda scheme, _: look.scheme == scheme, scheme)
            yield C(scheme, "View/Theme", title, partial(look.choose, scheme), checked=is_chosen)
        present = lambda: look.present(not look.is_presenting)  # noqa: E731
        yield C(
            "present", "View|", "Presentation", present, "F5", checked=lambda _: look.is_presenting
        )
        yield C(
            "leave",
            "View",
            "Leave the presentation",
            partial(look.present, False),
            "Esc",
            lambda _: look.is_presenting,
        )
        for by, text, key in ((1, "Next example", "PgDown"), (-1, "Previous example", "PgUp")):
            step = partial(self.session.step_example, by)
            yield C(text.lower(), "View", text, step, key, lambda _: look.is_presenting)

    def _help(self) -> Iterator[Command]:
        keys = lambda: self._show(Shortcuts(self.window, self.window.actions()))  # noqa: E731
        yield Command("shortcuts", "Help", "Mouse and keyboard…", keys, "F1")
        if desktop.IS_POSSIBLE:
            yield Command("desktop", "Help", "Add to the applications menu", self._add_to_desktop)
        yield Command("about", "Help", "About Covary", lambda: about(self.window).open())

    def _can_draw(self, document: Document) -> bool:
        model = self.store.results.attempt(lambda: self.store.results.model)
        return not document.is_drawn and model is not None and edits.can_draw_from(model)

    def _has_layer(self, layer: Layer, _: Document) -> bool:
        dimension = self.store.scene.dimension
        return dimension > 0 and dimension == {"densities": 2, "weighted": 1}.get(layer, dimension)

    def _fit(self) -> None:
        self.store.retry_cancelled()
        self.store.edit("Fit", edits.refitted)

    def _zoom(self, factor: float | None) -> None:
        if plot := self.views.plot:
            plot.zoom(factor) if factor else plot.fit_view()

    def _gallery(self) -> None:
        gallery = Gallery(self.window)
        gallery.chosen.connect(self.session.open_example)
        self._show(gallery)

    def _add_to_desktop(self) -> None:
        done = "Covary is in the applications menu, and opens project files."
        self.store.run("Installing", desktop.install, lambda _: self.store.hinted.emit(done))

    def _show(self, dialog: QDialog) -> None:
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()


def _is_drawn(document: Document) -> bool:
    return document.is_drawn


def _has_rows(document: Document) -> bool:
    return document.has_rows


def _has_table(document: Document) -> bool:
    return document.table is not None


def _has_kind(kind: str, document: Document) -> bool:
    return document.settings.kind == kind


def _shows(layer: Layer, document: Document) -> bool:
    return layer not in document.view.hidden
