"""The axes that a table opens on, rows with gaps on them, and slices."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import multivariate_normal, truncnorm
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from engine.analysis.projection import onto_axes
from engine.cache import Cache
from engine.kinds import KINDS
from engine.models.noise import Noise
from engine.project import edits, rows
from engine.project.explanation import Explanation
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import working
from engine.scheduler import Scheduler, attempt
from tests.helpers import DATA, example, load, naive_posteriors, table_of


def opened(table, kind="qda"):
    label = None if kind == "mixture" else table.names[-1]
    return edits.with_kind(edits.with_label(edits.from_table(table), label), KINDS[kind])


def scene_of(page):
    return Scene(Results(page))


def classes(random, rows, means):
    y = np.arange(rows) % len(means)
    return random.normal(size=(rows, len(means[0]))) + np.array(means)[y], np.array(list("abc"))[y]


def test_classes_that_no_pair_parts_open_on_discriminant_axes():
    titles = scene_of(edits.from_table(load(DATA / "wine.csv"))).projection.titles
    assert titles == ("Discriminant axis 1 (69%)", "Discriminant axis 2 (31%)")


def test_a_pair_that_shows_as_much_is_preferred(random):
    means = np.zeros((3, 30))
    means[1, 7] = means[2, 22] = 4
    assert scene_of(opened(table_of(*classes(random, 900, means)))).projection.titles == (
        "c7",
        "c22",
    )


def test_classes_that_differ_only_in_spread_open_on_the_columns_that_do(random):
    x, y = classes(random, 600, np.zeros((2, 20)))
    x[np.ix_(y == "b", [5, 11])] *= 3
    assert scene_of(opened(table_of(x, y))).projection.titles == ("c5", "c11")


def test_naive_bayes_opens_where_its_handles_can_stretch():
    scene = scene_of(edits.with_kind(edits.from_table(load(DATA / "wine.csv")), KINDS["nb"]))
    assert scene.projection.freedom(scene.results.model, 0) == "diagonal"


@pytest.mark.parametrize("kind", ["lda", "qda", "nb"])
def test_noise_in_many_columns_is_not_shown_as_separation(random, kind):
    x, y = classes(random, 40, np.zeros((2, 200)))
    page = opened(table_of(x, y), kind)
    at = scene_of(page).points.at
    for found, expected in zip(at, PCA(2).fit_transform(x / x.std(axis=0)).T, strict=True):
        assert abs(np.corrcoef(found, expected)[0, 1]) == pytest.approx(1)
    assert scene_of(edits.with_axes(page, "discriminant", ())).is_flattering


def test_two_classes_have_one_axis_which_is_fishers(random):
    x, y = classes(random, 600, [np.zeros(8), np.ones(8)])
    scene = scene_of(opened(table_of(x, y), "lda"))
    assert (scene.dimension, scene.caption) == (1, "Marginal on 1 axis of 8 columns")
    expected = LinearDiscriminantAnalysis().fit_transform(x, y)[:, 0]
    assert abs(np.corrcoef(scene.points.at[0], expected)[0, 1]) == pytest.approx(1)


def test_one_component_is_shown_on_principal_axes():
    page = edits.with_mixture(opened(load(DATA / "iris.csv"), "mixture"), components=(1, 1))
    for axes in ("best", "discriminant"):
        assert (
            scene_of(edits.with_axes(page, axes, ())).projection.titles[0]
            == "Principal axis 1 (73%)"
        )


def test_rows_show_when_the_fit_fails():
    scene = scene_of(edits.with_label(edits.from_table(load(DATA / "wine.csv")), None))
    assert attempt(scene.results.require_model).failure
    assert np.isfinite(scene.points.at).sum() == 2 * 178


def test_the_axes_hold_still_until_the_whole_search_has_arrived(random):
    x, _ = classes(random, 240, [np.zeros(5), np.full(5, 3), [3, -3, 3, -3, 0]])
    page = edits.with_mixture(opened(table_of(x), "mixture"), components=(1, 4))
    cache, wanted, scene, seen = Cache(), [], None, []
    while not seen or wanted:
        if wanted:
            cache.put(wanted[0], wanted[0]())
        wanted.clear()
        scene = Scene(Results(page, Scheduler(cache, wanted.append)), scene)
        assert np.isfinite(scene.points.at).all()
        seen.append(scene.projection)
    assert len(seen) > 2
    assert len(set(seen[:-1])) == 1
    assert seen[0].titles != seen[-1].titles == scene_of(page).projection.titles


def test_a_gesture_that_refits_leaves_the_axes_alone():
    before = scene_of(edits.from_table(load(DATA / "wine.csv")))
    held, refitted = before.projection, Results(edits.with_options(before.page, priors="equal"))
    assert Scene(refitted, before, in_gesture=True).projection is held
    assert Scene(refitted, before).projection.titles != held.titles


def test_arrows_are_the_columns_correlations_with_the_axes():
    wine = example("wine")
    projection = Scene(Results(edits.with_axes(wine.page, "principal", ()))).projection
    expected = np.corrcoef(wine.data.x, projection.rows(wine.data))[:-2, -2:]
    assert_allclose(projection.correlations, expected, atol=1e-9)
    longest = wine.data.numeric[np.hypot(*expected.T).argmax()]
    assert projection.leading_columns(3)[0][0] == longest


def test_a_row_with_gaps_is_at_its_expected_place():
    results = example("penguins")
    projection, data = onto_axes(results.model, "discriminant"), results.data.rows(slice(0, 3))
    x = np.array([[45, np.nan, 200, np.nan], [np.nan] * 4, [45, 16, 200, 4000]]).T
    seen, weights, filled = ~np.isnan(x[:, 0]), [], []
    for prior, mean, covariance in zip(*results.model.gaussians.parts, strict=True):
        block, offset = covariance[np.ix_(seen, seen)], x[seen, 0] - mean[seen]
        weights.append(np.log(prior) + multivariate_normal(cov=block).logpdf(offset))
        filled.append(mean + covariance[:, seen] @ np.linalg.solve(block, offset))
    expected = np.array([softmax(weights) @ filled, x[:, 1], x[:, 2]]) - projection.origin
    assert_allclose(projection.rows(replace(data, x=x)), projection.weights @ expected.T)


def test_a_censored_cell_is_expected_beyond_its_limit():
    gaussian = example("iris").model.gaussians[[0]]
    x, sides = np.array([[5.2], [3.4], [1.5], [0.2]]), np.array([[1], [0], [0], [0]])
    precision, offsets = np.linalg.inv(gaussian.covariances[0]), x[:, 0] - gaussian.means[0]
    mean, deviation = 5.2 - precision[0] @ offsets / precision[0, 0], precision[0, 0] ** -0.5
    expected = truncnorm((5.2 - mean) / deviation, np.inf, mean, deviation).mean()
    assert_allclose(gaussian.filled(x, sides)[:, 0], [expected, 3.4, 1.5, 0.2])


@pytest.mark.parametrize("axes", ["columns", "discriminant", "principal"])
@pytest.mark.parametrize("kind", ["lda", "qda", "nb"])
def test_a_slice_has_the_whole_models_posteriors(random, kind, axes):
    page = edits.with_axes(edits.with_kind(example("wine").page, KINDS[kind]), axes, ())
    scene = scene_of(edits.with_slice(page, 70))
    projection, steps = scene.projection, random.normal(size=(2, 50))
    moved = scene.results.data.x[:, [70]] + projection.moves(scene.results.model) @ steps
    at = projection.rows(replace(scene.results.data.rows(slice(0, 50)), x=moved))
    assert_allclose(at, scene.points.at[:, [70]] + steps)
    expected = naive_posteriors(scene.results.model.gaussians, moved.T).T
    assert_allclose(scene.rule.posteriors(at), expected, atol=1e-9)
    assert scene.caption.startswith("Slice through row 71 ")
    assert_allclose(scene.draggable.gaussians.means, scene_of(page).draggable.gaussians.means)


def test_a_slice_keeps_gaps_noise_and_merged_components(random):
    x = example("iris").data.x.T.copy()
    x[70, 3] = x[71, 0] = np.nan
    page = edits.with_axes(opened(table_of(x, example("iris").data.y)), "columns", ())
    model = Results(page).model.with_names(["A", "B", "A"])
    model = model.with_gaussians(replace(model.gaussians, priors=0.8 * model.gaussians.priors))
    page = edits.with_parameters(page, replace(model, noise=Noise(0.2, (0,) * 4, (8,) * 4)))
    scene = scene_of(replace(edits.with_slice(page, 70), probe=(6.0, 2.9)))
    moved = np.tile(x[70], (30, 1))
    moved[:, :2] += random.normal(size=(30, 2))
    data = replace(scene.results.data.rows(slice(0, 30)), x=moved.T)
    expected = scene.results.model.posteriors(data)[0]
    assert_allclose(scene.rule.posteriors(moved.T[:2]), expected, atol=1e-9)
    sheet = working.bayes_rule(Explanation(scene), scene.results.model, "Posterior")
    noise = next(row for row in sheet.rows if row[0] == "Noise")
    assert noise[4] == pytest.approx(scene.rule.posteriors(np.array([[6], [2.9]]))[-1, 0])
    assert not scene.can_slice(71)


def test_a_slice_follows_its_row_and_goes_with_it():
    page = edits.with_source(edits.with_slice(example("iris").page, 70), unlocked=True)
    assert scene_of(rows.erase(page, np.array([3]))).slice_row == 69
    assert scene_of(rows.erase(page, np.array([70]))).caption == "Marginal in 2 of 4 columns"


def test_a_fit_that_keeps_one_column_is_drawn_on_it(random):
    x, y = classes(random, 40, [[0], [3]])
    scene = scene_of(opened(table_of(np.column_stack([np.ones(40), x, 2 * x]), y), "lda"))
    assert (scene.dimension, scene.displayed.gaussians.dimension) == (1, 1)
