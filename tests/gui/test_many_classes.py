"""Reading one class among many, in the plane and in Pairs."""

from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from gui.plot.figure import Figure
from gui.plot.plane import Plane
from tests.gui.test_look import picture, show, show_classes, titles


def single_out(user, plot, name):
    key = next(grip for grip in plot.key_grips() if grip.key == ("class", name))
    user.click(user.at(plot, key.at))


def count_of(user, plot, colour):
    """How many pixels within the axes have nearly this colour."""
    corner, frame = user.at(plot, (0, 0)), plot.frame
    pixels = picture(user)[corner.y() :, corner.x() :][: int(frame.height), : int(frame.width)]
    return (np.abs(pixels - colour.getRgb()[:3]).max(axis=2) < 45).sum()


def show_heap(user, count):
    """Classes that lie on top of one another."""
    x = np.random.default_rng(2).normal(size=(3, count * 20)).round(3)
    labels = [f"Kind {row % count}" for row in range(count * 20)]
    show(user, {**dict(zip("uvw", x, strict=True)), "species": labels})


@pytest.mark.parametrize("view", ["Plane", "Pairs"])
def test_a_click_in_the_legend_makes_the_other_classes_pale(user, view):
    user.example("iris")
    plot = user.tab(view).plot
    _, second, third = plot.colours(user.store.scene.point_styles)
    page, before = user.page, count_of(user, plot, third)
    single_out(user, plot, "versicolor")
    assert count_of(user, plot, third) == 0
    assert count_of(user, plot, second) > 200
    single_out(user, plot, "versicolor")
    assert count_of(user, plot, third) == pytest.approx(before, rel=0.05)
    assert user.page is page


@pytest.mark.parametrize("view", ["Plane", "Pairs"])
def test_only_the_class_that_is_singled_out_is_dragged(user, view):
    show_heap(user, 12)
    plot, before = user.tab(view).plot, user.held.means
    other = next(grip.at for grip in plot.grips() if grip.name == "Move Kind 3")
    single_out(user, plot, "Kind 7")
    user.drag(user.at(plot, other), 15, 0)
    moved = np.flatnonzero((user.held.means != before).any(axis=1))
    assert [user.store.results.draggable.names[index] for index in moved] == ["Kind 7"]


def test_the_keyboard_singles_out_and_other_data_shows_all_again(user):
    show_classes(user, 2)
    plot = user.plot
    plot.setFocus()
    for _ in range(len(plot.grips()) + 2):
        user.key(Qt.Key.Key_Tab)
    user.key(Qt.Key.Key_Space)
    assert plot.singled_out == "Kind 1"
    show_classes(user, 3)
    assert plot.singled_out is None


@pytest.mark.parametrize("undoing", ["legend", "renaming"])
def test_no_class_stays_pale_when_its_name_leaves_the_legend(user, undoing):
    show_classes(user, 3)
    single_out(user, user.plot, "Kind 0")
    if undoing == "legend":
        user.command("legend")
    else:
        user.type(user.window.side.parameters.cards[0].name, "Other")
    assert user.plot.singled_out is None


def test_a_figure_keeps_the_class_and_drops_the_advice(user):
    show_heap(user, 12)
    plot, advice = user.plot, "Click a name to single it out"
    single_out(user, plot, "Kind 7")
    assert advice in titles(plot)
    with closing(Figure(Plane, plot.state, seen=[plot])) as figure:
        assert figure.plots[0].theme.singled_out == "Kind 7"
        assert advice not in titles(figure.plots[0])


def test_a_crowd_of_rings_and_boundaries_is_paler_than_the_rows(user):
    show_heap(user, 40)
    plot = user.plot
    assert user.store.scene.wrong.sum() > 400
    assert count_of(user, plot, plot.theme.ink) < 0.003 * plot.frame.width * plot.frame.height


def test_a_mean_in_a_crowd_is_grabbed_before_the_unseen_end_of_an_ellipse(user):
    show_classes(user, 40)
    plot = user.plot
    for index, ellipse in enumerate(plot.ellipses):
        user.move(user.at(plot, ellipse.centre) + QPoint(2, -2))
        assert plot.lit == ("mean", index)
