"""The figures of repeated sampling follow a drag."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from engine.kinds import NORMAL
from engine.project import edits


def series(view):
    (chart,) = view.charts.values()
    return {one.name: one for one in chart.plot.chart.series}


def crossings(plot):
    """Where the fan's straight lines cross the middle of the view, from left to right."""
    (fan,) = plot.overlays
    lines = (np.polyfit(curve[:, 1], curve[:, 0], 1) for curve in fan.curves)
    return np.sort([np.polyval(line, plot.frame.centre[1]) for line in lines])


def test_the_fan_follows_a_drag_and_narrows_with_more_rows(user):
    user.example("lda")
    user.command("fan")
    before, at = crossings(user.plot), user.mean("A")
    assert len(before) == 30
    user.press(at)
    user.move(at + QPoint(5, 0))
    moves = crossings(user.plot) - before
    assert np.abs(moves).mean() > 0.2
    assert moves.std() < before.std() / 4  # They glide together.
    user.release(at + QPoint(5, 0))
    wide = crossings(user.plot).std()
    user.store.edit("Rows", lambda page: edits.resampled(page, size=100_000))
    user.settle()
    assert crossings(user.plot).std() < wide / 2


def test_on_a_line_the_fan_is_of_cutoffs(user):
    user.example("bayes")
    user.store.edit("Rows", lambda page: edits.resampled(page, size=100_000))
    user.command("fan")
    found = user.plot.frame.data(np.array(user.plot.overlays[-1].curves))[:, 0, 0]
    assert np.abs(found[:, None] - user.plot.regions.cutoffs).min(axis=1).max() < 0.15


def test_the_errors_follow_a_drag_and_logistic_regression_joins_when_it_is_on(user):
    user.example("lda")
    view = user.tab("Error by sample size")
    assert "Logistic" not in series(view)
    user.command("logistic")
    before, at, other = series(view), user.mean("A"), user.mean("B")
    user.press(at)
    user.move(near := at + (other - at) * 0.7)
    during = series(view)
    assert (during["LDA"].y > before["LDA"].y + 5).all()
    assert np.isfinite(during["Logistic"].y).all()
    user.release(near)
    bayes = pytest.approx(100 * user.store.assessment.true_error(None), abs=0.5)
    assert [series(view)[name].y[-1] for name in ("LDA", "QDA", "Logistic")] == [bayes] * 3


def test_dividing_by_n_is_too_low_by_a_fifth_in_five_rows(user):
    user.example("qda")
    assert "Bias of the variance" not in user.places()
    truth = user.page.truth
    one = replace(truth, names=("A",), gaussians=replace(truth.gaussians[:1], priors=np.ones(1)))
    user.store.edit("One", lambda page: edits.with_kind(edits.with_source(page, truth=one), NORMAL))
    view = user.tab("Bias of the variance")
    assert "Error by sample size" not in user.places()
    user.push("Draw only 5 rows, where the bias is plain")
    marks = [mark.x[0] for name, mark in series(view).items() if name]
    variance = one.gaussians.covariances[0, 0, 0]
    assert marks == pytest.approx(variance * np.array([0.8, 1, 1]), rel=0.015)
