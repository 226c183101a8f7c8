"""The three panes, and how they share the window."""

import pytest
from PySide6.QtGui import QFont

from engine.sheets import PValue, Share, Sheet, as_text, formatted
from gui.panels.sheet_layout import SheetLayout
from tests.helpers import DATA


@pytest.mark.parametrize("example", ["qda", "automatic", "gaps", "wine"])
def test_the_canvas_the_results_and_the_parameters_all_have_room_at_720(user, example):
    window = user.window
    window.resize(1280, 720)
    user.example(example)
    assert window.size().toTuple() == (1280, 720)
    assert user.plot.height() >= 520
    line = window.fontMetrics().height() + 2
    assert window.reading.results.viewport().height() >= 25 * line
    mean = window.side.parameters.cards[0].means[0]
    assert mean.visibleRegion().boundingRect() == mean.rect()


@pytest.mark.parametrize("name", ["canvas", "reading"])
def test_either_pane_fills_the_window_and_goes_back(user, name):
    pane = getattr(user.window, name)
    before = pane.width()
    user.click(pane.fill)
    assert pane.width() == user.window.width()
    user.click(pane.fill)
    assert pane.width() == before


def test_a_folded_section_shows_a_summary_and_stays_as_the_user_left_it(user):
    data = user.window.side.folds["Data"]
    assert (data.is_open, data.summary.text()) == (False, "Drawn sample of 200 rows")
    user.example("iris")
    assert (data.is_open, data.summary.text()) == (True, "")
    user.click(data.toggle)
    user.example("wine")
    assert (data.is_open, data.summary.text()) == (False, "wine.csv, 178 rows")


def test_the_plot_follows_every_move_of_a_drag(user):
    start = user.mean("B")
    user.press(start)
    user.move(start + type(start)(30, 0))
    assert user.plot.draggable.gaussians.means[1, 0] > 2
    user.release(start + type(start)(30, 0))


def test_headings_wrap_so_that_a_table_fits_its_pane(qapp):
    header = ["Class", *(f"Component number {n}" for n in range(4))]
    sheet = Sheet("Title", header, [["a", 1, 2.5, 30.25, 4]], "A caption. " * 30)
    wide, narrow = (SheetLayout(sheet, QFont(), room).box for room in (2000, 420))
    assert narrow.width() <= 420 < wide.width()
    assert narrow.height() > wide.height()


def test_shares_and_p_values_are_short_on_screen_and_whole_when_copied():
    cells = [Share(0.95606), Share(1e-7), Share(0.99999), PValue(7.3e-8), PValue(0.04321)]
    assert [*map(formatted, cells)] == ["95.6%", "< 0.1%", "> 99.9%", "< 0.001", "0.043"]
    assert "0.95606\t1e-07\t0.99999\t7.3e-08\t0.04321" in as_text([Sheet("", (), [cells])])


def test_two_classes_on_their_one_axis_still_have_every_view(user, tmp_path):
    lines = (DATA / "iris.csv").read_text().splitlines()
    (path := tmp_path / "two.csv").write_text("\n".join([lines[0], *lines[51:]]))
    user.open(path)
    user.push("LDA")
    assert user.store.scene.dimension == 1
    assert {"Pairs", "Profile", "Parameters"} <= set(user.visit_all())


def test_hiding_the_panels_of_a_presentation_leaves_the_canvas(user):
    window = user.window
    user.command("present")
    user.command("show or hide the panels")
    user.click(window.reading.fill)
    assert not window.canvas.isVisible()
    user.command("show or hide the panels")
    parts = window.side, window.canvas, window.reading
    assert [part.isVisible() for part in parts] == [False, True, False]
