import gc

import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication, QDialog

from gui import application, recovery
from tests.gui.driver import Driver


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """A new window, with settings and recovery files of its own."""
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings")
    )
    for module in (recovery, application):
        monkeypatch.setattr(module, "data_folder", lambda: tmp_path / "data")
    window = application.start()
    window.resize(1280, 800)
    yield Driver(window)
    for dialog in window.findChildren(QDialog):
        dialog.reject()
    window.close_unasked()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.unfreeze()
    gc.collect()
