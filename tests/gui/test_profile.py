from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from engine.kinds import KINDS
from engine.models.decision import Decision
from engine.project import edits
from engine.project.page import Project
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.view import ProfileLook
from gui.plot.figure import Figure
from gui.plot.profile import Profile
from gui.plot.profile_marks import Handle
from gui.plot.state import PlotState
from gui.plot.views import view_of
from tests.gui.driver import CTRL, PLAIN, SHIFT
from tests.helpers import example, table_of


def wide_page(columns, classes=2):
    y = np.arange(40 * classes) % classes
    x = np.random.default_rng(0).normal(size=(len(y), columns)) + y[:, None]
    return edits.with_kind(
        edits.with_label(edits.from_table(table_of(x, [f"k{i}" for i in y])), "y"), KINDS["nb"]
    )


def opened(user, page, **look):
    user.store.open(Project.of(edits.with_view(page, profile=ProfileLook(**look))))
    user.settle()
    return user.tab("Profile")


def names(plot):
    return [name for _, name in plot.getAxis("left")._tickLevels[0]]


def turn_wheel(user, at, turn, keys=PLAIN):
    places = QPointF(at), QPointF(user.window.mapToGlobal(at)), QPoint(), QPoint(0, turn)
    event = QWheelEvent(*places, Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(user.window.windowHandle(), event)
    user.settle()


@pytest.mark.parametrize("standardised", [True, False])
def test_a_mean_follows_the_pointer_as_one_step_of_undo(user, standardised):
    page = edits.with_all_columns(example("wine").page)
    plot = opened(user, page, standardised=standardised, by_separation=True).plot
    assert names(plot)[1].startswith("proline")
    before, start = user.held, user.grip(("mean", 1, 1), plot)
    user.drag(start + QPoint(0, 1), 30, 20)
    assert (user.grip(("mean", 1, 1), plot) - start - QPoint(30, 0)).manhattanLength() <= 1
    assert np.argwhere(user.held.means != before.means).tolist() == [[1, 12]]
    assert plot.marks.value(Handle("mean", 1, 1)).startswith(f"2: μ = {user.held.means[1, 12]:.4g}")
    user.command("undo")
    np.testing.assert_array_equal(user.held.means, before.means)


@pytest.mark.parametrize(("kind", "changed"), [("lda", [0, 1, 2]), ("qda", [1])])
def test_a_spread_changes_for_the_classes_that_share_it(user, kind, changed):
    plot = opened(user, edits.with_kind(example("iris").page, KINDS[kind])).plot
    before, start = user.held, user.at(plot, plot.marks.place(Handle("left", 1, 1)))
    right = user.grip(("right", 1, 1), plot)
    user.drag(start, -15, 0)
    assert user.grip(("right", 1, 1), plot).x() == pytest.approx(right.x() + 15, abs=1)
    grown = ~np.isclose(user.held.deviations, before.deviations)
    assert np.argwhere(grown).tolist() == [[index, 1] for index in changed]


def test_ctrl_snaps_and_escape_cancels_while_the_axes_hold_still(user):
    plot = opened(user, example("iris").page, standardised=False).plot
    user.drag(user.grip(("mean", 0, 0), plot), 33, 0, CTRL)
    assert user.held.means[0, 0] == 5.5
    page, axes, start = user.page, plot.marks.strips.axes, user.grip(("mean", 2, 0), plot)
    user.press(start)
    user.move(start + QPoint(300, 0))
    assert user.held.means[2, 0] > 9
    assert plot.marks.strips.axes is axes
    user.key(Qt.Key.Key_Escape)
    user.release(start)
    assert user.page == page


def test_a_locked_mean_stays_locked_where_it_is_put(user):
    results = Results(
        edits.with_mixture(
            edits.with_kind(example("iris").page, KINDS["mixture"]), components=(2, 2)
        )
    )
    plot = opened(user, edits.toggle_lock(results.page, results.model, 0, "means")).plot
    user.drag(user.grip(("mean", 0, 1), plot), 20, 0)
    put = user.held.means[0]
    user.command("fit")
    assert user.held.means[0] == pytest.approx(put)
    assert put[1] > results.model.gaussians.means[0, 1]


def test_every_one_of_many_columns_is_reached_by_wheel_zoom_and_keys(user):
    view = opened(user, wide_page(200))
    plot, inside = view.plot, user.at(view.plot, (5, 200))
    assert names(plot)[:12] == [f"c{index}" for index in range(12)]
    turn_wheel(user, inside, -120 * 80)
    assert names(plot)[-1] == "c199"
    for _ in range(6):
        user.click(view.more)
    assert plot.marks.strips.visible == range(200)
    turn_wheel(user, user.at(plot, (5, plot.key.height)), 120 * 40, CTRL)
    assert plot.marks.strips.lane(2) >= 24
    user.click(inside)
    for _ in range(3):  # Past the two classes of the key.
        user.key(Qt.Key.Key_Tab)
    before = user.held.means
    for _ in range(20):
        user.key(Qt.Key.Key_Down)
    user.key(Qt.Key.Key_Right, SHIFT)
    assert "c20" in names(plot)
    assert np.argwhere(user.held.means > before).tolist() == [[0, 20]]


def test_a_class_that_is_singled_out_is_grabbed_before_its_neighbours(user):
    plot = opened(user, wide_page(3, 40)).plot
    user.click(user.grip(("class", 20), plot))
    before = user.held.means
    user.drag(user.grip(("mean", 20, 0), plot) + QPoint(0, 9), 25, 0)
    assert np.argwhere(user.held.means != before).tolist() == [[20, 0]]


def test_a_click_on_a_line_selects_its_row(user):
    x = np.random.default_rng(0).normal(size=(60, 3))
    x[7], x[9, 1] = [4, 4, np.nan], np.nan
    view = opened(user, edits.from_table(table_of(x, ["a", "b"] * 30)))
    user.click(view.rows, QPoint(6, view.rows.height() // 2))
    plot = view.plot
    between = plot.marks.strips.lines(x[[7]])[0, :2].mean(axis=0)
    user.click(user.at(plot, between))
    assert user.store.selection.tolist() == [7]
    np.testing.assert_array_equal(plot.selected.values, x[[7]])
    lit = user.window.grab().toImage().pixelColor(user.at(plot, between))
    assert lit.lightness() < 150
    user.click(user.at(plot, (2, plot.frame.height - 2)))
    assert not len(user.store.selection)


def test_every_kind_of_page_can_be_dragged(user):
    iris = example("iris")
    pages = [example(key).page for key in ("qda", "mda", "clusters", "gaps", "limits", "noise")]
    pages += [edits.from_model(iris.model, Decision(), None, False)]
    pages += [edits.with_transform(iris.page, "log")]
    for page in pages:
        view = opened(user, page, rows=True, by_separation=True)
        plot, before = view.plot, user.held.means
        column = plot.marks.strips.axes.places[0]
        user.drag(user.grip(("mean", 0, 0), plot), 12, 0)
        assert np.argwhere(user.held.means > before).tolist() == [[0, column]]
        assert view.rows.isVisible() == page.has_rows == (plot.rows is not None)


def test_a_figure_shows_all_the_columns_without_a_store(qtbot):
    page = edits.with_view(wide_page(13), shown="Profile", profile=ProfileLook(rows=True))
    with closing(Figure(view_of, PlotState(Scene(Results(page))))) as figure:
        drawing = figure.svg().decode()
    assert all(f">c{index}<" in drawing for index in range(13))
    assert "<image" not in drawing


def test_a_figure_of_too_many_columns_shows_those_in_sight(user):
    plot = opened(user, wide_page(200)).plot
    turn_wheel(user, user.at(plot, (5, 200)), -120 * 80)
    with closing(Figure(Profile, plot.state, seen=[plot])) as figure:
        assert names(figure.plots[0]) == [f"c{index}" for index in plot.marks.strips.visible]
        assert figure.plots[0].titles[0].endswith("to 200 of 200")


def test_the_zoom_commands_reach_the_profile(user):
    plot = opened(user, wide_page(60, 3)).plot
    usual = plot.marks.strips.height
    user.command("zoom in")
    assert plot.marks.strips.height == pytest.approx(usual / 0.8)
    user.command("fit view")
    assert plot.marks.strips.visible == range(60)
    user.tab("Rows")
    assert not user.window.menus.actions["zoom in"].isEnabled()
