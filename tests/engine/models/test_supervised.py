import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from engine.messages import InputError
from tests.helpers import (
    DATA,
    SAMPLES,
    fit,
    load,
    naive_log_joint,
    posteriors,
    random_gaussians,
    random_rows,
    table_of,
)

PEERS = {
    "lda": LinearDiscriminantAnalysis(),
    "qda": QuadraticDiscriminantAnalysis(tol=1e-12),
    "nb": GaussianNB(var_smoothing=0),
}


@pytest.fixture
def rows(random):
    return random_rows(random, random_gaussians(random, 3, 4, spread=1), 92)


@pytest.mark.parametrize("kind", PEERS)
def test_posteriors_equal_scikit_learns(rows, kind):
    found = fit(table_of(*rows), kind)
    expected = PEERS[kind].fit(*rows).predict_proba(rows[0])
    assert_allclose(posteriors(found.model, table_of(rows[0])), expected, atol=1e-10)
    joint = naive_log_joint(found.model.gaussians, rows[0])[np.arange(92), rows[1]].sum()
    assert found.log_likelihood == pytest.approx(joint)
    assert found.notes == ()


@pytest.mark.parametrize("kind", PEERS)
def test_units_and_offsets_change_no_posterior(rows, kind):
    x, y = rows
    moved = x * [1e-12, 1e12, 1, 1e-3] + [0, 0, 1e6, -50]
    plain, other = (posteriors(fit(table_of(v, y), kind).model, table_of(v)) for v in (x, moved))
    assert_allclose(other, plain, atol=1e-7)


@pytest.mark.parametrize(
    ("kind", "divisor", "expected"),
    [
        ("lda", "mle", 0.41807), ("qda", "mle", 0.57947), ("nb", "mle", 0.59655),
        ("lda", "unbiased", 0.45426), ("qda", "unbiased", 0.53855), ("nb", "unbiased", 0.53612),
    ],
)  # fmt: skip
def test_the_ten_point_example(kind, divisor, expected):
    table = load(DATA / "ten_points.csv")
    model = fit(table, kind, "class", ["x1", "x2"], divisor=divisor).model
    query = table.with_cells([0], {"x1": ["3.4"], "x2": ["3.4"]})
    assert posteriors(model, query)[0, 1] == pytest.approx(expected, abs=5e-6)


@pytest.mark.parametrize(
    ("divisor", "variance"), [("mle", 0.8165221946938584), ("unbiased", 0.82476989363016)]
)
def test_the_variance_by_each_divisor(divisor, variance):
    model = fit(load(DATA / "normal_100.csv"), "normal", divisor=divisor).model
    assert model.gaussians.covariances[0, 0, 0] == pytest.approx(variance, rel=1e-13)


def test_priors_do_not_reweight_the_pooled_covariance_and_zero_is_exact(rows):
    table = table_of(*rows)
    given = fit(table, "lda", priors=(("0", 0.7), ("1", 0.3), ("2", 0.0))).model
    assert_allclose(given.gaussians.covariances, fit(table, "lda").model.gaussians.covariances)
    assert not posteriors(given, table)[:, 2].any()


@pytest.mark.parametrize("priors", [(("0", 0.5), ("1", 0.5)), (("0", 0.5), ("1", 0.5), ("2", 0.5))])
def test_priors_must_name_every_class_and_add_up(priors):
    with pytest.raises(InputError, match="Priors"):
        fit(table_of(np.arange(9.0) ** 2, [0, 1, 2] * 3), "lda", priors=priors)


@pytest.mark.parametrize("kind", ["lda", "qda"])
def test_constant_and_redundant_columns_are_left_out_and_named(kind):
    table = load(SAMPLES / "lda-redundant-columns.csv")
    found, plain = fit(table, kind), fit(table, kind, columns=["parts", "labour"])
    assert_allclose(posteriors(found.model, table), posteriors(plain.model, table))
    assert "“tax_rate”" in found.notes[0]
    assert "“total”: it is an exact combination of “parts” and “labour”" in found.notes[1]


def test_naive_bayes_drops_no_column_as_redundant():
    model = fit(load(SAMPLES / "lda-redundant-columns.csv"), "nb").model
    assert [feature.name for feature in model.numeric] == ["parts", "labour", "total"]


@pytest.mark.parametrize("kind", ["lda", "qda"])
def test_nearly_collinear_columns_keep_their_signal(random, kind):
    y = np.arange(200) % 2
    base, signal = random.normal(size=200), random.normal(size=200) + 2 * y
    tables = [table_of(np.column_stack([base, v]), y) for v in (signal, base + 1e-5 * signal)]
    plain, thin = (posteriors(fit(table, kind).model, table) for table in tables)
    assert_allclose(thin, plain, atol=1e-4)


@pytest.mark.parametrize("kind", ["lda", "qda"])
def test_an_exact_combination_that_separates_the_classes_is_kept(random, kind):
    y, base = np.arange(60) % 2, random.normal(size=60)
    table = table_of(np.column_stack([base, base + y]), y)
    found = fit(table, kind)
    assert (posteriors(found.model, table).argmax(axis=1) == y).all()
    assert "shrunk" in found.notes[0]


@pytest.mark.parametrize("kind", PEERS)
def test_a_column_constant_within_a_class_is_shrunk_and_named(rows, kind):
    x, y = rows
    x[:, 1] = np.where(y == 0, 0.1, x[:, 1]) if kind != "lda" else y * 0.1
    found, rescaled = (fit(table_of(v, y), kind) for v in (x, x * 1e-9))
    assert "“c1”" in found.notes[0]
    assert_allclose(
        posteriors(found.model, table_of(x)),
        posteriors(rescaled.model, table_of(x * 1e-9)),
        atol=1e-8,
    )


@pytest.mark.parametrize("kind", ["qda", "nb"])
def test_a_class_of_one_row_is_kept_and_named(rows, kind):
    x, y = np.vstack([rows[0], np.full(4, 30)]), [*rows[1], "lone"]
    found = fit(table_of(x, y), kind)
    assert "“lone”" in found.notes[0]
    assert "1 row" in found.notes[0]
    assert posteriors(found.model, table_of(x))[-1, -1] > 0.99


def test_more_columns_than_rows_gives_a_useful_fit_and_both_counts():
    found = fit(load(SAMPLES / "lda-more-columns-than-rows.csv"), "lda", "class")
    assert "20 rows" in found.notes[0]
    assert "60 columns" in found.notes[0]
    random = np.random.default_rng(0)
    y = np.arange(220) % 2
    x = random.normal(size=(220, 60)) + 0.8 * y[:, None]
    model = fit(table_of(x[:20], y[:20]), "lda").model
    assert np.mean(posteriors(model, table_of(x[20:])).argmax(axis=1) == y[20:]) > 0.93


def test_rows_with_gaps_can_be_dropped_and_naive_bayes_uses_each_cell(rows):
    x, y = rows
    x[:5, 0] = np.nan
    found = fit(table_of(x, y), "qda", missing="drop")
    assert_allclose(
        found.model.gaussians.means, fit(table_of(x[5:], y[5:]), "qda").model.gaussians.means
    )
    assert found.notes == ("5 rows with a gap left out, as you chose.",)
    naive = fit(table_of(x, y), "nb").model.gaussians
    assert_allclose(naive.deviations, [np.nanstd(x[y == k], axis=0) for k in range(3)])
    assert_allclose(naive.priors, np.bincount(y) / 92)


def test_shrinkage_runs_from_qda_through_lda_to_diagonal(rows):
    table = table_of(*rows)
    qda, lda = (fit(table, kind).model.gaussians.covariances for kind in ("qda", "lda"))
    for shrinkage, expected in ((0.25, 0.75 * qda + 0.25 * lda), (1, lda), (2, lda * np.eye(4))):
        assert_allclose(
            fit(table, "qda", shrinkage=shrinkage).model.gaussians.covariances, expected
        )


@pytest.mark.parametrize("kind", ["lda", "qda"])
def test_a_small_exact_gap_in_large_numbers_still_separates(random, kind):
    y, net = np.arange(200) % 2, random.normal(500, 100, 200)
    table = table_of(np.column_stack([net, net + y]), y)
    assert (posteriors(fit(table, kind).model, table).argmax(axis=1) == y).all()


def test_a_constant_column_with_gaps_costs_no_rows(rows):
    x, y = rows
    flagged = np.column_stack([x, np.where(np.arange(92) % 5, np.nan, 1)])
    found = fit(table_of(flagged, y), "qda")
    assert (found.rows, found.notes) == (92, ("Left out for having only one value: “c4”.",))
