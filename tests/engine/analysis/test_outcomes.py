"""Classes of several Gaussians, and noise, against SciPy and simulation."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax

from engine.analysis import boundary, fields
from engine.analysis.error import regions, true_error
from engine.models.decision import Decision
from engine.project import classes, edits
from engine.project.explanation import Explanation
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import working
from engine.stats.gaussians import Gaussians
from engine.stats.moments import class_moments
from engine.stats.outcomes import Outcomes
from tests.helpers import example, naive_log_joint, random_gaussians

OWNERS = np.array([0, 1, 0, 2, 1])


def naive_scores(outcomes, x):
    """(rows, outcomes)"""
    joint, owners = naive_log_joint(outcomes.gaussians, x), outcomes.owners
    scores = [logsumexp(joint[:, owners == owner], axis=1) for owner in np.unique(owners)]
    noise = [] if outcomes.noise is None else [np.full(len(x), outcomes.noise)]
    return np.column_stack(scores + noise)


def made(seed, columns, noise=None):
    return Outcomes(random_gaussians(np.random.default_rng(seed), 5, columns), OWNERS, noise)


@pytest.mark.parametrize("noise", [None, -7.0])
@pytest.mark.parametrize("seed", range(3))
def test_the_boundary_and_the_shading_follow_the_summed_densities(seed, noise):
    outcomes = made(seed, 2, noise)
    in_disc = outcomes.mapped(np.eye(2) / 8, np.zeros(2))
    xs = np.linspace(-0.7, 0.7, 60)
    scores = naive_scores(outcomes, 8 * (cells := fields.grid(xs, xs).T))
    field = fields.posterior_field(in_disc, fields.grid_terms(xs, xs))
    assert_allclose(field.T, softmax(scores, axis=1), atol=1e-4)

    curves = boundary.curves(in_disc)
    on_it = np.vstack([curve[1:-1] for curve in curves])
    best = np.sort(naive_scores(outcomes, 8 * on_it[np.abs(on_it).max(axis=1) < 0.7]), axis=1)
    assert np.quantile(best[:, -1] - best[:, -2], 0.95) < 0.05
    changes = np.diff(scores.argmax(axis=1).reshape(60, 60), append=-1) != 0
    beside = cells.reshape(60, 60, 2)[:, :-1][changes[:, :-1]]
    assert np.linalg.norm(beside[:, None] - np.vstack(curves), axis=2).min(axis=1).max() < 0.04


def test_a_thin_tilted_gaussian_has_an_unbroken_boundary_with_noise():
    thin = Gaussians(np.ones(1), np.array([[0.1, 0.2]]), 0.01 * (1 - 5e-4 * np.eye(2)[None, ::-1]))
    (curve,) = boundary.curves(Outcomes(thin, np.zeros(1, int), noise=0.0))
    assert_allclose(curve[0], curve[-1])
    assert_allclose(naive_log_joint(thin, curve), 0, atol=0.04)


@pytest.mark.parametrize("noise", [None, -4.0])
def test_cut_offs_lie_where_the_sums_cross(noise):
    outcomes = made(1, 1, noise)
    found, xs = regions(outcomes), np.linspace(-30, 30, 6001)
    expected = naive_scores(outcomes, xs[:, None]).argmax(axis=1)
    assert (found.winners[np.searchsorted(found.cutoffs, xs)] == expected).all()
    best = np.sort(naive_scores(outcomes, found.cutoffs[:, None]), axis=1)
    assert_allclose(best[:, -1], best[:, -2], atol=1e-7)


def test_a_threshold_moves_the_cut_offs_of_sums():
    outcomes = replace(made(1, 1), owners=OWNERS % 2)
    cutoffs = regions(Decision(0.3).rule("AB", outcomes)).cutoffs
    assert len(cutoffs)
    assert_allclose(softmax(naive_scores(outcomes, cutoffs[:, None]), axis=1)[:, 1], 0.3, atol=1e-7)


@pytest.mark.parametrize("columns", [1, 2])
def test_true_errors_agree_with_simulation(columns):
    truth, random = made(2, columns), np.random.default_rng(0)
    gaussians = truth.gaussians
    source = random.choice(5, 300_000, p=gaussians.priors)
    noise = random.normal(size=(len(source), columns, 1))
    x = gaussians.means[source] + (gaussians.roots[source] @ noise)[..., 0]
    for classifier in (truth, made(3, columns), Outcomes.of(gaussians[[0, 1, 3]])):
        simulated = np.mean(naive_scores(classifier, x).argmax(axis=1) != OWNERS[source])
        assert true_error(truth, classifier) == pytest.approx(simulated, abs=0.003)


def test_halving_a_gaussian_changes_no_error():
    plain = random_gaussians(np.random.default_rng(4), 2, 2, spread=1)
    halved = replace(plain[[0, 0, 1]], priors=plain.priors[[0, 0, 1]] * [0.5, 0.5, 1])
    whole, split = Outcomes.of(plain), Outcomes(halved, np.array([0, 0, 1]))
    assert true_error(split, split) == pytest.approx(true_error(whole, whole), abs=5e-5)


def test_the_sums_of_a_drawn_sample_are_those_of_its_rows():
    page = example("mda").page
    results = Results(classes.add_gaussian(page, page.truth, 0))
    data, quick = results.data, results.stats.complete
    slow = class_moments(data.x, data.y, 2)
    assert quick.counts.tolist() == slow.counts.tolist() == [200, 200]
    assert_allclose(quick.means, slow.means)
    assert_allclose(quick.scatter, slow.scatter)


def test_the_working_adds_up_to_the_posteriors():
    results = example("noise")
    merged = Results(edits.with_parameters(results.page, results.model.with_names("AA")))
    row = int(np.abs(merged.model.posteriors(merged.data)[0][0] - 0.5).argmin())
    (sheet,) = working.posteriors(Explanation(Scene(merged), row))
    lines = {line[0]: line for line in sheet.rows}
    assert list(lines) == ["A, Gaussian 1", "A, Gaussian 2", "A, in all", "Noise", "Evidence"]
    x = merged.data.x
    gaussians = np.exp(naive_log_joint(merged.model.gaussians, x.T)[row]).sum()
    noise = merged.model.noise.prior / np.ptp(x, axis=1).prod()
    assert lines["Evidence"][3] == pytest.approx(gaussians + noise)
    assert lines["A, in all"][4] == pytest.approx(gaussians / (gaussians + noise))
    at_probe = Scene(Results(replace(merged.page, probe=tuple(x[:, row].tolist()))))
    (sheet,) = working.posteriors(Explanation(at_probe))
    assert sheet.rows[3][4] == pytest.approx(noise / (gaussians + noise))
