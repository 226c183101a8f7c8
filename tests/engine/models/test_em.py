import pickle
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, xlogy
from sklearn.mixture import GaussianMixture

from engine import progress
from engine.data.encoding import encode, resolve
from engine.data.roles import Feature
from engine.kinds.mixture import MIXTURE
from engine.models import timeline
from engine.models.locks import Lock
from engine.models.mixture_data import prepare, units_for
from engine.models.model import Model
from engine.models.timeline import Timeline
from engine.stats.families import EEE, FAMILIES, VII, VVI, VVV
from engine.stats.gaussians import Gaussians
from tests.helpers import (
    example,
    naive_log_joint,
    naive_posteriors,
    random_gaussians,
    random_rows,
    table_of,
)

every_structure = pytest.mark.parametrize("family", FAMILIES, ids=str)


def run_from(x, start, family=FAMILIES[0], locks=()):
    table = table_of(x)
    data = encode(table, resolve(table, [Feature(name) for name in table.names], False), None)
    model = Model(
        MIXTURE, tuple(f"Component {n + 1}" for n in range(len(start))), data.numeric, start, family
    )
    rows = prepare(data, family.shape, MIXTURE, units_for(family, False))
    return Timeline(rows, model, family, locks)


@pytest.fixture
def x(random):
    return random_rows(random, random_gaussians(random, 3, 2), 240)[0]


def start_on(x, family):
    return family.nearest(
        Gaussians(np.array([0.2, 0.3, 0.5]), x[:3], np.cov(x.T) * [[[1]], [[0.7]], [[1.2]]])
    )


def test_the_five_point_step():
    run = example("five-points").timeline
    start, e_step, m_step = run.at(0), run.at(1), run.at(2)
    shares = naive_posteriors(e_step.e_step_model.gaussians, np.array([[1.0], [2], [4], [7], [8]]))
    assert_allclose(shares[:, 0], [0.952574, 0.880797, 0.5, 0.047426, 0.017986], atol=5e-7)
    new = m_step.model.gaussians
    assert_allclose(new.means[:, 0], [2.163613, 6.462345], atol=5e-7)
    assert_allclose(new.covariances[:, 0, 0], [1.968294, 3.620413], atol=5e-7)
    assert_allclose(new.priors, [0.479757, 0.520243], atol=5e-7)
    figures = start.log_likelihood, e_step.bound, m_step.bound, m_step.log_likelihood
    assert_allclose(figures, [-11.840765, -11.840765, -11.511560, -11.313041], atol=5e-7)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("family", "name"),
    [
        (VVV, "full"),
        (EEE, "tied"),
        (VVI, "diag"),
        (VII, "spherical"),
    ],
)
def test_one_step_equals_scikit_learns(x, family, name):
    start = start_on(x, family)
    cut = {
        "full": lambda c: c,
        "tied": lambda c: c[0],
        "diag": lambda c: c.diagonal(0, 1, 2),
        "spherical": lambda c: c[:, 0, 0],
    }[name]
    peer = GaussianMixture(
        3,
        covariance_type=name,
        reg_covar=0,
        max_iter=1,
        weights_init=start.priors,
        means_init=start.means,
        precisions_init=cut(np.linalg.inv(start.covariances)),
    ).fit(x)
    new = run_from(x, start, family).at(2).model.gaussians
    assert_allclose(new.priors, peer.weights_)
    assert_allclose(new.means, peer.means_)
    assert_allclose(cut(new.covariances), peer.covariances_)


@every_structure
@pytest.mark.parametrize("locked", [False, True])
def test_the_likelihood_never_falls_and_the_bound_never_exceeds_it(x, random, family, locked):
    start = start_on(x, family)
    chosen = [(k, part) for k in range(3) for part in ("priors", "means", "covariances")]
    locks = tuple(Lock.on(start, *chosen[i]) for i in random.choice(9, 3 * locked, replace=False))
    run = run_from(x, start, family, locks)
    run.at(20)
    for before, after in pairwise(run.steps):
        joint = naive_log_joint(after.model.gaussians, x)
        shares = naive_posteriors(after.e_step_model.gaussians, x)
        assert after.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum())
        assert after.bound == pytest.approx((shares * joint - xlogy(shares, shares)).sum())
        assert before.log_likelihood - 1e-8 <= after.bound <= after.log_likelihood + 1e-8
    for lock in locks:
        assert_allclose(
            Lock.on(run.steps[-1].model.gaussians, lock.component, lock.part).values, lock.values
        )


def test_scatter_is_taken_about_a_locked_mean(x):
    start = start_on(x, VVV)
    new = run_from(x, start, locks=(Lock.on(start, 0, "means"),)).at(2).model.gaussians
    shares, offsets = naive_posteriors(start, x)[:, 0], x - start.means[0]
    assert_allclose(new.covariances[0], (offsets.T * shares) @ offsets / shares.sum())


@every_structure
def test_shifting_and_rescaling_a_column_change_no_responsibility(x, family):
    scale = np.array([1e-6, 1e-6 if family.depends_on_units else 1e5])
    shift, start = np.array([0.5, 0]), start_on(x, family)
    moved = start.mapped(np.diag(scale))
    plain = run_from(x, start, family).at(10).model.gaussians
    other = (
        run_from(x * scale + shift, replace(moved, means=moved.means + shift), family)
        .at(10)
        .model.gaussians
    )
    back = other.mapped(np.diag(1 / scale), shift)
    assert_allclose(naive_posteriors(back, x), naive_posteriors(plain, x), atol=1e-6)


def test_a_tight_component_far_from_the_centre_keeps_its_digits(random):
    tight = 1e4 + 1e-5 * random.normal(size=(100, 2))
    x = np.vstack([random.normal(size=(200, 2)), tight])
    start = Gaussians(
        np.array([0.5, 0.5]), np.array([[0.0, 0], [1e4, 1e4]]), np.tile(np.eye(2), (2, 1, 1))
    )
    found = run_from(x, start).at(6).model.gaussians
    assert_allclose(found.covariances[1], np.cov(tight.T, ddof=0), rtol=1e-4, atol=1e-15)


def test_nearly_collinear_columns_give_the_same_responsibilities(random):
    # Enough rows that the columns' steps are finer than the thin direction.
    x = random_rows(random, random_gaussians(random, 3, 2), 20_000)[0]
    squeeze, start = np.array([[1, 0], [1, 1e-5]]), start_on(x, VVV)
    plain = run_from(x, start).at(10).model.gaussians
    thin = run_from(x @ squeeze.T, start.mapped(squeeze)).at(10).model.gaussians
    assert_allclose(thin.priors, plain.priors, atol=1e-4)


def test_many_columns_take_the_same_step_as_few(random):
    x = random_rows(random, random_gaussians(random, 2, 40, spread=0.3), 400)[0]
    start = Gaussians(np.array([0.5, 0.5]), x[:2] / 5, np.tile(np.cov(x.T), (2, 1, 1)))
    shares = naive_posteriors(start, x)
    new = run_from(x, start).at(2).model.gaussians
    assert_allclose(new.covariances[1], np.cov(x.T, aweights=shares[:, 1], ddof=0), atol=1e-9)


def test_a_collapse_stops_the_run_and_is_named():
    last = example("collapse").timeline.at(10_000)
    assert last.is_last
    assert "“Component 2” would collapse onto a pile of 4 identical rows" in last.remark


def test_an_emptied_component_is_named(x):
    start = start_on(x, VVV)
    step = run_from(x, replace(start, means=start.means + np.array([[0], [0], [1e3]]))).at(4)
    assert "“Component 3” has emptied" in step.remark
    assert np.isfinite(step.log_likelihood)


def test_the_step_limit_is_not_called_convergence(monkeypatch):
    monkeypatch.setattr(timeline, "MOST_ITERATIONS", 5)
    assert (
        example("slow").timeline.at(100).remark == "Stopped at the step limit without converging."
    )


def test_a_cancelled_run_goes_on_from_where_it_was():
    run, calls = example("slow").timeline, iter(range(7))

    def watcher(_):
        if next(calls, None) is None:
            raise progress.Cancelled

    with progress.watched_by(watcher), pytest.raises(progress.Cancelled):
        run.at(40)
    assert run.at(40).log_likelihood == pytest.approx(
        example("slow").timeline.at(40).log_likelihood, abs=1e-9
    )
    assert [step.phase for step in run.steps] == ["start", *"EM" * 20]


def test_a_step_holds_nothing_that_grows_with_the_rows(x):
    start = start_on(x, VVV)
    few, many = (len(pickle.dumps(run_from(np.tile(x, (n, 1)), start).at(2))) for n in (1, 200))
    assert few == many
