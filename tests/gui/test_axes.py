"""The axes that a table opens on, their arrows, and slices, by real events."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from gui.plot.biplot import Biplot
from tests.helpers import DATA, naive_posteriors


@pytest.fixture
def two_classes(tmp_path, random):
    y = np.arange(400) % 2
    cells = {f"c{index}": random.normal(size=400) + y for index in range(8)}
    cells["c0"][5] = np.nan
    frame = pl.DataFrame(cells | {"class": np.array(["a", "b"])[y]}).fill_nan(None)
    frame.write_csv(tmp_path / "two.csv")
    return tmp_path / "two.csv"


def test_a_table_opens_on_discriminant_axes_with_arrows(user):
    user.open(DATA / "wine.csv")
    projection, plot = user.store.scene.projection, user.plot
    assert projection.titles[0] == "Discriminant axis 1 (69%)"
    plot.grab()
    tips = dict(Biplot(plot.state, plot.frame).tips)
    assert [words[:4] for words, _ in plot.labels.written] == [title[:4] for title in tips]
    assert ["…" in words for words, _ in plot.labels.written] == [len(t) > 20 for t in tips]
    rows = plot.frame.pixels(user.store.scene.points.at.T)
    for _, box in plot.labels.written:
        assert not any(box.adjusted(-4, -4, 4, 4).contains(x, y) for x, y in rows)
    assert not any(a[1].intersects(b[1]) for a, b in combinations(plot.labels.written, 2))
    assert 3 <= len(tips) <= 6
    column = pl.read_csv(DATA / "wine.csv")["flavanoids"]
    correlations = np.corrcoef(column, user.store.scene.points.at)[0, 1:]
    way = (tips["flavanoids"] - plot.frame.pixels(np.zeros(2))) * [1, -1]
    assert_allclose(way / np.hypot(*way), correlations / np.hypot(*correlations), atol=0.02)
    user.drag(user.grip(("mean", 0)), 40, 20)
    assert user.store.results.is_edited
    assert user.store.scene.projection is projection
    user.command("arrows")
    plot.grab()
    assert not plot.labels.written


@pytest.mark.parametrize("by_unlocking", [False, True])
def test_turning_to_columns_gives_a_telling_pair(user, by_unlocking):
    user.open(DATA / "wine.csv")
    if by_unlocking:
        user.command("unlock")
    else:
        user.choose(user.window.canvas.plane.axes, "Two columns")
    x, y = user.store.scene.points.at.T, user.store.results.data.y
    assert not user.store.scene.projection.is_oblique
    assert QuadraticDiscriminantAnalysis().fit(x, y).score(x, y) > 0.9  # The first two give 0.81.


def test_two_classes_are_dragged_along_their_one_axis(user, two_classes):
    user.open(two_classes)
    scene = user.store.scene
    assert (user.plot.dimension, scene.projection.titles) == (1, ("Discriminant axis",))
    assert np.isfinite(scene.points.at).all()
    assert "expected place" in user.window.canvas.plane.note.text()
    before, scale = scene.draggable.gaussians, user.plot.frame.scale[0]
    user.drag(user.grip(("mean", 1)), 30, 0)
    user.drag(user.grip(("shoulder", 0, 1)), 15, 0)
    after = user.store.scene.draggable.gaussians
    assert_allclose(after.means[:, 0] - before.means[:, 0], [0, 30 / scale], atol=1e-9)
    assert_allclose(after.deviations[:, 0] - before.deviations[:, 0], [15 / scale, 0], atol=1e-9)
    assert "Working" in user.visit_all()
    user.choose(user.window.canvas.plane.axes, "Principal axes")
    assert user.plot.dimension == 2


def test_the_boundary_of_a_slice_is_the_one_that_the_row_faces(user):
    user.example("iris")
    choice, data = user.window.canvas.plane.slice, user.store.results.data
    assert not choice.isVisible()
    user.click(user.at_data(*data.x[2:, 134]))
    user.choose(choice, "Slice through row 135")
    assert user.store.scene.caption == "Slice through row 135 in 2 of 4 columns"
    on_boundary = user.plot.frame.data(np.concatenate(user.plot.boundary))
    whole = np.column_stack([np.tile(data.x[:2, 134], (len(on_boundary), 1)), on_boundary])
    ranked = np.sort(naive_posteriors(user.held, whole))
    assert_allclose(ranked[:, -1], ranked[:, -2], atol=1e-3)
    user.choose(choice, "Marginal")
    assert user.store.scene.caption == "Marginal in 2 of 4 columns"


def test_the_first_cards_fields_are_headed_by_their_axes(user):
    user.open(DATA / "wine.csv")
    first, second, _ = user.window.side.parameters.cards
    assert [words.text() for words in first.headings] == ["Discriminant", "axis 1", "axis 2"]
    user.choose(user.window.canvas.plane.axes, "Two columns")
    user.choose(user.window.canvas.plane.up, "od280_od315_of_diluted_wines")
    assert first.headings[2].text() == "od280_od315_of_diluted_wines"
    for words, field in zip(first.headings[1:], first.means, strict=True):
        assert words.isVisible()
        assert (words.x(), words.width()) == (field.x(), field.width())
    assert abs(first.means[0].width() - first.means[1].width()) <= 1
    assert not any(words.isVisible() for words in second.headings)
