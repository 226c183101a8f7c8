"""Building a lesson from pages."""

import zipfile
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.data.row_choice import RowIds
from engine.files.stored.examples import lessons
from engine.files.stored.project_file import read_project
from engine.kinds import KINDS
from engine.project import edits, paging
from engine.project.across_pages import compared
from gui.dialogs.gallery import Gallery
from gui.dialogs.page import PageDialog
from gui.dialogs.preview import Preview
from tests.gui.driver import CTRL, LEFT, PLAIN, SHIFT
from tests.helpers import DATA

Key = Qt.Key


def names(user):
    return [page.name for page in user.store.project.pages]


def steps(user):
    return [step.name for step in user.store.history.past]


def tab_at(user, place):
    tabs = user.window.pages.tabs
    return tabs.mapTo(user.window, tabs.tabRect(place).center())


def rename(user, title):
    user.key(Key.Key_R, CTRL | SHIFT)
    dialog = user.dialog(PageDialog)
    QTest.keyClicks(dialog.title, title)
    user.answer("OK", PageDialog)


@pytest.fixture
def lesson(user):
    """LDA and QDA of one table, open at the second."""
    user.open(DATA / "iris.csv")
    user.command("lda")
    user.key(Key.Key_D, CTRL)
    user.command("qda")
    return user


def test_each_edit_of_the_pages_is_one_named_step(user):
    tabs = user.window.pages.tabs
    assert not tabs.isVisible()
    rename(user, "One")
    user.key(Key.Key_D, CTRL)
    user.key(Key.Key_N, CTRL | SHIFT)
    rename(user, "<b>Three & more")
    assert tabs.tabText(2) == "3  <b>Three && more"
    user.key(Key.Key_PageUp, CTRL | SHIFT)
    assert names(user) == ["One", "<b>Three & more", "One (copy)"]
    start = tab_at(user, 0)
    user.drag(start, tab_at(user, 2).x() - start.x() + 10, 0, steps=12)
    assert names(user) == ["<b>Three & more", "One (copy)", "One"]
    assert (tabs.currentIndex(), tabs.tabText(2), user.page.title) == (2, "3  One", "One")
    user.key(Key.Key_D, CTRL | SHIFT)
    assert names(user) == ["<b>Three & more", "One (copy)"]
    assert steps(user) == [
        "Edit a page",
        "Duplicate a page",
        "Add a page",
        "Edit a page",
        "Move a page",
        "Move a page",
        "Delete a page",
    ]
    for _ in range(6):
        user.key(Key.Key_Z, CTRL)
    assert names(user) == ["One"]
    assert not user.window.menus.actions["delete page"].isEnabled()


def test_a_double_click_renames_that_page(lesson):
    QTest.mouseDClick(lesson.window.windowHandle(), LEFT, PLAIN, tab_at(lesson, 0))
    lesson.settle()
    QTest.keyClicks(lesson.dialog(PageDialog).title, "First")
    lesson.answer("OK", PageDialog)
    assert names(lesson) == ["First", "QDA, iris.csv"]


def test_turning_is_no_edit_and_each_page_keeps_its_look(lesson, tmp_path):
    user, path = lesson, tmp_path / "lesson.covary"
    user.with_file(path, "save")
    before = steps(user)
    user.command("zoom in")
    zoomed = user.plot.frame.x
    user.tab("Rows")
    user.tab("Working")
    user.click(tab_at(user, 0))
    assert (user.page.settings.kind.key, user.store.view, user.store.tab) == (
        "lda",
        "Plane",
        "Results",
    )
    assert user.plot.frame.x != pytest.approx(zoomed)
    for key in (Key.Key_PageDown, Key.Key_PageUp, Key.Key_PageDown):  # With its plane unseen.
        user.key(key, CTRL)
    assert (user.store.view, user.store.tab) == ("Rows", "Working")
    user.tab("Plane")
    assert user.plot.frame.x == pytest.approx(zoomed)
    user.click(tab_at(user, 0))
    assert (steps(user), user.window.isWindowModified()) == (before, False)

    user.command("save")
    first, second = read_project(path).pages
    assert (first.view.box, second.view.box[0], second.view.tab) == (
        None,
        pytest.approx(zoomed),
        "Working",
    )
    assert first.table is second.table
    assert sum(name.startswith("table") for name in zipfile.ZipFile(path).namelist()) == 1


def test_undo_goes_to_the_page_of_the_edit(lesson):
    lesson.click(tab_at(lesson, 0))
    lesson.key(Key.Key_Z, CTRL)
    assert (lesson.window.pages.tabs.currentIndex(), lesson.page.settings.kind.key) == (1, "lda")
    lesson.click(tab_at(lesson, 0))
    lesson.command("redo")
    assert (lesson.window.pages.tabs.currentIndex(), lesson.page.settings.kind.key) == (1, "qda")


def test_what_is_being_typed_stays_on_its_page(lesson):
    lesson.click(lesson.window.side.parameters.cards[0].prior)
    lesson.key(Key.Key_A, CTRL)
    lesson.write("0.5")
    lesson.click(tab_at(lesson, 0))
    first, second = lesson.store.project.pages
    assert (first.parameters, second.parameters.priors[0]) == (None, 0.5)


def test_going_back_repeats_no_fit(user):
    user.open(DATA / "three_clusters.csv")
    user.command("mixture")
    fit = user.store.results.fit
    user.store._cache._most_idle_bytes = 0  # As when other pages hold large tables.
    user.command("drawn page")
    user.drag(user.mean("A"), 40, 40, steps=10)
    started = []
    user.store.worker.changed.connect(
        lambda: started.extend(t.title for t in user.store.worker.tasks.values())
    )
    user.click(tab_at(user, 0))
    assert user.store.results.fit.bic == fit.bic
    assert not any(started)


def test_results_compare_the_pages_until_the_rows_of_one_are_edited(lesson):
    (sheet,) = lesson.tab("Pages").sheets
    assert [row[0] for row in sheet.rows] == ["1 LDA", "2 QDA"]
    assert [row[3] for row in sheet.rows] == pytest.approx([-263.2037, -188.3756], abs=1e-4)
    lesson.type(lesson.window.side.parameters.cards[0].name, "bristly")
    first, second = lesson.store.project.pages
    assert (first.table["Species"].text[0], second.table["Species"].text[0]) == (
        "setosa",
        "bristly",
    )
    assert "Left out: page 1. The table was edited" in lesson.tab("Pages").sheets[0].caption
    lesson.command("undo")
    assert lesson.page.table is first.table


def test_a_table_and_an_example_go_on_new_pages(user):
    first = user.page.title
    user.with_file(DATA / "three_clusters.csv", "page from file")
    user.key(Key.Key_G, CTRL | SHIFT)
    user.answer("Open", Gallery)
    assert len(names(user)) == 3
    assert (names(user)[0], user.store.project.pages[1].table.name) == (first, "three_clusters.csv")
    assert not user.window.menus.actions["reread"].isEnabled()
    user.command("previous page")
    assert user.window.menus.actions["reread"].isEnabled()


@pytest.mark.parametrize("way", ["open", "example", "new", "paste"])
def test_nothing_closes_other_pages_unasked(lesson, tmp_path, way):
    lesson.with_file(tmp_path / "lesson.covary", "save")
    QApplication.clipboard().setText("a\tb\n1\t2\n2\t5\n4\t3\n7\t1\n")
    act = {
        "open": lambda: lesson.open(DATA / "three_clusters.csv"),
        "example": lambda: lesson.example("qda", may_add=True),
        "new": lambda: lesson.command("new line"),
        "paste": lambda: lesson.command("paste"),
    }[way]
    act()
    assert "This project has 2 pages" in lesson.answer("Add as a page")
    assert (len(names(lesson)), lesson.window.session.path.name) == (3, "lesson.covary")
    act()
    lesson.answer("Start a new project")
    lesson.discard()
    count = len(lessons()["LDA and QDA"]) if way == "example" else 1
    assert (len(names(lesson)), lesson.window.session.path) == (count, None)


def test_scoring_drawing_and_reading_again_keep_the_other_pages(lesson):
    first, second = (page.settings for page in lesson.store.project.pages)
    lesson.with_file(DATA / "iris.csv", "score")
    assert lesson.page.is_imported
    lesson.command("previous page")
    lesson.command("reread")
    lesson.wait_until(lesson.dialog(Preview).open_button.isEnabled)
    lesson.answer("Open", Preview)
    assert (len(names(lesson)), steps(lesson)[-1]) == (3, "Read the file again")
    lesson.command("undo")
    assert [page.settings for page in lesson.store.project.pages[:2]] == [first, second]
    lesson.with_file(DATA / "three_clusters.csv", "page from file")
    lesson.command("draw")
    assert (len(names(lesson)), lesson.page.is_drawn) == (5, True)


def test_thirty_long_titles_leave_room_for_the_hint(user):
    rename(user, "A long title " * 12)
    for _ in range(29):
        user.window.menus.actions["duplicate page"].trigger()
    user.settle()
    window, strip = user.window, user.window.pages
    assert (window.width(), strip.width() <= 640) == (1280, True)
    assert strip.tabs.rect().contains(strip.tabs.tabRect(29))
    menu = strip.all.menu()
    menu.popup(QPoint())
    QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(menu.actions()[3]).center())
    user.activate()
    assert user.store.project.current == 3
    assert strip.tabs.rect().contains(strip.tabs.tabRect(3).center())


def test_presenting_steps_through_the_pages(lesson):
    lesson.key(Key.Key_F5)
    lesson.activate()
    for _ in range(2):
        lesson.key(Key.Key_PageUp)
    assert (lesson.store.project.current, len(names(lesson))) == (0, 2)


def test_a_page_that_arrives_during_a_drag_is_not_overwritten_by_it(user):
    first, start = user.page, user.mean(user.store.results.draggable.names[0])
    user.press(start)
    user.move(start + QPoint(10, 10))
    user.window.opener.open(DATA / "three_clusters.csv", as_page=True)  # As if slow to read.
    user.settle()
    arrived = user.page
    user.move(start + QPoint(30, 30))
    user.release(start + QPoint(30, 30))
    assert arrived.table.name == "three_clusters.csv"
    assert user.store.project.pages == (first, arrived)


def test_a_page_never_shows_the_axes_of_another_while_it_waits(lesson, monkeypatch):
    lesson.store.edit("Axes", lambda page: edits.with_view(page, axes="discriminant"))
    lesson.settle()
    others, seen = lesson.store.scene.projection, []
    assert others.titles[0].startswith("Discriminant")
    monkeypatch.setattr("engine.scheduler.FRAME", 0)  # As for a large table.
    store, available = lesson.store, lambda ask: lesson.store.results.available(ask)
    store.changed.connect(lambda: seen.append(available(lambda: store.scene.projection)))
    lesson.window.session.add_pages([edits.with_kind(lesson.page, KINDS["mixture"])])
    lesson.settle()
    assert seen
    assert not any(projection is others for projection in seen)


def test_the_view_stays_while_the_rows_are_read_anew(lesson, monkeypatch):
    lesson.tab("Profile")
    monkeypatch.setattr("engine.scheduler.FRAME", 0)  # As for a large table.
    lesson.store.edit("Exclude", lambda page: edits.with_rows(page, excluded=RowIds(b"\x10")))
    lesson.settle()
    assert lesson.store.view == "Profile"


@pytest.mark.parametrize("way", ["model", "reread"])
def test_a_page_keeps_its_words_when_its_contents_are_replaced(lesson, tmp_path, way):
    lesson.store.edit("Rename", lambda page: paging.renamed(page, "Step 2", "Note the tilt."))
    if way == "model":
        lesson.with_file(tmp_path / "model.json", "export json")
        lesson.tab("Profile")
        lesson.open(tmp_path / "model.json")
        assert (steps(lesson)[-1], lesson.store.view) == ("Load a model", "Profile")
    else:
        lesson.command("reread")
        lesson.wait_until(lesson.dialog(Preview).open_button.isEnabled)
        lesson.answer("Open", Preview)
        assert steps(lesson)[-1] == "Read the file again"
    assert (lesson.page.title, lesson.page.caption) == ("Step 2", "Note the tilt.")


def test_a_page_that_hides_its_answers_is_not_compared(lesson):
    first, second = (project := lesson.store.project).pages
    homework = replace(first, slide=replace(first.slide, hides_answers=True))
    sheet = compared(replace(project, pages=(homework, second)))
    assert [row[0] for row in sheet.rows] == ["2 QDA"]
    assert "Left out: page 1. Its answers are hidden." in sheet.caption
