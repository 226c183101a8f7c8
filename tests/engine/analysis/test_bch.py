"""BCH weights, by simulation from clusters that overlap."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from engine.analysis.bch import difference

CENTRES = np.array([0.0, 2.0, 4.0])


def sample(random, rows, priors=(0.5, 0.3, 0.2)):
    cluster = random.choice(3, rows, p=priors)
    x = CENTRES[cluster] + random.normal(size=rows)
    z = softmax(np.log(priors)[:, None] - (x - CENTRES[:, None]) ** 2 / 2, axis=0)
    return cluster, (z, z.argmax(axis=0), np.ones(rows))


def test_the_weights_remove_the_bias_of_assigned_clusters():
    random, truth = np.random.default_rng(0), np.array([0.0, 1.0, 2.0])
    plain, weighted, covered = [], [], []
    for _ in range(300):
        cluster, rows = sample(random, 600)
        y = truth[cluster] + random.normal(size=600)
        found = difference(*rows, y, 0, 3)
        plain.append([y[rows[1] == k].mean() for k in range(3)])
        weighted.append(found.means[:, 0])
        covered.append(np.abs(found.means[:, 0] - truth) < 1.96 * found.errors[:, 0])
    assert np.ptp(np.mean(plain, axis=0)) < 1.75
    assert_allclose(np.mean(weighted, axis=0), truth, atol=0.02)
    assert 0.93 < np.mean(covered) < 0.97


def test_shares_are_unbiased():
    random, truth = np.random.default_rng(1), np.array([0.1, 0.5, 0.9])
    cluster, rows = sample(random, 100_000)
    found = difference(*rows, 1.0 * (random.random(100_000) < truth[cluster]), 2, 3)
    assert_allclose(found.means[:, 1], truth, atol=0.012)
    assert found.pairs == ((0, 1), (0, 2), (1, 2))


@pytest.mark.parametrize("levels", [0, 3])
def test_the_test_holds_its_level(levels):
    random, p = np.random.default_rng(2), []
    for _ in range(800):
        y = random.choice(3, 200, p=[0.6, 0.3, 0.1]) if levels else random.normal(size=200)
        p.append(difference(*sample(random, 200)[1], 1.0 * y, levels, 3).p)
    assert 0.03 < np.mean(np.array(p) < 0.05) < 0.07


def test_noise_is_allowed_for_but_not_compared():
    random = np.random.default_rng(3)
    cluster, rows = sample(random, 50_000)
    found = difference(*rows, 5.0 * (cluster == 2) + random.normal(size=50_000), 0, 2)
    assert_allclose(found.means[:, 0], 0, atol=0.08)
    assert found.df == 1


def test_what_the_rows_cannot_tell_is_blank():
    _, rows = sample(np.random.default_rng(4), 200)
    assert np.isnan(difference(*rows, np.full(200, 0.1), 0, 3).p)
    assert np.isnan(difference(*rows, np.where(rows[1] == 2, np.nan, rows[0][0]), 0, 3).means).all()
    assert np.isnan(difference(*rows, np.full(200, np.nan), 0, 3).p)
