import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2
from sklearn import metrics as peer

from engine.analysis import metrics
from engine.analysis.leave_one_out import leave_one_out
from engine.analysis.scoring import read_for, score
from engine.analysis.validation import best_shrinkage, cross_validate, held_out, split
from engine.data.encoding import encode, resolve
from engine.kinds import CLASSIFIERS, KINDS
from engine.kinds.defaults import default_settings
from engine.models.decision import Decision
from engine.models.settings import FitOptions
from tests.helpers import DATA, fit, load, posteriors, random_gaussians, random_rows, table_of


def dataset(table, kind="lda", label="y"):
    settings, _ = default_settings(table, KINDS[kind], label)
    return encode(table, resolve(table, settings.columns, kind == "nb"), label)


def refitted_without(table, held, kind, label="y", **options):
    model = fit(table.keeping(~held), kind, label, **options).model
    return posteriors(model, table.keeping(held))


@pytest.fixture
def table(random):
    x, y = random_rows(random, random_gaussians(random, 3, 3, spread=1), 40)
    x[3, 1] = np.nan
    return table_of(x, y)


@pytest.mark.parametrize(("kind", "errors"), [("lda", 2), ("qda", 1)])
def test_leave_one_out_on_wine_matches_mass(kind, errors):
    data = dataset(load(DATA / "wine.csv"), label="cultivar")
    assert (
        np.count_nonzero(leave_one_out(data, KINDS[kind], FitOptions()).argmax(axis=0) != data.y)
        == errors
    )


@pytest.mark.parametrize("kind", [kind.key for kind in CLASSIFIERS if kind.uses_sums(FitOptions())])
@pytest.mark.parametrize(
    "options", [{}, {"divisor": "unbiased", "priors": "equal", "shrinkage": 0.3}]
)
def test_leave_one_out_equals_refitting(table, kind, options):
    found = leave_one_out(dataset(table, kind), KINDS[kind], FitOptions(**options)).T
    for row in range(0, 40, 3):
        assert_allclose(
            found[row], refitted_without(table, np.arange(40) == row, kind, **options)[0], atol=1e-9
        )


@pytest.mark.parametrize(
    ("name", "label"), [("house_votes_84", "party"), ("messages", "label"), ("penguins", "species")]
)
def test_validation_of_answers_and_words_equals_refitting(name, label):
    table = load(DATA / f"{name}.csv")
    data = dataset(table, "nb", label)
    alone = leave_one_out(data, KINDS["nb"], FitOptions()).T
    assert_allclose(
        alone[[3]], refitted_without(table, np.arange(len(table)) == 3, "nb", label), atol=1e-9
    )
    folds = split(data)
    held = folds.fold == 0
    found = next(held_out(folds, KINDS["nb"], FitOptions()))[1].T
    assert_allclose(found, refitted_without(table, held, "nb", label), atol=1e-9)


@pytest.mark.parametrize("kind", [kind.key for kind in CLASSIFIERS if kind.uses_sums(FitOptions())])
def test_cross_validation_is_stratified_and_equals_refitting(table, kind):
    folds = split(dataset(table, kind))
    counts = np.array([np.bincount(folds.data.y[folds.fold == i], minlength=3) for i in range(10)])
    assert np.ptp(counts, axis=0).max() <= 1
    held = folds.fold == 0
    assert_allclose(
        next(held_out(folds, KINDS[kind], FitOptions()))[1].T,
        refitted_without(table, held, kind),
        atol=1e-9,
    )


def test_a_class_of_one_row_cannot_be_predicted_without_it(table):
    data = dataset(table.with_cells([0], {"y": ["lone"]}))
    assert leave_one_out(data, KINDS["qda"], FitOptions())[-1, 0] == 0
    assert (
        metrics.performance(cross_validate(split(data), KINDS["lda"], FitOptions())).confusion[
            -1, -1
        ]
        == 0
    )


def test_shrinkage_is_chosen_to_suit_the_truth():
    random, y = np.random.default_rng(0), np.arange(60) % 2
    alike = random.normal(size=(60, 12)) + y[:, None]
    assert best_shrinkage(dataset(table_of(alike, y)), KINDS["qda"], FitOptions()) > 1
    y = np.arange(2000) % 2
    unlike = random.normal(size=(2000, 2)) * (1 + 3 * y[:, None])
    assert best_shrinkage(dataset(table_of(unlike, y)), KINDS["qda"], FitOptions()) < 0.1


def test_metrics_equal_scikit_learns(random):
    y = random.integers(2, size=300)
    positive = np.round(np.clip(random.normal(0.35 + 0.3 * y, 0.2), 0.01, 0.99), 2)
    both = np.array([1 - positive, positive])
    predictions = metrics.Predictions.of(dataset(table_of(positive, y)), [(slice(None), both)])
    found = metrics.performance(predictions, Decision(0.2))
    assert found.confusion.tolist() == peer.confusion_matrix(y, positive > 0.2).tolist()
    assert found.log_loss == pytest.approx(peer.log_loss(y, positive))
    curve = metrics.roc(predictions)
    assert curve.area == pytest.approx(peer.roc_auc_score(y, positive))
    assert curve.area == pytest.approx(np.trapezoid(curve.true_rates, curve.false_rates))
    clusters = (y + (random.random(300) < 0.3) * random.integers(3, size=300)) % 3
    index = metrics.adjusted_rand_index(metrics.cross_table(y, clusters, 2, 3))
    assert index == pytest.approx(peer.adjusted_rand_score(y, clusters))


def test_a_row_far_from_every_class_is_atypical_however_sure_its_posterior():
    model = fit(table_of([-1, 1, -1, 1, 9, 11, 9, 11], "aaaabbbb"), "lda").model
    edge = chi2.isf(0.001, 1) ** 0.5
    scored = score(
        model, read_for(model, table_of([100, 10 + edge - 0.01, 10 + edge + 0.01, np.nan]))
    )
    assert scored.posteriors[1, 0] == 1
    assert scored.atypical.tolist() == [True, False, True, False]
