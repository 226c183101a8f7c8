from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from engine.analysis.projection import onto_axes, onto_columns
from engine.messages import InputError
from tests.helpers import example


@pytest.mark.parametrize("axes", ["discriminant", "principal"])
def test_axes_match_scikit_learns(axes):
    wine = example("wine")
    x = wine.data.x.T
    peer = LinearDiscriminantAnalysis() if axes == "discriminant" else PCA(2)
    expected = peer.fit_transform((x - x.mean(axis=0)) / x.std(axis=0), wine.data.y)
    for found, column in zip(onto_axes(wine.model, axes).rows(wine.data), expected.T, strict=True):
        assert abs(np.corrcoef(found, column)[0, 1]) == pytest.approx(1)


def test_a_reshape_changes_only_the_plotted_coordinates(random):
    model = example("penguins").model
    projection, change = onto_columns(model.numeric[::2]), random.normal(size=(2, 2))
    drawn = change @ projection.gaussians(model).covariances[0] @ change.T
    new = projection.with_covariance(model, 0, drawn, change).gaussians.covariances
    whole = np.eye(4)
    whole[::2, ::2] = change
    assert_allclose(new[0], whole @ model.gaussians.covariances[0] @ whole.T)
    assert_allclose(new[1:], model.gaussians.covariances[1:])


def test_edits_on_oblique_axes_land_where_they_were_put():
    model = example("wine").model
    projection, covariance = onto_axes(model, "principal"), np.array([[2, 0.5], [0.5, 1]])
    edited = projection.with_covariance(
        projection.with_mean(model, 1, np.array([3.0, 4])), 1, covariance
    )
    assert_allclose(projection.gaussians(edited).means[1], [3, 4])
    assert_allclose(projection.gaussians(edited).covariances, [covariance] * 3)
    with pytest.raises(InputError, match="not a possible covariance"):
        projection.with_covariance(model, 0, np.array([[1.0, 2], [2, 1]]))


@pytest.mark.parametrize("axes", ["discriminant", "principal"])
@pytest.mark.parametrize("name", ["iris", "penguins", "wine"])
def test_an_extreme_deviation_on_oblique_axes_is_exact_or_refused(name, axes):
    model = example(name).model
    projection, accepted = onto_axes(model, axes), []
    for value in 10.0 ** np.arange(-12, 13):
        with suppress(InputError):
            edited = projection.with_deviation(model, 0, 0, value)
            expected = value, projection.gaussians(model).deviations[0, 1]
            assert_allclose(projection.gaussians(edited).deviations[0], expected, rtol=1e-3)
            accepted.append(value)
    assert min(accepted) <= 1e-4
    assert max(accepted) >= 1e4


def test_a_covariance_that_is_flat_along_an_oblique_axis_is_drawn_or_refused(random):
    model = example("iris").model
    projection, drawn = onto_axes(model, "principal"), 0
    flatten = np.eye(4) - np.outer(projection.lift[:, 0], projection.weights[0])
    for _ in range(100):
        roots = flatten @ random.normal(size=(4, 6))
        flat = replace(model.gaussians, covariances=np.array([roots @ roots.T] * 3))
        with suppress(InputError):
            assert 0 <= projection.gaussians(model.with_gaussians(flat)).deviations[0, 0] < 1e-6
            drawn += 1
    assert drawn > 10
