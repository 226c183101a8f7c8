"""Gaps, limits and counts, against plain EM, quadrature and repeated rows."""

import runpy
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

from engine import api
from engine.data.table import Table
from engine.kinds.defaults import default_settings
from engine.kinds.mixture import MIXTURE
from engine.models.em import em_step
from engine.models.starts import seeded
from engine.project import edits
from engine.project.assessment import Assessment
from engine.project.page import Page, TableSource
from engine.project.results import Results
from engine.stats.families import FAMILIES
from tests.helpers import posteriors, random_gaussians, random_rows, table_of

MODELS = {
    "normal": {},
    "lda": {},
    "qda": {"divisor": "unbiased"},
    "nb": {},
    "mixture": {"components": 2, "covariance": "full"},
}


def with_gaps(random, x, share):
    gaps = random.random(x.shape) < share
    gaps[np.arange(len(x)), random.integers(x.shape[1], size=len(x))] = False
    return np.where(gaps, np.nan, x)


def with_limit(x, y, limit):
    """The first column is censored below."""
    cells = [f"<{limit}" if value < limit else repr(value) for value in x[:, 0].tolist()]
    others = {f"c{i}": pl.Series(x[:, i], nan_to_null=True) for i in range(1, x.shape[1])}
    return Table.of("t", {"c0": cells} | others | {"y": [str(label) for label in y]})


def plain_em(x):
    """The textbook algorithm for one Gaussian, a row at a time."""
    mean, covariance = np.nanmean(x, axis=0), np.diag(np.nanvar(x, axis=0))
    for _ in range(150):
        filled, extra = x.copy(), np.zeros_like(covariance)
        for row in filled:
            hidden, seen = np.isnan(row), ~np.isnan(row)
            slope = covariance[hidden][:, seen] @ np.linalg.inv(covariance[seen][:, seen])
            row[hidden] = mean[hidden] + slope @ (row[seen] - mean[seen])
            left = covariance[hidden][:, hidden] - slope @ covariance[seen][:, hidden]
            extra[np.ix_(hidden, hidden)] += left
        mean, covariance = filled.mean(axis=0), np.cov(filled.T, ddof=0) + extra / len(x)
    return mean, covariance


def test_gaps_give_the_estimate_of_plain_em(random):
    x = with_gaps(random, random_rows(random, random_gaussians(random, 1, 3), 60)[0], 0.2)
    saved, (mean, covariance) = api.fit(table_of(x), "normal"), plain_em(x)
    assert_allclose(saved.model.gaussians.means[0], mean, atol=1e-5)
    assert_allclose(saved.model.gaussians.covariances[0], covariance, atol=1e-5)
    seen = ~np.isnan(x)
    density = sum(
        stats.multivariate_normal(mean[s], covariance[s][:, s]).logpdf(row[s])
        for row, s in zip(x, seen, strict=True)
    )
    assert (saved.figures["rows"], saved.figures["log_likelihood"]) == (60, pytest.approx(density))


def test_gaps_in_one_class_leave_the_priors_alone(random):
    x, y = random_rows(random, random_gaussians(random, 2, 3), 200)
    x[y == 0] = with_gaps(random, x[y == 0], 0.4)
    for model in ("lda", "qda", "nb"):
        assert_allclose(api.fit(table_of(x, y), model, label="y").model.priors, 0.5)


@pytest.mark.parametrize("model", MODELS)
def test_with_no_gaps_using_and_dropping_agree(model, random):
    table = table_of(*random_rows(random, random_gaussians(random, 2, 3, spread=6), 90))
    used, dropped = (
        api.fit(table, model, label="y", missing=way, **MODELS[model]) for way in ("use", "drop")
    )
    assert used.figures == dropped.figures
    assert_allclose(used.model.gaussians.covariances, dropped.model.gaussians.covariances)


def counted_and_repeated(random, gaps):
    x, y = random_rows(random, random_gaussians(random, 2, 2, spread=6), 50)
    x, counts = with_gaps(random, x, gaps), random.integers(0, 5, 50)
    cells = {column.name: column.cells for column in table_of(x, y).columns}
    counted = Table.of("t", cells | {"times": pl.Series(counts.astype(float))})
    return counted, table_of(x.repeat(counts, axis=0), y.repeat(counts))


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("model", MODELS)
def test_counts_equal_repeated_rows(model, gaps, random):
    counted, repeated = counted_and_repeated(random, gaps)
    one = api.fit(counted, model, label="y", counts="times", **MODELS[model])
    other = api.fit(repeated, model, label="y", **MODELS[model])
    assert one.figures == pytest.approx(other.figures)
    for part in ("priors", "means", "covariances"):
        own, expected = (getattr(saved.model.gaussians, part) for saved in (one, other))
        assert_allclose(own, expected, atol=1e-3 if model == "mixture" else 1e-6)


@pytest.mark.parametrize("method", ["training", "leave-one-out"])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_counts_validate_as_repeated_rows(method, gaps):
    def figures(table, counts):
        settings, _ = default_settings(table, label="y", counts=counts)
        judged = Assessment(Results(Page(TableSource(table, validation=method), settings)))
        return judged.predictions(settings.kind).log_loss, judged.roc.area

    counted, repeated = counted_and_repeated(np.random.default_rng(1), gaps)
    assert figures(counted, "times") == pytest.approx(figures(repeated, None), rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.code)
def test_the_likelihood_never_falls_with_gaps_and_one_limit_in_a_row(family, random):
    x, y = random_rows(random, random_gaussians(random, 2, 3), 150)
    x[:, 1:] = with_gaps(random, x, 0.2)[:, 1:]
    page = edits.from_table(with_limit(x, y, round(np.quantile(x[:, 0], 0.2), 2)))
    results = Results(replace(page, settings=replace(page.settings, kind=MIXTURE)))
    problem = MIXTURE.chooser(results).rows(family).problem(2, family)
    here, reached = seeded(problem, 2, 1, random), []
    for _ in range(25):
        step = em_step(problem, here)
        here = step.there
        reached.append(step.log_likelihoods[0])
    assert (np.diff(reached) > -1e-8).all()
    assert reached[-1] > reached[0]


@pytest.mark.parametrize("transform", [None, "log"])
def test_a_censored_normal_is_the_optimisers(transform, random):
    values = np.exp(random.normal(1, 0.5, 80))
    table = with_limit(values[:, None], np.zeros(80, int), 2.0)
    scale = np.log if transform else np.asarray
    seen, hidden = scale(values[values >= 2]), (values < 2).sum()

    def loss(theta):
        normal = stats.norm(theta[0], np.exp(theta[1]))
        return -normal.logpdf(seen).sum() - hidden * normal.logcdf(scale(2.0))

    best = optimize.minimize(loss, [1, 0], method="Nelder-Mead", tol=1e-9)
    saved = api.fit(table, "normal", columns=["c0"], transform=transform)
    fitted = saved.model.gaussians
    assert_allclose([fitted.means[0, 0], np.log(fitted.deviations[0, 0])], best.x, atol=1e-5)
    assert saved.figures["log_likelihood"] == pytest.approx(-best.fun)


@pytest.mark.parametrize(("sides", "within"), [((-1, 0), 1e-7), ((1, 0), 1e-7), ((-1, 1), 0.04)])
def test_censored_moments_agree_with_quadrature(sides, within, random):
    """With one censored cell beside a gap the E-step is exact; with two it is close."""
    truth = random_gaussians(random, 1, 2, spread=0.5)
    mean, covariance, spread = truth.means[0], truth.covariances[0], truth.deviations[0]
    limits = mean + spread * random.uniform(-0.7, 0.7, 2)
    ranges = [
        (limit if side > 0 else m - 9 * s, limit if side < 0 else m + 9 * s)
        for side, limit, m, s in zip(sides, limits, mean, spread, strict=True)
    ]
    axes = [np.linspace(*ends, 801) for ends in ranges]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    density = stats.multivariate_normal(mean, covariance).pdf(grid)

    def integral(values):
        return integrate.simpson(integrate.simpson(values * density, x=axes[1]), x=axes[0])

    mass = integral(1)
    first = np.array([integral(grid[..., i]) for i in range(2)]) / mass
    second = np.array([integral((grid[..., i] - first[i]) ** 2) for i in range(2)]) / mass

    page = edits.from_table(table_of(random.normal(size=(30, 2))))
    rows = MIXTURE.chooser(Results(page)).rows(FAMILIES[0]).whitened
    row = np.where(np.array(sides) == 0, np.nan, limits)[:, None]
    rows = replace(rows, x=row, sides=np.array(sides)[:, None])
    log_mass, moments = rows.expect(truth[None])
    assert log_mass[0] == pytest.approx(np.log(mass), abs=4 * within)
    assert_allclose(moments.means[0, 0] / spread, first / spread, atol=2 * within)
    assert_allclose(np.diag(moments.scatter[0, 0]) / spread**2, second / spread**2, atol=3 * within)


def test_a_limit_is_scored_by_the_chance_of_lying_beyond_it(random, tmp_path):
    x, y = random_rows(random, random_gaussians(random, 2, 1, spread=1), 80)
    saved = api.fit(table_of(x, y), "qda", label="y", missing_codes=[999])
    fitted, cells = saved.model.gaussians, ["<0.5", "> 1", "999"]
    normal = stats.norm(fitted.means[:, 0], fitted.deviations[:, 0])
    joint = fitted.priors * [normal.cdf(0.5), normal.sf(1), np.ones(2)]
    expected = joint / joint.sum(axis=1, keepdims=True)
    api.export(saved, tmp_path / "model.json")
    again = api.load(tmp_path / "model.json").model
    assert_allclose(posteriors(again, Table.of("q", {"c0": cells})), expected)
    api.export(saved, tmp_path / "model.py")
    function = runpy.run_path(str(tmp_path / "model.py"))["posteriors"]
    assert_allclose([list(function({"c0": cell}).values()) for cell in cells], expected)


def test_a_ceiling_censors_the_cells_at_the_top(random):
    values = random.normal(90, 10, 300)
    piled = api.fit(table_of(np.minimum(values, 100)), "normal", ceiling=["c0"])
    written = Table.of("t", {"c0": [">100" if v >= 100 else repr(v) for v in values.tolist()]})
    assert_allclose(piled.model.gaussians.means, api.fit(written, "normal").model.gaussians.means)
    assert piled.model.gaussians.means[0, 0] == pytest.approx(values.mean(), abs=0.4)
