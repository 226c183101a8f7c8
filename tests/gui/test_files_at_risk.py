"""No file is replaced unasked, and what the window says about a file is true."""

import os
import shutil
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine import cli
from engine.files.stored.examples import examples
from engine.files.stored.project_file import read_project, write_project
from engine.project import edits
from engine.project.page import Project
from gui.application import Guard
from tests.gui.driver import CTRL
from tests.helpers import DATA

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="Links need special rights.")


@pytest.mark.parametrize(("command", "name"), [("save", "a.covary"), ("export rows", "a.csv")])
@pytest.mark.parametrize("too_late", [False, True])
def test_what_cancel_says_is_true(user, tmp_path, monkeypatch, command, name, too_late):
    """A slow disk holds the write just before, or in the middle of, the swap of the files."""
    (path := tmp_path / name).write_text("old")
    owner, step = (Path, "replace") if too_late else (os, "fsync")
    reached, freed, real = threading.Event(), threading.Event(), getattr(owner, step)

    def slow(*arguments):
        reached.set()
        freed.wait(30)
        return real(*arguments)

    monkeypatch.setattr(owner, step, slow)
    with monkeypatch.context() as impatient:
        impatient.setattr(user, "settle", QApplication.processEvents)
        user.with_file(path, command)
    cancel = user.window.status.cancel
    user.wait_until(lambda: reached.is_set() and cancel.isVisible())
    user.click(cancel, settle=False)
    freed.set()
    user.settle()
    said = user.window.status.text.text()
    assert (path.read_bytes() != b"old") == too_late
    assert said.endswith(f" {name}." if too_late else "before the file was written.")
    assert (user.window.session.path == path) == (too_late and command == "save")
    assert not list(tmp_path.glob("*.part"))


@pytest.mark.parametrize("reopened", [False, True])
def test_save_asks_before_replacing_a_project_that_changed_on_disk(user, tmp_path, reopened):
    user.with_file(path := tmp_path / "work.covary", "save")
    if reopened:
        user.open(path)
    write_project(path, Project.of(edits.resampled(user.page, size=77)))
    user.type(user.window.side.data.rows, "55")
    user.key(Qt.Key.Key_S, CTRL)
    assert "changed on disk" in user.answer("Cancel")
    assert (read_project(path).page.source.size, user.window.isWindowModified()) == (77, True)
    user.key(Qt.Key.Key_S, CTRL)
    user.answer("Replace")
    assert (read_project(path).page.source.size, user.window.isWindowModified()) == (55, False)
    for _ in range(3):  # Its own saves are no change, even while one is under way.
        user.window.menus.actions["save"].trigger()
    user.settle()
    assert user.dialog() is None


def test_both_versions_can_be_kept_on_quitting(user, tmp_path):
    user.with_file(path := tmp_path / "work.covary", "save")
    write_project(path, Project.of(edits.resampled(user.page, size=77)))
    user.type(user.window.side.data.rows, "55")
    user.window.close()
    user.click(user.button("Save", user.dialog()))
    mine = tmp_path / "mine.covary"
    user.with_file(mine, lambda: user.click(user.button("Save as…", user.dialog())))
    assert [read_project(one).page.source.size for one in (path, mine)] == [77, 55]
    assert not user.window.isVisible()


def is_refused(user, path, command):
    before = path.read_bytes()
    user.with_file(path, command)
    return "would overwrite" in user.answer("OK") and path.read_bytes() == before


def test_no_export_replaces_a_file_that_the_work_was_read_from(user, tmp_path):
    data, test, new = (shutil.copy(DATA / "iris.csv", tmp_path / f"{n}.csv") for n in "abc")
    cli.main(["fit", str(data), "--model=lda", f"-o{(model := tmp_path / 'm.json')}"])
    user.open(data)
    assert is_refused(user, data, "export rows")
    user.with_file(test, user.window.opener.choose_test_file)
    assert is_refused(user, test, "export csv")
    user.open(model)
    assert is_refused(user, model, "export json")
    user.with_file(new, "score")
    user.discard()
    assert is_refused(user, new, "export rows")
    assert is_refused(user, model, "export json")
    user.example("iris")
    user.with_file(new, "export rows")
    assert "predicted" in new.read_text()


@needs_links
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_does_it_through_a_link(user, tmp_path, link):
    user.open(data := shutil.copy(DATA / "iris.csv", tmp_path / "data.csv"))
    for name, command in (("a.covary", "save"), ("a.svg", "export figure")):
        link(data, tmp_path / name)
        assert is_refused(user, tmp_path / name, command)
    user.with_file(project := tmp_path / "work.covary", "save")
    link(project, tmp_path / "b.csv")
    assert is_refused(user, tmp_path / "b.csv", "export rows")
    user.with_file(project, "save as")
    assert user.dialog() is None


@needs_links
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".covary"])
def test_a_loop_of_links_gets_a_message(user, tmp_path, suffix):
    (loop := tmp_path / f"loop{suffix}").symlink_to(loop)
    user.window.opener.open(loop)
    user.settle()
    assert "could not be read" in user.answer("OK")
    if suffix != ".xlsx":
        user.with_file(loop, "save" if suffix == ".covary" else "export json")
        assert "could not be written" in user.answer("OK")
    assert loop.is_symlink()


def test_a_pasted_table_is_unsaved_work(user, tmp_path):
    QApplication.clipboard().setText((DATA / "iris.csv").read_text())
    user.plot.setFocus()
    user.key(Qt.Key.Key_V, CTRL)
    assert user.window.isWindowModified()
    copies = lambda: list((tmp_path / "data").glob("recovery/*.covary"))  # noqa: E731
    user.wait_until(copies, 10)
    assert len(read_project(copies()[0]).page.table) == 150
    user.window.close()
    assert "Pasted data" in user.answer("Cancel")
    assert user.window.isVisible()


def test_control_characters_leave_an_svg_readable(user, tmp_path):
    text = (DATA / "iris.csv").read_text().replace("setosa", "se\x01to\x1bsa")
    (data := tmp_path / "d.csv").write_text(text.replace("Petal.", "Pet\x02al"), "utf-8")
    user.open(data)
    user.with_file(figure := tmp_path / "f.svg", "export figure")
    words = "".join(ElementTree.parse(figure).getroot().itertext())
    assert "se to sa" in words
    assert "Pet alLength" in words


def test_running_out_of_memory_gets_a_plain_message(user, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", Guard(user.window))
    before, too_much = user.page, lambda: bytearray(2**60)
    user.store.run("Reading", too_much, print)
    user.settle()
    assert user.answer("OK").startswith("There is not enough memory.")
    user.window.status.notes.clicked.disconnect()
    user.window.status.notes.clicked.connect(too_much)
    user.window.status.notes.click()
    assert not user.dialog().detailedText()
    assert user.answer("OK").startswith("There is not enough memory.")
    assert user.page is before


def test_next_example_goes_on_from_a_kept_sample(user):
    keys = list(examples())
    user.command("keep")
    user.key(Qt.Key.Key_F5)
    user.key(Qt.Key.Key_PageDown)
    user.discard()
    assert user.window.session.example == keys[keys.index("qda") + 1]


def test_rows_has_room_for_every_prediction(user):
    user.example("clusters")
    rows = user.tab("Rows")
    place = rows.model.place_of("predicted")
    assert rows.model.cell(0, place).startswith("Component")
    assert rows.grid.columnWidth(place) >= rows.grid.sizeHintForColumn(place)
