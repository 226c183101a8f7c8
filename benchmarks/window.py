"""The real window, driven by real events, for the benchmarks that time it."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QSettings, QStandardPaths
from PySide6.QtWidgets import QApplication

from gui import application
from tests.gui.driver import Driver


@contextmanager
def opened_window(size=(1280, 800)):
    """Away from the user's own settings."""
    if not QApplication.instance():
        if (
            not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
            and sys.platform == "linux"
        ):
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        QStandardPaths.setTestModeEnabled(True)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = application.start()
        window.resize(*size)
        try:
            yield Driver(window)
        finally:
            window.close_unasked()
            window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until_drawn(user, act):
    """Seconds from an act until the canvas has painted a model."""
    start, opened = time.perf_counter(), user.store.opened
    act()
    user.wait_until(lambda: user.store.opened > opened and user.plot.displayed)
    QApplication.processEvents()
    return time.perf_counter() - start
