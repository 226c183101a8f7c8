"""Automatic, noise and MDA."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

from benchmarks.samples import as_dataset
from engine import api
from engine.data.table import Table
from engine.kinds.mda import MDA
from engine.models.noise import wild_cells
from engine.project import classes, edits
from engine.project.assessment import Assessment
from engine.project.results import Results
from engine.stats.families import EII
from engine.stats.gaussians import Gaussians
from tests.helpers import DATA, load, naive_log_joint, random_gaussians, random_rows, table_of


def clusters(random, centres, rows):
    y = np.arange(rows) % len(centres)
    return np.array(centres, float)[y] + random.normal(size=(rows, len(centres[0]))), y


def found_in(x, **options):
    saved = api.fit(table := table_of(x), "mixture", **options)
    return saved, api.predict(saved, table).predicted


def test_rescaling_a_column_changes_no_automatic_result(random):
    x = random_rows(random, random_gaussians(random, 3, 3, spread=3), 240)[0]
    scale = np.array([1e4, 1, 1e-3])
    (one, labels), (other, again) = found_in(x), found_in(x * scale + [5, -100, 0])
    assert (one.model.family, labels.tolist()) == (other.model.family, again.tolist())
    assert other.figures["bic"] == pytest.approx(one.figures["bic"] + 480 * np.log(scale).sum())
    assert_allclose(other.model.gaussians.deviations, one.model.gaussians.deviations * scale, 1e-3)


def test_clusters_in_many_columns_are_found_with_few_rows(random):
    x, y = clusters(random, random.normal(0, 1.6, (4, 12)), 200)
    saved, labels = found_in(x)
    assert len(saved.model.names) == 4
    assert adjusted_rand_score(y, labels) > 0.9


def test_it_goes_past_nine_while_that_helps():
    x, y = clusters(
        np.random.default_rng(0), [(8 * i, 8 * j) for i in range(4) for j in range(3)], 600
    )
    assert adjusted_rand_score(y, found_in(x)[1]) > 0.99


def test_one_gaussian_is_one_cluster(random):
    assert (
        len(found_in(random_rows(random, random_gaussians(random, 1, 4), 300)[0])[0].model.names)
        == 1
    )


def test_a_tilted_cluster_among_upright_ones_is_not_cut_in_two(random):
    covariances = np.tile(np.eye(6), (5, 1, 1))
    covariances[0] += 0.8
    truth = Gaussians(np.full(5, 0.2), random.normal(0, 6, (5, 6)), covariances)
    x, y = random_rows(random, truth, 500)
    assert adjusted_rand_score(y, found_in(x)[1]) > 0.97


def test_two_clusters_with_a_gap_are_not_taken_for_one_long_one():
    random, right = np.random.default_rng(0), 0
    for _ in range(6):
        axes = np.linalg.qr(random.normal(size=(16, 16)))[0] * np.exp(random.uniform(-0.5, 0.5, 16))
        x, _ = clusters(random, [np.zeros(16), np.full(16, 1.1)], 140)
        right += len(found_in(x @ axes.T)[0].model.names) == 2
    assert right == 6


def test_the_three_wines_stay_three():
    saved = api.fit(load(DATA / "wine.csv"), "mixture")
    assert len(saved.model.names) == 3


def test_the_notes_tell_of_a_close_choice_of_icl_and_of_the_starts():
    notes = " ".join(api.fit(load(DATA / "iris.csv"), "mixture").notes)
    assert "only 2.7 higher with 2 components" in notes  # mclust gives 574.0 for VVV with 2.
    assert "ICL prefers 2" in notes
    assert "independent starts" in notes


@pytest.mark.parametrize("slip", [10, 1e3, 1e60])
def test_a_missed_decimal_point_goes_to_noise_and_is_named_by_every_model(slip, random):
    x, y = clusters(random, [(10, 20), (16, 26)], 200)
    clean = found_in(np.delete(x, 17, axis=0))[0].model.gaussians
    x[17, 0] *= slip
    saved, labels = found_in(x)
    assert np.flatnonzero(labels == saved.model.outcomes.index("Noise")).tolist() == [17]
    assert_allclose(saved.model.gaussians.deviations, clean.deviations, rtol=0.02)
    for model in ("mixture", "normal", "lda", "nb"):
        assert "row 18 " in " ".join(api.fit(table_of(x, y), model, label="y").notes)


def test_tails_small_clusters_and_rare_answers_are_not_wild(random):
    far_group = np.append(random.normal(size=290), random.normal(30, 0.5, 10))
    rare = np.append(np.zeros(298), [1, 3])
    assert not wild_cells(as_dataset(np.column_stack([random.normal(size=300), far_group, rare])))


@pytest.mark.parametrize("gaps", [False, True])
def test_noise_ends_at_a_fixed_point_of_plain_em(gaps, random):
    x = np.vstack([clusters(random, [(0, 0), (7, 0)], 200)[0], random.uniform(-10, 15, (40, 2))])
    x[:30:2, 1] = np.nan if gaps else x[:30:2, 1]
    saved, _ = found_in(x, components=2, covariance="full", noise=True)
    model, widths = saved.model, np.nanmax(x, axis=0) - np.nanmin(x, axis=0)
    joint = np.empty((240, 3))
    for seen in ([True, True], [True, False])[: 1 + gaps]:
        rows = (~np.isnan(x) == seen).all(axis=1)
        joint[rows, :2] = naive_log_joint(model.gaussians.marginal(seen), x[rows][:, seen])
        joint[rows, 2] = np.log(model.noise.prior / widths[seen].prod())
    evidence = logsumexp(joint, axis=1, keepdims=True)
    shares = np.exp(joint - evidence)
    assert saved.figures["log_likelihood"] == pytest.approx(evidence.sum())
    assert saved.figures["parameters"] == 13
    assert_allclose(shares.mean(axis=0), [*model.priors, model.noise.prior], atol=1e-3)
    assert_allclose(
        x[:, 0] @ shares[:, :2] / shares[:, :2].sum(0), model.gaussians.means[:, 0], atol=1e-3
    )


def test_mda_learns_a_chequerboard_and_is_chosen_again_in_each_fold():
    x, corner = clusters(np.random.default_rng(0), [(0, 0), (6, 0), (6, 6), (0, 6)], 160)
    page = edits.with_kind(edits.with_label(edits.from_table(table_of(x, corner % 2)), "y"), MDA)
    results = Results(page)
    model = results.model
    assert model.owners == (0, 0, 1, 1)
    joint = naive_log_joint(model.gaussians, x).reshape(-1, 2, 2)[np.arange(160), corner % 2]
    assert results.fit.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum())
    scores = {
        k.key: Assessment(results).performance(k).accuracy for k in Assessment(results).rivals
    }
    assert scores["mda"] > 0.97
    assert scores["lda"] < 0.7


def test_mda_keeps_a_class_that_is_too_small_for_a_mixture(random):
    x, y = clusters(random, [(0, 0, 0), (5, 5, 5)], 60)
    y[0] = 2
    mda, qda = (api.fit(table_of(x, y), model, label="y").model for model in ("mda", "qda"))
    assert_allclose(mda.gaussians.covariances[-1], qda.gaussians.covariances[-1])
    assert_allclose(mda.priors, qda.priors)


@pytest.mark.parametrize("noise", [None, True])
def test_too_few_cells_for_a_full_covariance_leave_a_simpler_family(noise, random):
    x = random.normal(size=(16, 12))
    x[random.random(x.shape) < 0.2] = np.nan
    saved, _ = found_in(x, noise=noise)
    assert saved.model.family.shape != "full"


def test_noise_among_answers_alone_is_declined_aloud(random):
    saved, _ = found_in(random.integers(2, size=(60, 4)), components=2, noise=True)
    assert saved.model.noise is None
    assert "no noise component" in " ".join(saved.notes)


def test_with_many_rows_slight_gains_do_not_keep_the_search_going():
    cube = np.random.default_rng(0).random((4_000, 2))
    cells = {column.name: column.cells for column in table_of(cube).columns}
    counted = Table.of("t", cells | {"times": pl.Series(np.full(4_000, 100.0))})
    saved = api.fit(counted, "mixture", counts="times")
    assert 9 < len(saved.model.names) < 16
    assert "still falling" in " ".join(saved.notes)


def test_a_name_follows_its_cluster_when_the_rows_change(random):
    x, y = clusters(random, [(0, 0), (0.5, 10), (20, 5)], 300)
    page = edits.with_mixture(edits.from_table(table_of(x)), components=(3, 3), family=EII)
    page = classes.rename(page, Results(page).model, 1, "High")
    x[y == 1, 0] -= 1.5  # Components go by their first column, so now it comes first.
    moved = Results(edits.with_source(page, table=table_of(x))).model
    assert moved.gaussians.means[moved.names.index("High"), 1] == pytest.approx(10, abs=0.5)
    x[y == 1] = random.normal((40, -10), 1, (100, 2))
    assert "High" not in Results(edits.with_source(page, table=table_of(x))).model.names
