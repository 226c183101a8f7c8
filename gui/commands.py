"""Every command, in one table that feeds the menus, the buttons and the shortcuts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from engine.files.exports.formats import EXPORTS
from engine.files.stored.examples import examples
from engine.kinds import KINDS
from engine.models.kind import Kind
from engine.project import classes, edits, paging
from engine.project.axes import opening_columns
from engine.project.history import Entry
from engine.project.page import Page
from engine.project.view import Layer
from gui import desktop
from gui.appearance import Appearance, Scheme
from gui.dialogs.gallery import Gallery
from gui.dialogs.help import Shortcuts, about
from gui.dialogs.page import PageDialog
from gui.exports import Exports
from gui.layout import open_dialog
from gui.opener import Opener
from gui.panels import row_choice
from gui.panels.canvas import Canvas
from gui.player import Player
from gui.plot import pairs
from gui.plot.overlay import Overlay
from gui.plot.overlays import OVERLAYS
from gui.session import Session
from gui.store import Edit, Store

StandardKey = QKeySequence.StandardKey
Test = Callable[[Page], object]

LAYERS: dict[Layer, str] = {
    "shading": "Posterior shading",
    "boundary": "Boundary",
    "ellipses": "Ellipses and curves",
    "densities": "Filled density contours",
    "points": "Points",
    "histogram": "Histogram and stems",
    "probe": "Probe",
    "below": "Plot below the curves",
    "weighted": "Curves times the prior",
    "fitted": "Fitted ellipses and curves",
    "arrows": "Arrows of the columns",
    "grid": "Grid",
    "legend": "Legend",
}
SCHEMES: dict[Scheme, str] = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True)
class Command:
    """One thing that the user can ask for, with its place in the menus."""

    key: str
    menu: str  # Such as "File/Export". One that ends in "|" starts a new group there.
    text: str | Callable[[Page], str]
    run: Callable[[], object]
    shortcut: str | StandardKey = ""
    enabled: Test = bool
    checked: Test | None = None
    tip: str = ""


@dataclass(frozen=True)
class Commands:
    """The table of commands, bound to the parts of one window."""

    window: QWidget
    store: Store
    session: Session
    opener: Opener
    exports: Exports
    canvas: Canvas
    appearance: Appearance
    player: Player
    actions: Mapping[str, QAction]  # Filled in once the menus are made.

    def __iter__(self) -> Iterator[Command]:
        for group in (
            self._file,
            self._export,
            self._edit,
            self._rows,
            self._model,
            self._pages,
            self._view,
            self._help,
        ):
            yield from group()

    # fmt: off
    def _file(self) -> Iterator[Command]:
        session, opener, new = self.session, self.opener, self.opener.new
        yield Command("new plane", "File/New", "Points in the plane", partial(new, ("x", "y")),
                      StandardKey.New)
        yield Command("new line", "File/New", "Points on a line", partial(new, ("x",)))
        yield Command("gallery", "File", "Examples…", self._gallery, "Ctrl+G")
        for key, example in examples().items():
            yield Command(f"example {key}", f"File/Lessons/{example.lesson}",
                          example.title, partial(session.open_example, key))
        yield Command("open", "File", "Open…", opener.ask_open, StandardKey.Open,
                      tip="Open a table, model or project")
        yield Command("preview", "File", "Open with a preview…", opener.ask_preview,
                      "Ctrl+Shift+O")
        yield Command("save", "File|", "Save project", session.save, StandardKey.Save)
        yield Command("save as", "File", "Save project as…", partial(session.save, elsewhere=True),
                      "Ctrl+Shift+S")

    def _export(self) -> Iterator[Command]:
        exports, menu = self.exports, "File/Export"
        for export in EXPORTS:
            yield Command(f"export {export.key}", menu, partial(_export_text, export.title),
                          partial(exports.parameters, export.suffix),
                          "Ctrl+E" if export is EXPORTS[0] else "")
        yield Command("export fitted", menu, "Parameters fitted to the drawn sample…",
                      partial(exports.parameters, ".json", fitted=True), enabled=_is_drawn)
        yield Command("export rows", f"{menu}|", "Scored rows…", exports.scored_rows,
                      enabled=lambda page: page.has_rows and self._has_answers(page))
        yield Command("export report", menu, "Report…", exports.report, enabled=self._has_answers)
        yield Command("export handout", menu, "Handout…", exports.handout,
                      tip="Every page with its caption, view and chart, as a PDF")
        yield Command("export figure", f"{menu}|", "Figure…", exports.figure)
        yield Command("copy figure", menu, "Copy the figure", exports.copy_figure, "Ctrl+Shift+C")
        yield Command("export drag", menu, "The last drag as a GIF or filmstrip…",
                      exports.drag_film,
                      enabled=lambda page: (take := self.store.last_drag) and take.led_to(page))
        yield Command("export em", menu, "The run of EM as a GIF or filmstrip…", exports.em_film,
                      enabled=lambda page: page.stepping and self._has_answers(page))
        yield Command("quit", "File|", "Quit", self.window.close, "Ctrl+Q")

    def _edit(self) -> Iterator[Command]:
        store, opener, editing = self.store, self.opener, self._editing
        yield Command("undo", "Edit", lambda _: _step_text("Undo", store.history.past),
                      store.undo, StandardKey.Undo, lambda _: store.history.past)
        yield Command("redo", "Edit", lambda _: _step_text("Redo", store.history.future),
                      store.redo, StandardKey.Redo, lambda _: store.history.future)
        yield Command("paste", "Edit|", "Paste a table", opener.paste, StandardKey.Paste)
        yield Command("add class", "Edit|", _adding_text,
                      editing("Add a class",
                              lambda page: classes.add(page, store.results.draggable)),
                      enabled=lambda page: page.table is None or _is_mixture(page))
        yield Command("resample", "Data", "Resample",
                      editing("Resample", edits.resampled),
                      "Ctrl+R", _is_drawn, tip="Draw a new sample")
        yield Command("keep", "Data", "Keep sample",
                      editing("Keep sample",
                              lambda page: edits.keep_sample(page, store.results.data)),
                      "", _is_drawn, tip="Make it a table, whose points and fit you can edit")
        yield Command("draw", "Data", "Draw a sample", opener.draw_from_model, "", self._can_draw,
                      tip="Take this model as the truth, and draw rows from it")
        yield Command("unlock", "Data|",
                      lambda page: "Lock rows" if page.unlocked else "Unlock rows",
                      editing("Lock or unlock",
                              lambda page: edits.toggle_rows(page, opening_columns(store.results))),
                      "", _has_table, tip="Unlocked rows can be typed, painted and deleted")
        yield Command("reread", "Data", "Change how the file is read…", opener.reread,
                      enabled=lambda _: self.session.origin)
        yield Command("test file", "Data|", "Test file…", opener.choose_test_file, "", _has_table,
                      tip="Judge the model on another table")
        yield Command("score", "Data", "Score another table…", opener.score_another_table,
                      enabled=self._has_answers)

    def _rows(self) -> Iterator[Command]:
        store = self.store
        yield Command("filter", "Data|", "Filter…",
                      partial(row_choice.ask_condition, self.window, store), "Ctrl+Shift+F",
                      _has_table, tip="Keep only the rows that meet a condition")
        yield Command("lasso", "Data", "Lasso", partial(row_choice.toggle_lasso, store), "Ctrl+L",
                      lambda page: _has_table(page) and store.scene.dimension,
                      lambda _: store.tool == "lasso", "Draw round rows to select or exclude them")
        yield Command("exclude", "Data", "Exclude",
                      partial(row_choice.exclude_selection, store, True), "Ctrl+K",
                      lambda _: row_choice.can_exclude(store, True),
                      tip="Leave the selected rows out of the fit, but keep them in the table")
        yield Command("include", "Data", "Include again",
                      partial(row_choice.exclude_selection, store, False), "Ctrl+Shift+K",
                      lambda _: row_choice.can_exclude(store, False),
                      tip="Use the selected rows again")
        yield Command("include all", "Data", "Include all again",
                      partial(row_choice.include_all, store),
                      enabled=lambda page: page.settings.rows.excluded)

    def _model(self) -> Iterator[Command]:
        for number, kind in enumerate(KINDS.values(), 1):
            choose = self._editing(f"Choose {kind.title}", partial(edits.with_kind, kind=kind))
            yield Command(kind.key, "Model", kind.title, choose, f"Ctrl+{number}", _has_rows,
                          partial(_has_kind, kind), kind.tip)
        yield Command("fit", "Model|", "Fit", self._fit, "Ctrl+F", _has_rows,
                      tip="Go to the maximum-likelihood fit, keeping any locks")
        yield Command("play", "Model|", "Play or pause EM", self.player.toggle, "F6",
                      self._can_step)
        yield Command("move", "Model", "Next move of EM", self.player.advance, "F7",
                      self._can_step)

    def _pages(self) -> Iterator[Command]:
        store, session, opener, new = self.store, self.session, self.opener, "Page/New page"
        yield Command("duplicate page", new, "Duplicate this page", session.duplicate, "Ctrl+D",
                      tip="Keep this model, and try another on the same rows")
        yield Command("page from file", f"{new}|", "Table, model or project…",
                      partial(opener.ask_open, as_page=True), "Ctrl+T")
        yield Command("page from example", new, "Example…", partial(self._gallery, as_page=True),
                      "Ctrl+Shift+G")
        yield Command("drawn page", new, "Drawn sample",
                      lambda: session.add_pages([paging.fresh_sample()]), "Ctrl+Shift+N")
        yield Command("blank page", new, "Points in the plane",
                      lambda: session.add_pages([edits.blank(("x", "y"))]))
        yield Command("edit page", "Page", "Edit the page…", self._edit_page, "Ctrl+Shift+R",
                      tip="Its title, caption, layers and controls")
        yield Command("answers", "Page",
                      lambda _: "Show the answers" if store.conceals else "Hide the answers again",
                      lambda: store.reveal() if store.conceals else store.conceal(), "F8",
                      lambda page: page.slide.hides_answers)
        yield Command("delete page", "Page", "Delete the page",
                      lambda: store.rearrange("Delete a page", paging.removed(store.project)),
                      "Ctrl+Shift+D", lambda _: session.has_pages)
        for text, run, by, keys in (("Previous page", opener.step, -1, "Ctrl+PgUp"),
                                    ("Next page", opener.step, 1, "Ctrl+PgDown"),
                                    ("Move the page left", self._move, -1, "Ctrl+Shift+PgUp"),
                                    ("Move the page right", self._move, 1, "Ctrl+Shift+PgDown")):
            yield Command(text.lower(), "Page|" if by < 0 else "Page", text, partial(run, by), keys,
                          partial(self._has_neighbour, by))

    def _view(self) -> Iterator[Command]:
        look, step = self.appearance, self.opener.step
        for layer, title in LAYERS.items():
            toggle = self._editing("Show or hide a layer", partial(edits.toggle_layer, layer=layer))
            yield Command(layer, "View/Layers", title, toggle, "", partial(self._has_layer, layer),
                          partial(_shows, layer))
        for one in OVERLAYS:
            toggle = self._editing("Show or hide a layer",
                                   partial(edits.toggle_overlay, name=one.key))
            yield Command(one.key, "View/Layers" + "|" * (one is OVERLAYS[0]), one.title, toggle,
                          "", partial(self._has_overlay, one), partial(_overlays, one))
        yield Command("fit view", "View", "Fit to view", partial(self._zoom, None), "Ctrl+0",
                      self._can_zoom)
        yield Command("zoom in", "View", "Zoom in", partial(self._zoom, 0.8), StandardKey.ZoomIn,
                      self._can_zoom)
        yield Command("zoom out", "View", "Zoom out", partial(self._zoom, 1.25),
                      StandardKey.ZoomOut, self._can_zoom)
        for scheme, title in SCHEMES.items():
            yield Command(scheme, "View/Theme", title, partial(look.choose, scheme),
                          checked=partial(self._has_scheme, scheme))
        yield Command("present", "View|", "Presentation", look.toggle_presenting, "F5",
                      checked=self._is_presenting)
        for way, by, keys in (("Next", 1, "PgDown; Right"), ("Previous", -1, "PgUp; Left")):
            yield Command(f"{way.lower()} example", "View", f"{way} page or example",
                          partial(step, by), keys, self._is_presenting)
        for text, run, keys in (("Show or hide the panels", look.toggle_panels, "F9"),
                                ("Leave the presentation", look.toggle_presenting, "Esc")):
            yield Command(text.lower(), "View", text, run, keys, self._is_presenting)

    def _help(self) -> Iterator[Command]:
        yield Command("shortcuts", "Help", "Mouse and keyboard…",
                      lambda: open_dialog(Shortcuts(self.window, self.window.actions())), "F1")
        if desktop.IS_POSSIBLE:
            yield Command("desktop", "Help", "Add to the applications menu", self._add_to_desktop)
        yield Command("about", "Help", "About Covary", lambda: open_dialog(about(self.window)))
    # fmt: on

    def _editing(self, name: str, change: Edit) -> Callable[[], None]:
        return partial(self.store.edit, name, change)

    def _edit_page(self) -> None:
        keys = *LAYERS, *(overlay.key for overlay in OVERLAYS)
        open_dialog(PageDialog(self.window, self.store, {key: self.actions[key] for key in keys}))

    def _has_answers(self, _: Page) -> bool:
        return not self.store.conceals

    def _can_step(self, page: Page) -> bool:
        return page.runs_em and not self.store.conceals

    def _has_neighbour(self, by: int, _: Page) -> bool:
        return 0 <= self.store.project.current + by < len(self.store.project.pages)

    def _move(self, by: int) -> None:
        project = self.store.project
        self.store.rearrange("Move a page", paging.moved(project, project.current + by))

    def _is_presenting(self, _: Page) -> bool:
        return self.appearance.is_presenting

    def _has_scheme(self, scheme: Scheme, _: Page) -> bool:
        return self.appearance.scheme == scheme

    def _can_draw(self, page: Page) -> bool:
        model = self.store.results.available(lambda: self.store.results.model)
        return not page.is_drawn and model is not None and edits.can_draw_from(model)

    def _has_layer(self, layer: Layer, _: Page) -> bool:
        scene = self.store.scene
        if self.store.view == "Pairs":
            return layer in pairs.LAYERS
        if layer == "arrows":
            return (
                bool(self.store.results.available(lambda: scene.projection.is_oblique))
                and scene.dimension == 2
            )
        if layer == "fitted" and not scene.page.is_drawn:
            return False
        needed = {"densities": 2, "weighted": 1, "histogram": 1, "below": 1}.get(
            layer, scene.dimension
        )
        return scene.dimension > 0 and scene.dimension == needed

    def _has_overlay(self, overlay: type[Overlay], _: Page) -> bool:
        return self.store.view == "Plane" and overlay.applies(self.store.scene)

    def _fit(self) -> None:
        self.store.retry_cancelled()
        self.store.edit("Fit", edits.fit)

    def _can_zoom(self, _: Page) -> bool:
        return self.store.view in ("Plane", "Profile")

    def _zoom(self, factor: float | None) -> None:
        if plot := self.canvas.zoomable:
            plot.zoom(factor) if factor else plot.fit_view()

    def _gallery(self, as_page: bool = False) -> None:
        gallery = Gallery(self.window, self.store)
        gallery.chosen.connect(lambda key: self.session.open_example(key, as_page))
        open_dialog(gallery)

    def _add_to_desktop(self) -> None:
        done = "Covary is in the applications menu, and opens project files."
        self.store.run("Installing", desktop.install, lambda _: self.store.hinted.emit(done))


def _step_text(verb: str, steps: Sequence[Entry]) -> str:
    return f"{verb}: {steps[-1].name}" if steps else verb


def _export_text(form: str, page: Page) -> str:
    return f"{'True parameters' if page.is_drawn else 'Parameters'} as {form}…"


def _adding_text(page: Page) -> str:
    return "Add a component" if _is_mixture(page) and not page.is_drawn else "Add a class"


def _is_mixture(page: Page) -> bool:
    return page.settings.kind.finds_components and page.has_rows


def _is_drawn(page: Page) -> bool:
    return page.is_drawn


def _has_rows(page: Page) -> bool:
    return page.has_rows


def _has_table(page: Page) -> bool:
    return page.table is not None


def _has_kind(kind: Kind, page: Page) -> bool:
    return page.settings.kind == kind


def _shows(layer: Layer, page: Page) -> bool:
    return layer not in page.view.hidden


def _overlays(overlay: type[Overlay], page: Page) -> bool:
    return overlay.key in page.view.overlays
