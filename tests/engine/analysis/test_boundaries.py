from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree

from engine.analysis import boundary, equations, fields
from engine.analysis.error import regions, true_error
from engine.data.roles import Feature
from engine.stats.families import FAMILIES
from engine.stats.gaussians import Gaussians
from engine.stats.outcomes import Outcomes
from engine.stats.quadratics import terms
from tests.helpers import example, naive_log_joint, naive_posteriors, random_gaussians, random_rows


def pair(first, second, means=((0, 0), (1, 0)), priors=(0.5, 0.5)):
    return Gaussians(
        np.array(priors, float),
        np.array(means, float),
        np.array([np.diag(first), np.diag(second)], float),
    )


@pytest.mark.parametrize(
    ("key", "kind", "error"),
    [("lda", "Line", 0.12411), ("qda", "Ellipse", 0.06164), ("naive", "Ellipse", 0.05458)],
)
def test_the_worked_setups(key, kind, error):
    truth = example(key).truth.gaussians
    assert equations.boundary_kind(truth) == kind
    assert true_error(Outcomes.of(truth), Outcomes.of(truth)) == pytest.approx(error, abs=1e-5)


def test_the_lda_setup_has_the_textbook_equation():
    assert (
        equations.equation(equations.log_odds(example("lda").truth.gaussians), 2) == "x₁ + x₂ = 2"
    )


def test_three_classes_on_a_line():
    truth = example("bayes").truth.gaussians
    found = regions(Outcomes.of(truth))
    assert_allclose(found.cutoffs, [3.368639, 5.298028], atol=5e-7)
    assert found.winners.tolist() == [1, 2, 1]
    assert true_error(Outcomes.of(truth), Outcomes.of(truth)) == pytest.approx(0.45912, abs=5e-6)
    at_probe = fields.posteriors_at(Outcomes.of(truth), np.array([3.4]))
    assert_allclose(at_probe, [0.13152821, 0.42938969, 0.43908211], atol=5e-9)
    assert (
        "“A” never wins"
        in equations.regions_sheet("", "ABC", *[Outcomes.of(truth)] * 2, Feature("x")).caption
    )


def test_the_four_normals():
    peaks = np.diag(
        fields.curves(example("four-normals").truth.gaussians, np.array([2.0, 0, 0, -2]), False)
    )
    assert_allclose(peaks, 1 / np.sqrt(2 * np.pi) / np.array([1, 1, 2, 0.5]))


@pytest.mark.parametrize(
    ("gaussians", "kind"),
    [
        (pair([1, 1], [1, 4]), "Parabola"),
        (pair([1, 4], [4, 1]), "Hyperbola"),
        (pair([1, 4], [4, 1], np.zeros((2, 2))), "Pair of lines"),
        (pair([1, 1], [4, 1]), "Pair of lines"),
        (pair([1, 1], [1, 1], np.zeros((2, 2))), None),
        (pair([1, 1], [2, 2], np.zeros((2, 2)), (0.1, 0.9)), None),
    ],
)
def test_each_kind_in_any_units(gaussians, kind):
    assert equations.boundary_kind(gaussians) == kind
    assert equations.boundary_kind(gaussians.mapped(np.diag([1e-7, 1e6]))) == kind
    assert bool(boundary.trace(gaussians.mapped(np.eye(2) / 5))) == bool(kind)


def test_identical_classes_are_said_to_have_no_boundary():
    same = pair([1, 1], [1, 1], np.zeros((2, 2)))
    assert equations.equations_sheet("", "AB", same, "xy").rows == [
        ["B against A", "No boundary", "The classes are identical"]
    ]
    assert true_error(Outcomes.of(same), Outcomes.of(same)) == pytest.approx(0.5)


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_on_the_stated_boundary_the_two_posteriors_are_equal(random, family):
    gaussians = family.nearest(random_gaussians(random, 2, 2)).mapped(np.eye(2) / 10)
    odds = equations.log_odds(gaussians)
    points = np.vstack(boundary.trace(gaussians))
    assert_allclose(odds @ terms(points.T), 0, atol=1e-8)
    assert_allclose(naive_posteriors(gaussians, points), 0.5, atol=1e-8)


def test_at_each_cutoff_the_neighbours_are_equal(random):
    gaussians = random_gaussians(random, 4, 1)
    found = regions(Outcomes.of(gaussians))
    for cutoff, left, right in zip(found.cutoffs, found.winners, found.winners[1:], strict=False):
        joint = naive_log_joint(gaussians, [cutoff])[0]
        assert joint[left] == pytest.approx(joint[right]) == joint.max()


@pytest.mark.parametrize("classes", [2, 3, 8])
@pytest.mark.parametrize("family", FAMILIES[:3], ids=str)
def test_the_traced_boundary_is_where_the_winner_changes_and_nowhere_else(random, classes, family):
    gaussians = family.nearest(random_gaussians(random, classes, 2)).mapped(np.eye(2) / 6)
    curves = boundary.trace(gaussians)
    shares = np.linspace(0, 1, 12)[:, None, None]
    dense = np.vstack([(c[:-1] * shares + c[1:] * (1 - shares)).reshape(-1, 2) for c in curves])
    xs = np.linspace(-0.7, 0.7, 200)
    cells = fields.grid(xs, xs).T
    winners = naive_log_joint(gaussians, cells).argmax(axis=1).reshape(200, 200)
    changes = (
        np.diff(winners, axis=0, append=winners[-1:]) | np.diff(winners, append=winners[:, -1:])
    ) != 0
    assert KDTree(dense).query(cells[changes.ravel()])[0].max() < 0.015
    around = (
        np.vstack(curves)[:, None] + 0.001 * fields.grid(*[np.arange(-1, 2)] * 2).T
    )  # Half a pixel.
    near = naive_log_joint(gaussians, around.reshape(-1, 2)).argmax(axis=1).reshape(-1, 9)
    assert np.ptp(near, axis=1).all()


def test_the_boundary_is_exact_when_zoomed_far_in():
    truth = example("qda").truth.gaussians
    on_it = 10 * boundary.trace(truth.mapped(np.eye(2) / 10))[0][20]
    points = np.vstack(boundary.trace(truth.mapped(np.eye(2) * 1e6, on_it)))
    assert np.ptp(points, axis=0).max() > 1.4
    assert_allclose(naive_posteriors(truth, points / 1e6 + on_it), 0.5, atol=1e-12)


@pytest.mark.parametrize("columns", [1, 2])
def test_true_error_agrees_with_simulation(random, columns):
    truth = replace(random_gaussians(random, 4, columns), priors=np.full(4, 0.25))
    classifier = FAMILIES[2].nearest(replace(truth, priors=random.dirichlet(np.ones(4))))
    x, y = random_rows(random, truth, 200_000)
    simulated = np.mean(naive_log_joint(classifier, x).argmax(axis=1) != y)
    assert true_error(Outcomes.of(truth), Outcomes.of(classifier)) == pytest.approx(
        simulated, abs=0.004
    )


@pytest.mark.parametrize(("count", "zoom"), [(9, 1), (40, 1), (100, 1), (40, 0.1), (40, 5)])
def test_among_many_classes_the_curves_are_just_where_the_winner_changes(random, count, zoom):
    roots = random.normal(size=(count, 2, 2)) * random.uniform(0.02, 0.1, (count, 1, 1))
    gaussians = Gaussians(
        random.dirichlet(np.ones(count)),
        random.uniform(-0.7, 0.7, (count, 2)),
        roots @ roots.mT + 1e-4 * np.eye(2),
    ).mapped(zoom * np.eye(2))
    curves = boundary.trace(gaussians)

    def winners(points):
        return naive_log_joint(gaussians, points).argmax(axis=1)

    inner = np.concatenate([curve[1:-1] for curve in curves])
    inner = inner[np.hypot(*inner.T) < 1]
    second, best = np.sort(naive_log_joint(gaussians, inner)).T[-2:]
    assert_allclose(second, best, rtol=1e-6, atol=1e-6)

    lines = np.linspace(-0.7, 0.7, 140)
    places = fields.grid(lines, lines).T
    won = winners(places).reshape(140, 140)
    changes = places.reshape(140, 140, 2)[:, 1:][won[:, 1:] != won[:, :-1]]
    shares = np.linspace(0, 1, 20)[:, None, None]
    traced = np.vstack([(c[:-1] + shares * np.diff(c, axis=0)).reshape(-1, 2) for c in curves])
    assert KDTree(traced).query(changes)[0].max() < 0.02
