import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt


def numbers(plot):
    words = plot.readout()[1].replace("−", "-")
    return [float(number) for number in re.findall(r"-?\d[\d.e-]*", words)]


def hold(user, key):
    start = user.grip(key)
    user.press(start)
    user.move(start + QPoint(-20, 14))
    return start + QPoint(-20, 14)


def test_a_mean_is_written_beside_its_handle_until_it_is_let_go(user):
    user.example("qda")
    at = hold(user, ("mean", 0))
    assert numbers(user.plot) == pytest.approx(user.held.means[0], rel=1e-3)
    beside = at + QPoint(16, -22)
    assert user.window.grab().toImage().pixelColor(beside).lightness() < 90
    user.release(at)
    assert user.plot.readout() is None
    assert user.window.grab().toImage().pixelColor(beside).lightness() > 90


def test_a_reshaped_class_shows_its_deviations_and_correlation(user):
    user.example("qda")
    at = hold(user, ("end", 0, 0))
    (a, c), (_, b) = user.held.covariances[0]
    assert numbers(user.plot) == pytest.approx([a**0.5, b**0.5, c / np.sqrt(a * b)], abs=0.006)
    user.release(at)
    user.example("bayes")
    at = hold(user, ("shoulder", 0, 1))
    assert numbers(user.plot) == pytest.approx(user.held.deviations[0], rel=1e-3)
    user.release(at)


def test_the_keyboard_shows_the_value_too(user):
    user.example("qda")
    user.plot.setFocus()
    for key in (Qt.Key.Key_Tab, Qt.Key.Key_Right):
        user.key(key)
    assert user.held.means[0, 0] > 0
    assert numbers(user.plot) == pytest.approx(user.held.means[0], rel=1e-3)
