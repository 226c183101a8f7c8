"""Logistic regression on the canvas and in the scores."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

PEER = LogisticRegression(C=1e15, solver="newton-cg", tol=1e-10)


def scores(user):
    sheet = user.tab("Scores").sheets.sheets[0]
    return next(row for row in sheet.rows if row[0] == "Logistic regression"), sheet.caption


def test_its_boundary_and_true_error_follow_a_drag(user):
    user.command("logistic")
    user.drag(user.mean("B"), 30, 10)
    data, truth = user.store.results.data, user.held
    peer = PEER.fit(data.x.T, data.y)
    (curve,) = user.plot.overlays[0].curves
    assert_allclose(peer.decision_function(user.plot.frame.data(curve)), 0, atol=1e-5)
    weights = peer.coef_[0]
    z = peer.decision_function(truth.means) / np.sqrt(truth.covariances @ weights @ weights)
    assert scores(user)[0][1] == pytest.approx(truth.priors @ norm.cdf(z * [1, -1]), abs=1e-4)


def test_it_is_validated_beside_the_classifiers(user):
    user.type(user.window.side.data.rows, "100")
    user.push("Keep sample")
    user.command("logistic")
    user.choose(user.tab("Scores").method, "Leave-one-out")
    data = user.store.results.data
    expected = cross_val_predict(PEER, data.x.T, data.y, cv=LeaveOneOut())
    assert scores(user)[0][3] == np.count_nonzero(expected != data.y)


def test_it_says_when_the_classes_are_separable(user):
    user.example("iris")
    user.command("logistic")
    row, caption = scores(user)
    assert "separable" in caption
    assert row[1] > 0.95
    assert user.plot.overlays[0].legend_entries()[0].title == "Logistic on these axes (separable)"


@pytest.mark.parametrize("method", ["10-fold cross-validation", "Training rows (optimistic)"])
def test_it_is_scored_on_the_same_rows_as_the_classifiers(user, method):
    user.example("penguins")  # Two of its 344 rows have no measurement.
    user.command("logistic")
    user.choose(user.tab("Scores").method, method)
    caption = scores(user)[1]
    assert "342 rows" in caption
    assert "344" not in caption
