"""One column, the working, the user's own points, EM and naive Bayes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication
from scipy.stats import norm

from gui.panels.em import Em
from tests.gui.driver import CTRL


def test_a_normal_is_dragged_pinned_and_fitted(user):
    user.example("likelihood")
    scale = user.plot.frame.scale[0]
    user.drag(user.mean("All"), 30, 10)
    user.drag(user.grip(("shoulder", 0, 1)), -15, 0)
    mean, deviation = 3 + 30 / scale, 1.8 - 15 / scale
    current = user.window.reading.made["Working"].sheets.sheets[0].rows[1]
    assert current[1:4] == pytest.approx(
        [mean, deviation, norm(mean, deviation).logpdf(user.store.results.data.x).sum()]
    )
    user.push("Pin this curve")
    assert user.page.pinned[-1] == pytest.approx((mean, deviation))
    surface = user.window.canvas.plane.current.surface
    scale = surface.frame.scale
    user.drag(user.grip("curve", surface), 20, -20)
    assert_allclose(
        [user.held.means[0, 0], user.held.deviations[0, 0]],
        [mean + 20 / scale[0], deviation - 20 / scale[1]],
    )
    user.push("Fit")
    assert user.held.means[0, 0] == pytest.approx(3.938844)


def test_the_probe_runs_through_both_plots_and_can_be_typed(user):
    user.example("bayes")
    below, working = (
        user.window.canvas.plane.current.posteriors,
        user.window.reading.made["Working"],
    )
    assert (below.frame.x, below.frame.width) == (user.plot.frame.x, user.plot.frame.width)
    user.drag(user.grip("probe", below) + QPoint(0, 30), -50, 0)
    assert user.plot.probe[0] == pytest.approx(3.4 - 50 / below.frame.scale[0])
    user.type(working.probe[0], "17/5")
    assert working.sheets.sheets[0].rows[2][-1] == pytest.approx(0.43908211)
    working.sheets.setFocus()
    user.key(Qt.Key.Key_C, CTRL)
    assert "\t0.4390821" in QApplication.clipboard().text()
    user.window.reading.copy.menu().actions()[1].trigger()
    assert r"$0.4391$ \\" in QApplication.clipboard().text()
    assert user.tab("Boundary").sheets[0].rows[1][1:3] == pytest.approx([3.368639, 5.298028])


@pytest.mark.parametrize("title", ["Normal", "LDA", "Naive Bayes", "Mixture"])
def test_every_model_works_on_one_column(user, title):
    user.example("bayes")
    user.push("Keep sample")
    user.push(title)
    assert user.plot.problem == ""
    assert user.held.priors @ user.held.means[:, 0] == pytest.approx(
        user.store.results.data.x.mean()
    )


def test_points_are_added_painted_moved_relabelled_and_erased(user):
    user.command("new plane")
    user.click(user.at_data(2, 2))
    assert "at least two classes" in user.plot.problem
    user.drag(user.at_data(2, 4), 0, -100, steps=8)
    user.choose(user.window.canvas.plane.tools.brush, "New: B")
    user.drag(user.at_data(8, 4), 0, -100, steps=8)
    assert (user.plot.problem, user.dialog()) == ("", None)
    assert np.bincount(user.store.results.data.y).tolist() == [10, 9]

    user.push("Move")
    mean = user.held.means[0, 0]
    user.drag(user.at_data(2, 2), 100, 0)
    assert user.held.means[0, 0] == pytest.approx(mean + 10 / user.plot.frame.scale[0], abs=0.01)
    place = user.at_data(*user.store.results.data.x[:, 0])
    user.push("Relabel")
    user.click(place)
    assert user.page.table["class"].text[0] == "B"
    user.push("Erase")
    user.click(place)
    assert len(user.page.table) == 18
    user.command("undo")
    assert len(user.page.table) == 19


def test_rows_are_typed_and_pasted(user):
    user.command("new plane")
    grid = user.tab("Rows").grid
    user.click(grid.viewport(), grid.visualRect(grid.model().index(0, 0)).center())
    for cell in ("2/2", "2", "0", "2", "3", "0"):
        user.write(cell)
        user.key(Qt.Key.Key_Tab)
    user.key(Qt.Key.Key_Escape)
    QApplication.clipboard().setText(
        "3\t3\t0\n2\t1\t0\n4\t4\t1\n5\t3\t1\n6\t5\t1\n5\t6\t1\n4\t5\t1\n7\t6\t1\n"
    )
    user.key(Qt.Key.Key_V, CTRL)
    working = user.tab("Working")
    for field in working.probe:
        user.type(field, "3.4")
    assert working.sheets.sheets[0].rows[1][-1] == pytest.approx(0.41807, abs=5e-6)


def test_imported_rows_are_locked_until_unlocked(user):
    user.example("iris")
    user.click(user.at_data(6.9, 2.3))
    grid = user.tab("Rows").grid
    assert user.store.selection.tolist() == [118]
    grid.setFocus()
    user.key(Qt.Key.Key_Delete)
    assert "locked" in user.window.status.text.text()
    user.push("Unlock rows")
    user.push("Delete rows")
    assert len(user.page.table) == 149


def test_em_is_stepped_rewound_and_played(user):
    user.example("five-points")
    em = user.tab("EM")
    assert not user.window.canvas.transport.m_step.isEnabled()
    user.click(user.window.canvas.transport.e_step)
    assert user.store.scene.shares[0, 0] == pytest.approx(0.952574, abs=1e-6)
    user.click(user.window.canvas.transport.m_step)
    assert_allclose(user.held.means[:, 0], [2.163613, 6.462345], atol=1e-6)
    assert user.store.scene.shares[0, 0] == pytest.approx(0.952574, abs=1e-6)
    assert em.trace.steps[-1].bound == pytest.approx(-11.511560)
    user.click(user.window.canvas.transport.rewind)
    assert user.held.means[:, 0].tolist() == [2, 6]
    user.click(user.window.canvas.transport.play)
    user.wait_until(lambda: not user.window.player.is_playing)
    assert "Converged" in em.status.text()


def test_a_drag_mid_run_resumes_from_there_and_locks_hold(user):
    user.example("local-optimum")
    user.tab("EM")
    for step in (user.window.canvas.transport.e_step, user.window.canvas.transport.m_step):
        user.click(step)
    user.drag(user.mean("Component 2"), 200, 0)
    dragged = user.held
    user.click(user.window.side.parameters.cards[1].locks["means"])
    for step in (user.window.canvas.transport.e_step, user.window.canvas.transport.m_step):
        user.click(step)
    assert user.held.means[1].tolist() == dragged.means[1].tolist()
    assert user.held.means[0].tolist() != dragged.means[0].tolist()
    user.push("Fit")
    assert_allclose(user.held.means[1], dragged.means[1])


def test_starts_optima_and_the_comparison_with_labels(user):
    user.example("clusters")
    em = user.tab("EM")
    user.window.canvas.transport.starts["labels"].trigger()
    user.settle()
    assert user.held.means[0, 0] == pytest.approx(38.79139)
    user.push("Fit")
    best = user.store.results.fit.log_likelihood
    user.click(em.optima.viewport(), em.optima.visualItemRect(em.optima.item(1)).center())
    assert user.store.assessment.as_fit().log_likelihood < best - 1
    user.push("Fit")
    assert "Adjusted Rand index 0.96" in user.tab("Clusters").sheets[-1].caption


def test_the_bic_plot_fills_in_and_a_click_loads_a_model(user):
    user.example("local-optimum")
    tab = user.tab("Number of clusters")
    user.click(tab.compare, settle=False)
    user.wait_until(lambda: tab.plot.cells)
    assert tab.plot.is_pending
    tab.plot.repaint()
    user.settle()
    assert len({family for family, _ in tab.plot.cells}) == 14
    family, count = tab.plot.best
    user.click(user.grip(tab.plot.best, tab.plot))
    assert (count, len(user.held), user.store.results.model.family) == (3, 3, family)


def test_a_mixture_follows_drawn_classes_during_a_drag(user):
    user.push("Mixture")
    start = user.mean("B")
    user.press(start)
    for step in range(1, 15):
        user.move(start + QPoint(10 * step, 0))
        assert user.plot.displayed
    assert_allclose(user.plot.displayed.gaussians.means[1], user.held.means[1], atol=0.3)
    user.release(start + QPoint(140, 0))
    assert user.store.results.fit.converged


def test_a_model_is_built_from_bars_and_tried_on_a_case(user):
    user.example("by-hand")
    view = user.window.canvas.plane.current
    user.drag(user.grip(("bar", (0, 1), 1), view.bars), -35, 0, CTRL)
    phi = user.store.results.model.discrete[0].phi[1]
    assert phi[1] < 0.85
    assert phi.sum() == 1
    for _ in range(2):
        user.click(user.grip(("tick", (1, 1)), view.bars))
    odds = 0.4 * phi[1] * 0.3 * 0.3 / (0.6 * 0.05 * 0.9 * 0.7)  # Fever and sneezing, but no cough.
    assert view.waterfall.steps.totals[-1] == pytest.approx(np.log(odds))


def test_a_message_is_tried_and_zero_smoothing_names_the_veto(user):
    user.example("spam")
    view, data = user.window.canvas.plane.current, user.store.results.data
    user.type(view.fields["message"], "claim your prize")
    assert view.verdict.text().startswith("spam 9")
    slider = user.window.side.options.smoothing
    user.drag(
        slider.mapTo(user.window, QPoint(slider.width() // 5 + 4, slider.height() // 2)), -80, 0
    )
    assert user.page.settings.options.smoothing == 0
    assert user.store.results.data is data  # The text was not read again.
    assert "“ham” is vetoed by" in view.remarks.text()
    user.type(view.fields["message"], "claim lunch")
    assert view.verdict.text() == "No posterior"
    user.type(view.search, "PRIZ")
    assert len(view.bars.places) == 1


def test_painting_stays_inside_the_plot(user):
    user.command("new plane")
    user.drag(user.at_data(5, 1), 0, 300, steps=20)
    assert user.store.results.data.x[1].min() > user.plot.frame.y[0] - 1


def test_em_can_be_stepped_while_presenting(user):
    user.example("five-points")
    user.store.apply("Name EM", replace(user.page, slide=replace(user.page.slide, section="EM")))
    for key in (Qt.Key.Key_F5, Qt.Key.Key_F7, Qt.Key.Key_F7):
        user.key(key)
    assert user.window.stage.findChild(Em).status.text().endswith("Log-likelihood −11.31304.")


@pytest.mark.parametrize("mean", [1e9, 1e99])
def test_em_climbs_from_a_start_far_from_every_row(user, mean):
    user.example("five-points")
    em = user.tab("EM")
    for card in user.window.side.parameters.cards:
        user.type(card.means[0], str(mean))
    deviation = np.sqrt(user.held.covariances.max())
    user.click(user.window.canvas.transport.e_step)
    start = em.trace.steps[0].log_likelihood
    assert start == pytest.approx(5 * norm.logpdf(0, mean, deviation))
    assert em.trace.frame.y[0] < start < em.trace.frame.y[1]


def test_a_selection_follows_its_rows_when_others_are_erased(user):
    user.example("ten-points")
    user.click(user.at_data(7, 6))
    user.push("Erase")
    user.click(user.at_data(1, 2))
    assert (len(user.page.table), user.plot.selected.T.tolist()) == (9, [[7, 6]])
