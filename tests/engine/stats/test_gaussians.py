import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.data.draws import draw
from engine.stats.bayes import to_posteriors
from engine.stats.ellipses import principal_axes, radius_holding, rotation
from engine.stats.families import FAMILIES
from engine.stats.gaussians import Gaussians
from engine.stats.moments import class_moments
from engine.stats.quadratics import coefficients, terms
from tests.helpers import naive_log_joint, naive_posteriors, random_gaussians, random_rows


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_densities_and_posteriors_match_scipy(random, family):
    gaussians = family.nearest(random_gaussians(random, 3, 4))
    x = random.normal(0, 3, (50, 4))
    expected = naive_log_joint(gaussians, x)
    assert_allclose(gaussians.log_joint(x.T).T, expected)
    assert_allclose((coefficients(gaussians) @ terms(x.T)).T, expected)
    assert_allclose(to_posteriors(gaussians.scores(x.T)).T, naive_posteriors(gaussians, x))


def test_a_row_with_gaps_gets_the_exact_marginal_and_an_empty_row_the_priors(random):
    gaussians, x = random_gaussians(random, 3, 3), random.normal(size=(40, 3))
    x[random.random(x.shape) < 0.35], x[0] = np.nan, np.nan
    found = to_posteriors(gaussians.scores(x.T)).T
    for row, posterior in zip(x, found, strict=True):
        has = ~np.isnan(row)
        part = Gaussians(
            gaussians.priors, gaussians.means[:, has], gaussians.covariances[:, has][:, :, has]
        )
        assert_allclose(
            posterior, naive_posteriors(part, row[has])[0] if has.any() else gaussians.priors
        )


def test_a_far_row_keeps_its_posterior_under_a_shared_covariance():
    gaussians = Gaussians(
        np.array([0.5, 0.5]), np.array([[0.0, 0], [1, 0]]), np.tile(np.eye(2), (2, 1, 1))
    )
    found = to_posteriors(gaussians.scores(np.array([[1.5], [1e9]])))
    assert found[1, 0] == pytest.approx(1 / (1 + np.exp(-1)), abs=1e-12)


def test_moments_match_numpy_across_blocks_and_at_a_large_offset():
    random = np.random.default_rng(0)
    x, y = random_rows(random, random_gaussians(random, 3, 2), 450_000)
    x += 1.7e9
    moments = class_moments(np.ascontiguousarray(x.T), y, 3)
    for index in range(3):
        own = x[y == index] - 1.7e9
        assert_allclose(moments.scatter[index], np.cov(own.T, ddof=0) * len(own), rtol=1e-10)
    assert_allclose(moments.merged().scatter[0], np.cov(x.T - 1.7e9, ddof=0) * len(x), rtol=1e-6)


@pytest.mark.parametrize("rows", [7, 2048, 9001])
def test_drawn_moments_equal_those_of_the_drawn_rows(random, rows):
    truth, draws = random_gaussians(random, 2, 2), draw(rows, 2, 1)
    quick, slow = draws.moments(truth), class_moments(*draws.sample(truth), 2)
    assert_allclose(quick.counts, slow.counts)
    assert_allclose(quick.means, slow.means)
    assert_allclose(quick.scatter, slow.scatter, atol=1e-8)


def test_a_sample_has_the_true_parameters_and_fills_its_ellipse():
    truth = random_gaussians(np.random.default_rng(0), 2, 2)
    x, y = draw(200_000, 2, 0).sample(truth)
    assert_allclose(np.cov(x[:, y == 1]), truth.covariances[1], atol=0.05)
    assert np.mean(y == 1) == pytest.approx(truth.priors[1], abs=1e-5)
    inside = truth.distances(x[:, y == 0])[0] < radius_holding(0.95) ** 2
    assert inside.mean() == pytest.approx(0.95, abs=0.003)


def test_axes_do_not_swap_through_a_circle():
    turn, angle = rotation(0.4), 0.4
    for length in (2, 1.2, 1, 0.8, 0.3):
        angle, deviations = principal_axes(turn @ np.diag([length**2, 1]) @ turn.T, angle)
        assert_allclose([angle, *deviations], [0.4, length, 1])
