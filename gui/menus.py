"""Turns the table of commands into actions and menus, and keeps their state current."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from engine.messages import InputError
from engine.scheduler import Pending
from gui.commands import Command
from gui.controls import finish_typing
from gui.dialogs.files import recent
from gui.layout import as_menu_text
from gui.opener import Opener
from gui.store import Store


class Menus:
    """The actions and menus of a window, found by a command's key or a menu's path."""

    def __init__(
        self, window: QMainWindow, store: Store, opener: Opener, commands: Iterable[Command]
    ) -> None:
        self._window, self._store, self._opener = window, store, opener
        self._commands = list(commands)
        self.actions: dict[str, QAction] = {}
        self._menus: dict[str, QMenu] = {}
        for command in self._commands:
            self._add(command)
            if command.key == "open":
                self["File/Open recent"].aboutToShow.connect(self._list_recent)
        store.changed.connect(self._refresh)
        self._refresh()

    def __getitem__(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            menu = (
                self[parent].addMenu(title)
                if parent
                else self._window.menuBar().addMenu(f"&{title}")
            )
            self._menus[path] = menu
        return self._menus[path]

    def _add(self, command: Command) -> None:
        action = self.actions[command.key] = QAction(self._window)
        self._name(command)
        action.setCheckable(command.checked is not None)
        if isinstance(command.shortcut, str):
            action.setShortcuts(QKeySequence.listFromString(command.shortcut))
        else:
            action.setShortcuts(command.shortcut)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((command.tip or action.iconText()) + (f" ({keys})" if keys else ""))
        action.triggered.connect(partial(self._run, command))
        menu = self[command.menu.removesuffix("|")]
        if command.menu.endswith("|"):
            menu.addSeparator()
        menu.addAction(action)
        self._window.addAction(action)  # Shortcuts work even while the menu bar is hidden.

    def _name(self, command: Command) -> None:
        text = command.text(self._store.page) if callable(command.text) else command.text
        self.actions[command.key].setText(as_menu_text(text))
        self.actions[command.key].setIconText(as_menu_text(text))

    def _run(self, command: Command, _checked: bool = False) -> None:
        finish_typing()
        self._store.commit()
        try:
            command.run()
        except (InputError, Pending) as problem:
            self._store.refuse(problem)

    def _refresh(self) -> None:
        store = self._store
        if store.in_gesture:
            return
        for command in self._commands:
            action = self.actions[command.key]
            action.setEnabled(bool(command.enabled(store.page)))
            if callable(command.text):
                self._name(command)
            if command.checked:
                action.setChecked(bool(command.checked(store.page)))

    def _list_recent(self) -> None:
        menu = self["File/Open recent"]
        menu.clear()
        for path in recent():
            menu.addAction(as_menu_text(str(path)), partial(self._opener.open, path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)
