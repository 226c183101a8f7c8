"""Starting the application, and what happens when something unforeseen goes wrong."""

import gc
import logging
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from engine.files.stored.examples import RESOURCES
from engine.messages import OUT_OF_MEMORY
from engine.version import VERSION
from gui.recovery import data_folder
from gui.window import Window


def main(arguments: Sequence[str]) -> int:
    application = QApplication.instance() or QApplication(sys.argv[:1])
    window = start()
    sys.excepthook = Guard(window)
    if arguments:
        window.opener.open(Path(arguments[0]))
    window.recovery.offer()
    application.aboutToQuit.connect(window.store.worker.stop)
    return application.exec()


def start() -> Window:
    """Show a window in the running application."""
    QApplication.setOrganizationName("Covary")
    QApplication.setApplicationName("Covary")
    QApplication.setApplicationVersion(VERSION)
    QApplication.setDesktopFileName("covary")
    QApplication.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    # The window needs the interpreter in many short turns; it must not wait 5 ms for each.
    sys.setswitchinterval(0.0002)
    gc.disable()
    gc.freeze()  # The modules are there to stay, and need not be looked at again. Views are not.
    window = Window()
    window.show()
    _Collector(window)
    return window


class _Collector(QObject):
    """Collects garbage on the window's thread only: widgets finalised on another would crash."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._store = window.store
        self.startTimer(1_000)

    def timerEvent(self, event: QEvent) -> None:
        gc.collect(0 if self._store.in_gesture else 2)


class Guard:
    """Logs an unexpected error and shows it, one box at a time. The work stays open."""

    def __init__(self, window: Window) -> None:
        self._window, self._showing = window, False
        self.log_file = data_folder() / "covary.log"
        if sys.stderr:  # There is none when Windows starts the app without a console.
            logging.getLogger().addHandler(logging.StreamHandler())
        with suppress(OSError):
            self.log_file.parent.mkdir(parents=True, exist_ok=True)
            handler = RotatingFileHandler(
                self.log_file, maxBytes=2**20, backupCount=1, encoding="utf-8"
            )
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            logging.getLogger().addHandler(handler)

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, KeyboardInterrupt):
            QApplication.exit(130)
            return
        details = "".join(traceback.format_exception(kind, error, trace))
        logging.getLogger(__name__).error(details)
        if not self._showing:
            self._showing = True
            text = (
                f"Something went wrong: {kind.__name__}: {error}\n\nYour work is still open; Undo "
                f"may help. The details are in {self.log_file}."
            )
            if isinstance(error, MemoryError):
                text, details = f"{OUT_OF_MEMORY} Your work is still open.", ""
            self._window.show_error(text, details).finished.connect(self._on_dismissed)

    def _on_dismissed(self) -> None:
        self._showing = False
