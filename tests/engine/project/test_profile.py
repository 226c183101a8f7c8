from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import f_oneway

from engine.analysis.separation import eta_squared
from engine.kinds import KINDS
from engine.project import choosing, edits, profile
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.view import ProfileLook
from engine.stats.families import FAMILIES
from tests.helpers import example, random_gaussians, random_rows, table_of


def rows(count=300, classes=3, columns=4):
    random = np.random.default_rng(1)
    return random_rows(random, random_gaussians(random, classes, columns), count)


def page_of(x, y, kind="qda"):
    return edits.with_kind(edits.from_table(table_of(x, [f"k{i}" for i in y])), KINDS[kind])


def scene_of(page, **look):
    return Scene(Results(edits.with_view(page, profile=ProfileLook(**look))))


def test_columns_are_ranked_by_the_eta_squared_of_an_analysis_of_variance():
    x, y = rows()
    scene = scene_of(page_of(x, y), by_separation=True)
    f = f_oneway(*(x[y == k] for k in range(3))).statistic
    assert eta_squared(scene.results.model) == pytest.approx(2 * f / (2 * f + 297))
    assert profile.profile_axes(scene).places.tolist() == np.argsort(-f).tolist()


def test_components_of_one_class_do_not_count_as_separation():
    x, y = rows()
    merged = Results(page_of(x, y)).model.with_names(["a", "a", "b"])
    f = f_oneway(x[y < 2], x[y == 2]).statistic
    assert eta_squared(merged) == pytest.approx(f / (f + 298))


def test_standardising_rests_on_the_cells_that_count():
    x, y = rows()
    x[::7, 1] = np.nan
    scene = scene_of(choosing.excluding(page_of(x, y), np.arange(50)), rows=True)
    axes = profile.profile_axes(scene)
    assert axes.origins == pytest.approx(np.nanmean(x[50:], axis=0))
    assert axes.units == pytest.approx(np.nanstd(x[50:], axis=0))
    behind = profile.background_rows(scene, axes)
    assert behind.rows.tolist() == list(range(50, 300))
    np.testing.assert_array_equal(behind.values, x[50:])


def test_rows_drawn_from_a_large_table_keep_their_places_and_classes():
    x, y = rows(40_000)
    scene = scene_of(page_of(x, y), rows=True, by_separation=True)
    axes = profile.profile_axes(scene)
    behind = profile.background_rows(scene, axes)
    np.testing.assert_array_equal(behind.values, x[behind.rows][:, axes.places])
    np.testing.assert_array_equal(behind.classes, y[behind.rows])


def test_own_units_share_an_axis_only_if_every_column_can_be_read_on_it():
    assert (
        profile.profile_axes(scene_of(example("iris").page, standardised=False)).scaling == "shared"
    )
    x, y = rows()
    scene = scene_of(page_of(x * [1e-6, 1, 1e6, 1] + [0, 0, 0, 1e6], y), standardised=False)
    axes, fitted = profile.profile_axes(scene), scene.results.model.gaussians
    lows, highs = (axes.shares(fitted.means + side * fitted.deviations) for side in (-1, 1))
    assert 0 < lows.min() < highs.max() < 1
    assert (highs.max(axis=0) - lows.min(axis=0) > 0.5).all()


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.code)
def test_a_new_spread_keeps_to_the_family(family):
    x, y = rows()
    page = page_of(x, y)
    model = Results(page).model
    model = replace(model, family=family, gaussians=family.nearest(model.gaussians))
    wanted = 1.5 * model.gaussians.deviations[1, 2]
    new = profile.with_deviation(page, model, 1, model.numeric[2], wanted).parameters.gaussians
    assert new.deviations[1, 2] == pytest.approx(wanted)
    assert family.admits(new)
