"""Repeated sampling, against theory and against one fit at a time."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2, kstest, norm

from engine.analysis.boundary import trace_each
from engine.analysis.error import cutoffs_of_each, regions, true_error, true_errors
from engine.analysis.sampling import (
    FINE,
    ROUGH,
    SIZES,
    Sampling,
    learning_curves,
    logistic_curve,
    rules,
    scatters,
)
from engine.data.roles import Feature
from engine.kinds import LDA, NAIVE_BAYES, QDA
from engine.messages import InputError
from engine.models.decision import Decision
from engine.models.model import Model
from engine.models.settings import FitOptions
from engine.models.sufficient_stats import SufficientStats
from engine.stats.gaussians import Gaussians
from engine.stats.outcomes import Outcomes
from engine.stats.quadratics import coefficients
from tests.helpers import naive_log_joint, random_gaussians

BRISK = replace(FINE, rows=6_000, fewest=10, most=300, lines=32)


def model_of(gaussians, owners=None):
    names = tuple("ABC"[: max(owners) + 1 if owners else len(gaussians)])
    features = tuple(Feature(name) for name in "xy"[: gaussians.dimension])
    return Model(QDA, names, features, gaussians, QDA.family, owners=owners)


def round_classes(priors, means, owners=None):
    means = np.array(means, float)
    covariances = np.tile(np.eye(means.shape[1]), (len(means), 1, 1))
    return model_of(Gaussians(np.array(priors), means, covariances), owners)


@pytest.mark.parametrize("rows", [2, 5, 1_000_000])
def test_sums_of_squares_are_chi_squared(rows):
    found = scatters(rows, 20_000, 0)
    assert kstest(found, chi2(rows - 1).cdf).pvalue > 0.01
    assert found.mean() == pytest.approx(rows - 1, abs=3 * np.sqrt(2 * (rows - 1) / 20_000))


def test_moments_have_the_normal_and_wishart_spreads():
    covariance = np.array([[4.0, 1.5], [1.5, 1]])
    truth = Gaussians(np.ones(1), np.array([[3.0, -1]]), covariance[None])
    moments = Sampling(model_of(truth)).moments(6, 20_000)[:, 0]
    assert moments.means.mean(axis=0) == pytest.approx([3, -1], abs=0.02)
    assert np.cov(moments.means.T) == pytest.approx(covariance / 6, rel=0.04)
    assert moments.scatter.mean(axis=0) == pytest.approx(5 * covariance, rel=0.02)
    spread = 5 * (covariance**2 + np.outer([4, 1], [4, 1]))
    assert moments.scatter.var(axis=0) == pytest.approx(spread, rel=0.06)


def test_two_rows_in_the_plane_have_a_scatter_of_rank_one():
    scatter = Sampling(round_classes([1.0], [[0, 0]])).moments(2, 10).scatter
    assert (np.linalg.matrix_rank(scatter) == 1).all()


def test_the_draws_glide_as_the_size_changes():
    sampling = Sampling(round_classes([0.5, 0.5], [[0, 0], [2, 0]]))
    before, after = (rules(sampling, QDA, rows, 30).covariances for rows in (200, 202))
    assert 0 < np.abs(after - before).max() < 0.005


@pytest.mark.parametrize("kind", [LDA, QDA, NAIVE_BAYES])
@pytest.mark.parametrize("rows", [5, 40])
@pytest.mark.parametrize(
    "options", [FitOptions(), FitOptions("unbiased", "equal"), FitOptions(shrinkage=0.5)]
)
def test_each_of_a_batch_is_the_usual_fit(kind, rows, options):
    truth = round_classes([0.4, 0.6], [[0, 0], [2, 1]])
    sampling = Sampling(truth, options)
    stats = SufficientStats.without_gaps(truth.names, truth.numeric, sampling.moments(rows, 3)[2])
    usual = kind.estimate(stats, options)[0].gaussians
    for own, wanted in zip(rules(sampling, kind, rows, 3)[2].parts, usual.parts, strict=True):
        assert own == pytest.approx(wanted)


@pytest.mark.parametrize("columns", [1, 2])
def test_batched_errors_and_boundaries_are_those_of_each_model(columns):
    truth = random_gaussians(np.random.default_rng(1), 3, columns, 1.0)
    batch = rules(Sampling(model_of(truth)), QDA, 60, 4)
    each = [Outcomes.of(batch[index]) for index in range(4)]
    errors = [true_error(Outcomes.of(truth), one) for one in each]
    assert true_errors(Outcomes.of(truth), coefficients(batch), 256) == pytest.approx(errors)
    if columns == 1:
        wanted = np.concatenate([regions(one).cutoffs for one in each])
        assert np.sort(cutoffs_of_each(batch)) == pytest.approx(np.sort(wanted))
    else:
        small = batch.mapped(np.eye(2) / 5)
        points = np.vstack(trace_each(small))
        leads = np.array([np.diff(np.sort(naive_log_joint(small[i], points))) for i in range(4)])
        on_boundary = leads[..., -1] < 1e-6
        assert on_boundary.any(axis=0).all()
        assert on_boundary.any(axis=1).all()


@pytest.mark.parametrize("columns", [1, 2])
def test_lda_follows_okamotos_expansion(columns):
    delta, means = 2.0, np.array([[0, 0], [2, 0]])[:, :columns] + 1e7
    effort = replace(BRISK, fewest=6_000, most=6_000)  # A standard error of 2% of the excess.
    curve = learning_curves(Sampling(round_classes([0.5, 0.5], means)), (LDA,), effort)[0]
    n, p = np.array(SIZES), columns
    of_means = (delta**2 + 4 * (p - 1)) / (4 * delta * n)
    excess = norm.pdf(delta / 2) * (of_means + delta * (p - 1) / (4 * (n - 2)))
    ratios = (curve - norm.cdf(-delta / 2)) / excess
    assert ratios[2:] == pytest.approx(1, abs=0.06)  # The expansion is for large samples.


def test_only_a_model_that_fits_reaches_the_bayes_error():
    covariances = np.array([[[1, 0.8], [0.8, 1]], [[3, -1], [-1, 1]]])
    truth = Gaussians(np.array([0.5, 0.5]), np.array([[0.0, 0], [1, 0]]), covariances)
    lda, qda = learning_curves(Sampling(model_of(truth)), (LDA, QDA), BRISK)
    bayes = true_error(Outcomes.of(truth), Outcomes.of(truth))
    assert qda[-1] == pytest.approx(bayes, abs=0.002)
    assert lda[-1] > bayes + 0.05


def test_a_threshold_moves_the_limit():
    sampling = Sampling(round_classes([0.5, 0.5], [[-1], [1]]), decision=Decision(0.9))
    cut = np.log(9) / 2
    wanted = pytest.approx((norm.sf(cut + 1) + norm.cdf(cut - 1)) / 2, abs=0.01)
    assert learning_curves(sampling, (LDA,), BRISK)[0, -1] == wanted
    assert logistic_curve(sampling, BRISK)[-1] == wanted


def test_lda_beats_logistic_regression_on_few_gaussian_rows():
    sampling = Sampling(round_classes([0.5, 0.5], [[-1.5, 0], [1.5, 0]]))
    lda, logistic = learning_curves(sampling, (LDA,), BRISK)[0], logistic_curve(sampling, BRISK)
    assert (logistic[:2] > lda[:2] + 0.008).all()
    assert logistic[-1] == pytest.approx(norm.cdf(-1.5), abs=0.002)


def test_logistic_regression_beats_lda_when_a_class_has_a_far_lump():
    sampling = Sampling(round_classes([0.5, 0.4, 0.1], [[-1, 0], [1, 0], [9, 6]], (0, 1, 1)))
    lda, logistic = learning_curves(sampling, (LDA,), BRISK)[0], logistic_curve(sampling, BRISK)
    assert (lda[2:] > logistic[2:] + 0.03).all()


def test_sizes_that_leave_a_class_too_few_rows_are_left_out():
    curve = learning_curves(Sampling(round_classes([0.95, 0.05], [[0, 0], [2, 0]])), (QDA,), ROUGH)
    assert np.isnan(curve[0]).tolist() == [True] * 3 + [False] * 4
    with pytest.raises(InputError, match="too rare"):
        learning_curves(Sampling(round_classes([1.0, 0], [[0, 0], [2, 0]])), (QDA,), ROUGH)


@pytest.mark.parametrize("columns", [1, 2])
def test_a_class_with_no_prior_is_never_predicted(columns):
    truth = round_classes([0.3, 0.7], np.eye(2)[:, :columns])
    sampling = Sampling(truth, FitOptions(priors=(("A", 0.0), ("B", 1.0))))
    assert learning_curves(sampling, (QDA,), ROUGH)[0] == pytest.approx(0.3)
    assert not len((cutoffs_of_each, trace_each)[columns - 1](rules(sampling, QDA, 50, 3)))
