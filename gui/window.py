"""The main window. It only assembles the parts."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter, QToolBar, QWidget

from engine.files.stored.examples import FIRST, examples
from engine.kinds import KINDS
from engine.project.comparison import with_its_search
from engine.project.page import Page, Project
from gui.appearance import Appearance
from gui.commands import Commands
from gui.controls import finish_typing
from gui.exports import Exports
from gui.layout import (
    SidePanel,
    action_button,
    column,
    holding,
    menu_button,
    message_box,
    open_dialog,
    row,
)
from gui.menus import Menus
from gui.panels.canvas import Canvas
from gui.panels.data import DataPanel
from gui.panels.guesses import GuessStrip
from gui.panels.options import Options
from gui.panels.parameters import Parameters
from gui.panels.status import Status
from gui.panels.tabs import Tabs
from gui.player import Player
from gui.recovery import Recovery
from gui.session import Session
from gui.store import Store


class Window(QMainWindow):
    """The canvas between the data and the parameters, above the tabs."""

    def __init__(self) -> None:
        super().__init__()
        store = self.store = Store(Page(), self)
        store.open(examples()[FIRST].load())
        self.appearance = Appearance(self, store)
        self.canvas = Canvas(store)
        views = self.canvas.views
        self.session = Session(self, store, self._snapshot)
        self.player = Player(store)
        self.recovery = Recovery(self, store, self.session)
        exports = Exports(self, store, self.session, views)
        commands = Commands(self, store, self.session, exports, views, self.appearance, self.player)
        self.menus = Menus(self, store, self.session, commands)
        actions = self.menus.actions
        self.data_panel, self.options = DataPanel(store, actions), Options(store)
        self.parameters, self.tabs = Parameters(store, actions), Tabs(store, actions, self.player)
        self.guesses, self.status = GuessStrip(store), Status(store)
        self._closing = False
        self._arrange()
        self.setAcceptDrops(True)
        store.failed.connect(self.show_error)
        self.session.moved.connect(self._show_title)
        self._show_title()

    def _snapshot(self) -> Project:
        """The project, set to open as it looks now and without searching again."""
        project = self.store.history.current
        pages = tuple(with_its_search(self.store.known(page)) for page in project.pages)
        project = replace(project, pages=pages)
        return project.with_page(self.canvas.views.with_zoom(project.page))

    def _arrange(self) -> None:
        data = SidePanel("Data", 240)
        data.fill(column(self.data_panel, self.options, None, margin=8))
        above = column(spacing=0)
        above.addWidget(self.canvas, 1)
        above.addWidget(self.guesses)
        middle = _splitter(
            Qt.Orientation.Vertical, [holding(above), self.tabs], [470, 200], shares=[1, 1]
        )
        whole = _splitter(
            Qt.Orientation.Horizontal,
            [data, middle, self.parameters],
            [240, 750, 288],
            shares=[0, 1, 0],
        )
        self._splitters = {"rows": middle, "columns": whole}
        self.setCentralWidget(whole)
        self.setStatusBar(self.status)
        toolbar = self._toolbar()
        self.appearance.panels = (
            data,
            self.parameters,
            self.tabs,
            toolbar,
            self.status,
            self.menuBar(),
        )
        self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() - QSize(0, 32)))
        stored = QSettings()
        self.restoreGeometry(_bytes(stored.value("geometry")))
        for name, splitter in self._splitters.items():
            splitter.restoreState(_bytes(stored.value(name)))

    def _toolbar(self) -> QToolBar:
        actions, toolbar = self.menus.actions, self.addToolBar("Main")
        actions["open"].setIconText("Open data…")
        parts = row(
            action_button(actions["gallery"]),
            action_button(actions["open"]),
            None,
            *(action_button(actions[kind], role="") for kind in KINDS),
            action_button(actions["fit"]),
            None,
            menu_button("Layers", "Choose what the canvas shows", self.menus["View/Layers"]),
            action_button(actions["fit view"]),
            menu_button(
                "Export", "Parameters, scored rows or the figure", self.menus["File/Export"]
            ),
        )
        toolbar.addWidget(holding(parts))
        toolbar.setMovable(False)
        toolbar.toggleViewAction().setVisible(False)
        return toolbar

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.session.name.replace('[*]', '')}[*] – Covary")
        self.setWindowModified(self.session.is_modified)

    def show_error(self, text: str, details: str = "") -> QMessageBox:
        box = message_box(self, "Covary", text, QMessageBox.Icon.Warning)
        box.setDetailedText(details)
        open_dialog(box)
        return box

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.session.open(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if self.session.is_modified and not self._closing:
            event.ignore()
            self.session.after_asking(self.close_unasked)
            return
        self.appearance.present(False)
        stored = QSettings()
        stored.setValue("geometry", self.saveGeometry())
        for name, splitter in self._splitters.items():
            stored.setValue(name, splitter.saveState())
        self.store.worker.stop()
        self.recovery.close()

    def close_unasked(self) -> None:
        self._closing = True
        self.close()


def _splitter(
    orientation: Qt.Orientation, parts: list[QWidget], sizes: list[int], shares: list[int]
) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    for index, (part, share) in enumerate(zip(parts, shares, strict=True)):
        splitter.addWidget(part)
        splitter.setStretchFactor(index, share)
    splitter.setSizes(sizes)
    return splitter


def _bytes(stored: object) -> QByteArray:
    return stored if isinstance(stored, QByteArray) else QByteArray()
