"""More columns than rows: the low-rank forms against whole matrices, and against other programs."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal, norm
from sklearn.naive_bayes import GaussianNB

from engine import api
from engine.analysis.importance import importance
from engine.analysis.projection import onto_axes, onto_columns, onto_principal
from engine.analysis.slices import slice_through
from engine.analysis.stepwise import stepwise
from engine.analysis.validation import cross_validate, split
from engine.data.dataset import Dataset
from engine.data.roles import Feature
from engine.data.table import Table
from engine.files.stored.model_file import SavedModel
from engine.files.stored.model_reading import from_json
from engine.files.stored.model_writing import to_json
from engine.kinds import KINDS
from engine.messages import InputError
from engine.models.noise import wild_cells
from engine.models.settings import FitOptions
from engine.models.sufficient_stats import class_stats, pooled_stats
from engine.models.supervised import fit_stats
from engine.stats.low_rank import compact
from engine.stats.moments import class_moments


def wide(rows=36, columns=230, classes=3, seed=0, units=True):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    x = random.normal(size=(columns, rows)) + 0.3 * random.normal(size=(columns, classes))[:, y]
    x += random.normal(size=(columns, 3)) @ random.normal(size=(3, rows))
    if units:
        x = (x + random.normal(0, 50, (columns, 1))) * 10 ** random.uniform(-4, 4, (columns, 1))
    numeric = tuple(Feature(f"g{index}", "number") for index in range(columns))
    return Dataset(numeric, x, tuple("abcdefghij"[:classes]), y.astype(np.int16))


def as_table(data):
    cells = {f.name: pl.Series(x) for f, x in zip(data.numeric, data.x, strict=True)}
    return Table.of("Wide", cells | {"class": [data.classes[index] for index in data.y]})


def fitted(data, key, **options):
    return fit_stats(class_stats(data), KINDS[key], FitOptions(**options)).model


def whole(model):
    gaussians = model.gaussians
    return model.with_gaussians(replace(gaussians, covariances=np.asarray(gaussians.covariances)))


def assert_same_covariances(found, expected, atol=1e-8):
    scales = expected.deviations[:, :, None] * expected.deviations[:, None, :]
    assert_allclose(
        np.asarray(found.covariances) / scales, expected.covariances / scales, atol=atol
    )


@pytest.mark.parametrize("seed", range(24))
def test_the_fit_is_that_from_whole_matrices(seed):
    random = np.random.default_rng(seed)
    key = ("lda", "qda", "qda", "normal")[seed % 4]
    data = wide(int(random.integers(4, 70)), classes=int(random.integers(2, 5)), seed=seed)
    if seed % 3 == 0:
        data.x[3], data.x[5], data.x[7, data.y == 0], data.x[9] = 4, data.y, 1, data.x[8]
    if seed % 5 == 0:
        data = replace(data, counts=random.integers(1, 4, len(data)).astype(float))
    stats = (pooled_stats if key == "normal" else class_stats)(data)
    y = data.in_one_class if key == "normal" else data.y
    plain = replace(stats, complete=class_moments(data.x, y, len(stats.classes), data.counts))
    options = FitOptions(
        random.choice(["mle", "unbiased"]), shrinkage=random.choice([0, 0, 0.3, 1, 1.4, 2])
    )
    found, expected = (fit_stats(sums, KINDS[key], options) for sums in (stats, plain))
    assert compact(stats.complete.scatter) is not None
    assert found.notes == expected.notes
    assert_same_covariances(found.model.gaussians, expected.model.gaussians)
    assert found.log_likelihood == pytest.approx(expected.log_likelihood, rel=1e-7)
    new = replace(data, x=data.x + random.normal(size=data.x.shape) * data.x.std(axis=1)[:, None])
    assert_allclose(found.model.log_joint(new), expected.model.log_joint(new), rtol=1e-6)
    assert_allclose(found.model.posteriors(new)[0], expected.model.posteriors(new)[0], atol=1e-5)


def test_naive_bayes_and_its_folds_agree_with_scikit_learn():
    data = wide(60, 2_500)
    folds, expected = split(data), np.empty((3, 60))
    for index in range(10):
        held = folds.fold == index
        peer = GaussianNB(var_smoothing=0).fit(data.x.T[~held], data.y[~held])
        expected[:, held] = peer.predict_proba(data.x.T[held]).T
    assert_allclose(
        cross_validate(folds, KINDS["nb"], FitOptions()).posteriors, expected, atol=1e-7
    )


def test_past_the_whole_matrix_the_shrinkage_is_close_to_the_exact_one():
    data = wide(40, 2_200, units=False)
    model = fitted(data, "lda")
    squares = np.corrcoef(data.x - model.gaussians.means[data.y].T) ** 2
    squares = squares[~np.eye(2_200, dtype=bool)]
    shares = compact(model.gaussians.covariances).base / model.gaussians.deviations**2
    assert_allclose(shares, ((1 - squares) ** 2).sum() / 37 / squares.sum(), rtol=0.02)


@pytest.mark.parametrize("key", ["lda", "qda", "nb"])
@pytest.mark.parametrize("gaps", [1, 9, 120, 229])
def test_a_row_with_gaps_is_scored_by_its_marginal(key, gaps):
    model, x = fitted(wide(units=False), key), wide(4, seed=1, units=False).x
    gaussians, plain = model.gaussians, whole(model).gaussians
    x[:gaps, :3] = np.nan
    expected = [
        multivariate_normal(mean[gaps:], covariance[gaps:, gaps:]).logpdf(x[gaps:, :3].T)
        for mean, covariance in zip(plain.means, plain.covariances, strict=True)
    ]
    assert_allclose(gaussians.log_densities(x)[:, :3], expected, rtol=1e-8)
    assert_allclose(gaussians.filled(x, None), plain.filled(x, None), atol=1e-6)
    x[0], sides = 0.5, np.zeros(x.shape, np.int8)
    sides[0] = -1
    assert_allclose(gaussians.log_densities(x, sides), plain.log_densities(x, sides), rtol=1e-8)


def test_hidden_cells_in_a_fit_are_filled_in_from_their_own_column():
    data = wide(80, classes=2, units=False)
    data.x[0, :10] = np.nan
    sides = np.zeros(data.x.shape, np.int8)
    sides[1] = -1 * (data.x[1] < 0)
    data.x[1] = np.maximum(data.x[1], 0)
    gaussians = fitted(replace(data, sides=sides), "lda").gaussians
    means = np.array([np.nanmean(data.x[0, data.y == index]) for index in (0, 1)])
    assert_allclose(gaussians.means[:, 0], means)
    assert gaussians.deviations[0, 0] ** 2 == pytest.approx(
        np.nanmean((data.x[0] - means[data.y]) ** 2)
    )

    def likelihood(first, second, deviation):
        own = norm(np.array([first, second])[data.y], deviation)
        return np.where(sides[1], own.logcdf(0), own.logpdf(data.x[1])).sum()

    best = np.append(gaussians.means[:, 1], gaussians.deviations[0, 1])
    steps = 0.01 * np.vstack([np.eye(3), -np.eye(3)])
    assert all(likelihood(*best + step) < likelihood(*best) for step in steps)


@pytest.mark.parametrize("key", ["lda", "qda", "nb"])
def test_axes_edits_and_slices_are_those_of_whole_matrices(key):
    data = wide(units=False)
    model = fitted(data, key)
    plain = whole(model)
    for choice in ("discriminant", "principal"):
        found, expected = onto_axes(model, choice), onto_axes(plain, choice)
        assert found.titles == expected.titles
        assert_allclose(np.abs(found.rows(data)), np.abs(expected.rows(data)), atol=1e-5)
    for axes in (onto_axes(plain, "discriminant"), onto_columns(model.numeric[4:6])):
        for index in (1, 0):
            model, plain = (
                axes.with_deviation(one, index, 0, 0.6 + index) for one in (model, plain)
            )
            model, plain = (axes.with_mean(one, index, np.ones(2)) for one in (model, plain))
        assert compact(model.gaussians.covariances) is not None
        assert_same_covariances(model.gaussians, plain.gaussians)
        assert_allclose(model.log_joint(data), plain.log_joint(data), rtol=1e-8)
        cuts = (slice_through(one, axes, data.rows([0])).gaussians.means for one in (model, plain))
        assert_allclose(*cuts, atol=1e-7)
    assert_allclose(importance(model).without, importance(plain).without, rtol=1e-8)
    again = from_json(json.loads(json.dumps(to_json(SavedModel(model))))).model
    assert_allclose(again.log_joint(data), plain.log_joint(data), rtol=1e-8)


def test_a_width_too_thin_for_its_digits_is_refused():
    model = fitted(wide(units=False), "lda")
    with pytest.raises(InputError, match="too thin"):
        onto_columns(model.numeric[:1]).with_deviation(model, 0, 0, 1e-9)


def test_principal_axes_are_those_of_the_standardised_rows():
    data = wide()
    z = (data.x.T - data.x.mean(axis=1)) / data.x.std(axis=1)
    left, singular, _ = np.linalg.svd(z, full_matrices=False)
    found = onto_principal(data, data.numeric).rows(data)
    assert_allclose(np.abs(found), np.abs(left * singular).T[:2], atol=1e-6)


@pytest.mark.parametrize(
    ("key", "rows", "most"),
    [("lda", 20, 6e3), ("nb", 20, 2e3), ("lda", 300, 3e4), ("qda", 300, 1e5)],
)
def test_a_model_file_is_compact_and_gives_the_same_posteriors(tmp_path, key, rows, most):
    table = as_table(wide(rows, 210))
    api.export(saved := api.fit(table, key), path := tmp_path / "model.json")
    text = path.read_text(encoding="utf-8")
    assert json.loads(text)["version"] == 3
    assert text.count(",") < most + 1_000
    again = api.load(path)
    assert again.model.kind is saved.model.kind
    assert_allclose(
        api.predict(again, table).posteriors, api.predict(saved, table).posteriors, 1e-6
    )


@pytest.mark.parametrize("key", ["lda", "qda"])
def test_a_model_file_does_not_hold_the_rows(key):
    data = wide(units=False)
    content = to_json(SavedModel(model := fitted(data, key)))
    offsets = data.x.T - model.gaussians.means[data.y]
    likeness = np.corrcoef(offsets, content["factors"])[: len(offsets), len(offsets) :]
    assert np.abs(likeness).max() < 0.99
    assert_allclose(from_json(content).model.log_joint(data), model.log_joint(data))


def test_a_wide_file_with_whole_matrices_still_opens():
    data = wide(units=False)
    plain = whole(model := fitted(data, "lda"))
    content = to_json(SavedModel(model)) | {"version": 1, "factors": []}
    for entry, covariance in zip(content["classes"], plain.gaussians.covariances, strict=True):
        entry.update(covariance=covariance.tolist(), diagonal=[], weights=[])
    assert_allclose(from_json(content).model.log_joint(data), model.log_joint(data))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("weights", [1.0], "one for each factor"),
        ("weights", [-1.0] * 36, "impossible covariance"),
        ("weights", [float("nan")] * 36, "impossible covariance"),
        ("diagonal", [0.0] * 230, "impossible covariance"),
    ],
)
def test_a_damaged_compact_form_is_named(key, value, message):
    content = to_json(SavedModel(fitted(wide(), "qda")))
    content["classes"][1][key] = value
    with pytest.raises(InputError, match=f"Class “b”.*{message}"):
        from_json(content)


def test_what_takes_the_whole_matrix_is_refused_past_its_limit(tmp_path):
    table = as_table(wide(12, 2_100))
    for key in ("mixture", "mda"):
        with pytest.raises(InputError, match="2,000 numeric columns, not 2,100"):
            api.fit(table, key)
    saved = api.fit(table, "lda")
    for suffix in (".csv", ".py"):
        with pytest.raises(InputError, match="Export a model file instead"):
            api.export(saved, tmp_path / f"model{suffix}")
    api.export(api.fit(table, "nb"), tmp_path / "model.csv")
    assert pl.read_csv(tmp_path / "model.csv").height == 3 * (1 + 2 * 2_100)
    counted = replace(wide(12, 2_100), counts=np.full(12, 500.0))
    with pytest.raises(InputError, match="more rows than columns"):
        fitted(counted, "lda")
    with pytest.raises(InputError, match="limits in 2,000 columns"):
        fitted(
            replace(wide(12, 2_100), sides=np.tile(np.eye(12, dtype=np.int8)[0], (2_100, 1))), "nb"
        )


def test_stepwise_selection_with_gaps_finds_the_column_that_parts_the_classes():
    data = wide(30, 2_300, classes=2)
    data.x[1_234] += 20 * data.x[1_234].std() * data.y
    data.x[7, 3] = np.nan
    assert stepwise(class_stats(data), KINDS["lda"]).moves[0].feature.name == "g1234"


def test_a_wild_cell_is_found_among_many_columns():
    data = wide(90, units=False)
    data.x[17, 40], data.x[17, 2] = 1e3, np.nan
    assert wild_cells(data) == {40: 17}
