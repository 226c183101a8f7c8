"""The standard figures of a lecture, made through the window."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from scipy import linalg, stats

from engine.project import edits
from engine.project.page import DrawnSample, Page, Project
from engine.project.results import Results
from engine.project.scene import Scene
from engine.sheets import formatted
from gui.plot.figure import Figure
from gui.plot.state import PlotState
from gui.plot.views import view_of
from tests.gui.driver import CTRL

MEAN, COVARIANCE = [0, 0], [[4, 1], [1, 1]]  # Of the first class on the first screen.


def legend(plot):
    return [entry.title for entry, _, _ in plot.strip.placed]


def hide(user, *layers):
    for layer in layers:
        if layer not in user.page.view.hidden:
            user.command(layer)


def figure_of(user):
    page = user.store.project_as_shown.page
    return closing(Figure(view_of, PlotState(Scene(Results(page)))))


@pytest.fixture
def one(user):
    """A page of one Gaussian."""
    truth = user.page.truth
    alone = replace(truth.gaussians[:1], priors=np.ones(1))
    source = DrawnSample(replace(truth, names=truth.names[:1], gaussians=alone))
    user.store.open(Project.of(Page(source)))
    user.push("Normal")
    return user


def test_four_curves_stand_alone_with_their_parameters(user):
    user.example("four-normals")
    hide(user, "weighted", "points", "shading", "boundary", "fitted", "probe", "below")
    expected = ["A: μ = 2, σ = 1", "B: μ = 0, σ = 1", "C: μ = 0, σ = 2", "D: μ = −2, σ = 0.5"]
    assert legend(user.plot) == expected
    assert user.plot.probe is None
    with figure_of(user) as figure:
        assert [legend(plot) for plot in figure.plots] == [expected]
    user.drag(user.mean("A"), 40, 0)
    assert legend(user.plot)[0] == f"A: μ = {formatted(user.held.means[0, 0])}, σ = 1"


def test_candidates_are_listed_once_with_their_log_likelihoods(user):
    user.example("candidates")
    user.push("Clear pins")
    hide(user, "histogram", "below")
    curves = []
    for _ in range(3):
        user.drag(user.grip(("mean", 0)), 25, 0)
        user.push("Pin this curve")
        curves.append((user.held.means[0, 0], user.held.deviations[0, 0]))
    x = user.store.results.data.x[0]
    written = [float(title.split("= ")[-1].replace("−", "-")) for title in legend(user.plot)]
    expected = [stats.norm(*curves[index]).logpdf(x).sum() for index in (2, 0, 1)]
    assert written == pytest.approx(expected, abs=0.051)


def test_the_sample_stays_on_the_axes_of_the_true_densities(user):
    user.command("beside")
    view = user.window.canvas.plane.current
    truth, sample = view.truth, view.sample

    def assert_alike(left, right):
        assert (left.frame.x, left.frame.y) == (right.frame.x, right.frame.y)
        assert left.frame.height == right.frame.height
        assert left.frame.width == pytest.approx(right.frame.width, abs=1)

    assert_alike(truth, sample)
    assert sample.boundary
    assert not truth.boundary
    before = user.held.means[0, 0], user.store.results.data.x.mean()
    user.drag(user.mean("A"), -20, 0)
    assert user.held.means[0, 0] == pytest.approx(before[0] - 20 / truth.frame.scale[0])
    assert sample.state.results.data.x.mean() < before[1]
    left = truth.frame.x[0]
    user.drag(user.at(sample, (10, 10)), 30, 0)
    assert truth.frame.x[0] < left
    assert_alike(truth, sample)
    with figure_of(user) as figure:
        assert_alike(*figure.plots)
        assert b"A sample of 200 rows" in figure.svg()
    assert "Misclassified" in legend(sample)
    hide(user, "boundary", "shading", "fitted")
    assert legend(sample) == ["A", "B"]
    user.command("beside")
    assert user.plot is not truth


def test_marginals_are_the_normals_of_each_column(one):
    one.command("marginals")
    for axis in (0, 1):
        places, (heights,) = one.plot.overlays[0].densities(axis)
        assert heights == pytest.approx(stats.norm(0, COVARIANCE[axis][axis] ** 0.5).pdf(places))


def test_the_slice_is_dragged_by_its_line_and_kept_in_the_page(one):
    one.command("conditional")
    frame = one.plot.frame
    one.drag(one.grip("slice") + QPoint(0, 60), -50, 0)
    x = one.page.view.conditional[1]
    assert x == pytest.approx(2 - 50 / frame.scale[0])
    summary = f"mean {formatted(x / 4)}, SD {formatted(0.75**0.5)}"
    assert one.plot.overlays[0].summaries() == [summary]
    one.command("undo")
    assert one.plot.overlays[0].x == 2


def test_eigenvalues_are_written_in_the_figure(one):
    one.command("eigenvectors")
    small, large = linalg.eigvalsh(COVARIANCE)
    with figure_of(one) as figure:
        text = figure.svg().decode()
    for words in (f"λ₁ = {formatted(large)}", f"λ₂ = {formatted(small)}", "v₁ = (0.957, 0.29)"):
        assert words in text


def test_the_surface_is_offered_for_one_density_over_two_axes(user):
    assert "Surface" not in user.places()
    user.push("Mixture")
    assert "Surface" in user.places()
    user.example("divisors")
    assert "Surface" not in user.places()


def test_the_surface_is_the_density_and_follows_the_parameters(one):
    plot = one.tab("Surface")
    for mean in (MEAN, [30, -5]):
        model = one.store.scene.projection.with_mean(one.page.truth, 0, np.array(mean, float))
        one.store.apply("Move", edits.with_parameters(one.page, model))
        expected = stats.multivariate_normal(mean, COVARIANCE)
        assert plot.corners[..., 2] == pytest.approx(expected.pdf(plot.corners[..., :2]))
        assert plot.corners[..., 2].max() == pytest.approx(expected.pdf(mean))


def test_the_surface_turns_with_the_pointer_and_the_keys(one):
    plot = one.tab("Surface")
    near = np.array([0.0, -1, 0])
    before = plot.camera.pixels(near)[0]
    one.drag(one.at(plot, plot.frame.centre), 75, 500, CTRL)
    assert one.page.view.angle == (0, 90)
    assert plot.camera.pixels(near)[0] > before  # The near side goes with the pointer.
    one.key(Qt.Key.Key_Left)
    one.key(Qt.Key.Key_Up)
    assert one.page.view.angle == pytest.approx((-3, 87))
    with figure_of(one) as figure:
        assert figure.plots[0].camera.tilt == pytest.approx(87)
        assert b"<image" not in figure.svg()
