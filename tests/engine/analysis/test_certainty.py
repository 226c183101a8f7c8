"""Intervals and tests of a classifier's scores, against SciPy, scikit-learn and R."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn import metrics as peer
from sklearn.calibration import calibration_curve

from engine.analysis import metrics
from engine.analysis.calibration import calibration
from engine.analysis.proportions import Z, binomial_p, kappa, wilson
from engine.analysis.significance import holm
from engine.data.dataset import Dataset
from engine.messages import InputError
from engine.models.decision import Decision


def predictions(y, posteriors, counts=None):
    counts = None if counts is None else np.array(counts, float)
    classes = tuple("abcd"[: len(posteriors)])
    data = Dataset((), np.empty((0, len(y))), classes, np.array(y), counts=counts)
    return metrics.Predictions.of(data, [(slice(None), np.array(posteriors))])


def guesses(random, y, classes):
    return softmax(random.normal(size=(classes, len(y))) + np.eye(classes)[:, y], axis=0)


@pytest.mark.parametrize(("hits", "rows"), [(0, 7), (7, 7), (1, 1), (13, 40), (600_400, 10**6)])
def test_wilsons_interval_and_the_binomial_test_are_scipys(hits, rows):
    interval = binomtest(hits, rows).proportion_ci(method="wilson")
    assert_allclose(wilson(hits, rows), [hits / rows, *interval], atol=1e-12)
    tails = (binomtest(hits, rows, 0.6, side).pvalue for side in ("less", "greater"))
    assert binomial_p(hits, rows, 0.6) == pytest.approx(min(2 * min(tails), 1))


def test_holms_adjustment_is_that_of_r():
    assert_allclose(holm([0.04, 0.01, 0.03, 0.7]), [0.09, 0.04, 0.09, 0.7])


def test_kappa_is_scikit_learns_and_its_interval_the_delta_methods():
    table = np.array([[106, 10, 4], [22, 28, 10], [2, 12, 6]])
    true, predicted = np.indices(table.shape).reshape(2, -1)

    def of(cells):
        return peer.cohen_kappa_score(true, predicted, sample_weight=cells)

    cells = table.ravel()
    slopes = np.array([of(cells + step) - of(cells - step) for step in np.eye(9) / 1e3]) * 500
    reach = Z * np.sqrt(cells @ slopes**2)
    assert_allclose(kappa(table), of(cells) + reach * np.array([0, -1, 1]), atol=1e-7)


@pytest.mark.parametrize(
    ("counts", "of_proc"),
    [
        (None, [0.671428571429, 0.337776194423, 1]),
        ([3, 1, 2, 5, 1, 1, 2, 1, 4, 2, 6, 1, 0], [0.788095238095, 0.597834051318, 0.978356424873]),
    ],
)
@pytest.mark.parametrize("positive", ["a", "b"])
def test_delongs_interval_is_that_of_proc_with_ties_and_counts(counts, of_proc, positive):
    scores = np.array([0.1, 0.2, 0.2, 0.4, 0.5, 0.7, 0.9, 0.2, 0.5, 0.6, 0.8, 0.85, 0.99])
    found = predictions([0] * 7 + [1] * 5 + [-1], [1 - scores, scores], counts)
    assert_allclose(metrics.roc(found, positive).auc, of_proc)


def test_a_perfect_score_or_a_lone_row_claims_no_interval():
    scores = np.array([0.1, 0.2, 0.8, 0.9])
    for y, area in (([0, 0, 1, 1], 1), ([0, 0, 1, 0], 2 / 3)):
        found = metrics.roc(predictions(y, [1 - scores, scores])).auc
        assert_allclose(found, [area, np.nan, np.nan])
    assert_allclose(kappa(np.diag([7, 3, 11])), [1, np.nan, np.nan])
    assert np.isnan([*kappa(np.diag([7, 0])), *wilson(0, 0)]).all()


def test_each_class_against_the_rest_is_scikit_learns(random):
    y, counts = random.integers(3, size=90), random.integers(1, 4, 90)
    posteriors = guesses(random, y, 4)
    found = predictions(y, posteriors, counts)
    *areas, absent = metrics.areas(found)
    assert np.isnan(absent).all()
    for index, area in enumerate(areas):
        true, said = y == index, posteriors.argmax(axis=0) == index
        expected = peer.roc_auc_score(true, posteriors[index], sample_weight=counts)
        assert area.value == pytest.approx(expected)
        precision, recall, *_ = peer.precision_recall_fscore_support(
            true, said, sample_weight=counts
        )
        rates = [hits / rows for hits, rows in metrics.performance(found).rates(index).values()]
        assert_allclose(rates, [*recall[::-1], *precision[::-1]])


def test_too_many_posteriors_to_keep_cost_only_the_areas(random, monkeypatch):
    monkeypatch.setattr(metrics, "MOST_POSTERIORS", 30)
    y = np.arange(12) % 3
    found = predictions(y, np.eye(3)[:, y])
    assert metrics.performance(found).accuracy == 1
    with pytest.raises(InputError, match="at most 10 rows"):
        metrics.areas(found)


def test_mcnemars_test_counts_the_labelled_rows_that_only_one_gets_right(random):
    y, counts = random.integers(-1, 3, 200), random.integers(1, 4, 200)
    both = guesses(random, y, 3), guesses(random, y, 3)
    first, second = (predictions(y, one, counts) for one in both)
    a, b = (one.argmax(axis=0) == y for one in both)
    only = counts[a & ~b].sum(), counts[b & ~a].sum()
    found = metrics.disagreement(first, second, Decision())
    assert found == (counts[y >= 0].sum(), *only)
    assert found.p == pytest.approx(binomtest(only[0], sum(only)).pvalue)
    assert metrics.disagreement(first, first, Decision()).p == 1
    with pytest.raises(InputError, match="same rows"):
        metrics.disagreement(first, replace(second, y=y[::-1]), Decision())


@pytest.mark.parametrize(("classes", "positive"), [(2, "a"), (2, "b"), (3, None)])
def test_calibration_is_scikit_learns_on_repeated_rows(random, classes, positive):
    y, counts = random.integers(-1, classes, 300), random.integers(1, 4, 300)
    posteriors = guesses(random, y, classes)
    found = calibration(predictions(y, posteriors, counts), positive)
    rows = np.repeat(np.arange(300), counts * (y >= 0))
    y, posteriors = y[rows], posteriors[:, rows]
    index = "ab".index(positive) if positive else posteriors.argmax(axis=0)
    claims = posteriors[index, np.arange(len(y))]
    observed, claimed = calibration_curve(y == index, claims, n_bins=10)
    assert_allclose([found.claimed, np.array(found.observed)[:, 0]], [claimed, observed])
    assert found.brier == pytest.approx(peer.brier_score_loss(y, posteriors.T))
    assert (found.rows, found.sureness) == (len(y), pytest.approx(posteriors.max(axis=0).mean()))
