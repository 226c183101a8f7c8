import numpy as np
import pytest
from scipy.stats import norm
from sklearn.cluster import KMeans

from engine.data.dataset import Dataset
from engine.data.roles import Feature
from engine.kinds.mixture import MIXTURE
from engine.models.bound import bound_curves
from engine.models.k_means import k_means
from engine.models.locks import Lock
from engine.models.mixture_data import prepare, units_for
from engine.models.timeline import Timeline, starting_model
from engine.stats.families import FAMILIES, VVV


def rows(columns=2, stretch=1.0, gaps=False, counts=None):
    random = np.random.default_rng(3)
    x = random.normal(size=(columns, 150)) + random.normal(0, 2, (columns, 3)).repeat(50, axis=1)
    x[0] *= stretch
    x[0, : 20 * gaps] = np.nan
    features = tuple(Feature(f"x{index}", "numeric") for index in range(columns))
    return Dataset(features, x, (), np.full(150, -1), counts=counts)


def started(data, family=VVV, noise=False):
    ready = prepare(data, family.shape, MIXTURE, units_for(family, False), noise)
    return ready, starting_model(ready, "random rows", 3, family, (), 1)


def check(timeline, iteration, along=None):
    curves = bound_curves(timeline, iteration, along)
    for bound in curves.bounds:
        before, after = timeline.at(2 * bound.iteration), timeline.at(2 * bound.iteration + 2)
        assert bound.values[bound.touch] == pytest.approx(before.log_likelihood, abs=1e-6)
        assert curves.log_likelihoods[bound.peak] == pytest.approx(after.log_likelihood, abs=1e-6)
        assert bound.values[bound.peak] == pytest.approx(after.bound, abs=1e-6)
        assert np.nanmax(bound.values - curves.log_likelihoods) < 1e-7
        assert np.nanmax(bound.values) < bound.values[bound.peak] + 1e-6
    return curves


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.code)
def test_each_bound_touches_lies_below_and_peaks_at_the_m_step(family):
    timeline = Timeline(*started(rows(), family), family, ())
    counts = [len(check(timeline, iteration).bounds) for iteration in (0, 1, 4, 7)]
    assert counts[0] == 1
    assert max(counts) > 1


@pytest.mark.parametrize(("gaps", "noise"), [(True, False), (False, True)])
def test_it_holds_along_every_parameter_with_gaps_or_noise(gaps, noise):
    timeline = Timeline(*started(rows(gaps=gaps), noise=noise), VVV, ())
    for name in check(timeline, 3).moving:
        assert check(timeline, 3, name).parameter == name


def test_with_the_rest_locked_it_is_the_textbook_curve():
    data = rows(1)
    ready, start = started(data)
    own = start.gaussians
    parts = [(index, part) for index in range(3) for part in ("priors", "means", "covariances")]
    locks = tuple(Lock.on(own, *part) for part in parts if part != (0, "means"))
    curves = check(Timeline(ready, start, VVV, locks), 2)
    assert (curves.parameter, curves.is_alone) == ("Mean μ of Component 1", True)

    def joint(mean):
        means = np.array([mean, *own.means[1:, 0]])[:, None]
        return own.priors[:, None] * norm.pdf(data.x, means, own.deviations)

    def likelihood(mean):
        return np.log(joint(mean).sum(axis=0)).sum()

    assert curves.log_likelihoods == pytest.approx([likelihood(mean) for mean in curves.x])
    for bound in curves.bounds:
        at = curves.x[bound.touch]
        q = joint(at) / joint(at).sum(axis=0)
        elbo = [(q * np.log(joint(mean) / q)).sum() for mean in curves.x]
        assert bound.values == pytest.approx(elbo)
        slope = np.polyval(np.polyder(np.polyfit(curves.x, bound.values, 2)), at)
        assert slope == pytest.approx((likelihood(at + 1e-5) - likelihood(at - 1e-5)) / 2e-5, 1e-4)


@pytest.mark.parametrize(("stretch", "gaps"), [(1, False), (1000, False), (1, True)])
def test_k_means_takes_scikit_learns_steps(stretch, gaps):
    data = rows(3, stretch, gaps, counts=np.arange(150) % 3 + 1.0)
    start = started(data)[1]
    run, x, counts = k_means(data, start, 100), data.x.T[20 * gaps :], data.counts[20 * gaps :]
    scales = np.sqrt(np.diag(np.cov(x.T, aweights=counts, ddof=0))) if stretch > 1 else 1
    assert (run.is_standardised, run.has_settled, run.rows) == (stretch > 1, True, counts.sum())
    assert len(run.centres) > 2
    for iteration in range(1, len(run.centres) + 2):
        init = start.gaussians.means / scales
        theirs = KMeans(3, init=init, max_iter=iteration, tol=0).fit(x / scales, None, counts)
        assert run.centres[run.reached(iteration)] == pytest.approx(
            theirs.cluster_centers_ * scales
        )
        assert run.sums_of_squares[run.reached(iteration)] == pytest.approx(theirs.inertia_)
