"""The fourteen families, against a general optimiser and against each other."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.optimize import minimize

from benchmarks.samples import as_dataset
from engine.kinds.mixture import MIXTURE
from engine.models.em import run_em
from engine.models.mixture_data import prepare
from engine.models.starts import seeded
from engine.stats.families import FAMILIES
from tests.helpers import random_gaussians, random_rows

every_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.code)


def cost(covariances, scatter, counts):
    traces = np.einsum("kij,kji->k", np.linalg.inv(covariances), scatter)
    return (counts * np.linalg.slogdet(covariances)[1] + traces).sum()


def built(code, free):
    """Three covariances in the plane, from a volume, a shape and an angle for each."""
    volume, shape, angle = (
        {"V": row, "E": row[[0, 0, 0]], "I": 0 * row}[letter]
        for letter, row in zip(code, free.reshape(3, 3), strict=True)
    )
    axes = np.array([expm(a * np.array([[0, -1], [1, 0]])) for a in angle])
    return axes * np.exp(volume[:, None] + shape[:, None] * [1, -1])[:, None] @ axes.mT


@every_family
def test_the_m_step_ends_where_an_optimiser_can_gain_nothing(family):
    random = np.random.default_rng(3)
    counts = np.array([20.0, 50, 30])
    scatter = counts[:, None, None] * random_gaussians(random, 3, 2).covariances
    own = family.maximise(scatter, counts)
    for _ in range(200):
        own = family.maximise(scatter, counts, own)
    peers = (
        minimize(lambda free: cost(built(family.code, free), scatter, counts), start)
        for start in random.normal(0, 0.5, (2, 9))
    )
    assert cost(own, scatter, counts) == pytest.approx(min(peer.fun for peer in peers), abs=1e-5)


@every_family
def test_no_step_lowers_the_likelihood_even_in_wild_units(family, random):
    x = random_rows(random, random_gaussians(random, 3, 5), 200)[0] * [1e3, 1, 1e-2, 5, 1]
    problem = prepare(as_dataset(x), family.shape, MIXTURE, "own").problem(3, family)
    start = seeded(problem, 3, 1, random)
    reached = [run_em(problem, start, cycles).log_likelihoods[0] for cycles in (1, 2, 3, 5)]
    assert (np.diff(reached) > -1e-6).all()
    assert family.admits(problem.whitened.outward(run_em(problem, start, 5).gaussians[0]))


def test_a_looser_family_started_from_a_tighter_one_is_no_less_likely(random):
    x = random_rows(random, random_gaussians(random, 3, 3), 300)[0]
    rows = prepare(as_dataset(x), "full", MIXTURE, "own")
    compared = 0
    for tight in FAMILIES:
        problem = rows.problem(3, tight)
        fit = run_em(problem, seeded(problem, 3, 1, random), 5)
        for loose in FAMILIES:
            pairs = zip(tight.code, loose.code, strict=True)
            if loose != tight and all("IEV".index(a) <= "IEV".index(b) for a, b in pairs):
                run = run_em(replace(problem, family=loose), fit.gaussians, 2)
                assert run.collapsed[0] or run.log_likelihoods[0] > fit.log_likelihoods[0] - 1e-8
                compared += 1
    assert compared > 50


@every_family
def test_a_family_counts_as_many_parameters_as_it_has(family, random):
    """The rank of the map from free covariances to the family's."""
    own, counts = random_gaussians(random, 3, 2).covariances, np.ones(3)
    free = random.normal(size=9)
    slopes = [
        built(family.code, free + 1e-6 * step) - built(family.code, free) for step in np.eye(9)
    ]
    rank = np.linalg.matrix_rank(np.reshape(slopes, (9, -1)), tol=1e-9)
    assert family.parameter_count(3, 2) == 2 + 6 + rank
    inside = built(family.code, free)
    assert_allclose(family.maximise(inside, counts, inside), inside, atol=1e-8)
    assert family.admits(replace(random_gaussians(random, 3, 2), covariances=own)) == (
        family.code == "VVV"
    )
