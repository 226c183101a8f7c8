"""Logistic regression against scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from engine.analysis.logistic import fit_logistic


def overlapping(random, classes, rows=240):
    y = np.arange(rows) % classes
    return random.normal(size=(3, rows)) + 0.7 * random.normal(size=(3, classes))[:, y], y


def peer(x, y, counts=None):
    model = LogisticRegression(C=1e15, solver="newton-cg", tol=1e-12, max_iter=1000)
    return model.fit(x.T, y, sample_weight=counts)


@pytest.mark.parametrize("classes", [2, 4])
def test_it_agrees_with_scikit_learn_in_any_units_and_with_counts(classes, random):
    (x, y), counts = overlapping(random, classes), random.integers(0, 4, 240).astype(float)
    expected = peer(x, y, counts).predict_proba(x.T).T
    moved = x * [[1e-6], [1], [1e5]] + [[1], [1e6], [0]]
    found = fit_logistic(moved, y, classes, counts)
    assert_allclose(found.posteriors(moved), expected, atol=1e-7)
    assert not found.is_separable
    assert_allclose(found.rule().posteriors(moved), expected, atol=1e-7)


def test_coefficients_are_in_the_columns_own_units_and_a_batch_is_its_members(random):
    samples = [overlapping(random, 2) for _ in range(3)]
    batch = fit_logistic(np.array([x for x, _ in samples]), samples[0][1], 2)
    for index, (x, y) in enumerate(samples):
        expected = peer(x, y)
        assert_allclose(
            batch[index].coefficients[1], [*expected.intercept_, *expected.coef_[0]], atol=1e-6
        )


def test_a_repeated_or_constant_column_changes_no_posterior(random):
    x, y = overlapping(random, 3)
    more = np.vstack([x, x[0] + x[1], np.full(240, 0.1)])
    found = fit_logistic(more, y, 3)
    assert_allclose(found.posteriors(more), fit_logistic(x, y, 3).posteriors(x), atol=1e-6)
    assert not found.is_separable


def test_classes_that_a_plane_parts_are_called_separable(random):
    x, y = overlapping(random, 3)
    x[0, y == 2] += 20
    found = fit_logistic(x, y, 3)
    assert found.is_separable
    assert ((found.rule().scores(x).argmax(axis=0) == 2) == (y == 2)).all()
    touching = np.array([[0.0, 1, 2, 2, 3, 4]])
    assert fit_logistic(touching, np.array([0, 0, 0, 1, 1, 1]), 2).is_separable
    assert not fit_logistic(touching, np.array([0, 0, 1, 1, 0, 1]), 2).is_separable


@pytest.mark.parametrize("present", [(0, 1), (1, 2)])
def test_a_class_with_no_rows_does_not_make_the_others_separable(present, random):
    x, y = overlapping(random, 2)
    found = fit_logistic(x, np.array(present)[y], 3)
    assert_allclose(found.posteriors(x)[[*present]], peer(x, y).predict_proba(x.T).T, atol=1e-6)
    assert not found.is_separable
    assert fit_logistic(x + 20 * y, np.array(present)[y], 3).is_separable


def test_many_rows_start_from_a_sample_and_reach_the_same_maximum():
    x, y = overlapping(np.random.default_rng(0), 3, 45_000)
    found = fit_logistic(x, y, 3)
    assert_allclose(found.posteriors(x), peer(x, y).predict_proba(x.T).T, atol=1e-7)
    assert not found.is_separable
    rare = np.arange(len(y)) == 7  # One row's own column parts it from the other classes.
    assert fit_logistic(np.vstack([x, rare]), y, 3).is_separable
