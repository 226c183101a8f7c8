"""Work is kept, slow work stays out of the way, and nothing goes down with an error."""

import os
import subprocess
import sys
import time

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.files.stored.project_file import read_project
from gui.application import Guard
from gui.dialogs.gallery import Gallery
from tests.gui.driver import CTRL
from tests.helpers import DATA


def test_a_project_keeps_the_data_model_and_view(user, tmp_path):
    user.open(DATA / "iris.csv")
    user.drag(user.mean("setosa"), 30, 10)
    user.command("zoom in")
    held, frame = user.held, user.plot.frame
    assert user.window.isWindowModified()
    user.with_file(tmp_path / "work", lambda: user.key(Qt.Key.Key_S, CTRL))
    assert not user.window.isWindowModified()
    user.example("bayes")
    recent = user.window.menus["File/Open recent"]
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    user.settle()
    assert_array_equal(user.held.means, held.means)
    assert_allclose(user.plot.frame.x, frame.x)


def test_unsaved_work_is_not_closed_or_replaced_unasked(user, tmp_path):
    user.command("new line")
    user.click(user.at_data(3, 0))
    work = user.page
    user.window.close()
    user.answer("Cancel")
    user.example("iris")
    user.answer("Cancel")
    assert user.window.isVisible()
    assert user.page is work
    user.window.close()
    user.with_file(tmp_path / "kept", lambda: user.click(user.button("Save", user.dialog())))
    assert (tmp_path / "kept.covary").exists()
    assert not user.window.isVisible()


def test_a_save_to_an_unwritable_place_keeps_the_work(user, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    user.with_file(folder / "work", "save")
    folder.rename(tmp_path / "unplugged")
    user.drag(user.mean("A"), 20, 0)
    user.window.close()
    user.click(user.button("Save", user.dialog()))
    assert "could not be written" in user.answer("OK")
    assert user.window.isVisible()
    assert user.window.isWindowModified()


def run_window(tmp_path, body):
    """A real start of the application in a process of its own, which then does `body`."""
    script = f"""
import os, pathlib, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from gui import application, recovery, window
from tests.gui.driver import Driver
application.data_folder = recovery.data_folder = lambda: pathlib.Path(sys.argv[1])
app = QApplication([])
def act():
    user = Driver(next(w for w in app.topLevelWidgets() if isinstance(w, window.Window)))
    {body}
QTimer.singleShot(0, act)
sys.exit(application.main(sys.argv[2:]))
"""
    command = [sys.executable, "-c", script, tmp_path / "data", DATA / "iris.csv"]
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    return subprocess.run(
        command, check=False, capture_output=True, text=True, timeout=100, env=environment
    )


def test_work_comes_back_after_the_process_is_killed(user, tmp_path):
    body = (
        "user.type(user.window.side.parameters.cards[0].means[0], '4.25'); "
        "user.wait_until(lambda: any(recovery.data_folder().glob('*/*.covary'))); "
        "os.kill(os.getpid(), 9)"
    )
    assert run_window(tmp_path, body).returncode != 0
    assert user.window.recovery.offer()
    user.answer("Recover")
    assert (user.page.table.name, user.held.means[0, 2]) == ("iris.csv", 4.25)
    assert user.window.isWindowModified()
    user.window.close_unasked()
    assert not list((tmp_path / "data" / "recovery").iterdir())


def test_closing_in_the_middle_of_a_fit_exits_cleanly(tmp_path):
    body = (
        "user.example('qda'); user.type(user.window.side.data.rows, '2000000'); "
        "user.push('Mixture', settle=False); "
        "user.wait_until(lambda: any('EM' in t.title for t in user.store.worker.tasks.values())); "
        "user.window.close_unasked()"
    )
    ended = run_window(tmp_path, body)
    assert (ended.returncode, "Traceback" in ended.stderr) == (0, False)


def test_a_long_fit_shows_progress_leaves_the_window_live_and_can_be_cancelled(user):
    user.type(user.window.side.data.rows, "1000000")
    user.push("Keep sample")
    user.click(user.button("Mixture"))
    user.window.side.options.components.setFocus()
    user.key(Qt.Key.Key_A, CTRL)
    user.write("5-20\r")
    user.wait_until(user.window.status.cancel.isVisible)
    assert user.plot.draggable is None  # The fit of two components would now be stale.
    user.click(user.window.status.cancel)
    assert user.plot.problem.startswith("Cancelled")
    user.push("Fit", settle=False)
    user.wait_until(lambda: user.store.worker.tasks)
    user.push("LDA")
    time.sleep(0.05)
    user.settle()
    assert user.plot.draggable.model.kind.key == "lda"


def test_scores_of_a_large_table_lag_and_the_handle_does_not(user):
    user.type(user.window.side.data.rows, "1000000")
    user.push("Keep sample")
    start, before = user.mean("A"), user.held.means[0, 0]
    user.press(start)
    user.move(start + QPoint(40, 0))
    assert user.plot.draggable.gaussians.means[0, 0] > before
    assert user.window.side.parameters.figures.text().endswith("accuracy …")
    user.release(start + QPoint(40, 0))
    assert "%" in user.window.side.parameters.figures.text()


def test_hidden_tabs_do_no_work(user):
    working = user.tab("Working").sheets
    user.tab("Scores")
    sheets = working.sheets
    user.drag(user.mean("A"), 20, 0)
    assert working.sheets is sheets
    assert user.tab("Working").sheets.sheets != sheets


def test_an_unexpected_error_is_logged_and_shown_and_the_work_stays(user, monkeypatch):
    guard, before = Guard(user.window), user.page
    monkeypatch.setattr(sys, "excepthook", guard)
    user.store.run("Breaking", lambda: 1 / 0, print)
    user.settle()
    assert "ZeroDivisionError" in user.answer("OK")
    assert "1 / 0" in guard.log_file.read_text(encoding="utf-8")
    assert user.page is before


def test_the_gallery_and_presentation_mode(user):
    user.push("Examples…")
    gallery = user.dialog(Gallery)
    for items, place in ((gallery.lessons, 1), (gallery.list, 0)):
        user.click(items.viewport(), items.visualItemRect(items.item(place)).center())
    user.activate()
    assert user.page.probe == (3.4,)
    user.key(Qt.Key.Key_F5)
    assert user.window.isFullScreen()
    assert not user.window.side.parameters.isVisible()
    user.drag(user.mean("A"), -20, 0)
    user.key(Qt.Key.Key_PageDown)
    assert (user.page.title, user.dialog(QMessageBox)) == ("A cut-off and its two errors", None)
    user.key(Qt.Key.Key_Escape)
    assert user.window.side.parameters.isVisible()


@pytest.mark.parametrize("key", ["penguins", "five-points", "spam", "likelihood"])
def test_everything_fits_a_small_screen_and_has_a_name(user, key):
    user.example(key)
    user.window.resize(1280, 720)
    user.settle()
    assert user.window.size().toTuple() == (1280, 720)
    focusable = [
        w
        for w in user.window.centralWidget().findChildren(QWidget)
        if w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    unnamed = [
        w
        for w in focusable
        if not (w.accessibleName() or w.parent().accessibleName() or getattr(w, "text", str)())
    ]
    assert unnamed == []


def test_scoring_another_table_never_overwrites_the_project(user, tmp_path):
    user.open(DATA / "iris.csv")
    user.with_file(tmp_path / "work", "save")
    user.with_file(DATA / "iris.csv", "score")
    assert user.page.is_imported
    assert user.window.session.path is None


def test_saving_takes_what_is_being_typed_and_quitting_waits_for_it(user, tmp_path):
    user.with_file(tmp_path / "work", "save")
    user.click(user.window.side.parameters.cards[0].means[0])
    user.write("9")
    user.window.menus.actions["save"].trigger()
    user.window.close_unasked()
    assert read_project(tmp_path / "work.covary").page.truth.gaussians.means[0, 0] == 9


@pytest.mark.skipif(sys.platform != "linux", reason="Desktop entries are for Linux.")
def test_it_adds_itself_to_the_applications_menu(user, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    user.command("desktop")
    entry = (tmp_path / "applications" / "covary.desktop").read_text()
    assert f'Exec="{sys.executable}" "{DATA.parents[1] / "main.py"}" %f' in entry
    assert "*.covary" in (tmp_path / "mime" / "packages" / "covary.xml").read_text()
