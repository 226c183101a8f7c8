from contextlib import closing

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif

from engine.data.table import Table
from engine.project import edits
from engine.project.page import Project
from engine.project.pairs import CellScene, PairsScene
from engine.project.results import Results
from engine.project.scene import Scene
from gui.plot.figure import Figure
from gui.plot.state import PlotState
from gui.plot.views import view_of
from tests.gui.driver import CTRL, LEFT, PLAIN, SHIFT


def pairs(user, example=None, kind=None):
    if example:
        user.example(example)
    if kind:
        user.command(kind)
    return user.tab("Pairs").plot


def at(user, plot, cell, place):
    grid = plot.matrix
    return user.at(plot, grid.corner(cell) + grid.frames[cell].pixels(np.array(place, float)))


def enter(user, plot, cell):
    user.move(user.at(plot, plot.matrix.corner(cell) + 2))
    assert plot.cell == cell
    return plot.handles


def picture(plot, cell):
    corner = plot.mapFromScene(plot.box.scenePos())
    return plot.grab(plot.matrix.rects[cell].toRect().translated(corner)).toImage()


def shown(plot):
    return [feature.name for feature in plot.matrix.features]


def table(rows, gaps=False):
    random = np.random.default_rng(0)
    y = np.arange(rows) % 2
    x = random.normal(size=(3, rows)) + 4 * y
    if gaps:
        x[1, ::10] = np.nan
    cells = {name: pl.Series(values).fill_nan(None) for name, values in zip("abc", x, strict=True)}
    return x, edits.from_table(Table.of("t", cells | {"class": [f"c{n}" for n in y]}))


def test_a_mean_moves_in_its_two_columns_and_the_other_cells_follow(user):
    plot = pairs(user, "iris", "qda")
    before, grid, pictures = user.held, plot.matrix, [picture(plot, c) for c in ((0, 2), (2,))]
    start = at(user, plot, (2, 3), before.means[0, 2:])
    user.press(start)
    user.move(start + QPoint(20, -10))
    moved = before.means.copy()
    moved[0, 2:] += np.array([20, -10]) / grid.frames[2, 3].scale
    assert user.held.means == pytest.approx(moved)
    assert plot.matrix == grid
    assert plot.readout()[1] == f"μ = ({moved[0, 2]:.4g}, {moved[0, 3]:.4g})"
    user.release(start + QPoint(20, -10))
    user.move(user.at(plot, (2, 2)))
    assert plot.matrix.box == grid.box
    assert picture(plot, (0, 2)) != pictures[0]
    assert picture(plot, (2,)) != pictures[1]
    user.command("undo")
    assert (user.held.means == before.means).all()
    assert picture(plot, (0, 2)) == pictures[0]

    user.drag(start, 20, -8, SHIFT)
    assert np.argwhere(user.held.means != before.means).tolist() == [[0, 2]]
    user.command("undo")
    user.drag(start, 23, -17, CTRL)
    assert (2 * user.held.means[0, 2:] % 1 == 0).all()
    user.command("undo")
    user.press(start)
    user.move(start + QPoint(20, 0))
    user.key(Qt.Key.Key_Escape)
    user.release(start + QPoint(20, 0))
    assert (user.held.means == before.means).all()


def test_reshaping_obeys_the_family(user):
    plot = pairs(user, "iris")
    for kind in ("qda", "lda", "nb"):
        user.command(kind)
        before = user.held.covariances
        user.drag(user.at(plot, enter(user, plot, (0, 1)).ends[0, 0]), 9, 9)
        after = user.held.covariances
        assert not np.allclose(after[0, :2, :2], before[0, :2, :2])
        assert after[:, 2:, 2:] == pytest.approx(before[:, 2:, 2:])
        assert after[1] == pytest.approx(after[0] if kind == "lda" else before[1])
        assert (after[0, 0, 1] == 0) == (kind == "nb")


def test_the_diagonal_sets_one_deviation_and_keeps_the_correlations(user):
    plot = pairs(user, "iris", "qda")
    before = user.held
    user.drag(user.at(plot, enter(user, plot, (2,)).ends[2, 0]), 9, 0)
    expected = before.deviations.copy()
    expected[2, 2] += 9 / plot.matrix.frames[2,].scale[0]
    assert user.held.deviations == pytest.approx(expected)
    scale = expected[2] / before.deviations[2]
    assert user.held.covariances[2] == pytest.approx(before.covariances[2] * np.outer(scale, scale))


def test_the_keyboard_reaches_a_cell_moves_a_mean_and_opens_the_plane(user):
    plot = pairs(user, "iris", "qda")
    before = user.held.means
    plot.setFocus()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Tab, Qt.Key.Key_Up):
        user.key(key)
    assert plot.cell == (1, 2)
    assert np.argwhere(user.held.means > before).tolist() == [[0, 2]]
    user.key(Qt.Key.Key_Return)
    assert user.store.view == "Plane"
    assert user.store.scene.projection.titles == ("Sepal.Width", "Petal.Length")


def test_a_click_selects_a_row_everywhere_and_a_double_click_opens_the_cell(user):
    plot = pairs(user, "iris")
    x, plain = user.store.results.data.x, picture(plot, (2, 3))
    row = int(x[1].argmax())
    user.click(at(user, plot, (0, 1), x[:2, row]))
    assert user.store.selection.tolist() == [row]
    assert picture(plot, (2, 3)) != plain
    place = at(user, plot, (1, 3), x[[1, 3], 60])
    QTest.mouseDClick(user.window.windowHandle(), LEFT, PLAIN, place)
    user.settle()
    assert user.store.view == "Plane"
    assert user.store.scene.projection.titles == ("Sepal.Width", "Petal.Width")
    assert user.store.selection.tolist() == [row]


def test_the_lasso_selects_in_any_cell(user):
    plot = pairs(user, "iris")
    x = user.store.results.data.x
    user.command("lasso")
    for cell, corners, expected in (
        ((1, 2), [(2.1, 2.4), (4.6, 2.4), (4.6, 0.8), (2.1, 0.8)], x[2] < 2.4),
        ((3,), [(0.8, 0.1), (1.2, 0.1), (2.55, 0.1)], x[3] > 0.8),
    ):
        path = [at(user, plot, cell, corner) for corner in corners]
        user.press(path[0])
        for corner in path[1:]:
            user.move(corner)
        user.release(path[-1])
        assert user.store.selection.tolist() == np.flatnonzero(expected).tolist()
    assert not user.store.results.is_edited


def test_of_many_columns_the_best_are_shown_until_the_user_chooses(user):
    user.example("wine")
    view = user.tab("Pairs")
    plot, names = view.plot, [feature.name for feature in user.store.scene.features]
    order = [names[place] for place in np.argsort(-f_classif(*load_wine(return_X_y=True))[0])]
    assert set(shown(plot)) == set(order[:6])
    assert view.caption.text() == "The 6 of 13 columns that best separate the classes"
    user.drag(user.at(plot, enter(user, plot, (0, 1)).means[2]), 0, -20)
    assert set(shown(plot)) == set(order[:6])

    view.choose.menu().popup(QPoint())
    for place in (0, 6, 7, 8, 9):  # The last is one too many.
        view.columns.scrollToItem(view.columns.item(place))
        box = view.columns.visualItemRect(view.columns.item(place))
        user.click(view.columns.viewport(), QPoint(box.left() + 9, box.center().y()))
    assert view.columns.item(9).checkState() == Qt.CheckState.Unchecked
    view.choose.menu().close()
    user.activate()
    assert set(shown(plot)) == set(user.page.view.pairs) == set(order[1:9])
    assert view.caption.text() == "8 chosen columns of 13"
    user.click(view.automatic)
    assert set(shown(plot)) == set(order[:6])


@pytest.mark.parametrize("kind", ["mixture", "mda", "normal", "no data"])
def test_every_kind_of_model_can_be_dragged(user, kind):
    page = table(60, gaps=True)[1]
    if kind == "no data":
        page = edits.from_model(Results(page).model, page.settings.decision, None, False)
    user.store.open(Project.of(page))
    plot = pairs(user, kind=None if kind == "no data" else kind)
    before = user.held.means
    user.drag(user.at(plot, enter(user, plot, (0, 2)).means[0]), 10, 10)
    assert np.argwhere(user.held.means != before).tolist() == [[0, 0], [0, 2]]
    assert not plot.problem


def test_a_row_with_a_gap_is_selected_in_its_band(user):
    x, page = table(60, gaps=True)
    user.store.open(Project.of(page))
    plot = pairs(user)
    assert plot.matrix.has_gaps == (False, True, False)
    user.click(at(user, plot, (0, 1), (x[0, 20], plot.matrix.gap_places[1])))
    assert user.store.selection.tolist() == [20]


def test_a_cell_counts_all_of_many_rows():
    x, page = table(40_000)
    cell = CellScene(PairsScene(Results(page)), (0, 2))
    counts = cell.cells(((-9, 9), (-8, 12)), (9, 5)).sum(axis=0)[1:-1, 1:-1]
    assert (counts == np.histogram2d(x[0], x[2], (9, 5), ((-9, 9), (-8, 12)))[0]).all()
    assert not cell.is_rough


def test_layers_apply_and_a_figure_is_made_of_shapes(user):
    assert "Pairs" not in user.places()
    plot = pairs(user, "iris")
    for layer in ("points", "ellipses", "densities", "grid"):
        before = picture(plot, (2, 3))
        user.command(layer)
        assert picture(plot, (2, 3)) != before
        user.command(layer)
    assert not user.window.menus.actions["boundary"].isEnabled()
    state = PlotState(Scene(Results(edits.with_view(user.page, shown="Pairs"))))
    with closing(Figure(view_of, state)) as figure:
        drawing = figure.svg().decode()
    assert "<image" not in drawing
    assert drawing.count("<path") > 6 * 150
    assert all(name in drawing for name in shown(plot))
