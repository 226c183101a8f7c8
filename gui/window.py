"""The main window. It only assembles the parts."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter, QToolBar

from engine.files.stored.examples import FIRST, examples
from engine.kinds import KINDS
from engine.project.comparison import with_its_search
from engine.project.page import Page, Project
from gui.appearance import Appearance
from gui.commands import Commands
from gui.controls import finish_typing
from gui.exports import Exports
from gui.layout import (
    action_button,
    column,
    holding,
    menu_button,
    message_box,
    open_dialog,
    row,
)
from gui.menus import Menus
from gui.opener import Opener
from gui.panels.banner import Banner
from gui.panels.canvas import Canvas
from gui.panels.pages import PageStrip
from gui.panels.reading import Reading
from gui.panels.side import Side
from gui.panels.stage import Stage
from gui.panels.status import Status
from gui.player import Player
from gui.recovery import Recovery
from gui.session import Session
from gui.store import Store


class Window(QMainWindow):
    """The canvas, between the side panel and the reading pane."""

    def __init__(self) -> None:
        super().__init__()
        store = self.store = Store(Page(), self)
        store.open(examples()[FIRST].alone())
        self.appearance = Appearance(self, store)
        self.session = Session(self, store, self._snapshot)
        self.opener = Opener(self, store, self.session)
        self.player = Player(store)
        self.recovery = Recovery(self, store, self.session)
        actions: dict[str, QAction] = {}
        canvas = self.canvas = Canvas(store, actions, self.player)
        store.as_shown = canvas.as_shown
        exports = self._exports = Exports(self, store, self.session, canvas)
        commands = Commands(
            self,
            store,
            self.session,
            self.opener,
            exports,
            canvas,
            self.appearance,
            self.player,
            actions,
        )
        self.menus = Menus(self, store, self.opener, commands)
        actions |= self.menus.actions
        canvas.add_commands(self.menus["View/Layers"], actions["fit view"])
        self.side, self.reading = Side(store, actions), Reading(store, actions)
        self.pages = PageStrip(store, actions, self.menus["Page"], self.menus["Page/New page"])
        self.status = Status(store, self.pages)
        self.banner, self.stage = Banner(store, actions), Stage(store, actions)
        self._closing = False
        self._arrange()
        self.setAcceptDrops(True)
        store.failed.connect(self.show_error)
        self.session.moved.connect(self._show_title)
        self._show_title()

    def _snapshot(self) -> Project:
        """The project, set to open as it looks now and without searching again."""
        project = self.store.project_as_shown
        pages = tuple(with_its_search(self.store.known(page)) for page in project.pages)
        return replace(project, pages=pages)

    def _arrange(self) -> None:
        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for index, (part, share) in enumerate(
            ((self.side, 0), (self.canvas, 2), (self.reading, 1))
        ):
            self._splitter.addWidget(part)
            self._splitter.setStretchFactor(index, share)
        self._splitter.setSizes([292, 576, 410])
        body = row(self._splitter, self.stage, spacing=0)
        body.setStretchFactor(self._splitter, 1)
        body.setStretchFactor(self.stage, 100)  # It yields only on a small screen.
        ways = body.Direction.LeftToRight, body.Direction.TopToBottom
        self.stage.lies_flat.connect(lambda is_flat: body.setDirection(ways[is_flat]))
        whole = column(self.banner, body, spacing=0)
        whole.setStretchFactor(body, 1)
        self.setCentralWidget(holding(whole))
        self.setStatusBar(self.status)
        self._splitter.setFocus()  # Or the first control would look chosen.
        around = self._toolbar(), self.status, self.menuBar()
        self.appearance.arrange(
            self.side, self.canvas, self.reading, around, self.banner, self.stage
        )
        self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() - QSize(0, 32)))
        stored = QSettings()
        self.restoreGeometry(_bytes(stored.value("geometry")))
        self._splitter.restoreState(_bytes(stored.value("panes")))

    def _toolbar(self) -> QToolBar:
        actions, toolbar = self.menus.actions, self.addToolBar("Main")
        actions["open"].setIconText("Open data…")
        parts = row(
            action_button(actions["gallery"]),
            action_button(actions["open"]),
            None,
            *(action_button(actions[kind], role="") for kind in KINDS),
            None,
            menu_button(
                "Export",
                "Parameters, scored rows, a report or the figure",
                self.menus["File/Export"],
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
        self.opener.open(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if self._exports.is_making_a_report and not self._closing:
            event.ignore()
            self._ask_to_drop_the_report()
            return
        if self.session.is_modified and not self._closing:
            event.ignore()
            self.session.after_asking(self.close_unasked)
            return
        self.appearance.present(False)
        self.appearance.fill(None)
        stored = QSettings()
        stored.setValue("geometry", self.saveGeometry())
        stored.setValue("panes", self._splitter.saveState())
        self.store.worker.stop()
        self.recovery.close()

    def _ask_to_drop_the_report(self) -> None:
        text = "A document is still being made. If you quit now, it will not be written."
        box = message_box(self, "Unfinished export", text, QMessageBox.Icon.Question)
        leave = box.addButton("Quit anyway", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(box.addButton("Let it finish", QMessageBox.ButtonRole.RejectRole))

        def answer() -> None:
            if box.clickedButton() is leave:
                self.session.after_asking(self.close_unasked)

        open_dialog(box, answer)

    def close_unasked(self) -> None:
        self._closing = True
        self.close()


def _bytes(stored: object) -> QByteArray:
    return stored if isinstance(stored, QByteArray) else QByteArray()
