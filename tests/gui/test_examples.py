"""The built-in lessons in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.files.stored.examples import lessons
from tests.helpers import DATA


def test_the_first_screen_is_one_page_and_an_example_brings_its_lesson(user):
    assert not user.window.pages.tabs.isVisible()
    user.example("marginals")
    assert user.window.session.name == "The normal"
    assert user.window.pages.tabs.count() == len(lessons()["The normal"])
    assert user.page.title == "Marginals"


def test_a_lesson_makes_way_for_data_until_a_page_is_added(user):
    user.example("marginals")
    user.open(DATA / "iris.csv")
    assert (len(user.store.project.pages), user.dialog()) == (1, None)
    user.example("marginals")
    user.command("duplicate page")
    user.example("lda", may_add=True)
    user.answer("Add as a page")
    assert len(user.store.project.pages) == len(lessons()["The normal"]) + 2


def test_a_lesson_is_presented_from_start_to_end_within_the_screen(user):
    lesson, window = lessons()["Bayes’ rule and decisions"], user.window
    user.example(lesson[0].key)
    user.key(Qt.Key.Key_F5)
    window.showNormal()
    window.resize(1280, 720)
    for example in lesson:
        assert window.banner.title.text() == example.title
        assert window.size().toTuple() == (1280, 720)
        user.key(Qt.Key.Key_PageDown)
    assert user.page.title == lesson[-1].title


def test_a_control_or_two_lie_under_the_canvas_and_a_section_beside_it(user):
    window = user.window
    user.example("qda")
    user.key(Qt.Key.Key_F5)
    window.showNormal()
    window.resize(1280, 720)
    user.settle()
    assert window.stage.x() >= window.canvas.width()
    user.key(Qt.Key.Key_PageDown)
    assert window.canvas.width() == window.stage.width() == window.width()
    assert not window.stage.verticalScrollBar().maximum()
    user.push("LDA")
    assert user.store.results.model.gaussians.is_shared


def test_a_wider_normal_is_lower(user):
    user.example("four-normals")
    before = user.held.deviations[0, 0], user.mean("A").y()
    shoulder = user.at_data(3, np.exp(-0.5) / np.sqrt(2 * np.pi))
    user.drag(shoulder, 25, 0)
    assert user.held.deviations[0, 0] > before[0]
    assert user.mean("A").y() > before[1]


def test_ldas_ellipses_stretch_together(user):
    user.example("lda")
    before = user.held.covariances[1]
    user.drag(user.grip(("end", 0, 0)), 20, -30)
    assert user.held.covariances[1] != pytest.approx(before)
    assert user.held.covariances[1] == pytest.approx(user.held.covariances[0])


def test_naive_bayess_ellipses_do_not_turn(user):
    user.example("naive")
    user.drag(user.grip(("end", 0, 0)), -20, 60)
    assert not user.held.covariances[:, 0, 1].any()
