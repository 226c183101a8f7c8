"""Automatic on many columns, and on very many rows."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

from benchmarks.large_tables import assays
from benchmarks.samples import as_dataset, labelled
from engine import api
from engine.kinds.mixture import MIXTURE
from engine.models import playoff
from engine.models.em import EMProblem, em_step
from engine.models.mixture_data import prepare
from engine.models.wide_em import WideEM
from engine.stats.families import FAMILIES
from engine.stats.gaussians import Gaussians
from tests.helpers import table_of


def correlated(random):
    y = np.arange(900) % 3
    rows = random.normal(0, 0.6, (3, 110))[y] + random.normal(size=(900, 110))
    return rows @ random.normal(size=(110, 110)), y


LEAN = [family for family in FAMILIES if family.shape != "full" or family.shared]


@pytest.mark.parametrize("family", LEAN, ids=lambda family: family.code)
@pytest.mark.parametrize("twist", ["none", "counts", "noise", "gaps"])
def test_it_ends_at_a_fixed_point_of_the_general_em(family, twist):
    random = np.random.default_rng(0)
    x, y = assays(random, 150, 9)
    x[0, 1] += 1e4 * (twist == "noise")
    x[random.random(x.shape) < 0.01 * (twist == "gaps")] = np.nan
    counts = random.integers(1, 4, 150).astype(float) if twist == "counts" else None
    data = replace(as_dataset(x), counts=counts)
    rows = prepare(data, "diagonal", MIXTURE, "standard", None).whitened
    em = WideEM(rows)
    run = em.run(family, np.eye(3)[y].T * em.tame, 500).as_runs
    step = em_step(EMProblem(replace(rows, shape=family.shape), family), run.gaussians)
    is_exact = twist != "gaps" or family.shape != "full"
    assert_allclose(step.log_likelihoods, run.log_likelihoods, 1e-9 if is_exact else 5e-3)
    for after, before in zip(step.there.parts, run.gaussians.parts, strict=True):
        assert_allclose(after, before, atol=2e-3 if is_exact else 0.03)


@pytest.mark.parametrize(
    ("make", "code"),
    [(lambda r: assays(r, 100, 300), "EEI"), (correlated, "EEE")],
)
def test_groups_are_found_in_many_columns(make, code):
    x, y = make(np.random.default_rng(0))
    saved = api.fit(table := table_of(x), "mixture", missing_codes=())
    assert saved.model.family.code == code
    assert adjusted_rand_score(y, api.predict(saved, table).predicted) > 0.95
    own = [int(name[1:]) for name in saved.model.columns]
    joint = saved.model.log_joint(replace(as_dataset(x[:, own]), numeric=saved.model.numeric))
    assert saved.figures["log_likelihood"] == pytest.approx(logsumexp(joint, axis=0).sum())


def test_a_named_diagonal_family_gives_each_group_its_own_variances():
    x, y = assays(np.random.default_rng(0), 90, 150)
    fitted = api.fit(table_of(x), "mixture", components=3, covariance="diagonal").model.gaussians
    groups = sorted((x[y == group] for group in range(3)), key=lambda rows: rows[:, 0].mean())
    assert_allclose(fitted.deviations, [rows.std(axis=0) for rows in groups], 1e-6)


def test_a_nearly_constant_column_does_not_hide_the_groups():
    x, y = assays(np.random.default_rng(0), 150, 9)
    table = table_of(np.column_stack([x, np.append([3, 7, 10.5], np.zeros(147))]))
    saved = api.fit(table, "mixture", components=3, columns=[f"c{i}" for i in range(10)])
    assert any("nearly constant" in note for note in saved.notes)
    assert adjusted_rand_score(y, api.predict(saved, table).predicted) > 0.7


def test_rounds_on_a_sample_end_where_rounds_on_all_the_rows_do(monkeypatch):
    table = table_of(labelled(12_000, 2, 3)[0])
    whole = api.fit(table, "mixture")
    monkeypatch.setattr(playoff, "FEWEST_SAMPLED", 1_500)
    sampled = api.fit(table, "mixture")
    assert (sampled.model.family, sampled.model.names) == (whole.model.family, whole.model.names)
    assert sampled.figures["bic"] == pytest.approx(whole.figures["bic"], abs=0.1)


def test_distances_under_one_large_covariance_are_those_of_each_component_alone():
    random = np.random.default_rng(0)
    means, x = random.normal(size=(3, 210)), random.normal(size=(210, 5))
    covariance = np.cov(random.normal(size=(210, 900)))
    shared = Gaussians(np.full(3, 1 / 3), means, np.tile(covariance, (3, 1, 1)))
    offsets = x - means[:, :, None]
    expected = (offsets * np.linalg.solve(covariance, offsets)).sum(axis=1)
    assert_allclose(shared.distances(x), expected)
