import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from sklearn.mixture import GaussianMixture

from engine.data.roles import Feature
from engine.kinds.mixture import MIXTURE
from engine.messages import InputError
from engine.models import mixture, search
from engine.models.settings import MixtureSettings, Settings
from engine.project import edits
from engine.project.results import Results
from engine.stats.families import FAMILIES, VVV
from tests.helpers import (
    DATA,
    SAMPLES,
    example,
    fit,
    fit_table,
    load,
    naive_log_joint,
    random_gaussians,
    random_rows,
    table_of,
)


def fit_mixture(table, low, high=None, family=FAMILIES[0], seed=0):
    return fit(table, "mixture", mixture=MixtureSettings((low, high or low), family, seed))


def test_the_search_does_as_well_as_em_from_the_truth(random):
    truth = random_gaussians(random, 5, 2, spread=4)
    x = random_rows(random, truth, 1500)[0]
    precisions = np.linalg.inv(truth.covariances)
    peer = GaussianMixture(
        5, tol=1e-7, max_iter=2000, reg_covar=0, means_init=truth.means, precisions_init=precisions
    )
    assert fit_mixture(table_of(x), 5).log_likelihood / 1500 > peer.fit(x).score(x) - 1e-3


@pytest.mark.parametrize(
    ("family", "parameters"),
    list(zip(FAMILIES[:6], (44, 24, 26, 18, 17, 15), strict=True)),
    ids=str,
)
def test_each_structure_is_kept_counted_and_scored(family, parameters):
    table = load(DATA / "iris.csv")
    found = fit_mixture(table, 3, family=family)
    gaussians, x = found.model.gaussians, np.column_stack([c.numbers for c in table.columns[:4]])
    assert family.admits(gaussians)
    assert (np.diff(gaussians.means[:, 0]) > 0).all()
    assert found.log_likelihood == pytest.approx(
        logsumexp(naive_log_joint(gaussians, x), axis=1).sum()
    )
    assert found.bic == pytest.approx(parameters * np.log(150) - 2 * found.log_likelihood)


def test_iris_reaches_mclusts_optimum_from_any_seed_and_repeats_exactly():
    table = load(DATA / "iris.csv")
    fits = [fit_mixture(table, 3, seed=seed) for seed in (0, 1, 2, 0)]
    assert min(found.log_likelihood for found in fits) > -180.195
    assert_array_equal(fits[0].model.gaussians.covariances, fits[3].model.gaussians.covariances)


def test_slow_convergence_is_followed_to_the_end():
    found = fit_mixture(load(SAMPLES / "gmm-slow-convergence.csv"), 2)
    assert found.converged
    assert_allclose(sorted(found.model.gaussians.priors), [0.286, 0.714], atol=0.01)


def test_reaching_the_step_limit_is_said(monkeypatch):
    monkeypatch.setattr(search, "MOST_CYCLES", 1)
    found = fit_mixture(load(SAMPLES / "gmm-slow-convergence.csv"), 4)
    assert not found.converged
    assert "step limit" in found.notes[0]


def test_rounded_values_do_not_win_on_bic():
    assert len(fit_mixture(load(SAMPLES / "gmm-rounded-values.csv"), 1, 4).model.names) == 1


def test_a_pile_of_identical_rows_loses_and_its_size_is_given(random):
    x = np.vstack([random.normal(size=(200, 2)), np.tile([0.5, 1.0], (37, 1))])
    found = fit_mixture(table_of(x), 1, 3)
    assert np.linalg.eigvalsh(found.model.gaussians.covariances).min() > 1e-4
    assert "a pile of 37 identical rows" in " ".join(found.notes)


def test_a_coarse_column_is_named(random):
    x = np.column_stack([random.normal(size=300), random.integers(3, size=300)])
    found = fit(table_of(x), "mixture", columns=["c0", "c1"], mixture=MixtureSettings((1, 3), VVV))
    assert "one value of “c1”" in " ".join(found.notes)


def test_when_every_start_collapses_the_fit_says_so():
    settings = Settings(
        MIXTURE, None, (Feature("c0", "number"),), mixture=MixtureSettings((2, 2), VVV)
    )
    found = fit_table(table_of([0] * 20 + [1] * 20), settings)
    assert found.collapsed
    assert "No sound fit" in found.notes[0]


def test_more_components_than_distinct_rows():
    with pytest.raises(InputError, match="4 components cannot be fitted to 3 distinct rows"):
        fit_mixture(table_of([1, 1, 2, 2, 5, 5]), 4)


def test_a_rare_component_survives_the_subsample(random):
    common = random_rows(random, random_gaussians(random, 3, 2), 99_500)[0]
    x = np.vstack([common, random.normal([12, -12], 0.4, (500, 2))])
    found = fit_mixture(table_of(x), 4).model.gaussians
    assert_allclose(found.means[found.priors.argmin()], [12, -12], atol=0.1)


def test_the_bad_optimum_is_worse_than_the_fit_and_optima_are_distinct():
    results = example("local-optimum")
    stuck = results.timeline.at(10_000)
    assert stuck.remark.startswith("Converged")
    assert stuck.log_likelihood < results.fit.log_likelihood - 50
    penguins = example("clusters")
    found = [one.log_likelihood for one in mixture.optima(penguins.fit)]
    assert len(found) > 1
    assert (np.diff(found) < -0.005).all()


def test_fit_keeps_what_is_locked():
    results = example("local-optimum")
    page = edits.toggle_lock(results.page, results.model, 1, "means")
    page = edits.toggle_lock(page, results.model, 0, "priors")
    found = Results(edits.refitted(page)).model.gaussians
    assert_allclose(found.means[1], [1, -1])
    assert found.priors[0] == pytest.approx(1 / 3)
    assert found.priors.sum() == pytest.approx(1)
    assert not np.allclose(found.means[0], [-1, 1])


def test_a_rounded_conversion_of_a_column_does_not_hide_the_clusters(random):
    celsius = np.append(random.normal(5, 1, 100), random.normal(25, 1, 100))
    found = fit_mixture(table_of(np.round(np.column_stack([celsius, 1.8 * celsius + 32]), 1)), 1, 3)
    assert_allclose(found.model.gaussians.means[:, 0], [5, 25], atol=0.4)
    assert "“c1”: it is but for rounding a combination of “c0”" in found.notes[0]
