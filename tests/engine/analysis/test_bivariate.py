import numpy as np
import pytest
from scipy import linalg, stats

from engine.analysis.bivariate import eigen, given_x, mesh
from engine.stats.gaussians import Gaussians

COVARIANCES = [[[2, 0.9], [0.9, 1]], [[1, -1.99], [-1.99, 4]], [[1, 0], [0, 3]], [[2, 0], [0, 2]]]


def one(covariance):
    return Gaussians(np.ones(1), np.array([[1.0, -2]]), np.array([covariance], float))


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_a_conditional_is_the_joint_density_over_the_marginal(covariance):
    normal = given_x(one(covariance), 1.7)
    ys = normal.means[0, 0] + np.linspace(-0.5, 0.5, 5)
    joint = stats.multivariate_normal([1, -2], covariance).pdf([(1.7, y) for y in ys])
    expected = joint / stats.norm(1, covariance[0][0] ** 0.5).pdf(1.7)
    assert np.exp(normal.log_densities(ys[None])[0]) == pytest.approx(expected)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_eigenvectors_rebuild_the_covariance(covariance):
    values, vectors = eigen(np.array(covariance, float))
    assert values == pytest.approx(linalg.eigvalsh(covariance)[::-1])
    assert vectors.T * values @ vectors == pytest.approx(np.array(covariance))


def test_a_small_eigenvalue_keeps_its_digits_beside_a_huge_one():
    assert eigen(np.array([[1e12, 0.5], [0.5, 1e-12]]))[0][1] == pytest.approx(0.75e-12, abs=1e-20)


def test_the_mesh_reaches_the_top_of_a_narrow_peak_beside_a_wide_one():
    covariances = np.array([np.eye(2) * 9, [[0.01, 0.009], [0.009, 0.01]]])
    both = Gaussians(np.array([0.5, 0.5]), np.array([[0.0, 0], [4, 1]]), covariances)
    assert both.distances(mesh(both, 33).reshape(2, -1)).min(axis=1).max() < 0.15
