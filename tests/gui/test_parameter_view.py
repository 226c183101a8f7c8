"""The table of means and spreads, the heat map, and cards that fold."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.project import edits
from engine.project.page import Project
from engine.project.scene import Scene
from engine.stats.families import VII
from gui.plot.figure import Figure
from gui.plot.state import PlotState
from gui.plot.views import view_of
from tests.gui.driver import CTRL
from tests.helpers import table_of

Key = Qt.Key


def show(user, kind, classes=3, columns=4, each=20):
    random, y = np.random.default_rng(1), np.repeat(np.arange(classes), each)
    x = random.normal(size=(len(y), columns)) + 6 * random.normal(size=(classes, columns))[y]
    x[:, 1] -= 2 * x[:, 0] * (y == 1)
    page = edits.from_table(table_of(x, [f"k{k:02}" for k in y]))
    user.store.open(Project.of(edits.with_axes(page, "columns", ("c0", "c1"))))
    user.command(kind)
    return x, y


def enter(user, grid, row, column, text):
    grid.scrollTo(index := grid.cells.index(row, column))
    user.click(grid.viewport(), grid.visualRect(index).center())
    user.write(text)
    user.key(Key.Key_Return)


def test_it_is_offered_when_the_cards_cannot_show_everything(user):
    assert "Parameters" not in user.places()
    show(user, "qda", columns=3)
    assert "Parameters" in user.places()


def test_cells_are_copied_in_full(user):
    x, y = show(user, "qda")
    grid = user.tab("Parameters").grid
    user.push("Copy table")
    header, *lines = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert header[:4] == ["Column", "k00: Mean μ", "k00: SD σ", "k01: Mean μ"]
    expected = [figure(x[y == k], axis=0) for k in range(3) for figure in (np.mean, np.std)]
    assert_allclose(np.array([line[1:] for line in lines], float).T, expected, rtol=1e-12)
    user.click(grid.viewport(), grid.visualRect(grid.cells.index(3, 2)).center())
    user.key(Key.Key_C, CTRL)
    assert float(QApplication.clipboard().text()) == pytest.approx(x[y == 1, 3].mean(), rel=1e-12)


def test_typing_obeys_the_family_and_can_be_undone(user):
    show(user, "lda")
    grid, before = user.tab("Parameters").grid, user.held
    enter(user, grid, 3, 2, "1/4")
    assert (user.held.means != before.means).sum() == 1
    assert user.held.means[1, 3] == 0.25
    enter(user, grid, 2, 3, "5")
    scale = np.array([1, 1, 5 / before.deviations[0, 2], 1])
    assert_allclose(user.held.covariances, before.covariances * np.outer(scale, scale))
    assert grid.cells.index(2, 5).data() == "5"
    for wrong, why in (("-1", "above zero"), ("abc", "number")):
        enter(user, grid, 0, 1, wrong)
        assert why in user.window.status.text.text()
    assert [step.name for step in user.store.history.past][-2:] == [
        "Set a mean",
        "Set a standard deviation",
    ]
    user.key(Key.Key_Z, CTRL)
    user.key(Key.Key_Z, CTRL)
    assert user.page.parameters is None


def test_a_locked_mean_keeps_what_was_typed_and_a_sphere_stays_one(user):
    show(user, "lda")
    mixture = edits.with_mixture(user.page, family=VII, components=(3, 3))
    user.store.apply("Set up", mixture)
    user.command("mixture")
    user.click(user.window.side.parameters.cards[0].locks["means"])
    view = user.tab("Parameters")
    assert "Locked" in view.grid.cells.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert not view.heat_map.isVisible()
    enter(user, view.grid, 0, 3, "2")
    assert_allclose(user.held.covariances[1], 4 * np.eye(4))
    enter(user, view.grid, 3, 0, "1.5")
    user.command("fit")
    assert user.held.means[0, 3] == pytest.approx(1.5)


def test_the_heat_map_shows_the_chosen_class_and_opens_a_pair(user):
    x, y = show(user, "qda")
    view = user.tab("Parameters")
    plot = view.heat_map
    user.choose(view.chosen, "k01")
    assert_allclose(plot.values, np.corrcoef(x[y == 1].T))
    square = plot._layout(plot.frame)[0]
    at = user.at(plot, (square.left() + square.width() / 16, square.top() + square.height() * 0.28))
    colour = user.window.grab().toImage().pixelColor(at)
    assert plot.values[1, 0] < -0.7
    assert colour.blue() > colour.red() + 80

    page = user.window.canvas.as_shown(user.page)
    figure = Figure(view_of, PlotState(Scene(user.store.frozen(page))))
    assert figure.plots[0].title == "Correlation ρ within k01"
    figure.close()

    at = user.at(plot, (square.left() + square.width() * 0.6, square.top() + square.height() * 0.9))
    user.move(at)
    assert f"{abs(plot.values[3, 2]):.4g} for c3 and c2" in user.window.status.text.text()
    user.click(at)
    assert (user.store.view, user.store.scene.projection.titles) == ("Plane", ("c2", "c3"))


def test_many_cards_are_one_line_each_until_unfolded(user):
    x, y = show(user, "lda", classes=12, columns=2, each=8)
    panel = user.window.side.parameters
    assert max(card.height() for card in panel.cards) < 32
    user.click(panel.cards[11].fold)
    assert float(panel.cards[11].means[0].text().replace("−", "-")) == pytest.approx(
        x[y == 11, 0].mean(), rel=1e-3
    )
    user.type(panel.cards[11].means[0], "3")
    assert user.held.means[11, 0] == 3
    user.type(panel.cards[0].prior, "0.45")
    assert panel.cards[10].prior.text() == "0.05"
    user.click(panel.cards[11].fold)
    assert panel.cards[11].height() < 32
    assert [card.y() for card in panel.cards] == sorted(card.y() for card in panel.cards)
    assert "Parameters" in user.places()
