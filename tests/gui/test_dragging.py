import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.gui.driver import CTRL, PLAIN, SHIFT


def test_a_gesture_is_one_named_step_and_the_axes_hold_still(user):
    before, frame = user.page, user.plot.frame
    user.drag(user.mean("B") + QPoint(8, -8), 300, -150, steps=6)
    assert user.plot.frame == frame
    assert_allclose(user.held.means[1], 2 + np.array([300, -150]) / frame.scale)
    assert user.window.menus.actions["undo"].text() == "Undo: Move B"
    after = user.page
    user.command("undo")
    assert user.page is before
    user.command("redo")
    assert user.page is after


def test_escape_cancels_and_a_click_changes_nothing(user):
    before, start = user.page, user.mean("A")
    user.click(start)
    user.press(start)
    user.move(start + QPoint(40, 0))
    assert user.page is not before
    user.key(Qt.Key.Key_Escape)
    user.release(start + QPoint(40, 0))
    assert user.page is before
    assert not user.store.history.past


def test_the_inside_moves_and_the_outline_scales(user):
    before = user.held
    user.drag(user.at_data(-2, -0.7), 20, 0)
    assert_allclose(user.held.means[0], [20 / user.plot.frame.scale[0], 0])
    ellipse = user.plot.ellipses[0]
    outward = ellipse.label_place(0.95) - ellipse.centre
    user.drag(
        user.at(user.plot, ellipse.centre - outward), *np.rint(-outward / 4).astype(int).tolist()
    )
    assert_allclose(user.held.covariances[0], before.covariances[0] * 1.25**2, rtol=0.02)


def test_shift_constrains_and_ctrl_snaps(user):
    user.drag(user.mean("A"), -53, 17, SHIFT)
    assert user.held.means[0, 1] == 0
    user.drag(user.mean("B"), 47, 33, CTRL)
    assert_array_equal(user.held.means[1] % 0.5, 0)
    user.drag(user.grip(("end", 0, 0)), -40, -70, SHIFT)
    assert np.degrees(user.plot.ellipses[0].angle) / 15 == pytest.approx(
        round(np.degrees(user.plot.ellipses[0].angle) / 15)
    )


@pytest.mark.parametrize("key", ["lda", "naive"])
def test_constraints_are_felt(user, key):
    user.example(key)
    before = user.held
    user.drag(user.grip(("end", 0, 0)), 30, 40)
    assert not np.allclose(user.held.covariances[0], before.covariances[0])
    assert (user.held.is_shared, user.held.is_diagonal) == (key == "lda", key == "naive")


def test_handles_work_for_grams_against_millimetres(user):
    user.example("penguins")
    user.choose(user.window.canvas.plane.up, "body_mass_g")
    end, before = user.grip(("end", 2, 1)), user.held.covariances[2]
    user.drag(end, 25, 20)
    assert (user.grip(("end", 2, 1)) - end).toTuple() == pytest.approx((25, 20), abs=1)
    assert_array_equal(user.held.covariances[2, 1:3, 1:3], before[1:3, 1:3])


def test_hovering_lights_a_handle_from_12_pixels_away(user):
    user.move(user.grip(("end", 0, 1)) + QPoint(0, 12))
    assert user.plot.lit == ("end", 0, 1)
    assert user.plot.viewport().cursor().shape() == Qt.CursorShape.CrossCursor
    assert "stretch and rotate A" in user.window.status.text.text()


def test_tab_picks_a_handle_and_arrows_nudge_it(user):
    user.plot.setFocus()
    for _ in range(4):
        user.key(Qt.Key.Key_Tab)
    user.key(Qt.Key.Key_Right)
    user.key(Qt.Key.Key_Up, SHIFT)
    assert_allclose(user.held.means[1], 2 + np.array([3, -15]) / user.plot.frame.scale)
    assert len(user.store.history.past) == 1
    for _ in range(4):
        user.key(Qt.Key.Key_Tab)
    assert user.plot.lit == ("class", "B")  # The legend's names come last.
    user.key(Qt.Key.Key_Tab)
    assert not user.plot.hasFocus()


def test_pan_zoom_and_fit_to_view(user):
    plot, before = user.plot, user.plot.frame
    user.drag(user.at(plot, (before.width - 20, before.height - 20)), -50, 0)
    assert plot.frame.x[0] == pytest.approx(before.x[0] + 50 / before.scale[0])
    at = QPointF(200, 100)
    wheel = QWheelEvent(
        at,
        at,
        QPoint(),
        QPoint(0, 480),
        Qt.MouseButton.NoButton,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(plot.viewport(), wheel)
    assert plot.frame.scale[0] > 2 * before.scale[0]
    user.push("Fit to view")
    assert_allclose(plot.frame.x, before.x)


def test_the_priors_bar_shifts_prior_between_neighbours(user):
    user.example("bayes")
    bar = user.window.side.parameters.priors
    user.drag(user.grip(1, bar), -40, 0)
    shift = 40 / bar.frame.width
    assert_allclose(user.held.priors, [0.2, 0.5 - shift, 0.3 + shift])


def test_fields_take_fractions_and_explain_the_impossible(user):
    card = user.window.side.parameters.cards[0]
    user.type(card.means[0], "1/3")
    assert user.held.means[0, 0] == 1 / 3
    assert card.means[0].text() == repr(1 / 3)
    user.type(card.correlation, "-0.25")
    assert user.held.covariances[0].tolist() == [[4, -0.5], [-0.5, 1]]
    assert card.means[0].text() == "0.3333"
    before = user.page
    for field, text in (
        (card.covariances[0, 1], "3"),
        (card.deviations[0], "-1"),
        (card.prior, "x"),
    ):
        user.type(field, text)
        assert field.property("wrong")
    assert user.page is before
    user.type(card.means[1], "50")
    assert user.plot.frame.y[1] > 50
    user.key(Qt.Key.Key_Z, CTRL)
    assert user.page is before


def test_classes_keep_their_look_as_others_come_and_go(user):
    user.push("Add a class")
    cards = user.window.side.parameters.cards
    user.type(cards[2].name, "<b>new")
    user.click(cards[0].remove)
    assert [(style.name, style.slot) for style in user.store.scene.draggable.styles] == [
        ("B", 1),
        ("<b>new", 2),
    ]
    assert_allclose(user.held.priors, 0.5)
    assert user.mean("<b>new")


def test_the_sample_can_be_resized_redrawn_and_kept(user):
    user.type(user.window.side.data.rows, "50,000")
    first = user.store.results.model.gaussians
    user.push("Resample")
    assert 0 < np.abs(user.store.results.model.gaussians.means - first.means).max() < 0.1
    fitted = user.store.results.model.gaussians
    user.push("Keep sample")
    assert len(user.page.table) == 50_000
    assert_allclose(user.held.covariances, fitted.covariances)
    assert user.plot.true_boundary


def test_layers_switch_off(user):
    for layer in ("shading", "boundary", "ellipses", "legend", "points", "grid", "fitted"):
        user.command(layer)
    inside = user.plot.viewport().mapFrom(user.window, user.at_data(-2, -1))
    assert user.plot.grab().toImage().pixelColor(inside).name() == "#ffffff"
    user.command("densities")
    assert user.plot.grab().toImage().pixelColor(inside).name() != "#ffffff"


@pytest.mark.parametrize("example", ["bayes", "qda"])
@pytest.mark.parametrize("mean", [-1e99, -1e20, 1e20])
def test_the_view_holds_classes_too_narrow_for_their_place(user, example, mean):
    user.example(example)
    for card in user.window.side.parameters.cards:
        for field in card.means:
            user.type(field, str(mean))
    user.push("Fit to view")
    assert user.plot.frame.x[0] < mean < user.plot.frame.x[1]
